#pragma once

// Cuts the bytes of a commit or a snapshot into records, and joins them again. A record's data is one byte of flags,
// a link of 8 bytes, its share of the bytes, and a checksum of 8 bytes. The link is the checksum of the record before
// it, so records of two histories cannot be mixed. A snapshot's first link is that of the commit that will follow it.

#include <algorithm>
#include <crowdsage/campaign/detail/storage/bytes.hpp>
#include <crowdsage/campaign/record.hpp>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace crowdsage::detail {

enum class Source : std::uint8_t { log = 0, snapshot = 2 };
inline constexpr std::uint8_t more_parts_flag = 1;
inline constexpr std::size_t header_size = 9;
inline constexpr std::size_t checksum_size = 8;

/// A checksum that catches accidents, such as a blob stored as text or a row under the wrong number, but no forgery.
[[nodiscard]] inline std::uint64_t checksum(const Record& record) noexcept {
    std::uint64_t sum = 0;
    const auto add = [&sum](std::uint64_t word) { sum = hash_word(sum, word); };
    const std::size_t size = record.data.size() - checksum_size;
    add(record.number);
    add(record.part);
    add(record.version);
    add(size);
    std::size_t next = 0;
    for (; next + 8 <= size; next += 8) {
        add(load_word(record.data.data() + next));
    }
    for (; next < size; ++next) {
        add(record.data[next]);
    }
    return sum;
}

[[nodiscard]] inline std::uint64_t stored_link(const Record& record) noexcept {
    return load_word(record.data.data() + 1);
}
[[nodiscard]] inline std::uint64_t stored_checksum(const Record& record) noexcept {
    return load_word(record.data.data() + record.data.size() - checksum_size);
}

/// Stores `first` and then `second` under one number. Returns the link for the record after them.
inline std::uint64_t append_records(std::vector<Record>& records, Source source, std::uint64_t number,
                                    std::uint64_t link, std::span<const std::uint8_t> first,
                                    std::span<const std::uint8_t> second = {}) {
    for (std::uint32_t part = 0; !first.empty() || !second.empty(); ++part) {
        std::size_t share = std::min(first.size() + second.size(), max_record_size - header_size - checksum_size);
        Record record{number, part, record_version, std::vector<std::uint8_t>(header_size + share + checksum_size)};
        std::uint8_t* out = record.data.data() + header_size;
        for (auto* bytes : {&first, &second}) {
            const std::size_t taken = std::min(bytes->size(), share);
            out = std::copy_n(bytes->begin(), taken, out);
            *bytes = bytes->subspan(taken);
            share -= taken;
        }
        const bool last = first.empty() && second.empty();
        record.data[0] = static_cast<std::uint8_t>(static_cast<int>(source) + (last ? 0 : more_parts_flag));
        store_word(record.data.data() + 1, link);
        link = checksum(record);
        store_word(out, link);
        records.push_back(std::move(record));
    }
    return link;
}

inline void check_record(const Record& record, Source source) {
    if (record.version < 1 || record.version > record_version) {
        fail("record ", record.number, " has version ", record.version, "; this release reads versions 1 to ",
             record_version);
    }
    if (record.data.size() <= header_size + checksum_size || stored_checksum(record) != checksum(record)) {
        fail("record ", record.number, ", part ", record.part, " is damaged: its checksum does not match");
    }
    if ((record.data[0] & ~more_parts_flag) != static_cast<int>(source)) {
        fail("record ", record.number,
             source == Source::log ? " belongs to a snapshot, not to the log"
                                   : " belongs to the log, not to a snapshot");
    }
}

/// The records numbered above `after`, checked and in order. A record that was stored twice counts once.
inline std::vector<const Record*> in_order(std::span<const Record> records, Source source, std::uint64_t after) {
    std::vector<const Record*> sorted;
    for (const Record& record : records) {
        if (record.number > after || record.number == 0) {
            check_record(record, source);
            sorted.push_back(&record);
        }
    }
    const auto key = [](const Record* record) { return std::tie(record->number, record->part); };
    std::sort(sorted.begin(), sorted.end(), [&](const Record* a, const Record* b) { return key(a) < key(b); });
    const auto repeats = [&](const Record* a, const Record* b) {
        if (key(a) == key(b) && *a != *b) {
            fail("two different records have number ", a->number, "; they must come from one run of one campaign");
        }
        return key(a) == key(b);
    };
    sorted.erase(std::unique(sorted.begin(), sorted.end(), repeats), sorted.end());
    return sorted;
}

/// Takes all the parts of one number off the front of `sorted`, and returns their bytes. `link` is what the
/// first must bear, and becomes what the next record must.
inline std::vector<std::uint8_t> join_parts(std::span<const Record* const>& sorted, std::uint64_t number,
                                            std::uint64_t& link) {
    std::vector<std::uint8_t> bytes;
    for (std::uint32_t part = 0;; ++part) {
        if (sorted.empty() || sorted.front()->number != number || sorted.front()->part != part) {
            fail("record ", number, ", part ", part, " is missing");
        }
        if (stored_link(*sorted.front()) != link) {
            fail("record ", number, ", part ", part,
                 " does not follow from the records before it; all must come from one run of one campaign");
        }
        link = stored_checksum(*sorted.front());
        const std::vector<std::uint8_t>& data = sorted.front()->data;
        sorted = sorted.subspan(1);
        bytes.insert(bytes.end(), data.begin() + header_size, data.end() - checksum_size);
        if ((data[0] & more_parts_flag) == 0) {
            return bytes;
        }
    }
}

}  // namespace crowdsage::detail
