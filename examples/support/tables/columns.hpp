#pragma once

// Finding columns by their names.
//
// Patterns are keys (see column_key) with spaces between them, and a "*" at either end of one stands for anything.
// Those after a ">" count only if none before it fits. A "~" is the same, and says that the rest are everyday words,
// which might as well mean something else.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/exports/platforms.hpp"

namespace support {

/// `reference` is the label beside an answer: what a voter was shown, or a quiz's truth. Rows with the same
/// `submission` are parts of one answer. `mark` is true or false: whether a vote is exposed, an item calibrated,
/// or a known label picked by hand. Those from `parent` to `common` are a taxonomy's.
enum class Role {
    item,
    annotator,
    label,
    score,
    choices,
    reference,
    mark,
    submission,
    workflow,
    question,
    denied,
    parent,
    id,
    code,
    rank,
    accepted,
    common,
    status,
    ignore
};

/// A column that one kind of file has.
struct Field {
    Role role;
    /// As --columns spells it.
    std::string_view name;
    /// The patterns of its usual names.
    std::string_view usual;
    /// Where a platform's description names it.
    std::string_view Platform::*described = nullptr;
};

enum class FileKind { votes, priors, quiz_answers, true_labels, names, taxonomy };

/// The columns of one kind of file.
struct Schema {
    FileKind kind;
    std::vector<Field> required;
    std::vector<Field> optional{};
    /// What each column stands for if the file has a row per item. Empty if it cannot.
    std::string_view wide_column{};

    /// Whether a label such as "a|b" is a list.
    [[nodiscard]] bool is_hesitant() const noexcept {
        return kind == FileKind::votes || kind == FileKind::quiz_answers;
    }
};

extern const Schema vote_schema, own_vote_schema, prior_schema, quiz_schema, known_schema, audit_schema, class_schema,
    item_schema;
/// The last is of the columns that are left out.
extern const Field item_field, annotator_field, question_field, status_field, ignored_field;

using Keys = std::span<const std::string>;
using Columns = std::vector<std::size_t>;

/// Stands for the key of a column that has its role. No pattern fits it.
inline constexpr std::string_view taken = " ";

struct Match {
    /// In the order of the patterns.
    Columns columns;
    /// Whether only an everyday word fits.
    bool loose = false;
};

[[nodiscard]] Match match(std::string_view patterns, Keys keys);
[[nodiscard]] bool fits(std::string_view patterns, const std::string& key);

/// A column's name without case, spaces, "_", "-" or a unit of percent.
[[nodiscard]] std::string column_key(std::string_view name);

/// The name without a unit of percent, such as "cat" for "cat (%)". A name such as "50%" stays whole.
[[nodiscard]] std::string_view without_percent(std::string_view name) noexcept;

/// Whether this is the key of a column in which pandas or R numbered the rows.
[[nodiscard]] bool is_index_column(const std::string& key);

/// An entry of --columns.
struct GivenColumn {
    std::string role;
    std::string name;
    bool used = false;
};

/// Each option is ROLE=NAME, or several of those joined by commas. Three bare names are the item, annotator and label.
[[nodiscard]] std::vector<GivenColumn> parse_columns(const std::vector<std::string>& options);

}  // namespace support
