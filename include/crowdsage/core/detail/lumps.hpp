#pragma once

// How a group gets a probability without listing its classes.

#include <algorithm>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Divides the classes that an item does not list into lumps, by some "opened" groups. Each class is in the lump of the
/// deepest opened group that contains it, or else in the last lump. The time does not depend on the size of a group.
///
/// The listed classes and then the lumps have "slots", which count from 0. A lump comes before those that enclose it.
class Lumps {
public:
    /// Forgets all opened groups, and borrows the taxonomy.
    void start(const Taxonomy& taxonomy) {
        taxonomy_ = &taxonomy;
        keys_.clear();
    }

    /// Gives a group a lump of its own. no_group, or a group that is open already, changes nothing.
    void open(GroupId group) {
        if (group == no_group || find(group) < keys_.size()) {
            return;
        }
        const std::uint64_t key = key_of(group);
        keys_.push_back(key);
        for (auto place = keys_.end() - 1; place != keys_.begin() && *(place - 1) > key; --place) {
            std::iter_swap(place, place - 1);
        }
    }

    /// Numbers the slots. Call divide() after the last open(), and before any of the members below.
    void divide(std::span<const ClassId> listed, std::size_t classes) {
        first_ = listed.size();
        above_.resize(first_ + keys_.size() + 1);
        for (std::size_t slot = 0; slot < last(); ++slot) {
            above_[slot] = keys_.empty()
                               ? first_
                               : holding(taxonomy_->parent(slot < first_ ? Taxon(listed[slot]) : Taxon(group(slot))));
        }
        above_.back() = above_.size();
        split([this](GroupId whole) { return static_cast<double>(taxonomy_->size(whole)); },
              [](std::size_t /*slot*/) { return 1.0; }, static_cast<double>(classes), sizes_);
    }

    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return *taxonomy_; }
    /// The slots of the first lump and of the last.
    [[nodiscard]] std::size_t first() const noexcept { return first_; }
    [[nodiscard]] std::size_t last() const noexcept { return above_.size() - 1; }

    /// The group of a lump; no_group for the last.
    [[nodiscard]] GroupId group(std::size_t slot) const noexcept {
        return slot < last() ? static_cast<GroupId>(static_cast<std::uint32_t>(keys_[slot - first_])) : no_group;
    }
    /// The number of classes in each lump, from the first on. A lump may be empty.
    [[nodiscard]] std::span<const double> sizes() const noexcept { return sizes_; }
    /// The number of classes in any slot.
    [[nodiscard]] double size(std::size_t slot) const noexcept { return slot < first_ ? 1 : sizes_[slot - first_]; }

    /// The nearest lump that encloses a slot other than the last.
    [[nodiscard]] std::size_t above(std::size_t slot) const noexcept { return above_[slot]; }

    /// Whether a slot's classes are in the group of this lump.
    [[nodiscard]] bool covers(std::size_t lump, std::size_t slot) const noexcept {
        while (slot < lump) {
            slot = above_[slot];
        }
        return slot == lump;
    }

    /// The lump of the deepest opened group that is or contains this one.
    [[nodiscard]] std::size_t holding(GroupId inner) const {
        for (; inner != no_group; inner = taxonomy_->parent(inner)) {
            if (const std::size_t place = find(inner); place < keys_.size()) {
                return first_ + place;
            }
        }
        return last();
    }

    /// Sums a quantity over each lump's classes, from the first lump on, given its sum over a whole group, its value
    /// for a listed slot, and its sum over all classes.
    template <class OfGroup, class OfListed>
    void split(const OfGroup& of_group, const OfListed& of_listed, double all, std::vector<double>& sums) const {
        sums.resize(keys_.size() + 1);
        sums.back() = all;
        for (std::size_t slot = last(); slot-- > first_;) {
            sums[slot - first_] = of_group(group(slot));
            sums[above_[slot] - first_] -= sums[slot - first_];
        }
        for (std::size_t slot = 0; slot < first_; ++slot) {
            sums[above_[slot] - first_] -= of_listed(slot);
        }
        for (double& sum : sums) {
            sum = std::max(sum, 0.0);
        }
    }

private:
    /// Sorts by rank, which puts inner groups first.
    [[nodiscard]] std::uint64_t key_of(GroupId group) const {
        return (std::uint64_t{taxonomy_->rank(group)} << 32U) | index(group);
    }

    /// The group's place among the keys, or their number. Most items have a few, and those are read without a branch.
    [[nodiscard]] std::size_t find(GroupId group) const {
        constexpr std::size_t few = 16;
        std::size_t found = keys_.size();
        if (keys_.size() > few) {
            const auto place = std::lower_bound(keys_.begin(), keys_.end(), key_of(group));
            return place != keys_.end() && *place == key_of(group) ? static_cast<std::size_t>(place - keys_.begin())
                                                                   : found;
        }
        for (std::size_t place = 0; place < keys_.size(); ++place) {
            found = static_cast<std::uint32_t>(keys_[place]) == index(group) ? place : found;
        }
        return found;
    }

    const Taxonomy* taxonomy_ = nullptr;
    std::vector<std::uint64_t> keys_;  // Rising, and one for each lump but the last.
    std::size_t first_ = 0;
    std::vector<std::size_t> above_{1};  // By slot.
    std::vector<double> sizes_;          // By lump.
};

}  // namespace crowdsage::detail
