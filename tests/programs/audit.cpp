// Audits, counts, the queue and changes, as aggregate and assign give them.

#include "programs/program.hpp"
#include "support/catch.hpp"
#include "support/text/messages.hpp"

using namespace testing;
using support::join;

namespace {

constexpr int audited_items = 900;

std::string true_kind(int item) {
    return join("kind", item % 3);
}

/// Three voters agree on the first 600 items. On the others they differ, and half of those labels are wrong.
Files audited_files() {
    std::string votes = votes_header;
    for (int item = 0; item < audited_items; ++item) {
        for (int voter = 0; voter < 3; ++voter) {
            const bool wrong = item >= 600 && voter <= item % 2;
            votes += join(item, ",v", (item + voter) % 11, ",", true_kind(item + (wrong ? 1 : 0)), "\n");
        }
    }
    return {{"votes", votes}};
}

/// As an expert returns it, with every so many labels left blank.
std::string filled_in(const std::string& audit, int blank_every = 1000) {
    std::string filled = "item,label,chance\n";
    for (int row = 1; const Row& drawn : parse_csv(audit)) {
        CHECK(drawn.at("label").empty());
        const std::string label = row++ % blank_every == 0 ? "" : true_kind(std::stoi(drawn.at("item")));
        filled += join(drawn.at("item"), ",", label, ",", drawn.at("chance"), "\n");
    }
    return filled;
}

/// It also checks that nine in ten of them are right.
std::size_t validated_in(const Run& run) {
    std::size_t validated = 0;
    std::size_t right = 0;
    for (const Row& row : run.rows()) {
        if (row.at("status") == "validated") {
            ++validated;
            right += row.at("label") == true_kind(std::stoi(row.at("item"))) ? 1 : 0;
        }
    }
    CHECK(10 * right >= 9 * validated);
    return validated;
}

}  // namespace

TEST_CASE("an audit goes out to an expert, and comes back as a sentence", "[audit]") {
    const Folder folder;
    Files files = audited_files();
    const Run drawing = run_in(folder, "aggregate --precision 0.95 --audit a.csv --audit-size 100 --seed 3", files);
    CHECK((validated_in(drawing) == 0 && parse_csv(folder.read("a.csv")).size() == 100));
    const std::string audit = folder.read("a.csv");
    files["known"] = filled_in(audit);
    const Run claiming =
        run_in(folder, "aggregate --precision 0.95 --report r.html --audit b.csv --audit-size 50", files);
    const std::string sentence = join("at least 95% of the ", validated_in(claiming), " validated labels");
    CHECK(validated_in(claiming) > 100);
    CHECK_THAT(claiming.err, says("measured: With 95% confidence, " + sentence));
    CHECK_THAT(folder.read("r.html"), says(sentence) && says("not measured"));

    folder.write("b.csv", filled_in(folder.read("b.csv")));
    CHECK_THAT(
        run_in(folder, "aggregate --precision 0.95 --known a.csv --known b.csv --known known.csv", audited_files()).err,
        says(" 150 known"));

    files["known"] = replaced(replaced(filled_in(audit), ",", ";"), "0.", "0,");
    CHECK(run_ok("aggregate --precision 0.95", files).out == claiming.out);
    files["known"] = replaced(filled_in(audit), "kind2", "knid2");
    CHECK_THAT(run_ok("aggregate", files).err, says("no other file has the label") && says("knid2"));

    files["known"] = filled_in(audit, 5);
    const Run blank = run_ok("aggregate --precision 0.95", files);
    CHECK(validated_in(blank) == 0);
    CHECK_THAT(blank.err, says("20 got no class from the experts, and count as wrong"));

    const std::string work = "item,label,chance,notes,by\n1,kind1,1,,me\n";
    folder.write("b.csv", work);
    CHECK_THAT(run_in(folder, "aggregate --audit b.csv", audited_files()).err, says("kept as b.csv.1"));
    CHECK(folder.read("b.csv.1") == work);
}

TEST_CASE("labels that are marked as picked, or that plainly differ, measure nothing", "[audit]") {
    const auto run = [](int step, int end, const std::string& column, const std::string& cell) {
        Files files = audited_files();
        files["known"] = "item,label" + column + "\n";
        for (int item = 0; item < end; item += step) {
            files["known"] += join(item, ",", true_kind(item), cell, "\n");
        }
        return run_ok("aggregate --precision 0.9", files);
    };
    CHECK(validated_in(run(5, audited_items, "", "")) > 300);
    CHECK(validated_in(run(5, audited_items, ",picked", ",true")) == 0);
    CHECK(validated_in(run(5, audited_items, ",chance", ",")) == 0);
    CHECK(validated_in(run(1, 200, "", "")) == 0);
    CHECK_THAT(run(1, 200, "", "").err, says("plainly differ"));
    CHECK_THAT(run_ok("aggregate", audited_files()).err, says("0.99 is only modelled"));
}

TEST_CASE("counts have intervals only after an audit, overall and by strata", "[audit]") {
    const Folder folder;
    Files files = audited_files();
    files["taxonomy"] = "label,parent\nkind0,both\nkind1,both\n";
    CHECK(run_in(folder, "aggregate --audit a.csv --counts c.csv", files).code == 0);
    CHECK(row_of(parse_csv(folder.read("c.csv")), "kind0", "label").at("low").empty());
    files["known"] = filled_in(folder.read("a.csv"));
    const auto holds = [&](const std::string& value, const std::string& column, int truth) {
        const Row row = row_of(parse_csv(folder.read("c.csv")), value, column);
        const int low = std::stoi(row.at("low"));
        const int high = std::stoi(row.at("high"));
        return low <= truth && truth <= high && high - low < 100;
    };
    CHECK(run_in(folder, "aggregate --counts c.csv", files).code == 0);
    CHECK((holds("kind2", "label", 300) && holds("both", "label", 600)));

    files["strata"] = "site,item,year\n";
    for (int item = 0; item < audited_items - 1; ++item) {
        files["strata"] += join(item < 300 ? "=north" : "\"south, far\"", ",", item, ",2020\n");
    }
    CHECK_THAT(run_in(folder, "aggregate --counts c.csv", files).err, says("no row for 1 item"));
    CHECK(folder.read("c.csv").starts_with("site,year,label,count,low,high\n"));
    CHECK((holds("'=north", "site", 100) && holds("south, far", "site", 200)));
}

TEST_CASE("the queue and assign put the doubtful items first, and changes lists the new labels", "[audit]") {
    const Folder folder;
    Files files = audited_files();
    folder.write("old.csv", run_in(folder, "aggregate --queue q.csv", files).out);
    CHECK(folder.read("q.csv").starts_with("item,for_expert,for_vote\n"));
    CHECK(std::stoi(parse_csv(folder.read("q.csv")).at(250).at("item")) >= 600);
    const Table given = run_ok("assign --budget 40", files).rows();
    CHECK(given.size() == 40);
    CHECK(std::ranges::all_of(given, [](const Row& row) { return std::stoi(row.at("item")) >= 600; }));
    CHECK(run_ok("assign", sample({"priors", "quiz-answers"})).rows().size() == 500);

    files["known"] = "item,label\n4,kind2\n";
    CHECK(run_in(folder, "aggregate --previous old.csv --changes new.csv", files).code == 0);
    const Row changed = parse_csv(folder.read("new.csv")).at(0);
    CHECK((changed.at("item") == "4" && changed.at("previous") == "kind1" && changed.at("label") == "kind2"));
}

TEST_CASE("a damaged audit or table of strata is refused", "[audit]") {
    const auto refused = [](const std::string& options, const std::string& option, const std::string& text) {
        return refusal("aggregate " + options, {{"votes", votes_header + "a,ann,oak\nb,ann,elm\n"}, {option, text}});
    };
    CHECK_THAT(refused("", "known", "item,label,chance\na,oak,7\n"), says("line 2") && says("chance"));
    CHECK_THAT(refused("", "known", "item,label,chance\na,oak,0.5\na,,0.25\n"), says("two audits"));
    CHECK_THAT(refused("--counts c.csv", "strata", "item,site\na,x\na,y\n"), says("line 3") && says("other values"));
    CHECK_THAT(refused("--counts c.csv", "strata", "item,site\nz,x\n"), says("none of the items"));
    CHECK_THAT(refused("--counts c.csv", "strata", "item\na\n"), says("no column beside"));
}
