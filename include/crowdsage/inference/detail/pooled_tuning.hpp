#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_case.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// Fits the pooled model's parameters on a sample of items, by how well each item is predicted from all the others.

namespace crowdsage::detail {

inline constexpr std::size_t case_grain = 64;

/// A parameter to fit, with a normal prior on its logarithm.
struct FreeParameter {
    const ParameterField* field;
    double centre;
    double spread;
};

/// Adds the parameter to the list unless the caller has fixed it.
inline void set_free(std::vector<FreeParameter>& free, double PooledParameters::*value, const FixedParameters& fixed,
                     double centre, double spread) {
    const ParameterField& field = *std::ranges::find(parameter_fields, value, &ParameterField::value);
    if (!(fixed.*field.fixed)) {
        free.push_back({&field, centre, spread});
    }
}

/// The sums over items of the log likelihood's gradient and of its outer product, which stands in for the curvature
/// (Berndt, Hall, Hall and Hausman). Derivatives are by the logarithm of each parameter.
struct Slopes {
    static constexpr int most = 10;
    static constexpr double step = 0.02;  // Of the finite differences.
    using Vector = Eigen::Matrix<double, most, 1>;
    using Matrix = Eigen::Matrix<double, most, most>;

    Vector gradient = Vector::Zero();
    Matrix curvature = Matrix::Zero();

    void add(const Vector& item) {
        gradient += item;
        curvature.noalias() += item * item.transpose();
    }
    void operator+=(const Slopes& other) {
        gradient += other.gradient;
        curvature += other.curvature;
    }

    [[nodiscard]] static PooledParameters nudged(PooledParameters parameters, const FreeParameter& free) {
        parameters.*free.field->value *= std::exp(step);
        return parameters;
    }

    /// Takes one Newton step, unless it would gain less than `least_gain` in log posterior. Returns whether it did.
    bool climb(std::span<const FreeParameter> free, double least_gain, PooledParameters& parameters) {
        for (std::size_t position = 0; position < static_cast<std::size_t>(most); ++position) {
            const auto i = static_cast<Eigen::Index>(position);
            const double precision = position < free.size() ? 1 / (free[position].spread * free[position].spread) : 1;
            curvature(i, i) += precision;
            if (position < free.size()) {
                gradient[i] -= precision * std::log(parameters.*free[position].field->value / free[position].centre);
            }
        }
        const Vector move = curvature.llt().solve(gradient);
        if (!move.allFinite() || move.dot(gradient) / 2 < least_gain) {
            return false;
        }
        for (std::size_t position = 0; position < free.size(); ++position) {
            const ParameterField& field = *free[position].field;
            const double factor = std::exp(std::clamp(move[static_cast<Eigen::Index>(position)], -1.0, 1.0));
            parameters.*field.value = std::clamp(parameters.*field.value * factor, field.lowest, field.highest);
        }
        return true;
    }
};

/// The log probability of an item's votes, and of its label if that is known, less the likelihood's log scale.
template <class Scalar>
double log_evidence(const Case<Scalar>& item, std::span<const double> prior, std::span<const double> likelihood) {
    if (item.known != no_class) {
        const std::size_t slot = slot_of(item.labels, item.known);
        return std::log(prior[slot]) + std::log(likelihood[slot]);
    }
    return std::log(std::inner_product(prior.begin(), prior.end(), likelihood.begin(), 0.0));
}

/// One step for the strengths, the quiz weight, the temperature and the ease. Returns whether they moved.
template <class Scalar>
bool tune_model(std::span<const Case<Scalar>> cases, const Overall& overall, const FixedParameters& fixed,
                const Parallel& parallel, PooledParameters& parameters) {
    using P = PooledParameters;
    std::vector<FreeParameter> free;
    const auto fit = [&](bool matters, double P::*value) {
        if (matters) {
            set_free(free, value, fixed, P{}.*value, 0.7);
        }
    };
    const bool classified = std::ranges::any_of(cases, &Case<Scalar>::classified);
    const bool several_errors = !cases.empty() && cases.front().prior.classes() > 2;
    fit(classified, &P::temperature);
    fit(classified, &P::shift_strength);
    fit(!std::ranges::all_of(cases, &Case<Scalar>::classified), &P::proportion_strength);
    const std::size_t of_prior = free.size();
    fit(true, &P::annotator_strength);
    fit(true, &P::class_strength);
    fit(true, &P::skill_strength);
    fit(several_errors, &P::crowd_error_strength);
    fit(several_errors, &P::own_error_strength);
    fit(overall.quiz_answers > 0, &P::quiz_weight);
    fit(classified, &P::ease_odds);

    auto slopes = sum_ranges<Slopes>(
        cases.size(), case_grain, parallel, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            CaseScorer<Scalar> here(overall);
            CaseScorer<Scalar> near(overall);
            Slopes sum;
            for (const Case<Scalar>& item : cases.subspan(begin, end - begin)) {
                const auto prior = here.prior(item, parameters);
                Likelihood& votes = here.likelihood(item, parameters);
                const auto likelihood = votes.finish();
                const double value = log_evidence(item, prior, likelihood);
                Slopes::Vector gradient = Slopes::Vector::Zero();
                for (std::size_t position = 0; position < free.size(); ++position) {
                    const P other = Slopes::nudged(parameters, free[position]);
                    double moved = 0;
                    if (position < of_prior) {
                        moved = log_evidence(item, near.prior(item, other), likelihood);
                    } else {
                        Likelihood& moved_votes = near.likelihood(item, other);
                        moved = log_evidence(item, prior, moved_votes.finish());
                        moved += moved_votes.log_scale() - votes.log_scale();
                    }
                    gradient[static_cast<Eigen::Index>(position)] = (moved - value) / Slopes::step;
                }
                sum.add(gradient);
            }
            return sum;
        });
    return slopes.climb(free, 2, parameters);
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
            const auto prior = scorer.prior(item, parameters);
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
    for (int round = 0; round < 12; ++round) {
        if (!sum_ranges<Slopes>(known.size(), case_grain, parallel, slopes_of).climb(free, 0.01, parameters)) {
            break;
        }
    }
}

}  // namespace crowdsage::detail
