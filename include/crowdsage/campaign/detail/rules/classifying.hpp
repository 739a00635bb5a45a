#pragma once

// Replacing the classifier's probabilities, for one item or for all.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/applying.hpp>
#include <crowdsage/campaign/detail/rules/growing.hpp>
#include <crowdsage/campaign/detail/rules/inheriting.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
Update replace_prior(Journal<Scalar>& journal, ItemId item, const DistributionView<Scalar>& prior, double now) {
    const CampaignState<Scalar>& state = journal.state();
    check_not_removed(state, item);
    check_prior_classes(state, prior.classes());
    check_time("now", now);
    const SetPrior<Scalar> change{inherited_prior(state, item, prior)};
    if (std::ranges::equal(state.given_prior(item).listed(), change.row.listed)) {
        return {};
    }
    journal.put(change);
    Settling settling(journal, now);
    settling.update(score_item(state, item));
    return settling.commit();
}

/// The model has one calibration, so an item that keeps an earlier classifier's scores has that one's worked into them.
template <class Scalar>
Update replace_classifier(Journal<Scalar>& journal, const DistributionTable<Scalar>& priors,
                          std::span<const ItemId> trained_on, double now, const Parallel& parallel) {
    const CampaignState<Scalar>& state = journal.state();
    check_range("the number of rows of probabilities", priors.items(), 0, state.items.size());
    check_prior_classes(state, priors.classes());
    check_time("now", now);
    std::vector<bool> trained(state.items.size());
    for (const ItemId item : trained_on) {
        check_id("a training item", item, trained.size());
        trained[index(item)] = true;
    }
    const PooledModel<Scalar> earlier = state.model.value_or(state.unfitted);
    for (std::uint32_t id = 0; id < state.items.size(); ++id) {
        const ItemId item{id};
        if (id < priors.items() && !priors[item].listed().empty() && !trained[id] && !state.removed(item)) {
            journal.put(SetPrior<Scalar>{inherited_prior(state, item, priors[item])});
        } else if (!state.blind(item) && !state.evidence.calibrated(item) && !state.learning.has_learned(item)) {
            const auto kept = earlier.calibrate(Unchecked{}, item, state.evidence.priors()[item], state.taxonomy());
            journal.put(SetPrior<Scalar>{inherited_prior<Scalar>(state, item, kept)});
            journal.put(SetCalibrated{item});
        }
    }
    put_revision(journal);
    Settling settling(journal, now);
    refit_within(settling, parallel.threads());
    return settling.commit();
}

}  // namespace crowdsage::detail
