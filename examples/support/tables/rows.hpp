#pragma once

// The rows of the input files, between parsing and becoming Evidence. Their names are first keys and then ids, and
// no_key where a row has none. A row's `at` is its offset in the file, counted from its block's.

#include <algorithm>
#include <bit>
#include <crowdsage/learning/features.hpp>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "support/tables/names.hpp"
#include "support/text/messages.hpp"

namespace support {

/// Where a label may be a list, such as a hesitant vote, a list's key is this plus its index.
inline constexpr Key list_key = text_key / 2;
[[nodiscard]] constexpr bool is_list(Key key) noexcept {
    return key >= list_key && key < text_key;
}

/// A vote, a quiz answer, a true label, or just a class or an item. Its members are the roles of columns.hpp.
struct AnswerRow {
    Key item = no_key;
    Key annotator = no_key;
    Key label = no_key;
    Key choices = no_key;
    Key reference = no_key;
    Key denied = no_key;
    std::uint32_t submission : 31 = 0;  // A hash of it, or 0 for none.
    std::uint32_t mark : 1 = 0;
    std::uint32_t at = 0;

    /// The chance with which an audit drew a known label, or 0. The number is kept in the field `submission`.
    [[nodiscard]] float chance() const noexcept { return std::bit_cast<float>(std::uint32_t{submission}); }
    /// A chance of 0 marks the label as picked by hand.
    void set_chance(float chance) noexcept {
        submission = std::bit_cast<std::uint32_t>(chance) & 0x7fffffffU;
        mark = mark != 0 || chance == 0;
    }
};

struct PriorRow {
    Key item;
    Key label;
    float score;
    std::uint32_t at;
};

/// The rows of one chunk of a file, with the worker whose keys they hold.
template <class Row>
struct Block {
    std::shared_ptr<const Source> file;
    std::size_t offset = 0;
    std::size_t worker = 0;
    std::vector<Row> rows{};
};

/// The rows of one or several files, in order.
template <class Row>
struct Rows {
    std::vector<Block<Row>> blocks;
    /// Whether an item's scores are for parts of it, such as the segments of a recording. Each class keeps its highest.
    bool by_segment = false;

    void for_each(const auto& visit) const {
        for (const Block<Row>& block : blocks) {
            std::ranges::for_each(block.rows, visit);
        }
    }
    [[nodiscard]] std::size_t size() const noexcept {
        return std::transform_reduce(blocks.begin(), blocks.end(), std::size_t{0}, std::plus(),
                                     [](const Block<Row>& block) { return block.rows.size(); });
    }
    /// The name of the first file.
    [[nodiscard]] std::string name() const { return blocks.empty() ? "" : blocks.front().file->name(); }

    /// "votes.csv, line 7". It is slow, so keep it for messages.
    [[nodiscard]] std::string place(const Row& row) const {
        const Block<Row>& block = block_of(row);
        return block.file->place(block.offset + row.at);
    }
    /// "line 7", or the whole place if the row is not in the same file as `beside`.
    [[nodiscard]] std::string line(const Row& row, const Row& beside) const {
        const Block<Row>& block = block_of(row);
        return block.file == block_of(beside).file ? block.file->position(block.offset + row.at) : place(row);
    }

private:
    [[nodiscard]] const Block<Row>& block_of(const Row& row) const {
        return *std::ranges::find_if(blocks, [&](const Block<Row>& block) {
            return !std::less()(&row, block.rows.data()) && std::less()(&row, block.rows.data() + block.rows.size());
        });
    }
};

/// A matrix of features, and the item of each of its rows.
struct FeatureRows {
    Rows<AnswerRow> items{};
    crowdsage::Features numbers{};
};

/// Refuses what the library does, and names the file.
[[nodiscard]] crowdsage::Features checked_features(const std::string& file, const auto& matrix) {
    try {
        return crowdsage::Features(matrix);
    } catch (const crowdsage::InvalidArgument& error) {
        refuse(file, ": ", error.what());
    }
}

/// The names and lists that each worker has met.
struct Collected {
    explicit Collected(std::size_t workers) : items(workers), annotators(workers), labels(workers), lists(workers) {}

    std::vector<NameCollector> items, annotators, labels;
    std::vector<FlatList<std::span<const Key>>> lists;
};

/// Counts something, and remembers where it first happened.
struct Occurrences {
    std::size_t count = 0;
    std::size_t first = 0;

    void add(std::size_t place, std::size_t times = 1) noexcept {
        first = count == 0 ? place : first;
        count += times;
    }
};

}  // namespace support
