#pragma once

#include <Eigen/Core>
#include <cmath>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/tunables.hpp>
#include <cstddef>
#include <vector>

// The gradient of the log probability of one item's votes and known label, by finite differences. By Fisher's identity
// it is the mean over the beliefs of the gradient for each true class, so unlikely classes can be left out. For the
// parameters of one vote, that is the gradient of each vote taken alone, which is far cheaper, and exact where
// votes are independent.

namespace crowdsage::detail::pooled {

template <class Scalar>
class CaseGradient {
    using P = PooledParameters;

    /// The formulas for a vote run once, on arrays: trial 0 has the parameters as they are, and each later trial has
    /// one of them nudged. There is a trial for every VoteTunable, rounded up to whole vector registers.
    static constexpr int trial_count = (1 + vote_tunables.size() + 3) / 4 * 4;
    using Trials = Eigen::Array<Scalar, trial_count, 1>;

public:
    /// The arguments must outlive it.
    CaseGradient(const FreeParameters& free, const P& parameters, const Model& model)
        : free_(free),
          parameters_(parameters),
          nudged_(nudge_each(free, parameters)),
          scorer_(model),
          crowd_([this](double P::*value) { return trials(value); }, parameters, model.crowd.totals,
                 model.crowd.classes.size()),
          ease_factor_(parameters),
          ease_rise_(trials(&P::ease_odds) / static_cast<Scalar>(parameters.ease_odds) - Scalar(1)) {}

    [[nodiscard]] ParameterVector operator()(const Case<Scalar>& item) {
        ParameterVector gradient = ParameterVector::Zero();
        // These score the whole item anew, so they come before the scores that the others share.
        const auto of_groups = static_cast<Eigen::Index>(item.group_votes.empty() ? 0 : free_.of_groups);
        for (Eigen::Index position = 0; position < of_groups; ++position) {
            gradient[position] =
                log_evidence(scorer_.score(item, nudged_[position], Purpose::beliefs), item.known, parameters_);
        }
        ScoredItem<Scalar>& scored = scorer_.score(item, parameters_, Purpose::beliefs);
        const double before = log_evidence(scored, item.known, parameters_);
        prior_ = scored.prior;
        beliefs_ = scored.weights;
        const Trials rise = votes_rise(item, scored);
        gradient.head(of_groups).array() = (gradient.head(of_groups).array() - before) / nudge;
        for (std::size_t position = free_.of_groups; position < nudged_.size(); ++position) {
            double& slope = gradient[static_cast<Eigen::Index>(position)];
            if (position < free_.of_dependence) {
                slope = (log_evidence(scored, item.known, nudged_[position]) - before) / nudge;
            } else {
                slope =
                    (position < free_.of_item ? prior_rise(item, nudged_[position]) : rise[trial_of(position)]) / nudge;
            }
        }
        return gradient;
    }

private:
    struct Likely {
        std::size_t slot;
        ClassTerms<Trials> terms;
    };

    static double log_evidence(ScoredItem<Scalar>& scored, ClassId known, const P& parameters) {
        const double evidence = scored.believe(known, Dependence::whole(parameters));
        return std::log(evidence) + scored.log_scale();
    }

    static std::vector<P> nudge_each(const FreeParameters& free, const P& parameters) {
        std::vector<P> nudged;
        nudged.reserve(free.all.size());
        for (const FreeParameter& each : free.all) {
            nudged.push_back(each.nudged(parameters));
        }
        return nudged;
    }

    [[nodiscard]] Eigen::Index trial_of(std::size_t position) const noexcept {
        return static_cast<Eigen::Index>(1 + position - free_.of_item);
    }

    [[nodiscard]] Trials trials(double P::*value) const {
        Trials values = Trials::Constant(static_cast<Scalar>(parameters_.*value));
        for (std::size_t position = free_.of_item; position < nudged_.size(); ++position) {
            values[trial_of(position)] = static_cast<Scalar>(nudged_[position].*value);
        }
        return values;
    }

    /// How far the log probability rises through the prior under other parameters.
    double prior_rise(const Case<Scalar>& item, const P& other) {
        const auto& prior = scorer_.prior_again(item, other, recalibrates(other, parameters_)).prior;
        double ratio = 0;
        for (std::size_t slot = 0; slot < prior.size(); ++slot) {
            ratio += beliefs_[slot] * prior[slot] / (prior_[slot] + tiny);
        }
        return std::log(ratio);
    }

    /// How far it rises through the votes for classes, in each trial. Those for groups have a record of their own.
    [[nodiscard]] Trials votes_rise(const Case<Scalar>& item, const ScoredItem<Scalar>& scored) {
        likely_.clear();
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            if (beliefs_[slot] >= negligible_belief) {
                likely_.push_back({slot, item.terms(slot, crowd_)});
            }
        }
        const Trials ease_factors = (ease_rise_ * item.ease + Scalar(1)) * ease_factor_(item.ease);  // To first order.
        Trials rise = Trials::Zero();
        for (std::size_t position = 0; position < item.votes.size(); ++position) {
            const VoteCounts& vote = item.votes[position];
            const auto pairs = item.pairs_of(position);
            const auto formula = item.formula(vote, ease_factors, crowd_);
            const Attention<Trials> attention = formula.attention();
            const auto add = [&](double belief, const Trials& looking) {
                const Trials probability = attention.mix(looking);
                rise += (probability - probability[0]) *
                        static_cast<Scalar>(vote.weight * belief / (probability[0] + least_vote_probability));
            };
            for (const auto& [slot, terms] : likely_) {
                add(beliefs_[slot], formula(pairs[slot], terms, item.candidates[slot].lure)
                                        .probability(item.labels[slot] == vote.label));
            }
            add(scored.rest() + least_belief, formula.lump().probability(false));
        }
        return rise;
    }

    const FreeParameters& free_;
    const P& parameters_;
    std::vector<P> nudged_;  // By free parameter.
    CaseScorer<Scalar> scorer_;
    CrowdTerms<Scalar, Trials> crowd_;
    EaseFactor<Scalar> ease_factor_;
    Trials ease_rise_;  // The share by which ease_odds is nudged.
    std::vector<double> prior_;
    std::vector<double> beliefs_;
    std::vector<Likely> likely_;
};

}  // namespace crowdsage::detail::pooled
