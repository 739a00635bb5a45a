#include "support/table_reader.hpp"

#include <unordered_map>

namespace support {

TableReader::TableReader(const TextFile& file, const Schema& schema, Reading& reading)
    : table(file, schema, reading.columns, reading.options), reading_(&reading), point_zero_(table.header().size()) {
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
    if (table.is_wide()) {
        find_wide_point_zero();
        check_wide(schema);
    }
}

/// Only a column that is all such numbers was written by pandas; elsewhere 1 and 1.0 are different names.
void TableReader::find_point_zero(std::size_t column) {
    table.scan(table.body(), [&](Cells cells, std::size_t /*offset*/) {
        const std::string_view text = trim(cells[column]);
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
    for (const std::size_t column : table.columns(Role::ignore)) {
        note += join("; left out ", shown(table.header()[column]));
    }
    reading_->notes.push_back(std::move(note));
    if (reading_->options.layout == "wide") {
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
