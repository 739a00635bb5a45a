#include <crowdsage/campaign/detail/state/sorted_set.hpp>
#include <crowdsage/confusion/success.hpp>
#include <set>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

std::multiset<ItemId> skip_until_refused(Campaign<>& campaign, AnnotatorId annotator) {
    std::multiset<ItemId> given;
    while (const auto task = campaign.next_task(annotator, 0).task) {
        given.insert(task->item);
        campaign.skip(task->item, annotator);
    }
    return given;
}

}  // namespace

TEST_CASE("An empty reply says why", "[tasks]") {
    auto campaign = scene({.per_item = 1});
    CHECK(campaign.next_task(ann, 0) == TaskOffer{.reason = NoTask::nothing_open});
    const ItemId item = add_between(campaign, oak, elm);
    CHECK(changes_nothing(campaign, [&] { CHECK(campaign.next_task(ann, 0).reason == NoTask::train_first); }));
    teach(campaign, {ann, bob}, {oak, elm});
    CHECK(campaign.next_task(ann, 0).task.value().item == item);
    CHECK(campaign.next_task(bob, 0).reason == NoTask::everything_leased);
    add_between(campaign, ash, yew);
    CHECK(campaign.next_task(bob, 0).reason == NoTask::everything_leased);
    CHECK(campaign.next_task(cat, 0).reason == NoTask::train_first);
    campaign.skip(item, ann);
    campaign.skip(ItemId{1}, ann);
    CHECK(campaign.next_task(ann, 0).reason == NoTask::all_seen);
    CHECK(campaign.next_task(bob, 0).task.value().item == item);
}

TEST_CASE("A task is a lease that expires", "[tasks]") {
    auto campaign = scene({.max_votes = 1, .lease_time = 10});
    teach(campaign, {ann, bob}, {oak, elm});
    const ItemId item = add_between(campaign, oak, elm);
    const Task task = campaign.next_task(ann, 5).task.value();
    CHECK(task.expires == 15);
    CHECK_THAT(task.success, near(success_probability(campaign.posteriors()[item], campaign.skills(), ann)));
    CHECK(changes_nothing(campaign, [&] { CHECK(campaign.next_task(ann, 14).task == task); }));
    CHECK(campaign.tasks(ann, 14) == std::vector{task});
    CHECK(campaign.tasks(ann, 15).empty());
    CHECK(campaign.vote(item, cat, oak, 14).status == VoteStatus::no_room);

    SECTION("a late vote counts while its place is free") {
        CHECK(campaign.next_task(cat, 15).reason == NoTask::train_first);
        CHECK(campaign.item(item).leases == 0);
        CHECK(campaign.vote(item, ann, oak, 16).status == VoteStatus::counted);
    }
    SECTION("it comes back after all new items, unless it is skipped") {
        const ItemId other = add_between(campaign, oak, elm, 0.9);
        CHECK(campaign.next_task(ann, 15).task.value().item == other);
        campaign.skip(other, ann);
        CHECK(campaign.next_task(ann, 15).task.value().item == item);
        campaign.skip(item, ann);
        CHECK(campaign.next_task(ann, 15).reason == NoTask::all_seen);
    }
    SECTION("and not once someone else has it") {
        CHECK(campaign.next_task(bob, 15).task.value().item == item);
        CHECK(campaign.vote(item, ann, oak, 16).status == VoteStatus::no_room);
    }
    SECTION("an expired lease keeps nobody out") {
        CHECK(campaign.vote(item, cat, oak, 15).status == VoteStatus::counted);
    }
    SECTION("a settled item calls its tasks back") {
        campaign.set_expert_label(item, oak, 6);
        CHECK(campaign.tasks(ann, 6).empty());
    }
}

TEST_CASE("Leases still expire after many others have ended early", "[tasks]") {
    auto campaign = scene({.per_item = 1, .lease_time = 10});
    teach(campaign, {ann, bob}, {oak, elm});
    const ItemId held = add_between(campaign, oak, elm);
    campaign.next_task(bob, 0);
    for (int i = 0; i < 100; ++i) {
        add_between(campaign, oak, elm);
    }
    CHECK(skip_until_refused(campaign, ann).size() == 100);
    CHECK(campaign.next_task(ann, 9).reason == NoTask::everything_leased);
    CHECK(campaign.next_task(ann, 10).task.value().item == held);
}

TEST_CASE("Each method has its own idea of the best task", "[tasks]") {
    const auto first_task = [](AssignmentMethod method) {
        auto campaign = scene({.inference = Method::vibcc2, .assignment = method});
        teach(campaign, {ann, ann, bob}, {oak, elm});
        teach(campaign, {ann}, {ash, yew});
        add_between(campaign, oak, ash, 0.7);
        add_between(campaign, oak, elm, 0.98);  // The surest success.
        add_between(campaign, elm, ash, 0.5);   // The most doubt.
        add_between(campaign, yew, ash, 0.9);   // Only one annotator can take it.
        return campaign.next_task(ann, 0).task.value().item;
    };
    CHECK(first_task(AssignmentMethod::optimal) == ItemId{1});
    CHECK(first_task(AssignmentMethod::coverage) == ItemId{2});
    CHECK(first_task(AssignmentMethod::greedy) == ItemId{3});
}

TEST_CASE("Coverage prefers an item whose label the annotator could correct", "[tasks]") {
    auto campaign = scene({.inference = Method::vibcc2});
    teach(campaign, {ann}, {oak, elm});
    add_between(campaign, oak, ash, 0.6);
    const ItemId correctable = add_between(campaign, oak, elm, 0.85);
    CHECK(campaign.next_task(ann, 0).task.value().item == correctable);
}

TEST_CASE("The host's f decides what a chance of success is worth", "[tasks]") {
    const bool steep = GENERATE(false, true);
    const auto utility = [steep](double success) { return steep && success < 0.9 ? 0 : success; };
    auto campaign = scene({.inference = Method::vibcc2}, {.utility = utility});
    teach(campaign, {ann}, {oak});
    campaign.add_quiz_answer({ann, elm, {oak}, {oak, elm}}, 0);  // She has met it, and not learned it.
    const ItemId doubtful = add_between(campaign, oak, elm, 0.6);
    const ItemId safe = add_between(campaign, oak, elm, 0.95);
    CHECK(campaign.next_task(ann, 0).task.value().item == (steep ? safe : doubtful));
}

TEST_CASE("Asking until refused yields exactly the items that qualify", "[tasks]") {
    const auto method = GENERATE(AssignmentMethod::coverage, AssignmentMethod::greedy, AssignmentMethod::random);
    auto campaign = scene({.assignment = method});
    teach(campaign, {ann}, {oak, elm, ash});
    Random random(3);
    std::multiset<ItemId> expected;
    for (std::uint32_t i = 0; i < 400; ++i) {
        const ItemId item = add_between(campaign, ClassId{i % 5}, ClassId{(i % 5 + 1 + i % 3) % 5},
                                        0.5 + 0.4 * portable::uniform(random));
        const double success = success_probability(campaign.posteriors()[item], campaign.skills(), ann);
        if (method == AssignmentMethod::random || success >= campaign.options().min_success) {
            expected.insert(item);
        }
    }
    CHECK(skip_until_refused(campaign, ann) == expected);
}

TEST_CASE("Someone who has seen nearly every item is still given the last few", "[tasks]") {
    auto campaign = scene({.inference = Method::vibcc2});
    teach(campaign, {ann}, {oak});
    std::multiset<ItemId> unseen;
    for (std::uint32_t i = 0; i < 3000; ++i) {
        const bool qualifies = i % 2 == 0;  // The others keep a search at random from finding them by luck.
        const ItemId item =
            qualifies ? add_between(campaign, oak, elm, i % 4 == 0 ? 0.9 : 0.55) : add_between(campaign, ash, yew);
        if (i % 502 == 500) {
            unseen.insert(item);
        } else if (qualifies) {
            campaign.skip(item, ann);
        }
    }
    CHECK(skip_until_refused(campaign, ann) == unseen);
}

TEST_CASE("Nobody is told to train when training cannot help", "[tasks]") {
    SECTION("the item has no classifier probabilities, and they have learned something") {
        auto campaign = scene();
        teach(campaign, {ann, bob}, {yew});
        add_between(campaign, oak, elm);
        const ItemId blind = campaign.add_item().item;
        CHECK(campaign.next_task(ann, 0).task.value().item == blind);
        CHECK(campaign.assign_tasks(std::vector{bob}, 0).at(0).item == blind);
    }
    SECTION("no class has examples") {
        Campaign campaign;
        const ClassId first = campaign.add_class();
        const ItemId item = add_between(campaign, first, campaign.add_class());
        const AnnotatorId annotator = campaign.add_annotator();
        CHECK_FALSE(campaign.next_session(annotator, 0));
        CHECK(campaign.next_task(annotator, 0).task.value().item == item);
        CHECK_FALSE(campaign.retrain(item, annotator));
    }
}

TEST_CASE("Faded skills no longer qualify", "[tasks]") {
    auto campaign = scene({}, {.fading = exponential_fading(100, 0)});
    teach(campaign, {ann, bob}, {oak, elm});
    add_between(campaign, oak, elm);
    CHECK(campaign.next_task(ann, 10).task);
    CHECK(campaign.next_task(bob, 300).reason == NoTask::train_first);
    CHECK(campaign.assign_tasks(std::vector{bob}, 300).empty());
    teach(campaign, {bob}, {oak, elm}, 300);
    CHECK(campaign.next_task(bob, 300).task);
}

TEST_CASE("A batch fills free places and keeps the limits", "[tasks]") {
    const auto method = GENERATE(AssignmentMethod::greedy, AssignmentMethod::coverage, AssignmentMethod::optimal,
                                 AssignmentMethod::random);
    auto campaign = scene({.assignment = method, .per_annotator = 3, .per_item = 2, .lease_time = 10});
    teach(campaign, {ann, bob, cat}, {oak, elm});
    for (int i = 0; i < 20; ++i) {
        add_between(campaign, oak, elm);
    }
    const std::vector team{cat, ann, bob};
    std::vector<Task> all{campaign.next_task(ann, 0).task.value()};
    const auto batch = [&](double now) {
        const auto tasks = campaign.assign_tasks(team, now);
        all.insert(all.end(), tasks.begin(), tasks.end());
        return tasks.size();
    };
    CHECK(batch(0) == 8);
    CHECK(changes_nothing(campaign, [&] { CHECK(batch(1) == 0); }));
    CHECK(batch(10) == 9);
    std::set<std::pair<ItemId, AnnotatorId>> pairs;
    for (const Task& task : all) {
        CHECK(pairs.emplace(task.item, task.annotator).second);
        CHECK(campaign.item(task.item).leases <= 2);
    }
}

TEST_CASE("A refusal after leases have expired puts them back", "[tasks]") {
    double value = 1;
    auto campaign = scene({.lease_time = 10}, {.utility = [&value](double /*success*/) { return value; }});
    teach(campaign, {ann, bob}, {oak, elm});
    add_between(campaign, oak, elm);
    campaign.next_task(ann, 0);
    value = 2;
    CHECK(changes_nothing(campaign, [&] {
        CHECK_THROWS_WITH(campaign.next_task(bob, 20), says("the utility function's result is 2"));
        CHECK_THROWS_WITH(campaign.assign_tasks(std::vector{bob}, 20), says("the utility function's result is 2"));
        CHECK_THROWS_WITH(campaign.assign_tasks(std::vector{bob, bob}, 20), says("annotator 1 is listed twice"));
    }));
}

TEST_CASE("The sorted set agrees with std::set", "[tasks]") {
    Random random(4);
    detail::SortedSet<std::uint64_t> set;
    std::set<std::uint64_t> expected;
    for (int step = 0; step < 30'000; ++step) {
        const std::uint64_t key = portable::uniform_index(random, 3000);
        if (step / 5000 % 2 == 0) {
            set.insert(key);
            expected.insert(key);
        } else if (const auto found = expected.lower_bound(key); found != expected.end()) {
            set.erase(*found);
            expected.erase(found);
        }
        if (step % 250 == 0) {
            const std::vector sorted(expected.begin(), expected.end());
            REQUIRE(set.to_vector() == sorted);
            REQUIRE(set.contains(key + 1) == expected.contains(key + 1));
            REQUIRE((sorted.empty() || set.at_rank(key % set.size()) == sorted[key % sorted.size()]));
            std::vector<std::uint64_t> tail;
            detail::SortedSet<std::uint64_t>(sorted).visit_from(key, [&](std::uint64_t next) {
                tail.push_back(next);
                return true;
            });
            REQUIRE(tail == std::vector(expected.lower_bound(key), expected.end()));
        }
    }
}

TEST_CASE("An item that leans to classes without examples goes to anyone, until they have some", "[tasks]") {
    auto campaign = scene({.inference = Method::vibcc2});
    const ClassId first = campaign.add_class();
    const ClassId second = campaign.add_class();
    add_between(campaign, oak, first, 0.8);
    const ItemId leaning = add_between(campaign, first, oak, 0.8);
    const ItemId split =
        campaign.add_item(Distribution<double>(campaign.sizes().classes, {{oak, 0.4}, {first, 0.3}, {second, 0.3}}))
            .item;
    CHECK(skip_until_refused(campaign, ann) == std::multiset{leaning, split});
    CHECK(campaign.assign_tasks(std::vector{bob}, 0).size() == 2);
    campaign.add_examples(first, std::vector{ExampleId{9000}});
    CHECK(campaign.next_task(cat, 0).reason == NoTask::train_first);
}
