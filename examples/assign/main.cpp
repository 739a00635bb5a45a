// assign: gives open items to the annotators who have learned their likely classes.

#include <algorithm>
#include <string>

#include "assign/match.hpp"
#include "support/command_line.hpp"
#include "support/output/csv_writer.hpp"

namespace {

struct Arguments : assign::Request {
    support::InputFiles files;
    support::ReadOptions reading;
    std::string output;
};

void describe(CLI::App& app, Arguments& arguments) {
    using support::within;
    crowdsage::AssignmentOptions& options = arguments.assignment;
    add_inputs(app, arguments.files);
    app.add_option("--output", arguments.output, "The assignments; without it they go to standard output")
        ->group(support::output_files);
    app.add_option("--method", arguments.method,
                   "How items are matched with annotators. Without it, votes go where they are worth most")
        ->check(support::one_of(assign::methods()));
    app.add_option("--budget", arguments.budget,
                   "The most votes in all; without it and --method, as many as there are open items. Either way, "
                   "labels that have several votes and the probability 0.8 also count towards people's skills")
        ->transform(within(1, crowdsage::max_count));
    app.add_option("--per-annotator", options.per_annotator, "The most items that an annotator gets")
        ->transform(within(0, crowdsage::max_count));
    app.add_option("--per-item", options.per_item, "The most annotators that an item gets")
        ->transform(within(0, crowdsage::max_count));
    app.add_option("--min-success", arguments.min_success,
                   "The least chance of a right vote: 0, or 0.9 with --method alone; random ignores it")
        ->transform(within<double>(0, 1));
    app.add_option("--threshold", arguments.labelling.threshold, "The probability at which an item is no longer open")
        ->transform(within<double>(0, 1));
    support::add_seed(app, options.seed);
    add_reading(app, arguments.reading);
}

void run(const Arguments& arguments) {
    if (arguments.files.votes.empty() && (!arguments.files.has_scores() || arguments.files.quiz_answers.empty())) {
        support::refuse("give --votes, or --quiz-answers with --priors or --features: it takes items and annotators");
    }
    support::OutputFile output(arguments.output);
    const support::Dataset data = support::load_and_tell(arguments.files, arguments.reading);
    support::Notes notes;
    const assign::Result result = match(data, arguments, arguments.reading.threads, notes);
    support::write_csv(
        output, "item,annotator,success", result.assignments.size(), arguments.reading.raw,
        crowdsage::Parallel(arguments.reading.threads), [&](std::size_t i, support::CsvWriter& row) {
            const auto& pair = result.assignments[i];
            row.name(data.items, pair.item).name(data.annotators, pair.annotator).number(pair.success).end_row();
        });
    output.commit();
    std::ranges::for_each(notes, support::tell);
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Gives open items to annotators who are likely to get them right.", {argv, argv + argc},
                                describe, run);
}
