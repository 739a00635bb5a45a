#pragma once

// Recognises the headers of other tools. `free` has the keys of the columns that have no role yet.

#include "support/tables/table.hpp"

namespace support {

/// Null if no description fits.
[[nodiscard]] const Platform* find_platform(const Header& header, FileKind kind);

/// The columns that may hold the answer.
[[nodiscard]] Columns answer_columns(const Table& table, Keys free);

/// The columns in which two rows of one item differ, as answers do and the item's own data does not.
[[nodiscard]] Columns varying_columns(const Table& table, const Columns& columns);

/// Whether the answer's columns stand for a class each, of one question.
[[nodiscard]] bool marks_classes(const Table& table, const Columns& answers);

/// The name of each one's class, such as "oak" for data.oak, Answer.oak.on or Answer.tree.oak.
[[nodiscard]] std::vector<std::string> marked_classes(const Table& table, const Columns& answers);

/// Of columns that name the same classes in different ways, the one whose names the earlier files use.
[[nodiscard]] std::size_t best_known_column(const Table& table, const Columns& columns);

struct TopColumns {
    Columns labels;
    Columns scores;
};

/// A classifier's pairs of columns such as label1,score1 or top_2_class,top_2_prob, if it has any.
[[nodiscard]] TopColumns top_columns(const Table& table, Keys free);

}  // namespace support
