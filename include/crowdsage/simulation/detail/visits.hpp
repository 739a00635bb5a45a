#pragma once

// When simulated people come, and under which accounts.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace crowdsage::detail {

inline constexpr double seconds_per_day = 86'400;

struct Visit {
    double time;
    AnnotatorId annotator;
    bool studies;
    bool abandons;
};

/// Who comes when. People join throughout, come back a few times and then leave. The policy has no say in this.
inline std::vector<Visit> plan_visits(const CrowdOptions& crowd, double days, std::uint64_t seed) {
    // Keenness is log-normal with a mean of 1: most come once or twice, and a few very often.
    constexpr double spread = 1.2;
    constexpr double log_mean = spread * spread / 2;
    constexpr double keenest = 99;  // check_options() relies on it to bound the number of visits.
    std::vector<Visit> visits;
    for (std::uint32_t id = 0; id < crowd.annotators; ++id) {
        Random random = stream(seed, Stream::visits, id);
        const double returns = (crowd.visits - 1) * std::min(std::exp(spread * normal(random) - log_mean), keenest);
        const double joins = std::pow(uniform(random), 2);  // Half join in the first quarter.
        visits.push_back({joins, AnnotatorId{id}, true, happens(crowd.abandon, random)});
        const double stays = (1 - joins) * uniform(random);
        for (auto left = static_cast<std::size_t>(returns + uniform(random)); left > 0; --left) {
            visits.push_back({joins + stays * uniform(random), AnnotatorId{id}, happens(crowd.study, random),
                              happens(crowd.abandon, random)});
        }
    }
    std::ranges::stable_sort(visits, {}, &Visit::time);
    for (Visit& visit : visits) {
        visit.time *= days * seconds_per_day;
    }
    return visits;
}

/// By account, the first account of the person behind it. Further accounts come after everyone's first.
inline std::vector<AnnotatorId> account_owners(const CrowdOptions& crowd, std::uint64_t seed) {
    std::vector<AnnotatorId> owners(crowd.annotators);
    for (std::uint32_t id = 0; id < crowd.annotators; ++id) {
        owners[id] = AnnotatorId{id};
        if (has_trait(crowd.multi_account_share, stream(seed, Stream::accounts, id))) {
            owners.insert(owners.end(), crowd.accounts - 1, AnnotatorId{id});
        }
    }
    return owners;
}

}  // namespace crowdsage::detail
