#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/fit/update.hpp>
#include <crowdsage/inference/detail/pooled/workspace.hpp>
#include <cstddef>
#include <span>
#include <vector>

// The definitions for update.hpp. Start reading at update().
namespace crowdsage::detail::pooled {

/// Calls visit(workspace, position, evidence) for each of the items, on all threads.
template <class Scalar, class Visit>
void for_items(const Evidence<Scalar>& evidence, std::span<const ItemId> items, const Parallel& parallel,
               const Visit& visit) {
    std::vector<bool> wanted(evidence.items());
    for (const ItemId item : items) {
        wanted[index(item)] = true;
    }
    const VoteTable table(Unchecked{}, evidence, parallel, [&](ItemId item) { return wanted[index(item)]; });
    parallel.for_ranges(items.size(), item_grain / 4, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Workspace workspace;
        for (std::size_t position = begin; position < end; ++position) {
            visit(workspace, position, item_evidence(evidence, table, items[position], workspace.contexts));
        }
    });
}

/// Each changed item gets its first guess and one pass of a fit, against the counts of all the others.
template <class Scalar>
Patch make_patch(const PooledModel<Scalar>& model, const Evidence<Scalar>& evidence, const Changes& changes,
                 const Parallel& parallel) {
    const Model& old = model.state({});
    Patch patch{.items = evidence.items(), .annotators = evidence.annotators(), .forgotten = changes.forgotten};
    patch.changed.resize(changes.items.size());
    for_items(evidence, changes.items, parallel, [&](Workspace& workspace, std::size_t position, const auto& given) {
        const ItemId id = patch.changed[position].first = changes.items[position];
        workspace.load(old, id, given, evidence.known_taxon(id).label());
        if (OwnedContribution& item = workspace.item; is_counted(item.view())) {
            item.shares.assign(item.labels.size(), {});
            workspace.scorer.guess();
            workspace.scorer.contribute(item.facts.known, &Share::guess, item.votes, item.shares);
            workspace.scorer.score();
            workspace.scorer.contribute(item.facts.known, &Share::belief, item.votes, item.shares);
            patch.changed[position].second = item;
        }
    });
    std::erase_if(patch.changed, [&](const auto& entry) {
        return !is_counted(entry.second.view()) && !is_counted(old.contribution(entry.first));
    });
    append_quiz_records(evidence, changes.first_quiz_answer, patch.quizzes);
    return patch;
}

/// The patch's items, and those of the annotators whose answers it has taken past a power of `rescoring_growth`.
[[nodiscard]] inline std::vector<ItemId> items_to_rescore(const Model& before, const Model& after, const Patch& patch,
                                                          std::vector<ItemId> items) {
    const auto step = [](const Totals& own) {
        return std::floor(std::log1p(own.votes + own.quizzes.total()) / std::log(rescoring_growth));
    };
    std::vector<bool> grown(after.sizes.annotators);
    const auto note = [&](const auto& answer) {
        const AnnotatorId person = after.accounts.linked.leader(answer.annotator);
        grown[index(person)] = step(before.counts.of(person).totals) != step(after.counts.of(person).totals);
    };
    for (const auto& [id, item] : patch.changed) {
        items.push_back(id);
        std::ranges::for_each(item.votes, note);
    }
    std::ranges::for_each(patch.quizzes, note);
    after.for_each([&](ItemId id, const Contribution& item) {
        if (std::ranges::any_of(item.votes, [&](const VoteRecord& vote) { return grown[index(vote.annotator)]; })) {
            items.push_back(id);
        }
    });
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
    std::erase_if(items, [&](ItemId id) { return after.contribution(id).facts.known != no_class; });
    return items;
}

template <class Scalar>
Update<Scalar> update(const PooledModel<Scalar>& model, const Evidence<Scalar>& evidence, const Changes& changes,
                      const Parallel& parallel) {
    Update<Scalar> made{make_patch(model, evidence, changes, parallel), model, {}, {}};
    made.model = model.patched({}, {&made.patch, 1});
    const Model& after = made.model.state({});
    made.items = items_to_rescore(model.state({}), after, made.patch, changes.also_scored);
    made.posteriors.resize(made.items.size());
    for_items(evidence, made.items, parallel, [&](Workspace& workspace, std::size_t position, const auto& given) {
        made.posteriors[position] = workspace.rescore(after, made.items[position], given);
    });
    return made;
}

}  // namespace crowdsage::detail::pooled
