#pragma once

// The ordered set behind the item index and the items that an annotator has seen.

#include <algorithm>
#include <crowdsage/core/buffer.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// An ordered set in short sorted blocks. A change touches a few cache lines, where std::set chases a pointer per
/// level, and an element can be found by its rank. What it shows depends on its elements alone, not on its history.
template <class Key>
class SortedSet {
public:
    SortedSet() = default;

    /// A set of keys that are given distinct and in rising order.
    explicit SortedSet(std::span<const Key> sorted) : size_(sorted.size()) {
        while (!sorted.empty()) {
            const auto keys = sorted.first(std::min(sorted.size(), block_limit / 2));
            blocks_.push_back({keys.back(), {keys.begin(), keys.end()}});
            sorted = sorted.subspan(keys.size());
        }
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    [[nodiscard]] bool contains(Key key) const noexcept {
        const std::size_t at = block_of(key);
        return at < blocks_.size() && std::binary_search(blocks_[at].keys.begin(), blocks_[at].keys.end(), key);
    }

    /// Asks for the memory that a new highest key needs, in two steps that are best some time apart.
    void prefetch_last_block() const noexcept { prefetch(blocks_.empty() ? nullptr : &blocks_.back()); }
    void prefetch_last_keys() const noexcept { prefetch(blocks_.empty() ? nullptr : &blocks_.back().keys.back()); }

    /// Adds a key, unless the set has it.
    void insert(Key key) {
        if (blocks_.empty()) {
            blocks_.push_back({key, {}});
        }
        const std::size_t at = std::min(block_of(key), blocks_.size() - 1);
        auto& keys = blocks_[at].keys;
        const auto place = key > blocks_[at].last ? keys.end() : std::lower_bound(keys.begin(), keys.end(), key);
        if (place != keys.end() && *place == key) {
            return;
        }
        keys.insert(place, key);
        blocks_[at].last = keys.back();
        ++size_;
        if (keys.size() >= block_limit) {
            split(at);
        }
    }

    /// Removes a key that the set has.
    void erase(Key key) {
        const auto block = blocks_.begin() + static_cast<std::ptrdiff_t>(block_of(key));
        block->keys.erase(std::lower_bound(block->keys.begin(), block->keys.end(), key));
        --size_;
        if (block->keys.empty()) {
            blocks_.erase(block);
        } else {
            block->last = block->keys.back();
        }
    }

    /// The key with `rank` smaller ones, for a rank below size().
    [[nodiscard]] Key at_rank(std::size_t rank) const noexcept {
        auto block = blocks_.begin();
        for (; rank >= block->keys.size(); ++block) {
            rank -= block->keys.size();
        }
        return block->keys[rank];
    }

    /// Calls visit(key) for the keys from `first` upwards, until it returns false. Returns whether it never did.
    template <class Visit>
    bool visit_from(Key first, const Visit& visit) const {
        for (std::size_t at = block_of(first); at < blocks_.size(); ++at) {
            const auto& keys = blocks_[at].keys;
            if (!std::all_of(std::lower_bound(keys.begin(), keys.end(), first), keys.end(), visit)) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] std::vector<Key> to_vector() const {
        std::vector<Key> all;
        all.reserve(size_);
        for (const Block& block : blocks_) {
            all.insert(all.end(), block.keys.begin(), block.keys.end());
        }
        return all;
    }

private:
    static constexpr std::size_t block_limit = 2048 / sizeof(Key);

    struct Block {
        Key last;
        std::vector<Key> keys;
    };

    /// The first block that reaches the key.
    [[nodiscard]] std::size_t block_of(Key key) const noexcept {
        const auto below = [key](const Block& block) { return block.last < key; };
        return static_cast<std::size_t>(std::partition_point(blocks_.begin(), blocks_.end(), below) - blocks_.begin());
    }

    void split(std::size_t at) {
        auto& keys = blocks_[at].keys;
        Block upper{keys.back(), {keys.begin() + block_limit / 2, keys.end()}};
        keys.resize(block_limit / 2);
        blocks_[at].last = keys.back();
        blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(at + 1), std::move(upper));
    }

    std::vector<Block> blocks_;
    std::size_t size_ = 0;
};

}  // namespace crowdsage::detail
