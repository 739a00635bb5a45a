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
    explicit ItemSweep(Arrays& arrays)
        : arrays_(arrays), crowd_(arrays.state.parameters, arrays.state.overall, arrays.classes()) {}

    /// Works out what depends on the class strengths. `guessing` says that the beliefs are still the first guess.
    void set_terms(std::size_t item, bool guessing) {
        const auto slots = arrays_.slots_of(item);
        arrays_.without_item(item, guessing, room_, guess_, [&](std::size_t slot, const ClassAnswers& counts) {
            slots[slot].terms = class_terms(counts, crowd_);
        });
    }

    /// Works out what depends on the temperature, and adds to each class's `predicted`.
    void set_tempered(std::size_t item, const SharedSums::Part& predicted) {
        if (const Scalar* probabilities = temper_item(item)) {
            for (const ClassId label : arrays_.layout.candidates[item]) {
                predicted.add(index(label), *probabilities++);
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
        weigh(item, true);
        if (const ClassId known = arrays_.state.items[item].known; known != no_class) {
            std::ranges::fill(weights_, 0);
            weights_[slot_of(arrays_.layout.candidates[item], known)] = 1;
        } else {
            normalised_product(weights_, likelihood_.finish());
        }
        Scalar change = 0;
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            // Adding a little keeps beliefs from becoming denormal numbers, which are slow.
            const auto belief = static_cast<Scalar>(weights_[slot] + 1e-20);
            change += std::abs(belief - slots[slot].belief);
            slots[slot].belief = belief;
        }
        // What the rest of the item's evidence predicted for each vote: 1 / sum(posterior / P) for the mixture P.
        const auto lump = static_cast<Scalar>(weights_.back() + 1e-20);
        for_blocks(item, [&](const Vote& /*vote*/, Scalar* block) {
            const auto part = [keep = block[Arrays::keep], noise = block[Arrays::noise] + Scalar(1e-30)](
                                  Scalar belief, Scalar looking) {
                const Scalar without = belief / (keep * looking + noise);
                return Score<Scalar>{without * looking, without};
            };
            Score<Scalar> sum = part(lump, block[Arrays::unlisted]);
            for (std::size_t slot = 0; slot < slots.size(); ++slot) {
                sum += part(slots[slot].belief, block[Arrays::header + slot]);
            }
            block[Arrays::predicted] = sum.right / sum.wrong;
        });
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
        if (facts.classified()) {
            for_blocks(item, [&](const Vote& vote, const Scalar* block) {
                favour_look_alike(weights_, slot_of(arrays_.layout.candidates[item], vote.label), arrays_.state.overall,
                                  [block](std::size_t slot) { return block[Arrays::header + slot]; });
            });
        }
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
            temper(arrays_.prior(item), arrays_.layout.candidates[item], arrays_.state.parameters, probabilities);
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
        if (room_.size() <= labels.size()) {
            room_.resize(labels.size() + 1);
        }
        weights_ = std::span(room_).first(labels.size() + 1);
        prior_weights(
            labels.size(), arrays_.classes(), probabilities, state.overall.informed_items - (counted ? 1 : 0),
            state.parameters,
            [&, all = arrays_.class_items.data()](std::size_t slot) {
                const ClassItems<Scalar>& counts = all[index(labels[slot])];
                return counted ? counts.without(slots[slot].belief, probabilities != nullptr ? probabilities[slot] : 0,
                                                true)
                               : counts;
            },
            weights_.data());
        likelihood_.reset(labels.size());
        std::size_t position = arrays_.layout.votes().offsets[item];
        for_blocks(item, [&](const Vote& vote, const Scalar* block) {
            arrays_.layout.prefetch_block(arrays_.moving, position++);
            const auto mixed = [keep = block[Arrays::keep], noise = block[Arrays::noise]](Scalar looking) {
                return keep * looking + noise;
            };
            likelihood_.multiply(
                vote.weight, [&](std::size_t slot) { return mixed(block[Arrays::header + slot]); },
                mixed(block[Arrays::unlisted]));
        });
    }

    Arrays& arrays_;
    CrowdTerms<Scalar> crowd_;
    std::vector<double> room_;
    std::span<double> weights_;  // In room_.
    std::vector<Scalar> guess_;
    Likelihood likelihood_;
};

}  // namespace crowdsage::detail
