#include "game_server/folder/pictures.hpp"

#include <algorithm>
#include <map>

#include "support/text/cells.hpp"
#include "support/text/messages.hpp"
#include "support/text/unicode.hpp"

namespace game {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> type_by_name(const fs::path& file) {
    static const std::map<std::string, std::string> types{
        {".avif", "image/avif"}, {".gif", "image/gif"},     {".jpeg", "image/jpeg"}, {".jpg", "image/jpeg"},
        {".png", "image/png"},   {".svg", "image/svg+xml"}, {".webp", "image/webp"}};
    const auto found = types.find(support::fold(file.extension().native()));
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

/// Calls visit(entry, name) for all but hidden files. A folder that is not there is empty.
void for_each_file(const fs::path& folder, const auto& visit) {
    if (!fs::is_directory(folder)) {
        return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (const std::string name = entry.path().filename(); !name.starts_with('.')) {
            visit(entry, name);
        }
    }
}

}  // namespace

std::optional<std::string> picture_type(const fs::directory_entry& file) {
    std::error_code error;
    const bool sound =
        file.is_regular_file(error) && (!file.is_symlink(error) || type_by_name(fs::canonical(file, error)));
    return sound ? type_by_name(file.path()) : std::nullopt;
}

Pictures find_pictures(const fs::path& folder) {
    if (!fs::is_directory(folder / "items")) {
        support::refuse(folder.native(), " has no folder called items; put the pictures to identify there, and ",
                        "pictures of each species in examples/SPECIES");
    }
    Pictures found;
    for_each_file(folder / "items", [&](const fs::directory_entry& file, const std::string& name) {
        if (!picture_type(file)) {
            found.ignored.push_back("items/" + name);
        } else {
            (support::first_invalid(name) == support::nowhere ? found.items : found.misnamed).push_back(name);
        }
    });
    for_each_file(folder / "examples", [&](const fs::directory_entry& inner, const std::string& name) {
        if (!inner.is_directory()) {
            found.ignored.push_back("examples/" + name);
            return;
        }
        found.species.emplace_back(support::trim(support::normalise(name)));  // As the CSV files are read.
        for_each_file(inner, [&](const fs::directory_entry& file, const std::string& picture) {
            const std::string path = support::join(name, "/", picture);
            picture_type(file) ? found.examples.push_back({path, found.species.back()})
                               : found.ignored.push_back("examples/" + path);
        });
    });
    std::ranges::sort(found.items);
    std::ranges::sort(found.examples, {}, &Pictures::Example::file);
    std::ranges::sort(found.species);
    std::ranges::sort(found.ignored);
    return found;
}

std::string stamp(const fs::path& path) {
    std::error_code error;
    const auto time = fs::last_write_time(path, error).time_since_epoch().count();
    return error ? "" : support::join(static_cast<long long>(time), " ", fs::file_size(path, error), ";");
}

std::string folder_stamp(const fs::path& folder) {
    std::string all;
    for (const char* name : {"items", "examples", "priors.csv", "taxonomy.csv"}) {
        all += stamp(folder / name);
    }
    for_each_file(folder / "examples",
                  [&](const fs::directory_entry& inner, const std::string& /*name*/) { all += stamp(inner); });
    return all;
}

}  // namespace game
