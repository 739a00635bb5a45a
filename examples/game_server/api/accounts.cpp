// Signing up and logging in, and what administrators do to accounts.

#include "game_server/store/accounts.hpp"

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"
#include "game_server/http/listen.hpp"
#include "game_server/secrets.hpp"

namespace game {
namespace {

std::string new_name(const Call& call) {
    std::string name(support::trim(support::normalise(text_field(call, "name"))));
    const std::u32string codes = support::characters(name);
    if (folded(name).empty() || codes.size() > 40) {
        deny(400, "a name must have 1 to 40 characters");
    }
    // These break lines or turn the text around them.
    const auto is_control = [](char32_t code) {
        return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x200E || code == 0x200F ||
               (code >= 0x2028 && code <= 0x202E) || (code >= 0x2060 && code <= 0x2069);
    };
    if (std::ranges::any_of(codes, is_control)) {
        deny(400, "a name cannot have control characters");
    }
    return name;
}

std::string new_password(const Call& call, const char* name) {
    std::string password = text_field(call, name);
    if (const std::size_t size = support::characters(password).size(); size < 8 || size > 200) {
        deny(400, "a password must have 8 to 200 characters");
    }
    return password;
}

/// Runs then(project, id) if the request has the password of the account that `find` selects.
Reply with_password(Call& call, const char* find, const auto& key, const auto& then) {
    const std::string password = text_field(call, "password");
    const auto read = [&](Project& project) { return project.db.row(find, key); };
    const Json account = call.host.store.transact(read);
    const std::string name = account.is_null() ? "" : account["folded"];
    call.host.guesses.take(call.address);
    if (!account.is_null()) {
        call.host.guesses_at_name.take(name);
    }
    if (account.is_null() || !is_password(account["password"], password)) {
        deny(403, "the name or the password is wrong");
    }
    call.host.guesses.give_back(call.address);
    call.host.guesses_at_name.give_back(name);
    return call.host.store.transact([&](Project& project) {
        if (read(project) != account) {
            deny(409, "the account has just changed; try again");
        }
        return then(project, account["id"].get<AnnotatorId>());
    });
}

constexpr const char* account_by_name = "SELECT id, folded, password FROM accounts WHERE folded = ?";
constexpr const char* account_by_id = "SELECT id, folded, password FROM accounts WHERE id = ?";

Reply start_login(Call& call, Project& project, AnnotatorId id) {
    const std::string token = random_text();
    const double seconds = call.host.settings.login_days * 86'400;
    const double expires = now() + seconds;
    project.db.run("INSERT INTO logins VALUES (?, ?, ?)", fingerprint(token), id, expires);
    call.player = id;
    Reply reply(Json{{"token", token}, {"expires", expires}, {"account", show_me(call, project)}});
    reply.headers.insert(cookie(call.host.settings, token, seconds));
    return reply;
}

AnnotatorId path_account(const Call& call, Project& project) {
    const AnnotatorId id{path_id(call, "player")};
    if (project.db.row(account_by_id, id).is_null()) {
        deny(404, "there is no player ", index(id));
    }
    return id;
}

void keep_an_admin_besides(Project& project, AnnotatorId id) {
    if (project.db.value("SELECT count(*) FROM accounts WHERE role = 'admin' AND NOT banned AND id != ?", id) == 0) {
        deny(409, "this is the last administrator; give another account that role first");
    }
}

/// The keeper's next snapshot clears the campaign's log of them.
Json erase_account(Project& project, AnnotatorId id) {
    keep_an_admin_besides(project, id);
    project.publish(project.campaign.erase_annotator(id, now()));
    for (const char* sql : {"DELETE FROM accounts WHERE id = ?", "DELETE FROM logins WHERE account = ?",
                            "DELETE FROM offers WHERE account = ?", "DELETE FROM news WHERE account = ?",
                            "DELETE FROM spot_checks WHERE account = ?"}) {
        project.db.run(sql, id);
    }
    project.db.run("UPDATE project SET erased = ?", project.campaign.last_record());
    return Json::object();
}

}  // namespace

Reply sign_up(Call& call) {
    const std::string name = new_name(call);
    const std::string password = new_password(call, "password");
    const auto expertise = static_cast<Expertise>(one_of("expertise", text_field(call, "expertise"), expertise_names));
    call.host.sign_ups.take(call.address);
    const std::string hash = hash_password(password);
    return call.host.store.transact(
        [&](Project& project) { return start_login(call, project, add_account(project, name, hash, expertise)); });
}

Reply log_in(Call& call) {
    return with_password(call, account_by_name, folded(text_field(call, "name")),
                         [&](Project& project, AnnotatorId id) { return start_login(call, project, id); });
}

Json log_out(Call& call, Project& project) {
    project.db.run("DELETE FROM logins WHERE fingerprint = ?", fingerprint(call.token));
    return Json::object();
}

Json show_me(Call& call, Project& project) {
    return account_view(project.db.row("SELECT id, name, role, banned, (SELECT count(*) FROM news WHERE account = ?1 "
                                       "AND id > news_read) AS unread FROM accounts WHERE id = ?1",
                                       call.player),
                        project.campaign.annotator(call.player));
}

Reply change_password(Call& call) {
    const std::string hash = hash_password(new_password(call, "new_password"));
    return with_password(call, account_by_id, call.player, [&](Project& project, AnnotatorId id) {
        set_password(project, id, hash);
        return start_login(call, project, id);
    });
}

Reply delete_own_account(Call& call) {
    return with_password(call, account_by_id, call.player,
                         [](Project& project, AnnotatorId id) { return Reply(erase_account(project, id)); });
}

Reply reset_password(Call& call) {
    const std::string password = generated_password();
    const std::string hash = hash_password(password);
    call.host.store.transact([&](Project& project) { set_password(project, path_account(call, project), hash); });
    return Json{{"password", password}};
}

Json set_ban(Call& call, Project& project) {
    const AnnotatorId id = path_account(call, project);
    const bool banned = flag_field(call, "banned");
    if (banned) {
        keep_an_admin_besides(project, id);
    }
    if (project.db.run("UPDATE accounts SET banned = ?1 WHERE id = ?2 AND banned != ?1", banned, id) > 0) {
        project.publish(banned ? project.campaign.ban(id, now()) : project.campaign.lift_ban(id, now()));
    }
    return Json::object();
}

Json set_role(Call& call, Project& project) {
    const AnnotatorId id = path_account(call, project);
    const auto given = std::span(role_names).subspan(static_cast<std::size_t>(Role::player));
    const std::string role = given[one_of("role", text_field(call, "role"), given)];
    if (role != "admin") {
        keep_an_admin_besides(project, id);
    }
    project.db.run("UPDATE accounts SET role = ? WHERE id = ?", role, id);
    return Json::object();
}

Json erase_player(Call& call, Project& project) {
    return erase_account(project, path_account(call, project));
}

}  // namespace game
