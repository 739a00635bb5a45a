#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace support {

/// Joins the steps of a path that is one label, such as Quercus and alba.
inline constexpr char path_mark = '\x1F';

/// Whether the option `question` takes in a question. It may list several, and a task's includes its dropdowns.
[[nodiscard]] bool is_asked(std::string_view question, const std::string& wanted);

/// Whether a cell holds JSON, or a list as Python prints it, rather than a name such as "[unknown]".
[[nodiscard]] bool is_packed(std::string_view cell);

/// Gets a class that was chosen, with the question if the answer names one.
using TakeClass = std::function<void(const std::string& question, std::string_view label)>;

/// Finds the classes in such a cell, in the shapes that the platforms write. Given a question, it passes over the
/// others. Returns false if some of the rest is not a choice of classes. In a form's answers, each key is a question.
[[nodiscard]] bool unpack(std::string_view cell, const std::string& wanted, bool is_form, const TakeClass& take);

}  // namespace support
