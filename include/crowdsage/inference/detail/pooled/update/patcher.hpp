#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/encoding.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/update/edited_groups.hpp>
#include <crowdsage/inference/detail/pooled/update/patch.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// Puts patches into a model: each item's old contribution is subtracted from the counts, and its new one added. The
// parameters stay. It only does sums, and several patches at once give the very model that one at a time does.

namespace crowdsage::detail::pooled {

class Patcher {
public:
    /// The model must outlive it.
    explicit Patcher(const Model& old)
        : mix_ups_(old.crowd.mix_ups),
          verdicts_(old.check.verdicts),
          quizzes_(old.quizzes),
          votes_(old.votes),
          witnesses_(old.votes.offsets, old.witnesses),
          shares_(old.shares),
          group_votes_(old.group_votes),
          group_outcomes_(old.group_votes.offsets, old.group_outcomes) {
        check_data(!old.original, "version 1 takes no patches");
        static_cast<ModelHead&>(model_) = old;
        model_.facts = old.facts;
    }

    void put(const Patch& patch) {
        check_range("a patch's items", patch.items, model_.facts.size(), max_count);
        check_range("a patch's annotators", patch.annotators, model_.shortcuts.size(), max_count);
        model_.facts.resize(patch.items);
        model_.shortcuts.resize(patch.annotators);
        changed_.resize(patch.annotators);
        for (const ItemPatch& item : patch.changed) {
            put(item);
        }
        for (const auto& [annotator, cell] : patch.quizzes) {
            add_quiz(annotator, cell);
        }
        for (const AnnotatorId annotator : patch.forgotten) {
            forget(annotator);
        }
    }

    /// By annotator: whether the patches have touched their counts.
    [[nodiscard]] const std::vector<bool>& changed_annotators() const noexcept { return changed_; }

    [[nodiscard]] Model finish() && {
        const std::size_t items = model_.facts.size();
        model_.crowd.mix_ups = mix_ups_.join(classes());
        model_.check.verdicts = verdicts_.join(model_.check.classes.size());
        model_.check.summarise();
        model_.quizzes = quizzes_.join(model_.shortcuts.size());
        model_.votes = votes_.join(items);
        model_.witnesses = witnesses_.join(items).values;
        model_.shares = shares_.join(items);
        if (model_.taxonomy.groups() > 0) {
            model_.group_votes = group_votes_.join(items);
            const Buffer<GroupRecord<float>> outcomes = group_outcomes_.join(items).values;
            model_.group_outcomes.assign(outcomes.begin(), outcomes.end());
        }
        model_.count_groups();
        model_.count_stops();
        return std::move(model_);
    }

private:
    /// Less than this is what rounding has left of a count that was taken out.
    static constexpr double residue = 1e-6;

    [[nodiscard]] std::size_t classes() const noexcept { return model_.crowd.classes.size(); }

    static void add(double& count, double more) noexcept { count = positive(count + more); }

    template <class Count>
    static void add(Count& count, const Count& part, double sign) noexcept {
        if (sign > 0) {
            count += part;
        } else {
            count = count.without(part);
        }
    }

    static void add(std::vector<ClassWeight<float>>& row, ClassId label, double more) {
        const auto entry = std::ranges::lower_bound(row, label, {}, &ClassWeight<float>::label);
        if (entry == row.end() || entry->label != label) {
            row.insert(entry, more > residue ? 1 : 0, {label, static_cast<float>(more)});
        } else if (entry->weight + more > residue) {
            entry->weight = static_cast<float>(entry->weight + more);
        } else {
            row.erase(entry);
        }
    }

    void check(const ItemPatch& patch) const {
        const auto is_class = [&](ClassId label) { return index(label) < classes(); };
        const auto is_voter = [&](const auto& vote) { return index(vote.annotator) < model_.shortcuts.size(); };
        const auto is_group = [&](GroupId group) { return index(group) < model_.taxonomy.groups(); };
        using std::ranges::all_of;
        check_data(index(patch.item) < model_.facts.size() && patch.witnesses.size() == patch.votes.size() &&
                       patch.group_outcomes.size() == patch.group_votes.size() &&
                       (patch.facts.known == no_class || is_class(patch.facts.known)) &&
                       (!patch.facts.classified() || is_class(patch.facts.classifier_top)) &&
                       all_of(patch.votes, is_voter) && all_of(patch.votes, is_class, &Vote::label) &&
                       all_of(patch.group_votes, is_voter) && all_of(patch.group_votes, is_group, &GroupVote::group) &&
                       all_of(patch.shares, is_class, &Share<float>::label) &&
                       all_of(patch.scores, is_class, &ClassWeight<float>::label),
                   "a patch does not fit the model");
    }

    void put(const ItemPatch& patch) {
        check(patch);
        const std::size_t item = index(patch.item);
        const ItemFacts& was = model_.facts[item];
        const bool same_scores = patch.facts.raw() && patch.facts.classifier_top == was.classifier_top;
        count(item, same_scores ? patch.scores : tempered_scores(item), -1);
        model_.facts[item] = patch.facts;
        votes_.edit(item) = patch.votes;
        witnesses_.edit(item) = patch.witnesses;
        shares_.edit(item) = patch.shares;
        if (model_.taxonomy.groups() > 0) {
            group_votes_.edit(item) = patch.group_votes;
            group_outcomes_.edit(item) = patch.group_outcomes;
        }
        count(item, patch.scores, 1);
    }

    /// The model keeps no classifier's scores, so these stand in for ones that have been replaced or removed.
    [[nodiscard]] std::vector<ClassWeight<float>> tempered_scores(std::size_t item) const {
        std::vector<ClassWeight<float>> scores;
        for (const Share<float>& share : shares_[item]) {
            scores.push_back({share.label, share.tempered});
        }
        return scores;
    }

    /// Adds an item's contribution with this sign.
    void count(std::size_t item, std::span<const ClassWeight<float>> scores, double sign) {
        const Contribution<float> own(model_.facts[item], votes_[item], shares_[item]);
        if (own.informed() == 0) {
            return;
        }
        CrowdStatistics& crowd = model_.crowd;
        add(crowd.totals.informed_items, sign);
        for (const Share<float>& share : shares_[item]) {
            ClassStatistics part = own.of_class(share.label, crowd.totals);
            part.named = 0;  // A vote may name a class that is no candidate, so the votes are counted below.
            add(crowd.classes[index(share.label)], part, sign);
            add(crowd.totals.errors, sign * part.answers.given.wrong);
        }
        const Witness* witness = witnesses_[item].data();
        for (const Vote& vote : own.votes()) {
            count_vote(vote, *witness++, own, sign);
        }
        if (own.facts().raw() && !model_.check.classes.empty()) {
            count_verdicts(own, scores, sign);
        }
    }

    void count_vote(const Vote& vote, const Witness& witness, const Contribution<float>& own, double sign) {
        add(model_.crowd.classes[index(vote.label)].named, sign * vote.weight);
        add(model_.crowd.totals.votes, sign * vote.weight);
        const VoteContribution<float> part = own.of_vote(vote.label, vote.weight);
        auto& mix_ups = mix_ups_.edit(index(vote.label));
        for (const Share<float>& share : part.shares) {
            if (share.label != vote.label) {
                add(mix_ups, share.label, sign * part.mix_ups(share));
            }
        }
        Shortcuts& shortcuts = model_.shortcuts[index(vote.annotator)];
        shortcuts.habit += sign * std::log(double{witness.ratio});
        add(shortcuts.echoes(witness.prompt), echoes_of(witness, own.facts().checks(own.votes())), sign);
        changed_[index(vote.annotator)] = true;
    }

    void count_verdicts(const Contribution<float>& own, std::span<const ClassWeight<float>> scores, double sign) {
        std::vector<CheckedClass>& checked = model_.check.classes;
        const ClassId top = own.facts().classifier_top;
        own.for_verdicts([&](ClassId label, double weight) {
            add(verdicts_.edit(index(top)), label, sign * weight);
            add(checked[index(label)].found, sign * weight);
            add(checked[index(top)].led, sign * weight);
            add(checked[index(top)].confirmed, label == top ? sign * weight : 0);
        });
        for (const auto& [label, score] : scores) {
            add(checked[index(label)].predicted, sign * score);
            add(checked[index(top)].promised, label == top ? sign * score : 0);
        }
    }

    void count_quiz(const QuizCell& cell, double sign) {
        CrowdStatistics& crowd = model_.crowd;
        add(crowd.totals.quiz_answers, sign * cell.weight);
        add(crowd.totals.errors, sign * cell.outcomes().wrong);
        // It is taken to be as expected, which moves no class's accuracy until the next whole fit.
        add(crowd.classes[index(cell.true_class)].answers, ClassAnswers<>{cell.outcomes(), cell.outcomes().right},
            sign);
        if (cell.label != cell.true_class) {
            add(mix_ups_.edit(index(cell.label)), cell.true_class, sign * cell.weight);
        }
    }

    void add_quiz(AnnotatorId annotator, const QuizCell& cell) {
        check_id("annotator", annotator, model_.shortcuts.size());
        check_id("class", std::max(cell.label, cell.true_class), classes());
        std::vector<QuizCell>& cells = quizzes_.edit(index(annotator));
        const auto key = [](const QuizCell& each) { return std::pair(each.label, each.true_class); };
        const auto place = std::ranges::lower_bound(cells, key(cell), {}, key);
        if (place != cells.end() && key(*place) == key(cell)) {
            place->weight += cell.weight;
        } else {
            cells.insert(place, cell);
        }
        count_quiz(cell, 1);
        changed_[index(annotator)] = true;
    }

    void forget(AnnotatorId annotator) {
        check_id("annotator", annotator, model_.shortcuts.size());
        for (const QuizCell& cell : std::exchange(quizzes_.edit(index(annotator)), {})) {
            count_quiz(cell, -1);
        }
        model_.shortcuts[index(annotator)] = {};
        changed_[index(annotator)] = true;
    }

    Model model_;
    EditedGroups<ClassWeight<float>> mix_ups_;
    EditedGroups<ClassWeight<float>> verdicts_;
    EditedGroups<QuizCell> quizzes_;
    EditedGroups<Vote> votes_;
    EditedGroups<Witness> witnesses_;
    EditedGroups<Share<float>> shares_;
    EditedGroups<GroupVote> group_votes_;
    EditedGroups<GroupRecord<float>> group_outcomes_;
    std::vector<bool> changed_;
};

}  // namespace crowdsage::detail::pooled
