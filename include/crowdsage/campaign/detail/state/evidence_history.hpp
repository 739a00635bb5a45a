#pragma once

// The recent history of a campaign's evidence, which a fit is checked against.

#include <algorithm>
#include <bit>
#include <crowdsage/campaign/detail/storage/values.hpp>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace crowdsage::detail {

/// Each state that the evidence has been in since the current model saw it. A fit has the mark of the state that it
/// saw, so a fit from another campaign, or from a run that was rolled back, can be refused.
struct EvidenceHistory {
    std::vector<EvidenceMark> marks{EvidenceMark{}};  // By age, and never empty.

    [[nodiscard]] const EvidenceMark& latest() const noexcept { return marks.back(); }

    [[nodiscard]] bool has(const EvidenceMark& mark) const {
        const auto found = std::ranges::lower_bound(marks, mark.age, {}, &EvidenceMark::age);
        return found != marks.end() && *found == mark;
    }

    /// Notes that the commit with number `age` brought these values.
    template <class... Values>
    void note(std::uint64_t age, const Values&... values) {
        if (latest().age != age) {
            marks.push_back({age, latest().hash});
        }
        add(age);
        (add(values), ...);
    }

    /// Forgets everything, since the hashes of votes could give those votes away.
    void restart(std::uint64_t age) { marks = {{age, hash_word(0, age)}}; }

    void forget_before(std::uint64_t age) {
        marks.erase(marks.begin(),
                    std::ranges::lower_bound(marks.begin(), marks.end() - 1, age, {}, &EvidenceMark::age));
    }

private:
    template <class Value>
    void add(const Value& value) {
        if constexpr (std::is_floating_point_v<Value>) {
            add(std::bit_cast<std::uint32_t>(static_cast<float>(value)));  // Both scalar types hash alike.
        } else if constexpr (is_list<Value>) {
            for (const auto& element : value) {
                add(element);
            }
        } else if constexpr (std::is_class_v<Value>) {
            add(value.label);
            add(value.probability);
        } else {
            std::uint64_t& hash = marks.back().hash;
            hash = hash_word(hash, static_cast<std::uint64_t>(value));
        }
    }
};

}  // namespace crowdsage::detail
