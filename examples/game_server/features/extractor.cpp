#include "game_server/features/extractor.hpp"

#include <glib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <memory>

namespace game {
namespace {

/// Returns what a shell's command line has printed.
std::string output_of(const std::string& line) {
    const auto in_child = [](void* /*data*/) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpriority(PRIO_PROCESS, 0, 10);  // The players come first.
    };
    std::array<std::string, 3> words{"/bin/sh", "-c", "exec " + line};
    std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    char* output = nullptr;
    char* complaint = nullptr;
    int status = -1;
    g_spawn_sync(nullptr, arguments.data(), nullptr, G_SPAWN_DEFAULT, in_child, nullptr, &output, &complaint, &status,
                 nullptr);
    const std::unique_ptr<char, void (*)(void*)> owns_output(output, g_free), owns_complaint(complaint, g_free);
    if (status != 0) {
        const std::string all(complaint != nullptr ? g_strchomp(complaint) : "");
        throw std::runtime_error(all.empty() ? "the command for features failed" : all.substr(all.rfind('\n') + 1));
    }
    return output;
}

std::string quoted(const std::string& word) {
    return std::unique_ptr<char, void (*)(void*)>(g_shell_quote(word.c_str()), g_free).get();
}

}  // namespace

std::string installed_features_command() {
    const std::unique_ptr<char, void (*)(void*)> path(g_find_program_in_path("crowdsage-features"), g_free);
    return path ? quoted(path.get()) : "";
}

Extracted extract(const std::string& command, const std::string& model, std::span<const fs::path> pictures) {
    if (command.empty()) {
        throw std::runtime_error(join("there is no command for features; ", how_to_get_features));
    }
    std::string line = join(command, model.empty() ? "" : " --model=" + quoted(model), " --print");
    for (const fs::path& picture : pictures) {
        line += " " + quoted(absolute(picture));
    }
    const std::string output = output_of(line);
    try {
        const Json all = Json::parse(output);
        Extracted found{
            {join(all.at("identity").get<std::string>(), " ", all.at("model").get<std::string>()), all.at("size")},
            all.at("features")};
        const auto fits = [&](const std::vector<float>& row) {
            return (row.empty() || row.size() == found.source.size) &&
                   std::ranges::all_of(row, [](float number) { return std::isfinite(number); });
        };
        if (found.features.size() != pictures.size() || !std::ranges::all_of(found.features, fits) ||
            found.source.size - 1 >= max_feature_size) {
            throw std::runtime_error("the command for features gave the wrong number of them");
        }
        return found;
    } catch (const Json::exception& error) {
        throw std::runtime_error(join("the command for features did not print them as JSON: ", error.what()));
    }
}

}  // namespace game
