#pragma once

// A batch's annotators, indexed by the classes that they have learned.

#include <algorithm>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/confusion/detail/gains.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// A set of classes hashed to 128 bits: a class whose bit is clear is certainly not in it.
struct ClassFilter {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    void add(ClassId label) noexcept {
        const std::uint64_t hash = mix(index(label));
        ((hash & 64U) != 0 ? high : low) |= std::uint64_t{1} << (hash & 63U);
    }
    [[nodiscard]] bool may_hold(const ClassFilter& other) const noexcept {
        return ((other.low & ~low) | (other.high & ~high)) == 0;
    }
};

/// The skills of a batch's annotators at one moment, as gains over an untrained person, in flat arrays. With a
/// taxonomy, the "classes" here are all the keys of confusion/detail/gains.hpp.
struct SkillIndex {
    static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

    /// An entry of the class-to-annotators index, with enough to rule most pairs out without reading the profile.
    struct Learner {
        ClassFilter learned;
        double gain;
        std::uint32_t annotator;
    };

    double untrained = 0;
    std::vector<AnnotatorId> ids;
    std::vector<std::uint32_t> positions;  // By id.
    Groups<ClassTally> profiles;           // In rising order of class.
    std::vector<double> total_gains;
    double best_total_gain = 0;
    std::vector<std::uint32_t> costs;  // The number of classes mastered, as in the paper's Algorithm 1.
    Groups<Learner> learners;          // By class; only those with a gain above 0.
    std::vector<double> best_gains;    // By class.
    std::vector<double> worst_gains;   // By class, and empty without a taxonomy.
    const Taxonomy* taxonomy;

    /// Annotators are placed in an order that the seed scrambles, so that any stretch of a list is a fair sample.
    template <class Scalar>
    SkillIndex(std::vector<AnnotatorId> annotators, const Skills<Scalar>& skills, const AssignmentOptions& options)
        : untrained(skills.untrained()),
          ids(std::move(annotators)),
          positions(skills.annotators(), absent),
          best_gains(GainKeys{skills.classes()}.count(skills.taxonomy())),
          worst_gains(skills.taxonomy().groups() > 0 ? best_gains.size() : 0),
          taxonomy(&skills.taxonomy()) {
        const auto rank = [salt = mix(options.seed)](AnnotatorId id) { return mix(salt ^ index(id)); };
        std::sort(ids.begin(), ids.end(), [&](AnnotatorId a, AnnotatorId b) { return rank(a) < rank(b); });
        std::vector<ClassFilter> filters(ids.size());
        total_gains.resize(ids.size());
        costs.resize(ids.size());
        for (std::uint32_t position = 0; position < ids.size(); ++position) {
            positions[index(ids[position])] = position;
            for (const Practice& practice : skills.practice(ids[position])) {
                costs[position] += skills.skill(practice, options.now) >= options.min_success ? 1 : 0;
            }
            const Gains gains(skills, ids[position], options.now);
            total_gains[position] = gains.total;
            // Leaving losses out also covers what they add on a listed class that is less likely than an unlisted one.
            double positive_gain = 0;
            for (const auto& [label, gain] : gains.entries) {
                profiles.values.push_back({label, gain});
                best_gains[index(label)] = std::max(best_gains[index(label)], gain);
                if (!worst_gains.empty()) {
                    worst_gains[index(label)] = std::min(worst_gains[index(label)], gain);
                }
                positive_gain += std::max(gain, 0.0);
                filters[position].add(label);
            }
            check_count("skills", profiles.values.size());
            profiles.close();
            best_total_gain = std::max(best_total_gain, worst_gains.empty() ? positive_gain : gains.total);
        }
        learners = group_by<Learner>(best_gains.size(), ids.size(), Parallel(), [&](std::size_t a, const auto& emit) {
            for (const ClassTally& entry : profiles[a]) {
                if (entry.weight > 0) {
                    emit(index(entry.label), Learner{filters[a], entry.weight, static_cast<std::uint32_t>(a)});
                }
            }
        });
    }

    /// Writes `stamp` into an array by position, for those of the annotators who are in the batch.
    template <class Stamp>
    void mark(std::span<const AnnotatorId> annotators, std::vector<Stamp>& marks, Stamp stamp) const {
        for (const AnnotatorId annotator : annotators) {
            if (const std::uint32_t position = positions[index(annotator)]; position != absent) {
                marks[position] = stamp;
            }
        }
    }
};

}  // namespace crowdsage::detail
