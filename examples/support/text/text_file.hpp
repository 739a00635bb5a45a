#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "support/read_options.hpp"
#include "support/text/messages.hpp"
#include "support/text/unicode.hpp"

namespace support {

/// A whole file as normalised UTF-8, whatever its encoding was. Only a NumPy file keeps its bytes.
class TextFile : public Source {
public:
    /// Reads a file or a pipe; "-" is standard input.
    TextFile(const std::string& path, const ReadOptions& options, Notes& notes);
    /// Takes text that is already UTF-8.
    TextFile(std::string name, std::string text) : Source(std::move(name)) { own(std::move(text)); }

    [[nodiscard]] std::string_view text() const noexcept { return text_; }
    [[nodiscard]] bool is_numpy() const noexcept { return text_.starts_with("\x93NUMPY"); }

    /// The line, from 1, that holds this offset into text(). It counts from the top, so keep it for messages.
    [[nodiscard]] std::size_t line(std::size_t offset) const noexcept;
    [[nodiscard]] std::string position(std::size_t offset) const override {
        return is_numpy() ? "" : join("line ", line(offset));
    }

    /// Lets the system take back the memory of this part of the text. It is read again if it is needed.
    void release(std::size_t begin, std::size_t end) const noexcept;

    [[noreturn]] void refuse_at(std::size_t offset, const auto&... parts) const {
        refuse(place(offset), ": ", parts...);
    }

private:
    void read(int descriptor);
    void decode(const ReadOptions& options, Notes& notes);
    void convert(const std::string& encoding);
    void own(std::string text);

    std::shared_ptr<void> storage_;  // What text_ points into.
    std::string_view text_;
    bool mapped_ = false;
};

}  // namespace support
