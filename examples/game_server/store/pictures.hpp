#pragma once

// The folder's files, and the items and examples that they show. A picture's "content" is the hash of its bytes.

#include <array>
#include <string>
#include <vector>

#include "game_server/store/credit.hpp"
#include "support/text/cells.hpp"

namespace game {

/// A file of the data folder with a picture's ending.
struct File {
    std::string path;  // Such as items/2026/oak.jpg.
    std::uint64_t size = 0;
    std::uint64_t stamp = 0;
    std::string content{};  // Empty until it has been read.
    std::string fault{};
    std::uint64_t look = 0;  // A hash of its copy, which metadata does not change.

    [[nodiscard]] bool is_sound() const { return !content.empty() && fault.empty(); }
    [[nodiscard]] bool is_waiting() const { return content.empty() && fault.empty(); }
};

/// In the order of their paths' bytes.
void each_file(Database& db, const auto& visit) {
    db.each<File>("SELECT path, size, stamp, content, fault, look FROM files ORDER BY path", visit);
}

/// Up to `count` sound files under "items" or "examples". Their hashes make the choice, so they come from all over it.
[[nodiscard]] inline std::vector<File> sample_files(Database& db, const char* top, int count) {
    return db.all<File>(
        "SELECT path, size, stamp, content, fault, look FROM files INDEXED BY files_by_content "
        "WHERE fault = '' AND path LIKE ? || '/%' ORDER BY content LIMIT ?",
        top, count);
}

[[nodiscard]] inline std::optional<File> file_with(Database& db, const std::string& content) {
    return db.one<File>("SELECT path, size, stamp, content, fault, look FROM files WHERE content = ?", content);
}

inline void put_file(Database& db, const File& file) {
    db.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", file.path, file.size, file.stamp, file.content, file.fault,
           file.look);
}

/// The content of a file with these bytes: their hash, unless the file is an earlier one with other metadata.
[[nodiscard]] inline std::string content_of(Database& db, std::string_view bytes) {
    const std::string hash = content_hash(bytes);
    return db.one<std::string>("SELECT content FROM retagged WHERE hash = ?", hash).value_or(hash);
}

inline void note_retagged(Database& db, const std::string& hash, const std::string& content) {
    db.run("REPLACE INTO retagged VALUES (?, ?)", hash, content);
}

/// Which picture the rows of one name in priors.csv were first given to. All three are hashes.
struct Scored {
    std::uint64_t name;
    std::uint64_t scores;
    std::uint64_t picture;
};

[[nodiscard]] inline std::vector<Scored> all_scored(Database& db) {
    return db.all<Scored>("SELECT name, scores, picture FROM scored");
}

inline void put_scored(Database& db, const Scored& scored) {
    db.run("REPLACE INTO scored VALUES (?, ?, ?)", scored.name, scored.scores, scored.picture);
}

inline void forget_file(Database& db, const std::string& path) {
    db.run("DELETE FROM files WHERE path = ?", path);
}

struct Item {
    ItemId id;
    std::string name;          // The photo's path under items/, or the name in observations.csv.
    std::string photos;        // The hashes of its photos, with spaces between.
    std::string first_photos;  // The hashes of the photos that it has had from its start.

    [[nodiscard]] std::vector<std::string> contents() const {
        return photos.empty() ? std::vector<std::string>() : support::split(photos, " ");
    }
};

[[nodiscard]] inline std::optional<Item> find_item(Database& db, ItemId id) {
    return db.one<Item>("SELECT id, name, photos, first_photos FROM items WHERE id = ?", id);
}

void each_item(Database& db, const auto& visit) {
    db.each<Item>("SELECT id, name, photos, first_photos FROM items ORDER BY id", visit);
}

/// From a name on, in the order of their bytes.
void each_item_name(Database& db, const std::string& from, const auto& visit) {
    db.each<Named<ItemId>>("SELECT id, name FROM items WHERE name >= ? ORDER BY name", visit, from);
}

/// Whether set_aside() gave the item this name.
[[nodiscard]] inline bool is_set_aside(ItemId item, const std::string& name) {
    return name.ends_with(join(", item ", index(item), ")"));
}

/// Gives an item whose place another has taken a name that no file will have. `how` is "replaced" or "joined".
inline void set_aside(Database& db, const Named<ItemId>& item, const char* how) {
    if (!is_set_aside(item.id, item.name)) {
        db.run("UPDATE items SET name = ? WHERE id = ?", join(item.name, " (", how, ", item ", index(item.id), ")"),
               item.id);
    }
}

/// Adds an item or changes it. Any other that has its name is set aside.
inline void put_item(Database& db, const Item& item) {
    if (const auto other = db.one<ItemId>("SELECT id FROM items WHERE name = ? AND id != ?", item.name, item.id)) {
        set_aside(db, {*other, item.name}, "replaced");
    }
    db.run("REPLACE INTO items VALUES (?, ?, ?, ?)", item.id, item.name, item.photos, item.first_photos);
}

/// The item's row stays, so that the next scan does not take its pictures for new ones.
inline void remove_item(Project& project, ItemId item) {
    project.publish(project.campaign.remove_item(item, now()));
    cancel_votes(project.db, item);
    project.db.run("DELETE FROM offers WHERE item = ?", item);
    project.db.run("DELETE FROM dealt WHERE item = ?", item);
}

/// Removes an item without a vote, and its row, so that its pictures would be new if they came back.
inline void forget_item(Project& project, ItemId item) {
    project.publish(project.campaign.remove_item(item, now()));
    project.db.run("DELETE FROM items WHERE id = ?", item);
}

struct Example {
    ExampleId id;
    ClassId species;
    std::string content;
    bool reference;  // Whether it is shown with its name, and so never as a question.
};

[[nodiscard]] inline std::optional<Example> find_example(Database& db, std::uint64_t id) {
    return db.one<Example>("SELECT id, species, content, reference FROM examples WHERE id = ?", id);
}

[[nodiscard]] inline std::vector<Example> all_examples(Database& db) {
    return db.all<Example>("SELECT id, species, content, reference FROM examples ORDER BY id");
}

[[nodiscard]] inline std::vector<std::uint64_t> references_of(Database& db, ClassId label) {
    return db.all<std::uint64_t>("SELECT id FROM examples WHERE species = ? AND reference = 1 LIMIT 3", label);
}

[[nodiscard]] inline std::vector<Named<ClassId>> species_without_examples(Database& db) {
    return db.all<Named<ClassId>>(
        "SELECT id, name FROM species WHERE id > 0 AND id NOT IN (SELECT species FROM examples)");
}

/// A species' first picture is a reference, and then every fifth.
inline void add_example(Project& project, ClassId label, const std::string& content) {
    constexpr int most_references = 3;
    constexpr int pictures_per_reference = 5;
    struct Counts {
        int pictures;
        int references;
    };
    const Counts has =
        *project.db.one<Counts>("SELECT count(*), sum(reference) FROM examples WHERE species = ?", label);
    const bool reference = has.references < most_references && has.pictures >= has.references * pictures_per_reference;
    project.db.run("INSERT INTO examples (species, content, reference) VALUES (?, ?, ?)", label, content, reference);
    if (!reference) {
        project.campaign.add_examples(label,
                                      std::array{static_cast<ExampleId>(project.db.connection.getLastInsertRowid())});
    }
}

inline void set_example_content(Database& db, ExampleId example, const std::string& content) {
    db.run("UPDATE examples SET content = ? WHERE id = ?", content, example);
}

/// A species that loses its last reference gets one from among its questions.
inline void remove_example(Project& project, const Example& example) {
    project.db.run("DELETE FROM examples WHERE id = ?", example.id);
    project.campaign.remove_examples(example.species, std::array{example.id});
    const auto next = project.db.one<Example>(
        "SELECT id, species, content, reference FROM examples WHERE species = ? ORDER BY reference DESC",
        example.species);
    if (next && !next->reference) {
        project.db.run("UPDATE examples SET reference = 1 WHERE id = ?", next->id);
        project.campaign.remove_examples(example.species, std::array{next->id});
    }
}

inline void move_examples(Database& db, ClassId from, ClassId into) {
    db.run("UPDATE examples SET species = ? WHERE species = ?", into, from);
}

}  // namespace game
