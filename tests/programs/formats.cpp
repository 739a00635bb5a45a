// Files as people have them give the clean file's result.

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string clean_votes =
    votes_header + "a,ann,chêne\na,bo,chêne\na,cy,orme\nb,ann,orme\nb,bo,orme\nc,cy,œillet\n";
const std::string clean_priors = priors_header + "a,chêne,0.625\na,orme,0.25\nb,orme,0.5\nc,œillet,0.75\n";

std::string labels_from(const std::string& votes, const std::string& options = "") {
    return run_ok("aggregate --method majority " + options, {{"votes", votes}}).out;
}

std::string labels_with(const std::string& priors, const std::string& options = "") {
    return run_ok("aggregate " + options, {{"votes", clean_votes}, {"priors", priors}}).out;
}

/// The clean votes under another header. In `row`, the marks <i>, <a> and <l> stand for item, annotator and label.
std::string votes_as(std::string header, const std::string& row) {
    for (const Row& vote : parse_csv(clean_votes)) {
        header += '\n';
        header += replaced(replaced(replaced(row, "<i>", vote.at("item")), "<a>", vote.at("annotator")), "<l>",
                           vote.at("label"));
    }
    return header;
}

std::string as_utf16(const std::string& text, bool big_endian) {
    std::string bytes;
    for (const char c : replaced(replaced(text, "ê", "\xEA"), "œ", "#")) {
        const char low = c == '#' ? '\x53' : c;
        const char high = c == '#' ? '\x01' : '\0';
        bytes += {big_endian ? high : low, big_endian ? low : high};
    }
    return bytes;
}

TEST_CASE("separators, line ends, encodings and layout do not change the labels") {
    const std::string clean = labels_from(clean_votes);
    REQUIRE(row_of(parse_csv(clean), "c").at("label") == "œillet");
    const Files variants{
        {"semicolons", replaced(clean_votes, ",", ";")},
        {"tabs", replaced(clean_votes, ",", "\t")},
        {"spaces after commas", replaced(clean_votes, ",", ", ")},
        {"CRLF", replaced(clean_votes, "\n", "\r\n")},
        {"CR", replaced(clean_votes, "\n", "\r")},
        {"byte order mark", "\xEF\xBB\xBF" + clean_votes},
        {"UTF-16LE", "\xFF\xFE" + as_utf16(clean_votes, false)},
        {"UTF-16BE", "\xFE\xFF" + as_utf16(clean_votes, true)},
        {"UTF-16 without a mark", as_utf16(replaced(clean_votes, ",", "\t"), false)},
        {"Windows-1252", replaced(replaced(clean_votes, "ê", "\xEA"), "œ", "\x9C")},
        {"accents apart", replaced(clean_votes, "bo,chê", "bo,che\xCC\x82")},
        {"title rows", "Export of votes, May\nsep=,\n\n" + clean_votes},
        {"Markdown fence", "```csv\n" + clean_votes + "```\n"},
        {"empty rows", replaced(clean_votes, "\n", "\n\n,,\n")},
        {"case and order", votes_as("LABEL,Annotator, item ", "<l>,<a>,<i>")},
        {"quotes", votes_as(R"("item","annotator","label")", R"("<i>","<a>","<l>")")},
        {"extra columns", votes_as("item,remark,annotator,label", "<i>,\"two\r\nlines, \"\"quoted\"\"\",<a>,<l>")},
        {"pandas index", votes_as(",item,annotator,label", "0,<i>,<a>,<l>")},
        {"joined files", replaced(clean_votes, "b,ann", votes_header + "b,ann")},
    };
    for (const auto& [name, votes] : variants) {
        INFO(name);
        CHECK(labels_from(votes) == clean);
    }
}

TEST_CASE("the exports of other tools are recognised") {
    const std::string clean = labels_from(clean_votes);
    const std::map<std::string, std::string> exports{
        {"task,worker,label", "<i>,<a>,<l>"},
        {"task,performer,label", "<i>,<a>,<l>"},
        {"HITId,HITTypeId,AssignmentId,WorkerId,Input.url,Answer.category.label", "<i>,t,x,<a>,u,<l>"},
        {"INPUT:image\tOUTPUT:result\tGOLDEN:result\tASSIGNMENT:assignment_id\tASSIGNMENT:worker_id",
         "<i>\t<l>\t\tpage\t<a>"},
        {"classification_id,user_name,user_id,workflow_id,task,subject_id,data.choice", "1,<a>,,5,T0,<i>,<l>"},
    };
    for (const auto& [header, row] : exports) {
        INFO(header);
        CHECK(labels_from(votes_as(header, row)) == clean);
    }
    const std::string unusual = votes_as("pic,who,said,label", "<i>,<a>,<l>,x");
    CHECK(labels_from(unusual, "--columns item=pic,annotator=who,label=said") == clean);
    CHECK(labels_from(unusual, "--columns pic,who,said") == clean);
    CHECK(labels_from(replaced(clean_votes, ",", "|"), "--separator '|'") == clean);
}

TEST_CASE("rejected assignments are left out and counted") {
    for (const std::string header :
         {"HITId,WorkerId,Answer.x,AssignmentStatus", "INPUT:a,ASSIGNMENT:worker_id,OUTPUT:b,ASSIGNMENT:status",
          "item,annotator,label,status"}) {
        const std::string votes =
            votes_as(header, "<i>,<a>,<l>,Approved") + "\nc,ann,spam,Rejected\nc,bo,spam,REJECTED";
        const Run run = run_ok("aggregate --method majority", {{"votes", votes}});
        CHECK(run.out == labels_from(clean_votes));
        CHECK_THAT(run.err, says("left out 2 rejected rows"));
    }
}

TEST_CASE("answers to several questions are not mixed") {
    const std::string votes = votes_as("subject_id,user_name,task,data.choice", "<i>,<a>,T0,<l>") + "\na,ann,T1,yes";
    CHECK_THAT(refusal("aggregate", {{"votes", votes}}), says("line 8") && says("--question"));
    CHECK(labels_from(votes, "--question T0") == labels_from(clean_votes));
}

TEST_CASE("wide tables and JSON give the long table's labels") {
    const std::string clean = labels_from(votes_header + "a,ann,3\na,bo,3\nb,ann,1\nb,cy,2\nc,ann,\n");
    CHECK(parse_csv(clean).size() == 3);
    CHECK(labels_from("item,ann,bo,cy\na,3,3,\nb,1,,2\nc,,,\n") == clean);
    CHECK(labels_from(",item,ann,bo,cy\n0,a,3,3.0,\n1,b,1,NaN,2.0\n2,c,,,\n") == clean);
    CHECK(labels_from(",ann,bo,cy\na,3,3.0,\nb,1,,2.0\nc,,,\n") == clean);
    CHECK(labels_from(R"({"a": {"ann": 3, "bo": "3"}, "b": {"ann": 1, "cy": 2.0, "bo": null}, "c": {}})") == clean);
}

TEST_CASE("probabilities may have decimal commas, be percentages or be wide") {
    const std::string clean = labels_with(clean_priors);
    const std::string percent = priors_header + "a,chêne,62.5%\na,orme,25 %\nb,orme,50%\nc,œillet,75%\n";
    CHECK(labels_with(replaced(replaced(clean_priors, ",", ";"), ".", ",")) == clean);
    CHECK(labels_with(replaced(clean_priors, "0.5", "０．５")) == clean);
    CHECK(labels_with(percent) == clean);
    CHECK(labels_with(replaced(percent, "%", ""), "--percent") == clean);
    CHECK(labels_with("item,chêne,orme,œillet\na,0.625,\"0,25\",0\nb,,5e-1,\nc,0,0,0.75\n") == clean);
    CHECK_THAT(refusal("quiz", {{"priors", replaced(percent, "%", "")}}), says("line 2") && says("--percent"));
}

TEST_CASE("any file of answers may have rejected rows") {
    CHECK(labels_from("item,ann,status\na,x,\nb,y,rejected\n") == labels_from(votes_header + "a,ann,x\nb,ann,\n"));
    CHECK(labels_from("item,annotator,label,status\na,ann,x\n") == labels_from(votes_header + "a,ann,x\n"));
    const Run run = run_ok("aggregate", {{"votes", clean_votes},
                                         {"known", "item,label,status\na,orme,rejected\n"},
                                         {"quiz-answers", "annotator,truth,answer,status\nann,orme,orme,rejected\n"}});
    CHECK(run.out == run_ok("aggregate", {{"votes", clean_votes}}).out);
    CHECK_THAT(run.err, says("known.csv: left out 1 rejected row") && says("answers.csv: left out 1 rejected row"));
}

TEST_CASE("workflows are not mixed") {
    const std::string votes =
        votes_as("subject_id,user_name,workflow_id,task,data.choice", "<i>,<a>,5,T0,<l>") + "\na,di,6,T0,yes";
    CHECK_THAT(refusal("aggregate", {{"votes", votes}}), says("line 8") && says("--workflow"));
    CHECK(labels_from(votes + "\na,di,6,T1,no", "--workflow 5") == labels_from(clean_votes));
    CHECK(labels_from(votes, "--columns ignore=workflow_id") == labels_from(clean_votes + "a,di,yes\n"));
    CHECK_THAT(refusal("aggregate --workflow 7", {{"votes", votes}}), says("has the workflow \"7\""));
}

TEST_CASE("a wide table without an item column is numbered or refused") {
    const std::string votes = "ann,bo\nx,image\n,y\n,\nx,x\n";
    CHECK_THAT(refusal("aggregate", {{"votes", votes}}), says("line 1") && says("--layout numbered"));
    for (const std::string& wide : {votes, std::string("ann,bo\nx,y\nx,x\n"), std::string("ann,bo\n1,1\n0.5,1\n")}) {
        CHECK_THAT(refusal("aggregate --layout wide", {{"votes", wide}}), says("line 3") && says("--layout numbered"));
    }
    const std::string clean = labels_from(votes_header + "0,ann,x\n0,bo,image\n1,bo,y\n3,ann,x\n3,bo,x\n");
    for (const std::string end : {"\n", "\r\n", "\r"}) {
        CHECK(labels_from(replaced(votes, "\n", end), "--layout numbered") == clean);
    }
    const Run guessed = run_ok("aggregate --layout wide", {{"votes", "specimen,ann,bo\ns1,image,x\ns2,x,x\n"}});
    CHECK(guessed.rows().size() == 2);
    CHECK_THAT(guessed.err, says("took the first column, \"specimen\""));
    CHECK(labels_from("My votes\n,ann,bo\na,x,y\n") == labels_from("item,ann,bo\na,x,y\n"));
}

TEST_CASE("a row number does not become the item in silence") {
    const Run named =
        run_ok("aggregate --method majority", {{"votes", votes_as("id,image_name,user,label", "<i><a>,<i>,<a>,<l>")}});
    CHECK(named.out == labels_from(clean_votes));
    CHECK_THAT(named.err, says("took \"image_name\" for the item, \"user\" for the annotator") && !says("every row"));
    CHECK_THAT(refusal("aggregate", {{"votes", votes_as("id,pic,user,label", "<i><a>,<i>,<a>,<l>")}}),
               says("\"id\" differs on every row"));
    CHECK(labels_from("id,image_name,ann\n1,a,x\n") == labels_from(votes_header + "a,ann,x\n"));
    CHECK_THAT(run_ok("aggregate", {{"votes", clean_votes}}).err, !says("took"));
}

TEST_CASE("units and totals are neither classes nor items") {
    const std::string clean = labels_with(clean_priors);
    const std::string percent = "item,chêne (%),orme %,œillet [%]\na,62.5,25,0\nb,,50,\nc,0,0,75\n";
    CHECK(labels_with(percent) == clean);
    CHECK(labels_with(percent, "--percent") == clean);
    CHECK(labels_with(clean_priors + "Total,,2.125\n") == clean);
    CHECK(labels_with("item,chêne,orme,œillet,Total\na,0.625,0.25,0,0.875\nb,,0.5,,0.5\nc,0,0,0.75,0.75\n"
                      "TOTAL:,0.625,0.75,0.75,2.125\n") == clean);
    const Run run = run_ok("aggregate", {{"votes", clean_votes + "total,ann,orme\nGrand Total,,7\n"}});
    CHECK(run.rows().size() == 4);
    CHECK_THAT(run.err, says("left out 1 row of totals"));
    CHECK_THAT(run_ok("quiz --size 2", {{"priors", "item,10%,50%\na,0.5,0.5\n"}}).out, says("50%"));
}

TEST_CASE("an ambiguous file is refused with the option that settles it") {
    const auto message = [](const std::string& votes) { return refusal("aggregate", {{"votes", votes}}); };
    CHECK_THAT(message("HITId,WorkerId,Answer.a,Answer.b\n1,2,3,4\n"),
               says("\"Answer.b\"") && says("--columns label=NAME"));
    CHECK_THAT(message("item,who,label\na,b,c\n"), says("--columns annotator=NAME"));
    CHECK_THAT(message("item,who,said\na,ann,x\na,bo,x\n"), says("line 3") && says("--layout wide"));
    CHECK_THAT(message(replaced(clean_votes, ",", "|")), says("--separator"));
    CHECK_THAT(message(clean_votes + "d,ann,ch\xEAne\n"), says("line 8") && says("--encoding"));
}

TEST_CASE("output stays text in a spreadsheet, and reads back") {
    const Files files{{"votes", votes_header + "=1+1,@ann,-x\n+a,@ann,-3\n\"two\nlines\",@ann,\"a,\"\"b\"\"\"\n"}};
    const Run safe = run_ok("aggregate", files);
    CHECK(safe.item("'=1+1").at("label") == "'-x");
    CHECK(safe.item("'+a").at("label") == "-3");
    CHECK(safe.item("two\nlines").at("label") == "a,\"b\"");
    CHECK(run_ok("aggregate --raw", files).item("=1+1").at("label") == "-x");
    CHECK_THAT(run_ok("aggregate --output labels.csv --annotators -", files).out, says("\n'@ann,"));

    const Files again{{"votes", files.at("votes")}, {"known", safe.out}};
    CHECK_THAT(run_ok("aggregate", again).err, says("read 3 items, 3 classes") && says("3 known"));
    CHECK_THAT(run_ok("aggregate --raw", again).err, says("read 5 items, 4 classes"));
}

}  // namespace
}  // namespace testing
