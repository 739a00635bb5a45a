#include "support/exports/packed_answer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/taxa/checklist.hpp"

namespace support {
namespace {

struct Unpacker {
    using Json = nlohmann::json;

    const std::string& wanted;
    bool is_form;
    const TakeClass& take;
    bool whole = true;
    const Json nothing{};

    static std::string text_of(const Json& value) {
        return value.is_string() ? std::string(trim(normalise(value.get_ref<const std::string&>())))
                                 : std::string(without_point_zero(value.dump()));
    }

    void walk(const Json& value, const std::string& question, std::size_t depth) {
        const auto has = [&](const char* key) { return value.contains(key); };
        if (depth > max_json_depth || has("x") || has("left") || has("points") || has("start") || has("tool")) {
            give_up(question);  // A mark on a picture or in a text.
        } else if (value.is_array() && !value.empty() && value[0].contains("select_label")) {
            walk_dropdowns(value, question, depth + 1);
        } else if (value.is_array()) {
            for (const Json& part : value) {
                is_shortcut(part) ? walk_shortcut(part, value, depth + 1) : walk(part, question, depth + 1);
            }
        } else if (value.is_object()) {
            walk_object(value, question, depth + 1);
        } else if (!value.is_null() && is_asked(question, wanted)) {
            take(question, text_of(value));
        }
    }

    /// Zooniverse's "Nothing here" is a task with no question, and a list of texts for its value.
    [[nodiscard]] bool is_shortcut(const Json& task) const {
        return task.contains("task_label") && (task["task_label"].is_null() || task["task_label"].dump() == R"("")") &&
               task.contains("value") && task["value"].is_array() &&
               std::ranges::all_of(task["value"], &Json::is_string) && task.value("task", nothing) != wanted;
    }

    /// Takes a shortcut for the answer to the task that was left empty.
    void walk_shortcut(const Json& shortcut, const Json& tasks, std::size_t depth) {
        const auto is_open = [&](const Json& task) {
            return task.contains("task") && !is_shortcut(task) && task.value("value", nothing).empty();
        };
        const auto open = std::ranges::find_if(tasks, is_open);
        walk(shortcut["value"],
             open != tasks.end() ? text_of((*open)["task"])
                                 : (tasks.size() == 1 ? "" : text_of(shortcut.value("task", nothing))),
             depth);
    }

    /// Dropdowns such as family, genus and species narrow each other, so the last that is answered counts. Any other
    /// is a question of its own.
    void walk_dropdowns(const Json& lists, const std::string& question, std::size_t depth) {
        const auto title = [&](std::size_t at) {
            return lists[at].contains("select_label") ? text_of(lists[at]["select_label"]) : "";
        };
        const auto rank = [&](std::size_t at) {
            Rank found = 0;
            for (const std::string& word : split(title(at), " ?:")) {
                found = std::max(found, fits("kind type category subcategory group name taxon", fold(word))
                                            ? genus_rank
                                            : rank_of(fold(word)));
            }
            return found;
        };
        const auto is_answered = [&](const Json& list) { return list.contains("value") && !list["value"].is_null(); };
        for (std::size_t first = 0, end = 1; first < lists.size(); first = end++) {
            const Json* last = &lists[first];
            for (; end < lists.size() && rank(end - 1) > species_rank && rank(end) > 0; ++end) {
                last = is_answered(lists[end]) ? &lists[end] : last;
            }
            const std::string own = join(question, ": ", title(first));
            const bool alone = first == 0 && wanted.find(own) == nowhere &&
                               std::none_of(lists.begin() + static_cast<std::ptrdiff_t>(end), lists.end(), is_answered);
            walk(*last, alone ? question : own, depth);
        }
    }

    void walk_object(const Json& object, const std::string& question, std::size_t depth) {
        for (const char* const key : {"task", "from_name"}) {  // Zooniverse and Label Studio.
            if (object.contains(key) && object[key].is_string()) {
                return walk(object.contains("value") ? object["value"] : nothing, object[key], depth);
            }
        }
        if (object.contains("taxonomy")) {  // Label Studio gives the path from the root to each class.
            for (const Json& path : object["taxonomy"]) {
                std::string steps;
                std::ranges::for_each(path, [&](const Json& step) {
                    (steps += steps.empty() ? "" : std::string(1, path_mark)) += text_of(step);
                });
                walk(steps, question, depth);
            }
            return;
        }
        for (const char* const key : {"choice", "choices", "label", "labels", "rating", "value", "select_label"}) {
            if (object.contains(key)) {  // A dropdown of Zooniverse's that has only the last is unanswered.
                return walk(key == std::string_view("select_label") ? nothing : object[key], question, depth);
            }
        }
        // A button is {CLASS: true}, or in Mechanical Turk {CLASS: {"on": true}} or {NAME: {CLASS: true}}.
        for (const auto& [key, part] : object.items()) {
            if (const Json& state = part.contains("on") ? part["on"] : part; state.is_boolean()) {
                walk(state == true ? Json(key) : Json(), question, depth);
            } else if (is_form && question.empty()) {
                const bool is_button = part.is_object() && part.size() == 1 && part.front().is_boolean();
                walk(part, is_button ? question : key, depth);
            } else {
                give_up(question);
            }
        }
    }

    void give_up(const std::string& question) { whole = whole && !is_asked(question, wanted); }
};

}  // namespace

bool is_asked(std::string_view question, const std::string& wanted) {
    const auto is_it = [&](const std::string& one) {
        return question == trim(one) || question.starts_with(one + ": ");
    };
    return wanted.empty() || question.empty() || is_it(wanted) || std::ranges::any_of(split(wanted, ","), is_it);
}

bool is_packed(std::string_view cell) {
    return (cell.starts_with('[') || cell.starts_with('{')) &&
           (cell.find_first_of("\"'") == cell.find_first_not_of("[{ \n") || nlohmann::json::accept(cell));
}

bool unpack(std::string_view cell, const std::string& wanted, bool is_form, const TakeClass& take) {
    std::string text(cell);
    if (text.find('"') == nowhere) {
        std::ranges::replace(text, '\'', '"');
    }
    // What lies deeper than the limit is dropped, since copying or printing it could overflow the stack.
    const auto is_shallow = [](int depth, auto /*event*/, const auto& /*value*/) {
        return std::cmp_less_equal(depth, max_json_depth + 2);
    };
    const auto answer = nlohmann::json::parse(text, is_shallow, /*allow_exceptions=*/false);
    Unpacker unpacker{wanted, is_form, take, !answer.is_discarded()};
    if (unpacker.whole) {
        unpacker.walk(answer, "", 0);
    }
    return unpacker.whole;
}

}  // namespace support
