#pragma once

// The project at one moment, in the form in which aggregate holds its own results.

#include "aggregate/outcome.hpp"
#include "game_server/store/store.hpp"

namespace game {

/// The project's labels, as the exports need them. The object holds Store::large_job() while it lives.
class Results {
public:
    /// `also` reads more of the campaign at the same moment.
    using Reader = std::function<void(const Campaign<Scalar>&)>;
    explicit Results(Store& store, const Reader& also = {});

    [[nodiscard]] bool has(ItemId item) const { return !outcome.removed[index(item)]; }

private:
    std::unique_lock<std::mutex> job_;

public:
    Store::Tables tables;
    aggregate::Outcome outcome;
    std::vector<ItemStatus> statuses;
    PooledParameters parameters;
};

/// Each writes a whole table, and does not commit the file.
using Table = void(support::OutputFile& file, Results& results);

// tables.cpp
Table write_labels, write_soft_labels, write_votes, write_priors, write_quiz_answers, write_known, write_taxonomy,
    write_classes, write_items;
// darwin_core.cpp
Table write_identifications;

/// A zip file of the labels, all that aggregate needs to infer them, and the command that does so.
void write_archive(const fs::path& path, Results& results);

/// Such as 2026-12-31T06:57:15Z.
[[nodiscard]] std::string iso_time(double seconds);

}  // namespace game
