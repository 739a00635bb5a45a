#include "support/mismatches.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/errors.hpp"
#include "support/unicode.hpp"

namespace support {
namespace {

void warn_if_apart(const Usage& a, const Usage& b, std::vector<char> Usage::*list, const char* kind, const Names& names,
                   Notes& notes) {
    const std::vector<char>& in_a = a.*list;
    const std::vector<char>& in_b = b.*list;
    if (in_a.empty() || in_b.empty()) {
        return;
    }
    for (std::size_t id = 0; id < in_a.size(); ++id) {
        if (in_a[id] != 0 && in_b[id] != 0) {
            return;
        }
    }
    const auto example = [&](const std::vector<char>& used) {
        return shown(names[static_cast<std::size_t>(std::find(used.begin(), used.end(), 1) - used.begin())]);
    };
    notes.push_back(join("warning: ", a.file, " and ", b.file, " share no ", kind,
                         ", so the ids probably do not match: ", "one has ", example(in_a), " and the other ",
                         example(in_b)));
}

/// What is left of a label without case, spacing, a full stop at its end or the ".0" of a whole number.
std::string likeness(std::string_view label) {
    std::string folded = fold(label);
    folded.resize(folded.size() - (has_point_zero(folded) ? 2 : (folded.ends_with('.') ? 1 : 0)));
    return folded;
}

void warn_of_look_alikes(const Names& classes, Notes& notes) {
    constexpr std::size_t most = 5;
    std::unordered_map<std::string, std::size_t> first;
    std::size_t count = 0;
    for (std::size_t id = classes.numbers().size(); id < classes.size(); ++id) {
        const std::string key = likeness(classes[id]);
        const auto number = small_number(key) == text_key ? std::nullopt : classes.find(key);
        const std::size_t other = first.emplace(key, number.value_or(id)).first->second;
        if (other != id && ++count <= most) {
            notes.push_back(join("warning: the labels ", shown(classes[other]), " and ", shown(classes[id]),
                                 " differ only in case, spacing or a point, and are different classes"));
        }
    }
    if (count > most) {
        notes.push_back(join("warning: and so for ", counted(count - most, "more label")));
    }
}

/// Such as 1.23457E+11, 1,234 or 1 234.
bool is_formatted_number(std::string_view name) noexcept {
    if (name.find("E+") != std::string_view::npos) {
        return is_plain_number(name) || (name.size() > 2 && name[1] == ',' && is_plain_number(name.substr(2)));
    }
    bool grouped = name.size() > 4 && name.size() % 4 != 0 && name[0] != '0';
    for (std::size_t i = 0; grouped && i < name.size(); ++i) {
        const char c = name[i];
        grouped = (name.size() - i) % 4 == 0 ? c == ',' || c == '.' || c == ' ' : is_digit(c);
    }
    return grouped;
}

void warn_of_spreadsheet_items(const Names& items, Notes& notes) {
    for (std::size_t i = 0; i < items.texts().size() && items.texts()[i].front() <= '9'; ++i) {
        if (is_formatted_number(items.texts()[i])) {
            notes.push_back(join("warning: item ", shown(items.texts()[i]), " looks like a number that a spreadsheet ",
                                 "has formatted or rounded; ids are text, so export them as text"));
            break;
        }
    }
    for (const char* const name : {"Total", "TOTAL", "Totals", "Grand Total", "Sum"}) {
        if (items.find(name)) {
            notes.push_back(join("warning: ", shown(name), " is read as an item; if it is a row of totals, remove it"));
        }
    }
}

}  // namespace

void warn_of_mismatches(const Usages& used, const Names& items, const Names& classes, Notes& notes) {
    const Usage& main = used.votes.labels.empty() ? used.priors : used.votes;
    warn_if_apart(used.votes, used.priors, &Usage::items, "item", items, notes);
    warn_if_apart(used.votes, used.priors, &Usage::labels, "label", classes, notes);
    warn_if_apart(main, used.quiz_answers, &Usage::labels, "label", classes, notes);
    warn_if_apart(main, used.known, &Usage::items, "item", items, notes);
    warn_if_apart(main, used.known, &Usage::labels, "label", classes, notes);
    warn_of_look_alikes(classes, notes);
    warn_of_spreadsheet_items(items, notes);
}

}  // namespace support
