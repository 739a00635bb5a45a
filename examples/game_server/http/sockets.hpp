#pragma once

// HTTP over TCP, with Boost.Beast. One thread waits on all connections, so an idle one costs no thread.

#include <functional>

#include "game_server/http/message.hpp"

namespace game {

struct Service {
    std::function<void(std::size_t port)> ready;  // Once the port is taken.
    std::function<Lane(const Request&)> lane_of;  // Must be quick.
    std::function<Reply(const Request&)> answer;  // On a thread of that lane.
};

/// Answers requests until the process ends. The port 0 takes any that is free.
[[noreturn]] void serve_http(const std::string& host, std::size_t port, const Service& service);

}  // namespace game
