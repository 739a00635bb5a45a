// What aggregate says beside the labels.

#include <algorithm>
#include <cmath>

#include "programs/program.hpp"

namespace testing {
namespace {

/// The number that follows a phrase.
double number_after(const std::string& text, const std::string& phrase) {
    REQUIRE_THAT(text, says(phrase));
    return std::stod(text.substr(text.find(phrase) + phrase.size()));
}

/// Items with known labels: Ann and Bo are always right, and Cy takes every elm for an oak.
Files settled_items(int items) {
    Files files{{"votes", votes_header}, {"known", "item,label\n"}};
    for (int item = 0; item < items; ++item) {
        const auto fill = [&](const std::string& rows) {
            return replaced(replaced(rows, "#", std::to_string(item)), "*", item % 2 == 0 ? "oak" : "elm");
        };
        files["votes"] += fill("#,ann,*\n#,bo,*\n#,cy,oak\n");
        files["known"] += fill("#,*\n");
    }
    return files;
}

TEST_CASE("pooled beats the majority on the sample with each kind of evidence") {
    std::vector<std::string> options{"truth"};
    double before = 0;
    for (const char* const option : {"votes", "priors", "quiz-answers"}) {
        options.emplace_back(option);
        const std::string summary = run_ok("aggregate", sample(options)).err;
        const double accuracy = number_after(summary, "\npooled  ");
        CHECK(accuracy > number_after(summary, "\nmajority  "));
        CHECK(accuracy > before - 0.01);  // Of 400 items, a few go either way.
        before = accuracy;
    }
}

TEST_CASE("votes that agree with the classifier only by chance get a warning") {
    Files files = sample({"votes", "priors"});
    CHECK_THAT(run_ok("aggregate --method majority", files).err, !says("warning"));
    files["priors"] = priors_header;
    for (const Row& row : parse_csv(sample({"priors"}).at("priors"))) {
        const int next = std::stoi(replaced(row.at("item"), "photo", "")) + 1;
        files["priors"] += "photo" + std::to_string(next) + ',' + row.at("label") + ',' + row.at("probability") + '\n';
    }
    CHECK_THAT(run_ok("aggregate --method majority", files).err, says("and chance gives") && says("do not match"));
}

TEST_CASE("aggregate says what is amiss with the classifier and the voters") {
    const std::array<std::string, 4> names{"oak", "elm", "ash", "yew"};
    std::string votes = "item,annotator,label,shown\n";
    std::string lacking = "item,label,probability\n";
    std::string shifted = lacking;
    for (std::size_t item = 0; item < 200; ++item) {
        const std::string& truth = names[item % 4];
        const std::string& shown = names[item / 4 % 4];
        votes += support::join(item, ",ann,", truth, ",\n", item, ",bo,", truth, ",\n", item, ",cy,", shown, ",", shown,
                               "\n");
        lacking += support::join(item, ",", truth == "yew" ? "oak" : truth, ",0.9\n");
        shifted += support::join(item, ",", names[(item + 1) % 4], ",0.9\n");
    }
    const Run lacks = run_ok("aggregate --annotators - --output labels.csv", {{"votes", votes}, {"priors", lacking}});
    CHECK_THAT(lacks.err, says(R"(seems to lack 1 class that the votes find far more often: "yew")"));
    CHECK_THAT(lacks.err, says("seem just to have accepted it"));
    CHECK(std::stod(lacks.rows().back().at("echo_share")) > 0.9);
    const Run useless = run_ok("aggregate", {{"votes", votes}, {"priors", shifted}});
    CHECK_THAT(useless.err, says("the classifier is of no use"));
    CHECK_THAT(useless.err, says(R"("elm" for "oak")"));
    CHECK(useless.item("0").at("label") == "oak");
}

TEST_CASE("known labels that refute the threshold leave nothing validated, and name one that holds") {
    std::string votes = "item,annotator,label\n";
    std::string known = "item,label\n";
    for (std::size_t item = 0; item < 900; ++item) {
        for (std::size_t voter = 0; voter < 7; ++voter) {  // Everyone is misled by one item in eleven.
            votes +=
                support::join(item, ",v", (item / 5 + voter) % 20, ",c", (item + (item % 11 == 0 ? 1 : 0)) % 5, "\n");
        }
        known += item % 3 == 0 ? support::join(item, ",c", item % 5, "\n") : "";
    }
    const Run run = run_ok("aggregate", {{"votes", votes}, {"known", known}});
    CHECK_THAT(run.err, says("\n0 validated at 0.99"));
    CHECK_THAT(run.err, says("the known labels do not bear out the threshold 0.99"));
    CHECK_THAT(run.err, says("can be had"));
}

TEST_CASE("the scores count nothing as validated under a threshold that known labels refute") {
    Files files{{"votes", votes_header}, {"known", "item,label\n"}, {"truth", "item,label\n"}};
    for (std::size_t item = 0; item < 900; ++item) {
        for (std::size_t voter = 0; voter < 7; ++voter) {
            files["votes"] +=
                support::join(item, ",v", (item / 5 + voter) % 20, ",c", (item + (item % 11 == 0 ? 1 : 0)) % 5, "\n");
        }
        files[item % 3 == 0 ? "known" : "truth"] += support::join(item, ",c", item % 5, "\n");
    }
    // Fixed values keep the known labels from fitting the probabilities, so only their refutation is left.
    const Run run = run_ok("aggregate --fix shared_error=0,sharpness=2", files);
    CHECK_THAT(run.err, says("the known labels do not bear out the threshold 0.99"));
    CHECK_THAT(run.err, says("0.0000          -\nmajority"));
    CHECK(std::stod(run.item("1").at("probability")) < 0.97);
    CHECK_THAT(refusal("aggregate --fix lead_factor=1", files), says("\"lead_factor=1\" must be NAME=VALUE"));
    CHECK(run.item("1").at("status") == "open");
}

TEST_CASE("accounts that cast the same votes are named") {
    std::string votes = votes_header;
    for (std::size_t item = 0; item < 1000; ++item) {
        for (std::size_t voter = 0; voter < 5; ++voter) {
            const bool wrong = (item * 7 + voter * (item / 13)) % 6 == 0;
            votes += support::join(item, ",v", voter, ",c", (item + (wrong ? 1 + voter % 4 : 0)) % 5, "\n");
        }
        for (const char* account : {",ann,c", ",anna,c"}) {
            votes += support::join(item, account, (item + (item % 9 == 0 ? 2 : 0)) % 5, "\n");
        }
    }
    const Run run = run_ok("aggregate", {{"votes", votes}});
    CHECK_THAT(run.err, says(R"(the same votes even against the crowd: "ann", "anna")"));
    CHECK_THAT(run.err, says("\n0 validated at 0.99"));
}

TEST_CASE("--annotators reports accuracy, classes mastered and confusions") {
    const Table report = run_ok("aggregate --annotators - --output labels.csv", settled_items(20)).rows();
    const Row ann = row_of(report, "ann", "annotator");
    CHECK(ann.at("votes") == "20");
    CHECK(ann.at("mastered") == "elm|oak");
    CHECK(ann.at("confusions").empty());
    const Row cy = row_of(report, "cy", "annotator");
    CHECK(cy.at("accuracy") == "0.5000");
    // Wilson's interval for 10 of 20.
    CHECK(cy.at("accuracy_low") == "0.2993");
    CHECK(cy.at("accuracy_high") == "0.7007");
    CHECK(cy.at("confusions") == "elm -> oak (10.0)");
    CHECK(std::stod(cy.at("inattention")) > std::stod(ann.at("inattention")));
}

TEST_CASE("the effects in --explain add up to the odds of each label") {
    const Folder folder;
    const Table labels = run_in(folder, "aggregate --explain why.csv", sample({"votes", "priors"})).rows();
    auto label = labels.begin();
    double sum = 0;
    for (const Row& row : parse_csv(folder.read("why.csv"))) {
        const double effect = std::stod(row.at("log_odds"));
        if (row.at("source") != "total") {
            sum += effect;
            continue;
        }
        REQUIRE(label != labels.end());
        const double odds = std::stod(label->at("probability")) / std::stod(label->at("runner_up_probability"));
        CHECK_THAT(effect, near(std::log(odds), 0.001) && near(sum, 0.004));
        CHECK(row.at("label") == label->at("label"));
        CHECK((row.at("nobody_voted_for_winner") == "yes") == (label->at("votes_for") == "0"));
        sum = 0;
        ++label;
    }
    CHECK(std::distance(labels.begin(), label) == 500);
}

TEST_CASE("a winner that nobody voted for is flagged") {
    Files files = settled_items(20);
    files["votes"] += "x,cy,oak\n";
    files["priors"] = priors_header + "x,elm,0.99\n";
    const Run run = run_ok("aggregate --explain - --output labels.csv", files);
    CHECK(run.item("x").at("source") == "classifier");
    CHECK(run.item("x").at("nobody_voted_for_winner") == "yes");
    CHECK_THAT(run.err, says("on 1 item nobody voted for the winner"));
}

TEST_CASE("--fix replaces a fitted value") {
    const Files files{{"votes", votes_header + "a,ann,oak\n"}, {"priors", priors_header + "b,oak,0.9\nb,elm,0.1\n"}};
    const Run hot = run_ok("aggregate --fix temperature=4,quiz_weight=2 --fix shared_error=0", files);
    CHECK_THAT(hot.err, says(" temperature=4") && says(" quiz_weight=2"));
    CHECK(std::stod(hot.item("b").at("probability")) <
          std::stod(run_ok("aggregate", files).item("b").at("probability")) - 0.1);
}

TEST_CASE("known labels give the precision, or too few say so") {
    // Majority vote gives 13/14 to 40 oaks, of which 36 are known to be oaks, and 9/14 to 40 elms, all rightly.
    Files files = settled_items(80);
    for (const std::string item : {"\n0,", "\n2,", "\n4,", "\n6,"}) {
        files["known"] = replaced(files["known"], item + "oak", item + "elm");
    }
    const auto summary = [&](const std::string& options) {
        return run_ok("aggregate --method majority --threshold 0.9 " + options, files).err;
    };
    // Clopper and Pearson's interval for 36 of 40.
    CHECK_THAT(summary("--folds 5"),
               says("0.9000 (95% interval 0.7634 to 0.9721)") && says("at random") && says("5 refits"));
    CHECK_THAT(summary(""), !says("precision"));
    CHECK_THAT(run_ok("aggregate --threshold 0.6", files).err, says("95% interval") && !says("refit"));
    CHECK_THAT(run_ok("aggregate", settled_items(20)).err, says("too few to tell from 20 known labels"));

    files = {{"votes", settled_items(501)["votes"]}, {"known", "item,label\n"}};
    for (int item = 0; item <= 500; item += 5) {
        files["known"] += support::join(item, item % 2 == 0 && item % 130 != 20 ? ",oak\n" : ",elm\n");
    }
    CHECK_THAT(summary("--precision 0.8"), says("at least 80% of the 39") && says("at random"));
    CHECK_THAT(summary("--precision 0.99"), says("nothing is validated") && says("4 of those labels were wrong"));
}

}  // namespace
}  // namespace testing
