// Seeded property tests of examples/support.

#include <algorithm>
#include <crowdsage/core/random.hpp>
#include <limits>

#include "fuzz/reader.hpp"
#include "html/page.hpp"
#include "programs/program.hpp"
#include "support/dataset.hpp"
#include "support/output/csv_writer.hpp"
#include "support/paths.hpp"
#include "support/text/cells.hpp"

namespace testing {
namespace {

std::string awkward_text(crowdsage::Random& random, std::size_t pieces) {
    static const std::vector<std::string> all{",", ";", "\t", "\n", "\"", "|", "\\", "'",
                                              "=", "-", "@",  " ",  "0",  "7", "a",  "é"};
    std::string text;
    for (std::size_t left = 1 + random() % pieces; left > 0; --left) {
        text += all[random() % all.size()];
    }
    return text;
}

TEST_CASE("damaged files are read or refused, and never break the readers' properties") {
    std::size_t seeds = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_folder() + "/tests/fuzz/seeds")) {
        crowdsage::Random random(7);
        ++seeds;
        for (int trial = 0; trial < 100; ++trial) {
            std::string bytes = read_file(entry.path());
            for (int edit = 0; edit < trial % 4; ++edit) {
                const std::size_t at = random() % bytes.size();
                const std::size_t size = random() % 3;
                bytes.replace(at, size,
                              trial % 5 == 0 ? std::string(1, static_cast<char>(random())) : awkward_text(random, 3));
            }
            INFO(bytes);
            CHECK_NOTHROW(fuzz::check_reader(bytes));
        }
    }
    CHECK(seeds > 0);
}

TEST_CASE("any name that is written is read back, across chunks and threads", "[threads]") {
    crowdsage::Random random(11);
    std::vector<std::string> names;
    while (names.size() < 5000) {
        if (const std::string name = awkward_text(random, 8); name == support::trim(name)) {
            names.push_back(name);
        }
    }
    const Folder folder;
    support::OutputFile file(folder.path("votes.csv"));
    support::write_csv(file, "item,annotator,label", names.size(), false, crowdsage::Parallel(3),
                       [&](std::size_t i, support::CsvWriter& row) {
                           std::string list;
                           support::append_label(list, names[i % 100]);
                           support::append_label(list, names[i % 100 + 1]);
                           row.text(names[i]).number(i).text(list).end_row();
                       });
    file.commit();
    const support::Dataset data =
        support::load({.votes = {folder.path("votes.csv")}}, {.threads = 3, .allow = {"all"}});
    CHECK(data.votes == names.size());
    CHECK(std::ranges::all_of(names, [&](const std::string& name) { return data.items.find(name).has_value(); }));
    names.resize(101);
    CHECK(std::ranges::all_of(names, [&](const std::string& name) { return data.classes.find(name).has_value(); }));
    CHECK(data.classes.size() <= names.size());
}

TEST_CASE("fractions are read as the C library reads them") {
    crowdsage::Random random(3);
    for (int trial = 0; trial < 1000; ++trial) {
        const std::string text = "0." + std::to_string(random()).substr(1, 1 + random() % 18);
        CHECK(support::parse_number(text, false) == std::stod(text));
    }
}

TEST_CASE("names are escaped in HTML") {
    CHECK(html::escape(R"(<b a="1">Q&A's</b>)") == "&lt;b a=&quot;1&quot;&gt;Q&amp;A&#39;s&lt;/b&gt;");
}

TEST_CASE("numbers at the ends of a double's range") {
    CHECK(support::parse_number("1e-400", false) == 0);
    CHECK(support::parse_number("-0e5", false) == 0);
    CHECK(support::parse_number("5e-324", false) == std::numeric_limits<double>::denorm_min());
    CHECK(support::parse_number("inf", false) == std::numeric_limits<double>::infinity());
    for (const char* text : {"1e400", "-1e400", "-1e-400", "1e", "0x10", ""}) {
        CHECK_FALSE(support::parse_number(text, false));
    }
}

}  // namespace
}  // namespace testing
