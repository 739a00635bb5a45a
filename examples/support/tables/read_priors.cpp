// A classifier's scores, as they stand in the file. Whether they are probabilities is checked later.

#include <cmath>

#include "support/tables/table.hpp"

namespace support {
namespace {

/// How far the first rows' sums over these columns are from 1, on average.
double distance_from_one(const Sample& sample, std::span<const ScoreColumn> scores) {
    double total = 0;
    for (const std::vector<std::string>& row : sample) {
        double sum = 0;
        for (const ScoreColumn& score : scores) {
            sum += is_skip(row[score.column]) ? 0 : parse_number(row[score.column], score.percent).value_or(2);
        }
        total += std::abs(sum - 1);
    }
    return total / static_cast<double>(sample.size());
}

/// The classes of a wide table: the longest run of columns that sums to 1, as far as rounding allows, if that leaves
/// out only a few at the ends, such as a prediction. Logits have no such sum, so there the names must tell.
std::span<const ScoreColumn> class_run(const Table& table, std::span<const ScoreColumn> all) {
    constexpr std::size_t most = 8;
    constexpr double rounding = 0.03;
    if (table.sample.size() > 1 && distance_from_one(table.sample, all) > 2 * rounding) {
        for (std::size_t extra = 1; extra <= most && extra + 2 <= all.size(); ++extra) {
            std::vector<double> distances;
            for (std::size_t begin = 0; begin <= extra; ++begin) {
                distances.push_back(distance_from_one(table.sample, all.subspan(begin, all.size() - extra)));
            }
            if (const auto best = std::ranges::min_element(distances); *best < rounding) {
                return all.subspan(best - distances.begin(), all.size() - extra);
            }
        }
    }
    const auto is_extra = [&](const ScoreColumn& score) {
        return table.reading.options.logits &&
               fits("pred prediction predicted* argmax confidence* entropy target", table.keys[score.column]);
    };
    const auto begin = std::ranges::find_if_not(all, is_extra);
    return {begin, std::max(begin, std::find_if_not(all.rbegin(), all.rend(), is_extra).base())};
}

void keep_classes(const Table& table, std::vector<ScoreColumn>& scores) {
    const std::span<const ScoreColumn> run = class_run(table, scores);
    Columns extra = table.wide;
    extra.erase(extra.begin() + (run.data() - scores.data()),
                extra.begin() + (run.data() - scores.data()) + std::ssize(run));
    scores = std::vector(run.begin(), run.end());
    if (!extra.empty()) {
        warn(table.reading.notes, table.file->name(), ": left out ", table.listed(extra), ", which are no classes",
             table.reading.options.logits ? "" : ", since the other columns already sum to 1", "; ", option("raw"),
             " keeps them");
    }
    for (const std::string_view prefix : {"prob_", "proba_", "probability_", "p_", "score_", "logit_"}) {
        if (std::ranges::all_of(scores, [&](const ScoreColumn& score) { return score.label.starts_with(prefix); })) {
            std::ranges::for_each(scores, [&](ScoreColumn& score) { score.label.erase(0, prefix.size()); });
            return note(table.reading.notes, table.file->name(), ": took ", shown(prefix), " off the classes' names; ",
                        option("raw"), " keeps it");
        }
    }
}

}  // namespace

std::vector<ScoreColumn> score_columns(const Table& table) {
    const ReadOptions& options = table.reading.options;
    std::vector<ScoreColumn> scores;
    for (const std::size_t column : table[Role::score]) {
        const bool percent = table.names[column].find('%') != nowhere || table.keys[column].starts_with("percent");
        scores.push_back({column, "", options.percent || percent});
    }
    for (std::size_t i = 0; i < table.wide.size(); ++i) {
        const std::string_view bare = options.raw ? table.wide_names[i] : without_percent(table.wide_names[i]);
        scores.push_back({table.wide[i], std::string(bare), options.percent || bare != table.wide_names[i]});
    }
    if (!table.wide.empty() && !options.raw) {
        keep_classes(table, scores);
    }
    return scores;
}

Rows<PriorRow> read_priors(const File& file, Reading& reading) {
    const Table table(file, prior_schema, reading);
    const bool is_wide = !table.wide.empty();
    const std::vector<ScoreColumn> scores = score_columns(table);
    std::vector<std::vector<Key>> classes(is_wide ? reading.parallel.threads() : 0);  // By worker.
    for (std::size_t worker = 0; worker < classes.size(); ++worker) {
        RowParser parser(*table.file, reading, worker);
        std::ranges::transform(scores, std::back_inserter(classes[worker]),
                               [&](const ScoreColumn& score) { return parser.label(score.label); });
    }
    Rows<PriorRow> priors{{}, table.platform != nullptr};
    table.read(priors, [&](Cells cells, RowParser& parser, std::uint32_t at, std::vector<PriorRow>& rows) {
        const Key item = table.item(cells, parser);
        for (std::size_t i = 0; i < scores.size(); ++i) {
            // Gaps and zeros are how a wide table of a classifier's leading classes is filled out.
            const std::string_view text = trim(table.cell(cells, scores[i].column));
            const std::string_view label = is_wide ? "" : table.cell(cells, table[Role::label][i]);
            if (is_wide ? text.empty() || text == "NA" : parser.count(Event::skipped, is_skip(trim(label)))) {
                continue;
            }
            const std::optional<double> score = parse_number(text, scores[i].percent);
            if (!score || std::isnan(*score)) {
                parser.refuse(
                    "the probability ", is_wide ? join("of ", shown(scores[i].label), " ") : "", "is ",
                    text.empty() ? "empty" : shown(text) + ", which is not a number",
                    when(is_wide && !score, "; if columns name classes beside their scores, give each pair with ",
                         option("columns", "label=NAME,probability=NAME"), ", and else leave this one out with ",
                         option("columns", "ignore=NAME")));
            } else if (!is_wide || *score != 0 || reading.options.logits) {
                rows.push_back(
                    {item, is_wide ? classes[parser.worker][i] : parser.label(label), static_cast<float>(*score), at});
            }
        }
    });
    const auto has_only_probabilities = [](const Block<PriorRow>& block) {
        return std::ranges::all_of(block.rows, [](const PriorRow& row) { return row.score >= 0 && row.score <= 1; });
    };
    if (reading.options.logits &&
        !reading.options.shards.any(!std::ranges::all_of(priors.blocks, has_only_probabilities))) {
        note(reading.notes, file->name(), ": all scores are from 0 to 1, so they are read as probabilities despite ",
             option("logits"));
    }
    return priors;
}

}  // namespace support
