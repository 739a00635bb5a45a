#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>

// The pooled model's formulas for one vote; docs/model.md derives them. Every count passed in here leaves out the vote
// or the item that is being scored, so nothing confirms itself.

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

/// The parameters that the formulas below depend on. Real may be Lanes, to try several values at once.
template <class Real>
struct Strengths {
    Real annotator;
    Real of_class;
    Real skill;
    Real crowd_error;
    Real own_error;
    Real quiz_weight;

    /// value(member) gives a member of PooledParameters as a Real.
    template <class Value>
    [[nodiscard]] static Strengths from(const Value& value) {
        using P = PooledParameters;
        return {value(&P::annotator_strength),   value(&P::class_strength),     value(&P::skill_strength),
                value(&P::crowd_error_strength), value(&P::own_error_strength), value(&P::quiz_weight)};
    }
};

/// The type of one number in a Real.
template <class Real>
struct NumberOf {
    using Type = Real;
};

template <std::floating_point Real>
[[nodiscard]] Real at_most(Real value, Real most) noexcept {
    return value < most ? value : most;
}

/// What is the same for all votes.
template <class Real>
struct CrowdTerms {
    using Number = typename NumberOf<Real>::Type;

    Strengths<Real> strengths;
    Number trained;  // The crowd's accuracies.
    Number untrained;
    Number first;
    bool quizzed;
    Real unlisted_share;  // Times a label's base rate: its share of the wrong answers to a typical class.

    CrowdTerms(const Strengths<Real>& values, const Overall& overall, std::size_t classes)
        : strengths(values),
          trained(static_cast<Number>(std::clamp(overall.trained_accuracy, 1e-6, 1 - 1e-6))),
          untrained(static_cast<Number>(std::clamp(overall.untrained_accuracy, 1e-6, 1 - 1e-6))),
          first(static_cast<Number>(std::clamp(overall.first_accuracy, 0.05, 0.95))),
          quizzed(overall.quiz_answers > 0),
          unlisted_share(
              values.crowd_error /
              (values.crowd_error +
               static_cast<Number>(overall.errors / static_cast<double>(std::max<std::size_t>(classes, 1))))) {}

    CrowdTerms(const PooledParameters& parameters, const Overall& overall, std::size_t classes)
        : CrowdTerms(Strengths<Real>::from([&](auto member) { return static_cast<Real>(parameters.*member); }), overall,
                     classes) {}
};

/// What the pair formula needs of a candidate class.
template <class Real>
struct ClassTerms {
    Real odds;    // Multiplies the odds of a right answer.
    Real spread;  // One over the total of the crowd's wrong answers, with their prior.
};

template <class Real>
ClassTerms<Real> class_terms(const ClassAnswers& counts, const CrowdTerms<Real>& crowd) {
    using Number = typename NumberOf<Real>::Type;
    const Real right = crowd.strengths.of_class * crowd.first;
    const Real wrong = crowd.strengths.of_class - right;
    const Real errors = static_cast<Number>(counts.wrong);
    const auto expected_errors = static_cast<Number>(positive(counts.right + counts.wrong - counts.expected));
    return {(right + static_cast<Number>(counts.right)) * (wrong + expected_errors) /
                ((right + static_cast<Number>(counts.expected)) * (wrong + errors)),
            Number(1) / (errors + crowd.strengths.crowd_error * static_cast<Number>(counts.other_classes))};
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

/// The probability of one vote under each true class.
template <class Real>
class VoteFormula {
    using Number = typename NumberOf<Real>::Type;

public:
    /// The annotator's answers to one class, with quiz answers at their weight.
    struct Record {
        Real right;
        Real wrong;
        bool trained;
    };

    /// `ease` multiplies the odds of a right answer on this item.
    VoteFormula(const AnnotatorCounts& counts, double base, Real ease, const CrowdTerms<Real>& crowd)
        : strengths_(crowd.strengths), ease_(ease), base_(crowd.strengths.crowd_error * number(base)) {
        Real mean = crowd.untrained;
        Real mean_errors = 1 - crowd.untrained;
        if (crowd.quizzed) {
            // Someone who does well on the classes that they trained on probably does well on the others too.
            odds_[1] = odds(strengths_.quiz_weight * number(counts.quizzes.right) + number(counts.trained.right),
                            strengths_.quiz_weight * number(counts.quizzes.wrong) + number(counts.trained.wrong),
                            crowd.trained, 1 - crowd.trained);
            mean = odds_[1] * ((1 - crowd.trained) * crowd.untrained);
            mean_errors = mean_errors * crowd.trained;
            const Real scale = Number(1) / (mean + mean_errors);
            mean = mean * scale;
            mean_errors = mean_errors * scale;
        }
        odds_[0] = odds(number(counts.untrained.right), number(counts.untrained.wrong), mean, mean_errors);
        unlisted_ = crowd.unlisted_share * number(base) / (odds_[0] * ease + Number(1));
    }

    /// For a class that is not a candidate: a wrong answer that nothing links to it.
    [[nodiscard]] Real unlisted() const noexcept { return unlisted_; }

    /// For the candidate that the vote names.
    [[nodiscard]] Real right(const Record& record, const ClassTerms<Real>& terms) const noexcept {
        const Score<Real> chances = weigh(record, terms);
        return chances.right / chances.total();
    }

    /// For another. `same` is how many of the record's answers named this vote's label.
    [[nodiscard]] Real wrong(const Record& record, Real same, Real same_crowd,
                             const ClassTerms<Real>& terms) const noexcept {
        const Score<Real> chances = weigh(record, terms);
        const Real crowd = at_most((same_crowd + base_) * terms.spread, Real(1));
        return chances.wrong * (same + strengths_.own_error * crowd) /
               (chances.total() * (record.wrong + strengths_.own_error));
    }

    /// For either.
    [[nodiscard]] Real operator()(bool named, const PairCounts<Number>& pair,
                                  const ClassTerms<Real>& terms) const noexcept {
        const Real& weight = strengths_.quiz_weight;
        const Record record{weight * pair.quizzes.right + pair.votes.right,
                            weight * pair.quizzes.wrong + pair.votes.wrong, pair.quizzes.total() > 0};
        return named ? right(record, terms)
                     : wrong(record, weight * pair.same_quizzes + pair.same_votes, pair.same_crowd, terms);
    }

private:
    [[nodiscard]] static Number number(double value) noexcept { return static_cast<Number>(value); }

    [[nodiscard]] Real odds(Real right, Real wrong, Real mean, Real mean_errors) const noexcept {
        return at_most((right + strengths_.annotator * mean) / (wrong + strengths_.annotator * mean_errors), Real(1e6));
    }

    /// A right and a wrong answer, in proportion to their probabilities.
    [[nodiscard]] Score<Real> weigh(const Record& record, const ClassTerms<Real>& terms) const noexcept {
        const Real prior = odds_[record.trained ? 1 : 0] * terms.odds;
        return {(record.right * (prior + Number(1)) + strengths_.skill * prior) * ease_,
                record.wrong * (prior + Number(1)) + strengths_.skill};
    }

    Strengths<Real> strengths_;
    Real ease_;
    Real base_;
    std::array<Real, 2>
        odds_{};  // Of a right answer, on a class that they have not had in quizzes and on one that they have.
    Real unlisted_{};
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
