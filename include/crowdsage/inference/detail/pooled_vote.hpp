#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>

// The pooled model's formulas for one vote; docs/model.md derives them. Every count passed in here leaves out the vote
// or the item that is being scored, so nothing confirms itself.

namespace crowdsage::detail {

/// Figures for the whole crowd.
struct Overall {
    double trained_accuracy = 2. / 3;    // Of votes on classes that the voter has had in quizzes.
    double untrained_accuracy = 2. / 3;  // Of all other votes.
    double first_accuracy = 2. / 3;      // Of votes, by the first guess.
    double votes = 0;
    double errors = 0;  // Wrong votes by the first guess, and wrong quiz answers.
    double quiz_answers = 0;
    double informed_items = 0;  // Those with votes or a known label.
    double sureness_mean = 0;
    double sureness_scale = 0;  // One over the standard deviation.

    /// How often a class is named: half by its share of the votes, half evenly.
    [[nodiscard]] double base_rate(double class_votes, std::size_t classes) const noexcept {
        const auto size = static_cast<double>(classes);
        return (std::max(class_votes, 0.0) + 1 + votes / size) / (2 * votes + size);
    }

    [[nodiscard]] static double sureness(double top_probability) { return -std::log(1.001 - top_probability); }

    /// How sure the classifier is of an item, in standard deviations.
    [[nodiscard]] double ease(double item_sureness) const noexcept {
        return std::clamp((item_sureness - sureness_mean) * sureness_scale, -3.0, 3.0);
    }
};

/// The crowd's counts for one class.
struct ClassCounts {
    double votes = 0;  // Votes that name it.
    double right = 0;  // Of the answers to its items and quiz questions, by the first guess.
    double wrong = 0;
    double expected = 0;   // How many would be right if it were an average class.
    double items = 0;      // Its expected number of items.
    double found = 0;      // The same among items with a classifier,
    double predicted = 0;  // and what the classifier alone expects there.

    /// Takes out an item that the first guess gives to this class with probability `guess`.
    void remove_votes(double guess, double for_class, double all, const Overall& overall) noexcept {
        right = std::max(right - guess * for_class, 0.0);
        wrong = std::max(wrong - guess * (all - for_class), 0.0);
        expected = std::clamp(expected - guess * all * overall.first_accuracy, 0.0, right + wrong);
    }

    void remove_item(double belief, double tempered, bool classified) noexcept {
        items = std::max(items - belief, 0.0);
        found = std::max(found - (classified ? belief : 0), 0.0);
        predicted = std::max(predicted - (classified ? tempered : 0), 0.0);
    }
};

/// What the pair formula needs of a candidate class.
template <class Real>
struct ClassTerms {
    Real odds;    // Multiplies the odds of a right answer.
    Real spread;  // One over the total of the crowd's wrong answers, with their prior.
};

template <class Real>
ClassTerms<Real> class_terms(const ClassCounts& counts, std::size_t classes, const Overall& overall,
                             const PooledParameters& parameters) {
    const double right = parameters.class_strength * std::clamp(overall.first_accuracy, 0.05, 0.95);
    const double wrong = parameters.class_strength - right;
    const double other_classes = std::max(1 - overall.base_rate(counts.votes, classes), 1e-6);
    return {static_cast<Real>((counts.right + right) * (counts.right + counts.wrong - counts.expected + wrong) /
                              ((counts.expected + right) * (counts.wrong + wrong))),
            static_cast<Real>(1 / (counts.wrong + parameters.crowd_error_strength * other_classes))};
}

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
    [[nodiscard]] Score operator-(const Score& other) const noexcept {
        return {std::max(right - other.right, Real(0)), std::max(wrong - other.wrong, Real(0))};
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

/// The probability of one vote under each true class.
template <class Real>
class VoteFormula {
public:
    /// `ease` multiplies the odds of a right answer on this item.
    VoteFormula(const AnnotatorCounts& counts, double base, double ease, std::size_t classes, const Overall& overall,
                const PooledParameters& parameters)
        : ease_(static_cast<Real>(ease)),
          base_(static_cast<Real>(base * parameters.crowd_error_strength)),
          quiz_weight_(static_cast<Real>(parameters.quiz_weight)),
          skill_strength_(static_cast<Real>(parameters.skill_strength)),
          error_strength_(static_cast<Real>(parameters.own_error_strength)) {
        const double strength = parameters.annotator_strength;
        double mean = overall.untrained_accuracy;
        if (overall.quiz_answers > 0) {
            // Someone who does well on the classes that they trained on probably does well on the others too.
            const double crowd = overall.trained_accuracy;
            const double odds =
                (counts.trained.right + parameters.quiz_weight * counts.quizzes.right + strength * crowd) /
                (counts.trained.wrong + parameters.quiz_weight * counts.quizzes.wrong + strength * (1 - crowd));
            trained_odds_ = static_cast<Real>(std::min(odds, largest_odds));
            const double right = odds * (1 - crowd) * mean;
            mean = right / (right + crowd * (1 - mean));
        }
        const double odds =
            (counts.untrained.right + strength * mean) / (counts.untrained.wrong + strength * (1 - mean));
        untrained_odds_ = static_cast<Real>(std::min(odds, largest_odds));
        const double typical_errors = overall.errors / static_cast<double>(classes);
        unlisted_ = static_cast<Real>(
            base_ / ((1 + untrained_odds_ * ease) * (parameters.crowd_error_strength + typical_errors)));
    }

    /// For a class that is not a candidate: a wrong answer that nothing links to it.
    [[nodiscard]] Real unlisted() const noexcept { return unlisted_; }

    /// For a candidate, which is the class that the vote names or another.
    [[nodiscard]] Real operator()(bool named, const PairCounts<Real>& pair, ClassTerms<Real> terms) const noexcept {
        const Real errors = pair.votes.wrong + quiz_weight_ * pair.quizzes.wrong;
        const Real odds = (pair.quizzes.total() > 0 ? trained_odds_ : untrained_odds_) * terms.odds;
        const Real right =
            ((pair.votes.right + quiz_weight_ * pair.quizzes.right) * (1 + odds) + skill_strength_ * odds) * ease_;
        const Real wrong = errors * (1 + odds) + skill_strength_;
        const Real crowd = std::min((pair.same_crowd + base_) * terms.spread, Real(1));
        const Real same = pair.same_votes + quiz_weight_ * pair.same_quizzes + error_strength_ * crowd;
        const Real all = errors + error_strength_;
        return (named ? right * all : wrong * same) / ((right + wrong) * all);
    }

private:
    static constexpr double largest_odds = 1e6;

    Real ease_;
    Real base_;
    Real quiz_weight_;
    Real skill_strength_;
    Real error_strength_;
    Real trained_odds_ = 1;
    Real untrained_odds_ = 1;
    Real unlisted_ = 0;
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
