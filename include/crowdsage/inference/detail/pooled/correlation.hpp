#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// Estimates how votes on one item are correlated with each other and with the classifier, without true labels.
//
// A vote's residual is 1 if it is right, less the chance that it would be. The classifier's is its probability for the
// true class, less the average of that. Products of residuals are averaged over each item's beliefs, which hides part
// of the correlation, since a shared mistake passes for the truth. The share that stays visible is the share of the
// product's variance that the beliefs explain.

namespace crowdsage::detail::pooled {

/// Sums over items of means over their beliefs.
struct Residuals {
    /// The first three absorb what the fitted accuracy and temperature could have explained instead.
    enum Term { constant, accuracy, temperature, between_votes, with_classifier, terms };
    using Vector = Eigen::Matrix<double, terms, 1>;
    using Matrix = Eigen::Matrix<double, terms, terms>;

    Matrix products = Matrix::Zero();  // Of the items' means.
    Vector squares = Vector::Zero();   // The items' mean squares.
    double paired_variance = 0;        // Of votes that are not alone.
    double classified_variance = 0;    // Of votes on items with a classifier.
    double classifier_variance = 0;

    void operator+=(const Residuals& more) {
        products += more.products;
        squares += more.squares;
        paired_variance += more.paired_variance;
        classified_variance += more.classified_variance;
        classifier_variance += more.classifier_variance;
    }

    /// The hidden share is taken to be like the visible one, but never less correlated than `assumed`.
    /// `traceless` is a part that cannot be seen at all.
    [[nodiscard]] double correlation(Term term, double variance, double assumed, double traceless = 0) const {
        const double items = products(constant, constant);
        const double sum = products(constant, term);
        const double spread = items > 0 ? squares[term] - sum * sum / items : 0;
        if (variance <= 0 || spread <= 0) {
            return assumed;
        }
        Matrix ridged = products;
        ridged.diagonal().array() += ridge;
        const Vector link = products.col(term);
        const double explained = products(term, term) - link.dot(solve_leading(ridged, link, between_votes));
        const double trust = items / (items + half_trust_items);
        const double visible = trust * std::clamp(explained / spread, 0.0, 1.0);
        const double seen = trust * std::max(sum / variance, 0.0);
        const double whole = std::max(seen / std::max(visible, least_visible_share), seen + (1 - visible) * assumed);
        return std::min(whole + trust * traceless, 1.0);
    }
};

/// Works out the sums for one case at a time.
template <class Scalar>
class ResidualCounter {
public:
    explicit ResidualCounter(const Model& model)
        : model_(model),
          scorer_(model.crowd.totals),
          crowd_(model.parameters, model.crowd.totals, model.crowd.classes.size()),
          ease_factor_(model.parameters) {}

    /// Adds the classifier's probability for the true class and for the others, once for each vote.
    void add_classifier(const Case<Scalar>& item, Outcomes<>& sum) {
        if (item.classified()) {
            scorer_.believe(item, model_.parameters, prior_, beliefs_);
            const double right = std::inner_product(prior_.begin(), prior_.end() - 1, beliefs_.begin(), 0.0);
            sum += {right * total_weight(item.votes), (1 - right) * total_weight(item.votes)};
        }
    }

    /// `usual_prior` is the classifier's average probability for the true class.
    void add(const Case<Scalar>& item, double usual_prior, Residuals& sum) {
        const double votes = total_weight(item.votes);
        const bool paired = votes > several_votes;
        if (!paired && (item.votes.empty() || !item.classified())) {
            return;
        }
        scorer_.believe(item, model_.parameters, prior_, beliefs_);
        sum_votes(item);
        double entropy = 0;
        for (std::size_t slot = 0; slot < item.labels.size() && item.classified(); ++slot) {
            entropy -= prior_[slot] * std::log(prior_[slot]);
        }
        Residuals::Vector mean = Residuals::Vector::Zero();
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            const auto [residuals, squares] = by_slot_[slot];
            const double classifier = item.classified() ? prior_[slot] - usual_prior : 0;
            Residuals::Vector values = Residuals::Vector::Zero();
            values[Residuals::accuracy] = residuals;
            values[Residuals::temperature] = item.classified() ? std::log(prior_[slot]) + entropy : 0;
            values[Residuals::between_votes] = paired ? (residuals * residuals - squares) / (votes - 1) : 0;
            values[Residuals::with_classifier] = classifier * residuals;
            mean += beliefs_[slot] * values;
            sum.squares += beliefs_[slot] * values.cwiseAbs2();
            sum.paired_variance += paired ? beliefs_[slot] * squares : 0;
            sum.classified_variance += item.classified() ? beliefs_[slot] * squares : 0;
            sum.classifier_variance += beliefs_[slot] * votes * classifier * classifier;
        }
        mean[Residuals::constant] = 1;
        sum.products += mean.lazyProduct(mean.transpose());
    }

private:
    /// Over an item's votes, if one candidate is the true class.
    struct VoteSums {
        double residuals = 0;
        double squares = 0;
    };

    void sum_votes(const Case<Scalar>& item) {
        by_slot_.assign(item.labels.size(), {});
        terms_.resize(item.labels.size());
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            terms_[slot] = item.terms(slot, crowd_);
        }
        const Scalar ease_factor = ease_factor_(item.ease);
        for (std::size_t position = 0; position < item.votes.size(); ++position) {
            const VoteCounts& vote = item.votes[position];
            const auto formula = item.formula(vote, ease_factor, crowd_);
            for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
                const double right = item.labels[slot] == vote.label ? 1 : 0;
                const double expected = formula.right(item.pairs_of(position)[slot], terms_[slot]);
                const double residual = vote.weight * vote.attention.looks * (right - expected);
                by_slot_[slot].residuals += residual;
                by_slot_[slot].squares += residual * residual;
            }
        }
    }

    const Model& model_;
    CaseScorer<Scalar> scorer_;
    CrowdTerms<Scalar> crowd_;
    EaseFactor<Scalar> ease_factor_;
    std::vector<double> prior_;  // By slot, as are the next three.
    std::vector<double> beliefs_;
    std::vector<ClassTerms<Scalar>> terms_;
    std::vector<VoteSums> by_slot_;
};

/// Sets the two correlations, and the shared error, which the votes cannot show, to its default.
template <class Scalar>
void estimate_correlations(std::span<const Case<Scalar>> cases, const FixedParameters& fixed, const Parallel& parallel,
                           Model& model) {
    const auto sum_cases = [&]<class Sum>(Sum zero, const auto& add) {
        return sum_ranges<Sum>(cases.size(), case_grain, parallel,
                               [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                   ResidualCounter<Scalar> counter(model);
                                   Sum sum = zero;
                                   for (const Case<Scalar>& item : cases.subspan(begin, end - begin)) {
                                       add(counter, item, sum);
                                   }
                                   return sum;
                               });
    };
    const auto mass =
        sum_cases(Outcomes<>(), [](auto& counter, const auto& item, auto& sum) { counter.add_classifier(item, sum); });
    const double usual_prior = mass.right / std::max(mass.total(), least_mass);
    const auto sums = sum_cases(
        Residuals(), [&](auto& counter, const auto& item, auto& sum) { counter.add(item, usual_prior, sum); });

    const auto votes_alone = std::ranges::count_if(
        cases, [](const Case<Scalar>& item) { return !item.classified() && item.known == no_class; });
    const double traceless = traceless_correlation * static_cast<double>(votes_alone) /
                             static_cast<double>(std::max<std::size_t>(cases.size(), 1));
    const PooledParameters assumed;
    model.parameters.vote_correlation = fixed.vote_correlation.value_or(
        sums.correlation(Residuals::between_votes, sums.paired_variance, assumed.vote_correlation, traceless));
    model.parameters.classifier_correlation = fixed.classifier_correlation.value_or(
        sums.correlation(Residuals::with_classifier, std::sqrt(sums.classified_variance * sums.classifier_variance),
                         assumed.classifier_correlation));
    model.parameters.shared_error = fixed.shared_error.value_or(assumed.shared_error);
}

}  // namespace crowdsage::detail::pooled
