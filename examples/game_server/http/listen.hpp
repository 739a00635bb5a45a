#pragma once

#include <functional>

#include "game_server/http/call.hpp"

namespace game {

/// Takes the port, calls ready(), prints the address and answers requests until the process ends.
[[noreturn]] void listen(Host& host, const std::function<void()>& ready);

/// The header that keeps a token in a browser for so many seconds.
[[nodiscard]] std::pair<std::string, std::string> cookie(const Settings& settings, const std::string& token,
                                                         double seconds);

}  // namespace game
