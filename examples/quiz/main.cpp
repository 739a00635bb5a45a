// quiz: sets of classes that are easily mixed up, drawn from the probabilities of open items.

#include <algorithm>
#include <string>

#include "quiz/draw.hpp"
#include "support/command_line.hpp"
#include "support/output/csv_writer.hpp"

namespace {

struct Arguments : quiz::Request {
    support::InputFiles files;
    support::ReadOptions reading;
    std::string output;
};

void describe(CLI::App& app, Arguments& arguments) {
    using support::within;
    add_inputs(app, arguments.files);
    app.add_option("--output", arguments.output, "The quizzes; without it they go to standard output")
        ->group(support::output_files);
    app.add_option("--item", arguments.item, "Draw every quiz from this item, rather than from random open ones");
    app.add_option("--size", arguments.quiz.size, "Choices in a quiz")->transform(within(1, crowdsage::max_count));
    app.add_option("--count", arguments.quiz.count, "Quizzes in all")->transform(within(0, crowdsage::max_count));
    app.add_option("--min-success", arguments.quiz.min_success, "Prefer quizzes with at least this expected success")
        ->transform(within<double>(0, 1));
    app.add_option("--threshold", arguments.labelling.threshold, "The probability at which an item is no longer open")
        ->transform(within<double>(0, 1));
    app.add_option(
           "--unlisted", arguments.unlisted,
           support::join(
               "Where draws from an item's unlisted probability go; auto is relatives with --taxonomy, and else "
               "look-alikes above ",
               quiz::many_classes, " classes"))
        ->check(support::one_of({"auto", "look-alikes", "even", "relatives"}));
    support::add_seed(app, arguments.seed);
    add_reading(app, arguments.reading);
}

void run(const Arguments& arguments) {
    if (!arguments.files.has_scores() && arguments.files.votes.empty()) {
        support::refuse("give --priors, --features or --votes, from which the quizzes are drawn");
    }
    if (arguments.unlisted == "relatives" && arguments.files.taxonomy.empty()) {
        support::refuse("--unlisted relatives needs --taxonomy");
    }
    support::OutputFile output(arguments.output);
    const support::Dataset data = support::load_and_tell(arguments.files, arguments.reading);
    support::Notes notes;
    const quiz::Quizzes quizzes = draw_quizzes(data, arguments, arguments.reading.threads, notes);
    support::write_csv(
        output, "item,choices,expected_success", quizzes.size(), arguments.reading.raw,
        crowdsage::Parallel(arguments.reading.threads), [&](std::size_t i, support::CsvWriter& row) {
            std::string choices;
            for (const crowdsage::ClassId label : quizzes[i].choices) {
                support::append_label(choices, data.classes[label]);
            }
            row.name(data.items, quizzes[i].item).text(choices).number(quizzes[i].expected_success).end_row();
        });
    output.commit();
    std::ranges::for_each(notes, support::tell);
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Draws training quizzes of look-alike classes.", {argv, argv + argc}, describe, run);
}
