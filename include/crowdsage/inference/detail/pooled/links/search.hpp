#pragma once

#include <algorithm>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/class_table.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/links/suspicion.hpp>
#include <crowdsage/inference/detail/pooled/model/prior.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <crowdsage/inference/detail/shards/team.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Goes through the accounts, and groups those that suspicion.hpp takes for one person.
namespace crowdsage::detail::pooled {

/// The items that the accounts which this shard owns in one round have voted on, with all their whole votes. An item
/// without room for a copy and one more voter shows nothing.
template <class Scalar>
[[nodiscard]] SeenItems send_items(const Evidence<Scalar>& evidence, const VoteTable& table, const Owners& owners,
                                   std::size_t round, const Communicator& shards) {
    Mail<ClassId, SeenVote> mail(shards);
    std::vector<SeenVote> seen;
    std::vector<std::size_t> readers;
    const Groups<Vote>& votes = table.groups({});
    for (std::uint32_t item = 0; item < votes.groups(); ++item) {
        if (votes[item].size() < 3 || votes[item].size() > most_compared_votes) {
            continue;
        }
        seen.clear();
        readers.clear();
        const ClassId best = best_class(evidence.priors()[ItemId{item}]);
        for (std::size_t position = votes.offsets[item]; position < votes.offsets[item + 1]; ++position) {
            const auto& [account, label, weight] = votes.values[position];
            const bool shown = label == table.context_table({})[position].shown;
            if (weight == 1 && !shown) {
                seen.push_back({account, label, label == best});
            }
            if (index(account) >= owners.first(round, 0) && index(account) < owners.first(round, shards.shards())) {
                readers.push_back(owners.owner(account));  // They rise with the accounts.
            }
        }
        readers.erase(std::unique(readers.begin(), readers.end()), readers.end());
        for (const std::size_t reader : readers) {
            mail.add(reader, evidence.known_taxon(ItemId{item}).label(), seen);
        }
    }
    return std::move(mail).deliver();
}

/// `votes` are those of `evidence`.
template <class Scalar>
[[nodiscard]] Accounts find_accounts(const Evidence<Scalar>& evidence, const VoteTable& votes, const Team& team) {
    const Owners owners(evidence.annotators(), votes, team.shards);
    std::vector<Suspect> suspects;
    std::vector<Padded<Inquiry>> inquiries(team.threads());
    for (std::size_t round = 0; round < owners.rounds(); ++round) {
        const SeenItems items = send_items(evidence, votes, owners, round, team.shards);
        const std::size_t first = owners.first(round, team.shards.shard());
        const std::size_t count = owners.first(round, team.shards.shard() + 1) - first;
        const auto voted_on =
            group_by<std::uint32_t>(count, items.heads.size(), team, [&](std::size_t item, const auto& emit) {
                for (const SeenVote& vote : items.entries[item]) {
                    if (index(vote.account) - first < count) {
                        emit(index(vote.account) - first, static_cast<std::uint32_t>(item));
                    }
                }
            });
        team.for_ranges(count, coarse_grain(count), [&](std::size_t begin, std::size_t end, std::size_t worker) {
            for (std::size_t place = begin; place < end; ++place) {
                inquiries[worker].value.examine(static_cast<AnnotatorId>(first + place), voted_on[place], items,
                                                evidence.annotators());
            }
        });
    }
    for (const auto& inquiry : inquiries) {
        suspects.insert(suspects.end(), inquiry.value.suspects.begin(), inquiry.value.suspects.end());
    }
    suspects = team.shards.gather(std::move(suspects));

    // Each of the two must suspect the other, and the weaker suspicion counts.
    const auto pair_of = [](const Suspect& suspect) { return std::minmax({suspect.one, suspect.other}); };
    std::ranges::sort(suspects, {}, [&](const Suspect& each) { return std::pair(pair_of(each), each.score); });
    std::vector<Suspect> mutual;
    for (std::size_t next = 1; next < suspects.size(); ++next) {
        if (pair_of(suspects[next - 1]) == pair_of(suspects[next])) {
            mutual.push_back(suspects[next - 1]);
        }
    }

    Accounts accounts;
    for (const auto& [one, other, score] : mutual) {
        if (score > 2 * twin_score) {
            accounts.linked.join(one, other);
        }
    }
    for (const auto& [one, other, score] : mutual) {
        accounts.twins.join(accounts.linked.leader(one), accounts.linked.leader(other));
    }
    return accounts;
}

}  // namespace crowdsage::detail::pooled
