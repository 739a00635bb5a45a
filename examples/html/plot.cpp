#include "html/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include "html/page.hpp"
#include "support/text/messages.hpp"

namespace html {
namespace {

using support::fixed;
using support::join;

// Okabe and Ito's colours, which stay distinct with colour blindness.
constexpr std::array colours{"#777777", "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#0072b2"};
constexpr double left = 62;
constexpr double right = 620;
constexpr double top = 62;
constexpr double bottom = 310;

/// A range with round ends, and the pixels that it maps to.
struct Axis {
    double low;
    double step;
    int steps;
    double from;
    double to;

    [[nodiscard]] double tick(int number) const { return low + number * step; }
    [[nodiscard]] double operator()(double value) const { return from + (to - from) * (value - low) / (steps * step); }
    [[nodiscard]] std::string label(int number, double unit = 1) const {
        return fixed(tick(number) * unit, std::max(0, static_cast<int>(std::ceil(-std::log10(step * unit) - 1e-9))));
    }
};

Axis axis_over(const std::vector<Series>& series, double Point::*value, double from, double to) {
    double low = std::numeric_limits<double>::max();
    double high = 0;
    for (const Series& each : series) {
        for (const Point& point : each.points) {
            low = std::isnan(point.y) ? low : std::min(low, point.*value);
            high = std::isnan(point.y) ? high : std::max(high, point.*value);
        }
    }
    if (low >= high) {
        low = 0;
        high = std::max(high, 1.0);
    }
    const double least = (high - low) / 7;
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double step = power * (least <= 2 * power ? 2 : (least <= 5 * power ? 5 : 10));
    low = step * std::floor(low / step + 1e-9);
    return {low, step, static_cast<int>(std::ceil((high - low) / step - 1e-9)), from, to};
}

std::string text(double x, double y, std::string_view content, std::string_view attributes = "text-anchor='middle'") {
    return join("<text x='", fixed(x, 0), "' y='", fixed(y, 0), "' ", attributes, ">", escape(content), "</text>\n");
}

std::string box(double x, double y, double width, double height, std::string_view colour) {
    return join("<rect x='", fixed(x, 1), "' y='", fixed(y, 1), "' width='", fixed(width, 1), "' height='",
                fixed(height, 1), "' fill='", colour, "'/>\n");
}

/// Everything but the data and the ticks along x.
std::string frame(const Captions& captions, const std::vector<Series>& series, const Axis& y) {
    std::string svg = join(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 644 356' width='644' role='img' "
        "font-family='sans-serif' font-size='12'>\n<title>",
        escape(captions.title), "</title>\n", box(0, 0, 644, 356, "white"),
        text(left, 20, captions.title, "font-size='14' font-weight='bold'"), text((left + right) / 2, 348, captions.x),
        text(-(top + bottom) / 2, 16, captions.y, "text-anchor='middle' transform='rotate(-90)'"));
    for (int tick = 0; tick <= y.steps; ++tick) {
        svg += box(left, y(y.tick(tick)), right - left, 1, "#dddddd");
        svg += text(left - 6, y(y.tick(tick)) + 4, y.label(tick, 100) + "%", "text-anchor='end'");
    }
    double x = left;
    for (std::size_t i = 0; i < series.size(); ++i) {
        svg += box(x, 33, 10, 10, colours[i % colours.size()]) + text(x + 14, 42, series[i].name, "");
        x += 30 + 6.4 * static_cast<double>(series[i].name.size());
    }
    return svg;
}

}  // namespace

std::string line_plot(const Captions& captions, const std::vector<Series>& series) {
    const Axis x = axis_over(series, &Point::x, left, right);
    const Axis y = axis_over(series, &Point::y, bottom, top);
    std::string svg = frame(captions, series, y);
    for (int tick = 0; tick <= x.steps; ++tick) {
        svg += text(x(x.tick(tick)), bottom + 18, x.label(tick));
    }
    for (std::size_t i = 0; i < series.size(); ++i) {
        svg += join("<polyline fill='none' stroke-width='2' stroke='", colours[i % colours.size()], "' points='");
        for (const Point& point : series[i].points) {
            svg += std::isnan(point.y) ? "" : join(fixed(x(point.x), 1), ",", fixed(y(point.y), 1), " ");
        }
        svg += "'/>\n";
    }
    return svg + "</svg>\n";
}

std::string bar_plot(const Captions& captions, std::span<const std::string_view> groups,
                     const std::vector<Series>& series) {
    const Axis y{0, 0.2, 5, bottom, top};
    std::string svg = frame(captions, series, y);
    const double span = (right - left) / static_cast<double>(groups.size());
    const double width = span / static_cast<double>(series.size() + 1);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        svg += text(left + span * (static_cast<double>(group) + 0.5), bottom + 18, groups[group]);
    }
    for (std::size_t i = 0; i < series.size(); ++i) {
        for (const Point& point : series[i].points) {
            if (!std::isnan(point.y)) {
                const double x = left + span * point.x + width * (static_cast<double>(i) + 0.5);
                svg += box(x, y(point.y), width - 2, bottom - y(point.y), colours[i % colours.size()]);
                svg += text(x + width / 2 - 1, y(point.y) - 4, fixed(100 * point.y, 1),
                            "text-anchor='middle' font-size='10'");
            }
        }
    }
    return svg + "</svg>\n";
}

}  // namespace html
