// Votes, quiz answers, known and true labels, and the lists of classes and of items.

#include <tsl/robin_map.h>

#include <filesystem>
#include <set>
#include <unordered_set>

#include "support/exports/packed_answer.hpp"
#include "support/tables/table.hpp"

namespace support {
namespace {

/// Turns the rows of one table into answers.
class AnswerParser {
public:
    explicit AnswerParser(const Table& table) : table_(table), options_(table.reading.options) {
        if (table.has(Role::status)) {
            leave_out_.emplace_back(table[Role::status][0], "rejected");
        }
        const Platform& platform = table.platform != nullptr ? *table.platform : Platform();
        for (const RowRule& rule : {platform.leave_out[0], platform.leave_out[1], platform.denials}) {
            for (const std::size_t column : match(rule.column, table.keys).columns) {
                if (std::ranges::count(table[Role::ignore], column) == 0) {
                    (rule.values == platform.denials.values && rule.column == platform.denials.column ? denials_
                                                                                                      : leave_out_)
                        .emplace_back(column, rule.values);
                }
            }
        }
        no_answer_ = platform.no_answer;
        splitters_ = join(platform.packing == Packing::lines || options_.split == "\\n" ? "\n" : "",
                          options_.split == "\\n" ? "" : options_.split);
        if (table.schema.kind == FileKind::votes && options_.duplicates != "error") {
            std::ranges::for_each(match(platform.time, table.keys).columns,
                                  [&](std::size_t column) { find_superseded(column); });
        }
    }

    void operator()(Cells cells, RowParser& parser, std::uint32_t at, std::vector<AnswerRow>& rows) const {
        if (!is_wanted(cells, Role::workflow, options_.workflow) ||
            !is_wanted(cells, Role::question, options_.question)) {
            return;
        }
        const bool has_item = !table_.by_person && (table_.has(Role::item) || !table_.wide.empty());
        AnswerRow row{.item = has_item ? table_.item(cells, parser) : no_key, .at = at};
        // Only the label that Prodigy proposed can be denied. To reject a choice of options is to give no answer.
        const bool denies_label = applies(denials_, cells) && table_.platform->denied.empty();
        const bool is_proposal =
            denies_label && table_.schema.kind == FileKind::votes && table_.keys[table_[Role::label][0]] != "accept";
        if (parser.count(Event::rejected, applies(leave_out_, cells) || denies_label != is_proposal) ||
            parser.count(Event::superseded, !superseded_.empty() && superseded_.contains(parser.offset))) {
            return;
        }
        if (table_.by_person) {
            row.annotator = parser.annotator(
                join(table_.has(Role::item) ? "" : own_name_ + ":", table_.row_name(cells, parser.offset)));
        }
        for (std::size_t i = 0; i < table_.wide.size() && table_.wide[i] < cells.size(); ++i) {
            row.item = table_.by_person ? parser.item(table_.wide_names[i]) : row.item;
            if (row.label = answer(table_.cell(cells, table_.wide[i]), parser); row.label != no_key) {
                row.annotator = table_.by_person ? row.annotator : parser.annotator(table_.wide_names[i]);
                rows.push_back(row);
            }
        }
        if (table_.has(Role::mark)) {
            const std::size_t column = table_[Role::mark][0];
            row.mark = is_ticked(cells, column, parser, "and must be true or false");
        }
        if (table_.has(Role::score)) {
            row.set_chance(chance(table_.cell(cells, Role::score), parser));
        }
        if (table_.has(Role::label)) {
            row.label = table_.marked.empty() ? answer(table_.cell(cells, Role::label), parser) : marked(cells, parser);
            const std::string_view denied = table_.cell(cells, Role::denied);
            if (is_proposal && !is_list(row.label)) {
                row.denied = std::exchange(row.label, no_key);
            } else if (!denied.empty() && !parser.is_no_vote(denied) &&
                       (row.label == no_key || table_.reading.has_taxonomy) &&
                       (table_.platform == nullptr || applies(denials_, cells))) {
                row.denied = parser.label(denied);
            }
            if (is_proposal ? row.denied != no_key : row.label != no_key || row.denied != no_key || row.chance() > 0) {
                rows.push_back(complete(row, cells, parser));
            }
        } else if (table_.wide.empty()) {
            rows.push_back(row);
        }
    }

private:
    using Rules = std::vector<std::pair<std::size_t, std::string_view>>;  // Each is a column and some of its values.

    [[nodiscard]] bool applies(const Rules& rules, Cells cells) const {
        return std::ranges::any_of(
            rules, [&](const auto& rule) { return fits(rule.second, fold(table_.cell(cells, rule.first))); });
    }

    /// Finds the votes that a later or an earlier one replaces. The times are ISO 8601's, which sort as text.
    void find_superseded(std::size_t column) {
        tsl::robin_map<std::string, std::pair<std::string, std::size_t>> standing;
        table_.scan([&](Cells cells, std::size_t offset) {
            if (!applies(leave_out_, cells) && !is_skip(trim(table_.cell(cells, Role::label)))) {
                std::pair vote{std::string(trim(table_.cell(cells, column))), offset};
                auto [entry, is_new] = standing.try_emplace(
                    join(table_.row_name(cells, offset), "\n", table_.cell(cells, Role::annotator)), vote);
                if (!is_new) {
                    superseded_.insert((vote > entry->second) == (options_.duplicates == "last")
                                           ? std::exchange(entry.value(), vote).second
                                           : offset);
                }
            }
            return true;
        });
    }

    [[nodiscard]] bool is_wanted(Cells cells, Role role, const std::string& wanted) const {
        const std::string_view own = wanted.empty() ? "" : trim(table_.cell(cells, role));
        return wanted.empty() || !table_.has(role) || (!own.empty() && is_asked(own, wanted));
    }

    /// The label or list in a cell, or no_key if it has none.
    Key answer(std::string_view cell, RowParser& parser) const {
        if (parser.count(Event::skipped, parser.is_no_vote(cell))) {
            return no_key;
        }
        const std::string_view text = trim(cell);
        const Packing packing = table_.platform != nullptr ? table_.platform->packing : Packing::cell;
        if ((text[0] == '[' || text[0] == '{') && (!options_.raw || table_.platform != nullptr) && is_packed(text)) {
            return unpacked(text, packing == Packing::buttons, parser);
        }
        if (!splitters_.empty() && text.find_first_of(splitters_) != nowhere &&
            (table_.schema.is_hesitant() || packing == Packing::lines)) {
            std::string list(text);
            std::ranges::replace_if(
                list, [&](char c) { return splitters_.find(c) != nowhere; }, '|');
            return listed(list, parser);
        }
        return table_.schema.is_hesitant() ? parser.list(cell) : parser.label(cell);
    }

    Key unpacked(std::string_view json, bool is_form, RowParser& parser) const {
        std::string list;
        const bool whole =
            unpack(json, options_.question, is_form, [&](const std::string& question, std::string_view label) {
                if (!parser.is_no_vote(label) && label != no_answer_) {
                    parser.tallies.topics[{Role::question, question}].add(parser.offset);
                    append_label(list, label);
                }
            });
        parser.count(whole ? (list.empty() ? Event::skipped : Event::unpacked) : Event::unreadable);
        return list.empty() ? no_key : listed(list, parser);
    }

    /// An empty cell is 0.
    [[nodiscard]] float chance(std::string_view cell, RowParser& parser) const {
        const double value = is_skip(trim(cell)) ? 0 : parse_number(trim(cell), false).value_or(-1);
        if (!(value >= 0 && value <= 1)) {
            parser.refuse("the chance is ", shown(cell), "; it must be a number from 0 to 1, as ", option("audit"),
                          " wrote it");
        }
        return static_cast<float>(value);
    }

    /// An empty cell is false. `advice` follows the refusal of any cell but those, true, false, 1 and 0.
    bool is_ticked(Cells cells, std::size_t column, RowParser& parser, const char* advice) const {
        const std::string_view cell = trim(table_.cell(cells, column));
        const double mark = is_skip(cell) || fold(cell) == "false"
                                ? 0
                                : (fold(cell) == "true" ? 1 : parse_number(cell, false).value_or(-1));
        if (mark != 0 && mark != 1) {
            parser.refuse("the column ", shown(table_.names[column]), " holds ", shown(cell), ", ", advice, "; ",
                          option("columns", "ignore=NAME"), " leaves it out");
        }
        return mark == 1;
    }

    Key marked(Cells cells, RowParser& parser) const {
        constexpr const char* advice =
            "so it does not mark a class as chosen; of Zooniverse's extracts, only those of questions and surveys are "
            "read";
        std::string list;
        for (std::size_t i = 0; i < table_.marked.size(); ++i) {
            const std::size_t column = table_[Role::label][i];
            // The column data.None is Zooniverse's mark of no answer.
            if (is_ticked(cells, column, parser, advice) && table_.names[column] != "data.None" &&
                table_.marked[i] != no_answer_) {
                append_label(list, table_.marked[i]);
            }
        }
        return parser.count(Event::skipped, parser.is_no_vote(list)) ? no_key : listed(list, parser);
    }

    Key listed(const std::string& list, RowParser& parser) const {
        const Key key = parser.list(list);
        if (is_list(key) && !table_.schema.is_hesitant()) {
            parser.refuse("the label is a list, ", shown(list), ", and in this file it must be one class");
        }
        return key;
    }

    AnswerRow complete(AnswerRow row, Cells cells, RowParser& parser) const {
        if (table_.has(Role::annotator) || &table_.schema == &own_vote_schema) {
            row.annotator =
                parser.annotator(table_.has(Role::annotator) ? table_.cell(cells, Role::annotator) : own_name_);
        }
        const bool is_quiz = table_.schema.kind == FileKind::quiz_answers;
        if (const std::string_view label = table_.cell(cells, Role::reference); !parser.is_no_vote(label)) {
            row.reference = parser.label(label);
        } else if (is_quiz) {
            parser.refuse("the truth is ", shown(label), "; a quiz question needs its true class");
        }
        if (const std::string_view choices = table_.cell(cells, Role::choices); !is_skip(trim(choices))) {
            row.choices = parser.list(choices);
        }
        if (const std::string_view id = trim(table_.cell(cells, Role::submission)); !id.empty()) {
            row.submission = (std::hash<std::string_view>()(id) | 1U) & 0x7fffffffU;
        }
        for (const Role role : {Role::workflow, Role::question}) {
            if (table_.has(role)) {
                parser.tallies.topics[{role, std::string(trim(table_.cell(cells, role)))}].add(parser.offset);
            }
        }
        return row;
    }

    const Table& table_;
    const ReadOptions& options_;
    Rules leave_out_, denials_;
    std::string_view no_answer_;
    std::string splitters_;
    std::unordered_set<std::size_t> superseded_;  // By offset.
    std::string own_name_ =
        std::filesystem::path(table_.file->name().substr(0, table_.file->name().rfind(" as a table")))
            .replace_extension();
};

/// Answers in different workflows or to different questions are not votes on the same thing. `met` has those of the
/// earlier files.
void check_topic(const Table& table, const Tallies& tallies, Role role, std::vector<std::string>& met) {
    const std::string noun = role == Role::workflow ? "workflow" : "question";
    std::size_t offset = 0;
    for (const auto& [topic, seen] : tallies.topics) {
        if (topic.first == role && !topic.second.empty() && std::ranges::find(met, topic.second) == met.end() &&
            met.size() < 20) {
            met.push_back(topic.second);
            offset = std::max(offset, seen.first);
        }
    }
    const std::string& wanted =
        role == Role::workflow ? table.reading.options.workflow : table.reading.options.question;
    const auto is_named = [&](const std::string& topic) { return std::ranges::count(split(wanted, ","), topic) > 0; };
    if (met.size() > 1 && !std::ranges::all_of(met, is_named)) {
        table.file->refuse_at(offset, "the answers are to several ", noun, "s, ", first_few(met, ", ", shown),
                              "; choose one with ", option(noun), ", or join them with ",
                              option(noun, shown(first_few(met, ",", std::identity()))));
    }
}

/// Says what else a platform's export holds that the votes do not use.
void tell_of_export(const Table& table) {
    const Columns gold = match(table.platform->gold, table.keys).columns;
    const auto has_no_gold = [&](Cells cells, std::size_t /*offset*/) {
        return std::ranges::all_of(gold, [&](std::size_t column) { return is_skip(trim(table.cell(cells, column))); });
    };
    if (!gold.empty() && !table.scan(has_no_gold)) {
        note(table.reading.notes, table.file->name(), ": ", table.listed(gold),
             " holds known labels; to use them, also give the same file as --known");
    }
    // Mechanical Turk gives the same picture a new id in each batch, and Label Studio's tasks may share a file's name.
    const Columns subject = table.item_is_given ? Columns() : match(table.platform->subject, table.keys).columns;
    const bool by_name = !table.platform->time.empty();
    const Columns& keys = by_name ? table[Role::item] : subject;
    const Columns& values = by_name ? subject : table[Role::item];
    const auto as_item = [&](const Columns& columns) {
        return option("columns",
                      first_few(columns, ",", [&](std::size_t column) { return "item=" + table.names[column]; }));
    };
    tsl::robin_map<std::string, std::string> met;
    std::set<std::string> things;
    Message clash;
    table.scan([&](Cells cells, std::size_t offset) {
        const std::string value = table.joined(cells, values);
        const std::string& other = met.try_emplace(table.joined(cells, keys), value).first->second;
        if (things.insert(value); other != value && !value.empty() && !other.empty() && clash.text.empty()) {
            clash = when(true, table.file->place(offset), ": ", shown(other), " and ", shown(value), " have the same ",
                         table.listed(keys));
        }
        return !subject.empty();
    });
    if (!clash.text.empty() && (met.size() > 1 || things.size() < 3)) {  // What all rows share is no picture.
        refuse(clash, "; give ", as_item(keys), " if they are one item, and else ", as_item(values));
    }
}

}  // namespace

Rows<AnswerRow> read_answers(const std::vector<File>& files, const Schema& schema, Reading& reading) {
    Rows<AnswerRow> answers;
    std::vector<std::string> workflows;
    std::vector<std::string> questions;
    const bool are_votes = schema.kind == FileKind::votes;
    for (const File& file : files) {
        if (!file) {
            continue;
        }
        const std::size_t before = answers.size();
        const Table table(file, schema, reading);
        const Tallies tallies = table.read(answers, AnswerParser(table));
        const bool gave_none = !reading.options.shards.any(answers.size() > before);
        check_topic(table, tallies, Role::workflow, workflows);
        check_topic(table, tallies, Role::question, questions);
        if (const Occurrences& lost = tallies[Event::unreadable]; lost.count > 0 && gave_none) {
            table.file->refuse_at(
                lost.first, "the label is JSON with no choice of classes, such as a drawing, and no row has another");
        } else if (are_votes && table.platform != nullptr) {
            tell_of_export(table);
        }
        if (are_votes && gave_none) {
            warn(reading.notes, file->name(), " has no votes");
        }
    }
    for (const auto& [noun, wanted, met] : {std::tuple{"workflow", reading.options.workflow, workflows},
                                            {"question", reading.options.question, questions}}) {
        if (are_votes && !wanted.empty() && met.empty() && !answers.blocks.empty()) {
            refuse(option(noun), ": no vote in ", answers.name(), " has the ", noun, " ", shown(wanted),
                   "; if its column has an unusual name, give ", option("columns", join(noun, "=NAME")));
        }
    }
    return answers;
}

}  // namespace support
