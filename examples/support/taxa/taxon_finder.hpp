#pragma once

#include <map>
#include <span>

#include "support/dataset.hpp"
#include "support/taxa/checklist.hpp"

namespace support {

/// Decides which taxon each label means, and which taxa take part. With an empty checklist, each label is a class.
class TaxonFinder {
public:
    TaxonFinder(Checklist list, const ReadOptions& options);

    /// What a label stands for.
    struct Meaning {
        /// A class's id, or a group's plus the number of classes.
        Key id = no_key;
        /// Whether it names a group only as "Anas sp." does.
        bool vague = false;
        /// Whether the taxonomy has it, and whether it has at least its genus.
        bool listed = false;
        bool placed = false;
    };

    /// Takes all the labels of the evidence, fills in the classes, groups and taxonomy, and returns each one's meaning.
    std::vector<Meaning> take(const Names& labels, Dataset& data);
    /// After take(), for a label that is to add no class. Its id is no_key if it takes no part.
    [[nodiscard]] Key find(const std::string& label);

private:
    struct Match {
        Key node;
        Checklist::Spelling spelling;
        /// Whether it is the node's own name, and not that of a synonym, a part or a lower taxon.
        bool own;
        bool vague;
    };

    [[nodiscard]] std::vector<std::string> renamed(const Names& labels) const;
    [[nodiscard]] std::vector<Match> exact_matches(std::string_view name);
    [[nodiscard]] std::vector<Match> matches(const std::string& label);
    [[nodiscard]] Match class_of(Match match);
    [[nodiscard]] Match choose(const std::string& label, std::vector<Match> candidates) const;
    [[nodiscard]] Match add_unknown(const std::string& label, const Names& labels, Notes& notes);
    void hang_paths(const Names& labels, std::span<const Match> found);
    void keep(Key node);
    void keep_unnamed_leaves(Notes& notes);
    void name_taxa(std::span<const std::string> labels, std::span<const Match> found, Dataset& data);

    Checklist list_;
    const ReadOptions& options_;
    Rank rank_;                                // Of the classes, or 0 to take the leaves as they are.
    std::vector<std::array<Key, 3>> index_;    // Each name with its spelling and node, in order.
    std::size_t listed_ = list_.nodes.size();  // The later nodes are labels that the file lacks.
    std::map<std::string, Key> added_;         // The nodes of the labels that the file lacks, by name.
    std::map<Key, Key> ids_;                   // By node, for all that take part.
};

}  // namespace support
