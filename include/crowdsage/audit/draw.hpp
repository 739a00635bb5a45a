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
    /// The items to draw. With 0 it draws 300 for counts, and for a precision as many as claim_precision() advises.
    std::size_t size = 0;
    /// The precision to be shown. The round is then drawn from the surest items alone.
    std::optional<double> precision{};
    /// Whether counts are wanted beside a precision. Half of the round is then drawn from the other items.
    bool counts = false;
    /// As in claim_precision().
    double confidence = 0.95;
};

namespace detail::audit {

inline constexpr std::size_t usual_size = 300;

/// The frame that adds most to the claim, on average. A round that is too small to add anything is drawn where a larger
/// one would be, so that the next can add to it.
[[nodiscard]] inline std::size_t frame_for_precision(const Audit& audit, const Rounds& rounds, std::size_t size,
                                                     double precision, double confidence) {
    const Planner planner(audit, rounds, precision, confidence);
    const auto claimed = static_cast<double>(best_reach(audit, rounds, precision, confidence).labels);
    const auto gain = [&](const Plan& plan) { return plan.success * (static_cast<double>(plan.labels) - claimed); };
    for (size = std::max<std::size_t>(size, 1); size < rounds.labelled; size *= 2) {
        if (const Plan plan = planner.best(size, gain); plan.labels > 0) {
            return plan.end;
        }
        if (claimed > 0) {
            break;  // Spread thinly, the round takes least from what is claimed.
        }
    }
    return rounds.labelled;
}

/// Appends an even draw of up to `count` undrawn items between two positions.
template <RandomBits Generator>
void draw_evenly(const Audit& audit, const Rounds& rounds, std::size_t begin, std::size_t end, std::size_t count,
                 Generator& generator, std::vector<DrawnItem>& drawn) {
    std::vector<ItemId> items;
    for (std::size_t position = begin; position < end; ++position) {
        items.insert(items.end(), rounds.drawn_in[position] == 0 ? 1 : 0, rounds.order[position]);
    }
    count = std::min(count, items.size());
    double chance = static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(items.size(), 1));
    const auto is_taken = [&](const DrawnItem& earlier) { return std::abs(earlier.chance - chance) < 1e-6 * chance; };
    while (std::ranges::any_of(audit.drawn, is_taken)) {
        chance *= 1 - 1e-5;  // Each round needs a chance of its own.
    }
    for (std::size_t place = 0; place < count; ++place) {
        std::swap(items[place], items[place + uniform_index(generator, items.size() - place)]);
        drawn.push_back({items[place], chance});
    }
}

}  // namespace detail::audit

/// Draws the next round, in the order of the items. Append it to Audit::drawn, and have an expert label each item
/// without seeing its label. An item that has an expert's label, or was drawn before, is not drawn.
template <RandomBits Generator>
[[nodiscard]] std::vector<DrawnItem> draw_audit(const Audit& audit, const AuditOptions& options, Generator& generator) {
    using namespace detail::audit;
    check_aim(options.precision.value_or(0.5), options.confidence);
    const Rounds rounds(audit);
    detail::check_range("the number of rounds in an audit", rounds.all.size() + 1, 0, detail::most_draws / 2);
    const std::size_t all = rounds.order.size();
    const bool counts = options.counts || !options.precision;
    std::size_t size = options.size;
    if (size == 0 && options.precision) {
        size = claim_precision(audit, *options.precision, options.confidence).more_labels * (counts ? 2 : 1);
    }
    size = std::min(size > 0 ? size : usual_size, rounds.undrawn(0, all));
    Division division{0, counts ? 0.5 : 1};
    if (options.precision) {
        division.end =
            frame_for_precision(audit, rounds, counts ? size / 2 : size, *options.precision, options.confidence);
    } else if (size > 1) {
        division = divide_for_counts(audit, rounds);
    }
    // If n / chance is whole only with all n rows, a lost row shows. An earlier frame stays, so that the rounds add up.
    while (!counts && division.end > size && std::ranges::count(rounds.all, division.end, &Round::end) == 0 &&
           size > 0 && std::gcd(size, rounds.undrawn(0, division.end)) > 1 && rounds.undrawn(0, division.end) > size) {
        --division.end;
    }
    // What one part has no room for goes to the other.
    const std::size_t beyond = rounds.undrawn(division.end, all);
    const auto share = static_cast<std::size_t>(std::lround(division.share * static_cast<double>(size)));
    const std::size_t within =
        std::min(std::max(share, size - std::min(size, beyond)), rounds.undrawn(0, division.end));
    std::vector<DrawnItem> drawn;
    draw_evenly(audit, rounds, 0, division.end, within, generator, drawn);
    draw_evenly(audit, rounds, division.end, all, size - within, generator, drawn);
    std::ranges::sort(drawn, {}, &DrawnItem::item);
    return drawn;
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
        labels[item.label] = {labels[item.label].first + 1, labels[item.label].second + 1};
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
        return among_some > 0 && detail::incomplete_beta(among_some, n - among_some + 1, among_all / (n + m)) <
                                     risk / static_cast<double>(labels.size());
    });
}

/// For experts' labels that you drew yourself, evenly from all items with a label. Makes those items the audit's first
/// round and returns true, unless they plainly differ from the others. The audit must have no round yet.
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
    if (differs_plainly(some, others)) {
        return false;
    }
    for (const ItemId item : labelled) {
        audit.drawn.push_back(
            {item, static_cast<double>(some.size()) / static_cast<double>(some.size() + others.size())});
    }
    return true;
}

}  // namespace crowdsage
