// The experts' queue, why an item has its label, and an expert's say.

#include <crowdsage/inference/explanation.hpp>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// What the classifier and each vote did to the odds of the item's label, an expert's too, against its runner-up.
Json explanation(const View& view, ItemId item) {
    const Campaign<Scalar>& campaign = view.campaign;
    const Evidence<Scalar>& evidence = campaign.evidence();
    const std::vector<Vote> votes = campaign.votes(item);
    const std::vector<VoteContext> contexts = campaign.contexts(item);
    const std::vector<GroupVote> group_votes = campaign.group_votes(item);
    const Taxon expert = evidence.known_taxon(item);
    const bool names_one = !expert.empty() && campaign.taxonomy().size(expert) == 1;  // A genus can have one species.
    const Explanation why =
        explain(campaign.model().value_or(PooledModel<Scalar>()), item,
                ItemEvidence<Scalar>{
                    .prior = evidence.priors()[item],
                    .votes = votes,
                    .contexts = contexts,
                    .group_votes = group_votes,
                    .known_group = names_one ? no_group : expert.group(),
                    .taxonomy = &campaign.taxonomy(),
                    .calibrated = evidence.calibrated(item),
                    .known = names_one ? std::optional(campaign.taxonomy().first_class(expert)) : std::nullopt});
    Json effects = Json::array();
    const auto add = [&](AnnotatorId voter, Taxon answer, double log_odds) {
        effects.push_back(
            {{"player", player_name(view.db, voter)}, {"answer", named(view.db, answer)}, {"log_odds", log_odds}});
    };
    for (const VoteEffect& effect : why.votes) {
        add(effect.vote.annotator, effect.vote.label, effect.log_odds);
    }
    for (const GroupVoteEffect& effect : why.group_votes) {
        add(effect.vote.annotator, effect.vote.group, effect.log_odds);
    }
    return {{"expert", named(view.db, expert)},
            {"winner", named(view.db, why.winner)},
            {"runner_up", named(view.db, why.runner_up)},
            {"log_odds", why.log_odds},
            {"classified", why.classified},
            {"prior", why.prior},
            {"votes", effects},
            {"adjustment", why.adjustment}};
}

/// The item's likeliest species, in that order.
Json candidates(const View& view, ItemId item) {
    constexpr std::size_t most = 6;
    const auto listed = view.campaign.posteriors()[item].listed();
    std::vector likeliest(listed.begin(), listed.end());
    std::ranges::stable_sort(likeliest, std::greater(), &ClassProbability<Scalar>::probability);
    Json all = Json::array();
    for (const auto& entry : std::span(likeliest).first(std::min(most, likeliest.size()))) {
        all.push_back({{"species", card(view, entry.label)}, {"probability", entry.probability}});
    }
    return all;
}

/// The first so many of the queue, less those that are gone, that other experts hold, or that this one has passed over.
std::vector<ItemId> queue_for(const Call& call, const View& view, std::size_t count, std::vector<ItemId> passed = {}) {
    for (const Named<ItemId>& held : held_by_others(view.db, call.player)) {
        passed.push_back(held.id);
    }
    std::vector<ItemId> items;
    for (const ExpertTask& task : view.campaign.expert_queue(count + passed.size() + view.absent.count)) {
        if (items.size() < count && !view.absent.contains(task.item) && std::ranges::count(passed, task.item) == 0) {
            items.push_back(task.item);
        }
    }
    return items;
}

/// An expert may change an item if they have seen all that was done to it: their request has its version, or else the
/// last change was their own.
void check_version(const Call& call, Database& db, ItemId item) {
    const std::vector<Action> actions = actions_on(db, item);
    const bool given = !field(call, "version").is_null();
    const std::uint64_t version = given ? whole_field(call, "version") : 0;
    if (!actions.empty() && version != actions.front().id && actions.front().account != call.player) {
        const std::optional<Account> other = find_account(db, actions.front().account);
        deny(409, other ? other->name : "another expert", " has changed this picture",
             given ? " since you opened it; look at it again" : "; look at it, and send its version with your change");
    }
}

}  // namespace

Json show_queue(Call& call, const View& view) {
    Json items = Json::array();
    for (const ItemId item : queue_for(call, view, items_per_page)) {
        items.push_back(standing(view, item));
    }
    return {{"items", items}, {"waiting", view.campaign.counts().needs_expert}};
}

Json hold_next(Call& call, Project& project) {
    std::vector<ItemId> passed;
    for (const Json& id : ids_field(call, "passed")) {
        if (!id.is_number_unsigned() || id >= project.campaign.sizes().items) {
            deny(400, "passed must name items by their ids");
        }
        passed.push_back(id);
    }
    const std::vector<ItemId> next = queue_for(call, project, 1, passed);
    if (next.empty()) {
        return {{"item", nullptr}};
    }
    hold(project.db, call.player, next.front());
    return {{"item", next.front()}};
}

Json hold_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    for (const Named<ItemId>& held : held_by_others(project.db, call.player)) {
        if (held.id == item) {
            return {{"held_by", held.name}};
        }
    }
    hold(project.db, call.player, item);
    return {{"held_by", nullptr}};
}

Json explain_item(Call& call, const View& view) {
    const ItemId item = path_item(call, view);
    const bool informed = view.campaign.evidence().has_evidence(item);
    return {{"standing", standing(view, item)},
            {"candidates", informed ? candidates(view, item) : Json::array()},
            {"explanation", informed ? explanation(view, item) : Json()},
            {"log", actions_view(view.db, actions_on(view.db, item))}};
}

Json label_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    const Taxon label = one_taxon(call, project);
    check_version(call, project.db, item);
    if (label != project.campaign.evidence().known_taxon(item)) {
        project.publish(project.campaign.set_expert_label(item, label, now()));
        log_action(project.db, {.account = call.player,
                                .verb = label.empty() ? "withdraw" : "label",
                                .item = item,
                                .detail = taxon_name(project.db, label)});
    }
    return standing(project, item);
}

Json resume_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    check_version(call, project.db, item);
    if (project.campaign.item(item).status != ItemStatus::needs_expert) {
        deny(409, "only a picture that needs an expert can go back to the players");
    }
    project.publish(project.campaign.resume(item, now()));
    log_action(project.db, {.account = call.player, .verb = "resume", .item = item});
    return standing(project, item);
}

}  // namespace game
