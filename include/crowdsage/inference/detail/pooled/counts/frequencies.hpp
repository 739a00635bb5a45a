#pragma once

#include <cmath>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/pooled/counts/crowd_counts.hpp>
#include <crowdsage/inference/detail/pooled/model/constants.hpp>
#include <cstddef>
#include <vector>

// How common each class and each group is.
namespace crowdsage::detail::pooled {

class Frequencies {
public:
    /// The sums over some classes.
    struct Sums {
        double classes = 0;
        double items = 0;
        double guesses = 0;  ///< In proportion to how often a guess names one of them.
    };

    ClassTotals all;  ///< Over all classes.

    Frequencies() = default;

    /// Guesses favour common classes, but less than right answers do. With n(l) votes for a class, N in all and C
    /// classes, a guess names it with the base rate
    ///
    ///     u(l) ~ sqrt(n(l) + C / (C + N))
    ///
    /// What is left to a class that nobody names fades as the votes come in, so unused classes change next to nothing.
    Frequencies(const CrowdCounts& crowd, const Taxonomy& taxonomy)
        : classes_(crowd.classes.size()), groups_(taxonomy.groups()) {
        for (const ClassTotals& each : crowd.classes) {
            all += each;
        }
        const double classes = static_cast<double>(classes_.size()) + 1;
        const auto guesses = [unseen = classes / (classes + all.named)](double named) {
            return std::sqrt(named + unseen);
        };
        unused_ = {1, 0, guesses(0)};
        for (std::uint32_t id = 0; id < classes_.size(); ++id) {
            classes_[id] = {1, crowd.classes[id].items, guesses(crowd.classes[id].named)};
            add(whole_, classes_[id]);
            for (GroupId group = taxonomy.parent(ClassId{id}); group != no_group; group = taxonomy.parent(group)) {
                add(groups_[index(group)], classes_[id]);
            }
        }
        for (const Sums& each : classes_) {
            squares_ += each.guesses * each.guesses;
        }
    }

    // Classes and groups may be newer than the counts, so `size` says how many classes there now are.

    [[nodiscard]] const Sums& of(ClassId label) const noexcept {
        return index(label) < classes_.size() ? classes_[index(label)] : unused_;
    }
    [[nodiscard]] Sums of(GroupId group, std::size_t size) const noexcept {
        return grown(index(group) < groups_.size() ? groups_[index(group)] : Sums{}, size);
    }
    [[nodiscard]] Sums of_all(std::size_t size) const noexcept { return grown(whole_, size); }

    /// The chance that two guesses agree.
    [[nodiscard]] double chance(std::size_t size) const noexcept {
        const double newer = positive(static_cast<double>(size) - whole_.classes);
        const double sum = of_all(size).guesses;
        return (squares_ + newer * unused_.guesses * unused_.guesses) / (sum * sum);
    }

private:
    static void add(Sums& sum, const Sums& more) noexcept {
        sum = {sum.classes + more.classes, sum.items + more.items, sum.guesses + more.guesses};
    }

    [[nodiscard]] Sums grown(const Sums& sums, std::size_t size) const noexcept {
        const auto classes = static_cast<double>(size);
        return {classes, sums.items, sums.guesses + positive(classes - sums.classes) * unused_.guesses};
    }

    std::vector<Sums> classes_;
    std::vector<Sums> groups_;
    Sums whole_;
    double squares_ = 0;  // Of the classes' guesses.
    Sums unused_{1, 0, 1};
};

}  // namespace crowdsage::detail::pooled
