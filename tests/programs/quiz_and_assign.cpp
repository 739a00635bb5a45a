#include <algorithm>
#include <set>

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string two_genera =
    priors_header + "a,oak1,0.5\na,oak2,0.3\na,oak3,0.2\nb,elm1,0.5\nb,elm2,0.3\nb,elm3,0.2\n";

std::set<std::string> choices_of(const Row& quiz) {
    std::set<std::string> choices;
    for (const Row& row : parse_csv(replaced("label|" + quiz.at("choices"), "|", "\n"))) {
        choices.insert(row.at("label"));
    }
    return choices;
}

TEST_CASE("quiz draws an item's look-alikes, the same for the same seed") {
    const Files files{{"priors", two_genera}};
    const Run run = run_ok("quiz --size 3 --count 20 --seed 4", files);
    CHECK(run.rows().size() == 20);
    for (const Row& quiz : run.rows()) {
        const std::string genus = quiz.at("item") == "a" ? "oak" : "elm";
        CHECK(choices_of(quiz) == std::set{genus + '1', genus + '2', genus + '3'});
    }
    CHECK(run_ok("quiz --size 3 --count 20 --seed 4", files).out == run.out);
    CHECK(run_ok("quiz --size 3 --count 20 --seed 5", files).out != run.out);
}

TEST_CASE("quiz uses open items or the one given, and fills up") {
    const Files files{{"priors", two_genera}, {"known", "item,label\na,oak1\n"}};
    CHECK_THAT(run_ok("quiz --size 3", files).out, !says("\na,"));
    const Table quizzes = run_ok("quiz --size 5 --item a", files).rows();
    CHECK(quizzes.size() == 10);
    for (const Row& quiz : quizzes) {
        CHECK(quiz.at("item") == "a");
        CHECK(choices_of(quiz).size() == 5);
    }
    CHECK_THAT(refusal("quiz --size 7", files), says("--size is 7") && says("number of classes, 6"));
    CHECK_THAT(refusal("quiz --size 3 --item z", files), says("--item is \"z\""));
}

TEST_CASE("among few classes, unlisted draws go to look-alikes only when asked") {
    const Files files{{"priors", two_genera + "c,oak1,0.9\n"}};
    CHECK_THAT(run_ok("quiz --size 3 --item c", files).out, says("elm"));
    CHECK_THAT(run_ok("quiz --size 3 --item c --unlisted look-alikes", files).out, says("oak3") && !says("elm"));
}

TEST_CASE("among many classes, unlisted draws go to look-alikes and listed ones stay as they were drawn") {
    Files files{{"priors", two_genera + "c,oak1,0.4\nc,oak4,0.1\nd,yew,0.5\n"}, {"classes", "label\n"}};
    for (int label = 0; label < 100; ++label) {
        files["classes"] += "other" + std::to_string(label) + '\n';
    }
    const std::string command = "quiz --size 2 --count 100 --item c";
    const Table alike = run_ok(command, files).rows();
    const Run even = run_ok(command + " --unlisted even", files);
    CHECK_THAT(even.out, says("other"));
    const Table drawn = even.rows();
    REQUIRE(alike.size() == drawn.size());
    for (std::size_t i = 0; i < alike.size(); ++i) {
        const std::set<std::string> choices = choices_of(alike[i]);
        CHECK(choices.size() == 2);
        CHECK(std::ranges::all_of(choices, [](const std::string& label) { return label.starts_with("oak"); }));
        for (const std::string listed : {"oak1", "oak4"}) {
            CHECK(choices.contains(listed) == choices_of(drawn[i]).contains(listed));
        }
    }
    CHECK_THAT(run_ok(command + " --min-success 1", files).out, !says("other"));
    CHECK_THAT(run_ok("quiz --size 3 --item d", files).out, says("other"));
}

TEST_CASE("a large quiz takes all the look-alikes, and no class twice") {
    Files files{{"priors", priors_header + "x,hub,1\n"}, {"classes", "label\n"}};
    for (int label = 0; label < 1000; ++label) {
        files["classes"] += "other" + std::to_string(label) + '\n';
        files["priors"] += replaced("#,hub,0.6\n#,alike#,0.4\n", "#", std::to_string(label));
    }
    for (const Row& quiz : run_ok("quiz --item x --size 1500 --count 3", files).rows()) {
        const std::set<std::string> choices = choices_of(quiz);
        CHECK(choices.size() == 1500);
        CHECK(std::ranges::count_if(choices, [](const std::string& label) { return label.starts_with("alike"); }) ==
              1000);
    }
}

TEST_CASE("assign gives an item to those who have learned its classes") {
    Files files{{"priors", priors_header + "a,oak,0.6\na,elm,0.4\nb,ash,0.6\nb,yew,0.4\n"},
                {"quiz-answers", quiz_header}};
    for (int round = 0; round < 20; ++round) {
        files["quiz-answers"] += "ann,oak,oak,\nann,elm,elm,\nbo,ash,ash,\nbo,yew,yew,\ncy,oak,elm,\n";
    }
    for (const std::string method : {"greedy", "coverage", "optimal"}) {
        const Run run = run_ok("assign --method " + method, files);
        CHECK(run.rows().size() == 2);
        CHECK(run.item("a").at("annotator") == "ann");
        CHECK(run.item("b").at("annotator") == "bo");
        CHECK_THAT(std::stod(run.item("a").at("success")), near(20.025 / 21, 1e-5));
    }
}

TEST_CASE("assign keeps its limits, and gives nobody a settled item or one that they have seen") {
    const Files files = sample({"votes", "priors", "quiz-answers", "known"});
    const Table labels = run_ok("aggregate --folds 0", files).rows();
    for (const std::string method : {"greedy", "coverage", "optimal", "random"}) {
        INFO(method);
        const Table pairs =
            run_ok("assign --per-annotator 4 --per-item 2 --min-success 0.6 --method " + method, files).rows();
        CHECK(pairs.size() > 50);
        std::map<std::string, int> load;
        for (const Row& pair : pairs) {
            CHECK(++load[pair.at("annotator")] <= 4);
            CHECK(++load[pair.at("item")] <= 2);
            CHECK((method == "random" || std::stod(pair.at("success")) >= 0.6));
            CHECK(row_of(labels, pair.at("item")).at("status") == "open");
            CHECK(files.at("votes").find(pair.at("item") + ',' + pair.at("annotator") + ',') == std::string::npos);
        }
    }
}

}  // namespace
}  // namespace testing
