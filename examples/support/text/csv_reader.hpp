#pragma once

#include <cstddef>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/text/text_file.hpp"

namespace support {

/// Whole rows of a file, as offsets into its text.
struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;
};

using Cells = std::span<const std::string_view>;

/// The separator of a file with one column.
inline constexpr char no_separator = '\n';

/// Reads rows as RFC 4180 has them, with any line ends. Spaces may stand around a quoted cell, a quote inside an
/// unquoted cell is text, and a line break inside a quoted cell is read as "\n".
class CsvReader {
public:
    /// Unless `quoted`, a quote is text like any other.
    CsvReader(const TextFile& file, char separator, Chunk chunk, bool quoted = true)
        : file_(&file),
          text_(file.text().substr(0, chunk.end)),
          at_(chunk.begin),
          separator_(separator),
          quoted_(quoted) {}

    /// Moves to the next row that is not blank. Returns false at the end.
    bool next();

    /// Valid until next().
    [[nodiscard]] Cells cells() const noexcept { return cells_; }
    /// Where this row and the next one start in the file's text.
    [[nodiscard]] std::size_t offset() const noexcept { return row_; }
    [[nodiscard]] std::size_t next_offset() const noexcept { return at_; }
    /// Whether a cell of this row may have a line break.
    [[nodiscard]] bool has_escapes() const noexcept { return !unescaped_.empty(); }

private:
    void read_row();
    std::size_t read_quoted(std::size_t quote);
    [[noreturn]] void refuse_long_cell(std::size_t cell) const;

    const TextFile* file_;
    std::string_view text_;
    std::size_t row_ = 0;
    std::size_t at_;
    char separator_;
    bool quoted_;
    std::vector<std::string_view> cells_;
    std::forward_list<std::string> unescaped_;  // A list, since cells point into its strings while it grows.
};

/// Cuts the text from `begin` on into chunks of about `size` bytes, never inside a quoted cell, and returns this
/// shard's part of them. It is collective.
[[nodiscard]] std::vector<Chunk> split_rows(std::string_view text, char separator, std::size_t begin, std::size_t size,
                                            const crowdsage::Communicator& shards = {});

}  // namespace support
