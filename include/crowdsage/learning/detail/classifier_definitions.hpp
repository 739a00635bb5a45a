#pragma once

#include <algorithm>
#include <crowdsage/learning/classifier.hpp>
#include <crowdsage/learning/detail/saved.hpp>
#include <memory>
#include <tuple>
#include <vector>

// The definitions for classifier.hpp.
namespace crowdsage {
namespace detail::learning {

inline void check_length(const Model& model, std::size_t length) {
    const auto size = static_cast<std::size_t>(model.scaling.centre.size());
    check_range("the length of a feature vector", length, size, size);
}

/// A new item, whose features are checked.
[[nodiscard]] inline Point new_item(const Model& model, std::span<const float> features) {
    check_length(model, features.size());
    Features().check(0, features);
    return {features};
}

template <class Id>
[[nodiscard]] std::vector<Resemblance<Id>> most_similar(std::vector<Resemblance<Id>> all, std::size_t count) {
    const auto end = all.begin() + static_cast<std::ptrdiff_t>(std::min(count, all.size()));
    std::partial_sort(all.begin(), end, all.end(), [](const auto& a, const auto& b) {
        return std::tie(b.similarity, a.id) < std::tie(a.similarity, b.id);
    });
    return {all.begin(), end};
}

}  // namespace detail::learning

template <std::floating_point Scalar>
FeatureClassifier<Scalar>::FeatureClassifier(const ModelData& data)
    : model_(std::make_shared<const detail::learning::Model>(detail::learning::restore(data))) {}

template <std::floating_point Scalar>
Distribution<Scalar> FeatureClassifier<Scalar>::score(std::span<const float> features) const {
    const detail::learning::Point item = new_item(*model_, features);
    return Distribution<Scalar>(detail::learning::score_all<Scalar>(*model_, {&item, 1}, Parallel())[ItemId{0}]);
}

template <std::floating_point Scalar>
DistributionTable<Scalar> FeatureClassifier<Scalar>::score(const Features& features, const Parallel& parallel) const {
    if (features.size() > 0) {
        check_length(*model_, features.size());
    }
    std::vector<detail::learning::Point> items(features.rows());
    for (std::size_t row = 0; row < items.size(); ++row) {
        items[row].features = features[row];
    }
    return detail::learning::score_all<Scalar>(*model_, items, parallel);
}

template <std::floating_point Scalar>
std::vector<Resemblance<std::size_t>> FeatureClassifier<Scalar>::nearest_examples(std::span<const float> features,
                                                                                  std::size_t count,
                                                                                  ClassId label) const {
    const detail::learning::Point item = new_item(*model_, features);
    const Eigen::VectorXf z = model_->whitening(model_->scaling({&item, 1})).normalized();
    std::vector<Resemblance<std::size_t>> all;
    for (std::size_t row = 0; row < model_->example_labels.size(); ++row) {
        if (const ClassId own = model_->example_labels[row]; own != no_class && (label == no_class || own == label)) {
            all.push_back({row, z.dot(model_->examples.col(static_cast<Eigen::Index>(row)))});
        }
    }
    return detail::learning::most_similar(std::move(all), count);
}

template <std::floating_point Scalar>
std::vector<Resemblance<ClassId>> FeatureClassifier<Scalar>::look_alikes(ClassId label, std::size_t count) const {
    detail::check_id("class", label, model_->classes);
    const detail::learning::ClassSums& sums = model_->sums;
    const Eigen::Index own = sums.slot_of(label);
    std::vector<Resemblance<ClassId>> all;
    for (Eigen::Index slot = 0; own < sums.slots() && slot < sums.slots(); ++slot) {
        if (slot != own) {
            all.push_back({sums.labels[static_cast<std::size_t>(slot)],
                           sums.vectors.col(own).normalized().dot(sums.vectors.col(slot).normalized())});
        }
    }
    return detail::learning::most_similar(std::move(all), count);
}

template <std::floating_point Scalar>
const LearnedSettings& FeatureClassifier<Scalar>::settings() const noexcept {
    return model_->settings;
}

template <std::floating_point Scalar>
ModelData FeatureClassifier<Scalar>::save() const {
    return detail::learning::save(*model_);
}

}  // namespace crowdsage
