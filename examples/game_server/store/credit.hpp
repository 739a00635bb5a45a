#pragma once

// What a vote earns. The campaign pays once its item is settled, which can take weeks, so the game gives credit until
// then: an advance at once, twice that while others agree, and nothing while they say otherwise.

#include <map>
#include <vector>

#include "game_server/store/news.hpp"
#include "game_server/store/project.hpp"

namespace game {

/// What each of an item's voters has named: one species or several, in rising order, or one group.
[[nodiscard]] std::map<AnnotatorId, std::vector<Taxon>> votes_by_player(const Campaign<Scalar>& campaign, ItemId item);

/// Gives a new or changed vote its advance, and compares the item's votes. Publish the vote's Update first.
void credit_vote(Project& project, ItemId item, AnnotatorId player);

/// Withdraws a vote, with its credit.
void take_back_vote(Project& project, const News& news);

/// The items that the player has voted on and that are not settled.
[[nodiscard]] std::vector<ItemId> unsettled_votes(Database& db, AnnotatorId player);

/// Compares the item's votes again. Call it when one of them has gone or come back.
void compare_votes(Project& project, ItemId item);

/// Tells the voters on a removed item that it is gone, with what it had earned.
void cancel_votes(Database& db, ItemId item);

/// Gives the accounts of a version 1 database the points that they have in the campaign.
void carry_points_over(Project& project);

}  // namespace game
