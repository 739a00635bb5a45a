#pragma once

// Making accounts, and changing their passwords.

#include <string>

#include "game_server/store/project.hpp"
#include "support/text/unicode.hpp"

namespace game {

[[nodiscard]] inline std::string folded(const std::string& name) {
    return support::fold(support::normalise(name));
}

/// Adds a player, who is also the campaign's annotator of that id.
inline AnnotatorId add_account(Project& project, const std::string& name, const std::string& hash,
                               Expertise expertise) {
    if (!project.db.value("SELECT id FROM accounts WHERE folded = ?", folded(name)).is_null()) {
        deny(409, "the name ", support::shown(name), " is taken");
    }
    const AnnotatorId id = project.campaign.add_annotator(expertise);
    project.db.run("INSERT INTO accounts (id, name, folded, password, role) VALUES (?, ?, ?, ?, 'player')", id, name,
                   folded(name), hash);
    return id;
}

/// It ends all of the account's logins.
inline void set_password(Project& project, AnnotatorId id, const std::string& hash) {
    project.db.run("UPDATE accounts SET password = ? WHERE id = ?", hash, id);
    project.db.run("DELETE FROM logins WHERE account = ?", id);
}

}  // namespace game
