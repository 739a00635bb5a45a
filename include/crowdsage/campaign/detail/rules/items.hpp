#pragma once

// Adding and removing items, and replacing the classifier's probabilities.

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/applying.hpp>
#include <crowdsage/campaign/detail/rules/experts.hpp>
#include <crowdsage/campaign/detail/rules/features.hpp>
#include <crowdsage/campaign/detail/rules/remapping.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage {
namespace detail {

template <class Scalar>
void put_growth(Journal<Scalar>& journal, const Sizes& added) {
    const Sizes from = journal.state().evidence.sizes();
    check_range("the number of new classes", added.classes, 0, max_count - from.classes);
    check_range("the number of new items", added.items, 0, max_count - from.items);
    check_range("the number of new annotators", added.annotators, 0, max_count - from.annotators);
    if (added != Sizes{}) {
        journal.put(Grow{{from.classes + added.classes, from.items + added.items, from.annotators + added.annotators}});
    }
}

template <class Scalar>
void check_prior_classes(const CampaignState<Scalar>& state, std::size_t classes) {
    check_range("the number of classes in the classifier's probabilities", classes, 0, state.evidence.classes());
}

/// Adds `count` items, the classifier's probabilities for each being prior_of(position).
template <class Scalar, class PriorOf>
Update add_items(Journal<Scalar>& journal, std::size_t count, const PriorOf& prior_of) {
    const CampaignState<Scalar>& state = journal.state();
    const std::size_t first = state.items.size();
    put_growth(journal, {.items = count});
    Random random = state.random;
    ItemUpdater updater(journal, 0);
    for (std::size_t position = 0; position < count; ++position) {
        const auto item = static_cast<ItemId>(first + position);
        // The lot is drawn for every item, since a later refit may validate it without votes.
        if (uniform(random) < state.options.audit_share) {
            journal.put(SetStanding{item, {.audit = VoteAudit::drawn}});
        }
        if (const DistributionView<Scalar> prior = prior_of(position); !prior.listed().empty()) {
            journal.put(SetPrior<Scalar>{remapped_prior(state, item, prior)});
            updater.update(score_item(state, item));
        }
    }
    if (count > 0) {
        journal.put(SetRandom{random.state()});
    }
    return updater.commit();
}

}  // namespace detail

template <std::floating_point Scalar>
ItemReport<Scalar> Campaign<Scalar>::add_item(const DistributionView<Scalar>& prior) {
    detail::check_prior_classes(state(), prior.classes());
    const Distribution<Scalar> copy(prior);  // The view may be of this campaign's own tables.
    detail::add_items(*journal_, 1, [&](std::size_t /*position*/) { return DistributionView<Scalar>(copy); });
    return item(static_cast<ItemId>(sizes().items - 1));
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::add_items(const DistributionTable<Scalar>& priors) {
    detail::check_prior_classes(state(), priors.classes());
    if (&priors == &posteriors() || &priors == &evidence().priors()) {
        return add_items(DistributionTable<Scalar>(priors));
    }
    return detail::add_items(*journal_, priors.items(),
                             [&](std::size_t row) { return priors[static_cast<ItemId>(row)]; });
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::remove_item(ItemId item, double now) {
    detail::check_time("now", now);
    if (state().removed(item)) {
        return {};
    }
    detail::ItemUpdater updater(*journal_, now);
    updater.take_votes(item, [](AnnotatorId /*voter*/) { return true; });
    for (const auto& [banned, set_aside] : state().set_aside) {
        if (set_aside.votes.contains(item)) {
            journal_->put(detail::RemoveVote{item, banned});
        }
    }
    detail::keep_verdict(*journal_, item);
    if (evidence().known_taxon(item).is_group()) {
        journal_->put(detail::SetKnownGroup{item, no_group});
    }
    journal_->put(detail::SetPriority{item, 0});
    detail::put_features(*journal_, item, {});
    journal_->put(detail::SetPrior<Scalar>{{item}});
    journal_->put(detail::SetPosterior<Scalar>{{item}});
    updater.move(item, {.status = ItemStatus::removed});
    return updater.commit();
}

template <std::floating_point Scalar>
void Campaign<Scalar>::set_priority(ItemId item, std::size_t priority) {
    state().check_not_removed(item);
    detail::check_range("priority", priority, 0, max_priority);
    if (state()[item].priority != priority) {
        journal_->put(detail::SetPriority{item, static_cast<std::uint8_t>(priority)});
        journal_->commit();
    }
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_prior(ItemId item, const DistributionView<Scalar>& prior, double now) {
    state().check_not_removed(item);
    detail::check_prior_classes(state(), prior.classes());
    detail::check_time("now", now);
    const detail::SetPrior<Scalar> change{detail::remapped_prior(state(), item, prior)};
    if (std::ranges::equal(given_prior(item).listed(), change.row.listed)) {
        return {};
    }
    journal_->put(change);
    detail::ItemUpdater updater(*journal_, now);
    updater.update(detail::score_item(state(), item));
    return updater.commit();
}

// The model has one calibration, so an item that keeps an earlier classifier's scores has that one's worked into them.
template <std::floating_point Scalar>
Update Campaign<Scalar>::replace_classifier(const DistributionTable<Scalar>& priors, std::span<const ItemId> trained_on,
                                            double now, std::size_t threads) {
    if (&priors == &posteriors() || &priors == &evidence().priors()) {
        return replace_classifier(DistributionTable<Scalar>(priors), trained_on, now, threads);
    }
    const Parallel parallel(threads);
    detail::check_range("the number of rows of probabilities", priors.items(), 0, sizes().items);
    detail::check_prior_classes(state(), priors.classes());
    detail::check_time("now", now);
    std::vector<bool> trained(sizes().items);
    for (const ItemId id : trained_on) {
        detail::check_id("a training item", id, trained.size());
        trained[index(id)] = true;
    }
    const PooledModel<Scalar> earlier = model().value_or(state().unfitted);
    for (std::uint32_t row = 0; row < trained.size(); ++row) {
        const ItemId id{row};
        if (row < priors.items() && !priors[id].listed().empty() && !trained[row] && !state().removed(id)) {
            journal_->put(detail::SetPrior<Scalar>{detail::remapped_prior(state(), id, priors[id])});
        } else if (!state().lacks_prior(id) && !evidence().calibrated(id) && !state().learning.has_learned(id)) {
            const auto kept = detail::pooled::calibrated_prior(earlier, id, evidence().priors()[id], taxonomy());
            journal_->put(detail::SetPrior<Scalar>{detail::remapped_prior<Scalar>(state(), id, kept)});
            journal_->put(detail::SetCalibrated{id});
        }
    }
    detail::invalidate_fits(*journal_);
    detail::ItemUpdater updater(*journal_, now);
    detail::refit_within(updater, parallel.threads());
    return updater.commit();
}

}  // namespace crowdsage
