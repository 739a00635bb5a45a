#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>

#include "game_server/common.hpp"

namespace game {

/// Allows each key so many tries at once, and gives one back after each `pause`. Setting the system's clock does not
/// affect it. Only Lane::passwords uses it, which has one thread.
class Limiter {
public:
    using Clock = std::chrono::steady_clock;

    Limiter(std::size_t most, Clock::duration pause, const char* what) : most_(most), pause_(pause), what_(what) {}

    /// Refuses the request if the key has no try left.
    void check(const std::string& key) {
        const Clock::time_point time = Clock::now();
        std::erase_if(clear_at_, [time](const auto& entry) { return entry.second <= time; });
        const Clock::duration owed = clear_at_.contains(key) ? clear_at_[key] - time : Clock::duration();
        if (const auto wait = owed - pause_ * (static_cast<Clock::rep>(most_) - 1); wait.count() > 0) {
            const auto seconds = static_cast<std::size_t>(std::chrono::ceil<std::chrono::seconds>(wait).count());
            deny(429, "too many ", what_, "; try again in ", counted(seconds, "second"));
        }
    }

    void count(const std::string& key) { clear_at_[key] = std::max(clear_at_[key], Clock::now()) + pause_; }

private:
    std::size_t most_;
    Clock::duration pause_;
    const char* what_;
    std::map<std::string, Clock::time_point> clear_at_;  // When a key has all its tries again.
};

}  // namespace game
