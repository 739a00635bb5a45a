#pragma once

#include <crowdsage/assignment/problem.hpp>
#include <optional>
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
    /// Without a method, or with a budget, the votes go where they are worth most.
    std::optional<std::string> method{};
    std::optional<std::size_t> budget{};
    /// In place of that of `assignment`.
    std::optional<double> min_success{};
};

/// Gives the open items to annotators. Adds a summary to the notes, and says why if nothing is given.
[[nodiscard]] Result match(const support::Dataset& data, const Request& request, std::size_t threads,
                           support::Notes& notes);

}  // namespace assign
