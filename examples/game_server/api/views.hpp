#pragma once

// How the API shows species, items and accounts.

#include <algorithm>
#include <array>
#include <crowdsage/inference/annotator_report.hpp>
#include <optional>
#include <span>
#include <vector>

#include "game_server/store/project.hpp"

namespace game {

inline constexpr std::array status_names{"open", "validated", "needs_expert", "known", "validated_group", "removed"};
inline constexpr std::array expertise_names{"beginner", "intermediate", "expert"};

template <class Value>
[[nodiscard]] Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

/// Null for an account that has been erased.
[[nodiscard]] inline Json player_name(Database& db, AnnotatorId id) {
    return db.value("SELECT name FROM accounts WHERE id = ?", id);
}

/// A species or a group by name, or null.
[[nodiscard]] inline Json named(Database& db, Taxon taxon) {
    if (taxon.is_group()) {
        return db.row("SELECT 'group' AS kind, id, name FROM taxon_groups WHERE id = ?", taxon.group());
    }
    return db.row("SELECT 'species' AS kind, id, name FROM species WHERE id = ?", taxon.label());
}

/// The same with its parent and its reference pictures. A merged species is shown as the one that it went into.
[[nodiscard]] inline Json card(Project& project, Taxon taxon) {
    taxon = taxon.is_class() ? project.campaign.heir(taxon.label()) : taxon;
    Json shown = named(project.db, taxon);
    shown["parent"] = named(project.db, project.campaign.taxonomy().parent(taxon));
    shown["references"] = project.db.column(
        "SELECT '/api/references/' || id FROM examples WHERE species = ? AND reference = 1 LIMIT 3", taxon.label());
    return shown;
}

/// In the order of their names, which says nothing of which is likeliest.
[[nodiscard]] inline Json cards(Project& project, std::span<const ClassId> labels) {
    Json all = Json::array();
    for (const ClassId label : labels) {
        all.push_back(card(project, label));
    }
    std::sort(all.begin(), all.end(), [](const Json& a, const Json& b) { return a["name"] < b["name"]; });
    return all;
}

[[nodiscard]] inline std::string picture_of(ItemId item) {
    return join("/api/items/", index(item), "/picture");
}

/// The classifier's likeliest species. For an item that it has not scored, Campaign::suggestions() would let earlier
/// votes show through, so that gets all species if they are few, and otherwise none.
[[nodiscard]] inline std::vector<ClassId> offer_for(const Campaign<Scalar>& campaign, ItemId item) {
    constexpr std::size_t suggested = 6;
    constexpr std::size_t few = 24;
    if (!campaign.evidence().priors()[item].listed().empty()) {
        return campaign.suggestions(item, suggested);
    }
    std::vector<ClassId> all;
    for (std::uint32_t id = 1; id < campaign.sizes().classes && all.size() <= few; ++id) {
        if (campaign.heir(ClassId{id}) == ClassId{id}) {
            all.push_back(ClassId{id});
        }
    }
    return all.size() <= few ? all : std::vector<ClassId>();
}

/// An item for someone who is to name it. It shows no vote and no label.
[[nodiscard]] inline Json puzzle(Project& project, ItemId item) {
    return {{"item", item},
            {"picture", picture_of(item)},
            {"suggestions", cards(project, offer_for(project.campaign, item))}};
}

/// An item as it stands, for experts.
[[nodiscard]] inline Json standing(Project& project, ItemId item) {
    const auto report = project.campaign.item(item);
    const bool informed = project.campaign.evidence().has_evidence(item);
    return {{"item", item},
            {"file", project.db.value("SELECT file FROM items WHERE id = ?", item)},
            {"picture", picture_of(item)},
            {"status", status_names.at(static_cast<std::size_t>(report.status))},
            {"label", named(project.db, informed ? report.label : no_class)},
            {"probability", informed ? report.probability : 0},
            {"taxon", named(project.db, report.taxon)},
            {"voters", report.voters},
            {"by_expert", !project.campaign.evidence().known_taxon(item).empty()}};
}

[[nodiscard]] inline Json counts_view(const ItemCounts& counts) {
    return {{"open", counts.open},
            {"validated", counts.validated},
            {"validated_group", counts.validated_group},
            {"needs_expert", counts.needs_expert},
            {"known", counts.known}};
}

[[nodiscard]] inline bool is_mastered(const Practice& practice) {
    const AnnotatorReportOptions rule;
    return practice.label != none_of_these && practice.answered >= rule.mastery_answers &&
           practice.right >= rule.mastery * practice.answered;
}

/// `account` has the columns id, name, role and banned.
[[nodiscard]] inline Json account_view(Json account, const AnnotatorStanding& player) {
    account["banned"] = account["banned"] == 1;
    account["expertise"] = expertise_names.at(static_cast<std::size_t>(player.expertise));
    account["points"] = player.points;
    account["rank"] = player.rank;
    account["votes"] = player.votes;
    account["quiz_answers"] = player.quiz_answers;
    return account;
}

}  // namespace game
