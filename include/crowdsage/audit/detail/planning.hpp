#pragma once

// Where the next round's labels tell most: "The draw" in docs/audit.md. A poor plan costs labels, and never makes a
// claim false.

#include <algorithm>
#include <cmath>
#include <crowdsage/audit/detail/bound.hpp>
#include <crowdsage/audit/detail/rounds.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage::detail::audit {

/// A frame for a round that aims at a precision.
struct Plan {
    std::size_t end = 0;
    std::size_t labels = 0;  ///< That it would show to have the precision.
    double success = 0;      ///< The chance that it does.
};

/// It borrows its arguments.
class Planner {
public:
    /// A model's probabilities are far off at their upper end, but their mean is not. So the share of wrong labels
    /// among the first x of all is taken to be `scale` x^2, where `scale` starts as the mean doubt and follows the
    /// audit.
    Planner(const Audit& audit, const Rounds& rounds, double precision, double confidence)
        : audit_(audit),
          rounds_(rounds),
          precision_(precision),
          risk_(risk_of_round(rounds.all.size() + 1, confidence)) {
        double doubt = 1;
        for (const ItemId item : std::span(rounds.order).first(rounds.labelled)) {
            doubt += 1 - audit.items[index(item)].probability;
        }
        exposure_ = errors_ * static_cast<double>(rounds.labelled + 1) / doubt;
        for (const auto& [item, chance] : audit.drawn) {
            if (const Verdict verdict = audit.items[index(item)].verdict;
                verdict != Verdict::none && rounds.position(item) < rounds.labelled) {
                errors_ += verdict != Verdict::right ? 1 : 0;
                exposure_ += 3 * square_share(rounds.position(item));
            }
        }
    }

    /// The frame with the highest merit(plan) for so many labels. Earlier frames are tried too, since rounds in one
    /// frame add up.
    [[nodiscard]] Plan best(std::size_t size, const auto& merit) const {
        std::vector<std::size_t> ends;
        for (std::size_t end = rounds_.labelled; end > size; end -= end / 20 + 1) {
            ends.push_back(end);
        }
        for (const Round& round : rounds_.all) {
            ends.push_back(round.end);
        }
        Plan found;
        for (const std::size_t end : ends) {
            if (const Plan plan = try_frame(size, end); merit(plan) > merit(found)) {
                found = plan;
            }
        }
        return found;
    }

private:
    [[nodiscard]] double square_share(std::size_t position) const {
        return std::pow(static_cast<double>(position) / static_cast<double>(rounds_.labelled), 2);
    }

    /// `scale` has a gamma distribution, so the wrong labels that the round finds are negative binomial.
    [[nodiscard]] Plan try_frame(std::size_t size, std::size_t end) const {
        const std::size_t available = rounds_.undrawn(0, end);
        if (available <= size) {
            return {};
        }
        const Pooled earlier(audit_, rounds_, rounds_.all.size(), end);
        const double chance =
            1 - (1 - earlier.chance) * (1 - static_cast<double>(size) / static_cast<double>(available));
        const std::size_t steps = steps_within(wrong_allowed(available - size, precision_), chance, risk_);
        const std::size_t found = earlier.displaced + earlier.failures.size();
        const double exposure = static_cast<double>(size) * square_share(end);
        return {end, available - size,
                steps > found
                    ? incomplete_beta(errors_, static_cast<double>(steps - found), exposure_ / (exposure_ + exposure))
                    : 0};
    }

    const Audit& audit_;
    const Rounds& rounds_;
    double precision_;
    double risk_;
    double errors_ = 3;  // With exposure_, the gamma distribution of `scale`.
    double exposure_ = 0;
};

/// How a round for counts divides its labels between the surer items and the rest.
struct Division {
    std::size_t end = 0;
    double share = 1;  ///< That of the surer ones.
};

/// Neyman's allocation: each part gets labels in proportion to its size times the root of its error rate. An item's is
/// taken to be its doubt and half of the mean doubt, since sure labels can be wrong too.
[[nodiscard]] inline Division divide_for_counts(const Audit& audit, const Rounds& rounds) {
    std::vector<double> doubts{0};  // Before each position.
    for (const ItemId item : rounds.order) {
        doubts.push_back(doubts.back() + 1 - audit.items[index(item)].probability);
    }
    const std::size_t items = rounds.order.size();
    const auto spread = [&](std::size_t begin, std::size_t end) {
        const auto size = static_cast<double>(end - begin);
        return std::sqrt(size *
                         (doubts[end] - doubts[begin] + size * (doubts.back() + 1) / static_cast<double>(2 * items)));
    };
    Division best{items};
    double least = spread(0, items);
    for (std::size_t tenth = 5; tenth < 10; ++tenth) {
        const std::size_t end = items * tenth / 10;
        if (const double sum = spread(0, end) + spread(end, items); sum < least) {
            least = sum;
            best = {end, spread(0, end) / sum};
        }
    }
    return best;
}

}  // namespace crowdsage::detail::audit
