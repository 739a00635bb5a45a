#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace support {

/// The offset of what a search did not find.
inline constexpr std::size_t nowhere = std::string_view::npos;

/// Where the bytes stop being UTF-8.
[[nodiscard]] std::size_t first_invalid(std::string_view bytes) noexcept;

/// The text's valid characters.
[[nodiscard]] std::u32string characters(std::string_view text);

/// Gives one spelling to text that looks the same: Unicode's NFC, with plain spaces for no-break ones and without the
/// byte order marks that joining files leaves. The second form returns nothing where that changes nothing.
[[nodiscard]] std::string normalise(std::string_view utf8);
[[nodiscard]] std::optional<std::string> respelled(std::string_view utf8);

/// Unicode's NFD, in which an accent is a character of its own.
[[nodiscard]] std::string decompose(std::string_view utf8);

/// The text without spaces or case, and with such variants as full-width letters made plain.
[[nodiscard]] std::string fold(std::string_view utf8);

}  // namespace support
