#include <crowdsage/core/buffer.hpp>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>

#include "support/catch.hpp"

using namespace crowdsage;

namespace {

/// How many of this process's mappings have asked for large pages.
std::size_t advised_mappings() {
    std::ifstream mappings("/proc/self/smaps");
    std::size_t count = 0;
    for (std::string line; std::getline(mappings, line);) {
        count += line.starts_with("VmFlags:") && line.find(" hg") != std::string::npos ? 1 : 0;
    }
    return count;
}

}  // namespace

TEST_CASE("A buffer keeps its values while it grows large and shrinks again", "[buffer]") {
    detail::Buffer<std::size_t> values(1000);
    std::iota(values.begin(), values.end(), 0);
    const auto original = values;
    for (const std::size_t size : {1U << 20U, 3U << 20U}) {
        values.resize(size);
        values.back() = size;
    }
    values.resize(original.size());
    values.shrink_to_fit();
    CHECK(values == original);
}

TEST_CASE("Asking for large pages leaves no trace on the host's memory", "[buffer]") {
#ifdef CROWDSAGE_NO_LARGE_PAGES
    const bool asks = false;
#else
    const bool asks = std::filesystem::exists("/sys/kernel/mm/transparent_hugepage");
#endif
    const std::size_t before = advised_mappings();
    // Once glibc has taken back a large block, it serves smaller ones from its heap.
    for (const std::size_t megabytes : {24, 12, 12}) {
        {
            const detail::Buffer<char> large(megabytes << 20U);
            CHECK((advised_mappings() > before) == asks);
        }
        CHECK(advised_mappings() == before);
    }
}
