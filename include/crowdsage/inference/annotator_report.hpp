#pragma once

#include <concepts>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>
#include <vector>

namespace crowdsage {

/// Options of report_annotators.
struct AnnotatorReportOptions {
    /// A class is mastered when at least this share of the answers to it are right.
    double mastery = 0.8;
    /// The fewest answers to a class, votes and quiz answers together, that can master it. Fewer lets luck pass for
    /// skill.
    double mastery_answers = 3;
    /// The most confusions listed for one annotator.
    std::size_t confusions = 3;
    /// More threads are faster and give the same result.
    std::size_t threads = 1;
    /// The host's own pool, if it has one.
    Executor executor{};
    /// Joins the shards of a run on several processes. Each then gets the reports of a run of annotators, which follow
    /// those of the shard before it.
    Communicator communicator{};
};

/// One class taken for another.
struct MixUp {
    /// The class that the item or question had.
    ClassId true_class{};
    /// The class that the annotator named instead.
    ClassId answer{};
    /// How often: quiz answers, and votes by the probability that their item is of the true class.
    double count = 0;
};

/// How one annotator is doing.
struct AnnotatorReport {
    /// The annotator's votes. A hesitant vote counts once, as does one for a group.
    std::size_t votes = 0;
    /// The votes for a class that something can contradict: another voter, a classifier or a known label.
    std::size_t checked_votes = 0;
    /// The expected share of the checked votes that are right, if there are any.
    std::optional<double> accuracy{};
    /// The lower end of a 95% interval for the accuracy. Votes on items whose label is in doubt narrow it less.
    double accuracy_low = 0;
    /// The upper end of the 95% interval for the accuracy.
    double accuracy_high = 1;
    /// The weight of the annotator's quiz answers.
    double quiz_answers = 0;
    /// The weight of the annotator's right quiz answers.
    double quiz_right = 0;
    /// `pooled` only: PooledModel::inattention.
    std::optional<double> inattention{};
    /// The classes that the annotator has mastered, in rising order of id.
    std::vector<ClassId> mastered{};
    /// The classes that the annotator mixes up, the commonest first. Each has happened at least half a time.
    std::vector<MixUp> confusions{};
    /// `pooled` only: PooledModel::echo_share.
    std::optional<double> echo_share{};
    /// `pooled` only: the lowest id among the accounts that this one is linked with, itself included.
    std::optional<AnnotatorId> linked_to{};
    /// The annotator's votes for groups of the taxonomy, which have no part in `accuracy` or `confusions`.
    std::size_t group_votes = 0;
    /// The expected share of the votes for groups that contain the true class, if something can contradict any.
    std::optional<double> group_accuracy{};
};

/// One report for each annotator, from the result of any method on this evidence. It is as trustworthy as the result's
/// probabilities, so prefer `pooled`.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<AnnotatorReport> report_annotators(const InferenceResult<Scalar>& result,
                                                             const Evidence<Scalar>& evidence,
                                                             const AnnotatorReportOptions& options = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/annotator_report_definitions.hpp>
#endif
