#pragma once

// Accounts and their logins. An account has the id of its annotator in the campaign.

#include <array>
#include <string>

#include "game_server/store/credit.hpp"
#include "support/text/unicode.hpp"

namespace game {

/// Each may do all that those before it may.
enum class Role {
    anyone,
    account,  // Logged in, even if banned.
    player,
    expert,
    admin,
};
inline constexpr std::array role_names{"anyone", "account", "player", "expert", "admin"};

struct Account {
    AnnotatorId id;
    std::string name;
    std::string hash;  // Of its password.
    std::string role;
    bool banned;

    friend bool operator==(const Account&, const Account&) = default;
};

/// Names that look alike are one name.
[[nodiscard]] inline std::string folded(const std::string& name) {
    return support::fold(support::normalise(name));
}

[[nodiscard]] inline std::optional<Account> find_account(Database& db, AnnotatorId id) {
    return db.one<Account>("SELECT id, name, password, role, banned FROM accounts WHERE id = ?", id);
}

[[nodiscard]] inline std::optional<Account> find_account(Database& db, const std::string& name) {
    return db.one<Account>("SELECT id, name, password, role, banned FROM accounts WHERE folded = ?", folded(name));
}

[[nodiscard]] inline std::vector<Account> all_accounts(Database& db) {
    return db.all<Account>("SELECT id, name, password, role, banned FROM accounts ORDER BY id");
}

[[nodiscard]] inline bool has_admin_besides(Database& db, AnnotatorId id) {
    return db.one<int>("SELECT 1 FROM accounts WHERE role = 'admin' AND NOT banned AND id != ?", id).has_value();
}

inline AnnotatorId add_account(Project& project, const std::string& name, const std::string& hash,
                               Expertise expertise) {
    if (find_account(project.db, name)) {
        deny(409, "the name ", support::shown(name), " is taken");
    }
    const AnnotatorId id = project.campaign.add_annotator(expertise);
    project.db.run("INSERT INTO accounts (id, name, folded, password, role) VALUES (?, ?, ?, ?, 'player')", id, name,
                   folded(name), hash);
    return id;
}

inline void set_role(Database& db, AnnotatorId id, const std::string& role) {
    db.run("UPDATE accounts SET role = ? WHERE id = ?", role, id);
}

/// Returns whether that changed anything.
inline bool set_banned(Project& project, AnnotatorId id, bool banned) {
    const bool changed =
        project.db.run("UPDATE accounts SET banned = ?1 WHERE id = ?2 AND banned != ?1", banned, id) > 0;
    if (changed) {
        project.publish(banned ? project.campaign.ban(id, now()) : project.campaign.lift_ban(id, now()));
        for (const ItemId item : unsettled_votes(project.db, id)) {
            compare_votes(project, item);
        }
    }
    return changed;
}

/// Also ends all of the account's logins.
inline void set_password(Database& db, AnnotatorId id, const std::string& hash) {
    db.run("UPDATE accounts SET password = ? WHERE id = ?", hash, id);
    db.run("DELETE FROM logins WHERE account = ?", id);
}

/// The keeper's next snapshot clears the campaign's log of the account.
inline void erase_account(Project& project, AnnotatorId id) {
    project.publish(project.campaign.erase_annotator(id, now()));
    for (const ItemId item : unsettled_votes(project.db, id)) {
        compare_votes(project, item);
    }
    for (const char* sql : {"DELETE FROM accounts WHERE id = ?", "DELETE FROM logins WHERE account = ?",
                            "DELETE FROM offers WHERE account = ?", "DELETE FROM dealt WHERE account = ?",
                            "DELETE FROM news WHERE account = ?", "DELETE FROM spot_checks WHERE account = ?",
                            "DELETE FROM holds WHERE account = ?", "DELETE FROM announced WHERE account = ?",
                            "DELETE FROM taken_back WHERE account = ?"}) {
        project.db.run(sql, id);
    }
    project.db.run("UPDATE project SET erased = ?", project.campaign.last_record());
}

inline void add_login(Database& db, const std::string& fingerprint, AnnotatorId id, double expires) {
    db.run("INSERT INTO logins VALUES (?, ?, ?)", fingerprint, id, expires);
}

[[nodiscard]] inline std::optional<Account> logged_in(Database& db, const std::string& fingerprint) {
    return db.one<Account>(
        "SELECT id, name, password, role, banned FROM logins JOIN accounts ON id = account "
        "WHERE fingerprint = ? AND expires > ?",
        fingerprint, now());
}

inline void end_login(Database& db, const std::string& fingerprint) {
    db.run("DELETE FROM logins WHERE fingerprint = ?", fingerprint);
}

inline void end_expired_logins(Database& db) {
    db.run("DELETE FROM logins WHERE expires < ?", now());
}

}  // namespace game
