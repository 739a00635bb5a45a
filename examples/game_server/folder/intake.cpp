#include "game_server/folder/intake.hpp"

#include <utility>

#include "game_server/folder/owner.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

Listing of_this_project(Listing listing, const fs::path& folder, Store& store) {
    check_owner(folder, listing, store.tables());
    return listing;
}

support::Dataset read_tables(const fs::path& folder) {
    const fs::path priors = folder / "priors.csv";
    const fs::path taxonomy = folder / "taxonomy.csv";
    return support::load({.priors = std::vector<std::string>(exists(priors) ? 1 : 0, priors),
                          .taxonomy = exists(taxonomy) ? taxonomy : ""},
                         {.threads = 2, .rank = "leaves", .allow = {"all"}});
}

}  // namespace

Survey::Survey(Store& store, Gallery& gallery, fs::path folder, Listing listing) try
    : store_(store),
      folder_(std::move(folder)),
      listing_(of_this_project(std::move(listing), folder_, store)),
      waiting_(listing_.examine(gallery, store)),
      data_(read_tables(folder_)),
      examples_(listing_, store.tables()),
      catalogue_(store, listing_, examples_, data_),
      descriptions_(folder_, data_.notes),
      observations_(folder_, listing_, data_.notes),
      unmatched_(recognise(observations_, store, listing_.left_out)) {
    if (catalogue_.size() < 3) {  // One is "none of these".
        support::refuse(folder_.native(),
                        " names fewer than two species; give each a folder examples/SPECIES, or a row in taxonomy.csv");
    }
} catch (const WrongFolder&) {
    throw;
} catch (const support::InputError& error) {
    // The readers end some messages with advice on options that only the other programs have.
    const std::string message = error.what();
    const std::size_t option = message.find(" --");
    support::refuse(message.substr(0, option != support::nowhere ? message.rfind(';', option) : option),
                    option != support::nowhere ? "; docs/game.md gives the columns" : "");
}

Intake Survey::apply() {
    Intake done{
        .waiting = waiting_, .has_priors = data_.items.size() > 0, .left_out = listing_.left_out, .notes = data_.notes};
    std::ranges::stable_sort(done.left_out, {}, &LeftOut::file);
    store_.transact([&](Project& project) {
        done.species = catalogue_.add_species(project);
        catalogue_.follow_taxonomy(project, data_);
        descriptions_.apply(project.db, catalogue_.species(), done.notes);
    });
    done.examples = examples_.apply(store_, catalogue_.species());
    scores_.emplace(data_, catalogue_.species(), observations_.all, store_);
    update_items();
    done.items = add_items();
    set_absent();
    return done;
}

/// Scores that an item has are only replaced by load_classifier(), which knows what the classifier has seen.
void Survey::update_items() {
    std::vector<bool> blind;
    store_.read([&](const View& view) {
        for (std::uint32_t id = 0; id < view.campaign.sizes().items; ++id) {
            blind.push_back(view.campaign.given_prior(ItemId{id}).listed().empty());
        }
    });
    std::vector<const Observation*> changed;
    for (const Observation& observation : observations_.all) {
        if (observation.item != no_item &&
            (!observation.is_stored || (blind[index(observation.item)] && !(*scores_)[observation].empty()))) {
            changed.push_back(&observation);
        }
    }
    store_.change_each(unmatched_.joined,
                       [](Project& project, const Named<ItemId>& item) { set_aside(project.db, item, "joined"); });
    store_.change_each(changed, [&](Project& project, const Observation* observation) {
        const ItemId item = observation->item;
        if (!project.campaign.features(item).empty() &&
            find_item(project.db, item).value().photos != observation->row().photos) {
            project.campaign.set_features(item, {});
        }
        put_item(project.db, observation->row());
        if (blind[index(item)] && project.campaign.item(item).status != ItemStatus::removed) {
            if (Scores::Row row = (*scores_)[*observation]; !row.empty()) {
                project.publish(
                    project.campaign.set_prior(item, Distribution<Scalar>(catalogue_.size(), std::move(row)), now()));
            }
        }
    });
}

std::size_t Survey::add_items() {
    constexpr std::size_t at_once = 2000;  // So many keep players waiting for some hundredths of a second.
    std::vector<Observation*> added;
    for (Observation& observation : observations_.all) {
        added.insert(added.end(), observation.item == no_item ? 1 : 0, &observation);
    }
    for (std::span left(added); !left.empty(); left = left.subspan(std::min(at_once, left.size()))) {
        const auto some = left.first(std::min(at_once, left.size()));
        DistributionTable<Scalar> priors(some.size(), catalogue_.size());
        for (std::uint32_t place = 0; place < some.size(); ++place) {
            priors.set(ItemId{place}, (*scores_)[*some[place]]);
        }
        store_.transact([&](Project& project) {
            std::size_t id = project.campaign.sizes().items;
            project.publish(project.campaign.add_items(priors));
            for (Observation* observation : some) {
                observation->item = static_cast<ItemId>(id++);
                put_item(project.db, observation->row());
            }
        });
    }
    return added.size();
}

/// An item whose place another has taken is only worth keeping for its votes or its expert's label.
void Survey::set_absent() {
    std::set<ItemId> joined;
    std::ranges::transform(unmatched_.joined, std::inserter(joined, joined.end()), &Named<ItemId>::id);
    std::vector<ItemId> absent = unmatched_.replaced;
    absent.insert(absent.end(), joined.begin(), joined.end());
    store_.change_each(absent, [](Project& project, ItemId item) {
        if (project.campaign.item(item).status != ItemStatus::removed && !has_offers(project.db, item) &&
            project.campaign.evidence().known_taxon(item).empty()) {
            forget_item(project, item);
        }
    });
    absent.insert(absent.end(), unmatched_.gone.begin(), unmatched_.gone.end());
    store_.transact([&, home = canonical(folder_)](Project& project) {
        project.absent = {.by_item = std::vector<bool>(project.campaign.sizes().items), .joined = joined};
        for (const ItemId item : absent) {
            if (project.campaign.item(item).status != ItemStatus::removed) {
                project.absent.by_item[index(item)] = true;
                ++project.absent.count;
            }
        }
        set_project_folder(project.db, home);
    });
}

}  // namespace game
