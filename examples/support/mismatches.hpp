#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "support/dataset.hpp"
#include "support/file_rows.hpp"

namespace support {

/// Which items, annotators and classes a file mentions, by id. A list is empty if the file has none.
struct Usage {
    std::string file;
    std::vector<char> items{};
    std::vector<char> annotators{};
    std::vector<char> labels{};
};

/// The rows must hold ids, not keys.
template <class Row>
[[nodiscard]] Usage usage(const FileRows<Row>& all, const Dataset& data) {
    constexpr bool is_quiz = std::is_same_v<Row, QuizRow>;
    constexpr bool has_annotator = is_quiz || std::is_same_v<Row, VoteRow>;
    Usage used{all.file ? all.file->name() : ""};
    if (all.size() == 0) {
        return used;
    }
    used.items.resize(is_quiz ? 0 : data.items.size());
    used.annotators.resize(has_annotator ? data.annotators.size() : 0);
    used.labels.resize(data.classes.size());
    for (const Block<Row>& block : all.blocks) {
        for (const Row& row : block.rows) {
            if constexpr (is_quiz) {
                used.labels[row.truth] = 1;
            } else {
                used.items[row.item] = 1;
                used.labels[row.label] = 1;
            }
            if constexpr (has_annotator) {
                used.annotators[row.annotator] = 1;
            }
        }
    }
    return used;
}

struct Usages {
    Usage votes;
    Usage priors;
    Usage quiz_answers;
    Usage known;
};

/// Warns of names that were probably meant to be the same and are not. It reads only the names in `data`.
void warn_of_mismatches(const Usages& used, const Dataset& data, Notes& notes);

}  // namespace support
