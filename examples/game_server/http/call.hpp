#pragma once

// A request as the API's handlers see it.

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "game_server/features/embedder.hpp"
#include "game_server/http/limiter.hpp"
#include "game_server/http/message.hpp"
#include "game_server/keeper.hpp"
#include "game_server/store/accounts.hpp"

namespace game {

/// The command line.
struct Settings {
    std::string data{};
    std::string db{};
    std::string backup{};
    std::string host = "127.0.0.1";
    std::size_t port = 8080;
    std::string origin{};
    std::size_t sign_ups = 60;
    double login_days = 30;
    double refit_seconds = 10;
    std::optional<double> threshold{};
    std::size_t max_votes = 0;
    std::size_t questions = 0;
    double task_seconds = 0;
    std::optional<std::string> title{};
    bool reset_admin = false;
    std::string features_command{};
    std::string model{};
    bool demo = false;  // No --data was given.
};

/// All that lives as long as the server.
struct Host {
    const Settings& settings;
    Store store{settings.db};
    Gallery gallery{settings.data, settings.db};
    Keeper keeper{store, gallery, settings.data};
    Embedder embedder{store, gallery, keeper, settings.features_command, settings.model};
    Limiter sign_ups{settings.sign_ups,
                     Limiter::Clock::duration(std::chrono::hours(1)) / std::max<std::size_t>(settings.sign_ups, 1),
                     "sign-ups from your address"};
    Limiter guesses_at_name{10, std::chrono::minutes(1), "wrong passwords for this name"};
    Limiter guesses{100, std::chrono::seconds(10), "wrong passwords from your address"};

    /// Nobody is given a task or a session meanwhile.
    [[nodiscard]] bool is_paused() { return embedder.state().holds_play || keeper.folder_is_away(); }
};

struct Call {
    Host& host;
    std::string address{};
    std::string token{};
    std::string argument{};  // What stands for the braces in the route's path.
    std::map<std::string, std::string> query{};
    Json body = Json::object();
    AnnotatorId player{};  // The player and the role are set unless the route is for anyone.
    Role role = Role::anyone;
};

}  // namespace game
