#pragma once

// Turns the names in files into the library's ids. Each thread gives provisional keys to the names that it meets;
// then all names are sorted, so that a name's id depends on neither the order of rows nor the number of threads.

#include <tsl/robin_map.h>

#include <bit>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/parallel.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/text/cells.hpp"

namespace support {

/// Stands for a name within one NameCollector: the number itself if it is small, else text_key plus an index.
using Key = std::uint32_t;
inline constexpr Key text_key = Key{1} << 31U;
inline constexpr Key no_key = ~Key{0};

/// The value of a name that is a number of up to 8 digits with no leading zero, or else no_key.
[[nodiscard]] constexpr Key small_number(std::string_view name) noexcept {
    Key value = name.empty() || name.size() > 8 || (name[0] == '0' && name.size() > 1) ? no_key : 0;
    for (std::size_t i = 0; i < name.size() && value != no_key; ++i) {
        value = is_digit(name[i]) ? value * 10 + static_cast<Key>(name[i] - '0') : no_key;
    }
    return value;
}

/// Compares runs of digits by length first, so that "img9" comes before "img10".
[[nodiscard]] bool natural_less(std::string_view a, std::string_view b) noexcept;

/// Strings or spans, stored end to end.
template <class View>
class FlatList {
public:
    [[nodiscard]] std::size_t size() const noexcept { return starts_.size() - 1; }
    [[nodiscard]] View operator[](std::size_t i) const noexcept {
        return View(values_.data() + starts_[i], starts_[i + 1] - starts_[i]);
    }
    void push_back(View view) {
        values_.insert(values_.end(), view.begin(), view.end());
        starts_.push_back(values_.size());
    }

private:
    std::vector<typename View::value_type> values_;
    std::vector<std::size_t> starts_{0};
};

/// The names of one kind, by id: small numbers in rising order, then the others in natural order.
struct Names {
    std::vector<Key> numbers;
    FlatList<std::string_view> texts;

    [[nodiscard]] std::size_t size() const noexcept { return numbers.size() + texts.size(); }
    [[nodiscard]] std::string operator[](std::size_t id) const {
        return id < numbers.size() ? std::to_string(numbers[id]) : std::string(texts[id - numbers.size()]);
    }
    [[nodiscard]] std::string operator[](crowdsage::Identifier auto id) const { return (*this)[crowdsage::index(id)]; }
    [[nodiscard]] std::optional<Key> find(std::string_view name) const;
    /// How many come before a name, which need not be one of them.
    [[nodiscard]] Key count_before(std::string_view name) const;

    /// Appends a name, which must sort after all the others.
    void push_back(std::string_view name) {
        small_number(name) == no_key ? texts.push_back(name) : numbers.push_back(small_number(name));
    }
};

/// The names of one kind that one thread has met.
class alignas(64) NameCollector {
public:
    Key add(std::string_view name) {
        const Key number = small_number(name);
        if (number == no_key) {
            return last_ != no_key && (*texts_)[last_ - text_key] == name ? last_ : add_text(name);
        }
        return add_number(number);
    }

    [[nodiscard]] bool has_text(std::string_view name) const { return index_.find(name) != index_.end(); }

    /// In place of any add(): takes names that all differ, and returns their keys.
    std::vector<Key> start_with(Names names);

    [[nodiscard]] std::string name(Key key) const {
        return key < text_key ? std::to_string(key) : std::string((*texts_)[key - text_key]);
    }

private:
    friend class Numbering;

    using Texts = FlatList<std::string_view>;

    /// The hash and the equality that let a map from indexes into the texts, to their keys, be searched by text.
    template <bool is_hash>
    struct ByText {
        using is_transparent = void;
        const Texts* texts;
        [[nodiscard]] std::string_view text(Key index) const noexcept { return (*texts)[index]; }
        [[nodiscard]] static std::string_view text(std::string_view text) noexcept { return text; }
        std::size_t operator()(auto entry) const noexcept { return std::hash<std::string_view>()(text(entry)); }
        bool operator()(auto a, auto b) const noexcept { return text(a) == text(b); }
    };
    using Index =
        tsl::robin_map<Key, Key, ByText<true>, ByText<false>, std::allocator<std::pair<Key, Key>>, /*StoreHash=*/true>;

    Key add_number(Key number) {
        if (number / 64 >= seen_.size()) {
            seen_.resize(number / 64 + 1);
        }
        seen_[number / 64] |= std::uint64_t{1} << (number % 64);
        return number;
    }
    Key add_text(std::string_view name);

    std::vector<std::uint64_t> seen_;  // A bit for each small number.
    std::unique_ptr<Texts> texts_ = std::make_unique<Texts>();
    Index index_{0, ByText<true>{texts_.get()}, ByText<false>{texts_.get()}};
    Key last_ = no_key;
};

/// Gives every collected name its id.
class Numbering {
public:
    /// Puts the names, in the order of their ids, in `names`.
    Numbering(std::vector<NameCollector> collectors, const crowdsage::Parallel& parallel, Names& names);

    [[nodiscard]] Key id(std::size_t collector, Key key) const noexcept {
        if (key == no_key) {
            return no_key;
        }
        const Key own = key >= text_key ? text_ids_[collector][key - text_key] : id_of_number(key);
        return changed_.empty() ? own : changed_[own];
    }

    /// Takes another id for each, which id() gives from then on.
    void change_ids(std::vector<Key> ids) { changed_ = std::move(ids); }

private:
    [[nodiscard]] Key id_of_number(Key number) const noexcept {
        const Word& word = words_[number / 64];
        const std::uint64_t unseen = ~word.seen & ((std::uint64_t{1} << (number % 64)) - 1);
        return word.first_id + number % 64 - (unseen == 0 ? 0 : static_cast<Key>(std::popcount(unseen)));
    }

    /// 64 consecutive small numbers.
    struct Word {
        std::uint64_t seen = 0;
        Key first_id = 0;
    };

    void number_texts(const std::vector<NameCollector>& collectors, const crowdsage::Parallel& parallel, Names& names);

    std::vector<Word> words_;
    std::vector<std::vector<Key>> text_ids_;
    std::vector<Key> changed_;
};

}  // namespace support
