#pragma once

// The items, classes and classifier of a simulation.

#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/simulation/detail/look_alikes.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage {

/// What a simulated world is like. The sizes are the paper's.
struct WorldOptions {
    /// The number of items to invent.
    std::size_t items = 6300;
    /// The number of classes to invent, at least 2.
    std::size_t classes = 1000;
    /// The class of rank r has a frequency in proportion to (r + 9)^-tail. At 0 all are equally common.
    double tail = 1;
    /// The share of items that the classifier gets right, which cannot go below what guessing among look-alikes gives.
    double classifier_accuracy = 0.7;
    /// How far the mean probability of the classifier's first class is above its accuracy.
    double overconfidence = 0.12;
    /// How many classes the classifier lists for an item. With fewer, the true class is more often missing.
    std::size_t listed = 10;
    /// Decides the classes, the items and the classifier's output.
    std::uint64_t seed = 0;
    /// The share of the classes that the classifier lacks and never lists. Their probability goes to the other classes
    /// in proportion, which for their own items are mostly look-alikes. `classifier_accuracy` and `overconfidence` are
    /// what the classifier would have with all classes.
    double lacking_share = 0;
};

/// Items with their true classes and a classifier's probabilities. A campaign is only ever given the probabilities.
template <std::floating_point Scalar = double>
class World {
public:
    /// Invents a long-tailed set of look-alike classes, items of them, and an overconfident classifier.
    explicit World(const WorldOptions& options = {});

    /// Invents a world for the classes of a taxonomy, in place of `options.classes`. Relatives look alike.
    World(const WorldOptions& options, Taxonomy taxonomy);

    /// Takes a real classifier's output and each item's true class. The classes that it confuses look alike. The
    /// taxonomy may have fewer classes, and does not change which look alike.
    World(DistributionTable<Scalar> priors, std::vector<ClassId> truth, Taxonomy taxonomy = {});

    /// The number of items, each of which has a true class.
    [[nodiscard]] std::size_t items() const noexcept { return truth_.size(); }
    /// The number of classes, with those that the classifier lacks.
    [[nodiscard]] std::size_t classes() const noexcept { return priors_.classes(); }
    /// The classifier's probabilities.
    [[nodiscard]] const DistributionTable<Scalar>& priors() const noexcept { return priors_; }
    /// Each item's true class.
    [[nodiscard]] std::span<const ClassId> truth() const noexcept { return truth_; }
    /// The given taxonomy, or the genera and families of invented classes. SimulationOptions::use_taxonomy uses it.
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return taxonomy_; }
    /// The classes that WorldOptions::lacking_share took from the classifier, in rising order.
    [[nodiscard]] std::span<const ClassId> lacking_classes() const noexcept { return lacking_; }
    /// @cond internal
    [[nodiscard]] const detail::LookAlikes& look_alikes(detail::Unchecked /*tag*/) const noexcept {
        return look_alikes_;
    }
    /// @endcond

private:
    void invent(const WorldOptions& options, std::size_t classes);

    DistributionTable<Scalar> priors_;
    std::vector<ClassId> truth_;
    detail::LookAlikes look_alikes_;
    Taxonomy taxonomy_;
    std::vector<ClassId> lacking_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/simulation/detail/world_definitions.hpp>
#endif
