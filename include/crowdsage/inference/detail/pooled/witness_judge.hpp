#pragma once

#include <cmath>
#include <crowdsage/inference/detail/pooled/vote_ballot.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>
#include <span>

// The part of the sweep over annotators that judges which of their votes are no fresh look. All functions take one
// annotator's ballots for classes, and prediction(ballot) gives what the last sweep over items made of one.

namespace crowdsage::detail::pooled {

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

/// Turns each ballot's base rate into its chance from habit.
template <class Scalar>
void set_habit_chances(std::span<VoteBallot<Scalar>> ballots) {
    const double all_votes = total_weight(ballots);
    for_label_runs(ballots, [&](std::span<VoteBallot<Scalar>> run) {
        const double same_votes = total_weight(run);
        for (VoteBallot<Scalar>& ballot : run) {
            if (!ballot.picked) {
                ballot.by_habit =
                    static_cast<Scalar>(habit_chance(same_votes - ballot.weight, all_votes - 1, ballot.by_habit, 0));
            }
        }
    });
}

/// Adds up the echoes. Given rates, it first judges each anew: a step of expectation maximisation.
template <class Scalar, class Prediction>
[[nodiscard]] Shortcuts count_echoes(std::span<VoteBallot<Scalar>> ballots, const EchoRates* rates,
                                     const Prediction& prediction) {
    Echoes copied;
    Echoes accepted;
    for (VoteBallot<Scalar>& ballot : ballots) {
        Witness& witness = ballot.witness;
        if (rates != nullptr && ballot.counts()) {  // Whether it repeats is a factor, since a branch would often miss.
            witness.echo = static_cast<float>(static_cast<int>(witness.repeats) *
                                              echo_probability((*rates)[witness.prompt], prediction(ballot)));
        }
        copied += echoes_of(witness, ballot.counts() && witness.prompt != Prompt::shown);
        accepted += echoes_of(witness, ballot.counts() && witness.prompt == Prompt::shown);
    }
    return {0, copied, accepted};
}

/// Brings the annotator's Shortcuts up to date. If the votes have been predicted, it first judges each.
template <class Scalar, class Prediction>
void judge_witnesses(std::span<VoteBallot<Scalar>> ballots, bool predicted, const Prediction& prediction,
                     const PooledParameters& parameters, Shortcuts& shortcuts) {
    if (!predicted) {
        shortcuts = count_echoes(ballots, nullptr, prediction);
    }
    const int steps =
        static_cast<double>(ballots.size()) > echo_strength ? echo_steps : 1;  // Few votes settle at once.
    for (int step = 0; step < steps && predicted && shortcuts.copied.prompted + shortcuts.accepted.prompted > 0;
         ++step) {
        const EchoRates rates(shortcuts, parameters);
        shortcuts = count_echoes(ballots, &rates, prediction);
    }
    const EchoRates rates(shortcuts, parameters);
    double habit = 0;
    double product = 1;  // It saves most of the logarithms.
    std::size_t factors = 0;
    for (VoteBallot<Scalar>& ballot : ballots) {
        Witness& witness = ballot.witness;
        if (predicted && ballot.weight == 1 && ballot.counts()) {
            witness.ratio = static_cast<float>(
                habit_ratio(rates[witness.prompt], witness.repeats, ballot.by_habit, prediction(ballot)));
        }
        product *= witness.ratio;
        ++factors;
        if (factors % ratios_per_product == 0 || factors == ballots.size()) {
            habit += std::log(product);
            product = 1;
        }
    }
    shortcuts.habit = habit;
}

}  // namespace crowdsage::detail::pooled
