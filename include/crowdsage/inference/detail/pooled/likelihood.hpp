#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/detail/lumps.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/scored_vote.hpp>
#include <crowdsage/inference/detail/tally.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <span>
#include <vector>

// The probability of all of an item's votes: "Votes together" in docs/model.md. Voters can be wrong together in two
// ways. The item may be hard for all of them, and a wrong vote is likely to name what an earlier wrong vote named.

namespace crowdsage::detail::pooled {

/// How far the votes on one item depend on each other: the parameters of the same names.
struct Dependence {
    double difficulty;
    double repeat_odds;

    /// What the probabilities that users see allow for.
    [[nodiscard]] static Dependence whole(const PooledParameters& parameters) noexcept {
        return {parameters.difficulty, parameters.repeat_odds};
    }
    /// What the beliefs allow for.
    [[nodiscard]] static Dependence believed(const PooledParameters& parameters) noexcept {
        return {believed_difficulty * parameters.difficulty, parameters.repeat_odds};
    }

    /// The power of the odds that keeps a voter's mean accuracy as it is.
    [[nodiscard]] double stretch() const noexcept {
        return std::sqrt(1 + difficulty_stretch * difficulty * difficulty);
    }
};

template <class Scalar>
class Likelihood {
public:
    /// Works it out for each candidate and each lump; `lumps` is null if there is only one. Votes for groups come last.
    /// Both must last while it is used.
    void compute(std::span<const ScoredVote<Scalar>> votes, std::size_t candidates, const Lumps* lumps,
                 const Dependence& dependence) {
        votes_ = votes;
        candidates_ = candidates;
        lumps_ = lumps;
        values_.resize(1 + (lumps != nullptr ? lumps->last() : candidates));
        log_scale_ = 0;
        several_ = total_weight(votes) > several_votes;
        if (several_) {
            set_levels(dependence);
            multiply_several();
        } else {
            multiply_one();
        }
    }

    /// By slot, divided by exp(log_scale()).
    [[nodiscard]] std::span<const double> values() const noexcept { return values_; }
    [[nodiscard]] double log_scale() const noexcept { return log_scale_; }
    /// Their logarithms, which have no floor however many the votes are.
    [[nodiscard]] std::span<const double> logs() {
        if (!several_ || votes_.size() <= votes_per_product) {
            scales_.resize(values_.size());
            std::ranges::transform(values_, scales_.begin(), [](double value) { return std::log(value + tiny); });
        }
        return scales_;
    }

    /// Sets `predicted` for each vote for a class, given the item's prior. Dividing by a vote's probability takes it
    /// out again.
    void predict(std::span<const double> prior) const {
        for (std::size_t position = 0; position < votes_.size() && votes_[position].taxon.is_class(); ++position) {
            const ScoredVote<Scalar>& vote = votes_[position];
            double sum = 0;
            double total = tiny;
            for (std::size_t slot = 0; slot < values_.size(); ++slot) {
                if (several_) {
                    const Levels fresh = looking(vote, slot, looks_[slot * votes_.size() + position]);
                    const Levels others = joint_[slot] * prior[slot] / probability(vote, fresh);
                    sum += (others * fresh).sum();
                    total += others.sum();
                } else {
                    sum += prior[slot] * vote.look(slot).probability(is_named(vote, slot));
                    total += prior[slot];
                }
            }
            vote.predicted() = static_cast<Scalar>(sum / total);
        }
    }

    /// The logarithm of each vote's probability under one slot, given the votes before it.
    [[nodiscard]] std::vector<double> steps(std::size_t slot) const {
        std::vector<double> logs;
        Levels levels = level_weights();
        for (const ScoredVote<Scalar>& vote : votes_) {
            if (several_) {
                levels =
                    (levels * factor(vote, slot, looks_[slot * votes_.size() + logs.size()])).max(least_likelihood);
                logs.push_back(std::log(levels.sum()));
                levels /= levels.sum();
            } else {
                logs.push_back(std::log(lone_factor(vote, slot)));
            }
        }
        return logs;
    }

private:
    /// A number for each level of difficulty.
    using Levels = Eigen::Array<double, difficulty_levels.size(), 1>;

    [[nodiscard]] static Levels level_weights() noexcept { return Levels(difficulty_weights.data()); }

    /// A label that is not a candidate shares the lump's slot, but is still a wrong answer to nearly all of the lump.
    [[nodiscard]] bool is_named(const ScoredVote<Scalar>& vote, std::size_t slot) const noexcept {
        return vote.taxon.is_group() ? lumps_->covers(vote.named, slot) : slot == vote.named && slot < candidates_;
    }

    [[nodiscard]] double lone_factor(const ScoredVote<Scalar>& vote, std::size_t slot) const {
        const double whole =
            vote.attention().mix(vote.look(slot).probability(is_named(vote, slot))) + least_vote_probability;
        return vote.weight == 1 ? whole : std::pow(whole, vote.weight);
    }

    /// One vote, perhaps in several parts, has nothing to depend on.
    void multiply_one() {
        std::ranges::fill(values_, 1);
        for (const ScoredVote<Scalar>& vote : votes_) {
            for (std::size_t slot = 0; slot < values_.size(); ++slot) {
                values_[slot] *= lone_factor(vote, slot);
            }
        }
    }

    void set_levels(const Dependence& dependence) {
        repeat_odds_ = dependence.repeat_odds;
        if (dependence.difficulty != difficulty_) {
            difficulty_ = dependence.difficulty;
            level_odds_ = (Levels(difficulty_levels.data()) * difficulty_).exp();
            stretch_ = static_cast<Scalar>(dependence.stretch());
        }
    }

    [[nodiscard]] Levels looking(const ScoredVote<Scalar>& vote, std::size_t slot, const Look<double>& look) const {
        const Levels odds = level_odds_ * look.odds;
        return is_named(vote, slot) ? Levels(odds / (odds + 1)) : Levels(look.error / (odds + 1));
    }
    [[nodiscard]] static Levels probability(const ScoredVote<Scalar>& vote, const Levels& fresh) {
        const Attention<Scalar> attention = vote.attention();
        return Attention<>{attention.looks, attention.shortcut + least_vote_probability}.mix(fresh);
    }
    [[nodiscard]] Levels factor(const ScoredVote<Scalar>& vote, std::size_t slot, const Look<double>& look) const {
        const Levels whole = probability(vote, looking(vote, slot, look));
        return vote.weight == 1 ? whole : Levels((whole.log() * double{vote.weight}).exp());
    }

    /// Sets one slot's looks, each on an item of middling difficulty and given the wrong votes before it.
    void follow_votes(std::size_t slot) {
        earlier_.assign(values_.size(), 0);
        const bool any_group = votes_.back().taxon.is_group();
        inside_.assign(any_group ? values_.size() : 0, 0);
        double all_earlier = 0;
        Look<double>* out = &looks_[slot * votes_.size()];
        for (const ScoredVote<Scalar>& vote : votes_) {
            const Look<Scalar> look = vote.look(slot);
            const double same = vote.taxon.is_group() ? earlier_in(vote.named) : earlier_[vote.named];
            *out++ = {std::min<double>(std::pow(look.odds, stretch_), largest_stretched_odds),
                      (look.error + repeat_odds_ * same) / (1 + repeat_odds_ * all_earlier)};
            if (!is_named(vote, slot)) {  // A mistake counts as far as it came from looking.
                const double wrong = look.probability(false) * vote.attention().looks;
                const double fresh = vote.weight * wrong / (wrong + vote.attention().shortcut + tiny);
                earlier_[vote.named] += is_named(vote, vote.named) ? fresh : 0;
                all_earlier += fresh;
                for (std::size_t lump = vote.named; any_group && lump < lumps_->last();) {
                    lump = lumps_->above(lump);
                    inside_[lump] += fresh;
                }
            }
        }
    }

    /// The wrong votes so far that fall in a lump's group. One for a wider group is spread over that group's classes.
    [[nodiscard]] double earlier_in(std::size_t lump) const {
        const auto classes = [&](std::size_t slot) {
            return static_cast<double>(lumps_->taxonomy().size(lumps_->group(slot)));
        };
        double sum = earlier_[lump] + inside_[lump];
        for (std::size_t wider = lumps_->above(lump); wider < lumps_->last(); wider = lumps_->above(wider)) {
            sum += earlier_[wider] * classes(lump) / classes(wider);
        }
        return sum;
    }

    void multiply_several() {
        const std::size_t slots = values_.size();
        looks_.resize(slots * votes_.size());
        joint_.resize(slots);
        scales_.assign(slots, 0);
        for (std::size_t slot = 0; slot < slots; ++slot) {
            follow_votes(slot);
            Levels product = level_weights();
            for (std::size_t position = 0; position < votes_.size(); ++position) {
                if (position > 0 && position % votes_per_product == 0) {  // Logarithms are taken only when needed.
                    scales_[slot] += std::log(product.sum());
                    product = (product / product.sum()).max(least_level);
                }
                product *= factor(votes_[position], slot, looks_[slot * votes_.size() + position]);
            }
            joint_[slot] = product;
        }
        if (votes_.size() > votes_per_product) {
            use_one_scale();
        }
        std::ranges::transform(joint_, values_.begin(), [](const Levels& levels) { return levels.sum(); });
    }

    void use_one_scale() {
        for (std::size_t slot = 0; slot < scales_.size(); ++slot) {
            scales_[slot] += std::log(joint_[slot].sum());
        }
        log_scale_ = std::ranges::max(scales_);
        for (std::size_t slot = 0; slot < scales_.size(); ++slot) {
            joint_[slot] /= joint_[slot].sum();
            joint_[slot] *= std::max(std::exp(scales_[slot] - log_scale_), least_likelihood);
        }
    }

    std::span<const ScoredVote<Scalar>> votes_;
    std::size_t candidates_ = 0;
    const Lumps* lumps_ = nullptr;
    std::vector<double> values_;
    double log_scale_ = 0;
    bool several_ = false;

    // For several votes.
    double difficulty_ = 0;
    double repeat_odds_ = 0;
    Levels level_odds_ = Levels::Ones();  // What each level multiplies the odds of a right vote by.
    Scalar stretch_ = 1;                  // Dependence::stretch.
    std::vector<Look<double>> looks_;     // By slot, then vote.
    std::vector<Levels> joint_;           // By slot: the probability of the level and of all the votes.
    std::vector<double> scales_;          // By slot: the logarithm of what that has been divided by.
    std::vector<double> earlier_;         // By slot: the wrong votes for it so far,
    std::vector<double> inside_;          // and those for what its group contains.
};

}  // namespace crowdsage::detail::pooled
