#pragma once

// What votes, scores and quiz answers become when classes are merged, split or renumbered.

#include <algorithm>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// What takes a class's place: one class, or several with a group that holds them, or nothing. An answer has the same
/// shape, where several classes without a group are hesitation.
struct Replacement {
    std::vector<ClassId> classes{};  // Rising.
    GroupId group = no_group;

    friend bool operator==(const Replacement&, const Replacement&) = default;
};

/// The heirs of each old class. A class without an entry stays as it is.
struct ClassMap {
    std::map<ClassId, Replacement> entries;

    [[nodiscard]] bool empty() const noexcept { return entries.empty(); }
    [[nodiscard]] bool has(ClassId label) const { return entries.contains(label); }
    [[nodiscard]] bool has_any(std::span<const ClassId> labels) const {
        return std::ranges::any_of(labels, [this](ClassId label) { return has(label); });
    }
    template <class Scalar>
    [[nodiscard]] bool has_any(const DistributionView<Scalar>& row) const {
        return !empty() && std::ranges::any_of(row.listed(), [this](const auto& entry) { return has(entry.label); });
    }

    [[nodiscard]] Taxon taxon(Taxon old) const {
        const auto found = entries.find(old.label());
        if (found == entries.end()) {
            return old;
        }
        const Replacement& heirs = found->second;
        return heirs.group != no_group || heirs.classes.size() != 1 ? Taxon(heirs.group) : Taxon(heirs.classes.front());
    }

    /// All the heirs of these classes, in rising order.
    [[nodiscard]] std::vector<ClassId> classes(std::span<const ClassId> old) const {
        std::vector<ClassId> all;
        for (const ClassId label : old) {
            const auto found = entries.find(label);
            const auto heirs = found != entries.end() ? std::span(found->second.classes) : std::span(&label, 1);
            all.insert(all.end(), heirs.begin(), heirs.end());
        }
        std::sort(all.begin(), all.end());
        all.erase(std::unique(all.begin(), all.end()), all.end());
        return all;
    }

    /// A vote for a split class names its group. A hesitant one goes on hesitating, between the parts too.
    [[nodiscard]] Replacement answer(std::span<const ClassId> old) const {
        const GroupId group = old.size() == 1 ? taxon(old.front()).group() : no_group;
        return group != no_group ? Replacement{{}, group} : Replacement{classes(old)};
    }

    /// A score is shared evenly among its class's heirs. One without heirs joins the rest.
    template <class Scalar>
    [[nodiscard]] Distribution<Scalar> scores(const DistributionView<Scalar>& old, std::size_t all_classes) const {
        std::map<ClassId, Scalar> sums;
        for (const auto& entry : old.listed()) {
            const std::vector<ClassId> heirs = classes({&entry.label, 1});
            for (const ClassId label : heirs) {
                sums[label] += entry.probability / static_cast<Scalar>(heirs.size());
            }
        }
        std::vector<ClassProbability<Scalar>> listed;
        listed.reserve(sums.size());
        for (const auto& [label, sum] : sums) {
            listed.push_back({label, std::min(sum, Scalar(1))});
        }
        return Distribution<Scalar>(all_classes, std::move(listed));
    }

    /// A quiz answer under the new ids, or nothing if its question no longer has one right and some wrong answer.
    [[nodiscard]] std::optional<QuizAnswer> quiz(const QuizAnswerView& old) const {
        QuizAnswer mapped{old.annotator, taxon(old.true_class).label(), classes(old.answer), classes(old.choices),
                          old.weight};
        const bool trivial = mapped.choices.size() == 1 && old.choices.size() > 1;
        return mapped.true_class == no_class || mapped.answer.empty() || trivial ? std::nullopt : std::optional(mapped);
    }
    [[nodiscard]] bool has_any(const QuizAnswerView& old) const {
        return !empty() && (has(old.true_class) || has_any(old.answer) || has_any(old.choices));
    }
};

}  // namespace crowdsage::detail
