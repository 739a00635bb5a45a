#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/findings.hpp>
#include <cstdint>
#include <functional>
#include <optional>

// What the counts say of the classifier. Nothing here changes a probability.
namespace crowdsage::detail::pooled {

/// Whether one count passes another by more than chance would make it.
[[nodiscard]] inline bool clearly_exceeds(double count, double other) noexcept {
    return count - other > clear_lead * std::sqrt(count + other);
}

/// The class other than the classifier's best one that most of its items turned out to be, if they clearly did.
[[nodiscard]] inline std::optional<ClassifierMistake> mistake_for(const ClassifierCounts& counts, ClassId best) {
    const auto& verdicts = counts.rows[index(best)];
    ClassTally most{best, 0};
    verdicts.for_each([&](ClassId label, Verdicts each) { most = std::min(most, {label, each.found}, heavier); });
    return clearly_exceeds(most.weight, verdicts[best].found)
               ? std::optional(ClassifierMistake{best, most.label, most.weight / counts.classes[index(best)].led})
               : std::nullopt;
}

/// Whether the classifier's best class is clearly right hardly more often than chance would make it.
[[nodiscard]] inline bool is_useless(const ClassifierCounts& counts) {
    double judged = tiny;
    double confirmed = 0;
    double by_chance = 0;
    for (std::uint32_t id = 0; id < counts.classes.size(); ++id) {
        const ClassifierTotals& totals = counts.classes[id];
        confirmed += counts.rows[id][ClassId{id}].found;
        judged += totals.led;
        by_chance += totals.led * totals.verdicts.found;
    }
    by_chance /= judged;
    return confirmed + std::sqrt(confirmed) + 1 < by_chance + least_agreement * (judged - by_chance);
}

/// It is no fault of a classifier that it does not name a class outside the list.
inline void judge_classifier(const Model& model, Findings& findings) {
    const ClassifierCounts& counts = model.counts.classifier;
    findings.classifier_useless = is_useless(counts);
    for (std::uint32_t id = 0; id < counts.classes.size(); ++id) {
        const auto [found, expected] = counts.classes[id].verdicts;
        if (clearly_exceeds(found, lacking_factor * expected) && !findings.classifier_useless &&
            !model.taxonomy.is_outside(ClassId{id})) {
            findings.lacking_classes.push_back(ClassId{id});
        }
        if (const auto mistake = mistake_for(counts, ClassId{id});
            mistake && !model.taxonomy.is_outside(mistake->voted)) {
            findings.classifier_mistakes.push_back(*mistake);
        }
    }
    std::ranges::stable_sort(findings.lacking_classes, std::greater(),
                             [&](ClassId label) { return counts.classes[index(label)].verdicts.found; });
    std::ranges::stable_sort(findings.classifier_mistakes, std::greater(), [&](const ClassifierMistake& mistake) {
        return counts.rows[index(mistake.predicted)][mistake.voted].found;
    });
}

[[nodiscard]] inline Findings findings_of(const Model& model) {
    Findings findings{.accepted_share = model.counts.totals.accepted.share(),
                      .copied_share = model.counts.totals.copied.share(),
                      .linked_accounts = model.accounts.linked.lists(),
                      .twin_accounts = model.accounts.twins.lists()};
    findings.classifier_learned_votes = model.parameters.learned_votes > 0.5;
    judge_classifier(model, findings);
    return findings;
}

}  // namespace crowdsage::detail::pooled
