// What players get back: news, a ranking, and the species that they have learned.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// The species, or the group, that a player's vote names.
Json own_vote(Project& project, ItemId item, AnnotatorId player) {
    Json names = Json::array();
    for (const Vote& vote : project.campaign.votes(item)) {
        if (vote.annotator == player) {
            names.push_back(named(project.db, vote.label));
        }
    }
    for (const GroupVote& vote : project.campaign.group_votes(item)) {
        if (vote.annotator == player) {
            names.push_back(named(project.db, vote.group));
        }
    }
    return names;
}

}  // namespace

Json show_news(Call& call, Project& project) {
    Json news = Json::array();
    for (const Json& row : project.db.rows(
             "SELECT *, id > (SELECT news_read FROM accounts WHERE id = ?1) AS unread FROM news WHERE account = ?1 "
             "ORDER BY id DESC LIMIT 50",
             call.player)) {
        const ItemId item = row["item"];
        news.push_back({{"id", row["id"]},
                        {"time", row["time"]},
                        {"item", item},
                        {"picture", picture_of(item)},
                        {"label", card(project, stored_taxon(row["is_group"], row["taxon"]))},
                        {"vote", own_vote(project, item, call.player)},
                        {"points", row["points"]},
                        {"withdrawn", row["withdrawn"] == 1},
                        {"unread", row["unread"] == 1}});
    }
    return {{"news", news}};
}

Json read_news(Call& call, Project& project) {
    project.db.run(
        "UPDATE accounts SET news_read = max(news_read, (SELECT ifnull(max(id), 0) FROM news WHERE account = ?1 "
        "AND id <= ?2)) WHERE id = ?1",
        call.player, whole_field(call, "id"));
    return Json::object();
}

Json show_ranking(Call& /*call*/, Project& project) {
    constexpr std::size_t places = 50;
    Json ranking = Json::array();
    for (const AnnotatorStanding& player : project.campaign.ranking(places)) {
        if (player.points > 0) {
            ranking.push_back({{"id", player.annotator},
                               {"name", player_name(project.db, player.annotator)},
                               {"rank", player.rank},
                               {"points", player.points},
                               {"votes", player.votes}});
        }
    }
    return {{"ranking", ranking}};
}

Json show_skills(Call& call, Project& project) {
    Json skills = Json::array();
    for (const Practice& practice : project.campaign.skills().practice(call.player)) {
        if (practice.answered > 0 && practice.label != none_of_these) {
            skills.push_back({{"species", card(project, practice.label)},
                              {"right", practice.right},
                              {"answered", practice.answered},
                              {"mastered", is_mastered(practice)}});
        }
    }
    return {{"skills", skills}};
}

}  // namespace game
