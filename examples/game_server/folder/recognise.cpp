#include "game_server/folder/recognise.hpp"

#include <algorithm>
#include <unordered_map>

namespace game {
namespace {

/// Items that no observation is yet, by the content of their very first photo.
using Others = std::unordered_multimap<std::string, Item>;

void add(Others& others, const Item& item) {
    others.emplace(item.first_photos.substr(0, item.first_photos.find(' ')), item);
}

/// The item's first photos that the observation has too.
std::string first_photos_in(const Observation& observation, const Item& item) {
    std::string kept;
    for (const std::string& content : support::split(item.first_photos, " ")) {
        if (std::ranges::count(observation.photos, content, &File::content) > 0) {
            kept += join(kept.empty() ? "" : " ", content);
        }
    }
    return kept;
}

void identify(Observation& observation, const Item& item) {
    observation.item = item.id;
    observation.first_photos = first_photos_in(observation, item);
    observation.is_stored = observation.name == item.name && observation.row().photos == item.photos;
}

/// Where several items are joined, one with an expert's label goes on, and else the one with the most voters.
void identify_by_photos(Observation& observation, Others& others, Store& store) {
    const auto merit = [&](ItemId item) {
        return store.read([item](const View& view) {
            const auto report = view.campaign.item(item);
            return std::tuple(report.status != ItemStatus::removed, !view.campaign.evidence().known_taxon(item).empty(),
                              report.voters);
        });
    };
    for (const File* photo : observation.photos) {
        const auto [first, end] = others.equal_range(photo->content);
        const auto best =
            std::ranges::max_element(first, end, {}, [&](const auto& other) { return merit(other.second.id); });
        if (best != end && (observation.item == no_item || merit(best->second.id) > merit(observation.item))) {
            const std::optional<Item> loser = find_item(store.tables(), observation.item);
            identify(observation, best->second);
            others.erase(best);
            if (loser) {
                add(others, *loser);
            }
        }
    }
}

}  // namespace

Unmatched recognise(Observations& observations, Store& store, std::vector<LeftOut>& left_out) {
    std::vector<Observation>& all = observations.all;
    const auto named = [&](const std::string& name) {
        const auto found = std::ranges::lower_bound(all, name, {}, &Observation::name);
        return found != all.end() && found->name == name ? &*found : nullptr;
    };
    Others others;
    std::unordered_map<std::string, std::string> strayed;  // By content, the names of items whose rows fail them.
    each_item(store.tables(), [&](const Item& item) {
        if (observations.has_file ? observations.incomplete.contains(item.name) : item.contents().size() > 1) {
            std::ranges::for_each(item.contents(), [&](const std::string& content) { strayed[content] = item.name; });
        }
        // An item of version 1 has no contents yet, and is taken to have kept its file.
        Observation* const same = named(item.name);
        same != nullptr && (item.photos.empty() || !first_photos_in(*same, item).empty()) ? identify(*same, item)
                                                                                          : add(others, item);
    });

    // Of copies, the one that is an item already stays, or else that with the shortest name.
    std::vector<Observation*> in_turn;
    std::ranges::transform(all, std::back_inserter(in_turn), [](Observation& each) { return &each; });
    const auto lone = std::ranges::stable_partition(
        in_turn, [](const Observation* each) { return each->item != no_item || !each->is_lone(); });
    std::ranges::stable_sort(lone, {}, [](const Observation* each) { return each->name.size(); });
    std::unordered_map<std::string_view, const File*> in_use;
    for (Observation* observation : in_turn) {
        const File& photo = *observation->photos.front();
        const bool is_unknown = observation->item == no_item && observation->is_lone();
        if (is_unknown && in_use.contains(photo.content)) {
            left_out.push_back({photo.path, "it is a copy of " + in_use[photo.content]->path});
            observation->photos.clear();
            continue;
        }
        if (is_unknown && strayed.contains(photo.content)) {
            support::refuse(
                support::shown(observation->name), " is a photo of ", support::shown(strayed[photo.content]),
                observations.has_file ? ", and has moved; give its new path in observations.csv"
                                      : ", but observations.csv is gone; put it back, or leave only its header");
        }
        if (observation->item == no_item || !observation->is_lone()) {
            identify_by_photos(*observation, others, store);
        }
        std::ranges::for_each(observation->photos, [&](const File* each) { in_use.emplace(each->content, each); });
    }
    std::erase_if(all, [](const Observation& observation) { return observation.photos.empty(); });

    Unmatched unmatched;
    for (const auto& [content, item] : others) {
        if (in_use.contains(content)) {
            unmatched.joined.push_back({item.id, item.name});
        } else {
            (named(item.name) != nullptr ? unmatched.replaced : unmatched.gone).push_back(item.id);
        }
    }
    return unmatched;
}

}  // namespace game
