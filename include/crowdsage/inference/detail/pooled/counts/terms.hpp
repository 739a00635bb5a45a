#pragma once

#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/inference/detail/pooled/model/constants.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <vector>

// The terms that an item adds to the counts. Counting adds them and scoring the item takes them out again, so nothing
// confirms itself. Each is a multiple of a power of 2, which makes sums exact: they do not depend on the order of the
// items, on threads or on shards.
namespace crowdsage::detail::pooled {

/// Rounds a term to the nearest multiple of 1 / Steps. Beside so large a number, a double has no finer digits.
template <int Steps>
[[nodiscard]] double rounded(double term) noexcept {
    constexpr double large = 0x1.8p52 / Steps;
    return (term + large) - large;
}
/// Rounds a term of a total.
[[nodiscard]] inline double fine(double term) noexcept {
    return rounded<65536>(term);
}
/// Rounds a term of a sparse table. An item's unlikely classes round to 0 and take no room, and a float holds a sum
/// exactly up to half a million.
[[nodiscard]] inline double coarse(double term) noexcept {
    return rounded<32>(term);
}

/// How much a vote says of its annotator.
[[nodiscard]] inline double skill_weight(const ItemFacts& item, const VoteRecord& vote) noexcept {
    return !vote.exposed ? double{vote.weight} * item.weight : 0;
}

/// What a vote adds to its annotator's right and wrong answers.
[[nodiscard]] inline Outcomes<> vote_outcome(const ItemFacts& item, const VoteRecord& vote) noexcept {
    const double looks = skill_weight(item, vote) * vote.fresh;
    return {fine(looks * vote.right), fine(looks * (1 - vote.right))};
}

/// What a vote for a class adds to its annotator's answers to one true class, if the item is cross-checked.
[[nodiscard]] inline double own_answers(const ItemFacts& item, const VoteRecord& vote, const Share& share) noexcept {
    return vote.taxon.is_class() ? coarse(skill_weight(item, vote) * vote.fresh * share.belief) : 0;
}

/// What a cross-checked item adds to the crowd's answers. They follow the first guess and never the beliefs, or a class
/// would grow by taking over its neighbours' items.
class CrowdAnswers {
public:
    void read(const Contribution& item) {
        item_ = item;
        answers_.clear();
        if (!item.facts.cross_checked) {
            return;
        }
        const double worth = item.facts.weight / (1 + (static_cast<double>(item.votes.size()) - 1) / most_item_votes);
        named_.assign(item.labels.size() + 1, 0);
        for (const VoteRecord& vote : item.votes) {
            named_[slot_of(item.labels, vote.taxon.label())] += fine(vote.weight * worth);
        }
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            if (named_[slot] > 0) {
                answers_.push_back(slot);
            }
        }
    }

    /// The slots of the candidates that a vote names.
    [[nodiscard]] std::span<const std::size_t> answers() const noexcept { return answers_; }

    /// How often one candidate was named when another was true. Either may be the slot after the last, which gives 0.
    [[nodiscard]] double operator()(std::size_t truth, std::size_t answer) const noexcept {
        const std::size_t slots = item_.facts.cross_checked ? item_.labels.size() : 0;
        return truth < slots && answer < slots ? coarse(named_[answer] * item_.shares[truth].guess) : 0;
    }

    [[nodiscard]] Outcomes<> outcomes(std::size_t truth) const noexcept {
        Outcomes<> sum;
        for (const std::size_t answer : answers_) {
            sum += Outcomes<>::of(answer == truth, (*this)(truth, answer));
        }
        return sum;
    }

private:
    Contribution item_;
    std::vector<double> named_;  // By slot.
    std::vector<std::size_t> answers_;
};

/// How many of some items were found to be of one class, and how many the classifier's scores expected.
struct ClassifierTally {
    double found = 0;
    double expected = 0;

    void operator+=(const ClassifierTally& more) noexcept { *this = {found + more.found, expected + more.expected}; }
};

/// What a candidate of a cross-checked item adds to the classifier's tallies.
[[nodiscard]] inline ClassifierTally classifier_term(const Share& share, double sign) noexcept {
    return {sign * fine(share.belief), sign * fine(share.score)};
}

}  // namespace crowdsage::detail::pooled
