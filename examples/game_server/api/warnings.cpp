#include "game_server/api/warnings.hpp"

#include "game_server/api/views.hpp"

namespace game {
namespace {

using Warnings = std::vector<std::string>;
using support::shown;

/// Such as: 3 pictures, such as "a.jpg",
std::string some(std::size_t count, const char* noun, const std::string& first) {
    const std::string many = std::string_view(noun) == "species" ? join(count, " species") : counted(count, noun);
    return count == 1 ? join("The ", noun, " ", shown(first)) : join(many, ", such as ", shown(first), ",");
}

void add_upkeep(const Upkeep& upkeep, bool is_away, Warnings& warnings) {
    const Intake& intake = upkeep.intake;
    if (is_away) {
        warnings.emplace_back("The pictures are not in their folder, so play is paused until they are back.");
    } else if (!upkeep.folder_fault.empty()) {
        warnings.push_back(join("Nothing new is taken in until this is mended: ", upkeep.folder_fault, "."));
    } else if (intake.waiting > 0) {
        warnings.push_back(join("The server has yet to read ", counted(intake.waiting, "picture"), "."));
    }
    if (!upkeep.store_fault.empty()) {
        warnings.push_back(join("The last refit or snapshot failed: ", upkeep.store_fault, "."));
    }
    if (const std::size_t count = intake.left_out.size(); count > 0) {
        warnings.push_back(join(some(count, "file", intake.left_out.front().file), count == 1 ? " is" : " are",
                                " left out. The Project screen says why."));
    }
    constexpr std::string_view mark = "warning: ";
    for (const std::string& note : intake.notes) {
        if (note.starts_with(mark)) {
            warnings.push_back(join("Check the CSV files: ", note.substr(mark.size()), "."));
        }
    }
}

void add_features(const Embedder::State& state, const Campaign<Scalar>& campaign, Warnings& warnings) {
    if (!state.fault.empty()) {
        warnings.push_back(
            join("New pictures get no features, so no classifier suggests species for them: ", state.fault, "."));
    } else if (state.waiting > 0) {
        warnings.push_back(join("The server has yet to find the features of ", counted(state.waiting, "picture"), "."));
    } else if (campaign.feature_source().size > 0 && campaign.evidence().priors().listed() == 0) {
        warnings.emplace_back(
            "No classifier has been learned yet. That takes examples or votes of species that the model can tell "
            "apart.");
    }
}

void add_items(const View& view, bool has_priors, Warnings& warnings) {
    const Campaign<Scalar>& campaign = view.campaign;
    std::vector<ItemId> gone;
    std::vector<ItemId> unscored;
    for (std::uint32_t id = 0; id < campaign.sizes().items; ++id) {
        const ItemId item{id};
        const bool is_gone = view.absent.contains(item);
        if ((is_gone || (has_priors && campaign.given_prior(item).listed().empty())) &&
            campaign.item(item).status != ItemStatus::removed && !view.absent.joined.contains(item)) {
            (is_gone ? gone : unscored).push_back(item);
        }
    }
    const auto add = [&](const std::vector<ItemId>& items, const char* one, const char* several) {
        if (!items.empty()) {
            warnings.push_back(join(some(items.size(), "picture", find_item(view.db, items.front()).value().name),
                                    items.size() == 1 ? one : several));
        }
    };
    add(gone, " is gone from the folder. It keeps its votes, and is given to nobody.",
        " are gone from the folder. They keep their votes, and are given to nobody.");
    add(unscored, " has no scores of its own in priors.csv.", " have no scores of their own in priors.csv.");
}

void add_species(const View& view, Warnings& warnings) {
    std::vector<Named<ClassId>> bare = species_without_examples(view.db);
    std::erase_if(bare, [&](const Named<ClassId>& species) { return view.campaign.heir(species.id) != species.id; });
    if (!bare.empty()) {
        warnings.push_back(join(some(bare.size(), "species", bare.front().name), bare.size() == 1 ? " has" : " have",
                                " no examples for players to learn from."));
    }
}

void add_findings(const View& view, Warnings& warnings) {
    constexpr std::size_t most = 5;  // Of each kind.
    const Findings findings = view.campaign.model() ? view.campaign.model()->findings() : Findings();
    if (findings.classifier_useless) {
        warnings.emplace_back("The classifier agrees with the players no more than by chance. Check priors.csv.");
    }
    if (findings.classifier_learned_votes) {
        warnings.push_back(join("The classifier ", support::learned_votes_warning, "."));
    }
    for (std::size_t i = 0; i < std::min(most, findings.lacking_classes.size()); ++i) {
        warnings.push_back(
            join("The classifier seems to lack ", taxon_name(view.db, findings.lacking_classes[i]), "."));
    }
    for (std::size_t i = 0; i < std::min(most, findings.classifier_mistakes.size()); ++i) {
        const ClassifierMistake& mistake = findings.classifier_mistakes[i];
        warnings.push_back(join("The classifier often takes ", taxon_name(view.db, mistake.voted), " for ",
                                taxon_name(view.db, mistake.predicted), "."));
    }
    if (!findings.linked_accounts.empty() || !findings.twin_accounts.empty()) {
        warnings.emplace_back("Some accounts vote like one person. The Players screen names them.");
    }
    const SpotChecks checks = view.campaign.spot_checks();
    if (const double threshold = view.campaign.options().threshold; checks.high < threshold && threshold < 1) {
        warnings.push_back(join("Spot checks show that at most ", support::fixed(100 * checks.high, 1),
                                "% of validated labels are right, which is below the threshold."));
    }
}

}  // namespace

std::vector<std::string> find_warnings(Host& host) {
    Warnings warnings;
    const Upkeep upkeep = host.keeper.state();
    add_upkeep(upkeep, host.keeper.folder_is_away(), warnings);
    const Embedder::State features = host.embedder.state();
    host.store.read([&](const View& view) {
        add_features(features, view.campaign, warnings);
        if (upkeep.intake.waiting == 0) {  // A picture that has yet to be read again would seem to be gone.
            add_items(view, upkeep.intake.has_priors, warnings);
        }
        add_species(view, warnings);
        add_findings(view, warnings);
    });
    return warnings;
}

}  // namespace game
