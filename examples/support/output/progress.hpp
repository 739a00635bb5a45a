#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <future>
#include <mutex>
#include <string>
#include <utility>

namespace support {

/// A line on standard error that says what is being done, and for how many seconds so far. It is silent unless that is
/// a terminal. Print nothing else while one lives.
class ProgressLine {
public:
    explicit ProgressLine(std::string first = "") {
        if (::isatty(STDERR_FILENO) != 0) {
            clock_ = std::async(std::launch::async, [this, done = done_.get_future()] {
                while (done.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
                    const std::lock_guard lock(mutex_);
                    ++seconds_;
                    print();
                }
            });
        }
        show(std::move(first));
    }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        done_.set_value();
        if (clock_.valid()) {
            clock_.wait();
            std::fputs("\r\033[K", stderr);
        }
    }

    void show(std::string text) const {
        if (clock_.valid()) {
            const std::lock_guard lock(mutex_);
            text_ = std::move(text);
            print();
        }
    }

private:
    void print() const {
        std::fprintf(stderr, seconds_ > 0 ? "\r\033[K%s (%d s)" : "\r\033[K%s", text_.c_str(), seconds_);
    }

    mutable std::mutex mutex_;
    mutable std::string text_;
    mutable int seconds_ = 0;
    std::promise<void> done_;
    std::future<void> clock_;
};

}  // namespace support
