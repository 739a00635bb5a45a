// A classifier's output as people save it.

#include <cmath>
#include <cstdint>

#include "programs/program.hpp"

namespace testing {
namespace {

const std::string named_votes = votes_header + "a,ann,elm\nb,ann,oak\nb,bo,ash\n";
const std::string long_scores =
    priors_header + "a,oak,0.5\na,elm,0.25\na,ash,0.25\nb,oak,0.125\nb,elm,0.125\nb,ash,0.75\n";
const std::vector<double> score_matrix{0.5, 0.25, 0.25, 0.125, 0.125, 0.75};

Run with_priors(const std::string& priors, const std::string& options = "", Files more = {}) {
    more.insert({{"votes", named_votes}, {"priors", priors}});
    return run_ok("aggregate " + options, more);
}

template <class Number>
std::string npy(const std::string& type, const std::vector<double>& values, const std::string& shape = "2, 3",
                const std::string& by_column = "False") {
    std::string header = "{'descr': '" + type + "', 'fortran_order': " + by_column + ", 'shape': (" + shape + "), }";
    header.resize(117, ' ');
    std::string bytes = std::string("\x93NUMPY\x01\0v\0", 10) + header + '\n';
    for (const double value : values) {
        const auto number = static_cast<Number>(value);
        bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    }
    return bytes;
}

TEST_CASE("top-k columns give the long table's result") {
    const std::string rows = "\na,oak,0.5,elm,0.25,ash,0.25\nb,ash,0.75,oak,0.125,elm,0.125\n";
    const std::string wanted = with_priors(long_scores).out;
    for (const std::string header :
         {"image,label1,score1,label2,score2,label3,score3", ",top1,top1_prob,top2,top2_prob,top3,top3_prob",
          "item,class,confidence,class_2,confidence_2,class_3,confidence_3",
          "filename,pred_0,p_0,pred_1,p_1,pred_2,p_2", "id,label,score,label.1,score.1,label.2,score.2",
          "image,id1,prob1,id2,prob2,id3,prob3"}) {
        INFO(header);
        CHECK(with_priors(header + rows).out == wanted);
    }
    CHECK(with_priors("item,x,u,y,v,z,w" + rows,
                      "--columns label=x,label=y,label=z,probability=u,probability=v,probability=w")
              .out == wanted);
    CHECK(with_priors("item,label1,label2,score1,score2\na,oak,,0.5,\n").out ==
          with_priors(priors_header + "a,oak,0.5\n").out);
    CHECK_THAT(refusal("quiz", {{"priors", "item,class1,name1,score1\na,3,oak,0.5\n"}}),
               says("top-k") && says("--columns label=NAME,probability=NAME"));
}

TEST_CASE("columns beside a whole distribution are no classes") {
    const Run run = with_priors(
        "item,guess,oak,elm,ash,best,entropy\na,oak,0.5,0.25,0.25,0.5,1.04\nb,ash,0.125,0.125,0.75,0.75,0.74\n");
    CHECK(run.out == with_priors(long_scores).out);
    CHECK_THAT(run.err, says(R"(warning: priors.csv: left out "guess", "best", "entropy")"));
}

TEST_CASE("extra columns are found despite rounding, and beside logits") {
    const auto classes = [](const std::string& priors, const std::string& options = "") {
        const std::string said = run_ok("aggregate " + options, {{"priors", priors}}).err;
        return said.substr(said.find(" items, ") + 8, 9);
    };
    CHECK(classes("item,x,y,z,top\na,0.34,0.34,0.34,0.34\nb,0.66,0.16,0.16,0.66\n") == "3 classes");
    CHECK(classes("item,x,y,z,top1,top1_prob\na,0.5,0.3,0.2,x,0.5\nb,0.1,0.1,0.8,z,0.8\n") == "3 classes");
    CHECK(classes("item,0,1,2,pred\na,-1,4,2,1\nb,-1,0,2,2\n", "--logits") == "3 classes");
    CHECK(with_priors("item,prob_oak,prob_elm,prob_ash\na,0.5,0.25,0.25\nb,0.125,0.125,0.75\n").out ==
          with_priors(long_scores).out);
    CHECK_THAT(refusal("quiz", {{"priors", "item,first,u,second,v\na,17,0.7,4,0.2\n"}}),
               says("each pair") && !says("--logits") && !says("--percent"));
}

TEST_CASE("options for one file leave the others as they are") {
    const Files numbered{{"votes", votes_header + "1,ann lee,2\n"}};
    CHECK(with_priors("5e-1 2.5e-1 2.5e-1\n0.125 0.125 0.75\n", "--separator space --no-header --layout numbered",
                      numbered)
              .out == with_priors(npy<float>("<f4", score_matrix), "", numbered).out);
    const Run run = run_ok("aggregate --no-header", {{"priors", npy<float>("<f4", score_matrix)},
                                                     {"classes", "oak, Quercus\nelm\nash, rowan, Sorbus\n"}});
    CHECK(run.item("1").at("label") == "ash, rowan, Sorbus");
}

TEST_CASE("logits are read on request, and are not taken for percentages") {
    const std::string logits = "item,oak,elm,ash\na,0.693147,0,0\nb,-1000,-1000,-998.20824\n";
    CHECK_THAT(refusal("quiz", {{"priors", logits}}), says("--logits") && !says("--percent"));
    CHECK_THAT(refusal("quiz", {{"priors", "item,oak,elm\na,12.5,3.1\n"}}), says("--logits") && !says("--percent"));
    CHECK_THAT(refusal("quiz", {{"priors", "item,oak,elm\na,87.5,12.5\n"}}), says("--percent") && !says("--logits"));
    const Run wanted = with_priors(long_scores);
    for (const std::string item : {"a", "b"}) {
        CHECK_THAT(std::stod(with_priors(logits, "--logits").item(item).at("probability")),
                   near(std::stod(wanted.item(item).at("probability")), 1e-4));
    }
    CHECK(with_priors(long_scores, "--logits").out == wanted.out);
    CHECK_THAT(refusal("quiz --logits", {{"priors", "item,oak,elm\na,inf,-3\n"}}), says("must be finite"));
}

TEST_CASE("a NumPy array gives the long table's result") {
    const Files names{{"items", "item\na\nb\n"}, {"classes", "label\noak\nelm\nash\n"}};
    const std::string wanted = with_priors(long_scores).out;
    CHECK(with_priors(npy<float>("<f4", score_matrix), "", names).out == wanted);
    CHECK(with_priors(npy<double>("<f8", score_matrix), "", names).out == wanted);
    CHECK(with_priors(npy<std::uint16_t>("<f2", {0x3800, 0x3400, 0x3400, 0x3000, 0x3000, 0x3A00}), "", names).out ==
          wanted);
    CHECK(with_priors(npy<float>("<f4", {0.5, 0.125, 0.25, 0.125, 0.25, 0.75}, "2, 3", "True"), "", names).out ==
          wanted);
    CHECK(with_priors(npy<float>("<f4", {0.125, 0.125, 0.75, 0.5, 0.25, 0.25}), "--no-header",
                      {{"items", "b\na\n"}, {"classes", "oak\nelm\nash\n"}})
              .out == wanted);

    const std::string array = npy<float>("<f4", score_matrix);
    const Run in_order = with_priors(array, "", {{"classes", names.at("classes")}});
    CHECK(in_order.out == wanted);
    CHECK_THAT(in_order.err, says("warning") && says("--items"));
    const Files numbered{{"votes", votes_header + "1,ann,2\n"}};
    CHECK(with_priors(array, "", numbered).out ==
          with_priors("item,0,1,2\n0,0.5,0.25,0.25\n1,0.125,0.125,0.75\n", "", numbered).out);
}

TEST_CASE("a NumPy array of many classes keeps the leading ones") {
    std::vector<double> logits(12'000);
    logits[11'999] = std::log(11'999);
    const Run run = run_ok("aggregate --logits --method majority", {{"priors", npy<float>("<f4", logits, "1, 12000")}});
    CHECK_THAT(run.err, says("kept the leading 100") && says("12000 classes,"));
    CHECK(run.item("0").at("label") == "11999");
    CHECK_THAT(std::stod(run.item("0").at("probability")), near(0.5, 1e-3));
}

TEST_CASE("a NumPy array that cannot be read or matched is refused") {
    const auto message = [](const std::string& array, Files files = {}) {
        files["priors"] = array;
        return refusal("aggregate", files);
    };
    const std::string array = npy<float>("<f4", score_matrix);
    CHECK_THAT(message(array, {{"votes", named_votes}}), says("--classes FILE"));
    CHECK_THAT(message(array, {{"votes", votes_header + "b,ann,0\na,ann,1\n"}}), says("--items FILE"));
    CHECK_THAT(message(array, {{"votes", votes_header + "0,ann,1\n1,ann,3\n"}}), says("--classes FILE"));
    CHECK_THAT(message(array, {{"items", "item\na\n"}}), says("has 2 rows, and items.csv has 1"));
    CHECK_THAT(message(array.substr(0, array.size() - 1)), says("23 bytes of data"));
    CHECK_THAT(message(npy<int>("<i4", score_matrix)), says("must hold floats"));
    CHECK_THAT(message(npy<float>("<f4", score_matrix, "6,")), says("a row per item"));
    CHECK_THAT(message(npy<float>("<f4", {0.5, NAN}, "1, 2")), says("row 0 and column 1 is NaN"));
    CHECK_THAT(refusal("aggregate", {{"votes", array}}), says("NumPy file, which only --priors and --features take"));
}

}  // namespace
}  // namespace testing
