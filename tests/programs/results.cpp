// --report and --probabilities, and the files that a program can do without.

#include <set>

#include "programs/program.hpp"

namespace testing {
namespace {

std::string report_of(const Files& files, const std::string& options = "") {
    return run_ok("aggregate --output labels.csv --report - " + options, files).out;
}

TEST_CASE("the report's figures are those of the run") {
    const Folder folder;
    const Run run = run_in(folder, "aggregate --threshold 0.9 --report r.html", sample({"votes", "priors", "known"}));
    const auto validated = std::ranges::count(run.rows(), "validated", [](const Row& row) { return row.at("status"); });
    const std::string page = folder.read("r.html");
    CHECK_THAT(page, says("<strong>" + std::to_string(validated) + " of 500 labels") && says("100 are known"));
    CHECK_THAT(page, says("Measured on 100 known labels, each while it was hidden") && says("<svg"));
    CHECK_THAT(page, !says("<script") && !says("src=") && !says("href=") && !says("nan"));
    CHECK_THAT(report_of(sample({"votes"})), says("It was not measured") && !says("<svg"));
    CHECK_THAT(report_of(sample({"votes", "truth"})), says("Measured on 400 true labels from --truth"));
}

TEST_CASE("the report names the worst pair, annotator and item first, as text") {
    std::string votes = votes_header + "<i>,ann,a&b\n<i>,bo,elm\n<i>,cy,ash\n<i>,di,yew\n";
    for (int item = 0; item < 40; ++item) {
        votes +=
            replaced(item % 2 == 0 ? "#,ann,a&b\n#,bo,a&b\n#,cy,a&b\n#,<di>,elm\n" : "#,ann,ash\n#,bo,ash\n#,cy,ash\n",
                     "#", std::to_string(item));
    }
    const std::string page = report_of({{"votes", votes + "0,Ann,a&b\n"}}, "--method majority");
    CHECK_THAT(page, says("Votes for the label</th></tr>\n<tr><td>&lt;i&gt;</td>"));
    CHECK_THAT(page, says("Share</th></tr>\n<tr><td>a&amp;b</td><td>elm</td><td>21</td>"));
    CHECK_THAT(page, says("<td>&lt;di&gt;</td><td>says elm for a&amp;b</td><td>20</td>"));
    CHECK_THAT(page,
               says("<li>the annotators &quot;Ann&quot; and &quot;ann&quot; differ") && !says("<i>") && !says("<di>"));
}

TEST_CASE("the report stays short at 12,000 classes, and is whole without any") {
    std::string votes = votes_header + std::string(100'000, 'x') + ",0,0\n";
    for (int item = 0; item < 12'000; ++item) {
        for (int vote = 0; vote < 2; ++vote) {
            votes += std::to_string(item) + ',' + std::to_string((item + vote) % 500) + ',' +
                     std::to_string((item + vote) % 12'000) + '\n';
        }
    }
    CHECK(report_of({{"votes", votes}}, "--method majority").size() < 25'000);
    for (const std::string rows : {"", "a,ann,\n", "a,ann,oak\n"}) {
        CHECK_THAT(report_of({{"votes", votes_header + rows}}), says("</html>") && !says("nan"));
    }
}

TEST_CASE("the probabilities start with each item's label, and read back as a classifier's") {
    const Folder folder;
    Files files = sample({"votes", "priors", "known"});
    files["votes"] += "unseen,ann,\n";
    const Table labels = run_in(folder, "aggregate --folds 0 --probabilities p.csv", files).rows();
    std::map<std::string, std::vector<Row>> by_item;
    for (const Row& row : parse_csv(folder.read("p.csv"))) {
        by_item[row.at("item")].push_back(row);
    }
    CHECK(by_item.size() == 500);
    for (const auto& [item, rows] : by_item) {
        const Row label = row_of(labels, item);
        CHECK((rows[0].at("label") == label.at("label") && rows[0].at("probability") == label.at("probability")));
        double sum = 0;
        for (const Row& row : rows) {
            CHECK((std::stod(row.at("probability")) >= 0.001 &&
                   std::stod(row.at("probability")) <= std::stod(label.at("probability"))));
            sum += std::stod(row.at("probability"));
        }
        CHECK((sum > 0.98 && sum < 1.0001));
    }
    CHECK_THAT(run_in(folder, "aggregate --priors p.csv").err, says("read 500 items, 12 classes, 0 annotators"));
}

TEST_CASE("aggregate runs on priors alone, and quiz on votes alone") {
    const Run run = run_ok("aggregate", {{"priors", priors_header + "a,oak,0.7\na,elm,0.2\n"}});
    CHECK(run.item("a").at("label") == "oak");
    CHECK_THAT(run.err, says("no vote has checked the classifier"));
    CHECK(run_ok("quiz --size 3", sample({"votes"})).rows().size() == 10);
    CHECK_THAT(refusal("quiz", {}), says("--priors, --features or --votes"));
    CHECK_THAT(refusal("assign", sample({"priors"})), says("--quiz-answers"));
}

TEST_CASE("when assign finds nothing, the --min-success that it names does") {
    for (const Files& files : {sample({"priors", "quiz-answers"}), sample({"votes"}), sample({"votes", "priors"})}) {
        const Run none = run_ok("assign --method greedy", files);
        REQUIRE(none.rows().empty());
        const std::size_t end = none.err.find(" would give out ");
        REQUIRE(end != std::string::npos);
        const std::size_t begin = none.err.rfind("--min-success", end);
        std::set<std::string> items;
        for (const Row& pair : run_ok("assign --method greedy " + none.err.substr(begin, end - begin), files).rows()) {
            items.insert(pair.at("item"));
        }
        CHECK(items.size() > 100);
        CHECK_THAT(none.err, says("would give out " + std::to_string(items.size()) + " items"));
    }
    CHECK_THAT(run_ok("assign", {{"votes", votes_header + "a,ann,oak\na,bo,elm\n"}}).err,
               says("everyone has voted on every open item"));
}

TEST_CASE("a known item's runner-up is what the votes or the classifier favour, or nothing") {
    for (const std::string method : {"majority", "vibcc", "pooled"}) {
        const Run run = run_ok("aggregate --method " + method,
                               {{"votes", votes_header + "a,1,yew\na,2,yew\na,3,elm\nb,1,oak\nc,1,oak\nd,1,ash\n"},
                                {"priors", priors_header + "a,elm,0.9\nb,oak,0.6\nb,elm,0.1\nb,yew,0.2\n"},
                                {"known", "item,label\na,oak\nb,oak\nc,oak\n"}});
        CHECK(run.item("a").at("runner_up") == "yew");
        CHECK(run.item("b").at("runner_up") == "yew");
        CHECK(run.item("c").at("runner_up").empty());
    }
}

}  // namespace
}  // namespace testing
