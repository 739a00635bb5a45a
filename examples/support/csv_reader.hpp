#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/text_file.hpp"

namespace support {

/// Whole rows of a file, as offsets into its text.
struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// The separator of a file with one column.
inline constexpr char no_separator = '\n';

/// Reads rows as RFC 4180 has them, with any line ends. Spaces may stand around a quoted cell, a quote inside an
/// unquoted cell is text, and a line break inside a quoted cell is read as "\n".
class CsvReader {
public:
    CsvReader(const TextFile& file, char separator, Chunk chunk);

    /// Moves to the next row that is not blank. Returns false at the end.
    bool next();

    /// Valid until next().
    [[nodiscard]] std::span<const std::string_view> cells() const noexcept { return cells_; }
    /// Where this row and the next one start in the file's text.
    [[nodiscard]] std::size_t offset() const noexcept { return offset_of(row_); }
    [[nodiscard]] std::size_t next_offset() const noexcept { return offset_of(at_); }

private:
    [[nodiscard]] std::size_t offset_of(const char* place) const noexcept {
        return static_cast<std::size_t>(place - file_->text().data());
    }
    void read_row();
    std::string_view read_quoted(const char* quote);
    std::string_view unescape(std::string_view cell);
    [[noreturn]] void refuse_long_cell(const char* cell) const;

    const TextFile* file_;
    const char* row_;
    const char* at_;
    const char* end_;
    char separator_;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unescaped_;  // A deque, since cells point into its strings while it grows.
    std::size_t unescaped_used_ = 0;
};

/// Cuts the text from `begin` on into chunks of about `size` bytes, never inside a quoted cell.
[[nodiscard]] std::vector<Chunk> split_rows(std::string_view text, char separator, std::size_t begin, std::size_t size);

}  // namespace support
