#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/model/scorer.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <cstddef>
#include <vector>

// From beliefs to the probabilities that users see: "What is reported" in docs/model.md. Nothing here feeds back.
namespace crowdsage::detail::pooled {

/// The log odds of a class or a group against all else.
struct Lead {
    double believed = 0;
    double discounted = 0;

    /// Known labels can show that the discount is too large, but nothing is surer than its evidence.
    [[nodiscard]] double at(double sharpness) const noexcept { return std::min(sharpness * discounted, believed); }

    friend auto operator<=>(const Lead&, const Lead&) = default;
};

/// The odds against something with these log odds, which are never less than `error`.
[[nodiscard]] inline double odds_against(double log_odds, double error) noexcept {
    return error + (1 - error) * std::exp(-log_odds);
}

/// Calibrates the beliefs of a scorer, which it borrows. A node is a candidate, or a group with a lump.
class Calibration {
public:
    Calibration(const ScoringModel& model, const Scorer& scorer)
        : model_(model), scorer_(scorer), lumps_(scorer.slots.lumps) {}

    /// A node's log odds z, and what is left of them once the mistakes that leave no trace are allowed for. With b the
    /// part of z that the classifier gives it:
    ///
    ///     y = b + reach log(1 + (z - b) / reach)
    ///     discounted = y^2 / (y + dissent_weight repeat_odds^(3/4) votes against / (1 + votes / many_votes))
    ///
    /// So a long lead from votes proves ever less, and a contested one less still. Below even odds it is z.
    [[nodiscard]] Lead lead(std::size_t node) const {
        const double z = split(scorer_.belief, node).log_odds();
        if (z <= 0) {
            return {z, z};
        }
        double against = 0;
        for (std::size_t vote = 0; vote < scorer_.votes().size(); ++vote) {
            const ScoredVote& scored = scorer_.scored()[vote];
            against += lumps_.covers(node, scored.place) || scored.named(node) > 0 ? 0 : scorer_.votes()[vote].weight;
        }
        const double b =
            scorer_.prior.classified ? std::clamp(split(scorer_.prior.values, node).log_odds(), 0.0, z) : 0;
        const double far = reach();
        const double y = b + far * std::log1p((z - b) / far);
        const double root = std::sqrt(model_.parameters.repeat_odds);
        const double dissent = root * std::sqrt(root) * against / (1 + total_weight(scorer_.votes()) / many_votes);
        return {z, y * y / (y + dissent_weight * dissent + tiny)};
    }

    /// Fills `reported` by slot. The nodes that outweigh all else lie within each other. Each gets the probability
    /// that its lead stands for, and what it loses or gains is shared by the slots around it in proportion.
    void report(const AccountGroups& twins, std::vector<double>& reported) const {
        const auto is_twin = [&](const VoteRecord& vote) { return twins.has(vote.annotator); };
        const double error = std::max({model_.parameters.shared_error, model_.least_error,
                                       std::ranges::any_of(scorer_.votes(), is_twin) ? twin_error : 0});
        const BySlot& belief = scorer_.belief;
        reported.resize(scorer_.slots.size());
        for (std::size_t slot = 0; slot < reported.size(); ++slot) {
            reported[slot] = belief(slot);
        }
        std::size_t outer = lumps_.last();
        double believed_beyond = 0;  // The probability outside `outer`, before and after.
        double reported_beyond = 0;
        for (std::size_t node = lumps_.last(); node-- > 0;) {
            const auto [inside, outside] =
                scorer_.slots.is_class(node) && belief(node) < 0.5F ? Split{0, 1} : split(belief, node);
            if (inside <= outside || outside <= believed_beyond) {
                continue;
            }
            double beyond = probability_of(odds_against(lead(node).at(model_.parameters.sharpness), error));
            // A node at even odds only follows its outer one, so that nothing jumps when it passes them.
            const double nearness = (outside - believed_beyond) / (0.5 - believed_beyond);
            beyond += (1 - beyond) * nearness * (reported_beyond - believed_beyond) / (1 - believed_beyond);
            beyond = std::max(beyond, reported_beyond);
            for (std::size_t slot = 0; slot < reported.size(); ++slot) {
                if (lumps_.covers(node, slot)) {
                    reported[slot] = belief(slot) / inside * (1 - beyond);
                } else if (lumps_.covers(outer, slot)) {
                    reported[slot] = belief(slot) / (outside - believed_beyond) * (beyond - reported_beyond);
                }
            }
            outer = node;
            believed_beyond = outside;
            reported_beyond = beyond;
        }
        normalise(reported);
    }

private:
    struct Split {
        double inside = 0;
        double outside = 0;

        [[nodiscard]] double log_odds() const noexcept { return std::log(inside / outside); }
    };

    /// The probability of a node and that of all else. To take one from 1 would lose the other's digits.
    [[nodiscard]] Split split(const BySlot& probabilities, std::size_t node) const noexcept {
        Split sums{tiny * tiny, 1e-40};
        for (std::size_t slot = 0; slot < scorer_.slots.size(); ++slot) {
            (lumps_.covers(node, slot) ? sums.inside : sums.outside) += probabilities(slot);
        }
        return sums;
    }

    /// About how long a lead is believed in full. It is longer where a mistake is less easily shared: among many
    /// classes, in a crowd that hardly errs, and between a classifier and voters who do not herd.
    [[nodiscard]] double reach() const {
        const double chance = model_.counts.frequencies.chance(scorer_.slots.classes);
        const Totals& crowd = model_.counts.totals;
        const double accuracy = std::max(accuracy_of(crowd.answers()), accuracy_of(crowd.classes));
        const double skill = std::max(odds_of(accuracy) / odds_of(expert_accuracy), 1.0);
        const double herding = std::sqrt(model_.parameters.repeat_odds + repeat_range[0]);
        const double classifier_factor = scorer_.prior.classified ? 1 + classifier_reach / herding : 1;
        return vote_reach / std::sqrt(std::sqrt(std::sqrt(chance))) * skill * skill * classifier_factor;
    }

    const ScoringModel& model_;
    const Scorer& scorer_;
    const Lumps& lumps_;
};

}  // namespace crowdsage::detail::pooled
