#include "game_server/folder/listing.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <crowdsage/core/parallel.hpp>
#include <map>
#include <set>

#include "game_server/pictures/render.hpp"
#include "support/text/unicode.hpp"

namespace game {
namespace {

constexpr std::string_view items_prefix = "items/";
constexpr std::string_view examples_prefix = "examples/";

std::uint64_t stamp_of(const struct stat& status) {
    const std::array<std::int64_t, 6> parts{static_cast<std::int64_t>(status.st_ino),
                                            status.st_size,
                                            status.st_mtim.tv_sec,
                                            status.st_mtim.tv_nsec,
                                            status.st_ctim.tv_sec,
                                            status.st_ctim.tv_nsec};
    return short_hash(std::as_bytes(std::span(parts)));
}

class Walk {
public:
    Walk(const fs::path& folder, Listing& found) : top_(folder.native() + "/"), found_(found) {}

    /// Adds the file or the folder at a path, and follows links.
    void visit(const std::string& path) {
        struct stat status {};
        const bool found = stat((top_ + path).c_str(), &status) == 0;
        const bool is_folder = found && S_ISDIR(status.st_mode);
        const bool in_examples = path.starts_with(examples_prefix) && std::ranges::count(path, '/') == 1;
        const bool at_top = path.find('/') == support::nowhere;
        const bool is_read = found && !is_folder && (at_top || has_picture_ending(path));
        found_.stamp += short_hash(path) * (is_read ? stamp_of(status) | 1U : 1);
        if (at_top) {
            is_folder ? enter(path, status) : void();
        } else if (!found) {
            leave_out(path, "it cannot be read, or is a link to nothing");
        } else if (support::first_invalid(path) != support::nowhere) {
            leave_out(path, "its name is not UTF-8");
        } else if (is_folder) {
            if (in_examples) {
                found_.species.push_back(species_of(path));
            }
            enter(path, status);
        } else if (!S_ISREG(status.st_mode) || !is_read) {
            leave_out(path, "it is not a JPEG, PNG, WebP, GIF, TIFF, HEIC, AVIF or SVG file");
        } else if (in_examples) {
            leave_out(path, "it is not in the folder of a species");
        } else {
            found_.files.push_back({path, static_cast<std::uint64_t>(status.st_size), stamp_of(status)});
        }
    }

private:
    void enter(const std::string& path, const struct stat& status) {
        const auto [place, is_new] = above_.emplace(status.st_dev, status.st_ino);
        if (!is_new) {
            leave_out(path, "it is a link to a folder that it is in");
            return;
        }
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(top_ + path, error)) {
            if (const std::string name = entry.path().filename(); !name.starts_with('.')) {
                visit(join(path, "/", name));
            }
        }
        if (error) {
            leave_out(path, "it is a folder that cannot be read");
        }
        above_.erase(place);
    }

    void leave_out(const std::string& path, const char* reason) { found_.left_out.push_back({path, reason}); }

    std::string top_;
    Listing& found_;
    std::set<std::pair<dev_t, ino_t>> above_;
};

/// What the last scan knew of the files that have since changed or gone.
struct Earlier {
    std::map<std::string, File> changed;      // By path.
    std::multimap<std::uint64_t, File> gone;  // By look.

    /// Gives the unchanged files what they had.
    Earlier(std::vector<File>& files, Database& db) {
        auto next = files.begin();
        each_file(db, [&](const File& known) {
            next = std::find_if(next, files.end(), [&](const File& file) { return file.path >= known.path; });
            if (next == files.end() || next->path != known.path) {
                gone.emplace(known.look, known);
            } else if (next->stamp != known.stamp) {
                changed.emplace(known.path, known);
            } else {
                *next = known;
            }
        });
    }

    /// The one that a new file differs from in its metadata alone, or null: that of its path, or else one that is gone.
    [[nodiscard]] const File* retagged_as(const File& file) const {
        if (const auto same = changed.find(file.path); same != changed.end() && same->second.look == file.look) {
            return &same->second;
        }
        const auto [first, end] = gone.equal_range(file.look);
        return first != end && std::next(first) == end ? &first->second : nullptr;
    }
};

}  // namespace

std::string species_of(std::string_view example_path) {
    example_path.remove_prefix(examples_prefix.size());
    return std::string(support::trim(support::normalise(example_path.substr(0, example_path.find('/')))));
}

std::string name_of(const File& item) {
    return item.path.substr(items_prefix.size());
}

std::string as_name(std::string path) {
    std::ranges::replace(path, '\\', '/');
    const std::size_t items = ("/" + path).find(join("/", items_prefix));
    return path.substr(items != support::nowhere ? items + items_prefix.size() : (path.starts_with("./") ? 2 : 0));
}

Listing::Listing(const fs::path& folder) {
    Walk walk(folder, *this);
    for (const char* name : {"examples", "items", "priors.csv", "taxonomy.csv", "observations.csv", "species.csv"}) {
        walk.visit(name);
    }
    std::ranges::sort(files, {}, &File::path);
    std::ranges::sort(species);
}

std::span<const File> Listing::examples() const {
    return {files.begin(), std::ranges::lower_bound(files, items_prefix, {}, &File::path)};
}

std::size_t Listing::examine(Gallery& gallery, Store& store) {
    using Clock = std::chrono::steady_clock;
    struct Unread {
        File* file;
        bool is_new = false;
    };
    const Earlier earlier(files, store.tables());
    std::vector<Unread> unread;
    for (File& file : files) {
        unread.insert(unread.end(), file.is_waiting() ? 1 : 0, {&file});
    }
    // Each round of reading ends with a pass over the whole project, so a larger one gets longer rounds.
    const auto end = Clock::now() + std::chrono::seconds(10) + std::chrono::microseconds(50) * files.size();
    constexpr std::size_t saved_at_once = 500;
    std::size_t waiting = 0;
    for (std::span left(unread); !left.empty(); left = left.subspan(std::min(saved_at_once, left.size()))) {
        const auto some = left.first(std::min(saved_at_once, left.size()));
        Parallel(gallery.threads).for_blocks(some.size(), [&](std::size_t place, std::size_t /*worker*/) {
            if (File& file = *some[place].file; file.path.starts_with(examples_prefix) || Clock::now() < end) {
                some[place].is_new = gallery.examine(file, store);
            }
        });
        store.change_each(some, [&](Project& project, const Unread& each) {
            File& file = *each.file;
            const File* const before = each.is_new && file.is_sound() ? earlier.retagged_as(file) : nullptr;
            if (before != nullptr) {
                note_retagged(project.db, file.content, before->content);
                gallery.discard(std::exchange(file.content, before->content));
            }
            if (!file.content.empty()) {  // One that could not be read is tried again at the next scan.
                put_file(project.db, file);
            }
            waiting += file.is_waiting() ? 1 : 0;
        });
    }
    if (waiting == 0) {  // Until then, a picture that is waiting may turn out to be one of them.
        store.change_each(earlier.gone,
                          [](Project& project, const auto& gone) { forget_file(project.db, gone.second.path); });
    }
    for (const File& file : files) {
        if (!file.fault.empty()) {
            left_out.push_back({file.path, file.fault});
        }
    }
    return waiting;
}

}  // namespace game
