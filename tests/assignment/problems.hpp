#pragma once

#include <algorithm>
#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace testing {

using namespace crowdsage;

/// A seeded batch with uneven skills, remaining mass, limits of its own and items already seen.
template <class Scalar = double>
struct RandomBatch {
    Skills<Scalar> skills;
    DistributionTable<Scalar> probabilities;
    std::vector<std::vector<AnnotatorId>> seen;
    std::vector<OpenItem<Scalar>> items;
    std::vector<AvailableAnnotator> annotators;

    RandomBatch(const Sizes& sizes, std::uint64_t seed)
        : skills(sizes, {.fading = exponential_fading(50)}),
          probabilities(sizes.items, sizes.classes),
          seen(sizes.items) {
        Random random(seed);
        const auto below = [&](std::size_t count) { return portable::uniform_index(random, count); };
        for (std::uint32_t id = 0; id < sizes.annotators; ++id) {
            for (std::size_t left = below(2 * sizes.classes); left > 0; --left) {
                const double right = below(8) == 0 ? 0 : 40 - 12 * portable::uniform(random);
                skills.add(AnnotatorId{id}, {static_cast<ClassId>(below(sizes.classes)), right, 40, -1.0 * id});
            }
            annotators.push_back({AnnotatorId{id}, below(12)});
        }
        for (std::uint32_t id = 0; id < sizes.items; ++id) {
            std::vector<ClassProbability<Scalar>> listed;
            double mass = 1;
            for (std::size_t label = below(sizes.classes), left = below(5); left > 0; --left, ++label) {
                const double share = mass * std::sqrt(portable::uniform(random));
                listed.push_back({static_cast<ClassId>(label % sizes.classes), static_cast<Scalar>(share)});
                mass -= share;
            }
            probabilities.set(ItemId{id}, listed);
            seen[id] = {static_cast<AnnotatorId>(below(sizes.annotators)), static_cast<AnnotatorId>(below(2))};
        }
        for (std::uint32_t id = 0; id < sizes.items; ++id) {
            items.push_back({ItemId{id}, probabilities[ItemId{id}], seen[id], below(6), portable::uniform(random) / 2});
        }
    }

    [[nodiscard]] AssignmentResult<Scalar> solve(const AssignmentOptions& options) const {
        return assign(items, annotators, skills, options);
    }

    /// From the definition, over all classes.
    [[nodiscard]] double success(std::size_t item, std::size_t annotator) const {
        double sum = 0;
        for (std::uint32_t label = 0; label < skills.classes(); ++label) {
            sum += static_cast<double>(items[item].probabilities[ClassId{label}]) *
                   skills.skill(static_cast<AnnotatorId>(annotator), ClassId{label});
        }
        return sum;
    }

    [[nodiscard]] bool allowed(std::size_t item, std::size_t annotator, double min_success) const {
        return std::ranges::count(seen[item], static_cast<AnnotatorId>(annotator)) == 0 &&
               success(item, annotator) >= min_success;
    }
};

/// The room that items and annotators have left, and the pairs made so far.
struct Ledger {
    std::vector<std::size_t> items;
    std::vector<std::size_t> annotators;
    std::vector<std::pair<std::size_t, std::size_t>> pairs;

    template <class Scalar>
    Ledger(const RandomBatch<Scalar>& batch, const AssignmentOptions& options) {
        for (const auto& item : batch.items) {
            items.push_back(std::min(item.limit, options.per_item));
        }
        for (const auto& annotator : batch.annotators) {
            annotators.push_back(std::min(annotator.limit, options.per_annotator));
        }
    }

    [[nodiscard]] bool has_room(std::size_t item, std::size_t annotator) const {
        return items[item] > 0 && annotators[annotator] > 0 &&
               std::ranges::count(pairs, std::pair(item, annotator)) == 0;
    }

    void take(std::size_t item, std::size_t annotator) {
        --items[item];
        --annotators[annotator];
        pairs.emplace_back(item, annotator);
    }
};

}  // namespace testing
