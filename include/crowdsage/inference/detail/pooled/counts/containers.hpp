#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// The two containers that hold the counts.
namespace crowdsage::detail::pooled {

/// A list whose copies share all that they do not change, so that an update need not copy a whole model. The elements
/// lie in pages. A page is copied when it is first changed, and takes no room before that. Threads may change different
/// pages at once. The list that a copy was made from must live while the copy changes.
template <class Element, std::size_t PageSize = 64>
class SharedList {
public:
    static constexpr std::size_t page_size = PageSize;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    void grow(std::size_t size) {
        size_ = std::max(size_, size);
        pages_.resize((size_ + PageSize - 1) / PageSize);
    }

    /// An element, or past the end an empty one.
    [[nodiscard]] const Element& operator[](std::size_t position) const noexcept {
        const Page* const page = position < size_ ? pages_[position / PageSize].get() : nullptr;
        return page != nullptr ? (*page)[position % PageSize] : empty_element;
    }

    [[nodiscard]] Element& edit(std::size_t position) {
        std::shared_ptr<Page>& page = pages_[position / PageSize];
        if (page.use_count() != 1) {
            page = page ? std::make_shared<Page>(*page) : std::make_shared<Page>();
        }
        return (*page)[position % PageSize];
    }

    void push_back(const Element& element) {
        grow(size_ + 1);
        edit(size_ - 1) = element;
    }

private:
    using Page = std::array<Element, PageSize>;

    static inline const Element empty_element{};
    std::vector<std::shared_ptr<Page>> pages_;
    std::size_t size_ = 0;
};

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

/// A small hash table for sparse counts. The standard one allocates each entry, which takes several times as long.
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
        // Keys come in the order of their hashes, and would pile up at the start of a smaller table.
        while (entries_.size() < more.entries_.size()) {
            grow();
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

    std::vector<Entry> entries_;  // The size is a power of 2.
    std::uint32_t used_ = 0;
};

}  // namespace crowdsage::detail::pooled
