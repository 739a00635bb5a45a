// Changes to the whole project, and the keeper's chores on demand.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"
#include "game_server/api/warnings.hpp"

namespace game {

Json merge_species(Call& call, Project& project) {
    const auto [from, into] = Merge(call, project, field(call, "into"));
    project.publish(project.campaign.merge_classes(from, into, now()));
    move_examples(project.db, from, into);
    log_action(project.db, {.account = call.player,
                            .verb = "merge",
                            .detail = join(taxon_name(project.db, from), " into ", taxon_name(project.db, into))});
    return Json::object();
}

Json delete_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    remove_item(project, item);
    for (const std::string& content : find_item(project.db, item).value().contents()) {
        call.host.gallery.discard(content);
    }
    log_action(project.db, {.account = call.player, .verb = "remove", .item = item});
    return Json::object();
}

Reply change_classifier(Call& call) {
    constexpr std::array kinds{"nothing", "settled", "listed"};
    const auto trained_on = static_cast<TrainedOn>(one_of("trained_on", text_field(call, "trained_on"), kinds));
    const auto [replaced, kept, lacking] = call.host.keeper.change_classifier(trained_on);
    call.host.store.transact([&, count = replaced](Project& project) {
        log_action(project.db, {.account = call.player, .verb = "classifier", .detail = counted(count, "picture")});
    });
    return Json{{"replaced", replaced}, {"kept", kept}, {"lacking", lacking}};
}

Reply scan_folder(Call& call) {
    const Intake found = call.host.keeper.scan();
    return Json{{"species", found.species},
                {"examples", found.examples},
                {"items", found.items},
                {"waiting", found.waiting},
                {"notes", find_warnings(call.host)}};
}

Reply run_refit(Call& call) {
    return Json{{"fit", call.host.keeper.refit(!field(call, "full").is_null() && flag_field(call, "full"))}};
}

Reply take_snapshot(Call& call) {
    call.host.keeper.snapshot();
    return Json::object();
}

}  // namespace game
