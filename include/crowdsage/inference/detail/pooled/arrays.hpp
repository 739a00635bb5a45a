#pragma once

#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/scored_vote.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// The working arrays of a fit. layout.hpp says how slots and blocks are ordered.

namespace crowdsage::detail::pooled {

/// The fields of a vote's block in Arrays::given, which no iteration changes.
struct Given {
    enum Field : std::uint32_t {
        base_rate,       // Of its label.
        by_habit,        // Its chance from habit, from shortcut_chances().
        by_copy,         // The same from copying.
        ease,            // Of its item.
        checked_weight,  // VoteContribution::weight.
        mix_ups,         // PairCounts::mix_ups for the first candidate. The others follow.
    };
};

template <class Scalar>
struct Arrays {
    static_assert(Given::mix_ups == ScoredVote<Scalar>::extra, "the two arrays of blocks share their offsets");

    const Evidence<Scalar>& evidence;
    Parallel parallel;
    Layout layout;
    Model model;  // Its rule, votes and shares are filled at the end, from the layout and these arrays.

    // By slot, and set only for informed items. They are apart since counting waits on memory and needs only shares.
    Buffer<Share<Scalar>> shares;
    Buffer<CandidateTerms<Scalar>> terms;

    Buffer<Scalar> given;                         // A block for each vote: see Given.
    Buffer<Scalar> scores;                        // A block for each vote: see ScoredVote.
    std::vector<ClassItems<Scalar>> class_items;  // A copy from the model that takes up less of the cache.
    std::size_t voted_items = 0;
    double quiz_accuracy = 0;

    /// first_counts.hpp fills them.
    Arrays(const Evidence<Scalar>& source, const CandidateOptions& options, Parallel threads)
        : evidence(source),
          parallel(std::move(threads)),
          layout(source, options, ScoredVote<Scalar>::extra, parallel),
          shares(layout.candidates.values.size()),
          terms(shares.size()),
          class_items(source.classes()) {}

    [[nodiscard]] std::size_t classes() const noexcept { return layout.sizes.classes; }
    [[nodiscard]] std::size_t items() const noexcept { return layout.sizes.items; }

    [[nodiscard]] DistributionView<Scalar> prior(std::size_t item) const {
        return evidence.priors()[static_cast<ItemId>(item)];
    }
    [[nodiscard]] std::span<const Vote> votes(std::size_t item) const noexcept { return layout.votes()[item]; }
    [[nodiscard]] bool informed(std::size_t item) const noexcept { return model.facts[item].informed(votes(item)); }
    [[nodiscard]] std::span<Share<Scalar>> shares_of(std::size_t item) noexcept {
        return {shares.data() + layout.candidates.offsets[item], layout.candidates[item].size()};
    }
    [[nodiscard]] std::span<CandidateTerms<Scalar>> terms_of(std::size_t item) noexcept {
        return {terms.data() + layout.candidates.offsets[item], layout.candidates[item].size()};
    }

    /// Of an informed item.
    [[nodiscard]] Contribution<Scalar> contribution(std::size_t item) const {
        return {model.facts[item], votes(item),
                std::span(shares.data() + layout.candidates.offsets[item], layout.candidates[item].size())};
    }
    [[nodiscard]] VoteContribution<Scalar> contribution(const Ballot& ballot) const noexcept {
        return {ballot.label,
                given[ballot.block + Given::checked_weight],
                {shares.data() + ballot.first_slot, ballot.slots},
                ballot.named};
    }
    [[nodiscard]] ScoredVote<Scalar> scored(const Ballot& ballot) noexcept {
        return {ballot.label, ballot.weight, scores.data() + ballot.block};
    }
};

/// Asks for an item's part of an array that is by slot: all of it, if its candidates are as few as usual.
template <class Value>
void prefetch_slots(const Buffer<Value>& values, std::size_t first, std::size_t count) noexcept {
    prefetch(values.data() + first);
    prefetch(values.data() + first + count / 2);
    prefetch(values.data() + first + count - 1);
}

}  // namespace crowdsage::detail::pooled
