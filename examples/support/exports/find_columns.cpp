#include "support/exports/find_columns.hpp"

#include <map>

namespace support {

const Platform* find_platform(Keys keys) {
    const auto is_there = [&](std::string_view patterns) {
        return patterns.empty() || !match(patterns, keys).columns.empty();
    };
    const auto found = std::ranges::find_if(
        platforms, [&](const Platform& one) { return std::ranges::all_of(one.signature, is_there); });
    return found != platforms.end() ? &*found : nullptr;
}

Columns answer_columns(const Platform& platform, Keys free) {
    Columns found = match(platform.answer, free).columns;
    std::erase_if(found, [&](std::size_t column) { return fits(platform.not_answer, free[column]); });
    // Only a question has test answers beside it.
    const tsl::robin_set<std::string_view> keys(free.begin(), free.end());
    Columns tested = found;
    std::erase_if(tested, [&](std::size_t column) { return !keys.contains(free[column] + "gold"); });
    return tested.empty() ? found : tested;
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
        return count("*") == count("true false") && (boxes || count("true") < 2);
    });
}

TopColumns top_columns(const Table& table, Keys free) {
    std::map<std::string, TopColumns> ranks;
    for (std::size_t column = 0; column < free.size(); ++column) {
        std::string rank;
        std::string stem;
        std::ranges::partition_copy(free[column], std::back_inserter(rank), std::back_inserter(stem), is_digit);
        if (fits("prob* *prob *proba *probability score* *score conf* *conf *confidence *logit p topp", stem)) {
            ranks[rank].scores.push_back(column);
        } else if (fits("label* *label class* *class pred* *prediction species* *species taxon* *name top", stem)) {
            ranks[rank].labels.push_back(column);
        }
    }
    // The best class may go without a number, as in label,score,label2,score2.
    const auto is_pair = [](const auto& rank) { return !rank.second.labels.empty() && !rank.second.scores.empty(); };
    if (ranks.contains("") &&
        (ranks.size() == 1 || ranks.contains("1") || ranks.contains("0") || !is_pair(*ranks.begin()))) {
        ranks.erase("");
    }
    TopColumns top;
    if (std::ranges::all_of(ranks, is_pair)) {
        for (const auto& [rank, pair] : ranks) {
            if (pair.labels.size() + pair.scores.size() > 2) {
                table.file->refuse_at(table.offset, "these seem to be a classifier's top-k columns, but not a pair: ",
                                      table.listed(pair.labels), ", ", table.listed(pair.scores),
                                      "; give each pair with --columns label=NAME,probability=NAME");
            }
            top.labels.push_back(pair.labels[0]);
            top.scores.push_back(pair.scores[0]);
        }
    }
    return top;
}

}  // namespace support
