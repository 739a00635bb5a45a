#pragma once

#include <crowdsage/inference/detail/pooled/confusion_row.hpp>
#include <crowdsage/inference/detail/pooled/format.hpp>
#include <crowdsage/inference/detail/pooled/lookup.hpp>
#include <crowdsage/inference/detail/pooled/read_findings.hpp>
#include <crowdsage/inference/detail/pooled/rescorer.hpp>
#include <crowdsage/inference/detail/pooled/shard_tables.hpp>
#include <crowdsage/inference/detail/pooled/update/patcher.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// The definitions for pooled_model.hpp.

namespace crowdsage {
namespace detail::pooled {

struct SharedModel {
    Model model;
    std::once_flag once;
    std::optional<Lookup> lookup;

    explicit SharedModel(Model&& fitted) : model(std::move(fitted)) {}
};

}  // namespace detail::pooled

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel() : PooledModel(detail::Unchecked{}, detail::pooled::Model()) {}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(detail::Unchecked /*tag*/, const FixedParameters& fixed) : PooledModel() {
    shared_->model.parameters = detail::with_fixed({}, fixed);
}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(const ModelData& data)
    : PooledModel(detail::Unchecked{}, detail::pooled::restore(data)) {}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(detail::Unchecked /*tag*/, detail::pooled::Model&& model)
    : shared_(std::make_shared<detail::pooled::SharedModel>(std::move(model))) {}

template <std::floating_point Scalar>
const PooledParameters& PooledModel<Scalar>::parameters() const noexcept {
    return shared_->model.parameters;
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::rescore(ItemId item, const DistributionView<Scalar>& prior,
                                                  std::span<const Vote> votes) const {
    return rescore(item, prior, votes, {});
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::rescore(ItemId item, const DistributionView<Scalar>& prior,
                                                  std::span<const Vote> votes,
                                                  std::span<const VoteContext> contexts) const {
    return rescore(item, {.prior = prior, .votes = votes, .contexts = contexts});
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::rescore(ItemId item, const ItemEvidence<Scalar>& evidence) const {
    return detail::pooled::Rescorer<Scalar>::gather(*this, item, evidence)->reported(parameters());
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::calibrate(detail::Unchecked /*tag*/, ItemId item,
                                                    const DistributionView<Scalar>& prior, const Taxonomy& tree) const {
    // Whatever applies to all evidence alike will be applied again, so it is left out here.
    PooledParameters plain = parameters();
    plain.shared_error = 0;
    plain.sharpness = plain.lead_factor = 1;
    return detail::pooled::Rescorer<Scalar>::gather(*this, item, {.prior = prior, .taxonomy = &tree})->reported(plain);
}

template <std::floating_point Scalar>
bool PooledModel<Scalar>::takes_patches(detail::Unchecked /*tag*/, const Taxonomy& tree) const {
    const detail::pooled::Model& model = shared_->model;
    return !model.original && model.crowd.classes.size() == tree.classes() &&
           ((model.taxonomy.empty() && tree.empty()) || model.taxonomy == tree);
}

template <std::floating_point Scalar>
PooledModel<Scalar> PooledModel<Scalar>::patched(detail::Unchecked tag, std::span<const detail::pooled::Patch> patches,
                                                 const Parallel& parallel) const {
    detail::pooled::Patcher patcher(shared_->model);
    for (const detail::pooled::Patch& patch : patches) {
        patcher.put(patch);
    }
    const std::vector<bool> changed = patcher.changed_annotators();
    PooledModel next(tag, std::move(patcher).finish());
    detail::pooled::SharedModel& shared = *next.shared_;
    const detail::pooled::AnnotatorTables::Earlier earlier{&lookup(tag).annotators(), &changed};
    std::call_once(shared.once, [&] { shared.lookup.emplace(shared.model, parallel, earlier); });
    return next;
}

template <std::floating_point Scalar>
AnnotatorId PooledModel<Scalar>::leader(detail::Unchecked /*tag*/, AnnotatorId account) const noexcept {
    return shared_->model.accounts.leader(account);
}

template <std::floating_point Scalar>
const Taxonomy& PooledModel<Scalar>::taxonomy() const noexcept {
    return shared_->model.taxonomy;
}

template <std::floating_point Scalar>
double PooledModel<Scalar>::stop_share(AnnotatorId annotator, std::size_t rank) const {
    detail::check_whole(shared_->model.sharded(), "stop_share()");
    return shared_->model.stops.share(shared_->model.accounts.leader(annotator), rank);
}

template <std::floating_point Scalar>
double PooledModel<Scalar>::inattention(AnnotatorId annotator) const {
    const auto& model = shared_->model;
    return inattention_of(model.shortcuts_of(model.accounts.leader(annotator)), model.parameters);
}

template <std::floating_point Scalar>
std::optional<double> PooledModel<Scalar>::echo_share(AnnotatorId annotator) const {
    const auto& model = shared_->model;
    const detail::pooled::Shortcuts shortcuts = model.shortcuts_of(model.accounts.leader(annotator));
    detail::pooled::Echoes all = shortcuts.copied;
    all += shortcuts.accepted;
    return share_of(all);
}

template <std::floating_point Scalar>
Findings PooledModel<Scalar>::findings() const {
    return read_findings(shared_->model);
}

template <std::floating_point Scalar>
void PooledModel<Scalar>::prepare(const Parallel& parallel) const {
    if (shared_->model.sharded() && !shared_->lookup) {
        detail::fail(
            "this model is one shard's; call prepare() with the communicator, on all shards, before it scores");
    }
    std::call_once(shared_->once, [&] { shared_->lookup.emplace(shared_->model, parallel); });
}

template <std::floating_point Scalar>
void PooledModel<Scalar>::prepare(const Parallel& parallel, const Communicator& communicator) const {
    const detail::pooled::Model& model = shared_->model;
    model.check_same_shard(communicator);
    if (model.sharded() && !shared_->lookup) {
        const detail::Team team(parallel, communicator);
        auto tables = detail::pooled::ShardTables(model, team).make();
        std::call_once(shared_->once, [&] { shared_->lookup.emplace(model, std::move(tables), parallel); });
    }
    prepare(parallel);
}

template <std::floating_point Scalar>
ModelData PooledModel<Scalar>::save() const {
    detail::check_whole(shared_->model.sharded(), "a saved model");
    return detail::pooled::save(shared_->model);
}

template <std::floating_point Scalar>
const detail::pooled::Model& PooledModel<Scalar>::state(detail::Unchecked /*tag*/) const noexcept {
    return shared_->model;
}

template <std::floating_point Scalar>
const detail::pooled::Lookup& PooledModel<Scalar>::lookup(detail::Unchecked /*tag*/) const {
    prepare();
    return *shared_->lookup;
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::confusion_row(detail::Unchecked tag, AnnotatorId annotator,
                                                        ClassId true_class) const {
    detail::check_whole(shared_->model.sharded(), "a row of confusion");
    return detail::pooled::confusion_row<Scalar>(shared_->model, lookup(tag), annotator, true_class);
}

template <std::floating_point Scalar>
void PooledModel<Scalar>::prefetch(detail::Unchecked tag, ItemId item, AnnotatorId voter) const {
    lookup(tag).prefetch(index(item), voter);
}

}  // namespace crowdsage
