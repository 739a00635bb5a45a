#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/annotator_tables.hpp>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/choices.hpp>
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
        if (!model_.original && item < model_.facts.size()) {
            detail::prefetch(model_.witnesses.data() + model_.votes.offsets[item]);
        }
        const std::size_t annotator = std::min(index(voter), model_.shortcuts.size());
        detail::prefetch(model_.facts.data() + std::min(item, model_.facts.size()));
        detail::prefetch(annotators_.summaries.data() + annotator);
        detail::prefetch(model_.shortcuts.data() + annotator);
    }

    /// The counts for an item with this prior and these votes, less what it contributed to the fit as `fitted`.
    /// The votes are as MergedVotes leaves them.
    template <class Scalar>
    [[nodiscard]] Case<Scalar> gather(std::size_t fitted, const DistributionView<Scalar>& prior,
                                      std::span<const Vote> votes, std::span<const VoteContext> contexts = {}) const {
        std::vector<ClassId> labels;
        std::vector<ClassTally> scratch;
        model_.rule.select(prior, votes, contexts, no_class, labels, scratch);
        Case<Scalar> item(prior, std::move(labels), model_);
        if (fitted >= model_.facts.size()) {
            fill(item, votes, contexts, Past());
        } else if (model_.original) {
            const std::vector<Share<float>> shares = rebuild_shares(model_, fitted, prior);
            fill(item, votes, contexts, Past(model_.facts[fitted], model_.votes[fitted], shares));
        } else {
            fill(item, votes, contexts, Past(model_.facts[fitted], model_.votes[fitted], model_.shares[fitted]));
        }
        return item;
    }

    /// Fills in the counts of a new case.
    template <class Scalar>
    void fill(Case<Scalar>& item, std::span<const Vote> votes, std::span<const VoteContext> contexts,
              const Past& past) const {
        item.set_crowd(model_, past);
        item.caution = model_.caution(item.prior, votes);
        item.votes.reserve(votes.size());
        item.pairs.reserve(votes.size() * item.labels.size());
        const ClassId classifier_top = item.classified() ? item.prior.top().label : no_class;
        for (std::size_t position = 0; position < votes.size(); ++position) {
            const Vote& vote = votes[position];
            const VoteContext context = contexts.empty() ? VoteContext{} : contexts[position];
            const auto choices = choices_of(context, item.prior.classes(), model_.rule.options);
            // A vote replaces its annotator's earlier one, which has several parts if it hesitated.
            const auto found = std::ranges::equal_range(past.votes(), vote.annotator, {}, &Vote::annotator);
            const std::span<const Vote> earlier(found.begin(), found.end());
            VoteCounts counts = vote_counts(vote, item.prior.classes(), past, earlier);
            counts.choices = choices.size();
            counts.origin = origin(vote, Witness::of(vote, context, classifier_top), counts, past, earlier);
            item.votes.push_back(counts);
            add_pairs(vote, choices, past, earlier, item);
        }
    }

private:
    [[nodiscard]] AnnotatorTables::Summary summary_of(AnnotatorId annotator) const noexcept {
        return index(annotator) < annotators_.summaries.size() ? annotators_.summaries[index(annotator)]
                                                               : AnnotatorTables::Summary{};
    }
    [[nodiscard]] double same_votes(const Vote& vote) const noexcept {
        const auto* entry = find_label(annotators_.uses.find(index(vote.annotator)), vote.label);
        return entry != nullptr ? entry->votes : 0;
    }
    [[nodiscard]] Row<> row_of(AnnotatorId annotator, ClassId true_class) const noexcept {
        const auto* entry = find_label(annotators_.rows.find(index(annotator)), true_class);
        return entry != nullptr ? convert<double>(entry->counts) : Row<>{};
    }

    [[nodiscard]] double base_rate(ClassId label, std::size_t classes, const Past& past) const noexcept {
        return model_.crowd.totals.base_rate(model_.crowd[label].named - past.named(label), classes);
    }

    /// `earlier` is the annotator's vote on the item in the fit, here and below. It lies in the model.
    [[nodiscard]] Origin origin(const Vote& vote, const Witness& witness, const VoteCounts& counts, const Past& past,
                                std::span<const Vote> earlier) const {
        const Shortcuts shortcuts = model_.shortcuts_of(vote.annotator);
        const double all_votes = summary_of(vote.annotator).votes;
        // Version 1 lost each vote's ratio, so an average one is left out.
        double habit_odds =
            shortcuts.habit_odds(model_.original ? 1 - total_weight(earlier) / std::max(all_votes, 1.0) : 1);
        Echoes echoes = shortcuts.echoes(witness.prompt);
        for (const Vote& part : earlier) {
            const Witness then = model_.witness_of(part);
            habit_odds /= then.ratio;
            echoes =
                echoes.without(echoes_of(then, then.prompt == witness.prompt && past.facts().checks(past.votes())));
        }
        const double by_habit = habit_chance(same_votes(vote) - total_weight(with_label(earlier, vote.label)),
                                             all_votes - total_weight(earlier), counts.base_rate, counts.choices);
        return {witness, habit_odds, by_habit, echoes};
    }

    [[nodiscard]] VoteCounts vote_counts(const Vote& vote, std::size_t classes, const Past& past,
                                         std::span<const Vote> earlier) const {
        AnnotatorTotals totals = summary_of(vote.annotator).totals;
        const auto trained = [&](ClassId label) { return row_of(vote.annotator, label).trained(); };
        for (const Vote& part : earlier) {
            totals = totals.without(
                past.of_vote(part.label, model_.fresh_weight(part)).totals(totals.quizzes.total() > 0, trained));
        }
        return {.label = vote.label,
                .weight = vote.weight,
                .annotator = totals,
                .base_rate = base_rate(vote.label, classes, past),
                .origin = {}};
    }

    template <class Scalar>
    void add_pairs(const Vote& vote, std::span<const ClassId> choices, const Past& past, std::span<const Vote> earlier,
                   Case<Scalar>& item) const {
        const auto cells = with_label(annotators_.cells.find(index(vote.annotator)), vote.label);
        const auto mix_ups = model_.crowd.mix_ups.find(index(vote.label));
        const auto alike = past.of_vote(vote.label, past.named(vote.label));
        for (const ClassId true_class : item.labels) {
            const Share<float> share = past.share(true_class);
            Row<> row = row_of(vote.annotator, true_class);
            const auto entry = std::ranges::lower_bound(cells, true_class, {}, &AnnotatorTables::CellEntry::true_class);
            Cell<> cell =
                entry != cells.end() && entry->true_class == true_class ? convert<double>(entry->counts) : Cell<>{};
            for (const Vote& part : earlier) {
                const auto own = past.of_vote(part.label, model_.fresh_weight(part));
                row = row.without(own.row(share, part.label == true_class));
                cell = cell.without(part.label == vote.label ? own.cell(share) : 0);
            }
            const auto* mixed = find_label(mix_ups, true_class);
            const double others = mixed != nullptr ? positive(mixed->weight - alike.mix_ups(share)) : 0;
            item.pairs.push_back({convert<Scalar>(row), convert<Scalar>(cell), static_cast<Scalar>(others),
                                  choices.empty() || contains(choices, true_class)});
        }
        const auto pairs = std::span(item.pairs).last(item.labels.size());
        count_list_mix_ups(model_.crowd, choices, item.labels, past, [&](std::size_t slot, double weight) {
            pairs[slot].list_mix_ups += static_cast<Scalar>(weight);
        });
    }

    const Model& model_;
    AnnotatorTables annotators_;
};

}  // namespace crowdsage::detail::pooled
