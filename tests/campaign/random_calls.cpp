#include "campaign/random_calls.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

template <class Scalar>
void run_random_calls(std::uint64_t seed, std::map<std::string, std::size_t>& tally, bool grouped = false,
                      bool revising = false, bool learning = false) {
    CAPTURE(seed);
    RandomCalls<Scalar> calls(seed, grouped, revising, learning);
    for (int step = 0; step < 2000; ++step) {
        calls.step();
    }
    calls.check_everything();
    for (const auto& outcome : calls.tally) {
        tally[outcome.first] += outcome.second;
    }
}

}  // namespace

TEST_CASE("100,000 random calls break no limit, lose no vote and restore exactly", "[random calls]") {
    std::map<std::string, std::size_t> tally;
    for (std::uint64_t seed = 0; seed < 50; seed += 2) {
        run_random_calls<double>(seed, tally);
        run_random_calls<float>(seed + 1, tally);
    }
    CHECK(tally.size() == 19);
    for (const auto& outcome : tally) {
        CAPTURE(outcome.first);
        CHECK(outcome.second >= 100);
    }
}

TEST_CASE("The same holds of random calls that grow a taxonomy and name its groups", "[random calls]") {
    std::map<std::string, std::size_t> tally;
    for (std::uint64_t seed = 0; seed < 20; seed += 2) {
        run_random_calls<double>(seed, tally, /*grouped=*/true);
        run_random_calls<float>(seed + 1, tally, /*grouped=*/true);
    }
    CHECK(tally["settled as a group"] >= 100);
    CHECK(tally["group validated"] >= 100);
}

TEST_CASE("And of those that take evidence away, change classes and steer", "[random calls]") {
    std::map<std::string, std::size_t> tally;
    for (std::uint64_t seed = 0; seed < 24; seed += 2) {
        run_random_calls<double>(seed, tally, /*grouped=*/seed % 4 == 0, /*revising=*/true);
        run_random_calls<float>(seed + 1, tally, /*grouped=*/seed % 4 != 0, /*revising=*/true);
    }
    for (const char* outcome :
         {"withdrawn", "banned", "lifted", "erased", "removed", "imported", "merged", "split", "moved", "prioritised",
          "reclassified", "reason 4", "reason 5", "vote 5", "vote 6", "vote 7"}) {
        CAPTURE(outcome);
        CHECK(tally[outcome] >= 20);
    }
}

TEST_CASE("And of those that give features to learn from", "[random calls]") {
    std::map<std::string, std::size_t> tally;
    for (std::uint64_t seed = 0; seed < 8; seed += 2) {
        run_random_calls<double>(seed, tally, /*grouped=*/seed % 4 == 0, /*revising=*/true, /*learning=*/true);
        run_random_calls<float>(seed + 1, tally, /*grouped=*/false, /*revising=*/seed % 4 == 0, /*learning=*/true);
    }
    CHECK(tally["had learned scores"] >= 100);
}
