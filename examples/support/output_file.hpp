#pragma once

#include <string>
#include <string_view>

namespace support {

/// A file that is replaced whole, by commit(), or not at all.
/// Standard output, pipes and devices cannot be replaced, so they are written directly.
class OutputFile {
public:
    /// An empty path or "-" is standard output. A path that cannot be written is refused here, before any long work.
    explicit OutputFile(const std::string& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    void commit();

private:
    void open_draft();
    void discard() noexcept;

    std::string name_;
    std::string target_;  // Empty when writing directly.
    std::string draft_;
    int descriptor_ = -1;
};

}  // namespace support
