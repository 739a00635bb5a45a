#include "support/exports/find_columns.hpp"

#include <tsl/robin_map.h>

#include <map>
#include <unordered_set>

namespace support {

const Platform* find_platform(const Header& header, FileKind kind) {
    const auto found = std::ranges::find_if(platforms, [&](const Platform& platform) {
        return kind != FileKind::names && kind != FileKind::taxonomy &&
               platform.has_scores == (kind == FileKind::priors) &&
               std::ranges::all_of(platform.signature, [&](std::string_view patterns) {
                   const Columns columns = match(patterns, header.keys).columns;
                   return patterns.empty() ||
                          (!columns.empty() && header.names[columns[0]].starts_with(platform.prefix));
               });
    });
    return found != platforms.end() ? &*found : nullptr;
}

Columns answer_columns(const Table& table, Keys free) {
    const Platform& platform = *table.platform;
    Columns found = match(platform.answer, free).columns;
    std::erase_if(found, [&](std::size_t column) {
        return fits(platform.not_answer, free[column]) ||
               (!platform.prefix.empty() && table.names[column].starts_with(platform.prefix));
    });
    // Only a question has test answers beside it.
    const std::unordered_set<std::string_view> keys(free.begin(), free.end());
    Columns tested = found;
    std::erase_if(tested, [&](std::size_t column) { return !keys.contains(free[column] + "gold"); });
    return tested.empty() ? found : tested;
}

Columns varying_columns(const Table& table, const Columns& columns) {
    constexpr std::size_t most = 100;  // Each takes a pass over the file.
    Columns varying;
    std::ranges::copy_if(columns, std::back_inserter(varying), [&](std::size_t column) {
        tsl::robin_map<std::string, std::string> first;
        return columns.size() > most || !table.scan([&](Cells cells, std::size_t /*offset*/) {
            const std::string_view cell = table.cell(cells, column);
            return first.try_emplace(table.joined(cells, table[Role::item]), cell).first->second == cell;
        });
    });
    return varying;
}

bool marks_classes(const Table& table, const Columns& answers) {
    if (table.platform->packing != Packing::buttons || answers.size() < 2) {
        return table.platform->packing == Packing::columns;
    }
    // Of radio buttons one is true. Several are of check boxes, or else of several questions.
    const bool boxes =
        std::ranges::all_of(answers, [&](std::size_t column) { return table.keys[column].ends_with(".on"); });
    return std::ranges::all_of(table.sample, [&](const std::vector<std::string>& row) {
        const auto count = [&](std::string_view words) {
            return std::ranges::count_if(answers, [&](std::size_t column) { return fits(words, fold(row[column])); });
        };
        return count("*") == count("true false") && (boxes || count("true") == std::min<std::ptrdiff_t>(count("*"), 1));
    });
}

std::vector<std::string> marked_classes(const Table& table, const Columns& answers) {
    std::vector<std::string> names;
    for (const std::size_t column : answers) {
        names.push_back(table.names[column].substr(table.names[column].find_first_of(".:") + 1));
    }
    const auto all = [&](const auto& holds) { return !names.empty() && std::ranges::all_of(names, holds); };
    if (all([](const std::string& name) { return name.ends_with(".on"); })) {
        std::ranges::for_each(names, [](std::string& name) { name.resize(name.size() - 3); });
    } else if (table.platform->packing == Packing::buttons &&
               all([](const std::string& name) { return name.find('.') != nowhere; })) {
        std::ranges::for_each(names, [](std::string& name) { name.erase(0, name.find('.') + 1); });
    }
    return names;
}

std::size_t best_known_column(const Table& table, const Columns& columns) {
    return std::ranges::max(columns, {}, [&](std::size_t column) {
        std::size_t known = 0;
        table.scan([&](Cells cells, std::size_t /*offset*/) {
            const auto has_it = [&](const NameCollector& names) {
                return names.has_text(trim(table.cell(cells, column)));
            };
            known += std::ranges::any_of(table.reading.labels, has_it) ? 1 : 0;
            return true;
        });
        return table.reading.options.shards.sum(known);
    });
}

TopColumns top_columns(const Table& table, Keys free) {
    std::map<std::string, TopColumns> ranks;
    for (std::size_t column = 0; column < free.size(); ++column) {
        std::string rank;
        std::string stem;
        std::ranges::partition_copy(free[column], std::back_inserter(rank), std::back_inserter(stem), is_digit);
        std::erase(stem, '.');  // pandas repeats a name as label.1.
        if (fits("prob* *prob *proba *probability score* *score conf* *conf *confidence *logit p topp", stem)) {
            ranks[rank].scores.push_back(column);
        } else if (fits("label* *label class* *class pred* *prediction species* *species taxon* *name top id topid idx "
                        "index guess",
                        stem)) {
            ranks[rank].labels.push_back(column);
        }
    }
    // The best class may go without a number, as in label,score,label2,score2.
    const auto is_pair = [](const auto& rank) { return !rank.second.labels.empty() && !rank.second.scores.empty(); };
    if (ranks.contains("")) {
        std::erase_if(ranks[""].labels, [&](std::size_t column) { return fits("id idx index *name", free[column]); });
        if (ranks.size() == 1 || !is_pair(*ranks.begin())) {
            ranks.erase("");
        }
    }
    // One pair beside many other columns only sums up a wide table.
    if (ranks.size() == 1 && match("*", free).columns.size() > 4) {
        return {};
    }
    TopColumns top;
    if (std::ranges::all_of(ranks, is_pair)) {
        for (const auto& [rank, pair] : ranks) {
            if (pair.labels.size() + pair.scores.size() > 2) {
                table.file->refuse_at(table.offset, "these seem to be a classifier's top-k columns, but not a pair: ",
                                      table.listed(pair.labels), ", ", table.listed(pair.scores),
                                      "; give each pair with ", option("columns", "label=NAME,probability=NAME"));
            }
            top.labels.push_back(pair.labels[0]);
            top.scores.push_back(pair.scores[0]);
        }
    }
    return top;
}

}  // namespace support
