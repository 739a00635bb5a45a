#pragma once

#include <algorithm>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>
#include <vector>

// The counts that the model keeps of the crowd and of each annotator. Each is a sum of items' contributions
// (contribution.hpp) and of quiz answers: += puts one in, and without() gives the count as if it had not been there.

namespace crowdsage::detail::pooled {

/// The share of right answers, starting from the assumed ones.
[[nodiscard]] constexpr double accuracy_of(const Outcomes<>& answers) noexcept {
    return (answers.right + assumed_answers.right) /
           (answers.right + answers.wrong + assumed_answers.right + assumed_answers.wrong);
}

// --- The crowd. Its answers are judged by the first guess and never by the beliefs, or a class could grow by feeding
// on its neighbours. ---

/// Everyone's answers to one class's items and quiz questions.
template <class Real = double>
struct ClassAnswers {
    Outcomes<Real> given;
    Real expected = 0;  // How many would be right if it were an average class.

    /// Answers of a kind that is right with this accuracy over all classes.
    [[nodiscard]] static ClassAnswers of(const Outcomes<Real>& given, const Real& accuracy) noexcept {
        return {given, given.total() * accuracy};
    }
    void operator+=(const ClassAnswers& more) noexcept {
        given += more.given;
        expected += more.expected;
    }
    [[nodiscard]] ClassAnswers without(const ClassAnswers& part) const noexcept {
        return {given.without(part.given), positive(expected - part.expected)};
    }
};

template <class To, class From>
[[nodiscard]] ClassAnswers<To> convert(const ClassAnswers<From>& answers) noexcept {
    return {detail::convert<To>(answers.given), static_cast<To>(answers.expected)};
}

/// How many items one class has, among those with votes or a known label.
template <class Real = double>
struct ClassItems {
    Real all = 0;        // By the beliefs.
    Real found = 0;      // The same among items with a classifier,
    Real predicted = 0;  // and what the tempered classifier alone says of those.

    void operator+=(const ClassItems& more) noexcept {
        all += more.all;
        found += more.found;
        predicted += more.predicted;
    }
    [[nodiscard]] ClassItems without(const ClassItems& part) const noexcept {
        return {positive(all - part.all), positive(found - part.found), positive(predicted - part.predicted)};
    }
};

template <class To, class From>
[[nodiscard]] ClassItems<To> convert(const ClassItems<From>& items) noexcept {
    return {static_cast<To>(items.all), static_cast<To>(items.found), static_cast<To>(items.predicted)};
}
using detail::convert;

struct ClassStatistics {
    double named = 0;  // The votes for it, on any item.
    ClassAnswers<> answers;
    ClassItems<> items;

    void operator+=(const ClassStatistics& more) noexcept {
        named += more.named;
        answers += more.answers;
        items += more.items;
    }
    [[nodiscard]] ClassStatistics without(const ClassStatistics& part) const noexcept {
        return {positive(named - part.named), answers.without(part.answers), items.without(part.items)};
    }
};

/// Totals and rates over all classes. One item hardly moves them, so it is not left out of them.
struct CrowdTotals {
    double trained_accuracy = accuracy_of({});    // Of votes on classes that the voter has had in quizzes.
    double untrained_accuracy = accuracy_of({});  // Of all other votes.
    double first_accuracy = accuracy_of({});      // Of votes, by the first guess.
    double votes = 0;
    double errors = 0;  // Wrong votes by the first guess, and wrong quiz answers.
    double quiz_answers = 0;
    double informed_items = 0;  // Those with votes or a known label.

    /// How often a vote names a label that has had this many votes, whatever the true class.
    [[nodiscard]] double base_rate(double named, std::size_t classes) const noexcept {
        const auto size = static_cast<double>(classes);
        return (std::max(named, 0.0) + base_rate_pseudo_votes + even_votes_per_vote * votes / size) /
               ((1 + even_votes_per_vote) * votes + base_rate_pseudo_votes * size);
    }
    /// The sum of that over so many labels, which have had this many votes together.
    [[nodiscard]] double base_rate(double named, std::size_t labels, std::size_t classes) const noexcept {
        const auto size = static_cast<double>(labels);
        return size * base_rate(named / size, classes);
    }
    /// How often it names any other.
    [[nodiscard]] double other_rate(double named, std::size_t classes) const noexcept {
        return std::max(1 - base_rate(named, classes), least_rate);
    }
};

struct CrowdStatistics {
    CrowdTotals totals;
    std::vector<ClassStatistics> classes;
    /// By label: how often it was a wrong answer to each true class, ordered by that class.
    Groups<ClassWeight<float>> mix_ups;

    /// A class that is newer than the fit has no counts.
    [[nodiscard]] ClassStatistics operator[](ClassId label) const noexcept {
        return index(label) < classes.size() ? classes[index(label)] : ClassStatistics{};
    }
};

// --- One annotator. Votes are judged by the beliefs. Quiz answers are counted apart, as quiz_weight is fitted. ---

/// Votes on classes that their voter has had in quizzes, and the others.
struct VoteOutcomes {
    Outcomes<> trained;
    Outcomes<> untrained;

    void operator+=(const VoteOutcomes& more) noexcept {
        trained += more.trained;
        untrained += more.untrained;
    }
    [[nodiscard]] VoteOutcomes without(const VoteOutcomes& part) const noexcept {
        return {trained.without(part.trained), untrained.without(part.untrained)};
    }
};

/// Their answers to all classes.
struct AnnotatorTotals {
    VoteOutcomes votes;
    Outcomes<> quizzes;

    void operator+=(const VoteOutcomes& more) noexcept { votes += more; }
    [[nodiscard]] AnnotatorTotals without(const VoteOutcomes& part) const noexcept {
        return {votes.without(part), quizzes};
    }
};

/// Their answers to one true class: a row of their confusion.
template <class Real = double>
struct Row {
    Outcomes<Real> votes;
    Outcomes<Real> quizzes;

    [[nodiscard]] bool trained() const noexcept { return quizzes.total() > 0; }
    void operator+=(const Outcomes<Real>& more) noexcept { votes += more; }
    [[nodiscard]] Row without(const Outcomes<Real>& part) const noexcept { return {votes.without(part), quizzes}; }
    /// Of the sum of several rows, one of which this is.
    [[nodiscard]] Row without(const Row& part) const noexcept {
        return {votes.without(part.votes), quizzes.without(part.quizzes)};
    }
};

template <class To, class From>
[[nodiscard]] Row<To> convert(const Row<From>& row) noexcept {
    return {convert<To>(row.votes), convert<To>(row.quizzes)};
}

/// Those of a row's answers that named one label.
template <class Real = double>
struct Cell {
    Real votes = 0;
    Real quizzes = 0;

    void operator+=(Real more) noexcept { votes += more; }
    [[nodiscard]] Cell without(Real part) const noexcept { return {positive(votes - part), quizzes}; }
};

template <class To, class From>
[[nodiscard]] Cell<To> convert(const Cell<From>& cell) noexcept {
    return {static_cast<To>(cell.votes), static_cast<To>(cell.quizzes)};
}

}  // namespace crowdsage::detail::pooled
