#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <crowdsage/inference/detail/pooled_counts.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>

// The pooled model's formulas for one vote; docs/model.md derives them. Every count passed in here leaves out the vote
// or the item that is being scored, so nothing confirms itself.

namespace crowdsage::detail {

/// The parameters that the formulas below depend on. Real may be Lanes, to try several values at once.
template <class Real>
struct Strengths {
    Real annotator;
    Real of_class;
    Real skill;
    Real crowd_error;
    Real own_error;
    Real quiz_weight;
    Real lure_odds;

    /// value(member) gives a member of PooledParameters as a Real.
    template <class Value>
    [[nodiscard]] static Strengths from(const Value& value) {
        using P = PooledParameters;
        return {value(&P::annotator_strength), value(&P::class_strength),
                value(&P::skill_strength),     value(&P::crowd_error_strength),
                value(&P::own_error_strength), value(&P::quiz_weight),
                value(&P::lure_odds)};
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
    Real lured;           // The share of wrong votes that follow the classifier, where there is one.
    Real unlisted_share;  // Times a label's base rate: its share of the wrong answers to a typical class.

    CrowdTerms(const Strengths<Real>& values, const Overall& overall, std::size_t classes)
        : strengths(values),
          trained(static_cast<Number>(std::clamp(overall.trained_accuracy, 1e-6, 1 - 1e-6))),
          untrained(static_cast<Number>(std::clamp(overall.untrained_accuracy, 1e-6, 1 - 1e-6))),
          first(static_cast<Number>(std::clamp(overall.first_accuracy, 0.05, 0.95))),
          quizzed(overall.quiz_answers > 0),
          lured(values.lure_odds / (values.lure_odds + Number(1))),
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

    /// `lure` is that of the vote's label (see for_lures), and `ease` multiplies the odds of a right answer on this
    /// item.
    VoteFormula(const AnnotatorCounts& counts, double base, Number lure, Real ease, const CrowdTerms<Real>& crowd)
        : strengths_(crowd.strengths), ease_(ease), base_(crowd.strengths.crowd_error * number(base)) {
        if (lure > 0) {
            lured_ = crowd.lured * (lure / (1 + lure));
            unlured_ = unlured_ - crowd.lured;
        }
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
        unlisted_ = (unlured_ * crowd.unlisted_share * number(base) + lured_) / (odds_[0] * ease + Number(1));
    }

    /// For a class that is not a candidate: a wrong answer that nothing links to it.
    [[nodiscard]] Real unlisted() const noexcept { return unlisted_; }

    /// For the candidate that the vote names.
    [[nodiscard]] Real right(const Record& record, const ClassTerms<Real>& terms) const noexcept {
        const Score<Real> chances = weigh(record, terms);
        return chances.right / chances.total();
    }

    /// For another. `same` is how many of the record's answers named this vote's label.
    [[nodiscard]] Real wrong(const Record& record, Real same, Real same_crowd, const ClassTerms<Real>& terms,
                             Number lure) const noexcept {
        const Score<Real> chances = weigh(record, terms);
        const Real crowd = at_most((same_crowd + base_) * terms.spread, Real(1));
        const Real errors = record.wrong + strengths_.own_error;
        const Real this_one = unlured_ * (same + strengths_.own_error * crowd) + lured_ * (1 + lure) * errors;
        return chances.wrong * this_one / (chances.total() * errors);
    }

    /// For either.
    [[nodiscard]] Real operator()(bool named, const PairCounts<Number>& pair, const ClassTerms<Real>& terms,
                                  Number lure) const noexcept {
        const Real& weight = strengths_.quiz_weight;
        const Record record{weight * pair.quizzes.right + pair.votes.right,
                            weight * pair.quizzes.wrong + pair.votes.wrong, pair.quizzes.total() > 0};
        return named ? right(record, terms)
                     : wrong(record, weight * pair.same_quizzes + pair.same_votes, pair.same_crowd, terms, lure);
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
    Real lured_ = Number(0);
    Real unlured_ = Number(1);
    std::array<Real, 2>
        odds_{};  // Of a right answer, on a class that they have not had in quizzes and on one that they have.
    Real unlisted_{};
};

}  // namespace crowdsage::detail
