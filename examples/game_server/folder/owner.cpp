#include "game_server/folder/owner.hpp"

#include <algorithm>

namespace game {
namespace {

constexpr int sampled = 15;

/// Whether one of the files has a known one's content. It reads that of the same path, and a few of the same size.
bool has_content(const fs::path& folder, std::span<const File> files, const File& known, Database& db) {
    const auto is_it = [&](const File& file) {
        return file.stamp == known.stamp || content_of(db, bytes_at(folder / file.path)) == known.content;
    };
    const auto same_path = std::ranges::lower_bound(files, known.path, {}, &File::path);
    int tries = 100;
    return (same_path != files.end() && same_path->size == known.size && is_it(*same_path)) ||
           std::ranges::any_of(files,
                               [&](const File& file) { return file.size == known.size && tries-- > 0 && is_it(file); });
}

bool has_path(const Listing& listing, const std::string& path) {
    return std::ranges::binary_search(listing.files, path, {}, &File::path);
}

/// A database of version 1 has only its items' names to go by.
bool fits_by_names(const Listing& listing, Database& db) {
    bool unread = false;
    bool fits = false;
    each_item(db, [&](const Item& item) {
        unread = unread || item.photos.empty();
        fits = fits || has_path(listing, "items/" + item.name);
    });
    return !unread || fits;
}

}  // namespace

void check_owner(const fs::path& folder, const Listing& listing, Database& db) {
    const std::string home = project_folder(db);
    const bool at_home = home == weakly_canonical(absolute(folder));
    const std::vector<File> items = sample_files(db, "items", sampled);
    const std::vector<File> examples = sample_files(db, "examples", sampled);
    if (!is_directory(folder / "items")) {
        support::refuse(folder.native(), " has no folder called items; put the pictures to identify there, and ",
                        "pictures of each species in examples/SPECIES");
    }
    if (at_home && ((listing.items().empty() && !items.empty()) || (listing.examples().empty() && !examples.empty()))) {
        support::refuse((folder / (listing.items().empty() ? "items" : "examples")).native(), " has no pictures");
    }
    const auto is_there = [&](const File& known) { return has_content(folder, listing.files, known, db); };
    bool fits = home.empty() ? fits_by_names(listing, db) : items.empty();
    if (at_home) {  // A new batch may have replaced all the items.
        fits = fits || examples.empty() || std::ranges::any_of(items, is_there) ||
               std::ranges::any_of(examples,
                                   [&](const File& known) { return has_path(listing, known.path) || is_there(known); });
    } else if (!home.empty()) {  // Examples prove nothing here, since two projects can have the same species.
        fits = fits || 2 * std::ranges::count_if(items, is_there) > std::ssize(items);
    }
    if (!fits) {
        throw WrongFolder({join(db.connection.getFilename(), " belongs to other pictures",
                                home.empty() || at_home ? "" : ", which were in " + home, "; give ", folder.native(),
                                " a --db of its own")});
    }
}

}  // namespace game
