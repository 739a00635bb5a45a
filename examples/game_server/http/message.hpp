#pragma once

// What comes over a connection, and what goes back.

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "game_server/common.hpp"

namespace game {

/// The largest body of a request, in bytes.
inline constexpr std::size_t max_body = 16'384;

struct Request {
    std::string method;
    std::string target;
    std::map<std::string, std::string> headers;  // By their names in lower case. Of repeated ones, the last.
    std::string body;
    std::string address;

    [[nodiscard]] std::string header(const char* name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

struct Reply {
    std::string body;
    std::string type = "application/json";
    std::map<std::string, std::string> headers{};
    fs::path file{};  // A file to send in place of the body, and then delete.
    int status = 200;

    /// A file's name need not be UTF-8.
    Reply(const Json& json) : body(json.dump(-1, ' ', false, Json::error_handler_t::replace)) {}
    Reply(std::string bytes, std::string media_type) : body(std::move(bytes)), type(std::move(media_type)) {}
    Reply(const Refusal& refusal) : Reply(Json{{"error", refusal.what()}}) { status = refusal.status; }
};

/// Each kind of work has threads of its own, so that a rush of one keeps no other waiting.
enum class Lane { play, pictures, passwords, chores };

}  // namespace game
