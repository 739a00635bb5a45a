#pragma once

// The index that tasks and sessions search. A bucket lists the items that want votes and are likely to be of one
// class, or have one validated group.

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
using BucketKey = std::uint64_t;

/// Probabilities are rounded to this many steps, so that most refits leave most items where they are.
inline constexpr double probability_levels = 64;

[[nodiscard]] inline std::uint8_t probability_level(double probability) noexcept {
    return static_cast<std::uint8_t>(probability_levels * (1 - std::clamp(probability, 0.0, 1.0)));
}
[[nodiscard]] inline BucketKey bucket_key(std::uint8_t level, ItemId item = {}, std::uint8_t priority = 0) noexcept {
    return (BucketKey{max_priority - priority} << 40U) | (BucketKey{level} << 32U) | index(item);
}
[[nodiscard]] inline BucketKey next_level(BucketKey key) noexcept {
    return ((key >> 32U) + 1) << 32U;
}
[[nodiscard]] inline ItemId item_in_key(BucketKey key) noexcept {
    return static_cast<ItemId>(static_cast<std::uint32_t>(key));
}

/// Where one item stands in the index.
struct IndexEntry {
    static constexpr std::size_t max_classes = 3;  // Each one more is another bucket to update after a vote.

    std::array<ClassId, max_classes> labels{};
    std::array<std::uint8_t, max_classes> levels{};
    std::uint8_t classes = 0;
    Demand demand = Demand::none;
    /// Anyone may take the item, since training cannot help.
    bool waived = false;
    std::uint8_t group_level = 0;
    GroupId group = no_group;
    std::uint8_t priority = 0;
    /// The item's level among the ranked items, if it is one.
    std::optional<std::uint8_t> rank{};

    /// Calls act(bucket, key) for each of the buckets that list the item under a key.
    void for_keys(ItemId item, auto& buckets, const auto& act) const {
        for (std::size_t i = 0; i < classes; ++i) {
            act(buckets.by_class[index(labels[i])], bucket_key(levels[i], item, priority));
        }
        if (group != no_group) {
            act(buckets.by_group[index(group)], bucket_key(group_level, item, priority));
        }
        if (rank) {
            act(buckets.ranked, bucket_key(*rank, item, priority));
        }
    }

    friend bool operator==(const IndexEntry&, const IndexEntry&) = default;
};

/// An item is listed under its likeliest class, and under the next two unless they are remote. In the bucket of its
/// validated group, the items without a leading class come first.
template <class Scalar>
IndexEntry index_entry(Demand demand, bool waived, const DistributionView<Scalar>& posterior, GroupId group) {
    constexpr Scalar remote = 0.0625;  // Knowing a class this unlikely adds too little to anyone's success.
    std::array<ClassProbability<Scalar>, IndexEntry::max_classes> best{};
    const auto listed = posterior.listed();
    const auto end = std::partial_sort_copy(listed.begin(), listed.end(), best.begin(), best.end(), likelier);
    IndexEntry place{.demand = demand,
                     .waived = waived,
                     .group_level = group != no_group ? probability_level(1 - best[0].probability) : std::uint8_t{0},
                     .group = group};
    for (auto entry = best.begin(); entry != end && (entry == best.begin() || entry->probability >= remote); ++entry) {
        place.labels[place.classes] = entry->label;
        place.levels[place.classes++] = probability_level(entry->probability);
    }
    return place;
}

/// The items of one Demand.
struct Buckets {
    SortedSet<ItemId> all;
    SortedSet<ItemId> waived;
    std::vector<SortedSet<BucketKey>> by_class;
    std::vector<SortedSet<BucketKey>> by_group;
    /// The items with a priority, and under a budget all that are not stalled, by what a vote on them is worth.
    SortedSet<BucketKey> ranked;

    [[nodiscard]] const SortedSet<BucketKey>& operator[](Taxon taxon) const {
        return taxon.is_class() ? by_class[index(taxon.label())] : by_group[index(taxon.group())];
    }
};

/// Finds the items that want votes by their likely classes. It is derived from the campaign's state, so is not saved.
class ItemIndex {
public:
    [[nodiscard]] const Buckets& operator[](Demand demand) const { return buckets_.at(position(demand)); }
    [[nodiscard]] Demand demand(ItemId item) const noexcept { return places_[index(item)].demand; }
    /// The number of items that want votes.
    [[nodiscard]] std::size_t size() const noexcept { return buckets_[0].all.size() + buckets_[1].all.size(); }

    void grow(const Sizes& to, std::size_t groups) {
        places_.resize(to.items);
        for (Buckets& buckets : buckets_) {
            buckets.by_class.resize(to.classes);
            buckets.by_group.resize(groups);
        }
    }

    /// Moves each of the items to place_of(item).
    template <class PlaceOf>
    void update(std::span<const ItemId> items, const PlaceOf& place_of) {
        constexpr std::size_t many = 1024;  // For fewer, moving each is quicker than sorting all buckets afresh.
        const bool most = items.size() > many && items.size() > places_.size() / 2;
        for (const ItemId item : items) {
            const IndexEntry to = place_of(item);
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

    void move(ItemId item, const IndexEntry& from, const IndexEntry& to) {
        const bool same_lists = from.demand == to.demand && from.waived == to.waived;
        const auto for_entries = [&](const IndexEntry& place, const auto& act) {
            if (place.demand == Demand::none) {
                return;
            }
            Buckets& buckets = buckets_[position(place.demand)];
            if (!same_lists) {
                act(buckets.all, item);
            }
            if (!same_lists && place.waived) {
                act(buckets.waived, item);
            }
            place.for_keys(item, buckets, act);
        };
        for_entries(from, [](auto& set, auto key) { set.erase(key); });
        for_entries(to, [](auto& set, auto key) { set.insert(key); });
    }

    void rebuild(Demand demand) {
        Buckets& buckets = buckets_[position(demand)];
        std::vector<ItemId> all;
        std::vector<ItemId> waived;
        using Keys = std::vector<BucketKey>;
        struct {
            std::vector<Keys> by_class, by_group;
            Keys ranked;
        } lists{std::vector<Keys>(buckets.by_class.size()), std::vector<Keys>(buckets.by_group.size()), {}};
        for (std::uint32_t id = 0; id < places_.size(); ++id) {
            const IndexEntry& place = places_[id];
            if (place.demand != demand) {
                continue;
            }
            all.push_back(ItemId{id});
            if (place.waived) {
                waived.push_back(ItemId{id});
            }
            place.for_keys(ItemId{id}, lists, [](Keys& keys, BucketKey key) { keys.push_back(key); });
        }
        buckets.all = SortedSet<ItemId>(all);
        buckets.waived = SortedSet<ItemId>(waived);
        const auto sorted_set = [](std::vector<BucketKey>& keys) {
            std::sort(keys.begin(), keys.end());
            return SortedSet<BucketKey>(keys);
        };
        std::ranges::transform(lists.by_class, buckets.by_class.begin(), sorted_set);
        std::ranges::transform(lists.by_group, buckets.by_group.begin(), sorted_set);
        buckets.ranked = sorted_set(lists.ranked);
    }

    Buffer<IndexEntry> places_;
    std::array<Buckets, 2> buckets_;
};

}  // namespace crowdsage::detail
