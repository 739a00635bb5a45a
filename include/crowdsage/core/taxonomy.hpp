#pragma once

// The tree that classes form: species in genera, and genera in families.

#include <algorithm>
#include <compare>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace crowdsage {

/// Any node of a taxonomy: a class or a group. Both ids convert to it. The default is no taxon at all.
class Taxon {
public:
    /// No taxon.
    constexpr Taxon() = default;
    /// A class. no_class gives no taxon.
    constexpr Taxon(ClassId label) noexcept : label_(label) {}
    /// A group. no_group gives no taxon.
    constexpr Taxon(GroupId group) noexcept : group_(group) {}

    /// The class, or no_class.
    [[nodiscard]] constexpr ClassId label() const noexcept { return label_; }
    /// The group, or no_group.
    [[nodiscard]] constexpr GroupId group() const noexcept { return group_; }

    /// Whether label() names a class.
    [[nodiscard]] constexpr bool is_class() const noexcept { return label_ != no_class; }
    /// Whether group() names a group.
    [[nodiscard]] constexpr bool is_group() const noexcept { return group_ != no_group; }
    /// Whether this is no taxon: neither a class nor a group.
    [[nodiscard]] constexpr bool empty() const noexcept { return !is_class() && !is_group(); }

    /// Classes come before groups, and each kind is in the order of its ids.
    friend constexpr auto operator<=>(const Taxon&, const Taxon&) = default;

private:
    ClassId label_ = no_class;
    GroupId group_ = no_group;
};

namespace detail {

/// For messages: "class 3" or "group 7".
[[nodiscard]] inline std::string name_of(Taxon taxon) {
    if (taxon.empty()) {
        return "no taxon";
    }
    return taxon.is_class() ? "class " + std::to_string(index(taxon.label()))
                            : "group " + std::to_string(index(taxon.group()));
}

}  // namespace detail

/// A forest whose leaves are classes and whose inner nodes are groups. A taxonomy may have any depth and shape, and
/// only grows. A class without a parent is left out, as is one that is newer than the taxonomy. Calls take time in
/// proportion to the depth. A refused call changes nothing, and const calls are safe from several threads at once.
class Taxonomy {
public:
    /// A taxonomy of no classes and no groups.
    Taxonomy() = default;
    /// A taxonomy of so many classes, all left out.
    explicit Taxonomy(std::size_t classes) { grow(classes); }

    /// The number of classes, with those that are left out.
    [[nodiscard]] std::size_t classes() const noexcept { return classes_; }
    /// The number of groups of all ranks. Every GroupId must be below it.
    [[nodiscard]] std::size_t groups() const noexcept { return nodes_.size(); }
    /// Whether the taxonomy says nothing: it has no group and no outside class.
    [[nodiscard]] bool empty() const noexcept { return nodes_.empty() && outside_.empty(); }

    /// Raises the number of classes.
    void grow(std::size_t classes) {
        detail::check_range("the number of classes", classes, classes_, max_count);
        classes_ = classes;
    }

    /// Adds a group under a parent, or as a root. Ids count up from 0.
    GroupId add_group(GroupId parent = no_group) {
        detail::check_count("groups", groups() + 1);
        if (parent != no_group) {
            detail::check_id("parent", parent, groups());
        }
        const auto group = static_cast<GroupId>(groups());
        detail::make_room(nodes_, 1);
        children_.emplace_back();
        nodes_.emplace_back();
        if (parent != no_group) {
            set_parent(group, parent);
        }
        return group;
    }

    /// Puts a class or a group under a parent. A second parent is refused, as is a cycle; the same one again is not.
    void set_parent(Taxon child, GroupId group) {
        detail::check_id("parent", group, groups());
        if (!child.is_group()) {
            detail::check_id("class", child.label(), classes_);
        }
        if (parent(child) == group) {
            return;
        }
        if (parent(child) != no_group) {
            detail::fail(detail::name_of(child), " has the parent ", parent(child), " and cannot have ", group,
                         " too; each may have one");
        }
        if (contains(child, group)) {
            detail::fail(detail::name_of(child), " cannot go under group ", group,
                         ", which it contains; that would make a cycle");
        }
        link(child, group);
    }

    /// Makes a class stand for whatever lies outside the list, as "none of these" and "not a plant" do. Inference then
    /// expects no classifier to name it. With a parent it means "some other member of that group".
    void set_outside(ClassId label) {
        detail::check_id("class", label, classes_);
        if (!is_outside(label)) {
            outside_.insert(std::ranges::lower_bound(outside_, label), label);
        }
    }
    /// The classes that set_outside() has marked, in rising order.
    [[nodiscard]] std::span<const ClassId> outside() const noexcept { return outside_; }
    /// Whether set_outside() has marked this class.
    [[nodiscard]] bool is_outside(ClassId label) const noexcept { return std::ranges::binary_search(outside_, label); }

    /// no_group for a root, and for a class that is left out.
    [[nodiscard]] GroupId parent(Taxon taxon) const {
        if (taxon.is_group()) {
            return node(taxon.group()).parent;
        }
        return index(taxon.label()) < parents_.size() ? parents_[index(taxon.label())] : no_group;
    }

    /// What lies directly under a group, in rising order. The list is valid until the taxonomy changes.
    [[nodiscard]] std::span<const Taxon> children(GroupId group) const {
        detail::check_id("group", group, groups());
        return children_[index(group)];
    }

    /// The number of classes at or under a taxon.
    [[nodiscard]] std::size_t size(Taxon taxon) const {
        return taxon.is_group() ? node(taxon.group()).size : static_cast<std::size_t>(taxon.is_class());
    }

    /// 0 for a class, and for a group one more than the highest rank under it: 1 for a genus and 2 for a family, if
    /// the tree has no level between those.
    [[nodiscard]] std::size_t rank(Taxon taxon) const { return taxon.is_group() ? node(taxon.group()).rank : 0; }

    /// The lowest id among the classes at or under a taxon, or no_class if it has none.
    [[nodiscard]] ClassId first_class(Taxon taxon) const {
        return taxon.is_group() ? node(taxon.group()).first_class : taxon.label();
    }

    /// Whether `inner` is `outer` or lies under it.
    [[nodiscard]] bool contains(Taxon outer, Taxon inner) const {
        if (!outer.is_group()) {
            return outer.is_class() && outer == inner;
        }
        const std::uint32_t highest = node(outer.group()).rank;
        GroupId group = inner.is_group() ? inner.group() : parent(inner);
        while (group != no_group && node(group).rank < highest) {
            group = nodes_[index(group)].parent;
        }
        return group == outer.group();
    }

    /// The deepest taxon that contains both, or no taxon.
    [[nodiscard]] Taxon common_ancestor(Taxon a, Taxon b) const {
        while (a != b && !a.empty() && !b.empty()) {
            Taxon& lower = rank(a) <= rank(b) ? a : b;
            lower = parent(lower);
        }
        return a == b ? a : Taxon();
    }

    /// The classes at or under a taxon, in rising order, in time proportional to their number.
    [[nodiscard]] std::vector<ClassId> classes_in(Taxon taxon) const {
        std::vector<ClassId> found;
        for (std::vector<Taxon> left{taxon}; !left.empty();) {
            const Taxon next = left.back();
            left.pop_back();
            if (next.is_group()) {
                const auto below = children(next.group());
                left.insert(left.end(), below.begin(), below.end());
            } else if (next.is_class()) {
                found.push_back(next.label());
            }
        }
        std::sort(found.begin(), found.end());
        return found;
    }

    /// Equal when the numbers of classes and groups, the links and the outside classes are the same.
    friend bool operator==(const Taxonomy& a, const Taxonomy& b) {
        return a.classes_ == b.classes_ && a.children_ == b.children_ && a.outside_ == b.outside_;
    }

private:
    struct Node {
        GroupId parent = no_group;
        std::uint32_t size = 0;
        std::uint32_t rank = 1;
        ClassId first_class = no_class;
    };

    [[nodiscard]] const Node& node(GroupId group) const {
        detail::check_id("group", group, groups());
        return nodes_[index(group)];
    }

    void link(Taxon child, GroupId group) {
        std::vector<Taxon>& siblings = children_[index(group)];
        detail::make_room(siblings, 1);
        if (child.is_class()) {
            parents_.resize(std::max(parents_.size(), index(child.label()) + 1), no_group);
            parents_[index(child.label())] = group;
        } else {
            nodes_[index(child.group())].parent = group;
        }
        siblings.insert(std::ranges::lower_bound(siblings, child), child);
        const auto added = static_cast<std::uint32_t>(size(child));
        const ClassId first = first_class(child);
        auto below = static_cast<std::uint32_t>(rank(child));
        for (; group != no_group; group = nodes_[index(group)].parent) {
            Node& above = nodes_[index(group)];
            above.size += added;
            above.first_class = std::min(above.first_class, first);
            below = above.rank = std::max(above.rank, below + 1);
        }
    }

    std::size_t classes_ = 0;
    std::vector<GroupId> parents_;              // By class, up to the last that has one.
    std::vector<Node> nodes_;                   // By group.
    std::vector<std::vector<Taxon>> children_;  // By group.
    std::vector<ClassId> outside_;
};

namespace detail {

inline void check_taxonomy_fits(const Taxonomy& taxonomy, std::size_t classes) {
    check_range("the taxonomy's number of classes", taxonomy.classes(), 0, classes);
}

inline void check_names_taxon(Taxon answer) {
    if (answer.empty()) {
        fail("the answer is no taxon; it must name a class or a group");
    }
}

/// A group that a vote or a label names must exist, and have a class that it can mean.
inline void check_group(std::string_view name, GroupId group, const Taxonomy& taxonomy) {
    check_id(name, group, taxonomy.groups());
    if (taxonomy.size(group) == 0) {
        fail(name, " is ", group, ", which has no classes; put at least one under it first");
    }
}

inline void check_optional_group(std::string_view name, GroupId group, const Taxonomy& taxonomy) {
    if (group != no_group) {
        check_group(name, group, taxonomy);
    }
}

/// Calls visit(child, parent) for each link: first the classes', and then the groups', in rising order.
template <class Visit>
void for_links(const Taxonomy& taxonomy, const Visit& visit) {
    const auto visit_all = [&]<class Id>(Id /*kind*/, std::size_t count) {
        for (std::uint32_t id = 0; id < count; ++id) {
            if (const GroupId parent = taxonomy.parent(Id{id}); parent != no_group) {
                visit(Taxon(Id{id}), parent);
            }
        }
    };
    visit_all(ClassId{}, taxonomy.groups() > 0 ? taxonomy.classes() : 0);
    visit_all(GroupId{}, taxonomy.groups());
}

}  // namespace detail
}  // namespace crowdsage
