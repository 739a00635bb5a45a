#include <atomic>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/random.hpp>
#include <limits>
#include <new>
#include <system_error>
#include <thread>

#include "support/catch.hpp"

using namespace crowdsage;
using testing::says;

TEST_CASE("Ranges cover each number once, and a worker never overlaps itself", "[parallel][threads]") {
    const Parallel parallel(GENERATE(1, 2, 7));
    const std::size_t count = GENERATE(0, 1, 1000);
    const auto grain = GENERATE(as<std::size_t>(), 1, 7, 1000, std::numeric_limits<std::size_t>::max());
    std::vector<int> visits(count);
    std::vector<std::atomic<int>> busy(parallel.threads());
    std::atomic<bool> overlapped{false};
    parallel.for_ranges(count, grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        if (++busy.at(worker) > 1) {
            overlapped = true;
        }
        for (std::size_t i = begin; i < end; ++i) {
            ++visits.at(i);
        }
        --busy.at(worker);
    });
    CHECK(visits == std::vector<int>(count, 1));
    CHECK_FALSE(overlapped);
}

TEST_CASE("The earliest block's exception reaches the caller", "[parallel][threads]") {
    const Parallel parallel(GENERATE(1, 4));
    const auto fail_from_40 = [](std::size_t block, std::size_t /*worker*/) {
        if (block >= 40) {
            detail::fail("block ", block);
        }
    };
    for (int trial = 0; trial < 20; ++trial) {
        REQUIRE_THROWS_WITH(parallel.for_blocks(100, fail_from_40), "block 40");
    }
}

TEST_CASE("A host's executor runs all the work", "[parallel]") {
    std::size_t jobs_run = 0;
    const Parallel parallel(3, [&](std::size_t jobs, const auto& job) {
        while (jobs-- > 0) {  // Backwards and one at a time, as a busy pool might.
            REQUIRE_NOTHROW(job(jobs));
            ++jobs_run;
        }
    });
    std::vector<std::thread::id> ran_on(50);
    parallel.for_blocks(50, [&](std::size_t block, std::size_t) { ran_on[block] = std::this_thread::get_id(); });
    CHECK(ran_on == std::vector(50, std::this_thread::get_id()));
    CHECK(jobs_run == 3);
    CHECK_THROWS_WITH(parallel.for_blocks(9, [](std::size_t, std::size_t) { detail::fail("inside"); }), "inside");
}

namespace {

/// Worker 3 and those after it fail to start.
template <bool out_of_memory>
struct ScarceThread : std::thread {
    template <class Job>
    ScarceThread(Job job, std::size_t worker) : std::thread(job, allowed(worker)) {}

    static std::size_t allowed(std::size_t worker) {
        if (worker < 3) {
            return worker;
        }
        if (out_of_memory) {
            throw std::bad_alloc();
        }
        throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
    }
};

}  // namespace

TEST_CASE("When a thread cannot start, those that did start finish", "[parallel][threads]") {
    const auto run =
        GENERATE(&detail::run_on_threads<ScarceThread<true>>, &detail::run_on_threads<ScarceThread<false>>);
    std::vector<int> ran(5);
    run(ran.size(), [&](std::size_t worker) { ++ran.at(worker); });
    CHECK(ran == std::vector{1, 1, 1, 0, 0});
}

TEST_CASE("Bad thread counts and grains are named", "[parallel]") {
    CHECK_THROWS_WITH(Parallel(0), says("threads is 0; it must be from 1"));
    CHECK_THROWS_WITH(Parallel().for_ranges(1, 0, [](auto...) {}), says("grain is 0"));
}

TEST_CASE("Grouping is a stable sort on any number of threads", "[parallel][threads]") {
    constexpr std::size_t keys = 37;
    const std::size_t sources = GENERATE(0, 100, 70'000);
    const auto visit = [](std::size_t source, const auto& emit) {
        for (std::size_t copy = 0; copy < source % 3; ++copy) {
            emit(detail::mix(source + copy) % (keys - 1), source);
        }
    };
    std::vector<std::vector<std::size_t>> expected(keys);
    for (std::size_t source = 0; source < sources; ++source) {
        visit(source, [&](std::size_t key, std::size_t value) { expected[key].push_back(value); });
    }
    const auto groups = detail::group_by<std::size_t>(keys, sources, Parallel(GENERATE(1, 3, 8)), visit);
    REQUIRE(groups.groups() == keys);
    for (std::size_t key = 0; key < keys; ++key) {
        REQUIRE(std::ranges::equal(groups[key], expected[key]));
    }
    CHECK(groups.find(keys).empty());
}
