#pragma once

#include <algorithm>
#include <bit>
#include <crowdsage/campaign/detail/bytes.hpp>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace crowdsage::detail {

/// A campaign's evidence at one moment.
struct EvidenceMark {
    std::uint64_t age = 0;   // The number of the last change to it.
    std::uint64_t hash = 0;  // Of all the changes to it so far.

    friend bool operator==(const EvidenceMark&, const EvidenceMark&) = default;
};

template <>
struct Stored<EvidenceMark> {
    static void fields(auto& self, auto& visit) { visit(self.age, self.hash); }
};

/// Each state that the evidence has been in since the current model saw it. A fit bears the mark of the state that it
/// saw, which tells this campaign's from another's and from one of a run that was rolled back.
struct Lineage {
    std::vector<EvidenceMark> marks{EvidenceMark{}};  // By age, and never empty.

    [[nodiscard]] const EvidenceMark& latest() const noexcept { return marks.back(); }

    [[nodiscard]] bool has(const EvidenceMark& mark) const {
        const auto found = std::ranges::lower_bound(marks, mark.age, {}, &EvidenceMark::age);
        return found != marks.end() && *found == mark;
    }

    /// Notes that the change with number `age` brought these values.
    template <class... Values>
    void note(std::uint64_t age, const Values&... values) {
        if (latest().age != age) {
            marks.push_back({age, latest().hash});
        }
        add(age);
        (add(values), ...);
    }

    void forget_before(std::uint64_t age) {
        marks.erase(marks.begin(),
                    std::ranges::lower_bound(marks.begin(), marks.end() - 1, age, {}, &EvidenceMark::age));
    }

private:
    template <class Value>
    void add(const Value& value) {
        if constexpr (std::is_floating_point_v<Value>) {
            add(std::bit_cast<std::uint32_t>(static_cast<float>(value)));  // The same for both scalar types.
        } else if constexpr (is_vector<Value>) {
            for (const auto& element : value) {
                add(element);
            }
        } else if constexpr (std::is_class_v<Value>) {
            add(value.label);
            add(value.probability);
        } else {
            std::uint64_t& hash = marks.back().hash;
            hash = std::rotl((hash ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15ULL, 29);
        }
    }
};

}  // namespace crowdsage::detail
