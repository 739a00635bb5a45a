#pragma once

// The change that is new in version 5. The rules at the top of changes.hpp hold for it.

#include <crowdsage/campaign/detail/storage/changes_v4.hpp>
#include <cstdint>

namespace crowdsage::detail {

/// Starts or ends an item's wait for someone who has not had it. A vote on it, or a new standing, ends it too.
struct SetWaiting {
    static constexpr std::uint32_t tag = 47;
    ItemId item;
    bool waiting;
    double since;
    static void fields(auto& self, auto& visit) { visit(self.item, self.waiting, self.since); }
};

}  // namespace crowdsage::detail
