#pragma once

#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled/choices.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/links/find.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/scored_vote.hpp>
#include <crowdsage/inference/detail/pooled/taxa/group_arrays.hpp>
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
        by_habit,        // From habit_chance().
        ease,            // Of its item.
        checked_weight,  // Its weight, or 0 if nothing can contradict it or it is exposed.
        mix_ups,         // PairCounts::mix_ups for the first candidate. The others follow.
    };
};

template <class Scalar>
struct Arrays {
    /// A vote's block of scores is this many times as long as its block of `given`, so that one offset finds both.
    static constexpr std::size_t score_width = 2;
    static_assert(ScoredVote<Scalar>::length(1) <= score_width * (Given::mix_ups + 1));

    const Evidence<Scalar>& evidence;
    Parallel parallel;
    Model model;  // Its rule, votes and shares are filled at the end, from the layout and these arrays.
    Layout layout;

    // By slot, and set only for active items. They are apart since counting waits on memory and needs only shares.
    Buffer<Share<Scalar>> shares;
    Buffer<CandidateTerms<Scalar>> terms;

    Buffer<Scalar> given;         // A block for each vote: see Given.
    Buffer<Scalar> list_mix_ups;  // In the places of Given::mix_ups; empty if no vote has choices.
    Buffer<Scalar> kin;  // The same for PairCounts::kin, with VoteCounts::lump_kin first; empty without groups.
    GroupArrays<Scalar> groups;
    Buffer<Scalar> scores;                        // A block for each vote: see ScoredVote.
    Buffer<Witness> witnesses;                    // In the order of the ballots.
    std::vector<ClassItems<Scalar>> class_items;  // A copy from the model that takes up less of the cache.
    std::size_t voted_items = 0;
    double quiz_accuracy = 0;

    /// first_counts.hpp fills them.
    Arrays(const Evidence<Scalar>& source, const CandidateOptions& options, Parallel threads)
        : evidence(source),
          parallel(std::move(threads)),
          layout(source, link_accounts(), options, source.taxonomy(), Given::mix_ups, parallel),
          shares(layout.candidates.values.size()),
          terms(shares.size()),
          groups(layout, parallel),
          class_items(source.classes()) {
        model.taxonomy = source.taxonomy();
    }

    [[nodiscard]] std::size_t classes() const noexcept { return layout.sizes.classes; }
    [[nodiscard]] std::size_t items() const noexcept { return layout.sizes.items; }

    [[nodiscard]] DistributionView<Scalar> prior(std::size_t item) const {
        return evidence.priors()[static_cast<ItemId>(item)];
    }
    [[nodiscard]] std::span<const Vote> votes(std::size_t item) const noexcept { return layout.votes()[item]; }
    [[nodiscard]] bool informed(std::size_t item) const noexcept { return model.facts[item].informed(votes(item)); }
    /// Whether it has a vote of either kind.
    [[nodiscard]] bool voted(std::size_t item) const noexcept {
        return !votes(item).empty() || !layout.group_votes(item).empty();
    }
    /// Whether the iteration has to do with it. One with only votes for groups does, yet contributes to no class.
    [[nodiscard]] bool active(std::size_t item) const noexcept { return informed(item) || voted(item); }
    [[nodiscard]] bool checks_groups(std::size_t item) const {
        return model.facts[item].checks_groups(votes(item), layout.group_votes(item).size(), known_group(item));
    }
    [[nodiscard]] GroupId known_group(std::size_t item) const {
        return related() ? evidence.known_taxon(static_cast<ItemId>(item)).group() : no_group;
    }
    /// Whether there is a taxonomy with groups.
    [[nodiscard]] bool related() const noexcept { return model.taxonomy.groups() > 0; }

    [[nodiscard]] std::span<Share<Scalar>> shares_of(std::size_t item) noexcept {
        return {shares.data() + layout.candidates.offsets[item], layout.candidates[item].size()};
    }
    [[nodiscard]] std::span<CandidateTerms<Scalar>> terms_of(std::size_t item) noexcept {
        return {terms.data() + layout.candidates.offsets[item], layout.candidates[item].size()};
    }

    /// Calls visit(item) for each active item, on all threads.
    template <class Visit>
    void for_active(const Visit& visit) const {
        parallel.for_ranges(items(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t item = begin; item < end; ++item) {
                if (active(item)) {
                    visit(item);
                }
            }
        });
    }

    /// Of an active item.
    [[nodiscard]] Contribution<Scalar> contribution(std::size_t item) const {
        return {model.facts[item], votes(item),
                std::span(shares.data() + layout.candidates.offsets[item],
                          informed(item) ? layout.candidates[item].size() : 0)};
    }
    [[nodiscard]] VoteContribution<Scalar> contribution(const Ballot& ballot) const noexcept {
        return {ballot.label,
                given[ballot.block + Given::checked_weight] * (1 - double{witnesses[position(ballot)].echo}),
                {shares.data() + ballot.first_slot, ballot.slots},
                ballot.named};
    }
    [[nodiscard]] std::size_t position(const Ballot& ballot) const noexcept {
        return static_cast<std::size_t>(&ballot - layout.ballots.values.data());
    }
    [[nodiscard]] Witness& witness(const Ballot& ballot) noexcept { return witnesses[position(ballot)]; }
    [[nodiscard]] std::span<const ClassId> choices(const Ballot& ballot) const noexcept {
        return choices_of(layout.context(ballot.vote), classes(), layout.rule.options);
    }
    [[nodiscard]] ScoredVote<Scalar> scored(const Ballot& ballot) noexcept {
        return {ballot.label, ballot.named, ballot.weight, scores.data() + score_width * ballot.block};
    }

private:
    /// Gives the model its accounts, and returns the votes with those merged.
    VoteTable link_accounts() {
        VoteTable table(evidence, parallel);
        model.accounts = find_linked_accounts(evidence, table, parallel);
        return merge_accounts(std::move(table), model.accounts);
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
