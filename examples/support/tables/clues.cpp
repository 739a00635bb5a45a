#include "support/tables/clues.hpp"

#include <tsl/robin_map.h>

#include <unordered_set>

namespace support {

Sample first_rows(const Table& table) {
    const std::size_t width = table.names.size();
    const std::size_t most = std::min<std::size_t>(200, 3 + 100'000 / width);
    Sample sample;
    CsvReader row(*table.file, table.separator, {table.body, table.file->text().size()}, table.quoted);
    try {
        while (sample.size() < most && row.next()) {
            const Cells cells = row.cells().first(std::min(width, row.cells().size()));
            std::ranges::transform(cells, sample.emplace_back(width).begin(), trim);
        }
    } catch (const InputError&) {
        return sample;  // Reading will meet the fault again, after any fault of the header.
    }
    return sample;
}

Columns odd_columns(const Table& table, const Columns& columns) {
    std::vector<std::vector<std::string_view>> values(columns.size());
    tsl::robin_map<std::string_view, std::size_t> owners;  // The only column that has a value, or nowhere.
    for (std::size_t i = 0; i < columns.size(); ++i) {
        for (const std::vector<std::string>& row : table.sample) {
            const std::string_view cell = row[columns[i]];
            if (const std::string_view value = without_point_zero(cell.substr(0, cell.find('|'))); !is_skip(value)) {
                values[i].push_back(value);
                std::size_t& owner = owners.try_emplace(value, i).first.value();
                owner = owner == i ? i : nowhere;
            }
        }
    }
    std::vector<std::ptrdiff_t> owned(columns.size() + 1);
    std::ranges::for_each(owners, [&](const auto& owner) { ++owned[std::min(owner.second, columns.size())]; });
    Columns odd;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        // A column of ids may share a few numbers with the labels.
        const std::ptrdiff_t own = owned[i];
        const bool has_ids = own >= 20 && 10 * own >= 9 * std::ssize(owners) && columns.size() > 1 &&
                             table.schema.kind == FileKind::votes;
        const auto is_odd = [&](std::string_view value) {
            return table.schema.kind == FileKind::priors ? !parse_number(value, false)
                                                         : owners.at(value) == i && columns.size() > 1;
        };
        if (2 * values[i].size() > table.sample.size() && (has_ids || std::ranges::all_of(values[i], is_odd))) {
            odd.push_back(columns[i]);
        }
    }
    return odd;
}

std::optional<std::pair<std::string, std::size_t>> repeated_item(const Table& table, bool strict) {
    std::unordered_set<std::string> seen;
    std::optional<std::pair<std::string, std::size_t>> found;
    table.scan([&](Cells cells, std::size_t offset) {
        const std::string item = table.joined(cells, table[Role::item]);
        if ((strict && (is_skip(item) || is_fraction(item))) || (!item.empty() && !seen.insert(item).second)) {
            found = {item, offset};
        }
        return !found;
    });
    return found;
}

std::vector<std::string> data_in_header(const Table& table) {
    std::unordered_set<std::string> values;
    for (CsvReader title(*table.file, table.separator, {0, table.offset}); title.next();) {
        std::ranges::for_each(title.cells(), [&](std::string_view cell) { values.emplace(trim(cell)); });
    }
    const auto is_new_number = [numbers = values](const std::string& name) mutable {
        return is_index_column(column_key(name)) ||
               (is_plain_number(name) && !is_fraction(name) && numbers.insert(name).second);
    };
    // A table names all the columns that it fills, but for an index, which has no gaps.
    const auto is_gap = [&](const std::string& name) {
        const auto column = static_cast<std::size_t>(&name - table.names.data());
        const auto filled = std::ranges::count_if(table.sample, [&](const auto& row) { return !row[column].empty(); });
        return name.empty() && filled > 0 && (column > 1 || filled < std::ssize(table.sample));
    };
    const bool numbered = std::all_of(table.names.begin(), table.names.end(), is_new_number);
    if (!table.has_header() || table.file->is_frame() || (numbered && std::ranges::none_of(table.names, is_gap))) {
        return {};
    }
    if (table.schema.kind != FileKind::priors) {  // There, a column of predictions repeats the header.
        std::ranges::for_each(table.sample, [&](const auto& row) { values.insert(row.begin(), row.end()); });
    }
    std::vector<std::string> data;
    std::ranges::copy_if(table.names, std::back_inserter(data), [&](const std::string& name) {
        return is_fraction(name) || is_gap(name) || (!name.empty() && !values.insert(name).second);
    });
    return data;
}

}  // namespace support
