#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/file_rows.hpp"
#include "support/row_parser.hpp"
#include "support/table.hpp"

namespace support {

/// Parses the rows of a table on several threads.
class TableReader {
public:
    TableReader(const TextFile& file, const Schema& schema, Reading& reading);

    const Table table;

    /// The cell with this role, without the ".0" that pandas may have put on it.
    [[nodiscard]] std::string_view cell(Cells cells, Role role) const noexcept {
        return cell(cells, table.column(role));
    }
    [[nodiscard]] std::string_view cell(Cells cells, std::size_t column) const noexcept {
        if (point_zero_[column] == 0) {
            return cells[column];
        }
        const std::string_view text = trim(cells[column]);
        return has_point_zero(text) ? text.substr(0, text.size() - 2) : text;
    }

    /// The same for a column that the table may lack or the row may not reach. Then it is empty.
    [[nodiscard]] std::string_view optional_cell(Cells cells, Role role) const noexcept {
        return table.has(role) && table.column(role) < cells.size() ? cell(cells, role) : std::string_view();
    }

    /// The key of the row's item.
    Key item(Cells cells, RowParser& parser) const {
        if (table.is_numbered()) {
            return parser.item(row_number(parser.offset));
        }
        return table.columns(Role::item).size() == 1 ? parser.item(cell(cells, Role::item))
                                                     : parser.item(joined_item(cells));
    }

    /// Whether the row's status says that it does not count, which is tallied.
    bool rejects(Cells cells, RowParser& parser) const;

    /// The annotator or class that each of a wide table's columns stands for.
    [[nodiscard]] std::vector<std::string_view> wide_names() const;

    /// Calls a fresh copy of parse(cells, parser, block) on the rows of each chunk.
    template <class Row, class Parse>
    std::vector<Block<Row>> read(Collectors& names, const Parse& parse) const {
        const std::vector<Chunk> chunks = table.split(chunk_size());
        std::vector<Block<Row>> blocks(chunks.size());
        std::vector<Tallies> tallies(chunks.size());
        std::vector<Block<Row>> drafts(reading_->parallel.threads());
        reading_->parallel.for_blocks(chunks.size(), [&](std::size_t chunk, std::size_t worker) {
            // A worker's draft stays in its cache, and each block is allocated once, at its exact size.
            Block<Row> draft = std::move(drafts[worker]);
            draft.worker = worker;
            draft.offset = chunks[chunk].begin;
            RowParser parser(table.file(), reading_->options, names, worker);
            Parse parse_row = parse;
            table.scan(chunks[chunk], [&](Cells cells, std::size_t offset) {
                parser.offset = offset;
                if (is_total(cells)) {
                    parser.tallies.totals.add(offset);
                } else {
                    parse_row(cells, parser, draft);
                }
                return true;
            });
            table.file().release(chunks[chunk].begin, chunks[chunk].end);
            blocks[chunk] = draft;
            tallies[chunk] = parser.tallies;
            draft.rows.clear();
            draft.labels.clear();
            draft.contexts.clear();
            drafts[worker] = std::move(draft);
        });
        report(tallies);
        return blocks;
    }

private:
    void find_point_zero(std::size_t column);
    void find_wide_point_zero();
    void check_wide(const Schema& schema) const;
    void check_guessed_item() const;
    void check_loose_names() const;
    void find_lines();
    [[nodiscard]] std::string row_number(std::size_t offset) const;
    [[nodiscard]] bool is_total(Cells cells) const;
    [[nodiscard]] std::string joined_item(Cells cells) const;
    [[nodiscard]] std::size_t chunk_size() const noexcept;
    void report(const std::vector<Tallies>& tallies) const;

    Reading* reading_;
    std::vector<Role> required_;
    std::vector<char> point_zero_;        // By column.
    std::vector<std::size_t> line_ends_;  // Of a numbered table's body.
};

}  // namespace support
