#pragma once

// A web page that stands alone: no script, and nothing to fetch. Whatever is given as text stays text.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text/messages.hpp"

namespace html {

using Row = std::vector<std::string>;

/// Makes any name safe as HTML text or as a quoted attribute.
[[nodiscard]] std::string escape(std::string_view text);

/// A share as "12.3%", or "none" for NaN.
[[nodiscard]] std::string percent(double share);

[[nodiscard]] std::string heading(std::string_view text);
[[nodiscard]] std::string paragraph(const auto&... parts) {
    return "<p>" + escape(support::join(parts...)) + "</p>\n";
}
[[nodiscard]] std::string list(const std::vector<std::string>& entries);

/// The first `name_columns`, at most four, hold names, and the others numbers.
[[nodiscard]] std::string table(const Row& header, const std::vector<Row>& rows, std::size_t name_columns = 1);

/// A last section, of terms and what they mean.
[[nodiscard]] std::string glossary(const std::vector<std::pair<std::string_view, std::string_view>>& terms);

/// `body` is HTML.
[[nodiscard]] std::string page(std::string_view title, std::string_view body);

}  // namespace html
