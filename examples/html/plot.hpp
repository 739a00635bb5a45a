#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Plots of shares from 0 to 1, as SVG that stands alone or goes into HTML.
namespace html {

struct Point {
    double x;
    double y;
};

/// Points whose y is NaN are left out.
struct Series {
    std::string name;
    std::vector<Point> points{};
};

struct Captions {
    std::string title;
    std::string x;
    std::string y;
};

[[nodiscard]] std::string line_plot(const Captions& captions, const std::vector<Series>& series);

/// A point's x is the position of its group.
[[nodiscard]] std::string bar_plot(const Captions& captions, std::span<const std::string_view> groups,
                                   const std::vector<Series>& series);

}  // namespace html
