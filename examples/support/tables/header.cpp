// Finds the separator and the header row, and decides between the layouts.

#include <exception>
#include <tuple>

#include "support/exports/find_columns.hpp"
#include "support/tables/clues.hpp"
#include "support/tables/layout.hpp"

namespace support {
namespace {

/// How far down the header may be.
constexpr std::size_t max_title_rows = 50;

/// The usual ones come last, for the files that the option is not meant for.
std::string separators_to_try(const std::string& option, std::string_view text) {
    const std::string usual = ",;\t";
    if (option == "auto") {  // Excel may name it on the first line.
        const bool told = text.starts_with("sep=") && text.find_first_of("\r\n") == 5 && text[4] != '"';
        return told ? std::string(1, text[4]) : usual;
    }
    for (const auto& [name, separator] :
         {std::pair{"comma", ","}, {"semicolon", ";"}, {"tab", "\t"}, {"\\t", "\t"}, {"space", " "}}) {
        if (option == name) {
            return separator + usual;
        }
    }
    if (option.size() != 1 || option.find_first_of(",;\t|: ") != 0) {
        refuse(support::option("separator"), " is ", shown(option),
               "; it must be auto, comma, semicolon, tab, space, | or :");
    }
    return option + usual;
}

Header as_header(const CsvReader& row, char separator, const Schema& schema) {
    Header header{separator, row.offset(), row.next_offset()};
    for (const std::string_view cell : row.cells()) {
        header.names.emplace_back(trim(cell));
        header.keys.push_back(column_key(cell));
    }
    header.platform = find_platform(header, schema.kind);
    return header;
}

std::size_t named_width(const Header& header) {
    return header.names.rend() -
           std::find_if_not(header.names.rbegin(), header.names.rend(), std::mem_fn(&std::string::empty));
}

bool is_position(const GivenColumn& column, const ReadOptions& options) {
    return options.no_header && small_number(column.name) != no_key;
}

}  // namespace

void Layout::find() {
    table_.body = table_.offset = table_.file->text().size();
    find_header();
    if (table_.names.empty()) {
        return warn(table_.reading.notes, table_.file->name(), " is empty");
    }
    const bool complete = table_.platform != nullptr || missing(table_.keys).empty();
    const Match item = named(item_field, table_.keys);
    if (options_.no_header && !complete && (item.columns.empty() || (item.loose && item.columns[0] > 0))) {
        drop_header();
    }
    // A Darwin Core archive's table has no quoted cells, and its names have stray quotes.
    table_.quoted = table_.separator != '\t' || schema_.kind != FileKind::taxonomy ||
                    match("taxonid", table_.keys).columns.empty() || table_.file->text()[table_.offset] == '"';
    table_.point_zero_.resize(table_.names.size());
    table_.sample = first_rows(table_);
    free_ = table_.keys;
    assign(ignored_field, given("ignore", free_), /*several=*/true);
    const bool may_be_wide = !schema_.wide_column.empty() && layout_ != "long";
    const bool is_long = table_.has_header() ? complete : !may_be_wide || layout_ == "auto";
    const bool is_top_k = schema_.kind == FileKind::priors && table_.platform == nullptr && assign_top_k();
    if (!is_top_k && is_long) {
        assign_long();
    } else if (!is_top_k) {
        layout_ == "people" ? assign_people() : (may_be_wide ? assign_wide() : refuse_missing());
    }
    for (GivenColumn& column : table_.reading.columns) {
        column.used = column.used || std::ranges::count(table_.keys, column_key(column.name)) > 0;
    }
}

/// The first row that is a platform's or names all the required columns. Failing that, the first of the widest that
/// could be a header.
void Layout::find_header() {
    std::tuple<bool, bool, std::size_t, std::size_t> best{};
    std::exception_ptr fault;
    const bool is_frame = table_.file->is_frame();
    for (const char separator : is_frame ? "," : separators_to_try(options_.separator, table_.file->text())) {
        // --separator holds, unless it splits no header or another one gives a whole header where it does not.
        const bool is_bound = options_.separator != "auto" && !table_.names.empty();
        if (is_bound && (std::get<0>(best) || std::get<1>(best))) {
            break;
        }
        CsvReader row(*table_.file, separator, {0, std::get<0>(best) ? table_.body : table_.file->text().size()});
        try {
            bool complete = false;
            for (std::size_t rows = 0, widest = 0; rows <= (is_frame ? 0 : max_title_rows) && !complete && row.next();
                 ++rows) {
                const Header header = as_header(row, separator, schema_);
                const std::size_t width = named_width(header);
                const std::size_t lacking = missing(header.keys).size();
                complete = header.platform != nullptr || lacking == 0;
                bool plausible =
                    lacking < schema_.required.size() || (is_index_column(header.keys[0]) && !options_.no_header);
                // Titles are narrower than their table, so below a row as wide an everyday word or a gap is data.
                if (width <= widest) {
                    const Match item = named(item_field, header.keys);
                    plausible = !item.columns.empty() && !item.loose;
                }
                widest = std::max(widest, width);
                const std::size_t size = options_.no_header && !plausible ? header.names.size() : width;
                const std::tuple merit{complete, complete || (plausible && width > 1), complete ? 0 : size,
                                       ~header.offset};
                if (merit > best && (!is_bound || complete || table_.names.size() == 1)) {
                    static_cast<Header&>(table_) = header;
                    best = merit;
                }
            }
        } catch (const InputError&) {
            fault = fault ? fault : std::current_exception();  // Another separator may still fit.
        }
    }
    if (fault && table_.names.empty()) {
        std::rethrow_exception(fault);
    }
    table_.separator = table_.names.size() == 1 && options_.separator == "auto" ? no_separator : table_.separator;
}

/// Every row is data. Positions are for the files that have all the roles that they are given for.
void Layout::drop_header() {
    table_.body = table_.offset = 0;
    const auto is_given = [&](const GivenColumn& column) {
        return is_position(column, options_) && column.role == schema_.required[0].name;
    };
    if (schema_.kind == FileKind::names && options_.separator == "auto" &&
        std::ranges::none_of(table_.reading.columns, is_given)) {
        table_.separator = no_separator;  // A name on each line, which may have commas.
        table_.names.resize(1);
        table_.keys.resize(1);
    }
    for (std::size_t column = 0; column < table_.names.size(); ++column) {
        table_.names[column] = table_.keys[column] = std::to_string(column + 1);
    }
    positions_ = std::ranges::all_of(table_.reading.columns, [&](const GivenColumn& column) {
        const auto has = [&](const auto& fields) { return std::ranges::count(fields, column.role, &Field::name) > 0; };
        return !is_position(column, options_) || column.role == "ignore" || has(schema_.required) ||
               has(schema_.optional);
    });
}

Columns Layout::given(std::string_view role, Keys keys) const {
    Columns found;
    for (const GivenColumn& column : table_.reading.columns) {
        if (column.role == role && (positions_ || !is_position(column, options_))) {
            const std::string key = column_key(column.name);
            for (auto at = keys.begin(); (at = std::find(at, keys.end(), key)) != keys.end(); ++at) {
                found.push_back(at - keys.begin());
            }
        }
    }
    return found;
}

Match Layout::named(const Field& field, Keys keys) const {
    const Columns columns = given(field.name, keys);
    return columns.empty() ? match(field.usual, keys) : Match{columns};
}

std::vector<std::string> Layout::missing(Keys keys) const {
    std::vector<std::string> names;
    for (const Field& field : schema_.required) {
        const bool as_truth =
            schema_.kind == FileKind::true_labels && field.role == Role::label && !given("truth", keys).empty();
        if (named(field, keys).columns.empty() && !as_truth) {
            names.emplace_back(field.name);
        }
    }
    return names;
}

}  // namespace support
