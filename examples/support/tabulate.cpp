// From a classifier's scores to its probabilities.

#include <cmath>

#include "support/inputs.hpp"

namespace support {
namespace {

/// A sum this close to 1 is rounding, and so is a probability this far above it.
constexpr double rounding = 1e-3;

/// What all of a file's scores have in common.
struct ScoreRange {
    float low = 0;
    float high = 0;
    /// Whether there are numbers that are not whole: from 0 to 1, and outside of that. Whole ones may be ids.
    bool fractions = false;
    bool large_fractions = false;

    explicit ScoreRange(const Rows<PriorRow>& priors) {
        priors.for_each([&](const PriorRow& row) {
            low = std::min(low, row.score);
            high = std::max(high, row.score);
            (row.score >= 0 && row.score <= 1 ? fractions : large_fractions) |= row.score != std::round(row.score);
        });
    }

    [[nodiscard]] bool are_probabilities() const noexcept { return low >= 0 && high <= 1 + rounding; }

    /// Logits are seldom above 50, and the best of all percentages seldom below 25.
    [[nodiscard]] Message advice() const {
        if (fractions && !large_fractions && low == 0) {
            return when(true, "; if columns hold ids beside their scores, give each pair with ",
                        option("columns", "label=NAME,probability=NAME"));
        }
        const bool logits = high < 50 && (low < -1 || (high > 1.5 && (low < 0 || large_fractions)));
        const bool percent = low == 0 && high <= 100 && (high >= 25 || !large_fractions);
        return when(true, when(logits, "; the scores look like logits, and if so, give ", option("logits")),
                    when(percent, "; give ", option("percent"), " if the numbers are percentages"));
    }
};

/// Gives each class one entry, with the sum of those for all its names.
void add_up(std::vector<crowdsage::ClassProbability<Scalar>>& listed) {
    std::ranges::stable_sort(listed, {}, &crowdsage::ClassProbability<Scalar>::label);
    std::size_t kept = 0;
    for (const auto entry : listed) {
        const bool again = kept > 0 && listed[kept - 1].label == entry.label;
        again ? void(listed[kept - 1].probability += entry.probability) : void(listed[kept++] = entry);
    }
    listed.resize(kept);
}

}  // namespace

crowdsage::DistributionTable<Scalar> tabulate(const Rows<PriorRow>& priors, const Inputs& inputs,
                                              const ReadOptions& options, const Dataset& data, Notes& notes) {
    const bool logits = options.logits && data.shards.any(!ScoreRange(priors).are_probabilities());
    crowdsage::DistributionTable<Scalar> table(data.items.size(), data.classes.size());
    table.reserve(priors.size());
    std::vector<crowdsage::ClassProbability<Scalar>> listed;
    std::vector<crowdsage::ClassProbability<Scalar>> shares;
    const crowdsage::Taxonomy& tree = data.evidence.taxonomy();
    Examples scaled;
    const bool in_order = std::ranges::adjacent_find(inputs.meanings, std::greater_equal(),
                                                     &TaxonFinder::Meaning::id) == inputs.meanings.end();
    for_each_item(
        priors, data.items.size(), &PriorRow::label, [&](crowdsage::ItemId item, std::span<const PriorRow*> rows) {
            const float top = logits ? std::ranges::max(rows, {}, &PriorRow::score)->score : 0;
            listed.clear();
            double sum = 0;
            for (std::size_t i = 0; i < rows.size(); ++i) {
                const PriorRow& row = *rows[i];
                const TaxonFinder::Meaning& label = inputs.meanings[row.label];
                const float probability = logits ? std::exp(row.score - top) : row.score;
                if (const bool valid = probability >= 0 && probability <= 1 + 1.01 * rounding; !valid) {
                    refuse(priors.place(row), ": the ", logits ? "logit" : "probability", " is ",
                           shown(join(row.score)), row.score < 0 ? ", which is negative," : "", " for ",
                           shown(data.name(data.taxon(label.id))),
                           logits ? "; it must be finite" : "; it must be from 0 to 1",
                           logits || options.percent ? Message() : ScoreRange(priors).advice());
                } else if (label.vague && label.id >= data.classes.size()) {
                    if (i > 0 && row.label == rows[i - 1]->label) {
                        continue;
                    }
                    // The group's classes share the score. Shares that are too small to list join the rest of the mass.
                    const crowdsage::Taxon group = data.taxon(label.id);
                    const float share = probability / static_cast<float>(tree.size(group));
                    for (const crowdsage::ClassId member :
                         share >= least_share ? tree.classes_in(group) : std::vector<crowdsage::ClassId>()) {
                        shares.push_back({member, share});
                        sum += share;
                    }
                } else if (i == 0 || row.label != rows[i - 1]->label) {
                    listed.push_back(
                        {class_in(priors, row, label.id, "a classifier's probabilities", data), std::abs(probability)});
                    sum += probability;
                } else if (priors.by_segment) {
                    sum += std::max(probability - listed.back().probability, 0.0F);
                    listed.back().probability = std::max(listed.back().probability, probability);
                } else if (row.score != rows[i - 1]->score) {
                    refuse(priors.place(row), ": item ", shown(data.items[item]),
                           " already has another probability for ", shown(data.classes[label.id]), ", on ",
                           priors.line(*rows[i - 1], row));
                }
            }
            if (!in_order || !shares.empty()) {
                listed.insert(listed.end(), shares.begin(), shares.end());
                shares.clear();
                add_up(listed);
            }
            if (sum == 0 && listed.size() == data.classes.size()) {
                refuse(priors.place(*rows[0]), ": item ", shown(data.items[item]),
                       " has probability 0 for every class");
            }
            if (logits || sum > 1 + rounding / 2) {
                if (!logits && !priors.by_segment) {
                    scaled.add([&] { return shown(data.items[item]); });
                }
                for (auto& entry : listed) {
                    entry.probability = static_cast<Scalar>(entry.probability / sum);
                }
            }
            if (sum > 1 - rounding) {  // Nothing remains for unlisted classes, so a zero says nothing.
                std::erase_if(listed, [](const auto& entry) { return entry.probability == 0; });
            }
            table.set(item, listed);
        });
    if (scaled.join(data.shards)) {
        note(notes, priors.name(), ": renormalised ", counted(scaled.count, "item"),
             " whose probabilities sum above 1, such as ", scaled.first);
    }
    return table;
}

}  // namespace support
