#pragma once

#include <crowdsage/audit/audit.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/learning/features.hpp>
#include <cstddef>
#include <vector>

#include "support/read_options.hpp"
#include "support/tables/names.hpp"
#include "support/text/messages.hpp"

namespace support {

/// The programs store probabilities as float, which halves the memory; the library still sums in double.
using Scalar = float;

/// The input files as the library takes them, with the names that the ids stand for. On several processes, whatever is
/// by item is this shard's, and the rest is whole.
struct Dataset {
    crowdsage::Evidence<Scalar> evidence;
    Names items;
    Names annotators;
    Names classes;
    /// The votes that stand; a hesitant vote counts once.
    std::size_t votes = 0;
    /// By item, if there is a truth file: no_class where it has no row, and the id after the last class where its
    /// label is not a class. To make its labels classes, read it as `known`.
    std::vector<crowdsage::ClassId> truth;
    Notes notes;
    /// The inner nodes of the taxonomy.
    Names groups;
    crowdsage::Communicator shards;
    /// The name at which each shard's items start, for all but the first.
    std::vector<std::string> borders;
    /// Of all shards.
    std::size_t all_items = 0;
    std::size_t quiz_answers = 0;
    bool classified = false;
    /// By item.
    crowdsage::Features features;
    crowdsage::LabelledFeatures examples;
    /// The known labels' rows that have a chance, in the order of the files. Their labels may be blank.
    std::vector<crowdsage::DrawnItem> drawn;

    /// In the rows of files, the groups are numbered after the classes.
    [[nodiscard]] crowdsage::Taxon taxon(Key id) const noexcept {
        if (id < classes.size()) {
            return crowdsage::ClassId{id};
        }
        return static_cast<crowdsage::GroupId>(id - classes.size());
    }
    /// A taxon's name, or an empty text for no taxon.
    [[nodiscard]] std::string name(crowdsage::Taxon taxon) const {
        if (taxon.empty()) {
            return {};
        }
        return taxon.is_class() ? classes[taxon.label()] : groups[taxon.group()];
    }
    /// The classes' names as one cell, such as "oak|elm".
    [[nodiscard]] std::string list(std::span<const crowdsage::ClassId> labels) const {
        std::string text;
        for (const crowdsage::ClassId label : labels) {
            append_label(text, classes[label]);
        }
        return text;
    }
};

/// What is said of a classifier that has learned the votes.
inline constexpr const char* learned_votes_warning =
    "agrees with the votes more often than they agree among themselves, as if it had been trained on them; its scores "
    "are used only for items without votes";

/// Reads the files, or throws InputError. The result does not depend on the order of rows, repeated votes aside.
[[nodiscard]] Dataset load(const InputFiles& files, const ReadOptions& options = {});

/// Calls load(), and says on standard error what was read.
[[nodiscard]] Dataset load_and_tell(const InputFiles& files, const ReadOptions& options = {});

}  // namespace support
