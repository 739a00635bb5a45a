// Experts name validated pictures that are drawn at random, which measures how often such labels are right.

#include <random>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// The spot check that this expert has been dealt, unless its label has since been withdrawn or replaced.
std::optional<ItemId> dealt_spot_check(const Call& call, const View& view) {
    const std::optional<ItemId> item = spot_check_of(view.db, call.player);
    const bool stands = item && !view.absent.contains(*item) && is_settled(view.campaign.item(*item).status) &&
                        view.campaign.evidence().known_taxon(*item).empty();
    return stands ? item : std::nullopt;
}

}  // namespace

/// An expert cannot pass a check on for another, since leaving out the hard ones would flatter the precision.
Json draw_spot_check(Call& call, Project& project) {
    std::optional<ItemId> item = dealt_spot_check(call, project);
    if (!item) {
        Random random(std::random_device{}());
        const std::vector<ItemId> order = project.campaign.sample_validated(max_count, random);
        const auto drawn = std::ranges::find_if(
            order, [&](ItemId id) { return !project.absent.contains(id) && !is_spot_checked(project.db, id); });
        if (drawn != order.end()) {
            set_spot_check(project.db, call.player, item.emplace(*drawn));
        }
    }
    return {{"task", item ? puzzle(project, *item) : Json()},
            {"precision", precision_view(project.campaign.spot_checks())}};
}

Json answer_spot_check(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    const Taxon answer = one_taxon(call, project);
    if (answer.empty() != (!field(call, "unsure").is_null() && flag_field(call, "unsure"))) {
        deny(400, "a spot check takes one species, a group, or unsure");
    }
    if (dealt_spot_check(call, project) != item) {
        deny(409, "this picture is not your spot check, or its label has changed; draw another");
    }
    Campaign<Scalar>& campaign = project.campaign;
    const Taxon claimed = settled_as(campaign, item);
    project.publish(campaign.set_expert_taxon(item, answer, now(), Selection::random));
    end_spot_check(project.db, call.player);
    log_action(project.db,
               {.account = call.player, .verb = "spot_check", .item = item, .detail = taxon_name(project.db, answer)});
    const bool agreed = !answer.empty() && campaign.taxonomy().contains(claimed, answer);
    const bool undecided = !agreed && (answer.empty() || campaign.taxonomy().contains(answer, claimed));
    return {{"claimed", named(project.db, claimed)},
            {"agreed", undecided ? Json() : Json(agreed)},
            {"precision", precision_view(campaign.spot_checks())}};
}

}  // namespace game
