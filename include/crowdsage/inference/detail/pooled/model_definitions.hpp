#pragma once

#include <crowdsage/inference/detail/pooled/annotators.hpp>
#include <crowdsage/inference/detail/pooled/checks.hpp>
#include <crowdsage/inference/detail/pooled/findings.hpp>
#include <crowdsage/inference/detail/pooled/saved/released.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>

// The definitions for pooled_model.hpp.
namespace crowdsage {

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel() : PooledModel(detail::Unchecked{}, FixedParameters()) {}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(detail::Unchecked /*tag*/, const FixedParameters& fixed) {
    detail::pooled::Model model;
    model.parameters = detail::with_fixed({}, fixed);
    shared_ = std::make_shared<detail::pooled::SharedModel>(std::move(model), /*counted=*/true);
}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(const ModelData& data)
    : shared_(std::make_shared<detail::pooled::SharedModel>(detail::pooled::restore(data), /*counted=*/false)) {}

template <std::floating_point Scalar>
PooledModel<Scalar>::PooledModel(detail::Unchecked /*tag*/, detail::pooled::Model&& model)
    : shared_(std::make_shared<detail::pooled::SharedModel>(std::move(model), /*counted=*/true)) {}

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
    return detail::pooled::stop_share(counts.of(leader({}, annotator)).totals, counts.totals, rank);
}

template <std::floating_point Scalar>
double PooledModel<Scalar>::inattention(AnnotatorId annotator) const {
    const detail::pooled::Model& model = shared_->counted();
    return detail::pooled::inattention(model.counts.of(leader({}, annotator)).totals, model);
}

template <std::floating_point Scalar>
std::optional<double> PooledModel<Scalar>::echo_share(AnnotatorId annotator) const {
    const detail::pooled::Totals& own = shared_->counted().counts.of(leader({}, annotator)).totals;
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

template <std::floating_point Scalar>
const detail::pooled::Model& PooledModel<Scalar>::state(detail::Unchecked /*tag*/) const {
    return shared_->counted();
}

template <std::floating_point Scalar>
AnnotatorId PooledModel<Scalar>::leader(detail::Unchecked /*tag*/, AnnotatorId account) const noexcept {
    return shared_->stored().accounts.linked.leader(account);
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::confusion_row(detail::Unchecked tag, AnnotatorId annotator,
                                                        ClassId true_class) const {
    detail::check_whole(shared_->stored().shards > 1, "a row of confusion");
    return shared_->with_workspace([&](auto& workspace) {
        return detail::pooled::confusion_row<Scalar>(state(tag), leader(tag, annotator), true_class, workspace.scorer);
    });
}

template <std::floating_point Scalar>
Distribution<Scalar> PooledModel<Scalar>::calibrate(detail::Unchecked tag, ItemId item,
                                                    const DistributionView<Scalar>& prior, const Taxonomy& tree) const {
    return shared_->with_workspace([&](auto& workspace) {
        workspace.load(state(tag), item, ItemEvidence<Scalar>{.prior = prior, .taxonomy = &tree});
        workspace.scorer.score();
        std::vector<double> belief(workspace.scorer.slots.size());
        std::ranges::generate(belief, [&, slot = 0U]() mutable { return workspace.scorer.belief(slot++); });
        detail::normalise(belief);
        return detail::pooled::distribution_of<Scalar>(workspace.scorer.slots, belief);
    });
}

template <std::floating_point Scalar>
bool PooledModel<Scalar>::has_vote(detail::Unchecked tag, ItemId item, AnnotatorId account) const {
    return std::ranges::binary_search(shared_->stored().contribution(item).votes, leader(tag, account), {},
                                      &detail::pooled::VoteRecord::annotator);
}

template <std::floating_point Scalar>
bool PooledModel<Scalar>::takes_patches(detail::Unchecked /*tag*/, const Taxonomy& tree) const {
    return shared_->stored().sizes.classes == tree.classes() &&
           ((taxonomy().empty() && tree.empty()) || taxonomy() == tree);
}

template <std::floating_point Scalar>
PooledModel<Scalar> PooledModel<Scalar>::patched(detail::Unchecked tag,
                                                 std::span<const detail::pooled::Patch> patches) const {
    detail::pooled::Model model = state(tag);
    for (const detail::pooled::Patch& patch : patches) {
        model.put(patch);
    }
    return {tag, std::move(model)};
}

template <std::floating_point Scalar>
detail::pooled::Patch PooledModel<Scalar>::restore_patch(detail::Unchecked /*tag*/, const ModelData& data) const {
    return detail::pooled::restore_patch(data, shared_->stored());
}

}  // namespace crowdsage
