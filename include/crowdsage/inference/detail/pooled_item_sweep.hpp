#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_arrays.hpp>
#include <crowdsage/inference/detail/pooled_item.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// One worker's other half of an iteration: combines the probabilities of each item's votes with its prior.
template <class Scalar>
class ItemSweep {
    using Arrays = PooledArrays<Scalar>;

public:
    explicit ItemSweep(Arrays& arrays) : arrays_(arrays) {}

    /// Works out what depends on the temperature and the class strengths, and adds to each class's `predicted`.
    void prepare(std::size_t item, const SharedSums::Part& predicted) {
        const PooledState& state = arrays_.state;
        const auto votes = arrays_.layout.votes()[item];
        if (!state.items[item].informed(votes)) {
            return;
        }
        const auto slots = arrays_.slots_of(item);
        arrays_.without_item(item, weights_, guess_, [&](std::size_t slot, const ClassCounts& counts) {
            slots[slot].terms = class_terms<Scalar>(counts, arrays_.classes(), state.overall, state.parameters);
        });
        if (const Scalar* probabilities = temper_item(item)) {
            for (std::size_t slot = 0; slot < slots.size(); ++slot) {
                predicted.add(index(slots[slot].label), probabilities[slot]);
            }
        }
    }

    /// Adds an item's beliefs to each class's count: key 2 x class without a classifier, and the next with one.
    void count(std::size_t item, const SharedSums::Part& counts) {
        const std::size_t offset = arrays_.state.items[item].classified() ? 1 : 0;
        for (const auto& slot : arrays_.slots_of(item)) {
            counts.add(2 * index(slot.label) + offset, slot.belief);
        }
    }

    /// Updates the beliefs of an item that has votes, and returns how much probability moved.
    double update(std::size_t item) {
        const auto slots = arrays_.slots_of(item);
        if (const ClassId known = arrays_.state.items[item].known; known != no_class) {
            weights_.assign(slots.size() + 1, 0);
            weights_[slot_of(arrays_.layout.candidates[item], known)] = 1;
        } else {
            weigh(item, true);
            normalised_product(weights_, likelihood_.finish());
        }
        // What the rest of the item's evidence predicted for each vote: 1 / sum(posterior / P) for the mixture P.
        for_blocks(item, [&](const Vote& /*vote*/, Scalar* block) {
            const auto part = [&](std::size_t slot, Scalar looking) {
                const Scalar without = static_cast<Scalar>(weights_[slot]) /
                                       std::max(block[Arrays::keep] * looking + block[Arrays::noise], Scalar(1e-30));
                return Score<Scalar>{without * looking, without};
            };
            Score<Scalar> sum = part(slots.size(), block[Arrays::unlisted]);
            for (std::size_t slot = 0; slot < slots.size(); ++slot) {
                sum += part(slot, block[Arrays::header + slot]);
            }
            block[Arrays::predicted] = sum.right / sum.wrong;
        });
        double change = 0;
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            // Smaller beliefs would become denormal numbers, which are slow.
            const auto belief = static_cast<Scalar>(weights_[slot] < 1e-20 ? 0 : weights_[slot]);
            change += std::abs(belief - slots[slot].belief);
            slots[slot].belief = belief;
        }
        return change / 2;
    }

    /// Writes the probabilities that are reported, and returns the remaining mass.
    double finish(std::size_t item, std::span<ClassProbability<Scalar>> row) {
        const ItemFacts& facts = arrays_.state.items[item];
        const auto votes = arrays_.layout.votes()[item];
        if (facts.known != no_class) {
            std::ranges::for_each(row, [&](auto& entry) { entry.probability = entry.label == facts.known ? 1 : 0; });
            return 0;
        }
        if (votes.empty()) {
            temper_item(item);
        }
        weigh(item, !votes.empty());
        report(weights_, likelihood_, total_weight(votes), facts.classified(), arrays_.classes(),
               arrays_.state.parameters);
        if (!facts.classified()) {
            const std::uint32_t* blocks = arrays_.layout.blocks.data() + arrays_.layout.votes().offsets[item];
            let_unanimity_win(weights_, arrays_.layout.candidates[item], votes, arrays_.classes(),
                              [&](std::size_t vote) { return arrays_.moving[blocks[vote] + Arrays::refuted] > 0; });
        }
        for (std::size_t slot = 0; slot < row.size(); ++slot) {
            row[slot].probability = static_cast<Scalar>(weights_[slot]);
        }
        return weights_.back();
    }

private:
    [[nodiscard]] Scalar* tempered(std::size_t item) const noexcept {
        return arrays_.state.items[item].classified()
                   ? arrays_.tempered.data() + arrays_.layout.candidates.offsets[item]
                   : nullptr;
    }

    const Scalar* temper_item(std::size_t item) {
        Scalar* probabilities = tempered(item);
        if (probabilities != nullptr) {
            temper(arrays_.prior(item), arrays_.layout.candidates[item], arrays_.state.parameters.temperature,
                   probabilities);
        }
        return probabilities;
    }

    template <class Visit>
    void for_blocks(std::size_t item, const Visit& visit) {
        const Layout& layout = arrays_.layout;
        for (std::size_t vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
            visit(layout.votes().values[vote], arrays_.moving.data() + layout.blocks[vote]);
        }
    }

    /// Fills the prior weights and the likelihood. `counted` says whether the item is in the classes' counts.
    void weigh(std::size_t item, bool counted) {
        const PooledState& state = arrays_.state;
        const auto labels = arrays_.layout.candidates[item];
        const auto slots = arrays_.slots_of(item);
        const Scalar* probabilities = tempered(item);
        weights_.resize(labels.size() + 1);
        prior_weights(
            labels.size(), arrays_.classes(), probabilities, state.overall.informed_items - (counted ? 1 : 0),
            state.parameters,
            [&](std::size_t slot) {
                ClassCounts counts = state.classes[index(labels[slot])];
                if (counted) {
                    counts.remove_item(slots[slot].belief, probabilities != nullptr ? probabilities[slot] : 0, true);
                }
                return counts;
            },
            weights_.data());
        likelihood_.reset(weights_.size());
        std::size_t position = arrays_.layout.votes().offsets[item];
        for_blocks(item, [&](const Vote& vote, const Scalar* block) {
            arrays_.layout.prefetch_block(arrays_.moving, position++);
            likelihood_.multiply(vote.weight, [&](std::size_t slot) {
                return block[Arrays::keep] *
                           block[slot < labels.size() ? Arrays::header + slot : std::size_t{Arrays::unlisted}] +
                       block[Arrays::noise];
            });
        });
    }

    Arrays& arrays_;
    std::vector<double> weights_;
    std::vector<Scalar> guess_;
    Likelihood likelihood_;
};

}  // namespace crowdsage::detail
