#include "game_server/api/routes.hpp"

#include <array>
#include <string_view>

#include "game_server/api/fields.hpp"
#include "game_server/secrets.hpp"

namespace game {
namespace {

Reply list_routes(Call& call);

constexpr auto routes = std::to_array<Route>({
    {"GET", "/api", Role::anyone, list_routes},
    {"POST", "/api/accounts", Role::anyone, sign_up, Lane::passwords},
    {"POST", "/api/login", Role::anyone, log_in, Lane::passwords},

    {"POST", "/api/logout", Role::account, log_out},
    {"GET", "/api/me", Role::account, show_me},
    {"PUT", "/api/me/password", Role::account, change_password, Lane::passwords},
    {"POST", "/api/me/deletion", Role::account, delete_own_account, Lane::passwords},

    {"POST", "/api/training", Role::player, train},
    {"POST", "/api/answers", Role::player, answer_question},
    {"POST", "/api/task", Role::player, take_task},
    {"PUT", "/api/items/{id}/vote", Role::player, cast_vote},
    {"GET", "/api/items/{id}/vote", Role::player, show_vote},
    {"DELETE", "/api/items/{id}/vote", Role::player, undo_vote},
    {"POST", "/api/items/{id}/skip", Role::player, skip_item},
    {"POST", "/api/items/{id}/retraining", Role::player, retrain},
    {"GET", "/api/search", Role::player, search_names},
    {"GET", "/api/gallery", Role::player, show_gallery},
    {"GET", "/api/items/{id}/picture", Role::player, item_picture, Lane::pictures},
    {"GET", "/api/references/{id}", Role::player, reference_picture, Lane::pictures},
    {"GET", "/api/questions/{key}", Role::player, question_picture, Lane::pictures},
    {"GET", "/api/questions/{key}/card", Role::player, compare_question},
    {"GET", "/api/overview", Role::player, show_overview},
    {"GET", "/api/history", Role::player, show_history},
    {"GET", "/api/news", Role::player, show_news},
    {"PUT", "/api/news/read", Role::player, read_news},
    {"GET", "/api/ranking", Role::player, show_ranking},
    {"GET", "/api/skills", Role::player, show_skills},
    {"PUT", "/api/skills/announced", Role::player, note_announced},

    {"GET", "/api/queue", Role::expert, show_queue},
    {"POST", "/api/queue/next", Role::expert, hold_next},
    {"GET", "/api/items", Role::expert, list_items},
    {"GET", "/api/items/{id}", Role::expert, explain_item},
    {"POST", "/api/items/{id}/hold", Role::expert, hold_item},
    {"PUT", "/api/items/{id}/label", Role::expert, label_item},
    {"POST", "/api/items/{id}/resume", Role::expert, resume_item},
    {"POST", "/api/spot-check", Role::expert, draw_spot_check},
    {"PUT", "/api/items/{id}/spot-check", Role::expert, answer_spot_check},

    {"GET", "/api/progress", Role::admin, show_progress},
    {"GET", "/api/species", Role::admin, show_species, Lane::chores},
    {"GET", "/api/confusions", Role::admin, show_confusions, Lane::chores},
    {"GET", "/api/players", Role::admin, show_players, Lane::chores},
    {"GET", "/api/log", Role::admin, show_log},
    {"GET", "/api/left-out", Role::admin, show_left_out},
    {"GET", "/api/players/{id}/ban", Role::admin, preview_ban, Lane::chores},
    {"PUT", "/api/players/{id}/ban", Role::admin, ban_player},
    {"PUT", "/api/players/{id}/role", Role::admin, give_role},
    {"POST", "/api/players/{id}/password", Role::admin, reset_password, Lane::passwords},
    {"DELETE", "/api/players/{id}", Role::admin, erase_player},
    {"GET", "/api/species/{id}/merge", Role::admin, preview_merge, Lane::chores},
    {"POST", "/api/species/{id}/merge", Role::admin, merge_species},
    {"DELETE", "/api/items/{id}", Role::admin, delete_item},
    {"POST", "/api/classifier", Role::admin, change_classifier, Lane::chores},
    {"POST", "/api/scan", Role::admin, scan_folder, Lane::chores},
    {"POST", "/api/refit", Role::admin, run_refit, Lane::chores},
    {"POST", "/api/snapshot", Role::admin, take_snapshot, Lane::chores},
    {"GET", "/api/audit", Role::admin, show_audit, Lane::chores},
    {"POST", "/api/audit", Role::admin, draw_audit_round},
    {"DELETE", "/api/audit", Role::admin, end_audit},
    {"GET", "/api/export/audited-labels.csv", Role::admin, export_audited_labels, Lane::chores},
    {"GET", "/api/export/counts.csv", Role::admin, export_counts, Lane::chores},
    {"GET", "/api/export/queue.csv", Role::admin, export_queue, Lane::chores},
    {"GET", "/api/export/labels.csv", Role::admin, export_labels, Lane::chores},
    {"GET", "/api/export/soft-labels.csv", Role::admin, export_soft_labels, Lane::chores},
    {"GET", "/api/export/votes.csv", Role::admin, export_votes, Lane::chores},
    {"GET", "/api/export/identifications.csv", Role::admin, export_identifications, Lane::chores},
    {"GET", "/api/export/project.zip", Role::admin, export_project, Lane::chores},
    {"GET", "/api/backup", Role::admin, send_backup, Lane::chores},
});

Reply list_routes(Call& call) {
    Json all = Json::array();
    for (const Route& route : routes) {
        all.push_back({{"method", route.method},
                       {"path", route.path},
                       {"role", role_names.at(static_cast<std::size_t>(route.role))}});
    }
    return Json{{"routes", all}, {"demo", call.host.settings.demo}, {"title", project_title(call.host.store.tables())}};
}

bool matches(std::string_view pattern, std::string_view path, std::string& argument) {
    const std::size_t open = pattern.find('{');
    if (open == std::string_view::npos || !path.starts_with(pattern.substr(0, open))) {
        return pattern == path;
    }
    argument = path.substr(open, path.find('/', open) - open);
    return path.substr(open + argument.size()) == pattern.substr(pattern.find('}') + 1);
}

/// Sets call.player and call.role, or refuses the call.
void authorise(Call& call, Database& db, Role needed) {
    const std::optional<Account> account = logged_in(db, fingerprint(call.token));
    if (!account) {
        deny(401, "log in first");
    }
    if (account->banned && needed > Role::account) {
        deny(403, "this account is banned");
    }
    call.player = account->id;
    call.role = static_cast<Role>(one_of("role", account->role, role_names));
    if (call.role < needed) {
        deny(403, "this needs the role ", role_names.at(static_cast<std::size_t>(needed)));
    }
}

}  // namespace

Reply Route::answer(Call& call) const {
    Store& store = call.host.store;
    if (const auto* const writes = std::get_if<Writes*>(&handler)) {
        return store.transact([&](Project& project) {
            authorise(call, project.db, role);
            return (*writes)(call, project);
        });
    }
    if (const auto* const reads = std::get_if<Reads*>(&handler)) {
        return store.read([&](const View& view) {
            authorise(call, view.db, role);
            return (*reads)(call, view);
        });
    }
    if (role != Role::anyone) {
        authorise(call, store.tables(), role);
    }
    return std::get<Free*>(handler)(call);
}

const Route* find_route(const std::string& method, const std::string& path, std::string& argument) {
    const auto* const found = std::ranges::find_if(
        routes, [&](const Route& route) { return route.method == method && matches(route.path, path, argument); });
    return found != routes.end() ? found : nullptr;
}

bool has_route(const std::string& path) {
    std::string argument;
    return std::ranges::any_of(routes, [&](const Route& route) { return matches(route.path, path, argument); });
}

}  // namespace game
