#pragma once

#include <cstddef>
#include <functional>

#include "game_server/http/call.hpp"

namespace game {

/// The largest body of a request, in bytes.
inline constexpr std::size_t max_body = 16'384;

/// Takes the port, calls ready(), prints the address and answers requests until the process ends.
[[noreturn]] void listen(Host& host, const std::function<void()>& ready);

/// The header that keeps a token in a browser for so many seconds.
[[nodiscard]] std::pair<std::string, std::string> cookie(const Settings& settings, const std::string& token,
                                                         double seconds);

}  // namespace game
