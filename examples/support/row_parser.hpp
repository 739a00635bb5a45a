#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/cells.hpp"
#include "support/file_rows.hpp"

namespace support {

/// Counts something that happens to rows, and remembers where it first did.
struct Occurrences {
    std::size_t count = 0;
    std::size_t first = 0;

    void add(std::size_t offset, std::size_t times = 1) noexcept {
        first = count == 0 ? offset : first;
        count += times;
    }
};

/// What was left out of a file or tidied in it.
struct Tallies {
    Occurrences skipped;
    Occurrences rejected;
    Occurrences totals;
    Occurrences padded;

    /// `later` is about rows further down.
    void add(const Tallies& later) noexcept;
    void report(const TextFile& file, Notes& notes) const;
};

/// Turns one thread's cells into keys, or refuses them with their line.
class RowParser {
public:
    RowParser(const TextFile& file, const ReadOptions& options, Collectors& names, std::size_t worker)
        : file_(&file),
          raw_(options.raw),
          items_(&names.items[worker]),
          annotators_(&names.annotators[worker]),
          labels_(&names.labels[worker]) {}

    /// Where the current row starts.
    std::size_t offset = 0;
    Tallies tallies;

    Key item(std::string_view cell) { return items_->add(name(cell, "item")); }
    Key annotator(std::string_view cell) { return annotators_->add(name(cell, "annotator")); }

    /// A cell that holds one label.
    Key label(std::string_view cell);
    /// A cell such as "a|b". Appends each label once, in rising order of key.
    void labels(std::string_view cell, std::vector<Key>& keys);
    [[nodiscard]] std::string label_name(Key key) const { return labels_->name(key); }

    /// Whether the cell stands for no answer, which is counted.
    bool skips(std::string_view cell) noexcept {
        const bool skip = is_skip(trim(cell));
        tallies.skipped.add(offset, skip ? 1 : 0);
        return skip;
    }

    /// The current row's offset from its block's.
    [[nodiscard]] std::uint32_t at(std::size_t block_offset) const {
        if (offset - block_offset > crowdsage::max_count) {
            refuse("a single row is longer than the limit of ", crowdsage::max_count, " bytes");
        }
        return static_cast<std::uint32_t>(offset - block_offset);
    }

    template <class... Parts>
    [[noreturn]] void refuse(const Parts&... parts) const {
        file_->refuse_at(offset, parts...);
    }

private:
    [[nodiscard]] std::string_view name(std::string_view cell, const char* role) const {
        cell = trim(cell);
        if (cell.empty()) {
            refuse("the ", role, " is empty");
        }
        return cell.front() == '\'' && !raw_ && needs_apostrophe(cell) ? cell.substr(1) : cell;
    }

    const TextFile* file_;
    bool raw_;
    NameCollector* items_;
    NameCollector* annotators_;
    NameCollector* labels_;
    std::string scratch_;
};

/// Parses a cell such as "a|b" onto the end of a block's labels.
[[nodiscard]] LabelList add_list(std::string_view cell, RowParser& parser, std::vector<Key>& labels);

/// Parses the choices of one block's rows. Neighbouring rows often have the same, which are then parsed and kept once.
class ChoicesParser {
public:
    /// An empty or NA cell gives an empty list, which stands for all classes.
    LabelList parse(std::string_view cell, RowParser& parser, std::vector<Key>& labels);

    /// Whether the choices that were parsed last allow the label.
    [[nodiscard]] bool offers(Key label, std::span<const Key> labels) const noexcept;

private:
    std::string last_text_;
    LabelList last_;
};

}  // namespace support
