#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/inference/detail/pooled/item_lanes.hpp>
#include <crowdsage/inference/detail/pooled/likelihood.hpp>
#include <cstddef>
#include <span>

// A short way for most items of a large platform: a few whole votes, each for a candidate, and one lump. It has the
// equations of likelihood.hpp in lanes of Scalar, where that works in double, with logarithms, on any item.

namespace crowdsage::detail::pooled {

template <class Scalar>
class FewVotes {
    using Real = Lanes<Scalar>;
    static constexpr std::size_t levels = difficulty_levels.size();

public:
    /// The product of more probabilities would too often be lost in a float.
    static constexpr std::size_t most_votes = 4;

    /// Those of the prior and of the likelihood, and the number of classes in the lump, each of which takes the first.
    struct Powers {
        double prior = 1;
        double votes = 1;
        double lumped = 1;
    };

    explicit FewVotes(const Dependence& dependence)
        : repeat_odds_(static_cast<Scalar>(dependence.repeat_odds)),
          stretch_(static_cast<Scalar>(dependence.stretch())) {
        for (std::size_t level = 0; level < levels; ++level) {
            level_odds_[level] = static_cast<Scalar>(std::exp(difficulty_levels[level] * dependence.difficulty));
        }
    }

    /// Sets the chunks' weights to the posterior under those powers, and predicts the votes. Returns false if the votes
    /// are too improbable for Scalar.
    [[nodiscard]] bool weigh(const LaneItem<Scalar>& item, const Powers& powers) noexcept {
        const auto chunks = item.chunks;
        const std::size_t votes = item.voters.size();
        for (std::size_t vote = 0; vote < votes; ++vote) {
            predictions_[vote] = {};
        }
        Real evidence;
        Real total;
        for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
            const Real& prior = chunks[chunk].prior;
            const Real likelihood = votes == 1 ? alone(item, chunk) : together(item, chunk);
            evidence += prior * likelihood;
            Real raised = prior;
            if (powers.prior != 1) {
                const Real size = 1 + chunks[chunk].lump * static_cast<Scalar>(std::max(powers.lumped, 1.0) - 1);
                raised = above_zero(prior) * size * (prior / size).pow(static_cast<Scalar>(powers.prior));
            }
            chunks[chunk].weight = raised * likelihood.pow(static_cast<Scalar>(powers.votes));
            total += chunks[chunk].weight;
        }
        for (std::size_t vote = 0; vote < votes; ++vote) {
            item.voters[vote].predicted = predictions_[vote].sum.sum() / predictions_[vote].weight.sum();
        }
        const Scalar scale = 1 / total.sum();
        for (auto& chunk : chunks) {
            chunk.weight = chunk.weight * scale;
        }
        return evidence.sum() > least_evidence;
    }

private:
    /// Above this, all that a float loses to underflow is far below least_belief of the whole.
    static constexpr auto least_evidence = static_cast<Scalar>(1e-16);
    static constexpr auto least = static_cast<Scalar>(least_vote_probability);

    struct Mean {
        Real sum;
        Real weight;
    };

    [[nodiscard]] static Real fresh(const Real& odds, const Real& error, const Real& named) noexcept {
        return (named * odds + (1 - named) * error) / (odds + 1);
    }

    [[nodiscard]] Real alone(const LaneItem<Scalar>& item, std::size_t chunk) noexcept {
        const Look<Real>& look = item.look(0, chunk);
        const Real looking = fresh(look.odds, look.error, item.named(0, chunk));
        predictions_[0].sum += item.chunks[chunk].prior * looking;
        predictions_[0].weight += item.chunks[chunk].prior;
        return item.voters[0].attention.mix(looking) + least;
    }

    [[nodiscard]] Real together(const LaneItem<Scalar>& item, std::size_t chunk) noexcept {
        const auto voters = item.voters;
        std::array<Real, levels> joint;
        for (std::size_t level = 0; level < levels; ++level) {
            joint[level] = static_cast<Scalar>(difficulty_weights[level]);
        }
        Real all_earlier;
        for (std::size_t vote = 0; vote < voters.size(); ++vote) {
            const Attention<Scalar>& attention = voters[vote].attention;
            const Look<Real>& look = item.look(vote, chunk);
            const Real named = item.named(vote, chunk);
            Real same;
            for (std::size_t earlier = 0; earlier < vote; ++earlier) {
                same += mistakes_[earlier] * Scalar(voters[earlier].named == voters[vote].named ? 1 : 0);
            }
            const Real odds = look.odds.pow(stretch_).min(static_cast<Scalar>(largest_stretched_odds));
            const Real error = (look.error + repeat_odds_ * same) / (1 + repeat_odds_ * all_earlier);
            const Real wrong = (1 - named) * look.error / (look.odds + 1) * attention.looks;
            mistakes_[vote] = wrong / (wrong + (attention.shortcut + least));
            all_earlier += mistakes_[vote];
            for (std::size_t level = 0; level < levels; ++level) {
                looking_[vote][level] = fresh(odds * level_odds_[level], error, named);
                joint[level] = joint[level] * (attention.mix(looking_[vote][level]) + least);
            }
        }
        Real likelihood;
        for (std::size_t level = 0; level < levels; ++level) {
            likelihood += joint[level];
            const Real whole = joint[level] * item.chunks[chunk].prior;
            for (std::size_t vote = 0; vote < voters.size(); ++vote) {
                const Real others = whole / (voters[vote].attention.mix(looking_[vote][level]) + least);
                predictions_[vote].sum += others * looking_[vote][level];
                predictions_[vote].weight += others;
            }
        }
        return likelihood;
    }

    // As in Likelihood.
    Scalar repeat_odds_;
    Scalar stretch_;
    std::array<Scalar, levels> level_odds_{};

    // By vote.
    std::array<Real, most_votes> mistakes_;                     // How far it is a wrong one that came from looking.
    std::array<std::array<Real, levels>, most_votes> looking_;  // Its probability as a fresh look.
    std::array<Mean, most_votes> predictions_;
};

}  // namespace crowdsage::detail::pooled
