#pragma once

// How values become bytes. Whole numbers and enums are unsigned LEB128, reals are IEEE 754 doubles with the low byte
// first, a list is its length and then its elements, and a struct is the members that its fields() names, in order.

#include <algorithm>
#include <bit>
#include <concepts>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

namespace crowdsage::detail {

/// Names a struct's stored members. It is specialised for the structs that have no fields() of their own.
template <class Struct>
struct Stored {
    static void fields(auto& self, auto& visit) { Struct::fields(self, visit); }
};

/// Bytes that are stored as they are. A ByteReader gives a view of its own input.
using RawBytes = std::span<const std::uint8_t>;

template <class Value>
inline constexpr bool is_list = requires(Value list) { list.resize(0); };

[[nodiscard]] inline std::uint64_t load_word(const std::uint8_t* bytes) noexcept {
    const auto at = [bytes](unsigned place) { return std::uint64_t{bytes[place]} << (8 * place); };
    return at(0) | at(1) | at(2) | at(3) | at(4) | at(5) | at(6) | at(7);  // Compilers make this one load.
}

inline void store_word(std::uint8_t* bytes, std::uint64_t word) noexcept {
    const auto put = [&](auto... place) { ((bytes[place] = static_cast<std::uint8_t>(word >> (8U * place))), ...); };
    put(0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U);
}

/// One step of the hash behind checksums and evidence marks. Records hold its results, so it can never change.
[[nodiscard]] inline std::uint64_t hash_word(std::uint64_t hash, std::uint64_t word) noexcept {
    return std::rotl((hash ^ word) * 0x9e3779b97f4a7c15ULL, 29);
}

class ByteWriter {
public:
    template <class... Values>
    void operator()(const Values&... values) {
        (write(values), ...);
    }

    [[nodiscard]] std::span<const std::uint8_t> bytes() const noexcept { return {bytes_.data(), size_}; }

    void clear() noexcept {
        size_ = 0;
        if (bytes_.size() > most_kept) {
            bytes_ = Buffer<std::uint8_t>();
        }
    }

    [[nodiscard]] Buffer<std::uint8_t> take() && {
        bytes_.resize(size_);
        return std::move(bytes_);
    }

private:
    static constexpr std::size_t most_kept = 65536;  // Ordinary calls fit; a refit's or a batch's memory is given back.
    static constexpr std::size_t longest_number = 10;  // 64 bits at 7 to a byte.

    template <class Value>
    void write(const Value& value) {
        if constexpr (std::floating_point<Value>) {
            store_word(room(), std::bit_cast<std::uint64_t>(static_cast<double>(value)));
            size_ += 8;
        } else if constexpr (std::integral<Value> || std::is_enum_v<Value>) {
            write_whole(static_cast<std::uint64_t>(value));
        } else if constexpr (is_list<Value>) {
            write_whole(value.size());
            for (const auto& element : value) {
                write(element);
            }
        } else {
            Stored<Value>::fields(value, *this);
        }
    }

    void write(RawBytes raw) {
        write_whole(raw.size());
        bytes_.resize(std::max(bytes_.size(), size_ + raw.size()));
        std::ranges::copy(raw, bytes_.data() + size_);
        size_ += raw.size();
    }

    void write_whole(std::uint64_t value) {
        std::uint8_t* out = room();
        for (; value >= 0x80U; value >>= 7U) {
            *out++ = static_cast<std::uint8_t>(value | 0x80U);
        }
        *out++ = static_cast<std::uint8_t>(value);
        size_ = static_cast<std::size_t>(out - bytes_.data());
    }

    /// Space for one more number.
    std::uint8_t* room() {
        if (bytes_.size() - size_ < longest_number) {
            bytes_.resize(2 * size_ + 256);
        }
        return bytes_.data() + size_;
    }

    Buffer<std::uint8_t> bytes_;
    std::size_t size_ = 0;
};

class ByteReader {
public:
    explicit ByteReader(std::span<const std::uint8_t> bytes) : left_(bytes) {}

    template <class... Values>
    void operator()(Values&... values) {
        (read(values), ...);
    }

    [[nodiscard]] std::span<const std::uint8_t> left() const noexcept { return left_; }

private:
    template <class Value>
    void read(Value& value) {
        if constexpr (std::floating_point<Value>) {
            value = static_cast<Value>(std::bit_cast<double>(load_word(take(8))));
        } else if constexpr (std::integral<Value>) {
            const std::uint64_t whole = read_whole();
            check_range("a stored number", whole, 0, static_cast<std::uint64_t>(std::numeric_limits<Value>::max()));
            value = static_cast<Value>(whole);
        } else if constexpr (std::is_enum_v<Value>) {
            std::underlying_type_t<Value> whole{};
            read(whole);
            value = static_cast<Value>(whole);
        } else if constexpr (is_list<Value>) {
            const std::uint64_t size = read_whole();
            check_range("the length of a stored list", size, 0, left_.size());
            value.resize(size);
            for (auto& element : value) {
                read(element);
            }
        } else {
            Stored<Value>::fields(value, *this);
        }
    }

    void read(RawBytes& raw) {
        const std::uint64_t size = read_whole();
        raw = {take(size), size};
    }

    std::uint64_t read_whole() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const std::uint64_t byte = *take(1);
            value |= (byte & 0x7fU) << shift;
            if (byte < 0x80U) {
                return value;
            }
        }
        fail("a stored number is longer than 64 bits");
    }

    const std::uint8_t* take(std::size_t count) {
        if (left_.size() < count) {
            fail("the data ends in the middle of a value");
        }
        const std::uint8_t* first = left_.data();
        left_ = left_.subspan(count);
        return first;
    }

    std::span<const std::uint8_t> left_;
};

}  // namespace crowdsage::detail
