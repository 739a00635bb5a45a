#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/pooled/report.hpp>
#include <crowdsage/inference/detail/pooled/slopes.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// What known labels change: they fit the parameters of report.hpp to how often each item's leading class is right.

namespace crowdsage::detail::pooled {

/// An item with a known label, scored as if it had none, up to the point where those parameters come in.
struct KnownItem {
    Reporter reporter;
    std::vector<double> prior;
    std::vector<double> likelihood;  // Its logarithms.
    std::size_t leader = 0;          // The slot of its leading class,
    bool right = false;              // and whether that is its label.
    double weight = 1;               // Above 1 if the known labels have too few of its class.

    [[nodiscard]] std::vector<double> reported(const PooledParameters& parameters) const {
        std::vector<double> weights;
        reporter.apply(prior, likelihood, parameters, weights);
        return weights;
    }

    /// The log probability that would be reported for how its leading class turned out.
    [[nodiscard]] double log_probability(const PooledParameters& parameters) const {
        const double probability = reported(parameters)[leader];
        return std::log(std::max(right ? probability : 1 - probability, least_prediction));
    }
};

/// How the known labels are spread over the classes. Experts often label some more than others, and the probabilities
/// must hold for all items.
class KnownMix {
public:
    template <class Scalar>
    KnownMix(std::span<const Case<Scalar>> cases, const CrowdStatistics& crowd, const Communicator& shards)
        : counts_(crowd.classes.size()), due_(counts_.size()) {
        for (const Case<Scalar>& item : cases) {
            if (item.known != no_class) {
                ++counts_[index(item.known)];
            }
        }
        counts_ = shards.sum_each(std::move(counts_));
        const double share =
            std::accumulate(counts_.begin(), counts_.end(), 0.0) / std::max(crowd.totals.informed_items, 1.0);
        for (std::size_t label = 0; label < due_.size(); ++label) {
            due_[label] = share * crowd.classes[label].items.all;
        }
    }

    [[nodiscard]] double weight(ClassId label) const noexcept {
        return (due_[index(label)] + known_mix_strength) / (counts_[index(label)] + known_mix_strength);
    }

    /// Whether they leave out classes that a random sample would have had. No weight can make up for those.
    [[nodiscard]] bool has_gaps() const noexcept {
        double missing = 0;
        for (std::size_t label = 0; label < due_.size(); ++label) {
            missing += counts_[label] == 0 ? positive(due_[label] - chance_gap) : 0;
        }
        return missing > chance_gap;
    }

private:
    std::vector<double> counts_;  // By class.
    std::vector<double> due_;     // By class: what a random sample would have.
};

template <class Scalar>
[[nodiscard]] std::vector<KnownItem> known_items(std::span<const Case<Scalar>> cases, const KnownMix& mix,
                                                 const Model& model) {
    std::vector<KnownItem> known;
    CaseScorer<Scalar> scorer(model);
    for (const Case<Scalar>& item : cases) {
        if (item.known != no_class && (item.classified() || !item.votes.empty() || !item.group_votes.empty())) {
            ScoredItem<Scalar>& scored = scorer.score(item, model.parameters, Purpose::report);
            const auto likelihood = scored.likelihood(Dependence::whole(model.parameters)).logs();
            KnownItem entry{Reporter(scored, item.caution), scored.prior, {likelihood.begin(), likelihood.end()}};
            const std::vector<double> weights = entry.reported(model.parameters);
            entry.leader = static_cast<std::size_t>(
                std::max_element(weights.begin(), weights.begin() + std::ssize(item.labels)) - weights.begin());
            entry.right = item.labels[entry.leader] == item.known;
            entry.weight = mix.weight(item.known);
            known.push_back(std::move(entry));
        }
    }
    return known;
}

/// Sets the parameters of report.hpp to what is assumed without known labels.
template <class Scalar>
void assume_report(std::span<const Case<Scalar>> cases, const FixedParameters& fixed, const Communicator& shards,
                   Model& model) {
    PooledParameters& parameters = model.parameters;
    const auto votes_alone = std::ranges::count_if(
        cases, [](const Case<Scalar>& item) { return !item.classified() && item.known == no_class; });
    assume_correlations(
        shards.sum(static_cast<double>(votes_alone)) / std::max(shards.sum(static_cast<double>(cases.size())), 1.0),
        /*verified=*/!model.limited, model.crowd.classes.size(), parameters);
    parameters.shared_error = PooledParameters().shared_error;
    parameters.sharpness = PooledParameters().sharpness;
    parameters.lead_factor = PooledParameters().lead_factor;
    parameters = with_fixed(parameters, fixed);
}

/// What is assumed is the centre of the priors.
template <class Scalar>
void calibrate(std::span<const Case<Scalar>> cases, const FixedParameters& fixed, const Team& team, Model& model) {
    using P = PooledParameters;
    P& parameters = model.parameters;
    assume_report(cases, fixed, team.shards, model);
    const KnownMix mix(cases, model.crowd, team.shards);
    const std::vector<KnownItem> known = known_items(cases, mix, model);
    // A few labels may be lucky, and those of a few classes easy.
    const double most = model.limited || mix.has_gaps() ? 1 : std::numeric_limits<double>::infinity();
    std::vector<FreeParameter> free;
    set_free(free, &P::lead_factor, fixed, parameters.lead_factor, lead_spread, 0, most);
    set_free(free, &P::sharpness, fixed, parameters.sharpness, parameter_spread, 0, most);
    set_free(free, &P::shared_error, fixed, usual_shared_error, shared_error_spread);
    if (!team.shards.any(!known.empty()) || free.empty()) {
        return;
    }
    for (const FreeParameter& each : free) {
        parameters.*each.field->value = each.centre;
    }
    const auto slopes_of = [&](std::size_t next, std::span<ItemSlope> slopes) {
        for (ItemSlope& slope : slopes) {
            const KnownItem& item = known[next++];
            const double value = item.log_probability(parameters);
            ParameterVector gradient = ParameterVector::Zero();
            for (std::size_t position = 0; position < free.size(); ++position) {
                gradient[static_cast<Eigen::Index>(position)] =
                    (item.log_probability(free[position].nudged(parameters)) - value) / nudge;
            }
            slope = ItemSlope::of(gradient, item.weight);
        }
    };
    Climber climber;
    for (int step = 0; step < calibration_steps; ++step) {
        const auto slopes = sum_slopes(known.size(), team, slopes_of);
        if (climber.climb(slopes, free, least_calibration_gain, parameters) == 0) {
            break;
        }
    }
}

}  // namespace crowdsage::detail::pooled
