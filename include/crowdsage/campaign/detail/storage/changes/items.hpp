#pragma once

// The changes to items and to the audit. The rules at the top of changes.hpp hold for them.

#include <crowdsage/campaign/detail/storage/values.hpp>
#include <cstddef>
#include <cstdint>

namespace crowdsage::detail {

template <class Scalar>
struct SetPrior {
    static constexpr std::uint32_t tag = 5;
    ItemDistribution<Scalar> row;
    static void fields(auto& self, auto& visit) { visit(self.row.item, self.row.listed, self.row.rest); }
};

/// Marks the prior that was just set as calibrated, as Evidence::set_calibrated() does.
struct SetCalibrated {
    static constexpr std::uint32_t tag = 43;
    ItemId item;
    static void fields(auto& self, auto& visit) { visit(self.item); }
};

template <class Scalar>
struct SetPosterior {
    static constexpr std::uint32_t tag = 23;
    ItemDistribution<Scalar> row;
    static void fields(auto& self, auto& visit) {
        visit(self.row.item, self.row.listed, self.row.rest, self.row.group_rests);
    }
};

struct SetStanding {
    static constexpr std::uint32_t tag = 38;
    ItemId item;
    ItemStanding to;
    static void fields(auto& self, auto& visit) {
        visit(self.item, self.to.status, self.to.label, self.to.audit, self.to.group, self.to.stalled);
    }
};

/// Starts or ends an item's wait for someone who has not had it. A vote on it, or a new standing, ends it too.
struct SetWaiting {
    static constexpr std::uint32_t tag = 47;
    ItemId item;
    bool waiting;
    double since;
    static void fields(auto& self, auto& visit) { visit(self.item, self.waiting, self.since); }
};

/// An expert's group; no_group withdraws it.
struct SetKnownGroup {
    static constexpr std::uint32_t tag = 24;
    ItemId item;
    GroupId group;
    static void fields(auto& self, auto& visit) { visit(self.item, self.group); }
};

/// The taxon that was validated when an item was sampled for a spot check. No taxon withdraws it.
struct SetClaim {
    static constexpr std::uint32_t tag = 49;
    ItemId item;
    ClassId label;
    GroupId group = no_group;
    static void fields(auto& self, auto& visit) { visit(self.item, self.label, self.group); }

    [[nodiscard]] static SetClaim of(ItemId item, Taxon taxon) noexcept { return {item, taxon.label(), taxon.group()}; }
};

/// The expert's label that a sampled item had, until it was withdrawn or the item was removed.
struct SetVerdict {
    static constexpr std::uint32_t tag = 51;
    ItemId item;
    ClassId label;
    GroupId group;
    static void fields(auto& self, auto& visit) { visit(self.item, self.label, self.group); }

    [[nodiscard]] static SetVerdict of(ItemId item, Taxon taxon) noexcept {
        return {item, taxon.label(), taxon.group()};
    }
};

/// How many voters an item had when it went back to the crowd.
struct SetEarlierVoters {
    static constexpr std::uint32_t tag = 52;
    ItemId item;
    std::uint32_t voters;
    static void fields(auto& self, auto& visit) { visit(self.item, self.voters); }
};

struct SetPriority {
    static constexpr std::uint32_t tag = 39;
    ItemId item;
    std::uint8_t priority;
    static void fields(auto& self, auto& visit) { visit(self.item, self.priority); }
};

/// Forgets any audit, and starts one of the first so many items.
struct StartAudit {
    static constexpr std::uint32_t tag = 61;
    std::size_t items;
    static void fields(auto& self, auto& visit) { visit(self.items); }
};

/// An item's probabilities when the audit started.
template <class Scalar>
struct SetAudited {
    static constexpr std::uint32_t tag = 62;
    ItemDistribution<Scalar> row;
    static void fields(auto& self, auto& visit) {
        visit(self.row.item, self.row.listed, self.row.rest, self.row.group_rests);
    }
};

struct SetAuditPrecision {
    static constexpr std::uint32_t tag = 63;
    double precision;
    static void fields(auto& self, auto& visit) { visit(self.precision); }
};

struct AddDrawn {
    static constexpr std::uint32_t tag = 64;
    ItemId item;
    double chance;
    static void fields(auto& self, auto& visit) { visit(self.item, self.chance); }
};

}  // namespace crowdsage::detail
