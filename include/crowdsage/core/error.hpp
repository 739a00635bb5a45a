#pragma once

// The one exception, and the checks that throw it.

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace crowdsage {

/// Thrown on misuse. The message names the argument, its value and what would have been valid,
/// and the object that was called is unchanged.
class InvalidArgument : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

namespace detail {

template <class Part>
void append(std::string& text, const Part& part) {
    if constexpr (std::is_enum_v<Part>) {
        append(text, +static_cast<std::underlying_type_t<Part>>(part));
    } else if constexpr (std::is_arithmetic_v<Part>) {
        std::array<char, 48> buffer{};
        text.append(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), part).ptr);
    } else {
        text += std::string_view(part);
    }
}

/// Throws InvalidArgument with the parts (text, numbers and ids) joined.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
    std::string message;
    (append(message, parts), ...);
    throw InvalidArgument(message);
}

/// NaN is outside every range.
template <class Number>
void check_range(std::string_view name, Number value, std::type_identity_t<Number> low,
                 std::type_identity_t<Number> high) {
    const bool inside = value >= low && value <= high;
    if (!inside) {
        fail(name, " is ", value, "; it must be from ", low, " to ", high);
    }
}

template <class Number>
void check_at_least(std::string_view name, Number value, std::type_identity_t<Number> low) {
    const bool inside = value >= low && value <= std::numeric_limits<Number>::max();
    if (!inside) {
        fail(name, " is ", value, "; it must be ", std::is_integral_v<Number> ? "" : "finite and ", "at least ", low);
    }
}

template <class Number>
void check_probability(std::string_view name, Number value) {
    check_range(name, value, Number(0), Number(1));
}

template <class Number>
void check_positive(std::string_view name, Number value) {
    if (!std::isfinite(value) || value <= 0) {
        fail(name, " is ", value, "; it must be finite and above 0");
    }
}

}  // namespace detail
}  // namespace crowdsage
