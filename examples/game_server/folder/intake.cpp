#include "game_server/folder/intake.hpp"

#include <set>
#include <utility>

#include "game_server/folder/pictures.hpp"
#include "game_server/folder/scores.hpp"
#include "game_server/store/names.hpp"

namespace game {
namespace {

using support::counted;
using support::shown;

/// So many items are added in one transaction, which keeps players waiting for some hundredths of a second.
constexpr std::size_t items_at_once = 5000;

/// One look at the folder. The constructor reads and checks everything, so that a faulty file changes nothing.
class Survey {
public:
    Survey(Store& store, const std::filesystem::path& folder)
        : store_(store),
          db_(store.reader()),
          pictures_(find_pictures(folder)),
          priors_stamp_(stamp(folder / "priors.csv")),
          priors_changed_(db_.value("SELECT priors FROM project") != priors_stamp_),
          species_(ids_by_name<ClassId>(db_, all_species)),
          groups_(ids_by_name<GroupId>(db_, all_groups)) {
        compare_items();
        if (known_items_ > 0 && lost_.size() == known_items_) {
            throw WrongFolder(join(folder.native(), " has none of the database's ", counted(known_items_, "picture"),
                                   "; each folder needs a --db of its own"));
        }
        const bool reads_priors = !priors_stamp_.empty() && (priors_changed_ || !new_items_.empty());
        const std::filesystem::path taxonomy = folder / "taxonomy.csv";
        data_ = support::load(
            {.priors = reads_priors ? folder / "priors.csv" : "", .taxonomy = exists(taxonomy) ? taxonomy : ""},
            {.threads = 2});
        done_.notes = data_.notes;
        find_new_species();
        if (species_.size() + new_species_.size() < 3) {  // One is "none of these".
            support::refuse(folder.native(), " names fewer than two species; give each a folder examples/SPECIES");
        }
    }

    Intake apply() && {
        store_.transact([this](Project& project) {
            add_species(project);
            follow_taxonomy(project);
            match_examples(project);
            project.lost = lost_;
        });
        Scores scores(data_, species_);
        if (priors_changed_ && known_items_ > 0 && data_.items.size() > 0) {
            score_blind_items(scores);
        }
        add_items(scores);
        store_.transact([this](Project& project) { project.db.run("UPDATE project SET priors = ?", priors_stamp_); });
        note("not a picture, or not in a place for one", pictures_.ignored);
        note("gone from items, and given to nobody until it is back", lost_files_);
        return std::move(done_);
    }

private:
    void note(const char* fault, const std::vector<std::string>& files) {
        if (!files.empty()) {
            const std::string others = files.size() > 1 ? join(" (and ", files.size() - 1, " more)") : "";
            done_.notes.push_back(join("warning: ", shown(files.front()), " is ", fault, others));
        }
    }

    /// Both lists are in the order of their bytes.
    void compare_items() {
        auto next = pictures_.items.begin();
        db_.each("SELECT id, file FROM items ORDER BY file", [&](SQLite::Statement& row) {
            const std::string file = row.getColumn(1);
            for (; next != pictures_.items.end() && *next < file; ++next) {
                new_items_.push_back(*next);
            }
            if (next != pictures_.items.end() && *next == file) {
                ++next;
            } else {
                lost_.insert(ItemId{row.getColumn(0).getUInt()});
                lost_files_.push_back(file);
            }
            ++known_items_;
        });
        new_items_.insert(new_items_.end(), next, pictures_.items.end());
    }

    void find_new_species() {
        new_species_.insert(pictures_.species.begin(), pictures_.species.end());
        for (std::size_t id = 0; id < data_.classes.size(); ++id) {
            new_species_.insert(data_.classes[id]);
        }
        std::erase_if(new_species_, [this](const std::string& name) { return species_.contains(name); });
        const auto refuse_both = [](const std::string& name) {
            support::refuse(shown(name), " is a species, and also a parent in taxonomy.csv; rename one of the two");
        };
        for (const std::string& name : new_species_) {
            if (groups_.contains(name) || data_.groups.find(name)) {
                refuse_both(name);
            }
        }
        for (std::size_t id = 0; id < data_.groups.size(); ++id) {
            if (species_.contains(data_.groups[id])) {
                refuse_both(data_.groups[id]);
            }
        }
    }

    void add_species(Project& project) {
        for (const std::string& name : new_species_) {
            project.name(species_[name] = project.campaign.add_class(), name);
        }
        done_.species = new_species_.size();
    }

    void follow_taxonomy(Project& project) {
        Campaign<Scalar>& campaign = project.campaign;
        Taxonomy tree = campaign.taxonomy();
        tree.grow(species_.size());
        for (std::size_t id = 0; id < data_.groups.size(); ++id) {
            if (const std::string name = data_.groups[id]; !groups_.contains(name)) {
                project.name(groups_[name] = tree.add_group(), name);
            }
        }
        bool grown = tree.groups() > campaign.taxonomy().groups();
        std::vector<std::pair<Taxon, GroupId>> moves;
        for (support::Key id = 0; id < data_.classes.size() + data_.groups.size(); ++id) {
            const Taxon listed = data_.taxon(id);
            const Taxon child =
                listed.is_class() ? Taxon(species_.at(data_.name(listed))) : groups_.at(data_.name(listed));
            const GroupId above = data_.evidence.taxonomy().parent(listed);
            if (above == no_group || (child.is_class() && campaign.heir(child.label()) != child)) {
                continue;
            }
            if (const GroupId parent = groups_.at(data_.groups[above]); tree.parent(child) == no_group) {
                tree.set_parent(child, parent);
                grown = true;
            } else if (tree.parent(child) != parent) {
                moves.emplace_back(child, parent);
            }
        }
        if (grown) {
            project.publish(campaign.set_taxonomy(tree, now()));
        }
        for (const auto& [child, parent] : moves) {
            project.publish(campaign.move_taxon(child, parent, now()));
        }
    }

    void match_examples(Project& project) {
        auto gone = ids_by_name<ExampleId>(project.db, "SELECT id, file FROM examples");
        std::erase_if(pictures_.examples, [&](const Pictures::Example& each) { return gone.erase(each.file) > 0; });
        for (const auto& [file, example] : gone) {
            const ClassId label = project.db.value("DELETE FROM examples WHERE id = ? RETURNING species", example);
            project.campaign.remove_examples(label, std::array{example});
        }
        for (const auto& [file, name] : pictures_.examples) {
            add_example(project, project.campaign.heir(species_.at(name)).label(), file);
        }
        done_.examples = pictures_.examples.size();
    }

    /// A reference picture is never a question, since its bytes would give the answer away. A species' first picture
    /// is one, and then every fifth.
    static void add_example(Project& project, ClassId label, const std::string& file) {
        constexpr int most_references = 3;
        constexpr int pictures_per_reference = 5;
        const Json has = project.db.row(
            "SELECT count(*) AS pictures, ifnull(sum(reference), 0) AS refs FROM examples WHERE species = ?", label);
        const int references = has["refs"];
        const bool reference = references < most_references && has["pictures"] >= references * pictures_per_reference;
        const ExampleId example = project.db.value(
            "INSERT INTO examples (species, file, reference) VALUES (?, ?, ?) RETURNING id", label, file, reference);
        if (!reference) {
            project.campaign.add_examples(label, std::array{example});
        }
    }

    /// Scores that an item has are only replaced by load_classifier(), which knows what the classifier has seen.
    void score_blind_items(Scores& scores) {
        const std::vector<std::string> files = names_by_id(db_, all_items);
        for (std::uint32_t id = 0; id < files.size();) {
            store_.transact([&](Project& project) {
                Campaign<Scalar>& campaign = project.campaign;
                for (const std::size_t end = std::min(id + items_at_once, files.size()); id < end; ++id) {
                    const ItemId item{id};
                    if (campaign.evidence().priors()[item].listed().empty() &&
                        campaign.item(item).status != ItemStatus::removed) {
                        const auto row = scores[files[id]];
                        const Distribution<Scalar> prior(species_.size(), {row.begin(), row.end()});
                        project.publish(campaign.set_prior(item, prior, now()));
                    }
                }
            });
        }
    }

    void add_items(Scores& scores) {
        std::vector<std::string> unscored;
        for (std::span<const std::string> left = new_items_; !left.empty();) {
            const auto files = left.first(std::min(items_at_once, left.size()));
            DistributionTable<Scalar> priors(files.size(), species_.size());
            for (std::uint32_t row = 0; row < files.size(); ++row) {
                priors.set(ItemId{row}, scores[files[row]]);
                if (!priors_stamp_.empty() && priors[ItemId{row}].listed().empty()) {
                    unscored.push_back(files[row]);
                }
            }
            store_.transact([&](Project& project) {
                std::size_t id = project.campaign.sizes().items;
                project.publish(project.campaign.add_items(priors));
                for (const std::string& file : files) {
                    project.db.run("INSERT INTO items VALUES (?, ?)", id++, file);
                }
            });
            left = left.subspan(files.size());
        }
        done_.items = new_items_.size();
        note("not named in priors.csv", unscored);
    }

    Store& store_;
    Database db_;
    Pictures pictures_;
    std::string priors_stamp_;
    bool priors_changed_;
    std::unordered_map<std::string, ClassId> species_;
    std::unordered_map<std::string, GroupId> groups_;
    support::Dataset data_;
    std::set<std::string> new_species_;
    std::vector<std::string> new_items_;
    std::size_t known_items_ = 0;
    std::set<ItemId> lost_;
    std::vector<std::string> lost_files_;
    Intake done_;
};

}  // namespace

Intake take_in(Store& store, const std::filesystem::path& folder) {
    return Survey(store, folder).apply();
}

}  // namespace game
