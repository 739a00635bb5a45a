#pragma once

// Where the next round's labels tell most: "The draw" in docs/model.md. A poor plan costs labels, and never makes a
// claim false.

#include <algorithm>
#include <cmath>
#include <crowdsage/audit/detail/bound.hpp>
#include <crowdsage/audit/detail/rounds.hpp>
#include <cstddef>
#include <vector>

namespace crowdsage::detail::audit {

/// A round that aims at a precision.
struct Plan {
    std::size_t size = 0;    ///< The items to draw.
    std::size_t end = 0;     ///< The position after the frame's last.
    std::size_t labels = 0;  ///< How many labels the round would show to have the precision.
    double success = 0;      ///< The chance that the round shows that.
};

/// Plans the round after some borrowed ones, which have shown the precision for `claimed` labels.
class Planner {
public:
    /// A model's probabilities are far off at their upper end, but their mean is not. So the share of wrong labels
    /// among the first x of all is taken to be `scale` x^2. `scale` starts as the mean doubt and follows the audit.
    Planner(const Rounds& rounds, double precision, double confidence, std::size_t claimed)
        : rounds_(rounds),
          precision_(precision),
          risk_(risk_of_round(rounds.all.size() + 1, confidence)),
          claimed_(claimed) {
        double doubt = 1;
        for (std::size_t position = 0; position < rounds.labelled; ++position) {
            doubt += 1 - rounds.item_at(position).probability;
        }
        exposure_ = errors_ * static_cast<double>(rounds.labelled + 1) / doubt;
        for (const auto& [item, chance] : rounds.audit.drawn) {
            if (const Verdict verdict = rounds.audit.items[index(item)].verdict;
                verdict != Verdict::none && rounds.position(item) < rounds.labelled) {
                errors_ += verdict != Verdict::right ? 1 : 0;
                exposure_ += 3 * square_share(rounds.position(item));
            }
        }
        for (std::size_t end = rounds.labelled; end > 0; end -= end / 20 + 1) {
            add_frame(end);
        }
        for (const Round& round : rounds.all) {
            add_frame(round.end);  // Rounds in one frame add up.
        }
    }

    /// The smallest round, of a round size, that is likelier than not to add a quarter to the claim, and more labels
    /// than it takes. The plan is empty if there is no such round.
    [[nodiscard]] Plan advise() const {
        constexpr double likely = 0.6;
        for (std::size_t size = 25; size < rounds_.labelled / 2; size += 25 * (size / 200 + 1)) {
            const std::size_t wanted = claimed_ + std::max(claimed_ / 4, size);
            const auto labels = [&](const Plan& plan) {
                return plan.success >= likely && plan.labels >= wanted ? plan.labels : 0;
            };
            if (const Plan plan = best(size, labels); plan.labels > 0) {
                return plan;
            }
        }
        return {};
    }

    /// The end of the frame that adds most to the claim, on average. A round that is too small to add anything is drawn
    /// where a larger one would be, so that the next can add to it.
    [[nodiscard]] std::size_t frame_end(std::size_t size) const {
        const auto claimed = static_cast<double>(claimed_);
        const auto gain = [&](const Plan& plan) { return plan.success * (static_cast<double>(plan.labels) - claimed); };
        for (size = std::max<std::size_t>(size, 1); size < rounds_.labelled; size *= 2) {
            if (const Plan plan = best(size, gain); plan.labels > 0) {
                return plan.end;
            }
            if (claimed > 0) {
                break;  // Spread thinly, the round takes least from what is claimed.
            }
        }
        return rounds_.labelled;
    }

private:
    /// A frame that the round could have, and what the earlier rounds have found in it.
    struct Frame {
        std::size_t end;
        std::size_t available;
        double earlier_chance;
        std::size_t found;
    };

    void add_frame(std::size_t end) {
        const PooledDraw earlier(rounds_, rounds_.all.size(), end);
        frames_.push_back({end, rounds_.undrawn(0, end), earlier.chance, earlier.displaced + earlier.failures.size()});
    }

    /// The frame with the highest merit(plan) for a size.
    [[nodiscard]] Plan best(std::size_t size, const auto& merit) const {
        Plan found;
        for (const Frame& frame : frames_) {
            if (const Plan plan = try_frame(size, frame); merit(plan) > merit(found)) {
                found = plan;
            }
        }
        return found;
    }

    [[nodiscard]] double square_share(std::size_t position) const {
        return std::pow(static_cast<double>(position) / static_cast<double>(rounds_.labelled), 2);
    }

    /// `scale` has a gamma distribution, so the wrong labels that the round finds are negative binomial.
    [[nodiscard]] Plan try_frame(std::size_t size, const Frame& frame) const {
        const auto [end, available, earlier_chance, found] = frame;
        if (available <= size) {
            return {};
        }
        const double chance =
            1 - (1 - earlier_chance) * (1 - static_cast<double>(size) / static_cast<double>(available));
        const std::size_t steps = steps_within(wrong_allowed(available - size, precision_), chance, risk_);
        const double exposure = static_cast<double>(size) * square_share(end);
        const double x = exposure_ / (exposure_ + exposure);
        const double success = steps > found ? incomplete_beta(errors_, static_cast<double>(steps - found), x) : 0;
        return {size, end, available - size, success};
    }

    const Rounds& rounds_;
    double precision_;
    double risk_;
    std::size_t claimed_;
    double errors_ = 3;  // With exposure_, the gamma distribution of `scale`.
    double exposure_ = 0;
    std::vector<Frame> frames_;
};

/// How a round for counts divides its labels between the surer items and the rest.
struct Allocation {
    std::size_t end = 0;
    double share = 1;  ///< The surer items' share of the labels.
};

/// Neyman's allocation: each part gets labels in proportion to its size times the root of its error rate. An item's
/// rate is taken to be its doubt plus half of the mean doubt, since sure labels can be wrong too.
[[nodiscard]] inline Allocation allocate_for_counts(const Rounds& rounds) {
    std::vector<double> doubts{0};  // Before each position.
    for (const ItemId item : rounds.order) {
        doubts.push_back(doubts.back() + 1 - rounds.audit.items[index(item)].probability);
    }
    const std::size_t items = rounds.order.size();
    const auto spread = [&](std::size_t begin, std::size_t end) {
        const auto size = static_cast<double>(end - begin);
        return std::sqrt(size *
                         (doubts[end] - doubts[begin] + size * (doubts.back() + 1) / static_cast<double>(2 * items)));
    };
    Allocation best{items};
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
