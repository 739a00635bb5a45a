#pragma once

// How a change is written and read.

#include <crowdsage/campaign/detail/storage/bytes.hpp>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <crowdsage/campaign/detail/storage/released.hpp>
#include <cstdint>
#include <tuple>

namespace crowdsage::detail {

template <class Change>
void write_change(ByteWriter& writer, const Change& change) {
    writer(Change::tag, change);
}

/// Calls take(change) with the next change. `options` are those in force.
template <class Scalar, class Take>
void read_change(ByteReader& reader, const CampaignOptions& options, const Take& take) {
    std::uint32_t tag = 0;
    reader(tag);
    const auto read_as = [&]<class Change>(Change* /*type*/) {
        if (Change::tag != tag) {
            return false;
        }
        Change change{};
        reader(change);
        take(change);
        return true;
    };
    const auto read_any = [&]<class... Change>(std::tuple<Change...>* /*types*/) {
        return (read_as(static_cast<Change*>(nullptr)) || ...);
    };
    if (!read_any(static_cast<Changes<Scalar>*>(nullptr))) {
        read_released<Scalar>(tag, reader, options, take);
    }
}

}  // namespace crowdsage::detail
