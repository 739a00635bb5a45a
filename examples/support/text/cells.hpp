#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the text of one cell means.
namespace support {

[[nodiscard]] constexpr bool is_digit(char c) noexcept {
    return c >= '0' && c <= '9';
}

/// Without the spaces and control characters at its ends.
[[nodiscard]] constexpr std::string_view trim(std::string_view cell) noexcept {
    while (!cell.empty() && static_cast<unsigned char>(cell.front()) <= ' ') {
        cell.remove_prefix(1);
    }
    while (!cell.empty() && static_cast<unsigned char>(cell.back()) <= ' ') {
        cell.remove_suffix(1);
    }
    return cell;
}

/// Whether a label stands for no answer.
[[nodiscard]] constexpr bool is_skip(std::string_view label) noexcept {
    return label.empty() || label == "NA" || label == "NaN" || label == "nan" || label == "<NA>";
}

/// Whether a name is what some program writes for no value.
[[nodiscard]] bool is_missing_value(std::string_view name) noexcept;

/// Such as -3, +0.5 or 1e-7.
[[nodiscard]] bool is_plain_number(std::string_view cell) noexcept;

/// Such as 3.0, which is how pandas writes whole numbers in a column that has gaps.
[[nodiscard]] bool has_point_zero(std::string_view cell) noexcept;
[[nodiscard]] inline std::string_view without_point_zero(std::string_view cell) noexcept {
    return cell.substr(0, cell.size() - (has_point_zero(cell) ? 2 : 0));
}

/// A number above 0 and below 1.
[[nodiscard]] bool is_fraction(std::string_view cell) noexcept;

/// Whether a spreadsheet would take the cell for a formula. So that every name can be read back, this is also true
/// of such a cell after any number of apostrophes.
[[nodiscard]] bool needs_apostrophe(std::string_view cell) noexcept;

/// A number with a decimal point or comma. It is divided by 100 if it ends in "%" or `percent` is set.
[[nodiscard]] std::optional<double> parse_number(std::string_view cell, bool percent);

/// The parts between any of these characters.
[[nodiscard]] std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Takes the first label off a list such as "a|b". Before a "|", "\\" is a backslash and "\|" is part of the label.
/// The label may point into `scratch`.
[[nodiscard]] std::string_view take_label(std::string_view& list, std::string& scratch);

/// Adds a label to such a list.
void append_label(std::string& list, std::string_view label);

}  // namespace support
