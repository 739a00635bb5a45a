#include "game_server/exports/results.hpp"

#include <crowdsage/inference/decision.hpp>
#include <ctime>

#include "game_server/store/accounts.hpp"
#include "game_server/store/pictures.hpp"
#include "game_server/store/taxa.hpp"

namespace game {
namespace {

/// Ids must come in rising order. Those that are passed over get an empty name.
void add_name(support::Names& names, Identifier auto id, const std::string& name) {
    while (names.size() < index(id)) {
        names.texts.push_back("");
    }
    names.texts.push_back(name);
}

void read_names(Database& db, support::Dataset& data) {
    each_item(db, [&](const Item& item) { add_name(data.items, item.id, item.name); });
    for (const Account& account : all_accounts(db)) {
        add_name(data.annotators, account.id, account.name);
    }
    for (const auto& [label, name] : all_species(db)) {
        add_name(data.classes, label, name);
    }
    for (const auto& [group, name] : all_groups(db)) {
        add_name(data.groups, group, name);
    }
}

}  // namespace

Results::Results(Store& store, const Reader& also) : job_(store.large_job()), tables(store) {
    const Evidence<Scalar>& evidence = outcome.data.evidence;
    auto& taxa = outcome.taxa.emplace();
    store.read(tables, [&](const View& view) {
        const Campaign<Scalar>& campaign = view.campaign;
        if (also) {
            also(campaign);
        }
        outcome.options.threshold = campaign.options().threshold;
        outcome.data.evidence = campaign.evidence();
        outcome.data.drawn = campaign.drawn_audit().drawn;
        outcome.inference.posterior = campaign.posteriors();
        parameters = campaign.model() ? campaign.model()->parameters() : parameters;
        for (std::uint32_t id = 0; id < evidence.items(); ++id) {
            const auto report = campaign.item(ItemId{id});
            statuses.push_back(report.status);
            taxa.push_back({report.taxon, report.taxon_probability});
        }
    });
    read_names(tables, outcome.data);
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        auto decision = decide(outcome.inference.posterior[ItemId{id}], evidence.known(ItemId{id}));
        if (statuses[id] == ItemStatus::validated || decision.status == LabelStatus::validated) {
            decision.status = statuses[id] == ItemStatus::validated ? LabelStatus::validated : LabelStatus::open;
        }
        outcome.decisions.push_back(decision);
        outcome.removed.push_back(statuses[id] == ItemStatus::removed);
    }
    complete_decisions(outcome);
}

std::string iso_time(double seconds) {
    const auto whole = static_cast<std::time_t>(seconds);
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&whole, &parts))};
}

}  // namespace game
