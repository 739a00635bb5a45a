#pragma once

#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// Scoring one item apart from the sweeps: to fit the parameters, and for PooledModel.

namespace crowdsage::detail::pooled {

/// How many cases a worker takes at a time.
inline constexpr std::size_t case_grain = 64;

/// One item with all the counts that its probabilities depend on, each without its own contribution, so that it can be
/// scored under any parameters. Sample fills it from a running fit, and Lookup from a fitted model.
template <class Scalar>
struct Case {
    struct Candidate {
        ClassAnswers answers;
        ClassItems<> items;
        double other_rate = 1;
        Scalar lure = 0;
    };

    DistributionView<Scalar> prior;
    std::vector<ClassId> labels;
    ClassId known = no_class;
    Scalar ease = 0;
    double other_items = 0;
    std::vector<Candidate> candidates;  // By slot.
    std::vector<VoteCounts> votes;
    std::vector<PairCounts<Scalar>> pairs;  // By vote, then slot.

    Case() = default;
    /// Sets what follows from the classifier. The counts are left to set_crowd() and to the caller.
    Case(const DistributionView<Scalar>& item_prior, std::vector<ClassId> item_labels, const Model& model)
        : prior(item_prior), labels(std::move(item_labels)), candidates(labels.size()) {
        if (classified()) {
            ease = static_cast<Scalar>(model.ease(sureness(prior.top().probability)));
            for_lures(prior, labels, [this](std::size_t slot, Scalar lure) { candidates[slot].lure = lure; });
        }
    }

    /// Takes the candidates' counts from the crowd's, less what the item contributed to those.
    template <class Real>
    void set_crowd(const CrowdStatistics& crowd, const Contribution<Real>& own) {
        other_items = crowd.totals.informed_items - own.informed();
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            const ClassStatistics counts = crowd[labels[slot]];
            const ClassStatistics others = counts.without(own.of_class(labels[slot], crowd.totals));
            candidates[slot].answers = others.answers;
            candidates[slot].items = others.items;
            candidates[slot].other_rate = crowd.totals.other_rate(counts.named, prior.classes());
        }
    }

    [[nodiscard]] bool classified() const noexcept { return !prior.listed().empty(); }
    [[nodiscard]] std::span<const PairCounts<Scalar>> pairs_of(std::size_t vote) const noexcept {
        return std::span(pairs).subspan(vote * labels.size(), labels.size());
    }

    template <class Real>
    [[nodiscard]] ClassTerms<Real> terms(std::size_t slot, const CrowdTerms<Scalar, Real>& crowd) const {
        return class_terms(candidates[slot].answers, candidates[slot].other_rate, crowd);
    }
    template <class Real>
    [[nodiscard]] VoteFormula<Scalar, Real> formula(const VoteCounts& vote, const Real& ease_factor,
                                                    const CrowdTerms<Scalar, Real>& crowd) const {
        const std::size_t named = slot_of(labels, vote.label);
        return {vote, named < labels.size() ? candidates[named].lure : 0, ease_factor, crowd};
    }
};

/// Scores cases under given parameters. What it returns lasts until its next call.
template <class Scalar>
class CaseScorer {
public:
    explicit CaseScorer(const CrowdTotals& totals) : totals_(totals) {}

    /// The item with its prior and its votes, ready for believe() or report().
    ScoredItem<Scalar>& score(const Case<Scalar>& item, const PooledParameters& parameters) {
        temper(item.prior, item.labels, parameters, tempered_);
        set_prior(item, parameters);
        score_votes(item, parameters);
        return scored_;
    }

    /// The probabilities before any vote, by slot.
    std::span<const double> prior(const Case<Scalar>& item, const PooledParameters& parameters) {
        temper(item.prior, item.labels, parameters, tempered_);
        return prior_again(item, parameters);
    }

    /// The same, faster, for the item, the temperature and the floor of the last call.
    std::span<const double> prior_again(const Case<Scalar>& item, const PooledParameters& parameters) {
        set_prior(item, parameters);
        normalise(scored_.weights);
        return scored_.weights;
    }

    /// Copies out the prior and the beliefs.
    void believe(const Case<Scalar>& item, const PooledParameters& parameters, std::vector<double>& before,
                 std::vector<double>& beliefs) {
        prior(item, parameters);
        before = scored_.weights;
        if (item.known == no_class) {
            score_votes(item, parameters);
        }
        scored_.believe(item.known);
        beliefs = scored_.weights;
    }

private:
    void set_prior(const Case<Scalar>& item, const PooledParameters& parameters) {
        scored_.labels = item.labels;
        scored_.classes = item.prior.classes();
        scored_.classified = item.classified();
        scored_.set_prior([&](std::size_t slot) { return tempered_[slot]; },
                          [&](std::size_t slot) { return item.candidates[slot].items; }, item.other_items, parameters);
    }

    void score_votes(const Case<Scalar>& item, const PooledParameters& parameters) {
        const CrowdTerms<Scalar> crowd(parameters, totals_, item.prior.classes());
        const Scalar ease_factor = EaseFactor<Scalar>(parameters)(item.ease);
        candidates_.resize(item.labels.size());
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            candidates_[slot] = {item.terms(slot, crowd), item.candidates[slot].lure};
        }
        const std::size_t length = item.labels.size() + ScoredVote<Scalar>::extra;
        blocks_.resize(item.votes.size() * length);
        scored_.votes.clear();
        for (std::size_t position = 0; position < item.votes.size(); ++position) {
            const VoteCounts& vote = item.votes[position];
            const auto& scored = scored_.votes.emplace_back(vote.label, vote.weight, &blocks_[position * length]);
            scored.set_refuted(vote.refuted);
            scored.score(
                vote, candidates_, slot_of(item.labels, vote.label),
                [pairs = item.pairs_of(position)](std::size_t slot, bool /*is_named*/) { return pairs[slot]; },
                ease_factor, crowd);
        }
    }

    const CrowdTotals& totals_;
    std::vector<Scalar> tempered_;
    std::vector<CandidateTerms<Scalar>> candidates_;
    std::vector<Scalar> blocks_;
    ScoredItem<Scalar> scored_;
};

}  // namespace crowdsage::detail::pooled
