#pragma once

#include <string>
#include <vector>

#include "support/tables/table.hpp"

namespace support {

/// Works out which of a table's columns holds what. A role goes to the column that --columns gives, else to the one in
/// the platform's description, else to one with a usual name.
class Layout {
public:
    explicit Layout(Table& table) : table_(table), schema_(table.schema), options_(table.reading.options) {}

    void find();

private:
    // header.cpp
    void find_header();
    void drop_header();
    [[nodiscard]] Columns given(std::string_view role, Keys keys) const;
    /// The given columns, or else the usual ones.
    [[nodiscard]] Match named(const Field& field, Keys keys) const;
    /// The names of the required fields that have neither.
    [[nodiscard]] std::vector<std::string> missing(Keys keys) const;

    // long_layout.cpp
    void assign(const Field& field, Columns columns, bool several = false);
    void assign_long();
    [[nodiscard]] Columns gold_columns() const;
    void assign_described(const Field& field);
    void assign_answer(const Field& field, const Columns& columns);
    void assign_by_position();
    [[nodiscard]] bool assign_top_k();
    void tell_of_long(std::string_view form) const;

    // wide_layout.cpp
    void assign_wide_item();
    void assign_wide();
    void assign_people();
    void assign_wide_columns();
    void check_wide() const;
    [[nodiscard]] Columns long_columns() const;
    void check_header(std::size_t repeats) const;
    [[noreturn]] void refuse_missing() const;

    [[noreturn]] void refuse_header(const auto&... parts) const { table_.file->refuse_at(table_.offset, parts...); }

    Table& table_;
    const Schema& schema_;
    const ReadOptions& options_;
    // The layouts of people are for votes alone.
    std::string layout_ = options_.layout == "files" || (options_.layout == "people" && &schema_ != &vote_schema)
                              ? "auto"
                              : options_.layout;
    std::vector<std::string> free_;  // The keys, with `taken` for the columns that have a role.
    bool positions_ = false;         // Whether the numbers in --columns are for this table.
    bool loose_ = false;             // Whether a column was taken for an everyday word.
    bool loose_item_ = false;        // Whether the item's was, or only for being the first.
    Columns rivals_;                 // The other columns that could be the label.
};

}  // namespace support
