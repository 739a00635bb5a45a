#pragma once

// Reads the records of a fixture.

#include <crowdsage/campaign/detail/storage/coding.hpp>
#include <crowdsage/campaign/detail/storage/framing.hpp>
#include <crowdsage/campaign/record.hpp>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "support/paths.hpp"

namespace testing {

/// Reads "number part version", then data in hexadecimal up to a full stop, for each record.
inline std::vector<crowdsage::Record> frozen_records(const std::string& text) {
    std::vector<crowdsage::Record> records;
    std::istringstream in(text);
    for (crowdsage::Record record; in >> record.number >> record.part >> record.version; record = {}) {
        for (std::string digits; in >> digits && digits != ".";) {
            for (std::size_t at = 0; at < digits.size(); at += 2) {
                record.data.push_back(static_cast<std::uint8_t>(std::stoi(digits.substr(at, 2), nullptr, 16)));
            }
        }
        records.push_back(record);
    }
    return records;
}

/// A file of tests/frozen/.
inline std::string frozen_text(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(source_folder() + "/tests/frozen/" + name + ".txt").rdbuf();
    return text.str();
}

/// The bytes of each change in some records. The first byte is its tag.
inline std::vector<std::vector<std::uint8_t>> changes_in(const std::vector<crowdsage::Record>& records) {
    using namespace crowdsage;
    std::vector<std::vector<std::uint8_t>> changes;
    for (const Record& record : records) {
        detail::ByteReader reader(std::span(record.data).subspan(detail::header_size));
        while (reader.left().size() > detail::checksum_size) {
            const auto start = reader.left().begin();
            detail::read_change<double>(reader, {}, [](const auto& /*change*/) {});
            changes.emplace_back(start, reader.left().begin());
        }
    }
    return changes;
}

inline std::set<std::uint32_t> tags_in(const std::string& text) {
    std::set<std::uint32_t> tags;
    for (const auto& change : changes_in(frozen_records(text))) {
        tags.insert(change.front());
    }
    return tags;
}

/// An old snapshot has its own release's checksums of the evidence, where a replayed log gets today's.
inline std::vector<std::vector<std::uint8_t>> without_checksums(const std::vector<crowdsage::Record>& snapshot) {
    using namespace crowdsage::detail;
    auto changes = changes_in(snapshot);
    for (auto& bytes : changes) {
        ByteReader reader(bytes);
        read_change<double>(reader, {}, [&bytes]<class Change>(const Change& change) {
            if constexpr (std::is_same_v<Change, SetAges>) {
                SetAges ages = change;
                for (EvidenceMark& mark : ages.evidence) {
                    mark.hash = 0;
                }
                ByteWriter out;
                write_change(out, ages);
                bytes.assign(out.bytes().begin(), out.bytes().end());
            }
        });
    }
    return changes;
}

}  // namespace testing
