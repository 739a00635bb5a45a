#pragma once

#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>
#include <span>
#include <vector>

// What one item adds to the statistics. Counting adds these very values and leaving an item out subtracts them, in the
// sweeps, in the fit of the parameters and in a fitted model alike, so the two cannot drift apart.

namespace crowdsage::detail::pooled {

/// What an item has besides its votes.
struct ItemFacts {
    ClassId known = no_class;
    ClassId classifier_top = no_class;  // no_class if it has no classifier.
    bool calibrated = false;            // As Evidence::calibrated().

    template <class Scalar>
    [[nodiscard]] static ItemFacts of(const DistributionView<Scalar>& prior, ClassId known, bool calibrated) {
        return prior.listed().empty() ? ItemFacts{known} : ItemFacts{known, prior.top().label, calibrated};
    }

    [[nodiscard]] bool classified() const noexcept { return classifier_top != no_class; }
    /// Whether its scores are those of the classifier that the model calibrates and checks.
    [[nodiscard]] bool raw() const noexcept { return classified() && !calibrated; }

    /// Whether it contributes at all.
    [[nodiscard]] bool informed(std::span<const Vote> votes) const noexcept {
        return known != no_class || !votes.empty();
    }

    /// The classifier's best class if the classifier is checked on this item, and otherwise no_class.
    [[nodiscard]] ClassId checked_top(std::span<const Vote> votes) const noexcept {
        return raw() && informed(votes) ? classifier_top : no_class;
    }

    /// Whether something can contradict its votes for groups, if it has any.
    [[nodiscard]] bool checks_groups(std::span<const Vote> votes, std::size_t group_votes,
                                     GroupId known_group) const noexcept {
        return group_votes > 1 || (group_votes == 1 && (informed(votes) || classified() || known_group != no_group));
    }

    /// Whether the votes say anything about their voters. One that nothing can contradict would always seem right.
    [[nodiscard]] bool checks(std::span<const Vote> votes) const noexcept {
        return !votes.empty() &&
               (known != no_class || classified() || votes.front().annotator != votes.back().annotator);
    }
};

/// How much of an item counts as one of its candidates, by three measures. It has no initialisers, so that the threads
/// that fill a large array of them are the first to touch it.
template <class Real>
struct Share {
    ClassId label;
    Real belief;    // By all the evidence.
    Real guess;     // By the item's own evidence: the first guess.
    Real tempered;  // By the tempered classifier; 0 without one.

    /// To the class's items.
    [[nodiscard]] ClassItems<Real> items(const ItemFacts& facts) const noexcept {
        return facts.raw() ? ClassItems<Real>{belief, belief, tempered} : ClassItems<Real>{.all = belief};
    }
};

template <class To, class From>
[[nodiscard]] Share<To> convert(const Share<From>& share) noexcept {
    return {share.label, static_cast<To>(share.belief), static_cast<To>(share.guess), static_cast<To>(share.tempered)};
}

/// What one vote adds.
template <class Real>
struct VoteContribution {
    ClassId label;
    double weight;                        // 0 if nothing can contradict the vote. To its annotator, less its echo.
    std::span<const Share<Real>> shares;  // Of its item.
    std::size_t named;                    // The slot of its label.

    /// To the crowd's mix-ups of a candidate with the vote's label.
    [[nodiscard]] double mix_ups(const Share<Real>& share) const noexcept { return weight * share.guess; }

    /// To its annotator's cell for a candidate and the vote's label.
    [[nodiscard]] double cell(const Share<Real>& share) const noexcept { return weight * share.belief; }

    /// To its annotator's row for a candidate, which is or is not the one that it names.
    [[nodiscard]] Outcomes<> row(const Share<Real>& share, bool is_named) const noexcept {
        return Outcomes<>::of(is_named, cell(share));
    }

    /// To its annotator's rows for the other classes that have the same parent as this one.
    [[nodiscard]] Outcomes<> siblings(ClassId true_class, const Taxonomy& taxonomy) const {
        const GroupId parent = taxonomy.parent(true_class);
        Outcomes<> sum;
        for (std::size_t slot = 0; slot < shares.size(); ++slot) {
            if (shares[slot].label != true_class && taxonomy.parent(shares[slot].label) == parent) {
                sum += row(shares[slot], slot == named);
            }
        }
        return sum;
    }

    /// To its annotator's totals, where the lump counts as untrained. trained(class) says whether they have had a class
    /// in quizzes, and is asked only if they have had any.
    template <class Trained>
    [[nodiscard]] VoteOutcomes totals(bool quizzed, const Trained& trained) const noexcept {
        const double right = named < shares.size() ? cell(shares[named]) : 0;
        const Outcomes<> all{right, positive(weight - right)};
        if (!quizzed) {
            return {{}, all};
        }
        double on_trained = 0;
        for (const Share<Real>& share : shares) {
            on_trained += static_cast<int>(trained(share.label)) * cell(share);  // A product has no branch to miss.
        }
        const double trained_right = static_cast<int>(trained(label)) * right;
        const Outcomes<> part{trained_right, on_trained - trained_right};
        return {part, all.without(part)};
    }
};

/// What an item adds to the crowd's answers to a candidate that has this first guess, and this weight of all its votes.
template <class Real>
[[nodiscard]] Outcomes<Real> answers_to(const Real& guess, const Real& named, const Real& all) noexcept {
    return {guess * named, guess * (all - named)};
}

/// What a whole item adds. One that is not informed has no shares, and adds nothing. It borrows its lists.
template <class Real>
class Contribution {
public:
    Contribution() = default;
    /// The votes are in VoteTable's order, and the shares in rising order of label.
    Contribution(const ItemFacts& facts, std::span<const Vote> votes, std::span<const Share<Real>> shares)
        : facts_(facts), votes_(votes), shares_(shares), weight_(total_weight(votes)), checked_(facts.checks(votes)) {
        constexpr std::size_t few_votes = 8;  // So few are faster to read again than to sort.
        if (votes.size() > few_votes) {
            tally_votes(votes, tallies_);
        }
        for (const Vote& vote : votes) {
            squares_ += vote.weight * (votes.size() > 1 ? named(vote.label) : vote.weight);
        }
    }

    [[nodiscard]] const ItemFacts& facts() const noexcept { return facts_; }
    [[nodiscard]] std::span<const Vote> votes() const noexcept { return votes_; }

    /// To the number of informed items.
    [[nodiscard]] double informed() const noexcept { return facts_.informed(votes_) ? 1 : 0; }

    /// The share of any class; all 0 unless it is a candidate.
    [[nodiscard]] Share<Real> share(ClassId label) const noexcept {
        const Share<Real>* found = find_label(shares_, label);
        Share<Real> result = found != nullptr ? *found : Share<Real>{};
        result.label = label;
        return result;
    }

    /// To the votes that name a class.
    [[nodiscard]] double named(ClassId label) const noexcept {
        if (!tallies_.empty()) {
            const ClassTally* tally = find_label(tallies_, label);
            return tally != nullptr ? tally->weight : 0;
        }
        double sum = 0;
        for (const Vote& vote : votes_) {
            sum += vote.label == label ? vote.weight : 0;
        }
        return sum;
    }

    /// To the verdicts for a class: the known label, or else the squares of the votes' shares, scaled to sum to 1.
    /// Squaring keeps the odd stray vote from adding up to a class that does not exist.
    [[nodiscard]] double verdict(ClassId label) const noexcept {
        if (facts_.known != no_class) {
            return label == facts_.known ? 1 : 0;
        }
        const double weight = named(label);
        return weight > 0 ? weight * weight / squares_ : 0;
    }

    /// Calls visit(label, weight) with parts that add up to those.
    template <class Visit>
    void for_verdicts(const Visit& visit) const {
        if (facts_.known != no_class) {
            visit(facts_.known, 1.0);
            return;
        }
        for (const Vote& vote : votes_) {
            visit(vote.label, vote.weight * named(vote.label) / squares_);
        }
    }

    /// To the crowd's answers to a candidate.
    [[nodiscard]] Outcomes<> answers(const Share<Real>& share) const noexcept {
        return answers_to<double>(checked_ ? share.guess : 0, named(share.label), weight_);
    }

    /// To all the statistics of a class.
    [[nodiscard]] ClassStatistics of_class(ClassId label, const CrowdTotals& totals) const noexcept {
        const Share<Real> own = share(label);
        return {named(label), ClassAnswers<>::of(answers(own), totals.first_accuracy),
                convert<double>(own.items(facts_))};
    }

    /// The part of a vote with this label and weight.
    [[nodiscard]] VoteContribution<Real> of_vote(ClassId label, double weight) const noexcept {
        const Share<Real>* found = find_label(shares_, label);
        return {label, checked_ ? weight : 0, shares_,
                found != nullptr ? static_cast<std::size_t>(found - shares_.data()) : shares_.size()};
    }

private:
    ItemFacts facts_;
    std::span<const Vote> votes_;
    std::span<const Share<Real>> shares_;
    std::vector<ClassTally> tallies_;
    double weight_ = 0;
    double squares_ = 0;  // Of the weight for each label.
    bool checked_ = false;
};

}  // namespace crowdsage::detail::pooled
