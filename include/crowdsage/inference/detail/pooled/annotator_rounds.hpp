#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/annotator_sweep.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/sample.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// Runs the sweep over annotators on all threads and shards. All that an iteration sends between shards, but for the
// sums by class, is sent here: each vote's beliefs and notes go to its annotator's owner, and its block comes back.

namespace crowdsage::detail::pooled {

template <class Scalar>
class AnnotatorRounds {
    using Entry = VoteBallot<Scalar>;
    using Stub = typename Post<Entry>::Stub;
    using Sweep = AnnotatorSweep<Scalar>;

public:
    /// The arrays must have their post, and outlive it.
    explicit AnnotatorRounds(Arrays<Scalar>& arrays)
        : arrays_(arrays),
          post_(arrays.post),
          team_(arrays.team),
          sweeps_(team_.threads(), {Sweep(arrays.model, arrays.format)}) {
        for (std::size_t round = 0; round < post_.rounds.size(); ++round) {
            team_.for_blocks(post_.rounds[round].stint_count(), [&](std::size_t stint, std::size_t /*worker*/) {
                for_annotator_runs(post_.rounds[round].stint(stint),
                                   [](std::span<Entry> ballots) { set_habit_chances(for_classes(ballots)); });
            });
            if (team_.sharded()) {
                fetch_labels(round);
            }
        }
    }

    // These two return the outcomes of all votes. `predicted` is as in Desk.

    /// Writes every vote's block.
    VoteOutcomes count(bool predicted) { return sweep(Task::blocks, predicted); }

    /// Gives the sample's cases their counts, so that they can be scored under other parameters.
    VoteOutcomes fill(Sample<Scalar>& sample, bool predicted) {
        const VoteOutcomes outcomes = sweep(Task::sample, predicted);
        Mail<std::uint32_t, Scalar> mail(team_.shards);
        for (Padded<Sweep>& worker : sweeps_) {
            const auto found = std::exchange(worker.value.sampled, {});
            for (std::size_t position = 0; position < found.heads.size(); ++position) {
                mail.add(found.heads[position].home, found.heads[position].vote, found.entries[position]);
            }
        }
        sample.take_blocks(std::move(mail).deliver());
        return outcomes;
    }

    /// Judges the witnesses by the last predictions, and gives them and all annotators' Shortcuts to the model.
    void keep_witnesses() {
        sweep(Task::witnesses, /*predicted=*/true);
        arrays_.model.witnesses.resize(arrays_.layout.table.size());
        for (std::size_t round = 0; round < post_.rounds.size(); ++round) {
            send_witnesses_home(post_.rounds[round].ballots);
            if (team_.sharded()) {
                Shortcuts* const all = arrays_.model.shortcuts.data();
                const auto first = [&](std::size_t shard) { return all + arrays_.owners.first(round, shard); };
                const std::size_t own = team_.shards.shard();
                std::ranges::copy(team_.shards.gather(std::vector(first(own), first(own + 1))), first(0));
            }
        }
    }

private:
    enum class Task { blocks, sample, witnesses };

    VoteOutcomes sweep(Task task, bool predicted) {
        Exact<VoteOutcomes> outcomes;
        for (std::size_t number = 0; number < post_.rounds.size(); ++number) {
            auto& round = post_.rounds[number];
            Desk<Scalar> desk{&round.ballots, arrays_.shares.data(), arrays_.blocks.data(), predicted};
            if (team_.sharded()) {
                fetch(number, predicted);
                desk.shares = shares_.data();
                desk.blocks = blocks_.data();
            }
            outcomes +=
                sum_blocks<Exact<VoteOutcomes>>(round.stint_count(), team_, [&](std::size_t stint, std::size_t worker) {
                    if (team_.sharded()) {
                        unpack(round.stint(stint), labels_[number]);
                    }
                    Sweep& own = sweeps_[worker].value;
                    own.sit_at(desk);
                    Exact<VoteOutcomes> sum;
                    for_annotator_runs(round.stint(stint), [&](std::span<Entry> ballots) {
                        if (task == Task::witnesses) {
                            own.judge(ballots);
                        } else {
                            sum += own.count(ballots, /*for_sample=*/task == Task::sample);
                        }
                    });
                    return sum;
                });
            if (team_.sharded() && task == Task::blocks) {
                post_.send_back(number, blocks_, arrays_.blocks);
            }
        }
        return team_.shards.sum(outcomes).value();
    }

    /// The candidates never change, so they are sent once.
    void fetch_labels(std::size_t round) {
        const ClassId* const labels = arrays_.layout.candidates.values.data();
        Buffer<ClassId> packed;
        post_.fetch(
            round, packed, labels_.emplace_back(),
            [&](const Stub& later) { prefetch_run(labels + later.first_slot, later.slots); },
            [&](const Stub& stub, ClassId* out) {
                std::copy_n(labels + stub.first_slot, stub.slots, std::fill_n(out, arrays_.format.notes(), no_class));
            });
    }

    void fetch(std::size_t round, bool predicted) {
        const Share<Scalar>* const shares = arrays_.shares.data();
        const BlockFormat format = arrays_.format;
        post_.fetch(
            round, packed_, received_, [&](const Stub& later) { prefetch_run(shares + later.first_slot, later.slots); },
            [&](const Stub& stub, Scalar* out) {
                const CountBlock<Scalar> block(format, &arrays_.blocks[stub.block * format.planes()], stub.slots);
                for (std::size_t note = 0; note < format.notes(); ++note) {
                    *out++ = predicted ? block.notes()[note] : 0;
                }
                for (const Share<Scalar>& share : std::span(shares + stub.first_slot, stub.slots)) {
                    *out++ = share.belief;
                }
            });
        shares_.resize(received_.size());
        blocks_.resize(post_.rounds[round].block_starts.back());
    }

    /// Lays what was received out as the sweep finds it on a single shard.
    void unpack(std::span<const Entry> ballots, const Buffer<ClassId>& labels) {
        const BlockFormat format = arrays_.format;
        for (const Entry& ballot : ballots) {
            const CountBlock<Scalar> block(format, &blocks_[ballot.block * format.planes()], ballot.slots);
            for (std::size_t note = 0; note < format.notes(); ++note) {
                block.notes()[note] = received_[ballot.first_slot - format.notes() + note];
            }
            for (std::size_t slot = ballot.first_slot; slot < ballot.first_slot + ballot.slots; ++slot) {
                shares_[slot] = {.label = labels[slot], .belief = received_[slot], .guess = 0, .tempered = 0};
            }
        }
    }

    void send_witnesses_home(const Buffer<Entry>& ballots) {
        Buffer<Witness>& kept = arrays_.model.witnesses;
        const auto witness_of = [](const Entry& ballot) {
            return ballot.exposed ? Witness::exposed() : ballot.witness;
        };
        const auto belongs_here = [&](const Entry& ballot) {
            return ballot.label != no_class && ballot.home == team_.shards.shard();
        };
        constexpr std::size_t grain = 4096;
        team_.for_ranges(ballots.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (const Entry& ballot : std::span(ballots).subspan(begin, end - begin)) {
                look_ahead(ballot, ballots, [&](const Entry& later) {
                    prefetch(kept.data() + std::min<std::size_t>(later.vote, kept.size()));
                });
                if (belongs_here(ballot)) {
                    kept[ballot.vote] = witness_of(ballot);
                }
            }
        });
        if (!team_.sharded()) {
            return;
        }
        struct Judged {
            std::uint32_t vote;
            Witness witness;
        };
        std::vector<std::vector<Judged>> away(team_.shards.shards());
        for (const Entry& ballot : ballots) {
            if (ballot.label != no_class && !belongs_here(ballot)) {
                away[ballot.home].push_back({ballot.vote, witness_of(ballot)});
            }
        }
        for (const Judged& judged : route_joined(std::move(away), team_.shards)) {
            kept[judged.vote] = judged.witness;
        }
    }

    Arrays<Scalar>& arrays_;
    Post<Entry>& post_;
    const Team& team_;
    std::vector<Padded<Sweep>> sweeps_;  // By worker.

    // With several shards. All but the first are of the round at hand.
    std::vector<Buffer<ClassId>> labels_;  // By round, then as the slots that it receives.
    Buffer<Scalar> packed_;
    Buffer<Scalar> received_;
    Buffer<Share<Scalar>> shares_;
    Buffer<Scalar> blocks_;
};

}  // namespace crowdsage::detail::pooled
