#pragma once

#include <concepts>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/findings.hpp>
#include <crowdsage/inference/item_evidence.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace crowdsage {

namespace detail::pooled {
struct Model;
class SharedModel;
struct Patch;
}  // namespace detail::pooled

/// What infer_pooled learned. It scores new items and new annotators without refitting, and can start the next fit.
/// It never changes, copies are cheap, and any thread may call it. It does not need the Evidence to live on.
template <std::floating_point Scalar>
class PooledModel {
public:
    /// A model that has seen nothing: it has the default parameters and takes a vote to be right three times in four.
    PooledModel();

    /// Restores what save() gave, exactly. What an earlier release saved is converted. Damaged data is refused.
    explicit PooledModel(const ModelData& data);

    /// The fitted values.
    [[nodiscard]] const PooledParameters& parameters() const noexcept;

    /// The probabilities of an item that the fit did not see. `prior` is the classifier's output over the current
    /// number of classes, and lists none if there is no classifier. Votes, one for each annotator, may come from
    /// annotators and name classes that are new. Without votes this is the calibrated classifier. `contexts` has what
    /// each voter had in front of them, or is empty.
    [[nodiscard]] Distribution<Scalar> score(const DistributionView<Scalar>& prior, std::span<const Vote> votes,
                                             std::span<const VoteContext> contexts = {}) const {
        return rescore(ItemId{max_count}, prior, votes, contexts);
    }

    /// As score(), for any item, given all its current votes. If the fit saw the item, its own part in the model is
    /// left out, so that its votes do not confirm themselves. A known label is not applied. A model that was fitted on
    /// several shards scores only its own shard's items, with the voters that they had.
    [[nodiscard]] Distribution<Scalar> rescore(ItemId item, const DistributionView<Scalar>& prior,
                                               std::span<const Vote> votes,
                                               std::span<const VoteContext> contexts = {}) const {
        return rescore(item, {.prior = prior, .votes = votes, .contexts = contexts});
    }

    /// Scores a new item from any evidence, which may name groups of a taxonomy.
    [[nodiscard]] Distribution<Scalar> score(const ItemEvidence<Scalar>& evidence) const {
        return rescore(ItemId{max_count}, evidence);
    }
    /// Rescores any item from any evidence, which may name groups of a taxonomy.
    [[nodiscard]] Distribution<Scalar> rescore(ItemId item, const ItemEvidence<Scalar>& evidence) const;

    /// The taxonomy that it was fitted with.
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept;

    /// The probability that an annotator's next vote stops at this rank or above: at 1, that it names no class.
    [[nodiscard]] double stop_share(AnnotatorId annotator, std::size_t rank = 1) const;

    /// The probability that an annotator does not look at items, but answers at random, always the same, or mostly as
    /// the classifier does. Their votes then count for little.
    [[nodiscard]] double inattention(AnnotatorId annotator) const;

    /// The share of an annotator's votes that just took the label that was shown, or else the classifier's best class.
    /// Nothing if they had neither on any vote that could be checked.
    [[nodiscard]] std::optional<double> echo_share(AnnotatorId annotator) const;

    /// What the fit found amiss with the classifier and the voters.
    [[nodiscard]] Findings findings() const;

    /// A restored model adds up its counts when they are first needed, in time that grows with the votes. This does it
    /// now. A fitted model has them already, on one shard or several, so the communicator is never used.
    void prepare(const Parallel& parallel = Parallel(), const Communicator& communicator = {}) const;

    /// The whole model as plain numbers. Its size grows with the votes that were fitted.
    [[nodiscard]] ModelData save() const;

    /// @cond internal
    // For the library's own use.
    PooledModel(detail::Unchecked tag, detail::pooled::Model&& model);
    [[nodiscard]] const detail::pooled::Model& state(detail::Unchecked tag) const;
    [[nodiscard]] detail::pooled::SharedModel& shared(detail::Unchecked /*tag*/) const noexcept { return *shared_; }
    [[nodiscard]] Distribution<Scalar> confusion_row(detail::Unchecked tag, AnnotatorId annotator,
                                                     ClassId true_class) const;
    /// A model that has seen nothing, with these parameters.
    PooledModel(detail::Unchecked tag, const FixedParameters& fixed);
    /// The lowest id among the accounts that are linked with this one, or its own.
    [[nodiscard]] AnnotatorId leader(detail::Unchecked tag, AnnotatorId account) const noexcept;
    /// An item's classifier probabilities, as they are fit for Evidence::set_calibrated().
    [[nodiscard]] Distribution<Scalar> calibrate(detail::Unchecked tag, ItemId item,
                                                 const DistributionView<Scalar>& prior, const Taxonomy& tree) const;
    /// Whether it holds a vote on the item from this account, or from one that is linked with it.
    [[nodiscard]] bool has_vote(detail::Unchecked tag, ItemId item, AnnotatorId account) const;
    /// Whether patches can bring it up to date with evidence that has this taxonomy.
    [[nodiscard]] bool takes_patches(detail::Unchecked tag, const Taxonomy& tree) const;
    /// The model with these put in, in their order.
    [[nodiscard]] PooledModel patched(detail::Unchecked tag, std::span<const detail::pooled::Patch> patches) const;
    /// What detail::pooled::save() made of a patch for this model.
    [[nodiscard]] detail::pooled::Patch restore_patch(detail::Unchecked tag, const ModelData& data) const;
    /// @endcond

private:
    std::shared_ptr<detail::pooled::SharedModel> shared_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/model_definitions.hpp>
#endif
