#pragma once

// The true labels that results are scored against.

#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace crowdsage {

/// An item's true class. The measures take a list of these, in any order and for any of the items.
struct TrueLabel {
    ItemId item{};    ///< The item, which a list may name only once.
    ClassId label{};  ///< The item's true class.

    friend bool operator==(const TrueLabel&, const TrueLabel&) = default;
};

/// Lists true classes that are held one per item. Items with no_class are left out.
[[nodiscard]] inline std::vector<TrueLabel> true_labels(std::span<const ClassId> by_item) {
    detail::check_count("items", by_item.size());
    std::vector<TrueLabel> truth;
    for (std::size_t item = 0; item < by_item.size(); ++item) {
        if (by_item[item] != no_class) {
            truth.push_back({static_cast<ItemId>(item), by_item[item]});
        }
    }
    return truth;
}

namespace detail {

inline void check_truth(const Sizes& sizes, std::span<const TrueLabel> truth) {
    std::vector<bool> seen(sizes.items);
    for (const TrueLabel& known : truth) {
        check_id("item", known.item, sizes.items);
        check_id("true label", known.label, sizes.classes);
        if (seen[index(known.item)]) {
            fail("item ", known.item, " has two true labels; it may have one");
        }
        seen[index(known.item)] = true;
    }
}

template <class Scalar>
void check_truth(const DistributionTable<Scalar>& table, std::span<const TrueLabel> truth) {
    check_truth(Sizes{.classes = table.classes(), .items = table.items()}, truth);
}

/// The mean of nothing is NaN, since any number would read as a measurement.
[[nodiscard]] inline double mean_of(double sum, std::size_t count) noexcept {
    return count > 0 ? sum / static_cast<double>(count) : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace detail
}  // namespace crowdsage
