// How the project is doing. Reports that go through all items or votes are made on a copy, which has no names.

#include <crowdsage/inference/annotator_report.hpp>
#include <map>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"
#include "game_server/api/warnings.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

InferenceResult<Scalar> as_result(const Campaign<Scalar>& campaign) {
    InferenceResult<Scalar> result;
    result.posterior = campaign.posteriors();
    result.model = campaign.model();
    result.findings = result.model ? result.model->findings() : Findings();
    return result;
}

/// The other accounts in whichever of the groups has this one.
std::vector<AnnotatorId> companions(const std::vector<std::vector<AnnotatorId>>& groups, AnnotatorId id) {
    std::vector<AnnotatorId> others;
    for (const std::vector<AnnotatorId>& group : groups) {
        if (std::ranges::binary_search(group, id)) {
            std::ranges::remove_copy(group, std::back_inserter(others), id);
        }
    }
    return others;
}

/// Each annotator's record and quality, by id.
Json rate_players(const Campaign<Scalar>& campaign) {
    const InferenceResult<Scalar> result = as_result(campaign);
    const std::vector<AnnotatorReport> reports = report_annotators(result, campaign.evidence());
    Json players(reports.size(), Json());
    for (const AnnotatorStanding& active : campaign.ranking(reports.size())) {
        players[index(active.annotator)] = record_view(active);
    }
    for (std::uint32_t place = 0; place < reports.size(); ++place) {
        const AnnotatorId id{place};
        const AnnotatorReport& report = reports[place];
        if (players[place].is_null()) {
            players[place] = record_view(campaign.annotator(id));
        }
        players[place]["quality"] = {{"accuracy", or_null(report.accuracy)},
                                     {"low", report.accuracy_low},
                                     {"high", report.accuracy_high},
                                     {"quiz_right", report.quiz_right},
                                     {"mastered", collection(campaign, id).size()},
                                     {"inattention", or_null(report.inattention)},
                                     {"linked", companions(result.findings.linked_accounts, id)},
                                     {"twins", companions(result.findings.twin_accounts, id)}};
    }
    return players;
}

/// The 30 commonest, as pairs of a pair of species and a count.
Json count_confusions(const Campaign<Scalar>& campaign) {
    constexpr std::size_t most = 30;
    std::map<std::pair<ClassId, ClassId>, double> counts;
    for (const AnnotatorReport& report :
         report_annotators(as_result(campaign), campaign.evidence(), {.confusions = max_count})) {
        for (const MixUp& mix_up : report.confusions) {
            counts[std::minmax(mix_up.true_class, mix_up.answer)] += mix_up.count;
        }
    }
    std::vector<std::pair<std::pair<ClassId, ClassId>, double>> pairs(counts.begin(), counts.end());
    std::ranges::stable_sort(pairs, std::greater(), [](const auto& entry) { return entry.second; });
    pairs.resize(std::min(most, pairs.size()));
    return pairs;
}

}  // namespace

Reply show_progress(Call& call) {
    Json progress = call.host.store.read([](const View& view) {
        const Totals totals(view.campaign);
        return Json{{"items", counts_view(view.campaign.counts())},
                    {"players", totals.players},
                    {"votes", totals.votes},
                    {"quiz_answers", totals.quiz_answers},
                    {"threshold", view.campaign.options().threshold},
                    {"precision", precision_view(view.campaign.spot_checks())}};
    });
    progress["warnings"] = find_warnings(call.host);
    progress["history"] = Json::array();
    for (const auto& [time, open, settled, needs_expert, votes] : history(call.host.store.tables())) {
        progress["history"].push_back(
            {{"time", time}, {"open", open}, {"settled", settled}, {"needs_expert", needs_expert}, {"votes", votes}});
    }
    return progress;
}

Reply show_species(Call& call) {
    Json species = call.host.store.on_copy([](const Campaign<Scalar>& campaign) {
        Json all = Json::array();
        for (const ClassProgress& progress : campaign.class_progress(now())) {
            if (campaign.heir(progress.label) == progress.label) {
                all.push_back({{"species", progress.label},
                               {"items", counts_view(progress.items)},
                               {"examples", progress.examples},
                               {"qualified", progress.qualified}});
            }
        }
        return all;
    });
    Store::Tables db = call.host.store.tables();
    for (Json& entry : species) {
        entry["species"] = named(db, entry["species"].get<ClassId>());
    }
    return Json{{"species", std::move(species)}};
}

Reply show_confusions(Call& call) {
    const Json pairs = call.host.store.on_copy(count_confusions);
    return call.host.store.read([&](const View& view) {
        Json confusions = Json::array();
        for (const Json& pair : pairs) {
            confusions.push_back({{"species", cards(view, pair[0].get<std::vector<ClassId>>())}, {"count", pair[1]}});
        }
        return Json{{"confusions", confusions}};
    });
}

Reply show_players(Call& call) {
    const std::vector<Account> accounts = all_accounts(call.host.store.tables());
    Json rated = call.host.store.on_copy(rate_players);
    Store::Tables db = call.host.store.tables();
    for (const Score& score : best_scores(db, max_count)) {
        if (index(score.player) < rated.size()) {
            rated[index(score.player)].update({{"points", score.points}, {"rank", score.rank}});
        }
    }
    Json players = Json::array();
    for (const Account& account : accounts) {
        Json& player = players.emplace_back(std::move(rated.at(index(account.id))));
        player.update(account_view(account));
        for (const char* kind : {"linked", "twins"}) {
            for (const Json& other : std::exchange(player["quality"][kind], Json::array())) {
                if (Json name = player_name(db, other); !name.is_null()) {
                    player["quality"][kind].push_back(std::move(name));
                }
            }
        }
    }
    return Json{{"players", std::move(players)}};
}

}  // namespace game
