#pragma once

#include <crowdsage/assignment/problem.hpp>
#include <string>
#include <vector>

#include "support/labelling.hpp"

namespace assign {

using Result = crowdsage::AssignmentResult<support::Scalar>;

/// In the order of crowdsage::AssignmentMethod.
[[nodiscard]] inline std::vector<std::string> methods() {
    return {"greedy", "coverage", "optimal", "random"};
}

/// Each member is the command-line option of that name, or holds several.
struct Request {
    crowdsage::AssignmentOptions assignment{};
    support::LabellingOptions labelling{};
    std::string method = "greedy";
};

/// Gives the open items to annotators. Adds a summary to the notes, and says why if nothing is given.
[[nodiscard]] Result match(const support::Dataset& data, const Request& request, std::size_t threads,
                           support::Notes& notes);

}  // namespace assign
