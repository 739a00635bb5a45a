#pragma once

// The API's routes. page/openapi.yaml describes them, and a test holds the two together.

#include <string>
#include <variant>

#include "game_server/http/call.hpp"

namespace game {

/// A handler that changes the project runs under the lock, in the transaction that checks the caller's role.
using Writes = Json(Call& call, Project& project);
/// One that changes nothing runs beside others of its kind.
using Reads = Json(Call& call, const View& view);
/// One that has slow work to do goes to the store itself, and only briefly.
using Free = Reply(Call& call);

struct Route {
    const char* method;
    const char* path;
    Role role;
    std::variant<Writes*, Reads*, Free*> handler;
    Lane lane = Lane::play;

    [[nodiscard]] Reply answer(Call& call) const;
};

/// Null if there is none. Sets `argument` to what stands for the braces in the route's path.
[[nodiscard]] const Route* find_route(const std::string& method, const std::string& path, std::string& argument);
/// Whether the path has a route with any method.
[[nodiscard]] bool has_route(const std::string& path);

// accounts.cpp
Free sign_up, log_in, change_password, delete_own_account, reset_password;
Writes log_out, ban_player, give_role, erase_player;
Reads show_me;
// play.cpp
Free train, take_task, skip_item;
Writes answer_question, cast_vote, undo_vote, retrain;
Reads show_vote, compare_question;
// search.cpp
Reads search_names, show_gallery;
// picture_files.cpp
Free item_picture, reference_picture, question_picture;
// rewards.cpp
Writes read_news, note_announced;
Reads show_news, show_history, show_overview, show_ranking, show_skills;
// experts.cpp
Writes hold_next, hold_item, label_item, resume_item;
Reads show_queue, explain_item;
// spot_checks.cpp
Writes draw_spot_check, answer_spot_check;
// browse.cpp
Free list_items, show_log, show_left_out;
// reports.cpp
Free show_progress, show_species, show_confusions, show_players;
// previews.cpp
Free preview_ban, preview_merge;
// upkeep.cpp
Writes merge_species, delete_item;
Free change_classifier, scan_folder, run_refit, take_snapshot;
// audit.cpp
Free show_audit;
Writes draw_audit_round, end_audit;
// exports.cpp
Free export_audited_labels, export_counts, export_queue;
Free export_labels, export_soft_labels, export_votes, export_identifications, export_project, send_backup;

}  // namespace game
