#include <tsl/robin_map.h>

#include "support/inputs.hpp"
#include "support/text/unicode.hpp"

namespace support {
namespace {

/// Names that are the same without case, spacing, a full stop at their end or the ".0" of a whole number.
void warn_of_look_alikes(const Names& names, const std::string& kind, const Names& groups, Notes& notes) {
    constexpr std::size_t most = 5;
    tsl::robin_map<std::string, std::size_t> first(2 * names.texts.size());
    const auto name = [&](std::size_t id) { return id < names.size() ? names[id] : groups[id - names.size()]; };
    std::size_t count = 0;
    for (std::size_t id = names.numbers.size(); id < names.size() + groups.size(); ++id) {
        std::string key = fold(name(id));
        key.resize(key.size() - (has_point_zero(key) ? 2 : (key.ends_with('.') ? 1 : 0)));
        const auto number = small_number(key) == no_key ? std::nullopt : names.find(key);
        const std::size_t other = first.emplace(std::move(key), number.value_or(id)).first->second;
        if (other != id && ++count <= most) {
            const bool mixed = other < names.size() && id >= names.size();
            warn(notes, "the ", kind, mixed ? " " : "s ", shown(name(other)), mixed ? " and the group " : " and ",
                 shown(name(id)), " differ only in case, spacing or a point, and are kept apart");
        }
    }
    if (count > most) {
        warn(notes, "and so for ", counted(count - most, "more " + kind));
    }
}

/// Such as 1.23457E+11, 1,234 or 1 234, or digits of full width.
bool is_formatted_number(std::string_view name) {
    if (name.starts_with('\xEF') || name.find("E+") != nowhere || name.find("e+") != nowhere) {
        return parse_number(name, false).has_value();
    }
    bool grouped = name.size() > 4 && name.size() % 4 != 0 && name[0] != '0';
    for (std::size_t i = 0; grouped && i < name.size(); ++i) {
        grouped = (name.size() - i) % 4 == 0 ? name[i] == ',' || name[i] == '.' || name[i] == ' ' : is_digit(name[i]);
    }
    return grouped;
}

/// Such as "oak#elm", where both are labels too.
bool is_list_of_labels(std::string_view name, const Names& classes) {
    const std::vector<std::string> parts = split(name, "#,;\n");
    return parts.size() > 1 &&
           std::ranges::all_of(parts, [&](const std::string& part) { return classes.find(trim(part)).has_value(); });
}

}  // namespace

void check_spelling(const Dataset& data, Notes& notes) {
    const auto warn_of_first = [&](const Names& names, const char* kind, const auto& is_odd, const char* fault) {
        std::string odd;
        for (std::size_t i = 0; i < names.texts.size() && odd.empty(); ++i) {
            odd = is_odd(names.texts[i]) ? shown(names.texts[i]) : "";
        }
        if (odd = first_text(odd, data.shards); !odd.empty()) {
            warn(notes, "the ", kind, " ", odd, " looks like ", fault);
        }
    };
    warn_of_look_alikes(data.classes, "label", data.groups, notes);
    warn_of_look_alikes(data.annotators, "annotator", {}, notes);
    warn_of_first(
        data.items, "item",
        [](std::string_view name) { return (is_digit(name[0]) || name[0] == '\xEF') && is_formatted_number(name); },
        "a number that a spreadsheet has formatted or rounded; ids are text, so export them as text");
    warn_of_first(
        data.classes, "label", [&](std::string_view name) { return is_list_of_labels(name, data.classes); },
        "a list of labels, but is read as one class; if it is a list, join its labels with |");
}

}  // namespace support
