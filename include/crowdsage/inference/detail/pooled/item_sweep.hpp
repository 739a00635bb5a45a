#pragma once

#include <cmath>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/detail/pooled/report.hpp>
#include <cstddef>
#include <span>
#include <vector>

// The second half of an iteration: from the probabilities of each item's votes to its beliefs.

namespace crowdsage::detail::pooled {

/// One worker's sweep, an item at a time.
template <class Scalar>
class ItemSweep {
public:
    explicit ItemSweep(Arrays<Scalar>& arrays) : arrays_(arrays), model_(arrays.model) {}

    /// Brings an informed item's shares up to date with the parameters of calibrate_scores().
    void set_tempered(std::size_t item) {
        calibrate_item(item);
        const auto shares = arrays_.shares_of(item);
        for (std::size_t slot = 0; slot < shares.size(); ++slot) {
            shares[slot].tempered = tempered_[slot];
        }
    }

    /// Updates the beliefs of an informed item and predicts its votes. Returns how much probability moved.
    double update(std::size_t item) {
        load(item, believed_offers);
        scored_.believe(model_.facts[item].known, Dependence::believed(model_.parameters));
        scored_.predict_votes(model_.facts[item].known);
        const auto shares = arrays_.shares_of(item);
        Scalar change = 0;
        for (std::size_t slot = 0; slot < shares.size(); ++slot) {
            change += std::abs(scored_.belief(slot) - shares[slot].belief);
            shares[slot].belief = scored_.belief(slot);
        }
        return change / 2;  // What one class loses another gains.
    }

    /// Writes the probabilities that are reported for any item, and returns the remaining mass.
    double finish(std::size_t item, std::span<ClassProbability<Scalar>> row) {
        load(item, 0);
        if (const ClassId known = model_.facts[item].known; known != no_class) {
            scored_.believe(known, {});
        } else {
            report(scored_, model_.parameters, model_.caution(arrays_.prior(item), arrays_.votes(item)));
        }
        for (std::size_t slot = 0; slot < row.size(); ++slot) {
            row[slot].probability = static_cast<Scalar>(scored_.weights[slot]);
        }
        return scored_.weights.back();
    }

private:
    void calibrate_item(std::size_t item) {
        const auto labels = arrays_.layout.candidates[item];
        if (const ItemFacts& facts = model_.facts[item]; facts.classified()) {
            model_.check.suspect(arrays_.prior(item), facts.classifier_top, labels,
                                 Contribution<Scalar>(facts, arrays_.votes(item), {}), /*steering=*/true, suspicion_);
        }
        calibrate_scores(arrays_.prior(item), labels, suspicion_, model_.parameters, model_.check.scores, tempered_);
    }

    /// Sets the item's votes, and its prior from the classes' items less its own contribution.
    void load(std::size_t item, double least_offers) {
        const Layout& layout = arrays_.layout;
        const auto labels = layout.candidates[item];
        const bool classified = model_.facts[item].classified();
        scored_.labels = labels;
        scored_.scores = arrays_.prior(item);
        scored_.votes.clear();
        for (std::size_t position = layout.votes().offsets[item]; position < layout.votes().offsets[item + 1];
             ++position) {
            layout.prefetch_blocks<Arrays<Scalar>::score_width>(arrays_.scores, position);
            const Vote& vote = layout.votes().values[position];
            scored_.votes.emplace_back(slot_of(labels, vote.label), vote.weight,
                                       arrays_.scores.data() + Arrays<Scalar>::score_width * layout.blocks[position]);
        }
        const auto all = [labels, items = arrays_.class_items.data()](std::size_t slot) {
            return items[index(labels[slot])];
        };
        const double informed_items = model_.crowd.totals.informed_items;
        if (arrays_.informed(item)) {
            const auto shares = arrays_.shares_of(item);
            scored_.set_prior([&](std::size_t slot) { return shares[slot].tempered; },
                              [&](std::size_t slot) { return all(slot).without(shares[slot].items(classified)); },
                              informed_items - 1, model_.parameters, least_offers);
        } else {
            calibrate_item(item);
            scored_.set_prior([&](std::size_t slot) { return tempered_[slot]; }, all, informed_items,
                              model_.parameters);
        }
    }

    Arrays<Scalar>& arrays_;
    const Model& model_;
    Suspicion suspicion_;
    std::vector<Scalar> tempered_;
    ScoredItem<Scalar> scored_;
};

}  // namespace crowdsage::detail::pooled
