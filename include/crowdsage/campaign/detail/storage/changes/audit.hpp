#pragma once

// The changes to a campaign's audit. The rules at the top of changes.hpp hold.

#include <crowdsage/campaign/detail/storage/values.hpp>
#include <cstddef>
#include <cstdint>

namespace crowdsage::detail {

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
