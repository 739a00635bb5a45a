#pragma once

#include <array>
#include <crowdsage/core/error.hpp>
#include <optional>
#include <string_view>

namespace crowdsage {

/// The values that infer_pooled fits. Each default is where its fit starts, and stays when the data say nothing.
/// A strength is the number of observations that the level above is worth: raising it pools more.
struct PooledParameters {
    /// Pulls an annotator's accuracy towards the crowd's.
    double annotator_strength = 8;
    /// Pulls the crowd's accuracy on one class towards its accuracy on all.
    double class_strength = 20;
    /// Pulls an annotator's accuracy on one class towards what the annotator and the class suggest.
    double skill_strength = 8;
    /// Pulls the crowd's wrong answers for a class towards how often each class is named at all.
    double crowd_error_strength = 10;
    /// Pulls an annotator's wrong answers for a class towards the crowd's.
    double own_error_strength = 20;
    /// The pseudo-count of each class in the class proportions, which items without a classifier follow.
    double proportion_strength = 1;
    /// Pulls towards 1 the factor that corrects a classifier for naming a class too often or too rarely.
    double shift_strength = 5;
    /// How many votes a quiz answer is worth as evidence of skill.
    double quiz_weight = 0.5;
    /// The classifier's probabilities are raised to the power 1 / temperature. Above 1, it was overconfident.
    double temperature = 1.25;
    /// The share of the classifier's mass that is spread over all classes after that, for the mistakes that no
    /// temperature can soften: a true class that it scored 0. The fit starts higher if it gives bare labels.
    double classifier_floor = 0.001;
    /// How the odds of a right vote multiply when the classifier is one standard deviation surer of the item.
    double ease_odds = 1.25;
    /// The odds that a wrong vote goes to a class that the classifier favours for this very item, and not to one that
    /// is usually mistaken for the true class.
    double lure_odds = 0.25;
    /// The correlation of two votes on one item, beyond what `difficulty` and `repeat_odds` explain. It lowers the
    /// confidence of items with several votes, and never changes a label.
    double vote_correlation = 0.01;
    /// The correlation of a vote with the classifier, beyond what ease_odds and copy_odds explain.
    double classifier_correlation = 0.05;
    /// The share of items on which all the evidence misleads. Only known labels can show it.
    double shared_error = 0;
    /// How much items differ in how hard they are for everyone: a standard deviation of the log odds of a right vote.
    double difficulty = 1.2;
    /// The odds that a second wrong vote on an item repeats the first, and does not make a mistake of its own.
    double repeat_odds = 0.3;
    /// The odds that a vote just copies the classifier's best class, where no label is said to have been shown.
    double copy_odds = 0.02;
    /// The odds that a vote just takes the label that its voter was shown.
    double accept_odds = 0.3;
    /// The odds that a list of choices has the true class although the classifier would not have put it there.
    double offered_odds = 5;
    /// Pulls towards all classes alike what the votes say of the items that share the classifier's best class. That
    /// shares out the mass which the classifier leaves unlisted.
    double unlisted_strength = 5;
    /// How far a vote goes by the records on each class, and not by its annotator's record on all classes. It is not
    /// fitted: the votes always ask for 1, at which a few annotators' quirks can redraw the classes.
    double class_detail = 0.6;
    /// Where an item's best class outweighs all the others together, its odds are raised to this power. Only known
    /// labels can show it.
    double sharpness = 1;
    /// Then its lead over them is multiplied by this. The same holds.
    double lead_factor = 1;
    /// With a taxonomy: the odds that a mistake which the crowd has not made before names a relative of the true class.
    double kin_odds = 1;
    /// With a taxonomy: the odds that what a classifier leaves unlisted is a relative of its best class.
    double unlisted_kin_odds = 0.5;
    /// With a taxonomy: pulls an annotator's accuracy on a class's siblings towards what they and the class suggest.
    double sibling_strength = 100;
    /// The odds that a wrong vote for a group names a related one, whatever the wrong votes for classes do.
    double group_kin_odds = 0.25;

    friend bool operator==(const PooledParameters&, const PooledParameters&) = default;
};

/// The members of PooledParameters. One that is set is used as given instead of being fitted.
struct FixedParameters {
    std::optional<double> annotator_strength{};      ///< Fixes PooledParameters::annotator_strength.
    std::optional<double> class_strength{};          ///< Fixes PooledParameters::class_strength.
    std::optional<double> skill_strength{};          ///< Fixes PooledParameters::skill_strength.
    std::optional<double> crowd_error_strength{};    ///< Fixes PooledParameters::crowd_error_strength.
    std::optional<double> own_error_strength{};      ///< Fixes PooledParameters::own_error_strength.
    std::optional<double> proportion_strength{};     ///< Fixes PooledParameters::proportion_strength.
    std::optional<double> shift_strength{};          ///< Fixes PooledParameters::shift_strength.
    std::optional<double> quiz_weight{};             ///< Fixes PooledParameters::quiz_weight.
    std::optional<double> temperature{};             ///< Fixes PooledParameters::temperature.
    std::optional<double> classifier_floor{};        ///< Fixes PooledParameters::classifier_floor.
    std::optional<double> ease_odds{};               ///< Fixes PooledParameters::ease_odds.
    std::optional<double> lure_odds{};               ///< Fixes PooledParameters::lure_odds.
    std::optional<double> vote_correlation{};        ///< Fixes PooledParameters::vote_correlation.
    std::optional<double> classifier_correlation{};  ///< Fixes PooledParameters::classifier_correlation.
    std::optional<double> shared_error{};            ///< Fixes PooledParameters::shared_error.
    std::optional<double> difficulty{};              ///< Fixes PooledParameters::difficulty.
    std::optional<double> repeat_odds{};             ///< Fixes PooledParameters::repeat_odds.
    std::optional<double> copy_odds{};               ///< Fixes PooledParameters::copy_odds.
    std::optional<double> accept_odds{};             ///< Fixes PooledParameters::accept_odds.
    std::optional<double> offered_odds{};            ///< Fixes PooledParameters::offered_odds.
    std::optional<double> unlisted_strength{};       ///< Fixes PooledParameters::unlisted_strength.
    std::optional<double> class_detail{};            ///< Fixes PooledParameters::class_detail.
    std::optional<double> sharpness{};               ///< Fixes PooledParameters::sharpness.
    std::optional<double> lead_factor{};             ///< Fixes PooledParameters::lead_factor.
    std::optional<double> kin_odds{};                ///< Fixes PooledParameters::kin_odds.
    std::optional<double> unlisted_kin_odds{};       ///< Fixes PooledParameters::unlisted_kin_odds.
    std::optional<double> sibling_strength{};        ///< Fixes PooledParameters::sibling_strength.
    std::optional<double> group_kin_odds{};          ///< Fixes PooledParameters::group_kin_odds.

    friend bool operator==(const FixedParameters&, const FixedParameters&) = default;
};

/// A parameter's name, place and valid range, for code that prints or sets them all.
struct ParameterField {
    /// As the member is spelled in PooledParameters.
    std::string_view name;
    /// The member of PooledParameters.
    double PooledParameters::*value;
    /// The member of FixedParameters that has the same name.
    std::optional<double> FixedParameters::*fixed;
    /// The lowest valid value.
    double lowest;
    /// The highest valid value.
    double highest;
    /// It has no effect unless the evidence has a taxonomy.
    bool needs_taxonomy = false;
};

/// Every member of PooledParameters, in order. Campaigns store these positions, so new ones go at the end.
inline constexpr auto parameter_fields = [] {
    using P = PooledParameters;
    using F = FixedParameters;
    return std::to_array<ParameterField>({
        {"annotator_strength", &P::annotator_strength, &F::annotator_strength, 1e-2, 1e6},
        {"class_strength", &P::class_strength, &F::class_strength, 1e-2, 1e6},
        {"skill_strength", &P::skill_strength, &F::skill_strength, 1e-2, 1e6},
        {"crowd_error_strength", &P::crowd_error_strength, &F::crowd_error_strength, 1e-2, 1e6},
        {"own_error_strength", &P::own_error_strength, &F::own_error_strength, 1e-2, 1e6},
        {"proportion_strength", &P::proportion_strength, &F::proportion_strength, 1e-3, 1e9},
        {"shift_strength", &P::shift_strength, &F::shift_strength, 1e-2, 1e9},
        {"quiz_weight", &P::quiz_weight, &F::quiz_weight, 0, 100},
        {"temperature", &P::temperature, &F::temperature, 0.1, 100},
        {"classifier_floor", &P::classifier_floor, &F::classifier_floor, 1e-6, 0.99},
        {"ease_odds", &P::ease_odds, &F::ease_odds, 0.1, 10},
        {"lure_odds", &P::lure_odds, &F::lure_odds, 0, 1000},
        {"vote_correlation", &P::vote_correlation, &F::vote_correlation, 0, 1},
        {"classifier_correlation", &P::classifier_correlation, &F::classifier_correlation, 0, 1},
        {"shared_error", &P::shared_error, &F::shared_error, 0, 1},
        {"difficulty", &P::difficulty, &F::difficulty, 0, 8},
        {"repeat_odds", &P::repeat_odds, &F::repeat_odds, 0, 1000},
        {"copy_odds", &P::copy_odds, &F::copy_odds, 0, 1000},
        {"accept_odds", &P::accept_odds, &F::accept_odds, 0, 1000},
        {"offered_odds", &P::offered_odds, &F::offered_odds, 0, 1000},
        {"unlisted_strength", &P::unlisted_strength, &F::unlisted_strength, 1e-2, 1e9},
        {"class_detail", &P::class_detail, &F::class_detail, 0, 1},
        {"sharpness", &P::sharpness, &F::sharpness, 0.05, 5},
        {"lead_factor", &P::lead_factor, &F::lead_factor, 1e-3, 1e3},
        {"kin_odds", &P::kin_odds, &F::kin_odds, 0, 1000, true},
        {"unlisted_kin_odds", &P::unlisted_kin_odds, &F::unlisted_kin_odds, 0, 1000, true},
        {"sibling_strength", &P::sibling_strength, &F::sibling_strength, 1e-2, 1e6, true},
        {"group_kin_odds", &P::group_kin_odds, &F::group_kin_odds, 0, 1000, true},
    });
}();

namespace detail {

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
