// How the project is doing.

#include <crowdsage/inference/annotator_report.hpp>
#include <map>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// What the last refit found amiss with the classifier. The list of players has what it found among them.
void add_classifier_warnings(Project& project, support::Notes& warnings) {
    constexpr std::size_t most = 5;  // Of each kind.
    const Findings findings = project.campaign.model().value_or(PooledModel<Scalar>()).findings();
    const auto name = [&](ClassId label) { return named(project.db, label)["name"].get<std::string>(); };
    if (findings.classifier_useless) {
        warnings.emplace_back("the classifier agrees with the players no more than by chance; check priors.csv");
    }
    for (std::size_t i = 0; i < std::min(most, findings.lacking_classes.size()); ++i) {
        warnings.push_back(join("the classifier seems to lack ", name(findings.lacking_classes[i])));
    }
    for (std::size_t i = 0; i < std::min(most, findings.classifier_mistakes.size()); ++i) {
        const ClassifierMistake& mistake = findings.classifier_mistakes[i];
        warnings.push_back(join("the classifier often takes ", name(mistake.voted), " for ", name(mistake.predicted)));
    }
}

InferenceResult<Scalar> as_result(const Campaign<Scalar>& campaign) {
    InferenceResult<Scalar> result;
    result.posterior = campaign.posteriors();
    result.model = campaign.model();
    result.findings = result.model ? result.model->findings() : Findings();
    return result;
}

/// The names of the other accounts in whichever of the groups has this one.
Json companions(Database& db, const std::vector<std::vector<AnnotatorId>>& groups, AnnotatorId id) {
    Json names = Json::array();
    for (const std::vector<AnnotatorId>& group : groups) {
        for (const AnnotatorId other : std::ranges::binary_search(group, id) ? group : std::vector<AnnotatorId>()) {
            if (Json name = player_name(db, other); other != id && !name.is_null()) {
                names.push_back(std::move(name));
            }
        }
    }
    return names;
}

}  // namespace

Json show_progress(Call& call, Project& project) {
    const Totals totals(project.campaign);
    const SpotChecks checks = project.campaign.spot_checks();
    support::Notes warnings = call.host.keeper.warnings();
    add_classifier_warnings(project, warnings);
    return {
        {"items", counts_view(project.campaign.counts())},
        {"players", totals.players},
        {"votes", totals.votes},
        {"quiz_answers", totals.quiz_answers},
        {"threshold", project.campaign.options().threshold},
        {"precision",
         {{"checked", checks.checked}, {"right", checks.right}, {"low", checks.low}, {"high", checks.high}}},
        {"history",  // The last entry in each of some 200 equal periods.
         project.db.rows("SELECT max(minute) * 60 AS time, open, settled, needs_expert, votes FROM history "
                         "GROUP BY minute / (SELECT (max(minute) - min(minute)) / 200 + 1 FROM history) ORDER BY 1")},
        {"warnings", warnings}};
}

Reply show_species(Call& call) {
    Json species = Json::array();
    call.host.store.with_copy([&](const Campaign<Scalar>& campaign, Database& db) {
        for (const ClassProgress& progress : campaign.class_progress(now())) {
            if (campaign.heir(progress.label) == progress.label) {
                species.push_back({{"species", named(db, progress.label)},
                                   {"items", counts_view(progress.items)},
                                   {"examples", progress.examples},
                                   {"qualified", progress.qualified}});
            }
        }
    });
    return Json{{"species", species}};
}

Reply show_confusions(Call& call) {
    constexpr std::size_t most = 30;
    std::map<std::pair<ClassId, ClassId>, double> counts;
    call.host.store.with_copy([&](const Campaign<Scalar>& campaign, Database& /*db*/) {
        for (const AnnotatorReport& report :
             report_annotators(as_result(campaign), campaign.evidence(), {.confusions = max_count})) {
            for (const MixUp& mix_up : report.confusions) {
                counts[std::minmax(mix_up.true_class, mix_up.answer)] += mix_up.count;
            }
        }
    });
    std::vector<std::pair<std::pair<ClassId, ClassId>, double>> pairs(counts.begin(), counts.end());
    std::ranges::stable_sort(pairs, std::greater(), [](const auto& entry) { return entry.second; });
    pairs.resize(std::min(most, pairs.size()));
    Json confusions = Json::array();
    call.host.store.transact([&](Project& project) {
        for (const auto& [pair, count] : pairs) {
            confusions.push_back({{"species", cards(project, std::array{pair.first, pair.second})}, {"count", count}});
        }
    });
    return Json{{"confusions", confusions}};
}

Reply show_players(Call& call) {
    Json players = Json::array();
    call.host.store.with_copy([&](const Campaign<Scalar>& campaign, Database& db) {
        const InferenceResult<Scalar> result = as_result(campaign);
        const std::vector<AnnotatorReport> reports = report_annotators(result, campaign.evidence());
        for (const Json& account : db.rows("SELECT id, name, role, banned FROM accounts")) {
            const AnnotatorId id = account["id"];
            const AnnotatorReport& report = reports.at(index(id));
            Json& player = players.emplace_back(account_view(account, campaign.annotator(id)));
            player["quality"] = {{"accuracy", or_null(report.accuracy)},
                                 {"low", report.accuracy_low},
                                 {"high", report.accuracy_high},
                                 {"quiz_right", report.quiz_right},
                                 {"mastered", std::ranges::count_if(campaign.skills().practice(id), is_mastered)},
                                 {"inattention", or_null(report.inattention)},
                                 {"linked", companions(db, result.findings.linked_accounts, id)},
                                 {"twins", companions(db, result.findings.twin_accounts, id)}};
        }
    });
    return Json{{"players", players}};
}

}  // namespace game
