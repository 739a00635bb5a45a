#pragma once

// How hard a quiz is, from the mistakes that the crowd has made.

#include <algorithm>
#include <array>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage {

/// The pseudo-counts that smooth the crowd's confusion within a quiz. Before any answers the defaults give a quiz of
/// six classes 68%, the paper's success on a species seen for the first time.
struct DifficultyOptions {
    /// Added to the right answers. Raising it makes untried quizzes look easier.
    double prior_correct = 1.5;
    /// Added to each wrong choice. Raising it makes untried quizzes look harder.
    double prior_wrong = 0.14;

    friend bool operator==(const DifficultyOptions&, const DifficultyOptions&) = default;
};

namespace detail {

inline void check_options(const DifficultyOptions& options) {
    check_positive("prior_correct", options.prior_correct);
    check_at_least("prior_wrong", options.prior_wrong, 0);
}

/// The position of the last entry whose class is not above `label`, or 0. The search has no branch to mispredict, so
/// the processor runs several of them at once.
template <class Entry>
[[nodiscard]] std::size_t nearest_label(std::span<const Entry> sorted, ClassId label) noexcept {
    std::size_t position = 0;
    for (std::size_t size = sorted.size(); size > 1; size -= size / 2) {
        position = sorted[position + size / 2].label <= label ? position + size / 2 : position;
    }
    return position;
}

template <class Scalar>
[[nodiscard]] double accepts_among(std::span<const ConfusionCell<Scalar>> cells, std::span<const ClassId> labels) {
    double sum = 0;
    if (!cells.empty()) {
        for (const ClassId label : labels) {
            const auto& cell = cells[nearest_label(cells, label)];
            const std::array<Scalar, 2> accepts{0, cell.accepts};
            sum += accepts[cell.label == label ? 1 : 0];
        }
    }
    return sum;
}

/// accepts_among() by looking each cell up, which is less work where the cells are fewer than the labels.
template <class Scalar>
[[nodiscard]] double accepts_among_sorted(std::span<const ConfusionCell<Scalar>> cells,
                                          std::span<const ClassId> sorted) {
    double sum = 0;
    for (const auto& cell : cells) {
        sum += std::binary_search(sorted.begin(), sorted.end(), cell.label) ? cell.accepts : 0;
    }
    return sum;
}

/// expected_success() of checked arguments.
template <class Scalar>
[[nodiscard]] Scalar unchecked_success(std::span<const ClassId> choices, const DistributionView<Scalar>& distribution,
                                       const ConfusionTensor<Scalar>& confusion, const DifficultyOptions& options) {
    const auto size = static_cast<double>(choices.size());
    const auto listed = distribution.listed();
    double weighted = 0;
    double weights = 0;
    double even = 0;
    // So that a large quiz does not take time in the square of its size.
    constexpr std::size_t many_choices = 64;
    std::vector<ClassId> sorted;
    if (choices.size() > many_choices) {
        sorted.assign(choices.begin(), choices.end());
        std::sort(sorted.begin(), sorted.end());
    }
    for (const ClassId true_class : choices) {
        const std::span<const ConfusionCell<Scalar>> cells = confusion.crowd_row(true_class).cells;
        const double among =
            cells.size() < sorted.size() ? accepts_among_sorted(cells, sorted) : accepts_among(cells, choices);
        const double success = (accepts_among(cells, {&true_class, 1}) + options.prior_correct) /
                               (among + options.prior_correct + (size - 1) * options.prior_wrong);
        const std::size_t place = nearest_label(listed, true_class);
        const bool found = !listed.empty() && listed[place].label == true_class;
        const double weight = found ? listed[place].probability : distribution.rest_each();
        weighted += weight * success;
        weights += weight;
        even += success;
    }
    return static_cast<Scalar>(std::min(weights > 0 ? weighted / weights : even / size, 1.0));
}

}  // namespace detail

/// The paper's equation 1: the chance that someone from the crowd gets a question of this quiz right. The distribution
/// and each row of the crowd's confusion are renormalised over the choices; choices without probability count evenly.
template <class Scalar>
[[nodiscard]] Scalar expected_success(std::span<const ClassId> choices, const DistributionView<Scalar>& distribution,
                                      const ConfusionTensor<Scalar>& confusion, const DifficultyOptions& options = {}) {
    detail::check_options(options);
    detail::check_same_classes("the distribution", distribution.classes(), "the tensor", confusion.classes());
    detail::check_at_least("the number of choices", choices.size(), 1);
    detail::check_class_list("choice", choices, confusion.classes());
    return detail::unchecked_success(choices, distribution, confusion, options);
}

}  // namespace crowdsage
