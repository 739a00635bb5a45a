#pragma once

#include <string>
#include <vector>

#include "game_server/http/call.hpp"

namespace game {

/// What an administrator should look into, as sentences. They are worked out afresh from how things stand, so each
/// lasts just as long as its cause.
[[nodiscard]] std::vector<std::string> find_warnings(Host& host);

}  // namespace game
