#pragma once

// How accurate a circle of like-voting accounts is, judged without known labels by its witnesses, the other voters.

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace crowdsage::detail::pooled::links {

/// How often a witness agrees with the circle, and with another witness, on the same items.
class Agreement {
public:
    /// The shares of an item's witnesses who agree with the circle, and of its pairs of witnesses who agree.
    struct Shares {
        double with_circle = 0;
        double mutual = 0;
    };

    void add(Shares item) {
        ++items_;
        with_circle_ += item.with_circle;
        mutual_ += item.mutual;
        squares_ += (item.mutual - item.with_circle) * (item.mutual - item.with_circle);
    }

    /// Whether the circle misses the class that the witnesses tend to on more than this share of items. With c the
    /// chance of a guess, independent voters of accuracies a and b agree at the rate c + (a - c)(b - c) / (1 - c). The
    /// mutual rate gives the witnesses' b, and so the rate that a circle with a = 1 - share would have.
    [[nodiscard]] bool errs_more_than(double share, std::size_t classes) const {
        if (items_ == 0) {
            return false;
        }
        const double guess = 1 / static_cast<double>(classes);
        const double skill = std::sqrt(std::max(mutual_ / items_ - guess, 0.0) / (1 - guess));  // (b - c) / (1 - c)
        return with_circle_ / items_ < guess + (1 - share - guess) * skill;
    }

    /// Whether witnesses agree less with the circle than with each other, by more than so many standard errors.
    [[nodiscard]] bool worse_than_witnesses(double standard_errors) const {
        return mutual_ - with_circle_ > standard_errors * std::sqrt(squares_);
    }

private:
    double items_ = 0;
    double with_circle_ = 0;  // Sums over items.
    double mutual_ = 0;
    double squares_ = 0;  // Of the differences between the two.
};

}  // namespace crowdsage::detail::pooled::links
