#include "game_server/folder/descriptions.hpp"

#include <vector>

#include "support/tables/table.hpp"
#include "support/text/unicode.hpp"

namespace game {
namespace {

const support::Schema description_schema{support::FileKind::names,
                                         {{support::Role::label, "label", "label > species scientificname name"}},
                                         {{support::Role::mark, "common_name", "commonname > vernacularname"},
                                          {support::Role::reference, "note", "note > notes description"}}};

}  // namespace

Descriptions::Descriptions(const fs::path& folder, support::Notes& notes) {
    constexpr std::size_t longest_name = 60;
    constexpr std::size_t longest_note = 400;
    if (!exists(folder / "species.csv")) {
        return;
    }
    const support::ReadOptions options;
    support::Reading reading{support::Collected(1), options, notes};
    const support::Table table(reading.open(folder / "species.csv"), description_schema, reading);
    if (!table.has(support::Role::mark) && !table.has(support::Role::reference)) {
        support::refuse("species.csv has no column common_name or note; start it with the line label,common_name,note");
    }
    table.scan([&](support::Cells cells, std::size_t offset) {
        const auto text = [&](support::Role role) { return std::string(support::trim(table.cell(cells, role))); };
        const std::string name = text(support::Role::label);
        const Description row{text(support::Role::mark), text(support::Role::reference)};
        const auto check_length = [&](const char* what, const std::string& cell, std::size_t most) {
            if (const std::size_t length = support::characters(cell).size(); length > most) {
                table.file->refuse_at(offset, "the ", what, " has ", length, " characters, and may have ", most);
            }
        };
        check_length("common name", row.common_name, longest_name);
        check_length("note", row.note, longest_note);
        if (by_name_.emplace(name, row).first->second != row) {
            table.file->refuse_at(offset, support::shown(name), " has another row above");
        }
        return true;
    });
}

void Descriptions::apply(Database& db, const std::unordered_map<std::string, ClassId>& species,
                         support::Notes& notes) const {
    std::map<ClassId, Description> known;
    std::vector<std::string> unknown;
    for (const auto& [name, description] : by_name_) {
        if (const auto found = species.find(name); found != species.end()) {
            known.emplace(found->second, description);
        } else {
            unknown.push_back(name);
        }
    }
    set_descriptions(db, known);
    if (!unknown.empty()) {
        support::warn(notes, "species.csv has ", counted(unknown.size(), "name"), " that the project lacks, such as ",
                      support::shown(unknown.front()), "; spell each as its folder in examples");
    }
}

}  // namespace game
