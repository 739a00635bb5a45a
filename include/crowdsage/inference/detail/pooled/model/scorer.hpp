#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/prior.hpp>
#include <crowdsage/inference/detail/pooled/model/urn.hpp>
#include <crowdsage/inference/detail/pooled/model/vote_likelihood.hpp>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

// Scores one item against the counts of all the others. A fit, an update, rescore() and explain() all come here.
namespace crowdsage::detail::pooled {

/// A vote counts less as far as its annotator gives that answer more often than others do. That disarms people who
/// always click the same thing.
[[nodiscard]] inline double unhabitual_share(const VoteRecord& vote, const OtherItems& others,
                                             const PooledParameters& parameters) {
    const OtherItems::Annotator annotator(others, vote.annotator);
    const ClassId label = vote.taxon.label();
    const Counts& counts = others.counts();
    const double usual = counts.crowd.of(label).named / (counts.frequencies.all.named + tiny);
    const double habit = pool(annotator.named(label), annotator.totals.named, usual, parameters.annotator_strength);
    return std::min((1 - habit + 1e-6) / (1 - usual + 1e-6), 1.0);
}

/// "The first guess" in docs/model.md: the squared shares of the votes for classes, among which the classifier is one.
/// With many votes the power is higher, or stray votes on a common class would add up to more than a rare one has. The
/// guess is all 0 for an item that has neither votes nor scores.
inline void first_guess(std::span<const VoteRecord> votes, std::span<const ScoredVote> scored, const Slots& slots,
                        const Prior& prior, const OtherItems& others, const PooledParameters& parameters,
                        BySlot& guess) {
    guess = prior.tempered;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        if (const VoteRecord& vote = votes[position]; vote.taxon.is_class()) {
            const double heard = vote.repeats() && vote.prompt == Prompt::shown ? 0.5 : 1;
            guess(scored[position].place) += narrow(vote.weight * heard * unhabitual_share(vote, others, parameters));
        }
    }
    for (std::size_t slot = slots.lumps.first(); slot < slots.size(); ++slot) {
        guess(slot) = 0;
    }
    guess.normalise();
    const float power = narrow(2 + std::clamp(total_weight(votes) - 1, 0.0, many_votes / 2) / sharpening_votes);
    for (Block& share : guess) {
        share = votes.size() > 1 ? Block(share.sign() * (power * (share + tiny_float).log()).max(-exponent_limit).exp())
                                 : share.square();
    }
    guess.normalise();
}

/// All that scoring reads of a model.
struct ScoringModel {
    PooledParameters parameters;
    Counts counts;
    /// The share of the items with scores that have only a bare label.
    double bare_share = 1;
    /// The least `shared_error` at which the known labels refute no threshold.
    double least_error = 0;
};

/// Scores one item: call load(), and then guess() or score(). Reusing the object saves its allocations.
class Scorer {
public:
    Slots slots;
    Prior prior;
    /// The probabilities from guess() or score(), without a known class and not yet calibrated.
    BySlot belief;

    /// `counted` is what the counts hold of the item. Borrows all the arguments.
    template <class Scalar>
    void load(const ScoringModel& model, const Item<Scalar>& item, const Contribution& counted) {
        model_ = &model;
        votes_ = item.votes;
        contexts_ = item.contexts;
        const ClassId best = best_class(item.scores);
        slots.lay_out(item, best, model.counts.frequencies);
        others_.leave_out(model.counts, counted, item.labels, slots.blocks());
        prior.read(item, best, slots, model.parameters, model.bare_share);
        prior.temper(model.parameters);
        scored_.resize(std::max(scored_.size(), votes_.size()));
        for (std::size_t vote = 0; vote < votes_.size(); ++vote) {
            scored_[vote].place = slots.slot_of(votes_[vote].taxon);
            slots.mark(votes_[vote].taxon, scored_[vote].place, scored_[vote].named, votes_[vote].denied);
        }
    }

    [[nodiscard]] std::span<const VoteRecord> votes() const noexcept { return votes_; }
    /// What has been found of each vote.
    [[nodiscard]] std::span<const ScoredVote> scored() const noexcept {
        return std::span(scored_).first(votes_.size());
    }

    [[nodiscard]] const OtherItems& others() const noexcept { return others_; }

    /// Sets `belief` to the first guess, from the item's own votes and scores alone.
    void guess() {
        first_guess(votes_, scored(), slots, prior, others_, model_->parameters, belief);
        for (std::size_t vote = 0; vote < votes_.size(); ++vote) {
            ScoredVote& scored = scored_[vote];
            scored.alone.resize(slots.blocks());
            for (std::size_t i = 0; i < slots.blocks(); ++i) {
                scored.alone[i] = (narrow(assumed_accuracy) * scored.named[i]).max(narrow(1 - assumed_accuracy) / 2);
            }
            add_echo(votes_[vote], {}, scored);
        }
    }

    /// belief(j) ~ prior(j) P(votes | j)^power. `by_class` is as in VoteLikelihood::start().
    void score(bool by_class = true) {
        const PooledParameters& parameters = model_->parameters;
        vote_likelihood_.start(slots, prior, others_, parameters, by_class);
        for (std::size_t vote = 0; vote < votes_.size(); ++vote) {
            const OtherItems::Annotator annotator(others_, votes_[vote].annotator);
            vote_likelihood_(votes_[vote], choices_of(votes_[vote], contexts_), annotator, scored_[vote]);
            add_echo(votes_[vote], annotator.totals, scored_[vote]);
        }
        urn_.fill(votes_, scored(), slots.blocks());
        prior.read(others_);
        prior.finish(parameters);
        log_scale_ = find_likelihood(parameters.repeat_odds, likelihood_);
        belief.resize(slots.blocks());
        std::ranges::transform(prior.values, likelihood_, belief.begin(),
                               [](const Block& a, const Block& b) { return Block(a * b); });
        belief.normalise();
    }

    /// Writes what the item now adds to the counts, and returns how much probability has moved. A known class takes the
    /// place of the belief. After guess(), `kept_as` is Share::guess.
    double contribute(ClassId known, Fraction Share::*kept_as, std::span<VoteRecord> votes, std::span<Share> shares) {
        if (known != no_class) {
            slots.mark(known, slots.slot_of(known), belief);
        }
        double moved = 0;
        for (std::size_t slot = 0; slot < shares.size(); ++slot) {
            moved += std::abs(belief(slot) - shares[slot].belief) / 2;
            shares[slot].belief = shares[slot].*kept_as = Fraction::of(belief(slot));
            shares[slot].score = Fraction::of(prior.tempered(slot));
        }
        const Frequencies& frequencies = model_->counts.frequencies;
        for (std::size_t position = 0; position < votes.size(); ++position) {
            VoteRecord& vote = votes[position];
            const ScoredVote& scored = scored_[position];
            const auto looked = [&](std::size_t i) {
                return belief[i] * (1 - scored.echo / (scored.alone[i] + tiny_float));
            };
            const float fresh = sum_slots(slots.blocks(), looked);
            vote.fresh = Fraction::of(fresh);
            vote.right = Fraction::of(
                sum_slots(slots.blocks(), [&](std::size_t i) { return Block(looked(i) * scored.named[i]); }) /
                (fresh + tiny_float));
            vote.lucky = Fraction::of(frequencies.of(vote.taxon.label()).items / (frequencies.all.items + 1));
            if (vote.prompt != Prompt::none) {
                assess_prompt(scored, vote);
            }
        }
        return moved;
    }

    /// After score(): the logarithm of the probability of the votes and a known class, under another prior.
    [[nodiscard]] double log_evidence_by_prior(const PooledParameters& parameters, ClassId known) {
        prior.temper(parameters);
        prior.finish(parameters);
        return log_scale_ + std::log(evidence(likelihood_, known));
    }

    /// After score(): the logarithm of the probability of the votes and a known class, under another `repeat_odds`.
    [[nodiscard]] double log_evidence_by_urn(double repeat, ClassId known) {
        const bool same = repeat == model_->parameters.repeat_odds;
        const double log_scale =
            (same ? log_scale_ : find_likelihood(repeat, tried_)) - power() * urn_.log_denominator(repeat);
        return log_scale + std::log(evidence(same ? likelihood_ : tried_, known));
    }

    /// After score(): each vote's term in the log odds of one slot against another.
    [[nodiscard]] std::vector<double> effects(std::size_t one, std::size_t other) {
        std::vector<double> effects(votes_.size());
        urn_.find_effects(scored(), one, other, model_->parameters.repeat_odds, effects);
        std::ranges::for_each(effects, [this](double& effect) { effect *= power(); });
        return effects;
    }

private:
    /// The exponent of the votes' likelihood. Voters and a classifier see the same item and partly repeat each other.
    [[nodiscard]] double power() const noexcept {
        return prior.classified ? 1 / (1 + model_->parameters.classifier_correlation) : 1;
    }

    /// Turns the probability of a vote from a fresh look into that from a look or an echo.
    void add_echo(const VoteRecord& vote, const Totals& own, ScoredVote& scored) const {
        const float rate = narrow(echo_rate(own, vote.prompt, model_->parameters));
        scored.echo = vote.repeats() ? rate : 0;
        for (Block& alone : scored.alone) {
            alone = scored.echo + (1 - rate) * alone;
        }
    }

    /// Finds m, the probability that the prompt is wrong by all the evidence but the vote, and h, the chance that a
    /// fresh look names it. With the crowd's accuracy a, and the chance c that a mistake names a given class:
    ///
    ///     h = (1 - m) a + m ((1 - a) c + alike)
    ///
    /// where `alike` allows for voters who are misled by what misleads a classifier.
    void assess_prompt(const ScoredVote& scored, VoteRecord& vote) const {
        const std::size_t slot = slot_of(slots.labels, vote.suggestion);
        const float all =
            sum_slots(slots.blocks(), [&](std::size_t i) { return belief[i] / (scored.alone[i] + tiny_float); });
        const double wrong = 1 - (slots.is_class(slot) ? belief(slot) / (scored.alone(slot) + tiny_float) / all : 0);
        const double accuracy = accuracy_of(model_->counts.totals.answers());
        const double mistaken = (1 - accuracy) * odds_of(model_->counts.frequencies.chance(slots.classes));
        const double honest =
            (1 - wrong) * accuracy +
            wrong * std::min(mistaken + (vote.prompt == Prompt::classifier ? misled_alike : 0), accuracy);
        vote.misled = Fraction::of(wrong);
        vote.honest = Fraction::of(honest);
    }

    /// Fills `likelihood`, scaled to at most 1, and returns the logarithm of the scale.
    double find_likelihood(double repeat, BySlot& likelihood) const {
        likelihood.resize(slots.blocks());
        float peak = std::numeric_limits<float>::lowest();
        for (std::size_t i = 0; i < likelihood.size(); ++i) {
            const Block impossible = (1 - 1e37F * prior.values[i]).max(0);
            likelihood[i] = narrow(power()) * urn_.log_numerator(i, repeat) - 1e30F * impossible;
            peak = std::max(peak, likelihood[i].maxCoeff());
        }
        std::ranges::for_each(likelihood, [peak](Block& block) { block = (block - peak).max(-exponent_limit).exp(); });
        return peak;
    }

    [[nodiscard]] double evidence(const BySlot& likelihood, ClassId known) const {
        const auto joint = [&](std::size_t i) { return prior.values[i] * likelihood[i]; };
        return tiny * tiny + (known != no_class ? prior.values(slots.slot_of(known)) * likelihood(slots.slot_of(known))
                                                : sum_slots(slots.blocks(), joint));
    }

    const ScoringModel* model_ = nullptr;
    std::span<const VoteRecord> votes_;
    std::span<const VoteContext> contexts_;
    std::vector<ScoredVote> scored_;  // Never shrinks, which keeps its members' memory.
    OtherItems others_;
    VoteLikelihood vote_likelihood_;
    Urn urn_;
    BySlot likelihood_;
    BySlot tried_;
    double log_scale_ = 0;
};

}  // namespace crowdsage::detail::pooled
