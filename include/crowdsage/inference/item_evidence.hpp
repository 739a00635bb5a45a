#pragma once

#include <concepts>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <optional>
#include <span>

namespace crowdsage {

/// All that is known of one item, for a fitted model to score. It borrows what it names.
template <std::floating_point Scalar>
struct ItemEvidence {
    /// The classifier's output over the current number of classes. It lists none if there is no classifier.
    DistributionView<Scalar> prior{};
    /// The votes for classes.
    std::span<const Vote> votes{};
    /// What each voter had in front of them: one entry for each of `votes`, or none at all.
    std::span<const VoteContext> contexts{};
    /// The votes for groups. An annotator has one vote, of either kind.
    std::span<const GroupVote> group_votes{};
    /// A group that is known to contain the true class.
    GroupId known_group = no_group;
    /// The taxonomy, if it has changed since the fit. Null means the model's own.
    const Taxonomy* taxonomy = nullptr;
    /// Whether the prior is calibrated already, as Evidence::calibrated() says.
    bool calibrated = false;
    /// The true class, if it is known. Only explain() reads it, and then weighs it against the likeliest other class.
    std::optional<ClassId> known{};
};

}  // namespace crowdsage
