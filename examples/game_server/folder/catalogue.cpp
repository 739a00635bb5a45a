#include "game_server/folder/catalogue.hpp"

#include <map>

#include "game_server/store/experts.hpp"
#include "game_server/store/taxa.hpp"
#include "support/text/unicode.hpp"

namespace game {
namespace {

/// Gives one text for "Acer rubrum", "acer_rubrum" and "Acer-rubrum".
std::string gist(const std::string& name) {
    std::string letters = support::fold(name);
    std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
    return letters;
}

/// The file's taxa by their depth. Linked in that order, they never form a cycle on the way.
std::multimap<std::size_t, Taxon> top_down(const support::Dataset& data) {
    const Taxonomy& tree = data.evidence.taxonomy();
    std::multimap<std::size_t, Taxon> taxa;
    for (support::Key id = 0; id < data.classes.size() + data.groups.size(); ++id) {
        std::size_t depth = 0;
        for (GroupId above = tree.parent(data.taxon(id)); above != no_group; above = tree.parent(above)) {
            ++depth;
        }
        taxa.emplace(depth, data.taxon(id));
    }
    return taxa;
}

}  // namespace

Catalogue::Catalogue(Store& store, const Listing& listing, const Examples& examples, const support::Dataset& data) {
    std::vector<Named<ClassId>> old = old_names(store.tables());
    for (const auto& [group, name] : all_groups(store.tables())) {
        groups_.emplace(name, group);
    }
    const std::vector<Named<ClassId>> stored = all_species(store.tables());
    for (const auto& [label, name] : stored) {
        species_.emplace(name, label);
    }
    stored_ = stored.size();
    renamed_ = examples.renamed(species_);
    for (const auto& [name, label] : renamed_) {
        old.push_back(stored.at(index(label)));
        species_.erase(old.back().name);
        species_.emplace(name, label);
    }
    new_species_.insert(listing.species.begin(), listing.species.end());
    std::erase_if(new_species_, [this](const std::string& name) { return species_.contains(name); });
    for (const auto& [label, name] : old) {
        if (!new_species_.contains(name) && !data.groups.find(name)) {
            species_.emplace(name, label);
        }
    }
    for (std::size_t id = 0; id < data.classes.size(); ++id) {
        if (std::string name = data.classes[id]; !species_.contains(name) && !new_species_.contains(name)) {
            untaught_.push_back(std::move(name));
        }
    }
    check_spelling(data);
    new_species_.insert(untaught_.begin(), untaught_.end());
    check_ranks(store, data);
}

void Catalogue::check_spelling(const support::Dataset& data) const {
    std::unordered_map<std::string, std::string> spellings;
    for (const std::string& name : new_species_) {
        spellings.emplace(gist(name), name);
    }
    for (const auto& [name, label] : species_) {
        spellings.emplace(gist(name), name);
    }
    for (const std::string& name : untaught_) {
        if (const auto near = spellings.find(gist(name)); near != spellings.end()) {
            support::refuse("priors.csv or taxonomy.csv has ", support::shown(name), ", and the project has ",
                            support::shown(near->second), "; spell them alike");
        }
    }
    const auto is_known = [&](const ClassProbability<Scalar>& entry) {
        const std::string name = data.classes[entry.label];
        return species_.contains(name) || new_species_.contains(name);
    };
    const DistributionTable<Scalar>& priors = data.evidence.priors();
    bool fits = priors.listed() == 0 || size() == 1;
    for (std::uint32_t item = 0; item < priors.items() && !fits; ++item) {
        fits = std::ranges::any_of(priors[ItemId{item}].listed(), is_known);
    }
    if (!fits) {
        support::refuse("no label in priors.csv is one of the project's species; name them as the folders in examples");
    }
}

void Catalogue::check_ranks(Store& store, const support::Dataset& data) const {
    std::set<std::string> new_names = new_species_;
    for (const auto& [name, label] : renamed_) {
        new_names.insert(name);
    }
    for (const std::string& name : new_names) {
        if (groups_.contains(name) || data.groups.find(name)) {
            support::refuse(support::shown(name),
                            " is a species, and also a parent in taxonomy.csv; rename one of the two");
        }
    }
    for (std::size_t id = 0; id < data.groups.size(); ++id) {
        const auto old = species_.find(data.groups[id]);
        const auto in_use = [&](const View& view) { return view.campaign.heir(old->second) == old->second; };
        if (old != species_.end() && store.read(in_use)) {
            support::refuse(support::shown(old->first), " is a parent in taxonomy.csv, and a species of the project; ",
                            "merge that species into another first");
        }
    }
}

std::size_t Catalogue::add_species(Project& project) {
    for (const auto& [name, label] : renamed_) {
        log_action(project.db, {.verb = "rename", .detail = join(taxon_name(project.db, label), " to ", name)});
        rename_species(project.db, label, name);
    }
    for (const std::string& name : new_species_) {
        add_name(project.db, species_[name] = project.campaign.add_class(), name);
    }
    stored_ = size();
    return std::exchange(new_species_, {}).size();
}

void Catalogue::follow_taxonomy(Project& project, const support::Dataset& data) {
    Campaign<Scalar>& campaign = project.campaign;
    Taxonomy tree = campaign.taxonomy();
    tree.grow(size());
    for (std::size_t id = 0; id < data.groups.size(); ++id) {
        if (const std::string name = data.groups[id]; !groups_.contains(name)) {
            add_name(project.db, groups_[name] = tree.add_group(), name);
        }
    }
    // New links are stored together, since each change of the tree judges every item again.
    bool grown = tree.groups() > campaign.taxonomy().groups();
    const auto store_growth = [&] {
        if (std::exchange(grown, false)) {
            project.publish(campaign.set_taxonomy(tree, now()));
        }
    };
    for (const auto& [depth, listed] : top_down(data)) {
        const Taxon child = listed.is_class() ? Taxon(species_.at(data.name(listed))) : groups_.at(data.name(listed));
        const GroupId parent = depth > 0 ? groups_.at(data.groups[data.evidence.taxonomy().parent(listed)]) : no_group;
        if (tree.parent(child) == parent ||
            (child.is_class() && (depth == 0 || campaign.heir(child.label()) != child))) {
            continue;
        }
        if (tree.parent(child) == no_group) {
            tree.set_parent(child, parent);
            grown = true;
        } else {
            store_growth();
            project.publish(campaign.move_taxon(child, parent, now()));
            tree = campaign.taxonomy();
            tree.grow(size());
        }
    }
    store_growth();
}

}  // namespace game
