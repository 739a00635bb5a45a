// Votes, quiz answers, known and true labels, and the lists of classes and of items.

#include <tsl/robin_map.h>

#include "support/exports/json_file.hpp"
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
        for (const LeaveOut& rule :
             table.platform != nullptr ? table.platform->leave_out : decltype(Platform::leave_out)()) {
            for (const std::size_t column : match(rule.column, table.keys).columns) {
                if (std::ranges::count(table[Role::ignore], column) == 0) {
                    leave_out_.emplace_back(column, rule.values);
                }
            }
        }
    }

    void operator()(Cells cells, RowParser& parser, std::uint32_t at, std::vector<AnswerRow>& rows) const {
        if (!is_wanted(cells, Role::workflow, options_.workflow) ||
            !is_wanted(cells, Role::question, options_.question)) {
            return;
        }
        const bool has_item = table_.has(Role::item) || !table_.wide.empty();
        AnswerRow row{.item = has_item ? table_.item(cells, parser) : no_key, .at = at};
        const auto applies = [&](const auto& rule) { return fits(rule.second, fold(table_.cell(cells, rule.first))); };
        if (parser.count(Event::rejected, std::ranges::any_of(leave_out_, applies))) {
            return;
        }
        for (std::size_t i = 0; i < table_.wide.size() && table_.wide[i] < cells.size(); ++i) {
            if (row.label = answer(table_.cell(cells, table_.wide[i]), parser); row.label != no_key) {
                row.annotator = parser.annotator(table_.wide_names[i]);
                rows.push_back(row);
            }
        }
        if (table_.has(Role::mark)) {
            const std::size_t column = table_[Role::mark][0];
            row.mark =
                is_ticked(cells, column, parser, "and must be true or false; --columns ignore=NAME leaves it out");
        }
        if (table_.has(Role::score)) {
            row.set_chance(chance(table_.cell(cells, Role::score), parser));
        }
        if (table_.has(Role::label)) {
            row.label = table_.marked.empty() ? answer(table_.cell(cells, Role::label), parser) : marked(cells, parser);
            if (row.label != no_key || row.chance() > 0) {
                rows.push_back(complete(row, cells, parser));
            }
        } else if (table_.wide.empty()) {
            rows.push_back(row);
        }
    }

private:
    [[nodiscard]] bool is_wanted(Cells cells, Role role, const std::string& wanted) const {
        return wanted.empty() || !table_.has(role) || trim(table_.cell(cells, role)) == wanted;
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
        if (packing == Packing::lines && text.find('\n') != nowhere) {
            std::string list(text);
            std::ranges::replace(list, '\n', '|');
            return listed(list, parser);
        }
        return table_.schema.is_hesitant() ? parser.list(cell) : parser.label(cell);
    }

    Key unpacked(std::string_view json, bool is_form, RowParser& parser) const {
        std::string list;
        const bool whole =
            unpack(json, options_.question, is_form, [&](const std::string& question, std::string_view label) {
                if (!parser.is_no_vote(label)) {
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
            parser.refuse("the chance is ", shown(cell), "; it must be a number from 0 to 1, as --audit wrote it");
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
            parser.refuse("the column ", shown(table_.names[column]), " holds ", shown(cell), ", ", advice);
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
            if (is_ticked(cells, column, parser, advice) && table_.names[column] != "data.None") {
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
        row.annotator = table_.has(Role::annotator) ? parser.annotator(table_.cell(cells, Role::annotator)) : no_key;
        const bool is_quiz = table_.schema.kind == FileKind::quiz_answers;
        if (const std::string_view label = table_.cell(cells, Role::reference); !parser.is_no_vote(label)) {
            row.reference = parser.label(label);
        } else if (is_quiz) {
            parser.refuse("the truth is ", shown(label), "; a quiz question needs its true class");
        }
        if (const std::string_view choices = table_.cell(cells, Role::choices); !is_skip(trim(choices))) {
            const std::string& column = table_.names[table_[Role::choices][0]];
            row.choices = parser.list(choices);
            if (is_quiz) {
                parser.check_offered("truth", row.reference, row.choices, choices, column);
            }
            parser.check_offered(is_quiz ? "answer" : "label", row.label, row.choices, choices, column);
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
    std::vector<std::pair<std::size_t, std::string_view>> leave_out_;  // A column, and the values that do not count.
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
    if (met.size() > 1) {
        table.file->refuse_at(
            offset, "the answers are to several ", noun, "s, ", first_few(met, ", ", shown), "; choose one with --",
            noun, table.has(role) ? ", or merge them with --columns ignore=" + table.names[table[role][0]] : "");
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
    const Columns subject = match(table.platform->subject, table.keys).columns;
    tsl::robin_map<std::string, std::string> items;
    table.scan([&](Cells cells, std::size_t /*offset*/) {
        const std::string item = table.joined(cells, table[Role::item]);
        const std::string& other = items.try_emplace(table.joined(cells, subject), item).first->second;
        if (other != item) {
            warn(table.reading.notes, table.file->name(), ": the items ", shown(other), " and ", shown(item),
                 " have the same ", table.listed(subject), "; if they are one, give --columns ",
                 first_few(subject, ",", [&](std::size_t column) { return "item=" + table.names[column]; }));
        }
        return other == item && !subject.empty();
    });
}

}  // namespace

Rows<AnswerRow> read_answers(std::span<const std::string> paths, const Schema& schema, Reading& reading) {
    Rows<AnswerRow> answers;
    std::vector<std::string> workflows;
    std::vector<std::string> questions;
    const bool are_votes = schema.kind == FileKind::votes;
    for (const std::string& path : paths) {
        if (path.empty()) {
            continue;
        }
        const std::size_t before = answers.size();
        const auto gave_none = [&] { return !reading.options.shards.any(answers.size() > before); };
        const auto file = prepare_json(reading.open(path));
        if (are_votes && is_json(*file)) {
            read_nested_votes(file, reading, answers);
        } else {
            const Table table(file, schema, reading);
            const Tallies tallies = table.read(answers, AnswerParser(table));
            check_topic(table, tallies, Role::workflow, workflows);
            check_topic(table, tallies, Role::question, questions);
            if (const Occurrences& lost = tallies[Event::unreadable]; lost.count > 0 && gave_none()) {
                file->refuse_at(
                    lost.first,
                    "the label is JSON with no choice of classes, such as a drawing, and no row has another");
            } else if (are_votes && table.platform != nullptr) {
                tell_of_export(table);
            }
        }
        if (are_votes && gave_none()) {
            warn(reading.notes, file->name(), " has no votes");
        }
    }
    for (const auto& [noun, wanted, met] : {std::tuple{"workflow", reading.options.workflow, workflows},
                                            {"question", reading.options.question, questions}}) {
        if (are_votes && !wanted.empty() && met.empty() && !answers.blocks.empty()) {
            refuse("--", noun, ": no vote in ", answers.name(), " has the ", noun, " ", shown(wanted),
                   "; if its column has an unusual name, give --columns ", noun, "=NAME");
        }
    }
    return answers;
}

}  // namespace support
