#pragma once

// Reading a request. Each function refuses what is missing or wrong, and names it.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "game_server/http/call.hpp"
#include "support/text/cells.hpp"

namespace game {

/// The most species that a vote may name or have had on offer.
inline constexpr std::size_t most_listed = 50;

/// Null if the body lacks it.
[[nodiscard]] inline const Json& field(const Call& call, const char* name) {
    static const Json nothing;
    const auto found = call.body.find(name);
    return found != call.body.end() ? *found : nothing;
}

[[nodiscard]] inline std::string text_field(const Call& call, const char* name) {
    if (!field(call, name).is_string()) {
        deny(400, name, " must be a string");
    }
    return field(call, name);
}

[[nodiscard]] inline bool flag_field(const Call& call, const char* name) {
    if (!field(call, name).is_boolean()) {
        deny(400, name, " must be true or false");
    }
    return field(call, name);
}

[[nodiscard]] inline std::uint64_t whole_field(const Call& call, const char* name) {
    if (!field(call, name).is_number_unsigned()) {
        deny(400, name, " must be a whole number");
    }
    return field(call, name);
}

/// The position of a word among those allowed.
[[nodiscard]] inline std::size_t one_of(const char* name, const std::string& word,
                                        std::span<const char* const> allowed) {
    std::string list;
    for (std::size_t place = 0; place < allowed.size(); ++place) {
        if (word == allowed[place]) {
            return place;
        }
        list += join(place > 0 ? ", " : "", allowed[place]);
    }
    deny(400, name, " must be one of ", list);
}

/// A merged species stands for the one that it went into.
[[nodiscard]] inline ClassId as_species(const View& view, const Json& id, const char* name) {
    if (!id.is_number_unsigned() || id >= view.campaign.sizes().classes) {
        deny(400, name, " must name species by their ids, from 0 to ", view.campaign.sizes().classes - 1);
    }
    return view.campaign.heir(id.get<ClassId>()).label();
}

/// A short array, or null if the body lacks it.
[[nodiscard]] inline const Json& ids_field(const Call& call, const char* name) {
    const Json& ids = field(call, name);
    if (!ids.is_null() && (!ids.is_array() || ids.size() > most_listed)) {
        deny(400, name, " must be an array of at most ", most_listed, " ids");
    }
    return ids;
}

/// In rising order and without repeats. It is empty if the body lacks it.
[[nodiscard]] inline std::vector<ClassId> species_field(const Call& call, const View& view, const char* name) {
    std::vector<ClassId> labels;
    for (const Json& id : ids_field(call, name)) {
        labels.push_back(as_species(view, id, name));
    }
    std::ranges::sort(labels);
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    return labels;
}

/// What someone says that a picture shows: a group, or one species or several. At most one of the two is set.
struct Naming {
    std::vector<ClassId> species;
    GroupId group = no_group;

    Naming(const Call& call, const View& view) : species(species_field(call, view, "species")) {
        if (field(call, "group").is_null()) {
            return;
        }
        if (!species.empty()) {
            deny(400, "give species or a group, and not both");
        }
        if (whole_field(call, "group") >= view.campaign.taxonomy().groups()) {
            deny(400, "there is no group ", whole_field(call, "group"));
        }
        group = field(call, "group");
    }

    [[nodiscard]] bool empty() const { return species.empty() && group == no_group; }
};

/// Nothing unless all of the text is digits, so that "1e3" and "1,2" are no numbers.
[[nodiscard]] inline std::optional<std::uint32_t> parse_whole(const std::string& text) {
    std::uint32_t number = 0;
    const char* const end = text.data() + text.size();
    const bool read = std::from_chars(text.data(), end, number) == std::from_chars_result{end, std::errc()};
    return read ? std::optional(number) : std::nullopt;
}

/// The number in the path, which must be below `end`.
[[nodiscard]] inline std::uint32_t path_id(const Call& call, const char* noun, std::size_t end = max_count) {
    const std::optional<std::uint32_t> id = parse_whole(call.argument);
    if (!id || *id >= end) {
        deny(404, "there is no ", noun, " ", support::shown(call.argument));
    }
    return *id;
}

[[nodiscard]] inline Account path_account(const Call& call, Database& db) {
    std::optional<Account> account = find_account(db, AnnotatorId{path_id(call, "player")});
    if (!account) {
        deny(404, "there is no player ", call.argument);
    }
    return std::move(*account);
}

[[nodiscard]] inline ItemId path_item(const Call& call, const View& view) {
    const ItemId item{path_id(call, "item", view.campaign.sizes().items)};
    if (view.campaign.item(item).status == ItemStatus::removed) {
        deny(404, "item ", index(item), " has been removed");
    }
    return item;
}

[[nodiscard]] inline std::string query_text(const Call& call, const char* name) {
    const auto found = call.query.find(name);
    return found != call.query.end() ? found->second : "";
}

/// Nothing if the query lacks it.
[[nodiscard]] inline std::optional<std::uint32_t> query_number(const Call& call, const char* name) {
    const std::string text = query_text(call, name);
    if (!text.empty() && !parse_whole(text)) {
        deny(400, name, " must be a whole number");
    }
    return parse_whole(text);
}

/// An expert's answer: one species or a group, or no taxon if the body has neither.
[[nodiscard]] inline Taxon one_taxon(const Call& call, const View& view) {
    const Naming naming(call, view);
    if (naming.species.size() > 1) {
        deny(400, "an expert's label is one species or a group");
    }
    return naming.species.empty() ? Taxon(naming.group) : Taxon(naming.species.front());
}

/// The species in the path, and the one that it is to be merged into.
struct Merge {
    ClassId from;
    ClassId into;

    Merge(const Call& call, const View& view, const Json& target)
        : from{path_id(call, "species", view.campaign.sizes().classes)}, into(as_species(view, target, "into")) {
        if (view.campaign.heir(from) != from) {
            deny(409, "that species has been merged already");
        }
        if (from == into || from == none_of_these || into == none_of_these) {
            deny(400, "a merge takes two different species, and \"none of these\" is not one");
        }
    }
};

}  // namespace game
