#pragma once

#include <algorithm>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/inference/detail/pooled/model/constants.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Items as the model sees them: their votes, and what was last believed of them.
namespace crowdsage::detail::pooled {

/// A number from 0 to 1 in 16 bits. A model holds several for each candidate class of each item.
struct Fraction {
    static constexpr double whole = 65535;
    std::uint16_t raw;

    [[nodiscard]] static Fraction of(double value) noexcept {
        return {static_cast<std::uint16_t>(static_cast<int>(2 * whole * std::clamp(value, 0.0, 1.0) + 1) / 2)};
    }
    operator double() const noexcept { return raw * (1 / whole); }
};

/// What a vote may merely repeat.
enum class Prompt : std::uint8_t {
    none,
    classifier,  ///< The classifier's best class, which the voter may have seen.
    shown,       ///< A label that the voter is known to have been shown.
};

/// A vote for a class or a group, or one class of a hesitant vote.
struct VoteRecord {
    AnnotatorId annotator;
    Taxon taxon;            ///< No taxon if the vote only denies.
    Taxon denied;           ///< The taxon that the vote rules out, if any.
    ClassId suggestion;     ///< What its prompt named, or no_class.
    float weight;           ///< The parts of a hesitant vote add up to 1.
    std::uint32_t context;  ///< The vote's place in Item::contexts, or past their end if it had no choices.
    std::uint8_t rank;      ///< The taxon's rank.
    Prompt prompt;
    bool exposed;  ///< VoteContext::exposed.

    // What the scorer made of the vote.
    Fraction fresh;   ///< The probability that the voter looked, and did not just repeat the prompt.
    Fraction right;   ///< The probability that the taxon contains the true class.
    Fraction lucky;   ///< The probability that the same answer is right on a random item.
    Fraction misled;  ///< The probability that its prompt is wrong, by the other evidence.
    Fraction honest;  ///< The probability that a fresh look would name its prompt.

    /// A vote without a context, which has not been scored. The struct has no initialisers, so that a large array of
    /// them is first touched by the threads that fill it.
    [[nodiscard]] static VoteRecord of(AnnotatorId annotator, Taxon taxon, float weight) noexcept {
        return {annotator, taxon, {}, no_class, weight, max_count, 0, Prompt::none, false, {}, {}, {}, {}, {}};
    }

    [[nodiscard]] bool repeats() const noexcept { return suggestion != no_class && taxon.label() == suggestion; }
};

/// VoteRecord::rank.
[[nodiscard]] inline std::uint8_t rank_of(Taxon taxon, const Taxonomy& taxonomy) {
    return static_cast<std::uint8_t>(std::min<std::size_t>(taxonomy.rank(taxon), UINT8_MAX));
}

/// How much of an item counts as one candidate class.
struct Share {
    Fraction belief;  ///< Given all the evidence.
    Fraction guess;   ///< Given the item's own votes and scores alone.
    Fraction score;   ///< By the tempered classifier.
};

/// What an item has besides its votes and candidates.
struct ItemFacts {
    ClassId known = no_class;
    /// The classifier's best class. It is no_class if there is none, if several tie or if the scores are calibrated.
    ClassId best = no_class;
    /// The item's weight as evidence of skill: 0 if nothing could contradict them, and 1 with a second voter or a
    /// classifier. A known label is to outweigh what voters say of each other, so it adds 2 for each further vote.
    std::uint8_t weight = 0;
    /// Whether the item has a known class or two voters. Only then does it add to the counts by class, since one vote
    /// cannot say whether it or the classifier is wrong.
    bool cross_checked = false;

    /// `has_prior` says that the item has a classifier's scores or a known group. The votes are ordered by annotator.
    [[nodiscard]] static ItemFacts of(ClassId known, ClassId best, bool has_prior, std::span<const VoteRecord> votes) {
        const auto first = std::ranges::find_if(votes, &Taxon::is_class, &VoteRecord::taxon);
        const bool cross_checked = known != no_class || std::any_of(first, votes.end(), [&](const VoteRecord& vote) {
                                       return vote.taxon.is_class() && vote.annotator != first->annotator;
                                   });
        const bool several = !votes.empty() && votes.front().annotator != votes.back().annotator;
        std::size_t weight = several || has_prior ? 1 : 0;
        if (known != no_class) {
            weight = std::min(2 * std::max<std::size_t>(votes.size(), 1) - 1, known_weight);
        }
        return {known, best, static_cast<std::uint8_t>(weight), cross_checked};
    }
};

/// All that an item adds to the counts. It borrows its lists.
struct Contribution {
    ItemFacts facts{};
    std::span<const VoteRecord> votes{};  ///< Ordered by annotator and taxon.
    std::span<const ClassId> labels{};    ///< The candidates, in rising order.
    std::span<const Share> shares{};      ///< One for each candidate.
};

/// An item with neither votes nor a known class adds nothing to the counts.
[[nodiscard]] inline bool is_counted(const Contribution& item) noexcept {
    return !item.votes.empty() || item.facts.known != no_class;
}

/// A Contribution that owns its lists.
struct OwnedContribution {
    ItemFacts facts{};
    std::vector<VoteRecord> votes{};
    std::vector<ClassId> labels{};
    std::vector<Share> shares{};

    [[nodiscard]] Contribution view() const noexcept { return {facts, votes, labels, shares}; }
};

/// The classes that a vote was picked from. Empty means all.
[[nodiscard]] inline std::span<const ClassId> choices_of(const VoteRecord& vote,
                                                         std::span<const VoteContext> contexts) {
    return vote.context < contexts.size() ? contexts[vote.context].choices : std::span<const ClassId>();
}

/// All that the scorer reads of an item. It borrows its lists.
template <class Scalar>
struct Item {
    DistributionView<Scalar> scores;
    bool calibrated;
    GroupId known_group;
    const Taxonomy& taxonomy;
    std::span<const VoteRecord> votes;  ///< Ordered by annotator and taxon.
    std::span<const VoteContext> contexts;
    std::span<const ClassId> labels;  ///< The candidates, in rising order.
};

/// One class of a quiz answer.
struct QuizRecord {
    AnnotatorId annotator;
    ClassId truth;
    ClassId answer;
    float weight;
};

/// How many items or votes ahead a loop asks for the memory that it will need.
inline constexpr std::size_t lookahead = 4;

/// Where a vote and its item's candidates are.
struct VotePlace {
    std::uint32_t vote;
    std::uint32_t first;
    std::uint32_t labels;
    ItemFacts facts;
};

/// The contributions of many items, in flat arrays in item order.
struct Contributions {
    Buffer<ItemFacts> facts;
    Groups<VoteRecord> votes;
    Groups<ClassId> labels;
    Buffer<Share> shares;  ///< In the order of labels.values.

    [[nodiscard]] std::size_t size() const noexcept { return facts.size(); }

    [[nodiscard]] Contribution operator[](std::size_t item) const noexcept {
        return {facts[item], votes[item], labels[item], {shares.data() + labels.offsets[item], labels[item].size()}};
    }

    /// The votes of each annotator.
    [[nodiscard]] Groups<VotePlace> by_annotator(std::size_t annotators, const Parallel& parallel) const {
        return group_by<VotePlace>(annotators, size(), parallel, [this](std::size_t item, const auto& emit) {
            for (std::uint32_t vote = votes.offsets[item]; vote < votes.offsets[item + 1]; ++vote) {
                emit(index(votes.values[vote].annotator),
                     VotePlace{vote, labels.offsets[item], labels.offsets[item + 1] - labels.offsets[item],
                               facts[item]});
            }
        });
    }

    /// An item's contribution, which is empty if it adds nothing to the counts, or is past the last.
    [[nodiscard]] Contribution counted(std::size_t item) const noexcept {
        return item < size() && is_counted((*this)[item]) ? (*this)[item] : Contribution{};
    }

    [[nodiscard]] std::span<Share> shares_of(std::size_t item) noexcept {
        return {shares.data() + labels.offsets[item], labels[item].size()};
    }

    void push_back(const Contribution& item) {
        facts.push_back(item.facts);
        votes.values.insert(votes.values.end(), item.votes.begin(), item.votes.end());
        votes.close();
        labels.values.insert(labels.values.end(), item.labels.begin(), item.labels.end());
        labels.close();
        shares.insert(shares.end(), item.shares.begin(), item.shares.end());
    }
};

}  // namespace crowdsage::detail::pooled
