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
    {"POST", "/api/accounts", Role::anyone, sign_up},
    {"POST", "/api/login", Role::anyone, log_in},

    {"POST", "/api/logout", Role::account, log_out},
    {"GET", "/api/me", Role::account, show_me},
    {"PUT", "/api/me/password", Role::account, change_password},
    {"POST", "/api/me/deletion", Role::account, delete_own_account},

    {"POST", "/api/training", Role::player, train},
    {"POST", "/api/answers", Role::player, answer_question},
    {"POST", "/api/task", Role::player, take_task},
    {"PUT", "/api/items/{id}/vote", Role::player, cast_vote},
    {"POST", "/api/items/{id}/skip", Role::player, skip_item},
    {"POST", "/api/items/{id}/retraining", Role::player, retrain},
    {"GET", "/api/search", Role::player, search_names},
    {"GET", "/api/items/{id}/picture", Role::player, item_picture},
    {"GET", "/api/references/{id}", Role::player, reference_picture},
    {"GET", "/api/questions/{key}", Role::player, question_picture},
    {"GET", "/api/news", Role::player, show_news},
    {"PUT", "/api/news/read", Role::player, read_news},
    {"GET", "/api/ranking", Role::player, show_ranking},
    {"GET", "/api/skills", Role::player, show_skills},

    {"GET", "/api/queue", Role::expert, show_queue},
    {"GET", "/api/items", Role::expert, list_items},
    {"GET", "/api/items/{id}", Role::expert, explain_item},
    {"PUT", "/api/items/{id}/label", Role::expert, label_item},
    {"POST", "/api/spot-check", Role::expert, draw_spot_check},
    {"PUT", "/api/items/{id}/spot-check", Role::expert, answer_spot_check},

    {"GET", "/api/progress", Role::admin, show_progress},
    {"GET", "/api/species", Role::admin, show_species},
    {"GET", "/api/confusions", Role::admin, show_confusions},
    {"GET", "/api/players", Role::admin, show_players},
    {"PUT", "/api/players/{id}/ban", Role::admin, set_ban},
    {"PUT", "/api/players/{id}/role", Role::admin, set_role},
    {"POST", "/api/players/{id}/password", Role::admin, reset_password},
    {"DELETE", "/api/players/{id}", Role::admin, erase_player},
    {"POST", "/api/species/{id}/merge", Role::admin, merge_species},
    {"DELETE", "/api/items/{id}", Role::admin, remove_item},
    {"POST", "/api/classifier", Role::admin, change_classifier},
    {"POST", "/api/scan", Role::admin, scan_folder},
    {"POST", "/api/refit", Role::admin, run_refit},
    {"POST", "/api/snapshot", Role::admin, take_snapshot},
    {"GET", "/api/export/labels.csv", Role::admin, export_labels},
    {"GET", "/api/export/soft-labels.csv", Role::admin, export_soft_labels},
    {"GET", "/api/export/votes.csv", Role::admin, export_votes},
});

Reply list_routes(Call& call) {
    Json all = Json::array();
    for (const Route& route : routes) {
        all.push_back({{"method", route.method},
                       {"path", route.path},
                       {"role", role_names.at(static_cast<std::size_t>(route.role))}});
    }
    return Json{{"routes", all}, {"demo", call.host.settings.demo}};
}

bool matches(std::string_view pattern, std::string_view path, std::string& argument) {
    const std::size_t open = pattern.find('{');
    if (open == std::string_view::npos || !path.starts_with(pattern.substr(0, open))) {
        return pattern == path;
    }
    argument = path.substr(open, path.find('/', open) - open);
    return path.substr(open + argument.size()) == pattern.substr(pattern.find('}') + 1);
}

/// Sets call.player, or refuses the call.
void authorise(Call& call, Project& project, Role needed) {
    const Json login = project.db.row(
        "SELECT account, role, banned FROM logins JOIN accounts ON id = account WHERE fingerprint = ? AND expires > ?",
        fingerprint(call.token), now());
    if (login.is_null()) {
        deny(401, "log in first");
    }
    if (login["banned"] == 1 && needed > Role::account) {
        deny(403, "this account is banned");
    }
    if (static_cast<Role>(one_of("role", login["role"], role_names)) < needed) {
        deny(403, "this needs the role ", role_names.at(static_cast<std::size_t>(needed)));
    }
    call.player = login["account"];
}

}  // namespace

Reply Route::answer(Call& call) const {
    Locked* const* const locked = std::get_if<Locked*>(&handler);
    Json result;
    if (role != Role::anyone) {
        call.host.store.transact([&](Project& project) {
            authorise(call, project, role);
            result = locked != nullptr ? (*locked)(call, project) : Json();
        });
    }
    return locked != nullptr ? Reply(result) : std::get<Free*>(handler)(call);
}

const Route& find_route(const std::string& method, const std::string& path, std::string& argument) {
    bool known = false;
    for (const Route& route : routes) {
        if (matches(route.path, path, argument)) {
            if (route.method == method) {
                return route;
            }
            known = true;
        }
    }
    deny(known ? 405 : 404, "there is no ", method, " ", support::shown(path), "; GET /api lists the routes");
}

}  // namespace game
