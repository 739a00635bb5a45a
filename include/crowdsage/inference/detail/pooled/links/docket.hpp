#pragma once

#include <algorithm>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <cstddef>
#include <vector>

// The items that a search reads. It needs all the votes on each, and runs on the shard that owns its subject.

namespace crowdsage::detail::pooled::links {

struct SeenVote : Vote {
    ClassId shown;
};

/// Either may be no_class.
struct SeenItem {
    ClassId known;
    ClassId classifier_top;
};

/// The items are in the order of all shards' items, and numbered from 0.
using Docket = Letters<SeenItem, SeenVote>;

/// The items on which a subject that this shard owns in this round has voted, if they have room for a copy and a juror
/// too. is_subject(account) must say the same on all shards.
template <class Scalar, class IsSubject>
[[nodiscard]] Docket make_docket(const Evidence<Scalar>& evidence, const VoteTable& table, const Owners& owners,
                                 std::size_t round, const IsSubject& is_subject, const Communicator& shards) {
    constexpr std::size_t least_votes = 3;
    const Groups<Vote>& votes = table.groups({});
    Mail<SeenItem, SeenVote> mail(shards);
    std::vector<SeenVote> seen;
    for (std::size_t item = 0; item < votes.groups(); ++item) {
        if (votes[item].size() < least_votes) {
            continue;
        }
        seen.clear();
        std::size_t last_owner =
            shards.shards();  // Within a round, owners rise with the accounts, as an item's votes do.
        for (const Vote& vote : votes[item]) {
            const bool in_round = index(vote.annotator) >= owners.first(round, 0) &&
                                  index(vote.annotator) < owners.first(round, shards.shards());
            if (!in_round || !is_subject(vote.annotator) || owners.owner(vote.annotator) == last_owner) {
                continue;
            }
            for (std::size_t position = votes.offsets[item] + seen.size(); position < votes.offsets[item + 1];
                 ++position) {
                seen.push_back({votes.values[position], table.context_table({})[position].shown});
            }
            const auto id = static_cast<ItemId>(item);
            const auto prior = evidence.priors()[id];
            last_owner = owners.owner(vote.annotator);
            mail.add(last_owner,
                     {evidence.known(id).value_or(no_class), prior.listed().empty() ? no_class : prior.top().label},
                     seen);
        }
    }
    return std::move(mail).deliver();
}

}  // namespace crowdsage::detail::pooled::links
