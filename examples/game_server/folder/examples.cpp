#include "game_server/folder/examples.hpp"

#include <set>

namespace game {

Examples::Examples(Listing& listing, Database& db) : listing_(listing) {
    std::unordered_map<std::string, const File*> first;  // By content.
    std::unordered_map<std::string, const File*> by_path;
    std::set<std::string> disputed;
    for (const File& file : listing.examples()) {
        if (file.is_sound() &&
            species_of(first.emplace(file.content, &file).first->second->path) != species_of(file.path)) {
            disputed.insert(file.content);
        }
    }
    for (const File& file : listing.examples()) {
        if (disputed.contains(file.content)) {
            first.erase(file.content);
            listing.left_out.push_back({file.path, "it is in the folders of several species"});
        } else if (file.is_sound() && first.at(file.content) != &file) {
            listing.left_out.push_back({file.path, "it is a copy of " + first.at(file.content)->path});
        } else if (file.is_sound()) {
            by_path.emplace(file.path, &file);
            new_.push_back(&file);
        }
    }
    std::set<const File*> taken;
    for (Example& example : all_examples(db)) {
        // An example of version 1 has its path in place of its content.
        const File* const file = example.content.find('/') == support::nowhere ? first[example.content]
                                                                               : by_path["examples/" + example.content];
        taken.insert(file);
        known_.push_back({std::move(example), file});
    }
    std::erase_if(new_, [&](const File* file) { return taken.contains(file); });
}

std::map<std::string, ClassId> Examples::renamed(const std::unordered_map<std::string, ClassId>& species) const {
    std::map<ClassId, std::multiset<std::string>> strays;  // Each moved example's new folder, or "" if it is gone.
    for (const auto& [example, file] : known_) {
        if (const std::string folder = file != nullptr ? species_of(file->path) : ""; !species.contains(folder)) {
            strays[example.species].insert(folder);
        }
    }
    for (const std::string& folder : listing_.species) {
        if (const auto stays = species.find(folder); stays != species.end()) {
            strays.erase(stays->second);
        }
    }
    std::map<std::string, ClassId> names;
    for (const auto& [label, folders] : strays) {
        const std::string& median = *std::next(folders.begin(), std::ssize(folders) / 2);
        if (!median.empty() && 2 * folders.count(median) > folders.size()) {
            names.emplace(median, label);
        }
    }
    return names;
}

std::size_t Examples::apply(Store& store, const std::unordered_map<std::string, ClassId>& species) const {
    const auto label_of = [&](const Project& project, const File& file) {
        return project.campaign.heir(species.at(species_of(file.path))).label();
    };
    std::vector<const File*> added = new_;
    store.change_each(known_, [&](Project& project, const Known& known) {
        if (known.file == nullptr || label_of(project, *known.file) != project.campaign.heir(known.example.species)) {
            remove_example(project, *find_example(project.db, static_cast<std::uint64_t>(known.example.id)));
            added.insert(added.end(), known.file != nullptr ? 1 : 0, known.file);
        } else if (known.file->content != known.example.content) {
            set_example_content(project.db, known.example.id, known.file->content);
        }
    });
    store.change_each(added, [&](Project& project, const File* file) {
        add_example(project, label_of(project, *file), file->content);
    });
    return added.size();
}

}  // namespace game
