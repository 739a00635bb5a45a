#pragma once

#include <algorithm>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Scratch space for sparse sums over classes.

namespace crowdsage::detail {

/// The grain for work on `count` keys that sets up a ClassTable for each range: enough ranges to keep the threads busy,
/// and so few that setting up costs nothing.
[[nodiscard]] inline std::size_t coarse_grain(std::size_t count) noexcept {
    constexpr std::size_t ranges = 64;
    return std::max<std::size_t>(count / ranges, 1);
}

/// Not a plain bool, which std::vector would pack.
enum class Mark : bool { unused, used };

/// A value for each class or group, found without hashing, and emptied in time that follows only the entries that were
/// used.
template <class Value, Identifier Id = ClassId>
class ClassTable {
public:
    /// Empties the table and makes room for this many classes.
    void reset(std::size_t classes) {
        for (const Id label : std::span(used_).first(count_)) {
            values_[index(label)] = {};
            marks_[index(label)] = Mark::unused;
        }
        count_ = 0;
        if (values_.size() < classes) {
            values_ = std::vector<Value>(classes);
            marks_ = std::vector<Mark>(classes);
            used_ = std::vector<Id>(classes + 1);
        }
    }

    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
    [[nodiscard]] const Value& operator[](Id label) const noexcept { return values_[index(label)]; }

    /// The entry to add to. Whether it is new cannot be predicted, so there is no branch on that.
    [[nodiscard]] Value& use(Id label) noexcept {
        used_[count_] = label;
        count_ += marks_[index(label)] == Mark::unused ? 1 : 0;
        marks_[index(label)] = Mark::used;
        return values_[index(label)];
    }

    /// The classes that were used, in any order.
    [[nodiscard]] std::span<const Id> used() const noexcept { return std::span(used_).first(count_); }

    /// The same in rising order.
    [[nodiscard]] std::span<const Id> sorted_classes() {
        std::sort(used_.data(), used_.data() + count_);
        return std::span(used_).first(count_);
    }

private:
    std::vector<Value> values_;
    std::vector<Mark> marks_;
    std::vector<Id> used_;
    std::size_t count_ = 0;
};

}  // namespace crowdsage::detail
