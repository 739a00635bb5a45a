#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model/scorer.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstdint>

// Fits the parameters to the probability of each item's votes given all other items: "Fitting" in docs/model.md.
namespace crowdsage::detail::pooled {

/// How the log probability of the evidence changes with a parameter lower and higher, as a parabola.
struct Parabola {
    double lower = 0;
    double higher = 0;

    /// `log_probability` takes a value of the parameter. It is last called with the value as it is.
    template <class LogProbability>
    [[nodiscard]] static Parabola around(double value, double weight, const LogProbability& log_probability) {
        const double lower = log_probability(value * std::exp(-tune_step));
        const double higher = log_probability(value * std::exp(tune_step));
        const double here = log_probability(value);
        return {weight * (lower - here), weight * (higher - here)};
    }

    /// One step of Newton's method in the parameter's logarithm, whose prior is normal around that of `usual`.
    [[nodiscard]] double step(double value, double usual, double most_up = longest_rise) const {
        const double precision = 1 / (parameter_spread * parameter_spread);
        const double slope = (higher - lower) / (2 * tune_step) - precision * std::log(value / usual);
        const double curvature = positive(-lower - higher) / (tune_step * tune_step) + precision;
        return value * std::exp(std::clamp(slope / curvature, -longest_step, most_up));
    }
};

/// Estimates a strength from how well records on the other items predict answers. With an answer's surprise e, and the
/// record's n answers and summed surprise d, the ratio of e d to e^2 n estimates 1 / strength. The ratio is 0 if
/// records differ only by chance.
struct StrengthEstimate {
    double votes = 0;
    double squares = 0;
    double products = 0;

    void add(double weight, double right, const Outcomes<>& record, double expected) noexcept {
        const double surprise = right - expected;
        const double scale = weight / (record.total() + assumed_votes);
        votes += scale * record.total();
        squares += scale * record.total() * surprise * surprise;
        products += scale * surprise * (record.right - record.total() * expected);
    }

    /// The estimate, but never less than `usual`: voters whom the same items mislead predict each other too.
    [[nodiscard]] double strength(double usual) const noexcept {
        return std::clamp(1 / pool(votes * positive(products) / (squares + tiny), votes, 1 / usual, strength_votes),
                          usual, 1e6);
    }
};

/// What the items of one pass say of the parameters.
struct Tuning {
    Parabola temperature;
    Parabola floor;
    Parabola repeat;
    StrengthEstimate annotators;
    StrengthEstimate skills;

    /// How many items one stands for in the sample; 0 if it is left out. Its scores decide, so that its name does not.
    template <class Scalar>
    [[nodiscard]] static double weight_of(const DistributionView<Scalar>& scores, const Totals& crowd) noexcept {
        const double weight = scores.listed().size() > 1 ? std::max(crowd.votes / tuning_votes, 1.0) : 1;
        std::uint64_t hash = 0;
        for (const auto& entry : scores.listed()) {
            hash += std::bit_cast<std::uint32_t>(static_cast<float>(entry.probability));
        }
        return weight * static_cast<double>(hash * 0x9e3779b97f4a7c15ULL >> 32U) < 0x1p32 ? weight : 0;
    }

    /// The terms of an item that has just been scored. `item` is still the contribution that the counts hold. Until
    /// there are counts `by_class`, that follows the first guess, which weighs all annotators alike.
    [[nodiscard]] static Tuning of(Scorer& scorer, const Contribution& item, PooledParameters tried, double weight,
                                   bool by_class) {
        Tuning found;
        const double average = accuracy_of(scorer.others().counts().totals.classes);
        for (const VoteRecord& vote : item.votes.first(item.facts.cross_checked ? item.votes.size() : 0)) {
            const OtherItems::Annotator own(scorer.others(), vote.annotator);
            const Outcomes<>& all = own.totals.classes;
            const double looks = vote.taxon.is_class() && !vote.exposed ? weight * vote.weight * vote.fresh : 0;
            found.annotators.add(by_class ? 0 : looks, vote.right, all, average);
            for (std::size_t slot = 0; by_class && slot < item.labels.size(); ++slot) {
                if (const double belief = coarse(item.shares[slot].belief); belief > 0) {
                    found.skills.add(looks * belief, item.labels[slot] == vote.taxon.label() ? 1 : 0,
                                     convert<double>(own.answers(slot)),
                                     pool(all.right, all.total(), average, assumed_votes));
                }
            }
        }
        if (item.votes.size() > 1) {
            found.repeat = Parabola::around(tried.repeat_odds, weight, [&](double value) {
                return scorer.log_evidence_by_urn(value, item.facts.known);
            });
        }
        if (item.facts.best != no_class) {
            found.temperature = Parabola::around(tried.temperature, weight, [&](double value) {
                tried.temperature = value;
                return scorer.log_evidence_by_prior(tried, item.facts.known);
            });
            found.floor = Parabola::around(tried.classifier_floor, weight, [&](double value) {
                tried.classifier_floor = value;
                return scorer.log_evidence_by_prior(tried, item.facts.known);
            });
        }
        return found;
    }

    /// Where a search starts that follows an earlier fit.
    [[nodiscard]] static PooledParameters start_from(const PooledParameters& earlier) noexcept {
        return {.temperature = within(temperatures, earlier.temperature),
                .repeat_odds = within(repeat_range, earlier.repeat_odds)};
    }

    /// The parameters after a step. `crowd` has the votes of all annotators.
    [[nodiscard]] PooledParameters applied_to(PooledParameters now, const Totals& crowd) const {
        const PooledParameters usual;
        now.temperature = within(temperatures, temperature.step(now.temperature, usual.temperature));
        now.repeat_odds = within(repeat_range, repeat.step(now.repeat_odds, usual.repeat_odds));
        now.annotator_strength =
            annotators.votes > 0 ? annotators.strength(usual.annotator_strength) : now.annotator_strength;
        now.skill_strength = skills.strength(usual.skill_strength);
        if (now.classifier_floor < unrelated_floor) {
            now.classifier_floor = std::clamp(floor.step(now.classifier_floor, usual.classifier_floor, longest_step),
                                              usual.classifier_floor, bare_floor);
        }
        now.accept_odds = std::min(odds_of(echo_rate(crowd, Prompt::shown, usual)), 100.0);
        return now;
    }

private:
    [[nodiscard]] static double within(std::array<double, 2> range, double value) noexcept {
        return std::clamp(value, range[0], range[1]);
    }
};

}  // namespace crowdsage::detail::pooled
