#pragma once

#include <crowdsage/inference/detail/ballots.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <cstdint>

// All that the sweep over annotators knows of a vote, since it may run on another shard than the vote's item.

namespace crowdsage::detail::pooled {

template <class Scalar>
struct VoteBallot : Ballot {
    Scalar by_habit;  // From habit_chance(). Until the owner has worked that out, the base rate of its label.
    Witness witness;
    std::uint16_t home;  // The shard of its item.
    bool checked : 1;    // As ItemFacts::checks.
    bool exposed : 1;
    bool picked : 1;      // From a list, so that `by_habit` is known from the start.
    bool first_part : 1;  // The parts of a hesitant vote have consecutive positions.
    bool sampled : 1;     // Its item is in the Sample.

    /// Whether it says anything of its annotator.
    [[nodiscard]] bool counts() const noexcept { return checked && !exposed; }
};

}  // namespace crowdsage::detail::pooled
