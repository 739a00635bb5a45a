// Bad input exits with 2, names its cause and changes no file.

#include <tuple>

#include "programs/program.hpp"
#include "support/read_options.hpp"

namespace testing {
namespace {

const Files one_vote{{"votes", votes_header + "a,ann,oak\n"}};

TEST_CASE("a bad row is refused with its file, line and cause") {
    const std::vector<std::tuple<std::string, std::string, std::string>> faults{
        {"priors", priors_header + "a,oak,NaN", "line 2: the probability is \"NaN\""},
        {"priors", priors_header + "a,oak,0.5\na,elm,-0.1", "line 3: the probability is \"-0.1\", which is negative"},
        {"priors", priors_header + "a,oak,inf", "line 2: the probability is \"inf\""},
        {"priors", priors_header + "a,oak,0,5", "line 2: the row has 4 cells"},
        {"priors", priors_header + "a,oak,0.5\na,oak,0.4", "line 3: item \"a\" already has another probability"},
        {"quiz-answers", quiz_header + "ann,oak,yew,oak|elm", "line 2: the answer \"yew\" was not among the choices"},
        {"quiz-answers", quiz_header + "ann,yew,oak,oak|elm", "line 2: the truth \"yew\" was not among the choices"},
        {"known", "item,label\na,oak\na,elm", R"(line 3: item "a" has the label "elm" here and "oak" on line 2)"},
        {"truth", "item,label\n,oak", "line 2: the item is empty"},
        {"votes", votes_header + "\"a\nb\",ann,oak\nc,,oak", "line 4: the annotator is empty"},
        {"votes", votes_header + "a,ann", "line 2: the row has 2 cells"},
        {"votes", votes_header + "a,ann,\"oak\nb,ann,elm", "line 2: a quote opens a cell and is never closed"},
        {"votes", "{\"a\":\n{\"ann\": }}", "line 2: this is not valid JSON"},
        {"votes", votes_header + std::string(support::max_cell_bytes + 1, 'x'),
         "line 2: a cell is longer than the limit"},
        {"votes", R"({"a":)" + std::string(100'000, '['), "line 1: the JSON is nested deeper than the limit"},
    };
    for (const auto& [option, contents, cause] : faults) {
        Files files = one_vote;
        files[option] = contents;
        CHECK_THAT(refusal("aggregate --output l.csv --annotators a.csv --explain e.csv", files),
                   says(replaced("#.csv, ", "#", option) + cause));
    }
}

TEST_CASE("a bad option is refused by name") {
    const std::map<std::string, std::string> faults{
        {"--threshold nan", "--threshold is \"nan\""},
        {"--threads -1", "--threads is \"-1\""},
        {"--method best", "--method is \"best\""},
        {"--prior-correct 2", "pooled has none"},
        {"--fix heat=2", "where NAME is one of "},
        {"--fix temperature=0", "temperature is \"0\""},
        {"--fix temperature=2 --method vibcc", "vibcc has none"},
        {"--explain e.csv --method majority", "--explain needs --method pooled"},
        {"--precision 0.9", "--precision needs --known"},
        {"--columns item=photo", "no file has the column \"photo\""},
        {"--priors absent.csv", "absent.csv: cannot read"},
        {"--output votes.csv", "--output would overwrite votes.csv"},
        {"--output x.csv --explain ./x.csv", "would overwrite"},
        {"--annotators -", "only one of"},
        {"--output l.csv --explain absent/e.csv", "absent/e.csv: cannot write"},
        {"--colour", "--colour"},
    };
    for (const auto& [options, cause] : faults) {
        CHECK_THAT(refusal("aggregate " + options, one_vote), says(cause));
    }
    CHECK_THAT(refusal("aggregate", {}), says("--votes is required"));
}

TEST_CASE("output files are replaced together or not at all") {
    const Folder folder;
    folder.write("labels.csv", "old");
    folder.write("report.csv", "old");
    const std::string command = "aggregate --output labels.csv --annotators report.csv";
    CHECK(run_in(folder, command, {{"votes", votes_header + "a,ann\n"}}).code == 2);
    if (std::filesystem::exists("/dev/full")) {
        CHECK_THAT(run_in(folder, command + " --explain /dev/full", one_vote).err, says("/dev/full: cannot write"));
    }
    CHECK(folder.read("labels.csv") + folder.read("report.csv") == "oldold");

    CHECK(run_in(folder, command, one_vote).out.empty());
    CHECK(folder.read("labels.csv") == run_in(folder, "aggregate --votes - <votes.csv").out);
    CHECK(parse_csv(folder.read("report.csv")).size() == 1);
}

}  // namespace
}  // namespace testing
