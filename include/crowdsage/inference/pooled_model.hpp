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
#include <utility>

namespace crowdsage {

namespace detail::pooled {
class SharedModel;
}  // namespace detail::pooled

/// What infer_pooled learned. A model scores new items and new annotators without refitting, and can start the next
/// fit. It never changes, copies are cheap, any thread may call it, and it may outlive the Evidence.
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

    /// The probabilities of any item, from all its current votes; the arguments are those of score(). If the fit saw
    /// the item, its own part in the model is left out, so that its votes do not confirm themselves. A known label is
    /// not applied. A model fitted on several shards scores only its own shard's items, with the voters that they had.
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

    /// The taxonomy that the model was fitted with.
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

    /// Adds up a restored model's counts now, in time that grows with the votes. Otherwise the first call that needs
    /// them does so. A fitted model has them already, on one shard or several, so the communicator is never used.
    void prepare(const Parallel& parallel = Parallel(), const Communicator& communicator = {}) const;

    /// The whole model as plain numbers. Its size grows with the votes that were fitted. A shard's model is refused.
    [[nodiscard]] ModelData save() const;

private:
    friend detail::pooled::SharedModel;

    explicit PooledModel(std::shared_ptr<detail::pooled::SharedModel> shared) : shared_(std::move(shared)) {}

    std::shared_ptr<detail::pooled::SharedModel> shared_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/model_definitions.hpp>
#endif
