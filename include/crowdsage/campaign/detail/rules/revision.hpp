#pragma once

// Rewrites all that a campaign holds, once classes have heirs or the tree has changed.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/coaching.hpp>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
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

template <class Scalar>
class Revision {
public:
    /// `tree` differs from the campaign's only above the `moved` taxa. A group that it leaves without classes gives its
    /// votes and labels to `refuge`.
    Revision(Journal<Scalar>& journal, double now, ClassMap heirs, const Taxonomy& tree,
             const std::vector<Taxon>& moved, Taxon refuge)
        : journal_(journal),
          state_(journal.state()),
          settling_(journal, now),
          heirs_(std::move(heirs)),
          tree_(tree),
          refuge_(refuge),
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
                settling_.suspend(ItemId{id});
            }
        }
        if (!(tree_ == state_.taxonomy())) {
            settling_.put_tree(ReplaceTaxonomy{GrowTaxonomy::between(Taxonomy(), tree_)});
        }
        rewrite_heirs();
        rewrite_quizzes();
        rewrite_held();
        for (std::uint32_t id = 0; id < state_.items.size(); ++id) {
            if (touched[id]) {
                rewrite(ItemId{id});
            } else {
                settling_.review(ItemId{id});
            }
        }
        put_revision(journal_);
        return settling_.commit();
    }

private:
    [[nodiscard]] bool concerns(Taxon taxon) const {
        return taxon.is_group() ? reshaped_[index(taxon.group())] : heirs_.has(taxon.label());
    }
    [[nodiscard]] bool concerns(const SetVote& vote) const {
        const OwnedContext& context = vote.context;
        return heirs_.has_any(vote.answer) || heirs_.has_any(vote.told.answer) || heirs_.has_any(context.choices) ||
               concerns(context.shown) || concerns(vote.group) || concerns(vote.told.group);
    }
    [[nodiscard]] bool concerns(ItemId id) const {
        const ItemState& item = state_[id];
        const auto either = [this](const auto& value) { return this->concerns(value); };
        const auto claim = state_.claims.find(id);
        const bool plain = !item.any_told && !item.any_context && !item.any_group && item.voters <= few_voters;
        return heirs_.has_any(state_.evidence.priors()[id]) || heirs_.has_any(state_.given_prior(id)) ||
               heirs_.has_any(state_.posterior[id]) || concerns(item.standing.taxon()) ||
               concerns(state_.evidence.known_taxon(id)) || (claim != state_.claims.end() && concerns(claim->second)) ||
               state_.verdicts.contains(id) ||
               std::ranges::any_of(state_.posterior[id].group_rests(), either, &GroupRest<Scalar>::group) ||
               (plain ? std::ranges::any_of(item.votes, either, &Vote::label)
                      : std::ranges::any_of(state_.vote_store.whole(id, item), either));
    }

    [[nodiscard]] Taxon mapped(Taxon taxon) const {
        return taxon.is_group() && tree_.size(taxon) == 0 ? refuge_ : heirs_.taxon(taxon);
    }
    [[nodiscard]] SetVote mapped(SetVote whole) const {
        const auto rehouse = [this](std::vector<ClassId>& answer, GroupId& group) {
            if (const Taxon to = mapped(Taxon(group)); to != group) {
                answer = {to.label()};
                group = to.group();
            }
        };
        inherit(heirs_, whole);
        rehouse(whole.answer, whole.group);
        rehouse(whole.told.answer, whole.told.group);
        return whole;
    }

    /// Earlier heirs pass on to the new ones, and their group grows or shrinks to one that holds them all.
    void rewrite_heirs() {
        for (const auto& [label, old] : state_.heirs.entries) {
            Heirs now{heirs_.classes(old.classes)};
            now.group = lowest_around(tree_, now.classes).group();
            if (now != old) {
                journal_.put(SetHeirs{label, now});
            }
        }
        for (const auto& [label, heirs] : heirs_.entries) {
            journal_.put(SetHeirs{label, heirs});
        }
    }

    /// Moves the practice that an answer gave to what the answer becomes, which it returns. Its points stay.
    std::optional<QuizAnswer> rewrite(const QuizAnswerView& old) {
        std::optional<QuizAnswer> quiz = heirs_.quiz(old);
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
            if (const QuizAnswerView old = state_.evidence.quiz_answer(position); heirs_.has_any(old)) {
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
            return heirs_.has_any(quiz.choices);
        });
    }

    void rewrite_held() {
        for (const auto& [annotator, held] : state_.held) {
            for (const auto& entry : held.votes) {
                if (concerns(entry.second)) {
                    journal_.put(HoldVote{mapped(entry.second)});
                }
            }
            HoldQuizAnswers change{annotator, {}};
            for (const QuizAnswer& old : held.quiz_answers) {
                if (auto quiz = heirs_.has_any(view(old)) ? rewrite(view(old)) : old) {
                    change.answers.push_back(std::move(*quiz));
                }
            }
            if (change.answers != held.quiz_answers) {
                journal_.put(change);
            }
        }
    }

    void rewrite_prior(ItemId id) {
        const DistributionView<Scalar> prior = state_.evidence.priors()[id];
        if (!heirs_.has_any(prior) && !heirs_.has_any(state_.given_prior(id))) {
            return;
        }
        const bool calibrated = state_.evidence.calibrated(id);
        const bool learned = state_.learning.has_learned(id);
        const ItemDistribution<Scalar> row = inherited_prior(state_, id, prior);
        journal_.put(SetPrior<Scalar>{inherited_prior(state_, id, state_.given_prior(id))});
        if (learned) {
            journal_.put(SetLearnedPrior<Scalar>{row});
        } else if (calibrated) {
            journal_.put(SetCalibrated{id});
        }
    }

    void rewrite(ItemId id) {
        rewrite_prior(id);
        for (const SetVote& old : state_.vote_store.whole(id, state_[id])) {
            if (concerns(old)) {
                const SetVote whole = mapped(old);
                journal_.put(whole);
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
            settling_.set_known(id, known.label());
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
            settling_.set_known_group(id, known.group());
        } else {
            settling_.rescore(std::span(&id, 1), Memory::kept);
        }
    }

    Journal<Scalar>& journal_;
    const CampaignState<Scalar>& state_;
    Settling<Scalar> settling_;
    ClassMap heirs_;
    const Taxonomy& tree_;
    Taxon refuge_;
    std::vector<bool> reshaped_;  // By group: whether what lies under it changes.
};

}  // namespace crowdsage::detail
