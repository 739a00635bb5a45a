#pragma once

// How far skill on some classes of a group carries over to another.

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <crowdsage/confusion/skills.hpp>
#include <cstdint>
#include <map>

namespace crowdsage {

/// An estimate for Skills::set_transfer: the slope of people's accuracy on a class against their skill on its siblings,
/// once their skill on all other classes and their amount of practice are allowed for. Classes that they have barely
/// met count most. The estimate tends to 0 with a tree that says nothing, and is the default without answers.
template <class Scalar>
[[nodiscard]] double fit_transfer(const Skills<Scalar>& skills) {
    constexpr double default_weight = 1;  // About that of twenty first answers.
    constexpr double ridge = 1e-3;        // Keeps the other slopes finite.
    Eigen::Matrix4d products = Eigen::Vector4d(default_weight, ridge, ridge, ridge).asDiagonal();
    Eigen::Vector4d sums(default_weight * Skills<Scalar>::default_transfer, 0, 0, 0);
    const auto gain_of = [&](const Practice& practice) {
        return double{skills.skill(practice, practice.time)} - skills.untrained();
    };
    std::map<GroupId, detail::SiblingGains> groups;
    for (std::uint32_t annotator = 0; annotator < skills.annotators(); ++annotator) {
        detail::SiblingGains all;
        groups.clear();
        for (const Practice& practice : skills.practice(AnnotatorId{annotator})) {
            all.add(gain_of(practice));
            groups[skills.taxonomy().parent(practice.label)].add(gain_of(practice));
        }
        for (const Practice& practice : skills.practice(AnnotatorId{annotator})) {
            if (const GroupId parent = skills.taxonomy().parent(practice.label); parent != no_group) {
                detail::SiblingGains siblings = groups[parent];
                const detail::SiblingGains others{all.sum - siblings.sum, all.classes - siblings.classes};
                siblings.add(gain_of(practice), /*times=*/-1);
                const double newness = 1 / std::max(practice.answered, 1.0);
                const double weight = practice.answered * newness * newness;
                const Eigen::Vector4d row(siblings.mean(), others.mean(), newness, 1);
                products += weight * row * row.transpose();
                sums += weight * practice.right / practice.answered * row;
            }
        }
    }
    return std::clamp(products.inverse().row(0).dot(sums), 0.0, 1.0);
}

}  // namespace crowdsage
