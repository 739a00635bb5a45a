#include "support/exports/packed_answer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/read_options.hpp"
#include "support/text/cells.hpp"
#include "support/text/unicode.hpp"

namespace support {
namespace {

struct Unpacker {
    using Json = nlohmann::json;

    const std::string& wanted;
    const TakeClass& take;
    bool whole = true;
    const Json nothing{};

    void walk(const Json& value, const std::string& question, std::size_t depth) {
        const bool is_wanted = wanted.empty() || question.empty() || question == wanted;
        const auto has = [&](const char* key) { return value.contains(key); };
        if (depth > max_json_depth || has("x") || has("left") || has("points") || has("start") || has("tool") ||
            has("text")) {
            whole = whole && !is_wanted;  // A mark on a picture or in a text.
        } else if (value.is_array()) {
            std::ranges::for_each(value, [&](const Json& part) { walk(part, question, depth + 1); });
        } else if (value.is_object()) {
            walk_object(value, question, depth + 1);
        } else if (!value.is_null() && is_wanted) {
            const std::string text = value.is_string() ? normalise(value.get_ref<const std::string&>()) : value.dump();
            take(question, trim(text));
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
                walk(path.is_array() && !path.empty() ? path.back() : path, question, depth);
            }
            return;
        }
        for (const char* const key : {"choice", "choices", "label", "labels", "rating", "value", "select_label"}) {
            if (object.contains(key)) {  // A dropdown of Zooniverse's that has only the last is unanswered.
                return walk(key == std::string_view("select_label") ? nothing : object[key], question, depth);
            }
        }
        // Mechanical Turk has {NAME: {VALUE: true}} for each button, and else a key for each question.
        for (const auto& [key, part] : object.items()) {
            const Json& state = part.is_object() && part.contains("on") ? part["on"] : part;
            const bool is_button = state.is_boolean();
            const bool has_buttons =
                part.is_object() && std::ranges::all_of(part, &Json::is_boolean) && part.size() == 1;
            is_button ? walk(state == true ? Json(key) : Json(), question, depth)
                      : walk(part, has_buttons ? question : key, depth);
        }
    }
};

}  // namespace

bool is_packed(std::string_view cell) {
    return (cell.starts_with('[') || cell.starts_with('{')) &&
           (cell.find_first_of("\"'") == cell.find_first_not_of("[{ \n") || nlohmann::json::accept(cell));
}

bool unpack(std::string_view cell, const std::string& wanted, const TakeClass& take) {
    std::string text(cell);
    if (text.find('"') == nowhere) {
        std::ranges::replace(text, '\'', '"');
    }
    const auto answer = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    Unpacker unpacker{wanted, take, !answer.is_discarded()};
    if (unpacker.whole) {
        unpacker.walk(answer, "", 0);
    }
    return unpacker.whole;
}

}  // namespace support
