#pragma once

// The sections of --report, each as HTML. Every table is cut to its first rows, so the page's size does not grow with
// the numbers of items, classes or annotators.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "aggregate/outcome.hpp"
#include "html/page.hpp"

namespace aggregate::report {

[[nodiscard]] std::string trust(const Outcome& outcome);
[[nodiscard]] std::string reliability(const Outcome& outcome);
[[nodiscard]] std::string counts(const Outcome& outcome);
[[nodiscard]] std::string expert_items(const Outcome& outcome);
[[nodiscard]] std::string confused_pairs(const Outcome& outcome);
[[nodiscard]] std::string annotators(const Outcome& outcome);

/// The labels that --truth has and --known has not.
[[nodiscard]] std::vector<crowdsage::HeldOutLabel> scored_by_truth(const Outcome& outcome);

inline constexpr auto number = support::with_commas;
/// "12.3%".
[[nodiscard]] std::string share(std::size_t part, std::size_t whole);
/// A name from the user's files, cut short if it would fill the page.
[[nodiscard]] std::string name(const support::Names& names, std::size_t id);

/// Keeps the `most` entries with the highest merit, the highest first, and among equals the earliest.
template <class Entry>
void keep_best(std::vector<Entry>& entries, std::size_t most, const auto& merit) {
    std::ranges::stable_sort(entries, std::greater(), merit);
    entries.resize(std::min(entries.size(), most));
}

}  // namespace aggregate::report
