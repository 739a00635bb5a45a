#include <cmath>

#include "programs/program.hpp"
#include "support/catch.hpp"
#include "support/clusters.hpp"

using namespace testing;

namespace {

std::string npy_of(const std::vector<float>& numbers, std::size_t columns) {
    const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" +
                               std::to_string(numbers.size() / columns) + ", " + std::to_string(columns) + "), }\n";
    return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
           std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float));
}

/// Items i0 to i39 and examples e0 to e39, in turns, of the classes c0 to c3 in turn.
Files featured() {
    Clusters clusters(1, 8, 0.4);
    Files files{{"items", "item\n"}, {"examples", "item,label\n"}};
    std::vector<float> numbers;
    for (std::uint32_t id = 0; id < 40; ++id) {
        for (const char* kind : {"i", "e"}) {
            files["items"] += kind + std::to_string(id) + '\n';
            std::ranges::copy(clusters(crowdsage::ClassId{id % 4}), std::back_inserter(numbers));
        }
        files["examples"] += 'e' + std::to_string(id) + ",c" + std::to_string(id % 4) + '\n';
    }
    files["features"] = npy_of(numbers, 8);
    return files;
}

Files featured_with(const std::string& option, const std::string& text) {
    Files files = featured();
    files[option] = text;
    return files;
}

}  // namespace

TEST_CASE("Features and examples label the items, and the examples get no row", "[features]") {
    const Run run = run_ok("aggregate", featured());
    REQUIRE(run.rows().size() == 40);
    for (int id = 0; id < 40; ++id) {
        CHECK(run.item('i' + std::to_string(id)).at("label") == 'c' + std::to_string(id % 4));
    }
    CHECK_THAT(run.err, says("learned 4 of 4 classes from 40 labels"));
    CHECK(run_ok("aggregate", featured_with("examples", reversed(featured().at("examples")))).out == run.out);
}

TEST_CASE("quiz and assign take features for priors", "[features]") {
    const Row quiz = run_ok("quiz --size 2 --item i6 --count 1", featured()).rows().at(0);
    CHECK_THAT(quiz.at("choices"), says("c2"));
    std::string answers = quiz_header;
    for (int times = 0; times < 20; ++times) {
        answers += "ann,c1,c1,c0|c1\n";
    }
    const Table given = run_ok("assign --min-success 0.7", featured_with("quiz-answers", answers)).rows();
    CHECK(given.size() == 10);
    for (const Row& row : given) {
        CHECK(std::stoi(row.at("item").substr(1)) % 4 == 1);
    }
}

TEST_CASE("With priors, both are used, and priors of examples are passed over", "[features]") {
    const Run run =
        run_ok("aggregate", featured_with("priors", priors_header + "e0,c0,0.9\ni1,other,0.9\nnew,c3,0.8\n"));
    CHECK((run.rows().size() == 41 && run.item("new").at("label") == "c3" && run.item("i2").at("label") == "c2"));
    CHECK((run.item("i1").at("label") == "other" || run.item("i1").at("runner_up") == "other"));
    CHECK_THAT(run.err, says("has no row for 1 item, such as \"new\""));
}

TEST_CASE("Useless features leave the labels as they are", "[features]") {
    Files files = featured();
    files.erase("examples");
    files["votes"] = votes_header;
    for (int id = 0; id < 40; ++id) {
        files["votes"] += 'i' + std::to_string(id) + ",ann,c" + std::to_string(id / 4 % 3) + '\n';
    }
    const Run run = run_ok("aggregate", files);
    CHECK_THAT(run.err, says("says nothing about the labels"));
    files.erase("features");
    CHECK(run_ok("aggregate", files).out == run.out);
}

TEST_CASE("Features and examples that do not fit are refused", "[features]") {
    const auto message = [](const std::string& option, const std::string& text) {
        return refusal("aggregate", featured_with(option, text));
    };
    CHECK_THAT(message("features", "item,a\ni0,1\n"), says("must be a .npy file"));
    CHECK_THAT(message("features", npy_of(std::vector<float>(79), 1)), says("has 79 rows"));
    CHECK_THAT(message("features", npy_of(std::vector<float>(80, NAN), 1)), says("features.csv: feature 0 of row 0"));
    CHECK_THAT(message("examples", "item,label\nghost,c0\n"), says("line 2: the example \"ghost\" has no row"));
    CHECK_THAT(message("examples", "item,label\ne0,c0\ne0,c1\n"), says("has the label"));
    CHECK_THAT(message("votes", votes_header + "e3,ann,c0\n"), says("\"e3\" is an example"));
    CHECK_THAT(message("taxonomy", "label,parent\nc0,c1\n"), says("examples must name classes"));
    CHECK_THAT(refusal("aggregate", {{"votes", votes_header + "a,ann,c0\n"}, {"examples", "item,label\nb,c0\n"}}),
               says("--features"));
}
