#pragma once

#include <string>
#include <string_view>

namespace support {

/// An empty path, "-" or /dev/stdout.
[[nodiscard]] inline bool is_standard_output(std::string_view path) noexcept {
    return path.empty() || path == "-" || path == "/dev/stdout";
}

/// A file that is replaced whole, by commit(), or not at all.
/// Standard output, pipes and devices cannot be replaced, so they are written directly.
class OutputFile {
public:
    /// A path that cannot be written is refused here, before any long work.
    explicit OutputFile(const std::string& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    [[nodiscard]] bool is_direct() const noexcept { return target_.empty(); }

    void write(std::string_view text);
    /// Puts all that was written on the disk, so that only the renaming is left to fail.
    void sync();
    void commit();

private:
    std::string name_;
    std::string target_;  // Empty when writing directly.
    std::string draft_;   // The name that the new file has just before it takes the target's.
    int descriptor_ = -1;
};

}  // namespace support
