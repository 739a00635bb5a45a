#pragma once

// All that the server asks of libsodium.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace game {

/// Call it first.
void start_sodium();

/// So many random bytes, as text that is safe in an address. The default makes a key for seal().
[[nodiscard]] std::string random_text(std::size_t bytes = 32);

[[nodiscard]] inline std::string generated_password() {
    return random_text(12);
}

/// Both take 64 MB and a twentieth of a second, so never call them under the store's lock.
[[nodiscard]] std::string hash_password(const std::string& password);
[[nodiscard]] bool is_password(const std::string& hash, const std::string& password);

/// What is stored of a login's token, so that a copy of the database lets nobody in.
[[nodiscard]] std::string fingerprint(const std::string& token);

/// Encrypts a number. The same number gives another text each time.
[[nodiscard]] std::string seal(std::uint64_t number, const std::string& key);
[[nodiscard]] std::optional<std::uint64_t> unseal(const std::string& sealed, const std::string& key);

}  // namespace game
