#include "support/tables/table.hpp"

#include "support/tables/layout.hpp"

namespace support {

Table::Table(File source, const Schema& wanted, Reading& shared)
    : file(as_table(std::move(source), wanted, shared)), schema(wanted), reading(shared) {
    if (file->is_numpy()) {
        refuse(file->name(), ": this is a NumPy file, which only ", option("priors"), " and ", option("features"),
               " take; save the table as CSV");
    }
    Layout(*this).find();
    if (!reading.options.raw) {
        find_point_zero();
    }
    const std::string_view text = file->text();
    const bool numbered = !has(Role::item) && !schema.wide_column.empty();
    for (std::size_t at = body; numbered && (at = text.find_first_of("\r\n", at)) != nowhere;) {
        at += text.substr(at, 2) == "\r\n" ? 2U : 1U;
        line_ends_.push_back(at);
    }
}

std::string Table::listed(const Columns& columns) const {
    return first_few(columns, ", ", [&](std::size_t column) { return shown(names[column]); });
}

std::string Table::joined(Cells cells, const Columns& columns) const {
    std::string name;
    for (const std::size_t& column : columns) {
        name += join(&column == columns.data() ? "" : " / ", trim(cell(cells, column)));
    }
    return name;
}

/// Refuses a row that has too many cells or lacks one that is needed.
void Table::check_width(const CsvReader& row) const {
    const Cells cells = row.cells();
    if (cells.size() > names.size() &&
        !std::ranges::all_of(cells.subspan(names.size()), &std::string_view::empty, trim)) {
        file->refuse_at(row.offset(), "the row has ", cells.size(), " cells and the header has ", names.size(),
                        "; a cell that holds the separator, such as a decimal comma, must be in quotes");
    }
    for (const Field& field : schema.required) {
        if (has(field.role) && field.role != Role::parent && (*this)[field.role].front() >= cells.size()) {
            file->refuse_at(row.offset(), "the row has ", counted(cells.size(), "cell"), " and the header has ",
                            names.size(), ", so the column ", listed((*this)[field.role]), " is missing");
        }
    }
}

/// Two stray quotes in one column make a cell with a row's worth of separators for each line break.
bool Table::joins_rows(const CsvReader& row) const {
    return std::ranges::any_of(row.cells(), [&](std::string_view text) {
        const auto breaks = std::ranges::count(text, '\n');
        const bool joins = breaks > 0 && std::ranges::count(text, separator) == breaks * (std::ssize(names) - 1);
        if (joins && breaks > 2 && names.size() > 1) {
            file->refuse_at(row.offset(), "a stray quote has joined ", breaks + 1, " rows into the one cell ",
                            shown(text), "; remove it, or double it and put its cell in quotes");
        }
        return joins;
    });
}

bool Table::names_total(Cells cells) const {
    const auto is_number = [&](std::size_t column) {
        return is_skip(trim(cell(cells, column))) || parse_number(trim(cell(cells, column)), false);
    };
    std::string word = fold(cell(cells, Role::item));
    std::erase(word, ':');
    return !reading.options.raw && fits("total totals grandtotal subtotal sum average mean", word) &&
           std::ranges::all_of(wide, is_number);
}

/// pandas writes 3.0 for 3 in a column that has gaps. Elsewhere 1 and 1.0 are different names.
void Table::find_point_zero() {
    for (const Role role : {Role::item, Role::annotator, Role::label, Role::reference, Role::denied, Role::parent,
                            Role::id, Role::accepted}) {
        for (const std::size_t column : role == Role::label && !marked.empty() ? Columns() : (*this)[role]) {
            bool any = false;
            const bool all = scan([&](Cells cells, std::size_t /*offset*/) {
                const std::string_view text = trim(cell(cells, column));
                any = any || !is_skip(text);
                return is_skip(text) || has_point_zero(text);
            });
            if (any && all) {
                point_zero_[column] = 1;
                note(reading.notes, file->name(), ": the column ", shown(names[column]),
                     " has only numbers such as 3.0, which are read as 3; ", option("raw"), " keeps them");
            }
        }
    }
    // In a wide table each column may differ, and only a true fraction, as on a rating scale, says that ".0" is meant.
    const auto is_whole = [&](Cells cells, std::size_t /*offset*/) {
        return std::ranges::all_of(wide, [&](std::size_t column) {
            const std::string_view text = trim(cell(cells, column));
            return text.find('.') == nowhere || has_point_zero(text) || !is_plain_number(text);
        });
    };
    if (!wide.empty() && scan(is_whole)) {
        std::ranges::for_each(wide, [&](std::size_t column) { point_zero_[column] = 1; });
    }
    if (std::ranges::all_of(wide_names, has_point_zero)) {
        std::ranges::for_each(wide_names, [](std::string& name) { name.resize(name.size() - 2); });
    }
}

}  // namespace support
