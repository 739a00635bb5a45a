#pragma once

#include <array>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <vector>

// Which parameters tuning.hpp fits, and when. Each has a log-normal prior around its default.

namespace crowdsage::detail::pooled {

/// What the evidence has. A parameter that nothing in it depends on keeps its value.
struct Features {
    bool classified = false;    // Some items have a classifier.
    bool unclassified = false;  // Some have none.
    bool wrong_choice = false;  // With more than two classes, a wrong vote can name one of several.
    bool quizzed = false;
    bool witnessed = false;  // There is enough to check the classifier against: see witnessed_share.
};

/// A parameter of vote.hpp's formulas.
struct VoteTunable {
    double PooledParameters::*value;
    bool (*matters)(const Features&);
    double least = 0;
};

inline constexpr auto vote_tunables = [] {
    using P = PooledParameters;
    constexpr auto always = [](const Features& /*has*/) { return true; };
    constexpr auto wrong_choice = [](const Features& has) { return has.wrong_choice; };
    return std::to_array<VoteTunable>({
        {&P::annotator_strength, always, least_annotator_strength},
        {&P::class_strength, always},
        {&P::skill_strength, always, least_skill_strength},
        {&P::crowd_error_strength, wrong_choice, least_crowd_error_strength},
        {&P::own_error_strength, wrong_choice, least_own_error_strength},
        {&P::quiz_weight, [](const Features& has) { return has.quizzed; }},
        {&P::ease_odds, [](const Features& has) { return has.classified; }},
        {&P::lure_odds, [](const Features& has) { return has.classified && has.wrong_choice; }},
    });
}();

/// The parameters to fit: first those of an item's prior, then those of its votes.
struct FreeParameters {
    std::vector<FreeParameter> all;
    std::size_t of_prior = 0;

    FreeParameters(const Features& has, const FixedParameters& fixed, double first_floor) {
        using P = PooledParameters;
        const auto fit = [&](double P::*value, double least) {
            set_free(all, value, fixed, P{}.*value, parameter_spread, least);
        };
        if (has.classified) {
            fit(&P::shift_strength, least_shift_strength);
        }
        if (has.unclassified) {
            fit(&P::proportion_strength, 0);
        }
        if (has.classified) {  // These two come last, so that the gradient tempers no more often than it has to.
            fit(&P::temperature, has.witnessed ? 0 : 1);
            set_free(all, &P::classifier_floor, fixed, first_floor, floor_spread,
                     has.witnessed ? least_floor : first_floor);
        }
        of_prior = all.size();
        for (const VoteTunable& tunable : vote_tunables) {
            if (tunable.matters(has)) {
                fit(tunable.value, tunable.least);
            }
        }
    }
};

}  // namespace crowdsage::detail::pooled
