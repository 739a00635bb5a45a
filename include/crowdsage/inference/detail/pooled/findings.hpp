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
    const auto& row = counts.rows[index(best)];
    ClassTally most{best, 0};
    row.for_each([&](ClassId label, ClassifierTally each) { most = std::min(most, {label, each.found}, heavier); });
    return clearly_exceeds(most.weight, row[best].found)
               ? std::optional(ClassifierMistake{best, most.label, most.weight / counts.classes[index(best)].led})
               : std::nullopt;
}

/// Whether the classifier's best class is clearly right hardly more often than chance would make it.
[[nodiscard]] inline bool is_useless(const ClassifierCounts& counts) {
    double items = tiny;
    double confirmed = 0;
    double by_chance = 0;
    for (std::uint32_t id = 0; id < counts.classes.size(); ++id) {
        const ClassifierTotals& totals = counts.classes[id];
        confirmed += counts.rows[id][ClassId{id}].found;
        items += totals.led;
        by_chance += totals.led * totals.tally.found;
    }
    by_chance /= items;
    return confirmed + std::sqrt(confirmed) + 1 < by_chance + least_agreement * (items - by_chance);
}

/// PooledModel::findings(). A classifier is not blamed for missing a class outside the list.
[[nodiscard]] inline Findings findings_of(const Model& model) {
    const ClassifierCounts& counts = model.counts.classifier;
    Findings findings{.classifier_useless = is_useless(counts),
                      .accepted_share = model.counts.totals.accepted.share(),
                      .copied_share = model.counts.totals.copied.share(),
                      .linked_accounts = model.accounts.linked.lists(),
                      .twin_accounts = model.accounts.twins.lists(),
                      .classifier_learned_votes = model.parameters.learned_votes > 0.5};
    for (std::uint32_t id = 0; id < counts.classes.size(); ++id) {
        const auto [found, expected] = counts.classes[id].tally;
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
                             [&](ClassId label) { return counts.classes[index(label)].tally.found; });
    std::ranges::stable_sort(findings.classifier_mistakes, std::greater(), [&](const ClassifierMistake& mistake) {
        return counts.rows[index(mistake.predicted)][mistake.voted].found;
    });
    return findings;
}

}  // namespace crowdsage::detail::pooled
