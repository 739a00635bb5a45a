#pragma once

#include <algorithm>
#include <memory>

#include "support/read_options.hpp"
#include "support/text/unicode.hpp"

namespace support {

/// A whole file as normalised UTF-8, whatever its encoding was. Only a NumPy file keeps its bytes.
class TextFile : public Source {
public:
    /// Reads a file or a pipe, which may be compressed; "-" is standard input.
    TextFile(const std::string& path, const ReadOptions& options, Notes& notes);
    /// Takes text that is already UTF-8.
    TextFile(std::string name, std::string text) : Source(std::move(name)) { own(std::move(text)); }

    [[nodiscard]] std::string_view text() const noexcept { return text_; }
    [[nodiscard]] bool is_numpy() const noexcept { return text_.starts_with("\x93NUMPY"); }
    /// Whether a program has written it from a data frame: with commas, and a header on its first line.
    [[nodiscard]] virtual bool is_frame() const noexcept { return false; }

    [[nodiscard]] std::string position(std::size_t offset) const override {
        std::size_t line = 1;
        for (std::size_t i = 0; i < std::min(offset, text_.size()); ++i) {
            line += text_[i] == '\n' || (text_[i] == '\r' && text_.substr(i + 1, 1) != "\n") ? 1 : 0;
        }
        return is_numpy() ? "" : join("line ", line);
    }

    /// Lets the system take back the memory of this part of the text. It is read again if it is needed.
    std::function<void(std::string_view)> release = [](std::string_view /*part*/) {};

    [[noreturn]] void refuse_at(std::size_t offset, const auto&... parts) const {
        refuse(place(offset), ": ", parts...);
    }

private:
    void read(int descriptor);
    void decode(const ReadOptions& options, Notes& notes);
    void convert(const std::string& encoding);
    void own(std::string text) {
        const auto owned = std::make_shared<std::string>(std::move(text));
        text_ = *owned;
        storage_ = owned;
        release = [](std::string_view /*part*/) {};
    }

    std::shared_ptr<void> storage_;  // What text_ points into.
    std::string_view text_;
};

using File = std::shared_ptr<const TextFile>;

}  // namespace support
