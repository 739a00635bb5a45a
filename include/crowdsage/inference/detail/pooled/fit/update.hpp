#pragma once

#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/item_evidence.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Brings a model up to date with a little new evidence, without a fit: "Updates" in docs/model.md.
namespace crowdsage::detail::pooled {

/// A copy of some items' evidence, in the order in which they were added, so that an update need not copy the rest.
template <class Scalar>
class Excerpt {
public:
    /// The item's taxonomy is not kept. `known` may be no_class.
    void push_back(ItemId id, const ItemEvidence<Scalar>& given, ClassId known) {
        priors_.grow(size() + 1, given.prior.classes());
        priors_.set(static_cast<ItemId>(size()), given.prior);
        for (std::size_t vote = 0; vote < given.contexts.size(); ++vote) {
            contexts_.append(votes_.values.size() + vote, 1, given.contexts[vote]);
        }
        votes_.values.insert(votes_.values.end(), given.votes.begin(), given.votes.end());
        votes_.close();
        group_votes_.values.insert(group_votes_.values.end(), given.group_votes.begin(), given.group_votes.end());
        group_votes_.close();
        items_.push_back({id, known, given.known_group, given.calibrated});
    }

    [[nodiscard]] std::size_t size() const noexcept { return items_.size(); }
    [[nodiscard]] ItemId id(std::size_t position) const noexcept { return items_[position].id; }
    [[nodiscard]] ClassId known(std::size_t position) const noexcept { return items_[position].known; }

    /// One item's evidence. `contexts` is scratch space that the result borrows.
    [[nodiscard]] ItemEvidence<Scalar> evidence(std::size_t position, const Taxonomy& taxonomy,
                                                std::vector<VoteContext>& contexts) const {
        contexts_.read(votes_.offsets[position], votes_[position].size(), contexts);
        return {priors_[static_cast<ItemId>(position)],
                votes_[position],
                contexts,
                group_votes_[position],
                items_[position].known_group,
                &taxonomy,
                items_[position].calibrated};
    }

private:
    struct Facts {
        ItemId id;
        ClassId known;
        GroupId known_group;
        bool calibrated;
    };

    std::vector<Facts> items_;
    DistributionTable<Scalar> priors_;
    Groups<Vote> votes_;
    ContextTable contexts_;
    Groups<GroupVote> group_votes_;
};

/// How the evidence differs from what the model has seen.
template <class Scalar>
struct Changes {
    Sizes sizes;                           ///< Of all the evidence.
    Excerpt<Scalar> items{};               ///< In rising order.
    std::vector<QuizRecord> quizzes{};     ///< The new ones.
    std::vector<AnnotatorId> forgotten{};  ///< The annotators whose quiz answers are gone.
    Excerpt<Scalar> also_scored{};         ///< Other items that are to be scored again, in rising order.
};

template <class Scalar>
struct Update {
    Patch patch;
    PooledModel<Scalar> model;
    /// The items that were scored again, in rising order, and their probabilities. None has a known label.
    std::vector<ItemId> items;
    std::vector<Distribution<Scalar>> posteriors;
};

/// The accounts of the annotators whose number of answers the changes take past a power of `rescoring_growth`. Their
/// other items are to be scored again.
template <class Scalar>
[[nodiscard]] std::vector<AnnotatorId> grown_accounts(const PooledModel<Scalar>& model, const Changes<Scalar>& changes);

/// Makes a patch, puts it in, and scores the items of the changes. SharedModel::takes_patches() must hold.
template <class Scalar>
[[nodiscard]] Update<Scalar> update(const PooledModel<Scalar>& model, const Changes<Scalar>& changes,
                                    const Parallel& parallel);

/// The model with these patches put in, in their order.
template <class Scalar>
[[nodiscard]] PooledModel<Scalar> patched(const PooledModel<Scalar>& model, std::span<const Patch> patches);

/// An item's classifier probabilities with the model's calibration applied, as Evidence::set_calibrated() expects.
template <class Scalar>
[[nodiscard]] Distribution<Scalar> calibrated_prior(const PooledModel<Scalar>& model, ItemId item,
                                                    const DistributionView<Scalar>& prior, const Taxonomy& tree);

}  // namespace crowdsage::detail::pooled

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/inference/detail/pooled/fit/update_definitions.hpp>
#endif
