#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/tables/row_parser.hpp"
#include "support/text/csv_reader.hpp"

namespace support {

/// The row that names a file's columns. A file without one has the names "1", "2" and so on.
struct Header {
    char separator = ',';
    /// Where it starts, and where the rows below it do.
    std::size_t offset = 0;
    std::size_t body = 0;
    std::vector<std::string> names{};
    /// The names as column_key() gives them.
    std::vector<std::string> keys{};
    const Platform* platform = nullptr;
    bool quoted = true;

    [[nodiscard]] bool has_header() const noexcept { return body > offset; }
};

/// The first rows of a table, trimmed and as wide as its header.
using Sample = std::vector<std::vector<std::string>>;

/// A CSV file whose separator, header and columns have been found.
class Table : public Header {
public:
    /// Refuses a file that it cannot tell how to read, and notes how it reads one that is not plain.
    Table(File source, const Schema& wanted, Reading& shared);

    File file;
    const Schema& schema;
    Reading& reading;
    /// If the table has a row per item: the columns that stand for annotators or classes, and their names.
    Columns wide;
    std::vector<std::string> wide_names;
    /// Whether it has a row per annotator instead. `wide` then has the items, and Role::item the annotator.
    bool by_person = false;
    bool item_is_given = false;
    /// If the label's columns stand for a class each: their names.
    std::vector<std::string> marked;
    Sample sample;

    /// The columns with this role. Several are the parts of an item's name, ranks, or a classifier's leading classes.
    [[nodiscard]] const Columns& operator[](Role role) const noexcept { return roles_[static_cast<std::size_t>(role)]; }
    [[nodiscard]] bool has(Role role) const noexcept { return !(*this)[role].empty(); }
    /// The first few of their names, for a message.
    [[nodiscard]] std::string listed(const Columns& columns) const;

    /// Without the ".0" that pandas may have put on it. It is empty if the table or the row has no such column.
    [[nodiscard]] std::string_view cell(Cells cells, std::size_t column) const noexcept {
        if (column >= cells.size()) {
            return {};
        }
        return point_zero_[column] == 0 ? cells[column] : without_point_zero(trim(cells[column]));
    }
    [[nodiscard]] std::string_view cell(Cells cells, Role role) const noexcept {
        return has(role) ? cell(cells, (*this)[role].front()) : "";
    }
    /// The cells, with " / " between them.
    [[nodiscard]] std::string joined(Cells cells, const Columns& columns) const;

    /// The row's cells for the item, or else its number.
    [[nodiscard]] std::string row_name(Cells cells, std::size_t at) const {
        return has(Role::item) ? joined(cells, (*this)[Role::item])
                               : std::to_string(std::ranges::upper_bound(line_ends_, at) - line_ends_.begin());
    }
    Key item(Cells cells, RowParser& parser) const {
        return (*this)[Role::item].size() == 1 ? parser.item(cell(cells, Role::item))
                                               : parser.item(row_name(cells, parser.offset));
    }

    /// Calls visit(cells, offset) for each row of data until it returns false, and returns whether it never did.
    bool scan(const auto& visit) const {
        return scan({body, file->text().size()},
                    [&](const CsvReader& row) { return visit(row.cells(), row.offset()); });
    }

    /// Parses the rows on several threads, and adds them to `all`. Calls parse(cells, parser, at, rows) for each.
    template <class Row>
    Tallies read(Rows<Row>& all, const auto& parse) const {
        const std::size_t threads = reading.parallel.threads();
        const std::size_t size = std::clamp<std::size_t>(file->text().size() / (8 * threads), 1U << 15U, 1U << 20U);
        // Every process reads the whole of a list of names.
        const crowdsage::Communicator shards =
            schema.kind == FileKind::names ? crowdsage::Communicator() : reading.options.shards;
        std::vector<Chunk> chunks = split_rows(file->text(), separator, body, size, shards);
        if (chunks.empty() && body < file->text().size()) {
            chunks.push_back({body, body});  // A block of no rows, by which this shard knows the file.
        }
        const std::size_t first = all.blocks.size();
        all.blocks.resize(first + chunks.size());
        std::vector<Tallies> tallies(chunks.size() + 1);
        std::vector<std::vector<Row>> drafts(threads);
        reading.parallel.for_blocks(chunks.size(), [&](std::size_t chunk, std::size_t worker) {
            // A worker's draft stays in its cache, and each block is allocated once, at its exact size.
            std::vector<Row> draft = std::move(drafts[worker]);
            draft.clear();
            RowParser parser(*file, reading, worker);
            scan(chunks[chunk], [&](const CsvReader& row) {
                parser.offset = row.offset();
                parser.count(Event::joined, row.has_escapes() && joins_rows(row));
                if (!parser.count(Event::total, is_total(row.cells()))) {
                    parse(row.cells(), parser, static_cast<std::uint32_t>(row.offset() - chunks[chunk].begin), draft);
                }
                return true;
            });
            file->release(file->text().substr(chunks[chunk].begin, chunks[chunk].end - chunks[chunk].begin));
            all.blocks[first + chunk] = {file, chunks[chunk].begin, worker, draft};
            tallies[chunk] = std::move(parser.tallies);
            drafts[worker] = std::move(draft);
        });
        std::for_each(tallies.begin(), tallies.end() - 1, [&](const Tallies& part) { tallies.back().add(part); });
        tallies.back().unite(shards);
        tallies.back().report(*file, reading);
        return tallies.back();
    }

private:
    friend class Layout;

    bool scan(Chunk chunk, const auto& visit) const {
        for (CsvReader row(*file, separator, chunk, quoted); row.next();) {
            const Cells cells = row.cells();
            if (cells.size() == 1 && cells[0] == "```") {  // The end of a table that was pasted from Markdown.
                continue;
            }
            if (cells.size() != names.size()) {
                check_width(row);
            }
            // Files that were joined end to end keep their headers. But one that is all numbers can be votes as well.
            const bool repeats = cells.size() > 1 && std::ranges::equal(cells, names, {}, trim) && has_header() &&
                                 !is_plain_number(names[0]);
            if (!repeats && !visit(row)) {
                return false;
            }
        }
        return true;
    }

    void check_width(const CsvReader& row) const;
    [[nodiscard]] bool joins_rows(const CsvReader& row) const;
    /// An item may be called "total" too. Its row is complete and, in a wide table, holds more than numbers.
    [[nodiscard]] bool is_total(Cells cells) const {
        const bool has_gap = schema.required.size() > 1 && trim(cell(cells, schema.required[1].role)).empty();
        return has_gap && names_total(cells);
    }
    [[nodiscard]] bool names_total(Cells cells) const;
    void find_point_zero();

    std::array<Columns, static_cast<std::size_t>(Role::ignore) + 1> roles_;
    std::vector<char> point_zero_;        // By column.
    std::vector<std::size_t> line_ends_;  // Where there is no item column, rows are numbered by their lines.
};

/// A column of a classifier's scores.
struct ScoreColumn {
    std::size_t column;
    /// The column's class, in a wide table.
    std::string label;
    bool percent;
};

/// The columns of scores in a table of priors, without those that only sum the others up.
[[nodiscard]] std::vector<ScoreColumn> score_columns(const Table& table);

}  // namespace support
