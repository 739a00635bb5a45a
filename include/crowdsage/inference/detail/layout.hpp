#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

// The flat index arrays that inference iterates over. A "slot" is an (item, candidate class) and lies in item order.
// A "pair" is a (vote, candidate class of its item) and lies in annotator order. A sweep over annotators reads slots
// and writes pairs; a sweep over items does the reverse. Each makes one jump in memory per vote.

namespace crowdsage::detail {

inline constexpr std::size_t item_grain = 512;

/// The position of a class among sorted candidates, or their number if it is not one.
[[nodiscard]] inline std::size_t slot_of(std::span<const ClassId> labels, ClassId label) noexcept {
    std::size_t slot = 0;
    if (labels.size() <= 32) {  // Counting has no branch to mispredict.
        for (const ClassId other : labels) {
            slot += other < label ? 1 : 0;
        }
    } else {
        slot = static_cast<std::size_t>(std::lower_bound(labels.begin(), labels.end(), label) - labels.begin());
    }
    return slot < labels.size() && labels[slot] == label ? slot : labels.size();
}

/// A vote as the sweep over annotators sees it.
struct Ballot {
    ClassId label;
    float weight;
    ItemId item;
    std::uint32_t vote;   // Its position in the VoteTable.
    std::uint32_t slot;   // Its item's first slot.
    std::uint32_t slots;  // Its item's number of candidates.
    std::uint32_t named;  // The position of its label among them, or their number.
    std::uint32_t block;  // Where its header and then its pairs start.
};

struct Layout {
    Sizes sizes;
    VoteTable table;
    CandidateRule rule;
    Groups<ClassId> candidates;         // By item.
    Groups<Ballot> ballots;             // By annotator, ordered by label and item.
    Buffer<std::uint32_t> blocks;       // By position in the VoteTable: Ballot::block.
    std::vector<std::uint32_t> shifts;  // Bounds of runs of annotators that have about equal work.
    std::size_t block_values = 0;       // The length of an array that holds all blocks.
    std::size_t most_slots = 0;         // The most candidates that an item has.

    /// Each vote's block holds `header` values and then one per candidate.
    template <class Scalar>
    Layout(const Evidence<Scalar>& evidence, const CandidateOptions& options, std::size_t header,
           const Parallel& parallel)
        : sizes(checked_sizes(evidence, options)),
          table(evidence, parallel),
          rule(make_candidate_rule(evidence, table, options, parallel)) {
        candidates = build_groups<ClassId>(
            sizes.items, item_grain, parallel,
            [&, scratch = std::vector<Tally>()](std::size_t item, std::vector<ClassId>& labels) mutable {
                const auto id = static_cast<ItemId>(item);
                rule.select(evidence.priors()[id], votes()[item], evidence.known(id).value_or(no_class), labels,
                            scratch);
            });
        for (std::size_t item = 0; item < sizes.items; ++item) {
            block_values += votes()[item].size() * (header + candidates[item].size());
            most_slots = std::max(most_slots, candidates[item].size());
        }
        check_count("pairs of a vote and a candidate class", block_values);
        ballots = group_by<Ballot>(sizes.annotators, sizes.items, parallel, [&](std::size_t item, const auto& emit) {
            const std::uint32_t slot = candidates.offsets[item];
            for (std::uint32_t position = votes().offsets[item]; position < votes().offsets[item + 1]; ++position) {
                const Vote& vote = votes().values[position];
                emit(index(vote.annotator),
                     Ballot{vote.label, vote.weight, static_cast<ItemId>(item), position, slot,
                            candidates.offsets[item + 1] - slot,
                            static_cast<std::uint32_t>(slot_of(candidates[item], vote.label)), 0});
            }
        });
        place_blocks(static_cast<std::uint32_t>(header), parallel);
    }

    [[nodiscard]] const Groups<Vote>& votes() const noexcept { return table.groups({}); }
    [[nodiscard]] std::size_t shift_count() const noexcept { return shifts.size() - 1; }
    [[nodiscard]] std::span<const ClassId> labels(const Ballot& ballot) const noexcept {
        return {candidates.values.data() + ballot.slot, ballot.slots};
    }

    /// Asks for the block of a vote that the sweep over items will soon reach.
    template <class Value>
    void prefetch_block(const Buffer<Value>& values, std::size_t position) const noexcept {
        const std::size_t block = blocks[std::min(position + 16, blocks.size() - 1)];
        prefetch(values.data() + block);
        prefetch(values.data() + std::min(block + 64 / sizeof(Value) - 4, values.size()));
    }

    /// The ballot whose item the sweep over annotators should ask for when it is at this one.
    [[nodiscard]] const Ballot& ahead(const Ballot& ballot) const noexcept {
        return *(&ballot + std::min<std::ptrdiff_t>(12, &ballots.values.back() - &ballot));
    }

private:
    template <class Scalar>
    static Sizes checked_sizes(const Evidence<Scalar>& evidence, const CandidateOptions& options) {
        if (evidence.classes() <= options.all_up_to) {
            check_count("pairs of an item and a candidate class", evidence.items() * evidence.classes());
        }
        return evidence.sizes();
    }

    void place_blocks(std::uint32_t header, const Parallel& parallel) {
        constexpr std::uint32_t values_per_shift = 8192;
        std::vector<std::uint32_t> starts{0};
        shifts = {0};
        std::uint32_t next = 0;
        for (std::uint32_t annotator = 0; annotator < sizes.annotators; ++annotator) {
            for (const Ballot& ballot : ballots[annotator]) {
                next += header + ballot.slots;
            }
            if (next - starts.back() >= values_per_shift || annotator + 1 == sizes.annotators) {
                shifts.push_back(annotator + 1);
                starts.push_back(next);
            }
        }
        blocks.resize(table.size());
        parallel.for_blocks(shift_count(), [&](std::size_t shift, std::size_t /*worker*/) {
            std::uint32_t block = starts[shift];
            for (std::size_t annotator = shifts[shift]; annotator < shifts[shift + 1]; ++annotator) {
                std::ranges::sort(ballots[annotator], [](const Ballot& a, const Ballot& b) {
                    return std::tie(a.label, a.vote) < std::tie(b.label, b.vote);
                });
                for (Ballot& ballot : ballots[annotator]) {
                    blocks[ballot.vote] = ballot.block = block;
                    block += header + ballot.slots;
                }
            }
        });
    }
};

/// The sum of the weights of votes or ballots.
template <class Votes>
[[nodiscard]] double total_weight(const Votes& votes) noexcept {
    double sum = 0;
    for (const auto& vote : votes) {
        sum += vote.weight;
    }
    return sum;
}

/// Calls visit(run) for each run of ballots with the same label.
template <class Visit>
void for_label_runs(std::span<const Ballot> ballots, const Visit& visit) {
    for (std::size_t begin = 0, end = 0; begin < ballots.size(); begin = end) {
        while (end < ballots.size() && ballots[end].label == ballots[begin].label) {
            ++end;
        }
        visit(ballots.subspan(begin, end - begin));
    }
}

/// Calls visit(slot, probability) for each candidate, in order.
template <class Scalar, class Visit>
void for_candidates(const DistributionView<Scalar>& prior, std::span<const ClassId> labels, const Visit& visit) {
    auto next = prior.listed().begin();
    const auto end = prior.listed().end();
    const Scalar unlisted = prior.rest_each();
    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
        while (next != end && next->label < labels[slot]) {
            ++next;
        }
        visit(slot, next != end && next->label == labels[slot] ? next->probability : unlisted);
    }
}

/// Adds up each candidate's votes in `tally`, which has room for one more, and returns the weight of all votes.
inline double tally_slots(std::span<const Vote> votes, std::span<const ClassId> labels, double* tally) {
    std::fill_n(tally, labels.size() + 1, 0);
    double total = 0;
    for (const Vote& vote : votes) {
        tally[slot_of(labels, vote.label)] += vote.weight;
        total += vote.weight;
    }
    return total;
}

/// Where iterations start, from the item's own evidence alone: its known label, or its vote shares, or the classifier
/// with each vote multiplying the odds of its class by a fixed factor. `tally` receives each candidate's votes.
template <class Scalar>
void first_guess(const DistributionView<Scalar>& prior, double classifier_floor, std::span<const Vote> votes,
                 ClassId known, std::span<const ClassId> labels, std::vector<double>& tally, Scalar* guess) {
    tally.resize(labels.size() + 1);
    const double total = tally_slots(votes, labels, tally.data());
    tally.pop_back();
    if (known != no_class || prior.listed().empty()) {
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            guess[slot] = static_cast<Scalar>(known != no_class ? static_cast<double>(labels[slot] == known)
                                                                : tally[slot] / std::max(total, 1.0));
        }
        return;
    }
    // The odds that a vote is worth when it is right two times in three and wrong among at most ten look-alikes.
    // With very few classes that is so little that the guess would only repeat the classifier.
    const auto classes = static_cast<double>(prior.classes());
    const double odds = std::clamp(2 * (classes - 1), 8.0, 20.0);
    const double floor = classifier_floor / classes;
    double outside = 1;
    for_candidates(prior, labels, [&](std::size_t slot, double probability) {
        probability = probability * (1 - classifier_floor) + floor;
        outside -= probability;
        guess[slot] = static_cast<Scalar>(probability);
    });
    double unvoted = 1;
    if (total <= 4 && total == static_cast<double>(votes.size())) {
        for (const Vote& vote : votes) {
            if (const std::size_t slot = slot_of(labels, vote.label); slot < labels.size()) {
                guess[slot] *= static_cast<Scalar>(odds);
            }
        }
    } else {
        const double most = std::ranges::max(tally);  // All are measured against it, so that nothing overflows.
        unvoted = std::pow(odds, -most);
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            const double factor = tally[slot] == 0 ? unvoted : std::pow(odds, tally[slot] - most);
            guess[slot] = static_cast<Scalar>(factor < 1e-20 ? 0 : guess[slot] * factor);
        }
    }
    const double sum = std::accumulate(guess, guess + labels.size(), std::abs(outside) * unvoted);
    std::for_each(guess, guess + labels.size(),
                  [scale = static_cast<Scalar>(1 / sum)](Scalar& value) { value *= scale; });
}

/// Turns log weights into probabilities and returns the log of their sum. At least one must be finite.
inline double softmax(std::span<double> values) {
    const double largest = *std::max_element(values.begin(), values.end());
    double sum = 0;
    for (double& value : values) {
        value = std::exp(value - largest);
        sum += value;
    }
    std::ranges::for_each(values, [scale = 1 / sum](double& value) { value *= scale; });
    return largest + std::log(sum);
}

/// Builds posteriors over the candidates. write(item, entries) fills the probabilities of an item's entries and
/// returns its remaining mass; it is copied for each range of items, so it may carry scratch space.
template <class Scalar, class Write>
DistributionTable<Scalar> make_posterior(std::size_t classes, const Groups<ClassId>& candidates,
                                         const Parallel& parallel, const Write& write) {
    std::vector<Extent<Scalar>> rows(candidates.groups());
    Buffer<ClassProbability<Scalar>> entries(candidates.values.size());
    parallel.for_ranges(rows.size(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Write own = write;
        for (std::size_t item = begin; item < end; ++item) {
            const std::span row(entries.data() + candidates.offsets[item], candidates[item].size());
            for (std::size_t slot = 0; slot < row.size(); ++slot) {
                row[slot].label = candidates[item][slot];
            }
            rows[item] = {candidates.offsets[item], static_cast<std::uint32_t>(row.size()),
                          static_cast<Scalar>(own(item, row))};
        }
    });
    return {Unchecked{}, classes, std::move(rows), std::move(entries)};
}

}  // namespace crowdsage::detail
