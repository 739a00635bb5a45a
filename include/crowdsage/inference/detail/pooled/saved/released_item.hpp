#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <vector>

// An item as versions 1 to 4 of ModelData and the patches in campaign records 4 and 5 hold it.
namespace crowdsage::detail::pooled::released {

/// The parameters that versions 1 to 4 know, in the order in which they store them.
inline constexpr std::array<std::string_view, 28> parameter_names{
    // Version 1.
    "annotator_strength", "class_strength", "skill_strength", "crowd_error_strength", "own_error_strength",
    "proportion_strength", "shift_strength", "quiz_weight", "temperature", "classifier_floor", "ease_odds", "lure_odds",
    "vote_correlation", "classifier_correlation", "shared_error",
    // Version 2.
    "difficulty", "repeat_odds", "copy_odds", "accept_odds", "offered_odds", "unlisted_strength", "class_detail",
    "sharpness", "lead_factor",
    // Version 3.
    "kin_odds", "unlisted_kin_odds", "sibling_strength", "group_kin_odds"};

struct VoteEcho {
    float echo = 0;  ///< The probability that the vote just repeats its prompt. Without a prompt, 1 marks it exposed.
    float ratio = 1;
    Prompt prompt = Prompt::none;
    bool repeats = false;
};

struct Candidate {
    ClassId label;
    float belief, guess, tempered;
};

struct GroupOutcome {
    float votes, right, expected;
};

struct Item {
    ClassId known = no_class;
    ClassId best = no_class;
    bool calibrated = false;
    std::vector<Vote> votes;
    std::vector<VoteEcho> echoes;  ///< One for each vote.
    std::vector<Candidate> candidates;
    std::vector<GroupVote> group_votes;
    std::vector<GroupOutcome> outcomes;  ///< One for each vote for a group.

    /// `frequency(label)` is the share of the items that a class has.
    [[nodiscard]] OwnedContribution convert(const auto& frequency) const {
        OwnedContribution to;
        for (const auto& [label, belief, guess, tempered] : candidates) {
            to.labels.push_back(label);
            to.shares.push_back({Fraction::of(belief), Fraction::of(guess), Fraction::of(tempered)});
        }
        const auto belief_in = [&](ClassId label) {
            const std::size_t slot = slot_of(to.labels, label);
            return slot < candidates.size() ? candidates[slot].belief : 0.0;
        };
        for (std::size_t position = 0; position < votes.size(); ++position) {
            const auto& [annotator, label, weight] = votes[position];
            const auto& [echo, ratio, prompt, repeats] = echoes.at(position);
            // The label that was shown is known only where the vote repeats it.
            const double misled = repeats                        ? 1 - belief_in(label)
                                  : prompt == Prompt::classifier ? 1 - belief_in(best)
                                                                 : belief_in(label);
            VoteRecord& vote = to.votes.emplace_back(VoteRecord::of(annotator, label, weight));
            vote.prompt = prompt;
            vote.exposed = prompt == Prompt::none && echo == 1;
            vote.fresh = Fraction::of(1 - echo);
            vote.right = Fraction::of(belief_in(label));
            vote.lucky = Fraction::of(frequency(label));
            vote.misled = Fraction::of(misled);
            vote.suggestion = repeats ? label : no_class;
            vote.honest = Fraction::of(repeats ? 1 - std::min(echo / (misled + 1e-6), 1.0) : 0);
        }
        for (std::size_t position = 0; position < group_votes.size(); ++position) {
            const GroupOutcome& outcome = outcomes.at(position);
            VoteRecord& vote =
                to.votes.emplace_back(VoteRecord::of(group_votes[position].annotator, group_votes[position].group, 1));
            vote.fresh = Fraction::of(outcome.votes);
            vote.right = Fraction::of(outcome.votes > 0 ? outcome.right / outcome.votes : 0);
        }
        std::ranges::sort(to.votes, {}, [](const VoteRecord& vote) { return std::tuple(vote.annotator, vote.taxon); });
        to.facts = ItemFacts::of(known, calibrated ? no_class : best, best != no_class, to.votes);
        return to;
    }
};

}  // namespace crowdsage::detail::pooled::released
