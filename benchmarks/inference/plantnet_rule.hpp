#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

namespace benchmarks {

/// Pl@ntNet's weighted vote (Lefort and others). An annotator who has named n classes in agreement with the consensus
/// weighs n^0.5 - n^0.2 + log 2.1, and consensus and weights are iterated from equal weights. It returns each class's
/// share of an item's weight, and uses neither classifier nor quizzes.
inline crowdsage::DistributionTable<float> plantnet_rule(const crowdsage::Evidence<float>& evidence) {
    const crowdsage::VoteTable votes(evidence);
    crowdsage::DistributionTable<float> shares(evidence.items(), evidence.classes());
    std::vector<double> weights(evidence.annotators(), 1);
    for (int round = 0; round < 100; ++round) {
        std::vector<std::pair<crowdsage::AnnotatorId, crowdsage::ClassId>> agreed;
        for (std::uint32_t id = 0; id < evidence.items(); ++id) {
            const crowdsage::ItemId item{id};
            std::map<crowdsage::ClassId, double> tallies;
            double total = 0;
            for (const crowdsage::Vote& vote : votes[item]) {
                const double weight = vote.weight * weights[index(vote.annotator)];
                tallies[vote.label] += weight;
                total += weight;
            }
            std::vector<crowdsage::ClassProbability<float>> listed;
            listed.reserve(tallies.size());
            for (const auto& [label, weight] : tallies) {
                listed.push_back({label, static_cast<float>(weight / total)});
            }
            shares.set(item, listed);
            const crowdsage::ClassId consensus = evidence.known(item).value_or(shares[item].top().label);
            for (const crowdsage::Vote& vote : votes[item]) {
                if (vote.label == consensus) {
                    agreed.emplace_back(vote.annotator, vote.label);
                }
            }
        }
        std::ranges::sort(agreed);
        agreed.erase(std::unique(agreed.begin(), agreed.end()), agreed.end());
        std::vector<double> next(weights.size());
        std::ranges::for_each(agreed, [&](const auto& pair) { ++next[index(pair.first)]; });
        std::ranges::for_each(next, [](double& n) { n = std::sqrt(n) - std::pow(n, 0.2) + std::log(2.1); });
        if (std::exchange(weights, next) == next) {
            break;
        }
    }
    return shares;
}

}  // namespace benchmarks
