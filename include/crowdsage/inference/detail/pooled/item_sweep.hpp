#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/core/detail/spread.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/few_votes.hpp>
#include <crowdsage/inference/detail/pooled/item.hpp>
#include <crowdsage/inference/detail/pooled/item_lanes.hpp>
#include <crowdsage/inference/detail/pooled/report.hpp>
#include <crowdsage/inference/detail/pooled/taxa/division.hpp>
#include <crowdsage/inference/detail/pooled/taxa/kin.hpp>
#include <crowdsage/inference/detail/pooled/taxa/outcome.hpp>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

// The second half of an iteration: from the counts behind each item's votes to its beliefs. ItemLanes scores the votes.
// Then FewVotes finishes the item if it can, and otherwise ScoredItem does.

namespace crowdsage::detail::pooled {

/// One worker's sweep over a range of items, which it must take in rising order.
template <class Scalar>
class ItemSweep {
    using Chunk = typename LaneItem<Scalar>::Chunk;
    static constexpr std::size_t batch = ItemLanes<Scalar>::batch;
    static_assert(item_grain % batch == 0, "a batch must not reach into another worker's range");

public:
    /// update() is for the beliefs, and finish() for the report.
    ItemSweep(Arrays<Scalar>& arrays, Purpose purpose)
        : arrays_(arrays),
          model_(arrays.model),
          purpose_(purpose),
          dependence_(purpose == Purpose::beliefs ? Dependence::believed(model_.parameters)
                                                  : Dependence::whole(model_.parameters)),
          lanes_(arrays),
          few_(dependence_) {}

    /// Brings an active item's shares up to date with the parameters of calibrate_scores().
    void set_tempered(std::size_t item) {
        calibrate_item(item);
        const auto shares = arrays_.shares_of(item);
        for (std::size_t slot = 0; slot < shares.size(); ++slot) {
            shares[slot].tempered = tempered_[slot];
        }
    }

    /// Updates the beliefs of a voted item and notes how its votes turned out. Returns how much probability moved.
    double update(std::size_t item) {
        if (score(item)) {
            const LaneItem<Scalar>& own = lanes(item);
            note_predictions(item, [&](std::size_t vote) { return own.voters[vote].predicted; });
            return set_beliefs(item,
                               [&](std::size_t slot) { return own.at(&Chunk::weight, slot) + Scalar(least_belief); });
        }
        load(item);
        division_.rule_out(scored_.prior);
        scored_.believe(model_.facts[item].known, dependence_);
        scored_.predict_votes(model_.facts[item].known);
        note_predictions(item, [this](std::size_t vote) { return scored_.votes[vote].predicted(); });
        note_outcomes(item);
        return set_beliefs(item, [this](std::size_t slot) { return scored_.belief(slot); });
    }

    /// Writes the probabilities that are reported for any item, and returns the remaining mass. Its parts are appended.
    double finish(std::size_t item, std::span<ClassProbability<Scalar>> row, std::vector<GroupRest<Scalar>>& rests) {
        const Caution caution = model_.caution(arrays_.prior(item), model_.facts[item].calibrated, arrays_.votes(item),
                                               arrays_.layout.group_votes(item));
        if (score(item)) {
            conclude(lanes(item), caution);
        } else {
            load(item);
            if (const ClassId known = model_.facts[item].known; known != no_class) {
                scored_.believe(known, {});
            } else {
                report(scored_, model_.parameters, caution);
                division_.condition(scored_.weights);
                if (scored_.lumps != nullptr) {
                    append_group_rests(*scored_.lumps, scored_.weights, rests);
                }
            }
        }
        for (std::size_t slot = 0; slot < row.size(); ++slot) {
            row[slot].probability = static_cast<Scalar>(scored_.weights[slot]);
        }
        return std::accumulate(scored_.weights.begin() + std::ssize(row), scored_.weights.end(), 0.0);
    }

private:
    [[nodiscard]] const LaneItem<Scalar>& lanes(std::size_t item) const noexcept {
        return lanes_.items()[item % batch];
    }

    /// Scores the votes for classes of an item's batch, unless that is done. Returns whether FewVotes has weighed it.
    bool score(std::size_t item) {
        if (item >= batch_end_) {
            lanes_.start(item - item % batch);
            batch_end_ = item - item % batch + batch;
            with_widest_lanes<Scalar>([this] {
                lanes_.score();
                for (const LaneItem<Scalar>& each : lanes_.items()) {
                    weighed_[each.id % batch] = has_few_votes(each) && few_.weigh(each, powers(each));
                }
            });
        }
        return weighed_[item % batch];
    }

    /// Whether an item is of the kind that FewVotes takes. The report divides the lump if there is a taxonomy.
    [[nodiscard]] bool has_few_votes(const LaneItem<Scalar>& item) const {
        const ItemFacts& facts = model_.facts[item.id];
        const auto is_odd = [&](const auto& voter) { return voter.picked || voter.named == item.candidates; };
        const bool one_lump =
            !arrays_.related() || (purpose_ == Purpose::beliefs && arrays_.layout.group_votes(item.id).empty() &&
                                   arrays_.known_group(item.id) == no_group);
        return facts.raw() && facts.known == no_class && !item.voters.empty() &&
               item.voters.size() <= FewVotes<Scalar>::most_votes && one_lump && model_.taxonomy.outside().empty() &&
               std::ranges::none_of(item.voters, is_odd) &&
               std::ranges::all_of(arrays_.votes(item.id), [](const Vote& vote) { return vote.weight == 1; });
    }

    [[nodiscard]] Reporter reporter(const LaneItem<Scalar>& item, const Caution& caution) const {
        return {static_cast<double>(item.voters.size()), arrays_.classes(), item.candidates, caution};
    }
    [[nodiscard]] typename FewVotes<Scalar>::Powers powers(const LaneItem<Scalar>& item) const {
        if (purpose_ == Purpose::beliefs) {
            return {};
        }
        const Reporter own = reporter(item, {});
        return {own.prior_power(model_.parameters), own.vote_power(model_.parameters), own.size(item.candidates)};
    }

    /// Sets the ScoredItem's weights to what is reported for an item that FewVotes has weighed.
    void conclude(const LaneItem<Scalar>& item, const Caution& caution) {
        scored_.prior.resize(item.candidates + 1);
        scored_.weights.resize(item.candidates + 1);
        for (std::size_t slot = 0; slot <= item.candidates; ++slot) {
            scored_.prior[slot] = item.at(&Chunk::prior, slot);
            scored_.weights[slot] = item.at(&Chunk::weight, slot);
        }
        reporter(item, caution).conclude(scored_.prior, model_.parameters, scored_.weights);
    }

    template <class Belief>
    double set_beliefs(std::size_t item, const Belief& belief) {
        const auto shares = arrays_.shares_of(item);
        Scalar change = 0;
        for (std::size_t slot = 0; slot < shares.size(); ++slot) {
            change += std::abs(belief(slot) - shares[slot].belief);
            shares[slot].belief = belief(slot);
        }
        return change / 2;  // What one class loses another gains.
    }

    template <class Predicted>
    void note_predictions(std::size_t item, const Predicted& predicted) {
        for (std::size_t number = 0; number < arrays_.votes(item).size(); ++number) {
            arrays_.block(item, arrays_.layout.votes().offsets[item] + number).predicted() = predicted(number);
        }
    }

    void note_outcomes(std::size_t item) {
        std::size_t position = arrays_.votes(item).size();
        arrays_.groups.for_votes(arrays_.layout, item, [&](const GroupVote& vote, const GroupPlace& place) {
            const CountBlock<Scalar> block = arrays_.block(item, place.vote);
            GroupRecord<float>& outcome = arrays_.model.group_outcomes[place.position];
            if (arrays_.checks_groups(item)) {
                outcome = outcome_of(vote, scored_, position++, block.group_factor());
            }
            block.set_outcome(outcome);
        });
    }

    void calibrate_item(std::size_t item) {
        const auto labels = arrays_.layout.candidates[item];
        const ItemFacts& facts = model_.facts[item];
        suspicion_.calibrated = facts.calibrated;
        if (facts.raw()) {
            suspect(model_.check, model_.taxonomy, arrays_.prior(item), facts.classifier_top, labels,
                    Contribution<Scalar>(facts, arrays_.votes(item), {}), /*steering=*/true, suspicion_);
        }
        calibrate_scores(arrays_.prior(item), labels, suspicion_, model_.parameters, model_.check.scores, tempered_);
    }

    /// Fills the ScoredItem, after score().
    void load(std::size_t item) {
        scored_.labels = arrays_.layout.candidates[item];
        scored_.scores = arrays_.prior(item);
        scored_.calibrated = model_.facts[item].calibrated;
        scored_.outside = model_.taxonomy.outside();
        scored_.votes.clear();
        scores_.resize((arrays_.votes(item).size() + arrays_.layout.group_votes(item).size()) *
                       ScoredVote<Scalar>::length(scored_.labels.size()));
        load_votes(item);
        load_group_votes(item);
        division_.divide_votes(scored_, model_.taxonomy, model_.facts[item].classifier_top, arrays_.known_group(item),
                               purpose_);
        load_prior(item, purpose_ == Purpose::beliefs ? believed_offers : 0);
        division_.divide_prior(scored_, model_, model_.parameters);
    }

    const ScoredVote<Scalar>& add_vote(Taxon taxon, std::size_t named, float weight) {
        Scalar* const block = &scores_[scored_.votes.size() * ScoredVote<Scalar>::length(scored_.labels.size())];
        return scored_.votes.emplace_back(taxon, named, weight, block);
    }

    void load_votes(std::size_t item) {
        const auto votes = arrays_.votes(item);
        for (std::size_t number = 0; number < votes.size(); ++number) {
            const auto& voter = lanes(item).voters[number];
            const ScoredVote<Scalar>& vote = add_vote(votes[number].label, voter.named, votes[number].weight);
            vote.start(voter.attention, voter.picked, voter.kin_slope, voter.refutation);
            for (std::size_t slot = 0; slot <= scored_.labels.size(); ++slot) {
                const auto& look = lanes(item).look(number, slot / lane_count);
                vote.set_look(slot, {look.odds[slot % lane_count], look.error[slot % lane_count]});
            }
        }
    }

    void load_group_votes(std::size_t item) {
        if (arrays_.layout.group_votes(item).empty()) {
            return;
        }
        candidates_.resize(scored_.labels.size());
        for (std::size_t slot = 0; slot < candidates_.size(); ++slot) {
            const auto& chunk = lanes(item).chunks[slot / lane_count];
            const std::size_t lane = slot % lane_count;
            candidates_[slot] = {{chunk.terms.odds[lane], chunk.terms.spread[lane]}, chunk.lure[lane]};
        }
        const GroupArrays<Scalar>& groups = arrays_.groups;
        groups.for_votes(arrays_.layout, item, [&](const GroupVote& vote, const GroupPlace& place) {
            arrays_.post.prefetch_after(arrays_.blocks, place.vote);
            const CountBlock<Scalar> block = arrays_.block(item, place.vote);
            score_group_vote<Scalar>(
                groups.vote_counts(place, block), candidates_,
                [&](std::size_t slot) { return groups.pair_counts(place, block, slot); }, lanes(item).ease_factor,
                arrays_.terms->crowd, add_vote(vote.group, candidates_.size(), 1));
        });
    }

    /// From the classes' items less the item's own contribution.
    void load_prior(std::size_t item, double least_offers) {
        const ItemFacts& facts = model_.facts[item];
        const auto all = [labels = scored_.labels, counts = arrays_.class_counts.data()](std::size_t slot) {
            return counts[index(labels[slot])].items;
        };
        const double informed_items = model_.crowd.totals.informed_items;
        const auto shares = arrays_.shares_of(item);
        const auto kept = [&](std::size_t slot) { return shares[slot].tempered; };
        if (arrays_.informed(item)) {
            scored_.set_prior(
                kept, [&](std::size_t slot) { return all(slot).without(shares[slot].items(facts)); },
                informed_items - 1, model_.parameters, least_offers);
        } else if (arrays_.active(item)) {
            scored_.set_prior(kept, all, informed_items, model_.parameters);
        } else {
            calibrate_item(item);
            scored_.set_prior([&](std::size_t slot) { return tempered_[slot]; }, all, informed_items,
                              model_.parameters);
        }
    }

    Arrays<Scalar>& arrays_;
    const Model& model_;
    Purpose purpose_;
    Dependence dependence_;
    Suspicion suspicion_;
    std::vector<Scalar> tempered_;
    ItemLanes<Scalar> lanes_;
    FewVotes<Scalar> few_;
    std::size_t batch_end_ = 0;
    std::array<bool, batch> weighed_{};  // By item of the batch: whether FewVotes has done it.
    std::vector<CandidateTerms<Scalar>> candidates_;
    std::vector<Scalar> scores_;  // What the ScoredItem's votes are views of.
    ScoredItem<Scalar> scored_;
    Division<Scalar> division_;
};

}  // namespace crowdsage::detail::pooled
