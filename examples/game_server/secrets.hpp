#pragma once

// All that the server asks of libsodium.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace game {

using Bytes = std::vector<std::uint8_t>;

/// Call it first.
void start_sodium();

/// Random bytes, as text that is safe in an address. The default makes a key for seal().
[[nodiscard]] std::string random_text(std::size_t bytes = 32);

[[nodiscard]] inline std::string generated_password() {
    return random_text(12);
}

/// Both take 64 MB and a twentieth of a second, so never call them under the store's lock. An accented letter is the
/// same whether a keyboard sends it as one character or as two.
[[nodiscard]] std::string hash_password(const std::string& password);
[[nodiscard]] bool is_password(const std::string& hash, const std::string& password);

/// What is stored of a login's token, so that a copy of the database lets nobody in.
[[nodiscard]] std::string fingerprint(const std::string& token);

/// 32 hexadecimal digits that stand for a file's bytes: the start of their BLAKE2b-512 hash.
[[nodiscard]] std::string content_hash(std::string_view bytes);
/// A hash as a number, which is the same in every release.
[[nodiscard]] std::uint64_t short_hash(std::span<const std::byte> bytes);
[[nodiscard]] inline std::uint64_t short_hash(std::string_view text) {
    return short_hash(std::as_bytes(std::span(text)));
}

/// Encrypts a number. The same number gives another text each time.
[[nodiscard]] std::string seal(std::uint64_t number, const std::string& key);
[[nodiscard]] std::optional<std::uint64_t> unseal(const std::string& sealed, const std::string& key);

}  // namespace game
