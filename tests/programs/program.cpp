#include "programs/program.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "support/paths.hpp"
#include "support/text/csv_reader.hpp"

namespace testing {

Table parse_csv(const std::string& text) {
    const support::TextFile file("output", text);
    std::vector<std::string> header;
    Table table;
    for (support::CsvReader reader(file, ',', {0, file.text().size()}); reader.next();) {
        if (header.empty()) {
            header.assign(reader.cells().begin(), reader.cells().end());
            continue;
        }
        if (reader.cells().size() != header.size()) {
            FAIL("a row is not as wide as the header in " << text);
        }
        Row& row = table.emplace_back();
        for (std::size_t column = 0; column < header.size(); ++column) {
            row[header[column]] = reader.cells()[column];
        }
    }
    return table;
}

Row row_of(const Table& table, const std::string& value, const std::string& column) {
    const auto row = std::ranges::find_if(table, [&](const Row& one) { return one.at(column) == value; });
    if (row == table.end()) {
        FAIL("no row has the " << column << " " << value);
    }
    return *row;
}

Run run_in(const Folder& folder, const std::string& command, const Files& files) {
    std::string line = "cd '" + folder.path() + "' && '" + programs_folder() + "'/" + command;
    for (const auto& [option, contents] : files) {
        folder.write(option + ".csv", contents);
        line.append(" --").append(option).append(" ").append(option).append(".csv");
    }
    line += " >stdout 2>stderr";
    // NOLINTNEXTLINE(concurrency-mt-unsafe, bugprone-command-processor): the tests have one thread, and need the shell.
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read("stdout"), folder.read("stderr")};
}

Run run_ok(const std::string& command, const Files& files) {
    Run run = run_in(Folder(), command, files);
    INFO(command << "\n" << run.err);
    REQUIRE(run.code == 0);
    return run;
}

std::string refusal(const std::string& command, const Files& files) {
    const Folder folder;
    const Run run = run_in(folder, command, files);
    INFO(command << "\n" << run.err);
    CHECK(run.code == 2);
    CHECK(run.out.empty());
    const auto left = std::distance(std::filesystem::directory_iterator(folder.path()), {});
    CHECK(static_cast<std::size_t>(left) == files.size() + 2);
    return run.err;
}

Files sample(const std::vector<std::string>& options) {
    Files files;
    for (const std::string& option : options) {
        files[option] = read_file(source_folder() + "/examples/sample/" + replaced(option, "-", "_") + ".csv");
    }
    return files;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string reversed(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line + '\n');
    }
    std::reverse(lines.begin() + 1, lines.end());
    return std::accumulate(lines.begin(), lines.end(), std::string());
}

}  // namespace testing
