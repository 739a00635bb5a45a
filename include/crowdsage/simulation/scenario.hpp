#pragma once

// What simulate() takes and returns.

#include <concepts>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace crowdsage {

/// The three strategies of the paper's Fig. 8.
enum class Scenario : std::uint8_t {
    untrained_random,  ///< No quizzes, and random tasks.
    trained_random,    ///< Training and retraining, and random tasks.
    trained_assigned,  ///< Training and retraining, and tasks by the policy's method of assignment.
};

/// How many of some answers were right.
struct Tally {
    std::size_t right = 0;  ///< The number of right answers.
    std::size_t total = 0;  ///< The number of answers, right or wrong.

    /// Counts one more answer.
    void add(bool is_right) noexcept {
        right += is_right ? 1 : 0;
        ++total;
    }
    /// The share that were right, or NaN if there were no answers.
    [[nodiscard]] double accuracy() const noexcept { return detail::mean_of(static_cast<double>(right), total); }

    friend bool operator==(const Tally&, const Tally&) = default;
};

/// A campaign just after a refit, scored against the truth.
struct SimulationStage {
    /// The refits before this one. Round 0 is before the first visit.
    std::size_t round = 0;
    /// All votes so far. One for a group does not count as right here.
    Tally votes{};
    /// All quiz answers so far, in training and retraining.
    Tally quiz_answers{};
    /// Every item's likeliest class.
    Tally labels{};
    /// The validated items' labels.
    Tally validated{};
    /// With a taxonomy: the votes so far that named a group. One is right if the group contains the true class.
    Tally group_votes{};
    /// With a taxonomy: the items' validated taxa. One is right if it contains the true class.
    Tally taxa{};

    friend bool operator==(const SimulationStage&, const SimulationStage&) = default;
};

/// Options of simulate().
struct SimulationOptions {
    /// Whether annotators are trained, and how they get their tasks.
    Scenario scenario = Scenario::trained_assigned;
    /// The campaign's rules; see paper_policy(). Its clock counts seconds.
    CampaignOptions policy{};
    /// The campaign's f, as in HostOptions.
    std::function<double(double success)> utility{};
    /// The campaign's model of forgetting, as in HostOptions. How people really forget is in `crowd`.
    Fading fading{};
    /// How many annotators there are, and what they are like.
    CrowdOptions crowd{};
    /// The budget, released evenly over the visits. Less is spent if the campaign runs out of tasks for those who come.
    double votes_per_item = 3;
    /// How long the campaign runs. The longer, the more is forgotten between visits.
    double days = 60;
    /// The number of refits, spread evenly over the visits. Refits take most of a simulation's time.
    std::size_t rounds = 12;
    /// Decides who the annotators are, when they come and what they do. The policy's seed decides the campaign's draws.
    std::uint64_t seed = 0;
    /// Threads for the refits. The result is the same for any number.
    std::size_t threads = 1;
    /// Called after each refit. Returning false ends the campaign there.
    std::function<bool(const SimulationStage& stage)> progress{};
    /// Whether the campaign and the annotators are given the world's taxonomy.
    bool use_taxonomy = false;
};

/// What simulate() returns.
template <std::floating_point Scalar>
struct SimulationResult {
    /// All that the campaign collected, for any inference method.
    Evidence<Scalar> evidence{};
    /// The campaign's own probabilities at the end.
    DistributionTable<Scalar> posterior{};
    /// A stage for each round from 0 on; the last has the totals.
    std::vector<SimulationStage> stages{};
    /// The votes that followed a retraining quiz.
    Tally retrained_votes{};
    /// The tasks that were skipped.
    std::size_t skipped = 0;
    /// The tasks that were left to expire.
    std::size_t abandoned = 0;
    /// Training answers by the question's place in its session (the paper's Figs. 10 and 12).
    std::vector<Tally> by_question{};
    /// Quiz answers by how many examples of the class the annotator had seen, up to 19 (Fig. 13).
    std::vector<Tally> by_examples_seen{};
    /// The votes that just took the label shown.
    Tally suggested_votes{};
    /// The votes that repeated the person's own under another account.
    Tally repeated_votes{};
    /// For each annotator, the first account of the person behind it.
    std::vector<AnnotatorId> owners{};
};

}  // namespace crowdsage
