#include "support/csv_reader.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "support/cells.hpp"

namespace support {
namespace {

constexpr bool ends_cell(char c, char separator) noexcept {
    return c == separator || c == '\n' || c == '\r';
}

/// The first separator or line end, looking at eight bytes at a time.
const char* find_cell_end(const char* at, const char* end, char separator) noexcept {
    constexpr std::uint64_t ones = 0x0101010101010101ULL;
    const std::uint64_t separators = ones * static_cast<unsigned char>(separator);
    while (std::endian::native == std::endian::little && end - at >= 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, at, sizeof word);
        // The lowest byte flagged is the first that is the separator or at most '\r'.
        const std::uint64_t flags = (((word ^ separators) - ones) | (word - ones * ('\r' + 1))) & ~word & (ones << 7U);
        if (flags == 0) {
            at += 8;
            continue;
        }
        at += std::countr_zero(flags) / 8;
        if (ends_cell(*at, separator)) {
            return at;
        }
        ++at;
    }
    while (at != end && !ends_cell(*at, separator)) {
        ++at;
    }
    return at;
}

const char* skip_spaces(const char* at, const char* end) noexcept {
    while (at != end && *at == ' ') {
        ++at;
    }
    return at;
}

/// The quote that closes a cell whose content starts at `from`.
std::size_t closing_quote(std::string_view text, std::size_t from) noexcept {
    std::size_t quote = text.find('"', from);
    while (quote != nowhere && quote + 1 < text.size() && text[quote + 1] == '"') {
        quote = text.find('"', quote + 2);
    }
    return quote;
}

bool opens_cell(std::string_view text, std::size_t quote, char separator) noexcept {
    while (quote > 0 && text[quote - 1] == ' ') {
        --quote;
    }
    return quote == 0 || ends_cell(text[quote - 1], separator);
}

std::size_t after_line(std::string_view text, std::size_t from) noexcept {
    const char* const end = text.data() + text.size();
    const char* const found = find_cell_end(text.data() + std::min(from, text.size()), end, no_separator);
    return found == end ? text.size() : static_cast<std::size_t>(found - text.data()) + 1;
}

}  // namespace

CsvReader::CsvReader(const TextFile& file, char separator, Chunk chunk)
    : file_(&file),
      row_(file.text().data() + chunk.begin),
      at_(row_),
      end_(file.text().data() + chunk.end),
      separator_(separator) {}

bool CsvReader::next() {
    while (at_ != end_) {
        read_row();
        for (const std::string_view cell : cells_) {
            if (!trim(cell).empty()) {
                return true;
            }
        }
    }
    return false;
}

void CsvReader::read_row() {
    cells_.clear();
    unescaped_used_ = 0;
    row_ = at_;
    for (const char* at = at_;;) {
        const char* const first = skip_spaces(at, end_);
        if (first != end_ && *first == '"') {
            cells_.push_back(read_quoted(first));
            at = at_;
        } else {
            const char* const stop = find_cell_end(first, end_, separator_);
            const auto size = static_cast<std::size_t>(stop - at);
            if (size > max_cell_bytes) {
                refuse_long_cell(at);
            }
            cells_.emplace_back(at, size);
            at = stop;
        }
        if (at == end_) {
            at_ = at;
            return;
        }
        if (const char mark = *at++; mark == '\n' || mark == '\r') {
            at_ = mark == '\r' && at != end_ && *at == '\n' ? at + 1 : at;
            return;
        }
        if (cells_.size() >= max_columns) {
            file_->refuse_at(offset(), "the row has more than the limit of ", max_columns, " cells");
        }
    }
}

std::string_view CsvReader::read_quoted(const char* quote) {
    const std::string_view rest(quote + 1, std::min(static_cast<std::size_t>(end_ - quote - 1), max_cell_bytes + 2));
    const std::size_t size = closing_quote(rest, 0);
    if (size > max_cell_bytes) {
        if (rest.size() > max_cell_bytes) {
            refuse_long_cell(quote);
        }
        file_->refuse_at(offset_of(quote), "a quote opens a cell and is never closed");
    }
    const std::string_view cell = rest.substr(0, size);
    at_ = skip_spaces(quote + size + 2, end_);
    if (at_ != end_ && !ends_cell(*at_, separator_)) {
        file_->refuse_at(offset_of(quote), "text follows the closing quote of ", shown(cell),
                         "; a quote inside a quoted cell must be doubled");
    }
    return std::any_of(cell.begin(), cell.end(), [](char c) { return c == '"' || c == '\r'; }) ? unescape(cell) : cell;
}

std::string_view CsvReader::unescape(std::string_view cell) {
    if (unescaped_used_ == unescaped_.size()) {
        unescaped_.emplace_back();
    }
    std::string& text = unescaped_[unescaped_used_++];
    text.clear();
    for (std::size_t i = 0; i < cell.size(); ++i) {
        text += cell[i] == '\r' ? '\n' : cell[i];
        if (cell[i] == '"' || cell.substr(i, 2) == "\r\n") {
            ++i;
        }
    }
    return text;
}

void CsvReader::refuse_long_cell(const char* cell) const {
    file_->refuse_at(offset_of(cell), "a cell is longer than the limit of ", max_cell_bytes, " bytes",
                     *cell == '"' ? "; its closing quote may be missing" : "");
}

std::vector<Chunk> split_rows(std::string_view text, char separator, std::size_t begin, std::size_t size) {
    std::vector<Chunk> chunks;
    while (begin < text.size()) {
        std::size_t end = after_line(text, begin + size);
        for (std::size_t quote = text.substr(0, end).find('"', begin); quote != nowhere;
             quote = text.substr(0, end).find('"', quote + 1)) {
            if (opens_cell(text, quote, separator)) {
                quote = std::min(closing_quote(text, quote + 1), text.size());
                end = quote < end ? end : after_line(text, quote);
            }
        }
        chunks.push_back({begin, end});
        begin = end;
    }
    return chunks;
}

}  // namespace support
