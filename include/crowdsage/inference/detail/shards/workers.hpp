#pragma once

#include <array>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/inference/progress.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

// The threads and shards that run one call of inference.

namespace crowdsage::detail {

/// This shard's threads, and its communicator. A function with a Workers parameter is collective: all shards must
/// call it. A function that takes only a Parallel is not.
struct Workers : Parallel {
    Communicator shards;

    explicit Workers(Parallel own, Communicator others = {}) : Parallel(std::move(own)), shards(std::move(others)) {}

    template <class Options>
    [[nodiscard]] static Workers of(const Options& options) {
        return Workers(Parallel(options.threads, options.executor), options.communicator);
    }

    [[nodiscard]] bool sharded() const noexcept { return shards.shards() > 1; }
};

/// Communicator::route, with what arrives in one list, in the order of the shards that sent it.
template <class List>
[[nodiscard]] List route_joined(std::vector<List> outgoing, const Communicator& shards) {
    std::vector<List> parts = shards.route(std::move(outgoing));
    List all = std::move(parts.front());
    for (List& part : std::span(parts).subspan(1)) {
        all.insert(all.end(), part.begin(), part.end());
        part = List();
    }
    return all;
}

/// Refuses shards that do not have the same classes, annotators and taxonomy.
template <class Scalar>
void check_shards_agree(const Evidence<Scalar>& evidence, const Communicator& shards) {
    const std::array own{evidence.classes(), evidence.annotators(), evidence.taxonomy().groups()};
    const auto all = shards.gather(std::vector{own});
    for (std::size_t shard = 0; shard < all.size(); ++shard) {
        if (all[shard] != all[0]) {
            fail("shard ", shard, " has ", all[shard][0], " classes, ", all[shard][1], " annotators and ",
                 all[shard][2], " groups, and shard 0 has ", all[0][0], ", ", all[0][1], " and ", all[0][2],
                 "; all shards must have the same");
        }
    }
}

/// Refuses what needs the items of all shards in one place.
inline void check_whole(bool sharded, std::string_view what) {
    if (sharded) {
        fail(what, " needs all the items, and this result has those of one shard");
    }
}

/// Reports an iteration, and returns whether the callback of any shard stops the run.
[[nodiscard]] inline bool is_stopped(const ProgressCallback& progress, const Progress& now, const Workers& workers) {
    return workers.shards.any(progress && !progress(now));
}

}  // namespace crowdsage::detail
