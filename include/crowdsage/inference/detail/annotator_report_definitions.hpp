#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/detail/quiz_cells.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <crowdsage/inference/detail/shards/workers.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <tuple>
#include <vector>

// The definitions for annotator_report.hpp.

namespace crowdsage {
namespace detail {

/// A vote is not counted as an answer to a class that its item has with less than this probability.
inline constexpr double least_reported_probability = 1e-3;
/// A confusion is listed once it has happened this often: more likely once than never.
inline constexpr double least_reported_mix_ups = 0.5;
/// Answers to items that are this sure count as whole ones towards mastery, so that three at 99% are three.
inline constexpr double sure_enough = 0.98;

/// A vote as it is sent to the shard that owns its annotator, together with the likely classes of its item.
struct JudgedVote {
    AnnotatorId annotator;
    ClassId label;  // no_class if it names a group.
    float weight;
    bool first_part;
    bool checked;
    double chance;  // The probability that the vote is right.
};

template <class Scalar>
using JudgedVotes = Messages<JudgedVote, ClassProbability<Scalar>>;

/// Wilson's interval, on as many votes of known outcome as carry the same information (Louis, 1982).
/// `doubt` is the sum over votes of the variance of being right.
inline void set_accuracy(AnnotatorReport& report, double right, double doubt) {
    constexpr double z_squared = 1.959964 * 1.959964;  // For 95%.
    const auto votes = static_cast<double>(report.checked_votes);
    const double share = std::min(right / votes, 1.0);
    const double smoothed = (right + 1) / (votes + 2);
    const double worth = std::max(votes - doubt / (smoothed * (1 - smoothed)), 0.0);
    const double centre = worth * share + z_squared / 2;
    const double reach = std::sqrt(z_squared * (worth * share * (1 - share) + z_squared / 4));
    report.accuracy = share;
    report.accuracy_low = std::clamp((centre - reach) / (worth + z_squared), 0.0, share);
    report.accuracy_high = std::clamp((centre + reach) / (worth + z_squared), share, 1.0);
}

/// Finds the mastered classes and the confusions in an annotator's answers.
inline void set_classes(AnnotatorReport& report, std::vector<MixUp>& cells, const AnnotatorReportOptions& options) {
    std::ranges::sort(cells, {}, [](const MixUp& cell) { return std::tie(cell.true_class, cell.answer, cell.count); });
    for (auto cell = cells.begin(); cell != cells.end();) {
        const ClassId true_class = cell->true_class;
        Outcomes<> answers;
        while (cell != cells.end() && cell->true_class == true_class) {
            MixUp sum{true_class, cell->answer, 0};
            for (; cell != cells.end() && cell->true_class == true_class && cell->answer == sum.answer; ++cell) {
                sum.count += cell->count;
            }
            answers += Outcomes<>::of(sum.answer == true_class, sum.count);
            if (sum.answer != true_class && sum.count >= least_reported_mix_ups) {
                report.confusions.push_back(sum);
            }
        }
        if (answers.total() >= sure_enough * options.mastery_answers &&
            answers.right >= options.mastery * answers.total()) {
            report.mastered.push_back(true_class);
        }
    }
    std::ranges::stable_sort(report.confusions, std::ranges::greater(), &MixUp::count);
    report.confusions.resize(std::min(report.confusions.size(), options.confusions));
    report.confusions.shrink_to_fit();
}

/// One annotator's report. `own` has the positions of their votes.
template <class Scalar>
AnnotatorReport report_annotator(const JudgedVotes<Scalar>& votes, std::span<const std::uint32_t> own,
                                 std::span<const QuizCell> quizzes, const AnnotatorReportOptions& options) {
    AnnotatorReport report;
    std::vector<MixUp> cells;
    double right = 0;
    double doubt = 0;
    Outcomes<> for_groups;
    for (const std::uint32_t position : own) {
        const JudgedVote& vote = votes.heads[position];
        report.votes += vote.first_part ? 1 : 0;
        if (vote.label == no_class) {
            ++report.group_votes;
            for_groups += vote.checked ? Outcomes<>{vote.chance, 1 - vote.chance} : Outcomes<>{};
        } else if (vote.checked) {
            report.checked_votes += vote.first_part ? 1 : 0;
            right += vote.weight * vote.chance;
            doubt += vote.weight * vote.chance * (1 - vote.chance);
            for (const auto& entry : votes.entries[position]) {
                cells.push_back({entry.label, vote.label, vote.weight * entry.probability});
            }
        }
    }
    if (for_groups.total() > 0) {
        report.group_accuracy = for_groups.right / for_groups.total();
    }
    for (const QuizCell& cell : quizzes) {
        report.quiz_answers += cell.weight;
        report.quiz_right += cell.outcomes().right;
        cells.push_back({cell.true_class, cell.label, cell.weight});
    }
    if (report.checked_votes > 0) {
        set_accuracy(report, right, doubt);
    }
    set_classes(report, cells, options);
    return report;
}

/// The votes of the annotators that this shard owns, in item order.
template <class Scalar>
JudgedVotes<Scalar> judge_votes(const VoteTable& table, const Evidence<Scalar>& evidence,
                                const DistributionTable<Scalar>& posterior, const Owners& owners,
                                const Communicator& shards) {
    Outbox<JudgedVote, ClassProbability<Scalar>> outbox(shards);
    std::vector<ClassProbability<Scalar>> likely;
    for (std::size_t id = 0; id < table.items(); ++id) {
        const auto item = static_cast<ItemId>(id);
        const auto votes = table[item];
        const auto group_votes = table.group_votes(item);
        const bool judged = !evidence.priors()[item].listed().empty() || !evidence.known_taxon(item).empty();
        const bool checked =
            judged || !group_votes.empty() || (!votes.empty() && votes.front().annotator != votes.back().annotator);
        likely.clear();
        std::ranges::copy_if(posterior[item].listed(), std::back_inserter(likely), [&](const auto& entry) {
            return checked && entry.probability >= least_reported_probability;
        });
        for (std::size_t position = 0; position < votes.size(); ++position) {
            const auto& [annotator, label, weight] = votes[position];
            const bool first_part = position == 0 || votes[position - 1].annotator != annotator;
            outbox.add(owners.owner(annotator), {annotator, label, weight, first_part, checked, posterior[item][label]},
                       likely);
        }
        for (const GroupVote& vote : group_votes) {
            const auto of = [&](Taxon taxon) { return taxon_probability(posterior[item], evidence.taxonomy(), taxon); };
            const double chance =
                (vote.group == no_group ? 1 : of(vote.group)) - (vote.denied.empty() ? 0 : of(vote.denied));
            outbox.add(owners.owner(vote.annotator),
                       {vote.annotator, no_class, 1, true, judged || group_votes.size() + votes.size() > 1, chance},
                       {});
        }
    }
    return std::move(outbox).deliver();
}

}  // namespace detail

template <std::floating_point Scalar>
std::vector<AnnotatorReport> report_annotators(const InferenceResult<Scalar>& result, const Evidence<Scalar>& evidence,
                                               const AnnotatorReportOptions& options) {
    detail::check_probability("mastery", options.mastery);
    detail::check_at_least("mastery_answers", options.mastery_answers, 0);
    detail::check_result_fits(result, evidence);
    if (result.shards != options.communicator.shards()) {
        detail::fail("the result is from ", result.shards, " shards and the communicator has ",
                     options.communicator.shards(), "; it must be the one that the result was inferred with");
    }
    detail::check_shards_agree(evidence, options.communicator);
    const auto workers = detail::Workers::of(options);
    const VoteTable table(evidence, workers);
    const detail::Owners owners(evidence.annotators(), table, workers.shards, /*round_limit=*/1);
    const std::size_t first = owners.first(0, workers.shards.shard());
    std::vector<AnnotatorReport> reports(owners.first(0, workers.shards.shard() + 1) - first);
    const auto votes = detail::judge_votes(table, evidence, result.posterior, owners, workers.shards);
    const auto positions = detail::group_by<std::uint32_t>(
        reports.size(), votes.heads.size(), workers, [&](std::size_t position, const auto& emit) {
            emit(index(votes.heads[position].annotator) - first, static_cast<std::uint32_t>(position));
        });
    const auto quizzes =
        detail::quiz_cells(detail::OwnedQuizzes<Scalar>(evidence, owners, workers.shards).evidence(), workers);
    workers.for_ranges(reports.size(), 64, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t place = begin; place < end; ++place) {
            const auto annotator = static_cast<AnnotatorId>(first + place);
            reports[place] =
                detail::report_annotator<Scalar>(votes, positions[place], quizzes[index(annotator)], options);
            if (result.model) {
                reports[place].inattention = result.model->inattention(annotator);
                reports[place].echo_share = result.model->echo_share(annotator);
            }
        }
    });
    for (const std::vector<AnnotatorId>& group : result.findings.linked_accounts) {
        for (const AnnotatorId account : group) {
            detail::check_id("linked account", account, evidence.annotators());
            if (owners.owner(account) == workers.shards.shard()) {
                reports[index(account) - first].linked_to = group.front();
            }
        }
    }
    return reports;
}

}  // namespace crowdsage
