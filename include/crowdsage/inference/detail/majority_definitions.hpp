#pragma once

#include <concepts>
#include <crowdsage/inference/detail/group_votes.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <crowdsage/inference/detail/variational/rows.hpp>
#include <crowdsage/inference/majority.hpp>
#include <cstddef>
#include <utility>
#include <vector>

// The definitions for majority.hpp. The confusion is VIBCC's, with a flat prior that is worth one answer.

namespace crowdsage {

template <std::floating_point Scalar>
InferenceResult<Scalar> infer_majority(const Evidence<Scalar>& evidence, const MajorityOptions& options) {
    detail::check_at_least("classifier_weight", options.classifier_weight, 0);
    detail::check_shards_agree(evidence, options.communicator);
    const auto workers = detail::Workers::of(options);
    const CandidateOptions candidates{
        .all_up_to = 0, .classifier = max_count, .confused = 0, .common = 0, .offered = 0};
    const auto classes = static_cast<double>(evidence.classes());
    detail::DirichletRows<Scalar> rows{
        detail::Layout(evidence, VoteTable(evidence, workers), candidates, Taxonomy(), workers),
        {evidence.classes(), 1 / classes, 1 / classes, std::nullopt},
        ConfusionTensor<Scalar>(evidence)};
    const detail::Layout& layout = rows.layout;
    rows.belief.resize(layout.candidates.values.size());

    InferenceResult<Scalar> result;
    result.shards = workers.shards.shards();
    const auto write = [&, weights = std::vector<double>()](std::size_t item, auto row, auto& /*group_rests*/) mutable {
        const auto labels = layout.candidates[item];
        const auto prior = evidence.priors()[static_cast<ItemId>(item)];
        weights.assign(labels.size() + 1, 0);  // The last is for all other classes.
        double total = 1;
        if (const auto known = evidence.known(static_cast<ItemId>(item))) {
            weights[detail::slot_of(labels, *known)] = 1;
        } else {
            const double share = layout.votes()[item].empty() ? 1 : options.classifier_weight;
            total = share;
            detail::for_candidates(prior, labels, prior.rest_each(),
                                   [&](std::size_t slot, double p) { weights[slot] = share * p; });
            weights.back() = share * prior.rest_each() * (classes - static_cast<double>(labels.size()));
            for (const Vote& vote : layout.votes()[item]) {
                weights[detail::slot_of(labels, vote.label)] += vote.weight;
                total += vote.weight;
            }
        }
        for (std::size_t slot = 0; slot < row.size(); ++slot) {
            row[slot].probability = static_cast<Scalar>(weights[slot] / total);
            rows.belief[layout.candidates.offsets[item] + slot] = row[slot].probability;
        }
        return weights.back() / total;
    };
    result.posterior =
        detail::make_posterior<Scalar>(evidence.classes(), layout.candidates, /*grouped=*/false, workers, write);
    detail::apply_group_votes(evidence, layout.table, result.posterior, [&](detail::Spread& spread, ItemId item) {
        detail::share_group_votes(spread, layout.table.group_votes(item),
                                  options.classifier_weight + detail::total_weight(layout.table[item]));
    });
    result.class_proportions = detail::mean_distribution(result.posterior, workers);
    if (!workers.sharded()) {
        rows.ballots = detail::ballots_by_annotator(layout, workers).values;
    }
    result.confusion = detail::make_confusion(std::move(rows), workers.sharded());
    return result;
}

}  // namespace crowdsage
