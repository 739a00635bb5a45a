#pragma once

#include <cmath>
#include <crowdsage/inference/detail/pooled_item.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// One item with all the counts that its probabilities depend on, so that it can be scored under any parameters.
template <class Scalar>
struct Case {
    DistributionView<Scalar> prior;
    std::vector<ClassId> labels;
    std::vector<ClassAnswers> answers;  // By candidate, as is the next.
    std::vector<ClassItems<double>> items;
    std::vector<Scalar> lures;  // By candidate, then 0 for the lump.
    std::vector<VoteCounts> votes;
    std::vector<PairCounts<Scalar>> pairs;  // By vote, then candidate.
    double ease = 0;
    double other_items = 0;
    ClassId known = no_class;

    [[nodiscard]] bool classified() const noexcept { return !prior.listed().empty(); }
    [[nodiscard]] Scalar lure(const VoteCounts& vote) const noexcept { return lures[slot_of(labels, vote.label)]; }
    /// Call it once the prior and the labels are set.
    void set_lures() {
        lures.assign(labels.size() + 1, 0);
        for_lures(prior, labels, [this](std::size_t slot, Scalar value) { lures[slot] = value; });
    }
    [[nodiscard]] double vote_weight() const noexcept {
        return std::accumulate(votes.begin(), votes.end(), 0.0,
                               [](double sum, const VoteCounts& vote) { return sum + vote.weight; });
    }
};

/// Scores cases. Each returned span has a value per candidate and one for the lump, and lasts until the same
/// function is called again.
template <class Scalar>
class CaseScorer {
public:
    explicit CaseScorer(const Overall& overall) : overall_(overall) {}

    /// The probabilities before any vote.
    std::span<double> prior(const Case<Scalar>& item, const PooledParameters& parameters) {
        tempered_.resize(item.labels.size());
        if (item.classified()) {
            temper(item.prior, item.labels, parameters, tempered_.data());
        }
        return prior_again(item, parameters);
    }

    /// The same for the item and temperature of the last call.
    std::span<double> prior_again(const Case<Scalar>& item, const PooledParameters& parameters) {
        weights_.resize(item.labels.size() + 1);
        prior_weights(
            item.labels.size(), item.prior.classes(), item.classified() ? tempered_.data() : nullptr, item.other_items,
            parameters, [&](std::size_t slot) { return item.items[slot]; }, weights_.data());
        const double scale = 1 / std::accumulate(weights_.begin(), weights_.end(), 0.0);
        std::ranges::for_each(weights_, [scale](double& weight) { weight *= scale; });
        return weights_;
    }

    /// Calls visit(vote, probability) for each vote, where probability(slot, named) is that of naming the candidate,
    /// or else the vote's label, for an annotator who looks at the item.
    template <class Visit>
    void for_votes(const Case<Scalar>& item, const PooledParameters& parameters, const Visit& visit) {
        const std::size_t slots = item.labels.size();
        const CrowdTerms<Scalar> crowd(parameters, overall_, item.prior.classes());
        terms_.resize(slots);
        for (std::size_t slot = 0; slot < slots; ++slot) {
            terms_[slot] = class_terms(item.answers[slot], crowd);
        }
        const Scalar ease = std::pow(static_cast<Scalar>(parameters.ease_odds), static_cast<Scalar>(item.ease));
        const PairCounts<Scalar>* pairs = item.pairs.data();
        for (const VoteCounts& vote : item.votes) {
            const VoteFormula<Scalar> formula(vote.annotator, vote.base, item.lure(vote), ease, crowd);
            visit(vote, [&](std::size_t slot, bool named) {
                return slot < slots ? formula(named, pairs[slot], terms_[slot], item.lures[slot]) : formula.unlisted();
            });
            pairs += slots;
        }
    }

    /// The product of the votes' probabilities.
    Likelihood& likelihood(const Case<Scalar>& item, const PooledParameters& parameters) {
        likelihood_.reset(item.labels.size());
        for_votes(item, parameters, [&](const VoteCounts& vote, const auto& probability) {
            const auto mixed = [&](std::size_t slot, bool named) {
                return vote.keep * probability(slot, named) + vote.noise;
            };
            likelihood_.multiply(
                vote.weight, [&](std::size_t slot) { return mixed(slot, item.labels[slot] == vote.label); },
                mixed(item.labels.size(), false));
        });
        return likelihood_;
    }

    /// The prior, and the posterior with the votes taken as independent or else the known label.
    void believe(const Case<Scalar>& item, const PooledParameters& parameters, std::vector<double>& before,
                 std::vector<double>& belief) {
        const auto weights = prior(item, parameters);
        before.assign(weights.begin(), weights.end());
        belief = before;
        if (item.known == no_class) {
            normalised_product(belief, likelihood(item, parameters).finish());
        } else {
            std::ranges::fill(belief, 0);
            belief[slot_of(item.labels, item.known)] = 1;
        }
    }

    /// The prior behind the probabilities that are reported. It reuses prior()'s span.
    std::span<double> final_prior(const Case<Scalar>& item, const PooledParameters& parameters) {
        const std::span<double> weights = prior(item, parameters);
        const auto needs = [&](const VoteCounts& vote) {
            return weights[slot_of(item.labels, vote.label)] < weights.back();
        };
        if (item.classified() && std::ranges::any_of(item.votes, needs)) {
            for_votes(item, parameters, [&](const VoteCounts& vote, const auto& probability) {
                favour_look_alike(weights, slot_of(item.labels, vote.label), overall_,
                                  [&](std::size_t slot) { return probability(slot, false); });
            });
        }
        return weights;
    }

    /// The probabilities that are reported, before the rule on unanimity. It reuses prior()'s span.
    std::span<double> posterior(const Case<Scalar>& item, const PooledParameters& parameters) {
        const std::span<double> weights = final_prior(item, parameters);
        report(weights, likelihood(item, parameters), item.vote_weight(), item.classified(), item.prior.classes(),
               parameters);
        return weights;
    }

private:
    const Overall& overall_;
    std::vector<Scalar> tempered_;
    std::vector<double> weights_;
    std::vector<ClassTerms<Scalar>> terms_;
    Likelihood likelihood_;
};

}  // namespace crowdsage::detail
