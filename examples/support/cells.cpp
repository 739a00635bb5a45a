#include "support/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "support/unicode.hpp"

namespace support {
namespace {

bool take_digits(std::string_view& text) noexcept {
    const auto count = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
    text.remove_prefix(count);
    return count > 0;
}

bool take_one_of(std::string_view& text, std::string_view characters) noexcept {
    const bool found = !text.empty() && characters.find(text.front()) != std::string_view::npos;
    text.remove_prefix(found ? 1 : 0);
    return found;
}

std::optional<double> parse_plain(std::string_view text) noexcept {
    double value = 0;
    const auto [end, error] = read_number(text, value);
    // Scores such as 1e-400, too small for a double, are 0.
    const bool read = error == std::errc{} || (error == std::errc::result_out_of_range && !text.starts_with('-') &&
                                               text.find('-') != std::string_view::npos);
    return read && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Such as 0.0153, as nearly all probabilities are written. Up to 15 decimals, one exact division rounds correctly.
std::optional<double> parse_fraction(std::string_view text) noexcept {
    static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (text.size() < 3 || text.size() - 2 >= powers.size() || text[0] != '0' || text[1] != '.') {
        return std::nullopt;
    }
    std::int64_t digits = 0;
    for (const char c : text.substr(2)) {
        if (!is_digit(c)) {
            return std::nullopt;
        }
        digits = digits * 10 + (c - '0');
    }
    return static_cast<double>(digits) / powers[text.size() - 2];
}

std::size_t trailing_backslashes(std::string_view text) noexcept {
    return text.size() - (text.find_last_not_of('\\') + 1);
}

}  // namespace

std::from_chars_result read_number(std::string_view text, double& value) noexcept {
    double read = 0;
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), read);
    if (error != std::errc{}) {
        return {end, error};
    }
    // Older versions of fast_float round to 0 or to infinity without saying so.
    if (read == 0 || std::isinf(read)) {
        const std::string_view number = text.substr(0, static_cast<std::size_t>(end - text.data()));
        if (number.find_first_of("123456789") < number.find_first_of("eE")) {
            return {end, std::errc::result_out_of_range};
        }
    }
    value = read;
    return {end, error};
}

bool is_plain_number(std::string_view cell) noexcept {
    take_one_of(cell, "+-");
    bool digits = take_digits(cell);
    if (take_one_of(cell, ".")) {
        digits = take_digits(cell) || digits;
    }
    if (digits && take_one_of(cell, "eE")) {
        take_one_of(cell, "+-");
        digits = take_digits(cell);
    }
    return digits && cell.empty();
}

bool has_point_zero(std::string_view cell) noexcept {
    take_one_of(cell, "-");
    return take_digits(cell) && cell == ".0";
}

bool needs_apostrophe(std::string_view cell) noexcept {
    while (cell.starts_with('\'')) {
        cell.remove_prefix(1);
    }
    return !cell.empty() && (cell[0] == '=' || cell[0] == '+' || cell[0] == '-' || cell[0] == '@') &&
           !is_plain_number(cell);
}

std::optional<double> parse_number(std::string_view cell, bool percent) {
    if (const std::optional<double> fraction = parse_fraction(cell); fraction && !percent) {
        return fraction;
    }
    std::optional<double> value = parse_plain(cell);
    if (!value) {
        if (cell.ends_with('%')) {
            percent = true;
            cell = trim(cell.substr(0, cell.size() - 1));
        }
        take_one_of(cell, "+");
        std::string text(cell.starts_with('\xEF') ? fold(cell) : cell);  // Full-width digits.
        std::replace(text.begin(), text.end(), ',', '.');
        value = parse_plain(text);
    }
    return value && percent ? *value / 100 : value;
}

std::string_view take_label(std::string_view& list, std::string& scratch) {
    scratch.clear();
    for (;;) {
        const auto bar = static_cast<std::size_t>(std::find(list.begin(), list.end(), '|') - list.begin());
        const std::string_view part = list.substr(0, bar);
        const std::size_t backslashes = bar < list.size() ? trailing_backslashes(part) : 0;
        list.remove_prefix(std::min(bar + 1, list.size()));
        if (backslashes == 0 && scratch.empty()) {
            return trim(part);
        }
        scratch += part.substr(0, part.size() - (backslashes + 1) / 2);
        if (backslashes % 2 == 0) {
            return trim(scratch);
        }
        scratch += '|';
    }
}

void append_label(std::string& list, std::string_view label) {
    if (!list.empty()) {
        list.append(trailing_backslashes(list), '\\');
        list += '|';
    }
    for (const char c : label) {
        if (c == '|') {
            list.append(trailing_backslashes(list) + 1, '\\');
        }
        list += c;
    }
}

}  // namespace support
