// The experts' queue, why an item has its label, and spot checks.

#include <crowdsage/inference/explanation.hpp>
#include <random>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

constexpr std::size_t items_per_page = 30;

/// What the classifier and each vote did to the odds of the item's label against its runner-up.
Json explanation(Project& project, ItemId item) {
    const Campaign<Scalar>& campaign = project.campaign;
    const Evidence<Scalar>& evidence = campaign.evidence();
    const std::vector<Vote> votes = campaign.votes(item);
    const std::vector<VoteContext> contexts = campaign.contexts(item);
    const std::vector<GroupVote> group_votes = campaign.group_votes(item);
    const Explanation why = explain(campaign.model().value_or(PooledModel<Scalar>()), item,
                                    ItemEvidence<Scalar>{.prior = evidence.priors()[item],
                                                         .votes = votes,
                                                         .contexts = contexts,
                                                         .group_votes = group_votes,
                                                         .known_group = evidence.known_taxon(item).group(),
                                                         .taxonomy = &campaign.taxonomy(),
                                                         .calibrated = evidence.calibrated(item)});
    Json effects = Json::array();
    const auto add = [&](AnnotatorId voter, Taxon answer, double log_odds) {
        effects.push_back({{"player", player_name(project.db, voter)},
                           {"answer", named(project.db, answer)},
                           {"log_odds", log_odds}});
    };
    for (const VoteEffect& effect : why.votes) {
        add(effect.vote.annotator, effect.vote.label, effect.log_odds);
    }
    for (const GroupVoteEffect& effect : why.group_votes) {
        add(effect.vote.annotator, effect.vote.group, effect.log_odds);
    }
    return {{"winner", named(project.db, why.winner)},
            {"runner_up", named(project.db, why.runner_up)},
            {"log_odds", why.log_odds},
            {"classified", why.classified},
            {"prior", why.prior},
            {"votes", effects},
            {"adjustment", why.adjustment}};
}

/// The item's likeliest species, in that order.
Json candidates(Project& project, ItemId item) {
    constexpr std::size_t most = 6;
    const auto listed = project.campaign.posteriors()[item].listed();
    std::vector likeliest(listed.begin(), listed.end());
    std::ranges::stable_sort(likeliest, std::greater(), &ClassProbability<Scalar>::probability);
    Json all = Json::array();
    for (const auto& entry : std::span(likeliest).first(std::min(most, likeliest.size()))) {
        all.push_back({{"species", card(project, entry.label)}, {"probability", entry.probability}});
    }
    return all;
}

Taxon one_taxon(const Naming& naming) {
    if (naming.species.size() > 1) {
        deny(400, "an expert's label is one species or a group");
    }
    return naming.species.empty() ? Taxon(naming.group) : Taxon(naming.species.front());
}

/// The spot check that this expert has been dealt, unless its label has since been withdrawn or replaced.
std::optional<ItemId> dealt_spot_check(const Call& call, Project& project) {
    const Json item = project.db.value("SELECT item FROM spot_checks WHERE account = ?", call.player);
    if (item.is_null() || project.lost.contains(item.get<ItemId>()) ||
        !project.campaign.evidence().known_taxon(item).empty()) {
        return std::nullopt;
    }
    const ItemStatus status = project.campaign.item(item).status;
    const bool validated = status == ItemStatus::validated || status == ItemStatus::validated_group;
    return validated ? std::optional(item.get<ItemId>()) : std::nullopt;
}

}  // namespace

Json show_queue(Call& /*call*/, Project& project) {
    Json items = Json::array();
    for (const ExpertTask& task : project.campaign.expert_queue(items_per_page + project.lost.size())) {
        if (items.size() < items_per_page && !project.lost.contains(task.item)) {
            items.push_back(standing(project, task.item));
        }
    }
    return {{"items", items}, {"waiting", project.campaign.counts().needs_expert}};
}

Json list_items(Call& call, Project& project) {
    constexpr std::size_t most_passed = 20'000;  // It bounds the time under the lock.
    const std::string status = query_text(call, "status");
    const auto wanted = static_cast<ItemStatus>(status.empty() ? 0 : one_of("status", status, status_names));
    Json items = Json::array();
    Json next;
    std::size_t passed = 0;
    const auto add = [&](SQLite::Statement& row) {
        if (items.size() == items_per_page || ++passed > most_passed) {
            next = row.getColumn(1).getString();
            return false;
        }
        const ItemId item{row.getColumn(0).getUInt()};
        const ItemStatus has = project.campaign.item(item).status;
        if (has != ItemStatus::removed && (status.empty() || has == wanted)) {
            items.push_back(standing(project, item));
        }
        return true;
    };
    project.db.each("SELECT id, file FROM items WHERE file >= ? ORDER BY file", add, query_text(call, "from"));
    return {{"items", items}, {"next", next}};
}

Json explain_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    const bool informed = project.campaign.evidence().has_evidence(item);
    return {{"standing", standing(project, item)},
            {"candidates", informed ? candidates(project, item) : Json::array()},
            {"explanation", informed ? explanation(project, item) : Json()}};
}

Json label_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    project.publish(project.campaign.set_expert_taxon(item, one_taxon({call, project}), now()));
    return standing(project, item);
}

/// An expert cannot pass a check on for another, since leaving out the hard ones would flatter the precision.
Json draw_spot_check(Call& call, Project& project) {
    std::optional<ItemId> item = dealt_spot_check(call, project);
    if (!item) {
        Random random(std::random_device{}());
        std::vector<ItemId> sample = project.campaign.sample_validated(project.lost.size() + 1, random);
        std::erase_if(sample, [&](ItemId drawn) { return project.lost.contains(drawn); });
        if (sample.empty()) {
            return {{"task", nullptr}};
        }
        item = sample.front();
        project.db.run("REPLACE INTO spot_checks VALUES (?, ?)", call.player, *item);
    }
    return {{"task", puzzle(project, *item)}};
}

Json answer_spot_check(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    const Taxon label = one_taxon({call, project});
    if (!label.is_class()) {
        deny(400, "a spot check takes one species");
    }
    if (dealt_spot_check(call, project) != item) {
        deny(409, "this picture is not your spot check, or its label has changed; draw another");
    }
    const auto before = project.campaign.item(item);
    const Taxon claimed = before.status == ItemStatus::validated ? Taxon(before.label) : before.taxon;
    project.publish(project.campaign.set_expert_label(item, label.label(), now(), Selection::random));
    project.db.run("DELETE FROM spot_checks WHERE account = ?", call.player);
    return {{"claimed", named(project.db, claimed)}, {"agreed", project.campaign.taxonomy().contains(claimed, label)}};
}

}  // namespace game
