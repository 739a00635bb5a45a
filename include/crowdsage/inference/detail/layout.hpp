#pragma once

#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/candidate_rule.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// One shard's items as inference iterates over them: their votes and candidates, in flat arrays in item order.
// shards/post.hpp has the same votes in the order of their annotators.

namespace crowdsage::detail {

struct Layout {
    Sizes sizes;
    std::uint64_t all_items = 0;  // On all shards.
    VoteTable table;
    CandidateRule rule;
    Groups<ClassId> candidates;  // By item. A position among its values is a slot of all items.

    /// For a method that ignores the votes' choices and the taxonomy.
    template <class Scalar>
    Layout(const Evidence<Scalar>& evidence, const CandidateOptions& options, const Team& team)
        : Layout(evidence, VoteTable(evidence, team), without_choices(options), Taxonomy(), team) {}

    template <class Scalar>
    Layout(const Evidence<Scalar>& evidence, VoteTable standing, const CandidateOptions& options,
           const Taxonomy& taxonomy, const Team& team)
        : sizes(checked_sizes(evidence.sizes(), options)),
          all_items(team.shards.sum(std::uint64_t{sizes.items})),
          table(std::move(standing)),
          rule(make_candidate_rule(evidence, table, options, team)) {
        candidates = build_groups<ClassId>(
            sizes.items, item_grain, team,
            [&, scratch = std::vector<ClassTally>()](std::size_t item, std::vector<ClassId>& labels) mutable {
                const auto id = static_cast<ItemId>(item);
                const std::size_t first = labels.size();
                rule.select(evidence.priors()[id], votes()[item], table.contexts(id),
                            evidence.known(id).value_or(no_class), labels, scratch);
                if (!taxonomy.empty() || (evidence.taxonomy().empty() && !group_votes(item).empty())) {
                    rule.add_taxa(taxonomy, !evidence.priors()[id].listed().empty(), group_votes(item),
                                  evidence.known_taxon(id).group(), labels, first);
                }
            },
            sizes.classes <= options.all_up_to ? sizes.items * sizes.classes
                                               : evidence.priors().listed() + table.size());
    }

    [[nodiscard]] const Groups<Vote>& votes() const noexcept { return table.groups({}); }
    [[nodiscard]] std::span<const GroupVote> group_votes(std::size_t item) const noexcept {
        return table.group_vote_table({}).find(item);
    }

private:
    static CandidateOptions without_choices(CandidateOptions options) noexcept {
        options.offered = 0;
        return options;
    }

    static Sizes checked_sizes(const Sizes& given, const CandidateOptions& options) {
        if (given.classes <= options.all_up_to) {
            check_count("pairs of an item and a candidate class", std::uint64_t{given.items} * given.classes);
        }
        return given;
    }
};

}  // namespace crowdsage::detail
