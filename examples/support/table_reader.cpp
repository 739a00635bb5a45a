#include "support/table_reader.hpp"

#include <unordered_map>
#include <unordered_set>

#include "support/unicode.hpp"

namespace support {
namespace {

bool names_total(std::string_view cell) noexcept {
    cell.remove_suffix(cell.ends_with(':') ? 1 : 0);
    const auto is = [&](std::string_view word) {
        return std::ranges::equal(cell, word, [](char c, char lower) { return (c | ' ') == lower; });
    };
    return is("total") || is("totals") || is("grand total") || is("subtotal") || is("sum") || is("average") ||
           is("mean");
}

}  // namespace

TableReader::TableReader(const TextFile& file, const Schema& schema, Reading& reading)
    : table(file, schema, reading.columns, reading.options),
      reading_(&reading),
      required_(schema.required),
      point_zero_(table.header().size()) {
    reading.columns.mark_used(table.keys());
    if (table.header().empty()) {
        reading.notes.push_back(join("warning: ", file.name(), " is empty"));
    }
    for (const Role role : schema.required) {
        for (const std::size_t column : table.columns(role)) {
            if (role != Role::probability && !reading.options.raw) {
                find_point_zero(column);
            }
        }
    }
    if (table.has(Role::shown) && !reading.options.raw) {
        find_point_zero(table.column(Role::shown));
    }
    if (table.is_wide()) {
        find_wide_point_zero();
        check_wide(schema);
    } else {
        check_loose_names();
    }
    if (table.is_numbered()) {
        find_lines();
    }
}

void TableReader::check_loose_names() const {
    std::string taken;
    bool loose = false;
    bool loose_item = false;
    for (const Role role : required_) {
        const Match match = reading_->columns.match(role, table.keys());
        loose_item = loose_item || (role == Role::item && table.has(role) && match.is_loose());
        for (const std::size_t column : table.columns(role)) {
            loose = loose || (role == Role::item ? match.is_loose() : match.rank > 2);
            taken += join(taken.empty() ? "" : ", ", shown(table.header()[column]), " for the ", role_name(role));
        }
    }
    if (loose) {
        reading_->notes.push_back(join("note: ", table.file().name(), ": took ", taken, "; --columns chooses others"));
    }
    if (!loose_item || !table.has(Role::annotator)) {
        return;
    }
    std::unordered_set<std::string> seen;
    bool unique = true;
    table.scan(table.body(), [&](Cells cells, std::size_t /*offset*/) {
        unique = seen.insert(joined_item(cells)).second;
        return unique;
    });
    if (unique && seen.size() > 1) {
        reading_->notes.push_back(join("warning: ", table.file().name(), ": ",
                                       shown(table.header()[table.column(Role::item)]),
                                       " differs on every row, so no item has two votes; if it numbers the rows, name "
                                       "the item's column with --columns item=NAME"));
    }
}

/// Votes and probabilities give themselves away by gaps, repeats and fractions.
void TableReader::check_guessed_item() const {
    std::unordered_set<std::string> seen;
    table.scan(table.body(), [&](Cells cells, std::size_t offset) {
        const std::string item = joined_item(cells);
        const bool fraction = item.starts_with("0.") && is_plain_number(item);
        if (is_skip(item) || fraction || !seen.insert(item).second) {
            table.file().refuse_at(
                offset, "the first column, ", shown(table.header()[0]), ", does not seem to name items, since it ",
                is_skip(item) ? "has a gap" : join(fraction ? "holds " : "repeats ", shown(item)),
                "; give --layout numbered if there is no item column, or name it with --columns item=NAME");
        }
        return true;
    });
    reading_->notes.push_back(join(
        "warning: ", table.file().name(), ": took the first column, ", shown(table.header()[0]),
        ", for the item; confirm it with --columns item=NAME, or give --layout numbered if there is no item column"));
}

/// Rows are numbered by their lines, so that a row without any vote still takes its number.
void TableReader::find_lines() {
    const std::string_view text = table.file().text();
    std::size_t at = table.body().begin;
    at += at > 0 && text.substr(at - 1, 2) == "\r\n" ? 1U : 0U;
    while ((at = text.find_first_of("\r\n", at)) != std::string_view::npos) {
        at += text.substr(at, 2) == "\r\n" ? 2U : 1U;
        line_ends_.push_back(at);
    }
}

std::string TableReader::row_number(std::size_t offset) const {
    return std::to_string(std::ranges::upper_bound(line_ends_, offset) - line_ends_.begin());
}

/// An item may be called "total" too. Its row is complete and, in a wide table, is taken to hold more than numbers.
bool TableReader::is_total(Cells cells) const {
    if (!table.has(Role::item) || !names_total(trim(cells[table.column(Role::item)])) || reading_->options.raw) {
        return false;
    }
    if (table.is_wide()) {
        return std::ranges::all_of(table.wide_columns(), [&](std::size_t column) {
            return column >= cells.size() || is_skip(trim(cells[column])) || parse_number(trim(cells[column]), false);
        });
    }
    return trim(cells[table.column(required_[1])]).empty();
}

bool TableReader::rejects(Cells cells, RowParser& parser) const {
    const bool rejected = table.has(Role::status) && table.column(Role::status) < cells.size() &&
                          fold(cells[table.column(Role::status)]) == "rejected";
    parser.tallies.rejected.add(parser.offset, rejected ? 1 : 0);
    return rejected;
}

/// Only a column that is all such numbers was written by pandas; elsewhere 1 and 1.0 are different names.
void TableReader::find_point_zero(std::size_t column) {
    table.scan(table.body(), [&](Cells cells, std::size_t /*offset*/) {
        const std::string_view text = column < cells.size() ? trim(cells[column]) : std::string_view();
        if (!is_skip(text)) {
            point_zero_[column] = has_point_zero(text) ? 1 : 0;
        }
        return is_skip(text) || point_zero_[column] != 0;
    });
    if (point_zero_[column] != 0) {
        reading_->notes.push_back(join("note: ", table.file().name(), ": the column ", shown(table.header()[column]),
                                       " has only numbers such as 3.0, which are read as 3; --raw keeps them"));
    }
}

/// In a wide table each column may differ, and only a true fraction, as on a rating scale, says that ".0" is meant.
void TableReader::find_wide_point_zero() {
    bool whole = true;
    table.scan(table.body(), [&](Cells cells, std::size_t /*offset*/) {
        for (auto column = table.wide_columns().begin();
             whole && column != table.wide_columns().end() && *column < cells.size(); ++column) {
            const std::string_view text = trim(cells[*column]);
            whole = text.find('.') == std::string_view::npos || has_point_zero(text) || !is_plain_number(text);
        }
        return whole;
    });
    for (const std::size_t column : table.wide_columns()) {
        point_zero_[column] = whole ? 1 : 0;
    }
}

void TableReader::check_wide(const Schema& schema) const {
    const TextFile& file = table.file();
    std::string note = join("note: ", file.name(), ": read as a wide table, with a row per item and ",
                            counted(table.wide_columns().size(), schema.wide_column), " as columns");
    if (table.is_numbered()) {
        note += "; the items are its rows, numbered from 0";
    } else if (!table.header()[table.column(Role::item)].empty()) {
        note += join("; the item is in ", shown(table.header()[table.column(Role::item)]));
    }
    if (const std::size_t line = file.line(table.header_offset()); line > 1) {
        note += join("; the header is on line ", line);
    }
    for (const std::size_t column : table.columns(Role::ignore)) {
        note += join("; left out ", shown(table.header()[column]));
    }
    reading_->notes.push_back(std::move(note));
    if (table.item_is_guessed()) {
        check_guessed_item();
    }
    if (reading_->options.layout != "auto") {
        return;
    }
    // A long table with unusual column names gives itself away by repeating items.
    std::unordered_map<std::string, std::size_t> seen;
    table.scan(table.body(), [&](Cells cells, std::size_t offset) {
        if (const auto [first, fresh] = seen.emplace(joined_item(cells), offset); !fresh && !first->first.empty()) {
            file.refuse_at(offset, "item ", shown(first->first), " is also on line ", file.line(first->second),
                           ", and the header has no ", role_name(schema.required[1]), " or ",
                           role_name(schema.required[2]), " column; name them with --columns ",
                           role_name(schema.required[1]), "=NAME,", role_name(schema.required[2]),
                           "=NAME, or give --layout wide if there is a column per ", schema.wide_column);
        }
        return true;
    });
}

std::vector<std::string_view> TableReader::wide_names() const {
    std::vector<std::string_view> names;
    for (const std::size_t column : table.wide_columns()) {
        names.emplace_back(table.header()[column]);
    }
    if (!reading_->options.raw && std::all_of(names.begin(), names.end(), has_point_zero)) {
        for (std::string_view& name : names) {
            name.remove_suffix(2);
        }
    }
    return names;
}

std::string TableReader::joined_item(Cells cells) const {
    const std::vector<std::size_t>& columns = table.columns(Role::item);
    std::string name(trim(cell(cells, columns.front())));
    for (std::size_t i = 1; i < columns.size(); ++i) {
        name += join(" / ", trim(cell(cells, columns[i])));
    }
    return name;
}

std::size_t TableReader::chunk_size() const noexcept {
    return std::clamp<std::size_t>(table.file().text().size() / (8 * reading_->parallel.threads()),
                                   std::size_t{1} << 15U, std::size_t{1} << 20U);
}

void TableReader::report(const std::vector<Tallies>& tallies) const {
    Tallies total;
    for (const Tallies& part : tallies) {
        total.add(part);
    }
    total.report(table.file(), reading_->notes);
}

}  // namespace support
