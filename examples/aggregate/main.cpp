// aggregate: votes, and whatever else is known, in; a label with its probability for each item out.

#include <array>
#include <string>
#include <string_view>

#include "aggregate/outcome.hpp"
#include "support/command_line.hpp"
#include "support/csv_writer.hpp"
#include "support/errors.hpp"

namespace aggregate {
namespace {

struct Arguments {
    support::InputFiles files;
    support::ReadOptions reading;
    support::LabellingOptions labelling;
    std::string output;
};

void describe(support::CommandLine& line, Arguments& arguments) {
    line.inputs(arguments.files, {"--votes"});
    line.input("--truth", arguments.files.truth, "item,label: true labels that are only used to print scores");
    line.output("--output", arguments.output, "The labels; without it they go to standard output");
    line.choice("--method", arguments.labelling.method, {"majority", "vibcc", "vibcc2", "pooled"},
                "How to combine the evidence");
    line.number("--threshold", arguments.labelling.threshold, 0, 1, "The probability at which an item is validated");
    line.number("--prior-correct", arguments.labelling.prior_correct, 1e-9, 1e12,
                "vibcc and vibcc2: the pseudo-count of a right answer");
    line.number("--prior-wrong", arguments.labelling.prior_wrong, 1e-9, 1e12,
                "vibcc and vibcc2: the pseudo-count of each wrong answer");
    line.reading(arguments.reading);
}

void write_labels(support::OutputFile& file, const Outcome& outcome, bool raw) {
    constexpr std::array<std::string_view, 4> statuses{"validated", "open", "tied", "known"};
    const support::Dataset& data = outcome.data;
    support::write_csv(
        file, "item,label,probability,status,votes_for,votes_total,runner_up,runner_up_probability", data.items.size(),
        raw, outcome.parallel, [&](std::size_t id, support::CsvWriter& row) {
            const auto item = static_cast<crowdsage::ItemId>(id);
            const support::Decision& decision = outcome.decisions[id];
            const auto votes = outcome.votes[item];
            double votes_for = 0;
            std::size_t voters = 0;
            for (std::size_t i = 0; i < votes.size(); ++i) {
                votes_for += votes[i].label == decision.label ? votes[i].weight : 0;
                voters += i == 0 || votes[i].annotator != votes[i - 1].annotator ? 1 : 0;
            }
            row.name(data.items, item).name(data.classes, decision.label).number(decision.probability);
            row.text(statuses[static_cast<std::size_t>(decision.status)]).weight(votes_for).number(voters);
            row.name(data.classes, decision.runner_up.label).number(decision.runner_up.probability).end_row();
        });
}

void run(const Arguments& arguments) {
    check(arguments.labelling);
    support::OutputFile output(arguments.output);
    Outcome outcome{.options = arguments.labelling,
                    .parallel = crowdsage::Parallel(arguments.reading.threads),
                    .data = support::load_and_tell(arguments.files, arguments.reading)};
    outcome.inference = infer_labels(outcome.data, outcome.options, outcome.parallel.threads());
    outcome.decisions =
        decide_all(outcome.data, outcome.inference.posterior, outcome.options.threshold, outcome.parallel);
    outcome.votes = crowdsage::VoteTable(outcome.data.evidence, outcome.parallel);
    write_labels(output, outcome, arguments.reading.raw);
    output.commit();
    tell_summary(outcome);
    if (!arguments.files.truth.empty()) {
        tell_scores(outcome);
    }
}

}  // namespace
}  // namespace aggregate

int main(int argc, char** argv) {
    return support::run_command("aggregate", "Combines votes into a label and a probability for each item.",
                                {argv, argv + argc}, aggregate::describe, aggregate::run);
}
