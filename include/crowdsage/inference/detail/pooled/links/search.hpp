#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/counts/terms.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/prior.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <crowdsage/inference/detail/shards/workers.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <vector>

// Finds accounts that are one person: "Linked accounts" in docs/model.md. Start reading at find_accounts().
//
// Two people's mistakes mostly make their votes differ, and one person's do not. So the sign is many mistakes with
// few differences. Accounts that vote much as the examined one does are its peers, and all others are the jury, from
// whose votes its mistakes are estimated.
namespace crowdsage::detail::pooled {

struct SeenVote {
    AnnotatorId account;
    ClassId label;
    bool follows_classifier;
};

/// Items with their known class, or no_class, and their votes.
using SeenItems = Messages<ClassId, SeenVote>;

/// Two accounts that may be one person.
struct Suspect {
    AnnotatorId one;
    AnnotatorId other;
    double score;  ///< About how many standard errors their shared mistakes are above none.
};

/// An estimate of how often an account errs.
struct ErrorRate {
    double mean = 0;
    double variance = 1;

    /// Weighs another estimate in, by their precisions.
    void operator+=(const ErrorRate& more) noexcept {
        const double sum = variance + more.variance;
        *this = {(mean * more.variance + more.mean * variance) / sum, variance * more.variance / sum};
    }
};

/// How pairs of jurors vote on an account's items. The sums are over items, of shares of their pairs.
struct JuryPairs {
    double items = 0;
    double both_with = 0;     ///< Both vote as the account does.
    double one_with = 0;      ///< The first does, and the second does not.
    double both_against = 0;  ///< Both agree on another class.
    double contested = 0;     ///< Where both are against: the share of further jurors who join them.
    double backed = 0;        ///< Where both are against: the share of further jurors who join the account.

    /// A juror agrees with an account that never errs equally often on every item. With the error rate e, the mean m
    /// and variance V of that agreement, and the chance q of agreeing with a mistake:
    ///
    ///     e / (1 - e) = V / (m - q)^2
    ///
    /// Hard items add to V too, so e is at most the share of agreeing pairs that are against the account.
    [[nodiscard]] ErrorRate error_rate() const noexcept {
        const double mean = (both_with + one_with) / items;
        const double same_mistake = std::min(both_against / (items - both_with - 2 * one_with + tiny), 1.0);
        const double luck = same_mistake * one_with / (both_with + one_with + tiny) / 2;
        const double odds = positive(both_with / items - mean * mean) / (std::pow(positive(mean - luck), 2) + tiny);
        const double agreeing = both_with + both_against + tiny;
        const double upheld = std::min(upheld_factor * pool(contested, contested + backed, 0.5, 2), 1.0);
        return {upheld * std::min(probability_of(odds), both_against / agreeing),
                misled_share * misled_share + assumed_accuracy * (1 - assumed_accuracy) / agreeing};
    }
};

/// One thread's search for pairs of accounts, with its scratch space.
class PeerSearch {
public:
    std::vector<Suspect> suspects;

    /// Appends the suspects among an account's peers. `own` are the items that it has voted on.
    void examine(AnnotatorId account, std::span<const std::uint32_t> own, const SeenItems& items,
                 std::size_t accounts) {
        others_.reset(accounts);
        for (const std::uint32_t item : own) {
            const ClassId label = vote_of(account, items.entries[item]).label;
            for (const SeenVote& vote : items.entries[item]) {
                others_.use(vote.account) += Outcomes<>::of(vote.label == label, vote.account != account ? 1 : 0);
            }
        }
        peers_.clear();
        std::ranges::copy_if(others_.used(), std::back_inserter(peers_), [this](auto id) { return is_peer(id); });
        const ErrorRate errors = peers_.empty() ? ErrorRate{} : estimate_errors(account, own, items);
        const auto differing = [this](AnnotatorId peer) {
            return pool(others_[peer].wrong, others_[peer].total(), 1, 1);
        };
        const auto copies =
            std::ranges::count_if(peers_, [&](auto peer) { return differing(peer) < copy_differences * errors.mean; });
        for (const AnnotatorId peer : peers_) {
            // Even two people share some mistakes, and more the more they make. So the shared ones are measured against
            // that, against chance, and against the doubt in the estimate. Each further copy is further evidence.
            const double separate = differing(peer) / 2;
            const double spread = std::sqrt(errors.variance + errors.mean / others_[peer].total()) + separate;
            const double score =
                (errors.mean - separate) / spread * std::sqrt(std::max(static_cast<double>(copies), 1.0));
            if (score > twin_score) {
                suspects.push_back({account, peer, score});
            }
        }
    }

private:
    [[nodiscard]] static const SeenVote& vote_of(AnnotatorId account, std::span<const SeenVote> votes) noexcept {
        return *std::ranges::lower_bound(votes, account, {}, &SeenVote::account);
    }

    /// Whether another account mostly votes alike. The prior is two differences, so it takes many items in common.
    [[nodiscard]] bool is_peer(AnnotatorId other) const noexcept {
        return pool(others_[other].right, others_[other].total(), 0, 2) >= peer_agreement;
    }

    /// An account's error rate by the jury and the known labels, less what a habit or the classifier explains.
    ErrorRate estimate_errors(AnnotatorId account, std::span<const std::uint32_t> own, const SeenItems& items) {
        JuryPairs jury;
        Outcomes<> known;
        std::map<std::pair<ClassId, ClassId>, double> answers;  // By the jurors' class and the account's.
        for (const std::uint32_t item : own) {
            const SeenVote& mine = vote_of(account, items.entries[item]);
            tallies_.clear();
            for (const SeenVote& vote : items.entries[item]) {
                if (vote.account != account && !is_peer(vote.account)) {
                    tallies_.push_back({vote.label, 1});
                }
            }
            const auto jurors = static_cast<double>(tallies_.size());
            merge_tallies(tallies_);
            const auto votes_for = [this](ClassId label) {
                const ClassTally* tally = find_label(tallies_, label);
                return tally != nullptr ? tally->weight : 0;
            };
            const double with = votes_for(mine.label);
            if (const ClassId truth = items.heads[item]; truth != no_class) {  // If all are misled, it shows nothing.
                known += Outcomes<>::of(truth == mine.label || votes_for(truth) == 0 || mine.follows_classifier, 1);
            }
            if (jurors < 2) {
                continue;
            }
            const double pair = 1 / (jurors * (jurors - 1));
            ++jury.items;
            jury.both_with += fine(with * (with - 1) * pair + tiny);
            jury.one_with += fine(with * (jurors - with) * pair);
            for (const auto& [label, count] : tallies_) {
                const double agreeing = fine(count * (count - 1) * pair);
                answers[{label, mine.label}] += mine.follows_classifier && label != mine.label ? 0 : agreeing;
                if (label != mine.label) {
                    jury.both_against += agreeing;
                    jury.contested += fine(agreeing * (count - 2) / std::max(jurors - 2, 1.0));
                    jury.backed += fine(agreeing * with / std::max(jurors - 2, 1.0));
                }
            }
        }
        double unexplained = 0;  // A mistake that is made twice as often as the right answer is a habit.
        for (const auto& [cell, count] : answers) {
            const auto right = answers.find({cell.first, cell.first});
            const double most = 2 * (right != answers.end() ? right->second : 0) + 1;
            unexplained += cell.first != cell.second ? std::min(count, most) : 0;
        }
        ErrorRate errors = jury.items > 0 ? jury.error_rate() : ErrorRate{};
        errors.mean *= unexplained / (jury.both_against + tiny);
        if (known.total() > 0) {
            const double rate = pool(known.wrong, known.total(), 0.5, 1);
            errors += {known.wrong / known.total(), rate * (1 - rate) / known.total()};
        }
        return errors;
    }

    ClassTable<Outcomes<>, AnnotatorId> others_;  // By account: its agreements with the examined one.
    std::vector<AnnotatorId> peers_;
    std::vector<ClassTally> tallies_;  // The votes of one item's jurors.
};

/// The items that the accounts which this shard owns in one round have voted on, with all their whole votes. An item
/// without room for a copy and one more voter shows nothing.
template <class Scalar>
[[nodiscard]] SeenItems send_items(const Evidence<Scalar>& evidence, const VoteTable& table, const Owners& owners,
                                   std::size_t round, const Communicator& shards) {
    Outbox<ClassId, SeenVote> outbox(shards);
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
                readers.push_back(owners.owner(account));  // Owners rise with the accounts.
            }
        }
        readers.erase(std::unique(readers.begin(), readers.end()), readers.end());
        for (const std::size_t reader : readers) {
            outbox.add(reader, evidence.known_taxon(ItemId{item}).label(), seen);
        }
    }
    return std::move(outbox).deliver();
}

/// Finds the linked accounts and the twins. `votes` are those of `evidence`.
template <class Scalar>
[[nodiscard]] Accounts find_accounts(const Evidence<Scalar>& evidence, const VoteTable& votes, const Workers& workers) {
    const Owners owners(evidence.annotators(), votes, workers.shards);
    std::vector<Suspect> suspects;
    std::vector<Padded<PeerSearch>> searches(workers.threads());
    for (std::size_t round = 0; round < owners.rounds(); ++round) {
        const SeenItems items = send_items(evidence, votes, owners, round, workers.shards);
        const std::size_t first = owners.first(round, workers.shards.shard());
        const std::size_t count = owners.first(round, workers.shards.shard() + 1) - first;
        const auto voted_on =
            group_by<std::uint32_t>(count, items.heads.size(), workers, [&](std::size_t item, const auto& emit) {
                for (const SeenVote& vote : items.entries[item]) {
                    if (index(vote.account) - first < count) {
                        emit(index(vote.account) - first, static_cast<std::uint32_t>(item));
                    }
                }
            });
        workers.for_ranges(count, coarse_grain(count), [&](std::size_t begin, std::size_t end, std::size_t worker) {
            for (std::size_t place = begin; place < end; ++place) {
                searches[worker].value.examine(static_cast<AnnotatorId>(first + place), voted_on[place], items,
                                               evidence.annotators());
            }
        });
    }
    for (const auto& search : searches) {
        suspects.insert(suspects.end(), search.value.suspects.begin(), search.value.suspects.end());
    }
    suspects = workers.shards.gather(std::move(suspects));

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
