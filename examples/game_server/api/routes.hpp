#pragma once

// The API's routes. page/openapi.yaml describes them, and a test holds the two together.

#include <string>
#include <variant>

#include "game_server/http/call.hpp"

namespace game {

/// Most handlers run under the lock, in the transaction that checks the caller's role.
using Locked = Json(Call& call, Project& project);
/// These have slow work to do, so they take the lock themselves, and only briefly.
using Free = Reply(Call& call);

struct Route {
    const char* method;
    const char* path;
    Role role;
    std::variant<Locked*, Free*> handler;

    [[nodiscard]] Reply answer(Call& call) const;
};

/// Sets `argument` to what stands for the braces in the route's path.
[[nodiscard]] const Route& find_route(const std::string& method, const std::string& path, std::string& argument);

// accounts.cpp
Free sign_up, log_in, change_password, delete_own_account, reset_password;
Locked log_out, show_me, set_ban, set_role, erase_player;
// play.cpp
Locked train, answer_question, take_task, cast_vote, skip_item, retrain, search_names;
// picture_files.cpp
Free item_picture, reference_picture, question_picture;
// rewards.cpp
Locked show_news, read_news, show_ranking, show_skills;
// experts.cpp
Locked show_queue, list_items, explain_item, label_item, draw_spot_check, answer_spot_check;
// reports.cpp
Locked show_progress;
Free show_species, show_confusions, show_players;
// upkeep.cpp
Locked merge_species, remove_item;
Free change_classifier, scan_folder, run_refit, take_snapshot;
// exports.cpp
Free export_labels, export_soft_labels, export_votes;

}  // namespace game
