// Tables in which each role has its column: the plain ones, the platforms' exports and a classifier's top k.

#include "support/exports/find_columns.hpp"
#include "support/tables/clues.hpp"
#include "support/tables/layout.hpp"

namespace support {

void Layout::assign(const Field& field, Columns columns, bool several) {
    if (columns.size() > 1 && !several && field.role != Role::parent) {
        const bool is_truth = schema_.kind == FileKind::true_labels && field.role == Role::label;
        const bool buttons = table_.platform != nullptr && table_.platform->packing == Packing::buttons;
        refuse_header("the ", field.name, " could be in any of the columns ", table_.listed(columns), "; choose with ",
                      option("columns", join(is_truth ? "truth" : field.name, "=NAME")),
                      field.role == Role::item ? ", once for each column that is part of an item's name" : "",
                      when(field.role == Role::label && buttons,
                           "; or, if all but some are the buttons of one question, leave those out with ",
                           option("columns", "ignore=NAME")));
    }
    for (const std::size_t column : columns) {
        free_[column] = std::string(taken);
    }
    table_.roles_[static_cast<std::size_t>(field.role)] = std::move(columns);
}

void Layout::assign_long() {
    std::vector<Field> fields = schema_.required;
    fields.insert(fields.end(), schema_.optional.begin(), schema_.optional.end());
    if (schema_.kind == FileKind::true_labels) {  // The truth's column has a role of its own.
        assign(schema_.required[1], given("truth", free_));
        if (!table_.has(Role::label) && table_.platform != nullptr) {
            assign_answer(schema_.required[1], gold_columns());
        }
    }
    const auto for_each_open = [&](const auto& try_to_assign) {
        std::ranges::for_each(fields,
                              [&](const Field& field) { table_.has(field.role) ? void() : try_to_assign(field); });
    };
    for_each_open([&](const Field& field) { assign(field, given(field.name, free_), field.role == Role::item); });
    table_.item_is_given = table_.has(Role::item);
    for_each_open([&](const Field& field) { assign_described(field); });
    for_each_open([&](const Field& field) {
        const Match usual = match(field.usual, free_);
        assign(field, usual.columns);
        loose_ = loose_ || (usual.loose && table_.has(field.role));
        loose_item_ = loose_item_ || (usual.loose && field.role == Role::item && table_.has(field.role));
    });
    if (!table_.has_header()) {
        assign_by_position();
    }
    for (const Field& field : schema_.required) {
        if (!table_.has(field.role)) {
            refuse_header("no column is left for the ", field.name, "; name it with ",
                          option("columns", join(field.name, "=NAME")),
                          when(field.role == Role::annotator && !table_.file->is_frame(), ", or give ",
                               option("layout", "files"), " if each file is one person's"));
        }
    }
    if (!table_.item_is_given && match("item task worker", table_.keys).columns.size() == 3 &&
        match("worker", free_).columns.empty()) {
        assign(item_field, match("item task", table_.keys).columns);  // In crowd-kit's table, the task is the item.
    }
    // Zooniverse's `task` is the question, also in a table that was made from its export.
    if (schema_.kind == FileKind::votes && !table_.has(Role::question) &&
        table_.keys[table_[Role::item][0]].starts_with("subjectid")) {
        assign(question_field, match("task", free_).columns);
    }
    tell_of_long(table_.platform != nullptr ? table_.platform->name : "");
}

/// Of several, those of the question that is given as the label.
Columns Layout::gold_columns() const {
    Columns all = match(table_.platform->gold, free_).columns;
    std::erase_if(all, [&](std::size_t column) { return fits(comments, free_[column]); });
    Columns asked;
    for (const std::size_t label : given("label", free_)) {
        const std::string& key = free_[label];
        asked = fits(table_.platform->gold, key)
                    ? Columns{label}
                    : match(join(key, "gold golden:", key.substr(key.find(':') + 1)), free_).columns;
    }
    return asked.size() == 1 ? asked : all;
}

void Layout::assign_described(const Field& field) {
    if (table_.platform == nullptr || field.described == nullptr) {
        return;
    }
    const std::string_view patterns = table_.platform->*field.described;
    const Columns described = match(patterns, free_).columns;
    if (field.role == Role::label && table_.platform->has_scores) {
        return assign(field, {best_known_column(table_, described)});
    }
    if (field.role != Role::label) {
        // A column that has the role's own name was put there for this program.
        const Columns own =
            match(field.role == Role::question ? "" : join(field.name, " ", field.name, "id"), free_).columns;
        return assign(field, own.size() == 1 ? own : described, field.role == Role::item && patterns.ends_with('*'));
    }
    const Match usual = match(field.usual, free_);
    if (schema_.kind == FileKind::true_labels && !usual.columns.empty()) {
        return;
    }
    Columns answers = answer_columns(table_, free_);
    rivals_ = usual.loose ? Columns() : usual.columns;
    std::erase_if(rivals_, [&](std::size_t column) { return fits(table_.platform->not_answer, free_[column]); });
    if (answers.size() != 1 && !marks_classes(table_, answers)) {
        // Questions and source data have names that the user chose, so a usual one decides only if the cells allow it.
        const Columns varying = varying_columns(table_, answers);
        const auto has_usual = [&](const Columns& columns) {
            return std::ranges::count(columns, usual.columns[0]) > 0;
        };
        const bool is_vague = usual.columns.empty() || fits("category class", free_[usual.columns[0]]);
        if (usual.columns.size() == 1 && (!has_usual(answers) || (varying.empty() ? !is_vague : has_usual(varying)))) {
            rivals_ = varying.empty() ? answers : varying;
            answers = usual.columns;
        } else if (is_vague && varying.size() == 1) {
            answers = varying;
        }
    }
    assign_answer(field, answers);
}

void Layout::assign_answer(const Field& field, const Columns& columns) {
    if (marks_classes(table_, columns)) {
        table_.marked = marked_classes(table_, columns);
    }
    assign(field, columns, /*several=*/!table_.marked.empty());
}

/// Without a header, the columns that are left are the roles that are left, in the manual's order.
void Layout::assign_by_position() {
    std::vector<Field> fields = schema_.required;
    std::erase_if(fields, [&](const Field& field) { return table_.has(field.role); });
    const Columns left = match("*", free_).columns;
    const bool starts_with_score =
        !table_.has(Role::item) && !table_.sample.empty() && is_fraction(table_.sample[0][0]);
    if (!fields.empty() && (left.size() != fields.size() || starts_with_score)) {
        refuse_header(
            "without a header, it is not clear what the ", counted(free_.size(), "column"),
            " hold; give positions with ",
            option("columns", first_few(fields, ",", [](const Field& field) { return join(field.name, "=N"); })),
            when(!schema_.wide_column.empty(), ", or ", option("layout", "wide"),
                 " or numbered if there is a column per ", schema_.wide_column));
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
        assign(fields[i], {left[i]});
    }
}

bool Layout::assign_top_k() {
    TopColumns top{given("label", free_), given("probability", free_)};
    if (top.labels.empty() && top.scores.empty()) {
        top = top_columns(table_, free_);
    } else if (top.labels.size() < 2 || top.labels.size() != top.scores.size()) {
        return false;
    }
    if (!top.labels.empty()) {
        assign(schema_.required[1], top.labels, /*several=*/true);
        assign(schema_.required[2], top.scores, /*several=*/true);
        assign_wide_item();
        tell_of_long("a classifier's top-k classes");
    }
    return !top.labels.empty();
}

void Layout::tell_of_long(std::string_view form) const {
    const auto describe = [&](const Field& field) {
        return join(table_.has(field.role) ? table_.listed(table_[field.role]) : "the row's number", " for the ",
                    field.name);
    };
    Columns rivals = rivals_;
    std::erase_if(rivals, [&](std::size_t column) { return free_[column] == taken; });
    form = table_.has_header() ? form : "a table without a header";
    if (!form.empty() || loose_) {
        table_.reading.notes.push_back(join(rivals.empty() ? "note: " : "warning: ", table_.file->name(), ": ",
                                            form.empty() ? "" : join("read as ", form, ", and "), "took ",
                                            first_few(schema_.required, ", ", describe),
                                            rivals.empty() ? "" : ", though that could be in " + table_.listed(rivals),
                                            "; ", option("columns"), " chooses others"));
    }
    if (loose_item_ && table_.has(Role::annotator) && table_.keys[table_[Role::item][0]] == "id" &&
        table_.sample.size() > 1 && !match("*", free_).columns.empty() && !repeated_item(table_, /*strict=*/false)) {
        refuse_header(table_.listed(table_[Role::item]), " differs on every row, so it may only number them; ",
                      "name the item's column with ", option("columns", "item=NAME"));
    }
}

}  // namespace support
