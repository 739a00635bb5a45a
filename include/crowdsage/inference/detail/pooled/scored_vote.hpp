#pragma once

#include <crowdsage/core/ids.hpp>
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

/// A view of a vote's block of scores. They lie in one run of numbers, so that a sweep reaches them in one jump.
template <class Scalar>
class ScoredVote {
    enum Field : std::uint32_t { looks_field, shortcut_field, predicted_field, refuted_field, first_slot };

public:
    /// A block holds one value for each candidate and this many more: the fields, and the lump.
    static constexpr std::uint32_t extra = first_slot + 1;

    ClassId label;
    float weight;

    ScoredVote(ClassId vote_label, float vote_weight, Scalar* block)
        : label(vote_label), weight(vote_weight), block_(block) {}

    /// The vote's probability under a candidate or the lump, for an annotator who looks.
    [[nodiscard]] Scalar looking(std::size_t slot) const noexcept { return block_[first_slot + slot]; }
    [[nodiscard]] Attention<Scalar> attention() const noexcept { return {block_[looks_field], block_[shortcut_field]}; }
    /// The same for this annotator, who may not.
    [[nodiscard]] Scalar probability(std::size_t slot) const noexcept { return attention().mix(looking(slot)); }

    /// Its probability given all of its item's other evidence, for an annotator who looks. predict_votes() sets it.
    [[nodiscard]] Scalar& predicted() const noexcept { return block_[predicted_field]; }

    /// As in LabelUse.
    [[nodiscard]] bool refuted() const noexcept { return block_[refuted_field] > 0; }
    void set_refuted(bool is_refuted) const noexcept { block_[refuted_field] = is_refuted ? 1 : 0; }

    /// Sets the attention and the probabilities. `candidates` is by slot, `named` is the slot of the vote's label, and
    /// pair(slot, is_named) gives PairCounts.
    template <class Pair>
    void score(const VoteCounts& vote, std::span<const CandidateTerms<Scalar>> candidates, std::size_t named,
               const Pair& pair, Scalar ease_factor, const CrowdTerms<Scalar>& crowd) const {
        const std::size_t slots = candidates.size();
        const VoteFormula<Scalar> formula(vote, named < slots ? candidates[named].lure : 0, ease_factor, crowd);
        block_[looks_field] = static_cast<Scalar>(vote.attention.looks);
        block_[shortcut_field] = static_cast<Scalar>(vote.attention.shortcut);
        Scalar* out = block_ + first_slot;
        // Scoring every candidate as a wrong answer and then replacing one keeps branches out of the loop.
        for (std::size_t slot = 0; slot < slots; ++slot) {
            out[slot] = formula.wrong(pair(slot, false), candidates[slot].terms, candidates[slot].lure);
        }
        out[slots] = formula.lump();
        if (named < slots) {
            out[named] = formula.right(pair(named, true), candidates[named].terms);
        }
    }

private:
    Scalar* block_;
};

}  // namespace crowdsage::detail::pooled
