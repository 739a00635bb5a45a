#include "game_server/folder/examples.hpp"

#include <array>

#include "game_server/store/names.hpp"

namespace game {
namespace {

/// A species' first picture is a reference, and then every fifth.
void add_example(Project& project, ClassId label, const std::string& file) {
    constexpr int most_references = 3;
    constexpr int pictures_per_reference = 5;
    const Json has = project.db.row(
        "SELECT count(*) AS pictures, ifnull(sum(reference), 0) AS refs FROM examples WHERE species = ?", label);
    const int references = has["refs"];
    const bool reference = references < most_references && has["pictures"] >= references * pictures_per_reference;
    const ExampleId example = project.db.value(
        "INSERT INTO examples (species, file, reference) VALUES (?, ?, ?) RETURNING id", label, file, reference);
    if (!reference) {
        project.campaign.add_examples(label, std::array{example});
    }
}

/// A species that loses its last reference gets one from among its questions.
void remove_example(Project& project, ExampleId example) {
    const ClassId label = project.db.value("DELETE FROM examples WHERE id = ? RETURNING species", example);
    project.campaign.remove_examples(label, std::array{example});
    const Json next =
        project.db.row("SELECT id, reference FROM examples WHERE species = ? ORDER BY reference DESC LIMIT 1", label);
    if (!next.is_null() && next["reference"] == 0) {
        const ExampleId promoted = next["id"];
        project.db.run("UPDATE examples SET reference = 1 WHERE id = ?", promoted);
        project.campaign.remove_examples(label, std::array{promoted});
    }
}

}  // namespace

std::size_t match_examples(Project& project, std::vector<Pictures::Example> found,
                           const std::unordered_map<std::string, ClassId>& species) {
    auto gone = ids_by_name<ExampleId>(project.db, "SELECT id, file FROM examples");
    std::erase_if(found, [&](const Pictures::Example& each) { return gone.erase(each.file) > 0; });
    for (const auto& [file, example] : gone) {
        remove_example(project, example);
    }
    for (const auto& [file, name] : found) {
        add_example(project, project.campaign.heir(species.at(name)).label(), file);
    }
    return found.size();
}

}  // namespace game
