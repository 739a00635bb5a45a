#pragma once

#include <algorithm>
#include <crowdsage/core/detail/spread.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// Votes for groups in the methods that have no model of them: they are applied to each item's finished probabilities.

namespace crowdsage::detail {

/// Some class of a group other than its first, or no_class.
[[nodiscard]] inline ClassId second_class(const Taxonomy& taxonomy, GroupId group) {
    const ClassId first = taxonomy.first_class(group);
    GroupId fork = taxonomy.parent(first);
    while (fork != group && taxonomy.size(fork) < 2) {
        fork = taxonomy.parent(fork);
    }
    for (const Taxon child : taxonomy.children(fork)) {
        if (const ClassId label = taxonomy.first_class(child); label != first && label != no_class) {
            return label;
        }
    }
    return no_class;
}

/// Lays a distribution out for the groups that its item's votes and known label name. Each gets its first class and
/// another listed, so that the likeliest class and the runner-up can be its own.
template <class Scalar>
void read_for_groups(Spread& spread, const DistributionView<Scalar>& distribution, const Taxonomy& taxonomy,
                     std::span<const GroupVote> votes, GroupId known) {
    std::vector<Taxon> wanted;
    const auto want = [&](GroupId group) {
        if (group != no_group) {
            wanted.insert(wanted.end(), {group, taxonomy.first_class(group), second_class(taxonomy, group)});
        }
    };
    for (const GroupVote& vote : votes) {
        want(vote.group);
        wanted.push_back(vote.denied);
    }
    want(known);
    spread.read(distribution, taxonomy, wanted);
}

/// Each vote's weight goes to its group's classes, in proportion to what they have. The weights stand for `total`
/// votes.
inline void share_group_votes(Spread& spread, std::span<const GroupVote> votes, double total) {
    const std::vector<double> before = spread.weights;
    std::vector<double> sums = before;
    std::ranges::for_each(sums, [total](double& sum) { sum *= total; });
    for (const GroupVote& vote : votes) {
        spread.weights = before;
        spread.keep_only(vote.group, vote.denied);
        spread.normalise();
        std::ranges::transform(sums, spread.weights, sums.begin(), std::plus());
    }
    spread.weights = votes.empty() ? before : sums;
}

/// Bayes' rule for a voter who names the true class `odds` times as often as any one other, summed over the group.
inline void weigh_group_vote(Spread& spread, const GroupVote& vote, double odds) {
    const double size = spread.size(vote.group, vote.denied);
    spread.scale_outside(vote.group, size / (odds + size - 1), vote.denied);
    spread.normalise();
}

/// Calls apply(spread, item) for each item with votes for groups or a known group, and then holds it to the latter.
template <class Scalar, class Apply>
void apply_group_votes(const Evidence<Scalar>& evidence, const VoteTable& votes, DistributionTable<Scalar>& posterior,
                       const Apply& apply) {
    Spread spread;
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        const Taxon known = evidence.known_taxon(item);
        if (known.is_class() || (known.empty() && votes.group_votes(item).empty()) || evidence.classes() < 2) {
            continue;
        }
        read_for_groups(spread, posterior[item], evidence.taxonomy(), votes.group_votes(item), known.group());
        apply(spread, item);
        if (known.is_group()) {
            spread.keep_only(known.group());
        }
        spread.normalise();
        posterior.set(item, spread.distribution<Scalar>());
    }
}

}  // namespace crowdsage::detail
