// Taxonomies in the forms that biologists have. Each gives the result of the plain tree that it stands for.

#include "programs/program.hpp"
#include "support/text/cells.hpp"
#include "support/text/messages.hpp"

namespace testing {
namespace {

/// Each entry is one item's labels, with commas between them.
std::string votes_for(const std::vector<std::string>& items) {
    std::string rows = votes_header;
    for (std::size_t item = 0; item < items.size(); ++item) {
        for (char annotator = 'a'; const std::string& label : support::split(items[item], ",")) {
            rows += support::join(item, ",", std::string(1, annotator++), ",", label, "\n");
        }
    }
    return rows;
}

Run with_tree(const std::string& votes, const std::string& tree, const std::string& options = "", Files more = {}) {
    more.insert({{"votes", votes}, {"taxonomy", tree}});
    return run_ok("aggregate --threshold 0.9 " + options, more);
}

const std::string frog_votes = votes_for({"Rana arvalis,Rana arvalis,Rana", "Rana,Rana,Rana,Rana",
                                          "Rana dalmatina,Rana dalmatina", "Bufo bufo,Bufo bufo,Anura"});
const std::string frog_tree =
    "label,parent\nRana arvalis,Rana\nRana dalmatina,Rana\nBufo bufo,Bufo\nRana,Anura\nBufo,Anura\n";

// GBIF's backbone has tabs, no quoting, and authors in its names.
const std::string backbone = replaced(
    "taxonID;parentNameUsageID;acceptedNameUsageID;scientificName;taxonRank;taxonomicStatus\n"
    "1;;;Anura;order;accepted\n2;1;;Rana Linnaeus, 1758;genus;accepted\n3;1;;Bufo Garsault, 1764;genus;accepted\n"
    "4;2;;Rana arvalis Nilsson, 1842;species;accepted\n5;2;;Rana dalmatina Fitzinger, 1838;species;accepted\n"
    "6;3;;Bufo bufo (Linnaeus, 1758);species;accepted\n7;2;5;Rana agilis Thomas, 1855;species;synonym\n"
    "8;4;;Rana arvalis wolterstorffi Fejérváry, 1919;subspecies;accepted\n9;2;;\"Rana\" sp. nov.;species;doubtful\n"
    "10;2;;Rana latastei Boulenger, 1879;species;accepted\n11;1;;Hyla Laurenti, 1768;genus;accepted\n",
    ";", "\t");

TEST_CASE("a tree is read by what its columns mean") {
    const std::string wanted = with_tree(frog_votes, frog_tree).out;
    CHECK(row_of(parse_csv(wanted), "1").at("taxon") == "Rana");
    const Files trees{
        {"Darwin Core", backbone},
        {"iNaturalist",
         "taxon_id,ancestry,rank_level,rank,name,active\n1,,40,order,Anura,true\n2,1,20,genus,Rana,true\n3,1,20,genus,"
         "Bufo,true\n"
         "4,1/2,10,species,Rana arvalis,true\n5,1/2,10,species,Rana dalmatina,true\n6,1/3,10,species,Bufo "
         "bufo,true\n7,,10,species,Bufo bufo,false\n"},
        {"Catalogue of Life",
         "col:ID,col:parentID,col:status,col:scientificName,col:rank\nA,,accepted,Anura,order\nR,A,accepted,Rana,"
         "genus\nB,A,accepted,Bufo,genus\n"
         "R1,R,accepted,Rana arvalis,species\nR2,R,accepted,Rana dalmatina,species\nB1,B,accepted,Bufo "
         "bufo,species\nS,B1,synonym,Rana bufo,species\n"},
        {"ranks without ids",
         "scientificName,taxonRank,order,genus\nAnura,order,Anura,\nRana,genus,Anura,Rana\nRana "
         "arvalis,species,Anura,Rana\n"
         "Rana dalmatina,species,Anura,Rana\nBufo bufo,species,Anura,Bufo\nHyla arborea,species,Anura,Hyla\n"},
        {"eBird",
         "TAXON_ORDER,CATEGORY,SPECIES_CODE,PRIMARY_COM_NAME,SCI_NAME,ORDER1,SPECIES_GROUP,REPORT_AS\n1,species,a,Moor "
         "Frog,Rana arvalis,Anura,Frogs,\n"
         "2,species,b,Agile Frog,Rana dalmatina,Anura,,\n3,species,c,Toad,Bufo bufo,Anura,,\n4,spuh,d,brown frog "
         "sp.,Rana sp.,Anura,,\n"},
        {"an empty rank",
         "species,genus,family,order\nRana arvalis,Rana,Incertae sedis,Anura\nRana dalmatina,Rana,,Anura\nBufo "
         "bufo,Bufo,Anura incertae sedis,Anura\n"},
    };
    for (const auto& [name, tree] : trees) {
        INFO(name);
        CHECK(with_tree(frog_votes, tree).out == wanted);
        CHECK(with_tree(frog_votes, reversed(tree)).out == wanted);
    }
    CHECK(with_tree(replaced(frog_votes, ",Rana\n", ",Rana sp.\n"), trees.at("eBird")).out == wanted);
    CHECK(with_tree(replaced(frog_votes, "a,Bufo bufo", "a,Rana bufo"), trees.at("Catalogue of Life")).out == wanted);
    CHECK(with_tree(votes_for({"4,4,2", "2,2,2,2", "5,5", "6,6,1"}), trees.at("iNaturalist")).item("1").at("taxon") ==
          "2");
}

TEST_CASE("a synonym, an author or a subspecies counts for the species, in votes, scores and the truth") {
    const Files clean{
        {"priors", priors_header + "0,Rana arvalis,0.8125\n0,Rana dalmatina,0.0625\n2,Rana dalmatina,0.5\n"}};
    const Files mixed{
        {"priors", priors_header +
                       "0,Rana arvalis wolterstorffi,0.25\n0,Rana arvalis,0.5\n0,Rana sp.,0.125\n2,Rana agilis,0.5\n"},
        {"truth", "item,label\n2,Rana agilis\n"}};
    const std::string votes = replaced(replaced(frog_votes, "a,Rana dalmatina", "a,Rana agilis"), "b,Bufo bufo",
                                       "b,\"Bufo bufo (L., 1758)\"");
    const Run run = with_tree(votes, backbone, "", mixed);
    CHECK(run.out == with_tree(frog_votes, frog_tree, "", clean).out);
    CHECK_THAT(run.err, says("3 classes") && !says("count as wrong"));
    CHECK(run_ok("aggregate", {{"votes", votes_for({"Bufo bufo,Bufo bufo L.", "Rana arvalis"})}})
              .item("0")
              .at("votes_for") == "2");
    CHECK_THAT(refusal("aggregate", {{"votes", votes_for({"Bufo bufo,Bufo bufo Linnaeus"})}}), says("--rename"));
}

TEST_CASE("the classes are at one rank") {
    const std::string tree = frog_tree + "Bufo bufo spinosus,Bufo bufo\n";
    CHECK(with_tree(frog_votes, tree).out == with_tree(frog_votes, frog_tree).out);
    CHECK(with_tree(frog_votes, backbone, "--rank genus").item("0").at("votes_for") == "3");
    const Row leaf = with_tree(frog_votes, tree, "--rank leaves").item("3");
    CHECK(leaf.at("label") == "Bufo bufo spinosus");
    CHECK(leaf.at("status") == "open");
    CHECK(leaf.at("taxon") == "Bufo bufo");
    CHECK_THAT(refusal("aggregate --rank tribe", {{"votes", frog_votes}, {"taxonomy", backbone}}),
               says("--rank is \"tribe\""));
    // These only have the form of a subspecies.
    CHECK_THAT(with_tree(votes_for({"Brown bear cub"}),
                         "label,parent\nBrown bear cub,Brown bear\nBrown bear adult,Brown bear\n")
                   .err,
               says("2 classes"));
}

TEST_CASE("common names that have the form of scientific ones stay whole") {
    for (const std::string parent : {"Anatidae", "American"}) {
        const std::string tree =
            support::join("id,label,parent,rank\n1,American black duck,", parent, ",1\n2,American black scoter,",
                          parent, ",2\n3,Mute swan,", parent, ",3\n");
        const Run run = with_tree(votes_for({"American black duck"}), tree);
        CHECK(run.item("0").at("label") == "American black duck");
        CHECK_THAT(run.err, says("3 classes"));
    }
    CHECK_THAT(
        run_ok("aggregate", {{"votes", votes_for({"Wild boar,Wild boar Juv.", "Red deer Male,Red deer Female"})}}).err,
        says("4 classes"));
}

TEST_CASE("a synonym counts for an accepted name that has no row, and authors may have a column") {
    const std::string votes = votes_for({"Rana agilis,Rana dalmatina", "Bufo bufo,Rana"});
    for (const std::string tree :
         {"scientificName,acceptedScientificName,genus\nRana agilis,Rana dalmatina,Rana\nBufo bufo,Bufo bufo,Bufo\n",
          "taxonKey,scientificName,acceptedTaxonKey,taxonomicStatus,genus,species\n1,Rana agilis,7,SYNONYM,Rana,Rana "
          "dalmatina\n2,Bufo bufo,2,ACCEPTED,Bufo,Bufo bufo\n"}) {
        INFO(tree);
        const Run run = with_tree(votes, tree);
        CHECK(run.item("0").at("label") == "Rana dalmatina");
        CHECK(run.item("0").at("votes_for") == "2");
        CHECK_THAT(run.err, says("2 classes under 2 groups"));
    }
    const std::string authors =
        "taxonID,scientificName,scientificNameAuthorship,acceptedNameUsageID,genus\n1,Rana "
        "arvalis,Nilsson,,Rana\n2,Rana dalmatina,Fitz.,,Rana\n3,Rana arvalis,Auct.,2,Rana\n";
    CHECK(with_tree(votes_for({"Rana arvalis Auct.,Rana dalmatina", "Rana arvalis"}), authors)
              .item("0")
              .at("votes_for") == "2");
}

TEST_CASE("names that are no taxon's own never compete with a species") {
    const std::string clements =
        "category,scientific name,order,family\nspecies,Anas crecca,Anseriformes,Anatidae\nspecies,Anas "
        "acuta,Anseriformes,Anatidae\n"
        "group (polytypic),Anas crecca crecca/nimia,Anseriformes,Anatidae\ngroup (polytypic),Anas crecca [crecca "
        "Group],Anseriformes,Anatidae\n"
        "group (monotypic),Anas crecca carolinensis,Anseriformes,Anatidae\nspuh,Aves sp.,,\n";
    const Run run = with_tree(votes_for({"Anas crecca,Anas crecca carolinensis,Anas crecca crecca/nimia,Anas crecca "
                                         "[crecca Group],Anas cf. crecca,Anas crecca agg.",
                                         "Anas acuta,Anas spec.,Anas crecca/acuta"}),
                              clements);
    CHECK(run.item("0").at("votes_for") == "6");
    CHECK_THAT(run.err, says("2 classes"));
    CHECK_THAT(refusal("aggregate", {{"votes", votes_for({"Anas acuta,Aves sp."})}, {"taxonomy", clements}}),
               says("--no-vote \"Aves sp.\""));
    CHECK_THAT(refusal("aggregate", {{"votes", votes_for({"Anas acuta,Anas sp."})}}), says("--taxonomy"));
}

TEST_CASE("Label Studio's paths join a tree, or make one") {
    const auto task = [](int id, const std::string& path) {
        return support::join(R"({"id":)", id,
                             R"(,"data":{},"annotations":[{"id":1,"completed_by":1,"result":[{"value":{"taxonomy":[[)",
                             path, "]]}}]}]}\n");
    };
    const std::string votes = task(1, R"("Salix","alba")") + task(2, R"("Populus","alba")") + task(3, R"("Salix")");
    CHECK_THAT(with_tree(votes, "genus,species\nSalix,alba\nPopulus,alba\n").err,
               says("2 classes under 2 groups") && !says("warning"));
    CHECK(run_ok("aggregate", {{"votes", votes}}).item("3").at("label") == "Salix > alba");
}

TEST_CASE("of a long list, only what the other files name takes part") {
    std::string tree = frog_tree;
    for (int extra = 0; extra < 300; ++extra) {
        tree += support::join("frog ", extra, ",Rana\n");
    }
    CHECK(with_tree(frog_votes, tree).out == with_tree(frog_votes, frog_tree).out);
    CHECK_THAT(with_tree(frog_votes, backbone, "", {{"classes", "label\nRana latastei\n"}}).err,
               says("4 classes under 3 groups"));
    CHECK(with_tree(votes_for({"Hyla,Hyla", "Bufo bufo"}), backbone).item("0").at("label") == "Hyla");
    // The only toad that takes part is not validated by votes for its genus.
    const Row toad = with_tree(frog_votes + "9,a,Bufo\n9,b,Bufo\n9,c,Bufo\n9,d,Bufo\n", backbone).item("9");
    CHECK(toad.at("status") + toad.at("taxon") == "openBufo");
}

TEST_CASE("homonyms are told apart by their paths") {
    const std::string tree =
        "species,genus,family\nOenanthe crocata,Oenanthe,Apiaceae\nOenanthe lugens,Oenanthe,Muscicapidae\n";
    const std::string votes = votes_for({"Oenanthe crocata", "Oenanthe lugens"});
    CHECK_THAT(refusal("aggregate", {{"votes", votes + "2,a,Oenanthe\n"}, {"taxonomy", tree}}),
               says("\"Oenanthe (Apiaceae)\" on line 2") && says("--rename"));
    CHECK(with_tree(votes + "2,a,Oenanthe\n", tree, "--rename 'Oenanthe=Oenanthe (Muscicapidae)'")
              .item("2")
              .at("label") == "Oenanthe lugens");
    CHECK(with_tree(votes_for({"Oenanthe crocata", "Oenanthe"}), tree).item("1").at("label") == "Oenanthe crocata");
}

TEST_CASE("a species that the taxonomy lacks goes under its genus") {
    const Run run = with_tree(frog_votes + "9,a,Rana iberica\n9,b,Rana\n9,c,Rana\n", frog_tree);
    CHECK(run.item("9").at("label") == "Rana iberica");
    CHECK_THAT(run.err, says("not in the taxonomy") && says("Rana iberica"));
}

TEST_CASE("iNaturalist's disagreement counts against the species, and for its genus") {
    const auto with = [](const std::string& disagreement, const std::string& tree) {
        std::string rows = "observation_id,taxon_id,user_id,current,previous_observation_taxon_id,disagreement\n";
        for (int user = 0; user < 7; ++user) {
            rows += support::join("1,", user < 3 ? "31," : "3,", user, ",t,31,", user < 3 ? "" : disagreement,
                                  "\n2,41,", user, ",t,,\n3,42,", user, ",t,,\n");
        }
        return with_tree(rows, "label,parent\n31,3\n41,4\n42,4\n" + tree).item("1");
    };
    CHECK(with("false", "32,3\n").at("taxon") == "31");
    CHECK(with("true", "32,3\n").at("taxon") == "3");
    CHECK(with("true", "32,3\n").at("status") == "open");
    CHECK(with("true", "").at("status") == "open");
}

}  // namespace
}  // namespace testing
