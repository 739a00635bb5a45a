#pragma once

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <crowdsage/core/math.hpp>
#include <crowdsage/inference/detail/pooled/model/calibration.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <map>
#include <optional>
#include <span>

// Fits the calibration to how often the leading class of a known item is right: "Known labels" in docs/model.md.
namespace crowdsage::detail::pooled {

/// A known item, scored without its label.
struct HeldOutItem {
    Lead lead;  ///< The lead of the item's likeliest class.
    ClassId truth{};
    bool right = false;
};

/// Fits the calibration to held-out items, weighted so that their classes are as common as among all items.
class CalibrationFit {
public:
    CalibrationFit(std::span<const HeldOutItem> held_out, const ScoringModel& model) {
        const Frequencies& frequencies = model.counts.frequencies;
        const auto count = static_cast<double>(held_out.size());
        std::map<ClassId, double> known;
        for (const HeldOutItem& item : held_out) {
            ++known[item.truth];
        }
        for (const auto& [lead, truth, right] : held_out) {
            const double due = count * frequencies.of(truth).items / frequencies.all.items;
            const double weight = fine(pool(due, known[truth], 1, model.parameters.shift_strength));
            covered_ += weight;
            if (lead.believed > 0) {
                // Leads are rounded, so that a search takes a time that does not grow with the held-out items.
                const auto step = [](double value) { return rounded<8>(std::min(value, 30.0)); };
                outcomes_[{step(lead.believed), step(lead.discounted)}] += Outcomes<>::of(right, weight);
            }
        }
        covered_ = std::min(covered_ / count, 1.0);
    }

    /// Sets the likeliest `sharpness` and `shared_error`. The first has a log-normal prior around its default, and the
    /// second an exponential one, so each further label moves them a little.
    void fit(const FixedParameters& fixed, PooledParameters& parameters) const {
        const double usual = PooledParameters().sharpness;
        // Returns the place of a function's minimum, or else the fixed place, and the value there.
        const auto search = [](const auto& function, std::optional<double> place, double low, double high) {
            return place ? std::pair(*place, function(*place))
                         : boost::math::tools::brent_find_minima(function, low, high, 16);
        };
        const auto best_error = [&](double sharpness, double unseen) {
            const ByLogOdds outcomes = at(sharpness);
            return search(
                [&](double error) {
                    double surprise = std::pow(std::log(sharpness / usual) / sharpness_spread, 2) / 2 +
                                      error / usual_shared_error - unseen * std::log(error + tiny);
                    for (const auto& [log_odds, each] : outcomes) {
                        const double odds = odds_against(log_odds, error);
                        surprise += each.total() * std::log1p(odds) - each.wrong * std::log(odds);
                    }
                    return surprise;
                },
                fixed.shared_error, 0, 1);
        };
        const double best =
            search([&](double value) { return best_error(value, 0).second; }, fixed.sharpness, 0.05, 5).first;
        parameters.sharpness = fixed.sharpness.value_or(usual * std::pow(best / usual, covered_));
        // A raised sharpness reaches log odds that few items have, so up to one mistake there is taken to be unseen.
        parameters.shared_error = best_error(parameters.sharpness, positive(1 - usual / parameters.sharpness)).first;
    }

    /// The least error at which the held-out items refute no threshold. A threshold is refuted if it is above the whole
    /// 95% interval for the precision of the items that reach it, and for that at every lower threshold too. The second
    /// condition is needed because leaving a wrong item out hides its mistakes, which puts it among the surest.
    [[nodiscard]] double least_error(double sharpness) const {
        const ByLogOdds outcomes = at(sharpness);
        Outcomes<> reaching;
        for (const auto& level : outcomes) {
            reaching += level.second;
        }
        double error = 0;
        double precision = tiny;  // The highest that the held-out items allow, at this level or below.
        for (const auto& [log_odds, here] : outcomes) {
            const auto right = static_cast<std::size_t>(std::lround(reaching.right));
            const auto wrong = static_cast<std::size_t>(std::lround(reaching.wrong));
            precision = wrong > 0 ? std::max(precision, clopper_pearson(right, right + wrong, 0.95).high) : 1;
            const double least = odds_against(log_odds, 0);
            error = std::clamp((1 / precision - 1 - least) / (1 - least + tiny), error, 1.0);
            reaching = reaching.without(here);
        }
        return error;
    }

private:
    using ByLogOdds = std::map<double, Outcomes<>>;

    [[nodiscard]] ByLogOdds at(double sharpness) const {
        ByLogOdds sums;
        for (const auto& [lead, outcomes] : outcomes_) {
            sums[lead.at(sharpness)] += outcomes;
        }
        return sums;
    }

    std::map<Lead, Outcomes<>> outcomes_;
    // The share of all items whose classes the held-out ones stand for. The sharpness moves that far.
    double covered_ = 0;
};

}  // namespace crowdsage::detail::pooled
