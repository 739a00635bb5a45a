#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/simulation/detail/classifier.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/flora.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// What a simulated world is like. The sizes are the paper's.
struct WorldOptions {
    std::size_t items = 6300;
    std::size_t classes = 1000;
    /// The class of rank r has a frequency in proportion to (r + 9)^-tail. At 0 all are equally common.
    double tail = 1;
    /// The share of items that the classifier gets right. It cannot go below what guessing among look-alikes gives.
    double classifier_accuracy = 0.7;
    /// How far the mean probability of the classifier's first class is above its accuracy.
    double overconfidence = 0.12;
    /// How many classes the classifier lists for an item. With fewer, the true class is more often missing.
    std::size_t listed = 10;
    std::uint64_t seed = 0;
};

/// Items with their true classes and a classifier's probabilities. A campaign is only ever given the probabilities.
template <std::floating_point Scalar = double>
class World {
public:
    /// Invents a long-tailed set of look-alike classes, items of them, and an overconfident classifier.
    explicit World(const WorldOptions& options = {}) {
        detail::check_range("the number of classes", options.classes, 2, max_count);
        detail::check_range("tail", options.tail, 0, 10);
        detail::check_probability("classifier_accuracy", options.classifier_accuracy);
        detail::check_range("overconfidence", options.overconfidence, -1, 1);
        detail::check_range("listed", options.listed, 1, max_count);
        detail::check_range("the number of items", options.items, 0, max_count / options.listed);
        Random random = detail::stream(options.seed, detail::Stream::classes);
        const std::vector<double> frequencies = detail::long_tail(options.classes, options.tail, random);
        look_alikes_ = detail::make_families(options.classes, random);
        const detail::Lottery common(frequencies);
        truth_.resize(options.items);
        std::generate(truth_.begin(), truth_.end(), [&] { return static_cast<ClassId>(common(random)); });
        random = detail::stream(options.seed, detail::Stream::classifier);
        priors_ = detail::SimulatedClassifier(truth_, look_alikes_, frequencies, random)
                      .probabilities<Scalar>(options.classifier_accuracy,
                                             options.classifier_accuracy + options.overconfidence, options.listed);
    }

    /// From a real classifier's output and each item's true class. The classes that it confuses look alike.
    World(DistributionTable<Scalar> priors, std::vector<ClassId> truth)
        : priors_(std::move(priors)), truth_(std::move(truth)) {
        detail::check_range("the number of classes", classes(), 2, max_count);
        if (truth_.size() != priors_.items()) {
            detail::fail("there are ", truth_.size(), " true classes for ", priors_.items(),
                         " items; each item must have one");
        }
        for (const ClassId label : truth_) {
            detail::check_id("true class", label, classes());
        }
        look_alikes_ = detail::observed_look_alikes(priors_, truth_);
    }

    [[nodiscard]] std::size_t items() const noexcept { return truth_.size(); }
    [[nodiscard]] std::size_t classes() const noexcept { return priors_.classes(); }
    /// The classifier's probabilities.
    [[nodiscard]] const DistributionTable<Scalar>& priors() const noexcept { return priors_; }
    /// Each item's true class.
    [[nodiscard]] std::span<const ClassId> truth() const noexcept { return truth_; }
    /// For the library's own use.
    [[nodiscard]] const detail::LookAlikes& look_alikes(detail::Unchecked /*tag*/) const noexcept {
        return look_alikes_;
    }

private:
    DistributionTable<Scalar> priors_;
    std::vector<ClassId> truth_;
    detail::LookAlikes look_alikes_;
};

}  // namespace crowdsage
