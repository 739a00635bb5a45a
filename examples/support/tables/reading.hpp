#pragma once

#include <crowdsage/core/parallel.hpp>

#include "support/tables/columns.hpp"
#include "support/tables/rows.hpp"
#include "support/text/text_file.hpp"

namespace support {

/// A score for a group is shared among its classes if each gets this much.
inline constexpr float least_share = 0.01F;

/// What the readers of all files share.
struct Reading : Collected {
    const ReadOptions& options;
    Notes& notes;
    crowdsage::Parallel parallel{options.threads};
    std::vector<GivenColumn> columns = parse_columns(options.columns);

    bool has_taxonomy = false;

    /// An empty path gives no file.
    [[nodiscard]] File open(const std::string& path) const {
        return path.empty() ? nullptr : std::make_shared<TextFile>(path, options, notes);
    }

    /// Call it once all files are read. A column that none has is probably misspelt.
    void check_columns() const {
        if (const auto unused = std::ranges::find(columns, false, &GivenColumn::used); unused != columns.end()) {
            refuse(option("columns"), ": no file has the column ", shown(unused->name), " that is given for ",
                   unused->role);
        }
    }
};

/// What may name the rows and columns of a NumPy array.
struct ArrayNames {
    const Rows<AnswerRow>& items;
    const Rows<AnswerRow>& classes;
    const Rows<AnswerRow>& votes;
};

/// No file gives no rows.
Rows<AnswerRow> read_answers(const std::vector<File>& files, const Schema& schema, Reading& reading);
Rows<PriorRow> read_priors(const File& file, Reading& reading);
Rows<PriorRow> read_numpy(const File& file, const ArrayNames& names, Reading& reading);
FeatureRows read_features(const File& file, const ArrayNames& names, Reading& reading);

/// Returns JSON of any shape that is known as a table of CSV, and any other file as it is.
[[nodiscard]] File as_table(File file, const Schema& schema, Reading& reading);

}  // namespace support
