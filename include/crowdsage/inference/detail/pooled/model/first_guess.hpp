#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/model/pool.hpp>
#include <crowdsage/inference/detail/pooled/model/prior.hpp>
#include <crowdsage/inference/detail/pooled/model/urn.hpp>
#include <span>

// Where the fit starts: "The first guess" in docs/model.md.
namespace crowdsage::detail::pooled {

/// A vote counts less as far as its annotator gives that answer more often than others do. That disarms people who
/// always click the same thing.
[[nodiscard]] inline double unhabitual_share(const VoteRecord& vote, const OtherItems& others,
                                             const PooledParameters& parameters) {
    const OtherItems::Annotator annotator(others, vote.annotator);
    const ClassId label = vote.taxon.label();
    const Counts& counts = others.counts();
    const double usual = counts.crowd.of(label).named / (counts.frequencies.all.named + tiny);
    const double habit = pool(annotator.named(label), annotator.totals.named, usual, parameters.annotator_strength);
    return std::min((1 - habit + 1e-6) / (1 - usual + 1e-6), 1.0);
}

/// Fills `guess` with the squared shares of the votes for classes, among which the classifier is one. With many votes
/// the power is higher, or stray votes on a common class would add up to more than a rare one has. It is all 0 for an
/// item that has neither votes nor scores.
inline void first_guess(std::span<const VoteRecord> votes, std::span<const ScoredVote> scored, const Slots& slots,
                        const Prior& prior, const OtherItems& others, const PooledParameters& parameters,
                        BySlot& guess) {
    guess = prior.tempered;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        if (const VoteRecord& vote = votes[position]; vote.taxon.is_class()) {
            const double heard = vote.repeats() && vote.prompt == Prompt::shown ? 0.5 : 1;
            guess(scored[position].place) += narrow(vote.weight * heard * unhabitual_share(vote, others, parameters));
        }
    }
    for (std::size_t slot = slots.lumps.first(); slot < slots.size(); ++slot) {
        guess(slot) = 0;
    }
    guess.normalise();
    const float power = narrow(2 + std::clamp(total_weight(votes) - 1, 0.0, many_votes / 2) / sharpening_votes);
    for (Block& share : guess) {
        share = votes.size() > 1 ? Block(share.sign() * (power * (share + faint).log()).max(-deepest).exp())
                                 : share.square();
    }
    guess.normalise();
}

}  // namespace crowdsage::detail::pooled
