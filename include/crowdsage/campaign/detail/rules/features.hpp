#pragma once

// Features, and the scores that full refits learn from them.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/item_updater.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage {
namespace detail {

/// Puts an item's features, unless it has just these.
template <class Scalar>
void put_features(Journal<Scalar>& journal, ItemId item, std::span<const float> features) {
    const LearningState<Scalar>& learning = journal.state().learning;
    if (!std::ranges::equal(learning.features[index(item)], features)) {
        journal.put(SetFeatures{item, FeatureBits::of(features)});
    }
}

/// Puts an example's features, unless it has just these. Empty features remove the example, if it is of that class.
template <class Scalar>
void put_features(Journal<Scalar>& journal, ExampleId example, ClassId label, std::span<const float> features) {
    const CampaignState<Scalar>& state = journal.state();
    const auto found = state.learning.examples.find(example);
    const bool same_class =
        found != state.learning.examples.end() && state.class_map.taxon(found->second.label) == label;
    if (same_class ? !std::ranges::equal(state.learning.of(example), features) : !features.empty()) {
        journal.put(SetExampleFeatures{example, label, FeatureBits::of(features)});
    }
}

/// An example of a merged class teaches the class that replaced it. An example of a split class teaches nothing.
template <class Scalar>
[[nodiscard]] LearningInput<Scalar> learning_input(const CampaignState<Scalar>& state) {
    const LearningState<Scalar>& learning = state.learning;
    LearningInput<Scalar> input{
        learning.features, {}, learning.learned, learning.given, state.class_map.entries.size()};
    std::vector<std::size_t> rows;
    for (const auto& [id, example] : learning.examples) {
        if (const Taxon now = state.class_map.taxon(example.label); now.is_class()) {
            rows.push_back(example.row);
            input.examples.labels.push_back(now.label());
        }
    }
    input.examples.features = learning.example_features.select(rows);
    for (const ClassId label : state.taxonomy().outside()) {
        input.unused_classes += std::ranges::count(input.examples.labels, label) == 0 ? 1 : 0;
    }
    return input;
}

/// Gives an item the scores that a fit has learned for it, unless the host has since replaced its own scores.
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

}  // namespace detail

template <std::floating_point Scalar>
void Campaign<Scalar>::use_features(const FeatureSource& source) {
    if (source != feature_source()) {
        journal_->put(detail::UseFeatures{source});
        detail::invalidate_fits(*journal_);
        journal_->commit();
    }
}

template <std::floating_point Scalar>
const FeatureSource& Campaign<Scalar>::feature_source() const noexcept {
    return state().learning.source;
}

template <std::floating_point Scalar>
void Campaign<Scalar>::set_features(ItemId item, std::span<const float> features) {
    state().check_not_removed(item);
    detail::put_features(*journal_, item, features);
    journal_->commit();
}

template <std::floating_point Scalar>
void Campaign<Scalar>::set_example_features(ExampleId example, ClassId label, std::span<const float> features) {
    state().check_current(label);
    detail::put_features(*journal_, example, label, features);
    journal_->commit();
}

template <std::floating_point Scalar>
std::span<const float> Campaign<Scalar>::features(ItemId item) const {
    detail::check_id("item", item, state().items.size());
    return state().learning.features[index(item)];
}

template <std::floating_point Scalar>
std::span<const float> Campaign<Scalar>::example_features(ExampleId example) const {
    return state().learning.of(example);
}

}  // namespace crowdsage
