#pragma once

#include <crowdsage/inference/detail/pooled/annotators.hpp>
#include <crowdsage/inference/detail/pooled/checks.hpp>
#include <crowdsage/inference/detail/pooled/findings.hpp>
#include <crowdsage/inference/detail/pooled/saved/released.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <optional>

// The definitions for pooled_model.hpp.
namespace crowdsage {

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel() : PooledModel(detail::pooled::unfitted_model<Scalar>({})) {}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(const ModelData& data)
    : PooledModel(detail::pooled::SharedModel::wrap<Scalar>(detail::pooled::restore(data), /*counted=*/false)) {}

template <std::floating_point Scalar>
const PooledParameters& PooledModel<Scalar>::parameters() const noexcept {
    return shared_->stored().parameters;
}

template <std::floating_point Scalar>
const Taxonomy& PooledModel<Scalar>::taxonomy() const noexcept {
    return shared_->stored().taxonomy;
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::rescore(ItemId item, const ItemEvidence<Scalar>& evidence) const {
    const detail::pooled::Model& model = shared_->counted();
    const ItemEvidence<Scalar> given = checked_item(model, item, evidence);
    return shared_->with_workspace([&](auto& workspace) { return workspace.rescore(model, item, given); });
}

template <std::floating_point Scalar>
double PooledModel<Scalar>::stop_share(AnnotatorId annotator, std::size_t rank) const {
    const detail::pooled::Counts& counts = shared_->counted().counts;
    return detail::pooled::stop_share(counts.of(shared_->leader(annotator)).totals, counts.totals, rank);
}

template <std::floating_point Scalar>
double PooledModel<Scalar>::inattention(AnnotatorId annotator) const {
    const detail::pooled::Model& model = shared_->counted();
    return detail::pooled::inattention(model.counts.of(shared_->leader(annotator)).totals, model);
}

template <std::floating_point Scalar>
std::optional<double> PooledModel<Scalar>::echo_share(AnnotatorId annotator) const {
    const detail::pooled::Totals& own = shared_->counted().counts.of(shared_->leader(annotator)).totals;
    detail::pooled::Echoes all = own.copied;
    all += own.accepted;
    return all.share();
}

template <std::floating_point Scalar>
Findings PooledModel<Scalar>::findings() const {
    return findings_of(shared_->counted());
}

template <std::floating_point Scalar>
void PooledModel<Scalar>::prepare(const Parallel& parallel, const Communicator& /*communicator*/) const {
    shared_->counted(&parallel);
}

template <std::floating_point Scalar>
ModelData PooledModel<Scalar>::save() const {
    detail::check_whole(shared_->stored().shards > 1, "a saved model");
    return detail::pooled::save(shared_->stored());
}

}  // namespace crowdsage
