#pragma once

#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled/choices.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/count_block.hpp>
#include <crowdsage/inference/detail/pooled/links/find.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/taxa/group_arrays.hpp>
#include <crowdsage/inference/detail/pooled/vote_ballot.hpp>
#include <crowdsage/inference/detail/shards/post.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// The working arrays of a fit, for one shard's items. shards/post.hpp says how the sweeps go over them.

namespace crowdsage::detail::pooled {

/// What no iteration changes of the votes for classes, in item order. In each array a vote has a "run": one number of
/// its own, and then one for each candidate. An array is empty if no vote needs it.
template <class Scalar>
struct Given {
    std::vector<std::uint32_t> starts;  // By item: its first vote's run. The last is the end of all.
    Buffer<Scalar> mix_ups;             // VoteCounts::base_rate, then PairCounts::mix_ups.
    Buffer<Scalar> kin;                 // VoteCounts::lump_kin, then PairCounts::kin.
    Buffer<Scalar> offered;             // VoteCounts::choices, then PairCounts::offered.
    Buffer<Scalar> list_mix_ups;        // 0, then PairCounts::list_mix_ups.

    /// Gives one of them its length, with zeros after it for lanes to reach into.
    void allocate(Buffer<Scalar>& array) const {
        array.resize(starts.back() + lane_count);
        std::fill_n(array.data() + starts.back(), lane_count, Scalar(0));
    }
};

/// A copy of what the sweep over items needs of a class's statistics, which takes up less of the cache.
template <class Scalar>
struct ClassCounts {
    ClassAnswers<Scalar> answers;
    Scalar other_rate = 1;
    ClassItems<Scalar> items;
};

template <class Scalar>
struct Arrays {
    const Evidence<Scalar>& evidence;
    Team team;
    Model model;  // Its rule, votes and shares are filled at the end, from the layout and these arrays.
    Layout layout;
    Owners owners;

    Buffer<Share<Scalar>> shares;  // By slot, and set only for active items.
    Buffer<Scalar> ease;           // By item, and set only for voted ones.
    Given<Scalar> given;
    GroupArrays<Scalar> groups;
    std::vector<ClassCounts<Scalar>> class_counts;

    BlockFormat format;
    Post<VoteBallot<Scalar>> post;
    Buffer<Scalar> blocks;  // A CountBlock for each vote.

    /// What the votes were scored with in the latest iteration. The report scores them the same way.
    struct Terms {
        CrowdTerms<Scalar> crowd;
        EaseFactor<Scalar> ease_factor;
    };
    std::optional<Terms> terms;

    // Of all shards.
    std::uint64_t voted_items = 0;
    double quiz_accuracy = 0;

    /// first_counts.hpp and given.hpp fill them.
    Arrays(const Evidence<Scalar>& source, const CandidateOptions& options, Team workers)
        : evidence(source),
          team(std::move(workers)),
          layout(source, link_accounts(), options, source.taxonomy(), team),
          owners(source.annotators(), layout.table, team.shards),
          shares(layout.candidates.values.size()),
          ease(source.items()),
          groups(layout),
          class_counts(source.classes()) {
        model.taxonomy = source.taxonomy();
        model.shard = team.shards.shard();
        model.shards = team.shards.shards();
    }

    [[nodiscard]] std::size_t classes() const noexcept { return layout.sizes.classes; }
    [[nodiscard]] std::size_t items() const noexcept { return layout.sizes.items; }

    [[nodiscard]] DistributionView<Scalar> prior(std::size_t item) const {
        return evidence.priors()[static_cast<ItemId>(item)];
    }
    [[nodiscard]] std::span<const Vote> votes(std::size_t item) const noexcept { return layout.votes()[item]; }
    [[nodiscard]] bool informed(std::size_t item) const noexcept { return model.facts[item].informed(votes(item)); }
    /// Whether it has a vote of either kind.
    [[nodiscard]] bool voted(std::size_t item) const noexcept {
        return !votes(item).empty() || !layout.group_votes(item).empty();
    }
    /// Whether the iteration has to do with it. One with only votes for groups does, yet contributes to no class.
    [[nodiscard]] bool active(std::size_t item) const noexcept { return informed(item) || voted(item); }
    [[nodiscard]] bool checks_groups(std::size_t item) const {
        return model.facts[item].checks_groups(votes(item), layout.group_votes(item).size(), known_group(item));
    }
    [[nodiscard]] GroupId known_group(std::size_t item) const {
        return related() ? evidence.known_taxon(static_cast<ItemId>(item)).group() : no_group;
    }
    /// Whether there is a taxonomy with groups.
    [[nodiscard]] bool related() const noexcept { return model.taxonomy.groups() > 0; }

    [[nodiscard]] std::span<Share<Scalar>> shares_of(std::size_t item) noexcept {
        return {shares.data() + layout.candidates.offsets[item], layout.candidates[item].size()};
    }

    /// Calls visit(item) for each active item, on all threads.
    template <class Visit>
    void for_active(const Visit& visit) const {
        team.for_ranges(items(), item_grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t item = begin; item < end; ++item) {
                if (active(item)) {
                    visit(item);
                }
            }
        });
    }

    /// Of an active item.
    [[nodiscard]] Contribution<Scalar> contribution(std::size_t item) const {
        return {model.facts[item], votes(item),
                std::span(shares.data() + layout.candidates.offsets[item],
                          informed(item) ? layout.candidates[item].size() : 0)};
    }

    // Below, `vote` is a position in the VoteTable, and `item` is that vote's.

    [[nodiscard]] std::span<const ClassId> choices(std::size_t vote) const noexcept {
        return choices_of(layout.context(vote), classes(), layout.rule.options);
    }
    /// Where its run in Given starts.
    [[nodiscard]] std::size_t run(std::size_t item, std::size_t vote) const noexcept {
        return given.starts[item] + (vote - layout.votes().offsets[item]) * (layout.candidates[item].size() + 1);
    }
    /// Here `vote` is as in Ballot, so it may name a group.
    [[nodiscard]] CountBlock<Scalar> block(std::size_t item, std::size_t vote) noexcept {
        return {format, blocks.data() + post.block(vote), layout.candidates[item].size()};
    }

    [[nodiscard]] VoteCounts vote_counts(std::size_t item, std::size_t vote,
                                         const CountBlock<Scalar>& counts) const noexcept {
        const Vote& cast = layout.votes().values[vote];
        const std::size_t start = run(item, vote);
        return {.label = cast.label,
                .weight = cast.weight,
                .annotator = counts.totals(),
                .base_rate = given.mix_ups[start],
                .origin = counts.origin(Witness::of(cast, layout.context(vote), model.facts[item].classifier_top)),
                .choices = given.offered.empty() ? 0 : static_cast<std::size_t>(given.offered[start]),
                .related = format.related,
                .lump_kin = format.related ? given.kin[start] : 0};
    }

    /// Of the vote whose run starts there. `load` is as in CountBlock::read_pair.
    template <class Count, class Load>
    [[nodiscard]] PairCounts<Count> pair_counts(std::size_t start, const CountBlock<Scalar>& counts,
                                                const Load& load) const noexcept {
        PairCounts<Count> pair;
        counts.read_pair(pair, load);
        pair.mix_ups = load(&given.mix_ups[start + 1]);
        if (!given.offered.empty()) {
            pair.offered = load(&given.offered[start + 1]);
            pair.list_mix_ups = load(&given.list_mix_ups[start + 1]);
        }
        if (format.related) {
            pair.kin = load(&given.kin[start + 1]);
        }
        return pair;
    }

private:
    /// Gives the model its accounts, and returns the votes with those merged.
    VoteTable link_accounts() {
        VoteTable table(evidence, team);
        model.accounts = find_linked_accounts(evidence, table, team);
        return merge_accounts(std::move(table), model.accounts);
    }
};

}  // namespace crowdsage::detail::pooled
