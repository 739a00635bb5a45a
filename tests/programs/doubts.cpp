// A file that could be read in several ways is refused or warned of, and the option that is advised reads it rightly.

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string three_items = "p1,ann,newt\np1,bo,newt\np2,ann,toad\np3,bo,frog\n";

std::string read_as(const std::string& votes, const std::string& options = "") {
    return run_ok("aggregate --method majority " + options, {{"votes", votes}}).out;
}

TEST_CASE("a file without a header is read on request") {
    const std::string wanted = read_as(votes_header + three_items);
    CHECK_THAT(refusal("aggregate", {{"votes", three_items}}),
               says("seems to have no header") && says("--no-header") && !says("--layout"));
    CHECK(read_as(three_items, "--no-header") == wanted);
    CHECK(read_as(replaced(three_items, ",", " "), "--no-header --separator space") == wanted);
    const std::string turned = "ann\tp1\tnewt\t9\nbo\tp1\tnewt\t9\nann\tp2\ttoad\t9\nbo\tp3\tfrog\t9\n";
    CHECK_THAT(refusal("aggregate --no-header", {{"votes", turned}}), says("--columns item=N,annotator=N,label=N"));
    const std::string positions = "--no-header --columns item=2,annotator=1,label=3";
    CHECK(read_as(turned, positions) == wanted);

    // The positions are the votes' alone, and a file that has a header keeps it.
    const Run mixed = run_ok("aggregate --allow unmatched " + positions,
                             {{"votes", turned}, {"known", "p2,frog\n"}, {"priors", "item,1,2,3\np1,0.5,0.3,0.2\n"}});
    CHECK(mixed.item("p2").at("label") == "frog");
    CHECK_THAT(mixed.err, says("read 3 items, 6 classes"));
}

TEST_CASE("a wide table without a header does not lose its first row") {
    for (const auto& [newt, toad] : {std::pair{"newt", "toad"}, {"0", "1"}}) {
        const auto named = [&, a = newt, b = toad](const std::string& text) {
            return replaced(replaced(text, "N", a), "T", b);
        };
        const std::string matrix = named(",N,\nN,N,T\nT,,T\n");
        CHECK_THAT(refusal("aggregate --layout numbered", {{"votes", matrix}}), says("seems to have no header"));
        CHECK(read_as(matrix, "--no-header --layout numbered") ==
              read_as(votes_header + named("0,1,N\n1,0,N\n1,1,N\n1,2,T\n2,0,T\n2,2,T\n")));
    }
    CHECK(read_as("0,1\n0,1\n1,1\n", "--layout numbered") == read_as(votes_header + "0,0,0\n0,1,1\n1,0,1\n1,1,1\n"));
}

TEST_CASE("an unknown export does not pass for a wide table") {
    const std::string summary =
        "_unit_id,_unit_state,_trusted_judgments,kind,kind:confidence\n1,finalized,3,newt,0.6\n2,finalized,3,toad,1\n3,"
        "golden,9,newt,0.8\n";
    CHECK_THAT(refusal("aggregate", {{"votes", summary}}), says("no known export") && !says("--layout"));
    const std::string log =
        "subject_id,user_name,user_ip,when,said\n1,ann,0f,mon,newt\n2,bo,1e,tue,toad\n3,cy,2d,wed,newt\n";
    CHECK_THAT(refusal("aggregate", {{"votes", log}}), says("--columns label=NAME") && !says("--layout"));
    CHECK(read_as(log, "--columns label=said") == read_as(votes_header + "1,ann,newt\n2,bo,toad\n3,cy,newt\n"));
    const std::string wide = "item,text,ann,bo\n1,one,x,x\n2,two,y,x\n3,three,y,y\n";
    CHECK_THAT(refusal("aggregate", {{"votes", wide}}), says("a value of \"text\";") && says("--columns ignore=NAME"));
    CHECK(read_as(wide, "--columns ignore=text") == read_as("item,ann,bo\n1,x,x\n2,y,x\n3,y,y\n"));
}

TEST_CASE("the value that means no vote can be named") {
    const std::string rules = "item,r1,r2,r3\na,2,-1,-1\nb,-1,0,-1\nc,-1,2,2\n";
    CHECK_THAT(refusal("aggregate", {{"votes", rules}}), says("--no-vote \"-1\"") && says("--allow odd-names"));
    CHECK(run_ok("aggregate --allow odd-names", {{"votes", rules}}).item("a").at("label") == "-1");
    CHECK(run_ok("aggregate", {{"votes", rules}, {"classes", "label\n-1\n"}}).item("a").at("label") == "-1");
    const std::string wanted = read_as(votes_header + "a,r1,2\nb,r2,0\nc,r2,2\nc,r3,2\n");
    CHECK(read_as(rules, "--no-vote -1") == wanted);
    CHECK(read_as(replaced(rules, "-1", "-1.0"), "--no-vote -1.0") == wanted);
    CHECK(read_as(replaced(rules, "-1", "pass"), "--no-vote '?,pass'") == wanted);
    CHECK(read_as(R"({"a":{"r1":2,"r2":-1},"b":{"r2":0},"c":{"r2":2,"r3":2}})", "--no-vote -1") == wanted);
    CHECK_THAT(run_ok("aggregate", {{"votes", "item,r1,r2\na,1,-1\n"}}).err, !says("warning"));
}

TEST_CASE("stray quotes that join rows are found in any column") {
    const auto joined = [](int rows) {
        std::string votes = "item,annotator,label,remark\na,ann,newt,\"5 cm\n";
        for (int row = 2; row < rows; ++row) {
            votes += "b" + std::to_string(row) + ",ann,toad,\n";
        }
        return Files{{"votes", votes + "c,ann,toad,2\"\n"}};
    };
    CHECK_THAT(refusal("aggregate", joined(9)), says("line 2: a stray quote has joined 9 rows"));
    CHECK_THAT(refusal("aggregate", joined(2)), says("votes.csv, line 2: a stray quote") && says("--allow quotes"));
    CHECK(run_ok("aggregate --allow quotes", joined(2)).rows().size() == 1);
}

TEST_CASE("more headers, separators and column names need no guess") {
    const std::string wanted = read_as(votes_header + three_items);
    CHECK(read_as("item,rater,rating\n" + three_items) == wanted);
    CHECK(read_as("sep=:\r\n" + replaced(votes_header + three_items, ",", ":")) == wanted);
    CHECK(read_as("item,who,\"Newt, toad, or frog?\"\n" + three_items,
                  "--columns 'label=Newt, toad, or frog?,annotator=who'") == wanted);
    CHECK_THAT(run_ok("aggregate", {{"votes", votes_header}}).err, says("warning: votes.csv has no votes"));
}

TEST_CASE("several vote files, of any forms, are one") {
    const Folder folder;
    folder.write("1.csv", votes_header + "p1,ann,toad\np1,bo,newt\n");
    folder.write("2.tsv", "item\tann\tbo\np1\tnewt\t\np2\ttoad\t\n");
    folder.write("3.json", R"({"p3": {"bo": "frog"}})");
    const std::string wanted = read_as(votes_header + three_items);
    CHECK(run_in(folder, "aggregate --method majority --votes 1.csv 2.tsv 3.json").out == wanted);
    CHECK(run_in(folder, "aggregate --method majority --votes 3.json --votes 1.csv --votes - <2.tsv").out == wanted);
    CHECK_THAT(run_in(folder, "aggregate --duplicates error --votes 1.csv 2.tsv").err,
               says("2.tsv, line 2") && says("on 1.csv, line 2"));
    folder.write("4.csv", "item,annotator,label,workflow_id\np1,ann,newt,4\n");
    folder.write("5.csv", "item,annotator,label,workflow_id\np1,bo,yes,5\n");
    CHECK_THAT(run_in(folder, "aggregate --votes 4.csv 5.csv").err, says("several workflows"));
}

TEST_CASE("an output cannot replace standard input") {
    const Folder folder;
    folder.write("v.csv", votes_header + three_items);
    for (const std::string options : {"--votes - --output v.csv", "--votes /dev/stdin --report ./v.csv"}) {
        const Run run = run_in(folder, "aggregate " + options + " <v.csv");
        CHECK(run.code == 2);
        CHECK_THAT(run.err, says("would overwrite") && says("standard input"));
    }
    CHECK(folder.read("v.csv") == votes_header + three_items);
}

TEST_CASE("accents are joined in any script, and long runs of them are no trouble") {
    const std::string apart = "\u0627\u0653\u03C9\u0313\u0301e\u0302\u0323";
    const Run run = run_ok("aggregate", {{"votes", votes_header + "a,ann," + apart + "\na,bo,\u0622\u1F64\u1EC7\n"}});
    CHECK(run.item("a").at("votes_for") == "2");
    const std::string marks = replaced(std::string(100'000, 'x'), "x", "\u0301\u0323");
    CHECK(run_ok("aggregate", {{"votes", votes_header + "a,ann,e" + marks + "\n"}}).rows().size() == 1);
}

}  // namespace
}  // namespace testing
