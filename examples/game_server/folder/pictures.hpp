#pragma once

// Which files of a data folder are pictures. Nothing else in it is ever served.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace game {

/// The pictures of a data folder, each list in order.
struct Pictures {
    struct Example {
        std::string file;  // Under examples/.
        std::string species;
    };

    std::vector<std::string> items;  // Under items/.
    std::vector<Example> examples;
    std::vector<std::string> species;  // The folders under examples/, even empty ones.
    std::vector<std::string> ignored;
    std::vector<std::string> misnamed;  // Items whose names are not UTF-8, which no export could hold.
};

[[nodiscard]] Pictures find_pictures(const std::filesystem::path& folder);

/// The media type of a file that is a picture, as is what it links to, if it is a link.
[[nodiscard]] std::optional<std::string> picture_type(const std::filesystem::directory_entry& file);

/// Text that changes when a file does, or a folder's list of files. It is empty if there is none.
[[nodiscard]] std::string stamp(const std::filesystem::path& path);
/// The same for all that the server reads of a data folder.
[[nodiscard]] std::string folder_stamp(const std::filesystem::path& folder);

}  // namespace game
