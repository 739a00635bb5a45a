#pragma once

#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/model/calibration.hpp>
#include <crowdsage/inference/detail/pooled/model/records.hpp>
#include <crowdsage/inference/item_evidence.hpp>
#include <span>
#include <vector>

// Scores one item with a model, from the evidence as a caller has it.
namespace crowdsage::detail::pooled {

/// All the scratch space that one thread needs. The object can be used again, which saves its allocations.
struct Workspace {
    Scorer scorer;
    OwnedContribution item;             ///< The records and candidates that load() made.
    std::vector<VoteContext> contexts;  ///< For item_evidence().

    /// Readies the scorer, which borrows the arguments. The evidence has been checked, and has a taxonomy.
    template <class Scalar>
    void load(const Model& model, ItemId id, const ItemEvidence<Scalar>& all, ClassId known = no_class) {
        const ItemEvidence<Scalar> given = admitted(all, model.parameters);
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
