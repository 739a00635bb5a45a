#pragma once

#include <algorithm>
#include <crowdsage/core/communicator.hpp>
#include <cstddef>
#include <string>
#include <vector>

#include "support/text/messages.hpp"

namespace support {

/// The longest cell or JSON string, in bytes.
inline constexpr std::size_t max_cell_bytes = std::size_t{1} << 20U;
/// The most cells in a row.
inline constexpr std::size_t max_columns = std::size_t{1} << 20U;
/// The deepest nesting of JSON objects and arrays.
inline constexpr std::size_t max_json_depth = 64;
/// The most groups that a class of a taxonomy can be under.
inline constexpr std::size_t max_taxonomy_depth = 200;

/// What `allow` takes.
inline const std::vector<std::string> doubt_kinds{"odd-names", "look-alikes", "lists", "unmatched", "quotes", "all"};

/// The files to read. An empty path is not read, and "-" is standard input.
struct InputFiles {
    std::vector<std::string> votes{};
    /// One for each classifier.
    std::vector<std::string> priors{};
    std::string quiz_answers{};
    std::vector<std::string> known{};
    std::string truth{};
    std::string classes{};
    std::string taxonomy{};
    std::string items{};
    std::string features{};
    std::string examples{};

    /// Whether any of them gives the items a classifier's scores.
    [[nodiscard]] bool has_scores() const noexcept { return !priors.empty() || !features.empty(); }
};

/// Settles what a file leaves open. Each member is the command-line option of that name.
struct ReadOptions {
    std::vector<std::string> columns{};
    std::string separator = "auto";
    std::string encoding = "auto";
    std::string layout = "auto";
    std::string duplicates = "last";
    std::string workflow{};
    std::string question{};
    bool percent = false;
    bool raw = false;
    std::size_t threads = 1;
    std::vector<std::string> none{};
    std::vector<std::string> no_vote{};
    bool no_header = false;
    bool logits = false;
    std::string rank = "species";
    std::string split{};
    std::vector<std::string> rename{};
    std::vector<std::string> allow{};
    /// No option: the processes that read together. Each then gets a shard of the items.
    crowdsage::Communicator shards{};

    /// Refuses a reading that is probably wrong, unless `allow` has its kind.
    void doubt(const char* kind, Notes& notes, const Message& fault, const Message& remedy = {}) const {
        if (std::ranges::count(allow, kind) + std::ranges::count(allow, "all") == 0) {
            refuse(fault, "; ", remedy, remedy.text.empty() ? "" : ", or ", "give ", option("allow", kind),
                   " if it is right");
        }
        note(notes, fault);
    }
};

}  // namespace support
