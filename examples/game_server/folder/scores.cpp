#include "game_server/folder/scores.hpp"

#include <algorithm>

#include "support/text/unicode.hpp"

namespace game {

Mentions::Mentions(const support::Names& names) : names_(names) {
    for (std::uint32_t id = 0; id < names.size(); ++id) {
        if (std::string name = as_name(names[id]); name != names[id]) {
            respelled_.emplace(std::move(name), ItemId{id});
        }
    }
}

std::optional<ItemId> Mentions::find(const std::string& name) const {
    const std::string as_read(support::trim(support::normalise(name)));
    if (const auto id = names_.find(as_read)) {
        return ItemId{*id};
    }
    return respelled_.contains(as_read) ? std::optional(respelled_.at(as_read)) : std::nullopt;
}

std::vector<Mentions::Mention> Mentions::of(const Observation& observation) const {
    if (const auto own = find(observation.name)) {
        return {{*own, observation.photos}};
    }
    std::vector<Mention> found;
    for (const File* const& photo : observation.photos) {
        if (const auto id = find(name_of(*photo))) {
            found.push_back({*id, {&photo, 1}});
        }
    }
    return found;
}

Scores::Scores(const support::Dataset& data, const std::unordered_map<std::string, ClassId>& species,
               const std::vector<Observation>& observations, Store& store)
    : data_(data), mentions_(data.items), owners_(data.items.size()) {
    for (std::size_t id = 0; id < data.classes.size(); ++id) {
        labels_.push_back(species.at(data.classes[id]));
    }
    std::vector<Scored> known = all_scored(store.tables());
    std::ranges::sort(known, {}, &Scored::name);
    std::vector<Scored> fresh;
    for (const Observation& observation : observations) {
        for (const auto& [id, photos] : mentions_.of(observation)) {
            const Row rows = row(id);
            const Scored read{short_hash(as_name(data.items[id])), short_hash(std::as_bytes(std::span(rows))),
                              short_hash(photos.front()->content)};
            const auto old = std::ranges::lower_bound(known, read.name, {}, &Scored::name);
            const bool is_old = old != known.end() && old->name == read.name && old->scores == read.scores;
            owners_[index(id)] = is_old ? old->picture : fresh.emplace_back(read).picture;
        }
    }
    std::ranges::sort(fresh, {}, &Scored::name);  // In the table's order, they are written far sooner.
    store.change_each(fresh, [](Project& project, const Scored& scored) { put_scored(project.db, scored); });
}

Scores::Row Scores::row(ItemId id) const {
    Row rows;
    for (const auto& [label, probability] : data_.evidence.priors()[id].listed()) {
        rows.push_back({labels_[index(label)], probability});
    }
    std::ranges::sort(rows, {}, &ClassProbability<Scalar>::label);
    return rows;
}

Scores::Row Scores::operator[](const Observation& observation) const {
    std::vector<Mentions::Mention> own = mentions_.of(observation);
    std::erase_if(own, [&](const Mentions::Mention& mention) {
        return std::ranges::none_of(mention.photos, [&](const File* photo) {
            return short_hash(photo->content) == owners_[index(mention.id)];
        });
    });
    Row mean;
    for (const Mentions::Mention& mention : own) {
        for (const auto& [label, probability] : row(mention.id)) {
            auto sum = std::ranges::lower_bound(mean, label, {}, &ClassProbability<Scalar>::label);
            sum = sum != mean.end() && sum->label == label ? sum : mean.insert(sum, {label, 0});
            sum->probability += probability / static_cast<Scalar>(own.size());
        }
    }
    return mean;
}

}  // namespace game
