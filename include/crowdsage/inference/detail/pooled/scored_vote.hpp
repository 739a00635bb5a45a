#pragma once

#include <algorithm>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/pooled/vote.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

// What the formulas for one vote hand to those for one item.

namespace crowdsage::detail::pooled {

/// What scoring a vote needs of one candidate of its item.
template <class Scalar>
struct CandidateTerms {
    ClassTerms<Scalar> terms;
    Scalar lure;
};

/// A view of a vote's block of scores.
template <class Scalar>
class ScoredVote {
    enum Field : std::uint32_t {
        looks_field,
        shortcut_field,
        predicted_field,
        picked_field,
        refuted_field,
        kin_field,
        first_slot
    };

public:
    /// The length of the block of a vote on an item with this many candidates. Each has a Look, as has the lump.
    [[nodiscard]] static constexpr std::size_t length(std::size_t slots) noexcept {
        return first_slot + 2 * (slots + 1);
    }

    Taxon taxon;        // What it names.
    std::size_t named;  // The slot of that. Division finds it for a group.
    float weight;

    ScoredVote(Taxon named_taxon, std::size_t named_slot, float vote_weight, Scalar* block)
        : taxon(named_taxon), named(named_slot), weight(vote_weight), block_(block), looks_(block + first_slot) {}

    /// What a fresh look gives under a candidate or the lump.
    [[nodiscard]] Look<Scalar> look(std::size_t slot) const noexcept {
        return {looks_[2 * slot], looks_[2 * slot + 1]};
    }
    [[nodiscard]] Attention<Scalar> attention() const noexcept { return {block_[looks_field], block_[shortcut_field]}; }

    /// Whether it was picked from a list, and whether that offered a candidate.
    [[nodiscard]] bool picked() const noexcept { return block_[picked_field] > 0; }
    [[nodiscard]] bool offered(std::size_t slot) const noexcept { return picked() && look(slot).odds > 0; }

    /// Whether its annotator has given that answer in quizzes more often wrongly than rightly.
    [[nodiscard]] bool refuted() const noexcept { return block_[refuted_field] > 0; }

    /// VoteFormula::kin_slope.
    [[nodiscard]] Scalar kin_slope() const noexcept { return block_[kin_field]; }

    /// Its probability as a fresh look, given all of its item's other evidence. Likelihood::predict() sets it.
    [[nodiscard]] Scalar& predicted() const noexcept { return block_[predicted_field]; }

    /// Sets all but the prediction. `candidates` is by slot, and pair(slot) gives PairCounts.
    template <class Pair>
    void score(const VoteCounts& vote, std::span<const CandidateTerms<Scalar>> candidates, const Pair& pair,
               Scalar ease_factor, const CrowdTerms<Scalar>& crowd) const {
        const std::size_t slots = candidates.size();
        const VoteFormula<Scalar> formula(vote, named < slots ? candidates[named].lure : 0, ease_factor, crowd);
        start(formula.attention(), vote.choices > 0, formula.kin_slope());
        for (std::size_t slot = 0; slot < slots; ++slot) {
            const PairCounts<Scalar> counts = pair(slot);
            set_look(slot, formula(counts, candidates[slot].terms, candidates[slot].lure));
            block_[refuted_field] += slot == named ? -counts.cell.quizzes : counts.cell.quizzes;
        }
        set_look(slots, formula.lump());
    }

    /// Sets all but the looks and the prediction. `refutation` is those wrong quiz answers less the right ones.
    void start(const Attention<Scalar>& own, bool is_picked, Scalar slope, Scalar refutation = 0) const noexcept {
        block_[looks_field] = own.looks;
        block_[shortcut_field] = own.shortcut;
        block_[picked_field] = is_picked ? 1 : 0;
        block_[refuted_field] = refutation;
        block_[kin_field] = slope;
    }

    void set_look(std::size_t slot, const Look<Scalar>& value) const noexcept {
        looks_[2 * slot] = value.odds;
        looks_[2 * slot + 1] = value.error;
    }

    /// Goes on with a copy of the candidates' looks in a place that has room for several lumps: two numbers for each
    /// slot.
    void move_looks(std::size_t candidates, Scalar* place) noexcept {
        std::copy_n(looks_, 2 * candidates, place);
        looks_ = place;
    }

private:
    Scalar* block_;
    Scalar* looks_;
};

}  // namespace crowdsage::detail::pooled
