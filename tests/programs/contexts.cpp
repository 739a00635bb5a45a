// The columns `choices`, `shown` and `exposed` of --votes.

#include <crowdsage/core/vote_table.hpp>

#include "programs/program.hpp"
#include "support/dataset.hpp"
#include "support/text/messages.hpp"

namespace testing {
namespace {

const std::string context_header = "item,annotator,label,choices,shown\n";

/// The votes that the readers make of a file, as rows under context_header.
std::string votes_read(const std::string& text, const support::ReadOptions& options = {}) {
    const Folder folder;
    const support::Dataset data = support::load({.votes = {folder.write("votes.csv", text)}}, options);
    const crowdsage::VoteTable votes(data.evidence);
    std::string rows;
    for (std::uint32_t id = 0; id < votes.items(); ++id) {
        const crowdsage::ItemId item{id};
        auto contexts = votes.contexts(item);
        contexts.resize(votes[item].size());
        for (std::size_t i = 0; i < contexts.size(); ++i) {
            const crowdsage::Vote& vote = votes[item][i];
            std::string choices;
            for (const crowdsage::ClassId label : contexts[i].choices) {
                choices += support::join(choices.empty() ? "" : "|", data.classes[label]);
            }
            const bool suggested = contexts[i].shown != crowdsage::no_class;
            rows +=
                support::join(data.items[item], ",", data.annotators[vote.annotator], ",", data.classes[vote.label],
                              ",", choices, ",", suggested ? support::join(data.classes[contexts[i].shown]) : "", "\n");
        }
    }
    return rows;
}

TEST_CASE("a vote may have choices, a shown label, both or neither") {
    const std::string rows = "a,ann,oak,elm|oak,elm\na,bo,oak,,ash\na,cy,elm,elm|oak,\nb,ann,elm,,\n";
    CHECK(votes_read(context_header + rows) == rows);
    CHECK(votes_read(reversed(context_header + rows)) == rows);
    CHECK(votes_read(context_header + "a,ann,oak,NA,NaN\na,bo,oak\na,cy,,x|y,z\na,di,oak,oak\n") ==
          "a,ann,oak,,\na,bo,oak,,\na,di,oak,oak,\n");
    CHECK(votes_read(context_header + "a,ann,oak|elm,oak|ash|elm|oak,oak\n") ==
          "a,ann,elm,ash|elm|oak,oak\na,ann,oak,ash|elm|oak,oak\n");
    CHECK(votes_read("item,annotator,label,Shown\na,ann,3\na,bo,3,\na,cy,3,4.0\n") ==
          "a,ann,3,,\na,bo,3,,\na,cy,3,,4\n");
}

TEST_CASE("only the columns that are named for it give a vote its context") {
    const std::string text = "item,annotator,label,options,hint\na,ann,oak,elm|oak,elm\n";
    CHECK(votes_read(text) == "a,ann,oak,,\n");
    CHECK(votes_read(text, {.columns = {"choices=options", "shown=hint"}}) == "a,ann,oak,elm|oak,elm\n");
    CHECK(votes_read(context_header + "a,ann,oak,4,yes\n", {.columns = {"ignore=choices", "ignore=shown"}}) ==
          "a,ann,oak,,\n");
}

TEST_CASE("a vote can be marked as exposed, and an item's scores as calibrated") {
    const std::string priors = "item,label,probability\na,oak,0.9\nb,elm,0.9\n";
    const std::string votes = "item,annotator,label,exposed\na,ann,oak,TRUE\na,bo,oak,\na,cy,oak,0\nb,ann,elm,1\n";
    const Folder folder;
    const auto data = support::load({.votes = {folder.write("votes.csv", votes)},
                                     .priors = {folder.write("priors.csv", priors)},
                                     .items = folder.write("items.csv", "item,calibrated\na,false\nb,true\n")});
    const crowdsage::VoteTable table(data.evidence);
    std::vector<bool> marks;
    for (const crowdsage::ItemId item : {crowdsage::ItemId{0}, crowdsage::ItemId{1}}) {
        for (const crowdsage::VoteContext& context : table.contexts(item)) {
            marks.push_back(context.exposed);
        }
        marks.push_back(data.evidence.calibrated(item));
    }
    CHECK(marks == std::vector{true, false, false, false, true, true});
    CHECK_THAT(refusal("aggregate", {{"votes", votes + "b,bo,elm,sunny\n"}}),
               says(R"(line 6: the column "exposed" holds "sunny", and must be true or false)"));
}

TEST_CASE("an item with no evidence has no label") {
    const Files files{{"votes", "item,annotator,label\na,ann,oak\nb,ann,elm\n"}, {"items", "item\nc\n"}};
    CHECK_THAT(run_ok("aggregate", files).out, says("\nc,,0,open,0,0,,0\n"));
}

TEST_CASE("of repeated votes, the one that counts keeps its own context") {
    const std::string text = context_header + "a,ann,oak,,oak\nb,bo,oak,,\na,ann,elm,elm|oak,\n";
    CHECK(votes_read(text) == "a,ann,elm,elm|oak,\nb,bo,oak,,\n");
    CHECK(votes_read(text, {.duplicates = "first"}) == "a,ann,oak,,oak\nb,bo,oak,,\n");
}

TEST_CASE("contexts stay with their rows across chunks and threads", "[threads]") {
    std::string rows;
    for (int row = 0; row < 12'000; ++row) {
        const int label = row / 5 % 50;
        rows += support::join(row / 3, ",", row % 3, ",", label, ",",
                              row % 7 == 0 ? "" : support::join(label, "|", label + 1), ",",
                              row % 4 == 0 ? "" : support::join(row % 61), "\n");
    }
    CHECK((votes_read(context_header + rows, {.threads = 1}) == rows));
    CHECK((votes_read(reversed(context_header + rows), {.threads = 3}) == rows));
}

TEST_CASE("a class that is only among choices or shown is a class") {
    CHECK_THAT(run_ok("aggregate", {{"votes", context_header + "a,ann,oak,oak|elm,ash\n"}}).err, says("3 classes"));
}

TEST_CASE("a vote outside its choices is refused with its file and line") {
    for (const std::string label : {"yew", "oak|yew"}) {
        const Files files{{"votes", support::join(context_header, "a,ann,oak,oak|elm,\na,bo,", label, ",oak|elm,\n")}};
        CHECK_THAT(refusal("aggregate", files),
                   says(R"(votes.csv, line 3: the label "yew" was not among the choices "elm|oak")"));
    }
}

}  // namespace
}  // namespace testing
