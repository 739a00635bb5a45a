#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model/scorer.hpp>
#include <cstddef>

// Tells whether the scores belong to other items than the votes: "Scores that fit no votes" in docs/model.md.
namespace crowdsage::detail::pooled {

/// Sums over the items that have a classifier's best class and two votes without a suggestion.
struct Agreement {
    double items = 0;
    double hits = 0;      ///< The share of the item's votes that name the best class.
    double chance = 0;    ///< The share of all votes that name that class.
    double promised = 0;  ///< Its score.
    double pairs = 0;     ///< The share of the item's pairs of votes that agree.

    /// The terms of the item that the scorer has loaded.
    [[nodiscard]] static Agreement of(const Scorer& scorer, const ItemFacts& item) {
        if (!item.cross_checked || item.best == no_class) {
            return {};
        }
        const auto is_free = [](const VoteRecord& vote) {
            return vote.prompt == Prompt::classifier && !vote.exposed && vote.weight == 1;
        };
        const auto votes = static_cast<double>(std::ranges::count_if(scorer.votes(), is_free));
        const std::size_t best = scorer.slots.slot_of(item.best);
        if (votes < 2 || !scorer.slots.is_class(best)) {
            return {};
        }
        const auto hits = static_cast<double>(
            std::ranges::count_if(scorer.votes(), [&](const auto& vote) { return is_free(vote) && vote.repeats(); }));
        const float pairs = sum_slots(scorer.slots.blocks(), [&](std::size_t i) {
            Block named = Block::Zero();
            for (std::size_t vote = 0; vote < scorer.votes().size(); ++vote) {
                named += (is_free(scorer.votes()[vote]) ? 1.0F : 0.0F) * scorer.scored()[vote].named[i];
            }
            return Block(named * (named - 1));
        });
        return {1, hits / votes, share_of(scorer.others().counts(), item.best), scorer.prior.tempered(best),
                pairs / (votes * (votes - 1))};
    }

    /// Whether votes name the best class only by chance, though they agree with each other and the scores are sure.
    [[nodiscard]] bool is_by_chance(const Counts& counts) const {
        double chance_pairs = 0;
        for (std::size_t label = 0; label < counts.crowd.classes.size(); ++label) {
            chance_pairs += items * std::pow(share_of(counts, static_cast<ClassId>(label)), 2);
        }
        const double margin = clear_lead * std::sqrt(chance * (1 - chance / (items + tiny)) + 1);
        return hits - chance < margin && 2 * margin < std::min(pairs - chance_pairs, promised - chance);
    }

private:
    [[nodiscard]] static double share_of(const Counts& counts, ClassId label) noexcept {
        return counts.crowd.of(label).named / (counts.frequencies.all.named + tiny);
    }
};

}  // namespace crowdsage::detail::pooled
