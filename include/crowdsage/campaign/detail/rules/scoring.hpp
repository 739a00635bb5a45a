#pragma once

// One item's probabilities between refits, and what a campaign keeps of them.

#include <algorithm>
#include <cmath>
#include <crowdsage/campaign/detail/state/campaign_state.hpp>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/core/detail/spread.hpp>
#include <crowdsage/inference/detail/group_votes.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// The most classes that a stored posterior lists. Quizzes and tasks need no more, and each vote's record has them.
inline constexpr std::size_t kept_classes = 32;

/// The group rests of a posterior once these classes are no longer listed. Unless a class is negligible, its parent
/// gets a part of its own, so that no group's probability changes.
template <class Scalar>
std::vector<GroupRest<Scalar>> rests_with(std::span<const ClassProbability<Scalar>> dropped,
                                          const DistributionView<Scalar>& posterior, const Taxonomy& taxonomy) {
    constexpr double negligible = 1e-5;
    std::vector<Taxon> parents;
    for (const auto& entry : dropped) {
        parents.emplace_back(entry.probability > negligible ? taxonomy.parent(entry.label) : no_group);
    }
    Spread spread;
    spread.read(posterior, taxonomy, parents);
    for (const auto& entry : dropped) {
        spread.weights[spread.lumps.above(spread.slot(entry.label))] += entry.probability;
    }
    std::vector<GroupRest<Scalar>> rests;
    for (std::size_t slot = spread.lumps.first(); slot < spread.lumps.last(); ++slot) {
        rests.push_back({spread.lumps.group(slot), static_cast<Scalar>(spread.weights[slot])});
    }
    return rests;
}

/// Conditions a row on its class being none that was merged or split.
template <class Scalar>
void rule_out(const ClassMap& class_map, ItemDistribution<Scalar>& row) {
    std::erase_if(row.listed, [&](const auto& entry) { return class_map.has(entry.label); });
    double total = row.rest;
    for (const auto& entry : row.listed) {
        total += entry.probability;
    }
    if (total <= 0) {
        row = {row.item};
        return;
    }
    const auto rescale = [total](Scalar& probability) { probability = static_cast<Scalar>(probability / total); };
    rescale(row.rest);
    std::ranges::for_each(row.listed, rescale, &ClassProbability<Scalar>::probability);
    std::ranges::for_each(row.group_rests, rescale, &GroupRest<Scalar>::probability);
}

/// A posterior as the campaign keeps it: its leading classes, with the others' mass in the rest.
template <class Scalar>
ItemDistribution<Scalar> shortened(const CampaignState<Scalar>& state, ItemId item,
                                   const DistributionView<Scalar>& posterior) {
    ItemDistribution<Scalar> row = item_distribution(item, posterior);
    if (row.listed.size() > kept_classes) {
        std::sort(row.listed.begin(), row.listed.end(), likelier);
        if (state.taxonomy().groups() > 0) {
            row.group_rests = rests_with<Scalar>(std::span(row.listed).subspan(kept_classes), state.widened(posterior),
                                                 state.taxonomy());
        }
        for (; row.listed.size() > kept_classes; row.listed.pop_back()) {
            row.rest += row.listed.back().probability;
        }
        std::sort(row.listed.begin(), row.listed.end(), by_label);
    }
    if (state.class_map.has_any(posterior)) {
        rule_out(state.class_map, row);
    }
    return row;
}

/// How many times likelier a vote makes its class, for the methods that leave no model. A vote is right with its
/// annotator's skill, and otherwise falls on one of a few look-alikes. It never counts against the class that it names.
template <class Scalar>
double vote_ratio(const CampaignState<Scalar>& state, const Practice* practice) {
    constexpr double look_alikes = 9;      // The wrong choices of the largest quiz in the paper's sessions.
    constexpr double least_error = 0.001;  // Nobody is taken to be infallible, so no vote has infinite weight.
    const double skill = practice != nullptr
                             ? smoothed_accuracy(practice->right, practice->answered, state.skills.options().prior)
                             : state.skills.untrained();
    const double others = std::min(static_cast<double>(state.evidence.classes()) - 1, look_alikes);
    return std::max(others * skill / std::max(1 - skill, least_error), 1.0);
}

/// Bayes' rule for votes for classes, each with its vote_ratio().
template <class Scalar>
ItemDistribution<Scalar> weigh_classes(const CampaignState<Scalar>& state, ItemId item,
                                       const DistributionView<Scalar>& start, std::span<const Vote> votes) {
    if (votes.empty()) {
        return item_distribution(item, start);
    }
    const auto classes = static_cast<double>(start.classes());
    const auto floored = [&](double probability) { return std::log(std::max(probability, least_floor / classes)); };
    std::vector<ClassProbability<double>> scores;
    for (const auto& entry : start.listed()) {
        scores.push_back({entry.label, floored(entry.probability)});
    }
    const double unlisted = floored(start.rest_each());
    for (const Vote& vote : votes) {
        const double ratio = vote_ratio(state, find_label(state.skills.practice(vote.annotator), vote.label));
        find_or_insert(scores, {vote.label, unlisted}).probability += vote.weight * std::log(ratio);
    }
    const double peak = std::min_element(scores.begin(), scores.end(), likelier)->probability;
    const double rest = std::exp(unlisted - peak) * (classes - static_cast<double>(scores.size()));
    double total = rest;
    for (auto& score : scores) {
        total += score.probability = std::exp(score.probability - peak);
    }
    ItemDistribution<Scalar> row{item, {}, static_cast<Scalar>(rest / total)};
    for (const auto& score : scores) {
        row.listed.push_back({score.label, static_cast<Scalar>(score.probability / total)});
    }
    for (const auto& [group, probability] : start.group_rests()) {
        row.group_rests.push_back({group, probability > 0 ? row.rest * (probability / start.rest()) : 0});
    }
    return row;
}

/// Bayes' rule for votes for classes and groups. A vote for a group has the ratio of its voter's best class in it.
template <class Scalar>
ItemDistribution<Scalar> weigh_by_skill(const CampaignState<Scalar>& state, ItemId item,
                                        const DistributionView<Scalar>& start, std::span<const Vote> votes,
                                        std::span<const GroupVote> group_votes) {
    const Taxonomy& taxonomy = state.taxonomy();
    const GroupId known = state.evidence.known_taxon(item).group();
    if (start.group_rests().empty() && group_votes.empty() && known == no_group) {
        return shortened(state, item, weigh_classes(state, item, start, votes).view(start.classes()));
    }
    Spread spread;
    std::vector<Taxon> voted(votes.size());
    std::ranges::transform(votes, voted.begin(), &Vote::label);
    spread.read(start, taxonomy, voted);  // So that a voted class starts from its share of its lump.
    const ItemDistribution<Scalar> row = weigh_classes<Scalar>(state, item, spread.distribution<Scalar>(), votes);
    read_for_groups(spread, row.view(start.classes()), taxonomy, group_votes, known);
    for (const GroupVote& vote : group_votes) {
        double ratio = vote_ratio(state, nullptr);
        for (const Practice& practice : state.skills.practice(vote.annotator)) {
            if (taxonomy.contains(vote.group, practice.label)) {
                ratio = std::max(ratio, vote_ratio(state, &practice));
            }
        }
        weigh_group_vote(spread, vote, ratio);
    }
    if (known != no_group) {
        spread.keep_only(known);
    }
    spread.normalise();
    return shortened<Scalar>(state, item, spread.distribution<Scalar>());
}

/// Returns use(evidence) for an item, with `votes` as its votes for classes.
template <class Scalar, class Use>
auto with_evidence(const CampaignState<Scalar>& state, ItemId item, std::span<const Vote> votes, const Use& use) {
    const std::vector<GroupVote> group_votes = state.votes(item).for_groups();
    const std::vector<VoteContext> contexts = state.votes(item).contexts(votes);
    const ItemEvidence<Scalar> given{state.evidence.priors()[item],
                                     votes,
                                     contexts,
                                     group_votes,
                                     state.evidence.known_taxon(item).group(),
                                     &state.taxonomy(),
                                     state.evidence.calibrated(item)};
    return use(given);
}

template <class Scalar>
Distribution<Scalar> score_pooled(const CampaignState<Scalar>& state, ItemId item, std::span<const Vote> votes) {
    return with_evidence(state, item, votes, [&](const ItemEvidence<Scalar>& given) {
        return state.model ? state.model->rescore(item, given) : state.unfitted.score(given);
    });
}

/// An item's posterior from all its evidence.
template <class Scalar>
ItemDistribution<Scalar> score_item(const CampaignState<Scalar>& state, ItemId item) {
    if (!state.has_evidence(item)) {
        return {item};
    }
    std::vector<Vote> scratch;
    const std::span<const Vote> votes = state.votes(item).for_classes(scratch);
    if (state.options.inference != Method::pooled) {
        return weigh_by_skill(state, item, state.evidence.priors()[item], votes, state.votes(item).for_groups());
    }
    return shortened(state, item, score_pooled(state, item, votes));
}

/// The posterior that an item would have if so many new annotators all voted for one class.
template <class Scalar>
Distribution<Scalar> score_if_backed(const CampaignState<Scalar>& state, ItemId item, ClassId label,
                                     std::size_t backers) {
    std::vector<Vote> scratch;
    const std::span<const Vote> cast = state.votes(item).for_classes(scratch);
    std::vector<Vote> votes(cast.begin(), cast.end());
    for (; backers > 0; --backers) {
        votes.push_back({static_cast<AnnotatorId>(max_count - backers), label});
    }
    return score_pooled(state, item, votes);
}

}  // namespace crowdsage::detail
