#pragma once

// Recovers how an audit was drawn from its chances alone: "The draw" in docs/model.md.
//
// The items stand in order of probability. A round draws evenly from its frame, which is the first so many that no
// earlier round has drawn. A round may also draw evenly, with another chance, from all the others. n items with the
// chance c come from n / c items, which gives the frame back.

#include <algorithm>
#include <cmath>
#include <crowdsage/audit/audit.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail::audit {

/// More different chances than this did not come from draw_audit().
inline constexpr std::size_t most_draws = 200;

/// Items that were drawn with one chance.
struct Draw {
    double chance = 0;
    std::vector<ItemId> items{};
    /// Rows that have been lost. A chance that was rounded looks the same.
    std::size_t lost = 0;

    [[nodiscard]] double drawn_from() const {
        return items.empty() ? 0 : static_cast<double>(items.size() + lost) / chance;
    }

    /// A draw is from a whole number of items, so it lacks the fewest rows that would make that so.
    void count_lost() {
        constexpr double digits = 3e-5;  // Chances may be rounded, or nudged apart, by so much.
        while (lost < items.size() && std::abs(drawn_from() - std::round(drawn_from())) > digits * drawn_from()) {
            ++lost;
        }
    }
};

struct Round {
    Draw frame;
    Draw rest{};
    std::size_t end = 0;    ///< The position after the frame's last.
    bool complete = false;  ///< Every item had a chance.
};

/// The order of a borrowed audit's items, and its rounds.
class Rounds {
public:
    static constexpr std::uint32_t unranked = ~std::uint32_t{0};

    const Audit& audit;
    std::vector<ItemId> order;             ///< The surest first, without removed and hand-picked items.
    std::vector<std::uint32_t> positions;  ///< By item.
    std::vector<std::uint32_t> drawn_in;   ///< By position: the round's number from 1, or 0.
    std::vector<Round> all;
    std::size_t labelled = 0;  ///< The positions before this have a label.

    explicit Rounds(const Audit& given) : audit(given), positions(given.items.size(), unranked) {
        rank();
        for (std::vector<Draw> draws = by_chance(); !draws.empty();) {
            take_round(draws);
        }
    }

    [[nodiscard]] std::size_t position(ItemId item) const { return positions[index(item)]; }
    [[nodiscard]] const AuditItem& item_at(std::size_t place) const { return audit.items[index(order[place])]; }

    /// The items between two positions that no round has drawn.
    [[nodiscard]] std::size_t undrawn(std::size_t begin, std::size_t end) const {
        const auto is_between = [&](std::size_t place) { return place >= begin && place < end; };
        return end - begin - static_cast<std::size_t>(std::ranges::count_if(taken_, is_between));
    }

    /// Whether a round gave every item a chance, and has an expert's class. One that nobody has started on is ignored.
    [[nodiscard]] bool serves_counts(const Round& round) const {
        const auto named = [&](ItemId item) {
            return audit.items[index(item)].has_class && !audit.items[index(item)].removed;
        };
        return round.complete &&
               (std::ranges::any_of(round.frame.items, named) || std::ranges::any_of(round.rest.items, named));
    }

private:
    void rank() {
        std::vector<bool> drawn(audit.items.size());
        for (const auto& [item, chance] : audit.drawn) {
            check_id("a drawn item", item, audit.items.size());
            check_range("a drawn item's chance", chance, 1e-12, 1);
            if (drawn[index(item)]) {
                fail("item ", item, " is drawn twice; each may be in an audit once");
            }
            drawn[index(item)] = true;
        }
        std::vector<std::pair<float, ItemId>> keys;
        for (std::uint32_t id = 0; id < audit.items.size(); ++id) {
            const AuditItem& item = audit.items[id];
            check_probability("an audited item's probability", item.probability);
            const bool picked = item.verdict != Verdict::none && !drawn[id];
            if (!item.removed && !picked) {
                keys.emplace_back(item.label != no_class ? -item.probability : 1, ItemId{id});
                labelled += item.label != no_class ? 1 : 0;
            }
        }
        std::ranges::sort(keys);
        for (const auto& [key, item] : keys) {
            positions[index(item)] = static_cast<std::uint32_t>(order.size());
            order.push_back(item);
        }
        drawn_in.resize(order.size());
    }

    /// The draws, in the order of their first items.
    [[nodiscard]] std::vector<Draw> by_chance() const {
        std::vector<Draw> draws;
        for (const auto& [item, chance] : audit.drawn) {
            const auto found = std::ranges::find(draws, chance, &Draw::chance);
            (found != draws.end() ? *found : draws.emplace_back(Draw{chance})).items.push_back(item);
            check_range("the number of different chances in an audit", draws.size(), 0, most_draws);
        }
        std::ranges::for_each(draws, &Draw::count_lost);
        return draws;
    }

    /// The position after the first `count` undrawn items.
    [[nodiscard]] std::size_t end_after(double count) const {
        std::size_t end = 0;
        for (auto left = std::llround(count); left > 0 && end < order.size(); ++end) {
            left -= drawn_in[end] == 0 ? 1 : 0;
        }
        return end;
    }

    [[nodiscard]] bool lies_beyond(const Draw& rest, const Draw& frame) const {
        const std::size_t end = end_after(frame.drawn_from());
        const auto beyond = std::ranges::count_if(rest.items, [&](ItemId item) { return position(item) >= end; });
        return 2 * beyond > std::ssize(rest.items);
    }

    /// Takes the first draw out, and its partner if it has one.
    void take_round(std::vector<Draw>& draws) {
        constexpr double slack = 0.02;  // A few items may have been added since, and any number picked or removed.
        const auto available = static_cast<double>(undrawn(0, order.size()));
        const auto is_all = [&](double count) {
            return count >= (1 - slack) * available &&
                   count <= (1 + slack) * available + static_cast<double>(positions.size() - order.size());
        };
        Round round{std::move(draws.front())};
        draws.erase(draws.begin());
        const auto partner = std::ranges::find_if(draws, [&](const Draw& other) {
            return is_all(round.frame.drawn_from() + other.drawn_from()) &&
                   (lies_beyond(other, round.frame) || lies_beyond(round.frame, other));
        });
        if (partner != draws.end()) {
            round.rest = std::move(*partner);
            draws.erase(partner);
            if (!lies_beyond(round.rest, round.frame)) {
                std::swap(round.frame, round.rest);
            }
        }
        round.end = end_after(round.frame.drawn_from());
        round.complete =
            is_all(round.frame.drawn_from() + round.rest.drawn_from()) && round.frame.lost + round.rest.lost == 0;
        for (const Draw* draw : {&round.frame, &round.rest}) {
            for (const ItemId item : draw->items) {
                if (position(item) != unranked) {
                    drawn_in[taken_.emplace_back(position(item))] = static_cast<std::uint32_t>(all.size() + 1);
                }
            }
        }
        all.push_back(std::move(round));
    }

    std::vector<std::size_t> taken_;  // The positions of the drawn items.
};

/// What the rounds whose frames reach a position have found before it, as if they were one even draw.
struct PooledDraw {
    double chance = 0;
    /// Drawn items that have left their frame. Each stands for others that have entered it, and so counts as wrong.
    std::size_t displaced = 0;
    /// The displaced items whose rows are lost, so that they may be among the claimed labels.
    std::size_t lost = 0;
    /// The rising positions of the drawn items that no expert has found right.
    std::vector<std::size_t> failures{};
    std::size_t last = 0;  ///< The last drawn position.

    PooledDraw(const Rounds& rounds, std::size_t count, std::size_t end) {
        for (const Round& round : std::span(rounds.all).first(count)) {
            if (round.end < end) {
                continue;
            }
            chance += (1 - chance) * round.frame.chance;
            lost += round.frame.lost;
            displaced += round.frame.lost;
            for (const ItemId item : round.frame.items) {
                const std::size_t position = rounds.position(item);
                displaced += position >= round.end ? 1 : 0;
                last = position < round.end ? std::max(last, position) : last;
                if (position < end && rounds.item_at(position).verdict != Verdict::right) {
                    failures.push_back(position);
                }
            }
        }
        std::ranges::sort(failures);
    }
};

}  // namespace crowdsage::detail::audit
