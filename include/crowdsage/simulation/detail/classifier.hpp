#pragma once

// An invented classifier of a given accuracy and confidence.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/look_alikes.hpp>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// Scores an item's true class, its look-alikes and a few common strangers as
///     strength * signal + noise + a bias towards common classes,
/// where the signal is largest for the true class and varies by item. The strength sets the accuracy, and the
/// sharpness of the softmax sets the confidence.
class SimulatedClassifier {
public:
    SimulatedClassifier(std::span<const ClassId> truth, const LookAlikes& look_alikes,
                        const std::vector<double>& frequencies, Random& random)
        : classes_(look_alikes.size()) {
        const WeightedChoice common(frequencies);
        for (const ClassId label : truth) {
            auto& scores = scores_.emplace_back();
            const double ease = std::exp(ease_spread * normal(random));
            const auto add = [&](ClassId scored, double signal) {
                if (std::ranges::count(scores, scored, &Score::label) == 0) {
                    const double bias = frequency_bias * std::log(frequencies[index(scored)]);
                    scores.push_back({scored, ease * signal, normal(random) + bias});
                }
            };
            add(label, 1);
            for (const LookAlike& other : look_alikes[index(label)]) {
                add(other.label, look_alike_signal * std::sqrt(other.similarity));
            }
            for (int drawn = 0; drawn < strangers; ++drawn) {
                add(static_cast<ClassId>(common(random)), 0);
            }
        }
    }

    /// The `listed` likeliest classes of each item, with about this accuracy and mean probability of the first. The
    /// `lacking` classes, in rising order, are then left out of the softmax, like outputs that a network does not have.
    template <class Scalar>
    [[nodiscard]] DistributionTable<Scalar> probabilities(double accuracy, double confidence, std::size_t listed,
                                                          std::span<const ClassId> lacking) const {
        DistributionTable<Scalar> table(scores_.size(), classes_);
        if (scores_.empty()) {
            return table;
        }
        const double strength = strength_for(accuracy);
        const double sharpness = sharpness_for(confidence, strength);
        for (std::size_t item = 0; item < scores_.size(); ++item) {
            std::vector<Score> scores = scores_[item];
            std::erase_if(scores, [&](const Score& score) { return std::ranges::binary_search(lacking, score.label); });
            auto row = softmax<Scalar>(scores, strength, sharpness);
            std::sort(row.begin(), row.end(), likelier);
            row.resize(std::min(listed, row.size()));
            table.set(static_cast<ItemId>(item), row);
        }
        return table;
    }

private:
    // Guesses at a real classifier's character. Its accuracy and confidence are fitted whatever these are.
    static constexpr int strangers = 12;        // Enough to fill the list of an item whose class has few look-alikes.
    static constexpr double ease_spread = 0.5;  // Of the logarithm of an item's signal: some photos are plainer.
    static constexpr double frequency_bias = 0.2;      // A classifier leans to the classes that it saw most.
    static constexpr double look_alike_signal = 0.75;  // Below 1, so that enough strength gets any item right.

    struct Score {
        ClassId label;
        double signal;
        double noise;
    };

    template <class Scalar>
    static std::vector<ClassProbability<Scalar>> softmax(const std::vector<Score>& scores, double strength,
                                                         double sharpness) {
        double peak = std::numeric_limits<double>::lowest();
        for (const Score& score : scores) {
            peak = std::max(peak, strength * score.signal + score.noise);
        }
        std::vector<ClassProbability<Scalar>> row;
        Scalar total = 0;
        for (const Score& score : scores) {
            const double weight = std::exp(sharpness * (strength * score.signal + score.noise - peak));
            total += row.emplace_back(ClassProbability<Scalar>{score.label, static_cast<Scalar>(weight)}).probability;
        }
        for (auto& entry : row) {
            entry.probability /= total;
        }
        return row;
    }

    /// Each item is right from some strength on, so this is a quantile of those strengths.
    [[nodiscard]] double strength_for(double accuracy) const {
        std::vector<double> needed;
        for (const auto& scores : scores_) {
            double least = 0;
            for (const Score& rival : std::span(scores).subspan(1)) {
                least = std::max(least, (rival.noise - scores[0].noise) / (scores[0].signal - rival.signal));
            }
            needed.push_back(least);
        }
        std::sort(needed.begin(), needed.end());
        constexpr double past_the_tie = 1.0001;
        return past_the_tie * needed[static_cast<std::size_t>(accuracy * static_cast<double>(needed.size() - 1))];
    }

    [[nodiscard]] double sharpness_for(double confidence, double strength) const {
        constexpr std::size_t sample_size = 4096;  // Gives the mean confidence to within 0.01.
        constexpr double tolerance = 1.01;         // Finer than the sample can tell.
        const auto sample = std::span(scores_).first(std::min(scores_.size(), sample_size));
        double low = 0.01;  // Nearly uniform.
        double high = 100;  // Nearly all on one class.
        while (high > tolerance * low) {
            const double middle = std::sqrt(low * high);
            double sum = 0;
            for (const auto& scores : sample) {
                sum += std::ranges::min(softmax<double>(scores, strength, middle), likelier).probability;
            }
            (sum < confidence * static_cast<double>(sample.size()) ? low : high) = middle;
        }
        return high;
    }

    std::size_t classes_;
    std::vector<std::vector<Score>> scores_;  // By item, the true class first.
};

}  // namespace crowdsage::detail
