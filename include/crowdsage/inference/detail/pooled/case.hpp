#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/taxa/division.hpp>
#include <crowdsage/inference/detail/pooled/taxa/group_vote.hpp>
#include <crowdsage/inference/detail/pooled/taxa/kin.hpp>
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
        ClassAnswers<> answers;
        ClassItems<> items;
        double other_rate = 1;
        Scalar lure = 0;
    };

    DistributionView<Scalar> prior;
    std::vector<ClassId> labels;
    const Taxonomy* taxonomy = nullptr;
    ClassId classifier_top = no_class;
    ClassId known = no_class;
    GroupId known_group = no_group;
    Scalar ease = 0;
    double other_items = 0;
    Suspicion suspicion;
    Caution caution;
    std::vector<Candidate> candidates;  // By slot.
    std::vector<VoteCounts> votes;
    std::vector<PairCounts<Scalar>> pairs;  // By vote, then slot.
    std::vector<GroupVoteCounts<Scalar>> group_votes;
    std::vector<GroupPairCounts<Scalar>> group_pairs;  // The same.

    Case() = default;
    /// Sets what follows from the classifier. The counts are left to set_crowd() and to the caller. It borrows the
    /// prior and the taxonomy.
    Case(const DistributionView<Scalar>& item_prior, std::vector<ClassId> item_labels, const Model& model,
         const Taxonomy& tree)
        : labels(std::move(item_labels)) {
        start(item_prior, model, tree);
    }

    /// The same for a case that is used again, once its labels are set. Only its memory is left of the last item.
    void start(const DistributionView<Scalar>& item_prior, const Model& model, const Taxonomy& tree) {
        prior = item_prior;
        taxonomy = &tree;
        classifier_top = known = no_class;
        known_group = no_group;
        ease = 0;
        suspicion.clear();
        candidates.assign(labels.size(), {});
        votes.clear();
        pairs.clear();
        group_votes.clear();
        group_pairs.clear();
        if (classified()) {
            const auto top = prior.top();
            classifier_top = top.label;
            ease = static_cast<Scalar>(model.ease(sureness(top.probability)));
            for_lures(prior, labels, [this](std::size_t slot, Scalar lure) { candidates[slot].lure = lure; });
        }
    }

    /// Takes the candidates' counts from the model's, less what the item contributed to those.
    template <class Real>
    void set_crowd(const Model& model, const Contribution<Real>& own) {
        const CrowdStatistics& crowd = model.crowd;
        if (classified() && !suspicion.calibrated) {
            suspect(model.check, *taxonomy, prior, classifier_top, labels, own, /*steering=*/true, suspicion);
        }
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
        return class_terms<Real>(convert<Scalar>(candidates[slot].answers),
                                 static_cast<Scalar>(candidates[slot].other_rate), crowd);
    }
    template <class Real>
    [[nodiscard]] VoteFormula<Scalar, Real> formula(const VoteCounts& vote, const Real& ease_factor,
                                                    const CrowdTerms<Scalar, Real>& crowd) const {
        const std::size_t named = slot_of(labels, vote.label);
        return {vote, named < labels.size() ? candidates[named].lure : 0, ease_factor, crowd};
    }
};

template <class Scalar>
[[nodiscard]] std::size_t count_known(std::span<const Case<Scalar>> cases) noexcept {
    return cases.size() - static_cast<std::size_t>(std::ranges::count(cases, no_class, &Case<Scalar>::known));
}

/// Scores cases under given parameters. What it returns lasts until its next call.
template <class Scalar>
class CaseScorer {
public:
    /// The model must last while it is used.
    explicit CaseScorer(const Model& model) : model_(&model) {}
    void use(const Model& model) noexcept { model_ = &model; }

    /// The item with its votes and its prior, ready for believe() or report(), as the purpose says.
    ScoredItem<Scalar>& score(const Case<Scalar>& item, const PooledParameters& parameters, Purpose purpose) {
        scored_.labels = item.labels;
        scored_.scores = item.prior;
        scored_.calibrated = item.suspicion.calibrated;
        scored_.outside = item.taxonomy->outside();
        purpose_ = purpose;
        score_votes(item, parameters);
        division_.divide_votes(scored_, *item.taxonomy, item.classifier_top, item.known_group, purpose);
        return prior_again(item, parameters, /*recalibrate=*/true);
    }

    /// The item of the last call, with its prior under other parameters. `recalibrate` may be false if those of
    /// calibrate_scores() have not changed, which is faster.
    ScoredItem<Scalar>& prior_again(const Case<Scalar>& item, const PooledParameters& parameters, bool recalibrate) {
        if (recalibrate) {
            calibrate_scores(item.prior, item.labels, item.suspicion, parameters, model_->check.scores, tempered_);
        }
        set_prior(item, parameters);
        division_.divide_prior(scored_, *model_, parameters);
        normalise(scored_.prior);
        if (purpose_ == Purpose::beliefs) {
            division_.rule_out(scored_.prior);
        }
        return scored_;
    }

    /// These two are of the item of the last call.
    [[nodiscard]] std::span<const Scalar> tempered() const noexcept { return tempered_; }
    [[nodiscard]] const Division<Scalar>& division() const noexcept { return division_; }

private:
    void set_prior(const Case<Scalar>& item, const PooledParameters& parameters) {
        scored_.set_prior([&](std::size_t slot) { return tempered_[slot]; },
                          [&](std::size_t slot) { return item.candidates[slot].items; }, item.other_items, parameters);
    }

    void score_votes(const Case<Scalar>& item, const PooledParameters& parameters) {
        const CrowdTerms<Scalar> crowd(parameters, model_->crowd.totals, item.prior.classes());
        const Scalar ease_factor = EaseFactor<Scalar>(parameters)(item.ease);
        candidates_.resize(item.labels.size());
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            candidates_[slot] = {item.terms(slot, crowd), item.candidates[slot].lure};
        }
        const std::size_t length = ScoredVote<Scalar>::length(item.labels.size());
        blocks_.resize((item.votes.size() + item.group_votes.size()) * length);
        scored_.votes.clear();
        for (std::size_t position = 0; position < item.votes.size(); ++position) {
            const VoteCounts& vote = item.votes[position];
            scored_.votes
                .emplace_back(vote.label, slot_of(item.labels, vote.label), vote.weight, &blocks_[position * length])
                .score(
                    vote, candidates_, [pairs = item.pairs_of(position)](std::size_t slot) { return pairs[slot]; },
                    ease_factor, crowd);
        }
        for (std::size_t position = 0; position < item.group_votes.size(); ++position) {
            const GroupVoteCounts<Scalar>& vote = item.group_votes[position];
            Scalar* block = &blocks_[scored_.votes.size() * length];
            score_group_vote<Scalar>(
                vote, candidates_,
                [&](std::size_t slot) { return item.group_pairs[position * item.labels.size() + slot]; }, ease_factor,
                crowd, scored_.votes.emplace_back(vote.given.group, item.labels.size(), 1.0F, block));
        }
    }

    const Model* model_;
    std::vector<Scalar> tempered_;
    std::vector<CandidateTerms<Scalar>> candidates_;
    std::vector<Scalar> blocks_;
    ScoredItem<Scalar> scored_;
    Division<Scalar> division_;
    Purpose purpose_ = Purpose::report;
};

}  // namespace crowdsage::detail::pooled
