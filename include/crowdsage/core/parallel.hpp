#pragma once

// Loops on several threads.

#include <algorithm>
#include <atomic>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace crowdsage {

/// Lets a host run the library's work on its own pool. The executor must call job(0) to job(jobs - 1) once each, in
/// any order and on any threads, and return when all have returned. Jobs never throw and never wait for each other.
using Executor = std::function<void(std::size_t jobs, const std::function<void(std::size_t)>& job)>;

namespace detail {

/// Runs job(0) here and the others on threads of their own. Each job takes blocks until none is left, so if a thread
/// cannot start, for want of memory or by the system's limit, the jobs before it do its share.
template <class Thread = std::thread>
void run_on_threads(std::size_t jobs, const std::function<void(std::size_t)>& job) {
    std::vector<Thread> threads;
    threads.reserve(jobs - 1);
    for (std::size_t worker = 1; worker < jobs; ++worker) {
        try {
            threads.emplace_back(std::cref(job), worker);
        } catch (...) {
            break;  // To let it pass would destroy running threads, which ends the program.
        }
    }
    job(0);
    for (Thread& thread : threads) {
        thread.join();
    }
}

}  // namespace detail

/// The library's one parallel primitive. Results never depend on the number of threads.
class Parallel {
public:
    /// Without an executor, each loop starts its own threads and joins them before it returns.
    explicit Parallel(std::size_t threads = 1, Executor executor = {})
        : threads_(threads), executor_(std::move(executor)) {
        detail::check_range("threads", threads, 1, 1024);
    }

    /// The most workers that a loop uses, from 1 to 1024.
    [[nodiscard]] std::size_t threads() const noexcept { return threads_; }

    /// Calls body(block, worker) for each block below `blocks`. Calls with the same worker, a number below
    /// threads(), never overlap, so it can index scratch space. An exception is rethrown to the caller.
    template <class Body>
    void for_blocks(std::size_t blocks, const Body& body) const {
        // The body may be a function, whose address does not convert to void*.
        const auto object = [&body](std::size_t block, std::size_t worker) { body(block, worker); };
        using Object = decltype(object);
        run_blocks(blocks, {&object, [](const void* erased, std::size_t block, std::size_t worker) {
                                (*static_cast<Object*>(erased))(block, worker);
                            }});
    }

    /// Calls body(begin, end, worker) for consecutive ranges of `grain` numbers that cover 0 .. count - 1.
    template <class Body>
    void for_ranges(std::size_t count, std::size_t grain, const Body& body) const {
        detail::check_at_least("grain", grain, 1);
        for_blocks(count == 0 ? 0 : (count - 1) / grain + 1, [&](std::size_t block, std::size_t worker) {
            body(block * grain, std::min(count, (block + 1) * grain), worker);
        });
    }

private:
    /// A loop's body without its type, so that all loops share run_blocks(). std::function would compile far slower.
    struct AnyBody {
        const void* body;
        void (*call)(const void* body, std::size_t block, std::size_t worker);
    };

    void run_blocks(std::size_t blocks, AnyBody any) const {
        const std::size_t workers = std::min(threads_, blocks);
        if (workers <= 1) {
            for (std::size_t block = 0; block < blocks; ++block) {
                any.call(any.body, block, 0);
            }
            return;
        }
        std::atomic<std::size_t> next{0};
        std::vector<std::pair<std::size_t, std::exception_ptr>> errors(workers, {blocks, nullptr});
        const std::function<void(std::size_t)> job = [&](std::size_t worker) {
            for (std::size_t block = next++; block < blocks; block = next++) {
                try {
                    any.call(any.body, block, worker);
                } catch (...) {
                    errors[worker] = {block, std::current_exception()};
                    next = blocks;
                    return;
                }
            }
        };
        if (executor_) {
            executor_(workers, job);
        } else {
            detail::run_on_threads(workers, job);
        }
        // The earliest block's error is the one that a single thread would have met.
        const auto first = std::min_element(errors.begin(), errors.end(),
                                            [](const auto& a, const auto& b) { return a.first < b.first; });
        if (first->second) {
            std::rethrow_exception(first->second);
        }
    }

    std::size_t threads_;
    Executor executor_;
};

}  // namespace crowdsage
