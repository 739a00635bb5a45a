#pragma once

// Groups of accounts that are probably one person. link_search.hpp has the test, and its numbers.

#include <algorithm>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/link_search.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace crowdsage::detail::pooled {
namespace links {

/// By account: its votes for one class on items that have another voter and room for a witness.
inline Groups<Cast> shared_casts(const Groups<Vote>& votes, std::size_t accounts, const Parallel& parallel) {
    constexpr std::size_t least_votes = 3;  // The subject, a copy and a witness.
    return group_by<Cast>(accounts, votes.groups(), parallel, [&](std::size_t item, const auto& emit) {
        const std::uint32_t begin = votes.offsets[item];
        const std::uint32_t end = votes.offsets[item + 1];
        if (end - begin >= least_votes) {
            for (std::uint32_t position = begin; position < end; ++position) {
                if (const Vote& vote = votes.values[position]; vote.weight == 1) {
                    emit(index(vote.annotator), Cast{static_cast<std::uint32_t>(item), position, begin, end});
                }
            }
        }
    });
}

/// By account: the lowest account that a chain of copies joins it to. `copies` is by position in `subjects`.
inline std::vector<AnnotatorId> join(std::size_t accounts, const std::vector<AnnotatorId>& subjects,
                                     const std::vector<std::vector<AnnotatorId>>& copies) {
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
    for (std::size_t place = 0; place < subjects.size(); ++place) {
        for (const AnnotatorId copy : copies[place]) {
            const AnnotatorId a = root(subjects[place]);
            const AnnotatorId b = root(copy);
            person[index(std::max(a, b))] = std::min(a, b);
        }
    }
    for (AnnotatorId& each : person) {
        each = root(each);
    }
    return person;
}

}  // namespace links

/// The accounts whose mistakes coincide far above chance: disjoint groups of two or more, each sorted, in the order of
/// their first ids. `votes` are those of `evidence`.
template <class Scalar>
std::vector<std::vector<AnnotatorId>> find_linked_accounts(const Evidence<Scalar>& evidence, const VoteTable& votes,
                                                           const Parallel& parallel) {
    const std::size_t accounts = evidence.annotators();
    const auto casts = links::shared_casts(votes.groups({}), accounts, parallel);
    std::vector<AnnotatorId> subjects;
    for (std::size_t account = 0; account < accounts; ++account) {
        if (casts[account].size() >= links::least_shared) {
            subjects.push_back(static_cast<AnnotatorId>(account));
        }
    }
    // One person's accounts bear each other out as witnesses, which can make two experts look wrong together. So the
    // subjects that have copies are heard again, with each group as one witness.
    constexpr int rounds = 2;
    std::vector<AnnotatorId> person = links::join(accounts, {}, {});
    for (int round = 0; round < rounds && !subjects.empty(); ++round) {
        std::vector<std::vector<AnnotatorId>> copies(subjects.size());
        std::vector<Padded<std::optional<links::Search<Scalar>>>> searches(parallel.threads());
        parallel.for_blocks(subjects.size(), [&](std::size_t place, std::size_t worker) {
            auto& search = searches[worker].value;
            if (!search) {
                search.emplace(evidence, votes, person);
            }
            search->find_copies(casts[index(subjects[place])], copies[place]);
        });
        person = links::join(accounts, subjects, copies);
        std::vector<AnnotatorId> copied;
        for (std::size_t place = 0; place < subjects.size(); ++place) {
            if (!copies[place].empty()) {
                copied.push_back(subjects[place]);
            }
        }
        subjects = std::move(copied);
    }

    std::vector<std::pair<AnnotatorId, AnnotatorId>> members;  // A group's first account, and another.
    for (std::size_t account = 0; account < accounts; ++account) {
        if (index(person[account]) != account) {
            members.emplace_back(person[account], static_cast<AnnotatorId>(account));
        }
    }
    std::ranges::sort(members);
    std::vector<std::vector<AnnotatorId>> groups;
    for (const auto& [first, other] : members) {
        if (groups.empty() || groups.back().front() != first) {
            groups.push_back({first});
        }
        groups.back().push_back(other);
    }
    return groups;
}

}  // namespace crowdsage::detail::pooled
