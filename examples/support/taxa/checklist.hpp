#pragma once

#include <array>
#include <vector>

#include "support/tables/reading.hpp"

namespace support {

/// Ranks are numbered from the lowest up, and 0 is none.
using Rank = std::uint8_t;
inline constexpr Rank subspecies_rank = 1, species_rank = 2, genus_rank = 7;
/// Takes a word as column_key() gives it.
[[nodiscard]] Rank rank_of(const std::string& word);

/// All the names of a taxonomy's file, whatever its form. Nodes refer to each other by position, or by no_key to none.
struct Checklist {
    /// The ways to name a node. The first that fits a label counts.
    enum Spelling : std::uint8_t { written, bare, id, code, common };

    struct Node {
        /// By Spelling, as keys of `texts`.
        std::array<Key, 5> names{no_key, no_key, no_key, no_key, no_key};
        Key parent = no_key;
        /// The node that it counts for, if it is a synonym or repeats another.
        Key accepted = no_key;
        std::size_t offset = 0;
        Rank rank = 0;
        /// Whether it gives way to other nodes of its name, as a synonym or a doubtful name does.
        bool weak = false;
        /// Whether it is no taxon but only a part of its parent, as "Anas sp." and "Incertae sedis" are.
        bool vague = false;
    };

    File file;
    NameCollector texts;
    std::vector<Node> nodes;
    /// Whether the file has only names under names, and no ids, ranks or synonyms.
    bool is_plain = true;

    /// Adds a node, and returns its position.
    Key add(std::string_view name, Key parent, std::size_t offset);
    [[nodiscard]] std::string name(Key node, Spelling spelling = written) const {
        return texts.name(nodes[node].names[spelling]);
    }
    /// Whether `inner` is `outer` or lies under it. No node holds all.
    [[nodiscard]] bool holds(Key outer, Key inner) const {
        for (std::size_t depth = 0; inner != outer && inner != no_key && depth <= max_taxonomy_depth; ++depth) {
            inner = nodes[inner].parent;
        }
        return inner == outer;
    }
};

/// No file gives no nodes. In the result, no node's parent is a synonym or vague.
[[nodiscard]] Checklist read_checklist(const File& file, Reading& reading);

}  // namespace support
