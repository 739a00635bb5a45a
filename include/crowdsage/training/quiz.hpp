#pragma once

// Generating single quizzes of a given difficulty.

#include <algorithm>
#include <concepts>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/training/difficulty.hpp>
#include <crowdsage/training/examples.hpp>
#include <crowdsage/training/wallenius.hpp>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace crowdsage {

/// A set of classes to tell apart.
template <std::floating_point Scalar>
struct Quiz {
    ItemId item{};                   ///< The item whose probabilities the quiz was drawn from.
    std::vector<ClassId> choices{};  ///< The classes in random order, ready to show.
    Scalar expected_success = 0;     ///< What expected_success() gives; lower is harder.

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
    /// How many draws each quiz gets to meet min_success. If none does, one of the easiest quarter is taken.
    std::size_t attempts = 64;
    /// If set, classes without an example are left out. The pointer is only used during the call.
    const Examples* examples = nullptr;
    /// How a quiz's expected success is estimated.
    DifficultyOptions difficulty{};
    /// If set, quizzes fill up with relatives, as in sample_classes(). The pointer is only used during the call.
    const Taxonomy* taxonomy = nullptr;
};

namespace detail {

/// The positions of the candidates that meet the threshold or, if none does, of the easiest quarter.
template <class Candidates>
std::vector<std::size_t> easy_enough(const Candidates& candidates, double threshold) {
    constexpr std::size_t quarters = 4;  // The one easiest would be the same quiz for everyone.
    std::vector<double> ranked;
    ranked.reserve(candidates.size());
    for (const auto& candidate : candidates) {
        ranked.push_back(candidate.expected_success);
    }
    std::sort(ranked.begin(), ranked.end(), std::greater());
    const double least = ranked.front() >= threshold ? threshold : ranked[(ranked.size() - 1) / quarters];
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

/// Draws a few quizzes. Each step is done for all of them and fetches what the next will read, since among many items
/// and classes the time would otherwise go in waiting for memory.
template <class Scalar, RandomBits Generator>
void draw_quizzes(std::span<Quiz<Scalar>> quizzes, const DistributionTable<Scalar>& probabilities,
                  std::span<const ItemId> items, const ConfusionTensor<Scalar>& confusion, Generator& generator,
                  const QuizOptions& options) {
    const auto fetch = [](const auto& entries) {
        constexpr std::size_t most = 32;
        constexpr std::size_t per_cache_line = 4;
        for (std::size_t i = 0; i < std::min(entries.size(), most); i += per_cache_line) {
            prefetch(&entries[i]);
        }
    };
    for (Quiz<Scalar>& quiz : quizzes) {
        quiz.item = random_element(items, generator);
    }
    for (const Quiz<Scalar>& quiz : quizzes) {
        fetch(probabilities[quiz.item].listed());
    }
    for (Quiz<Scalar>& quiz : quizzes) {
        quiz.choices = ClassSampler<Scalar>(probabilities[quiz.item], options.examples, options.taxonomy)
                           .draw(options.size, generator);
        for (const ClassId label : quiz.choices) {
            prefetch(&confusion.crowd_row(label).cells);
        }
    }
    for (std::size_t i = 0; i <= quizzes.size(); ++i) {
        if (i < quizzes.size()) {
            for (const ClassId label : quizzes[i].choices) {
                fetch(confusion.crowd_row(label).cells);
            }
            shuffle(quizzes[i].choices, generator);
        }
        if (i > 0) {
            Quiz<Scalar>& quiz = quizzes[i - 1];
            quiz.expected_success =
                unchecked_success(quiz.choices, probabilities[quiz.item], confusion, options.difficulty);
        }
    }
}

}  // namespace detail

/// The position of a random quiz among those whose expected success is at least `threshold`.
/// If there is none, as on the first day, the choice is among the easiest quarter.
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
    const auto draw = [&](std::span<Quiz<Scalar>> some) {
        detail::draw_quizzes(some, probabilities, items, confusion, draws, options);
    };
    constexpr std::size_t together = 16;  // Enough to hide the waits. It also sets the order of the draws.
    std::vector<Quiz<Scalar>> quizzes(items.empty() ? 0 : options.count);
    for (std::size_t first = 0; first < quizzes.size(); first += together) {
        draw({&quizzes[first], std::min(together, quizzes.size() - first)});
    }
    for (Quiz<Scalar>& quiz : quizzes) {
        if (quiz.expected_success < options.min_success) {
            std::vector<Quiz<Scalar>> tried{quiz};
            while (tried.back().expected_success < options.min_success && tried.size() < options.attempts) {
                draw({&tried.emplace_back(), 1});
            }
            quiz = tried[pick_quiz(tried, options.min_success, draws)];
        }
    }
    generator = draws;
    return quizzes;
}

}  // namespace crowdsage
