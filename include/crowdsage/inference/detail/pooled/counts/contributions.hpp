#pragma once

#include <algorithm>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The contributions of many items, in flat arrays in item order.
namespace crowdsage::detail::pooled {

/// How many items or votes ahead a loop asks for the memory that it will need.
inline constexpr std::size_t lookahead = 4;

/// Where a vote and its item's candidates are.
struct VotePlace {
    std::uint32_t vote;
    std::uint32_t first;
    std::uint32_t labels;
    ItemFacts facts;
};

struct Contributions {
    Buffer<ItemFacts> facts;
    Groups<VoteRecord> votes;
    Groups<ClassId> labels;
    Buffer<Share> shares;  ///< In the order of labels.values.

    [[nodiscard]] std::size_t size() const noexcept { return facts.size(); }

    [[nodiscard]] Contribution operator[](std::size_t item) const noexcept {
        return {facts[item], votes[item], labels[item], {shares.data() + labels.offsets[item], labels[item].size()}};
    }

    /// The item that a loop will reach soon after this one.
    [[nodiscard]] Contribution ahead(std::size_t item) const noexcept {
        return (*this)[std::min(item + lookahead, size() - 1)];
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

    /// Empty for an item that adds nothing to the counts, or is past the last.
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
