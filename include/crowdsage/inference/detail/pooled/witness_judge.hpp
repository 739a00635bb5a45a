#pragma once

#include <cmath>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <cstddef>
#include <span>

// The part of the sweep over annotators that judges which of their votes are no fresh look.

namespace crowdsage::detail::pooled {

template <class Scalar>
[[nodiscard]] bool is_checked(const Arrays<Scalar>& arrays, const Ballot& ballot) noexcept {
    return arrays.given[ballot.block + Given::checked_weight] > 0;
}

/// An annotator's rate of echoes for each Prompt.
struct EchoRates {
    double copied;
    double accepted;

    EchoRates(const Shortcuts& shortcuts, const PooledParameters& parameters)
        : copied(shortcuts.echo_rate(Prompt::classifier, parameters)),
          accepted(shortcuts.echo_rate(Prompt::shown, parameters)) {}
    [[nodiscard]] double operator[](Prompt prompt) const noexcept {
        return prompt == Prompt::shown ? accepted : copied;
    }
};

/// Adds up an annotator's echoes. Given rates, it first judges each anew: a step of expectation maximisation.
template <class Scalar>
[[nodiscard]] Shortcuts count_echoes(Arrays<Scalar>& arrays, std::span<const Ballot> ballots, const EchoRates* rates) {
    Shortcuts sums;
    for (const Ballot& ballot : ballots) {
        Witness& witness = arrays.witness(ballot);
        const bool checked = is_checked(arrays, ballot);
        if (rates != nullptr && witness.repeats && checked) {
            witness.echo =
                static_cast<float>(echo_probability((*rates)[witness.prompt], arrays.scored(ballot).predicted()));
        }
        sums.echoes(witness.prompt) += echoes_of(witness, checked);
    }
    return sums;
}

/// Brings an annotator's Shortcuts up to date and returns them. If the votes have been predicted, it first judges each.
template <class Scalar>
const Shortcuts& judge_witnesses(Arrays<Scalar>& arrays, std::size_t annotator, bool predicted) {
    const std::span<const Ballot> ballots = arrays.layout.ballots[annotator];
    Shortcuts& shortcuts = arrays.model.shortcuts[annotator];
    if (!predicted) {
        shortcuts = count_echoes(arrays, ballots, nullptr);
    }
    const int steps =
        static_cast<double>(ballots.size()) > echo_strength ? echo_steps : 1;  // Few votes settle at once.
    for (int step = 0; step < steps && predicted && shortcuts.copied.prompted + shortcuts.accepted.prompted > 0;
         ++step) {
        const EchoRates rates(shortcuts, arrays.model.parameters);
        shortcuts = count_echoes(arrays, ballots, &rates);
    }
    const EchoRates rates(shortcuts, arrays.model.parameters);
    shortcuts.habit = 0;
    double product = 1;  // It saves most of the logarithms.
    std::size_t factors = 0;
    for (const Ballot& ballot : ballots) {
        Witness& witness = arrays.witness(ballot);
        if (predicted && ballot.weight == 1 && is_checked(arrays, ballot)) {
            witness.ratio = static_cast<float>(habit_ratio(rates[witness.prompt], witness.repeats,
                                                           arrays.given[ballot.block + Given::by_habit],
                                                           arrays.scored(ballot).predicted()));
        }
        product *= witness.ratio;
        ++factors;
        if (factors % ratios_per_product == 0 || factors == ballots.size()) {
            shortcuts.habit += std::log(product);
            product = 1;
        }
    }
    return shortcuts;
}

}  // namespace crowdsage::detail::pooled
