// Sets up the project of load.js in minutes, where the server and its players would take hours.
//   game_seed DATABASE FOLDER    reads the pictures, before the server's first start
//   game_seed DATABASE           adds simulated accounts, and two of their votes on each picture

#include <crowdsage/core/random.hpp>
#include <random>

#include "game_server/folder/listing.hpp"
#include "game_server/pictures/render.hpp"
#include "game_server/store/accounts.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

constexpr std::uint32_t accounts = 20'000;
constexpr std::uint32_t voters = 2;

/// The files are a few pictures with different comments, so each picture is decoded once and its copy is linked.
void read_pictures(const std::string& database, const fs::path& folder) {
    constexpr std::size_t comment_end = 14;
    start_vips();
    Store store(database);
    Gallery gallery(folder, database);
    Listing listing(folder);
    std::map<std::string, fs::path> copies;
    for (File& file : listing.files) {
        const std::string bytes = bytes_at(folder / file.path);
        const fs::path place = gallery.place(file.content = content_hash(bytes), Size::screen);
        if (const auto [copy, is_new] = copies.emplace(bytes.substr(comment_end), place); is_new) {
            gallery.examine(file, store);
        } else {
            create_directories(place.parent_path());
            create_hard_link(copy->second, place);
        }
    }
    store.transact([&](Project& project) {
        std::ranges::for_each(listing.files, [&](const File& file) { put_file(project.db, file); });
    });
    store.close_and_exit();
}

/// An item's true species is drawn from its scores. Four votes in five name it, and the others any that is on offer.
void vote_on(Project& project, std::uint32_t begin, std::uint32_t end, Random& random) {
    const auto first = static_cast<std::uint32_t>(project.campaign.sizes().annotators - accounts);
    const auto draw = [&](std::size_t count) { return static_cast<std::uint32_t>(random() % count); };
    std::vector<std::vector<ClassId>> offers(end - begin);
    std::vector<VoteEntry> votes;
    for (std::uint32_t id = begin; id < end; ++id) {
        const ItemId item{id};
        std::vector<ClassId>& offer = offers[id - begin];
        std::vector<double> scores;
        for (const auto& [label, probability] : project.campaign.evidence().priors()[item].listed()) {
            offer.push_back(label);
            scores.push_back(probability);
        }
        const ClassId truth = offer.at(std::discrete_distribution<std::size_t>(scores.begin(), scores.end())(random));
        for (std::uint32_t vote = 0, start = draw(accounts); vote < voters; ++vote) {
            const AnnotatorId voter{first + (start + vote * (1 + id % 997)) % accounts};
            votes.push_back({.item = item,
                             .annotator = voter,
                             .answer = draw(5) > 0 ? truth : offer[draw(offer.size())],
                             .context = {.choices = offer}});
            put_offer(project.db, item, voter, offer);
        }
    }
    project.publish(project.campaign.import_votes(votes, now()).update);
}

void add_votes(const std::string& database) {
    constexpr std::uint32_t at_once = 100'000;
    Store store(database);
    Random random(1);
    const auto items = store.transact([](Project& project) {
        for (std::uint32_t serial = 0; serial < accounts; ++serial) {
            add_account(project, join("earlier ", serial), "no password", Expertise::beginner);
        }
        return static_cast<std::uint32_t>(project.campaign.sizes().items);
    });
    for (std::uint32_t id = 0; id < items; id += at_once) {
        store.transact([&](Project& project) { vote_on(project, id, std::min(items, id + at_once), random); });
    }
    store.close_and_exit();
}

}  // namespace
}  // namespace game

int main(int count, char** words) {
    const std::vector<std::string> given(words, words + count);
    return support::run_program("game_seed", [&] {
        game::start_sodium();
        given.size() > 2 ? game::read_pictures(given[1], given[2]) : game::add_votes(given.at(1));
    });
}
