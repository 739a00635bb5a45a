#pragma once

#include <string>
#include <vector>

#include "support/names.hpp"
#include "support/read_options.hpp"

namespace support {

/// Which items and classes a file mentions, by id. A list is empty if the file has none.
struct Usage {
    std::string file;
    std::vector<char> items;
    std::vector<char> labels;
};

struct Usages {
    Usage votes;
    Usage priors;
    Usage quiz_answers;
    Usage known;
};

/// Warns of names that were probably meant to be the same and are not.
void warn_of_mismatches(const Usages& used, const Names& items, const Names& classes, Notes& notes);

}  // namespace support
