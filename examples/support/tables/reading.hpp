#pragma once

#include <crowdsage/core/parallel.hpp>

#include "support/tables/columns.hpp"
#include "support/tables/rows.hpp"
#include "support/text/text_file.hpp"

namespace support {

/// What the readers of all files share.
struct Reading : Collected {
    const ReadOptions& options;
    Notes& notes;
    crowdsage::Parallel parallel{options.threads};
    std::vector<GivenColumn> columns = parse_columns(options.columns);

    [[nodiscard]] std::shared_ptr<const TextFile> open(const std::string& path) const {
        return std::make_shared<TextFile>(path, options, notes);
    }
};

/// What may name the rows and columns of a NumPy array.
struct ArrayNames {
    const Rows<AnswerRow>& items;
    const Rows<AnswerRow>& classes;
    const Rows<AnswerRow>& votes;
};

/// An empty path gives no rows.
Rows<AnswerRow> read_answers(std::span<const std::string> paths, const Schema& schema, Reading& reading);
Rows<PriorRow> read_priors(const std::string& path, const ArrayNames& names, Reading& reading);
FeatureRows read_features(const std::string& path, const ArrayNames& names, Reading& reading);
Rows<LinkRow> read_taxonomy(const std::string& path, Reading& reading);

}  // namespace support
