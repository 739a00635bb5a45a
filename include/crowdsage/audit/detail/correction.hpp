#pragma once

// Corrects counts by an audit: "The counts" in docs/model.md.
//
// A taxon's count is its labelled items, less those that are not of it, plus those of it that are labelled otherwise.
// The model says how many of each to expect. The audit scales that for all taxa, and then for each one, as far as taxa
// are seen to differ.

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/core/math.hpp>
#include <cstddef>
#include <ranges>
#include <span>
#include <vector>

namespace crowdsage::detail::audit {

/// What some items add up to for one taxon.
struct Mass {
    double labelled = 0;  ///< The items whose label lies in the taxon.
    double inside = 0;    ///< The taxon's probability, over the labelled items.
    double all = 0;       ///< The taxon's probability, over all items.
};

/// One taxon in one stratum.
struct Cell {
    double known = 0;
    double room = 0;     ///< The stratum's items without an expert's class.
    Mass open{};         ///< The items without an expert's class.
    Mass sample{};       ///< The drawn items with an expert's class.
    double extra = 0;    ///< The sampled items that are labelled as the taxon, and are not of it.
    double missing = 0;  ///< The sampled items that are of the taxon, and labelled otherwise.
    /// The shares of all items that the drawn ones without a class stand for: those labelled as it, and those with it
    /// as runner-up.
    double blank_inside = 0;
    double blank_beside = 0;
};

/// A drawn item's label, or a group above that.
struct Trial {
    double doubt;
    double weight;
    bool wrong;
};

/// A label is wrong with the probability slope * doubt + floor.
struct ErrorRate {
    double slope = 1;
    double floor = 0.02;

    /// Fits by EM, from the defaults as priors that are worth one error and half of one.
    [[nodiscard]] static ErrorRate of(std::span<const Trial> trials) {
        ErrorRate rate;
        for (int round = 0; round < 100; ++round) {
            std::array errors{1.0, 0.5};
            std::array exposures{1.0, 0.5 / ErrorRate().floor};
            for (const auto& [doubt, weight, wrong] : trials) {
                const double foreseen = rate.slope * doubt / (rate.slope * doubt + rate.floor);
                errors[0] += wrong ? weight * foreseen : 0;
                errors[1] += wrong ? weight * (1 - foreseen) : 0;
                exposures = {exposures[0] + weight * doubt, exposures[1] + weight};
            }
            rate = {errors[0] / exposures[0], errors[1] / exposures[1]};
        }
        return rate;
    }
};

/// One kind of mistake in one cell.
struct Mistakes {
    double seen;
    double expected;  ///< In the sample.
    double at_stake;  ///< Expected among the open items.
};

/// A number of mistakes among the open items, with the ends of its 95% interval.
struct Forecast {
    double mean = 0;
    double low = 0;
    double high = 0;

    /// Takes the number to be negative binomial.
    [[nodiscard]] static Forecast of(double mean, double variance) {
        if (mean < 1e-3) {
            return {mean, 0, 0};
        }
        const double p = std::min(mean / variance, 0.999);
        const auto quantile = [&](double share) {
            const auto counts = std::views::iota(0LL, std::llround(mean + 7 * std::sqrt(variance)) + 1);
            const auto is_below = [&](long long count) {
                return incomplete_beta(mean * p / (1 - p), static_cast<double>(count + 1), p) < share;
            };
            return static_cast<double>(std::ranges::partition_point(counts, is_below) - counts.begin());
        };
        return {mean, std::min(quantile(0.025), mean), std::max(quantile(0.975), mean)};
    }
};

/// Each cell makes f times the expected mistakes, where f ~ Gamma(shape, shape). A small shape means that cells differ.
/// Few mistakes say little of it, so the forecasts are averaged over shapes by their likelihoods.
[[nodiscard]] inline std::vector<Forecast> forecast(std::span<const Mistakes> cells) {
    constexpr std::array shapes{0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0};
    std::array<double, shapes.size()> weights{};
    double errors = 1;
    for (const auto& [seen, expected, at_stake] : cells) {
        errors += seen;
        for (std::size_t at = 0; at < shapes.size(); ++at) {
            const double shape = shapes[at];
            weights[at] += shape * std::log(shape) - (shape + seen) * std::log(shape + expected) +
                           (seen > 0 ? log_gamma(shape + seen) - log_gamma(shape) : 0);
        }
    }
    const double most = std::ranges::max(weights);
    double total = 0;
    std::ranges::for_each(weights, [&](double& weight) { total += weight = std::exp(weight - most); });
    std::vector<Forecast> forecasts;
    for (const auto& [seen, expected, at_stake] : cells) {
        double mean = 0;
        double square = 0;
        for (std::size_t at = 0; at < shapes.size(); ++at) {
            const double evidence = shapes[at] + seen;
            const double each = at_stake * evidence / (shapes[at] + expected);
            // Chance alone, the doubt about f, and that about the rate of all cells.
            const double variance = each + each * each * (1 / evidence + std::pow(shapes[at] / evidence, 2) / errors);
            mean += weights[at] / total * each;
            square += weights[at] / total * (variance + each * each);
        }
        forecasts.push_back(Forecast::of(mean, square - mean * mean));
    }
    return forecasts;
}

/// The counts among the open items, for cells of one rank. `sampled` is the sample's size over their number.
[[nodiscard]] inline std::vector<Forecast> correct(std::span<const Cell> cells, std::span<const Trial> trials,
                                                   double sampled) {
    constexpr double unforeseen = 0.1;  // The share of mistakes that can hide any taxon, however unlikely it seems.
    const auto [slope, floor] = ErrorRate::of(trials);
    std::vector<Mistakes> extra;
    std::vector<Mistakes> missing;
    double usual = 0;
    for (const Cell& cell : cells) {
        const auto doubted = [&, slope = slope, floor = floor](const Mass& mass) {
            return std::min(slope * (mass.labelled - mass.inside) + floor * mass.labelled, mass.labelled);
        };
        const double hidden = floor * cell.open.labelled;
        extra.push_back({cell.extra, doubted(cell.sample), doubted(cell.open)});
        missing.push_back({cell.missing, slope * (cell.sample.all - cell.sample.inside) + sampled * hidden,
                           slope * (cell.open.all - cell.open.inside) + hidden});
        usual += missing.back().at_stake / static_cast<double>(cells.size());
    }
    for (Mistakes& each : missing) {
        each.expected = std::lerp(std::max(each.expected, 0.0), sampled * usual, unforeseen);
        each.at_stake = std::lerp(std::max(each.at_stake, 0.0), usual, unforeseen);
    }
    const std::vector<Forecast> less = forecast(extra);
    std::vector<Forecast> counts = forecast(missing);
    // Mistakes can come in clumps, such as a species that one site always takes for another. A sample usually misses a
    // clump of 0.6 times what a drawn item stands for, so every interval allows for one, up to a twentieth of all
    // mistakes.
    const double clump = std::min(0.6 / sampled, usual * static_cast<double>(cells.size()) / 20);
    for (std::size_t at = 0; at < cells.size(); ++at) {
        // The two intervals are joined by Zou and Donner's method.
        const double labelled = cells[at].open.labelled;
        const Forecast more = counts[at];
        const double lost = std::min(less[at].mean, labelled);
        const double count = labelled - lost + more.mean;
        counts[at] = {
            count,
            std::max(count - std::hypot(std::min(less[at].high, labelled) - lost, more.mean - more.low, clump), 0.0),
            count + std::hypot(lost - std::min(less[at].low, lost), more.high - more.mean, clump)};
    }
    return counts;
}

}  // namespace crowdsage::detail::audit
