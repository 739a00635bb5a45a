#pragma once

// What a voter had in front of them.

#include <algorithm>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage {

/// What a voter saw besides the item, by which `pooled` tells a fresh look from a pick off a short list or an accepted
/// suggestion. The other methods ignore contexts. The list of choices is borrowed.
struct VoteContext {
    /// The classes on offer, the answer among them. Unlike a quiz's, they may lack the true class. Empty means all.
    std::span<const ClassId> choices{};
    /// A label that was suggested, such as the classifier's best class or an earlier vote; no_class if there was none.
    ClassId shown = no_class;
    /// The item's label was public by then. The vote counts for its item, and says nothing of its voter's skill.
    bool exposed = false;

    /// Whether the context says nothing: it has no choices and no shown label, and is not exposed.
    [[nodiscard]] bool empty() const noexcept { return choices.empty() && shown == no_class && !exposed; }

    /// Compares the choices by their contents, in order.
    friend bool operator==(const VoteContext& a, const VoteContext& b) noexcept {
        return a.shown == b.shown && a.exposed == b.exposed && std::ranges::equal(a.choices, b.choices);
    }
};

namespace detail {

inline void check_context(const VoteContext& context, std::span<const ClassId> answer, std::size_t classes) {
    check_class_list("choice", context.choices, classes);
    if (context.shown != no_class) {
        check_id("shown label", context.shown, classes);
    }
    check_offered("answer", answer, context.choices);
}

/// The contexts of a list of votes, by position, with their choices in rising order. The table ends with the last
/// vote that has one, so votes without any cost nothing.
struct ContextTable {
    std::vector<ClassId> shown;
    std::vector<bool> exposed;
    Groups<ClassId> choices;

    [[nodiscard]] bool empty() const noexcept { return shown.empty(); }
    [[nodiscard]] VoteContext operator[](std::size_t position) const noexcept {
        return position < shown.size() ? VoteContext{choices[position], shown[position], exposed[position]}
                                       : VoteContext{};
    }

    /// Replaces `contexts` by those of `count` votes from `first` on, or by none if all of those are empty.
    void read(std::size_t first, std::size_t count, std::vector<VoteContext>& contexts) const {
        contexts.clear();
        for (std::size_t position = first; position < first + count && first < shown.size(); ++position) {
            contexts.push_back((*this)[position]);
        }
        if (std::ranges::all_of(contexts, &VoteContext::empty)) {
            contexts.clear();
        }
    }

    /// Gives a context to `count` votes from `first` on, which lie past all that have one. A refusal changes nothing.
    void append(std::size_t first, std::size_t count, const VoteContext& context) {
        if (context.empty()) {
            return;
        }
        check_count("choices of votes", choices.values.size() + std::uint64_t{count} * context.choices.size());
        make_room(choices.values, count * context.choices.size());
        make_room(choices.offsets, first + count - shown.size());
        make_room(shown, first + count - shown.size());
        exposed.resize(first);
        exposed.resize(first + count, context.exposed);
        choices.offsets.resize(first + 1, choices.offsets.back());
        shown.resize(first, no_class);
        for (std::size_t part = 0; part < count; ++part) {
            const auto list =
                choices.values.insert(choices.values.end(), context.choices.begin(), context.choices.end());
            std::sort(list, choices.values.end());
            choices.close();
            shown.push_back(context.shown);
        }
    }
};

}  // namespace detail
}  // namespace crowdsage
