#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace support {

/// One character of UTF-8. Its size is 0 if the bytes are not valid.
struct Character {
    char32_t code = 0;
    std::size_t size = 0;
};

/// The first character of a text that is not empty.
[[nodiscard]] Character first_character(std::string_view text) noexcept;

/// All of them, with U+FFFD for each byte that is not valid.
[[nodiscard]] std::u32string characters(std::string_view text);

void append_utf8(std::string& text, char32_t code);

/// Whether normalise() may change a text that has this character.
[[nodiscard]] bool needs_normalising(char32_t code) noexcept;

/// Gives one spelling to text that looks the same: accents that macOS stores apart from their letters are joined to
/// them, no-break spaces become spaces, and byte order marks left by joining files are dropped.
[[nodiscard]] std::string normalise(std::string_view utf8);

/// The text without spaces, in lower case (Latin, Greek and Cyrillic) and with full-width letters made narrow.
[[nodiscard]] std::string fold(std::string_view utf8);

}  // namespace support
