#include "support/command_line.hpp"

#include <sched.h>

#include <crowdsage/version.hpp>
#include <filesystem>
#include <thread>

namespace support {
namespace {

std::size_t usable_cores() {
#ifdef __linux__
    if (cpu_set_t cores; ::sched_getaffinity(0, sizeof cores, &cores) == 0) {
        return static_cast<std::size_t>(CPU_COUNT(&cores));
    }
#endif
    return std::clamp(std::thread::hardware_concurrency(), 1U, 1024U);
}

/// Refuses an empty name, two readers of standard input, and an output that would replace another file of the run.
void check_files(const CLI::App& app) {
    namespace fs = std::filesystem;
    std::vector<std::pair<const CLI::Option*, fs::path>> files;
    for (const CLI::Option* option : app.get_options()) {
        const bool written = option->get_group() == output_files;
        for (const std::string& path :
             written || option->get_group() == input_files ? option->results() : CLI::results_t()) {
            if (path.empty()) {
                refuse(option->get_name(), " is empty; it must name a file");
            } else if (path != "-" || !written) {
                files.emplace_back(option, path == "-" ? "/dev/stdin" : path);
            }
        }
    }
    std::error_code error;
    const auto place = [&](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path, error), error); };
    const fs::path standard_input = "/dev/stdin";
    if (std::ranges::count_if(files, [&](const auto& file) { return file.second == standard_input; }) > 1) {
        refuse("only one file can be standard input (-)");
    }
    for (const auto& file : files) {
        if (file.first->get_group() != output_files || fs::is_other(file.second, error)) {
            continue;
        }
        for (const auto& other : files) {
            if (&file != &other && (fs::equivalent(file.second, other.second, error) ||
                                    (place(file.second) == place(other.second) && !error))) {
                refuse(file.first->get_name(), " would overwrite ", file.second.native(), ", which is the file of ",
                       other.first->get_name(), other.second == standard_input ? ", as standard input" : "");
            }
        }
    }
}

}  // namespace

CLI::Validator one_of(const std::vector<std::string>& allowed) {
    const std::string all = first_few(allowed, "|", std::identity());
    const auto check = [=](const std::string& text) {
        return std::ranges::count(allowed, text) > 0 ? "" : join("is ", shown(text), "; it must be one of ", all);
    };
    return {check, all};
}

void add_inputs(CLI::App& app, InputFiles& files) {
    app.option_defaults()->group(input_files);
    app.add_option(
        "--votes", files.votes,
        "item,annotator,label and optionally choices,shown; a wide table; or a platform's export. It takes several");
    app.add_option("--priors", files.priors,
                   "A classifier's item,label,probability, a wide or top-k table, or .npy. Several are combined");
    app.add_option("--quiz-answers", files.quiz_answers, "annotator,truth,answer,choices");
    app.add_option("--known", files.known,
                   "item,label: true labels that inference may use, such as a filled-in --audit. It takes several");
    app.add_option("--classes", files.classes,
                   "label: classes that the other files may lack, and the columns of a .npy file");
    app.add_option("--items", files.items, "item: the rows of a .npy file, or items that no other file has");
    CLI::Option* features =
        app.add_option("--features", files.features,
                       "A .npy file with a row of numbers for each of --items, to learn a classifier from");
    app.add_option("--examples", files.examples, "item,label: rows of --features that only teach, and are no items")
        ->needs(features);
    app.add_option("--taxonomy", files.taxonomy,
                   "label,parent, species,genus,family or a whole checklist; votes may then name any group");
    app.option_defaults()->group("Options");
}

void add_reading(CLI::App& app, ReadOptions& options, std::size_t processes) {
    options.threads = std::clamp<std::size_t>(std::thread::hardware_concurrency() / processes, 1, usable_cores());
    app.add_option("--threads", options.threads, "The result is the same with any number")->transform(within(1, 1024));
    app.option_defaults()->group("Reading files");
    app.add_option("--columns", options.columns, "Columns with unusual names, such as item=photo,annotator=who");
    app.add_option("--duplicates", options.duplicates, "Which of an annotator's votes on one item counts")
        ->check(one_of({"last", "first", "error"}));
    app.add_option(
           "--layout", options.layout,
           "wide: a row per item and a column per annotator or class; numbered: the same without an item column; "
           "people: a row per annotator and a column per item; files: a file of votes per annotator")
        ->check(one_of({"auto", "long", "wide", "numbered", "people", "files"}));
    app.add_option("--rank", options.rank, "The rank of the classes, or leaves for the taxonomy as it is written");
    app.add_option("--split", options.split, "Characters that join the labels of a list, besides |");
    app.add_option("--rename", options.rename, "OLD=NEW: reads one label as another")->allow_extra_args(false);
    app.add_option("--allow", options.allow, "Doubts that are not to stop the run")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(one_of(doubt_kinds));
    app.add_flag("--no-header", options.no_header,
                 "Some files have no header; --columns item=2,annotator=1 then gives positions");
    app.add_option("--separator", options.separator, "comma, semicolon, tab, space, | or :");
    app.add_option("--encoding", options.encoding, "Of the input")
        ->check(one_of({"auto", "utf-8", "utf-16le", "utf-16be", "windows-1252"}));
    app.add_option("--workflow", options.workflow, "The workflow to read, where votes come from several");
    app.add_option("--question", options.question, "The question to read, where votes answer several; T0,T1 joins two");
    app.add_option("--no-vote", options.no_vote, "Labels that mean no answer, such as -1")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--none", options.none, "Labels that mean none of the classes, such as \"not a plant\"")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* percent =
        app.add_flag("--percent", options.percent, "Probabilities are percentages, even without a % sign");
    app.add_flag("--logits", options.logits, "The classifier's scores are logits or log probabilities")
        ->excludes(percent);
    app.add_flag("--raw", options.raw,
                 "Take cells as they stand, and put no apostrophe before a =, +, - or @ in the output");
    app.option_defaults()->group("Options");
}

void add_seed(CLI::App& app, std::uint64_t& seed) {
    app.add_option("--seed", seed, "The same seed gives the same result")->transform(within(0, ~std::uint64_t{0}));
}

bool parse(CLI::App& app, std::span<char*> words) {
    app.set_version_flag("--version", std::string("crowdsage " CROWDSAGE_VERSION));
    for (CLI::Option* option : app.get_options({})) {
        const bool is_file = option->get_group() == input_files || option->get_group() == output_files;
        option->default_str(option->get_default_str() == "[]" ? "" : option->get_default_str());
        if (is_file) {
            option->type_name("FILE");
        }
    }
    try {
        app.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::Success& request) {
        app.exit(request);
        return false;
    } catch (const CLI::ValidationError& error) {
        std::string message = error.what();  // "--name: is ..."
        refuse(message.erase(std::min(message.find(": is "), message.size()), 1));
    } catch (const CLI::ParseError& error) {
        refuse(error.what(), "; --help lists the options");
    }
    check_files(app);
    return true;
}

}  // namespace support
