// The options and the steps that aggregate and aggregate_mpi share.

#include "aggregate/command.hpp"

#include <cstddef>
#include <list>
#include <optional>
#include <string>

#include "aggregate/outcome.hpp"
#include "support/command_line.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

struct Arguments {
    support::InputFiles files;
    support::ReadOptions reading;
    support::LabellingOptions labelling;
    Measuring measuring;
    std::string output;
    std::string annotators;
    std::string explain;
    std::string probabilities;
    std::string report;
};

void describe(CLI::App& app, Arguments& arguments, const Processes& processes) {
    using support::within;
    arguments.reading.shards = arguments.labelling.shards = processes.shards;
    add_inputs(app, arguments.files);
    app.add_option("--truth", arguments.files.truth, "item,label: true labels that are only used to print scores")
        ->group(support::input_files);
    app.add_option("--output", arguments.output, "The labels; without it they go to standard output")
        ->group(support::output_files);
    app.add_option("--annotators", arguments.annotators, "A report with a row per annotator")
        ->group(support::output_files);
    app.add_option("--explain", arguments.explain, "How far the classifier and each vote moved each item's winner")
        ->group(support::output_files);
    app.add_option("--probabilities", arguments.probabilities,
                   "item,label,probability for each item's leading classes, to retrain a classifier")
        ->group(support::output_files);
    app.add_option("--report", arguments.report,
                   "A web page on the labels, the annotators and what an expert should see first")
        ->group(support::output_files);
    app.add_option("--method", arguments.labelling.method, "How to combine the evidence")
        ->check(support::one_of({"majority", "vibcc", "vibcc2", "pooled"}));
    app.add_option("--threshold", arguments.labelling.threshold, "The probability at which an item is validated")
        ->transform(within<double>(0, 1));
    app.add_option("--precision", arguments.measuring.precision,
                   "Validate at the lowest threshold that --known shows to have this precision")
        ->transform(within<double>(0.000001, 0.999999));
    app.add_option("--folds", arguments.measuring.folds,
                   "Measure the precision on --known with this many refits; pooled needs none")
        ->transform(within(0, 1000));
    app.add_option("--fix", arguments.labelling.fix, "pooled: use these values instead of fitting them")
        ->type_name("NAME=VALUE,...")
        ->delimiter(',');
    app.add_option("--prior-correct", arguments.labelling.prior_correct,
                   "vibcc and vibcc2: the pseudo-count of a right answer")
        ->transform(within<double>(1e-9, 1e12));
    app.add_option("--prior-wrong", arguments.labelling.prior_wrong,
                   "vibcc and vibcc2: the pseudo-count of each wrong answer")
        ->transform(within<double>(1e-9, 1e12));
    add_reading(app, arguments.reading, processes.here);
}

void check_options(const Arguments& arguments) {
    if (arguments.files.votes.empty() && !arguments.files.has_scores()) {
        support::refuse("--votes is required, unless a classifier's --priors or --features are given");
    }
    check(arguments.labelling);
    if (!arguments.explain.empty() && arguments.labelling.method != "pooled") {
        support::refuse("--explain needs --method pooled; ", arguments.labelling.method, " cannot explain its labels");
    }
    if (arguments.measuring.precision && arguments.files.known.empty()) {
        support::refuse("--precision needs --known, with labels that were sampled at random");
    }
    int printed = support::is_standard_output(arguments.output) ? 1 : 0;
    for (const std::string& report :
         {arguments.annotators, arguments.explain, arguments.probabilities, arguments.report}) {
        printed += !report.empty() && support::is_standard_output(report) ? 1 : 0;
    }
    if (printed > 1) {
        support::refuse(
            "only one of --output, --annotators, --explain, --probabilities and --report can be standard output");
    }
}

/// A file that was asked for. Only the first process opens it.
struct Output {
    using Write = void (*)(support::OutputFile&, const Outcome&, bool);
    Output(const std::string& path, Write writer, const crowdsage::Communicator& shards)
        : file(shards.shard() == 0 ? path : "/dev/null"), write(writer), direct(!shards.any(!file.is_direct())) {}

    support::OutputFile file;
    Write write;
    bool direct;
};

/// No file is replaced, and nothing is printed, until every file is drafted and on the disk.
void write_all(std::list<Output>& outputs, const Outcome& outcome, bool raw) {
    for (const bool direct : {false, true}) {
        for (Output& output : outputs) {
            if (output.direct == direct) {
                output.write(output.file, outcome, raw);
                output.file.sync();
            }
        }
    }
    for (Output& output : outputs) {
        output.file.commit();
    }
}

void run(const Arguments& arguments) {
    check_options(arguments);
    std::list<Output> outputs;
    for (const auto& [path, write] : {std::pair{arguments.annotators, &write_annotators},
                                      {arguments.explain, &write_explanations},
                                      {arguments.probabilities, &write_probabilities},
                                      {arguments.report, &write_report}}) {
        if (!path.empty()) {
            outputs.emplace_back(path, write, arguments.reading.shards);
        }
    }
    outputs.emplace_back(arguments.output, write_labels, arguments.reading.shards);
    Outcome outcome{.options = arguments.labelling,
                    .parallel = crowdsage::Parallel(arguments.reading.threads),
                    .data = support::load_and_tell(arguments.files, arguments.reading)};
    label_items(outcome, !arguments.files.taxonomy.empty(),
                arguments.files.known.empty() ? std::nullopt : std::optional(arguments.measuring));
    write_all(outputs, outcome, arguments.reading.raw);
    tell_summary(outcome);
    if (!arguments.files.truth.empty()) {
        tell_scores(outcome);
    }
}

}  // namespace

void run_command(const char* name, std::span<char*> words, const Processes& processes) {
    support::parse_and_run(
        name, "Combines votes into a label and a probability for each item.", words,
        [&](CLI::App& app, Arguments& arguments) { describe(app, arguments, processes); }, run);
}

}  // namespace aggregate
