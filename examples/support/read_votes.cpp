#include <string>
#include <utility>

#include "support/read_json.hpp"
#include "support/records.hpp"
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

bool is_rejected(const Table& table, Cells cells) {
    return table.has(Role::status) && fold(cells[table.column(Role::status)]) == "rejected";
}

/// Answers to different questions about an item are not votes on the same thing.
void check_question(const Table& table, const std::string& wanted) {
    if (!table.has(Role::question)) {
        if (!wanted.empty()) {
            refuse("--question: ", table.file().name(),
                   " has no question column; name it with --columns question=NAME");
        }
        return;
    }
    std::string first;
    bool found = false;
    table.scan(table.body(), [&](Cells cells, std::size_t offset) {
        const std::string_view question = trim(cells[table.column(Role::question)]);
        if (!wanted.empty()) {
            found = question == wanted;
        } else if (!is_skip(trim(cells[table.column(Role::label)]))) {
            if (!first.empty() && question != first) {
                table.file().refuse_at(offset, "the file answers several questions, ", shown(first), " and ",
                                       shown(question), "; choose one with --question");
            }
            first = question;
        }
        return !found;
    });
    if (!wanted.empty() && !found) {
        refuse("--question: no row of ", table.file().name(), " answers ", shown(wanted));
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

std::vector<Block<VoteRow>> read_long(const TableReader& reader, Collectors& names, const std::string& question) {
    const Table& table = reader.table;
    return reader.read<VoteRow>(names, [&, votes = VoteParser()](Cells cells, RowParser& parser, auto& block) mutable {
        if (!question.empty() && trim(cells[table.column(Role::question)]) != question) {
            return;
        }
        const Key item = reader.item(cells, parser);
        if (is_rejected(table, cells)) {
            parser.tallies.rejected.add(parser.offset);
        } else {
            votes.add(item, reader.cell(cells, Role::annotator), reader.cell(cells, Role::label), parser, block);
        }
    });
}

std::vector<Block<VoteRow>> read_wide(const TableReader& reader, Collectors& names) {
    const std::vector<std::size_t>& columns = reader.table.wide_columns();
    const std::vector<std::string_view> annotators = reader.wide_names();
    return reader.read<VoteRow>(names, [&, votes = VoteParser()](Cells cells, RowParser& parser, auto& block) mutable {
        const Key item = reader.item(cells, parser);
        for (std::size_t i = 0; i < columns.size() && columns[i] < cells.size(); ++i) {
            votes.add(item, annotators[i], reader.cell(cells, columns[i]), parser, block);
        }
    });
}

}  // namespace

Records<VoteRow> read_votes(std::unique_ptr<TextFile> file, Collectors& names, Reading& reading) {
    Records<VoteRow> votes{std::move(file), {}};
    if (!votes.file) {
        return votes;
    }
    if (is_json(*votes.file)) {
        votes.blocks = read_json_votes(*votes.file, names, reading);
        return votes;
    }
    const Schema schema{{Role::item, Role::annotator, Role::label}, {Role::status, Role::question}, "annotator"};
    const TableReader reader(*votes.file, schema, reading);
    check_question(reader.table, reading.options.question);
    votes.blocks =
        reader.table.is_wide() ? read_wide(reader, names) : read_long(reader, names, reading.options.question);
    return votes;
}

}  // namespace support
