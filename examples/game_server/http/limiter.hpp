#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include "game_server/common.hpp"

namespace game {

/// Allows each key so many tries in a period, and then starts afresh. Any thread may call it.
class Limiter {
public:
    Limiter(std::size_t most, double minutes, const char* what) : most_(most), seconds_(60 * minutes), what_(what) {}

    /// Counts a try, or refuses it.
    void take(const std::string& key) {
        const std::lock_guard lock(mutex_);
        if (now() > end_) {
            tries_.clear();
            end_ = now() + seconds_;
        }
        if (tries_[key] >= most_) {
            const auto minutes = static_cast<std::size_t>((end_ - now()) / 60) + 1;
            deny(429, "too many ", what_, "; try again in ", support::counted(minutes, "minute"));
        }
        ++tries_[key];
    }

    /// The last try does not count.
    void give_back(const std::string& key) {
        const std::lock_guard lock(mutex_);
        tries_[key] -= tries_[key] > 0 ? 1 : 0;
    }

private:
    std::size_t most_;
    double seconds_;
    const char* what_;
    std::mutex mutex_;
    double end_ = 0;
    std::map<std::string, std::size_t> tries_;
};

}  // namespace game
