#include "support/tables/names.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "support/text/messages.hpp"

namespace support {
namespace {

std::size_t digits_at(std::string_view text, std::size_t at) noexcept {
    return static_cast<std::size_t>(std::find_if_not(text.begin() + at, text.end(), is_digit) - text.begin()) - at;
}

/// A name whose place in the order can mostly be told without fetching its text.
struct SortEntry {
    std::array<std::uint64_t, 2> head;
    std::uint32_t collector;
    std::uint32_t index;
};

/// The first 16 bytes of a spelling whose byte order is natural order: each run of digits follows '0' and its length.
std::array<std::uint64_t, 2> sort_head(std::string_view name) noexcept {
    std::array<std::uint64_t, 2> head{};
    std::size_t used = 0;
    const auto put = [&](std::uint64_t byte) {
        if (used < 16) {
            head[used / 8] |= byte << (56 - 8 * (used % 8));
            ++used;
        }
    };
    for (std::size_t at = 0; at < name.size() && used < 16; ++at) {
        if (is_digit(name[at]) && (at == 0 || !is_digit(name[at - 1]))) {
            const std::size_t digits = std::min<std::size_t>(digits_at(name, at), 255);
            put('0');
            put(digits);
            if (digits == 255) {
                break;
            }
        }
        put(static_cast<unsigned char>(name[at]));
    }
    return head;
}

/// How much of the start of `a` is also in `b`, stopping short of a run of digits that may go on.
std::size_t shared_start(std::string_view a, std::string_view b) noexcept {
    auto size = static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
    while (size > 0 && is_digit(a[size - 1])) {
        --size;
    }
    return size;
}

}  // namespace

bool natural_less(std::string_view a, std::string_view b) noexcept {
    const std::size_t start = shared_start(a, b);
    const std::size_t in_a = digits_at(a, start);
    const std::size_t in_b = digits_at(b, start);
    return in_a != in_b && in_a > 0 && in_b > 0 ? in_a < in_b : a.substr(start) < b.substr(start);
}

Key Names::count_before(std::string_view name) const {
    const Key number = small_number(name);
    const auto is_before = [&](std::size_t id) {
        return id < numbers.size() ? numbers[id] < number
                                   : number == no_key && natural_less(texts[id - numbers.size()], name);
    };
    const auto ids = std::views::iota(Key{0}, static_cast<Key>(size()));
    return static_cast<Key>(std::ranges::partition_point(ids, is_before) - ids.begin());
}

std::optional<Key> Names::find(std::string_view name) const {
    const Key id = count_before(name);
    return id < size() && (*this)[id] == name ? std::optional(id) : std::nullopt;
}

std::vector<Key> NameCollector::start_with(Names names) {
    std::vector<Key> keys = std::move(names.numbers);
    std::ranges::for_each(keys, [this](Key number) { add_number(number); });
    *texts_ = std::move(names.texts);
    for (Key index = 0; index < texts_->size(); ++index) {
        keys.push_back(text_key + index);
    }
    return keys;
}

Key NameCollector::add_text(std::string_view name) {
    if (const auto found = index_.find(name); found != index_.end()) {
        return last_ = found->second;
    }
    if (texts_->size() >= text_key / 2) {
        refuse("the input has more than the limit of ", text_key / 2, " names of one kind");
    }
    const auto index = static_cast<Key>(texts_->size());
    texts_->push_back(name);
    index_.emplace(index, text_key + index);
    return last_ = text_key + index;
}

Numbering::Numbering(std::vector<NameCollector> collectors, const crowdsage::Parallel& parallel, Names& names) {
    for (NameCollector& collector : collectors) {
        collector.index_ = NameCollector::Index();
        words_.resize(std::max(words_.size(), collector.seen_.size()));
        for (std::size_t i = 0; i < collector.seen_.size(); ++i) {
            words_[i].seen |= collector.seen_[i];
        }
    }
    for (std::size_t i = 0; i < words_.size(); ++i) {
        words_[i].first_id = static_cast<Key>(names.size());
        for (std::uint64_t left = words_[i].seen; left != 0; left &= left - 1) {
            names.numbers.push_back(static_cast<Key>(64 * i + std::countr_zero(left)));
        }
    }
    number_texts(collectors, parallel, names);
}

void Numbering::number_texts(const std::vector<NameCollector>& collectors, const crowdsage::Parallel& parallel,
                             Names& names) {
    text_ids_.resize(collectors.size());
    std::vector<std::size_t> starts{0};
    std::optional<std::string_view> shared;  // Such as the folder of every image, which says nothing about order.
    for (const NameCollector& collector : collectors) {
        starts.push_back(starts.back() + collector.texts_->size());
        for (std::size_t i = 0; i < collector.texts_->size(); ++i) {
            const std::string_view text = (*collector.texts_)[i];
            shared = text.substr(0, shared_start(text, shared.value_or(text)));
        }
    }
    const auto text = [&](const SortEntry& entry) { return (*collectors[entry.collector].texts_)[entry.index]; };
    const auto less = [&](const SortEntry& a, const SortEntry& b) {
        if (a.head[0] != b.head[0]) {
            return a.head[0] < b.head[0];
        }
        return a.head[1] != b.head[1] ? a.head[1] < b.head[1] : natural_less(text(a), text(b));
    };
    std::vector<SortEntry> entries(starts.back());
    const auto start = [&](std::size_t part) { return entries.data() + starts[std::min(part, collectors.size())]; };
    parallel.for_blocks(collectors.size(), [&](std::size_t part, std::size_t /*worker*/) {
        const auto& texts = *collectors[part].texts_;
        text_ids_[part].resize(texts.size());
        for (std::uint32_t i = 0; i < texts.size(); ++i) {
            start(part)[i] = {sort_head(texts[i].substr(shared->size())), static_cast<std::uint32_t>(part), i};
        }
        std::stable_sort(start(part), start(part + 1), less);
    });
    for (std::size_t width = 1; width < collectors.size(); width *= 2) {
        parallel.for_ranges(collectors.size(), 2 * width, [&](std::size_t first, std::size_t last, std::size_t) {
            std::inplace_merge(start(first), start(first + width), start(last), less);
        });
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (i == 0 || entries[i].head != entries[i - 1].head || text(entries[i]) != text(entries[i - 1])) {
            names.texts.push_back(text(entries[i]));
        }
        text_ids_[entries[i].collector][entries[i].index] = static_cast<std::uint32_t>(names.size() - 1);
    }
}

}  // namespace support
