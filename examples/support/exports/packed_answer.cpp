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
    bool is_form;
    const TakeClass& take;
    bool whole = true;
    const Json nothing{};

    void walk(const Json& value, const std::string& question, std::size_t depth) {
        const auto has = [&](const char* key) { return value.contains(key); };
        if (depth > max_json_depth || has("x") || has("left") || has("points") || has("start") || has("tool")) {
            give_up(question);  // A mark on a picture or in a text.
        } else if (value.is_array() && !value.empty() && value[0].contains("select_label")) {
            // Each of Zooniverse's dropdowns narrows the one before, so the last that is answered counts.
            const auto last = std::find_if(value.rbegin(), value.rend(), [](const Json& list) {
                return list.contains("value") && !list["value"].is_null();
            });
            walk(last != value.rend() ? *last : nothing, question, depth + 1);
        } else if (value.is_array()) {
            std::ranges::for_each(value, [&](const Json& part) { walk(part, question, depth + 1); });
        } else if (value.is_object()) {
            walk_object(value, question, depth + 1);
        } else if (!value.is_null() && is_wanted(question)) {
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

    [[nodiscard]] bool is_wanted(const std::string& question) const {
        return wanted.empty() || question.empty() || question == wanted;
    }
    void give_up(const std::string& question) { whole = whole && !is_wanted(question); }
};

}  // namespace

bool is_packed(std::string_view cell) {
    return (cell.starts_with('[') || cell.starts_with('{')) &&
           (cell.find_first_of("\"'") == cell.find_first_not_of("[{ \n") || nlohmann::json::accept(cell));
}

bool unpack(std::string_view cell, const std::string& wanted, bool is_form, const TakeClass& take) {
    std::string text(cell);
    if (text.find('"') == nowhere) {
        std::ranges::replace(text, '\'', '"');
    }
    const auto answer = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    Unpacker unpacker{wanted, is_form, take, !answer.is_discarded()};
    if (unpacker.whole) {
        unpacker.walk(answer, "", 0);
    }
    return unpacker.whole;
}

}  // namespace support
