#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/annotator_tables.hpp>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/shares_v1.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// Looks up in a fitted model all that it takes to score one item.

namespace crowdsage::detail::pooled {

class Lookup {
public:
    /// What an item contributed to the fit; nothing if the fit did not see it.
    using Past = Contribution<float>;

    /// The model must outlive it.
    Lookup(const Model& model, const Parallel& parallel) : model_(model), annotators_(model, parallel) {}

    /// Starts loading what gather() will read of this item and this voter.
    void prefetch(std::size_t item, AnnotatorId voter) const noexcept {
        const auto load_start = [](std::span<const std::byte> bytes) {
            constexpr std::size_t line = 64;
            constexpr std::size_t most = 12 * line;  // About as many as a processor loads at once.
            for (std::size_t at = 0; at < std::min(bytes.size(), most); at += line) {
                detail::prefetch(&bytes[at]);
            }
        };
        const auto load = [&](std::size_t key, const auto&... tables) {
            (load_start(std::as_bytes(tables.find(key))), ...);
        };
        load(item, model_.votes, model_.shares);
        load(index(voter), annotators_.cells, annotators_.rows, annotators_.uses);
        if (!model_.beliefs_only && item < model_.facts.size()) {
            detail::prefetch(model_.ratios.data() + model_.votes.offsets[item]);
        }
        const std::size_t annotator = std::min(index(voter), model_.inattention.size());
        detail::prefetch(model_.facts.data() + std::min(item, model_.facts.size()));
        detail::prefetch(annotators_.summaries.data() + annotator);
        detail::prefetch(model_.inattention.data() + annotator);
    }

    /// The counts for an item with this prior and these votes, less what it contributed to the fit as `fitted`.
    template <class Scalar>
    [[nodiscard]] Case<Scalar> gather(std::size_t fitted, const DistributionView<Scalar>& prior,
                                      std::span<const Vote> votes) const {
        std::vector<ClassId> labels;
        std::vector<ClassTally> scratch;
        model_.rule.select(prior, votes, no_class, labels, scratch);
        Case<Scalar> item(prior, std::move(labels), model_);
        if (fitted >= model_.facts.size()) {
            fill(item, votes, Past());
        } else if (model_.beliefs_only) {
            const std::vector<Share<float>> shares = rebuild_shares(model_, fitted, prior);
            fill(item, votes, Past(model_.facts[fitted], model_.votes[fitted], shares));
        } else {
            fill(item, votes, Past(model_.facts[fitted], model_.votes[fitted], model_.shares[fitted]));
        }
        return item;
    }

    /// Fills in the counts of a new case.
    template <class Scalar>
    void fill(Case<Scalar>& item, std::span<const Vote> votes, const Past& past) const {
        item.set_crowd(model_.crowd, past);
        item.votes.reserve(votes.size());
        item.pairs.reserve(votes.size() * item.labels.size());
        const ClassId classifier_top = item.classified() ? item.prior.top().label : no_class;
        for (const Vote& vote : votes) {
            // A vote replaces its annotator's earlier one, which has several parts if it hesitated.
            const auto found = std::ranges::equal_range(past.votes(), vote.annotator, {}, &Vote::annotator);
            const std::span<const Vote> earlier(found.begin(), found.end());
            item.votes.push_back(vote_counts(vote, classifier_top, item.prior.classes(), past, earlier));
            add_pairs(vote, past, earlier, item);
        }
    }

private:
    [[nodiscard]] AnnotatorTables::Summary summary_of(AnnotatorId annotator) const noexcept {
        return index(annotator) < annotators_.summaries.size() ? annotators_.summaries[index(annotator)]
                                                               : AnnotatorTables::Summary{};
    }
    [[nodiscard]] LabelUse use_of(const Vote& vote) const noexcept {
        const auto* entry = find_label(annotators_.uses.find(index(vote.annotator)), vote.label);
        return entry != nullptr ? entry->counts : LabelUse{};
    }
    [[nodiscard]] Row<> row_of(AnnotatorId annotator, ClassId true_class) const noexcept {
        const auto* entry = find_label(annotators_.rows.find(index(annotator)), true_class);
        return entry != nullptr ? convert<double>(entry->counts) : Row<>{};
    }

    [[nodiscard]] double base_rate(ClassId label, std::size_t classes, const Past& past) const noexcept {
        return model_.crowd.totals.base_rate(model_.crowd[label].named - past.named(label), classes);
    }

    [[nodiscard]] Shortcuts<> chances(const Vote& vote, ClassId classifier_top, double rate,
                                      std::span<const Vote> earlier) const noexcept {
        return shortcut_chances(use_of(vote).votes - total_weight(with_label(earlier, vote.label)),
                                summary_of(vote.annotator).votes - total_weight(earlier), rate,
                                copy_chance(vote.label, classifier_top, rate));
    }

    /// The annotator's odds of each shortcut without their earlier vote, which must lie in the model.
    [[nodiscard]] Shortcuts<> shortcut_odds(AnnotatorId annotator, std::span<const Vote> earlier) const {
        const Inattention inattention = model_.inattention_of(annotator);
        if (model_.beliefs_only) {  // Its own part is lost, so an average part is left out.
            return inattention.odds(1 - total_weight(earlier) / std::max(summary_of(annotator).votes, 1.0));
        }
        Shortcuts<> odds = inattention.odds();
        for (const Vote& part : earlier) {
            odds = without(odds, convert<double>(model_.ratios[&part - model_.votes.values.data()]));
        }
        return odds;
    }

    [[nodiscard]] VoteCounts vote_counts(const Vote& vote, ClassId classifier_top, std::size_t classes,
                                         const Past& past, std::span<const Vote> earlier) const {
        const AnnotatorTables::Summary summary = summary_of(vote.annotator);
        AnnotatorTotals totals = summary.totals;
        const auto trained = [&](ClassId label) { return row_of(vote.annotator, label).trained(); };
        for (const Vote& part : earlier) {
            totals = totals.without(past.of_vote(part.label, part.weight).totals(totals.quizzes.total() > 0, trained));
        }
        const double rate = base_rate(vote.label, classes, past);
        const Shortcuts<> odds = shortcut_odds(vote.annotator, earlier);
        return {.label = vote.label,
                .weight = vote.weight,
                .annotator = totals,
                .base_rate = rate,
                .attention = attention(odds, chances(vote, classifier_top, rate, earlier)),
                .refuted = use_of(vote).refuted()};
    }

    template <class Scalar>
    void add_pairs(const Vote& vote, const Past& past, std::span<const Vote> earlier, Case<Scalar>& item) const {
        const auto cells = with_label(annotators_.cells.find(index(vote.annotator)), vote.label);
        const auto mix_ups = model_.crowd.mix_ups.find(index(vote.label));
        const auto same_votes = past.of_vote(vote.label, past.named(vote.label));
        for (const ClassId true_class : item.labels) {
            const Share<float> share = past.share(true_class);
            Row<> row = row_of(vote.annotator, true_class);
            const auto entry = std::ranges::lower_bound(cells, true_class, {}, &AnnotatorTables::CellEntry::true_class);
            Cell<> cell =
                entry != cells.end() && entry->true_class == true_class ? convert<double>(entry->counts) : Cell<>{};
            for (const Vote& part : earlier) {
                const auto own = past.of_vote(part.label, part.weight);
                row = row.without(own.row(share, part.label == true_class));
                cell = cell.without(part.label == vote.label ? own.cell(share) : 0);
            }
            const auto* mixed = find_label(mix_ups, true_class);
            const double others = mixed != nullptr ? positive(mixed->weight - same_votes.mix_ups(share)) : 0;
            item.pairs.push_back({convert<Scalar>(row), convert<Scalar>(cell), static_cast<Scalar>(others)});
        }
    }

    const Model& model_;
    AnnotatorTables annotators_;
};

}  // namespace crowdsage::detail::pooled
