#pragma once

#include <algorithm>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/candidate_rule.hpp>
#include <crowdsage/inference/detail/pooled/accounts.hpp>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/pooled/taxa/statistics.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <crowdsage/inference/detail/quiz_cells.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <optional>
#include <span>
#include <vector>

// What a fit leaves behind. format.hpp saves it, through structs of its own, so this one is free to change.

namespace crowdsage::detail::pooled {

/// What holds back the probabilities that are reported for one item.
struct Caution {
    double limit = 1;        // The classifier's best score, or 1 if the prior may be as sure as it likes.
    double least_error = 0;  // A floor for `shared_error`.
};

/// The part of a model that does not grow with the items.
struct ModelHead {
    PooledParameters parameters;
    CandidateRule rule;
    CrowdStatistics crowd;
    ClassifierCheck check;
    bool limited = true;  // Whether it had fewer than witnessed_known known labels, and so stays cautious.
    EaseScale ease;
    double cold_answers = 0;  // The votes and quiz answers of the last fit that started afresh.

    // By annotator.
    Accounts accounts;
    std::vector<Shortcuts> shortcuts;

    Taxonomy taxonomy;
};

/// Its tables may be shorter than the caller's sizes, or empty. Annotators' statistics are not here: they follow from
/// the contributions, and AnnotatorTables adds them up when they are needed.
struct Model : ModelHead {
    Groups<QuizCell> quizzes;  // By annotator.

    // By item: its contribution.
    std::vector<ItemFacts> facts;
    Groups<Vote> votes;
    Groups<Share<float>> shares;
    Buffer<Witness> witnesses;  // In the order of the votes.
    ContextTable contexts;      // The same. Only explaining a result needs them, so they are not saved.

    // With a taxonomy.
    Groups<GroupVote> group_votes;                   // By item; it has no keys if there are none.
    std::vector<GroupRecord<float>> group_outcomes;  // In their order.
    GroupStatistics groups;                          // count_groups() sets it,
    Stops stops;                                     // and count_stops() this.

    /// Set if it was saved in version 1, which lacks most of a contribution; shares_v1.hpp makes up for that.
    std::optional<ModelData> original;

    /// The shard that it was fitted on. If that is one of several, it has that shard's items, and the quizzes of the
    /// annotators that the shard owned. The rest is whole.
    std::size_t shard = 0;
    std::size_t shards = 1;

    [[nodiscard]] bool sharded() const noexcept { return shards > 1; }
    void check_same_shard(const Communicator& communicator) const {
        if (communicator.shard() != shard || communicator.shards() != shards) {
            fail("the model was fitted on shard ", shard, " of ", shards, ", and this is shard ", communicator.shard(),
                 " of ", communicator.shards(), "; the communicator must be the one that it was fitted with");
        }
    }

    void count_groups(const Communicator& communicator = {}) {
        groups = GroupStatistics(taxonomy, crowd, group_outcomes, communicator);
    }
    void count_stops() { stops = Stops(taxonomy, shortcuts.size(), votes.values, group_votes.values); }

    [[nodiscard]] Shortcuts shortcuts_of(AnnotatorId annotator) const noexcept {
        return index(annotator) < shortcuts.size() ? shortcuts[index(annotator)] : Shortcuts{};
    }

    /// Of one of the votes above. Version 1 knew no echoes.
    [[nodiscard]] Witness witness_of(const Vote& vote) const noexcept {
        return original ? Witness{0, 1, Prompt::none, false}
                        : witnesses[static_cast<std::size_t>(&vote - votes.values.data())];
    }
    /// How much it counts for its annotator.
    [[nodiscard]] double fresh_weight(const Vote& vote) const noexcept {
        return vote.weight * (1 - double{witness_of(vote).echo});
    }

    /// For an item with this prior and these votes, which are as MergedVotes leaves them.
    template <class Scalar>
    [[nodiscard]] Caution caution(const DistributionView<Scalar>& prior, bool calibrated,
                                  std::span<const Vote> item_votes,
                                  std::span<const GroupVote> item_group_votes) const noexcept {
        const auto is_twin = [&](const auto& vote) { return accounts.twins.has(vote.annotator); };
        const bool twinned = std::ranges::any_of(item_votes, is_twin) || std::ranges::any_of(item_group_votes, is_twin);
        Caution result{.least_error = twinned ? twin_error : 0};
        if (limited && !prior.listed().empty()) {
            result.limit = prior.top().probability;
            result.least_error = std::max(result.least_error,
                                          check.unconfirmed && !calibrated ? (1 - check.trust) * unconfirmed_error : 0);
        }
        return result;
    }
};

}  // namespace crowdsage::detail::pooled
