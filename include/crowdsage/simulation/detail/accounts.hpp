#pragma once

// Which simulated person is behind each annotator of a campaign.

#include <crowdsage/core/ids.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/visits.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage::detail {

/// A person is known by their first account. Those have the lowest ids, so further accounts leave the people as they
/// are.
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
    [[nodiscard]] std::span<const AnnotatorId> fellows(AnnotatorId account) const {
        return owned_[index(owners_[index(account)])];
    }

    /// Whenever someone comes, they visit under each of their accounts in turn.
    [[nodiscard]] std::vector<Visit> visits(std::span<const Visit> by_people) const {
        std::vector<Visit> all;
        for (const Visit& visit : by_people) {
            for (const AnnotatorId account : fellows(visit.annotator)) {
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
