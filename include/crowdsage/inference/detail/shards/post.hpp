#pragma once

#include <algorithm>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/inference/detail/ballots.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <crowdsage/inference/detail/shards/team.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// What joins the two sweeps of an iteration of VIBCC or VIBCC2.
//
// The sweep over annotators reads the slots of each vote's item, and writes what it finds for the vote into its
// "block", for the sweep over items to read. Blocks lie in the order of the annotators, on the shard of their item,
// which is the vote's "home". So each sweep has one jump in memory for each vote, which it prefetches.
//
// An annotator is swept by their owner. On one shard that is their votes' home, and it works on those arrays in place.
// With several, it gets a copy of the slots in each round, and sends the blocks back.

namespace crowdsage::detail {

class Post {
public:
    /// The votes of the annotators that this shard owns in one round, ordered by annotator, label and item. With
    /// several shards, their slots and blocks count from the start of the round's copies.
    struct Round {
        Buffer<Ballot> ballots;
        std::vector<std::size_t> stints;  // The bounds of runs of whole annotators that have about equal work.
        // By shard, with the end last: where its part of those copies starts.
        std::vector<std::size_t> starts;

        [[nodiscard]] std::size_t stint_count() const noexcept { return stints.size() - 1; }
        [[nodiscard]] std::span<Ballot> stint(std::size_t number) noexcept {
            return std::span(ballots).subspan(stints[number], stints[number + 1] - stints[number]);
        }
    };

    std::vector<Round> rounds;

    Post() = default;
    /// Takes this shard's ballots, ordered by label and item. The team must outlive it.
    Post(Buffer<Ballot> ballots, std::size_t annotators, const Owners& owners, const Team& team)
        : rounds(owners.rounds()), team_(&team) {
        Groups<Ballot> home = ballots_by_annotator(std::move(ballots), annotators, team);
        place_blocks(home.values);
        if (team.sharded()) {
            for (std::size_t round = 0; round < rounds.size(); ++round) {
                send_ballots(home, owners, round);
            }
        } else {
            rounds.front().ballots = std::move(home.values);
        }
        std::ranges::for_each(rounds, [this](Round& round) { cut_stints(round); });
    }

    /// The length of an array that holds the blocks of this shard's votes.
    [[nodiscard]] std::size_t block_values() const noexcept { return units_; }
    /// Where in it the block of a Ballot::vote starts.
    [[nodiscard]] std::size_t block(std::size_t vote) const noexcept { return blocks_[vote]; }

    /// For a walk in item order: asks for the blocks that come soon after this vote's.
    template <class Value>
    void prefetch_after(const Buffer<Value>& values, std::size_t vote) const noexcept {
        static constexpr std::size_t usual_slots = 6;
        look_ahead(blocks_[vote], blocks_, [&](const std::uint32_t& later) {
            prefetch_run(values.data() + later, std::min(usual_slots, values.size() - later));
        });
    }

    /// Where a vote's slots and block are at its home.
    struct Stub {
        std::uint32_t first_slot;
        std::uint32_t slots;
        std::uint32_t block;
    };

    /// With several shards: fills `copy` with what an array by slot has for a round's votes.
    template <class Value>
    void fetch(std::size_t round, const Buffer<Value>& by_slot, Buffer<Value>& packed, Buffer<Value>& copy) const {
        const Departure& departure = departures_[round];
        packed.resize(departure.starts.back() - departure.starts.front());
        team_->for_ranges(departure.stubs.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (const Stub& stub : std::span(departure.stubs).subspan(begin, end - begin)) {
                look_ahead(stub, departure.stubs,
                           [&](const Stub& later) { prefetch_run(by_slot.data() + later.first_slot, later.slots); });
                std::copy_n(by_slot.data() + stub.first_slot, stub.slots,
                            packed.data() + (stub.block - departure.starts.front()));
            }
        });
        copy.resize(rounds[round].starts.back());
        team_->shards.exchange(cut<const Value>(packed.data(), departure.starts),
                               cut(copy.data(), rounds[round].starts));
    }

    /// With several shards: sends a round's blocks to their homes.
    template <class Value>
    void send_back(std::size_t round, const Buffer<Value>& copy, Buffer<Value>& blocks) const {
        team_->shards.exchange(cut(copy.data(), rounds[round].starts),
                               cut(blocks.data() + departures_[round].starts.front(), departures_[round].starts));
    }

private:
    static constexpr std::size_t grain = 4096;  // How many ballots a worker takes at a time.

    /// This shard's votes that go to their owners in one round, and where each owner's blocks start.
    struct Departure {
        Buffer<Stub> stubs;
        std::vector<std::size_t> starts;
    };

    template <class Value>
    static std::vector<std::span<Value>> cut(Value* values, const std::vector<std::size_t>& starts) {
        std::vector<std::span<Value>> parts(starts.size() - 1);
        for (std::size_t part = 0; part < parts.size(); ++part) {
            parts[part] = {values + (starts[part] - starts[0]), starts[part + 1] - starts[part]};
        }
        return parts;
    }

    void place_blocks(Buffer<Ballot>& ballots) {
        std::vector<std::uint64_t> starts((ballots.size() + grain - 1) / grain + 1);
        team_->for_ranges(ballots.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            std::uint64_t units = 0;
            for (std::size_t position = begin; position < end; ++position) {
                units += ballots[position].slots;
            }
            starts[begin / grain + 1] = units;
        });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        check_count("pairs of a vote and a candidate class", starts.back());
        units_ = static_cast<std::size_t>(starts.back());
        blocks_.resize(ballots.size());
        team_->for_ranges(ballots.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            auto next = static_cast<std::size_t>(starts[begin / grain]);
            for (Ballot& ballot : std::span(ballots).subspan(begin, end - begin)) {
                look_ahead(ballot, ballots, [&](const Ballot& later) { prefetch(&blocks_[later.vote]); });
                blocks_[ballot.vote] = ballot.block = static_cast<std::uint32_t>(next);
                next += ballot.slots;
            }
        });
    }

    void send_ballots(const Groups<Ballot>& home, const Owners& owners, std::size_t round) {
        const std::size_t shards = team_->shards.shards();
        const auto start = [&](std::size_t owner) {
            return home.values.data() + home.offsets[owners.first(round, owner)];
        };
        const auto block_at = [&](const Ballot* ballot) {
            return ballot == home.values.data() + home.values.size() ? units_ : ballot->block;
        };
        Departure& departure = departures_.emplace_back();
        departure.stubs.reserve(static_cast<std::size_t>(start(shards) - start(0)));
        departure.starts = {block_at(start(0))};
        std::vector<Buffer<Ballot>> outgoing(shards);
        for (std::size_t owner = 0; owner < shards; ++owner) {
            outgoing[owner].assign(start(owner), start(owner + 1));
            for (const Ballot& ballot : outgoing[owner]) {
                departure.stubs.push_back({ballot.first_slot, ballot.slots, ballot.block});
            }
            departure.starts.push_back(block_at(start(owner + 1)));
        }
        receive_ballots(team_->shards.route(std::move(outgoing)), rounds[round]);
    }

    /// The shards' items follow each other, so a stable merge gives the order that one shard would have.
    void receive_ballots(std::vector<Buffer<Ballot>> incoming, Round& round) const {
        std::size_t slots = 0;
        round.starts = {0};
        for (Buffer<Ballot>& part : incoming) {
            for (Ballot& ballot : part) {
                ballot.first_slot = ballot.block = static_cast<std::uint32_t>(slots);
                slots += ballot.slots;
            }
            round.starts.push_back(slots);
        }
        check_count("pairs of a vote and a candidate class for one owner", slots);
        for (std::size_t step = 1; step < incoming.size(); step *= 2) {
            for (std::size_t part = 0; part + step < incoming.size(); part += 2 * step) {
                Buffer<Ballot> merged(incoming[part].size() + incoming[part + step].size());
                std::ranges::merge(incoming[part], incoming[part + step], merged.begin(),
                                   [](const Ballot& a, const Ballot& b) {
                                       return std::tie(a.annotator, a.label) < std::tie(b.annotator, b.label);
                                   });
                incoming[part] = std::move(merged);
                incoming[part + step] = Buffer<Ballot>();
            }
        }
        round.ballots = std::move(incoming.front());
    }

    void cut_stints(Round& round) const {
        constexpr std::size_t ballots_per_stint = 1024;
        const Buffer<Ballot>& ballots = round.ballots;
        for (round.stints = {0}; round.stints.back() < ballots.size();) {
            const std::size_t last = std::min(round.stints.back() + ballots_per_stint, ballots.size()) - 1;
            const auto end =
                std::find_if(ballots.data() + last, ballots.data() + ballots.size(),
                             [&](const Ballot& each) { return each.annotator != ballots[last].annotator; });
            round.stints.push_back(static_cast<std::size_t>(end - ballots.data()));
        }
    }

    const Team* team_ = nullptr;
    std::size_t units_ = 0;
    Buffer<std::uint32_t> blocks_;       // By Ballot::vote.
    std::vector<Departure> departures_;  // By round; empty on one shard.
};

}  // namespace crowdsage::detail
