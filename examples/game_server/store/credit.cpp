#include "game_server/store/credit.hpp"

#include <algorithm>
#include <cmath>

namespace game {
namespace {

using Votes = std::map<AnnotatorId, std::vector<Taxon>>;

/// 20 a², where a is the player's share of right answers in quizzes and on settled items, where an agreed vote counts
/// as right and a disputed one as wrong. A quiz answer is worth 10 a,
/// so a vote pays better for whoever is right more than half the time, and next to nothing for whoever guesses.
/// Hesitation shares the advance, and a group earns the same part of it as of a settled item's points.
std::uint64_t advance_for(Project& project, AnnotatorId player, const std::vector<Taxon>& vote) {
    const Campaign<Scalar>& campaign = project.campaign;
    const auto agreed = static_cast<double>(count_news(project.db, player, Fate::agreed));
    double right = 0.5 + agreed;
    double answered = 1 + agreed + static_cast<double>(count_news(project.db, player, Fate::disputed));
    for (const Practice& practice : campaign.skills().practice(player)) {
        right += practice.right;
        answered += practice.answered;
    }
    const double share = static_cast<double>(points_at_rank(campaign.taxonomy().rank(vote.front()))) /
                         static_cast<double>(points_per_vote * vote.size());
    return static_cast<std::uint64_t>(std::lround(2 * points_per_answer * std::pow(right / answered, 2) * share));
}

/// Agreed if some others back the vote and no more oppose it, and disputed if none does and two oppose it. Those who
/// hesitate take no side, and nor do those who name a group that holds the answer.
Fate among_others(const Taxonomy& tree, const Votes& votes, AnnotatorId player) {
    const std::vector<Taxon>& own = votes.at(player);
    std::size_t backing = 0;
    std::size_t opposing = 0;
    for (const auto& [other, vote] : votes) {
        if (other == player || vote.size() > 1) {
            continue;
        }
        const Taxon theirs = vote.front();
        if (std::ranges::any_of(own, [&](Taxon taxon) { return tree.contains(taxon, theirs); })) {
            ++backing;
        } else if (std::ranges::none_of(own, [&](Taxon taxon) { return tree.contains(theirs, taxon); })) {
            ++opposing;
        }
    }
    if (backing == 0) {
        return opposing >= 2 ? Fate::disputed : Fate::waiting;
    }
    return backing >= opposing ? Fate::agreed : Fate::waiting;
}

/// The entry of a vote on an unsettled item, with the fate and the credit of its standing among the other votes.
News with_standing(const Campaign<Scalar>& campaign, News news, Fate standing) {
    news.fate = campaign.item(news.item).status == ItemStatus::needs_expert ? Fate::expert : standing;
    news.credit = standing == Fate::disputed ? 0 : news.advance * (standing == Fate::agreed ? 2 : 1);
    news.is_final = news.is_final || standing != Fate::waiting;
    return news;
}

void tell_voters(Project& project, ItemId item, AnnotatorId except) {
    const Votes votes = votes_by_player(project.campaign, item);
    for (const News& old : news_on(project.db, item)) {
        if (old.player != except && old.fate != Fate::validated && votes.contains(old.player)) {
            News news =
                with_standing(project.campaign, old, among_others(project.campaign.taxonomy(), votes, old.player));
            if (news != old) {
                news.unread = true;
                put_news(project.db, news);
            }
        }
    }
}

}  // namespace

Votes votes_by_player(const Campaign<Scalar>& campaign, ItemId item) {
    Votes votes;
    for (const CastVote& vote : campaign.votes_on(item)) {
        votes[vote.annotator] = vote.answer.empty() ? std::vector<Taxon>(vote.hesitation.begin(), vote.hesitation.end())
                                                    : std::vector{vote.answer};
    }
    return votes;
}

void Project::publish(const Update& update) {
    for (const ItemId item : update.reopened) {
        for (News news : news_on(db, item)) {
            if (news.fate == Fate::validated) {
                news.fate = Fate::waiting;
                news.points = 0;
                news.withdrawn = news.unread = true;
                put_news(db, news);
            }
        }
    }
    for (const Feedback& feedback : update.feedback) {
        News news = find_news(db, feedback.item, feedback.annotator)
                        .value_or(News{.item = feedback.item, .player = feedback.annotator, .voted = now()});
        news.is_group = feedback.group != no_group;
        news.taxon = static_cast<std::uint32_t>(news.is_group ? index(feedback.group) : index(feedback.label));
        news.fate = Fate::validated;
        news.points = feedback.points;
        news.credit = 0;
        news.withdrawn = false;
        news.unread = news.is_final = true;
        put_news(db, news);
    }
    for (const std::vector<ItemId>* items : {&update.reopened, &update.needs_expert, &update.resumed}) {
        for (const ItemId item : *items) {
            compare_votes(*this, item);
        }
    }
}

/// The voter hears at once only that others agree with their first answer. So a slip can be changed before they have
/// learned anything. They hear the rest with their next vote.
void credit_vote(Project& project, ItemId item, AnnotatorId player) {
    if (const std::optional<News> last = last_vote(project.db, player, 0); last && last->item != item) {
        compare_votes(project, last->item);
    }
    const Campaign<Scalar>& campaign = project.campaign;
    const Votes votes = votes_by_player(campaign, item);
    const std::optional<News> old = find_news(project.db, item, player);
    News news = old.value_or(News{.item = item, .player = player, .voted = now()});
    news.advance = advance_for(project, player, votes.at(player));
    news.is_final = old.has_value();
    if (news.fate != Fate::validated) {
        const bool agreed = !old && among_others(campaign.taxonomy(), votes, player) == Fate::agreed;
        news = with_standing(campaign, news, agreed ? Fate::agreed : Fate::waiting);
    }
    put_news(project.db, news);
    tell_voters(project, item, player);
}

void take_back_vote(Project& project, const News& news) {
    delete_news(project.db, news);
    project.db.run("INSERT OR IGNORE INTO taken_back VALUES (?, ?)", news.player, news.item);
    project.db.run("DELETE FROM offers WHERE item = ? AND account = ?", news.item, news.player);
    project.publish(project.campaign.withdraw_vote(news.item, news.player, now()));
    compare_votes(project, news.item);
}

std::vector<ItemId> unsettled_votes(Database& db, AnnotatorId player) {
    return db.all<ItemId>("SELECT item FROM news WHERE account = ? AND fate < ?", player, Fate::validated);
}

void compare_votes(Project& project, ItemId item) {
    tell_voters(project, item, nobody);
}

void cancel_votes(Database& db, ItemId item) {
    for (const News& news : news_on(db, item)) {
        put_news(db, {.item = item,
                      .player = news.player,
                      .fate = Fate::removed,
                      .voted = news.voted,
                      .unread = true,
                      .is_final = true});
    }
}

void carry_points_over(Project& project) {
    for (const AnnotatorId player : project.db.all<AnnotatorId>("SELECT id FROM accounts WHERE points IS NULL")) {
        project.db.run("UPDATE accounts SET points = ? WHERE id = ?", project.campaign.annotator(player).points,
                       player);
        for (const ItemId item : unsettled_votes(project.db, player)) {
            compare_votes(project, item);
        }
    }
}

}  // namespace game
