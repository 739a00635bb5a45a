#pragma once

#include <crowdsage/inference/detail/lanes.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/pooled/taxa/statistics.hpp>
#include <crowdsage/inference/detail/pooled/vote.hpp>
#include <crowdsage/inference/detail/pooled/witnesses.hpp>
#include <crowdsage/inference/detail/shards/post.hpp>
#include <cstddef>

// What the two sweeps hand each other for one vote. The sweep over annotators writes its annotator's counts without it,
// and the sweep over items notes how it turned out.

namespace crowdsage::detail::pooled {

/// A block is a head of single numbers, and then planes that have a number for each candidate. It has only the counts
/// that the evidence can fill.
struct BlockFormat {
    enum Head : std::size_t {
        right,  // Of their untrained votes, as is the next.
        wrong,
        habit,  // The probability of one.
        by_habit,
        prompted,
        echoed,
        group_factor,
        first_note,  // The notes follow. With quizzes, then come the outcomes of trained votes and of quiz answers.
    };
    // Lanes that are loaded from a last plane reach into the next block. They must stop short of its notes, which
    // another thread may be writing.
    static_assert(first_note >= lane_count - 1);

    bool quizzed = false;
    bool related = false;  // Whether there is a taxonomy with groups.

    /// A vote's prediction, or the GroupRecord of one for a group.
    [[nodiscard]] constexpr std::size_t notes() const noexcept { return related ? 3 : 1; }
    /// The planes of one kind of answer: right, wrong, the cell, and with a taxonomy the siblings' right and wrong.
    [[nodiscard]] constexpr std::size_t planes_each() const noexcept { return related ? 5 : 3; }
    [[nodiscard]] constexpr std::size_t planes() const noexcept { return planes_each() * (quizzed ? 2 : 1); }
    /// The head is padded to a whole number of units of planes(). The padding is never written, so it must not follow
    /// the planes, where lanes would reach it.
    [[nodiscard]] constexpr std::size_t head_units() const noexcept { return related || quizzed ? 2 : 3; }
    [[nodiscard]] constexpr std::size_t head() const noexcept { return head_units() * planes(); }
    [[nodiscard]] constexpr std::size_t length(std::size_t slots) const noexcept { return head() + planes() * slots; }
    [[nodiscard]] constexpr bool head_fits() const noexcept {
        return first_note + notes() + (quizzed ? 4 : 0) <= head();
    }

    [[nodiscard]] BlockShape shape() const noexcept { return {head_units(), planes(), notes()}; }
};
static_assert(BlockFormat{false, false}.head_fits() && BlockFormat{false, true}.head_fits() &&
              BlockFormat{true, false}.head_fits() && BlockFormat{true, true}.head_fits());

/// A view of one block.
template <class Scalar>
class CountBlock {
    using Head = BlockFormat::Head;

public:
    CountBlock(const BlockFormat& format, Scalar* values, std::size_t slots) noexcept
        : format_(format), values_(values), slots_(slots) {}

    /// `factor` is GroupVoteCounts::factor.
    void set_head(const AnnotatorTotals& totals, const Origin& origin, double factor = 1) const noexcept {
        put(values_ + Head::right, 1, totals.votes.untrained);
        values_[Head::habit] = static_cast<Scalar>(1 - origin.looks);  // Near 0 it has more digits than near 1.
        values_[Head::by_habit] = static_cast<Scalar>(origin.by_habit);
        values_[Head::prompted] = static_cast<Scalar>(origin.echoes.prompted);
        values_[Head::echoed] = static_cast<Scalar>(origin.echoes.echoed);
        values_[Head::group_factor] = static_cast<Scalar>(factor);
        if (format_.quizzed) {
            put(quiz_head(), 1, totals.votes.trained);
            put(quiz_head() + 2, 1, totals.quizzes);
        }
    }
    void set_pair(std::size_t slot, const Row<>& row, const Cell<>& cell, const Row<>& siblings) const noexcept {
        const auto set = [&](Scalar* first, const Outcomes<>& own, double named, const Outcomes<>& of_siblings) {
            put(first, slots_, own);
            first[2 * slots_] = static_cast<Scalar>(named);
            if (format_.related) {
                put(first + 3 * slots_, slots_, of_siblings);
            }
        };
        set(vote_planes() + slot, row.votes, cell.votes, siblings.votes);
        if (format_.quizzed) {
            set(quiz_planes() + slot, row.quizzes, cell.quizzes, siblings.quizzes);
        }
    }

    [[nodiscard]] AnnotatorTotals totals() const noexcept {
        const auto at = [](const Scalar* first) { return Outcomes<>{first[0], first[1]}; };
        if (format_.quizzed) {
            return {{at(quiz_head()), at(values_ + Head::right)}, at(quiz_head() + 2)};
        }
        return {{{}, at(values_ + Head::right)}, {}};
    }
    [[nodiscard]] Origin origin(const Witness& witness) const noexcept {
        Origin result;
        result.looks = 1 - double{values_[Head::habit]};
        result.by_habit = values_[Head::by_habit];
        result.echoes = {values_[Head::prompted], values_[Head::echoed]};
        result.prompt = witness.prompt;
        result.repeats = witness.repeats;
        return result;
    }
    [[nodiscard]] Scalar group_factor() const noexcept { return values_[Head::group_factor]; }

    /// Sets the annotator's part of a pair's counts. load(plane) takes one candidate from a plane, or lanes of them.
    template <class Count, class Load>
    void read_pair(PairCounts<Count>& pair, const Load& load) const noexcept {
        const auto read = [&](const Scalar* first, Outcomes<Count>& own, Count& named, Outcomes<Count>& of_siblings) {
            own = {load(first), load(first + slots_)};
            named = load(first + 2 * slots_);
            if (format_.related) {
                of_siblings = {load(first + 3 * slots_), load(first + 4 * slots_)};
            }
        };
        read(vote_planes(), pair.row.votes, pair.cell.votes, pair.siblings.votes);
        if (format_.quizzed) {
            read(quiz_planes(), pair.row.quizzes, pair.cell.quizzes, pair.siblings.quizzes);
        }
    }

    [[nodiscard]] Scalar* notes() const noexcept { return values_ + Head::first_note; }
    /// As ScoredVote::predicted.
    [[nodiscard]] Scalar& predicted() const noexcept { return *notes(); }
    [[nodiscard]] GroupRecord<Scalar> outcome() const noexcept { return {notes()[0], notes()[1], notes()[2]}; }
    void set_outcome(const GroupRecord<float>& record) const noexcept {
        notes()[0] = record.votes;
        notes()[1] = record.right;
        notes()[2] = record.expected;
    }

private:
    static void put(Scalar* first, std::size_t stride, const Outcomes<>& outcomes) noexcept {
        first[0] = static_cast<Scalar>(outcomes.right);
        first[stride] = static_cast<Scalar>(outcomes.wrong);
    }

    [[nodiscard]] Scalar* quiz_head() const noexcept { return notes() + format_.notes(); }
    [[nodiscard]] Scalar* vote_planes() const noexcept { return values_ + format_.head(); }
    [[nodiscard]] Scalar* quiz_planes() const noexcept { return vote_planes() + format_.planes_each() * slots_; }

    BlockFormat format_;
    Scalar* values_;
    std::size_t slots_;
};

}  // namespace crowdsage::detail::pooled
