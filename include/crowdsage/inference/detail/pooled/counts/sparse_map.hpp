#pragma once

#include <algorithm>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// A small hash table for sparse counts. The standard one allocates each entry, which takes several times as long.
namespace crowdsage::detail::pooled {

/// A true class and the class that it was taken for.
struct Mistake {
    ClassId truth{};
    ClassId answer{};

    friend bool operator==(const Mistake&, const Mistake&) = default;
};

[[nodiscard]] inline std::uint64_t bits_of(ClassId key) noexcept {
    return index(key);
}
[[nodiscard]] inline std::uint64_t bits_of(Mistake key) noexcept {
    return bits_of(key.answer) << 32U ^ bits_of(key.truth);
}

/// An element of a list, or past its end an empty one.
template <class Element>
[[nodiscard]] const Element& at_or_empty(const std::vector<Element>& list, std::size_t position) noexcept {
    static const Element empty{};
    return position < list.size() ? list[position] : empty;
}

/// Key is a ClassId or a Mistake. A key that was never added to has the value Value{}.
template <class Key, class Value>
class SparseMap {
public:
    struct Entry {
        Key key{no_class};
        Value value{};
    };

    [[nodiscard]] Value operator[](Key key) const noexcept { return used_ > 0 ? entries_[find(key)].value : Value{}; }

    [[nodiscard]] Value& at(Key key) {
        if (2 * std::size_t{used_} >= entries_.size()) {
            grow();
        }
        Entry& entry = entries_[find(key)];
        used_ += entry.key == key ? 0 : 1;
        entry.key = key;
        return entry.value;
    }

    /// Calls visit(key, value) for each entry, in no particular order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (const Entry& entry : entries_) {
            if (entry.key != Entry{}.key) {
                visit(entry.key, entry.value);
            }
        }
    }

    void operator+=(const SparseMap& more) {
        while (entries_.size() < more.entries_.size()) {  // Or its keys, which come in the order of their hashes, would
            grow();                                       // pile up at the start.
        }
        more.for_each([this](Key key, const Value& value) { at(key) += value; });
    }

    /// Empties the table and keeps its memory.
    void clear() noexcept {
        std::ranges::fill(entries_, Entry{});
        used_ = 0;
    }

    [[nodiscard]] bool empty() const noexcept { return used_ == 0; }

    /// Asks for the memory that the lookups for these classes will read.
    void prefetch(std::span<const ClassId> labels, auto... answer) const noexcept {
        for (const ClassId label : labels.first(empty() ? 0 : labels.size())) {
            detail::prefetch(entries_.data() + home(Key{label, answer...}));
        }
    }

private:
    /// Fibonacci hashing, scaled to the size of the table.
    [[nodiscard]] std::size_t home(Key key) const noexcept {
        return static_cast<std::size_t>((bits_of(key) * 0x9e3779b97f4a7c15ULL >> 32U) * entries_.size() >> 32U);
    }

    /// The key's place, or the free one that it would take.
    [[nodiscard]] std::size_t find(Key key) const noexcept {
        std::size_t place = home(key);
        // One test for both ends, as only a collision is rare enough to predict.
        while (std::min(bits_of(entries_[place].key) ^ bits_of(key),
                        bits_of(entries_[place].key) ^ bits_of(Entry{}.key)) != 0) {
            place = (place + 1) & (entries_.size() - 1);
        }
        return place;
    }

    void grow() {
        const std::size_t size = std::max<std::size_t>(2 * entries_.size(), 4);
        for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(size))) {
            if (entry.key != Entry{}.key) {
                entries_[find(entry.key)] = entry;
            }
        }
    }

    std::vector<Entry> entries_;  // Their number is a power of 2.
    std::uint32_t used_ = 0;
};

}  // namespace crowdsage::detail::pooled
