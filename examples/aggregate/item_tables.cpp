#include "aggregate/item_tables.hpp"

#include <map>

#include "support/tables/table.hpp"

namespace support {
namespace {

using Values = std::vector<std::string>;

/// A file's row for each item. Its cells are read as names are, so that they match those of the other files.
struct ItemRows {
    Values columns;
    std::map<Values, std::uint32_t> distinct;  // The numbers are the caller's to set.
    std::vector<const std::pair<const Values, std::uint32_t>*> by_item;

    /// With a schema that has a label it reads that column, and otherwise all but the item's.
    ItemRows(const std::string& path, const Schema& schema, const ReadOptions& options, const Dataset& data,
             Notes& notes)
        : by_item(data.items.size()) {
        Reading reading{Collected(1), options, notes};
        const Table table(reading.open(path), schema, reading);
        Columns wanted = table[Role::label];
        for (std::size_t column = 0; column < table.names.size() && !table.has(Role::label); ++column) {
            const bool is_item = std::ranges::count(table[Role::item], column) > 0;
            wanted.insert(wanted.end(), is_item || is_index_column(table.keys[column]) ? 0 : 1, column);
        }
        std::ranges::transform(wanted, std::back_inserter(columns), [&](std::size_t at) { return table.names[at]; });
        RowParser parser(*table.file, reading, 0);
        table.scan([&](Cells cells, std::size_t offset) {
            parser.offset = offset;
            const std::string name(reading.items[0].name(table.item(cells, parser)));
            Values values;
            for (const std::size_t column : wanted) {
                const std::string_view cell = table.cell(cells, column);
                values.emplace_back(trim(cell).empty() ? "" : reading.labels[0].name(parser.label(cell)));
            }
            if (const auto item = data.items.find(name)) {
                const auto* row = &*distinct.try_emplace(std::move(values)).first;
                if (const auto* earlier = std::exchange(by_item[*item], row); earlier != nullptr && earlier != row) {
                    parser.refuse("item ", shown(name), " has other values on an earlier line");
                }
            }
            return true;
        });
        if (distinct.empty() && !by_item.empty()) {
            refuse(table.file->name(), " has none of the items of the other files, such as ", shown(data.items[0]));
        }
    }
};

}  // namespace

Strata read_strata(const std::string& path, const ReadOptions& options, const Dataset& data, Notes& notes) {
    if (path.empty()) {
        return {};
    }
    ItemRows rows(path, {FileKind::names, {item_field}}, options, data, notes);
    if (rows.columns.empty()) {
        refuse(path, " has no column beside the item's; give one for each thing to count by, such as site and year");
    }
    if (const auto lacking = std::ranges::count(rows.by_item, nullptr); lacking > 0) {
        warn(notes, path, " has no row for ", counted(static_cast<std::size_t>(lacking), "item"), ", such as ",
             shown(
                 data.items[static_cast<std::size_t>(std::ranges::find(rows.by_item, nullptr) - rows.by_item.begin())]),
             "; they are counted under empty cells");
        std::ranges::replace(rows.by_item, nullptr, &*rows.distinct.try_emplace(Values(rows.columns.size())).first);
    }
    Strata strata{rows.columns};
    for (auto& [values, number] : rows.distinct) {
        number = static_cast<std::uint32_t>(strata.cells.size());
        strata.cells.push_back(values);
    }
    std::ranges::transform(rows.by_item, std::back_inserter(strata.by_item),
                           [](const auto* row) { return row->second; });
    return strata;
}

std::vector<std::optional<std::string>> read_previous(const std::string& path, const ReadOptions& options,
                                                      const Dataset& data, Notes& notes) {
    const ItemRows rows(path, {FileKind::true_labels, known_schema.required}, options, data, notes);
    std::vector<std::optional<std::string>> labels;
    labels.reserve(rows.by_item.size());
    for (const auto* row : rows.by_item) {
        labels.push_back(row != nullptr ? std::optional(row->first.front()) : std::nullopt);
    }
    return labels;
}

}  // namespace support
