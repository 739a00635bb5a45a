#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/counts/counts.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <cstddef>
#include <span>

// The counts without one item. The formulas read no others.
namespace crowdsage::detail::pooled {

/// What the other items say of an item's candidates. Lumps get 0. Reusing the object saves its allocations.
class OtherItems {
public:
    /// One annotator's counts on the other items.
    class Annotator {
    public:
        Totals totals;

        Annotator(const OtherItems& others, AnnotatorId id)
            : totals(others.counts_->of(id).totals),
              others_(others),
              counts_(others.counts_->of(id)),
              own_(std::ranges::equal_range(others.own_.votes, id, {}, &VoteRecord::annotator)) {
            for (const VoteRecord& vote : own_) {
                totals.add(others.own_.facts, vote, -1);
            }
        }

        /// The annotator's votes for a class.
        [[nodiscard]] double named(ClassId label) const noexcept {
            const auto own = std::ranges::find(own_, Taxon(label), &VoteRecord::taxon);
            return counts_.named[label] - (own != own_.end() ? coarse(own->weight) : 0);
        }

        /// The annotator's right and wrong answers to a candidate.
        [[nodiscard]] Outcomes<float> answers(std::size_t slot) const noexcept {
            Outcomes<float> found = counts_.answers[others_.labels_[slot]];
            for (const VoteRecord& vote : own_) {
                found += Outcomes<float>::of(vote.taxon.label() == others_.labels_[slot], -own(vote, slot));
            }
            return found;
        }

        /// Fills in the annotator's answers to each candidate, and in `same` the wrong ones that named `answer`.
        void answers(ClassId answer, BySlot& right, BySlot& wrong, BySlot& same) const {
            others_.clear(right, wrong, same);
            const auto vote = std::ranges::find(own_, Taxon(answer), &VoteRecord::taxon);
            for (std::size_t slot = 0; slot < others_.labels_.size() && !counts_.answers.empty(); ++slot) {
                const Outcomes<float> found = answers(slot);
                right(slot) = found.right;
                wrong(slot) = found.wrong;
                if (const ClassId truth = others_.labels_[slot]; found.wrong > 0 && answer != truth) {
                    same(slot) = counts_.mistakes[{truth, answer}] - (vote != own_.end() ? own(*vote, slot) : 0);
                }
            }
        }

    private:
        [[nodiscard]] float own(const VoteRecord& vote, std::size_t slot) const noexcept {
            const ItemFacts& item = others_.own_.facts;
            return item.cross_checked ? narrow(own_answers(item, vote, others_.own_share(slot))) : 0;
        }

        const OtherItems& others_;
        const AnnotatorCounts& counts_;
        std::span<const VoteRecord> own_;
    };

    /// `own` is what the counts hold of the item, and `labels` its candidates now. Borrows all three.
    void leave_out(const Counts& counts, const Contribution& own, std::span<const ClassId> labels, std::size_t blocks) {
        counts_ = &counts;
        own_ = own;
        labels_ = labels;
        blocks_ = blocks;
    }

    /// The counts with the item, for the few totals in which it makes no difference.
    [[nodiscard]] const Counts& counts() const noexcept { return *counts_; }

    /// Puts in the items of each candidate.
    void items(BySlot& items) const noexcept {
        for (std::size_t slot = 0; slot < labels_.size(); ++slot) {
            items(slot) = narrow(counts_->crowd.of(labels_[slot]).items - fine(own_share(slot).guess));
        }
    }

    /// The crowd's answers to each candidate.
    void answers(BySlot& right, BySlot& wrong) const {
        clear(right, wrong);
        answers_.read(own_);
        for (std::size_t slot = 0; slot < labels_.size(); ++slot) {
            const Outcomes<> found =
                counts_->crowd.of(labels_[slot]).answers.without(answers_.outcomes(own_slot(slot)));
            right(slot) = narrow(found.right);
            wrong(slot) = narrow(found.wrong);
        }
    }

    /// After answers(): how often the crowd has taken each candidate for the one in this slot.
    void mix_ups(std::size_t answer, BySlot& mix_ups) const {
        clear(mix_ups);
        const auto& row = counts_->crowd.row(labels_[answer]);
        for (std::size_t slot = 0; slot < labels_.size(); ++slot) {
            mix_ups(slot) = narrow(row[labels_[slot]] - answers_(own_slot(slot), own_slot(answer)));
        }
    }

    /// Returns the cross-checked items on which the classifier has this best class, and what they turned out to be.
    double same_best(ClassId best, BySlot& found, BySlot& expected) const {
        clear(found, expected);
        const bool among = own_.facts.cross_checked && best == own_.facts.best;
        const auto& row = counts_->classifier.row(best);
        for (std::size_t slot = 0; slot < labels_.size(); ++slot) {
            ClassifierTally sum = row[labels_[slot]];
            sum += among ? classifier_term(own_share(slot), -1) : ClassifierTally{};
            found(slot) = narrow(sum.found);
            expected(slot) = narrow(sum.expected);
        }
        return counts_->classifier.of(best).led - (among ? 1 : 0);
    }

private:
    void clear(auto&... rows) const { (rows.fill(blocks_), ...); }

    /// A candidate's slot among the candidates that the counts hold.
    [[nodiscard]] std::size_t own_slot(std::size_t slot) const noexcept {
        return slot < own_.labels.size() && own_.labels[slot] == labels_[slot] ? slot
                                                                               : slot_of(own_.labels, labels_[slot]);
    }

    [[nodiscard]] Share own_share(std::size_t slot) const noexcept {
        return own_slot(slot) < own_.shares.size() ? own_.shares[own_slot(slot)] : Share{};
    }

    const Counts* counts_ = nullptr;
    Contribution own_;
    std::span<const ClassId> labels_;
    std::size_t blocks_ = 0;
    mutable CrowdAnswers answers_;
};

}  // namespace crowdsage::detail::pooled
