// Experts name the audit's pictures, or else random validated ones, which measures how often labels are right.

#include <random>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

bool is_audited(const View& view, ItemId item) {
    return std::ranges::count(view.campaign.drawn_audit().drawn, item, &DrawnItem::item) > 0;
}

/// The spot check that this expert has been dealt, unless its label has since been withdrawn or replaced.
std::optional<ItemId> dealt_spot_check(const Call& call, const View& view) {
    const std::optional<ItemId> item = spot_check_of(view.db, call.player);
    const bool stands = item && !view.absent.contains(*item) &&
                        view.campaign.item(*item).status != ItemStatus::removed &&
                        (is_settled(view.campaign.item(*item).status) || is_audited(view, *item)) &&
                        view.campaign.evidence().known_taxon(*item).empty();
    return stands ? item : std::nullopt;
}

}  // namespace

/// An expert cannot pass a check on for another, since leaving out the hard ones would flatter the precision.
Json draw_spot_check(Call& call, Project& project) {
    std::optional<ItemId> item = dealt_spot_check(call, project);
    if (!item) {
        Random random(std::random_device{}());
        std::vector<ItemId> order = unanswered_audit(project);
        portable::shuffle(order, random);
        // One that another expert has open comes last, so that it is not left for ever.
        std::ranges::stable_partition(order, [&](ItemId id) { return !is_being_checked(project.db, id); });
        const bool for_audit = !order.empty();
        order = for_audit ? order : project.campaign.sample_validated(max_count, random);
        const auto drawn = std::ranges::find_if(order, [&](ItemId id) {
            return for_audit || (!project.absent.contains(id) && !is_being_checked(project.db, id) &&
                                 !has_spot_answer(project.db, id));
        });
        if (drawn != order.end()) {
            set_spot_check(project.db, call.player, item.emplace(*drawn));
        }
    }
    return {{"task", item ? puzzle(project, *item) : Json()},
            {"waiting", unanswered_audit(project).size()},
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
    const bool for_audit = is_audited(project, item);  // An audit is no even sample of the validated pictures.
    const Taxon claimed =
        is_settled(campaign.item(item).status) ? settled_as(campaign, item) : campaign.item(item).label;
    project.publish(campaign.set_expert_label(item, answer, now(), for_audit ? Selection::chosen : Selection::random));
    end_spot_check(project.db, call.player);
    log_action(project.db,
               {.account = call.player, .verb = "spot_check", .item = item, .detail = taxon_name(project.db, answer)});
    const bool agreed = !answer.empty() && campaign.taxonomy().contains(claimed, answer);
    const bool undecided =
        !agreed && (answer.empty() || claimed.empty() || campaign.taxonomy().contains(answer, claimed));
    return {{"claimed", named(project.db, claimed)},
            {"agreed", undecided ? Json() : Json(agreed)},
            {"precision", precision_view(campaign.spot_checks())}};
}

}  // namespace game
