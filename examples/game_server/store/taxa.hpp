#pragma once

// The names of species and groups, which have the campaign's ids.

#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "game_server/store/database.hpp"

namespace game {

[[nodiscard]] inline Taxon stored_taxon(bool is_group, std::uint32_t id) {
    return is_group ? Taxon(GroupId{id}) : Taxon(ClassId{id});
}

/// A taxon's name, or an empty text for no taxon.
[[nodiscard]] inline std::string taxon_name(Database& db, Taxon taxon) {
    return (taxon.is_group() ? db.one<std::string>("SELECT name FROM taxon_groups WHERE id = ?", taxon.group())
                             : db.one<std::string>("SELECT name FROM species WHERE id = ?", taxon.label()))
        .value_or("");
}

[[nodiscard]] inline std::vector<Named<ClassId>> all_species(Database& db) {
    return db.all<Named<ClassId>>("SELECT id, name FROM species ORDER BY id");
}

[[nodiscard]] inline std::vector<ClassId> species_by_name(Database& db) {
    return db.all<ClassId>("SELECT id FROM species ORDER BY name");
}

[[nodiscard]] inline std::vector<Named<GroupId>> all_groups(Database& db) {
    return db.all<Named<GroupId>>("SELECT id, name FROM taxon_groups ORDER BY id");
}

/// The names that species had before they were renamed.
[[nodiscard]] inline std::vector<Named<ClassId>> old_names(Database& db) {
    return db.all<Named<ClassId>>("SELECT species, name FROM old_names");
}

/// Stores the name of a class or a group that the campaign has just been given.
inline void add_name(Database& db, Taxon taxon, const std::string& name) {
    const std::size_t id = taxon.is_group() ? index(taxon.group()) : index(taxon.label());
    db.run(taxon.is_group() ? "INSERT INTO taxon_groups VALUES (?, ?)" : "INSERT INTO species VALUES (?, ?)", id, name);
    db.run("INSERT INTO search VALUES (?, ?, ?)", name, taxon.is_group(), id);
    db.run("DELETE FROM old_names WHERE name = ?", name);
}

inline void rename_species(Database& db, ClassId label, const std::string& name) {
    db.run("REPLACE INTO old_names SELECT name, id FROM species WHERE id = ?", label);
    db.run("DELETE FROM species WHERE id = ?", label);
    add_name(db, label, name);
}

/// What species.csv says of a species. Either text may be empty.
struct Description {
    std::string common_name;
    std::string note;

    friend bool operator==(const Description&, const Description&) = default;
};

[[nodiscard]] inline Description description_of(Database& db, ClassId label) {
    return db.one<Description>("SELECT common_name, note FROM descriptions WHERE rowid = ?", label)
        .value_or(Description());
}

/// Writes only the rows that differ.
inline void set_descriptions(Database& db, const std::map<ClassId, Description>& all) {
    for (const ClassId label : db.all<ClassId>("SELECT rowid FROM descriptions")) {
        if (!all.contains(label)) {
            db.run("DELETE FROM descriptions WHERE rowid = ?", label);
        }
    }
    for (const auto& [label, description] : all) {
        if (description != description_of(db, label)) {
            db.run("REPLACE INTO descriptions (rowid, common_name, note) VALUES (?, ?, ?)", label,
                   description.common_name, description.note);
        }
    }
}

/// The taxa with a name, old, new or common, in which a word starts with each of the typed ones. Groups come first.
[[nodiscard]] inline std::vector<Taxon> search_taxa(Database& db, const std::string& typed) {
    struct Row {
        bool is_group;
        std::uint32_t id;
    };
    std::string query;
    std::istringstream words(typed);
    for (std::string word; words >> word;) {
        std::ranges::replace_if(
            word, [](char letter) { return letter == '"' || letter == '\0'; }, ' ');
        query += join('"' + word, "\"* ");  // In quotes, no word is FTS5's syntax.
    }
    std::vector<Taxon> found;
    if (!query.empty()) {
        db.each<Row>(
            "SELECT is_group, id, name FROM search WHERE search MATCH ?1 UNION ALL "
            "SELECT 0, rowid, common_name FROM descriptions WHERE descriptions MATCH ?1 ORDER BY 1 DESC, 3",
            [&](Row row) { found.push_back(stored_taxon(row.is_group, row.id)); }, query);
    }
    return found;
}

}  // namespace game
