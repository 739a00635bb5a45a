#include "support/text/unicode.hpp"

#include <tsl/robin_map.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace support {
namespace {

/// utf8proc's time is quadratic in a run of accents, so it gets no more than this many bytes at once.
constexpr std::size_t longest_piece = 1024;

const utf8proc_uint8_t* unsigned_bytes(std::string_view text) noexcept {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// The size of the first character, or a negative number if it is not valid.
std::ptrdiff_t decode(std::string_view text, utf8proc_int32_t& code) noexcept {
    return utf8proc_iterate(unsigned_bytes(text), std::ssize(text), &code);
}

/// Text that is not valid stays as it is.
std::string mapped(std::string_view piece, int options) {
    const auto plain_space = [](utf8proc_int32_t code, void*) { return code == 0xA0 || code == 0x202F ? 0x20 : code; };
    utf8proc_uint8_t* result = nullptr;
    const auto size = utf8proc_map_custom(unsigned_bytes(piece), std::ssize(piece), &result,
                                          static_cast<utf8proc_option_t>(options), plain_space, nullptr);
    const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
    std::string text = size < 0 ? std::string(piece) : std::string(result, result + size);
    for (std::size_t at = 0; (at = text.find("\uFEFF", at)) != nowhere;) {
        text.erase(at, 3);
    }
    return text;
}

/// The first byte from `at` on that is not ASCII, or else the size.
std::size_t skip_ascii(std::string_view text, std::size_t at) noexcept {
    for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
        std::memcpy(&word, text.data() + at, sizeof word);
        word &= 0x8080808080808080ULL;
        if (word != 0) {
            return at +
                   (std::endian::native == std::endian::little ? std::countr_zero(word) : std::countl_zero(word)) / 8;
        }
    }
    return std::find_if(text.begin() + at, text.end(), [](char c) { return (c & 0x80) != 0; }) - text.begin();
}

/// Maps each run of characters outside ASCII, with the letter before it. Files repeat their names, so results are kept.
std::optional<std::string> map_runs(std::string_view text, int options) {
    tsl::robin_map<std::string_view, std::optional<std::string>> changes;
    std::string result;
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = skip_ascii(text, at)) < text.size();) {
        const std::size_t begin = at > 0 && (text[at - 1] & 0x80) == 0 ? at - 1 : at;
        const auto goes_on = [&](char c) {
            return (c & 0x80) != 0 && at - begin < longest_piece + ((c & 0x40) == 0 ? 3 : 0);
        };
        while (at < text.size() && goes_on(text[at])) {
            ++at;
        }
        const std::string_view piece = text.substr(begin, at - begin);
        auto [change, fresh] = changes.try_emplace(piece);
        if (fresh) {
            std::string other = mapped(piece, options);
            change.value() = other != piece ? std::optional(std::move(other)) : std::nullopt;
        }
        if (change->second) {
            result.append(text.substr(copied, begin - copied)).append(*change->second);
            copied = at;
        }
        if (changes.size() > 100'000) {
            changes.clear();
        }
    }
    return copied > 0 ? std::optional(std::move(result.append(text.substr(copied)))) : std::nullopt;
}

}  // namespace

std::size_t first_invalid(std::string_view bytes) noexcept {
    utf8proc_int32_t code = 0;
    for (std::size_t at = 0; (at = skip_ascii(bytes, at)) < bytes.size();) {
        const std::ptrdiff_t size = decode(bytes.substr(at), code);
        if (size < 0) {
            return at;
        }
        at += size;
    }
    return nowhere;
}

std::u32string characters(std::string_view text) {
    std::u32string codes;
    for (utf8proc_int32_t code = 0; !text.empty();) {
        const std::ptrdiff_t size = decode(text, code);
        codes.append(size > 0 ? 1 : 0, static_cast<char32_t>(code));
        text.remove_prefix(std::max<std::ptrdiff_t>(size, 1));
    }
    return codes;
}

std::optional<std::string> respelled(std::string_view utf8) {
    return map_runs(utf8, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string normalise(std::string_view utf8) {
    return respelled(utf8).value_or(std::string(utf8));
}

std::string decompose(std::string_view utf8) {
    return map_runs(utf8, UTF8PROC_STABLE | UTF8PROC_DECOMPOSE).value_or(std::string(utf8));
}

std::string fold(std::string_view utf8) {
    std::string text = map_runs(utf8, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE)
                           .value_or(std::string(utf8));
    std::erase_if(text, [](unsigned char c) { return c <= ' '; });
    std::ranges::transform(text, text.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c; });
    return text;
}

}  // namespace support
