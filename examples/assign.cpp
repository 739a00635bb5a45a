// assign: gives open items to the annotators who have learned their likely classes.

#include <algorithm>
#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/confusion/transfer.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <functional>
#include <ranges>
#include <string>
#include <vector>

#include "support/command_line.hpp"
#include "support/labelling.hpp"
#include "support/output/csv_writer.hpp"
#include "support/text/messages.hpp"

namespace {

using support::counted;
using support::join;
using Result = crowdsage::AssignmentResult<support::Scalar>;

/// In the order of crowdsage::AssignmentMethod.
std::vector<std::string> methods() {
    return {"greedy", "coverage", "optimal", "random"};
}

struct Arguments {
    support::InputFiles files;
    support::ReadOptions reading;
    crowdsage::AssignmentOptions assignment;
    std::string method = "greedy";
    double threshold = support::LabellingOptions().threshold;
    std::string output;
};

void describe(CLI::App& app, Arguments& arguments) {
    using support::within;
    crowdsage::AssignmentOptions& options = arguments.assignment;
    add_inputs(app, arguments.files);
    app.add_option("--output", arguments.output, "The assignments; without it they go to standard output")
        ->group(support::output_files);
    app.add_option("--method", arguments.method, "How items are matched with annotators")
        ->check(support::one_of(methods()));
    app.add_option("--per-annotator", options.per_annotator, "The most items that an annotator gets")
        ->transform(within(0, crowdsage::max_count));
    app.add_option("--per-item", options.per_item, "The most annotators that an item gets")
        ->transform(within(0, crowdsage::max_count));
    app.add_option("--min-success", options.min_success, "The least chance of a right vote; random ignores it")
        ->transform(within<double>(0, 1));
    app.add_option("--threshold", arguments.threshold, "The probability at which an item is no longer open")
        ->transform(within<double>(0, 1));
    support::add_seed(app, options.seed);
    add_reading(app, arguments.reading);
}

std::size_t items_in(const Result& result) {
    const auto& pairs = result.assignments;
    std::size_t items = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        items += i == 0 || pairs[i].item != pairs[i - 1].item ? 1 : 0;
    }
    return items;
}

void tell_summary(const Result& result, std::size_t open, const crowdsage::AssignmentOptions& options) {
    const std::size_t items = items_in(result);
    support::tell(join(counted(result.assignments.size(), "assignment"), " for ", items, " of ",
                       counted(open, "open item"), "; ", support::fixed(result.objective, 1), " right votes expected"));
    if (open == 0) {
        support::tell("note: no item is open, since each is validated or known; a higher --threshold opens more");
    } else if (items > 0 && items < open && options.method != crowdsage::AssignmentMethod::random) {
        support::tell(join("note: for ", counted(open - items, "item"), " nobody with room reaches --min-success ",
                           options.min_success, "; train more classes, lower it or raise --per-annotator"));
    }
    if (!result.exhaustive) {
        support::tell("note: there were too many qualified pairs to weigh them all");
    }
}

/// Says why no pair qualified. try_with(p) assigns with another --min-success.
void tell_remedy(const support::Dataset& data, std::size_t open, const crowdsage::AssignmentOptions& options,
                 const std::function<Result(double)>& try_with) {
    const Result any = try_with(0);
    if (any.assignments.empty()) {
        return support::tell(join("warning: nothing is assigned at any --min-success, since ",
                                  options.per_item == 0 || options.per_annotator == 0
                                      ? "--per-item or --per-annotator is 0"
                                  : data.annotators.size() == 0 ? "there is no annotator"
                                                                : "everyone has voted on every open item"));
    }
    // The highest hundredth at which this many items are given out.
    const auto highest_for = [&](std::size_t items) {
        const auto steps = std::views::iota(1, 101);
        const auto is_enough = [&](int step) { return items_in(try_with(step / 100.0)) >= items; };
        return static_cast<double>(std::ranges::partition_point(steps, is_enough) - steps.begin()) / 100;
    };
    const double for_half = highest_for((items_in(any) + 1) / 2);
    const bool untrained = data.evidence.quiz_answers() == 0 && open == data.items.size();
    support::tell(join(
        "warning: nothing is assigned, since nobody's chance of a right vote on an open item reaches --min-success ",
        options.min_success, ": ",
        untrained ? "there is no quiz answer or settled item to show anyone's skill"
                  : "too few answers show anyone's skill on those items' likely classes",
        ". --min-success ", for_half, " would give out ", counted(items_in(try_with(for_half)), "item"), ", and above ",
        highest_for(1), " none is given"));
}

void run(const Arguments& arguments) {
    if (arguments.files.votes.empty() && (arguments.files.priors.empty() || arguments.files.quiz_answers.empty())) {
        support::refuse("give --votes, or --priors and --quiz-answers: it takes items and annotators");
    }
    support::OutputFile output(arguments.output);
    const support::Dataset data = support::load_and_tell(arguments.files, arguments.reading);
    const support::Standing standing = find_standing(data, arguments.threshold, arguments.reading.threads);
    const crowdsage::VoteTable votes(data.evidence);
    crowdsage::Skills<support::Scalar> skills(crowdsage::ConfusionTensor<support::Scalar>(data.evidence));
    for (std::size_t item = 0; item < votes.items(); ++item) {
        if (support::is_settled(standing.decisions[item])) {
            skills.add_votes(votes[static_cast<crowdsage::ItemId>(item)], standing.decisions[item].label);
        }
    }
    if (data.groups.size() > 0) {
        skills.set_taxonomy(data.evidence.taxonomy());
        skills.set_transfer(fit_transfer(skills));
        support::tell(join("fitted: ", support::fixed(100 * skills.transfer(), 0),
                           "% of the skill on a group carries over to a class of it that is new to someone"));
    }
    crowdsage::AssignmentOptions options = arguments.assignment;
    const std::vector<std::string> names = methods();
    options.method = static_cast<crowdsage::AssignmentMethod>(std::find(names.begin(), names.end(), arguments.method) -
                                                              names.begin());
    options.threads = arguments.reading.threads;
    auto try_with = [&, options](double min_success) mutable {
        options.min_success = min_success;
        return crowdsage::assign(standing.probabilities, standing.open, votes, skills, options);
    };
    const Result result = try_with(options.min_success);
    support::write_csv(
        output, "item,annotator,success", result.assignments.size(), arguments.reading.raw,
        crowdsage::Parallel(options.threads), [&](std::size_t i, support::CsvWriter& row) {
            const auto& pair = result.assignments[i];
            row.name(data.items, pair.item).name(data.annotators, pair.annotator).number(pair.success).end_row();
        });
    output.commit();
    tell_summary(result, standing.open.size(), options);
    if (result.assignments.empty() && !standing.open.empty()) {
        tell_remedy(data, standing.open.size(), options, try_with);
    }
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("assign", "Gives open items to annotators who are likely to get them right.",
                                {argv, argv + argc}, describe, run);
}
