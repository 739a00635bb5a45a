#pragma once

// A campaign's ids in Python: whole numbers, a Group for a group of the taxonomy, and None for neither.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/variant.h>

#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/training/examples.hpp>

namespace binding {

struct Group {
    std::uint32_t id;
    friend bool operator==(const Group&, const Group&) = default;
};

using Node = std::variant<crowdsage::ClassId, Group>;

[[nodiscard]] inline std::optional<Node> to_node(crowdsage::Taxon taxon) {
    if (taxon.is_group()) {
        return Group{static_cast<std::uint32_t>(taxon.group())};
    }
    return taxon.is_class() ? std::optional<Node>(taxon.label()) : std::nullopt;
}

[[nodiscard]] inline crowdsage::GroupId to_group(std::optional<Group> group) {
    return group ? crowdsage::GroupId{group->id} : crowdsage::no_group;
}

[[nodiscard]] inline crowdsage::Taxon to_taxon(const Node& node) {
    const Group* const group = std::get_if<Group>(&node);
    return group != nullptr ? crowdsage::Taxon(to_group(*group)) : std::get<crowdsage::ClassId>(node);
}

template <class Id>
struct IdCaster {
    using Value = Id;
    using Number = std::underlying_type_t<Id>;
    static constexpr auto Name = nanobind::detail::const_name("int");
    template <class T>
    using Cast = nanobind::detail::movable_cast_t<T>;
    template <class T>
    static constexpr bool can_cast() {
        return true;
    }
    explicit operator Id*() { return &value; }
    explicit operator Id&() { return value; }
    explicit operator Id&&() { return std::move(value); }

    bool from_python(nanobind::handle source, std::uint32_t /*flags*/,
                     nanobind::detail::cleanup_list* /*cleanup*/) noexcept {
        Number number = 0;
        const bool whole = PyIndex_Check(source.ptr()) != 0 && nanobind::try_cast(source, number);
        value = Id{number};
        return whole;
    }
    static nanobind::handle from_cpp(Id id, nanobind::rv_policy /*policy*/,
                                     nanobind::detail::cleanup_list* /*cleanup*/) noexcept {
        return PyLong_FromUnsignedLongLong(static_cast<Number>(id));
    }

    Id value{};
};

}  // namespace binding

namespace nanobind::detail {
template <>
struct type_caster<crowdsage::ItemId> : binding::IdCaster<crowdsage::ItemId> {};
template <>
struct type_caster<crowdsage::AnnotatorId> : binding::IdCaster<crowdsage::AnnotatorId> {};
template <>
struct type_caster<crowdsage::ClassId> : binding::IdCaster<crowdsage::ClassId> {};
template <>
struct type_caster<crowdsage::ExampleId> : binding::IdCaster<crowdsage::ExampleId> {};
}  // namespace nanobind::detail
