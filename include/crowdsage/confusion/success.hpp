#pragma once

// An annotator's chance of being right on an item.

#include <algorithm>
#include <crowdsage/confusion/detail/gains.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <string_view>

namespace crowdsage {
namespace detail {

inline void check_same_classes(std::string_view name, std::size_t classes, std::string_view other_name,
                               std::size_t other_classes) {
    if (classes != other_classes) {
        fail("the number of classes is ", classes, " in ", name, " and ", other_classes, " in ", other_name,
             "; they must be equal");
    }
}

}  // namespace detail

/// The chance that an annotator is right on an item at time `now`: the sum over classes of probability x skill.
/// If the skills have a taxonomy, the sum follows the item's group_rests().
template <class Scalar>
[[nodiscard]] Scalar success_probability(const DistributionView<Scalar>& item, const Skills<Scalar>& skills,
                                         AnnotatorId annotator, double now = 0) {
    detail::check_same_classes("the distribution", item.classes(), "the skills", skills.classes());
    if (skills.taxonomy().groups() > 0) {
        return static_cast<Scalar>(detail::Chances<Scalar>(skills, annotator, now).success(item));
    }
    const double untrained = skills.untrained();
    double success = untrained;
    auto listed = item.listed().begin();
    for (const Practice& practice : skills.practice(annotator)) {
        while (listed != item.listed().end() && listed->label < practice.label) {
            ++listed;
        }
        const bool found = listed != item.listed().end() && listed->label == practice.label;
        if (const double probability = found ? listed->probability : item.rest_each(); probability > 0) {
            success += probability * (skills.skill(practice, now) - untrained);
        }
    }
    return static_cast<Scalar>(std::clamp(success, 0.0, 1.0));
}

}  // namespace crowdsage
