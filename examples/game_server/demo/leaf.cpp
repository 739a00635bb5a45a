#include "game_server/demo/leaf.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "support/text/messages.hpp"

namespace game {
namespace {

/// A blade stands upright. A place on it is how far along it lies, from 0 at the stalk to 1 at the tip, and how far
/// across, from -1 to 1.
class Blade {
public:
    static constexpr double length = 280;

    Blade(const LeafKind& kind, double girth, double bend) : kind_(kind), girth_(girth), bend_(bend) {}

    /// `beyond` moves it outwards, in pixels.
    [[nodiscard]] std::string at(double along, double across, double beyond = 0) const {
        const double x = across * (girth_ * half_width(along) + beyond) + bend_ * std::sin(std::numbers::pi * along);
        return support::join(support::fixed(x, 1), ",", support::fixed(length * (0.42 - along), 1), " ");
    }

    [[nodiscard]] std::string edge() const {
        constexpr int steps = 144;
        std::string points;
        for (int step = -steps; step <= steps; ++step) {
            const int place = steps - std::abs(step);
            const double tooth = 1.8 * (place % 6);
            const double scallop = 10 * std::abs(std::sin(std::numbers::pi * place / 16));
            const double along = place / double{steps};
            const double room = std::min(1.0, half_width(along) / 25);
            points += at(along, step < 0 ? -1 : 1, room * std::array{0.0, tooth, scallop}.at(kind_.margin));
        }
        return points;
    }

    [[nodiscard]] std::string veins(int pairs) const {
        std::string path = "M" + at(0, 0);
        for (int step = 1; step < 20; ++step) {
            path += at(step / 20.0, 0);
        }
        for (int pair = 0; pair < pairs; ++pair) {
            const double along = 0.04 + 0.76 * (pair + 0.3) / pairs;
            for (const double side : {-1, 1}) {
                path +=
                    support::join("M", at(along, 0), "Q", at(along + 0.04, 0.5 * side), at(along + 0.12, 0.85 * side));
            }
        }
        return path;
    }

private:
    [[nodiscard]] double half_width(double along) const {
        const auto arch = [&](double widest, double fullness) {
            const double skewed = std::pow(along, std::log(0.5) / std::log(widest));
            return std::pow(std::max(std::sin(std::numbers::pi * skewed), 0.0), fullness);
        };
        const double lobes = 0.72 - 0.28 * std::cos(7 * std::numbers::pi * along);
        const double diamond = 1 - std::abs(2 * along - 1);
        return std::array{76 * arch(0.4, 0.9),          34 * arch(0.45, 0.9), 108 * arch(0.16, 0.85),
                          92 * arch(0.55, 0.6) * lobes, 72 * arch(0.78, 0.8), 96 * diamond}
            .at(kind_.outline);
    }

    LeafKind kind_;
    double girth_;
    double bend_;
};

}  // namespace

std::string draw_leaf(const LeafKind& kind, crowdsage::Random& random) {
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    const auto whole = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
    const double girth = between(0.88, 1.12);
    const Blade blade(kind, girth, between(-14, 14));
    const int hue = whole(62, 135);
    const auto green = [hue](int light) { return support::join("hsl(", hue, ",45%,", light, "%)"); };

    std::string svg =
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="-200 -200 400 400" width="800" height="800">)";
    const auto add = [&](const auto&... parts) { svg += support::join(parts...); };
    add("<rect x='-200' y='-200' width='400' height='400' fill='hsl(", whole(25, 60), ",30%,92%)'/>");
    add("<g stroke-linecap='round' stroke-linejoin='round' transform='rotate(", whole(-40, 40));
    add(") scale(", support::fixed(between(0.85, 1.05), 2), ")'>");
    add("<path d='M", blade.at(0.02, 0), "q0,20 ", whole(-14, 14), ",");
    add(whole(30, 62), "' fill='none' stroke-width='6' stroke='", green(26), "'/>");
    add("<polygon points='", blade.edge(), "' fill='", green(whole(31, 41)), "' stroke='", green(20), "'/>");
    add("<path d='", blade.veins(kind.many_veins ? whole(9, 11) : whole(3, 5)),
        "' fill='none' stroke-width='2' stroke='", green(70), "'/>");
    for (int spots = whole(-3, 5); spots > 0; --spots) {
        const double along = between(0.2, 0.8);
        add("<path d='M", blade.at(along, between(-0.7, 0.7)), "h1' stroke='#6b4a22' opacity='.6' stroke-width='");
        add(whole(5, 13), "'/>");
    }
    return svg + "</g></svg>\n";
}

}  // namespace game
