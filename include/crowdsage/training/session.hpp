#pragma once

// Sessions: quizzes on one item, with their questions.

#include <algorithm>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/training/examples.hpp>
#include <crowdsage/training/wallenius.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// A labelled example to show. Its true class is the feedback, once the annotator has answered.
struct Question {
    ExampleId example{};   ///< What to show.
    ClassId true_class{};  ///< The right answer.

    friend bool operator==(const Question&, const Question&) = default;
};

/// One quiz of a session, with its questions.
struct SessionQuiz {
    /// The classes in the order to show them, which is drawn afresh for each quiz.
    std::vector<ClassId> choices{};
    /// The questions in the order to ask them. Each choice is the answer equally often, give or take one.
    std::vector<Question> questions{};

    friend bool operator==(const SessionQuiz&, const SessionQuiz&) = default;
};

/// Quizzes drawn from one distribution, to be played in order (section IV of the paper).
struct TrainingSession {
    std::vector<SessionQuiz> quizzes{};  ///< A quiz for each of SessionOptions::sizes, in that order.

    friend bool operator==(const TrainingSession&, const TrainingSession&) = default;
};

/// The shape of a session. The defaults are the paper's.
struct SessionOptions {
    /// The number of choices in each quiz. Growing sizes keep people from learning shortcuts that only work in one.
    std::vector<std::size_t> sizes{6, 8, 10};
    /// The number of questions in each quiz, or with SessionChoice::useful the most that it starts with. More teach
    /// better and take longer.
    std::size_t questions = 30;

    friend bool operator==(const SessionOptions&, const SessionOptions&) = default;
};

/// The shape of the one quiz that refreshes an annotator's memory before they vote.
struct RetrainingOptions {
    /// The number of choices. More are likelier to hold the item's true class, and each gets fewer questions.
    std::size_t size = 6;
    /// The number of questions, or in a campaign with SessionChoice::useful the most that it starts with.
    std::size_t questions = 18;

    friend bool operator==(const RetrainingOptions&, const RetrainingOptions&) = default;
};

namespace detail {

inline void check_options(const SessionOptions& options, const Examples& examples) {
    check_at_least("the number of quizzes in a session", options.sizes.size(), 1);
    check_range("the number of questions", options.questions, 1, max_count);
    for (const std::size_t size : options.sizes) {
        check_quiz_size(size, examples.teachable().size(), "classes with examples");
    }
}

/// `count` different examples in random order, or all of them if there are no more than that.
template <RandomBits Generator>
std::vector<ExampleId> distinct_examples(std::span<const ExampleId> all, std::size_t count, Generator& generator) {
    std::vector<ExampleId> chosen;
    // Floyd's sampling, whose cost does not depend on how many examples the class has.
    for (std::size_t last = all.size() - std::min(count, all.size()); last < all.size(); ++last) {
        const ExampleId example = all[uniform_index(generator, last + 1)];
        chosen.push_back(std::find(chosen.begin(), chosen.end(), example) == chosen.end() ? example : all[last]);
    }
    shuffle(chosen, generator);
    return chosen;
}

/// A session whose quizzes have their choices but no questions yet.
template <class Scalar, RandomBits Generator>
TrainingSession outline_session(const DistributionView<Scalar>& distribution, const Examples& examples,
                                const Taxonomy& taxonomy, const SessionOptions& options, Generator& generator) {
    TrainingSession session;
    for (const std::size_t size : options.sizes) {
        session.quizzes.push_back({.choices = sample_classes(distribution, size, examples, taxonomy, generator)});
    }
    return session;
}

/// Writes the questions that each choice needs, up to `most` in all, and shuffles the questions and the choices. The
/// first choices are the last to lose theirs.
template <RandomBits Generator>
void write_needed_questions(SessionQuiz& quiz, const Examples& examples, std::vector<std::size_t> needed,
                            std::size_t most, Generator& generator) {
    while (std::reduce(needed.begin(), needed.end()) > most) {
        --*std::max_element(needed.rbegin(), needed.rend());
    }
    for (std::size_t place = 0; place < quiz.choices.size(); ++place) {
        const auto shown = distinct_examples(examples[quiz.choices[place]], needed[place], generator);
        for (std::size_t asked = 0; asked < needed[place]; ++asked) {
            quiz.questions.push_back({shown[asked % shown.size()], quiz.choices[place]});
        }
    }
    shuffle(quiz.questions, generator);
    shuffle(quiz.choices, generator);
}

/// Writes so many questions for each quiz, spread evenly over its choices.
template <RandomBits Generator>
void write_questions(TrainingSession& session, const Examples& examples, std::size_t questions, Generator& generator) {
    for (SessionQuiz& quiz : session.quizzes) {
        shuffle(quiz.choices, generator);  // Decides which choices get the odd questions.
        std::vector<std::size_t> counts(quiz.choices.size(), questions / quiz.choices.size());
        std::fill_n(counts.begin(), questions % counts.size(), counts.front() + 1);
        write_needed_questions(quiz, examples, std::move(counts), questions, generator);
    }
}

}  // namespace detail

/// A session on the likely classes of one item, filled up with their relatives. A quiz repeats an example only when its
/// class has too few.
template <class Scalar, RandomBits Generator>
[[nodiscard]] TrainingSession make_session(const DistributionView<Scalar>& distribution, const Examples& examples,
                                           const Taxonomy& taxonomy, Generator& generator,
                                           const SessionOptions& options = {}) {
    detail::check_options(options, examples);
    TrainingSession session = detail::outline_session(distribution, examples, taxonomy, options, generator);
    detail::write_questions(session, examples, options.questions, generator);
    return session;
}

/// Retraining on demand: a session of one short quiz, drawn from the item that the annotator is about to vote on.
template <class Scalar, RandomBits Generator>
[[nodiscard]] TrainingSession make_retraining(const DistributionView<Scalar>& distribution, const Examples& examples,
                                              const Taxonomy& taxonomy, Generator& generator,
                                              const RetrainingOptions& options = {}) {
    return make_session(distribution, examples, taxonomy, generator,
                        {.sizes = {options.size}, .questions = options.questions});
}

/// A session on the likely classes of one item, without a taxonomy.
template <class Scalar, RandomBits Generator>
[[nodiscard]] TrainingSession make_session(const DistributionView<Scalar>& distribution, const Examples& examples,
                                           Generator& generator, const SessionOptions& options = {}) {
    return make_session(distribution, examples, Taxonomy(), generator, options);
}
/// Retraining on demand, without a taxonomy.
template <class Scalar, RandomBits Generator>
[[nodiscard]] TrainingSession make_retraining(const DistributionView<Scalar>& distribution, const Examples& examples,
                                              Generator& generator, const RetrainingOptions& options = {}) {
    return make_retraining(distribution, examples, Taxonomy(), generator, options);
}

}  // namespace crowdsage
