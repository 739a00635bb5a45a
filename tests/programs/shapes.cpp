// Surveys, files by annotator, JSON of other shapes and compressed files give the plain file's result.

#include <cstdlib>

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string two_pictures = votes_header + "p1,ann,newt\np1,bo,newt\np2,ann,toad\np2,bo,frog\n";

std::string labels_of(const std::string& votes, const std::string& options = "", Files more = {}) {
    more["votes"] = votes;
    return run_ok("aggregate " + options, more).out;
}

TEST_CASE("a survey has a row per person") {
    const std::vector<std::string> surveys{
        "Timestamp,p1,p2\n1 May,newt,toad\n2 May,newt,frog\n",
        "Respondent ID,Collector ID,p1,p2\n,,Response,Response\n1,9,newt,toad\n2,9,newt,frog\n",
        "Id,Start time,Completion time,Email,Name,p1,p2\n1,a,b,anonymous,,newt,toad\n2,c,d,anonymous,,newt,frog\n",
        "StartDate,Status,ResponseId,p1,p2\nStart Date,Response Type,Response ID,Which?,Which?\n"
        R"("{""ImportId"":""startDate""}",x,x,x,x)"
        "\na,IP Address,R_1,newt,toad\nb,IP Address,R_2,newt,frog\n"};
    for (const std::string& survey : surveys) {
        INFO(survey);
        CHECK_THAT(refusal("aggregate", {{"votes", survey}}), says("--layout people"));
        CHECK_THAT(refusal("aggregate --layout wide", {{"votes", survey}}), says("--layout people"));
        CHECK(labels_of(survey, "--layout people") == labels_of(two_pictures));
    }
    CHECK(labels_of("rater,p1,p2\nann,newt,toad\nbo,newt,frog\n", "--layout people") == labels_of(two_pictures));
    CHECK_THAT(refusal("aggregate --layout people", {{"votes", "who,p1\na,x\nb,x\nc,x\nd,y\n"}}),
               says("annotator=NAME"));
}

TEST_CASE("each file may be one annotator") {
    const Folder folder;
    folder.write("ann.csv", "image,label\np1,newt\np2,toad\n");
    folder.write("bo.jsonl", R"({"id":7,"filename":"p1","label":["newt"]} {"id":8,"filename":"p2","label":["frog"]})");
    CHECK_THAT(run_in(folder, "aggregate --votes ann.csv bo.jsonl").err, says("--layout files"));
    CHECK(run_in(folder, "aggregate --votes ann.csv bo.jsonl --layout files --annotators who.csv").out ==
          labels_of(two_pictures));
    CHECK_THAT(folder.read("who.csv"), says("\nann,") && says("\nbo,"));
}

TEST_CASE("a data frame is read in each form that pandas writes as JSON") {
    const std::vector<std::string> forms{
        R"({"item":{"0":"p1","1":"p1","2":"p2","3":"p2"},"annotator":{"0":"ann","1":"bo","2":"ann","3":"bo"},"label":{"0":"newt","1":"newt","2":"toad","3":"frog"}})",
        R"({"task":["p1","p1","p2","p2"],"worker":["ann","bo","ann","bo"],"label":["newt","newt","toad","frog"]})",
        R"({"0":{"item":"p1","ann":"newt","bo":"newt"},"1":{"item":"p2","ann":"toad","bo":"frog"}})",
        R"({"columns":["ann","bo"],"index":["p1","p2"],"data":[["newt","newt"],["toad","frog"]]})",
        R"({"schema":{},"data":[{"item":"p1","ann":"newt","bo":"newt"},{"item":"p2","ann":"toad","bo":"frog"}]})"};
    for (const std::string& json : forms) {
        INFO(json);
        CHECK(labels_of(json) == labels_of(two_pictures));
    }
    const std::string unusual =
        replaced(replaced(replaced(forms[0], "item", "pic"), "annotator", "who"), "label", "said");
    CHECK_THAT(refusal("aggregate", {{"votes", unusual}}), says("--columns"));
    CHECK(labels_of(unusual, "--columns pic,who,said") == labels_of(two_pictures));
    CHECK_THAT(refusal("aggregate", {{"votes", R"({"ann":{"0":"newt","1":"toad"},"bo":{"0":"newt","1":"frog"}})"}}),
               says("--layout people"));
    CHECK_THAT(refusal("aggregate", {{"priors", R"({"newt":{"p1":0.5,"p2":0.25},"toad":{"p1":0.5,"p2":0.75}})"}}),
               says("orient="));
    const std::string by_person = R"({"ann":{"1.jpg":"newt","2.jpg":"toad"}})";
    CHECK_THAT(refusal("aggregate", {{"votes", by_person}}), says("--layout people"));
    CHECK(labels_of(by_person, "--layout people") == labels_of(votes_header + "1.jpg,ann,newt\n2.jpg,ann,toad\n"));
}

TEST_CASE("an object of many items is read whole") {
    std::string json = "{";
    for (int item = 0; item < 2500; ++item) {
        json += (item > 0 ? ",\"" : "\"") + std::to_string(item) + R"(":{"7":1,"8":[1,2]})";
    }
    CHECK_THAT(run_ok("aggregate --method majority", {{"votes", json + "}"}}).err,
               says("2500 items") && says("5000 votes"));
}

TEST_CASE("the outputs of SpeciesNet, MegaDetector and BirdNET are a classifier's scores") {
    const std::string votes = votes_header + "p1,ann,Lynx lynx\np2,ann,Lutra lutra\n";
    const std::string wanted =
        labels_of(votes, "", {{"priors", priors_header + "p1,Lynx lynx,0.5\np1,Lutra lutra,0.25\n"}});
    // The lynx shares the score of its family with the cats that the file lacks.
    const std::string speciesnet =
        R"({"predictions":[{"filepath":"p1","classifications":{"classes":["1;mammalia;carnivora;felidae;lynx;lynx;eurasian lynx",
        "2;mammalia;carnivora;mustelidae;lutra;lutra;otter","3;mammalia;carnivora;felidae;;;cat family"],"scores":[0.375,0.25,0.25]}},{"filepath":"p2","failures":["CLASSIFIER"]}]})";
    const std::string birdnet =
        "Start (s),End (s),Scientific name,Common name,Confidence,File\n0,3,Lynx lynx,Lynx,0.125,p1\n"
        "3,6,Lynx lynx,Lynx,0.5,p1\n3,6,Lutra lutra,Otter,0.25,p1\n";
    const std::string raven =
        "Selection\tBegin Time (s)\tCommon Name\tSpecies Code\tConfidence\tBegin Path\n"
        "1\t0\tLynx lynx\tl\t0.5\tp1\n2\t3\tLutra lutra\to\t0.25\tp1\n";
    const std::vector<std::string> forms{
        speciesnet,
        R"({"classification_categories":{"0":"Lynx lynx","1":"Lutra lutra"},"images":[{"file":"p1","detections":[{"conf":0.1,"classifications":[["1",0.9]]},
        {"conf":0.8,"classifications":[["0",0.5],["1",0.25]]}]},{"file":"p2","detections":[]}]})",
        R"({"p1":{"Lynx lynx":0.5,"Lutra lutra":0.25}})", birdnet, raven};
    for (const std::string& priors : forms) {
        INFO(priors);
        CHECK(labels_of(votes, "", {{"priors", priors}}) == wanted);
    }
    const std::string common = replaced(replaced(votes, "Lynx lynx", "eurasian lynx"), "Lutra lutra", "otter");
    CHECK_THAT(run_ok("aggregate", {{"votes", common}, {"priors", speciesnet}}).err,
               says("2 classes") && says("common_name"));
}

TEST_CASE("compressed files are read, and other binary ones are refused by name") {
    const Folder folder;
    folder.write("v.csv", two_pictures);
    // NOLINTNEXTLINE(concurrency-mt-unsafe, bugprone-command-processor): the tests have one thread, and need the shell.
    REQUIRE(std::system(("cd '" + folder.path() +
                         "' && gzip -k v.csv && cp v.csv w.csv && cmake -E tar cf v.zip --format=zip v.csv && "
                         "cmake -E tar czf v.tar.gz v.csv && cmake -E tar cf two.zip --format=zip v.csv w.csv")
                            .c_str()) == 0);
    for (const std::string file : {"v.csv.gz", "- <v.csv.gz", "v.zip", "v.tar.gz"}) {
        CHECK(run_in(folder, "aggregate --votes " + file).out == labels_of(two_pictures));
    }
    CHECK_THAT(run_in(folder, "aggregate --votes two.zip").err, says("several files"));
    CHECK_THAT(refusal("aggregate", {{"votes", folder.read("v.csv.gz").substr(0, 40)}}), says("cannot read"));
    CHECK_THAT(refusal("aggregate", {{"votes", "ARROW1"}}), says("Feather"));
}

TEST_CASE("a run that is killed while it writes leaves no file") {
    const Folder folder;
    std::string votes = votes_header;
    for (int item = 0; item < 20'000; ++item) {
        votes += std::to_string(item) + ",ann,newt\n";
    }
    // The file is drafted first, and the signal comes when standard output's pipe closes.
    const Run run = run_in(folder, "aggregate --method majority --votes " + folder.write("v.csv", votes) +
                                       " --annotators who.csv 2>/dev/null | head -c 4");
    CHECK(run.out == "item");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 3);
}

}  // namespace
}  // namespace testing
