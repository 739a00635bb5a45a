// Signing up and logging in, and what administrators do to accounts.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"
#include "game_server/http/listen.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

std::string new_name(const Call& call) {
    std::string name(support::trim(support::normalise(text_field(call, "name"))));
    const std::u32string codes = support::characters(name);
    if (folded(name).empty() || codes.size() > 40) {
        deny(400, "a name must have 1 to 40 characters");
    }
    // Control characters break lines, or reverse the text around them.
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
    if (const std::size_t size = support::characters(support::normalise(password)).size(); size < 8 || size > 200) {
        deny(400, "a password must have 8 to 200 characters");
    }
    return password;
}

/// Runs then(project, id) if the request has the password of the account with this name or id.
///
/// Wrong passwords slow down their own address and nobody else's. They count against the password's hash, so a new
/// password starts afresh.
Reply with_password(Call& call, const auto& key, const auto& then) {
    Host& host = call.host;
    const std::string password = text_field(call, "password");
    const std::optional<Account> account = find_account(host.store.tables(), key);
    const std::string target = join(call.address, " ", account ? account->hash : "");
    host.guesses.check(call.address);
    host.guesses_at_name.check(target);
    if (!account || !is_password(account->hash, password)) {
        host.guesses.count(call.address);
        if (account) {
            host.guesses_at_name.count(target);
        }
        deny(403, "the name or the password is wrong");
    }
    return host.store.transact([&](Project& project) {
        if (find_account(project.db, key) != account) {
            deny(409, "the account has just changed; try again");
        }
        return then(project, account->id);
    });
}

Reply start_login(Call& call, Project& project, AnnotatorId id) {
    const std::string token = random_text();
    const double seconds = call.host.settings.login_days * 86'400;
    const double expires = now() + seconds;
    add_login(project.db, fingerprint(token), id, expires);
    call.player = id;
    Reply reply(Json{{"token", token}, {"expires", expires}, {"account", show_me(call, project)}});
    reply.headers.insert(cookie(call.host.settings, token, seconds));
    return reply;
}

void keep_an_admin_besides(Database& db, AnnotatorId id) {
    if (!has_admin_besides(db, id)) {
        deny(409, "this is the last administrator; give another account that role first");
    }
}

Json erase(const Call& call, Project& project, AnnotatorId id) {
    keep_an_admin_besides(project.db, id);
    erase_account(project, id);
    log_action(project.db, {.account = call.player, .verb = "erase", .player = id});
    return Json::object();
}

}  // namespace

Reply sign_up(Call& call) {
    const std::string name = new_name(call);
    const std::string password = new_password(call, "password");
    const auto expertise = static_cast<Expertise>(one_of("expertise", text_field(call, "expertise"), expertise_names));
    if (call.host.settings.sign_ups == 0) {
        deny(429, "sign-ups are closed");
    }
    call.host.sign_ups.check(call.address);
    call.host.sign_ups.count(call.address);
    const std::string hash = hash_password(password);
    return call.host.store.transact(
        [&](Project& project) { return start_login(call, project, add_account(project, name, hash, expertise)); });
}

Reply log_in(Call& call) {
    return with_password(call, text_field(call, "name"),
                         [&](Project& project, AnnotatorId id) { return start_login(call, project, id); });
}

Json log_out(Call& call, Project& project) {
    end_login(project.db, fingerprint(call.token));
    return Json::object();
}

Json show_me(Call& call, const View& view) {
    constexpr std::size_t most_announced = 5;  // A client that never says it has shown them gets them every time.
    Json me = account_view(find_account(view.db, call.player).value());
    me.update(record_view(view.campaign.annotator(call.player)));
    const Score score = score_of(view.db, call.player);
    const UnreadNews unread = count_unread(view.db, call.player);
    std::vector<ClassId> fresh;
    std::ranges::set_difference(collection(view.campaign, call.player), announced_to(view.db, call.player),
                                std::back_inserter(fresh));
    fresh.resize(std::min(fresh.size(), most_announced));
    me.update({{"points", score.points},
               {"rank", score.rank},
               {"unread", unread.labelled},
               {"updates", unread.entries},
               {"lost", unread.lost},
               {"new_species", cards(view, fresh)}});
    return me;
}

Reply change_password(Call& call) {
    const std::string hash = hash_password(new_password(call, "new_password"));
    return with_password(call, call.player, [&](Project& project, AnnotatorId id) {
        set_password(project.db, id, hash);
        return start_login(call, project, id);
    });
}

Reply delete_own_account(Call& call) {
    return with_password(call, call.player,
                         [&](Project& project, AnnotatorId id) { return Reply(erase(call, project, id)); });
}

Reply reset_password(Call& call) {
    const std::string password = generated_password();
    const std::string hash = hash_password(password);
    call.host.store.transact([&](Project& project) {
        const AnnotatorId id = path_account(call, project.db).id;
        set_password(project.db, id, hash);
        log_action(project.db, {.account = call.player, .verb = "password", .player = id});
    });
    return Json{{"password", password}};
}

Json ban_player(Call& call, Project& project) {
    const AnnotatorId id = path_account(call, project.db).id;
    const bool banned = flag_field(call, "banned");
    if (banned) {
        keep_an_admin_besides(project.db, id);
    }
    if (set_banned(project, id, banned)) {
        log_action(project.db, {.account = call.player, .verb = banned ? "ban" : "lift_ban", .player = id});
    }
    return Json::object();
}

Json give_role(Call& call, Project& project) {
    const AnnotatorId id = path_account(call, project.db).id;
    const auto given = std::span(role_names).subspan(static_cast<std::size_t>(Role::player));
    const std::string role = given[one_of("role", text_field(call, "role"), given)];
    if (role != "admin") {
        keep_an_admin_besides(project.db, id);
    }
    set_role(project.db, id, role);
    log_action(project.db, {.account = call.player, .verb = "role", .player = id, .detail = role});
    return Json::object();
}

Json erase_player(Call& call, Project& project) {
    return erase(call, project, path_account(call, project.db).id);
}

}  // namespace game
