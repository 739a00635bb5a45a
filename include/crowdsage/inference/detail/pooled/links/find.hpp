#pragma once

// Groups of accounts that are probably one person. search.hpp has the test.

#include <algorithm>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/accounts.hpp>
#include <crowdsage/inference/detail/pooled/links/search.hpp>
#include <crowdsage/inference/detail/shards/team.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace crowdsage::detail::pooled {
namespace links {

/// What a search found: `other` is a copy or a twin of `subject`.
struct Suspect {
    AnnotatorId subject;
    AnnotatorId other;
    bool copy;
};

/// Searches for each subject among the accounts from `first` to before `last`, and appends what it finds.
template <class IsSubject>
void search_docket(const Docket& docket, std::size_t first, std::size_t last, const IsSubject& is_subject,
                   const Sizes& sizes, std::span<const AnnotatorId> person, const Parallel& parallel,
                   std::vector<Suspect>& suspects) {
    const Groups<SeenVote>& votes = docket.entries;
    const auto own_votes = group_by<
        PlacedVote>(last - first, votes.groups(), parallel, [&](std::size_t item, const auto& emit) {
        const std::uint32_t begin = votes.offsets[item];
        const std::uint32_t end = votes.offsets[item + 1];
        for (std::uint32_t position = begin; position < end; ++position) {
            const Vote& vote = votes.values[position];
            if (vote.weight == 1 && index(vote.annotator) >= first && index(vote.annotator) < last) {
                emit(index(vote.annotator) - first, PlacedVote{static_cast<std::uint32_t>(item), position, begin, end});
            }
        }
    });
    std::vector<AnnotatorId> subjects;
    for (std::size_t account = first; account < last; ++account) {
        if (own_votes[account - first].size() >= least_shared && is_subject(static_cast<AnnotatorId>(account))) {
            subjects.push_back(static_cast<AnnotatorId>(account));
        }
    }
    std::vector<Suspects> found(subjects.size());
    std::vector<Padded<std::optional<Search>>> searches(parallel.threads());
    parallel.for_blocks(subjects.size(), [&](std::size_t place, std::size_t worker) {
        auto& search = searches[worker].value;
        if (!search) {
            search.emplace(sizes, docket, person);
        }
        found[place] = (*search)(own_votes[index(subjects[place]) - first]);
    });
    for (std::size_t place = 0; place < subjects.size(); ++place) {
        for (const AnnotatorId copy : found[place].copies) {
            suspects.push_back({subjects[place], copy, true});
        }
        for (const AnnotatorId twin : found[place].twins) {
            suspects.push_back({subjects[place], twin, false});
        }
    }
}

/// By account: the lowest account that a chain of these pairs joins it to.
inline std::vector<AnnotatorId> join(std::size_t accounts,
                                     const std::vector<std::pair<AnnotatorId, AnnotatorId>>& pairs) {
    std::vector<AnnotatorId> person(accounts);
    for (std::size_t account = 0; account < accounts; ++account) {
        person[account] = static_cast<AnnotatorId>(account);
    }
    const auto root = [&](AnnotatorId account) {
        while (person[index(account)] != account) {
            account = person[index(account)] = person[index(person[index(account)])];
        }
        return account;
    };
    for (const auto& [one, other] : pairs) {
        const AnnotatorId a = root(one);
        const AnnotatorId b = root(other);
        person[index(std::max(a, b))] = std::min(a, b);
    }
    for (AnnotatorId& each : person) {
        each = root(each);
    }
    return person;
}

}  // namespace links

/// The accounts whose mistakes coincide far above chance, and the twins. `votes` are those of `evidence`.
template <class Scalar>
Accounts find_linked_accounts(const Evidence<Scalar>& evidence, const VoteTable& votes, const Team& team) {
    const std::size_t accounts = evidence.annotators();
    const Owners owners(accounts, votes, team.shards);
    const std::size_t shard = team.shards.shard();
    std::vector<bool> heard(accounts, true);
    const auto is_subject = [&](AnnotatorId account) -> bool { return heard[index(account)]; };
    std::vector<AnnotatorId> person = links::join(accounts, {});
    std::vector<std::pair<AnnotatorId, AnnotatorId>> twins;
    // One person's accounts bear each other out as jurors, which can make two experts look wrong together. So the
    // subjects that have suspects are heard again, with each group as one juror.
    constexpr int hearings = 2;
    for (int hearing = 0; hearing < hearings; ++hearing) {
        std::vector<links::Suspect> suspects;
        for (std::size_t round = 0; round < owners.rounds(); ++round) {
            links::search_docket(links::make_docket(evidence, votes, owners, round, is_subject, team.shards),
                                 owners.first(round, shard), owners.first(round, shard + 1), is_subject,
                                 evidence.sizes(), person, team, suspects);
        }
        suspects = team.shards.gather(std::move(suspects));
        std::vector<std::pair<AnnotatorId, AnnotatorId>> copies;
        twins.clear();
        heard.assign(accounts, false);
        for (const links::Suspect& suspect : suspects) {
            (suspect.copy ? copies : twins).emplace_back(suspect.subject, suspect.other);
            heard[index(suspect.subject)] = true;
        }
        person = links::join(accounts, copies);
        if (suspects.empty()) {
            break;
        }
    }
    for (auto& [one, other] : twins) {
        one = person[index(one)];
        other = person[index(other)];
    }
    return {AccountGroups(person), AccountGroups(links::join(accounts, twins))};
}

}  // namespace crowdsage::detail::pooled
