#pragma once

// How many wrong labels an audit can have missed: "The claim" in docs/model.md.
//
// Go down the items from the surest. Each wrong label was drawn with the same chance, so the number that were missed
// before the (j + 1)th drawn one is negative binomial, wherever they lie. One boundary for all j then holds at every
// threshold at once.

#include <algorithm>
#include <crowdsage/audit/detail/rounds.hpp>
#include <crowdsage/core/math.hpp>
#include <cstddef>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail::audit {

/// The share of the risk that round r spends: 1 / r^2 - 1 / (r + 1)^2, which adds up to 1.
[[nodiscard]] inline double risk_of_round(std::size_t round, double confidence) {
    const auto r = static_cast<double>(round);
    return (1 - confidence) * (1 / (r * r) - 1 / ((r + 1) * (r + 1)));
}

/// The most wrong ones among so many labels that have this precision.
[[nodiscard]] inline std::size_t wrong_allowed(std::size_t labels, double precision) {
    return static_cast<std::size_t>((1 - precision) * static_cast<double>(labels) + 1e-9);
}

/// The number of j for which a boundary is worth having: those at which it could stay within `allowed`.
[[nodiscard]] inline std::size_t steps_within(std::size_t allowed, double chance, double risk) {
    // The steps share the risk, and neighbours share most of theirs, so each gets about a third.
    const auto is_within = [&](std::size_t found) {
        return incomplete_beta(static_cast<double>(allowed + 1), static_cast<double>(found + 1), 1 - chance) <=
               (found == 0 ? risk : risk / 3);
    };
    const auto most = static_cast<std::size_t>(static_cast<double>(allowed + 1) * chance / (1 - chance + 1e-3)) + 1;
    const auto found = std::views::iota(std::size_t{0}, most);
    return static_cast<std::size_t>(std::ranges::partition_point(found, is_within) - found.begin());
}

/// By j, the most wrong labels that were missed while j or fewer were drawn. The chance that any of these is passed is
/// at most `risk`. A value above twice `allowed` means no bound.
[[nodiscard]] inline std::vector<std::size_t> most_missed(std::size_t allowed, double chance, double risk) {
    std::vector<std::size_t> bounds(steps_within(allowed, chance, risk));
    // By the number missed, the probability of having come this far within the bounds. The last is for all higher ones.
    std::vector<double> paths(2 * allowed + 2);
    paths[0] = 1;
    double spent = 0;
    for (std::size_t step = 0; step < bounds.size(); ++step) {
        double going_on = 0;
        for (double& path : std::span(paths).first(paths.size() - 1)) {
            going_on += path;
            path = going_on * chance;
            going_on -= path;
        }
        paths.back() += going_on;
        const double due = risk * static_cast<double>(step + 1) / static_cast<double>(bounds.size());
        std::size_t& bound = bounds[step] = paths.size() - 1;
        for (; bound > 0 && spent + paths[bound] <= due; --bound) {
            spent += std::exchange(paths[bound], 0);
        }
    }
    return bounds;
}

inline void check_precision(double precision, double confidence) {
    check_range("the wanted precision", precision, 0.000001, 0.999999);
    check_range("confidence", confidence, 0.5, 0.999999);
}

/// The positions before `end`, among which the rounds up to `round` show so many labels to have the precision.
struct Prefix {
    std::size_t round = 0;  ///< From 1.
    std::size_t end = 0;
    std::size_t labels = 0;
    std::size_t displaced = 0;

    /// Whether the round's claim may cover the item at a position.
    [[nodiscard]] bool may_cover(const Rounds& rounds, std::size_t position) const {
        const AuditItem& item = rounds.item_at(position);
        return item.verdict == Verdict::none && !item.changed && item.label != no_class &&
               (rounds.drawn_in[position] == 0 || rounds.drawn_in[position] > round);
    }
};

/// The longest prefix of one round's frame that the rounds so far show to have the precision.
[[nodiscard]] inline Prefix longest_prefix(const Rounds& rounds, std::size_t round, double precision,
                                           double confidence) {
    const std::size_t end = rounds.all[round - 1].end;
    const PooledDraw pooled(rounds, round, end);
    const auto undrawn = std::ranges::count_if(std::span(rounds.drawn_in).first(end),
                                               [&](std::size_t drawn) { return drawn == 0 || drawn > round; });
    const std::size_t allowed = wrong_allowed(static_cast<std::size_t>(undrawn), precision);
    const std::vector<std::size_t> bounds = most_missed(allowed, pooled.chance, risk_of_round(round, confidence));
    // The frame is shorter than it seems if items have since been picked or removed, or a chance was rounded down.
    const std::size_t sure_end = std::min(end, pooled.last + 1);
    Prefix prefix{round, 0, 0, pooled.displaced};
    std::size_t failures = 0;
    std::size_t found_later = 0;
    for (std::size_t position = 0, labels = 0; position < sure_end; ++position) {
        failures += failures < pooled.failures.size() && pooled.failures[failures] == position ? 1 : 0;
        found_later += rounds.drawn_in[position] > round && rounds.item_at(position).verdict == Verdict::wrong ? 1 : 0;
        labels += prefix.may_cover(rounds, position) ? 1 : 0;
        if (const std::size_t step = pooled.displaced + failures;
            labels > 0 && step < bounds.size() && bounds[step] <= 2 * allowed &&
            bounds[step] + pooled.lost <= wrong_allowed(labels, precision) + found_later) {
            prefix = {round, position + 1, labels, pooled.displaced};
        }
    }
    return prefix;
}

/// The prefix with the most labels over all rounds; among equals the latest round's.
[[nodiscard]] inline Prefix best_prefix(const Rounds& rounds, double precision, double confidence) {
    Prefix best;
    for (std::size_t round = 1; round <= rounds.all.size(); ++round) {
        best = std::ranges::max(longest_prefix(rounds, round, precision, confidence), best, {}, &Prefix::labels);
    }
    return best;
}

}  // namespace crowdsage::detail::audit
