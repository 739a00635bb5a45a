#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/ids.hpp>
#include <cstddef>

// The counts that the pooled model's formulas take.

namespace crowdsage::detail {

/// max(value, 0) without a branch, which rounding around 0 would make unpredictable.
template <std::floating_point Real>
[[nodiscard]] Real positive(Real value) noexcept {
    return (value + std::abs(value)) / 2;
}

/// Figures for the whole crowd.
struct Overall {
    double trained_accuracy = 2. / 3;    // Of votes on classes that the voter has had in quizzes.
    double untrained_accuracy = 2. / 3;  // Of all other votes.
    double first_accuracy = 2. / 3;      // Of votes, by the first guess.
    double first_floor = 0.001;          // The classifier_floor of the first guess.
    double votes = 0;
    double errors = 0;  // Wrong votes by the first guess, and wrong quiz answers.
    double quiz_answers = 0;
    double informed_items = 0;  // Those with votes or a known label.
    double cold_answers = 0;    // The votes and quiz answers of the last fit that started afresh.
    double sureness_mean = 0;
    double sureness_scale = 0;  // One over the standard deviation.

    /// How often a class is named: half by its share of the votes, half evenly.
    [[nodiscard]] double base_rate(double class_votes, std::size_t classes) const noexcept {
        const auto size = static_cast<double>(classes);
        return (std::max(class_votes, 0.0) + 1 + votes / size) / (2 * votes + size);
    }

    [[nodiscard]] double other_classes(double class_votes, std::size_t classes) const noexcept {
        return std::max(1 - base_rate(class_votes, classes), 1e-6);
    }

    [[nodiscard]] static double sureness(double top_probability) { return -std::log(1.001 - top_probability); }

    /// How sure the classifier is of an item, in standard deviations.
    [[nodiscard]] double ease(double item_sureness) const noexcept {
        return std::clamp((item_sureness - sureness_mean) * sureness_scale, -3.0, 3.0);
    }
};

/// The crowd's answers to one class's items and quiz questions, by the first guess.
struct ClassAnswers {
    double right = 0;
    double wrong = 0;
    double expected = 0;       // How many would be right if it were an average class.
    double other_classes = 1;  // The base rate of all other classes.

    /// Without an item that the first guess gives to this class with probability `guess`.
    [[nodiscard]] ClassAnswers without(double guess, double for_class, double all,
                                       const Overall& overall) const noexcept {
        return {positive(right - guess * for_class), positive(wrong - guess * (all - for_class)),
                positive(expected - guess * all * overall.first_accuracy), other_classes};
    }
};

/// How many items one class has.
template <class Real>
struct ClassItems {
    Real items = 0;      // Its expected number of items.
    Real found = 0;      // The same among items with a classifier,
    Real predicted = 0;  // and what the classifier alone expects there.

    [[nodiscard]] ClassItems without(Real belief, Real tempered, bool classified) const noexcept {
        return {positive(items - belief), positive(found - (classified ? belief : 0)),
                positive(predicted - (classified ? tempered : 0))};
    }
};

/// The crowd's counts for one class.
struct ClassCounts {
    double votes = 0;  // Votes that name it.
    ClassAnswers answers;
    ClassItems<double> items;
};

template <class Real>
struct Score {
    Real right = 0;
    Real wrong = 0;

    void add(bool is_right, Real weight) noexcept { (is_right ? right : wrong) += weight; }
    [[nodiscard]] Real total() const noexcept { return right + wrong; }
    void operator+=(const Score& other) noexcept {
        right += other.right;
        wrong += other.wrong;
    }
    [[nodiscard]] Score operator-(const Score& part) const noexcept {
        return {positive(right - part.right), positive(wrong - part.wrong)};
    }
};

/// An annotator's record over all classes.
struct AnnotatorCounts {
    Score<double> trained;
    Score<double> untrained;
    Score<double> quizzes;
};

/// What is known of one vote, whatever the true class.
struct VoteCounts {
    AnnotatorCounts annotator;
    ClassId label{};
    float weight = 1;
    double base = 0;   // Overall::base_rate of its label.
    double keep = 1;   // The probability that the annotator looks at items.
    double noise = 0;  // The probability that they do not, and give this answer.
};

/// What is known of one vote for one candidate class.
template <class Real>
struct PairCounts {
    Score<Real> votes;  // The annotator's answers to that class.
    Score<Real> quizzes;
    Real same_votes = 0;  // Those of them that named this vote's label.
    Real same_quizzes = 0;
    Real same_crowd = 0;  // The same from everyone.
};

/// Two ways of voting without looking at the item, each with the log of how much better it explains an annotator's
/// votes than looking does: answering from habit (at random, or always the same), and copying the classifier.
struct Inattention {
    double habit = 0;
    double copy = 0;

    /// The odds of each way against looking.
    struct Odds {
        double habit;
        double copy;

        /// The probability of looking. Nobody is written off entirely, so a copier who dissents is still heard.
        [[nodiscard]] double keep() const noexcept { return std::max(1 / (1 + habit + copy), 0.005); }
        [[nodiscard]] double noise(double habit_chance, double copy_chance) const noexcept {
            return (1 - keep()) * (habit * habit_chance + copy * copy_chance) / (habit + copy);
        }
    };

    /// `share` is how much of the evidence to count.
    [[nodiscard]] Odds odds(double share = 1) const {
        const double excess = std::max({habit * share - 100, copy * share - 100, 0.0});
        const auto scaled = [&](double log_ratio) { return std::exp(std::max(log_ratio * share - excess, -100.0)); };
        return {0.05 * scaled(habit), 0.01 * scaled(copy)};
    }

    /// How often the annotator's other votes named this label.
    [[nodiscard]] static double habit_chance(double same, double all, double base) noexcept {
        return (std::max(same, 0.0) + 3 * base) / (std::max(all, 0.0) + 3);
    }
    [[nodiscard]] static double copy_chance(bool agrees, double base) noexcept {
        return (agrees ? 0.99 : 0) + 0.01 * base;
    }
};

}  // namespace crowdsage::detail
