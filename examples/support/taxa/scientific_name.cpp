#include "support/taxa/scientific_name.hpp"

#include <algorithm>

#include "support/tables/columns.hpp"
#include "support/text/cells.hpp"

namespace support {
namespace {

bool is_lower_case(std::string_view word) {
    return word.size() > 1 && word[0] >= 'a' &&
           std::ranges::all_of(word, [](char c) { return (c >= 'a' && c <= 'z') || c == '-' || (c & 0x80) != 0; });
}

bool is_epithet(const std::string& word) {
    return is_lower_case(word) && (word[0] & 0x80) == 0 &&
           (word.size() > 5 || !fits("de del della den der di da du van von la le ex et in and non sensu", word));
}

}  // namespace

ScientificName::ScientificName(std::string_view name) : bare(name) {
    const std::vector<std::string> parts = split(name, " ");
    if (name.empty() || name[0] < 'A' || name[0] > 'Z' || !is_lower_case(std::string_view(parts[0]).substr(1))) {
        return;
    }
    std::string found = parts[0];
    std::string author;
    std::size_t count = 1;
    vague = parts.size() == 2 && parts[1].size() < 7 && fits("sp sp. spp spp. spec. indet indet.", parts[1]);
    for (std::size_t at = 1; at < parts.size() && !vague; ++at) {
        const std::string& word = parts[at];
        const bool leads_to_epithet = at + 1 < parts.size() && is_epithet(parts[at + 1]);
        if (leads_to_epithet && count > 1 && fits("subsp. ssp. subsp ssp var. var subvar. f. forma", word)) {
            found += ' ' + parts[++at];
            ++count;
        } else if (leads_to_epithet && at == 1 && (word == "×" || word == "x")) {
            found += " ×" + parts[++at];
            ++count;
        } else if (author.empty() && (is_epithet(word) || (at == 1 && word.starts_with("×") && word.size() > 3))) {
            found += ' ' + word;
            ++count;
        } else if (leads_to_epithet && at == 1 && word == "cf.") {
            within = found + ' ' + parts[2];
            return;
        } else if (author.empty() && ((word.find('/') != nowhere && is_epithet(word.substr(0, word.find('/')))) ||
                                      (count > 1 && fits("agg. s.l. s.s. s.str. [*", word)))) {
            within = found;
            return;
        } else if (word.empty() || is_epithet(word) || word[0] == '\'' || word[0] == '[' || word.starts_with("‘") ||
                   (author.empty() && (is_digit(word[0]) || (word[0] >= 'a' && word.back() == '.') ||
                                       fits("x × Juv. Ad. Imm. Subad. Sp. Spp.", word)))) {
            return;  // Such as a cultivar, a hybrid or an age.
        } else if (at > 1 || word[0] != '(' || !leads_to_epithet) {
            author += word;
        }
    }
    bare = std::move(found);
    words = count;
    unsure = !author.empty() && author.find_first_of(".&") == std::string::npos &&
             std::ranges::count_if(author, is_digit) != 4 && (author[0] != '(' || author.back() == ')');
}

}  // namespace support
