#pragma once

#include <map>
#include <string_view>

namespace game {

/// The text of each file in the folder page/, by a path such as "/js/app.js". embed_page.cmake writes the definition.
extern const std::map<std::string_view, std::string_view> page_files;

}  // namespace game
