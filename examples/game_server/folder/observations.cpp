#include "game_server/folder/observations.hpp"

#include <map>
#include <unordered_map>

#include "support/tables/table.hpp"

namespace game {
namespace {

using support::shown;

const support::Schema observation_schema{
    support::FileKind::names,
    {{support::Role::item, "picture", "picture > photo image file filename path"},
     {support::Role::label, "item", "item > observation observationid occurrenceid"}}};

/// Whether a cell is what a spreadsheet or a database writes for no value.
bool is_blank(const std::string& cell) {
    return support::is_skip(cell) || support::fits("n/a #n/a #ref! #value! #name? null none - ?", support::fold(cell));
}

/// The rows of observations.csv.
struct Joins {
    std::map<std::string, std::vector<const File*>> photos;  // By item, in the order of their rows.
    std::unordered_map<const File*, std::string> items;      // The other way round.
    std::set<std::string> incomplete;

    void read(const fs::path& path, Listing& listing, support::Notes& notes) {
        std::unordered_map<std::string, const File*> files;
        for (const File& file : listing.items()) {
            files.emplace(support::normalise(name_of(file)), &file);
        }
        const support::ReadOptions options;
        support::Reading reading{support::Collected(1), options, notes};
        const support::Table table(reading.open(path), observation_schema, reading);
        table.scan([&](support::Cells cells, std::size_t offset) {
            const std::string picture(support::trim(table.cell(cells, support::Role::item)));
            const std::string name(support::trim(table.cell(cells, support::Role::label)));
            const auto file = files.find(files.contains(picture) ? picture : as_name(picture));
            if (file == files.end()) {
                incomplete.insert(name);
                listing.left_out.push_back(
                    {"items/" + as_name(picture), "it is named in observations.csv, but there is no such picture"});
            } else if (!is_blank(name)) {
                if (const auto [earlier, is_new] = items.emplace(file->second, name); is_new) {
                    photos[name].push_back(file->second);
                } else if (earlier->second != name) {
                    table.file->refuse_at(offset, shown(picture), " is part of ", shown(name), " here, and of ",
                                          shown(earlier->second), " above");
                }
            }
            return true;
        });
        if (items.empty() && !incomplete.empty()) {
            support::refuse(
                "observations.csv names none of the pictures; give their paths under items, such as 2026/a.jpg");
        }
    }
};

}  // namespace

Item Observation::row() const {
    std::string contents;
    for (const File* photo : photos) {
        contents += join(contents.empty() ? "" : " ", photo->content);
    }
    return {item, name, contents, first_photos.empty() ? contents : first_photos};
}

Observations::Observations(const fs::path& folder, Listing& listing, support::Notes& notes)
    : has_file(exists(folder / "observations.csv")) {
    Joins joins;
    if (has_file) {
        joins.read(folder / "observations.csv", listing, notes);
    }
    incomplete = std::move(joins.incomplete);
    for (auto& [name, photos] : joins.photos) {
        std::erase_if(photos, [](const File* photo) { return !photo->fault.empty(); });
        if (!photos.empty() && std::ranges::none_of(photos, &File::is_waiting)) {
            all.push_back({name, std::move(photos)});
        }
    }
    for (const File& file : listing.items()) {
        if (!file.is_sound() || joins.items.contains(&file)) {
            continue;
        }
        const std::string as_read = join("items/", support::trim(support::normalise(name_of(file))));
        if (as_read != file.path && std::ranges::binary_search(listing.files, as_read, {}, &File::path)) {
            listing.left_out.push_back({file.path, "its name would be taken for " + as_read + " in a CSV file"});
        } else {
            all.push_back({name_of(file), {&file}});
        }
    }
    std::ranges::sort(all, {}, &Observation::name);
    if (const auto twin = std::ranges::adjacent_find(all, {}, &Observation::name); twin != all.end()) {
        support::refuse("observations.csv has the item ", shown(twin->name),
                        ", which is also a picture that it does not list; add a row for that picture");
    }
}

}  // namespace game
