#pragma once

// How the API shows species, items and accounts.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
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

/// Whether players can name the species: it is on the project's list, and has not been merged into another.
[[nodiscard]] inline bool is_listed(const Campaign<Scalar>& campaign, ClassId label) {
    return label != none_of_these && campaign.heir(label) == label;
}

[[nodiscard]] inline std::size_t count_species(const Campaign<Scalar>& campaign) {
    std::size_t count = 0;
    for (std::uint32_t id = 0; id < campaign.sizes().classes; ++id) {
        count += is_listed(campaign, ClassId{id}) ? 1U : 0U;
    }
    return count;
}

/// The species that a player has mastered, in rising order.
[[nodiscard]] inline std::vector<ClassId> collection(const Campaign<Scalar>& campaign, AnnotatorId player) {
    std::vector<ClassId> labels = campaign.mastered(player);
    std::erase_if(labels, [&](ClassId label) { return !is_listed(campaign, label); });
    return labels;
}

/// The cosine of the angle between two pictures' features, or -1 if either has none.
[[nodiscard]] inline double likeness(std::span<const float> a, std::span<const float> b) {
    const auto dot = [](auto x, auto y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
    const double lengths = std::sqrt(dot(a, a) * dot(b, b));
    return lengths > 0 ? dot(a, b) / lengths : -1;
}

/// A taxon with its parent, its description and its reference pictures, those most like the features `like` first.
/// A merged species is shown as the one that it went into.
[[nodiscard]] inline Json card(const View& view, Taxon taxon, std::span<const float> like = {}) {
    taxon = taxon.is_class() ? view.campaign.heir(taxon.label()) : taxon;
    const Taxonomy& tree = view.campaign.taxonomy();
    const GroupId parent = tree.parent(taxon);
    const Description description = description_of(view.db, taxon.label());
    std::vector<std::uint64_t> references = references_of(view.db, taxon.label());
    std::ranges::stable_sort(references, std::greater(), [&](std::uint64_t id) {
        return like.empty() ? 0 : likeness(like, view.campaign.example_features(static_cast<ExampleId>(id)));
    });
    Json shown = named(view.db, taxon);
    shown.update({{"parent", named(view.db, parent)},
                  {"relatives", parent != no_group ? tree.size(parent) - tree.size(taxon) : 0},
                  {"common_name", description.common_name},
                  {"note", description.note},
                  {"references", Json::array()}});
    for (const std::uint64_t id : references) {
        shown["references"].push_back(join("/api/references/", id));
    }
    return shown;
}

/// In the order of their names, which says nothing of which is likeliest.
[[nodiscard]] inline Json cards(const View& view, std::span<const ClassId> labels, std::span<const float> like = {}) {
    Json all = Json::array();
    for (const ClassId label : labels) {
        all.push_back(card(view, label, like));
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

[[nodiscard]] inline bool is_scored(const Campaign<Scalar>& campaign, ItemId item) {
    return !campaign.evidence().priors()[item].listed().empty();
}

/// The classifier's likeliest species. For an item that it has not scored, Campaign::suggestions() would let earlier
/// votes show through. That gets all species if they are few, or else those that the player knows best.
[[nodiscard]] inline std::vector<ClassId> offer_for(const Campaign<Scalar>& campaign, ItemId item, AnnotatorId player) {
    constexpr std::size_t suggested = 6;
    constexpr std::size_t few = 24;
    constexpr std::size_t most_known = 48;  // A vote can list no more than 50 as offered.
    const bool scored = is_scored(campaign, item);
    // Learned scores lack the species that have no teacher yet, so they only choose if there are too many for the
    // cards.
    if (scored && (!campaign.given_prior(item).listed().empty() || count_species(campaign) > suggested)) {
        return campaign.suggestions(item, suggested);
    }
    std::vector<ClassId> offer;
    if (count_species(campaign) <= few) {
        for (std::uint32_t id = 0; id < campaign.sizes().classes; ++id) {
            offer.insert(offer.end(), is_listed(campaign, ClassId{id}) ? 1 : 0, ClassId{id});
        }
    } else if (player != nobody) {
        for (const Practice& practice : campaign.skills().practice(player)) {
            offer.insert(offer.end(), practice.right >= 2 && is_listed(campaign, practice.label) ? 1 : 0,
                         practice.label);
        }
        std::ranges::stable_sort(offer, std::greater(),
                                 [&](ClassId label) { return campaign.skills().skill(player, label); });
        offer.resize(std::min(offer.size(), most_known));
    }
    return offer;
}

/// What a settled item has been settled as, or no taxon.
[[nodiscard]] inline Taxon settled_as(const Campaign<Scalar>& campaign, ItemId item) {
    const auto report = campaign.item(item);
    return !is_settled(report.status) ? Taxon()
                                      : (report.status == ItemStatus::validated_group ? report.taxon : report.label);
}

/// An item for someone who is to name it. It shows no vote and no label.
[[nodiscard]] inline Json puzzle(const View& view, ItemId item, AnnotatorId player = nobody) {
    const Campaign<Scalar>& campaign = view.campaign;
    return with_pictures(view.db, item,
                         {{"suggestions", cards(view, offer_for(campaign, item, player), campaign.features(item))},
                          {"scored", is_scored(campaign, item)}});
}

/// What has become of a vote, for its voter.
[[nodiscard]] inline Json news_view(const View& view, const News& news) {
    Json vote = Json::array();
    auto votes = votes_by_player(view.campaign, news.item);
    for (const Taxon taxon : votes[news.player]) {
        vote.push_back(named(view.db, taxon));
    }
    const Taxon label = stored_taxon(news.is_group, news.taxon);
    return with_pictures(view.db, news.item,
                         {{"id", news.id},
                          {"time", news.time},
                          {"fate", fate_names.at(static_cast<std::size_t>(news.fate))},
                          {"label", news.has_label() ? card(view, label, view.campaign.features(news.item)) : Json()},
                          {"vote", vote},
                          {"points", news.points},
                          {"credit", news.credit},
                          {"lost", news.lost},
                          {"withdrawn", news.withdrawn},
                          {"unread", news.unread},
                          {"can_change", !news.is_final},
                          {"can_undo", news.can_undo()}});
}

/// The audit's items that no expert has answered yet, and that can be shown.
[[nodiscard]] inline std::vector<ItemId> unanswered_audit(const View& view) {
    std::vector<ItemId> items;
    for (const auto& [item, chance] : view.campaign.drawn_audit().drawn) {
        if (view.campaign.evidence().known_taxon(item).empty() && !view.absent.contains(item) &&
            view.campaign.item(item).status != ItemStatus::removed && !has_spot_answer(view.db, item)) {
            items.push_back(item);
        }
    }
    return items;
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
