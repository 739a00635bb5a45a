#pragma once

// Reading the votes back, item by item.

#include <algorithm>
#include <atomic>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace crowdsage {

/// The votes that stand, by item: each annotator's last vote, ordered by annotator and then class.
/// The table is a copy, so it outlives the Evidence and does not see later votes.
class VoteTable {
public:
    /// A table of no items.
    VoteTable() = default;

    /// Copies the votes that stand in the evidence now.
    template <class Scalar>
    explicit VoteTable(const Evidence<Scalar>& evidence, const Parallel& parallel = Parallel()) {
        const auto& log = evidence.votes_;
        auto positions = detail::group_by<std::uint32_t>(
            evidence.items(), log.size(), parallel, [&](std::size_t position, const auto& emit) {
                emit(index(log[position].item), static_cast<std::uint32_t>(position));
            });
        votes_.values.resize(positions.values.size());
        std::atomic<bool> replaced{false};
        parallel.for_ranges(evidence.items(), grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            constexpr std::size_t distance = 24;  // The log is read out of order, so it is asked for this far ahead.
            std::size_t ahead = positions.offsets[begin];
            for (std::size_t item = begin; item < end; ++item) {
                for (; ahead < positions.offsets[end] && ahead < positions.offsets[item + 1] + distance; ++ahead) {
                    detail::prefetch(&log[positions.values[ahead]]);
                }
                if (!arrange(log, positions[item], votes_.values.data() + positions.offsets[item])) {
                    replaced = true;
                }
            }
        });
        if (!evidence.group_votes_.empty()) {
            move_group_votes(evidence, positions, parallel);
            replaced = true;
        }
        if (!evidence.contexts_.empty()) {
            for (std::size_t position = 0, kept = 0; position < size(); ++position) {
                if (votes_.values[position].weight > 0) {
                    contexts_.append(kept++, 1, evidence.contexts_[positions.values[position]]);
                }
            }
        }
        votes_.offsets = std::move(positions.offsets);
        if (replaced) {
            drop_replaced();
        }
    }

    /// The number of items, with votes or without.
    [[nodiscard]] std::size_t items() const noexcept { return votes_.groups(); }
    /// The number of entries that name a class; a hesitant vote has one for each class that it names.
    [[nodiscard]] std::size_t size() const noexcept { return votes_.values.size(); }

    /// The votes for classes.
    [[nodiscard]] std::span<const Vote> operator[](ItemId item) const {
        detail::check_id("item", item, items());
        return votes_[index(item)];
    }

    /// The votes for groups of the taxonomy, ordered by annotator. Nobody has a vote of both kinds.
    [[nodiscard]] std::span<const GroupVote> group_votes(ItemId item) const {
        detail::check_id("item", item, items());
        return group_votes_.find(index(item));
    }

    /// The context of each of the item's votes for a class, borrowed from the table; none if all are empty.
    [[nodiscard]] std::vector<VoteContext> contexts(ItemId item) const {
        const std::size_t count = (*this)[item].size();
        std::vector<VoteContext> found;
        contexts_.read(votes_.offsets[index(item)], count, found);
        return found;
    }

    /// @cond internal
    /// The flat storage, for the library's own loops.
    [[nodiscard]] const detail::ContextTable& context_table(detail::Unchecked /*tag*/) const noexcept {
        return contexts_;
    }
    [[nodiscard]] const detail::Groups<GroupVote>& group_vote_table(detail::Unchecked /*tag*/) const noexcept {
        return group_votes_;
    }
    [[nodiscard]] const detail::Groups<Vote>& groups(detail::Unchecked /*tag*/) const noexcept { return votes_; }
    /// @endcond

private:
    static constexpr std::size_t grain = 4096;  // How many items a worker takes at a time.

    /// Writes one item's votes in order, the replaced ones with weight 0. Returns whether all stand.
    template <class Log>
    static bool arrange(const Log& log, std::span<std::uint32_t> positions, Vote* out) {
        if (positions.size() > 1) {
            std::sort(positions.begin(), positions.end(), [&](std::uint32_t a, std::uint32_t b) {
                return std::tie(log[a].annotator, b) < std::tie(log[b].annotator, a);  // The latest comes first.
            });
        }
        bool all_stand = true;
        for (std::size_t i = 0; i < positions.size();) {
            const auto& latest = log[positions[i]];
            const std::size_t first = i;
            for (; i < positions.size() && log[positions[i]].annotator == latest.annotator; ++i) {
                const bool stands = i - first < latest.parts();
                out[i] = {latest.annotator, log[positions[i]].label,
                          stands ? 1 / static_cast<float>(latest.parts()) : 0};
                all_stand = all_stand && stands;
            }
            if (latest.parts() > 1) {
                std::sort(out + first, out + first + latest.parts(), detail::by_label);
            }
        }
        return all_stand;
    }

    /// Takes the votes for groups out from among the others, where they are left with weight 0.
    template <class Scalar>
    void move_group_votes(const Evidence<Scalar>& evidence, const detail::Groups<std::uint32_t>& positions,
                          const Parallel& parallel) {
        group_votes_ =
            detail::build_groups<GroupVote>(evidence.items(), grain, parallel, [&](std::size_t item, auto& out) {
                for (std::size_t place = positions.offsets[item]; place < positions.offsets[item + 1]; ++place) {
                    if (Vote& vote = votes_.values[place]; vote.label == no_class && vote.weight > 0) {
                        out.push_back(evidence.group_votes_[evidence.votes_[positions.values[place]].extra]);
                        vote.weight = 0;
                    }
                }
            });
        if (group_votes_.values.empty()) {  // All were replaced, and must leave no trace.
            group_votes_ = {};
        }
    }

    void drop_replaced() {
        std::uint32_t kept = 0;
        std::uint32_t next = 0;
        for (std::uint32_t& end : votes_.offsets) {
            for (; next < end; ++next) {
                if (votes_.values[next].weight > 0) {
                    votes_.values[kept++] = votes_.values[next];
                }
            }
            end = kept;
        }
        votes_.values.resize(kept);
    }

    detail::Groups<Vote> votes_;
    detail::ContextTable contexts_;          // By position in votes_.
    detail::Groups<GroupVote> group_votes_;  // Without keys if there are no such votes.
};

}  // namespace crowdsage
