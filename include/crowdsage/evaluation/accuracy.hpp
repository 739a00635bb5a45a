#pragma once

// How often, and how nearly, the likeliest class is the true one.

#include <algorithm>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/math.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace crowdsage {

/// How the true class is ranked against others of the same probability.
struct RankingOptions {
    /// False ranks the lowest id first, as top() does, so the score is that of the labels a user would get. True gives
    /// the mean over all orders of the tied classes, which is fairer between methods when ids follow frequency.
    bool share_ties = false;
};

namespace detail {

/// The true class is equally likely to be at each place from `first` to `last`, counting from 1.
struct Places {
    std::size_t first;
    std::size_t last;

    [[nodiscard]] double width() const noexcept { return static_cast<double>(last - first + 1); }
    [[nodiscard]] double chance_of_first() const noexcept { return first == 1 ? 1 / width() : 0; }
    template <class = void>  // See core/math.hpp.
    [[nodiscard]] double mean_reciprocal() const {
        // 1 / a + ... + 1 / b = psi(b + 1) - psi(a), and a tie may span all the unlisted classes.
        const auto low = static_cast<double>(first);
        return first == last ? 1 / low : (digamma(static_cast<double>(last + 1)) - digamma(low)) / width();
    }
};

template <class Scalar>
Places places_of(const DistributionView<Scalar>& distribution, ClassId label, const RankingOptions& options) {
    const Scalar own = distribution[label];
    std::size_t above = 0;
    std::size_t level = 0;  // The true class counts itself.
    std::size_t level_before = 0;
    const auto count = [&](Scalar probability, std::size_t classes, std::size_t with_lower_id) {
        above += probability > own ? classes : 0;
        level += probability == own ? classes : 0;
        level_before += probability == own ? with_lower_id : 0;
    };
    std::size_t listed_before = 0;
    for (const auto& entry : distribution.listed()) {
        const std::size_t before = entry.label < label ? 1 : 0;
        count(entry.probability, 1, before);
        listed_before += before;
    }
    count(distribution.rest_each(), distribution.classes() - distribution.listed().size(),
          index(label) - listed_before);
    return options.share_ties ? Places{above + 1, above + level}
                              : Places{above + level_before + 1, above + level_before + 1};
}

template <class Scalar, class Score>
std::vector<double> score_each(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth,
                               const RankingOptions& options, const Score& score) {
    check_truth(table, truth);
    std::vector<double> scores;
    scores.reserve(truth.size());
    for (const TrueLabel& known : truth) {
        scores.push_back(score(places_of(table[known.item], known.label, options)));
    }
    return scores;
}

/// Sums in rising order, so that the order of the list does not reach the last digit.
[[nodiscard]] inline double mean_of(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return mean_of(std::accumulate(values.begin(), values.end(), 0.0), values.size());
}

}  // namespace detail

/// For each true label, 1 if it is the item's likeliest class and else 0: the scores for a paired significance test.
template <class Scalar>
[[nodiscard]] std::vector<double> correctness(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth,
                                              const RankingOptions& options = {}) {
    return detail::score_each(table, truth, options, [](detail::Places places) { return places.chance_of_first(); });
}

/// For each true label, the average precision of the item's classes ranked by probability. With one true class that
/// is 1 / its rank.
template <class Scalar>
[[nodiscard]] std::vector<double> average_precisions(const DistributionTable<Scalar>& table,
                                                     std::span<const TrueLabel> truth,
                                                     const RankingOptions& options = {}) {
    return detail::score_each(table, truth, options, [](detail::Places places) { return places.mean_reciprocal(); });
}

/// The share of the labelled items whose likeliest class is the true one. NaN without true labels.
template <class Scalar>
[[nodiscard]] double accuracy(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth,
                              const RankingOptions& options = {}) {
    return detail::mean_of(correctness(table, truth, options));
}

/// The mean of average_precisions(), as in the paper's Table I. NaN without true labels.
template <class Scalar>
[[nodiscard]] double mean_average_precision(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth,
                                            const RankingOptions& options = {}) {
    return detail::mean_of(average_precisions(table, truth, options));
}

/// The mean accuracy of the classes that occur among the true labels, so a rare class counts as much as a common one.
/// NaN without true labels.
template <class Scalar>
[[nodiscard]] double macro_recall(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth,
                                  const RankingOptions& options = {}) {
    std::vector<TrueLabel> by_class(truth.begin(), truth.end());
    std::sort(by_class.begin(), by_class.end(), detail::by_label);
    const std::vector<double> right = correctness(table, by_class, options);
    std::vector<double> recalls;
    for (std::size_t begin = 0, end = 0; begin < by_class.size(); begin = end) {
        while (end < by_class.size() && by_class[end].label == by_class[begin].label) {
            ++end;
        }
        recalls.push_back(detail::mean_of({right.data() + begin, right.data() + end}));
    }
    return detail::mean_of(recalls);
}

}  // namespace crowdsage
