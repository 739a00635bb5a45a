#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/fit/update.hpp>
#include <crowdsage/inference/detail/pooled/shared_model.hpp>
#include <cstddef>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// The definitions for update.hpp. Start reading at update().
namespace crowdsage::detail::pooled {

/// Calls visit(workspace, position) for each position below `count`, on all threads.
template <class Visit>
void with_workspaces(std::size_t count, const Parallel& parallel, const Visit& visit) {
    parallel.for_ranges(count, item_grain / 4, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        Workspace workspace;
        for (std::size_t position = begin; position < end; ++position) {
            visit(workspace, position);
        }
    });
}

template <class Scalar>
std::vector<AnnotatorId> grown_accounts(const PooledModel<Scalar>& model, const Changes<Scalar>& changes) {
    const Model& old = SharedModel::of(model).counted();
    const AccountGroups& linked = old.accounts.linked;
    std::map<AnnotatorId, double> added;
    std::vector<VoteContext> contexts;
    std::vector<VoteRecord> votes;
    for (std::size_t position = 0; position < changes.items.size(); ++position) {
        votes.clear();
        append_records(changes.items.evidence(position, old.taxonomy, contexts), linked, 0, votes);
        std::ranges::for_each(votes, [&](const VoteRecord& vote) { added[vote.annotator] += fine(vote.weight); });
        for (const VoteRecord& vote : old.contribution(changes.items.id(position)).votes) {
            added[vote.annotator] -= fine(vote.weight);
        }
    }
    for (const QuizRecord& quiz : changes.quizzes) {
        added[linked.leader(quiz.annotator)] += fine(old.parameters.quiz_weight * quiz.weight);
    }
    const auto step = [](double answers) { return std::floor(std::log1p(answers) / std::log(rescoring_growth)); };
    std::vector<AnnotatorId> grown;
    for (const auto& [person, more] : added) {
        const Totals& own = old.counts.of(person).totals;
        if (const double before = own.votes + own.quizzes.total(); step(before) != step(before + more)) {
            grown.push_back(person);
        }
    }
    const auto leaders = std::ssize(grown);
    for (const auto& [account, leader] : linked.links) {
        if (account != leader && std::binary_search(grown.begin(), grown.begin() + leaders, leader)) {
            grown.push_back(account);
        }
    }
    return grown;
}

/// Each changed item gets its first guess and one pass of a fit, against the counts of all the others.
template <class Scalar>
Patch make_patch(const Model& old, const Changes<Scalar>& changes, const Parallel& parallel) {
    Patch patch{changes.sizes.items, changes.sizes.annotators, {}, changes.quizzes, changes.forgotten};
    patch.changed.resize(changes.items.size());
    with_workspaces(changes.items.size(), parallel, [&](Workspace& workspace, std::size_t position) {
        const ItemId id = patch.changed[position].first = changes.items.id(position);
        workspace.load(old, id, changes.items.evidence(position, old.taxonomy, workspace.contexts),
                       changes.items.known(position));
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
    return patch;
}

template <class Scalar>
Update<Scalar> update(const PooledModel<Scalar>& model, const Changes<Scalar>& changes, const Parallel& parallel) {
    Update<Scalar> made{make_patch(SharedModel::of(model).counted(), changes, parallel), model, {}, {}};
    made.model = patched(model, {&made.patch, 1});
    const Model& after = SharedModel::of(made.model).counted();
    std::vector<std::tuple<ItemId, const Excerpt<Scalar>*, std::size_t>> wanted;
    for (const Excerpt<Scalar>* excerpt : {&changes.items, &changes.also_scored}) {
        for (std::size_t position = 0; position < excerpt->size(); ++position) {
            const ItemId id = excerpt->id(position);
            const bool is_affected =
                excerpt == &changes.also_scored ||
                std::ranges::binary_search(made.patch.changed, id, {}, &std::pair<ItemId, OwnedContribution>::first);
            if (is_affected && excerpt->known(position) == no_class) {
                wanted.emplace_back(id, excerpt, position);
            }
        }
    }
    std::ranges::sort(wanted, {}, [](const auto& entry) { return std::get<0>(entry); });
    made.items.resize(wanted.size());
    made.posteriors.resize(wanted.size());
    with_workspaces(wanted.size(), parallel, [&](Workspace& workspace, std::size_t place) {
        const auto [id, excerpt, position] = wanted[place];
        made.items[place] = id;
        made.posteriors[place] =
            workspace.rescore(after, id, excerpt->evidence(position, after.taxonomy, workspace.contexts));
    });
    return made;
}

template <class Scalar>
PooledModel<Scalar> patched(const PooledModel<Scalar>& model, std::span<const Patch> patches) {
    Model copy = SharedModel::of(model).counted();
    for (const Patch& patch : patches) {
        copy.put(patch);
    }
    return SharedModel::wrap<Scalar>(std::move(copy));
}

template <class Scalar>
Distribution<Scalar> calibrated_prior(const PooledModel<Scalar>& model, ItemId item,
                                      const DistributionView<Scalar>& prior, const Taxonomy& tree) {
    SharedModel& shared = SharedModel::of(model);
    return shared.with_workspace([&](Workspace& workspace) {
        workspace.load(shared.counted(), item, ItemEvidence<Scalar>{.prior = prior, .taxonomy = &tree});
        workspace.scorer.score();
        std::vector<double> belief(workspace.scorer.slots.size());
        std::ranges::generate(belief, [&, slot = 0U]() mutable { return workspace.scorer.belief(slot++); });
        normalise(belief);
        return distribution_of<Scalar>(workspace.scorer.slots, belief);
    });
}

}  // namespace crowdsage::detail::pooled
