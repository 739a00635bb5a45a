// The bytes that pooled sends between processes, on simulated evidence, as a line of JSON. Start it with mpirun.

#include <algorithm>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <iostream>
#include <string>
#include <vector>

#include "mpi/link.hpp"
#include "support/text/messages.hpp"
#include "workload.hpp"

namespace {

/// This shard's even part of the items.
crowdsage::Evidence<float> own_part(const crowdsage::Evidence<float>& all, const crowdsage::Communicator& shards) {
    const std::size_t first = all.items() * shards.shard() / shards.shards();
    const std::size_t end = all.items() * (shards.shard() + 1) / shards.shards();
    crowdsage::Evidence<float> own({all.classes(), end - first, all.annotators()});
    const crowdsage::VoteTable votes(all);
    for (std::size_t id = first; id < end; ++id) {
        const auto item = static_cast<crowdsage::ItemId>(id - first);
        own.set_prior(item, all.priors()[static_cast<crowdsage::ItemId>(id)]);
        for (const crowdsage::Vote& vote : votes[static_cast<crowdsage::ItemId>(id)]) {
            own.add_vote(item, vote.annotator, vote.label);
        }
    }
    return own;
}

void run(const std::vector<std::string>& words) {
    if (words.size() != 5) {
        support::refuse("usage: shard_traffic ITEMS CLASSES ANNOTATORS VOTES");
    }
    const benchmarks::Shape shape{.sizes = {std::stoul(words[2]), std::stoul(words[1]), std::stoul(words[3])},
                                  .votes = std::stoul(words[4])};
    mpi::Link link(MPI_COMM_WORLD);
    const crowdsage::Communicator shards = link.communicator();
    std::vector<std::size_t> sent;  // By the end of each iteration, and then by the end of all.
    const auto note = [&](const crowdsage::Progress& /*now*/) {
        sent.push_back(link.sent());
        return true;
    };
    const auto result = infer_pooled(own_part(benchmarks::WorkloadMaker(shape).make().evidence, shards),
                                     {.progress = note, .communicator = shards});
    sent.push_back(link.sent());
    sent = shards.sum_each(std::move(sent));
    const auto per_vote = [&](std::size_t bytes) {
        return static_cast<double>(bytes) / static_cast<double>(shape.votes);
    };
    std::size_t least = sent.back();  // That of an iteration which does not fit the parameters.
    for (std::size_t iteration = 1; iteration < result.iterations; ++iteration) {
        least = std::min(least, sent[iteration] - sent[iteration - 1]);
    }
    if (shards.shard() == 0) {
        std::cout << R"({"iterations": )" << result.iterations << R"(, "iteration_bytes": )" << per_vote(least)
                  << R"(, "bytes": )" << per_vote(sent.back()) << "}\n";
    }
}

}  // namespace

int main(int argc, char** argv) {
    const mpi::Session session(argc, argv);
    return support::run_program("shard_traffic", [&] { run({argv, argv + argc}); });
}
