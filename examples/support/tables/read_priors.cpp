// A classifier's scores, as they stand in the file. Whether they are probabilities is checked later.

#include <cmath>

#include "support/exports/json_file.hpp"
#include "support/exports/numpy_file.hpp"
#include "support/tables/table.hpp"

namespace support {
namespace {

/// Leaves out the few columns at either end, such as a prediction, without which all the first rows sum to 1.
void drop_extra_columns(Table& table) {
    constexpr std::size_t most = 8;
    const auto sums_to_one = [&](std::size_t begin, std::size_t end, double tolerance) {
        return std::ranges::all_of(table.sample, [&](const std::vector<std::string>& row) {
            double sum = 0;
            for (std::size_t i = begin; i < end; ++i) {
                const std::string& cell = row[table.wide[i]];
                const bool percent = table.reading.options.percent || table.wide_names[i].find('%') != nowhere;
                sum += is_skip(cell) ? 0 : parse_number(cell, percent).value_or(2);
            }
            return std::abs(sum - 1) <= tolerance;
        });
    };
    const std::size_t size = table.wide.size();
    const bool in_doubt = table.sample.size() > 1 && !table.reading.options.logits && !sums_to_one(0, size, 0.05);
    for (std::size_t extra = 1; in_doubt && extra <= most && extra + 2 <= size; ++extra) {
        for (std::size_t begin = 0; begin <= extra; ++begin) {
            if (sums_to_one(begin, begin + size - extra, 0.005)) {
                std::ranges::rotate(table.wide, table.wide.begin() + static_cast<std::ptrdiff_t>(begin));
                std::ranges::rotate(table.wide_names, table.wide_names.begin() + static_cast<std::ptrdiff_t>(begin));
                warn(table.reading.notes, table.file->name(), ": left out ",
                     table.listed({table.wide.end() - static_cast<std::ptrdiff_t>(extra), table.wide.end()}),
                     ", since the other columns already sum to 1; --columns ignore=NAME chooses others");
                return table.wide.resize(size - extra);
            }
        }
    }
}

}  // namespace

Rows<PriorRow> read_priors(const std::string& path, const ArrayNames& names, Reading& reading) {
    if (path.empty()) {
        return {};
    }
    const auto file = reading.open(path);
    if (file->is_numpy()) {
        return read_numpy(file, names, reading);
    }
    Table table(prepare_json(file), prior_schema, reading);
    const bool is_wide = !table.wide.empty();
    if (is_wide && !reading.options.raw) {
        drop_extra_columns(table);
    }
    const Columns& scores = is_wide ? table.wide : table[Role::score];
    std::vector<char> percent;
    std::vector<std::vector<Key>> classes(reading.parallel.threads());  // Of a wide table, by worker.
    for (std::size_t i = 0; i < scores.size(); ++i) {
        const std::string_view name = is_wide ? table.wide_names[i] : table.names[scores[i]];
        const std::string_view bare = reading.options.raw ? name : without_percent(name);
        percent.push_back(static_cast<char>(
            reading.options.percent ||
            (is_wide ? bare != name : name.find('%') != nowhere || table.keys[scores[i]].starts_with("percent"))));
        for (std::size_t worker = 0; is_wide && worker < classes.size(); ++worker) {
            classes[worker].push_back(RowParser(*table.file, reading, worker).label(bare));
        }
    }
    Rows<PriorRow> priors;
    table.read(priors, [&](Cells cells, RowParser& parser, std::uint32_t at, std::vector<PriorRow>& rows) {
        const Key item = table.item(cells, parser);
        for (std::size_t i = 0; i < scores.size(); ++i) {
            // Gaps and zeros are how a wide table of a classifier's leading classes is filled out.
            const std::string_view text = trim(table.cell(cells, scores[i]));
            const std::string_view label = is_wide ? "" : table.cell(cells, table[Role::label][i]);
            if (is_wide ? text.empty() || text == "NA" : parser.count(Event::skipped, is_skip(trim(label)))) {
                continue;
            }
            const std::optional<double> score = parse_number(text, percent[i] != 0);
            if (!score || std::isnan(*score)) {
                parser.refuse("the probability ", is_wide ? join("of ", shown(table.names[scores[i]]), " ") : "", "is ",
                              text.empty() ? "empty" : shown(text) + ", which is not a number",
                              is_wide && !score ? "; if that is not a class, give --columns ignore=NAME" : "");
            } else if (!is_wide || *score != 0 || reading.options.logits) {
                rows.push_back(
                    {item, is_wide ? classes[parser.worker][i] : parser.label(label), static_cast<float>(*score), at});
            }
        }
    });
    return priors;
}

}  // namespace support
