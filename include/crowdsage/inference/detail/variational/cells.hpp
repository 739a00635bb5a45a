#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/math.hpp>
#include <crowdsage/inference/detail/variational/rows.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Updates the confusion rows of VIBCC and VIBCC2.

namespace crowdsage::detail {

/// Cuts ballots that are ordered by annotator into chunks of whole annotators. All but the last have `least` or more.
[[nodiscard]] inline auto chunks_of(std::span<const Ballot> ballots, std::size_t least) {
    std::vector<std::span<const Ballot>> chunks;
    for (; !ballots.empty(); ballots = ballots.subspan(chunks.back().size())) {
        const AnnotatorId last = ballots[std::min(least, ballots.size()) - 1].annotator;
        chunks.emplace_back(ballots.begin(), std::ranges::upper_bound(ballots, last, {}, &Ballot::annotator));
    }
    return chunks;
}

/// Call this at each entry of an array. load(later) should prefetch what an entry that comes soon will read. The
/// requests go out in bursts, so that the waits for their pages overlap.
template <class Entry, class Load>
void look_ahead(const Entry& entry, const Buffer<Entry>& all, const Load& load) noexcept {
    constexpr std::size_t burst = 8;
    if (const auto position = static_cast<std::size_t>(&entry - all.data()); position % burst == 0) {
        for (std::size_t later = position + burst; later < std::min(position + 2 * burst, all.size()); ++later) {
            load(all[later]);
        }
    }
}

/// Prefetches the start, middle and end of an item's values, which is all of them if it has as few as usual.
template <class Value>
void prefetch_run(const Value* first, std::size_t count) noexcept {
    prefetch(first);
    prefetch(first + count / 2);
    prefetch(first + count - (count > 0 ? 1 : 0));
}

/// What an update of confusion rows found.
struct RowsUpdate {
    ExactSum<> energy;           // The rows' part of the free energy, if it was asked for.
    std::uint64_t unsolved = 0;  // VIBCC2's rows whose theta is still moving.

    void operator+=(const RowsUpdate& more) noexcept {
        energy += more.energy;
        unsolved += more.unsolved;
    }
};

/// The confusion rows that one chunk of annotators' votes can touch, and the update of q(pi) for them.
/// All other rows keep their prior and cost nothing.
template <class Scalar>
class VariationalCells {
public:
    /// One worker's space.
    struct Scratch {
        std::vector<double> counts;
        std::vector<double> expected_log;
    };

    VariationalCells() = default;

    /// Borrows the chunk and `all`, of which it is a part. The ballots' slots are positions in `labels`.
    VariationalCells(const DirichletRows<Scalar>& fit, std::span<const Ballot> chunk, const Buffer<Ballot>& all,
                     const ClassId* labels)
        : ballots_(chunk), all_(&all) {
        Lists lists;
        for (const std::span<const Ballot> own : chunks_of(chunk, 1)) {
            add_annotator(fit, own, labels, lists);
        }
        pair_cells_.shrink_to_fit();
        cells_.shrink_to_fit();
        rows_.shrink_to_fit();
    }

    /// Equations 13, 26 and 31. Reads the beliefs by slot, and writes weight x E[log pi] for each vote and candidate
    /// into `terms`. The two arrays may be one if no ballots share their slots.
    RowsUpdate update(const RowPrior& prior, double tolerance, bool energy, Scratch& scratch, const Scalar* belief,
                      Scalar* terms) {
        scratch.counts.assign(cells_.size(), 0);
        scratch.expected_log.resize(cells_.size());
        const std::uint32_t* cell = pair_cells_.data();
        for (const Ballot& ballot : ballots_) {
            look_ahead(ballot, *all_,
                       [&](const Ballot& later) { prefetch_run(belief + later.first_slot, later.slots); });
            for (std::size_t slot = 0; slot < ballot.slots; ++slot) {
                scratch.counts[*cell++] += ballot.weight * belief[ballot.first_slot + slot];
            }
        }
        RowsUpdate sum;
        std::size_t begin = 0;
        for (const Row& row : rows_) {
            const std::span cells(cells_.data() + begin, row.cells);
            double* counts = scratch.counts.data() + begin;
            double* expected_log = scratch.expected_log.data() + begin;
            if (prior.strength) {
                std::fill(counts + row.voted, counts + row.cells, -1.0);
                sum.unsolved += solve_gamma_row(cells, counts, tolerance, rounds_per_iteration, expected_log) ? 0 : 1;
            } else {
                const double whole = digamma(row_total(cells, counts, row.voted));
                for (std::size_t position = 0; position < row.voted; ++position) {
                    expected_log[position] = digamma(cells[position].theta + counts[position]) - whole;
                }
            }
            if (energy) {
                sum.energy += row_energy(cells, counts, expected_log, row.voted, prior.strength.has_value());
            }
            begin += row.cells;
        }
        cell = pair_cells_.data();
        for (const Ballot& ballot : ballots_) {
            for (std::size_t slot = 0; slot < ballot.slots; ++slot) {
                terms[ballot.first_term + slot] = static_cast<Scalar>(ballot.weight * scratch.expected_log[*cell++]);
            }
        }
        return sum;
    }

private:
    /// A row that needs more rounds goes on from there in the next iteration.
    static constexpr std::size_t rounds_per_iteration = 200;

    struct Row {
        std::uint32_t voted;  // The cells that votes can fill; they come first.
        std::uint32_t cells;
    };
    struct Pair {
        std::uint64_t key;  // True class, then answer.
        std::uint32_t position;
    };
    struct Lists {
        std::vector<Pair> pairs;
        std::vector<ClassId> answers;
        std::vector<ClassId> others;
    };

    void add_annotator(const DirichletRows<Scalar>& fit, std::span<const Ballot> ballots, const ClassId* labels,
                       Lists& lists) {
        lists.pairs.clear();
        auto position = static_cast<std::uint32_t>(pair_cells_.size());
        for (const Ballot& ballot : ballots) {
            look_ahead(ballot, *all_,
                       [&](const Ballot& later) { prefetch_run(labels + later.first_slot, later.slots); });
            for (const ClassId true_class : std::span(labels + ballot.first_slot, ballot.slots)) {
                lists.pairs.push_back({(std::uint64_t{index(true_class)} << 32U) | index(ballot.label), position++});
            }
        }
        pair_cells_.resize(position);
        std::ranges::sort(lists.pairs, {}, &Pair::key);
        for (auto pair = lists.pairs.begin(); pair != lists.pairs.end();) {
            const auto true_class = static_cast<ClassId>(pair->key >> 32U);
            lists.answers.clear();
            for (; pair != lists.pairs.end() && pair->key >> 32U == index(true_class); ++pair) {
                const auto answer = static_cast<ClassId>(static_cast<std::uint32_t>(pair->key));
                if (lists.answers.empty() || lists.answers.back() != answer) {
                    lists.answers.push_back(answer);
                }
                pair_cells_[pair->position] = static_cast<std::uint32_t>(cells_.size() + lists.answers.size() - 1);
            }
            const auto& quizzes = fit.quizzes.row(ballots[0].annotator, true_class);
            const std::size_t before = cells_.size();
            fit.prior.template append_row<Scalar>(true_class, lists.answers, quizzes, cells_, lists.others);
            rows_.push_back(
                {static_cast<std::uint32_t>(lists.answers.size()), static_cast<std::uint32_t>(cells_.size() - before)});
        }
        check_count("confusion cells", cells_.size());
    }

    static double row_total(std::span<const GammaCell<Scalar>> cells, const double* counts, std::size_t voted) {
        double total = 0;
        for (std::size_t position = 0; position < cells.size(); ++position) {
            total += cells[position].theta + (position < voted ? counts[position] : 0);
        }
        return total;
    }

    /// -KL(q(pi) || Dirichlet(theta)), and for VIBCC2 how far theta's log prior lies below its peak.
    static double row_energy(std::span<const GammaCell<Scalar>> cells, const double* counts, const double* expected_log,
                             std::size_t voted, bool gamma) {
        double energy = log_gamma(row_total(cells, counts, 0)) - log_gamma(row_total(cells, counts, voted));
        for (std::size_t position = 0; position < cells.size(); ++position) {
            const double theta = cells[position].theta;
            if (position < voted) {
                energy +=
                    log_gamma(theta + counts[position]) - log_gamma(theta) - counts[position] * expected_log[position];
            }
            if (gamma) {
                const double excess = theta * cells[position].beta / cells[position].alpha - 1;
                energy += cells[position].alpha * (std::log1p(excess) - excess);
            }
        }
        return energy;
    }

    std::span<const Ballot> ballots_;
    const Buffer<Ballot>* all_ = nullptr;
    std::vector<Row> rows_;
    std::vector<GammaCell<Scalar>> cells_;
    std::vector<std::uint32_t> pair_cells_;
};

}  // namespace crowdsage::detail
