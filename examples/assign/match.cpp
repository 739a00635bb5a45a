#include "assign/match.hpp"

#include <algorithm>
#include <cmath>
#include <crowdsage/assignment/worth.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/confusion/transfer.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <functional>

#include "support/output/progress.hpp"

namespace assign {
namespace {

using support::counted;
using support::join;

std::size_t items_in(const Result& result) {
    const auto& pairs = result.assignments;
    std::size_t items = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        items += i == 0 || pairs[i].item != pairs[i - 1].item ? 1 : 0;
    }
    return items;
}

void sum_up(const Result& result, std::size_t open, const crowdsage::AssignmentOptions& options, bool by_worth,
            support::Notes& notes) {
    const std::size_t items = items_in(result);
    notes.push_back(join(counted(result.assignments.size(), "assignment"), " for ", items, " of ",
                         counted(open, "open item"), "; ", support::fixed(result.objective, 1),
                         " right votes expected"));
    if (open == 0) {
        notes.push_back(join("note: no item is open, since each is validated or known; a higher ",
                             support::option("threshold"), " opens more"));
    } else if (by_worth) {
        notes.emplace_back(join("note: they go where a vote is worth most, as far as ", support::option("budget"), ", ",
                                support::option("per-annotator"), " and ", support::option("per-item"), " allow"));
    } else if (items > 0 && items < open && !result.exhaustive) {
        notes.push_back(join("note: ", counted(open - items, "item"),
                             " got nobody, though someone with room may qualify; ",
                             "to weigh fewer and better pairs, raise ", support::option("min-success")));
    } else if (items > 0 && items < open && options.method != crowdsage::AssignmentMethod::random) {
        notes.push_back(join("note: for ", counted(open - items, "item"), " nobody with room reaches ",
                             support::option("min-success", support::join(options.min_success)),
                             "; train more classes, lower it or raise ", support::option("per-annotator")));
    }
    if (!result.exhaustive) {
        notes.emplace_back("note: there were too many qualified pairs to weigh them all");
    }
}

/// Says why no pair qualified. try_with(p) assigns with another --min-success.
void find_remedy(const support::Dataset& data, std::size_t open, const crowdsage::AssignmentOptions& options,
                 const std::function<Result(double)>& try_with, support::Notes& notes) {
    const Result any = try_with(0);
    if (any.assignments.empty()) {
        return notes.push_back(
            join("warning: nothing is assigned at any ", support::option("min-success"), ", since ",
                 options.per_item == 0 || options.per_annotator == 0
                     ? join(support::option("per-item"), " or ", support::option("per-annotator"), " is 0")
                 : data.annotators.size() == 0 ? "there is no annotator"
                                               : "everyone has voted on every open item"));
    }
    // Half of those pairs reach this hundredth.
    std::vector<support::Scalar> chances(any.assignments.size());
    std::ranges::transform(any.assignments, chances.begin(), [](const auto& pair) { return pair.success; });
    const auto middle = chances.begin() + std::ssize(chances) / 2;
    std::ranges::nth_element(chances, middle);
    const double for_half = std::floor(100 * double{*middle}) / 100;
    const bool untrained = data.evidence.quiz_answers() == 0 && open == data.items.size();
    notes.push_back(join("warning: nothing is assigned, since nobody's chance of a right vote on an open item reaches ",
                         support::option("min-success", support::join(options.min_success)), ": ",
                         untrained ? "there is no quiz answer or settled item to show anyone's skill"
                                   : "too few answers show anyone's skill on those items' likely classes",
                         ". ", support::option("min-success", support::join(for_half)), " would give out ",
                         counted(items_in(try_with(for_half)), "item")));
}

}  // namespace

Result match(const support::Dataset& data, const Request& request, std::size_t threads, support::Notes& notes) {
    const support::Standing standing = find_standing(data, request.labelling, threads);
    const bool by_worth = request.budget || !request.method;
    const crowdsage::VoteTable votes(data.evidence);
    crowdsage::Skills<support::Scalar> skills(crowdsage::ConfusionTensor<support::Scalar>(data.evidence));
    for (std::size_t item = 0; item < votes.items(); ++item) {
        // Votes alone seldom validate a label, so a likely one that has several also shows who knows its class.
        const bool is_likely = by_worth && standing.decisions[item].probability >= 0.8F &&
                               votes[static_cast<crowdsage::ItemId>(item)].size() > 1;
        if (is_likely || support::is_settled(standing.decisions[item])) {
            skills.add_votes(votes[static_cast<crowdsage::ItemId>(item)], standing.decisions[item].label);
        }
    }
    if (data.groups.size() > 0) {
        skills.set_taxonomy(data.evidence.taxonomy());
        skills.set_transfer(fit_transfer(skills));
        notes.push_back(join("fitted: ", support::fixed(100 * skills.transfer(), 0),
                             "% of the skill on a group carries over to a class of it that is new to someone"));
    }
    crowdsage::AssignmentOptions options = request.assignment;
    const std::vector<std::string> names = methods();
    options.method = static_cast<crowdsage::AssignmentMethod>(
        std::ranges::find(names, request.method.value_or("coverage")) - names.begin());
    options.min_success = request.min_success.value_or(by_worth ? 0 : options.min_success);
    options.threads = threads;
    auto try_with = [&, options](double min_success) mutable {
        options.min_success = min_success;
        return by_worth ? assign_budget(standing.probabilities, standing.open, votes, skills,
                                        request.budget.value_or(standing.open.size()), options)
                        : crowdsage::assign(standing.probabilities, standing.open, votes, skills, options);
    };
    const support::ProgressLine line("assigning");
    Result result = try_with(options.min_success);
    sum_up(result, standing.open.size(), options, by_worth, notes);
    if (result.assignments.empty() && !standing.open.empty()) {
        find_remedy(data, standing.open.size(), options, try_with, notes);
    }
    return result;
}

}  // namespace assign
