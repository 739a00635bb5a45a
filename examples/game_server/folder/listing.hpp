#pragma once

// Which files a data folder has, and what is in them.

#include <cstdint>
#include <string>
#include <vector>

#include "game_server/pictures/gallery.hpp"

namespace game {

struct LeftOut {
    std::string file;
    std::string reason;  // A phrase that starts with "it".
};

struct Listing {
    std::vector<File> files;           // In the order of their paths, so examples come first.
    std::vector<std::string> species;  // The folders under examples/, even empty ones.
    std::vector<LeftOut> left_out;
    std::uint64_t stamp = 0;  // Changes with any file that the server reads.

    /// Walks through the folder, and reads no file. Hidden files are passed over.
    explicit Listing(const fs::path& folder);

    [[nodiscard]] std::span<const File> examples() const;
    [[nodiscard]] std::span<const File> items() const { return std::span(files).subspan(examples().size()); }

    /// Gives the files their contents or faults, and reads only those that have changed. It reads all examples, and
    /// items for ten seconds or so. Returns how many are left waiting.
    std::size_t examine(Gallery& gallery, Store& store);
};

/// The name of the folder that an example is in, spelled as the CSV files are read.
[[nodiscard]] std::string species_of(std::string_view example_path);
/// An item's file's path under items/.
[[nodiscard]] std::string name_of(const File& item);
/// The path under items/ that a CSV file may mean, if it has backslashes or starts higher up.
[[nodiscard]] std::string as_name(std::string path);

}  // namespace game
