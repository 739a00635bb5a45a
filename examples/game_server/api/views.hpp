#pragma once

// How the API shows species, items and accounts.

#include <algorithm>
#include <array>
#include <crowdsage/inference/annotator_report.hpp>
#include <optional>
#include <span>
#include <vector>

#include "game_server/store/accounts.hpp"
#include "game_server/store/experts.hpp"
#include "game_server/store/pictures.hpp"
#include "game_server/store/taxa.hpp"

namespace game {

inline constexpr std::size_t items_per_page = 30;
inline constexpr std::array status_names{"open", "validated", "needs_expert", "known", "validated_group", "removed"};
inline constexpr std::array expertise_names{"beginner", "intermediate", "expert"};

template <class Value>
[[nodiscard]] Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

/// Null for an account that has been erased.
[[nodiscard]] inline Json player_name(Database& db, AnnotatorId id) {
    const std::optional<Account> account = find_account(db, id);
    return account ? Json(account->name) : Json();
}

/// A species or a group by name, or null.
[[nodiscard]] inline Json named(Database& db, Taxon taxon) {
    if (taxon.empty()) {
        return nullptr;
    }
    return {{"kind", taxon.is_group() ? "group" : "species"},
            {"id", taxon.is_group() ? index(taxon.group()) : index(taxon.label())},
            {"name", taxon_name(db, taxon)}};
}

/// A taxon with its parent and its reference pictures. A merged species is shown as the one that it went into.
[[nodiscard]] inline Json card(const View& view, Taxon taxon) {
    taxon = taxon.is_class() ? view.campaign.heir(taxon.label()) : taxon;
    Json shown = named(view.db, taxon);
    shown["parent"] = named(view.db, view.campaign.taxonomy().parent(taxon));
    shown["references"] = Json::array();
    for (const std::uint64_t id : references_of(view.db, taxon.label())) {
        shown["references"].push_back(join("/api/references/", id));
    }
    return shown;
}

/// In the order of their names, which says nothing of which is likeliest.
[[nodiscard]] inline Json cards(const View& view, std::span<const ClassId> labels) {
    Json all = Json::array();
    for (const ClassId label : labels) {
        all.push_back(card(view, label));
    }
    std::sort(all.begin(), all.end(), [](const Json& a, const Json& b) { return a["name"] < b["name"]; });
    return all;
}

/// Adds the item's id, the address of its first photo, and those of all.
[[nodiscard]] inline Json with_pictures(Database& db, ItemId item, Json shown) {
    const std::string first = join("/api/items/", index(item), "/picture");
    shown["item"] = item;
    shown["picture"] = first;
    shown["pictures"] = Json::array({first});
    for (std::size_t photo = 1, count = find_item(db, item).value().contents().size(); photo < count; ++photo) {
        shown["pictures"].push_back(join(first, "?photo=", photo));
    }
    return shown;
}

/// The classifier's likeliest species. For an item that it has not scored, Campaign::suggestions() would let earlier
/// votes show through, so that gets all species if they are few, and otherwise none.
[[nodiscard]] inline std::vector<ClassId> offer_for(const Campaign<Scalar>& campaign, ItemId item) {
    constexpr std::size_t suggested = 6;
    constexpr std::size_t few = 24;
    std::vector<ClassId> all;
    for (std::uint32_t id = 1; id < campaign.sizes().classes && all.size() <= few; ++id) {
        if (campaign.heir(ClassId{id}) == ClassId{id}) {
            all.push_back(ClassId{id});
        }
    }
    // Learned scores lack the species that have no teacher yet, so they only choose if there are too many for the
    // cards.
    if (!(all.size() <= suggested ? campaign.given_prior(item) : campaign.evidence().priors()[item]).listed().empty()) {
        return campaign.suggestions(item, suggested);
    }
    return all.size() <= few ? all : std::vector<ClassId>();
}

/// What a settled item has been settled as, or no taxon.
[[nodiscard]] inline Taxon settled_as(const Campaign<Scalar>& campaign, ItemId item) {
    const auto report = campaign.item(item);
    return !is_settled(report.status) ? Taxon()
                                      : (report.status == ItemStatus::validated_group ? report.taxon : report.label);
}

/// An item for someone who is to name it. It shows no vote and no label.
[[nodiscard]] inline Json puzzle(const View& view, ItemId item) {
    return with_pictures(view.db, item, {{"suggestions", cards(view, offer_for(view.campaign, item))}});
}

/// An item as it stands, for experts.
[[nodiscard]] inline Json standing(const View& view, ItemId item) {
    const auto report = view.campaign.item(item);
    const bool informed = view.campaign.evidence().has_evidence(item);
    const std::vector<Action> actions = actions_on(view.db, item);
    return with_pictures(view.db, item,
                         {{"file", find_item(view.db, item).value().name},
                          {"status", status_names.at(static_cast<std::size_t>(report.status))},
                          {"label", named(view.db, informed ? report.label : no_class)},
                          {"probability", informed ? report.probability : 0},
                          {"taxon", named(view.db, report.taxon)},
                          {"voters", report.voters},
                          {"by_expert", !view.campaign.evidence().known_taxon(item).empty()},
                          {"gone", view.absent.contains(item)},
                          {"version", actions.empty() ? 0 : actions.front().id}});
}

[[nodiscard]] inline Json actions_view(Database& db, const std::vector<Action>& actions) {
    Json all = Json::array();
    for (const Action& action : actions) {
        const std::optional<Item> item = find_item(db, action.item);
        all.push_back({{"id", action.id},
                       {"time", action.time},
                       {"by", player_name(db, action.account)},
                       {"action", action.verb},
                       {"item", item ? Json(item->id) : Json()},
                       {"file", item ? Json(item->name) : Json()},
                       {"player", player_name(db, action.player)},
                       {"detail", action.detail}});
    }
    return all;
}

[[nodiscard]] inline Json precision_view(const SpotChecks& checks) {
    return {{"checked", checks.checked},
            {"right", checks.right},
            {"undecided", checks.undecided},
            {"low", checks.low},
            {"high", checks.high}};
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

[[nodiscard]] inline Json account_view(const Account& account) {
    return {{"id", account.id}, {"name", account.name}, {"role", account.role}, {"banned", account.banned}};
}

[[nodiscard]] inline Json record_view(const AnnotatorStanding& player) {
    return {{"expertise", expertise_names.at(static_cast<std::size_t>(player.expertise))},
            {"points", player.points},
            {"rank", player.rank},
            {"votes", player.votes},
            {"quiz_answers", player.quiz_answers}};
}

}  // namespace game
