// Training and identifying: the paper's Figs. 1 and 2.

#include "game_server/store/play.hpp"
#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// A question has only its picture, under an address that is new each time and that nobody else can read.
Json session_view(Project& project, const std::optional<Session>& session) {
    if (!session) {
        return {{"session", nullptr}};
    }
    const std::string key = project_key(project.db);
    Json quizzes = Json::array();
    for (std::size_t quiz = 0; quiz < session->quizzes.size(); ++quiz) {
        Json questions = Json::array();
        for (const Question& question : session->quizzes[quiz].questions) {
            const std::size_t place = questions.size();
            questions.push_back(
                {{"picture", "/api/questions/" + seal(static_cast<std::uint64_t>(question.example), key)},
                 {"answered", static_cast<bool>(session->answered[quiz][place])},
                 {"points", session->points[quiz][place]}});
        }
        quizzes.push_back({{"choices", cards(project, session->quizzes[quiz].choices)}, {"questions", questions}});
    }
    return {{"session", {{"number", session->number}, {"quizzes", quizzes}}}};
}

void check_counted(VoteStatus status) {
    if (status == VoteStatus::too_late) {
        deny(409, "an expert has labelled this picture, so your vote can no longer change");
    }
    if (status == VoteStatus::no_room) {
        deny(409, "your time for this picture ran out, and others have taken its places");
    }
    if (status != VoteStatus::counted && status != VoteStatus::replaced && status != VoteStatus::repeated) {
        deny(409, "this picture is not your task");
    }
}

Json deal(const Call& call, Project& project) {
    constexpr std::array reasons{"train_first", "everything_leased", "nothing_open", "all_seen", "budget", "banned"};
    for (const Task& held : project.campaign.tasks(call.player, now())) {
        if (project.absent.contains(held.item)) {
            project.campaign.skip(held.item, call.player);
        }
    }
    const TaskOffer offer = project.campaign.next_task(call.player, now(), project.playable());
    if (!offer.task) {
        return {{"task", nullptr}, {"reason", reasons.at(static_cast<std::size_t>(offer.reason.value_or(NoTask{})))}};
    }
    note_dealt(project.db, call.player, offer.task->item);
    return {{"task", puzzle(project, offer.task->item, call.player)}, {"reason", nullptr}};
}

/// What has become of the caller's vote on the item in the path.
News own_news(const Call& call, const View& view) {
    const std::optional<News> news = find_news(view.db, path_item(call, view), call.player);
    if (!news) {
        deny(404, "there is no vote of yours on this picture");
    }
    return *news;
}

}  // namespace

Reply train(Call& call) {
    if (call.host.is_paused()) {
        return Json{{"session", nullptr}, {"reason", "paused"}};
    }
    return call.host.store.transact([&](Project& project) {
        return session_view(project, project.campaign.next_session(call.player, now(), project.playable()));
    });
}

Json retrain(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    const std::vector<ClassId> given = species_field(call, project, "species");
    const std::vector<ClassId> labels = given.empty() ? offer_for(project.campaign, item, call.player) : given;
    return session_view(project, project.campaign.retrain(item, call.player, labels));
}

Json answer_question(Call& call, Project& project) {
    const QuestionId question{whole_field(call, "session"), whole_field(call, "quiz"), whole_field(call, "question")};
    const AnswerFeedback feedback =
        project.campaign.answer(call.player, question, species_field(call, project, "species"), now());
    add_points(project.db, call.player, feedback.repeated ? 0 : static_cast<std::int64_t>(feedback.points));
    return {{"truth", feedback.true_class},  {"points", feedback.points},         {"repeated", feedback.repeated},
            {"finished", feedback.finished}, {"comes_back", feedback.comes_back}, {"account", show_me(call, project)}};
}

/// The order of one species' pictures does not tell whether the question is of that species.
Json compare_question(Call& call, const View& view) {
    const std::optional<std::uint64_t> example = unseal(call.argument, project_key(view.db));
    if (!example) {
        deny(404, "there is no such question");
    }
    const ClassId label = as_species(view, or_null(query_number(call, "species")), "species");
    return card(view, label, view.campaign.example_features(static_cast<ExampleId>(*example)));
}

Reply take_task(Call& call) {
    if (call.host.is_paused()) {
        return Json{{"task", nullptr}, {"reason", "paused"}};
    }
    return call.host.store.transact([&](Project& project) { return deal(call, project); });
}

Json cast_vote(Call& call, Project& project) {
    const ItemId item = path_item(call, project);
    const Naming answer(call, project);
    if (answer.empty()) {
        deny(400, "a vote must name species or a group");
    }
    const std::vector<ClassId> offered = species_field(call, project, "offered");
    // Someone who looked beyond the offer chose among all species, and an offer of one is a suggestion.
    VoteContext context;
    if (offered.size() > 1 && answer.group == no_group && std::ranges::includes(offered, answer.species)) {
        context.choices = offered;
    }
    if (const Json& shown = field(call, "shown"); !shown.is_null() || offered.size() == 1) {
        context.shown = shown.is_null() ? offered.front() : as_species(project, shown, "shown");
    }
    Campaign<Scalar>& campaign = project.campaign;
    const std::vector<Taxon> taxa = answer.group != no_group
                                        ? std::vector<Taxon>{answer.group}
                                        : std::vector<Taxon>(answer.species.begin(), answer.species.end());
    const bool is_new = votes_by_player(campaign, item)[call.player] != taxa;
    // Whoever could try one answer after another would find the one that validates the picture.
    const std::optional<News> earlier = find_news(project.db, item, call.player);
    if (is_new && earlier && earlier->is_final) {
        deny(409, "an answer can be changed once, and only until you are told how it fared");
    }
    if (!earlier && was_taken_back(project.db, call.player, item)) {
        deny(409, "you have taken your answer to this picture back");
    }
    const VoteResult result = answer.group != no_group
                                  ? campaign.vote(item, call.player, answer.group, now(), context)
                                  : campaign.vote(item, call.player, answer.species, now(), context);
    check_counted(result.status);
    project.publish(result.update);
    put_offer(project.db, item, call.player, offered);
    if (is_new) {
        credit_vote(project, item, call.player);
    }
    return {{"account", show_me(call, project)}, {"news", news_view(project, own_news(call, project))}};
}

Json show_vote(Call& call, const View& view) {
    const News news = own_news(call, view);
    return {{"task", puzzle(view, news.item, call.player)}, {"news", news_view(view, news)}};
}

Json undo_vote(Call& call, Project& project) {
    const News news = own_news(call, project);
    if (!news.can_undo()) {
        deny(409, "you have been told how this answer fared, so it can no longer be taken back");
    }
    take_back_vote(project, news);
    return {{"account", show_me(call, project)}};
}

/// While the folder is away, a skip may only mean that the picture did not load, so the task stays.
Reply skip_item(Call& call) {
    const bool paused = call.host.keeper.folder_is_away();
    call.host.store.transact([&](Project& project) {
        const ItemId item = path_item(call, project);
        if (!paused && was_dealt(project.db, call.player, item)) {
            project.campaign.skip(item, call.player);
        }
    });
    return Json::object();
}

}  // namespace game
