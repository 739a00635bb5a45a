#pragma once

// Campaign's construction, records, options and plain accessors. Its other members are in rules/, by topic.
// Includes point one way: storage/ (changes and their bytes) <- state/ (what changes do) <- rules/ (which to make).

#include <concepts>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/annotators.hpp>
#include <crowdsage/campaign/detail/rules/applying.hpp>
#include <crowdsage/campaign/detail/rules/classes.hpp>
#include <crowdsage/campaign/detail/rules/experts.hpp>
#include <crowdsage/campaign/detail/rules/features.hpp>
#include <crowdsage/campaign/detail/rules/items.hpp>
#include <crowdsage/campaign/detail/rules/refitting.hpp>
#include <crowdsage/campaign/detail/rules/reports.hpp>
#include <crowdsage/campaign/detail/rules/tasks.hpp>
#include <crowdsage/campaign/detail/rules/training.hpp>
#include <crowdsage/campaign/detail/rules/voting.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/campaign/detail/state/restore.hpp>
#include <crowdsage/campaign/detail/state/snapshot.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace crowdsage {

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(detail::Unchecked /*tag*/, detail::CampaignState<Scalar>&& start)
    : journal_(std::make_unique<detail::Journal<Scalar>>(std::move(start))) {}

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(const Campaign& other)
    : journal_(other.journal_ ? std::make_unique<detail::Journal<Scalar>>(*other.journal_) : nullptr) {}

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(Campaign&& other) noexcept = default;

template <std::floating_point Scalar>
Campaign<Scalar>& Campaign<Scalar>::operator=(const Campaign& other) {
    *this = Campaign(other);
    return *this;
}

template <std::floating_point Scalar>
Campaign<Scalar>& Campaign<Scalar>::operator=(Campaign&& other) noexcept = default;

template <std::floating_point Scalar>
Campaign<Scalar>::~Campaign() = default;

template <std::floating_point Scalar>
const detail::CampaignState<Scalar>& Campaign<Scalar>::state() const noexcept {
    return journal_->state();
}

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(const CampaignOptions& options, HostOptions host)
    : Campaign(detail::Unchecked{}, detail::CampaignState<Scalar>(std::move(host))) {
    journal_->put(detail::SetOptions::of(options));
    journal_->put(detail::SetRandom{Random(options.seed).state()});
    journal_->commit();
}

template <std::floating_point Scalar>
Campaign<Scalar> Campaign<Scalar>::restore(std::span<const Record> snapshot, std::span<const Record> log,
                                           HostOptions host) {
    return Campaign(detail::Unchecked{}, detail::restore_state<Scalar>(snapshot, log, std::move(host)));
}

template <std::floating_point Scalar>
std::vector<Record> Campaign<Scalar>::take_records() noexcept {
    return journal_->take_records();
}

template <std::floating_point Scalar>
std::vector<Record> Campaign<Scalar>::snapshot() const {
    return detail::save_state(state());
}

template <std::floating_point Scalar>
std::uint64_t Campaign<Scalar>::last_record() const noexcept {
    return state().number;
}

template <std::floating_point Scalar>
const CampaignOptions& Campaign<Scalar>::options() const noexcept {
    return state().options;
}

template <std::floating_point Scalar>
std::span<const std::pair<std::string, double>> Campaign<Scalar>::retired_parameters() const noexcept {
    return state().retired;
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_options(const CampaignOptions& options, double now) {
    detail::check_options(options);
    detail::check_time("now", now);
    if (options == state().options && state().retired.empty()) {
        return {};
    }
    if (options.seed != state().options.seed) {
        journal_->put(detail::SetRandom{Random(options.seed).state()});
    }
    if (options.fixed != state().options.fixed) {
        detail::invalidate_fits(*journal_);
    }
    journal_->put(detail::SetOptions::of(options));
    detail::ItemUpdater updater(*journal_, now);
    updater.review_all();
    return updater.commit();
}

template <std::floating_point Scalar>
DistributionView<Scalar> Campaign<Scalar>::given_prior(ItemId item) const {
    return state().given_prior(item);
}

template <std::floating_point Scalar>
const CampaignAudit<Scalar>& Campaign<Scalar>::drawn_audit() const noexcept {
    return state().audit;
}

template <std::floating_point Scalar>
const DistributionTable<Scalar>& Campaign<Scalar>::posteriors() const noexcept {
    return state().posterior;
}

template <std::floating_point Scalar>
const Evidence<Scalar>& Campaign<Scalar>::evidence() const noexcept {
    return state().evidence;
}

template <std::floating_point Scalar>
const std::optional<PooledModel<Scalar>>& Campaign<Scalar>::model() const noexcept {
    return state().model;
}

template <std::floating_point Scalar>
const Skills<Scalar>& Campaign<Scalar>::skills() const noexcept {
    return state().skills;
}

}  // namespace crowdsage
