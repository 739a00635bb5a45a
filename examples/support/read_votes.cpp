#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "support/file_rows.hpp"
#include "support/read_json.hpp"
#include "support/table_reader.hpp"
#include "support/unicode.hpp"

namespace support {
namespace {

bool is_json(const TextFile& file) {
    const std::string_view text = trim(file.text());
    // A title such as "[Export]" is not a list.
    const bool list = text.starts_with('[') && trim(text.substr(1)).find_first_of("{[\"]") == 0;
    return text.starts_with('{') || list || (!text.empty() && fold(file.name()).ends_with(".json"));
}

/// Whether the row has the wanted workflow or question. Every row has if none is wanted.
bool is_chosen(const Table& table, Cells cells, Role role, const std::string& wanted) {
    return wanted.empty() || trim(cells[table.column(role)]) == wanted;
}

/// Answers in different workflows or to different questions are not votes on the same thing. `role` is one of the
/// two, and only the rows of `workflow` count.
void check_one(const Table& table, Role role, const std::string& wanted, const std::string& workflow) {
    const std::string_view noun = role_name(role);
    if (!table.has(role)) {
        if (!wanted.empty()) {
            refuse("--", noun, ": ", table.file().name(), " has no ", noun, " column; name it with --columns ", noun,
                   "=NAME");
        }
        return;
    }
    std::string first;
    bool found = false;
    table.scan(table.body(), [&](Cells cells, std::size_t offset) {
        if (!is_chosen(table, cells, Role::workflow, workflow)) {
            return true;
        }
        const std::string_view value = trim(cells[table.column(role)]);
        if (!wanted.empty()) {
            found = value == wanted;
        } else if (!is_skip(trim(cells[table.column(Role::label)]))) {
            if (!first.empty() && value != first) {
                table.file().refuse_at(offset, "the file has several ", noun, "s, ", shown(first), " and ",
                                       shown(value), "; choose one with --", noun,
                                       ", or merge them with --columns ignore=", table.header()[table.column(role)]);
            }
            first = value;
        }
        return !found;
    });
    if (!wanted.empty() && !found) {
        refuse("--", noun, ": no row of ", table.file().name(), " has the ", noun, " ", shown(wanted),
               workflow.empty() ? "" : " in that workflow");
    }
}

/// Parses the vote in one cell.
class VoteParser {
public:
    void add(Key item, std::string_view annotator_name, std::string_view cell, RowParser& parser,
             Block<VoteRow>& block) {
        if (parser.skips(cell)) {
            return;
        }
        const Key annotator = parser.annotator(annotator_name);
        answer_.clear();
        parser.labels(cell, answer_);
        for (const Key label : answer_) {
            block.rows.push_back({item, annotator, label, parser.at(block.offset)});
        }
    }

private:
    std::vector<Key> answer_;
};

/// Parses the choices and the shown label of one row.
class ContextParser {
public:
    /// Gives them to the block's rows that have no context yet, which are the parts of this row's vote.
    void add(const TableReader& reader, Cells cells, RowParser& parser, Block<VoteRow>& block) {
        if (block.contexts.size() == block.rows.size()) {  // The vote was a skip.
            return;
        }
        const std::string_view choices = reader.optional_cell(cells, Role::vote_choices);
        RowContext context{choices_.parse(choices, parser, block.labels), {}};
        if (const std::string_view label = reader.optional_cell(cells, Role::shown); !is_skip(trim(label))) {
            context.shown = {static_cast<std::uint32_t>(block.labels.size()), 1};
            block.labels.push_back(parser.label(label));
        }
        for (const VoteRow& row : std::span(block.rows).subspan(block.contexts.size())) {
            if (!choices_.offers(row.label, block.labels)) {
                parser.refuse("the label ", shown(parser.label_name(row.label)), " was not among the choices ",
                              shown(choices), "; if that column does not list the classes on offer, joined by |, ",
                              "give --columns ignore=", reader.table.header()[reader.table.column(Role::vote_choices)]);
            }
        }
        block.contexts.resize(block.rows.size(), context);
    }

private:
    ChoicesParser choices_;
};

std::vector<Block<VoteRow>> read_long(const TableReader& reader, Collectors& names, const ReadOptions& options) {
    const Table& table = reader.table;
    const bool has_contexts = table.has(Role::vote_choices) || table.has(Role::shown);
    return reader.read<VoteRow>(names, [&, votes = VoteParser(), contexts = ContextParser()](
                                           Cells cells, RowParser& parser, auto& block) mutable {
        if (!is_chosen(table, cells, Role::workflow, options.workflow) ||
            !is_chosen(table, cells, Role::question, options.question)) {
            return;
        }
        const Key item = reader.item(cells, parser);
        if (!reader.rejects(cells, parser)) {
            votes.add(item, reader.cell(cells, Role::annotator), reader.cell(cells, Role::label), parser, block);
            if (has_contexts) {
                contexts.add(reader, cells, parser, block);
            }
        }
    });
}

std::vector<Block<VoteRow>> read_wide(const TableReader& reader, Collectors& names) {
    const std::vector<std::size_t>& columns = reader.table.wide_columns();
    const std::vector<std::string_view> annotators = reader.wide_names();
    return reader.read<VoteRow>(names, [&, votes = VoteParser()](Cells cells, RowParser& parser, auto& block) mutable {
        const Key item = reader.item(cells, parser);
        if (reader.rejects(cells, parser)) {
            return;
        }
        for (std::size_t i = 0; i < columns.size() && columns[i] < cells.size(); ++i) {
            votes.add(item, annotators[i], reader.cell(cells, columns[i]), parser, block);
        }
    });
}

}  // namespace

FileRows<VoteRow> read_votes(std::unique_ptr<TextFile> file, Collectors& names, Reading& reading) {
    FileRows<VoteRow> votes{std::move(file), {}};
    if (!votes.file) {
        return votes;
    }
    if (is_json(*votes.file)) {
        votes.blocks = read_json_votes(*votes.file, names, reading);
        return votes;
    }
    const Schema schema{{Role::item, Role::annotator, Role::label},
                        {Role::vote_choices, Role::shown, Role::status, Role::workflow, Role::question},
                        "annotator"};
    const TableReader reader(*votes.file, schema, reading);
    check_one(reader.table, Role::workflow, reading.options.workflow, {});
    check_one(reader.table, Role::question, reading.options.question, reading.options.workflow);
    votes.blocks = reader.table.is_wide() ? read_wide(reader, names) : read_long(reader, names, reading.options);
    return votes;
}

}  // namespace support
