// aggregate_mpi against aggregate, with up to four processes on this machine.

#include <sys/wait.h>
#include <unistd.h>

#include <crowdsage/core/random.hpp>
#include <map>
#include <string>

#include "programs/folder.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

using testing::Folder;

namespace {

/// By name: the contents of files.
using Files = std::map<std::string, std::string>;

/// Open MPI's, kept to this machine. Its own leaks are no concern of the sanitizer's.
std::string launcher(int processes) {
    return "ASAN_OPTIONS=detect_leaks=0 '" CROWDSAGE_MPIEXEC
           "' --quiet --oversubscribe --timeout 300 --mca btl self,vader "
           "--mca oob_tcp_if_include lo -n " +
           std::to_string(processes) + (::geteuid() == 0 ? " --allow-run-as-root " : " ");
}

/// All that a folder holds after a run, with its exit code and what it printed. No processes means aggregate.
Files run(int processes, const std::string& options, const Files& inputs, const char* mpi_program = "aggregate_mpi") {
    const Folder folder;
    for (const auto& [name, contents] : inputs) {
        folder.write(name, contents);
    }
    const std::string program = processes > 0 ? mpi_program : "aggregate";
    const std::string line = "cd '" + folder.path() + "' && " + (processes > 0 ? launcher(processes) : "") + "'" +
                             testing::programs_folder() + "'/" + program + " " + options +
                             " </dev/null >stdout 2>stderr";
    // NOLINTNEXTLINE(concurrency-mt-unsafe, bugprone-command-processor): the tests have one thread, and need the shell.
    Files left{{"code", std::to_string(WEXITSTATUS(std::system(line.c_str())))}};
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
        left[file.path().filename()] = testing::read_file(file.path());
    }
    if (const std::size_t at = left["stderr"].find(program + ": "); at != std::string::npos) {
        left["stderr"].erase(at, program.size());
    }
    return left;
}

/// Returns what both left.
Files check_same(const std::string& options, const Files& inputs, const std::vector<int>& counts, int code = 0) {
    Files wanted = run(0, options, inputs);
    INFO(options << "\n" << wanted["stderr"]);
    REQUIRE(wanted["code"] == std::to_string(code));
    for (const int processes : counts) {
        Files found = run(processes, options, inputs);
        CHECK(found["stderr"] == wanted["stderr"]);
        CHECK(found.size() == wanted.size());
        for (const auto& [name, contents] : wanted) {
            CAPTURE(processes, name);
            CHECK((found[name] == contents));
        }
    }
    return wanted;
}

const std::string all_outputs =
    " --output labels.csv --annotators people.csv --probabilities soft.csv --report report.html";

std::string row(std::initializer_list<std::string> cells) {
    std::string line;
    for (const std::string& cell : cells) {
        line.append(cell).append(",");
    }
    line.back() = '\n';
    return line;
}

/// Seeded files in no order, with names of both kinds, lists, repeated votes, and one annotator who has half the votes.
Files untidy_files() {
    crowdsage::Random random(1);
    const auto below = [&](std::size_t count) { return crowdsage::portable::uniform_index(random, count); };
    const auto item = [](std::size_t id) { return (id % 3 == 0 ? "img" : "") + std::to_string(id); };
    const auto label = [](std::size_t id) { return "c" + std::to_string(id % 24); };
    Files files{{"a.csv", "item,annotator,label,choices,shown\n"},
                {"b.csv", "item,annotator,label,comment\n"},
                {"p.csv", "item,label,probability\n"},
                {"q.csv", "item,label,probability\n"},
                {"truth.csv", "item,label\nnowhere,c1\n"},
                {"tree.csv", "label,parent\n"}};
    for (std::size_t vote = 0; vote < 700; ++vote) {
        const std::size_t id = below(300);
        const std::string who = vote % 2 == 0 ? "busy" : std::to_string(below(30));
        const std::string said = label(id + (below(4) == 0 ? 1 : 0));
        const std::string list = said + "|" + label(id + 2);
        files["a.csv"] +=
            row({item(id), who, vote % 9 == 0 ? list : said, vote % 4 == 0 ? list : "", vote % 5 == 0 ? said : ""});
        if (vote % 6 < 2) {  // Wherever this file is cut, it is probably inside a comment that looks like rows.
            files["b.csv"] += row({item(id), who, vote % 4 == 0 ? "g" + std::to_string(id % 24 / 4) : label(id + 3),
                                   "\"\n7,x,c1\n7,y,c1\n7,z,c1\n7,w,c1\n\""});
        }
    }
    for (std::size_t id = 310; id-- > 0;) {
        files["p.csv"] +=
            row({item(id), label(id + below(2)), "0.7"}) + row({item(id), label(id + 2), id % 50 == 7 ? "0.4" : "0.2"});
        files["q.csv"] += id % 2 == 0 ? row({item(id), label(id + 5 * below(2)), "0.6"}) : "";
        files["truth.csv"] += row({item(id), id == 200 ? "unheard" : label(id)});
        files["tree.csv"] += id < 24 ? row({label(id), "g" + std::to_string(id / 4)}) : "";
    }
    return files;
}

}  // namespace

TEST_CASE("one to four processes write and say just what aggregate does") {
    std::string options = " --explain why.csv --folds 2" + all_outputs;
    for (const std::string name : {"votes", "priors", "known", "truth"}) {
        options.append(" --")
            .append(name)
            .append(" '")
            .append(testing::source_folder())
            .append("/examples/sample/")
            .append(name)
            .append(".csv'");
    }
    options += " --quiz-answers '" + testing::source_folder() + "/examples/sample/quiz_answers.csv'";
    CHECK(check_same(options, {}, {1, 2, 3, 4}).size() == 8);
}

TEST_CASE("so they do with files in any order, quoted line breaks, and half of the votes from one annotator") {
    const std::string inputs = "--votes a.csv b.csv --priors p.csv q.csv --taxonomy tree.csv --truth truth.csv";
    const Files files = untidy_files();
    const std::string said = check_same(inputs + " --explain why.csv" + all_outputs, files, {2, 3, 4})["stderr"];
    for (const char* const part : {"duplicate votes", "renormalised", "nowhere", "unheard", "weights", "at rank 1"}) {
        CHECK_THAT(said, testing::says(part));
    }
    check_same(inputs + " --method vibcc2 --duplicates first --threads 2" + all_outputs, files, {3});
    check_same(inputs + " --method majority", files, {2});
}

TEST_CASE("a process may have no item, and no row of a file") {
    const Files files{{"v.csv", "item,annotator,label\na,ann,oak\nb,ann,elm\na,bob,oak\n"},
                      {"none.csv", "item,annotator,label\n"},
                      {"p.csv", "item,oak,elm\nz,0.5,0.5\n"}};
    check_same("--votes v.csv --explain why.csv" + all_outputs, files, {4});
    check_same("--votes none.csv" + all_outputs, files, {3});
    CHECK_THAT(check_same("--votes v.csv --priors p.csv", files, {3})["stderr"], testing::says("share no item"));
}

TEST_CASE("several processes read JSON, NumPy and wide tables") {
    std::string array = "{'descr': '<f4', 'fortran_order': False, 'shape': (4, 2), }";
    array = std::string("\x93NUMPY\x01\0v\0", 10) + array + std::string(117 - array.size(), ' ') + '\n';
    for (const float logit : {0.2F, 0.4F, 0.1F, 0.9F, 0.3F, 0.3F, -2.0F, 3.0F}) {
        array.append(reinterpret_cast<const char*>(&logit), sizeof logit);
    }
    const Files files{
        {"v.json", R"({"0": {"a": 0, "b": 1}, "1": {"a": 1}, "2": {"b": [0, 1]}, "3": {"a": 1, "b": 1}})"},
        {"p.npy", array},
        {"wide.csv", "ann,bob\n0,1\n1,\n,1\n1,1\n"}};
    check_same("--votes v.json --priors p.npy --logits", files, {3});
    check_same("--votes wide.csv --layout numbered", files, {3});
}

TEST_CASE("an error in any process ends them all with one message, and changes no file") {
    Files files = untidy_files();
    files["labels.csv"] = "kept";
    files["late.csv"] = files["p.csv"] + "img0,c5,high\n";
    files["twice.csv"] = "item,label\nimg297,c1\n1,c1\n2,c2\nimg297,c2\n";
    for (const char* const fault : {"--priors late.csv", "--known twice.csv", "--priors missing.csv", "--method best",
                                    "--explain no/folder.csv"}) {
        Files left = check_same("--votes a.csv " + std::string(fault) + all_outputs, files, {3}, 2);
        CHECK(left["labels.csv"] == "kept");
        CHECK(left.size() == files.size() + 3);
        CHECK(std::ranges::count(left["stderr"], '\n') == 1);
    }
    Files piped = run(2, "--votes -", {});
    CHECK(piped["code"] == "2");
    CHECK_THAT(piped["stderr"], testing::says("standard input: several processes cannot share a stream"));
}

TEST_CASE("on several machines, an error names the one that had it") {
    Files files = untidy_files();
    files["p.csv"] += "img0,c5,high\n";
    CHECK_THAT(run(3, "--priors p.csv", files, "aggregate_apart")["stderr"],
               testing::says("aggregate_apart on machine2: p.csv, line 622"));
}

TEST_CASE("the help is printed once") {
    const std::string help = run(2, "--help", {})["stdout"];
    CHECK(help.find("--quiz-answers") != std::string::npos);
    CHECK(help.find("--quiz-answers") == help.rfind("--quiz-answers"));
}
