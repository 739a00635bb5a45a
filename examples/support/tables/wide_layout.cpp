// Tables with a row per item and a column per annotator or class. Any names can head those, so before a table is
// taken for one or the user is told to, its cells must bear that out.

#include <numeric>
#include <unordered_set>

#include "support/tables/clues.hpp"
#include "support/tables/layout.hpp"

namespace support {
namespace {

std::size_t count_index_columns(Keys keys) {
    return std::ranges::find_if_not(keys, is_index_column) - keys.begin();
}

/// One or two rows of votes may disagree by chance, so there it takes many odd columns.
bool is_telling(const Table& table, const Columns& odd) {
    return odd.size() > (table.sample.size() > 2 || table.schema.kind == FileKind::priors ? 0 : 3);
}

}  // namespace

void Layout::assign_wide_item() {
    const bool forced = layout_ != "auto";
    const std::size_t first = count_index_columns(table_.keys);
    auto [columns, loose] = named(item_field, table_.keys);
    if (loose && !columns.empty()) {  // An everyday word may as well be a class or a person, unless it leads.
        const std::size_t column = std::ranges::min(columns);
        const bool leads = column == first || (column == first + 1 && table_.keys[first] == "id");
        columns.assign(leads || (first == 0 && !forced) ? 1 : 0, column);
    }
    if (columns.empty()) {
        check_header((free_.size() + 1) / 2);
        loose_item_ = first == 0 && layout_ == "wide";
        if (first > 0 || loose_item_) {
            columns = {loose_item_ ? 0 : first - 1};
        } else if (!forced) {
            refuse_missing();
        }
    }
    assign(item_field, columns, !given("item", table_.keys).empty());
}

void Layout::assign_wide() {
    const bool is_form = !match("responseid respondentid completiontime", free_).columns.empty() ||
                         match("*.jpg *.jpeg *.png *.wav *.mp3 *.mp4", free_).columns.size() > 1 ||
                         (free_[std::min(count_index_columns(free_), free_.size() - 1)] == "timestamp" &&
                          named(item_field, free_).columns.empty());
    if (schema_.kind == FileKind::votes && is_form && given("item", free_).empty()) {
        refuse_header("this seems to be a survey; give ", option("layout", "people"),
                      " if it has a row per person and a column per item, and else ", option("columns", "item=NAME"));
    }
    assign_wide_item();
    if (layout_ == "auto" && !long_columns().empty()) {
        refuse_missing();
    }
    Columns ignored = table_.has(Role::ignore) ? table_[Role::ignore] : match(ignored_field.usual, free_).columns;
    const std::size_t first = count_index_columns(table_.keys);
    if (table_.has(Role::item) && table_[Role::item][0] > first && free_[first] == "id") {  // `id` numbers the rows.
        ignored.push_back(first);
    }
    assign(ignored_field, ignored, /*several=*/true);
    if (schema_.kind == FileKind::votes) {
        assign(status_field, named(status_field, free_).columns);
    }
    assign_wide_columns();
    check_wide();
}

void Layout::assign_people() {
    // What Google Forms, Microsoft Forms and Qualtrics write beside the answers.
    constexpr std::string_view about_the_form =
        "timestamp id name email* starttime completiontime lastmodifiedtime totalpoints totalscore score quizfeedback "
        "points* "
        "feedback* *[score] *[feedback] startdate enddate status ipaddress progress duration* finished recordeddate "
        "responseid "
        "recipient* externalreference location* distributionchannel userlanguage prolificpid studyid sessionid "
        "qrecaptchascore collectorid firstname lastname customdata*";
    // Qualtrics has three rows of header, and SurveyMonkey two.
    const bool has_three = table_.sample.size() > 1 && table_.sample[1][0].starts_with("{\"ImportId\"");
    if (has_three || (!table_.sample.empty() && table_.sample[0][0].empty() &&
                      std::ranges::count(table_.sample[0], "Response") > 0)) {
        CsvReader row(*table_.file, table_.separator, {table_.body, table_.file->text().size()});
        table_.body = row.next() && (!has_three || row.next()) ? row.next_offset() : table_.body;
        table_.sample = first_rows(table_);
    }
    Columns person = named(annotator_field, free_).columns;
    person = person.empty() ? match("responseid > participant* respondent* person", free_).columns : person;
    assign({Role::item, "annotator", ""}, person.empty() && is_index_column(free_[0]) ? Columns{0} : person);
    assign(ignored_field, match(join(about_the_form, " ", ignored_field.usual), free_).columns, /*several=*/true);
    assign_wide_columns();
    table_.by_person = true;
    for (const std::size_t column : odd_columns(table_, table_.wide)) {
        std::unordered_set<std::string_view> seen;
        if (table_.sample.size() > 3 &&
            std::ranges::all_of(table_.sample, [&](const auto& row) { return seen.insert(row[column]).second; })) {
            refuse_header(table_.listed({column}), " differs on every row, so it is no item; give ",
                          option("columns", "annotator=NAME"), " if it names the people, and else ",
                          option("columns", "ignore=NAME"));
        }
    }
    note(table_.reading.notes, table_.file->name(), ": read with a row per person; the items are ",
         table_.listed(table_.wide));
}

void Layout::assign_wide_columns() {
    std::unordered_set<std::string_view> seen;
    for (std::size_t column = count_index_columns(table_.keys); column < free_.size(); ++column) {
        const std::string& name = table_.names[column];
        if (free_[column] != taken && !name.empty() && !free_[column].starts_with("unnamed:")) {
            if (!seen.insert(name).second) {
                refuse_header("the ", layout_ == "people" ? "item" : schema_.wide_column, " ", shown(name),
                              " has two columns");
            }
            table_.wide_names.push_back(table_.has_header() ? name : std::to_string(table_.wide.size()));
            table_.wide.push_back(column);
        }
    }
    if (table_.wide.empty()) {
        refuse_missing();
    }
}

void Layout::check_wide() const {
    const TextFile& file = *table_.file;
    const bool forced = layout_ != "auto";
    const std::string item = table_.listed(table_[Role::item]);
    const Message as_long =
        option("columns", join(schema_.required[1].name, "=NAME,", schema_.required[2].name, "=NAME"));
    const Columns odd = odd_columns(table_, table_.wide);
    const auto repeat = loose_item_ || !forced ? repeated_item(table_, /*strict=*/loose_item_) : std::nullopt;
    if (repeat && loose_item_) {
        file.refuse_at(repeat->second, "the first column, ", item,
                       ", does not seem to name items, since it has a gap, a fraction or a repeat: ",
                       shown(repeat->first), "; give ", option("layout", "numbered"),
                       " if there is no item column, or name it with ", option("columns", "item=NAME"));
    } else if (repeat) {
        file.refuse_at(repeat->second, "item ", shown(repeat->first), " has a second row, and the header has no ",
                       schema_.required[1].name, " or ", schema_.required[2].name, " column; name them with ", as_long,
                       when(!is_telling(table_, odd), ", or give ", option("layout", "wide"),
                            " if there is a column per ", schema_.wide_column));
    } else if (!forced && schema_.kind == FileKind::votes && is_telling(table_, odd)) {
        refuse_header("this is no known export, nor a column per annotator, since no other column has a value of ",
                      table_.listed(odd), "; if each row is one vote, give ", as_long,
                      "; if each is an item, leave out what is no annotator with ", option("columns", "ignore=NAME"),
                      when(odd.size() == 1, ", or give ", option("layout", "wide"), " if that is one after all"));
    }
    std::string how = item.empty() ? "; the items are its rows, numbered from 0" : "";
    how += item.empty() || item == shown("") ? "" : "; the item is in " + item;
    how += table_.offset > 0 ? "; the header is on " + file.position(table_.offset) : "";
    how += table_.has(Role::ignore) ? "; left out " + table_.listed(table_[Role::ignore]) : "";
    note(table_.reading.notes, file.name(), ": read as a wide table, with a row per item and ",
         counted(table_.wide.size(), schema_.wide_column), " as columns",
         table_.has_header() ? "" : ", numbered from 0", how);
    if (loose_item_) {
        warn(table_.reading.notes, file.name(), ": took the first column, ", item, ", for the item; confirm it with ",
             option("columns", "item=NAME"), ", or give ", option("layout", "numbered"), " if there is no item column");
    }
}

/// The columns whose names say that the table is a long one that lacks a column.
Columns Layout::long_columns() const {
    Columns found;
    for (const Field& field : schema_.required) {
        const auto [columns, loose] = named(field, free_);
        if (field.role != Role::item && (!loose || free_.size() <= 4 || field.role == Role::annotator)) {
            found.insert(found.end(), columns.begin(), columns.end());
        }
    }
    return found;
}

/// Refuses a header of which this many cells look like data.
void Layout::check_header(std::size_t repeats) const {
    if (const std::vector<std::string> data = data_in_header(table_); data.size() >= repeats) {
        Columns rest(free_.size() - 1);
        std::iota(rest.begin(), rest.end(), 1);
        const bool may_be_wide = !schema_.wide_column.empty() && odd_columns(table_, rest).empty();
        refuse_header("the file seems to have no header, since ", shown(std::ranges::max(data)),
                      " in this row looks like data; give ", option("no-header"), ", with the columns' positions in ",
                      option("columns", first_few(schema_.required, ",",
                                                  [](const Field& field) { return join(field.name, "=N"); })),
                      when(may_be_wide, ", or with ", option("layout", "wide"),
                           " or numbered if there is a column per ", schema_.wide_column));
    }
}

void Layout::refuse_missing() const {
    const std::vector<std::string> lacking = missing(table_.keys);
    const bool lacks_all = lacking.size() == schema_.required.size() && !table_.file->is_frame();
    if (lacks_all) {
        check_header(1);
    }
    const auto lacks = [&](const char* name) {
        return &schema_ == &vote_schema && std::ranges::count(lacking, name) > 0;
    };
    Columns all(free_.size());
    std::iota(all.begin(), all.end(), 0);
    Columns rest = all;
    const Columns spare = long_columns();
    std::erase_if(rest, [&](std::size_t column) {
        return column == 0 || free_[column] == taken || std::ranges::count(spare, column) > 0;
    });
    const bool may_be_wide = !schema_.wide_column.empty() && rest.size() > (spare.empty() ? 0 : 1) &&
                             !is_telling(table_, odd_columns(table_, rest));
    refuse_header(
        "no column for the ", first_few(lacking, " or ", std::identity()), " in the header ", table_.listed(all),
        "; name it with ", option("columns", first_few(lacking, "=NAME,", std::identity()) + "=NAME"),
        when(free_.size() == 1, ", or give the separator with ", option("separator")),
        when(lacks_all, ", or ", option("no-header"), " if this row is data"),
        when(lacks("annotator") && lacking.size() == 1 && !table_.file->is_frame(), ", or ", option("layout", "files"),
             " if each file is one person's"),
        when(may_be_wide && lacks("item"), ", or ", option("layout", "people"), " if there is a row per person"),
        when(may_be_wide, ", or, if there is a column per ", schema_.wide_column, ", give ", option("layout", "wide"),
             spare.empty() ? Message() : when(true, " ", option("columns", "ignore=" + table_.names[spare[0]])),
             when(!table_.has(Role::item), ", or ", option("layout", "numbered"), " if no column is the item's")));
}

}  // namespace support
