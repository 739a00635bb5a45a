#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <type_traits>
#include <utility>

// How values become a ModelData, in every version. The first integer is the version. After that a whole number goes to
// the integers and a real to the reals, a list is its length and then its elements, an array is its elements, and a
// struct is the members that its fields() names, in order.
namespace crowdsage::detail::pooled {

inline void check_data(bool intact, const char* fault) {
    if (!intact) {
        fail("the model data is damaged: ", fault);
    }
}

/// Specialised for the model's own structs, which say nothing of how they are stored.
template <class Struct>
struct Fields {
    static void fields(auto& self, auto& visit) { Struct::fields(self, visit); }
};

template <class First, class Second>
struct Fields<std::pair<First, Second>> {
    static void fields(auto& self, auto& visit) { visit(self.first, self.second); }
};

template <class Element, std::size_t Size>
struct Fields<std::array<Element, Size>> {
    static void fields(auto& self, auto& visit) {
        std::apply([&visit](auto&... element) { visit(element...); }, self);
    }
};

template <class Value>
concept Whole = std::integral<Value> || std::is_enum_v<Value>;

template <class Value>
concept List = std::ranges::range<Value> && !requires { std::tuple_size<Value>::value; };

struct Encoder {
    ModelData data;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    template <class Value>
    void put(const Value& value) {
        if constexpr (std::floating_point<Value>) {
            data.reals.push_back(value);
        } else if constexpr (Whole<Value>) {  // An option can be larger than an integer, and then means the same.
            data.integers.push_back(
                static_cast<std::uint32_t>(std::min<std::uint64_t>(static_cast<std::uint64_t>(value), UINT32_MAX)));
        } else if constexpr (List<Value>) {
            put(value.size());
            for (const auto& element : value) {
                put(element);
            }
        } else {
            Fields<Value>::fields(value, *this);
        }
    }
};

class Decoder {
public:
    /// It borrows the data.
    explicit Decoder(const ModelData& data) : data_(data) {}

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    template <class Value>
    Value next() {
        Value value{};
        get(value);
        return value;
    }

    /// The length of a list.
    std::size_t length() {
        const auto size = next<std::size_t>();
        check_data(size <= left(), "a list is longer than the data");
        return size;
    }

    void finish() const { check_data(left() == 0, "it goes on past its end"); }

private:
    [[nodiscard]] std::size_t left() const noexcept {
        return data_.integers.size() - integers_ + data_.reals.size() - reals_;
    }

    template <class Value>
    void get(Value& value) {
        if constexpr (std::floating_point<Value>) {
            check_data(reals_ < data_.reals.size(), "its reals end too soon");
            check_data(std::abs(data_.reals[reals_]) <= std::numeric_limits<float>::max(), "a real is not finite");
            value = static_cast<Value>(data_.reals[reals_++]);
        } else if constexpr (Whole<Value>) {
            check_data(integers_ < data_.integers.size(), "its integers end too soon");
            value = static_cast<Value>(data_.integers[integers_]);
            check_data(static_cast<std::uint64_t>(value) == data_.integers[integers_++], "an integer is out of range");
        } else if constexpr (List<Value>) {
            value.resize(length());
            for (auto& element : value) {
                get(element);
            }
        } else {
            Fields<Value>::fields(value, *this);
        }
    }

    const ModelData& data_;
    std::size_t integers_ = 0;  // How many of each have been read.
    std::size_t reals_ = 0;
};

}  // namespace crowdsage::detail::pooled
