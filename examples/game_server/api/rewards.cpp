// What players get back: the fate of each vote, a goal for the day, a ranking, and the species that they have learned.

#include <cmath>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

constexpr double seconds_a_day = 86'400;
constexpr std::size_t daily_goal = 10;

/// Up to 50 of the entries, and the `before` that gives the rest.
Json list_news(const View& view, const std::vector<News>& found) {
    Json all = Json::array();
    for (const News& news : std::span(found).first(std::min(found.size(), most_listed))) {
        all.push_back(news_view(view, news));
    }
    return {{"news", all}, {"next", found.size() > most_listed ? all.back()["id"] : Json()}};
}

/// The player's votes since midnight, the last of them, and the days in a row on which they have met the goal.
Json day_view(const View& view, AnnotatorId player, double midnight) {
    const Tally today = tally_since(view.db, player, midnight);
    const std::optional<News> last = last_vote(view.db, player, midnight);
    std::size_t streak = today.votes >= daily_goal ? 1 : 0;
    while (has_cast(view.db, player, daily_goal, midnight - seconds_a_day, midnight)) {
        midnight -= seconds_a_day;
        ++streak;
    }
    return {{"goal", daily_goal},
            {"votes", today.votes},
            {"points", today.points},
            {"streak", streak},
            {"last", last ? news_view(view, *last) : Json()}};
}

/// The addresses of five species' pictures, which change from day to day.
Json showcase(const View& view, double midnight) {
    constexpr std::size_t most = 5;
    const std::size_t classes = view.campaign.sizes().classes;
    const std::size_t start = Random(static_cast<std::uint64_t>(midnight))() % classes;
    const std::size_t stride = std::max<std::size_t>(1, classes / (most + 2));
    Json pictures = Json::array();
    for (std::size_t step = 0; step < classes && pictures.size() < most; step += stride) {
        const Json references = card(view, static_cast<ClassId>((start + step) % classes))["references"];
        if (!references.empty()) {
            pictures.push_back(references.front());
        }
    }
    return pictures;
}

}  // namespace

Json show_news(Call& call, const View& view) {
    const std::uint64_t before = query_number(call, "before").value_or(max_count);
    return list_news(view, labelled_news(view.db, call.player, before, most_listed + 1));
}

Json show_history(Call& call, const View& view) {
    NewsFilter filter{.before = query_number(call, "before").value_or(max_count),
                      .since = static_cast<double>(query_number(call, "since").value_or(0))};
    if (const std::string only = query_text(call, "only"); only == "unread") {
        filter.unread = true;
    } else if (!only.empty()) {
        filter.fate = static_cast<Fate>(one_of("only, unless it is unread,", only, fate_names));
    }
    Json history = list_news(view, latest_news(view.db, call.player, filter, most_listed + 1));
    for (std::size_t fate = 0; fate < fate_names.size(); ++fate) {
        history["counts"][fate_names.at(fate)] = count_news(view.db, call.player, static_cast<Fate>(fate));
    }
    return history;
}

Json read_news(Call& call, Project& project) {
    const Json& ids = ids_field(call, "ids");
    if (!std::ranges::all_of(ids, &Json::is_number_unsigned)) {
        deny(400, "ids must be whole numbers");
    }
    if (ids.is_null() || !field(call, "id").is_null()) {
        mark_read(project.db, call.player, 0, whole_field(call, "id"));
    }
    for (const Json& id : ids) {
        mark_read(project.db, call.player, id, id);
    }
    return {{"account", show_me(call, project)}};
}

Json show_overview(Call& call, const View& view) {
    const double midnight =
        query_number(call, "midnight").value_or(static_cast<std::uint32_t>(now() - std::fmod(now(), seconds_a_day)));
    const ItemCounts counts = view.campaign.counts();
    const std::size_t settled = counts.validated + counts.validated_group + counts.known;
    return {{"today", day_view(view, call.player, midnight)},
            {"pictures", settled + counts.open + counts.needs_expert},
            {"settled", settled},
            {"helped", count_helped(view.db, call.player)},
            {"species", count_species(view.campaign)},
            {"mastered", collection(view.campaign, call.player).size()},
            {"showcase", showcase(view, midnight)}};
}

Json show_ranking(Call& /*call*/, const View& view) {
    Json ranking = Json::array();
    for (const auto& [player, points, rank] : best_scores(view.db, most_listed)) {
        if (points > 0) {
            ranking.push_back({{"id", player},
                               {"name", player_name(view.db, player)},
                               {"rank", rank},
                               {"points", points},
                               {"votes", count_votes(view.db, player)}});
        }
    }
    return {{"ranking", ranking}};
}

Json show_skills(Call& call, const View& view) {
    const std::vector<ClassId> mastered = collection(view.campaign, call.player);
    Json skills = Json::array();
    for (const Practice& practice : view.campaign.skills().practice(call.player)) {
        if (practice.answered > 0 && is_listed(view.campaign, practice.label)) {
            skills.push_back({{"species", card(view, practice.label)},
                              {"right", practice.right},
                              {"answered", practice.answered},
                              {"mastered", std::ranges::binary_search(mastered, practice.label)}});
        }
    }
    return {{"skills", skills}, {"species", count_species(view.campaign)}};
}

Json note_announced(Call& call, Project& project) {
    for (const ClassId label : species_field(call, project, "species")) {
        put_announced(project.db, call.player, label);
    }
    return Json::object();
}

}  // namespace game
