#pragma once

#include <algorithm>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <span>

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

}  // namespace detail

/// Equation 1: the chance that someone from the crowd answers a question of this quiz rightly. The distribution and
/// each row of the crowd's confusion are renormalised over the choices; choices without probability count evenly.
template <class Scalar>
[[nodiscard]] Scalar expected_success(std::span<const ClassId> choices, const DistributionView<Scalar>& distribution,
                                      const ConfusionTensor<Scalar>& confusion, const DifficultyOptions& options = {}) {
    detail::check_options(options);
    detail::check_same_classes("the distribution", distribution.classes(), "the tensor", confusion.classes());
    detail::check_at_least("the number of choices", choices.size(), 1);
    detail::check_class_list("choice", choices, confusion.classes());
    double weighted = 0;
    double weights = 0;
    double even = 0;
    for (const ClassId true_class : choices) {
        const auto& row = confusion.crowd_row(true_class);
        const double right = row[true_class].accepts + options.prior_correct;
        double wrong = 0;
        for (const ClassId answer : choices) {
            wrong += answer != true_class ? row[answer].accepts + options.prior_wrong : 0;
        }
        const double success = right / (right + wrong);
        const double weight = distribution[true_class];
        weighted += weight * success;
        weights += weight;
        even += success / static_cast<double>(choices.size());
    }
    return static_cast<Scalar>(std::min(weights > 0 ? weighted / weights : even, 1.0));
}

}  // namespace crowdsage
