#pragma once

// Work in a forked process. The child sees the parent's memory as it was at the fork, without a copy being made, and
// all that it allocates goes back to the system when it ends.

#include <sys/types.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace game {

using Send = std::function<void(std::string_view message)>;

class Child {
public:
    /// Runs work(send) in the child. It has no other thread and no open file, so it must not use the database, or
    /// anything that another thread could have locked.
    explicit Child(const std::function<void(const Send&)>& work);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// The child's next message, or nothing once it has finished. Throws if it has failed, or is silent for ten
    /// minutes.
    [[nodiscard]] std::optional<std::string> receive();

private:
    pid_t process_ = 0;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe_{nullptr, std::fclose};
};

}  // namespace game
