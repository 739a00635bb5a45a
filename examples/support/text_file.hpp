#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "support/errors.hpp"
#include "support/read_options.hpp"

namespace support {

/// The offset of what a search did not find.
inline constexpr std::size_t nowhere = std::string_view::npos;

/// A whole file as valid UTF-8, whatever its encoding was.
class TextFile {
public:
    /// Reads a file or a pipe; "-" is standard input.
    TextFile(const std::string& path, const ReadOptions& options, Notes& notes);
    /// Takes bytes that are already in memory.
    TextFile(std::string name, std::string bytes, const ReadOptions& options, Notes& notes);
    TextFile(const TextFile&) = delete;
    TextFile& operator=(const TextFile&) = delete;
    ~TextFile() = default;

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] std::string_view text() const noexcept { return text_; }

    /// The line, from 1, that holds this offset into text(). It counts from the top, so keep it for messages.
    [[nodiscard]] std::size_t line(std::size_t offset) const noexcept;
    /// "votes.csv, line 7".
    [[nodiscard]] std::string place(std::size_t offset) const { return join(name_, ", line ", line(offset)); }

    /// Lets the system take back the memory of this part of the text. It is read again if it is needed.
    void release(std::size_t begin, std::size_t end) const noexcept;

    template <class... Parts>
    [[noreturn]] void refuse_at(std::size_t offset, const Parts&... parts) const {
        refuse(place(offset), ": ", parts...);
    }

private:
    void read(int descriptor);
    void decode(const ReadOptions& options, Notes& notes);
    void decode_utf16(bool big_endian);
    void decode_utf8(const ReadOptions& options, Notes& notes);
    void own(std::string text);

    std::string name_;
    std::unique_ptr<void, std::function<void(void*)>> mapping_;
    std::string owned_;
    std::string_view text_;
};

}  // namespace support
