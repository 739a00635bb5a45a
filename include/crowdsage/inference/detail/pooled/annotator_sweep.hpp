#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/annotator_counter.hpp>
#include <crowdsage/inference/detail/pooled/count_block.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/vote_ballot.hpp>
#include <crowdsage/inference/detail/pooled/witness_judge.hpp>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

// The first half of an iteration: from the items' beliefs to each annotator's counts without each of their votes.

namespace crowdsage::detail::pooled {

/// What one round's ballots point into: the fit's own arrays, or copies from the shards.
template <class Scalar>
struct Desk {
    const Buffer<VoteBallot<Scalar>>* ballots;
    const Share<Scalar>* shares;
    Scalar* blocks;
    /// Whether a sweep over items has left its notes in the blocks yet. Until then the witnesses stay as they are.
    bool predicted;
};

/// An annotator's ballots for classes, which come before those for groups.
template <class Scalar>
[[nodiscard]] std::span<VoteBallot<Scalar>> for_classes(std::span<VoteBallot<Scalar>> ballots) noexcept {
    while (!ballots.empty() && ballots.back().label == no_class) {
        ballots = ballots.first(ballots.size() - 1);
    }
    return ballots;
}

/// One worker's sweep, an annotator at a time.
template <class Scalar>
class AnnotatorSweep {
    using Entry = VoteBallot<Scalar>;

public:
    /// The blocks of the sample's votes, which are kept apart from the iteration's.
    Letters<Entry, Scalar> sampled;

    AnnotatorSweep(Model& model, const BlockFormat& format) : model_(model), format_(format) {}

    /// It must last while it is used.
    void sit_at(const Desk<Scalar>& desk) noexcept { desk_ = &desk; }

    /// Brings the annotator's witnesses and Shortcuts up to date.
    void judge(std::span<Entry> ballots) {
        judge_witnesses(
            for_classes(ballots), desk_->predicted, [this](const Entry& ballot) { return block(ballot).predicted(); },
            model_.parameters, model_.shortcuts[index(ballots[0].annotator)]);
    }

    /// Does that, adds up their votes' contributions, and then writes each vote's block with the statistics less its
    /// own. With `for_sample` it writes only those of `sampled`. Returns the outcomes of their votes.
    VoteOutcomes count(std::span<Entry> all, bool for_sample) {
        judge(all);
        for_sample_ = for_sample;
        counter_.start(model_.quizzes[index(all[0].annotator)], model_.crowd.classes.size());
        if (std::ranges::none_of(all, [this](const Entry& ballot) { return wanted(ballot); })) {
            for (const Entry& ballot : for_classes(all)) {
                counter_.totals += counter_.part_of_totals(read(ballot));
            }
            return counter_.totals.votes;
        }
        shortcuts_ = model_.shortcuts[index(all[0].annotator)];
        habit_odds_ = shortcuts_.habit_odds();
        ballots_ = for_classes(all);
        add_up();
        for_label_runs(ballots_, [this](std::span<const Entry> run) { leave_out_each(run); });
        leave_out_group_votes(all.subspan(ballots_.size()));
        return counter_.totals.votes;
    }

private:
    /// The shares of this many votes are still in the cache when an annotator's votes are read again.
    static constexpr std::size_t cached_ballots = 1500;

    [[nodiscard]] bool wanted(const Entry& ballot) const noexcept { return !for_sample_ || ballot.sampled; }

    [[nodiscard]] CountBlock<Scalar> block(const Entry& ballot) const noexcept {
        return {format_, desk_->blocks + ballot.block * format_.planes(), ballot.slots};
    }
    [[nodiscard]] CountBlock<Scalar> block_to_write(const Entry& ballot) {
        if (!for_sample_) {
            return block(ballot);
        }
        Buffer<Scalar>& values = sampled.entries.values;
        const std::size_t first = values.size();
        values.resize(first + format_.length(ballot.slots), 0);
        sampled.entries.close();
        sampled.heads.push_back(ballot);
        return {format_, &values[first], ballot.slots};
    }

    [[nodiscard]] std::span<const Share<Scalar>> shares(const Entry& ballot) const noexcept {
        return {desk_->shares + ballot.first_slot, ballot.slots};
    }
    void prefetch_after(const Entry& ballot) const noexcept {
        look_ahead(ballot, *desk_->ballots,
                   [this](const Entry& later) { prefetch_run(shares(later).data(), later.slots); });
    }

    /// For a walk over the ballots.
    [[nodiscard]] VoteContribution<Scalar> read(const Entry& ballot) const noexcept {
        prefetch_after(ballot);
        const double weight = ballot.counts() ? ballot.weight * (1 - double{ballot.witness.echo}) : 0;
        return {ballot.label, weight, shares(ballot), slot_among(shares(ballot), ballot.label)};
    }
    /// After add_up().
    [[nodiscard]] const VoteContribution<Scalar>& contribution(const Entry& ballot) const noexcept {
        return contributions_[static_cast<std::size_t>(&ballot - ballots_.data())];
    }

    void add_up() {
        contributions_.clear();
        hesitant_.clear();
        for (const Entry& ballot : ballots_) {
            contributions_.push_back(read(ballot));
            counter_ += contributions_.back();
            if (ballot.weight < 1) {
                hesitant_.push_back(&ballot);
            }
        }
        counter_.sum_by_parent(model_.taxonomy);
        std::ranges::sort(hesitant_, {}, place_of);
    }

    /// Takes all the annotator's votes for one label.
    void leave_out_each(std::span<const Entry> run) {
        if (for_sample_ && std::ranges::none_of(run, [](const Entry& ballot) { return ballot.sampled; })) {
            return;
        }
        // The only vote for its label would be added to the cells just to be taken out again.
        const bool in_cells = run.size() > 1;
        counter_.start_label(run[0].label);
        for (const Entry& ballot : run) {
            if (ballots_.size() > cached_ballots) {
                prefetch_after(ballot);
            }
            if (in_cells) {
                counter_.add_to_cells(contribution(ballot));
            }
        }
        for (const Entry& ballot : run) {
            if (wanted(ballot)) {
                leave_out(ballot, in_cells);
            }
        }
    }

    void leave_out(const Entry& ballot, bool in_cells) {
        const VoteContribution<Scalar> own = contribution(ballot);
        AnnotatorTotals totals = counter_.totals.without(counter_.part_of_totals(own));
        find_other_parts(ballot);
        for (const auto& part : other_parts_) {
            totals = totals.without(counter_.part_of_totals(part));
        }
        if (format_.related) {
            count_own_parents(own);
        }
        const CountBlock<Scalar> out = block_to_write(ballot);
        const Witness& witness = ballot.witness;
        out.set_head(totals, {witness, habit_odds_ / witness.ratio, ballot.by_habit,
                              shortcuts_.echoes(witness.prompt).without(echoes_of(witness, ballot.counts()))});
        const bool any_cells = !counter_.cells.empty();
        for (std::size_t slot = 0; slot < own.shares.size(); ++slot) {
            const Share<Scalar>& share = own.shares[slot];
            Row<> row = counter_.rows[share.label].without(own.row(share, slot == own.named));
            for (const auto& part : other_parts_) {
                row = row.without(part.row(share, slot == part.named));
            }
            out.set_pair(slot, row,
                         any_cells ? counter_.cells[share.label].without(in_cells ? own.cell(share) : 0) : Cell<>{},
                         format_.related ? siblings_without(share.label, row) : Row<>{});
        }
    }

    [[nodiscard]] static std::pair<std::uint16_t, std::uint32_t> place_of(const Entry* ballot) noexcept {
        return {ballot->home, ballot->vote};
    }

    /// A hesitant vote has a ballot for each class that it names. They must not confirm each other.
    void find_other_parts(const Entry& ballot) {
        other_parts_.clear();
        if (ballot.weight == 1) {
            return;
        }
        auto part = std::ranges::lower_bound(hesitant_, place_of(&ballot), {}, place_of);
        while (!(*part)->first_part) {
            --part;
        }
        for (const auto first = part; part != hesitant_.end() && (part == first || !(*part)->first_part); ++part) {
            if (*part != &ballot) {
                other_parts_.push_back(contribution(**part));
                other_parts_.back().weight = ballot.counts() ? (*part)->weight : 0;
            }
        }
    }

    /// Sets own_by_parent_ to what a vote and its other parts add to AnnotatorCounter::by_parent.
    void count_own_parents(const VoteContribution<Scalar>& own) {
        own_by_parent_.reset(model_.taxonomy.groups());
        for (std::size_t slot = 0; slot < own.shares.size(); ++slot) {
            if (const GroupId parent = model_.taxonomy.parent(own.shares[slot].label); parent != no_group) {
                Outcomes<>& sum = own_by_parent_.use(parent);
                sum += own.row(own.shares[slot], slot == own.named);
                for (const auto& part : other_parts_) {
                    sum += part.row(own.shares[slot], slot == part.named);
                }
            }
        }
    }

    /// AnnotatorCounter::siblings without the vote, given the class's own row without it.
    [[nodiscard]] Row<> siblings_without(ClassId label, const Row<>& row) const {
        const GroupId parent = model_.taxonomy.parent(label);
        return parent != no_group ? counter_.by_parent[parent].without(own_by_parent_[parent]).without(row) : Row<>{};
    }

    /// Votes for groups add only to a record of their own.
    void leave_out_group_votes(std::span<const Entry> ballots) {
        const auto outcome = [this](const Entry& ballot) {
            return desk_->predicted ? block(ballot).outcome() : GroupRecord<Scalar>{};
        };
        GroupRecord<> record;
        for (const Entry& ballot : ballots) {
            record += outcome(ballot);
        }
        for (const Entry& ballot : ballots) {
            prefetch_after(ballot);
            if (wanted(ballot)) {
                const CountBlock<Scalar> out = block_to_write(ballot);
                out.set_head(counter_.totals,
                             {ballot.witness, habit_odds_, 0, shortcuts_.echoes(ballot.witness.prompt)},
                             record.without(outcome(ballot)).factor(model_.groups.record));
                for (std::size_t slot = 0; slot < ballot.slots; ++slot) {
                    const ClassId label = shares(ballot)[slot].label;
                    out.set_pair(slot, counter_.rows[label], {}, counter_.siblings(label));
                }
            }
        }
    }

    Model& model_;
    BlockFormat format_;
    const Desk<Scalar>* desk_ = nullptr;
    bool for_sample_ = false;

    // Of the annotator at hand.
    std::span<const Entry> ballots_;                       // For classes.
    std::vector<VoteContribution<Scalar>> contributions_;  // In their order.
    std::vector<const Entry*> hesitant_;                   // In item order.
    Shortcuts shortcuts_;
    double habit_odds_ = 0;
    AnnotatorCounter counter_;

    // Of the vote at hand.
    std::vector<VoteContribution<Scalar>> other_parts_;
    ClassTable<Outcomes<>, GroupId> own_by_parent_;
};

}  // namespace crowdsage::detail::pooled
