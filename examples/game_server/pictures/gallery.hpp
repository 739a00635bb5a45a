#pragma once

// The copies of pictures that the server sends. No original ever leaves it.

#include <array>
#include <semaphore>
#include <string>
#include <thread>

#include "game_server/store/pictures.hpp"
#include "game_server/store/store.hpp"

namespace game {

enum class Size { card, screen, zoom };
inline constexpr std::array size_names{"card", "screen", "zoom"};

/// Keeps copies by content in a folder that may be deleted at any time. Any thread may call it.
class Gallery {
public:
    Gallery(fs::path data, const fs::path& database);

    /// Reads a file of the data folder, and gives it its content or its fault. A picture that is new is decoded, which
    /// leaves a copy for the screen. Returns whether it was new.
    bool examine(File& file, Store& store);

    /// A JPEG. It is refused if it has to be made and the folder no longer has that content.
    [[nodiscard]] std::string copy_of(const std::string& content, Size size, Store& store);

    /// Deletes the copies of a picture.
    void discard(const std::string& content) const;

    /// Where a copy is kept, once it has been made.
    [[nodiscard]] fs::path place(const std::string& content, Size size) const;
    /// The place for a file that is deleted once it has been sent.
    [[nodiscard]] fs::path scratch_file() const;

    const unsigned threads = std::max(std::thread::hardware_concurrency(), 1U);

private:
    std::string make(std::string_view bytes, const std::string& content, Size size) const;

    fs::path data_;
    fs::path cache_;
    std::counting_semaphore<> decoders_{threads};  // For requests. It bounds the memory that they take.
};

/// A file's bytes, or none if it cannot be read.
[[nodiscard]] std::string bytes_at(const fs::path& path);

}  // namespace game
