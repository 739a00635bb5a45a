#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

// How accurate a circle of like-voting accounts is, judged without known labels by its jury, the other voters.

namespace crowdsage::detail::pooled::links {

/// How often a juror agrees with the circle, and with another juror, on the same items.
class JuryAgreement {
public:
    /// The shares of an item's jurors who agree with the circle, and of its pairs of jurors who agree.
    struct Shares {
        double with_circle = 0;
        double mutual = 0;
    };

    void add(Shares item) {
        with_circle_.add(item.with_circle);
        mutual_.add(item.mutual);
        gap_.add(item.mutual - item.with_circle);
    }

    /// Whether the circle misses the class that the jurors tend to on more than this share of items.
    [[nodiscard]] bool errs_more_than(double share, std::size_t classes) const {
        return with_circle_.count > 0 && with_circle_.mean() < expected(share, mutual_.mean(), classes);
    }
    /// Whether it misses any, with both rates moved so many standard errors in its favour.
    [[nodiscard]] bool errs(double standard_errors, std::size_t classes) const {
        return with_circle_.count > 0 &&
               with_circle_.bound(standard_errors) < expected(0, mutual_.bound(-standard_errors), classes);
    }
    /// Whether jurors agree with each other more than guessers would, by so many standard errors.
    [[nodiscard]] bool beats_chance(double standard_errors, std::size_t classes) const {
        return mutual_.count > 0 && mutual_.bound(-standard_errors) > 1 / static_cast<double>(classes);
    }
    /// Whether they agree less with the circle than with each other, by so many standard errors.
    [[nodiscard]] bool worse_than_jurors(double standard_errors) const {
        return gap_.sum > standard_errors * std::sqrt(gap_.squares);
    }

private:
    /// Of one value for each item.
    struct Moments {
        double count = 0;
        double sum = 0;
        double squares = 0;

        void add(double value) noexcept { *this = {count + 1, sum + value, squares + value * value}; }
        [[nodiscard]] double mean() const noexcept { return sum / count; }
        /// The mean plus so many standard errors. One more square keeps a few equal values from seeming certain.
        [[nodiscard]] double bound(double standard_errors) const {
            return mean() + standard_errors * std::sqrt(squares - sum * mean() + 1) / count;
        }
    };

    /// How often a juror would agree with a circle that errs on this share of items. With c the chance of a guess,
    /// independent voters of accuracies a and b agree at the rate c + (a - c)(b - c) / (1 - c), and the mutual rate
    /// gives the jurors' b.
    [[nodiscard]] static double expected(double share, double mutual, std::size_t classes) {
        const double guess = 1 / static_cast<double>(classes);
        const double skill = std::sqrt(std::max(mutual - guess, 0.0) / (1 - guess));  // (b - c) / (1 - c)
        return guess + (1 - share - guess) * skill;
    }

    Moments with_circle_;
    Moments mutual_;
    Moments gap_;
};

}  // namespace crowdsage::detail::pooled::links
