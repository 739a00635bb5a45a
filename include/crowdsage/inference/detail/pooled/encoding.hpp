#pragma once

#include <cmath>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

// How frozen structs become a ModelData, in every version. The first integer is the version. After that a whole number
// goes to the integers and a real to the reals, a list is its length and then its elements, and a struct is the members
// that its fields() names, in order.

namespace crowdsage::detail::pooled {

inline void check_data(bool intact, const char* fault) {
    if (!intact) {
        fail("the model data is damaged: ", fault);
    }
}

/// Calls integer(value) and real(value) for each number, in order.
template <class Integer, class Real>
struct Encoder {
    Integer integer;
    Real real;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    void put(std::uint32_t value) { integer(value); }
    void put(float value) { real(value); }
    void put(double value) { real(value); }
    template <class Element>
    void put(const std::vector<Element>& list) {
        integer(static_cast<std::uint32_t>(list.size()));
        for (const Element& element : list) {
            put(element);
        }
    }
    template <class Struct>
    void put(const Struct& value) {
        Struct::fields(value, *this);
    }
};

template <class Integer, class Real>
void for_numbers(std::uint32_t version, const auto& stored, Integer integer, Real real) {
    Encoder<Integer, Real>{integer, real}(version, stored);
}

template <class Stored>
[[nodiscard]] ModelData encode(std::uint32_t version, const Stored& stored) {
    std::size_t integers = 0;  // Counting first is far cheaper than growing two lists this long.
    std::size_t reals = 0;
    for_numbers(
        version, stored, [&](std::uint32_t /*value*/) { ++integers; }, [&](double /*value*/) { ++reals; });
    ModelData data;
    data.integers.reserve(integers);
    data.reals.reserve(reals);
    for_numbers(
        version, stored, [&](std::uint32_t value) { data.integers.push_back(value); },
        [&](double value) { data.reals.push_back(value); });
    return data;
}

class Decoder {
public:
    /// Reads all that follows the version.
    template <class Stored>
    [[nodiscard]] static Stored decode(const ModelData& data) {
        Decoder decoder(data);
        Stored stored{};
        decoder(stored);
        check_data(decoder.left() == 0, "it goes on past its end");
        return stored;
    }

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

private:
    explicit Decoder(const ModelData& data) : data_(data) {}

    [[nodiscard]] std::size_t left() const noexcept {
        return data_.integers.size() - integers_ + data_.reals.size() - reals_;
    }

    void get(std::uint32_t& value) {
        check_data(integers_ < data_.integers.size(), "its integers end too soon");
        value = data_.integers[integers_++];
    }
    template <std::floating_point Real>
    void get(Real& value) {
        check_data(reals_ < data_.reals.size(), "its reals end too soon");
        check_data(std::abs(data_.reals[reals_]) <= std::numeric_limits<float>::max(), "a real is not finite");
        value = static_cast<Real>(data_.reals[reals_++]);
    }
    template <class Element>
    void get(std::vector<Element>& list) {
        std::uint32_t size = 0;
        get(size);
        check_data(size <= left(), "a list is longer than the data");
        list.resize(size);
        for (Element& element : list) {
            get(element);
        }
    }
    template <class Struct>
    void get(Struct& value) {
        Struct::fields(value, *this);
    }

    const ModelData& data_;
    std::size_t integers_ = 1;  // How many of each have been read.
    std::size_t reals_ = 0;
};

}  // namespace crowdsage::detail::pooled
