// Changing to a retrained classifier.

#include "game_server/folder/intake.hpp"

namespace game {

ClassifierChange Survey::load_classifier(TrainedOn trained_on) {
    if (waiting_ > 0) {
        deny(409, "the server has yet to read ", counted(waiting_, "picture"), "; try again when it has");
    }
    const support::Names listed = trained_on == TrainedOn::listed
                                      ? support::load({.known = {folder_ / "trained_on.csv"}}, {.allow = {"all"}}).items
                                      : support::Names();
    const Mentions mentions(listed);
    const std::size_t items = store_.read([](const View& view) { return view.campaign.sizes().items; });
    DistributionTable<Scalar> priors(items, catalogue_.size());
    std::vector<bool> is_listed(items);
    for (const Observation& observation : observations_.all) {
        priors.set(observation.item, (*scores_)[observation]);
        is_listed[index(observation.item)] = !mentions.of(observation).empty();
    }
    if (priors.listed() == 0) {
        support::refuse("priors.csv names none of the pictures; its items must be their paths under items");
    }
    if (trained_on == TrainedOn::listed && std::ranges::count(is_listed, true) == 0) {
        support::refuse("trained_on.csv names none of the pictures; its items must be their paths under items");
    }
    const auto job = store_.large_job();
    return store_.transact([&](Project& project) {
        ClassifierChange change;
        std::vector<ItemId> trained;
        for (std::uint32_t id = 0; id < items; ++id) {
            const ItemId item{id};
            const ItemStatus status = project.campaign.item(item).status;
            if (status == ItemStatus::removed) {
                continue;
            }
            if (is_listed[id] || (trained_on == TrainedOn::settled && is_settled(status))) {
                trained.push_back(item);
            } else {
                ++(priors[item].listed().empty() ? change.lacking : change.replaced);
            }
        }
        change.kept = trained.size();
        project.publish(project.campaign.replace_classifier(priors, trained, now()));
        return change;
    });
}

}  // namespace game
