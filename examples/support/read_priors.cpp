#include <cmath>
#include <utility>

#include "support/file_rows.hpp"
#include "support/table_reader.hpp"

namespace support {
namespace {

float parse_probability(std::string_view cell, bool percent, const RowParser& parser, std::string_view column) {
    const std::optional<double> value = parse_number(cell, percent);
    // A classifier's own rounding can leave a probability a little above 1.
    if (value && *value >= 0 && *value <= 1.001) {
        return static_cast<float>(std::abs(*value));
    }
    const std::string what = column.empty() ? "the probability " : join("the probability of ", shown(column), " ");
    if (!value || std::isnan(*value)) {
        parser.refuse(what, "is ", cell.empty() ? "empty" : shown(cell) + ", which is not a number",
                      column.empty() || value ? "" : "; if that is not a class, give --columns ignore=NAME");
    }
    parser.refuse(what, "is ", shown(cell), *value < 0 ? ", which is negative" : "", "; it must be from 0 to 1",
                  *value > 0 && *value <= 100 && !percent && !cell.ends_with('%')
                      ? ", or give --percent if the numbers are percentages"
                      : "");
}

std::vector<Block<PriorRow>> read_long(const TableReader& reader, Collectors& names, bool percent) {
    const Table& table = reader.table;
    if (table.has(Role::probability)) {
        const std::size_t column = table.column(Role::probability);
        percent = percent || table.header()[column].find('%') != std::string::npos ||
                  table.keys()[column].starts_with("percent");
    }
    return reader.read<PriorRow>(names, [&](Cells cells, RowParser& parser, auto& block) {
        const Key item = reader.item(cells, parser);
        const std::string_view label = reader.cell(cells, Role::label);
        if (!parser.skips(label)) {
            const float probability =
                parse_probability(trim(cells[table.column(Role::probability)]), percent, parser, {});
            block.rows.push_back({item, parser.label(label), probability, parser.at(block.offset)});
        }
    });
}

std::vector<Block<PriorRow>> read_wide(const TableReader& reader, Collectors& names, const ReadOptions& options) {
    const std::vector<std::size_t>& columns = reader.table.wide_columns();
    std::vector<std::string_view> classes = reader.wide_names();
    std::vector<bool> percent;
    for (std::string_view& name : classes) {
        const std::string_view bare = options.raw ? name : without_percent(name);
        percent.push_back(options.percent || bare.size() < name.size());
        name = bare;
    }
    std::vector<std::vector<Key>> labels(names.labels.size());
    for (std::size_t worker = 0; worker < labels.size(); ++worker) {
        RowParser parser(reader.table.file(), options, names, worker);
        for (const std::string_view name : classes) {
            labels[worker].push_back(parser.label(name));
        }
    }
    return reader.read<PriorRow>(names, [&](Cells cells, RowParser& parser, auto& block) {
        const Key item = reader.item(cells, parser);
        for (std::size_t i = 0; i < columns.size() && columns[i] < cells.size(); ++i) {
            // Gaps and zeros are how a table of a classifier's leading classes is filled out.
            const std::string_view cell = trim(cells[columns[i]]);
            if (cell.empty() || cell == "NA") {
                continue;
            }
            if (const float probability = parse_probability(cell, percent[i], parser, classes[i]); probability > 0) {
                block.rows.push_back({item, labels[block.worker][i], probability, parser.at(block.offset)});
            }
        }
    });
}

}  // namespace

FileRows<PriorRow> read_priors(std::unique_ptr<TextFile> file, Collectors& names, Reading& reading) {
    FileRows<PriorRow> priors{std::move(file), {}};
    if (priors.file) {
        const TableReader reader(*priors.file, {{Role::item, Role::label, Role::probability}, {}, "class"}, reading);
        priors.blocks = reader.table.is_wide() ? read_wide(reader, names, reading.options)
                                               : read_long(reader, names, reading.options.percent);
    }
    return priors;
}

}  // namespace support
