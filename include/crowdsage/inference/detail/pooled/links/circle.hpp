#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/pooled/links/constants.hpp>
#include <crowdsage/inference/detail/pooled/links/docket.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Step 1 of search.hpp: sorts the other accounts on a subject's items into its circle and its jury.

namespace crowdsage::detail::pooled::links {

/// An account's vote for one class.
struct PlacedVote {
    std::uint32_t item;
    std::uint32_t position;  // Among all votes, of which the item has those from `begin` to before `end`.
    std::uint32_t begin;
    std::uint32_t end;

    [[nodiscard]] std::uint32_t votes() const noexcept { return end - begin; }
};

/// Another account on the subject's items.
struct Peer {
    AnnotatorId account{};
    std::uint32_t shared = 0;
    std::uint32_t differing = 0;
    std::uint32_t contested = 0;   // Agreements with the subject on items where someone dissents.
    std::uint32_t unprompted = 0;  // Those of them that neither a suggestion nor one constant answer explains.
    std::uint32_t repeats = 0;     // Of the subject's mistakes.
    bool in_circle = false;
    double weight = 0;     // As a juror, in log odds.
    double log_ratio = 0;  // Of being a copy.
};

class Circle {
public:
    /// The votes must outlive it.
    Circle(const Groups<SeenVote>& votes, const Sizes& sizes)
        : votes_(votes), classes_(sizes.classes), place_(sizes.annotators) {}

    /// Starts afresh, on the account that cast these votes. Returns whether any peer could prove to be a copy.
    bool draw(std::span<const PlacedVote> own_votes) {
        for (const Peer& peer : peers_) {
            place_[index(peer.account)] = 0;
        }
        choose_items(own_votes);
        meet_peers();
        return sort_peers();
    }

    /// Those of the subject's votes that are read.
    [[nodiscard]] std::span<const PlacedVote> own_votes() const noexcept { return own_votes_; }
    [[nodiscard]] std::span<const Peer> peers() const noexcept { return peers_; }
    [[nodiscard]] ClassId label_of(PlacedVote placed) const { return votes_.values[placed.position].label; }
    [[nodiscard]] Peer& peer_of(const Vote& vote) { return peers_[place_[index(vote.annotator)] - 1]; }

    /// Calls visit(vote, position) for the other votes on the item, except hesitant ones.
    template <class Visit>
    void for_others(PlacedVote placed, const Visit& visit) const {
        for (std::uint32_t position = placed.begin; position < placed.end; ++position) {
            if (position != placed.position && votes_.values[position].weight == 1) {
                visit(votes_.values[position], position);
            }
        }
    }

private:
    void choose_items(std::span<const PlacedVote> own_votes) {
        own_votes_.assign(own_votes.begin(), own_votes.end());
        std::uint64_t reads = 0;
        for (const PlacedVote placed : own_votes_) {
            reads += placed.votes();
        }
        if (const std::uint64_t budget = std::uint64_t{reads_per_vote} * own_votes.size(); reads > budget) {
            std::ranges::sort(own_votes_, {}, [](PlacedVote placed) { return std::pair(placed.votes(), placed.item); });
            for (; reads > budget; own_votes_.pop_back()) {
                reads -= own_votes_.back().votes();
            }
        }
    }

    void meet_peers() {
        peers_.clear();
        for (const PlacedVote placed : own_votes_) {
            const ClassId label = label_of(placed);
            bool dissent = false;
            for_others(placed, [&](const Vote& vote, std::uint32_t /*position*/) { dissent |= vote.label != label; });
            for_others(placed, [&](const Vote& vote, std::uint32_t /*position*/) {
                if (place_[index(vote.annotator)] == 0) {
                    peers_.push_back({.account = vote.annotator});
                    place_[index(vote.annotator)] = static_cast<std::uint32_t>(peers_.size());
                }
                Peer& peer = peer_of(vote);
                ++peer.shared;
                peer.differing += vote.label != label ? 1 : 0;
                peer.contested += vote.label == label && dissent ? 1 : 0;
            });
        }
    }

    /// Marks the circle and weighs the jurors. Returns whether any member could prove to be a copy.
    bool sort_peers() {
        double reach = most_difference;
        double all_differing = 0;
        double all_shared = 1;
        for (const Peer& peer : peers_) {
            reach = std::min(reach, circle_reach * (peer.differing + unseen_differences) / peer.shared);
            all_differing += peer.differing;
            all_shared += peer.shared;
        }
        reach = std::clamp(least_reach * all_differing / all_shared, reach, most_difference);
        double agreeing = 1;  // Laplace's rule keeps the share inside (0, 1).
        double shared = 2;
        for (Peer& peer : peers_) {
            peer.in_circle = peer.shared >= least_shared && peer.differing <= reach * peer.shared;
            agreeing += peer.in_circle ? 0 : peer.shared - peer.differing;
            shared += peer.in_circle ? 0 : peer.shared;
        }
        const double least_repeats = least_log_ratio / std::log(copy_repeats / misled_alike);
        if (std::ranges::none_of(peers_, [&](const Peer& peer) {
                return peer.in_circle &&
                       peer.contested >= std::max(least_repeats, repeats_per_difference * peer.differing);
            })) {
            return false;
        }
        const double usual = agreeing / shared;
        const double rivals = std::min(static_cast<double>(classes_) - 1, most_rivals);
        for (Peer& peer : peers_) {
            // Were the subject always right, this would be the juror's accuracy. A subject that is no better than
            // chance says nothing of it, so every juror keeps the weight of the least lead.
            const double odds = (peer.shared - peer.differing + agreement_prior * usual) /
                                (peer.differing + agreement_prior * (1 - usual));
            peer.weight = std::max(std::log(odds * rivals), leads.front());
        }
        return true;
    }

    const Groups<SeenVote>& votes_;
    std::size_t classes_;
    std::vector<std::uint32_t> place_;  // By account: 1 + its position in peers_, or 0.
    std::vector<PlacedVote> own_votes_;
    std::vector<Peer> peers_;
};

}  // namespace crowdsage::detail::pooled::links
