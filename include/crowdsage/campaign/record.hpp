#pragma once

// What a host stores of a campaign.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace crowdsage {

/// The format of the records that this release writes. All earlier formats can be read too.
inline constexpr std::uint32_t record_version = 6;

/// The most bytes in one record's data.
inline constexpr std::size_t max_record_size = std::size_t{1} << 20U;

/// One row for the host's database, keyed by (number, part): a piece of a campaign's log or of a snapshot.
/// The data is the same on every platform, and the host never needs to look inside it.
struct Record {
    /// The number of the change, from 1 and without gaps. A snapshot has that of the last change that it includes.
    std::uint64_t number = 0;
    /// The position within a number, from 0. Only snapshots, refits and large batches need more than one part.
    std::uint32_t part = 0;
    /// The format of the data: the record_version of the release that wrote it.
    std::uint32_t version = record_version;
    /// At most max_record_size bytes, to be stored exactly.
    std::vector<std::uint8_t> data{};

    friend bool operator==(const Record&, const Record&) = default;
};

}  // namespace crowdsage
