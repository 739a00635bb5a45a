// While willing annotators remain, every open item gets votes or goes to the experts.

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Willing annotators: they train when told to, and answer every task. Each answer is right with this chance.
struct Players {
    Campaign<>& campaign;
    std::vector<ClassId> truth;
    double accuracy = 1;
    Random random{1};
    double now = 0;
    std::size_t most_answers_in_a_row = 0;

    ClassId answer(ClassId right, std::span<const ClassId> choices) {
        return portable::uniform(random) < accuracy ? right : choices[portable::uniform_index(random, choices.size())];
    }

    void train(AnnotatorId player, const TaskFilter& filter) {
        const Session session = campaign.next_session(player, now, filter).value();
        for (std::size_t quiz = 0; quiz < session.quizzes.size(); ++quiz) {
            const auto& [choices, questions] = session.quizzes[quiz];
            for (std::size_t place = 0; place < questions.size(); ++place) {
                campaign.answer(player, {session.number, quiz, place}, answer(questions[place].true_class, choices),
                                now);
            }
        }
    }

    /// Returns whether they voted.
    bool play(AnnotatorId player, const TaskFilter& filter = {}) {
        TaskOffer offer = campaign.next_task(player, now, filter);
        for (const std::size_t before = campaign.evidence().quiz_answers(); offer.reason == NoTask::train_first;) {
            train(player, filter);
            most_answers_in_a_row = std::max(most_answers_in_a_row, campaign.evidence().quiz_answers() - before);
            REQUIRE(most_answers_in_a_row < 400);
            offer = campaign.next_task(player, now, filter);
        }
        if (offer.task) {
            campaign.vote(offer.task->item, player,
                          answer(truth[index(offer.task->item)], std::vector{oak, elm, ash, yew}), now);
        }
        return offer.task.has_value();
    }
};

}  // namespace

TEST_CASE("An unsure classifier among 12,000 classes still leads to tasks", "[progress]") {
    Campaign campaign({.training_patience = max_count});
    while (campaign.sizes().classes < 12'000) {
        add_taught_class(campaign);
    }
    Players players{campaign, {}};
    for (std::uint32_t i = 0; i < 100; ++i) {
        players.truth.push_back(ClassId{i * 100});
        campaign.add_item(Distribution<double>(12'000, {{ClassId{i * 100}, 0.1}, {ClassId{i * 100 + 1}, 0.05}}));
    }
    for (int player = 0; player < 20; ++player) {
        CHECK(players.play(campaign.add_annotator()));
    }
    CHECK(campaign.evidence().quiz_answers() < std::size_t{20} * 3 * 90);
}

TEST_CASE("Any willing crowd leaves no item open, and training always leads to a task", "[progress]") {
    const std::uint64_t seed = GENERATE(range(0, 24));
    Random random(seed);
    const auto pick = [&](std::size_t count) { return portable::uniform_index(random, count); };
    auto campaign = scene({.threshold = 0.999,
                           .assignment = static_cast<AssignmentMethod>(pick(4)),
                           .min_success = std::array{0.5, 0.9, 1.0}.at(pick(3)),
                           .session = {.sizes = {3}, .questions = 20},
                           .budget = pick(3) == 0 ? 1000U : 0U,
                           .training_patience = 40});
    Players players{campaign, {}, std::array{0.0, 0.5, 1.0}.at(pick(3))};
    for (std::uint32_t i = 0; i < 15; ++i) {
        players.truth.push_back(ClassId{i % 4});
        const double top = 0.05 + 0.85 * portable::uniform(random);
        campaign.add_item(Distribution<double>(scene_classes, {{static_cast<ClassId>(pick(4)), top}}));
    }
    const std::size_t crowd = 1 + pick(4);
    const std::size_t regions = 1 + pick(std::min<std::size_t>(crowd, 2));
    CAPTURE(seed, crowd, regions);
    for (int idle_rounds = 0; idle_rounds < 4; ++idle_rounds) {
        for (std::uint32_t player = 0; player < crowd; ++player) {
            const auto in_region = [&](ItemId item) { return index(item) % regions == player % regions; };
            idle_rounds = players.play(AnnotatorId{player}, in_region) ? -1 : idle_rounds;
        }
        if (idle_rounds >= 0) {
            campaign.refit(players.now);
            players.now += campaign.options().idle_time / 2;
        }
    }
    CHECK(campaign.counts().open == 0);
    CHECK(players.most_answers_in_a_row <= 60);
}

TEST_CASE("An item waits for whoever is still here, and then goes to the experts and stays on offer", "[progress]") {
    auto campaign = scene({.idle_time = 100});
    teach(campaign, {ann, bob}, {oak, elm});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.skip(item, ann);
    CHECK(campaign.refit(0).needs_expert.empty());
    CHECK(campaign.next_task(ann, 50).reason == NoTask::all_seen);
    CHECK(campaign.refit(100).needs_expert.empty());
    CHECK(campaign.refit(101).needs_expert == std::vector{item});
    CHECK(campaign.next_task(bob, 102).task.value().item == item);
    CHECK(campaign.item(item).status == ItemStatus::needs_expert);
    for (std::uint32_t voter = 1; campaign.item(item).status != ItemStatus::validated; ++voter) {
        REQUIRE(campaign.vote(item, AnnotatorId{voter}, oak, 103).status == VoteStatus::counted);
    }
}

TEST_CASE("An item that nobody was offered stays open, whoever is turned away", "[progress]") {
    auto campaign = scene({.min_success = 0, .budget = GENERATE(0U, 10U)});
    for (int i = 0; i < 200; ++i) {
        add_between(campaign, oak, elm, 0.5 + i / 500.0);
    }
    CHECK_FALSE(campaign.next_task(ann, 0, [](ItemId /*item*/) { return false; }).task);
    for (std::uint32_t id = 0; id < 3; ++id) {
        campaign.skip(ItemId{id}, ann);
    }
    for (int round = 0; round < 5; ++round) {
        campaign.refit(round);
    }
    CHECK(campaign.items(ItemStatus::needs_expert) == std::vector{ItemId{0}, ItemId{1}, ItemId{2}});
}

TEST_CASE("A region's items do not wait for ever for people who are busy elsewhere", "[progress]") {
    auto campaign = scene({.min_success = 0, .idle_time = 7});
    const ItemId southern = add_between(campaign, oak, elm);
    campaign.vote(southern, ann, oak, 0);
    for (int day = 0; day <= 8; ++day) {
        CHECK(campaign.next_task(ann, day, [&](ItemId item) { return item == southern; }).reason == NoTask::all_seen);
        campaign.vote(add_between(campaign, ash, yew), bob, ash, day);
        CHECK(campaign.refit(day).needs_expert == std::vector(day == 8 ? 1 : 0, southern));
    }
    CHECK(campaign.ban(ann, 9).resumed == std::vector{southern});
}

TEST_CASE("Daily batches that mostly lapse still reach every item", "[progress]") {
    auto campaign = scene({.per_annotator = 5, .per_item = 1, .lease_time = 1});
    teach(campaign, {ann, ann, bob, bob, cat}, {oak, elm});
    for (int i = 0; i < 10; ++i) {
        add_between(campaign, oak, elm);
    }
    // The two best never answer, and the third only on one day in three.
    for (int day = 0; day < 120; ++day) {
        for (const Task& task : campaign.assign_tasks(std::vector{ann, bob, cat}, day)) {
            if (task.annotator == cat && day % 3 == 2) {
                campaign.vote(task.item, cat, oak, day);
            }
        }
    }
    CHECK(campaign.annotator(cat).votes == 10);
}

TEST_CASE("A batch serves a weak crowd, and hands over what it has finished with", "[progress]") {
    auto campaign = scene({.training_patience = 10});
    const ItemId item = add_between(campaign, oak, elm);
    for (int answers = 0; answers < 20; ++answers) {
        CHECK(campaign.assign_tasks(std::vector{ann}, 0).empty());
        campaign.add_quiz_answer({ann, oak, {elm}}, 0);
    }
    CHECK(campaign.assign_tasks(std::vector{ann}, 0).size() == 1);
    campaign.vote(item, ann, elm, 0);
    CHECK(campaign.assign_tasks(std::vector{ann}, 0).empty());
    CHECK(campaign.refit(0).needs_expert == std::vector{item});
}

TEST_CASE("An item that no more votes could validate goes to the experts early", "[progress]") {
    const bool early = GENERATE(false, true);
    auto campaign = scene({.give_up_early = early, .fixed = {.shared_error = 0.05}});
    add_voted_items(campaign, 40);
    const Update update = campaign.refit(0);
    CHECK(update.needs_expert.empty() != early);
    for (const ItemId item : update.needs_expert) {
        CHECK(campaign.item(item).voters >= 3);
    }
    CHECK(campaign.set_options({}, 0).resumed.empty());
    CHECK(campaign.set_options({.give_up_early = false}, 0).resumed == update.needs_expert);
}

TEST_CASE("An item that one refit both resumes and stalls stays with the experts, unannounced", "[progress]") {
    auto campaign = scene({.fixed = {.shared_error = 0.05}});
    add_voted_items(campaign, 40);
    const std::vector<ItemId> given_up = campaign.refit(0).needs_expert;
    for (const ItemId item : given_up) {
        campaign.skip(item, AnnotatorId{7});
    }
    const double later = 2 * campaign.options().idle_time;
    campaign.set_options({.fixed = {.temperature = 50, .shared_error = 0.4}}, later);
    REQUIRE(campaign.next_task(AnnotatorId{7}, later, [](ItemId /*item*/) { return false; }).reason ==
            NoTask::all_seen);
    auto unasked = campaign;
    const std::vector<ItemId> resumed = unasked.refit(2 * later).resumed;
    REQUIRE(!resumed.empty());
    const Update update = campaign.refit(later);
    CHECK(update.resumed.empty());
    CHECK(update.needs_expert.empty());
    CHECK(campaign.items(ItemStatus::needs_expert) == given_up);
}

TEST_CASE("An item waits its full time, however long its hungry annotator has been so", "[progress]") {
    auto campaign = scene({.min_success = 0, .idle_time = 7});
    ItemId item{};
    for (int day = 0; day <= 28; ++day) {
        campaign.vote(add_between(campaign, ash, yew), bob, ash, day);
        if (day == 20) {
            item = add_between(campaign, oak, elm);
            campaign.skip(item, ann);
        }
        REQUIRE_FALSE(campaign.next_task(ann, day, [](ItemId /*item*/) { return false; }).task);
        campaign = Campaign<>::restore(campaign.snapshot(), {});
        CHECK(campaign.refit(day).needs_expert == std::vector(day == 28 ? 1 : 0, item));
    }
}

TEST_CASE("A wait outlasts the volunteer who began it, and a vote starts it again", "[progress]") {
    const bool voted = GENERATE(false, true);
    auto campaign = scene({.threshold = 1, .min_success = 0, .idle_time = 7});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.skip(item, ann);
    REQUIRE(campaign.next_task(ann, 0).reason == NoTask::all_seen);
    for (int day = 1; day <= 9; ++day) {
        campaign.vote(add_between(campaign, ash, yew), bob, ash, day);
        if (voted && day == 8) {
            campaign.vote(item, cat, oak, day);
        }
        CHECK(campaign.refit(day).needs_expert == std::vector(day == 9 && !voted ? 1 : 0, item));
    }
}

TEST_CASE("Someone who takes a task again and again and never answers cannot hold an item", "[progress]") {
    auto campaign = scene({.min_success = 0, .lease_time = 2, .idle_time = 7});
    const ItemId item = add_between(campaign, oak, elm);
    campaign.skip(item, ann);
    for (int day = 0; day <= 8; ++day) {
        REQUIRE(campaign.next_task(bob, day).task);
        REQUIRE(campaign.next_task(ann, day).reason == NoTask::all_seen);
        CHECK(campaign.refit(day).needs_expert == std::vector(day == 8 ? 1 : 0, item));
    }
}

TEST_CASE("Batches hand over old items while new ones trickle in", "[progress]") {
    auto campaign = scene({.threshold = 1, .min_success = 0});
    for (int day = 0; day < 5; ++day) {
        const ItemId item = add_between(campaign, oak, elm);
        REQUIRE(campaign.assign_tasks(std::vector{ann}, day).size() == 1);
        campaign.vote(item, ann, oak, day);
        CHECK(campaign.refit(day).needs_expert == std::vector{item});
    }
}

TEST_CASE("Audits that nobody is left for do not hold the end of a budget", "[progress]") {
    auto campaign = scene({.threshold = 0.995,
                           .audit_share = 1,
                           .min_success = 0,
                           .fixed = {.temperature = 1, .sharpness = 1.2},
                           .budget = 14});
    for (int i = 0; i < 10; ++i) {
        campaign.add_item(Distribution<double>(scene_classes, {{oak, 0.9999999}}));
    }
    REQUIRE(campaign.counts().validated == 10);
    for (int i = 0; i < 10; ++i) {
        campaign.add_item(Distribution<double>(scene_classes, {{oak, 0.98}}));
    }
    Players players{campaign, std::vector(20, oak)};
    std::size_t votes = 0;
    for (int round = 0; round < 30; ++round) {
        votes += players.play(ann) ? 1 : 0;
        campaign.refit(0);
    }
    CHECK(votes == 14);
}
