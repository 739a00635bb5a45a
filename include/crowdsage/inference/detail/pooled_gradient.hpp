#pragma once

#include <cmath>
#include <crowdsage/inference/detail/climb.hpp>
#include <crowdsage/inference/detail/lanes.hpp>
#include <crowdsage/inference/detail/pooled_case.hpp>
#include <crowdsage/inference/detail/pooled_state.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// The gradient of one item's log evidence. By Fisher's identity it is the posterior mean of the gradient for each true
/// class, so the classes that the item is almost surely not can be left out.
template <class Scalar>
class CaseGradient {
    using P = PooledParameters;
    using Real = Lanes<Scalar>;

public:
    /// The first `of_prior` parameters belong to the prior, with the temperature and floor last. The others get a lane
    /// each.
    CaseGradient(std::span<const FreeParameter> free, std::size_t of_prior, const P& parameters, const Overall& overall,
                 std::size_t classes)
        : free_(free),
          of_prior_(of_prior),
          parameters_(parameters),
          scorer_(overall),
          crowd_(Strengths<Real>::from([this](double P::*value) { return lanes(value); }), overall, classes),
          ease_rise_(lanes(&P::ease_odds) / static_cast<Scalar>(parameters.ease_odds) - Scalar(1)) {
        for (const FreeParameter& each : free.first(of_prior)) {
            nudged_.push_back(Slopes::nudged(parameters, each));
        }
    }

    Slopes::Vector operator()(const Case<Scalar>& item) {
        scorer_.believe(item, parameters_, prior_, belief_);
        likely_.clear();
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            if (belief_[slot] >= negligible) {
                likely_.push_back({slot, class_terms(item.answers[slot], crowd_)});
            }
        }
        Slopes::Vector gradient = Slopes::Vector::Zero();
        for (std::size_t position = 0; position < of_prior_; ++position) {
            const P& other = nudged_[position];
            const bool tempers =
                other.temperature != parameters_.temperature || other.classifier_floor != parameters_.classifier_floor;
            const auto prior = tempers ? scorer_.prior(item, other) : scorer_.prior_again(item, other);
            double ratio = 0;
            for (std::size_t slot = 0; slot < prior.size(); ++slot) {
                ratio += belief_[slot] * prior[slot] / (prior_[slot] + 1e-300);
            }
            gradient[static_cast<Eigen::Index>(position)] = std::log(ratio);
        }
        const Real rise = votes_rise(item);
        for (std::size_t position = of_prior_; position < free_.size(); ++position) {
            gradient[static_cast<Eigen::Index>(position)] = rise.lane[position - of_prior_ + 1];
        }
        return gradient / Slopes::step;
    }

private:
    struct Likely {
        std::size_t slot;
        ClassTerms<Real> terms;
    };

    /// A parameter's value, nudged in its own lane. Lane 0 has them all as they are.
    [[nodiscard]] Real lanes(double P::*value) const {
        Real values = static_cast<Scalar>(parameters_.*value);
        for (std::size_t position = of_prior_; position < free_.size(); ++position) {
            values.lane[position - of_prior_ + 1] =
                static_cast<Scalar>(Slopes::nudged(parameters_, free_[position]).*value);
        }
        return values;
    }

    /// The share by which the votes' probability rises in each lane.
    [[nodiscard]] Real votes_rise(const Case<Scalar>& item) const {
        const auto ease = static_cast<Scalar>(item.ease);
        const Real eases = (ease_rise_ * ease + Scalar(1)) * std::pow(static_cast<Scalar>(parameters_.ease_odds), ease);
        Real rise = Scalar(0);
        const PairCounts<Scalar>* pairs = item.pairs.data();
        for (const VoteCounts& vote : item.votes) {
            const VoteFormula<Real> formula(vote.annotator, vote.base, item.lure(vote), eases, crowd_);
            const auto add = [&](double belief, const Real& looking) {
                const double mixed = vote.keep * looking.lane[0] + vote.noise + 1e-30;
                rise =
                    rise + (looking - looking.lane[0]) * static_cast<Scalar>(vote.weight * belief * vote.keep / mixed);
            };
            for (const auto& [slot, terms] : likely_) {
                add(belief_[slot], formula(item.labels[slot] == vote.label, pairs[slot], terms, item.lures[slot]));
            }
            add(belief_.back() + 1e-20, formula.unlisted());
            pairs += item.labels.size();
        }
        return rise;
    }

    std::span<const FreeParameter> free_;
    std::size_t of_prior_;
    const P& parameters_;
    CaseScorer<Scalar> scorer_;
    CrowdTerms<Real> crowd_;
    Real ease_rise_;
    std::vector<P> nudged_;
    std::vector<double> prior_;
    std::vector<double> belief_;
    std::vector<Likely> likely_;
};

}  // namespace crowdsage::detail
