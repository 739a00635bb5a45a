#include "support/text/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "support/text/unicode.hpp"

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
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    // Of the numbers that a double cannot hold, only a score such as 1e-400 is read, as 0.
    const bool lost = (std::isinf(value) || (value == 0 && std::signbit(value))) &&
                      text.find_first_of("123456789") < text.find_first_of("eE");
    const bool read = error != std::errc::invalid_argument && end == text.data() + text.size() && !lost;
    return read ? std::optional(value) : std::nullopt;
}

std::size_t trailing_backslashes(std::string_view text) noexcept {
    return text.size() - (text.find_last_not_of('\\') + 1);
}

}  // namespace

bool is_missing_value(std::string_view name) noexcept {
    constexpr std::array<std::string_view, 12> marks{"inf", "N/A",  "n/a",     "NULL",   "null",  "-",
                                                     "?",   "#N/A", "#DIV/0!", "#NAME?", "#REF!", "#VALUE!"};
    return is_skip(name) || std::ranges::count(marks, name) > 0;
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

bool is_fraction(std::string_view cell) noexcept {
    const double value = parse_plain(cell).value_or(0);
    return value > 0 && value < 1;
}

bool needs_apostrophe(std::string_view cell) noexcept {
    while (cell.starts_with('\'')) {
        cell.remove_prefix(1);
    }
    return !cell.empty() && (cell[0] == '=' || cell[0] == '+' || cell[0] == '-' || cell[0] == '@') &&
           !is_plain_number(cell);
}

std::optional<double> parse_number(std::string_view cell, bool percent) {
    double plain = 0;  // Nearly every cell ends here.
    if (fast_float::from_chars(cell.data(), cell.data() + cell.size(), plain).ptr == cell.data() + cell.size() &&
        std::isnormal(plain)) {
        return percent ? plain / 100 : plain;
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

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> parts(1);
    for (const char c : text) {
        separators.find(c) == nowhere ? parts.back().push_back(c) : parts.push_back({});
    }
    return parts;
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
