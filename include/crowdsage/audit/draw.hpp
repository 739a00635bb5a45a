#pragma once

// Drawing the items of an audit.

#include <algorithm>
#include <cmath>
#include <crowdsage/audit/claim.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage {

/// Options of draw_audit().
struct AuditOptions {
    /// The items to draw. 0 means 300 for counts, and for a precision as many as claim_precision() advises.
    std::size_t size = 0;
    /// The precision to be shown. The round is then drawn from the surest items alone.
    std::optional<double> precision{};
    /// Whether counts are wanted beside a precision. Half of the round is then drawn from the other items.
    bool counts = false;
    /// The confidence that claim_precision() will be asked for.
    double confidence = 0.95;
};

namespace detail::audit {

/// Appends an even draw of up to `count` undrawn items between two positions.
template <RandomBits Generator>
void draw_evenly(const Rounds& rounds, std::size_t begin, std::size_t end, std::size_t count, Generator& generator,
                 std::vector<DrawnItem>& drawn) {
    std::vector<ItemId> items;
    for (std::size_t position = begin; position < end; ++position) {
        if (rounds.drawn_in[position] == 0) {
            items.push_back(rounds.order[position]);
        }
    }
    count = std::min(count, items.size());
    double chance = static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(items.size(), 1));
    const auto is_taken = [&](const DrawnItem& earlier) { return std::abs(earlier.chance - chance) < 1e-6 * chance; };
    while (std::ranges::any_of(rounds.audit.drawn, is_taken)) {
        chance *= 1 - 1e-5;  // Each round needs a chance of its own.
    }
    for (std::size_t place = 0; place < count; ++place) {
        std::swap(items[place], items[place + uniform_index(generator, items.size() - place)]);
        drawn.push_back({items[place], chance});
    }
}

/// Whether some items plainly differ from the others, in how sure their labels are or in how many have one label. An
/// even draw does so about once in a hundred.
[[nodiscard]] inline bool differs_plainly(std::span<const AuditItem> some, std::span<const AuditItem> others) {
    constexpr double risk = 0.005;
    const auto n = static_cast<double>(some.size());
    const auto m = static_cast<double>(others.size());
    std::vector<std::pair<float, double>> steps;
    std::map<ClassId, std::pair<double, double>> labels;  // How many of some, and of all.
    for (const AuditItem& item : some) {
        steps.emplace_back(item.probability, 1 / n);
        ++labels[item.label].first;
        ++labels[item.label].second;
    }
    for (const AuditItem& item : others) {
        steps.emplace_back(item.probability, -1 / m);
        ++labels[item.label].second;
    }
    // Kolmogorov and Smirnov's distance, and then a binomial test of each label.
    std::ranges::sort(steps);
    double gap = 0;
    for (std::size_t at = 0; at + 1 < steps.size() && m > 0; ++at) {
        gap += steps[at].second;
        if (steps[at].first < steps[at + 1].first && 2 * std::exp(-2 * gap * gap * n * m / (n + m)) < risk) {
            return true;
        }
    }
    return std::ranges::any_of(labels, [&](const auto& label) {
        const auto [among_some, among_all] = label.second;
        return among_some > 0 && incomplete_beta(among_some, n - among_some + 1, among_all / (n + m)) <
                                     risk / static_cast<double>(labels.size());
    });
}

}  // namespace detail::audit

/// Draws the next round, in the order of the items. Append it to Audit::drawn, and have an expert label each item
/// without seeing its label. An item that has an expert's label, or was drawn before, is not drawn.
template <RandomBits Generator>
[[nodiscard]] std::vector<DrawnItem> draw_audit(const Audit& audit, const AuditOptions& options, Generator& generator) {
    using namespace detail::audit;
    check_precision(options.precision.value_or(0.5), options.confidence);
    const Rounds rounds(audit);
    detail::check_range("the number of rounds in an audit", rounds.all.size() + 1, 0, most_draws / 2);
    const std::size_t all = rounds.order.size();
    const bool counts = options.counts || !options.precision;
    constexpr std::size_t usual_size = 300;
    const auto size_for = [&](std::size_t wanted) {
        return std::min(wanted > 0 ? wanted : usual_size, rounds.undrawn(0, all));
    };
    std::size_t size = size_for(options.size);
    Allocation parts{0, counts ? 0.5 : 1};
    if (options.precision) {
        const std::size_t claimed = best_prefix(rounds, *options.precision, options.confidence).labels;
        const Planner planner(rounds, *options.precision, options.confidence, claimed);
        if (options.size == 0) {
            size = size_for(planner.advise().size * (counts ? 2 : 1));
        }
        parts.end = planner.frame_end(counts ? size / 2 : size);
    } else if (size > 1) {
        parts = allocate_for_counts(rounds);
    }
    // If n / chance is whole only with all n rows, a lost row shows. An earlier frame stays, so that the rounds add up.
    while (!counts && parts.end > size && std::ranges::count(rounds.all, parts.end, &Round::end) == 0 && size > 0 &&
           std::gcd(size, rounds.undrawn(0, parts.end)) > 1 && rounds.undrawn(0, parts.end) > size) {
        --parts.end;
    }
    // What one part has no room for goes to the other.
    const std::size_t beyond = rounds.undrawn(parts.end, all);
    const auto share = static_cast<std::size_t>(std::lround(parts.share * static_cast<double>(size)));
    const std::size_t within = std::min(std::max(share, size - std::min(size, beyond)), rounds.undrawn(0, parts.end));
    std::vector<DrawnItem> drawn;
    draw_evenly(rounds, 0, parts.end, within, generator, drawn);
    draw_evenly(rounds, parts.end, all, size - within, generator, drawn);
    std::ranges::sort(drawn, {}, &DrawnItem::item);
    return drawn;
}

/// Makes a sample that you drew yourself, evenly from all items with a label, the audit's first round. Returns false
/// and changes nothing if the sample plainly differs from the other items. The audit must have no round yet.
[[nodiscard]] inline bool take_as_drawn(Audit& audit, std::span<const ItemId> sample) {
    detail::check_range("the number of drawn items", audit.drawn.size(), 0, 0);
    std::vector<ItemId> labelled;
    std::vector<AuditItem> some;
    std::vector<AuditItem> others;
    for (const ItemId item : sample) {
        detail::check_id("item", item, audit.items.size());
        if (const AuditItem& one = audit.items[index(item)]; one.label != no_class && !one.removed) {
            labelled.push_back(item);
            some.push_back(one);
        }
    }
    std::ranges::copy_if(audit.items, std::back_inserter(others), [](const AuditItem& item) {
        return item.verdict == Verdict::none && item.label != no_class && !item.removed;
    });
    if (detail::audit::differs_plainly(some, others)) {
        return false;
    }
    for (const ItemId item : labelled) {
        audit.drawn.push_back(
            {item, static_cast<double>(some.size()) / static_cast<double>(some.size() + others.size())});
    }
    return true;
}

}  // namespace crowdsage
