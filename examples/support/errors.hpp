#pragma once

#include <array>
#include <charconv>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace support {

/// A fault in a file or on the command line, which the user can mend.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A number is written with the fewest digits that read back as it.
template <class Part>
void append_part(std::string& text, const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
        std::array<char, 48> digits{};
        text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
    } else {
        text += std::string_view(part);
    }
}

/// Joins text and numbers.
template <class... Parts>
[[nodiscard]] std::string join(const Parts&... parts) {
    std::string text;
    (append_part(text, parts), ...);
    return text;
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    throw InputError(join(parts...));
}

/// Refuses more of something than 32-bit ids can number.
inline void check_count(std::string_view name, std::size_t count) {
    if (count > crowdsage::max_count) {
        refuse("the number of ", name, " is ", count, "; it must be at most ", crowdsage::max_count);
    }
}

/// Refuses with the system's reason for the call that has just failed.
[[noreturn]] void refuse_with_errno(std::string_view path, std::string_view action);

/// A value as a message shows it: in quotes, shortened, and without control characters.
[[nodiscard]] std::string shown(std::string_view value);

/// "1 vote", "2 votes", "2 classes".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// The number with this many decimals.
[[nodiscard]] std::string fixed(double number, int decimals = 4);

/// Writes a line on standard error.
void tell(std::string_view line);

/// The body of main(). Bad input gives its message and exit code 2; any other failure gives 1.
int run_program(std::string_view name, const std::function<void()>& body) noexcept;

}  // namespace support
