// Long lists: the pictures, the log, and the files that were left out.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// The query's conditions on an item's status and its likeliest species.
class Filter {
public:
    Filter(const Call& call, const View& view) : status_(query_text(call, "status")) {
        constexpr std::array allowed{"open", "validated", "needs_expert", "known", "validated_group", "gone"};
        if (!status_.empty()) {
            static_cast<void>(one_of("status", status_, allowed));
        }
        if (const std::string ids = query_text(call, "species"); !ids.empty()) {
            for (const std::string& id : support::split(ids, ",")) {
                taxa_.emplace_back(as_species(view, or_null(parse_whole(id)), "species"));
            }
        }
        if (const auto group = query_number(call, "group")) {
            if (*group >= view.campaign.taxonomy().groups()) {
                deny(400, "there is no group ", *group);
            }
            taxa_.emplace_back(GroupId{*group});
        }
    }

    [[nodiscard]] bool passes(const View& view, ItemId item) const {
        const auto report = view.campaign.item(item);
        const auto holds_it = [&](Taxon taxon) {
            return view.campaign.taxonomy().contains(taxon, report.label) &&
                   view.campaign.evidence().has_evidence(item);
        };
        return report.status != ItemStatus::removed &&
               (status_.empty() || status_ == status_names.at(static_cast<std::size_t>(report.status)) ||
                (status_ == "gone" && view.absent.contains(item))) &&
               (taxa_.empty() || std::ranges::any_of(taxa_, holds_it));
    }

private:
    std::string status_;
    std::vector<Taxon> taxa_;
};

}  // namespace

/// The names are searched without the lock, and the rest is checked for a few thousand items at a time.
Reply list_items(Call& call) {
    constexpr std::size_t most_at_once = 8000;
    Store& store = call.host.store;
    const Filter filter = store.read([&](const View& view) { return Filter(call, view); });
    const std::string typed = folded(query_text(call, "q"));
    Json items = Json::array();
    Json next;
    std::vector<Named<ItemId>> named;
    const auto take = [&](const View& view) {
        for (const auto& [item, name] : std::exchange(named, {})) {
            if (next.is_null() && filter.passes(view, item)) {
                items.size() < items_per_page ? items.push_back(standing(view, item)) : void(next = name);
            }
        }
    };
    each_item_name(store.tables(), query_text(call, "from"), [&](Named<ItemId> item) {
        if (typed.empty() || folded(item.name).find(typed) != support::nowhere) {
            named.push_back(std::move(item));
        }
        if (named.size() == most_at_once) {
            store.read(take);
        }
        return next.is_null();
    });
    store.read(take);
    return Json{{"items", items}, {"next", next}};
}

Reply show_log(Call& call) {
    constexpr std::size_t per_page = 100;
    Store::Tables db = call.host.store.tables();
    const std::vector<Action> actions = actions_before(db, query_number(call, "before").value_or(max_count), per_page);
    return Json{{"log", actions_view(db, actions)},
                {"next", actions.size() == per_page ? Json(actions.back().id) : Json()}};
}

Reply show_left_out(Call& call) {
    Json files = Json::array();
    for (const auto& [file, reason] : call.host.keeper.state().intake.left_out) {
        files.push_back({{"file", file}, {"reason", reason}});
    }
    return Json{{"files", files}};
}

}  // namespace game
