#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/climber.hpp>
#include <crowdsage/inference/detail/pooled/gradient.hpp>
#include <crowdsage/inference/detail/pooled/slopes.hpp>
#include <crowdsage/inference/detail/pooled/tunables.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>

// Fits the parameters of tunables.hpp to a sample of items, by how well each is predicted from all the others.

namespace crowdsage::detail::pooled {

/// How many of a sample's cases, or of their votes, have what Features asks for. It adds up exactly.
struct CaseCounts {
    double cases = 0;
    double classified = 0;
    double several = 0;
    double stopped = 0;
    double shown = 0;
    double picked = 0;
    double promised = 0;  // Of the lists on items with a classifier: its best scores,
    double offered = 0;   // and how many have that class.

    template <class Scalar>
    [[nodiscard]] static CaseCounts of(const Case<Scalar>& item) {
        const auto count = [](bool holds) { return holds ? 1.0 : 0.0; };
        CaseCounts counts{
            .cases = 1,
            .classified = count(item.classified()),
            .several = count(total_weight(item.votes) + static_cast<double>(item.group_votes.size()) > several_votes),
            .stopped = count(!item.group_votes.empty())};
        const std::size_t best = slot_of(item.labels, item.classifier_top);
        for (std::size_t vote = 0; vote < item.votes.size(); ++vote) {
            counts.shown += count(item.votes[vote].origin.prompt == Prompt::shown);
            counts.picked += count(item.votes[vote].choices > 0);
            if (item.votes[vote].choices > 0 && best < item.labels.size()) {
                counts.promised += item.prior.top().probability;
                counts.offered += item.pairs_of(vote)[best].offered;
            }
        }
        return counts;
    }
};

[[nodiscard]] inline Features features_of(const CaseCounts& counts, const Model& model) {
    Features has{.classified = counts.classified > 0,
                 .unclassified =
                     counts.classified<counts.cases, .wrong_choice = counts.cases> 0 && model.crowd.classes.size() > 2,
                 .quizzed = model.crowd.totals.quiz_answers > 0,
                 .several = counts.several > 0,
                 .shown = counts.shown > 0,
                 .picked = counts.picked > 0,
                 .witnessed = counts.several >= witnessed_share * counts.cases || !model.limited,
                 .blamed = model.check.least_blame > useless_blame,
                 .verified = !model.limited,
                 .related = model.taxonomy.groups() > 0,
                 .stopped = counts.stopped > 0};
    has.list_misses = positive(1 - (counts.offered + tiny) / (counts.promised + tiny));
    return has;
}

/// Moves the model's parameters.
template <class Scalar>
void tune(std::span<const Case<Scalar>> cases, const FixedParameters& fixed, const Team& team, Model& model) {
    Exact<CaseCounts> sum;
    std::ranges::for_each(cases, [&](const Case<Scalar>& item) { sum += CaseCounts::of(item); });
    const CaseCounts counts = team.shards.sum(sum).value();
    const FreeParameters free(features_of(counts, model), fixed, first_floor_of(model.check.scores));
    for (const FreeParameter& each : free.all) {
        each.bring_within_reach(model.parameters);
    }
    const auto slopes_of = [&](std::size_t begin, std::span<ItemSlope> slopes) {
        CaseGradient<Scalar> gradient(free, model.parameters, model);
        std::ranges::transform(cases.subspan(begin, slopes.size()), slopes.begin(),
                               [&](const Case<Scalar>& item) { return ItemSlope::of(gradient(item)); });
    };
    const double worth = std::max(least_gain, least_gain_per_item * counts.cases);
    Climber climber;
    for (int step = 0; step < tuning_steps && !free.all.empty(); ++step) {
        const auto slopes = sum_slopes(cases.size(), team, slopes_of);
        if (climber.climb(slopes, free.all, worth, model.parameters) < last_gain_factor * worth) {
            break;
        }
    }
}

}  // namespace crowdsage::detail::pooled
