#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace support {

/// A line on standard error that each show() replaces. It is silent unless that is a terminal.
class ProgressLine {
public:
    explicit ProgressLine(const std::string& first = "") { show(first); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { show(""); }

    void show(const std::string& text) const noexcept {
        if (terminal_) {
            std::fprintf(stderr, "\r\033[K%s", text.c_str());
        }
    }

private:
    bool terminal_ = ::isatty(STDERR_FILENO) != 0;
};

}  // namespace support
