#pragma once

// Features, and the scores that full refits learn from them.

#include <algorithm>
#include <crowdsage/campaign/detail/refit_steps.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Puts an item's features, unless it has just these.
template <class Scalar>
void put_features(Journal<Scalar>& journal, ItemId item, std::span<const float> features) {
    const LearningState<Scalar>& learning = journal.state().learning;
    if (!std::ranges::equal(learning.features[index(item)], features)) {
        journal.put(SetFeatures{item, FeatureBits::of(features)});
    }
}

/// The same for an example. Without features it goes, if it is one of that class.
template <class Scalar>
void put_features(Journal<Scalar>& journal, ExampleId example, ClassId label, std::span<const float> features) {
    const CampaignState<Scalar>& state = journal.state();
    const auto held = state.learning.examples.find(example);
    const bool same_class = held != state.learning.examples.end() && state.heirs.taxon(held->second.label) == label;
    if (same_class ? !std::ranges::equal(state.learning.of(example), features) : !features.empty()) {
        journal.put(SetExampleFeatures{example, label, FeatureBits::of(features)});
    }
}

/// An example of a merged class teaches its heir, and one of a split class nothing.
template <class Scalar>
[[nodiscard]] LearningOrder<Scalar> order_learning(const CampaignState<Scalar>& state) {
    const LearningState<Scalar>& learning = state.learning;
    LearningOrder<Scalar> order{learning.features, {}, learning.learned, learning.given, state.heirs.entries.size()};
    std::vector<std::size_t> rows;
    for (const auto& [id, example] : learning.examples) {
        if (const Taxon heir = state.heirs.taxon(example.label); heir.is_class()) {
            rows.push_back(example.row);
            order.examples.labels.push_back(heir.label());
        }
    }
    order.examples.features = learning.example_features.select(rows);
    for (const ClassId label : state.taxonomy().outside()) {
        order.unused_classes += std::ranges::count(order.examples.labels, label) == 0 ? 1 : 0;
    }
    return order;
}

/// Gives an item the scores that a fit has learned for it, unless the host has since replaced those that went into
/// them.
template <class Scalar>
void take_learned_prior(Journal<Scalar>& journal, const LearnedPriors<Scalar>& fitted, ItemId item) {
    const CampaignState<Scalar>& state = journal.state();
    if (index(item) >= fitted.priors.items() || state.removed(item) ||
        !std::ranges::equal(fitted.given[item].listed(), state.given_prior(item).listed())) {
        return;
    }
    const DistributionView<Scalar> row = fitted.priors[item];
    if (state.learning.has_learned(item) ? !std::ranges::equal(row.listed(), state.evidence.priors()[item].listed())
                                         : !row.listed().empty()) {
        journal.put(SetLearnedPrior<Scalar>{item_prior(item, row)});
    }
}

}  // namespace crowdsage::detail
