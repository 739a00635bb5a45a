#pragma once

#include <algorithm>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <crowdsage/inference/detail/variational/cells.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// The sweep over annotators of VIBCC and VIBCC2, on all threads and shards.
///
/// For each vote it reads the item's beliefs, and writes a term for the score of each candidate, which the sweep over
/// items reads. Terms lie in the order of the annotators, on the shard of their item. So each sweep has one jump in
/// memory for each vote, which it prefetches. With several shards, an annotator's owner gets a copy of the beliefs in
/// each round, and sends the terms back.
template <class Scalar>
class AnnotatorSweep {
    using Cells = VariationalCells<Scalar>;

public:
    /// Gives the fit the quizzes of the annotators that this shard owns. Borrows the fit and the workers.
    AnnotatorSweep(const Evidence<Scalar>& evidence, DirichletRows<Scalar>& fit, double tolerance,
                   const Workers& workers)
        : fit_(fit), workers_(workers), tolerance_(tolerance), scratch_(workers.threads()) {
        const Owners owners(evidence.annotators(), fit.layout.table, workers.shards);
        fit.quizzes = ConfusionTensor<Scalar>(OwnedQuizzes<Scalar>(evidence, owners, workers.shards).evidence());
        deal_out(ballots_by_annotator(fit.layout, workers), owners);
        Buffer<ClassId> packed;
        Buffer<ClassId> copy;
        for (Round& round : rounds_) {
            const ClassId* const labels = fetch(round, fit.layout.candidates.values, packed, copy);
            const auto chunks = chunks_of(round.ballots, ballots_per_chunk);
            round.chunks.resize(chunks.size());
            workers.for_blocks(chunks.size(), [&](std::size_t chunk, std::size_t /*worker*/) {
                round.chunks[chunk] = Cells(fit, chunks[chunk], round.ballots, labels);
            });
        }
    }

    /// Updates all confusion rows from the beliefs.
    RowsUpdate update(bool energy) {
        RowsUpdate sum;
        for (Round& round : rounds_) {
            const Scalar* const belief = fetch(round, fit_.belief, packed_, copy_);
            Scalar* const out = workers_.sharded() ? copy_.data() : terms_.data();
            sum += sum_blocks<RowsUpdate>(round.chunks.size(), workers_, [&](std::size_t chunk, std::size_t worker) {
                return round.chunks[chunk].update(fit_.prior, tolerance_, energy, scratch_[worker].value, belief, out);
            });
            if (workers_.sharded()) {
                workers_.shards.exchange(cut<const Scalar>(copy_.data(), round.received_starts),
                                         cut(terms_.data() + round.sent_starts.front(), round.sent_starts));
            }
        }
        return workers_.shards.sum(sum);
    }

    /// What update() wrote for a vote, by slot. Prefetches for the votes that follow in item order.
    [[nodiscard]] const Scalar* terms(std::size_t vote) const noexcept {
        static constexpr std::size_t usual_slots = 6;
        look_ahead(first_terms_[vote], first_terms_, [&](const std::uint32_t& later) {
            prefetch_run(terms_.data() + later, std::min(usual_slots, terms_.size() - later));
        });
        return terms_.data() + first_terms_[vote];
    }

    /// Frees the memory, and returns the ballots of the first round. A single shard has no other round.
    [[nodiscard]] Buffer<Ballot> close() {
        terms_ = Buffer<Scalar>();
        first_terms_ = Buffer<std::uint32_t>();
        return std::move(std::exchange(rounds_, std::vector<Round>()).front().ballots);
    }

private:
    static constexpr std::size_t ballots_per_chunk = 1024;
    static constexpr std::size_t grain = 4096;  // How many ballots a worker packs at a time.

    /// Where a vote's slots and terms are on the shard of its item.
    struct Place {
        std::uint32_t first_slot;
        std::uint32_t slots;
        std::uint32_t first_term;
    };

    struct Round {
        // The votes of the annotators that this shard owns, ordered by annotator, label and item. With several shards,
        // their slots and terms count from the start of the round's copy.
        Buffer<Ballot> ballots;
        std::vector<Cells> chunks;
        // With several shards only. The starts are by shard, with the end last.
        Buffer<Place> sent;                        // This shard's votes that go to their owners.
        std::vector<std::size_t> sent_starts;      // In terms_.
        std::vector<std::size_t> received_starts;  // In the copy.
    };

    template <class Value>
    static std::vector<std::span<Value>> cut(Value* values, const std::vector<std::size_t>& starts) {
        std::vector<std::span<Value>> parts(starts.size() - 1);
        for (std::size_t part = 0; part < parts.size(); ++part) {
            parts[part] = {values + (starts[part] - starts[0]), starts[part + 1] - starts[part]};
        }
        return parts;
    }

    /// Gives each of this shard's votes room for its terms, and sends it to its annotator's owner.
    void deal_out(Groups<Ballot> own, const Owners& owners) {
        first_terms_.resize(own.values.size());
        std::uint64_t count = 0;
        for (Ballot& ballot : own.values) {
            look_ahead(ballot, own.values, [&](const Ballot& later) { prefetch(&first_terms_[later.vote]); });
            first_terms_[ballot.vote] = ballot.first_term = static_cast<std::uint32_t>(count);
            count += ballot.slots;
        }
        check_count("pairs of a vote and a candidate class", count);
        terms_.resize(static_cast<std::size_t>(count));
        rounds_.resize(owners.rounds());
        if (!workers_.sharded()) {
            rounds_.front().ballots = std::move(own.values);
            return;
        }
        for (std::size_t number = 0, term = 0; number < rounds_.size(); ++number) {
            const auto start = [&](std::size_t owner) { return own.offsets[owners.first(number, owner)]; };
            std::vector<Buffer<Ballot>> outgoing(workers_.shards.shards());
            Round& round = rounds_[number];
            round.sent.reserve(start(outgoing.size()) - start(0));
            round.sent_starts = {term};
            for (std::size_t owner = 0; owner < outgoing.size(); ++owner) {
                outgoing[owner].assign(own.values.data() + start(owner), own.values.data() + start(owner + 1));
                for (const Ballot& ballot : outgoing[owner]) {
                    round.sent.push_back({ballot.first_slot, ballot.slots, ballot.first_term});
                    term += ballot.slots;
                }
                round.sent_starts.push_back(term);
            }
            receive(workers_.shards.route(std::move(outgoing)), round);
        }
    }

    /// The shards' items follow each other, so a stable sort gives the order that one shard would have.
    static void receive(std::vector<Buffer<Ballot>> incoming, Round& round) {
        std::size_t slots = 0;
        round.received_starts = {0};
        for (Buffer<Ballot>& part : incoming) {
            for (Ballot& ballot : part) {
                ballot.first_slot = ballot.first_term = static_cast<std::uint32_t>(slots);
                slots += ballot.slots;
                round.ballots.push_back(ballot);
            }
            round.received_starts.push_back(slots);
        }
        check_count("pairs of a vote and a candidate class for one owner", slots);
        round.ballots.shrink_to_fit();
        std::ranges::stable_sort(round.ballots, {}, [](const Ballot& b) { return std::pair(b.annotator, b.label); });
    }

    /// Returns the values of an array by slot that a round's ballots point to: with several shards, those in `copy`.
    template <class Value>
    const Value* fetch(const Round& round, const Buffer<Value>& by_slot, Buffer<Value>& packed,
                       Buffer<Value>& copy) const {
        if (!workers_.sharded()) {
            return by_slot.data();
        }
        const std::size_t first = round.sent_starts.front();
        packed.resize(round.sent_starts.back() - first);
        workers_.for_ranges(round.sent.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (const Place& place : std::span(round.sent).subspan(begin, end - begin)) {
                look_ahead(place, round.sent,
                           [&](const Place& later) { prefetch_run(by_slot.data() + later.first_slot, later.slots); });
                std::copy_n(by_slot.data() + place.first_slot, place.slots, packed.data() + (place.first_term - first));
            }
        });
        copy.resize(round.received_starts.back());
        workers_.shards.exchange(cut<const Value>(packed.data(), round.sent_starts),
                                 cut(copy.data(), round.received_starts));
        return copy.data();
    }

    const DirichletRows<Scalar>& fit_;
    const Workers& workers_;
    double tolerance_;
    std::vector<Round> rounds_;
    std::vector<Padded<typename Cells::Scratch>> scratch_;  // By worker.
    Buffer<Scalar> terms_;                                  // One for each vote and candidate of its item.
    Buffer<std::uint32_t> first_terms_;                     // By Ballot::vote.
    Buffer<Scalar> packed_, copy_;                          // With several shards, for the round at hand.
};

}  // namespace crowdsage::detail
