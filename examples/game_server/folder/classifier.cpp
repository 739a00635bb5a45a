// Changing to a retrained classifier.

#include "game_server/folder/intake.hpp"
#include "game_server/folder/scores.hpp"
#include "game_server/store/names.hpp"

namespace game {

ClassifierChange load_classifier(Store& store, const std::filesystem::path& folder, TrainedOn trained_on) {
    const support::Dataset data = support::load({.priors = {folder / "priors.csv"}});
    const support::Names listed =
        trained_on == TrainedOn::listed ? support::load({.known = folder / "trained_on.csv"}).items : support::Names();
    Database db = store.reader();
    const auto species = ids_by_name<ClassId>(db, all_species);
    const std::vector<std::string> files = names_by_id(db, all_items);
    Scores scores(data, species);
    DistributionTable<Scalar> priors(files.size(), species.size());
    std::vector<ItemId> trained;
    for (std::uint32_t id = 0; id < files.size(); ++id) {
        priors.set(ItemId{id}, scores[files[id]]);
        if (listed.find(support::normalise(files[id]))) {
            trained.push_back(ItemId{id});
        }
    }
    if (priors.listed() == 0) {
        support::refuse("priors.csv names none of the pictures in items; its items must be their file names");
    }
    if (trained_on == TrainedOn::listed && trained.empty()) {
        support::refuse("trained_on.csv names none of the pictures in items; its items must be their file names");
    }
    return store.transact([&](Project& project) {
        if (trained_on == TrainedOn::settled) {
            for (const auto status : {ItemStatus::validated, ItemStatus::validated_group, ItemStatus::known}) {
                std::ranges::copy(project.campaign.items(status), std::back_inserter(trained));
            }
        }
        project.publish(project.campaign.replace_classifier(priors, trained, now()));
        std::ranges::sort(trained);
        ClassifierChange change{.kept = trained.size()};
        for (std::uint32_t id = 0; id < files.size(); ++id) {
            const bool scored = !priors[ItemId{id}].listed().empty();
            change.replaced += scored && !std::ranges::binary_search(trained, ItemId{id}) ? 1 : 0;
        }
        return change;
    });
}

}  // namespace game
