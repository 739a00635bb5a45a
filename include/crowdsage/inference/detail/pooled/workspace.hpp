#pragma once

#include <algorithm>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/model/calibration.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <crowdsage/inference/detail/pooled/model/prior.hpp>
#include <crowdsage/inference/item_evidence.hpp>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

// Turns a caller's evidence on one item into the model's records, and scores it.
namespace crowdsage::detail::pooled {

/// An item's evidence, with its votes from a table. `contexts` is scratch space that the result borrows.
template <class Scalar>
[[nodiscard]] ItemEvidence<Scalar> item_evidence(const Evidence<Scalar>& evidence, const VoteTable& votes, ItemId item,
                                                 std::vector<VoteContext>& contexts) {
    votes.context_table({}).read(votes.groups({}).offsets[index(item)], votes[item].size(), contexts);
    return {evidence.priors()[item],
            votes[item],
            contexts,
            votes.group_votes(item),
            evidence.known_taxon(item).group(),
            &evidence.taxonomy(),
            evidence.calibrated(item)};
}

/// The evidence that counts: all of it, but for the scores of a classifier that has learned this item's votes.
template <class Scalar>
[[nodiscard]] ItemEvidence<Scalar> without_learned_scores(ItemEvidence<Scalar> given,
                                                          const PooledParameters& parameters) {
    if (parameters.learned_votes > 0.5 && !given.votes.empty()) {
        given.prior = DistributionView<Scalar>(Unchecked{}, given.prior.classes(), {}, 1);
        given.calibrated = false;
    }
    return given;
}

/// ScoringModel::bare_share, over all shards, with a prior of one bare label.
template <class Scalar>
[[nodiscard]] double bare_share(const DistributionTable<Scalar>& scores, const Communicator& shards) {
    double bare = 0;
    double all = 0;
    for (std::uint32_t item = 0; item < scores.items(); ++item) {
        bare += is_bare(scores[ItemId{item}]) ? 1 : 0;
        all += scores[ItemId{item}].listed().empty() ? 0 : 1;
    }
    bare = shards.sum(bare);
    return pool(bare, shards.sum(all), 1, 1);
}

/// Sorts records by annotator and taxon. Where linked accounts have given one annotator several votes, those become one
/// that hesitates between their answers. Returns how many are left, at the start.
inline std::size_t merge_records(std::span<VoteRecord> votes) {
    std::ranges::sort(votes, {}, [](const VoteRecord& vote) {
        return std::tuple(vote.annotator, vote.taxon, vote.denied, vote.exposed, vote.suggestion, vote.prompt,
                          vote.context);
    });
    std::size_t kept = 0;
    for (std::size_t next = 0; next < votes.size();) {
        const std::size_t first = kept;
        for (const AnnotatorId annotator = votes[next].annotator;
             next < votes.size() && votes[next].annotator == annotator; ++next) {
            if (kept > first && votes[kept - 1].taxon == votes[next].taxon &&
                votes[kept - 1].denied == votes[next].denied) {
                votes[kept - 1].weight += votes[next].weight;
            } else {
                votes[kept++] = votes[next];
            }
        }
        const auto own = votes.subspan(first, kept - first);
        const auto weight = static_cast<float>(std::max(total_weight(own), 1.0));
        std::ranges::for_each(own, [weight](VoteRecord& vote) { vote.weight /= weight; });
    }
    return kept;
}

/// Appends an item's votes as records. A list of more than `longest_list` choices is as good as none.
template <class Scalar>
void append_records(const ItemEvidence<Scalar>& given, const AccountGroups& linked, std::size_t longest_list,
                    std::vector<VoteRecord>& records) {
    const std::size_t first = records.size();
    const ClassId best = best_class(given.prior);
    const auto append = [&](AnnotatorId account, Taxon taxon, float weight, const VoteContext& context,
                            std::size_t place) {
        VoteRecord& record = records.emplace_back(VoteRecord::of(linked.leader(account), taxon, weight));
        record.context = static_cast<std::uint32_t>(context.choices.size() <= longest_list ? place : max_count);
        record.rank = rank_of(taxon, *given.taxonomy);
        record.exposed = context.exposed;
        if (taxon.is_class() && weight == 1) {
            record.suggestion = context.shown != no_class ? context.shown : best;
            if (record.suggestion != no_class) {
                record.prompt = context.shown != no_class ? Prompt::shown : Prompt::classifier;
            }
        }
    };
    for (std::size_t place = 0; place < given.votes.size(); ++place) {
        const Vote& vote = given.votes[place];
        append(vote.annotator, vote.label, vote.weight, given.contexts.empty() ? VoteContext{} : given.contexts[place],
               place);
    }
    for (const GroupVote& vote : given.group_votes) {
        append(vote.annotator, vote.group, 1, {.exposed = vote.exposed}, max_count);
        records.back().denied = vote.denied;
    }
    if (records.size() > first + 1) {
        records.resize(first + merge_records(std::span(records).subspan(first)));
    }
}

/// An item's facts. `known` may be no_class.
template <class Scalar>
[[nodiscard]] ItemFacts facts_of(const ItemEvidence<Scalar>& given, ClassId known, std::span<const VoteRecord> votes) {
    return ItemFacts::of(known, given.calibrated ? no_class : best_class(given.prior),
                         !given.prior.listed().empty() || given.known_group != no_group, votes);
}

/// What the scorer reads of an item, given its records and candidates.
template <class Scalar>
[[nodiscard]] Item<Scalar> item_of(const ItemEvidence<Scalar>& given, const Contribution& laid_out) {
    return {given.prior,    given.calibrated, given.known_group, *given.taxonomy,
            laid_out.votes, given.contexts,   laid_out.labels};
}

/// All the scratch space that one thread needs. Reusing the object saves its allocations.
struct Workspace {
    Scorer scorer;
    OwnedContribution item;             ///< The records and candidates that load() made.
    std::vector<VoteContext> contexts;  ///< For item_evidence().

    /// Readies the scorer, which borrows the arguments. The evidence has been checked, and has a taxonomy.
    template <class Scalar>
    void load(const Model& model, ItemId id, const ItemEvidence<Scalar>& all, ClassId known = no_class) {
        const ItemEvidence<Scalar> given = without_learned_scores(all, model.parameters);
        item.votes.clear();
        item.labels.clear();
        append_records(given, model.accounts.linked, model.rule.options.offered, item.votes);
        model.rule.select(given.prior, given.votes, given.contexts, known, item.labels, tallies_);
        model.rule.add_taxa(*given.taxonomy, !given.prior.listed().empty(), given.group_votes, given.known_group,
                            item.labels, 0);
        item.facts = facts_of(given, known, item.votes);
        scorer.load(model, item_of(given, item.view()), model.contribution(id));
    }

    /// Scores the item that the scorer has, and returns the probabilities that users see, by slot.
    std::span<const double> report(const Model& model) {
        scorer.score();
        Calibration(model, scorer).report(model.accounts.twins, reported_);
        return reported_;
    }

    template <class Scalar>
    [[nodiscard]] Distribution<Scalar> rescore(const Model& model, ItemId id, const ItemEvidence<Scalar>& given) {
        load(model, id, given);
        return distribution_of<Scalar>(scorer.slots, report(model));
    }

private:
    std::vector<ClassTally> tallies_;
    std::vector<double> reported_;
};

}  // namespace crowdsage::detail::pooled
