#pragma once

// The index that tasks and sessions search. A shelf lists the items that want votes and are likely to be of one class,
// or have one validated group.

#include <algorithm>
#include <array>
#include <crowdsage/campaign/detail/state/sorted_set.hpp>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Whether an item wants votes, and whether it can take another lease.
enum class Demand : std::uint8_t { available, leased_out, none };

/// An item, its priority and a level, packed so that the highest priority sorts first, and then the lowest level.
using ShelfKey = std::uint64_t;

/// Probabilities are rounded to this many steps, so that most refits leave most items where they are.
inline constexpr double shelf_levels = 64;

[[nodiscard]] inline std::uint8_t shelf_level(double probability) noexcept {
    return static_cast<std::uint8_t>(shelf_levels * (1 - std::clamp(probability, 0.0, 1.0)));
}
[[nodiscard]] inline ShelfKey shelf_key(std::uint8_t level, ItemId item = {}, std::uint8_t priority = 0) noexcept {
    return (ShelfKey{max_priority - priority} << 40U) | (ShelfKey{level} << 32U) | index(item);
}
[[nodiscard]] inline ShelfKey next_level(ShelfKey key) noexcept {
    return ((key >> 32U) + 1) << 32U;
}
[[nodiscard]] inline ItemId shelved_item(ShelfKey key) noexcept {
    return static_cast<ItemId>(static_cast<std::uint32_t>(key));
}

/// Where one item stands in the index.
struct Shelving {
    static constexpr std::size_t max_classes = 3;  // Each one more is another shelf to update after a vote.

    std::array<ClassId, max_classes> labels{};
    std::array<std::uint8_t, max_classes> levels{};
    std::uint8_t classes = 0;
    Demand demand = Demand::none;
    /// Anyone may take it, since training cannot help.
    bool waived = false;
    std::uint8_t group_level = 0;
    GroupId group = no_group;
    std::uint8_t priority = 0;
    /// Its level among the ranked items, if it is one.
    std::optional<std::uint8_t> rank{};

    /// Calls act(shelf, key) for each shelf of `shelves` that has the item by a key.
    void for_keys(ItemId item, auto& shelves, const auto& act) const {
        for (std::size_t i = 0; i < classes; ++i) {
            act(shelves.by_class[index(labels[i])], shelf_key(levels[i], item, priority));
        }
        if (group != no_group) {
            act(shelves.by_group[index(group)], shelf_key(group_level, item, priority));
        }
        if (rank) {
            act(shelves.ranked, shelf_key(*rank, item, priority));
        }
    }

    friend bool operator==(const Shelving&, const Shelving&) = default;
};

/// An item stands under its likeliest class, and under the next two unless they are remote. Under its validated
/// group, those come first that no one class leads to.
template <class Scalar>
Shelving shelving_of(Demand demand, bool waived, const DistributionView<Scalar>& posterior, GroupId group) {
    constexpr Scalar remote = 0.0625;  // Knowing a class this unlikely adds too little to anyone's success.
    std::array<ClassProbability<Scalar>, Shelving::max_classes> best{};
    const auto listed = posterior.listed();
    const auto end = std::partial_sort_copy(listed.begin(), listed.end(), best.begin(), best.end(), likelier);
    Shelving shelving{.demand = demand,
                      .waived = waived,
                      .group_level = group != no_group ? shelf_level(1 - best[0].probability) : std::uint8_t{0},
                      .group = group};
    for (auto entry = best.begin(); entry != end && (entry == best.begin() || entry->probability >= remote); ++entry) {
        shelving.labels[shelving.classes] = entry->label;
        shelving.levels[shelving.classes++] = shelf_level(entry->probability);
    }
    return shelving;
}

/// The items of one Demand.
struct Shelves {
    SortedSet<ItemId> all;
    SortedSet<ItemId> waived;
    std::vector<SortedSet<ShelfKey>> by_class;
    std::vector<SortedSet<ShelfKey>> by_group;
    /// By what a vote on them is worth: those with a priority, and under a budget all that are not stalled.
    SortedSet<ShelfKey> ranked;

    [[nodiscard]] const SortedSet<ShelfKey>& operator[](Taxon taxon) const {
        return taxon.is_class() ? by_class[index(taxon.label())] : by_group[index(taxon.group())];
    }
};

/// Finds the items that want votes by their likely classes. It is derived from the campaign's state, so is not saved.
class ItemIndex {
public:
    [[nodiscard]] const Shelves& operator[](Demand demand) const { return shelves_.at(position(demand)); }
    [[nodiscard]] Demand demand(ItemId item) const noexcept { return places_[index(item)].demand; }
    /// The number of items that want votes.
    [[nodiscard]] std::size_t size() const noexcept { return shelves_[0].all.size() + shelves_[1].all.size(); }

    void grow(const Sizes& to, std::size_t groups) {
        places_.resize(to.items);
        for (Shelves& shelves : shelves_) {
            shelves.by_class.resize(to.classes);
            shelves.by_group.resize(groups);
        }
    }

    /// Moves each of the items to place_of(item).
    template <class PlaceOf>
    void update(std::span<const ItemId> items, const PlaceOf& place_of) {
        constexpr std::size_t many = 1024;  // For fewer, moving each is quicker than sorting all the shelves afresh.
        const bool most = items.size() > many && items.size() > places_.size() / 2;
        for (const ItemId item : items) {
            const Shelving to = place_of(item);
            if (!most && to != places_[index(item)]) {
                move(item, places_[index(item)], to);
            }
            places_[index(item)] = to;
        }
        if (most) {
            rebuild(Demand::available);
            rebuild(Demand::leased_out);
        }
    }

private:
    [[nodiscard]] static std::size_t position(Demand demand) noexcept { return static_cast<std::size_t>(demand); }

    void move(ItemId item, const Shelving& from, const Shelving& to) {
        const bool same_lists = from.demand == to.demand && from.waived == to.waived;
        const auto for_entries = [&](const Shelving& place, const auto& act) {
            if (place.demand == Demand::none) {
                return;
            }
            Shelves& shelves = shelves_[position(place.demand)];
            if (!same_lists) {
                act(shelves.all, item);
            }
            if (!same_lists && place.waived) {
                act(shelves.waived, item);
            }
            place.for_keys(item, shelves, act);
        };
        for_entries(from, [](auto& set, auto key) { set.erase(key); });
        for_entries(to, [](auto& set, auto key) { set.insert(key); });
    }

    void rebuild(Demand demand) {
        Shelves& shelves = shelves_[position(demand)];
        std::vector<ItemId> all;
        std::vector<ItemId> waived;
        using Keys = std::vector<ShelfKey>;
        struct {
            std::vector<Keys> by_class, by_group;
            Keys ranked;
        } lists{std::vector<Keys>(shelves.by_class.size()), std::vector<Keys>(shelves.by_group.size()), {}};
        for (std::uint32_t id = 0; id < places_.size(); ++id) {
            const Shelving& place = places_[id];
            if (place.demand != demand) {
                continue;
            }
            all.push_back(ItemId{id});
            if (place.waived) {
                waived.push_back(ItemId{id});
            }
            place.for_keys(ItemId{id}, lists, [](Keys& keys, ShelfKey key) { keys.push_back(key); });
        }
        shelves.all = SortedSet<ItemId>(all);
        shelves.waived = SortedSet<ItemId>(waived);
        const auto shelve = [](std::vector<ShelfKey>& keys) {
            std::sort(keys.begin(), keys.end());
            return SortedSet<ShelfKey>(keys);
        };
        std::ranges::transform(lists.by_class, shelves.by_class.begin(), shelve);
        std::ranges::transform(lists.by_group, shelves.by_group.begin(), shelve);
        shelves.ranked = shelve(lists.ranked);
    }

    Buffer<Shelving> places_;
    std::array<Shelves, 2> shelves_;
};

}  // namespace crowdsage::detail
