#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/shards/post.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <crowdsage/inference/detail/variational/cells.hpp>
#include <cstddef>
#include <utility>
#include <vector>

// Runs the sweep over annotators of VIBCC and VIBCC2 on all threads and shards.

namespace crowdsage::detail {

template <class Scalar>
class VariationalRounds {
    using Cells = VariationalCells<Scalar>;

public:
    /// Gives the fit the quizzes of the annotators that this shard owns. The fit and the team must outlive it.
    VariationalRounds(const Evidence<Scalar>& evidence, DirichletRows<Scalar>& fit, double tolerance, const Team& team)
        : fit_(fit), team_(team), tolerance_(tolerance), scratch_(team.threads()) {
        const Owners owners(evidence.annotators(), fit.layout.table, team.shards);
        fit.quizzes = ConfusionTensor<Scalar>(OwnedQuizzes<Scalar>(evidence, owners, team.shards).evidence());
        post_ = {ballots_by_label(fit.layout, team).values, evidence.annotators(), owners, team};
        pairs_.resize(post_.block_values());
        Buffer<ClassId> packed;
        Buffer<ClassId> copy;
        for (std::size_t number = 0; number < post_.rounds.size(); ++number) {
            const ClassId* const labels = at_owner(number, fit.layout.candidates.values, packed, copy);
            auto& round = post_.rounds[number];
            std::vector<Cells>& stints = stints_.emplace_back(round.stint_count());
            team.for_blocks(stints.size(), [&](std::size_t stint, std::size_t /*worker*/) {
                stints[stint] = Cells(fit, round.stint(stint), round.ballots, labels);
            });
        }
    }

    /// Updates all confusion rows from the beliefs.
    RowsUpdate update(bool energy) {
        RowsUpdate sum;
        for (std::size_t round = 0; round < stints_.size(); ++round) {
            const Scalar* const belief = at_owner(round, fit_.belief, packed_, received_);
            if (team_.sharded()) {
                away_.resize(post_.rounds[round].starts.back());
            }
            Scalar* const pairs = team_.sharded() ? away_.data() : pairs_.data();
            sum += sum_blocks<RowsUpdate>(stints_[round].size(), team_, [&](std::size_t stint, std::size_t worker) {
                return stints_[round][stint].update(fit_.prior, tolerance_, energy, scratch_[worker].value, belief,
                                                    pairs);
            });
            if (team_.sharded()) {
                post_.send_back(round, away_, pairs_);
            }
        }
        return team_.shards.sum(sum);
    }

    /// What that wrote for a vote, by slot. It is for a walk in item order, and prefetches for the votes that follow.
    [[nodiscard]] const Scalar* pairs(std::size_t vote) const noexcept {
        post_.prefetch_after(pairs_, vote);
        return pairs_.data() + post_.block(vote);
    }

    /// Frees all else, and returns the ballots of the first round. On one shard those are all.
    [[nodiscard]] Buffer<Ballot> close() {
        stints_.clear();
        pairs_ = Buffer<Scalar>();
        return std::move(std::exchange(post_, {}).rounds.front().ballots);
    }

private:
    /// An array by slot, as a round's ballots count those.
    template <class Value>
    const Value* at_owner(std::size_t round, const Buffer<Value>& by_slot, Buffer<Value>& packed,
                          Buffer<Value>& copy) const {
        if (!team_.sharded()) {
            return by_slot.data();
        }
        post_.fetch(round, by_slot, packed, copy);
        return copy.data();
    }

    const DirichletRows<Scalar>& fit_;
    const Team& team_;
    double tolerance_;
    Post post_;
    std::vector<std::vector<Cells>> stints_;                // By round.
    std::vector<Padded<typename Cells::Scratch>> scratch_;  // By worker.
    Buffer<Scalar> pairs_;                                  // A block for each vote.
    // With several shards, for the round at hand.
    Buffer<Scalar> packed_;
    Buffer<Scalar> received_;
    Buffer<Scalar> away_;
};

}  // namespace crowdsage::detail
