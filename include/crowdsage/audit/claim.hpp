#pragma once

// The largest set of labels that an audit shows to have a precision.

#include <crowdsage/audit/audit.hpp>
#include <crowdsage/audit/detail/planning.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage {

/// What claim_precision() returns.
struct PrecisionClaim {
    /// At least this share of `items` have the right label.
    double precision = 0;
    /// The probability that an audit makes no false claim, however many rounds it has and whatever the crowd does.
    double confidence = 0;
    /// The claimed items, the surest first and none seen by an expert; empty if the precision is shown for no set.
    std::vector<ItemId> items{};
    /// The drawn items that are as sure as `items`, or all that were drawn if `items` is empty.
    std::size_t audited = 0;
    /// The audited labels that were wrong.
    std::size_t wrong = 0;
    /// The audited items that the expert left blank, or gave only a group for. They count as wrong.
    std::size_t undecided = 0;
    /// Drawn items whose rows are missing, or that have lost their place among the surest since the evidence has
    /// changed. They count as wrong.
    std::size_t displaced = 0;
    /// The size of a further round that would probably show the precision for a clearly larger set, or 0 if none would.
    std::size_t more_labels = 0;
    /// The size of the set that a round of `more_labels` would probably show the precision for.
    std::size_t more_items = 0;

    friend bool operator==(const PrecisionClaim&, const PrecisionClaim&) = default;
};

/// The largest set of the surest labels that the audit shows to have the precision. You may ask after every round, and
/// draw more if you want a larger set. Choose the precision before you look.
[[nodiscard]] inline PrecisionClaim claim_precision(const Audit& audit, double precision, double confidence = 0.95) {
    using namespace detail::audit;
    check_precision(precision, confidence);
    const Rounds rounds(audit);
    const Prefix prefix = best_prefix(rounds, precision, confidence);
    const Plan more = Planner(rounds, precision, confidence, prefix.labels).advise();
    PrecisionClaim claim{.precision = precision, .confidence = confidence, .displaced = prefix.displaced};
    for (std::size_t position = 0; position < (prefix.labels > 0 ? prefix.end : rounds.order.size()); ++position) {
        if (prefix.labels > 0 && prefix.may_cover(rounds, position)) {
            claim.items.push_back(rounds.order[position]);
        } else if (const Verdict verdict = rounds.item_at(position).verdict; rounds.drawn_in[position] > 0) {
            ++claim.audited;
            claim.wrong += verdict == Verdict::wrong ? 1 : 0;
            claim.undecided += verdict == Verdict::none || verdict == Verdict::undecided ? 1 : 0;
        }
    }
    claim.more_labels = more.size;
    claim.more_items = more.labels;
    return claim;
}

}  // namespace crowdsage
