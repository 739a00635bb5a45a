#pragma once

// Votes and quiz answers.

#include <algorithm>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace crowdsage {

/// One annotator's vote for a class, on an item that the context gives.
/// A hesitant annotator who names n classes casts n of these, next to each other and each of weight 1 / n.
struct Vote {
    AnnotatorId annotator{};  ///< The voter.
    ClassId label{};          ///< The class that the vote names.
    float weight = 1;         ///< 1 for a whole vote, and 1 / n for each part of a hesitant one.

    friend bool operator==(const Vote&, const Vote&) = default;
};

/// One annotator's vote for a group of a taxonomy: "some oak", or "some oak, but no red oak".
struct GroupVote {
    /// The voter.
    AnnotatorId annotator{};
    /// The group that the voter takes to contain the true class, or no_group in a vote that only denies.
    GroupId group{};
    /// A label that was suggested, as in VoteContext; no_class if there was none.
    ClassId shown = no_class;
    /// Whether the item's label was public by then, as in VoteContext.
    bool exposed = false;
    /// A class or a group within `group` that the voter rules out, or no taxon.
    Taxon denied{};

    /// Whether the vote is right if this class is true.
    [[nodiscard]] bool allows(ClassId label, const Taxonomy& taxonomy) const {
        return (group == no_group || taxonomy.contains(group, label)) && !taxonomy.contains(denied, label);
    }

    friend bool operator==(const GroupVote&, const GroupVote&) = default;
};

/// An answer to a training question, whose true class is known.
struct QuizAnswer {
    /// Who answered.
    AnnotatorId annotator{};
    /// The class of the example that was shown.
    ClassId true_class{};
    /// The class chosen, or several if the annotator hesitated; they share the weight.
    std::vector<ClassId> answer{};
    /// The classes on offer, the true one among them. Empty means all classes.
    std::vector<ClassId> choices{};
    /// How many answers this counts as.
    double weight = 1;

    friend bool operator==(const QuizAnswer&, const QuizAnswer&) = default;
};

/// A QuizAnswer that borrows its lists.
struct QuizAnswerView {
    /// Who answered.
    AnnotatorId annotator{};
    /// The class of the example that was shown.
    ClassId true_class{};
    /// The class chosen, or several if the annotator hesitated; they share the weight.
    std::span<const ClassId> answer{};
    /// The classes on offer, the true one among them. Empty means all classes.
    std::span<const ClassId> choices{};
    /// How many answers this counts as.
    double weight = 1;
};

namespace detail {

[[nodiscard]] inline QuizAnswerView view(const QuizAnswer& quiz) noexcept {
    return {quiz.annotator, quiz.true_class, quiz.answer, quiz.choices, quiz.weight};
}

[[nodiscard]] inline QuizAnswer owned(const QuizAnswerView& quiz) {
    return {quiz.annotator,
            quiz.true_class,
            {quiz.answer.begin(), quiz.answer.end()},
            {quiz.choices.begin(), quiz.choices.end()},
            quiz.weight};
}

[[nodiscard]] inline bool contains(std::span<const ClassId> labels, ClassId label) noexcept {
    return std::find(labels.begin(), labels.end(), label) != labels.end();
}

/// Checks that each class is in range and named once.
inline void check_class_list(std::string_view name, std::span<const ClassId> labels, std::size_t classes) {
    bool rising = true;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        check_id(name, labels[i], classes);
        rising = rising && (i == 0 || labels[i - 1] < labels[i]);
    }
    if (!rising) {
        std::vector<ClassId> sorted(labels.begin(), labels.end());
        std::sort(sorted.begin(), sorted.end());
        if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end()) {
            fail(name, " ", *twice, " is named twice; each class may be named once");
        }
    }
}

inline void check_answer(std::span<const ClassId> answer, std::size_t classes) {
    if (answer.empty()) {
        fail("the answer is empty; it must name at least one class");
    }
    check_class_list("answer", answer, classes);
}

/// Empty choices offer all classes.
inline void check_offered(std::string_view name, std::span<const ClassId> labels, std::span<const ClassId> choices) {
    for (const ClassId label : labels) {
        if (!choices.empty() && !contains(choices, label)) {
            fail(name, " ", label, " was not among the ", choices.size(), " choices");
        }
    }
}

inline void check_quiz_answer(const QuizAnswerView& quiz, const Sizes& sizes) {
    constexpr double heaviest = 1e9;  // Sums of such weights stay far from the largest float.
    check_id("annotator", quiz.annotator, sizes.annotators);
    check_id("true class", quiz.true_class, sizes.classes);
    check_positive("weight", quiz.weight);
    check_range("weight", quiz.weight, 0, heaviest);
    check_answer(quiz.answer, sizes.classes);
    check_class_list("choice", quiz.choices, sizes.classes);
    check_offered("true class", {&quiz.true_class, 1}, quiz.choices);
    check_offered("answer", quiz.answer, quiz.choices);
}

}  // namespace detail
}  // namespace crowdsage
