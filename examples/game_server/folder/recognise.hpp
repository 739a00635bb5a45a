#pragma once

// Which of the project's items each observation is.

#include <vector>

#include "game_server/folder/observations.hpp"

namespace game {

/// The items that no observation is.
struct Unmatched {
    std::vector<ItemId> gone;
    std::vector<ItemId> replaced;       // Another picture has taken the name of each.
    std::vector<Named<ItemId>> joined;  // Another item has taken their photos.
};

/// An observation is the item of its name if it has any of that item's first photos, and otherwise an item whose very
/// first photo it has. So an item keeps its votes when it is moved, or gains or loses a photo, and ends with the last
/// photo that all of its voters saw. A lone photo that is a copy of another goes from `observations` to `left_out`.
[[nodiscard]] Unmatched recognise(Observations& observations, Store& store, std::vector<LeftOut>& left_out);

}  // namespace game
