#pragma once

// Rewrites all that a campaign holds, once classes have been merged or split or the tree has changed.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/item_updater.hpp>
#include <crowdsage/campaign/detail/rules/remapping.hpp>
#include <crowdsage/campaign/detail/rules/training.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// The lowest taxon that holds all of one or more classes, if any does.
[[nodiscard]] inline Taxon lowest_around(const Taxonomy& tree, std::span<const ClassId> classes) {
    Taxon shared = classes.front();
    for (const ClassId label : classes) {
        shared = tree.common_ancestor(shared, label);
    }
    return shared;
}

/// Carries out one merge, split or move.
template <class Scalar>
class ClassRewrite {
public:
    /// `tree` differs from the campaign's only above the `moved` taxa. A group that it leaves without classes gives its
    /// votes and labels to `fallback`.
    ClassRewrite(Journal<Scalar>& journal, double now, ClassMap class_map, const Taxonomy& tree,
                 const std::vector<Taxon>& moved, Taxon fallback)
        : journal_(journal),
          state_(journal.state()),
          updater_(journal, now),
          class_map_(std::move(class_map)),
          tree_(tree),
          fallback_(fallback),
          reshaped_(tree.groups()) {
        for (const Taxon taxon : moved) {
            for (const Taxonomy* each : {&state_.taxonomy(), &tree}) {
                for (GroupId group = each->parent(taxon); group != no_group; group = each->parent(group)) {
                    reshaped_[index(group)] = true;
                }
            }
        }
    }

    Update run() {
        std::vector<bool> touched(state_.items.size());
        for (std::uint32_t id = 0; id < state_.items.size(); ++id) {
            touched[id] = concerns(ItemId{id});
            if (touched[id]) {
                updater_.suspend(ItemId{id});
            }
        }
        if (!(tree_ == state_.taxonomy())) {
            updater_.put_tree(ReplaceTaxonomy{GrowTaxonomy::between(Taxonomy(), tree_)});
        }
        rewrite_class_map();
        rewrite_quizzes();
        rewrite_set_aside();
        for (std::uint32_t id = 0; id < state_.items.size(); ++id) {
            if (touched[id]) {
                rewrite(ItemId{id});
            } else {
                updater_.review(ItemId{id});
            }
        }
        invalidate_fits(journal_);
        return updater_.commit();
    }

private:
    [[nodiscard]] bool concerns(Taxon taxon) const {
        return taxon.is_group() ? reshaped_[index(taxon.group())] : class_map_.has(taxon.label());
    }
    [[nodiscard]] bool concerns(const SetVote& vote) const {
        const OwnedContext& context = vote.context;
        return class_map_.has_any(vote.answer) || class_map_.has_any(vote.locked.answer) ||
               class_map_.has_any(context.choices) || concerns(context.shown) || concerns(vote.group) ||
               concerns(vote.locked.group);
    }
    [[nodiscard]] bool concerns(ItemId id) const {
        const ItemState& item = state_[id];
        const auto either = [this](const auto& value) { return this->concerns(value); };
        const auto claim = state_.claims.find(id);
        const bool plain = !item.any_locked && !item.any_context && !item.any_group && item.voters <= few_voters;
        return class_map_.has_any(state_.evidence.priors()[id]) || class_map_.has_any(state_.given_prior(id)) ||
               class_map_.has_any(state_.posterior[id]) || concerns(item.standing.taxon()) ||
               concerns(state_.evidence.known_taxon(id)) || (claim != state_.claims.end() && concerns(claim->second)) ||
               state_.verdicts.contains(id) ||
               std::ranges::any_of(state_.posterior[id].group_rests(), either, &GroupRest<Scalar>::group) ||
               (plain ? std::ranges::any_of(item.votes, either, &Vote::label)
                      : std::ranges::any_of(state_.votes(id).stored(), either));
    }

    [[nodiscard]] Taxon mapped(Taxon taxon) const {
        return taxon.is_group() && tree_.size(taxon) == 0 ? fallback_ : class_map_.taxon(taxon);
    }
    [[nodiscard]] SetVote mapped(SetVote stored) const {
        const auto remap_group = [this](std::vector<ClassId>& answer, GroupId& group) {
            if (const Taxon to = mapped(Taxon(group)); to != group) {
                answer = {to.label()};
                group = to.group();
            }
        };
        remap_vote(class_map_, stored);
        remap_group(stored.answer, stored.group);
        remap_group(stored.locked.answer, stored.locked.group);
        return stored;
    }

    /// Puts the new replacements, and remaps the earlier ones. Each of those gets the lowest group around its classes.
    void rewrite_class_map() {
        for (const auto& [label, old] : state_.class_map.entries) {
            Replacement now{class_map_.classes(old.classes)};
            now.group = lowest_around(tree_, now.classes).group();
            if (now != old) {
                journal_.put(SetReplacement{label, now});
            }
        }
        for (const auto& [label, replacement] : class_map_.entries) {
            journal_.put(SetReplacement{label, replacement});
        }
    }

    /// Moves the practice that an answer gave to what the answer becomes, which it returns. Its points stay.
    std::optional<QuizAnswer> rewrite(const QuizAnswerView& old) {
        std::optional<QuizAnswer> quiz = class_map_.quiz(old);
        const Practice* found = find_label(state_.skills.practice(old.annotator), old.true_class);
        const double time = found != nullptr ? found->time : 0;
        if (found != nullptr) {  // Rounding may have left a little less than the answer gave.
            Practice taken = credit_for_answer(old, time).practice;
            taken.answered = std::min(taken.answered, found->answered);
            taken.right = std::min({taken.right, found->right, taken.answered});
            journal_.put(Credit{old.annotator, taken, 0, /*taken_back=*/true});
        }
        if (quiz) {
            journal_.put(Credit{old.annotator, credit_for_answer(view(*quiz), time).practice, 0, /*taken_back=*/false});
        }
        return quiz;
    }

    void rewrite_quizzes() {
        RemoveQuizAnswers removal;
        std::vector<QuizAnswer> added;
        for (std::size_t position = 0; position < state_.evidence.quiz_answers(); ++position) {
            if (const QuizAnswerView old = state_.evidence.quiz_answer(position); class_map_.has_any(old)) {
                removal.positions.push_back(position);
                if (auto quiz = rewrite(old)) {
                    added.push_back(std::move(*quiz));
                }
            }
        }
        if (!removal.positions.empty()) {
            journal_.put(removal);
        }
        for (const QuizAnswer& quiz : added) {
            journal_.put(AddQuizAnswer{quiz});
        }
        end_sessions(journal_, [&](const SessionQuiz& quiz, const Question& /*question*/) {
            return class_map_.has_any(quiz.choices);
        });
    }

    void rewrite_set_aside() {
        for (const auto& [annotator, aside] : state_.set_aside) {
            for (const auto& entry : aside.votes) {
                if (concerns(entry.second)) {
                    journal_.put(SetVoteAside{mapped(entry.second)});
                }
            }
            SetQuizAnswersAside change{annotator, {}};
            for (const QuizAnswer& old : aside.quiz_answers) {
                if (auto quiz = class_map_.has_any(view(old)) ? rewrite(view(old)) : old) {
                    change.answers.push_back(std::move(*quiz));
                }
            }
            if (change.answers != aside.quiz_answers) {
                journal_.put(change);
            }
        }
    }

    void rewrite_prior(ItemId id) {
        const DistributionView<Scalar> prior = state_.evidence.priors()[id];
        if (!class_map_.has_any(prior) && !class_map_.has_any(state_.given_prior(id))) {
            return;
        }
        const bool calibrated = state_.evidence.calibrated(id);
        const bool learned = state_.learning.has_learned(id);
        const ItemDistribution<Scalar> row = remapped_prior(state_, id, prior);
        journal_.put(SetPrior<Scalar>{remapped_prior(state_, id, state_.given_prior(id))});
        if (learned) {
            journal_.put(SetLearnedPrior<Scalar>{row});
        } else if (calibrated) {
            journal_.put(SetCalibrated{id});
        }
    }

    void rewrite(ItemId id) {
        rewrite_prior(id);
        for (const SetVote& old : state_.votes(id).stored()) {
            if (concerns(old)) {
                journal_.put(mapped(old));
            }
        }
        const Taxon was_known = state_.evidence.known_taxon(id);
        const Taxon known = mapped(was_known);
        if (const auto claim = state_.claims.find(id); claim != state_.claims.end()) {
            journal_.put(SetClaim::of(id, mapped(claim->second)));
        }
        if (const auto verdict = state_.verdicts.find(id); verdict != state_.verdicts.end()) {
            journal_.put(SetVerdict::of(id, mapped(verdict->second)));
        }
        if (known.is_class()) {
            updater_.set_known(id, known.label());
            return;
        }
        // The label passes on too, so that one which is just under the threshold holds as it would have.
        ItemStanding standing = state_[id].standing;
        const Taxon label = mapped(standing.taxon());
        if (label != standing.taxon() && !was_known.is_class()) {
            standing.label = label.label();
            standing.group = label.group();
            journal_.put(SetStanding{id, standing});
        }
        if (known != was_known) {
            updater_.set_known_group(id, known.group());
        } else {
            updater_.rescore(std::span(&id, 1), Hysteresis::on);
        }
    }

    Journal<Scalar>& journal_;
    const CampaignState<Scalar>& state_;
    ItemUpdater<Scalar> updater_;
    ClassMap class_map_;
    const Taxonomy& tree_;
    Taxon fallback_;
    std::vector<bool> reshaped_;  // By group: whether what lies under it changes.
};

}  // namespace crowdsage::detail
