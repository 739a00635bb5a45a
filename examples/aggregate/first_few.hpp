#pragma once

// Lists in messages, cut short.

#include <cstddef>
#include <string>
#include <vector>

#include "support/errors.hpp"

namespace aggregate {

/// The first few, each as describe() gives it.
template <class Entry, class Describe>
std::string first_few(const std::vector<Entry>& entries, const char* separator, const Describe& describe) {
    constexpr std::size_t most = 10;
    std::string text;
    for (std::size_t position = 0; position < entries.size() && position <= most; ++position) {
        text += support::join(position > 0 ? separator : "", position < most ? describe(entries[position]) : "...");
    }
    return text;
}

}  // namespace aggregate
