#pragma once

// Groups of accounts that are probably one person. search.hpp has the test.

#include <algorithm>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/accounts.hpp>
#include <crowdsage/inference/detail/pooled/links/search.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace crowdsage::detail::pooled {
namespace links {

/// By account: its votes for one class on items that have another voter and room for a juror.
inline Groups<PlacedVote> shared_votes(const Groups<Vote>& votes, std::size_t accounts, const Parallel& parallel) {
    constexpr std::size_t least_votes = 3;  // The subject, a copy and a juror.
    return group_by<PlacedVote>(accounts, votes.groups(), parallel, [&](std::size_t item, const auto& emit) {
        const std::uint32_t begin = votes.offsets[item];
        const std::uint32_t end = votes.offsets[item + 1];
        if (end - begin >= least_votes) {
            for (std::uint32_t position = begin; position < end; ++position) {
                if (const Vote& vote = votes.values[position]; vote.weight == 1) {
                    emit(index(vote.annotator), PlacedVote{static_cast<std::uint32_t>(item), position, begin, end});
                }
            }
        }
    });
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
Accounts find_linked_accounts(const Evidence<Scalar>& evidence, const VoteTable& votes, const Parallel& parallel) {
    const std::size_t accounts = evidence.annotators();
    const auto own_votes = links::shared_votes(votes.groups({}), accounts, parallel);
    std::vector<AnnotatorId> subjects;
    for (std::size_t account = 0; account < accounts; ++account) {
        if (own_votes[account].size() >= links::least_shared) {
            subjects.push_back(static_cast<AnnotatorId>(account));
        }
    }
    // One person's accounts bear each other out as jurors, which can make two experts look wrong together. So the
    // subjects that have suspects are heard again, with each group as one juror.
    constexpr int rounds = 2;
    std::vector<AnnotatorId> person = links::join(accounts, {});
    std::vector<std::pair<AnnotatorId, AnnotatorId>> twins;
    for (int round = 0; round < rounds && !subjects.empty(); ++round) {
        std::vector<links::Suspects> found(subjects.size());
        std::vector<Padded<std::optional<links::Search<Scalar>>>> searches(parallel.threads());
        parallel.for_blocks(subjects.size(), [&](std::size_t place, std::size_t worker) {
            auto& search = searches[worker].value;
            if (!search) {
                search.emplace(evidence, votes, person);
            }
            found[place] = (*search)(own_votes[index(subjects[place])]);
        });
        std::vector<std::pair<AnnotatorId, AnnotatorId>> copies;
        std::vector<AnnotatorId> suspected;
        twins.clear();
        for (std::size_t place = 0; place < subjects.size(); ++place) {
            for (const AnnotatorId copy : found[place].copies) {
                copies.emplace_back(subjects[place], copy);
            }
            for (const AnnotatorId twin : found[place].twins) {
                twins.emplace_back(subjects[place], twin);
            }
            if (!found[place].copies.empty() || !found[place].twins.empty()) {
                suspected.push_back(subjects[place]);
            }
        }
        person = links::join(accounts, copies);
        subjects = std::move(suspected);
    }
    for (auto& [one, other] : twins) {
        one = person[index(one)];
        other = person[index(other)];
    }
    return {AccountGroups(person), AccountGroups(links::join(accounts, twins))};
}

}  // namespace crowdsage::detail::pooled
