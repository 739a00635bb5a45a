#pragma once

// The largest set of labels that an audit shows to have a precision.

#include <algorithm>
#include <crowdsage/audit/audit.hpp>
#include <crowdsage/audit/detail/planning.hpp>
#include <cstddef>
#include <string>
#include <vector>

namespace crowdsage {

/// What claim_precision() returns.
struct PrecisionClaim {
    /// At least this share of `items` have the right label.
    double precision = 0;
    /// The probability that an audit makes no false claim, however many rounds it has and whatever the crowd does.
    double confidence = 0;
    /// The surest first. None has been seen by an expert. It is empty if the audit shows the precision for no set.
    std::vector<ItemId> items{};
    /// The drawn items that are as sure as those, or else all that were drawn.
    std::size_t audited = 0;
    /// The audited labels that were wrong.
    std::size_t wrong = 0;
    /// Those that the expert left blank, or gave only a group for. They count as wrong.
    std::size_t undecided = 0;
    /// Drawn items whose rows are missing, or that have lost their place among the surest since the evidence has
    /// changed. They count as wrong.
    std::size_t displaced = 0;
    /// The size of a further round that would probably show the precision for a clearly larger set, or 0 if none would.
    std::size_t more_labels = 0;
    /// The size of that set.
    std::size_t more_items = 0;

    friend bool operator==(const PrecisionClaim&, const PrecisionClaim&) = default;
};

namespace detail::audit {

inline void check_aim(double precision, double confidence) {
    check_range("the wanted precision", precision, 0.000001, 0.999999);
    check_range("confidence", confidence, 0.5, 0.999999);
}

/// Whether the claim of a round can cover the item at a position.
[[nodiscard]] inline bool can_claim(const Audit& audit, const Rounds& rounds, std::size_t round, std::size_t position) {
    const AuditItem& item = audit.items[index(rounds.order[position])];
    return item.verdict == Verdict::none && !item.changed && item.label != no_class &&
           (rounds.drawn_in[position] == 0 || rounds.drawn_in[position] > round);
}

/// The first positions, as far as some round's claim covers them.
struct Reach {
    std::size_t round = 0;
    std::size_t end = 0;
    std::size_t labels = 0;
    std::size_t displaced = 0;
};

/// What the rounds up to this one, which counts from 1, show within its frame.
[[nodiscard]] inline Reach reach_of(const Audit& audit, const Rounds& rounds, std::size_t round, double precision,
                                    double confidence) {
    const std::size_t end = rounds.all[round - 1].end;
    const Pooled pooled(audit, rounds, round, end);
    const auto undrawn = std::ranges::count_if(std::span(rounds.drawn_in).first(end),
                                               [&](std::size_t drawn) { return drawn == 0 || drawn > round; });
    const std::size_t allowed = wrong_allowed(static_cast<std::size_t>(undrawn), precision);
    const std::vector<std::size_t> bounds = most_missed(allowed, pooled.chance, risk_of_round(round, confidence));
    // The frame is shorter than it seems if items have since been picked or removed, or a chance was rounded down.
    const std::size_t sure_end = std::min(end, pooled.last + 1);
    Reach reach{round, 0, 0, pooled.displaced};
    std::size_t failures = 0;
    std::size_t found_later = 0;
    for (std::size_t position = 0, labels = 0; position < sure_end; ++position) {
        failures += failures < pooled.failures.size() && pooled.failures[failures] == position ? 1 : 0;
        const bool is_wrong = audit.items[index(rounds.order[position])].verdict == Verdict::wrong;
        found_later += rounds.drawn_in[position] > round && is_wrong ? 1 : 0;
        labels += can_claim(audit, rounds, round, position) ? 1 : 0;
        if (const std::size_t step = pooled.displaced + failures;
            labels > 0 && step < bounds.size() && bounds[step] <= 2 * allowed &&
            bounds[step] + pooled.lost <= wrong_allowed(labels, precision) + found_later) {
            reach = {round, position + 1, labels, pooled.displaced};
        }
    }
    return reach;
}

[[nodiscard]] inline Reach best_reach(const Audit& audit, const Rounds& rounds, double precision, double confidence) {
    Reach best;
    for (std::size_t round = 1; round <= rounds.all.size(); ++round) {
        if (const Reach reach = reach_of(audit, rounds, round, precision, confidence); reach.labels >= best.labels) {
            best = reach;
        }
    }
    return best;
}

/// The smallest round, of a round size, that is likelier than not to add a quarter, and more labels than it takes.
inline void advise(const Audit& audit, const Rounds& rounds, PrecisionClaim& claim) {
    constexpr double likely = 0.6;
    const Planner planner(audit, rounds, claim.precision, claim.confidence);
    for (std::size_t size = 25; size < rounds.labelled / 2; size += 25 * (size / 200 + 1)) {
        const std::size_t wanted = claim.items.size() + std::max(claim.items.size() / 4, size);
        const auto labels = [&](const Plan& plan) {
            return plan.success >= likely && plan.labels >= wanted ? plan.labels : 0;
        };
        if (const Plan plan = planner.best(size, labels); plan.labels > 0) {
            claim.more_labels = size;
            claim.more_items = plan.labels;
            return;
        }
    }
}

}  // namespace detail::audit

/// The largest set of the surest labels that the audit shows to have the precision. You may ask after every round, and
/// draw more if you want a larger set. Choose the precision before you look.
[[nodiscard]] inline PrecisionClaim claim_precision(const Audit& audit, double precision, double confidence = 0.95) {
    using namespace detail::audit;
    check_aim(precision, confidence);
    const Rounds rounds(audit);
    const Reach reach = best_reach(audit, rounds, precision, confidence);
    PrecisionClaim claim{.precision = precision, .confidence = confidence, .displaced = reach.displaced};
    for (std::size_t position = 0; position < (reach.labels > 0 ? reach.end : rounds.order.size()); ++position) {
        const ItemId item = rounds.order[position];
        if (reach.labels > 0 && can_claim(audit, rounds, reach.round, position)) {
            claim.items.push_back(item);
        } else if (const Verdict verdict = audit.items[index(item)].verdict; rounds.drawn_in[position] > 0) {
            ++claim.audited;
            claim.wrong += verdict == Verdict::wrong ? 1 : 0;
            claim.undecided += verdict == Verdict::none || verdict == Verdict::undecided ? 1 : 0;
        }
    }
    advise(audit, rounds, claim);
    return claim;
}

}  // namespace crowdsage
