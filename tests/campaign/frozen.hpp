#pragma once

// Reads the records of a fixture.

#include <crowdsage/campaign/record.hpp>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace testing {

/// Reads "number part version", then data in hexadecimal up to a full stop, for each record.
inline std::vector<crowdsage::Record> frozen_records(const char* text) {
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

}  // namespace testing
