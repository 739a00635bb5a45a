#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled_state.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage {

/// Options of report_annotators.
struct AnnotatorReportOptions {
    /// A class is mastered when at least this share of the answers to it are right,
    double mastery = 0.8;
    /// out of at least this many, votes and quiz answers together. Fewer lets luck pass for skill.
    double mastery_answers = 3;
    /// The most confusions listed for one annotator.
    std::size_t confusions = 3;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
};

/// One class taken for another.
struct MixUp {
    ClassId true_class{};
    ClassId answer{};
    /// How often: quiz answers, and votes by the probability that their item is of the true class.
    double count = 0;
};

/// How one annotator is doing.
struct AnnotatorReport {
    /// A hesitant vote counts once.
    std::size_t votes = 0;
    /// Those that something can contradict: another voter, a classifier or a known label. Only they are judged.
    std::size_t checked_votes = 0;
    /// The expected share of the checked votes that are right, if there are any.
    std::optional<double> accuracy{};
    /// A 95% interval for the accuracy. Votes on items whose label is in doubt narrow it less.
    double accuracy_low = 0;
    double accuracy_high = 1;
    /// The weight of their quiz answers, and of the right ones.
    double quiz_answers = 0;
    double quiz_right = 0;
    /// `pooled` only: PooledModel::inattention.
    std::optional<double> inattention{};
    /// In rising order of id.
    std::vector<ClassId> mastered{};
    /// The commonest first. Each has happened at least half a time.
    std::vector<MixUp> confusions{};
};

namespace detail {

struct JudgedVote {
    ItemId item;
    ClassId label;
    float weight;
    bool checked;
};

/// Wilson's interval, on as many votes of known outcome as carry the same information (Louis, 1982).
/// `doubt` is the sum over votes of the variance of being right.
inline void set_accuracy(AnnotatorReport& report, double right, double doubt) {
    constexpr double z_squared = 1.959964 * 1.959964;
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

/// Reads the classes mastered and the confusions off an annotator's answers.
inline void set_classes(AnnotatorReport& report, std::vector<MixUp>& cells, const AnnotatorReportOptions& options) {
    std::ranges::sort(cells, {}, [](const MixUp& cell) { return std::tie(cell.true_class, cell.answer, cell.count); });
    for (auto cell = cells.begin(); cell != cells.end();) {
        const ClassId true_class = cell->true_class;
        Score<double> score;
        while (cell != cells.end() && cell->true_class == true_class) {
            MixUp sum{true_class, cell->answer, 0};
            for (; cell != cells.end() && cell->true_class == true_class && cell->answer == sum.answer; ++cell) {
                sum.count += cell->count;
            }
            score.add(sum.answer == true_class, sum.count);
            if (sum.answer != true_class && sum.count >= 0.5) {
                report.confusions.push_back(sum);
            }
        }
        // Three answers to items that are each 99% sure still count as three.
        if (score.total() >= 0.98 * options.mastery_answers && score.right >= options.mastery * score.total()) {
            report.mastered.push_back(true_class);
        }
    }
    std::ranges::stable_sort(report.confusions, std::ranges::greater(), &MixUp::count);
    report.confusions.resize(std::min(report.confusions.size(), options.confusions));
    report.confusions.shrink_to_fit();
}

template <class Scalar>
AnnotatorReport report_annotator(std::span<const JudgedVote> votes, std::span<const QuizCell> quizzes,
                                 const DistributionTable<Scalar>& posterior, const AnnotatorReportOptions& options) {
    AnnotatorReport report;
    std::vector<MixUp> cells;
    double right = 0;
    double doubt = 0;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        const JudgedVote& vote = votes[position];
        const bool first_part = position == 0 || votes[position - 1].item != vote.item;
        report.votes += first_part ? 1 : 0;
        if (vote.checked) {
            report.checked_votes += first_part ? 1 : 0;
            const double chance = posterior[vote.item][vote.label];
            right += vote.weight * chance;
            doubt += vote.weight * chance * (1 - chance);
            for (const auto& entry : posterior[vote.item].listed()) {
                if (entry.probability >= negligible) {
                    cells.push_back({entry.label, vote.label, vote.weight * entry.probability});
                }
            }
        }
    }
    for (const QuizCell& cell : quizzes) {
        report.quiz_answers += cell.weight;
        report.quiz_right += cell.label == cell.true_class ? cell.weight : 0;
        cells.push_back({cell.true_class, cell.label, cell.weight});
    }
    if (report.checked_votes > 0) {
        set_accuracy(report, right, doubt);
    }
    set_classes(report, cells, options);
    return report;
}

}  // namespace detail

/// One report for each annotator, from the result of any method on this evidence. It is as trustworthy as the result's
/// probabilities, so prefer `pooled`.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<AnnotatorReport> report_annotators(const InferenceResult<Scalar>& result,
                                                             const Evidence<Scalar>& evidence,
                                                             const AnnotatorReportOptions& options = {}) {
    detail::check_probability("mastery", options.mastery);
    detail::check_at_least("mastery_answers", options.mastery_answers, 0);
    detail::check_result_fits(result, evidence);
    const Parallel parallel(options.threads, options.executor);
    const VoteTable table(evidence, parallel);
    const auto votes = detail::group_by<
        detail::JudgedVote>(evidence.annotators(), evidence.items(), parallel, [&](std::size_t id, const auto& emit) {
        const auto item = static_cast<ItemId>(id);
        const auto listed = evidence.priors()[item].listed();
        const detail::ItemFacts facts{evidence.known(item).value_or(no_class),
                                      listed.empty() ? no_class : listed[0].label};
        for (const Vote& vote : table[item]) {
            emit(index(vote.annotator), detail::JudgedVote{item, vote.label, vote.weight, facts.checks(table[item])});
        }
    });
    const auto quizzes = detail::quiz_cells(evidence, parallel);
    std::vector<AnnotatorReport> reports(evidence.annotators());
    parallel.for_ranges(reports.size(), 64, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t annotator = begin; annotator < end; ++annotator) {
            reports[annotator] =
                detail::report_annotator(votes[annotator], quizzes[annotator], result.posterior, options);
            if (result.model) {
                reports[annotator].inattention = result.model->inattention(static_cast<AnnotatorId>(annotator));
            }
        }
    });
    return reports;
}

}  // namespace crowdsage
