#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/core/error.hpp>
#include <optional>
#include <string_view>

namespace crowdsage {

/// The numbers of the method `pooled`. For one that is fitted, the default is where the search starts.
/// A strength is the number of observations that the level above is worth: raising it pools more.
struct PooledParameters {
    /// Fitted, from the default up. Pulls an annotator's accuracy towards the crowd's.
    double annotator_strength = 8;
    /// Pulls the crowd's accuracy on one class towards its accuracy on all.
    double class_strength = 30;
    /// Fitted, from the default up. Pulls an annotator's accuracy on one class towards what the annotator and the class
    /// suggest.
    double skill_strength = 8;
    /// Pulls the crowd's wrong answers for a class towards how often each class is named at all.
    double crowd_error_strength = 40;
    /// Pulls an annotator's wrong answers for a class towards the crowd's.
    double own_error_strength = 60;
    /// Pulls towards no change the correction of a classifier by what the votes found.
    double shift_strength = 10;
    /// How many votes a quiz answer is worth as evidence of skill.
    double quiz_weight = 0.5;
    /// Fitted. The classifier's probabilities are raised to the power 1 / temperature. Above 1, it was overconfident.
    double temperature = 1.25;
    /// Fitted, from the default up. The share of the classifier's mass that is spread over all classes, for a true
    /// class that it scored 0. It is 0.95 if the scores agree with the votes only by chance.
    double classifier_floor = 0.003;
    /// The odds that a wrong vote goes to a class that the classifier lists for this very item.
    double lure_odds = 0.4;
    /// How far votes repeat the classifier. Beside one, their evidence is divided by 1 + this.
    double classifier_correlation = 0.2;
    /// Fitted, as 0 or 1. Above 0.5 the classifier has learned the votes, and has no say on the items that have any.
    double learned_votes = 0;
    /// Fitted. The odds that a vote repeats an earlier one on its item. Raising it makes agreement count for less.
    double repeat_odds = 0.1;
    /// The odds that a newcomer's vote just copies the classifier's best class, where no label is said to have been
    /// shown.
    double copy_odds = 0.01;
    /// Fitted. The odds that a vote just takes the label that its voter was shown.
    double accept_odds = 0.4;
    /// The odds that a list of choices has the true class although the classifier would not have put it there.
    double offered_odds = 9;
    /// Fitted to known labels. The discounted log odds of a label that outweighs all others together are multiplied by
    /// this, up to what they were before the discount.
    double sharpness = 1;
    /// Fitted to known labels. The odds that all the evidence on an item misleads, which no label's probability gets
    /// past.
    double shared_error = 0;
    /// With a taxonomy: the odds that a mistake which the crowd has not made before names a relative of the true class.
    double kin_odds = 0.5;
    /// With a taxonomy: the odds that what a classifier leaves unlisted is a relative of its best class.
    double unlisted_kin_odds = 4;

    friend bool operator==(const PooledParameters&, const PooledParameters&) = default;
};

/// The members of PooledParameters. One that is set is used in place of the default or the fitted value.
struct FixedParameters {
    std::optional<double> annotator_strength{};      ///< Fixes PooledParameters::annotator_strength.
    std::optional<double> class_strength{};          ///< Fixes PooledParameters::class_strength.
    std::optional<double> skill_strength{};          ///< Fixes PooledParameters::skill_strength.
    std::optional<double> crowd_error_strength{};    ///< Fixes PooledParameters::crowd_error_strength.
    std::optional<double> own_error_strength{};      ///< Fixes PooledParameters::own_error_strength.
    std::optional<double> shift_strength{};          ///< Fixes PooledParameters::shift_strength.
    std::optional<double> quiz_weight{};             ///< Fixes PooledParameters::quiz_weight.
    std::optional<double> temperature{};             ///< Fixes PooledParameters::temperature.
    std::optional<double> classifier_floor{};        ///< Fixes PooledParameters::classifier_floor.
    std::optional<double> lure_odds{};               ///< Fixes PooledParameters::lure_odds.
    std::optional<double> classifier_correlation{};  ///< Fixes PooledParameters::classifier_correlation.
    std::optional<double> learned_votes{};           ///< Fixes PooledParameters::learned_votes.
    std::optional<double> repeat_odds{};             ///< Fixes PooledParameters::repeat_odds.
    std::optional<double> copy_odds{};               ///< Fixes PooledParameters::copy_odds.
    std::optional<double> accept_odds{};             ///< Fixes PooledParameters::accept_odds.
    std::optional<double> offered_odds{};            ///< Fixes PooledParameters::offered_odds.
    std::optional<double> sharpness{};               ///< Fixes PooledParameters::sharpness.
    std::optional<double> shared_error{};            ///< Fixes PooledParameters::shared_error.
    std::optional<double> kin_odds{};                ///< Fixes PooledParameters::kin_odds.
    std::optional<double> unlisted_kin_odds{};       ///< Fixes PooledParameters::unlisted_kin_odds.

    friend bool operator==(const FixedParameters&, const FixedParameters&) = default;
};

/// A parameter's name, place and valid range, for code that prints or sets them all.
struct ParameterField {
    /// The member's name in PooledParameters.
    std::string_view name;
    /// The member of PooledParameters.
    double PooledParameters::*value;
    /// The member of FixedParameters that has the same name.
    std::optional<double> FixedParameters::*fixed;
    /// The lowest valid value.
    double lowest;
    /// The highest valid value.
    double highest;
    /// Whether the parameter has no effect unless the evidence has a taxonomy.
    bool needs_taxonomy = false;
};

/// Every member of PooledParameters, in order.
inline constexpr auto parameter_fields = [] {
    using P = PooledParameters;
    using F = FixedParameters;
    return std::to_array<ParameterField>({
        {"annotator_strength", &P::annotator_strength, &F::annotator_strength, 1e-2, 1e6},
        {"class_strength", &P::class_strength, &F::class_strength, 1e-2, 1e6},
        {"skill_strength", &P::skill_strength, &F::skill_strength, 1e-2, 1e6},
        {"crowd_error_strength", &P::crowd_error_strength, &F::crowd_error_strength, 1e-2, 1e6},
        {"own_error_strength", &P::own_error_strength, &F::own_error_strength, 1e-2, 1e6},
        {"shift_strength", &P::shift_strength, &F::shift_strength, 1e-2, 1e9},
        {"quiz_weight", &P::quiz_weight, &F::quiz_weight, 0, 100},
        {"temperature", &P::temperature, &F::temperature, 0.1, 100},
        {"classifier_floor", &P::classifier_floor, &F::classifier_floor, 1e-6, 0.99},
        {"lure_odds", &P::lure_odds, &F::lure_odds, 0, 1000},
        {"classifier_correlation", &P::classifier_correlation, &F::classifier_correlation, 0, 1},
        {"learned_votes", &P::learned_votes, &F::learned_votes, 0, 1},
        {"repeat_odds", &P::repeat_odds, &F::repeat_odds, 0, 1000},
        {"copy_odds", &P::copy_odds, &F::copy_odds, 0, 1000},
        {"accept_odds", &P::accept_odds, &F::accept_odds, 0, 1000},
        {"offered_odds", &P::offered_odds, &F::offered_odds, 0, 1000},
        {"sharpness", &P::sharpness, &F::sharpness, 0.05, 5},
        {"shared_error", &P::shared_error, &F::shared_error, 0, 1},
        {"kin_odds", &P::kin_odds, &F::kin_odds, 0, 1000, true},
        {"unlisted_kin_odds", &P::unlisted_kin_odds, &F::unlisted_kin_odds, 0, 1000, true},
    });
}();

namespace detail {

/// The parameter with this name, or null.
[[nodiscard]] inline const ParameterField* find_parameter(std::string_view name) noexcept {
    const auto found = std::ranges::find(parameter_fields, name, &ParameterField::name) - parameter_fields.begin();
    return found < std::ssize(parameter_fields) ? parameter_fields.data() + found : nullptr;
}

inline void check_parameters(const PooledParameters& parameters) {
    for (const ParameterField& field : parameter_fields) {
        check_range(field.name, parameters.*field.value, field.lowest, field.highest);
    }
}

/// The parameters with the fixed ones put in, all checked.
[[nodiscard]] inline PooledParameters with_fixed(PooledParameters parameters, const FixedParameters& fixed) {
    for (const ParameterField& field : parameter_fields) {
        parameters.*field.value = (fixed.*field.fixed).value_or(parameters.*field.value);
    }
    check_parameters(parameters);
    return parameters;
}

}  // namespace detail
}  // namespace crowdsage
