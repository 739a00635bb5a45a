// Quiz answers, known and true labels, and the list of classes.

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "support/file_rows.hpp"
#include "support/table_reader.hpp"

namespace support {
namespace {

class QuizParser {
public:
    explicit QuizParser(const TableReader& reader) : reader_(&reader) {}

    void operator()(Cells cells, RowParser& parser, Block<QuizRow>& block) {
        const std::string_view answer = reader_->cell(cells, Role::answer);
        if (reader_->rejects(cells, parser) || parser.skips(answer)) {
            return;
        }
        // The questions of one quiz follow each other, so its choices are parsed once.
        const std::string_view choices = reader_->table.has(Role::choices) ? reader_->cell(cells, Role::choices) : "";
        if (choices != last_text_) {
            last_text_ = choices;
            last_choices_ = is_skip(trim(choices)) ? QuizRow::List{} : add_list(choices, parser, block);
        }
        const std::string_view truth = reader_->cell(cells, Role::truth);
        if (is_skip(trim(truth))) {
            parser.refuse("the truth is ", shown(truth), "; a quiz question needs its true class");
        }
        const QuizRow row{parser.annotator(reader_->cell(cells, Role::annotator)), parser.label(truth),
                          add_list(answer, parser, block), last_choices_};
        const auto offered = std::span(block.labels).subspan(row.choices.begin, row.choices.size);
        const auto check = [&](const char* what, Key label) {
            if (!offered.empty() && std::find(offered.begin(), offered.end(), label) == offered.end()) {
                parser.refuse(what, shown(parser.label_name(label)), " was not among the choices ", shown(choices));
            }
        };
        check("the truth ", row.truth);
        for (const Key label : std::span(block.labels).subspan(row.answer.begin, row.answer.size)) {
            check("the answer ", label);
        }
        block.rows.push_back(row);
    }

private:
    static QuizRow::List add_list(std::string_view cell, RowParser& parser, Block<QuizRow>& block) {
        const std::size_t begin = block.labels.size();
        parser.labels(cell, block.labels);
        return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(block.labels.size() - begin)};
    }

    const TableReader* reader_;
    std::string last_text_;
    QuizRow::List last_choices_;
};

}  // namespace

FileRows<QuizRow> read_quiz_answers(std::unique_ptr<TextFile> file, Collectors& names, Reading& reading) {
    FileRows<QuizRow> quizzes{std::move(file), {}};
    if (quizzes.file) {
        const TableReader reader(
            *quizzes.file, {{Role::annotator, Role::truth, Role::answer}, {Role::choices, Role::status}}, reading);
        quizzes.blocks = reader.read<QuizRow>(names, QuizParser(reader));
    }
    return quizzes;
}

FileRows<LabelRow> read_labels(std::unique_ptr<TextFile> file, Collectors& names, Reading& reading) {
    FileRows<LabelRow> labels{std::move(file), {}};
    if (labels.file) {
        const TableReader reader(*labels.file, {{Role::item, Role::true_label}, {Role::status}}, reading);
        labels.blocks = reader.read<LabelRow>(names, [&](Cells cells, RowParser& parser, auto& block) {
            const Key item = reader.item(cells, parser);
            if (const std::string_view label = reader.cell(cells, Role::true_label);
                !reader.rejects(cells, parser) && !parser.skips(label)) {
                block.rows.push_back({item, parser.label(label), parser.at(block.offset)});
            }
        });
    }
    return labels;
}

void read_classes(std::unique_ptr<TextFile> file, Collectors& names, Reading& reading) {
    if (file) {
        const TableReader reader(*file, {{Role::label}}, reading);
        reader.read<LabelRow>(names, [&](Cells cells, RowParser& parser, auto& /*block*/) {
            if (const std::string_view label = reader.cell(cells, Role::label); !parser.skips(label)) {
                parser.label(label);
            }
        });
    }
}

}  // namespace support
