#pragma once

// When simulated people come, and under which accounts.

#include <algorithm>
#include <cmath>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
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

/// Who is behind each account. A person is known by their first one, and further accounts get ids after all of those.
class Accounts {
public:
    Accounts(const CrowdOptions& crowd, std::uint64_t seed) : owned_(crowd.annotators) {
        for (std::uint32_t id = 0; id < crowd.annotators; ++id) {
            open(AnnotatorId{id});
        }
        for (std::uint32_t id = 0; id < crowd.annotators; ++id) {
            if (has_trait(crowd.multi_account_share, stream(seed, Stream::accounts, id))) {
                while (owned_[id].size() < crowd.accounts) {
                    open(AnnotatorId{id});
                }
            }
        }
    }

    /// By account.
    [[nodiscard]] const std::vector<AnnotatorId>& owners() const noexcept { return owners_; }
    /// All the accounts of the person who has this one.
    [[nodiscard]] std::span<const AnnotatorId> accounts_of_owner(AnnotatorId account) const {
        return owned_[index(owners_[index(account)])];
    }

    /// Whenever someone comes, they visit under each of their accounts in turn.
    [[nodiscard]] std::vector<Visit> visits(std::span<const Visit> by_people) const {
        std::vector<Visit> all;
        for (const Visit& visit : by_people) {
            for (const AnnotatorId account : accounts_of_owner(visit.annotator)) {
                all.emplace_back(visit).annotator = account;
            }
        }
        return all;
    }

private:
    void open(AnnotatorId owner) {
        owned_[index(owner)].push_back(static_cast<AnnotatorId>(owners_.size()));
        owners_.push_back(owner);
    }

    std::vector<AnnotatorId> owners_;
    std::vector<std::vector<AnnotatorId>> owned_;  // By person.
};

}  // namespace crowdsage::detail
