#pragma once

// The ids of items, annotators, classes and groups of classes.

#include <concepts>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

namespace crowdsage {

/// A thing to label. Ids of each kind count from 0; names for them belong to the caller.
enum class ItemId : std::uint32_t {};
/// A person who answers quizzes and votes.
enum class AnnotatorId : std::uint32_t {};
/// A label that an item can have.
enum class ClassId : std::uint32_t {};
/// An inner node of a Taxonomy, such as a genus or a family.
enum class GroupId : std::uint32_t {};

/// One of the id types.
template <class Id>
concept Identifier =
    std::same_as<Id, ItemId> || std::same_as<Id, AnnotatorId> || std::same_as<Id, ClassId> || std::same_as<Id, GroupId>;

/// The id's number, for use as a subscript.
template <Identifier Id>
[[nodiscard]] constexpr std::size_t index(Id id) noexcept {
    return static_cast<std::size_t>(id);
}

/// The most items, annotators, classes, votes or listed probabilities that one object holds.
inline constexpr std::size_t max_count = std::numeric_limits<std::uint32_t>::max() - 1;

/// Stands where there is no class, such as the runner-up among one class.
inline constexpr ClassId no_class{std::numeric_limits<std::uint32_t>::max()};
/// Stands where there is no group, such as the parent of a root.
inline constexpr GroupId no_group{std::numeric_limits<std::uint32_t>::max()};

/// How many ids of each kind there are.
struct Sizes {
    std::size_t classes = 0;     ///< Every ClassId is below this.
    std::size_t items = 0;       ///< Every ItemId is below this.
    std::size_t annotators = 0;  ///< Every AnnotatorId is below this.

    friend bool operator==(const Sizes&, const Sizes&) = default;
};

namespace detail {

/// For messages.
template <Identifier Id>
inline constexpr std::string_view plural_of = std::same_as<Id, ItemId>        ? "items"
                                              : std::same_as<Id, AnnotatorId> ? "annotators"
                                              : std::same_as<Id, ClassId>     ? "classes"
                                                                              : "groups";

template <Identifier Id>
void check_id(std::string_view name, Id id, std::size_t count) {
    if (index(id) >= count) {
        fail(name, " is ", id, "; it must be below ", count, ", the number of ", plural_of<Id>);
    }
}

/// Call before allocating anything that 32-bit offsets will index.
inline void check_count(std::string_view name, std::uint64_t count) {
    if (count > max_count) {
        fail("the number of ", name, " is ", count, "; it must be at most ", max_count);
    }
}

/// Checks that no size falls.
inline void check_growth(const Sizes& from, const Sizes& to) {
    check_range("the number of classes", to.classes, from.classes, max_count);
    check_range("the number of items", to.items, from.items, max_count);
    check_range("the number of annotators", to.annotators, from.annotators, max_count);
}

}  // namespace detail
}  // namespace crowdsage
