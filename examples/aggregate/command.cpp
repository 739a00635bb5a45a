// The options and the steps that aggregate and aggregate_mpi share.

#include "aggregate/command.hpp"

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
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
    std::string audit;
    std::size_t audit_size = 0;
    std::uint64_t seed = 0;
    std::string counts;
    std::string strata;
    std::string queue;
    std::string previous;
    std::string changes;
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
    CLI::Option* audit = app.add_option("--audit", arguments.audit,
                                        "item,label,chance: items for an expert to label, to give back as --known")
                             ->group(support::output_files);
    CLI::Option* counts = app.add_option("--counts", arguments.counts,
                                         "label,count,low,high for each class and group; the intervals take an audit")
                              ->group(support::output_files);
    app.add_option("--strata", arguments.strata,
                   "item and any further columns, such as site and year, to give --counts by")
        ->group(support::input_files)
        ->needs(counts);
    app.add_option("--queue", arguments.queue,
                   "item,for_expert,for_vote: how much each open item would gain. for_expert is the chance that its "
                   "label is wrong, and for_vote is that chance / (voters + 2)")
        ->group(support::output_files);
    CLI::Option* changes = app.add_option("--changes", arguments.changes,
                                          "The rows of the items whose label differs from that in --previous")
                               ->group(support::output_files);
    changes->needs(app.add_option("--previous", arguments.previous, "An earlier --output")
                       ->group(support::input_files)
                       ->needs(changes));
    app.add_option("--audit-size", arguments.audit_size,
                   "The items to draw; without it, as many as are likely to be needed")
        ->transform(within(1, crowdsage::max_count))
        ->default_str("")
        ->needs(audit);
    support::add_seed(app, arguments.seed);
    app.add_option("--method", arguments.labelling.method, "How to combine the evidence")
        ->check(support::one_of({"majority", "vibcc", "vibcc2", "pooled"}));
    app.add_option("--threshold", arguments.labelling.threshold, "The probability at which an item is validated")
        ->transform(within<double>(0, 1));
    app.add_option("--precision", arguments.measuring.precision,
                   "Validate the largest set that an audit shows to have this precision, and aim --audit at it")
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
    if (arguments.measuring.precision && arguments.files.known.empty() && arguments.audit.empty()) {
        support::refuse("--precision needs --known, with the labels of an audit; draw one with --audit FILE");
    }
    if (arguments.reading.shards.shards() > 1 &&
        !(arguments.audit + arguments.counts + arguments.queue + arguments.changes).empty()) {
        support::refuse("--audit, --counts, --queue and --changes work in one process only; use aggregate");
    }
    int printed = support::is_standard_output(arguments.output) ? 1 : 0;
    for (const std::string& report :
         {arguments.annotators, arguments.explain, arguments.probabilities, arguments.report, arguments.audit,
          arguments.counts, arguments.queue, arguments.changes}) {
        printed += !report.empty() && support::is_standard_output(report) ? 1 : 0;
    }
    if (printed > 1) {
        support::refuse("only one of --output and the other files can be standard output");
    }
}

/// A file that was asked for. Only the first process opens it.
struct Output {
    using Write = std::function<void(support::OutputFile&, const Outcome&, bool)>;
    Output(const std::string& path, Write writer, const crowdsage::Communicator& shards)
        : file(shards.shard() == 0 ? path : "/dev/null"),
          write(std::move(writer)),
          direct(!shards.any(!file.is_direct())) {}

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

/// An expert's work must outlive the same command run again, so an audit that was changed is copied before it is
/// replaced.
void keep_filled_audit(const std::string& path, support::Notes& notes) {
    if (!std::filesystem::is_regular_file(path)) {
        return;
    }
    std::ifstream file(path);
    std::string line;
    bool untouched = !std::getline(file, line) || line == "item,label,chance";
    while (untouched && std::getline(file, line)) {
        untouched = line.substr(0, line.rfind(',') + 1).ends_with(",,");
    }
    for (int number = 1; !untouched; ++number) {
        if (const std::string copy = support::join(path, ".", number);
            std::filesystem::copy_file(path, copy, std::filesystem::copy_options::skip_existing)) {
            return support::warn(notes, path, " had been worked on, and is kept as ", copy);
        }
    }
}

void run(const Arguments& arguments) {
    check_options(arguments);
    support::Notes notes;
    support::Strata strata;
    std::vector<std::optional<std::string>> previous;
    const auto audit = [&](support::OutputFile& file, const Outcome& outcome, bool raw) {
        const crowdsage::AuditOptions aim{arguments.audit_size, arguments.measuring.precision,
                                          !arguments.counts.empty()};
        const auto drawn = draw_round(outcome, aim, arguments.seed);
        write_audit(file, outcome, raw, drawn);
        keep_filled_audit(arguments.audit, notes);
        notes.push_back(
            drawn.empty()
                ? "audit: no item is left to draw"
                : support::join("audit: drew ", support::counted(drawn.size(), "item"),
                                "; have an expert fill in their labels, and add the file to this command as --known"));
    };
    const auto counts = [&](support::OutputFile& file, const Outcome& outcome, bool raw) {
        write_counts(file, outcome, raw, count_items(outcome, strata.by_item, notes), strata);
    };
    const auto changes = [&](support::OutputFile& file, const Outcome& outcome, bool raw) {
        write_changes(file, outcome, raw, previous);
    };
    const auto report = [](support::OutputFile& file, const Outcome& outcome, bool /*raw*/) {
        file.write(report_page(outcome));
    };
    std::list<Output> outputs;
    for (const auto& [path, write] : {std::pair<std::string, Output::Write>{arguments.annotators, write_annotators},
                                      {arguments.explain, write_explanations},
                                      {arguments.probabilities, write_probabilities},
                                      {arguments.report, report},
                                      {arguments.counts, counts},
                                      {arguments.queue, write_queue},
                                      {arguments.changes, changes},
                                      {arguments.audit, audit}}) {
        if (!path.empty()) {
            outputs.emplace_back(path, write, arguments.reading.shards);
        }
    }
    outputs.emplace_back(arguments.output, write_labels, arguments.reading.shards);
    Outcome outcome{.options = arguments.labelling,
                    .parallel = crowdsage::Parallel(arguments.reading.threads),
                    .data = support::load_and_tell(arguments.files, arguments.reading)};
    strata = read_strata(arguments.strata, arguments.reading, outcome.data, notes);
    if (!arguments.previous.empty()) {
        previous = read_previous(arguments.previous, arguments.reading, outcome.data, notes);
    }
    label_items(outcome, !arguments.files.taxonomy.empty(), arguments.measuring);
    write_all(outputs, outcome, arguments.reading.raw);
    tell_summary(outcome);
    std::ranges::for_each(notes, support::tell);
    if (!arguments.files.truth.empty()) {
        tell_scores(outcome);
    }
}

}  // namespace

void run_command(std::span<char*> words, const Processes& processes) {
    support::parse_and_run(
        "Combines votes into a label and a probability for each item.", words,
        [&](CLI::App& app, Arguments& arguments) { describe(app, arguments, processes); }, run);
}

}  // namespace aggregate
