#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/inference/detail/pooled_tables.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

namespace detail {

/// A repeated vote is not new evidence, so no annotator's parts may weigh more than one vote.
inline void check_one_vote_each(std::span<const Vote> votes) {
    std::vector<Vote> sorted;
    const auto by_annotator = [](const Vote& a, const Vote& b) { return a.annotator < b.annotator; };
    if (!std::is_sorted(votes.begin(), votes.end(), by_annotator)) {
        sorted.assign(votes.begin(), votes.end());
        std::sort(sorted.begin(), sorted.end(), by_annotator);
        votes = sorted;
    }
    double weight = 0;
    for (std::size_t position = 0; position < votes.size(); ++position) {
        const bool same = position > 0 && votes[position].annotator == votes[position - 1].annotator;
        weight = votes[position].weight + (same ? weight : 0);
        if (weight > 1.001) {
            fail("annotator ", votes[position].annotator, " has votes that weigh ", weight, "; each may have one vote");
        }
    }
}

}  // namespace detail

/// What infer_pooled learned. It scores new items and new annotators without refitting, and can start the next fit.
/// It never changes, copies are cheap, and any thread may call it. It does not need the Evidence to live on.
template <std::floating_point Scalar>
class PooledModel {
public:
    /// A model that has seen nothing: it has the default parameters and takes a vote to be right two times in three.
    PooledModel() : PooledModel(detail::Unchecked{}, {}) {}

    /// Restores what save() gave, exactly. Damaged data is refused.
    explicit PooledModel(const ModelData& data) : PooledModel(detail::Unchecked{}, detail::read_state(data)) {}

    PooledModel(detail::Unchecked /*tag*/, detail::PooledState&& state) : shared_(std::make_shared<Shared>()) {
        shared_->state = std::move(state);
    }

    /// The fitted values.
    [[nodiscard]] const PooledParameters& parameters() const noexcept { return shared_->state.parameters; }

    /// The probabilities of an item that the fit did not see. `prior` is the classifier's output over the current
    /// number of classes, and lists none if there is no classifier. Votes, one for each annotator, may come from
    /// annotators and name classes that are new. Without votes this is the calibrated classifier.
    [[nodiscard]] Distribution<Scalar> score(const DistributionView<Scalar>& prior, std::span<const Vote> votes) const {
        return rescore(ItemId{max_count}, prior, votes);
    }

    /// The same for any item, given all its current votes. If the fit saw the item, its own part in the model is left
    /// out, so that its votes do not confirm themselves. A known label is not applied.
    [[nodiscard]] Distribution<Scalar> rescore(ItemId item, const DistributionView<Scalar>& prior,
                                               std::span<const Vote> votes) const {
        const detail::Case<Scalar> entry = gather(detail::Unchecked{}, item, prior, votes);
        detail::CaseScorer<Scalar> scorer(shared_->state.overall);
        const std::span<double> probabilities = scorer.posterior(entry, parameters());
        if (!entry.classified()) {
            detail::let_unanimity_win(probabilities, entry.labels, votes, prior.classes(),
                                      [&](std::size_t vote) { return tables({}).refuted(votes[vote]); });
        }
        std::vector<ClassProbability<Scalar>> listed(entry.labels.size());
        for (std::size_t slot = 0; slot < listed.size(); ++slot) {
            listed[slot] = {entry.labels[slot], static_cast<Scalar>(probabilities[slot])};
        }
        return {detail::Unchecked{}, prior.classes(), std::move(listed), static_cast<Scalar>(probabilities.back())};
    }

    /// The probability that an annotator does not look at items, but answers at random, always the same, or as the
    /// classifier does. Their votes are discounted by it.
    [[nodiscard]] double inattention(AnnotatorId annotator) const {
        const auto& all = shared_->state.inattention;
        const auto odds = (index(annotator) < all.size() ? all[index(annotator)] : detail::Inattention{}).odds();
        return 1 - 1 / (1 + odds.habit + odds.copy);
    }

    /// The first call that scores an item builds lookup tables, in time that grows with the votes. This builds them
    /// now.
    void prepare(const Parallel& parallel = Parallel()) const {
        std::call_once(shared_->once, [&] { shared_->tables.emplace(shared_->state, parallel); });
    }

    /// The whole model as plain numbers. Its size grows with the votes that were fitted.
    [[nodiscard]] ModelData save() const { return detail::write_state(shared_->state); }

    // For the library's own use.
    [[nodiscard]] const detail::PooledState& state(detail::Unchecked /*tag*/) const noexcept { return shared_->state; }
    [[nodiscard]] const detail::PooledTables& tables(detail::Unchecked /*tag*/) const {
        prepare();
        return *shared_->tables;
    }
    void prefetch(detail::Unchecked tag, ItemId item, AnnotatorId voter) const {
        tables(tag).anticipate(index(item), voter);
    }
    [[nodiscard]] detail::Case<Scalar> gather(detail::Unchecked tag, ItemId item, const DistributionView<Scalar>& prior,
                                              std::span<const Vote> votes) const {
        detail::check_range("the prior's number of classes", prior.classes(),
                            std::max<std::size_t>(shared_->state.classes.size(), 1), max_count);
        for (const Vote& vote : votes) {
            detail::check_id("the vote's label", vote.label, prior.classes());
            detail::check_positive("the vote's weight", vote.weight);
            detail::check_probability("the vote's weight", vote.weight);
        }
        detail::check_one_vote_each(votes);
        return tables(tag).gather(index(item), prior, votes);
    }

private:
    struct Shared {
        detail::PooledState state;
        std::once_flag once;
        std::optional<detail::PooledTables> tables;
    };

    std::shared_ptr<Shared> shared_;
};

}  // namespace crowdsage
