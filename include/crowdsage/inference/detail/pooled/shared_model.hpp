#pragma once

#include <crowdsage/inference/detail/pooled/workspace.hpp>
#include <list>
#include <mutex>
#include <utility>

namespace crowdsage::detail::pooled {

/// What the copies of a PooledModel share.
class SharedModel {
public:
    /// `counted` says whether the model has its counts. One that was restored makes them when they are first needed.
    SharedModel(Model&& model, bool counted) : model_(std::move(model)), counted_(counted) {}

    /// The counts may be missing.
    [[nodiscard]] const Model& stored() const noexcept { return model_; }

    const Model& counted(const Parallel* parallel = nullptr) {
        if (!counted_) {
            std::call_once(once_, [&] {
                const Team team(parallel != nullptr ? *parallel : Parallel());
                model_.count({}, model_.fitted->by_annotator(model_.sizes.annotators, team), team);
            });
        }
        return model_;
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

}  // namespace crowdsage::detail::pooled
