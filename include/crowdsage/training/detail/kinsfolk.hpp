#pragma once

// Which class a quiz gets where an item's probabilities name none.

#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <map>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Draws relatives of an item's classes for one quiz. It borrows the distribution and the taxonomy.
template <class Scalar>
class Kinsfolk {
public:
    Kinsfolk(const DistributionView<Scalar>& distribution, const Taxonomy& taxonomy)
        : distribution_(distribution), taxonomy_(&taxonomy) {}

    /// A class that is allowed(class), from the smallest group around a random start that has one; else no_class.
    template <class Generator, class Allowed>
    [[nodiscard]] ClassId draw(Generator& generator, const Allowed& allowed) {
        for (GroupId group = start(generator); group != no_group; group = taxonomy_->parent(group)) {
            const auto [entry, fresh] = left_.try_emplace(group);
            std::vector<ClassId>& left = entry->second;
            if (fresh) {
                left = taxonomy_->classes_in(group);
            }
            while (!left.empty()) {
                const ClassId label = std::exchange(left[uniform_index(generator, left.size())], ClassId{left.back()});
                left.pop_back();
                if (allowed(label)) {
                    return label;
                }
            }
        }
        return no_class;
    }

private:
    /// A group by its part of the remaining mass; for the part that none has, a listed class's parent by probability.
    template <class Generator>
    [[nodiscard]] GroupId start(Generator& generator) const {
        double point = uniform(generator) * distribution_.rest();
        for (const auto& part : distribution_.group_rests()) {
            point -= part.probability;
            if (point < 0) {
                return part.group;
            }
        }
        point = uniform(generator) * (1 - distribution_.rest());
        for (const auto& entry : distribution_.listed()) {
            point -= entry.probability;
            if (point < 0) {
                return taxonomy_->parent(entry.label);
            }
        }
        return no_group;
    }

    DistributionView<Scalar> distribution_;
    const Taxonomy* taxonomy_;
    std::map<GroupId, std::vector<ClassId>> left_;  // The classes of a group that have not been tried.
};

}  // namespace crowdsage::detail
