#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <crowdsage/inference/detail/lanes.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>

// The probability of one vote under each true class, if it is a fresh look: "One vote" in docs/model.md. Every
// count that comes in here leaves out the vote or the item that is being scored, so nothing confirms itself. Only what
// spans all classes stays whole: the crowd's totals, and a class's other_rate.
//
// Real is the type of whatever depends on a parameter. It is Scalar, or in gradient.hpp an Eigen array that tries
// several values at once. So results are given their type and never `auto`, which would keep an Eigen expression.
// Count is the type of whatever depends on the candidate: Scalar, or in item_lanes.hpp Lanes of several candidates.
// At most one of the two is not Scalar, and Value is that one.

namespace crowdsage::detail::pooled {

/// What is known of one vote, whatever the true class.
struct VoteCounts {
    ClassId label{};
    float weight = 1;
    AnnotatorTotals annotator;
    double base_rate = 0;  // Of its label.
    Origin origin;
    std::size_t choices = 0;  // The length of the list that it was picked from, or 0.
    bool related = false;     // Whether there is a taxonomy with groups.
    double lump_kin = 0;      // Then PairCounts::kin for an average class of the lump.
};

/// What is known of one vote for one candidate.
template <class Count>
struct PairCounts {
    Row<Count> row;          // The annotator's answers to that class.
    Cell<Count> cell;        // Those of them that named this vote's label.
    Count mix_ups = 0;       // The same from everyone.
    Count offered = 1;       // 0 if the voter could not have named it.
    Count list_mix_ups = 0;  // Everyone's wrong answers to it that named any of this vote's choices.
    // With a taxonomy.
    Count kin = 0;          // The share of the wrong answers among its relatives that name this vote's label.
    Row<Count> siblings{};  // The annotator's answers to the other classes of its parent.
};

/// What a fresh look at an item gives, if one class is the true one.
template <class Real>
struct Look {
    Real odds;   // Of naming that class: o(r).
    Real error;  // q: the share of its wrong answers that name this vote's label.

    /// The vote's probability, if it does or does not name the class.
    [[nodiscard]] Real probability(bool named) const noexcept { return (named ? odds : error) / (odds + 1); }
};

template <class Real, class Scalar>
[[nodiscard]] Real raise(const Real& value, Scalar power) noexcept {
    if constexpr (std::floating_point<Real>) {
        return value == 1 ? value : std::pow(value, power);  // Most annotators have no record on most classes.
    } else if constexpr (std::same_as<Real, Lanes<Scalar>>) {
        return value.pow(power);
    } else {
        return (value.log() * power).exp();
    }
}

/// What is the same for all votes.
template <class Scalar, class Real = Scalar>
struct CrowdTerms {
    // The parameters of the same names.
    Real annotator_strength;
    Real class_strength;
    Real skill_strength;
    Real crowd_error_strength;
    Real own_error_strength;
    Real quiz_weight;
    Real copy_odds;
    Real accept_odds;
    Real sibling_strength;
    Scalar class_detail;
    Real lured;          // The share of wrong votes that follow the classifier, where there is one.
    Real kindred;        // theta: the share of new mistakes that name a relative, where there is a taxonomy.
    Real group_kindred;  // phi: the share of wrong votes for a group that name a related one.
    Real lump_share;     // Times a label's base rate: its share of the wrong answers to a class in the lump.
    // As in CrowdTotals.
    Scalar trained_accuracy;
    Scalar untrained_accuracy;
    Scalar first_accuracy;
    bool quizzed;
    Scalar wrong_labels;  // One fewer than the classes.

    /// value(member) gives a member of PooledParameters as a Real.
    template <std::invocable<double PooledParameters::*> Value>
    CrowdTerms(const Value& value, const PooledParameters& parameters, const CrowdTotals& totals, std::size_t classes)
        : annotator_strength(value(&P::annotator_strength)),
          class_strength(value(&P::class_strength)),
          skill_strength(value(&P::skill_strength)),
          crowd_error_strength(value(&P::crowd_error_strength)),
          own_error_strength(value(&P::own_error_strength)),
          quiz_weight(value(&P::quiz_weight)),
          copy_odds(value(&P::copy_odds)),
          accept_odds(value(&P::accept_odds)),
          sibling_strength(value(&P::sibling_strength)),
          class_detail(static_cast<Scalar>(parameters.class_detail)),
          lured(value(&P::lure_odds) / (value(&P::lure_odds) + Scalar(1))),
          kindred(value(&P::kin_odds) / (value(&P::kin_odds) + Scalar(1))),
          group_kindred(value(&P::group_kin_odds) / (value(&P::group_kin_odds) + Scalar(1))),
          lump_share(crowd_error_strength / (crowd_error_strength + mean_errors(totals, classes))),
          trained_accuracy(inside(totals.trained_accuracy, least_rate)),
          untrained_accuracy(inside(totals.untrained_accuracy, least_rate)),
          first_accuracy(inside(totals.first_accuracy, first_accuracy_margin)),
          quizzed(totals.quiz_answers > 0),
          wrong_labels(static_cast<Scalar>(std::max<std::size_t>(classes, 2) - 1)) {}

    CrowdTerms(const PooledParameters& parameters, const CrowdTotals& totals, std::size_t classes)
        : CrowdTerms([&](double P::*member) { return static_cast<Real>(parameters.*member); }, parameters, totals,
                     classes) {}

    /// Where wrong answers go before any are counted: by this base rate, and to this share of the relatives.
    template <class Value = Real, class Count>
    [[nodiscard]] Value new_mistakes(Scalar base_rate, const Count& kin) const noexcept {
        return kindred * (kin - base_rate) + base_rate;
    }

private:
    using P = PooledParameters;

    static Scalar inside(double share, double margin) {
        return static_cast<Scalar>(std::clamp(share, margin, 1 - margin));
    }
    static Scalar mean_errors(const CrowdTotals& totals, std::size_t classes) {
        return static_cast<Scalar>(totals.errors / static_cast<double>(std::max<std::size_t>(classes, 1)));
    }
};

/// What is the same for all votes on one item, under one candidate.
template <class Real>
struct ClassTerms {
    Real odds;    // d: the crowd's odds of a right answer to this class, over those to an average class.
    Real spread;  // One over the denominator of c: the crowd's wrong answers to it, with their prior.
};

/// `other_rate` is the class's CrowdTotals::other_rate.
template <class Value, class Count, class Scalar, class Real>
[[nodiscard]] ClassTerms<Value> class_terms(const ClassAnswers<Count>& others, const Count& other_rate,
                                            const CrowdTerms<Scalar, Real>& crowd) {
    const Real right = crowd.class_strength * crowd.first_accuracy;
    const Real wrong = crowd.class_strength - right;
    const Outcomes<Count>& given = others.given;
    const Outcomes<Count> expected{others.expected, positive(given.total() - others.expected)};
    return {(right + given.right) * (wrong + expected.wrong) / ((right + expected.right) * (wrong + given.wrong)),
            Scalar(1) / (given.wrong + crowd.crowd_error_strength * other_rate)};
}

/// What multiplies the odds of a right vote on an item with this ease.
template <class Scalar>
class EaseFactor {
public:
    explicit EaseFactor(const PooledParameters& parameters)
        : log_odds_(static_cast<Scalar>(std::log(parameters.ease_odds))) {}
    [[nodiscard]] Scalar operator()(Scalar ease) const { return std::exp(log_odds_ * ease); }

private:
    Scalar log_odds_;
};

template <class Scalar, class Real = Scalar>
class VoteFormula {
public:
    /// `lure` is that of the vote's label, from for_lures(). The vote and the crowd's terms must outlive the formula.
    VoteFormula(const VoteCounts& vote, Scalar lure, const Real& ease_factor, const CrowdTerms<Scalar, Real>& crowd)
        : vote_(vote),
          crowd_(crowd),
          ease_factor_(ease_factor),
          prior_mix_ups_(crowd.crowd_error_strength * static_cast<Scalar>(vote.base_rate)),
          lured_(crowd.lured * (lure / (1 + lure))),
          unlured_(Scalar(1) - crowd.lured * Scalar(lure > 0 ? 1 : 0)),
          odds_(annotator_odds(vote.annotator, crowd)) {}

    /// Under a candidate, whose lure is given.
    template <class Count, class Value>
    [[nodiscard]] Look<Value> operator()(const PairCounts<Count>& pair, const ClassTerms<Value>& terms,
                                         const Count& lure) const noexcept {
        const auto wrong = answers<Value>(pair.row.votes.wrong, pair.row.quizzes.wrong);
        const Value prior_mix_ups =
            vote_.related
                ? Value(crowd_.crowd_error_strength * crowd_.template new_mistakes<Value>(base_rate(), pair.kin))
                : Value(prior_mix_ups_);
        const auto usual_error = at_most<Value>((pair.mix_ups + prior_mix_ups) * terms.spread, Scalar(1));
        // What the records on this class make of the crowd's error, as a factor. A quirk is one level further down
        // than a skill, so class_detail applies to it twice.
        const Value quirk =
            (answers<Value>(pair.cell.votes, pair.cell.quizzes) + crowd_.own_error_strength * usual_error) /
            ((wrong + crowd_.own_error_strength) * usual_error);
        return among_choices<Value>(
            {odds(pair.row, pair.siblings, terms),
             unlured_ * usual_error * raise(quirk, crowd_.class_detail * crowd_.class_detail) + lured_ * (1 + lure)},
            pair);
    }

    /// The odds of naming a candidate if it is the true class, from the annotator's answers to it and to its siblings.
    template <class Count, class Value>
    [[nodiscard]] Value odds(const Row<Count>& row, const Row<Count>& siblings,
                             const ClassTerms<Value>& terms) const noexcept {
        const Count trained = above_zero(row.quizzes.total());
        const Value general = crowd_.quizzed ? Value(odds_[1] * trained + odds_[0] * (1 - trained)) : Value(odds_[0]);
        Value usual = general * terms.odds;
        if (vote_.related) {
            usual = pool(siblings, usual, crowd_.sibling_strength, Scalar(1));
        }
        // What the records make of the annotator's general odds, as a factor.
        const Value skill = pool(row, usual, crowd_.skill_strength, general);
        return general * raise(skill, crowd_.class_detail) * ease_factor_;
    }
    /// The same for a class in the lump.
    [[nodiscard]] Real lump_odds() const noexcept { return odds_[0] * ease_factor_; }

    /// Under a class in the lump: a wrong answer that nothing but the taxonomy links to it.
    [[nodiscard]] Look<Real> lump() const noexcept {
        const Real unseen =
            crowd_.new_mistakes(base_rate(), vote_.related ? static_cast<Scalar>(vote_.lump_kin) : base_rate());
        return among_choices<Real>({lump_odds(), unlured_ * crowd_.lump_share * unseen + lured_},
                                   PairCounts<Scalar>{.row = {}, .cell = {}, .offered = 0});
    }
    /// How far that error rises with VoteCounts::lump_kin. A pick from a list goes by the list instead.
    [[nodiscard]] Real kin_slope() const noexcept {
        return unlured_ * crowd_.lump_share * crowd_.kindred * Scalar(vote_.choices == 0 ? 1 : 0);
    }

    [[nodiscard]] Attention<Real> attention() const noexcept {
        return pooled::attention<Scalar>(vote_.origin,
                                         vote_.origin.prompt == Prompt::shown ? crowd_.accept_odds : crowd_.copy_odds);
    }

private:
    /// A class that is not on offer cannot be named. The wrong answers that are not go to those that are, mostly to the
    /// ones that the crowd mixes up with the true class.
    template <class Value, class Count>
    [[nodiscard]] Look<Value> among_choices(const Look<Value>& look, const PairCounts<Count>& pair) const noexcept {
        if (vote_.choices == 0) {
            return look;
        }
        const Count forced = pair.offered * Scalar(vote_.choices == 1 ? 1 : 0);  // Nothing else could be named.
        const Count wrong_choices = static_cast<Scalar>(vote_.choices) - pair.offered + forced;
        const Count covered = wrong_choices / crowd_.wrong_labels;
        const auto strength = static_cast<Scalar>(list_strength);
        // A vote that names the class has right answers for its `mix_ups`, and its error is never used.
        const Count share =
            (pair.mix_ups + strength / wrong_choices) / (at_least(pair.list_mix_ups, pair.mix_ups) + strength);
        return {look.odds * (pair.offered - forced) + forced * static_cast<Scalar>(1 / least_rate),
                look.error * forced + (at_most(look.error, covered) + (1 - covered) * share) * (1 - forced)};
    }

    /// The odds of a, on a class that the annotator has not had in quizzes and on one that they have.
    static std::array<Real, 2> annotator_odds(const AnnotatorTotals& totals, const CrowdTerms<Scalar, Real>& crowd) {
        const auto pooled_odds = [&](const auto& right, const auto& wrong, const auto& mean, const auto& mean_errors) {
            return at_most<Real>(
                (right + crowd.annotator_strength * mean) / (wrong + crowd.annotator_strength * mean_errors),
                static_cast<Scalar>(1 / least_rate));
        };
        const auto untrained = convert<Scalar>(totals.votes.untrained);
        if (!crowd.quizzed) {
            const Real odds =
                pooled_odds(untrained.right, untrained.wrong, crowd.untrained_accuracy, 1 - crowd.untrained_accuracy);
            return {odds, odds};
        }
        const auto trained = convert<Scalar>(totals.votes.trained);
        const auto quizzes = convert<Scalar>(totals.quizzes);
        const Real right = crowd.quiz_weight * quizzes.right + trained.right;
        const Real wrong = crowd.quiz_weight * quizzes.wrong + trained.wrong;
        const Real on_trained = pooled_odds(right, wrong, crowd.trained_accuracy, 1 - crowd.trained_accuracy);
        // Someone who beats the crowd on the classes that they trained on probably beats it as far on the others.
        const Real mean = on_trained * ((1 - crowd.trained_accuracy) * crowd.untrained_accuracy);
        const Scalar mean_errors = (1 - crowd.untrained_accuracy) * crowd.trained_accuracy;
        const Real scale = Scalar(1) / (mean + mean_errors);
        return {pooled_odds(untrained.right, untrained.wrong, Real(mean * scale), Real(mean_errors * scale)),
                on_trained};
    }

    [[nodiscard]] Scalar base_rate() const noexcept { return static_cast<Scalar>(vote_.base_rate); }

    /// The odds of a right answer in a row, pulled towards `usual`, over `unit`.
    template <class Count, class Value, class Unit>
    [[nodiscard]] Value pool(const Row<Count>& row, const Value& usual, const Real& strength,
                             const Unit& unit) const noexcept {
        const Value scale = usual + Scalar(1);
        return (answers<Value>(row.votes.right, row.quizzes.right) * scale + strength * usual) /
               ((answers<Value>(row.votes.wrong, row.quizzes.wrong) * scale + strength) * unit);
    }

    template <class Value, class Count>
    [[nodiscard]] Value answers(const Count& votes, const Count& quizzes) const noexcept {
        return crowd_.quiz_weight * quizzes + votes;
    }

    const VoteCounts& vote_;
    const CrowdTerms<Scalar, Real>& crowd_;
    Real ease_factor_;
    Real prior_mix_ups_;  // The numerator of c without any counts.
    Real lured_;          // The share of wrong votes that follow the classifier to this vote's label.
    Real unlured_;        // The share that does not follow it.
    std::array<Real, 2> odds_;
};

}  // namespace crowdsage::detail::pooled
