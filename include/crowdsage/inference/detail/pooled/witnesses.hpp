#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <cstdint>

// Which votes are a fresh look at their item: "Witnesses" in docs/model.md. There are two shortcuts. Any one vote may
// be an echo of a label that was put before its voter, and an annotator may answer from habit throughout, which covers
// at random and always the same. Both are judged by how well looking predicts the annotator's other votes.

namespace crowdsage::detail::pooled {

/// Where the label came from that a vote may echo.
enum class Prompt : std::uint8_t { none, classifier, shown };

/// One vote as a witness. It has no initialisers, for the same reason as Share.
struct Witness {
    float echo;   // The probability that it is an echo.
    float ratio;  // How many times better habit predicts it than looking does.
    Prompt prompt;
    bool repeats;  // Whether it names the label of its prompt.

    /// What a model keeps of a vote that is VoteContext::exposed. It adds nothing to its annotator's counts.
    [[nodiscard]] static constexpr Witness exposed() noexcept { return {1, 1, Prompt::none, false}; }

    /// Where no label is said to have been shown, the classifier's best class may have been. A hesitant vote is no
    /// echo.
    [[nodiscard]] static Witness of(const Vote& vote, const VoteContext& context, ClassId classifier_top) noexcept {
        const ClassId label = context.shown != no_class ? context.shown : classifier_top;
        if (label == no_class || vote.weight < 1) {
            return {0, 1, Prompt::none, false};
        }
        return {0, 1, context.shown != no_class ? Prompt::shown : Prompt::classifier, vote.label == label};
    }
};

/// The parameter that holds the crowd's odds of echoing such a prompt.
[[nodiscard]] constexpr double PooledParameters::*echo_odds(Prompt prompt) noexcept {
    return prompt == Prompt::shown ? &PooledParameters::accept_odds : &PooledParameters::copy_odds;
}

/// How many votes had one kind of prompt, and how many of them were echoes.
struct Echoes {
    double prompted = 0;
    double echoed = 0;

    void operator+=(const Echoes& more) noexcept {
        prompted += more.prompted;
        echoed += more.echoed;
    }
    [[nodiscard]] Echoes without(const Echoes& part) const noexcept {
        return {positive(prompted - part.prompted), positive(echoed - part.echoed)};
    }

    /// rho: the probability that the next such vote is an echo, if the crowd has these odds of it.
    template <class Scalar = double, class Real>
    [[nodiscard]] Real rate(const Real& crowd_odds) const noexcept {
        const double scale = largest_echo_rate / (prompted + echo_strength);
        return crowd_odds / (crowd_odds + Scalar(1)) * static_cast<Scalar>(echo_strength * scale) +
               static_cast<Scalar>(std::min(echoed, prompted) * scale);
    }
};

/// The probability that a vote which repeats its prompt is an echo, if looking gives it this probability.
[[nodiscard]] inline double echo_probability(double rate, double predicted) noexcept {
    return rate / (rate + (1 - rate) * std::max(predicted, least_prediction));
}

/// Witness::ratio. Both sides allow for an echo, so echoes say little of a habit.
[[nodiscard]] inline double habit_ratio(double echo_rate, bool repeats, double by_habit, double predicted) noexcept {
    const double echo = static_cast<int>(repeats) * echo_rate / (1 - echo_rate);
    return (echo + by_habit) / (echo + std::max(predicted, least_prediction));
}

/// The probability of a vote from habit, if `same` of the annotator's `all` other votes name its label. A pick from a
/// list, of which `choices` is the length or 0, is taken to be at random.
[[nodiscard]] inline double habit_chance(double same, double all, double base_rate, std::size_t choices) noexcept {
    return choices > 0 ? 1 / static_cast<double>(choices)
                       : (positive(same) + habit_strength * base_rate) / (positive(all) + habit_strength);
}

/// What an annotator's votes say of their shortcuts. Only votes that something can contradict say anything.
struct Shortcuts {
    double habit = 0;  // The sum of the logarithms of their ratios.
    Echoes copied;     // From the classifier.
    Echoes accepted;   // From a label that was shown.

    [[nodiscard]] Echoes& echoes(Prompt prompt) noexcept { return prompt == Prompt::shown ? accepted : copied; }
    [[nodiscard]] const Echoes& echoes(Prompt prompt) const noexcept {
        return prompt == Prompt::shown ? accepted : copied;
    }
    [[nodiscard]] double echo_rate(Prompt prompt, const PooledParameters& parameters) const noexcept {
        return prompt == Prompt::none ? 0 : echoes(prompt).rate(parameters.*echo_odds(prompt));
    }

    /// The odds of habit against looking, counting this share of the evidence.
    [[nodiscard]] double habit_odds(double share = 1) const {
        return habit_prior_odds * std::exp(std::clamp(habit * share, -largest_log_odds, largest_log_odds));
    }
};

/// What one vote adds to its annotator's Echoes.
[[nodiscard]] inline Echoes echoes_of(const Witness& witness, bool checked) noexcept {
    return checked && witness.prompt != Prompt::none ? Echoes{1, witness.echo} : Echoes{};
}

/// What the rest of its annotator's votes say of how one vote came about.
struct Origin {
    double looks = 1;     // kappa: the probability that they have no habit.
    double by_habit = 0;  // From habit_chance().
    Echoes echoes;        // Of its kind of prompt.
    Prompt prompt = Prompt::none;
    bool repeats = false;

    Origin() = default;
    Origin(const Witness& witness, double habit_odds, double chance, const Echoes& others)
        : looks(std::max(1 / (1 + habit_odds), least_attention)),
          by_habit(chance),
          echoes(others),
          prompt(witness.prompt),
          repeats(witness.repeats) {}
};

/// How far one vote comes from looking at its item.
template <class Real = double>
struct Attention {
    Real looks;     // The probability that it does.
    Real shortcut;  // The probability that it does not, and gives this answer.

    /// The vote's probability, from that of a fresh look.
    template <class Looking>
    [[nodiscard]] Looking mix(const Looking& looking) const noexcept {
        return looking * looks + shortcut;
    }
};

/// `crowd_odds` is the parameter of echo_odds(). Scalar and Real are as in vote.hpp.
template <class Scalar, class Real>
[[nodiscard]] Attention<Real> attention(const Origin& origin, const Real& crowd_odds) noexcept {
    const Real echo = origin.echoes.rate<Scalar>(crowd_odds) * Scalar(origin.prompt != Prompt::none ? 1 : 0);
    const Real own = Scalar(1) - echo;
    return {own * static_cast<Scalar>(origin.looks),
            own * static_cast<Scalar>((1 - origin.looks) * origin.by_habit) + echo * Scalar(origin.repeats ? 1 : 0)};
}

}  // namespace crowdsage::detail::pooled
