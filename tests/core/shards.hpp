#pragma once

#include <condition_variable>
#include <crowdsage/core/communicator.hpp>
#include <cstring>
#include <exception>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

namespace testing {

/// A host whose shards are threads. It checks that the library keeps the rules of Communicator::Exchange.
class ThreadHost {
public:
    explicit ThreadHost(std::size_t shards) : outgoing_(shards) {}

    /// Returns work(communicator) of each shard, or throws the first error of any.
    template <class Work>
    auto run(const Work& work) {
        using Result = decltype(work(crowdsage::Communicator()));
        std::vector<std::optional<Result>> results(outgoing_.size());
        std::vector<std::thread> threads;
        threads.reserve(results.size());
        for (std::size_t shard = 0; shard < results.size(); ++shard) {
            threads.emplace_back([&, shard] {
                try {
                    results[shard] = work(crowdsage::Communicator(
                        shard, results.size(), [&, shard](auto out, auto in) { exchange(shard, out, in); }));
                } catch (...) {
                    const std::lock_guard lock(mutex_);
                    error_ = error_ ? error_ : std::current_exception();
                    changed_.notify_all();
                }
            });
        }
        for (std::thread& thread : threads) {
            thread.join();
        }
        if (error_) {
            std::rethrow_exception(error_);
        }
        std::vector<Result> all;
        all.reserve(results.size());
        for (std::optional<Result>& result : results) {
            all.push_back(std::move(*result));
        }
        return all;
    }

private:
    using Outgoing = std::span<const std::span<const std::byte>>;

    void exchange(std::size_t shard, Outgoing outgoing, std::span<const std::span<std::byte>> incoming) {
        outgoing_[shard] = outgoing;
        wait_for_all();
        bool fits = incoming[shard].empty();
        for (std::size_t other = 0; other < outgoing_.size(); ++other) {
            fits = fits && outgoing_[other][shard].size() == incoming[other].size();
            if (fits && !incoming[other].empty()) {
                std::memcpy(incoming[other].data(), outgoing_[other][shard].data(), incoming[other].size());
            }
        }
        wait_for_all();
        if (!fits) {
            throw std::logic_error("two shards disagree on the size of a message");
        }
    }

    void wait_for_all() {
        std::unique_lock lock(mutex_);
        const std::size_t goal = (arrivals_++ / outgoing_.size() + 1) * outgoing_.size();
        changed_.notify_all();
        changed_.wait(lock, [&] { return arrivals_ >= goal || error_; });
        if (arrivals_ < goal) {
            throw std::runtime_error("another shard has failed");
        }
    }

    std::vector<Outgoing> outgoing_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t arrivals_ = 0;
    std::exception_ptr error_;
};

}  // namespace testing
