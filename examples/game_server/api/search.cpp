// Finding a species by its name, or in the gallery of all.

#include <set>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// The cards from the query's `from` on, with the number of all.
Json some_cards(const Call& call, const View& view, const std::vector<Taxon>& taxa, std::size_t most) {
    Json found = Json::array();
    for (std::size_t at = query_number(call, "from").value_or(0); at < taxa.size() && found.size() < most; ++at) {
        found.push_back(card(view, taxa[at]));
    }
    return {{"found", found}, {"total", taxa.size()}};
}

}  // namespace

/// A group of one species is left out, since it says no less than that species.
Json search_names(Call& call, const View& view) {
    constexpr std::size_t longest = 100;
    const std::string typed = query_text(call, "q");
    if (typed.size() > longest) {
        deny(400, "a search may have ", longest, " bytes");
    }
    std::vector<Taxon> taxa;
    std::set<ClassId> listed;
    for (const Taxon match : search_taxa(view.db, typed)) {
        const Taxon taxon = match.is_class() ? view.campaign.heir(match.label()) : match;
        if (taxon.is_group() ? view.campaign.taxonomy().size(taxon) > 1 : listed.insert(taxon.label()).second) {
            taxa.push_back(taxon);
        }
    }
    return some_cards(call, view, taxa, 20);
}

Json show_gallery(Call& call, const View& view) {
    std::vector<Taxon> taxa;
    for (const ClassId label : species_by_name(view.db)) {
        if (is_listed(view.campaign, label)) {
            taxa.emplace_back(label);
        }
    }
    return some_cards(call, view, taxa, 60);
}

}  // namespace game
