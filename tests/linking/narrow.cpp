// Built for a machine whose size_t has 32 bits, where products of sizes wrap. It fails unless they are taken in 64.

#include <cmath>
#include <crowdsage/inference/vibcc.hpp>
#include <cstdint>
#include <cstdio>
#include <string_view>

using namespace crowdsage;

namespace {

/// Nine votes in ten name class 0, so an item without votes is of that class with about that probability.
bool counts_many_items() {
    constexpr std::uint32_t items = 65536;
    Evidence<double> evidence({.classes = 2, .items = items, .annotators = 3});
    for (std::uint32_t item = 1; item < items; ++item) {
        for (std::uint32_t annotator = 0; annotator < 3; ++annotator) {
            evidence.add_vote(ItemId{item}, AnnotatorId{annotator}, ClassId{item % 10 == 0 ? 1U : 0U});
        }
    }
    const auto result = infer_vibcc(evidence);
    return std::abs(result.posterior[ItemId{0}][ClassId{0}] - 0.9) < 0.01;
}

bool refuses_too_many_pairs() {
    try {
        const Evidence<double> evidence({.classes = 65536, .items = 65536, .annotators = 1});
        static_cast<void>(infer_vibcc(evidence, {.candidates = {.all_up_to = max_count}}));
    } catch (const InvalidArgument& error) {
        return std::string_view(error.what()).find("is 4294967296") != std::string_view::npos;
    }
    return false;
}

}  // namespace

int main() {
    const bool passed = counts_many_items() && refuses_too_many_pairs();
    std::puts(passed ? "linking: 32 bits work" : "linking: a product of sizes wrapped on 32 bits");
    return passed ? 0 : 1;
}
