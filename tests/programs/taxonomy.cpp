// --taxonomy and --none.

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string tree_links =
    "label,parent\nred oak,Quercus\nholm oak,Quercus\ncork oak,Quercus\nbeech,Fagus\nQuercus,Fagaceae\nFagus,Fagaceae\n"
    "elm,Ulmaceae\nzelkova,Ulmaceae\nginkgo,\n";

std::string votes_of_eight(const std::string& item, const std::string& label) {
    std::string rows;
    for (char annotator = 'a'; annotator < 'i'; ++annotator) {
        rows.append(item).append({',', annotator, ','}).append(label).append("\n");
    }
    return rows;
}

const std::string coarse_votes = votes_header + votes_of_eight("1", "Quercus") + votes_of_eight("2", "elm") +
                                 votes_of_eight("3", "Quercus|beech") + "4,a,ginkgo\n4,b,zelkova\n4,c,Quercus|elm\n";

TEST_CASE("aggregate appends the deepest taxon, and the label stays a class") {
    const Run run = run_ok("aggregate --threshold 0.95", {{"votes", coarse_votes}, {"taxonomy", tree_links}});
    CHECK(
        run.out.starts_with("item,label,probability,status,votes_for,votes_total,runner_up,runner_up_probability,taxon,"
                            "taxon_probability\n"));
    CHECK(run.item("1").at("taxon") == "Quercus");
    CHECK(run.item("1").at("label").ends_with("oak"));
    CHECK(run.item("1").at("votes_total") == "8");
    CHECK(run.item("2").at("taxon") == "elm");
    CHECK(run.item("3").at("taxon") == "Fagaceae");
    CHECK((run.item("4").at("taxon") + run.item("4").at("taxon_probability")).empty());
    CHECK_THAT(run.err, says("7 classes under 4 groups"));
    CHECK_THAT(run.err, says("left out 1 vote for several groups"));

    const std::string paths =
        "Family;Genus;Species\nFagaceae;Quercus;red oak\nFagaceae;Quercus;holm oak\nFagaceae;Quercus;cork oak\n"
        "Fagaceae;Fagus;beech\nUlmaceae;NA;elm\nUlmaceae;zelkova;zelkova\n;;ginkgo\n";
    CHECK(run_ok("aggregate --threshold 0.95", {{"votes", coarse_votes}, {"taxonomy", paths}}).out == run.out);
    CHECK(run_ok("aggregate --threshold 0.95", {{"votes", reversed(coarse_votes)}, {"taxonomy", reversed(tree_links)}})
              .out == run.out);
    CHECK(run_ok("aggregate --threshold 0.95 --columns taxon=art,parent=ovan",
                 {{"votes", coarse_votes}, {"taxonomy", replaced(tree_links, "label,parent", "art,ovan")}})
              .out == run.out);
}

TEST_CASE("a rank that one row leaves empty is filled in from another, and doubtful input is pointed out") {
    const std::string paths = "species,genus,subfamily,family,colour\na,A,,X,red\nb,A,S,X,red\n";
    const Run run = run_ok("aggregate --allow look-alikes",
                           {{"votes", votes_header + votes_of_eight("1", "S") + "2,a,x\n"}, {"taxonomy", paths}});
    CHECK_THAT(run.err, says("3 classes under 3 groups"));
    CHECK_THAT(run.err, says(R"("species" under "genus" under "subfamily" under "family", and no other column)"));
    CHECK_THAT(run.err, says(R"(the label "x" and the group "X" differ only in case)"));
    CHECK_THAT(run_ok("aggregate", {{"votes", votes_header}, {"taxonomy", paths + "c,A,,Y,red\n"}}).err,
               says(R"x(2 taxa share a name)x"));
    CHECK_THAT(run_ok("aggregate", {{"votes", coarse_votes}, {"taxonomy", "label,parent\n"}}).err,
               says("not in the taxonomy"));
}

TEST_CASE("groups appear in known labels, reports, explanations and scores") {
    const Folder folder;
    const Run run = run_in(folder, "aggregate --threshold 0.95 --annotators people.csv --explain why.csv",
                           {{"votes", coarse_votes},
                            {"taxonomy", tree_links},
                            {"known", "item,label\n4,Ulmaceae\n"},
                            {"truth", "item,label\n1,red oak\n2,elm\n3,Fagus\n4,zelkova\n"}});
    REQUIRE(run.code == 0);
    CHECK(run.item("4").at("label") == "zelkova");
    CHECK(row_of(parse_csv(folder.read("people.csv")), "d", "annotator").at("group_votes") == "2");
    CHECK(row_of(parse_csv(folder.read("why.csv")), "Quercus", "vote").at("item") == "1");
    CHECK_THAT(run.err, says("named 1.0000, right 1.0000"));
    CHECK_THAT(run.err, says("the label of 1 item is a group"));
}

TEST_CASE("a bad taxonomy, or a group where a class must stand, is refused by name") {
    const auto with = [](const std::string& tree, Files files = {}) {
        files.insert({{"votes", coarse_votes}, {"taxonomy", tree}});
        return refusal("aggregate", files);
    };
    CHECK_THAT(with(tree_links + "beech,Quercus\n"),
               says(R"("beech" has the parent "Quercus" here and "Fagus" on line 5)"));
    CHECK_THAT(with(tree_links + "Fagaceae,Quercus\n"), says(R"("Fagaceae" cannot go under "Quercus")"));
    CHECK_THAT(with(tree_links + "ivy,ivy\n"), says("cycle"));
    CHECK_THAT(with("species,genus,family\na,Quercus,X\nb,Quercus,Y\n"),
               says(R"x("Quercus (X)" on line 2 or "Quercus (Y)" on line 3)x"));
    CHECK_THAT(with("label,colour\na,red\n"), says("no column for the parent"));
    CHECK_THAT(with(tree_links, {{"priors", priors_header + "1,Fagus,0.5\n"}}), says(R"("Fagus" is a group)"));
    CHECK_THAT(with(tree_links, {{"quiz-answers", quiz_header + "a,elm,elm,elm|Fagus\n"}}),
               says(R"("Fagus" is a group)"));
    std::string chain = "label,parent\n";
    for (int link = 0; link < 300; ++link) {
        chain += std::to_string(link) + "," + std::to_string(link + 1) + "\n";
    }
    CHECK_THAT(with(chain), says("deeper than the limit of 200"));
}

TEST_CASE("a label outside the list wins") {
    const Files files{{"votes", coarse_votes + votes_of_eight("5", "a cat")},
                      {"taxonomy", tree_links},
                      {"priors", priors_header + "5,elm,0.9\n5,zelkova,0.1\n"}};
    const Run found = run_ok("aggregate --threshold 0.95", files);
    CHECK(found.item("5").at("taxon") == "a cat");
    CHECK_THAT(found.err, says("outside the list"));
    CHECK(run_ok("aggregate --threshold 0.95 --none 'a cat'", files).out == found.out);
    CHECK_THAT(refusal("aggregate --none Fagus", files), says("is a group"));
}

TEST_CASE("quiz, assign and plant_game use the tree") {
    Files files{{"taxonomy", tree_links}, {"priors", priors_header + "1,red oak,1\n"}};
    for (const Row& quiz : run_ok("quiz --size 3", files).rows()) {
        CHECK(replaced(replaced(replaced(quiz.at("choices"), "red oak", ""), "holm oak", ""), "cork oak", "") == "||");
    }
    files["quiz-answers"] = quiz_header + "ann,holm oak,holm oak,\nbo,elm,elm,\n";
    const Table pairs = run_ok("assign --min-success 0.05", files).rows();
    REQUIRE(pairs.size() == 1);
    CHECK(pairs[0].at("annotator") == "ann");
    CHECK_THAT(run_ok("plant_game --items 40 --annotators 10", {{"taxonomy", tree_links}}).err, says("got a taxon"));
    CHECK_THAT(refusal("plant_game --settle-rank 1", {}), says("needs --taxonomy"));
}

}  // namespace
}  // namespace testing
