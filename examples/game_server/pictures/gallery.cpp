#include "game_server/pictures/gallery.hpp"

#include <glib.h>

#include <memory>

#include "game_server/pictures/render.hpp"

namespace game {
namespace {

/// The longer side of each Size, in pixels.
constexpr std::array sides{400, 1280, 3200};

/// Beside the database, unless that would put it among the user's pictures.
fs::path cache_for(const fs::path& data, const fs::path& database) {
    fs::path beside = weakly_canonical(absolute(database)) += ".cache";
    const bool inside = *beside.lexically_relative(weakly_canonical(absolute(data))).begin() != "..";
    return inside ? fs::path(g_get_user_cache_dir()) / "crowdsage" / content_hash(beside.native()) : beside;
}

}  // namespace

std::string bytes_at(const fs::path& path) {
    char* bytes = nullptr;
    std::size_t size = 0;
    g_file_get_contents(path.c_str(), &bytes, &size, nullptr);
    const std::unique_ptr<char, void (*)(void*)> owner(bytes, g_free);
    return {bytes, bytes + size};
}

Gallery::Gallery(fs::path data, const fs::path& database) : data_(std::move(data)), cache_(cache_for(data_, database)) {
    remove_all(cache_ / "scratch");
}

fs::path Gallery::scratch_file() const {
    create_directories(cache_ / "scratch");
    return cache_ / "scratch" / random_text(12);
}

fs::path Gallery::place(const std::string& content, Size size) const {
    return cache_ / content.substr(0, 2) / join(content, ".", size_names.at(static_cast<std::size_t>(size)), ".jpg");
}

std::string Gallery::make(std::string_view bytes, const std::string& content, Size size) const {
    std::string jpeg = render(bytes, sides.at(static_cast<std::size_t>(size)));
    const fs::path path = place(content, size);
    // A copy that cannot be kept, as on a full disk, is made again when it is next asked for.
    g_mkdir_with_parents(path.parent_path().c_str(), 0700);
    constexpr auto whole_or_absent =
        static_cast<GFileSetContentsFlags>(G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING);
    g_file_set_contents_full(path.c_str(), jpeg.data(), std::ssize(jpeg), whole_or_absent, 0600, nullptr);
    return jpeg;
}

bool Gallery::examine(File& file, Store& store) {
    if (file.size > most_megabytes * 1'000'000) {
        file.fault = join("it has ", (file.size + 999'999) / 1'000'000, " MB, and the limit is ", most_megabytes);
        return false;
    }
    const std::string bytes = bytes_at(data_ / file.path);
    if (bytes.empty()) {
        file.fault = file.size == 0 ? "it is empty" : "it cannot be read";
        return false;
    }
    file.content = content_of(store.tables(), bytes);
    if (const auto known = file_with(store.tables(), file.content)) {
        file.fault = known->fault;
        file.look = known->look;
        return false;
    }
    try {
        // A drawing is quick to decode at any size, so a small copy is enough to show that it is sound.
        file.look = short_hash(make(bytes, file.content, file.path.ends_with(".svg") ? Size::card : Size::screen));
    } catch (const BadPicture& error) {
        file.fault = error.what();
    }
    return true;
}

void Gallery::discard(const std::string& content) const {
    for (const Size size : {Size::card, Size::screen, Size::zoom}) {
        std::error_code ignored;
        remove(place(content, size), ignored);
    }
}

std::string Gallery::copy_of(const std::string& content, Size size, Store& store) {
    if (std::string kept = bytes_at(place(content, size)); !kept.empty()) {
        return kept;
    }
    decoders_.acquire();
    const std::unique_ptr<Gallery, void (*)(Gallery*)> turn(this, [](Gallery* own) { own->decoders_.release(); });
    std::string source = size == Size::card ? bytes_at(place(content, Size::screen)) : "";
    if (source.empty()) {
        const std::optional<File> file = file_with(store.tables(), content);
        std::error_code error;
        source = file && file_size(data_ / file->path, error) == file->size ? bytes_at(data_ / file->path) : "";
        if (content_of(store.tables(), source) != content) {
            deny(404, "the picture's file is gone, or has changed");
        }
    }
    return make(source, content, size);
}

}  // namespace game
