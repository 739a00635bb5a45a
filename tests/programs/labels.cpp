// What aggregate makes of votes.

#include "programs/program.hpp"

namespace testing {
namespace {

const std::vector<std::string> every_method{"majority", "vibcc", "vibcc2", "pooled"};

Run aggregate_votes(const std::string& rows, const std::string& options = "--method majority") {
    return run_ok("aggregate " + options, {{"votes", votes_header + rows}});
}

TEST_CASE("a row has the label, its votes and the runner-up") {
    const Run run = aggregate_votes("a,ann,oak\na,bo,oak\na,cy,oak|elm\na,di,elm\n");
    // Majority vote shares half a vote among all classes: (2.5 + 0.25) / 4.5.
    CHECK(run.out ==
          "item,label,probability,status,votes_for,votes_total,runner_up,runner_up_probability\n"
          "a,oak,0.6111111,open,2.5,4,elm,0.3888889\n");
    CHECK(aggregate_votes("a,ann,x\\|y\n").item("a").at("label") == "x|y");
    CHECK(aggregate_votes("a,1,x\na,2,x\na,3,y\n", "--method majority --threshold 0.6").item("a").at("status") ==
          "validated");
}

TEST_CASE("several classifiers are combined, and a note gives their weights") {
    Files files{{"votes", votes_header}, {"priors", priors_header + "new,oak,0.9\n"}};
    std::string useless = priors_header + "new,elm,1\nextra,ash,1\n";
    for (int item = 0; item < 200; ++item) {
        const std::string name = std::to_string(item);
        files["votes"] += name + (item % 2 == 0 ? ",ann,oak\n" : ",ann,elm\n");
        files["priors"] += name + (item % 2 == 0 ? ",oak,0.9\n" : ",elm,0.9\n");
        useless += name + (item < 100 ? ",oak,1\n" : ",elm,1\n");
    }
    const Folder folder;
    folder.write("useless.csv", useless);
    const Run run = run_in(folder, "aggregate --priors useless.csv", files);
    CHECK_THAT(run.err, says("weights are 0.0") && says("for useless.csv, 0.9") && says("fitted on 200 items"));
    CHECK(run.item("new").at("label") == "oak");
    CHECK(run.item("extra").at("label") == "ash");
    CHECK_THAT(run_in(folder, "aggregate --priors useless.csv --output priors.csv", files).err,
               says("would overwrite"));
    CHECK_THAT(run_in(folder, "aggregate --priors - --priors -", files).err,
               says("only one file can be standard input"));
}

TEST_CASE("labels are opaque text") {
    const Run run = aggregate_votes("a,ann,1\nb,ann,01\nc,ann,True\n");
    CHECK_THAT(run.err, says("3 classes"));
    CHECK(run.item("b").at("label") == "01");
    CHECK(run.item("c").at("label") == "True");
}

TEST_CASE("empty, NA and NaN labels are counted as skips") {
    const Run run = aggregate_votes("a,ann,\na,bo,NA\nb,cy,NaN\na,di,oak\n");
    CHECK_THAT(run.err, says("skipped 3 labels") && says("2 items, 1 class,"));
    CHECK(run.item("a").at("votes_total") == "1");
}

std::string stop_at(const std::string& rows) {
    return refusal("aggregate", {{"votes", votes_header + rows}});
}

TEST_CASE("labels that differ in case or spacing stop the run until they are joined or allowed") {
    CHECK_THAT(stop_at("a,ann,Oak\nb,ann,oak\n"),
               says(R"("Oak" and the label "oak")") && says(R"(--rename "Oak=oak")"));
    CHECK(aggregate_votes("a,ann,Oak\nb,ann,oak\n", "--rename Oak=oak").item("a").at("label") == "oak");
    CHECK(aggregate_votes("a,ann,Oak\nb,ann,oak\n", "--allow look-alikes").item("a").at("label") == "Oak");
    CHECK_THAT(stop_at("a,ann,red oak\nb,ann,red  oak\n"), says("--allow look-alikes"));
    CHECK_THAT(aggregate_votes("a,ann,oak\nb,ann,oak \n").err, says("warning") && says("spacing"));
    CHECK_THAT(aggregate_votes("a,ann,oak\nb,ann,elm\n").err, !says("warning"));
}

TEST_CASE("ids that a spreadsheet or a typist may have changed are pointed out") {
    CHECK_THAT(aggregate_votes("a,Ann,oak\nb,ann,oak\n").err, says(R"(warning: the annotators "Ann" and "ann")"));
    for (const std::string item : {"1.23457E+11", "1.001e+03", "\"1,001\"", "１２", "#N/A", "NaN", "Total"}) {
        CHECK_THAT(stop_at(item + ",ann,oak\n"), says("--allow odd-names") && says(item));
    }
    CHECK_THAT(stop_at("a,ann,n/a\n"), says("--no-vote \"n/a\""));
    const Files files{{"votes", votes_header + "a,ann,oak\n"}, {"quiz-answers", quiz_header + "17,oak,oak,\n"}};
    CHECK_THAT(run_ok("aggregate", files).err, says("share no annotator"));
}

TEST_CASE("a second vote on an item is not new evidence") {
    const std::string rows = "a,ann,oak\na,ann,oak\nb,bo,ash\na,ann,elm\n";
    const Run last = aggregate_votes(rows);
    CHECK(last.item("a").at("label") == "elm");
    CHECK(last.item("a").at("votes_total") == "1");
    CHECK_THAT(last.err, says("2 duplicate votes"));
    CHECK(aggregate_votes(rows, "--duplicates first").item("a").at("label") == "oak");
    CHECK_THAT(refusal("aggregate --duplicates error", {{"votes", votes_header + rows}}),
               says("line 3") && says("line 2"));
}

TEST_CASE("a tie has the status tied in either order") {
    for (const std::string& method : every_method) {
        INFO(method);
        const Run run = aggregate_votes("a,ann,oak\na,bo,elm\n", "--method " + method);
        CHECK(run.item("a").at("status") == "tied");
        CHECK(aggregate_votes("a,bo,elm\na,ann,oak\n", "--method " + method).out == run.out);
    }
}

TEST_CASE("an item with no evidence is not validated, in the labels or in the scores") {
    Files files{{"votes", votes_header + "a,ann,on\nb,ann,\n"}, {"truth", "item,label\nb,on\n"}};
    for (const bool one_class : {true, false}) {
        for (const std::string& method : every_method) {
            CAPTURE(one_class, method);
            const Run run = run_ok("aggregate --threshold 0.51 --folds 0 --method " + method, files);
            CHECK(run.item("b").at("status") != "validated");
            CHECK((run.err.find("warning: only one class was seen") != std::string::npos) == one_class);
            // Nothing is validated, so no row of scores has a precision.
            const std::string scores = run.err.substr(run.err.find('\n', run.err.rfind("precision")) + 1);
            CHECK(replaced(scores, "-\n", "").find('\n') == std::string::npos);
        }
        files["known"] = "item,label\nrare,off\n";
        for (int item = 0; item < 500; ++item) {
            files["known"] += std::to_string(item) + ",on\n";
        }
    }
}

TEST_CASE("neither the order of rows nor the number of threads changes a result", "[threads]") {
    const Files files = sample({"votes", "priors", "quiz-answers", "known"});
    Files turned;
    for (const auto& [option, contents] : files) {
        turned[option] = reversed(contents);
    }
    for (const std::string& method : every_method) {
        const std::string command = "aggregate --folds 0 --method " + method;
        INFO(method);
        CHECK(run_ok(command + " --threads 1", files).out == run_ok(command + " --threads 3", turned).out);
    }
}

TEST_CASE("unanimous voters win unless other evidence speaks against them") {
    // Cy disagrees with the others wherever they meet, and nearly every item is an oak.
    std::string rows = "lone,ann,elm\npair,ed,ash\npair,di,ash\n";
    for (int item = 0; item < 30; ++item) {
        rows += replaced("#,ann,oak\n#,bo,oak\n#,cy,elm\n", "#", std::to_string(item));
    }
    for (const std::string method : {"majority", "pooled"}) {
        const Run run = aggregate_votes(rows, "--method " + method);
        CHECK(run.item("lone").at("label") == "elm");
        CHECK(run.item("pair").at("label") == "ash");
    }
}

TEST_CASE("a known label holds against any votes, even for a class that nobody chose") {
    for (const std::string& method : every_method) {
        const Run run = run_ok("aggregate --method " + method, {{"votes", votes_header + "a,1,oak\na,2,oak\na,3,oak\n"},
                                                                {"known", "item,label\na,yew\n"}});
        CHECK_THAT(run.out, says("\na,yew,1,known,0,3,oak,0\n"));
    }
}

TEST_CASE("lopsided input gives finite, normalised output") {
    std::string rows = "none,ann,\none,once,oak\n";
    for (int voter = 0; voter < 2000; ++voter) {
        rows += replaced(voter % 5 == 0 ? "many,#,elm\n" : "many,#,oak\n", "#", std::to_string(voter));
    }
    for (const std::string& method : every_method) {
        for (const std::string& votes : {rows, replaced(rows, "elm", "oak")}) {
            const Table table = aggregate_votes(votes, "--method " + method).rows();
            INFO(method);
            CHECK(table.size() == 3);
            CHECK(row_of(table, "many").at("votes_total") == "2000");
            for (const Row& row : table) {
                CHECK_THAT(std::stod(row.at("probability")) + std::stod(row.at("runner_up_probability")),
                           near(row.at("item") == "none" ? 0 : 1, 1e-5));
            }
        }
    }
}

TEST_CASE("empty input gives an empty result") {
    for (const std::string& method : every_method) {
        CHECK(aggregate_votes("", "--method " + method).rows().empty());
    }
    CHECK(run_ok("aggregate --annotators a.csv --explain e.csv", {{"votes", ""}, {"known", ""}}).rows().empty());
    CHECK(aggregate_votes("a,ann,NA\n", "--explain e.csv --annotators a.csv").item("a").at("label").empty());
    CHECK(run_ok("quiz", {{"priors", priors_header}}).out == "item,choices,expected_success\n");
    CHECK(run_ok("assign", {{"priors", ""}, {"quiz-answers", ""}}).out == "item,annotator,success\n");
}

TEST_CASE("classes that won no item and ids that do not match are reported") {
    const std::string votes = votes_header + "a,ann,oak\na,bo,oak\na,cy,elm\n";
    const auto summary = [&](const std::string& prior) {
        return run_ok("aggregate", {{"votes", votes}, {"priors", priors_header + prior}}).err;
    };
    CHECK_THAT(summary("a,oak,0.9"), says(R"(1 class got votes but won no item: "elm")") && !says("warning"));
    CHECK_THAT(summary("a.jpg,oak,0.9"), says("share no item"));
    CHECK_THAT(summary("a,7,0.9"), says("share no label"));
    CHECK_THAT(summary("a,oak,0.9\na,elm,0.3"), says("renormalised 1 item"));
}

TEST_CASE("the truth is only used for scores") {
    Files files{{"votes", votes_header + "a,ann,oak\nb,ann,elm\n"}, {"priors", priors_header + "b,elm,0.6\n"}};
    const std::string without = run_ok("aggregate", files).out;
    files["truth"] = "item,label\na,oak\nb,yew\nc,oak\n";
    const Run run = run_ok("aggregate", files);
    CHECK(run.out == without);
    CHECK_THAT(run.err, says("scores on 2 items") && says("\nmajority      0.5000") && says("\nclassifier "));
}

TEST_CASE("--classes adds classes, and every file but the truth adds items") {
    const Run run = run_ok("aggregate", {{"votes", votes_header + "a,ann,oak\n"},
                                         {"priors", priors_header + "b,elm,0.6\n"},
                                         {"known", "item,label\nc,ash\n"},
                                         {"classes", "label\nyew\noak\n"}});
    CHECK(run.rows().size() == 3);
    CHECK_THAT(run.err, says("4 classes"));
}

}  // namespace
}  // namespace testing
