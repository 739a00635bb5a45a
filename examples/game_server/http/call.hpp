#pragma once

// A request as the API's handlers see it, and their reply.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "game_server/http/limiter.hpp"
#include "game_server/keeper.hpp"
#include "game_server/store/store.hpp"

namespace game {

/// Each may do all that those before it may.
enum class Role {
    anyone,
    account,  // Logged in, even if banned.
    player,
    expert,
    admin,
};
inline constexpr std::array role_names{"anyone", "account", "player", "expert", "admin"};

/// The command line.
struct Settings {
    std::string data{};
    std::string db{};
    std::string host = "127.0.0.1";
    std::size_t port = 8080;
    std::string origin{};
    std::size_t sign_ups = 60;
    double login_days = 30;
    double refit_seconds = 10;
    std::optional<double> threshold{};
    std::size_t max_votes = 0;
    std::size_t questions = 0;
    bool reset_admin = false;
    bool demo = false;  // No --data was given.
};

/// All that lives as long as the server.
struct Host {
    const Settings& settings;
    Store store{settings.db};
    Keeper keeper{store, settings.data};
    Limiter sign_ups{settings.sign_ups, 60, "sign-ups from your address"};
    Limiter guesses_at_name{10, 15, "wrong passwords for this name"};
    Limiter guesses{100, 15, "wrong passwords from your address"};
};

struct Call {
    Host& host;
    std::string address{};
    std::string token{};
    std::string argument{};  // What stands for the braces in the route's path.
    std::map<std::string, std::string> query{};
    Json body = Json::object();
    AnnotatorId player{};  // It is set unless the route is for anyone.
};

struct Reply {
    std::string body;
    std::string type = "application/json";
    std::map<std::string, std::string> headers{};

    /// A file's name need not be UTF-8.
    Reply(const Json& json) : body(json.dump(-1, ' ', false, Json::error_handler_t::replace)) {}
    Reply(std::string bytes, std::string media_type) : body(std::move(bytes)), type(std::move(media_type)) {}
};

}  // namespace game
