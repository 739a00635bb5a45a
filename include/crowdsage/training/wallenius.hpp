#pragma once

#include <crowdsage/confusion/success.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/training/examples.hpp>
#include <cstddef>
#include <string_view>
#include <vector>

namespace crowdsage {
namespace detail {

inline void check_quiz_size(std::size_t size, std::size_t classes, std::string_view which = "classes") {
    if (size < 1 || size > classes) {
        fail("the quiz size is ", size, "; it must be from 1 to ", classes, ", the number of ", which);
    }
}

/// The classes of a distribution that have not been drawn yet. The unlisted ones are only counted, so that the cost
/// does not depend on the number of classes.
template <class Scalar>
class Urn {
public:
    /// With examples, only the classes that have one are in the urn.
    Urn(const DistributionView<Scalar>& distribution, const Examples* examples)
        : distribution_(distribution),
          examples_(examples),
          size_(examples != nullptr ? examples->teachable().size() : distribution.classes()),
          unlisted_(size_) {
        listed_.reserve(distribution.listed().size());
        for (const auto& entry : distribution.listed()) {
            if (examples == nullptr || !(*examples)[entry.label].empty()) {
                listed_.push_back(entry);
                --unlisted_;
            }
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
    template <class Generator>
    ClassId next(const std::vector<ClassId>& drawn, Generator& generator) {
        // Summed afresh, since subtracting a weight near 1 would leave only rounding error of the small ones.
        double listed_mass = 0;
        for (const auto& entry : listed_) {
            listed_mass += entry.probability;
        }
        const double rest = static_cast<double>(unlisted_) * distribution_.rest_each();
        const double point = uniform(generator) * (listed_mass + rest);
        if (rest > 0 && point >= listed_mass) {
            --unlisted_;
            return any(generator, [&](ClassId label) {
                return !contains(drawn, label) && find_label(distribution_.listed(), label) == nullptr;
            });
        }
        if (listed_mass > 0) {
            return take_listed(point, listed_mass);
        }
        return any(generator, [&](ClassId label) { return !contains(drawn, label); });
    }

    ClassId take_listed(double point, double listed_mass) {
        std::size_t position = 0;
        for (double below = listed_[0].probability; below <= point && below < listed_mass;) {
            below += listed_[++position].probability;
        }
        const ClassId label = listed_[position].label;
        listed_[position] = listed_.back();
        listed_.pop_back();
        return label;
    }

    template <class Generator, class Allowed>
    ClassId any(Generator& generator, const Allowed& allowed) const {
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
    const Examples* examples_;
    std::size_t size_;
    std::size_t unlisted_;
    std::vector<ClassProbability<Scalar>> listed_;
};

}  // namespace detail

/// Draws `size` different classes one after another, each in proportion to its probability among those left, which is
/// Wallenius' noncentral hypergeometric law. The remaining mass can be drawn too, and once no probability is left the
/// quiz fills up evenly from the other classes. They are returned in the order drawn, so shuffle them before showing.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<ClassId> sample_classes(const DistributionView<Scalar>& distribution, std::size_t size,
                                                  Generator& generator) {
    return detail::Urn<Scalar>(distribution, nullptr).draw(size, generator);
}

/// The same among the classes that have an example.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::vector<ClassId> sample_classes(const DistributionView<Scalar>& distribution, std::size_t size,
                                                  const Examples& examples, Generator& generator) {
    detail::check_same_classes("the distribution", distribution.classes(), "the examples", examples.classes());
    return detail::Urn<Scalar>(distribution, &examples).draw(size, generator);
}

}  // namespace crowdsage
