#include "game_server/folder/intake.hpp"

#include <set>
#include <utility>

#include "game_server/folder/catalogue.hpp"
#include "game_server/folder/examples.hpp"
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
          catalogue_(db_) {
        compare_items();
        if (known_items_ > 0 && lost_.size() == known_items_ && !shares_an_example()) {
            throw WrongFolder(join(folder.native(), " has none of the database's ", counted(known_items_, "picture"),
                                   "; each folder needs a --db of its own"));
        }
        const bool reads_priors = !priors_stamp_.empty() && (priors_changed_ || !new_items_.empty());
        const std::filesystem::path taxonomy = folder / "taxonomy.csv";
        data_ = support::load({.priors = std::vector<std::string>(reads_priors ? 1 : 0, folder / "priors.csv"),
                               .taxonomy = exists(taxonomy) ? taxonomy : ""},
                              {.threads = 2});
        done_.notes = data_.notes;
        catalogue_.check(store, pictures_, data_);
        if (catalogue_.size() < 3) {  // One is "none of these".
            support::refuse(folder.native(), " names fewer than two species; give each a folder examples/SPECIES");
        }
    }

    Intake apply() && {
        store_.transact([this](Project& project) {
            done_.species = catalogue_.add_species(project);
            catalogue_.follow_taxonomy(project, data_);
            done_.examples = match_examples(project, pictures_.examples, catalogue_.species());
            project.lost = lost_;
        });
        Scores scores(data_, catalogue_.species());
        if (priors_changed_ && known_items_ > 0 && data_.items.size() > 0) {
            score_blind_items(scores);
        }
        add_items(scores);
        store_.transact([this](Project& project) { project.db.run("UPDATE project SET priors = ?", priors_stamp_); });
        note("not a picture, or not in a place for one", pictures_.ignored);
        note("left out, since its name is not UTF-8", pictures_.misnamed);
        note("a new species without a folder in examples", catalogue_.untaught());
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

    [[nodiscard]] bool shares_an_example() {
        return std::ranges::any_of(pictures_.examples, [this](const Pictures::Example& example) {
            return !db_.value("SELECT id FROM examples WHERE file = ?", example.file).is_null();
        });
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
                        const Distribution<Scalar> prior(catalogue_.size(), {row.begin(), row.end()});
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
            DistributionTable<Scalar> priors(files.size(), catalogue_.size());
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
    Catalogue catalogue_;
    support::Dataset data_;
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
