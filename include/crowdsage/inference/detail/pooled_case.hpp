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
    std::vector<ClassCounts> classes;  // By candidate.
    std::vector<VoteCounts> votes;
    std::vector<PairCounts<Scalar>> pairs;  // By vote, then candidate.
    double ease = 0;
    double other_items = 0;
    ClassId known = no_class;

    [[nodiscard]] bool classified() const noexcept { return !prior.listed().empty(); }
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
        const std::size_t slots = item.labels.size();
        tempered_.resize(slots);
        if (item.classified()) {
            temper(item.prior, item.labels, parameters.temperature, tempered_.data());
        }
        weights_.resize(slots + 1);
        prior_weights(
            slots, item.prior.classes(), item.classified() ? tempered_.data() : nullptr, item.other_items, parameters,
            [&](std::size_t slot) -> const ClassCounts& { return item.classes[slot]; }, weights_.data());
        const double scale = 1 / std::accumulate(weights_.begin(), weights_.end(), 0.0);
        std::ranges::for_each(weights_, [scale](double& weight) { weight *= scale; });
        return weights_;
    }

    /// Calls visit(vote, probability) for each vote, where probability(slot, named) is that of naming the candidate,
    /// or else the vote's label, for an annotator who looks at the item.
    template <class Visit>
    void for_votes(const Case<Scalar>& item, const PooledParameters& parameters, const Visit& visit) {
        const std::size_t slots = item.labels.size();
        terms_.resize(slots);
        for (std::size_t slot = 0; slot < slots; ++slot) {
            terms_[slot] = class_terms<Scalar>(item.classes[slot], item.prior.classes(), overall_, parameters);
        }
        const double ease = item.ease == 0 ? 1 : std::pow(parameters.ease_odds, item.ease);
        const PairCounts<Scalar>* pairs = item.pairs.data();
        for (const VoteCounts& vote : item.votes) {
            const VoteFormula<Scalar> formula(vote.annotator, vote.base, ease, item.prior.classes(), overall_,
                                              parameters);
            visit(vote, [&](std::size_t slot, bool named) {
                return slot < slots ? formula(named, pairs[slot], terms_[slot]) : formula.unlisted();
            });
            pairs += slots;
        }
    }

    /// The product of the votes' probabilities.
    Likelihood& likelihood(const Case<Scalar>& item, const PooledParameters& parameters) {
        likelihood_.reset(item.labels.size() + 1);
        for_votes(item, parameters, [&](const VoteCounts& vote, const auto& probability) {
            likelihood_.multiply(vote.weight, [&, named = slot_of(item.labels, vote.label)](std::size_t slot) {
                return vote.keep * probability(slot, slot == named) + vote.noise;
            });
        });
        return likelihood_;
    }

    /// The probabilities that are reported, before the rule on unanimity. It reuses prior()'s span.
    std::span<double> posterior(const Case<Scalar>& item, const PooledParameters& parameters) {
        const std::span<double> weights = prior(item, parameters);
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
