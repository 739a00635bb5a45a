#pragma once

// Whether a folder is the one that a database was made for.

#include "game_server/folder/listing.hpp"

namespace game {

class WrongFolder : public support::InputError {
public:
    using support::InputError::InputError;
};

/// Refuses a folder that seems to be away, and throws WrongFolder for another project's.
void check_owner(const fs::path& folder, const Listing& listing, Database& db);

}  // namespace game
