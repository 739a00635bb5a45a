// Changes to the whole project, and the keeper's chores on demand.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"

namespace game {

Json merge_species(Call& call, Project& project) {
    const ClassId from{path_id(call, "species", project.campaign.sizes().classes)};
    const ClassId into = as_species(project, field(call, "into"), "into");
    if (project.campaign.heir(from) != from) {
        deny(409, "that species has been merged already");
    }
    if (from == into || from == none_of_these || into == none_of_these) {
        deny(400, "a merge takes two different species, and \"none of these\" is not one");
    }
    project.publish(project.campaign.merge_classes(from, into, now()));
    project.db.run("UPDATE examples SET species = ? WHERE species = ?", into, from);
    return Json::object();
}

/// Its row stays, so that the next scan does not take its file for a new one.
Json remove_item(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    project.publish(project.campaign.remove_item(item, now()));
    project.db.run("DELETE FROM news WHERE item = ?", item);
    project.db.run("DELETE FROM offers WHERE item = ?", item);
    return Json::object();
}

Reply change_classifier(Call& call) {
    constexpr std::array kinds{"nothing", "settled", "listed"};
    const auto trained_on = static_cast<TrainedOn>(one_of("trained_on", text_field(call, "trained_on"), kinds));
    const ClassifierChange change = call.host.keeper.change_classifier(trained_on);
    return Json{{"replaced", change.replaced}, {"kept", change.kept}};
}

Reply scan_folder(Call& call) {
    const Intake found = call.host.keeper.scan();
    return Json{
        {"species", found.species}, {"examples", found.examples}, {"items", found.items}, {"notes", found.notes}};
}

Reply run_refit(Call& call) {
    return Json{{"fit", call.host.keeper.refit(!field(call, "full").is_null() && flag_field(call, "full"))}};
}

Reply take_snapshot(Call& call) {
    call.host.keeper.snapshot();
    return Json::object();
}

}  // namespace game
