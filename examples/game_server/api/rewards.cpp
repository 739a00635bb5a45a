// What players get back: news, a ranking, and the species that they have learned.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

/// The species, or the group, that a player's vote names.
Json own_vote(const View& view, ItemId item, AnnotatorId player) {
    Json names = Json::array();
    for (const Vote& vote : view.campaign.votes(item)) {
        if (vote.annotator == player) {
            names.push_back(named(view.db, vote.label));
        }
    }
    for (const GroupVote& vote : view.campaign.group_votes(item)) {
        if (vote.annotator == player) {
            names.push_back(named(view.db, vote.group));
        }
    }
    return names;
}

}  // namespace

Json show_news(Call& call, const View& view) {
    Json all = Json::array();
    for (const News& news : latest_news(view.db, call.player)) {
        all.push_back(with_pictures(view.db, news.item,
                                    {{"id", news.id},
                                     {"time", news.time},
                                     {"label", card(view, stored_taxon(news.is_group, news.taxon))},
                                     {"vote", own_vote(view, news.item, call.player)},
                                     {"points", news.points},
                                     {"withdrawn", news.withdrawn},
                                     {"unread", news.unread}}));
    }
    return {{"news", all}};
}

Json read_news(Call& call, Project& project) {
    mark_read(project.db, call.player, whole_field(call, "id"));
    return Json::object();
}

Json show_ranking(Call& /*call*/, const View& view) {
    constexpr std::size_t places = 50;
    Json ranking = Json::array();
    for (const AnnotatorStanding& player : view.campaign.ranking(places)) {
        if (player.points > 0) {
            ranking.push_back({{"id", player.annotator},
                               {"name", player_name(view.db, player.annotator)},
                               {"rank", player.rank},
                               {"points", player.points},
                               {"votes", player.votes}});
        }
    }
    return {{"ranking", ranking}};
}

Json show_skills(Call& call, const View& view) {
    Json skills = Json::array();
    for (const Practice& practice : view.campaign.skills().practice(call.player)) {
        if (practice.answered > 0 && practice.label != none_of_these) {
            skills.push_back({{"species", card(view, practice.label)},
                              {"right", practice.right},
                              {"answered", practice.answered},
                              {"mastered", is_mastered(practice)}});
        }
    }
    return {{"skills", skills}};
}

}  // namespace game
