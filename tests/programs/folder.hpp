#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

namespace testing {

[[nodiscard]] inline std::string read_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// A temporary folder, which is removed with all that is in it.
class Folder {
public:
    Folder() : path_(std::filesystem::temp_directory_path() / "crowdsage-XXXXXX") {
        if (::mkdtemp(path_.data()) == nullptr) {
            throw std::runtime_error("cannot make " + path_);
        }
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] std::string path(const std::string& name = ".") const { return path_ + '/' + name; }
    [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }

    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const {
        std::filesystem::remove(path(name));  // Truncating a file can make the system flush it to disk.
        std::ofstream(path(name), std::ios::binary) << bytes;
        return path(name);
    }

private:
    std::string path_;
};

}  // namespace testing
