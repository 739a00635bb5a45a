#pragma once

// Drawing a quiz's classes from an item's probabilities.

#include <array>
#include <bit>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/training/examples.hpp>
#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

inline void check_quiz_size(std::size_t size, std::size_t classes, std::string_view which = "classes") {
    if (size < 1 || size > classes) {
        fail("the quiz size is ", size, "; it must be from 1 to ", classes, ", the number of ", which);
    }
}

/// The classes of a distribution that have not been drawn yet, as a tree of sums. Its leaves are the listed classes and
/// then all the unlisted ones together, so that the cost does not depend on the number of classes.
template <class Scalar>
class ClassSampler {
public:
    /// With examples, only the classes that have one are drawn. With a taxonomy, the unlisted draws are relatives.
    ClassSampler(const DistributionView<Scalar>& distribution, const Examples* examples,
                 const Taxonomy* taxonomy = nullptr)
        : distribution_(distribution),
          listed_(distribution.listed()),
          rest_each_(distribution.rest_each()),
          examples_(examples),
          size_(examples != nullptr ? examples->teachable().size() : distribution.classes()),
          unlisted_(size_),
          leaves_(std::bit_ceil(listed_.size() + 1)),
          sums_(2 * leaves_) {
        if (examples != nullptr) {
            check_same_classes("the distribution", distribution.classes(), "the examples", examples->classes());
        }
        if (taxonomy != nullptr && taxonomy->groups() > 0) {
            check_taxonomy_fits(*taxonomy, distribution.classes());
            taxonomy_ = taxonomy;
        }
        for (std::size_t i = 0; i < listed_.size(); ++i) {
            if (is_teachable(listed_[i].label)) {
                sums_[leaves_ + i] = listed_[i].probability;
                --unlisted_;
            }
        }
        sums_[leaves_ + listed_.size()] = static_cast<double>(unlisted_) * rest_each_;
        for (std::size_t node = leaves_ - 1; node > 0; --node) {
            sums_[node] = sums_[2 * node] + sums_[2 * node + 1];
        }
    }

    template <RandomBits Generator>
    std::vector<ClassId> draw(std::size_t count, Generator& generator) && {
        check_quiz_size(count, size_, examples_ != nullptr ? "classes with examples" : "classes");
        std::vector<ClassId> drawn;
        drawn.reserve(count);
        while (drawn.size() < count) {
            drawn.push_back(next(drawn, generator));
        }
        return drawn;
    }

private:
    [[nodiscard]] bool is_teachable(ClassId label) const {
        return examples_ == nullptr || !(*examples_)[label].empty();
    }

    template <class Generator>
    ClassId next(const std::vector<ClassId>& drawn, Generator& generator) {
        if (sums_[1] <= 0) {
            return any(generator, [&](ClassId label) { return !contains(drawn, label); });
        }
        const std::size_t leaf = find(uniform(generator) * sums_[1]);
        if (leaf < listed_.size()) {
            set(leaf, 0);
            return listed_[leaf].label;
        }
        set(leaf, static_cast<double>(--unlisted_) * rest_each_);
        return any(generator,
                   [&](ClassId label) { return !contains(drawn, label) && find_label(listed_, label) == nullptr; });
    }

    /// The turns are arithmetic, as no branch predictor could guess them. Rounding never leads to an empty leaf.
    [[nodiscard]] std::size_t find(double point) const noexcept {
        std::size_t node = 1;
        while (node < leaves_) {
            const std::array<double, 2> points{point, point - sums_[2 * node]};
            const auto right =
                static_cast<std::size_t>(point >= sums_[2 * node]) & static_cast<std::size_t>(sums_[2 * node + 1] > 0);
            point = points[right];
            node = 2 * node + right;
        }
        return node - leaves_;
    }

    /// Sums afresh, since subtracting a weight near 1 would leave only rounding error of the small ones.
    void set(std::size_t leaf, double weight) noexcept {
        std::size_t node = leaves_ + leaf;
        for (sums_[node] = weight; node > 1; node /= 2) {
            weight += sums_[node ^ 1U];
            sums_[node / 2] = weight;
        }
    }

    /// A group by its part of the remaining mass; for the part that none has, a listed class's parent by probability.
    template <class Generator>
    [[nodiscard]] GroupId likely_group(Generator& generator) const {
        double point = uniform(generator) * distribution_.rest();
        for (const auto& part : distribution_.group_rests()) {
            point -= part.probability;
            if (point < 0) {
                return part.group;
            }
        }
        point = uniform(generator) * (1 - distribution_.rest());
        for (const auto& entry : listed_) {
            point -= entry.probability;
            if (point < 0) {
                return taxonomy_->parent(entry.label);
            }
        }
        return no_group;
    }

    /// A random class that is allowed(class): from the smallest group around a likely one that has any, else from all.
    template <class Generator, class Allowed>
    ClassId any(Generator& generator, const Allowed& allowed) {
        GroupId group = taxonomy_ != nullptr ? likely_group(generator) : no_group;
        for (; group != no_group; group = taxonomy_->parent(group)) {
            if (!untried_.contains(group)) {
                untried_[group] = taxonomy_->classes_in(group);
            }
            for (std::vector<ClassId>& left = untried_[group]; !left.empty();) {
                const ClassId label = std::exchange(left[uniform_index(generator, left.size())], ClassId{left.back()});
                left.pop_back();
                if (is_teachable(label) && allowed(label)) {
                    return label;
                }
            }
        }
        for (;;) {
            const std::size_t position = uniform_index(generator, size_);
            const ClassId label =
                examples_ != nullptr ? examples_->teachable()[position] : static_cast<ClassId>(position);
            if (allowed(label)) {
                return label;
            }
        }
    }

    DistributionView<Scalar> distribution_;
    std::span<const ClassProbability<Scalar>> listed_;
    double rest_each_;
    const Examples* examples_;
    std::size_t size_;
    std::size_t unlisted_;
    std::size_t leaves_;
    std::vector<double> sums_;            // Node n is the sum of nodes 2n and 2n + 1.
    const Taxonomy* taxonomy_ = nullptr;  // Only one that has groups.
    std::map<GroupId, std::vector<ClassId>> untried_;
};

}  // namespace detail

/// Draws `size` different classes one after another, each in proportion to its probability among those left, which is
/// Wallenius' noncentral hypergeometric law. The remaining mass can be drawn too, and once no probability is left the
/// quiz fills up evenly from the other classes. The result is in the order drawn, so shuffle it before showing.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<ClassId> sample_classes(const DistributionView<Scalar>& distribution, std::size_t size,
                                                  Generator& generator) {
    return detail::ClassSampler<Scalar>(distribution, nullptr).draw(size, generator);
}

/// Draws `size` different classes by Wallenius' law, among the classes that have an example.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<ClassId> sample_classes(const DistributionView<Scalar>& distribution, std::size_t size,
                                                  const Examples& examples, Generator& generator) {
    return detail::ClassSampler<Scalar>(distribution, &examples).draw(size, generator);
}

/// Draws `size` different classes, the listed ones by Wallenius' law. A draw from the remaining mass, or one that fills
/// the quiz up, is the nearest relative of a likely class that is still free, or a class of a group that has a part of
/// that mass. The time grows with the size of the groups that are drawn from.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<ClassId> sample_classes(const DistributionView<Scalar>& distribution, std::size_t size,
                                                  const Taxonomy& taxonomy, Generator& generator) {
    return detail::ClassSampler<Scalar>(distribution, nullptr, &taxonomy).draw(size, generator);
}
/// Draws `size` different classes that have an example, and fills the quiz up with relatives from the taxonomy.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<ClassId> sample_classes(const DistributionView<Scalar>& distribution, std::size_t size,
                                                  const Examples& examples, const Taxonomy& taxonomy,
                                                  Generator& generator) {
    return detail::ClassSampler<Scalar>(distribution, &examples, &taxonomy).draw(size, generator);
}

}  // namespace crowdsage
