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

// What joins the two sweeps of an iteration.
//
// The sweep over annotators reads the slots of each vote's item, and writes what it finds for the vote into its
// "block", for the sweep over items to read. Blocks lie in the order of the annotators, on the shard of their item,
// which is the vote's "home". So each sweep has one jump in memory for each vote, which it prefetches.
//
// An annotator is swept by their owner. On one shard that is their votes' home, and it works on those arrays in place.
// With several, it gets a copy of the slots in each round, and sends the blocks back.

namespace crowdsage::detail {

/// How much room a vote takes.
struct BlockShape {
    std::size_t extra = 0;  // A block has one unit for each candidate, and so many more.
    std::size_t width = 1;  // The values in a unit.
    std::size_t notes = 0;  // The values that go to the owner before its slots.
};

template <class AnyBallot>
class Post {
public:
    /// The votes of the annotators that this shard owns in one round, ordered by annotator, label and item. With
    /// several shards, their slots and blocks count from the start of the round's copies.
    struct Round {
        Buffer<AnyBallot> ballots;
        std::vector<std::size_t> stints;  // The bounds of runs of whole annotators that have about equal work.
        // By shard, with the end last: where its part of those copies starts.
        std::vector<std::size_t> slot_starts;
        std::vector<std::size_t> block_starts;

        [[nodiscard]] std::size_t stint_count() const noexcept { return stints.size() - 1; }
        [[nodiscard]] std::span<AnyBallot> stint(std::size_t number) noexcept {
            return std::span(ballots).subspan(stints[number], stints[number + 1] - stints[number]);
        }
    };

    std::vector<Round> rounds;

    Post() = default;
    /// Takes this shard's ballots, ordered by label and item. The team must outlive it.
    Post(Buffer<AnyBallot> ballots, const BlockShape& shape, std::size_t annotators, const Owners& owners,
         const Team& team)
        : rounds(owners.rounds()), team_(&team), shape_(shape) {
        Groups<AnyBallot> home = ballots_by_annotator(std::move(ballots), annotators, team);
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
    [[nodiscard]] std::size_t block_values() const noexcept { return units_ * shape_.width; }
    /// Where in it the block of a Ballot::vote starts.
    [[nodiscard]] std::size_t block(std::size_t vote) const noexcept { return blocks_[vote] * shape_.width; }

    /// Asks for a vote's block, or for its start if its item has more candidates than is usual.
    template <class Value>
    void prefetch_block(const Buffer<Value>& values, std::size_t vote) const noexcept {
        constexpr std::size_t usual_slots = 6;
        prefetch_run(values.data() + block(vote),
                     std::min(shape_.width * (shape_.extra + usual_slots), values.size() - block(vote)));
    }
    /// For a walk in item order: asks for the blocks that come soon after this vote's.
    template <class Value>
    void prefetch_after(const Buffer<Value>& values, std::size_t vote) const noexcept {
        look_ahead(blocks_[vote], blocks_, [&](const std::uint32_t& later) {
            prefetch_block(values, static_cast<std::size_t>(&later - blocks_.data()));
        });
    }

    /// Where a vote's slots and block are at its home.
    struct Stub {
        std::uint32_t first_slot;
        std::uint32_t slots;
        std::uint32_t block;
    };

    /// With several shards: fills `copy` for a round's slots. At each vote's home, pack(stub, out) writes its notes and
    /// slots, and load(stub) should prefetch what that will read.
    template <class Value, class Load, class Pack>
    void fetch(std::size_t round, Buffer<Value>& packed, Buffer<Value>& copy, const Load& load,
               const Pack& pack) const {
        const Departure& departure = departures_[round];
        packed.resize(departure.slot_starts.back());
        team_->for_ranges(departure.stubs.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
            Value* out = packed.data() + departure.range_starts[begin / grain];
            for (const Stub& stub : std::span(departure.stubs).subspan(begin, end - begin)) {
                look_ahead(stub, departure.stubs, load);
                pack(stub, out);
                out += shape_.notes + stub.slots;
            }
        });
        copy.resize(rounds[round].slot_starts.back());
        team_->shards.exchange(cut<const Value>(packed.data(), departure.slot_starts),
                               cut(copy.data(), rounds[round].slot_starts));
    }

    /// With several shards: sends a round's blocks to their homes.
    template <class Value>
    void send_back(std::size_t round, const Buffer<Value>& copy, Buffer<Value>& blocks) const {
        team_->shards.exchange(cut(copy.data(), rounds[round].block_starts),
                               cut(blocks.data(), departures_[round].block_starts));
    }

    /// Frees all but what block() needs.
    void close() {
        rounds.clear();
        departures_.clear();
    }

private:
    static constexpr std::size_t grain = 4096;  // How many ballots a worker takes at a time.

    /// This shard's votes that go to their owners in one round. The starts are as in Round, but by owner.
    struct Departure {
        Buffer<Stub> stubs;
        std::vector<std::size_t> slot_starts{0};
        std::vector<std::size_t> block_starts;
        std::vector<std::size_t> range_starts;  // Like slot_starts, for each `grain` stubs.
    };

    template <class Value>
    static std::vector<std::span<Value>> cut(Value* values, const std::vector<std::size_t>& starts) {
        std::vector<std::span<Value>> parts(starts.size() - 1);
        for (std::size_t part = 0; part < parts.size(); ++part) {
            parts[part] = {values + starts[part], values + starts[part + 1]};
        }
        return parts;
    }

    void place_blocks(Buffer<AnyBallot>& ballots) {
        std::vector<std::uint64_t> starts((ballots.size() + grain - 1) / grain + 1);
        team_->for_ranges(ballots.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            std::uint64_t units = 0;
            for (std::size_t position = begin; position < end; ++position) {
                units += shape_.extra + ballots[position].slots;
            }
            starts[begin / grain + 1] = units;
        });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        check_count("pairs of a vote and a candidate class", starts.back());
        units_ = static_cast<std::size_t>(starts.back());
        blocks_.resize(ballots.size());
        team_->for_ranges(ballots.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            auto next = static_cast<std::size_t>(starts[begin / grain]);
            for (AnyBallot& ballot : std::span(ballots).subspan(begin, end - begin)) {
                look_ahead(ballot, ballots, [&](const AnyBallot& later) { prefetch(&blocks_[later.vote]); });
                blocks_[ballot.vote] = ballot.block = static_cast<std::uint32_t>(next);
                next += shape_.extra + ballot.slots;
            }
        });
    }

    void send_ballots(const Groups<AnyBallot>& home, const Owners& owners, std::size_t round) {
        const std::size_t shards = team_->shards.shards();
        const auto start = [&](std::size_t owner) {
            return home.values.data() + home.offsets[owners.first(round, owner)];
        };
        const auto block_at = [&](const AnyBallot* ballot) {
            return shape_.width * (ballot == home.values.data() + home.values.size() ? units_ : ballot->block);
        };
        Departure& departure = departures_.emplace_back();
        departure.stubs.reserve(static_cast<std::size_t>(start(shards) - start(0)));
        departure.block_starts = {block_at(start(0))};
        std::vector<Buffer<AnyBallot>> outgoing(shards);
        for (std::size_t owner = 0, slots = 0; owner < shards; ++owner) {
            outgoing[owner].assign(start(owner), start(owner + 1));
            for (const AnyBallot& ballot : outgoing[owner]) {
                if (departure.stubs.size() % grain == 0) {
                    departure.range_starts.push_back(slots);
                }
                departure.stubs.push_back({ballot.first_slot, ballot.slots, ballot.block});
                slots += shape_.notes + ballot.slots;
            }
            departure.slot_starts.push_back(slots);
            departure.block_starts.push_back(block_at(start(owner + 1)));
        }
        receive_ballots(team_->shards.route(std::move(outgoing)), rounds[round]);
    }

    /// The shards' items follow each other, so a stable merge gives the order that one shard would have.
    void receive_ballots(std::vector<Buffer<AnyBallot>> incoming, Round& round) const {
        std::size_t slots = 0;
        std::size_t units = 0;
        round.slot_starts = round.block_starts = {0};
        for (Buffer<AnyBallot>& part : incoming) {
            for (AnyBallot& ballot : part) {
                ballot.first_slot = static_cast<std::uint32_t>(slots + shape_.notes);
                ballot.block = static_cast<std::uint32_t>(units);
                slots += shape_.notes + ballot.slots;
                units += shape_.extra + ballot.slots;
            }
            round.slot_starts.push_back(slots);
            round.block_starts.push_back(units * shape_.width);
        }
        check_count("pairs of a vote and a candidate class for one owner", std::max(slots, units));
        for (std::size_t step = 1; step < incoming.size(); step *= 2) {
            for (std::size_t part = 0; part + step < incoming.size(); part += 2 * step) {
                Buffer<AnyBallot> merged(incoming[part].size() + incoming[part + step].size());
                std::ranges::merge(incoming[part], incoming[part + step], merged.begin(),
                                   [](const AnyBallot& a, const AnyBallot& b) {
                                       return std::tie(a.annotator, a.label) < std::tie(b.annotator, b.label);
                                   });
                incoming[part] = std::move(merged);
                incoming[part + step] = Buffer<AnyBallot>();
            }
        }
        round.ballots = std::move(incoming.front());
    }

    void cut_stints(Round& round) const {
        constexpr std::size_t ballots_per_stint = 1024;
        const Buffer<AnyBallot>& ballots = round.ballots;
        for (round.stints = {0}; round.stints.back() < ballots.size();) {
            const std::size_t last = std::min(round.stints.back() + ballots_per_stint, ballots.size()) - 1;
            const auto end =
                std::find_if(ballots.data() + last, ballots.data() + ballots.size(),
                             [&](const AnyBallot& each) { return each.annotator != ballots[last].annotator; });
            round.stints.push_back(static_cast<std::size_t>(end - ballots.data()));
        }
    }

    const Team* team_ = nullptr;
    BlockShape shape_;
    std::size_t units_ = 0;
    Buffer<std::uint32_t> blocks_;       // By Ballot::vote, in units.
    std::vector<Departure> departures_;  // By round; empty on one shard.
};

}  // namespace crowdsage::detail
