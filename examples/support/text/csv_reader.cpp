#include "support/text/csv_reader.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "support/shards/texts.hpp"
#include "support/text/cells.hpp"

namespace support {
namespace {

constexpr bool ends_cell(char c, char separator) noexcept {
    return c == separator || c == '\n' || c == '\r';
}

/// The first separator or line end, looking at eight bytes at a time.
inline std::size_t find_cell_end(std::string_view text, std::size_t at, char separator) noexcept {
    constexpr std::uint64_t ones = 0x0101010101010101ULL;
    const std::uint64_t separators = ones * static_cast<unsigned char>(separator);
    for (std::uint64_t word = 0; at < text.size(); ++at) {
        if (std::endian::native == std::endian::little && at + sizeof word <= text.size()) {
            std::memcpy(&word, text.data() + at, sizeof word);
            // The lowest byte flagged is the first that is the separator or at most '\r', or else the last.
            const std::uint64_t flags = (((word ^ separators) - ones) | (word - ones * 14)) & ~word & (ones << 7U);
            at += std::countr_zero(flags | 1ULL << 63U) / 8;
        }
        if (ends_cell(text[at], separator)) {
            return at;
        }
    }
    return text.size();
}

std::size_t skip_spaces(std::string_view text, std::size_t at) noexcept {
    while (at < text.size() && text[at] == ' ') {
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

std::size_t after_line(std::string_view text, std::size_t at) noexcept {
    return std::min(find_cell_end(text, at, no_separator) + 1, text.size());
}

/// The last chunk goes past the end of the whole if a quoted cell does.
std::vector<Chunk> cut_chunks(std::string_view text, char separator, Chunk whole, std::size_t size) {
    std::vector<Chunk> chunks;
    for (std::size_t begin = whole.begin; begin < whole.end; begin = chunks.back().end) {
        std::size_t end = std::min(after_line(text, begin + size), whole.end);
        for (std::size_t quote = begin; (quote = text.substr(0, end).find('"', quote)) != nowhere; ++quote) {
            std::size_t start = quote;
            while (start > 0 && text[start - 1] == ' ' && separator != ' ') {
                --start;
            }
            if (start == 0 || ends_cell(text[start - 1], separator)) {
                quote = std::min(closing_quote(text, quote + 1), text.size());
                end = quote < end ? end : after_line(text, quote);
            }
        }
        chunks.push_back({begin, end});
    }
    return chunks;
}

}  // namespace

bool CsvReader::next() {
    while (at_ < text_.size()) {
        read_row();
        if (std::ranges::any_of(cells_, [](std::string_view cell) { return !trim(cell).empty(); })) {
            return true;
        }
    }
    return false;
}

void CsvReader::read_row() {
    cells_.clear();
    unescaped_.clear();
    row_ = at_;
    const std::string_view text = text_;
    for (std::size_t at = at_; cells_.size() < max_columns; ++at) {
        const std::size_t first = skip_spaces(text, at);
        if (first < text.size() && text[first] == '"' && quoted_) {
            at = read_quoted(first);
        } else if (const std::size_t end = find_cell_end(text, first, separator_); end - at <= max_cell_bytes) {
            cells_.emplace_back(text.data() + at, end - at);
            at = end;
        } else {
            refuse_long_cell(at);
        }
        if (at == text.size() || text[at] == '\n' || text[at] == '\r') {
            const bool pair = at + 1 < text.size() && text[at] == '\r' && text[at + 1] == '\n';
            at_ = std::min(at + (pair ? 2 : 1), text.size());
            return;
        }
    }
    file_->refuse_at(row_, "the row has more than the limit of ", max_columns, " cells");
}

/// Adds the cell, and returns its end.
std::size_t CsvReader::read_quoted(std::size_t quote) {
    const std::string_view rest = text_.substr(quote + 1, max_cell_bytes + 2);
    const std::string_view cell = rest.substr(0, closing_quote(rest, 0));
    if (cell.size() > max_cell_bytes) {
        refuse_long_cell(quote);
    } else if (cell.size() == rest.size()) {
        file_->refuse_at(quote, "a quote opens a cell and is never closed");
    }
    const std::size_t end = quote + cell.size() + 2;
    const std::size_t stop = separator_ == ' ' ? end : skip_spaces(text_, end);
    if (stop < text_.size() && !ends_cell(text_[stop], separator_)) {
        file_->refuse_at(quote, "text follows the closing quote of ", shown(cell),
                         "; a quote inside a quoted cell must be doubled");
    }
    cells_.push_back(cell);
    if (std::ranges::any_of(cell, [](char c) { return ends_cell(c, '"'); })) {
        std::string& text = unescaped_.emplace_front();
        for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' || cell.substr(i, 2) == "\r\n" ? 2 : 1) {
            text += cell[i] == '\r' ? '\n' : cell[i];
        }
        cells_.back() = text;
    }
    return stop;
}

void CsvReader::refuse_long_cell(std::size_t cell) const {
    file_->refuse_at(cell, "a cell is longer than the limit of ", max_cell_bytes, " bytes",
                     text_[cell] == '"' ? "; its closing quote may be missing" : "");
}

std::vector<Chunk> split_rows(std::string_view text, char separator, std::size_t begin, std::size_t size,
                              const Communicator& shards) {
    const auto border = [&](std::size_t shard) {
        return shard == 0 ? begin : after_line(text, begin + part_start(text.size() - begin, shard, shards));
    };
    // Each shard guesses that its first line starts a row. If the one before finds a quoted cell there, it starts
    // again.
    for (Chunk own{border(shards.shard()), border(shards.shard() + 1)};;) {
        std::vector<Chunk> chunks = cut_chunks(text, separator, own, size);
        const auto all = shards.gather(std::vector{Chunk{own.begin, chunks.empty() ? own.begin : chunks.back().end}});
        if (std::ranges::adjacent_find(all, [](Chunk a, Chunk b) { return a.end != b.begin; }) == all.end()) {
            return chunks;
        }
        own.begin = shards.shard() > 0 ? all[shards.shard() - 1].end : begin;
    }
}

}  // namespace support
