// The exports of labelling platforms give the plain file's result.

#include "programs/program.hpp"

namespace testing {
namespace {

Run majority(const std::string& votes, const std::string& options = "") {
    return run_ok("aggregate --method majority " + options, {{"votes", votes}});
}

std::string plain(const std::string& rows) {
    return majority(votes_header + rows).out;
}

/// JSON as a cell, written with ' for its quotes.
std::string json_cell(const std::string& json) {
    return '"' + replaced(json, "'", "\"\"") + '"';
}

const std::string zooniverse_header =
    "classification_id,user_name,user_id,user_ip,workflow_id,workflow_name,workflow_version,created_at,gold_standard,"
    "expert,metadata,annotations,subject_data,subject_ids\n";

std::string classification(const std::string& subject, const std::string& user, const std::string& annotations,
                           const std::string& workflow = "4") {
    return subject + user + "," + user + ",,0f," + workflow + ",Pond,1.2,2025-01-01 09:00:00 UTC,,,{}," +
           json_cell("[" + annotations + "]") + ",{}," + subject + "\n";
}

TEST_CASE("Zooniverse's classifications are read in each kind of task") {
    const std::map<std::string, std::string> tasks{
        {"{'task':'T0','task_label':'Which?','value':'newt'}", "newt"},
        {"{'task':'T0','value':['newt','toad']}", "newt|toad"},
        {"{'task':'T0','value':[{'choice':'newt','answers':{'HOWMANY':'2'},'filters':{}},{'choice':'toad'}]}",
         "newt|toad"},
        {"{'task':'T0','value':[{'select_label':'Kind','option':true,'value':'9f2c','label':'newt'}]}", "newt"},
        {"{'task':'T0','task_type':'dropdown-simple','value':{'select_label':'Kind','value':3,'label':'newt'}}",
         "newt"},
        {"{'task':'T9','value':[{'task':'T0','value':'newt'},{'task':'T1','value':null}]}", "newt"},
        {"{'task':'T1','value':[{'x':3,'y':4,'tool':0}]},{'task':'T0','value':'a|b'}", "a\\|b"},
        {"{'task':'T0','value':[{'select_label':'Order','value':'a','label':'Caudata'},{'select_label':'Kind','value':'"
         "b','label':'newt'},{'select_label':'Sex','value':null}]}",
         "newt"},
        {"{'task':'T0','value':null}", ""},
        {"{'task':'T0','value':{'select_label':'Kind'}}", ""},
    };
    for (const auto& [annotations, label] : tasks) {
        INFO(annotations);
        const Run run = majority(zooniverse_header + classification("7", "ann", annotations) +
                                 classification("8", "bo", "{'task':'T0','value':'frog'}"));
        CHECK(run.out == plain("7,ann," + label + "\n8,bo,frog\n"));
        CHECK_THAT(run.err, says("read as a Zooniverse classification export"));
    }
}

TEST_CASE("Zooniverse's questions and workflows are not mixed, and drawings are no classes") {
    const std::string two =
        zooniverse_header + classification("7", "ann", "{'task':'T0','value':'yes'},{'task':'T1','value':'newt'}");
    CHECK_THAT(refusal("aggregate", {{"votes", two}}),
               says(R"(several questions, "T0", "T1"; choose one with --question)"));
    CHECK(majority(two, "--question T1").out == plain("7,ann,newt\n"));
    CHECK_THAT(refusal("aggregate --question T5", {{"votes", two}}), says("has the question \"T5\""));
    const std::string other = two + classification("7", "bo", "{'task':'T1','value':'no'}", "5");
    CHECK_THAT(refusal("aggregate --question T1", {{"votes", other}}), says("line 3") && says("--workflow"));
    CHECK(majority(other, "--question T1 --workflow 4").out == plain("7,ann,newt\n"));
    const std::string drawn =
        zooniverse_header + classification("7", "ann", "{'task':'T0','value':[{'x':1,'y':2,'tool':0}]}");
    CHECK_THAT(refusal("aggregate", {{"votes", drawn}}), says("line 2") && says("drawing") && !says("--"));
}

TEST_CASE("Zooniverse's shortcut answers the empty task, and its placeholder is no answer") {
    const std::string rows =
        zooniverse_header +
        classification("7", "ann", "{'task':'T1','task_label':null,'value':['Empty']},{'task':'T0','value':[]}") +
        classification("7", "bo",
                       "{'task':'T0','value':[{'choice':'newt'}]},{'task':'T1','task_label':null,'value':[]}") +
        classification("7", "cy", "{'task':'T0','value':'unknown answer label'}");
    for (const std::string options : {"", "--question T0"}) {
        CHECK(majority(rows, options).out == plain("7,ann,Empty\n7,bo,newt\n"));
    }
    const std::string labelled = replaced(rows, "null", R"(""Nothing?"")");
    CHECK_THAT(refusal("aggregate", {{"votes", labelled}}), says("--question \"T0,T1\""));
    CHECK(majority(labelled, "--question T0,T1").out == plain("7,ann,Empty\n7,bo,newt\n"));
}

TEST_CASE("Zooniverse's dropdowns that do not narrow each other are separate questions") {
    const auto row = [](const std::string& user, const std::string& count) {
        return classification(
            "7", user,
            "{'task':'T0','value':[{'select_label':'Species','value':'a','label':'newt'},{'select_label':'Count'" +
                count + "}]}");
    };
    const std::string rows = zooniverse_header + row("ann", ",'value':'b','label':'2'") + row("bo", "");
    CHECK_THAT(refusal("aggregate", {{"votes", rows}}), says("\"T0: Count\", \"T0: Species\""));
    CHECK(majority(rows, "--question 'T0: Species'").out == plain("7,ann,newt\n7,bo,newt\n"));
}

TEST_CASE("Prodigy's rejection counts against the label, and never for it") {
    const auto row = [](const std::string& user, const std::string& image, const std::string& label,
                        const std::string& answer) {
        return R"({"_input_hash":1,"image":")" + image + R"(","label":")" + label + R"(","answer":")" + answer +
               R"(","_annotator_id":")" + user + "\"}\n";
    };
    std::string rows = row("a", "1", "newt", "accept") + row("a", "1", "toad", "reject") +
                       row("a", "2", "frog", "accept") + row("a", "3", "frog", "ignore");
    CHECK(majority(rows).item("1").at("votes_for") == "1");
    CHECK(majority(rows).item("3").at("votes_total") == "0");
    CHECK(majority(rows + row("a", "4", "frog", "reject") + row("a", "4", "newt", "reject")).item("4").at("label") ==
          "toad");
    for (const std::string user : {"b", "c", "d", "e", "f"}) {
        rows += row(user, "1", "newt", "reject") + row(user, "2", "frog", "accept");
    }
    for (const std::string method : {"pooled", "vibcc2"}) {
        const Row item = run_ok("aggregate --method " + method, {{"votes", rows}}).item("1");
        CHECK(item.at("label") != "newt");
        CHECK(item.at("status") != "validated");
    }
    CHECK(majority(R"({"_input_hash":1,"text":"t","options":[],"accept":["newt"],"answer":"accept","_session_id":"s"})")
              .out == plain("t,s,newt\n"));
}

TEST_CASE("Label Studio's latest annotation stands, and neither equal leaves nor equal file names merge") {
    const std::string header = "annotation_id,annotator,created_at,id,lead_time,animal";
    const std::string twice = header + "\n9,4,2025-03-01T00:00:00Z,1,2,toad\n8,4,2025-02-01T00:00:00Z,1,2,newt\n";
    for (const std::string& rows : {twice, reversed(twice)}) {
        CHECK(majority(rows).out == plain("1,4,toad\n"));
        CHECK(majority(rows, "--duplicates first").out == plain("1,4,newt\n"));
    }
    const auto path = [](const std::string& steps) { return json_cell("[{'taxonomy':[[" + steps + "]]}]"); };
    CHECK(majority(header + "\n1,4,t,1,2," + path("'Bufo','major'") + "\n2,4,t,2,2," + path("'Rana','major'") +
                   "\n3,4,t,3,2," + path("'Rana','minor'") + "\n")
              .out == plain("1,4,Bufo > major\n2,4,Rana > major\n3,4,minor\n"));
    const std::string same_name =
        header + ",filename,image\n1,4,t,1,2,newt,1.jpg,may/1.jpg\n2,5,t,2,2,toad,1.jpg,june/1.jpg\n";
    CHECK_THAT(refusal("aggregate --columns label=animal", {{"votes", same_name}}), says("--columns item=image"));
    CHECK(majority(same_name, "--columns label=animal,item=image").rows().size() == 2);
    CHECK(majority(replaced(same_name, "june", "may"), "--columns label=animal").rows().size() == 1);
}

TEST_CASE("Zooniverse's extracts are read, and a classification is one answer") {
    const std::string header = "classification_id,user_name,user_id,workflow_id,task,created_at,subject_id,extractor,";
    const std::string survey = header +
                               "data.answers_howmany.1,data.choice\n1,ann,,4,T0,t,7,s,1,newt\n2,bo,,4,T0,t,7,s,,toad\n"
                               "1,ann,,4,T0,t,7,s,,frog\n3,cy,,4,T0,t,8,s,,newt\n";
    CHECK(majority(survey, "--duplicates error").out == plain("7,ann,newt|frog\n7,bo,toad\n8,cy,newt\n"));
    CHECK(majority(reversed(survey)).out == majority(survey).out);
    CHECK(majority(survey + "4,ann,,4,T0,t,7,s,,toad\n").out ==
          plain("7,ann,newt|frog\n7,ann,toad\n7,bo,toad\n8,cy,newt\n"));

    const std::string question = header + "data.newt,data.aggregation_version,data.none,data.None\n";
    CHECK(majority(question +
                   "1,ann,,4,T0,t,7,q,1.0,4.1.0,,\n2,bo,,4,T0,t,7,q,1.0,4.1.0,1.0,\n3,cy,,4,T0,t,8,q,,4.1.0,,1.0\n")
              .out == plain("7,ann,newt\n7,bo,newt|none\n8,cy,\n"));
    CHECK_THAT(refusal("aggregate", {{"votes", header + "data.frame0.T0_tool0_x\n1,ann,,4,T0,t,7,point,[3.5]\n"}}),
               says("does not mark a class"));
}

TEST_CASE("iNaturalist's label is the taxon, and a withdrawn one does not count") {
    const Run run = majority(
        "id,observation_id,taxon_id,user_id,current,category\n1,30,900,5,t,leading\n2,30,901,6,f,maverick\n"
        "3,31,902,6,True,improving\n4,31,900,6,False,leading\n");
    CHECK(run.out == plain("30,5,900\n31,6,902\n"));
    CHECK_THAT(run.err, says("left out 2 rejected rows") && !says("category"));
}

TEST_CASE("Mechanical Turk's answers are read in each form") {
    const std::string header = "HITId,WorkerId,AssignmentStatus,Input.url,";
    const std::string wanted = plain("h1,w1,newt\nh1,w2,toad\n");
    const auto batch = [&](const std::string& columns, const std::string& first, const std::string& second) {
        return header + columns + "\nh1,w1,Approved,a," + first + "\nh1,w2,Submitted,a," + second + "\n";
    };
    CHECK(majority(batch("Answer.kind.label,Answer.comment", "newt,hard", "toad,")).out == wanted);
    CHECK(majority(batch("Answer.newt.on,Answer.toad.on", "true,false", "False,True")).out == wanted);
    CHECK(majority(batch("Answer.kind.newt,Answer.kind.toad", "true,false", "false,true")).out == wanted);
    CHECK(majority(batch("Answer.taskAnswers", json_cell("[{'kind':{'label':'newt'}}]"),
                         json_cell("[{'kind':{'labels':['toad']}}]")))
              .out == wanted);
    CHECK(majority(batch("Answer.taskAnswers", json_cell("[{'newt':{'on':true},'toad':{'on':false}}]"),
                         json_cell("[{'newt':{'on':false},'toad':{'on':true}}]")))
              .out == wanted);
    CHECK(majority(batch("Answer.kind,Approve,Reject", "newt,x,", "toad") + "h1,w3,Submitted,a,frog,,too fast\n").out ==
          wanted);
    CHECK_THAT(refusal("aggregate", {{"votes", batch("Answer.wet.yes,Answer.big.no", "true,true", "true,false")}}),
               says("--columns label=NAME"));

    const Run rival = majority(batch("Answer.kind,label", "newt,frog", "toad,frog"));
    CHECK(rival.out == wanted);
    CHECK_THAT(rival.err, says("could be in \"label\""));

    const std::string again = batch("Answer.kind", "newt", "toad") + "h9,w3,Approved,a,toad\n";
    CHECK_THAT(refusal("aggregate", {{"votes", again}}),
               says(R"("h1" and "h9" have the same "Input.url")") && says("--columns item=Input.url"));
    CHECK(majority(again, "--columns item=HITId").rows().size() == 2);
    const Run merged = majority(again, "--columns item=Input.url");
    CHECK(merged.item("a").at("votes_total") == "3");
    CHECK_THAT(merged.err, !says("warning"));
}

TEST_CASE("Toloka's golden answers are pointed out, and are known labels on request") {
    const std::string pool =
        "INPUT:photo\tINPUT:side\tOUTPUT:kind\tGOLDEN:kind\tHINT:text\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "p\tleft\ttoad\tnewt\t\tw1\tAPPROVED\n\t\t\t\t\t\t\np\tright\ttoad\t\t\tw1\tSUBMITTED\np\tright\tfrog\t\t\tw2\t"
        "EXPIRED\n";
    const Run alone = majority(pool);
    CHECK(alone.out == plain("p / left,w1,toad\np / right,w1,toad\n"));
    CHECK(alone.item("p / left").at("status") == "open");
    CHECK_THAT(alone.err, says("\"GOLDEN:kind\" holds known labels") && says("--known"));
    CHECK_THAT(run_ok("aggregate", {{"votes", pool}, {"known", pool}}).out,
               says("\np / left,newt,1,known,0,1,toad,0\n"));
}

TEST_CASE("CrowdFlower's question is found, with its lists and without tainted rows") {
    const std::string report =
        "_unit_id,_created_at,_golden,_id,_tainted,_trust,_worker_id,which_animal,category,which_animal_gold\n"
        "5,t,true,1,false,0.9,71,\"newt\ntoad\",pond,newt\n5,t,true,2,true,0.2,72,frog,pond,newt\n6,t,false,3,false,0."
        "9,71,toad,pond,\n";
    CHECK(majority(report).out == plain("5,71,newt|toad\n6,71,toad\n"));
    CHECK(run_ok("aggregate", {{"votes", report}, {"known", report}}).item("5").at("status") == "known");
    CHECK_THAT(refusal("aggregate", {{"votes", "_unit_id,_worker_id,kind,size\n5,71,newt,big\n"}}),
               says(R"("kind", "size"; choose with --columns label=NAME)"));
}

TEST_CASE("Label Studio's CSV, short JSON and full JSON agree") {
    const std::string wanted = plain("1,4,newt\n1,5,newt|toad\n2,4,frog\n3,4,\n");
    CHECK(majority("animal,annotation_id,annotator,created_at,id,image,lead_time,updated_at\nnewt,1,4,t,1,a.jpg,2,t\n" +
                   json_cell("{'choices': ['newt', 'toad']}") + ",2,5,t,1,a.jpg,2,t\n" +
                   json_cell("[{'taxonomy':[['Anura','frog']]}]") + ",3,4,t,2,b.jpg,2,t\n,,,,3,c.jpg,,\n")
              .out == wanted);
    CHECK(majority(R"([{"id":1,"image":"a.jpg","animal":"newt","lead_time":2,"annotator":4,"annotation_id":1},
        {"id":1,"animal":{"choices":["newt","toad"]},"annotator":5,"annotation_id":2},
        {"id":2,"animal":"frog","annotator":4,"annotation_id":3}, {"id":3}])")
              .out == wanted);
    const auto annotation = [](const std::string& by, const std::string& choices,
                               const std::string& cancelled = "false") {
        return R"({"id":9,"completed_by":)" + by + R"(,"was_cancelled":)" + cancelled +
               R"(,"result":[{"from_name":"animal","type":"choices","value":{"choices":[)" + choices + "]}}]}";
    };
    CHECK(majority(R"([{"id":1,"data":{},"annotations":[)" + annotation("4", R"("newt")") + "," +
                   annotation(R"({"id":5})", R"("newt","toad")") + R"(]},{"id":2,"data":{},"annotations":[)" +
                   annotation("4", R"("frog")") + "," + annotation("5", R"("toad")", "true") +
                   R"(]},{"id":3,"data":{},"annotations":[]}])")
              .out == wanted);
}

TEST_CASE("source data is not taken for the answer, whatever its name") {
    const std::string studio = "annotation_id,annotator,id,lead_time,mood,";
    const std::string rows = "\n1,4,1,2,glad,books\n2,5,1,2,sad,books\n";
    const std::vector<std::string> clear{studio + "shelf" + rows, studio + "category" + rows};
    const std::vector<std::string> doubtful{studio + "label" + rows, studio + "category\n1,4,1,2,glad,books\n"};
    for (const std::string& votes : clear) {
        CHECK(majority(votes).out == plain("1,4,glad\n1,5,sad\n"));
    }
    for (const std::string& votes : doubtful) {
        CHECK_THAT(refusal("aggregate", {{"votes", votes}}), says("\"mood\"") && says("--columns label=NAME"));
    }
    CHECK(majority("_unit_id,_worker_id,_country,country,text\n1,4,FR,Chad,a\n1,5,US,Mali,a\n").out ==
          plain("1,4,Chad\n1,5,Mali\n"));
    CHECK(majority("id,observation_id,taxon_name,user_login,category\n1,30,Bufo,ann,leading\n").out ==
          plain("30,ann,Bufo\n"));
    // These only resemble an export.
    CHECK(majority("id,annotator,annotation_id,task,label\n1,ann,1,a,x\n2,bo,2,a,x\n").out ==
          plain("a,ann,x\na,bo,x\n"));
    CHECK(majority("unit_id,worker_id,time,label\na,ann,1,x\na,bo,2,x\n").out == plain("a,ann,x\na,bo,x\n"));
}

TEST_CASE("buttons keep their whole names, and gold is never the votes") {
    const std::string turk = "HITId,WorkerId,";
    CHECK(majority(turk + "Answer.Q. robur.on,Answer.P. robur.on,Answer.notes\nh,w,true,false,wet\n").out ==
          plain("h,w,Q. robur\n"));
    CHECK(majority("subject_id,user_name,extractor,data.1.5-m,data.1.7-m\n7,ann,q,1e0,\n").out ==
          plain("7,ann,1.5-m\n"));
    CHECK_THAT(refusal("aggregate", {{"votes", turk + "Answer.leaf,Answer.bud\nh,w,false,false\n"}}),
               says("--columns label=NAME"));

    const std::string pool =
        "INPUT:a\tOUTPUT:kind\tOUTPUT:size\tGOLDEN:size\tGOLDEN:kind\tASSIGNMENT:worker_"
        "id\np\ttoad\tbig\tbig\tnewt\tw\n";
    CHECK(run_ok("aggregate --columns label=OUTPUT:kind", {{"votes", pool}, {"known", pool}}).item("p").at("label") ==
          "newt");
    const std::string boxes =
        "INPUT:a,OUTPUT:newt,OUTPUT:toad,OUTPUT:comment,GOLDEN:newt,GOLDEN:toad,ASSIGNMENT:worker_id\np,false,true,wet,"
        "true,false,w\n";
    CHECK_THAT(run_ok("aggregate", {{"votes", boxes}, {"known", boxes}}).out, says("\np,newt,1,known,0,1,toad,0\n"));
    const std::string report = "_unit_id,_worker_id,kind,kind_gold\n5,71,newt,\"newt\ntoad\"\n";
    CHECK_THAT(refusal("aggregate", {{"votes", report}, {"known", report}}), says("must be one class"));
}

TEST_CASE("Label Studio's full JSON keeps its data, and its masks are no classes") {
    const auto task = [](const std::string& value) {
        return R"([{"id":1,"data":{"image":"a.jpg","label":"x"},"annotations":[{"completed_by":4,"result":[{"from_name":"q","value":)" +
               value + "}]}]}]";
    };
    CHECK(majority(task(R"({"choices":["newt"]})"), "--columns item=image").out == plain("a.jpg,4,newt\n"));
    CHECK_THAT(refusal("aggregate", {{"votes", task(R"({"format":"rle","rle":[0,7]})")}}),
               says("no choice of classes") && !says("--question"));
}

TEST_CASE("JSON in a cell is a list of classes in any file, and never a class") {
    const std::string rows =
        "a,ann," + json_cell("['newt','toad']") + "\na,bo,\"['newt', 'frog']\"\nb,ann,[unsure]\nb,bo,[]\n";
    CHECK(majority(votes_header + rows).out == plain("a,ann,newt|toad\na,bo,newt|frog\nb,ann,[unsure]\n"));
    const Run broken = majority(votes_header + "a,ann,newt\na,bo," + json_cell("{'choices': ['ne") + "\n");
    CHECK(broken.out == plain("a,ann,newt\n"));
    CHECK_THAT(broken.err, says("warning: votes.csv: left out 1 answer in JSON") && says("line 3"));
    CHECK(majority(votes_header + "a,ann,\"[0,5]\"\n", "--raw").item("a").at("label") == "[0,5]");
    const std::string joined = votes_header + "a,ann,newt\na,bo,toad\na,cy,newt#toad\n";
    CHECK_THAT(refusal("aggregate", {{"votes", joined}}),
               says("\"newt#toad\" looks like a list") && says("--split \"#\""));
    CHECK(majority(joined, "--split '#'").out == plain("a,ann,newt\na,bo,toad\na,cy,newt|toad\n"));
    CHECK_THAT(majority(joined, "--allow lists").err, says("3 classes"));
}

TEST_CASE("JSON may have Python's NaN, or be records") {
    CHECK(majority(R"({"a": {"ann": NaN, "bo": "NaN x"}})").out == plain("a,bo,NaN x\n"));
    CHECK(majority(
              "{\"task\":\"a\",\"worker\":\"ann\",\"label\":3}\n{\"task\":\"b\",\"worker\":\"bo\",\"label\":[3,4]}\n")
              .out == plain("a,ann,3\nb,bo,3|4\n"));
    CHECK_THAT(refusal("aggregate", {{"votes", R"({"a":{"ann":-4e400}})"}}), says("not valid JSON: number overflow"));
}

}  // namespace
}  // namespace testing
