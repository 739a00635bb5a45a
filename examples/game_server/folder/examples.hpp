#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "game_server/folder/pictures.hpp"
#include "game_server/store/project.hpp"

namespace game {

/// Makes the project's examples those of the folder, and returns how many are new. Each is either a reference picture
/// or a question, never both, since a picture that is shown with its name would give the answer away.
std::size_t match_examples(Project& project, std::vector<Pictures::Example> found,
                           const std::unordered_map<std::string, ClassId>& species);

}  // namespace game
