#include "game_server/store/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "support/text/messages.hpp"

namespace game {
namespace {

constexpr unsigned longest_silence = 600;  // Seconds without a message, after which a child counts as stuck.

[[noreturn]] void run_child(int pipe_end, const std::function<void(const Send&)>& work) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The child must not outlive a server that is killed.
    alarm(longest_silence);
    // Otherwise the child would keep the server's sockets open, and its lock on the database.
    constexpr int output = STDERR_FILENO + 1;
    dup2(pipe_end, output);
    closefrom(output + 1);
    std::FILE* const parent = fdopen(output, "w");
    const Send send = [parent](std::string_view message) {
        const std::size_t size = message.size();
        if (std::fwrite(&size, sizeof size, 1, parent) != 1 || std::fwrite(message.data(), 1, size, parent) != size ||
            std::fflush(parent) != 0) {
            std::_Exit(1);
        }
        alarm(longest_silence);
    };
    std::_Exit(support::run_program("game_server", [&] { work(send); }));
}

}  // namespace

Child::Child(const std::function<void(const Send&)>& work) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
    }
    pipe_.reset(fdopen(ends[0], "r"));
    process_ = fork();
    if (process_ == 0) {
        run_child(ends[1], work);
    }
    const int error = errno;
    close(ends[1]);
    if (process_ < 0) {
        throw std::system_error(error, std::generic_category(), "cannot start a process");
    }
}

Child::~Child() {
    if (process_ > 0) {
        kill(process_, SIGKILL);
        waitpid(process_, nullptr, 0);
    }
}

std::optional<std::string> Child::receive() {
    if (std::size_t size = 0; std::fread(&size, sizeof size, 1, pipe_.get()) == 1) {
        if (std::string message(size, '\0'); std::fread(message.data(), 1, size, pipe_.get()) == size) {
            return message;
        }
    }
    if (int status = 1; waitpid(std::exchange(process_, 0), &status, 0) < 0 || status != 0) {
        throw std::runtime_error(
            "the process that works on a copy of the project failed or took too long; memory may be short");
    }
    return std::nullopt;
}

}  // namespace game
