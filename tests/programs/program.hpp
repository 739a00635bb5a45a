#pragma once

#include <map>
#include <string>
#include <vector>

#include "programs/folder.hpp"
#include "support/catch.hpp"

// Runs the built programs as a user does.
namespace testing {

/// A row of CSV, by the name of the column.
using Row = std::map<std::string, std::string>;
using Table = std::vector<Row>;

[[nodiscard]] Table parse_csv(const std::string& text);
/// The first row that has this value in this column. The test ends if there is none.
[[nodiscard]] Row row_of(const Table& table, const std::string& value, const std::string& column = "item");

struct Run {
    int code = 0;
    std::string out;
    std::string err;

    [[nodiscard]] Table rows() const { return parse_csv(out); }
    [[nodiscard]] Row item(const std::string& name) const { return row_of(rows(), name); }
};

/// By option, such as "votes": the contents of the file to give it, which is named like "votes.csv".
using Files = std::map<std::string, std::string>;

/// Runs a program's command line in the folder.
Run run_in(const Folder& folder, const std::string& command, const Files& files = {});
/// The same in a new folder. The test ends unless the program succeeds.
Run run_ok(const std::string& command, const Files& files);
/// The message of a program that has to exit with 2, having printed no result and written no file.
std::string refusal(const std::string& command, const Files& files);

/// These files of examples/sample.
[[nodiscard]] Files sample(const std::vector<std::string>& options);

[[nodiscard]] std::string replaced(std::string text, const std::string& from, const std::string& to);
/// With the rows below the header in the opposite order.
[[nodiscard]] std::string reversed(const std::string& text);

inline const std::string votes_header = "item,annotator,label\n";
inline const std::string priors_header = "item,label,probability\n";
inline const std::string quiz_header = "annotator,truth,answer,choices\n";

}  // namespace testing
