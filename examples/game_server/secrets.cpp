#include "game_server/secrets.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <span>
#include <stdexcept>
#include <vector>

#include "support/text/unicode.hpp"

namespace game {
namespace {

using NumberBytes = std::array<unsigned char, sizeof(std::uint64_t)>;

constexpr int base64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
constexpr std::size_t nonce_size = crypto_secretbox_NONCEBYTES;
constexpr std::size_t sealed_size = nonce_size + crypto_secretbox_MACBYTES + sizeof(NumberBytes);

std::string to_base64(std::span<const unsigned char> bytes) {
    std::vector<char> text(sodium_base64_encoded_len(bytes.size(), base64));
    return sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), base64);
}

/// Decodes the text. The result is empty unless it has just `count` bytes.
Bytes from_base64(const std::string& text, std::size_t count) {
    Bytes bytes(count);
    std::size_t found = 0;
    const int error =
        sodium_base642bin(bytes.data(), count, text.data(), text.size(), nullptr, &found, nullptr, base64);
    return error == 0 && found == count ? bytes : Bytes();
}

Bytes key_bytes(const std::string& key) {
    Bytes bytes = from_base64(key, crypto_secretbox_KEYBYTES);
    if (bytes.empty()) {
        throw std::runtime_error("the project's key is damaged");
    }
    return bytes;
}

}  // namespace

void start_sodium() {
    if (sodium_init() < 0) {
        throw std::runtime_error("libsodium could not start");
    }
}

std::string random_text(std::size_t bytes) {
    Bytes random(bytes);
    randombytes_buf(random.data(), random.size());
    return to_base64(random);
}

std::string hash_password(const std::string& password) {
    const std::string plain = support::normalise(password);
    std::array<char, crypto_pwhash_STRBYTES> hash{};
    if (crypto_pwhash_str(hash.data(), plain.data(), plain.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                          crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
        throw std::bad_alloc();
    }
    return hash.data();
}

bool is_password(const std::string& hash, const std::string& password) {
    // A hash from a database of version 1 is of the password as one keyboard spelled it.
    const std::set spellings{support::normalise(password), password, support::decompose(password)};
    return std::ranges::any_of(spellings, [&](const std::string& spelling) {
        return crypto_pwhash_str_verify(hash.c_str(), spelling.data(), spelling.size()) == 0;
    });
}

std::string fingerprint(const std::string& token) {
    const Bytes text(token.begin(), token.end());
    Bytes hash(crypto_generichash_BYTES);
    crypto_generichash(hash.data(), hash.size(), text.data(), text.size(), nullptr, 0);
    return to_base64(hash);
}

std::string content_hash(std::string_view bytes) {
    constexpr std::size_t kept = 16;
    std::array<unsigned char, crypto_generichash_BYTES_MAX> hash{};
    crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                       nullptr, 0);
    std::array<char, 2 * kept + 1> text{};
    return sodium_bin2hex(text.data(), text.size(), hash.data(), kept);
}

std::uint64_t short_hash(std::span<const std::byte> bytes) {
    constexpr std::array<unsigned char, crypto_shorthash_KEYBYTES> key{};
    NumberBytes hash{};
    crypto_shorthash(hash.data(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), key.data());
    return std::bit_cast<std::uint64_t>(hash);
}

std::string seal(std::uint64_t number, const std::string& key) {
    const auto plain = std::bit_cast<NumberBytes>(number);
    Bytes sealed(sealed_size);
    randombytes_buf(sealed.data(), nonce_size);
    crypto_secretbox_easy(&sealed[nonce_size], plain.data(), plain.size(), sealed.data(), key_bytes(key).data());
    return to_base64(sealed);
}

std::optional<std::uint64_t> unseal(const std::string& sealed, const std::string& key) {
    const Bytes bytes = from_base64(sealed, sealed_size);
    NumberBytes plain{};
    if (bytes.empty() || crypto_secretbox_open_easy(plain.data(), &bytes[nonce_size], sealed_size - nonce_size,
                                                    bytes.data(), key_bytes(key).data()) != 0) {
        return std::nullopt;
    }
    return std::bit_cast<std::uint64_t>(plain);
}

}  // namespace game
