#include "html/page.hpp"

#include <array>
#include <cmath>

namespace html {
namespace {

using support::join;

constexpr std::string_view style = R"(
body { font-family: sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em; line-height: 1.45; color: #222 }
h2 { margin-top: 1.8em }
p, li, td { overflow-wrap: break-word }
svg { display: block; max-width: 100%; margin: 1.5em 0 }
div.table { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-size: 92%; font-variant-numeric: tabular-nums }
td, th { padding: .3em .6em; border-bottom: 1px solid #ddd; text-align: right; vertical-align: top }
.names1 tr > :first-child, .names2 tr > :nth-child(-n + 2), .names3 tr > :nth-child(-n + 3),
.names4 tr > :nth-child(-n + 4) { text-align: left; max-width: 16em }
.names4 td:first-child, .names3 td:first-child { min-width: 7em }
dt { font-weight: bold; margin-top: .6em }
dd { margin-left: 1.5em }
)";

std::string table_row(const Row& cells, std::string_view tag) {
    std::string row = "<tr>";
    for (const std::string& cell : cells) {
        row += join("<", tag, ">", escape(cell), "</", tag, ">");
    }
    return row + "</tr>\n";
}

}  // namespace

std::string escape(std::string_view text) {
    constexpr std::string_view marks = "&<>\"'";
    constexpr std::array<std::string_view, 5> entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    std::string escaped;
    for (const char& c : text) {
        const std::size_t mark = marks.find(c);
        escaped += mark < marks.size() ? entities[mark] : std::string_view(&c, 1);
    }
    return escaped;
}

std::string percent(double share) {
    return std::isnan(share) ? "none" : support::fixed(100 * share, 1) + "%";
}

std::string heading(std::string_view text) {
    return join("<h2>", escape(text), "</h2>\n");
}

std::string list(const std::vector<std::string>& entries) {
    std::string items;
    for (const std::string& entry : entries) {
        items += join("<li>", escape(entry), "</li>\n");
    }
    return items.empty() ? "" : join("<ul>\n", items, "</ul>\n");
}

std::string table(const Row& header, const std::vector<Row>& rows, std::size_t name_columns) {
    std::string body = table_row(header, "th");
    for (const Row& row : rows) {
        body += table_row(row, "td");
    }
    // On a narrow screen it scrolls, and the keyboard must reach it.
    return rows.empty() ? ""
                        : join("<div class='table' tabindex='0'><table class='names", name_columns, "'>\n", body,
                               "</table></div>\n");
}

std::string glossary(const std::vector<std::pair<std::string_view, std::string_view>>& terms) {
    std::string entries;
    for (const auto& [term, meaning] : terms) {
        entries += join("<dt>", escape(term), "</dt><dd>", escape(meaning), "</dd>\n");
    }
    return join(heading("Terms"), "<dl>\n", entries, "</dl>\n");
}

std::string page(std::string_view title, std::string_view body) {
    return join("<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n",
                "<meta name='viewport' content='width=device-width'><title>", escape(title), "</title>\n<style>", style,
                "</style></head><body><main>\n<h1>", escape(title), "</h1>\n", body, "</main></body></html>\n");
}

}  // namespace html
