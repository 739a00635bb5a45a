#include <crowdsage/core/communicator.hpp>
#include <string>

#include "core/shards.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::ThreadHost;

TEST_CASE("lists of any length reach the shards that they are for", "[threads]") {
    const auto received = ThreadHost(3).run([](const Communicator& shards) {
        std::vector<std::string> outgoing(shards.shards());
        for (std::size_t other = 0; other < outgoing.size(); ++other) {
            outgoing[other].assign(other * shards.shard(), static_cast<char>('a' + shards.shard()));
        }
        return shards.route(outgoing);
    });
    CHECK(received == std::vector<std::vector<std::string>>{{"", "", ""}, {"", "b", "cc"}, {"", "bb", "cccc"}});
}

TEST_CASE("every shard gets the same sums and lists", "[threads]") {
    const std::size_t count = GENERATE(1U, 4U);
    const auto results = ThreadHost(count).run([](const Communicator& shards) {
        const std::uint64_t own = shards.shard();
        std::vector<std::uint64_t> all = shards.gather(std::vector<std::uint64_t>(shards.shard() % 3, own));
        const auto sums = shards.sum_each(std::vector<std::uint64_t>{1, own});
        all.insert(all.end(), {sums[0], sums[1], shards.any(own == 3) ? 1U : 0U, shards.sum_before(10)});
        return all;
    });
    for (std::uint64_t shard = 0; shard < count; ++shard) {
        using List = std::vector<std::uint64_t>;
        CHECK(results[shard] == (count == 1 ? List{1, 0, 0, 0} : List{1, 2, 2, 4, 6, 1, 10 * shard}));
    }
}

TEST_CASE("a communicator refuses what cannot be sent") {
    const auto nothing = [](auto /*outgoing*/, auto /*incoming*/) {};
    CHECK_THROWS_AS(Communicator(2, 2, nothing), InvalidArgument);
    CHECK_THROWS_AS(Communicator(0, 0, nothing), InvalidArgument);
    CHECK_THROWS_AS(Communicator(0, 2, {}), InvalidArgument);
    CHECK_THROWS_AS(Communicator().route(std::vector<std::string>(2)), InvalidArgument);
}
