#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/counts/other_items.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/prior.hpp>
#include <crowdsage/inference/detail/pooled/model/urn.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <span>

// The probability of a vote, if each slot is the truth: "One vote" in docs/model.md.
namespace crowdsage::detail::pooled {

/// The share of an annotator's votes with this prompt that just repeat it.
[[nodiscard]] inline double echo_rate(const Totals& own, Prompt prompt, const PooledParameters& parameters) noexcept {
    const double usual = probability_of(prompt == Prompt::shown ? parameters.accept_odds : parameters.copy_odds);
    const Echoes& echoes = prompt == Prompt::shown ? own.accepted : own.copied;
    return prompt == Prompt::none ? 0 : pool(positive(echoes.echoed), echoes.prompted, usual, echo_strength);
}

/// The likelihood of one vote that does not just repeat a prompt. Reusing the object saves its allocations.
class VoteLikelihood {
public:
    /// Starts on an item, and borrows the arguments. Unless `by_class`, each annotator has one ability for all classes
    /// and mistakes follow the base rates.
    void start(const Slots& slots, const Prior& prior, const OtherItems& others, const PooledParameters& parameters,
               bool by_class) {
        slots_ = &slots;
        others_ = &others;
        parameters_ = &parameters;
        by_class_ = by_class;
        average_ = accuracy_of(others.counts().totals.answers());
        lure_ = prior.classified ? narrow(probability_of(parameters.lure_odds)) : 0;
        pull_.resize(slots.blocks());
        for (std::size_t i = 0; i < slots.blocks(); ++i) {
            pull_[i] = slots.sizes[i] * prior.tempered[i] /
                       (prior.tempered[i] + narrow(lure_score) * slots.sizes[i] + tiny_float);
        }
        pull_.normalise();
        ease_.fill(slots.blocks(), 1);
        if (by_class) {
            const double usual = accuracy_of(others.counts().frequencies.all.answers);
            others.answers(hits_, misses_);
            for (std::size_t i = 0; i < slots.blocks(); ++i) {
                const Block right = pool_accuracy<Block>(hits_[i], hits_[i] + misses_[i],
                                                         Block::Constant(narrow(usual)), parameters.class_strength);
                ease_[i] = right / (1 - right).max(tiny_float) * narrow(1 / odds_of(usual));
            }
        }
    }

    /// Fills `scored.alone`, given its other members: r where the vote is right, and elsewhere (1 - r) q.
    void operator()(const VoteRecord& vote, std::span<const ClassId> choices, const OtherItems::Annotator& annotator,
                    ScoredVote& scored) {
        const PooledParameters& parameters = *parameters_;
        const Slots& slots = *slots_;
        const double ability = pool_accuracy(annotator.totals.answers().right, annotator.totals.answers().total(),
                                             average_, parameters.annotator_strength);
        // To deny a taxon is as hard as to name a class.
        const bool broad = vote.taxon.is_group() && vote.denied.empty();
        const float breadth = broad ? narrow(group_factor(annotator.totals, ability)) : 1;
        const float base_rate = narrow(slots.base_rate_of(vote));
        const float pull = sum_slots(slots.blocks(), [&](std::size_t i) { return pull_[i] * scored.named[i]; });
        const bool mixed_up = by_class_ && vote.taxon.is_class() && slots.is_class(scored.place);
        slots.find_closeness(vote.taxon, parameters.kin_odds, closeness_);
        // A mistake about a denied taxon is a near miss. Spread like a guess, it would all but rule that taxon out.
        const std::size_t missed = vote.denied.empty() ? 0 : scored.place + 1;
        for (std::size_t slot = 0; slot < missed; ++slot) {
            closeness_(slot) = slots.lumps.covers(scored.place, slot) ? 1 / (base_rate + tiny_float) : closeness_(slot);
        }
        if (by_class_) {
            annotator.answers(vote.taxon.label(), hits_, own_misses_, same_mistakes_);
        }
        if (mixed_up) {
            others_->mix_ups(scored.place, mix_ups_);
        }
        offered_.fill(choices.empty() ? 0 : slots.blocks());
        for (const ClassId label : choices) {
            offered_(slots.slot_of(label)) = slots.is_class(slots.slot_of(label)) ? 1 : 0;
        }

        scored.alone.resize(slots.blocks());
        for (std::size_t i = 0; i < slots.blocks(); ++i) {
            auto right = with_odds_times<Block>(std::min(narrow(ability), 1 - tiny_float), ease_[i]);
            if (by_class_) {
                right = pool_accuracy<Block>(hits_[i], hits_[i] + own_misses_[i], right, parameters.skill_strength);
            }
            right = broad ? with_odds_times<Block>(right, breadth) : right;
            Block miss = 1 - right;

            const Block size = slots.sizes[i].max(1);
            Block error = (base_rate * closeness_[i] * size / (size - slots.base_rate[i] + tiny_float)).min(1);
            if (mixed_up) {
                error = pool<Block>(mix_ups_[i], misses_[i], error, narrow(parameters.crowd_error_strength));
            }
            if (choices.empty()) {
                error = (1 - lure_) * error + lure_ * pull * size / ((size - pull_[i]).max(0) + tiny_float);
            } else {
                error = among_choices(error, static_cast<float>(choices.size()) - offered_[i]);
                miss = offered_[i] * miss + (1 - offered_[i]) * narrow(1 / (1 + parameters.offered_odds));
            }
            if (mixed_up) {
                error = pool<Block>(same_mistakes_[i], own_misses_[i], error, narrow(parameters.own_error_strength));
            }
            scored.alone[i] = scored.named[i] * right + (1 - scored.named[i]) * miss * error;
        }
    }

private:
    /// How many times higher the odds of a right answer are when the annotator names a group.
    [[nodiscard]] double group_factor(const Totals& own, double ability) const noexcept {
        const Outcomes<>& crowd = others_->counts().totals.groups;
        const double usual = pool(crowd.right, crowd.total(), average_, assumed_votes);
        const double expected = with_odds_times(ability, odds_of(usual) / odds_of(average_));
        return odds_of(pool_accuracy(own.groups.right, own.groups.total(), expected, parameters_->annotator_strength)) /
               odds_of(ability);
    }

    /// A list offers n wrong classes, a share v of all. The mistakes that would go elsewhere fall evenly on those:
    ///
    ///     q = min(q, v) + (1 - v) / n
    [[nodiscard]] Block among_choices(const Block& error, const Block& wrong_choices) const {
        const Block wrong = wrong_choices.max(1);
        const Block share = (wrong / std::max(static_cast<float>(slots_->classes) - 1, 1.0F)).min(1);
        return error.min(share) + (1 - share) / wrong;
    }

    const Slots* slots_ = nullptr;
    const OtherItems* others_ = nullptr;
    const PooledParameters* parameters_ = nullptr;
    bool by_class_ = false;
    double average_ = 0;  // The crowd's accuracy.
    float lure_ = 0;
    BySlot ease_;    // The factor on the odds of a right answer.
    BySlot misses_;  // The crowd's wrong answers.
    BySlot pull_;    // The slot's share of the mistakes that follow the classifier.
                     // Scratch space for one vote.
    BySlot hits_, own_misses_, same_mistakes_, mix_ups_, closeness_, offered_;
};

}  // namespace crowdsage::detail::pooled
