#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/annotator_tables.hpp>
#include <crowdsage/inference/detail/pooled/case.hpp>
#include <crowdsage/inference/detail/pooled/choices.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/shares_v1.hpp>
#include <crowdsage/inference/detail/pooled/taxa/group_counter.hpp>
#include <crowdsage/inference/item_evidence.hpp>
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

    /// The model must outlive it. `earlier` is for one that differs from another only in a few annotators' counts.
    Lookup(const Model& model, const Parallel& parallel, const AnnotatorTables::Earlier& earlier = {})
        : Lookup(model, AnnotatorTables(model, parallel, earlier), parallel) {}
    Lookup(const Model& model, AnnotatorTables tables, const Parallel& parallel)
        : model_(model),
          annotators_(std::move(tables)),
          group_mix_ups_(sum_mix_ups(
              model.taxonomy, model.crowd, [](GroupId /*group*/) { return true; }, parallel)) {}

    [[nodiscard]] const AnnotatorTables& annotators() const noexcept { return annotators_; }

    /// The weight of an annotator's votes and quiz answers.
    [[nodiscard]] double answers(AnnotatorId annotator) const noexcept {
        const AnnotatorTables::Summary summary = summary_of(annotator);
        return summary.votes + summary.totals.quizzes.total();
    }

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

    /// Sets `item` to the counts for an item, less what it contributed to the fit as `fitted`. Its votes are as
    /// MergedVotes leaves them, and its taxonomy is set.
    template <class Scalar>
    void gather(std::size_t fitted, const ItemEvidence<Scalar>& given, ClassId known, Case<Scalar>& item,
                std::vector<ClassTally>& scratch) const {
        item.labels.clear();
        model_.rule.select(given.prior, given.votes, given.contexts, known, item.labels, scratch);
        model_.rule.add_taxa(*given.taxonomy, !given.prior.listed().empty(), given.group_votes, given.known_group,
                             item.labels, 0);
        item.start(given.prior, model_, *given.taxonomy);
        item.known = known;
        item.known_group = given.known_group;
        item.suspicion.calibrated = given.calibrated && item.classified();
        const auto fill_with = [&](const Past& past) {
            fill(item, given.votes, given.contexts, given.group_votes, past, fitted);
        };
        if (fitted >= model_.facts.size()) {
            fill_with(Past());
        } else if (model_.original) {
            const std::vector<Share<float>> shares = rebuild_shares(model_, fitted, given.prior);
            fill_with(Past(model_.facts[fitted], model_.votes[fitted], shares));
        } else {
            fill_with(Past(model_.facts[fitted], model_.votes[fitted], model_.shares[fitted]));
        }
    }

    /// Fills in the counts of a new case.
    template <class Scalar>
    void fill(Case<Scalar>& item, std::span<const Vote> votes, std::span<const VoteContext> contexts,
              std::span<const GroupVote> group_votes, const Past& past, std::size_t fitted = max_count) const {
        item.set_crowd(model_, past);
        item.caution = model_.caution(item.prior, item.suspicion.calibrated, votes, group_votes);
        item.votes.reserve(votes.size());
        item.pairs.reserve(votes.size() * item.labels.size());
        const bool related = item.taxonomy->groups() > 0;
        CandidateKin kin;
        if (related) {
            kin.start(*item.taxonomy, model_.crowd, item.labels, item.prior.classes());
        }
        for (std::size_t position = 0; position < votes.size(); ++position) {
            const Vote& vote = votes[position];
            const VoteContext context = contexts.empty() ? VoteContext{} : contexts[position];
            const auto choices = choices_of(context, item.prior.classes(), model_.rule.options);
            const std::span<const Vote> earlier = earlier_vote(vote.annotator, past);
            VoteCounts counts = vote_counts(vote, item.prior.classes(), past, earlier);
            counts.choices = choices.size();
            const double by_habit = habit_chance(same_votes(vote) - total_weight(with_label(earlier, vote.label)),
                                                 summary_of(vote.annotator).votes - total_weight(earlier),
                                                 counts.base_rate, counts.choices);
            counts.origin =
                origin(vote.annotator, Witness::of(vote, context, item.classifier_top), by_habit, past, earlier);
            counts.related = related;
            counts.lump_kin = related ? kin.lump(vote.label) : 0;
            item.votes.push_back(counts);
            add_pairs(vote, choices, past, earlier, item);
            for (std::size_t slot = 0; related && slot < item.labels.size(); ++slot) {
                PairCounts<Scalar>& pair = item.pairs[position * item.labels.size() + slot];
                pair.kin = static_cast<Scalar>(kin(slot, vote.label));
                pair.siblings = convert<Scalar>(siblings_of(vote.annotator, item.labels[slot], past, earlier));
            }
        }
        const GroupCounter<Scalar, float> count(model_, *item.taxonomy, group_mix_ups_, item.prior, item.labels, kin,
                                                past);
        for (const GroupVote& vote : group_votes) {
            add_group_vote(vote, count, past, fitted, item);
        }
    }

private:
    /// A vote replaces its annotator's earlier one, which has several parts if it hesitated.
    [[nodiscard]] static std::span<const Vote> earlier_vote(AnnotatorId annotator, const Past& past) {
        const auto found = std::ranges::equal_range(past.votes(), annotator, {}, &Vote::annotator);
        return {found.begin(), found.end()};
    }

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
    [[nodiscard]] Origin origin(AnnotatorId annotator, const Witness& witness, double by_habit, const Past& past,
                                std::span<const Vote> earlier) const {
        const Shortcuts shortcuts = model_.shortcuts_of(annotator);
        const double all_votes = summary_of(annotator).votes;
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
        return {witness, habit_odds, by_habit, echoes};
    }

    [[nodiscard]] AnnotatorTotals totals_of(AnnotatorId annotator, const Past& past,
                                            std::span<const Vote> earlier) const {
        AnnotatorTotals totals = summary_of(annotator).totals;
        const auto trained = [&](ClassId label) { return row_of(annotator, label).trained(); };
        for (const Vote& part : earlier) {
            totals = totals.without(
                past.of_vote(part.label, model_.fresh_weight(part)).totals(totals.quizzes.total() > 0, trained));
        }
        return totals;
    }

    [[nodiscard]] Row<> row_of(AnnotatorId annotator, const Share<float>& share, const Past& past,
                               std::span<const Vote> earlier) const {
        Row<> row = row_of(annotator, share.label);
        for (const Vote& part : earlier) {
            row =
                row.without(past.of_vote(part.label, model_.fresh_weight(part)).row(share, part.label == share.label));
        }
        return row;
    }

    /// They are the siblings that the class had in the fit.
    [[nodiscard]] Row<> siblings_of(AnnotatorId annotator, ClassId label, const Past& past,
                                    std::span<const Vote> earlier) const {
        const GroupId parent = model_.taxonomy.parent(label);
        const auto entries = annotators_.by_parent.find(index(annotator));
        const auto entry = std::ranges::lower_bound(entries, parent, {}, &AnnotatorTables::ParentEntry::parent);
        if (entry == entries.end() || entry->parent != parent) {
            return {};
        }
        Row<> row = entry->counts.without(row_of(annotator, label));
        for (const Vote& part : earlier) {
            row = row.without(past.of_vote(part.label, model_.fresh_weight(part)).siblings(label, model_.taxonomy));
        }
        return row;
    }

    /// Less the annotator's vote on the item in the fit, if that named a group.
    [[nodiscard]] GroupRecord<> group_record_of(AnnotatorId annotator, std::size_t fitted) const {
        if (index(annotator) >= annotators_.group_records.size()) {
            return {};
        }
        const GroupRecord<>& record = annotators_.group_records[index(annotator)];
        const auto votes = model_.group_votes.find(fitted);
        const auto vote = std::ranges::lower_bound(votes, annotator, {}, &GroupVote::annotator);
        if (vote == votes.end() || vote->annotator != annotator) {
            return record;
        }
        return record.without(
            model_.group_outcomes[static_cast<std::size_t>(&*vote - model_.group_votes.values.data())]);
    }

    template <class Scalar>
    void add_group_vote(const GroupVote& vote, const GroupCounter<Scalar, float>& count, const Past& past,
                        std::size_t fitted, Case<Scalar>& item) const {
        const std::span<const Vote> earlier = earlier_vote(vote.annotator, past);
        const GroupGiven<Scalar> given = count(vote, item.classifier_top, [&](std::size_t slot, const auto& sums) {
            const ClassId label = item.labels[slot];
            item.group_pairs.push_back({sums, convert<Scalar>(row_of(vote.annotator, past.share(label), past, earlier)),
                                        convert<Scalar>(siblings_of(vote.annotator, label, past, earlier))});
        });
        item.group_votes.push_back({given, totals_of(vote.annotator, past, earlier),
                                    origin(vote.annotator, given.witness, given.base_rate, past, earlier),
                                    group_record_of(vote.annotator, fitted).factor(model_.groups.record)});
    }

    [[nodiscard]] VoteCounts vote_counts(const Vote& vote, std::size_t classes, const Past& past,
                                         std::span<const Vote> earlier) const {
        return {.label = vote.label,
                .weight = vote.weight,
                .annotator = totals_of(vote.annotator, past, earlier),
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
            const Row<> row = row_of(vote.annotator, share, past, earlier);
            const auto entry = std::ranges::lower_bound(cells, true_class, {}, &AnnotatorTables::CellEntry::true_class);
            Cell<> cell =
                entry != cells.end() && entry->true_class == true_class ? convert<double>(entry->counts) : Cell<>{};
            for (const Vote& part : earlier) {
                const auto own = past.of_vote(part.label, model_.fresh_weight(part));
                cell = cell.without(part.label == vote.label ? own.cell(share) : 0);
            }
            const auto* mixed = find_label(mix_ups, true_class);
            const double others = mixed != nullptr ? positive(mixed->weight - alike.mix_ups(share)) : 0;
            item.pairs.push_back({convert<Scalar>(row), convert<Scalar>(cell), static_cast<Scalar>(others),
                                  Scalar(choices.empty() || contains(choices, true_class) ? 1 : 0)});
        }
        const auto pairs = std::span(item.pairs).last(item.labels.size());
        count_list_mix_ups(model_.crowd, choices, item.labels, past, [&](std::size_t slot, double weight) {
            pairs[slot].list_mix_ups += static_cast<Scalar>(weight);
        });
    }

    const Model& model_;
    AnnotatorTables annotators_;
    Groups<ClassWeight<float>> group_mix_ups_;
};

}  // namespace crowdsage::detail::pooled
