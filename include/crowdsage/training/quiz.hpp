#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/training/difficulty.hpp>
#include <crowdsage/training/examples.hpp>
#include <crowdsage/training/wallenius.hpp>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// A set of classes to tell apart.
template <std::floating_point Scalar>
struct Quiz {
    /// The item whose probabilities it was drawn from.
    ItemId item{};
    /// In random order, ready to show.
    std::vector<ClassId> choices{};
    /// Equation 1; lower is harder.
    Scalar expected_success = 0;

    friend bool operator==(const Quiz&, const Quiz&) = default;
};

/// Options of generate_quizzes().
struct QuizOptions {
    /// The number of choices. Larger quizzes are harder, and more often hold the item's true class.
    std::size_t size = 8;
    /// The number of quizzes.
    std::size_t count = 10;
    /// The least expected success; 0 takes every quiz as it is drawn.
    double min_success = 0;
    /// How many draws each quiz gets to meet min_success. If none does, it is a random one among the easiest quarter.
    std::size_t attempts = 64;
    /// If set, classes without an example are left out. It is only read during the call.
    const Examples* examples = nullptr;
    DifficultyOptions difficulty{};
};

namespace detail {

/// The positions of the candidates that meet the threshold or, if none does, of the easiest quarter.
template <class Candidates>
std::vector<std::size_t> easy_enough(const Candidates& candidates, double threshold) {
    std::vector<double> ranked;
    ranked.reserve(candidates.size());
    for (const auto& candidate : candidates) {
        ranked.push_back(candidate.expected_success);
    }
    std::sort(ranked.begin(), ranked.end(), std::greater());
    const double least = ranked.front() >= threshold ? threshold : ranked[(ranked.size() - 1) / 4];
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (candidates[i].expected_success >= least) {
            positions.push_back(i);
        }
    }
    return positions;
}

template <class Range, RandomBits Generator>
auto random_element(const Range& range, Generator& generator) {
    return range[uniform_index(generator, range.size())];
}

}  // namespace detail

/// The position of a random quiz among those whose expected success is at least `threshold`.
/// If there is none, as on the first day, it is a random one among the easiest quarter.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::size_t pick_quiz(const std::vector<Quiz<Scalar>>& quizzes, double threshold, Generator& generator) {
    detail::check_probability("threshold", threshold);
    detail::check_at_least("the number of quizzes", quizzes.size(), 1);
    for (const Quiz<Scalar>& quiz : quizzes) {
        detail::check_probability("a quiz's expected success", quiz.expected_success);
    }
    return detail::random_element(detail::easy_enough(quizzes, threshold), generator);
}

/// Independent quizzes, each drawn from the probabilities of a random one of `items`. No items give no quizzes.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<Quiz<Scalar>> generate_quizzes(const DistributionTable<Scalar>& probabilities,
                                                         std::span<const ItemId> items,
                                                         const ConfusionTensor<Scalar>& confusion, Generator& generator,
                                                         const QuizOptions& options = {}) {
    detail::check_probability("min_success", options.min_success);
    detail::check_at_least("attempts", options.attempts, 1);
    detail::check_count("quizzes", options.count);
    detail::check_options(options.difficulty);
    if (!items.empty()) {
        detail::check_same_classes("the probabilities", probabilities.classes(), "the tensor", confusion.classes());
    }
    for (const ItemId item : items) {
        detail::check_id("item", item, probabilities.items());
    }
    Generator draws = generator;  // A refused call leaves the caller's generator as it was.
    const auto draw = [&] {
        Quiz<Scalar> quiz{.item = detail::random_element(items, draws)};
        const auto distribution = probabilities[quiz.item];
        quiz.choices = options.examples != nullptr
                           ? sample_classes(distribution, options.size, *options.examples, draws)
                           : sample_classes(distribution, options.size, draws);
        detail::shuffle(quiz.choices, draws);
        quiz.expected_success = detail::equation_1(quiz.choices, distribution, confusion, options.difficulty);
        return quiz;
    };
    std::vector<Quiz<Scalar>> quizzes;
    std::vector<Quiz<Scalar>> tried;
    while (!items.empty() && quizzes.size() < options.count) {
        tried.clear();
        bool met = false;
        while (!met && tried.size() < options.attempts) {
            tried.push_back(draw());
            met = tried.back().expected_success >= options.min_success;
        }
        quizzes.push_back(std::move(met ? tried.back() : tried[pick_quiz(tried, options.min_success, draws)]));
    }
    generator = draws;
    return quizzes;
}

}  // namespace crowdsage
