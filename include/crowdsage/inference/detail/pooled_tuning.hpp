#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_gradient.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Fits the pooled model's parameters on a sample of items, by how well each item is predicted from all the others.

namespace crowdsage::detail {

inline constexpr std::size_t case_grain = 64;

/// Fits the strengths, the quiz weight, the temperature and the ease.
template <class Scalar>
void tune_model(std::span<const Case<Scalar>> cases, const Overall& overall, const FixedParameters& fixed,
                const Parallel& parallel, Climber& climber, PooledParameters& parameters) {
    using P = PooledParameters;
    std::vector<FreeParameter> free;
    const auto fit = [&](bool matters, double P::*value, double least = 0) {
        if (matters) {
            set_free(free, value, fixed, P{}.*value, 0.7, least);
        }
    };
    const bool classified = std::ranges::any_of(cases, &Case<Scalar>::classified);
    const std::size_t classes = cases.empty() ? 0 : cases.front().prior.classes();
    // A lone vote cannot tell a timid classifier from a voter who leans on it, so sharpening one takes more witnesses.
    const auto count = [&](const auto& test) { return static_cast<std::size_t>(std::ranges::count_if(cases, test)); };
    const bool witnessed =
        4 * count([](const Case<Scalar>& item) { return item.vote_weight() > 1.5; }) >= cases.size() ||
        count([](const Case<Scalar>& item) { return item.known != no_class; }) >= 100;
    // Four strengths weigh counts that come from the beliefs. Near 0 they would let a few items confirm each other.
    fit(classified, &P::shift_strength, 4);
    fit(!std::ranges::all_of(cases, &Case<Scalar>::classified), &P::proportion_strength);
    fit(classified, &P::temperature, witnessed ? 0 : 1);
    if (classified) {
        set_free(free, &P::classifier_floor, fixed, overall.first_floor, 1,
                 witnessed ? least_floor : overall.first_floor);
    }
    const std::size_t of_prior = free.size();
    fit(true, &P::annotator_strength, 6);
    fit(true, &P::class_strength);
    fit(true, &P::skill_strength, 2);
    fit(classes > 2, &P::crowd_error_strength);
    fit(classes > 2, &P::own_error_strength, 5);
    fit(overall.quiz_answers > 0, &P::quiz_weight);
    fit(classified, &P::ease_odds);
    fit(classified && classes > 2, &P::lure_odds);

    const auto slopes_of = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        CaseGradient<Scalar> gradient(free, of_prior, parameters, overall, classes);
        Slopes sum;
        for (const Case<Scalar>& item : cases.subspan(begin, end - begin)) {
            sum.add(gradient(item));
        }
        return sum;
    };
    // A smaller gain changes no label, and is within what chance gives.
    const double least_gain = std::max(2.0, static_cast<double>(cases.size()) / 1000);
    climber.restart();
    for (int step = 0; step < 4 && !free.empty(); ++step) {
        const auto slopes = sum_ranges<Slopes>(cases.size(), case_grain, parallel, slopes_of);
        if (climber.climb(slopes, free, least_gain, parameters) < 4 * least_gain) {
            break;  // The next step would gain too little.
        }
    }
}

/// Fits the correlations and the shared error to how well the reported probabilities predict the known labels.
/// The correlations that the votes alone suggest are the prior.
template <class Scalar>
void tune_on_known(std::span<const Case<Scalar>> cases, const Overall& overall, const FixedParameters& fixed,
                   const Parallel& parallel, PooledParameters& parameters) {
    using P = PooledParameters;
    struct Known {
        const Case<Scalar>* item;
        std::vector<double> prior;
        Likelihood likelihood;
    };
    std::vector<Known> known;
    CaseScorer<Scalar> scorer(overall);
    for (const Case<Scalar>& item : cases) {
        if (item.known != no_class && (item.classified() || !item.votes.empty())) {
            const auto prior = scorer.final_prior(item, parameters);
            known.push_back({&item, {prior.begin(), prior.end()}, scorer.likelihood(item, parameters)});
        }
    }
    if (known.empty()) {
        return;
    }
    std::vector<FreeParameter> free;
    set_free(free, &P::vote_correlation, fixed, std::max(parameters.vote_correlation, 0.01), 0.7);
    set_free(free, &P::classifier_correlation, fixed, std::max(parameters.classifier_correlation, 0.01), 0.7);
    set_free(free, &P::shared_error, fixed, 0.001, 1.5);
    for (const FreeParameter& each : free) {
        parameters.*each.field->value = each.centre;
    }
    const auto slopes_of = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Slopes sum;
        Known copy{};
        const auto log_probability = [&](const Known& entry, const P& values) {
            copy = entry;
            const Case<Scalar>& item = *entry.item;
            report(copy.prior, copy.likelihood, item.vote_weight(), item.classified(), item.prior.classes(), values);
            return std::log(std::max(copy.prior[slot_of(item.labels, item.known)], 1e-300));
        };
        for (const Known& entry : std::span(known).subspan(begin, end - begin)) {
            const double value = log_probability(entry, parameters);
            Slopes::Vector gradient = Slopes::Vector::Zero();
            for (std::size_t position = 0; position < free.size(); ++position) {
                gradient[static_cast<Eigen::Index>(position)] =
                    (log_probability(entry, Slopes::nudged(parameters, free[position])) - value) / Slopes::step;
            }
            sum.add(gradient);
        }
        return sum;
    };
    Climber climber;
    for (int round = 0; round < 12; ++round) {
        if (climber.climb(sum_ranges<Slopes>(known.size(), case_grain, parallel, slopes_of), free, 0.01, parameters) ==
            0) {
            break;
        }
    }
}

}  // namespace crowdsage::detail
