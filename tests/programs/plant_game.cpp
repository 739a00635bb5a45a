#include <string>

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string marked_up_priors = priors_header + "1,<b>&,0.7\n1,elm,0.3\n2,elm,0.6\n2,<b>&,0.4\n3,elm,0.9\n";

TEST_CASE("plant_game scores every method in every scenario, the same for the same seed") {
    const std::string command = "plant_game --items 40 --classes 12 --annotators 4 --seed ";
    const Run run = run_ok(command + "1", {});
    CHECK(run.rows().size() == 18);
    CHECK(row_of(run.rows(), "classifier", "method").at("accuracy") == "0.7000");
    CHECK(row_of(run.rows(), "trained-assigned", "scenario").at("method") == "classifier");
    CHECK(run_ok(command + "1", {}).out == run.out);
}

TEST_CASE("plant_game takes a real classifier, and escapes its names in the report") {
    const Folder folder;
    const Run run = run_in(folder, "plant_game --annotators 2 --report game.html",
                           {{"priors", marked_up_priors}, {"truth", "item,label\n1,elm\n2,elm\n"}});
    CHECK(run.code == 0);
    CHECK_THAT(run.err, says("left out 1 item without a true class"));
    CHECK_THAT(folder.read("game.html"), says("<td>&lt;b&gt;&amp;</td>") && says("<svg") && !says("nan"));
}

TEST_CASE("plant_game refuses half of a real classifier, or one with sizes") {
    const Files both{{"priors", marked_up_priors}, {"truth", "item,label\n9,elm\n"}};
    CHECK_THAT(refusal("plant_game", {{"priors", marked_up_priors}}), says("--priors and --truth go together"));
    CHECK_THAT(refusal("plant_game --items 5", both), says("the files decide them"));
    CHECK_THAT(refusal("plant_game", both), says("no item is in both"));
}

}  // namespace
}  // namespace testing
