#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>

// Which votes only repeat something else. An annotator either looks at items or takes one of two shortcuts: answering
// from habit, which covers at random and always the same, or copying the classifier. Each is judged by how well it
// predicts their other votes.

namespace crowdsage::detail::pooled {

/// A number for each shortcut.
template <class Real = double>
struct Shortcuts {
    Real habit;
    Real copy;
};

template <class To, class From>
[[nodiscard]] Shortcuts<To> convert(const Shortcuts<From>& shortcuts) noexcept {
    return {static_cast<To>(shortcuts.habit), static_cast<To>(shortcuts.copy)};
}

/// The probability of a label from someone who copies the classifier, or 0 if there is none to copy.
[[nodiscard]] inline double copy_chance(ClassId label, ClassId classifier_top, double base_rate) noexcept {
    if (classifier_top == no_class) {
        return 0;
    }
    return (label == classifier_top ? copy_fidelity : 0) + (1 - copy_fidelity) * base_rate;
}

/// The probability of a vote under each shortcut, if `same` of the annotator's `all` other votes name its label.
/// With nothing to copy, a copier answers from habit.
[[nodiscard]] inline Shortcuts<> shortcut_chances(double same, double all, double base_rate, double copied) noexcept {
    const double habit = (std::max(same, 0.0) + habit_strength * base_rate) / (std::max(all, 0.0) + habit_strength);
    return {habit, copied > 0 ? copied : habit};
}

/// What one vote says of its annotator: how many times better each shortcut predicts it than looking does.
/// Only a whole vote that something can contradict says anything.
[[nodiscard]] inline Shortcuts<> shortcut_ratios(const Shortcuts<>& chances, double predicted,
                                                 double checked_weight) noexcept {
    if (checked_weight != 1) {
        return {1, 1};
    }
    const double scale = 1 / std::max(predicted, least_prediction);
    return {chances.habit * scale, chances.copy * scale};
}

/// The sums of the logarithms of an annotator's shortcut_ratios.
struct Inattention {
    double habit = 0;
    double copy = 0;

    /// Adds a vote's ratios, or the product of several votes'.
    void operator+=(const Shortcuts<>& ratios) {
        habit += std::log(ratios.habit);
        copy += std::log(ratios.copy);
    }

    /// The odds of each shortcut against looking, counting this share of the evidence.
    [[nodiscard]] Shortcuts<> odds(double share = 1) const {
        const double excess = std::max({habit * share - largest_log_odds, copy * share - largest_log_odds, 0.0});
        const auto scaled = [&](double sum) { return std::exp(std::max(sum * share - excess, -largest_log_odds)); };
        return {habit_prior_odds * scaled(habit), copy_prior_odds * scaled(copy)};
    }
};

/// The odds without the vote that has these ratios.
[[nodiscard]] inline Shortcuts<> without(const Shortcuts<>& odds, const Shortcuts<>& ratios) noexcept {
    return {odds.habit / ratios.habit, odds.copy / ratios.copy};
}

/// The probability that an annotator with these odds looks at items.
[[nodiscard]] inline double looks(const Shortcuts<>& odds) noexcept {
    return 1 / (1 + odds.habit + odds.copy);
}

/// How far one vote comes from looking at its item.
template <class Real = double>
struct Attention {
    Real looks = 1;     // The probability that the annotator looks.
    Real shortcut = 0;  // The probability that they do not, and give this answer.

    /// The vote's probability, from that for someone who looks.
    [[nodiscard]] Real mix(Real looking) const noexcept { return looks * looking + shortcut; }
};

[[nodiscard]] inline Attention<> attention(const Shortcuts<>& odds, const Shortcuts<>& chances) noexcept {
    const double heard = std::max(looks(odds), least_attention);
    const double chance = (odds.habit * chances.habit + odds.copy * chances.copy) / (odds.habit + odds.copy);
    return {heard, (1 - heard) * chance};
}

}  // namespace crowdsage::detail::pooled
