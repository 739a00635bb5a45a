#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/inference/detail/pooled/workspace.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace crowdsage {

template <std::floating_point Scalar>
class PooledModel;

namespace detail::pooled {

/// What the copies of a PooledModel share. of() and wrap() are the library's only way in and out of a PooledModel.
class SharedModel {
public:
    /// `counted` says whether the model has its counts. A restored one makes them when they are first needed.
    SharedModel(Model&& model, bool counted) : model_(std::move(model)), counted_(counted) {}

    template <class Scalar>
    [[nodiscard]] static SharedModel& of(const PooledModel<Scalar>& model) noexcept {
        return *model.shared_;
    }
    template <class Scalar>
    [[nodiscard]] static PooledModel<Scalar> wrap(Model&& model, bool counted = true) {
        return PooledModel<Scalar>(std::make_shared<SharedModel>(std::move(model), counted));
    }

    /// The model, whose counts may be missing.
    [[nodiscard]] const Model& stored() const noexcept { return model_; }

    /// The model with its counts.
    const Model& counted(const Parallel* parallel = nullptr) {
        if (!counted_) {
            std::call_once(once_, [&] {
                const Workers workers(parallel != nullptr ? *parallel : Parallel());
                model_.count({}, model_.fitted->by_annotator(model_.sizes.annotators, workers), workers);
            });
        }
        return model_;
    }

    /// The lowest id among the accounts that are linked with this one, or its own.
    [[nodiscard]] AnnotatorId leader(AnnotatorId account) const noexcept {
        return model_.accounts.linked.leader(account);
    }

    /// Whether the model has a vote on the item from this account, or from one that is linked with it.
    [[nodiscard]] bool has_vote(ItemId item, AnnotatorId account) const {
        return std::ranges::binary_search(model_.contribution(item).votes, leader(account), {}, &VoteRecord::annotator);
    }

    /// Whether patches can bring the model up to date with evidence that has this taxonomy.
    [[nodiscard]] bool takes_patches(const Taxonomy& tree) const {
        return model_.sizes.classes == tree.classes() &&
               ((model_.taxonomy.empty() && tree.empty()) || model_.taxonomy == tree);
    }

    /// Returns work(workspace). Workspaces are kept, since allocating one takes longer than scoring an item.
    template <class Work>
    auto with_workspace(const Work& work) {
        std::list<Workspace> own;
        std::unique_lock lock(mutex_);
        if (!idle_.empty()) {
            own.splice(own.begin(), idle_, idle_.begin());
        }
        lock.unlock();
        auto result = work(own.empty() ? own.emplace_back() : own.front());
        lock.lock();
        idle_.splice(idle_.begin(), own);
        return result;
    }

private:
    Model model_;
    const bool counted_;
    std::once_flag once_;
    std::mutex mutex_;
    std::list<Workspace> idle_;
};

/// A model that has seen nothing, with these parameters.
template <class Scalar>
[[nodiscard]] PooledModel<Scalar> unfitted_model(const FixedParameters& fixed) {
    Model model;
    model.parameters = with_fixed({}, fixed);
    return SharedModel::wrap<Scalar>(std::move(model));
}

}  // namespace detail::pooled
}  // namespace crowdsage
