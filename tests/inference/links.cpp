#include <algorithm>
#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/detail/pooled/links/search.hpp>
#include <cstdint>
#include <iterator>
#include <vector>

#include "support/catch.hpp"

using namespace crowdsage;

namespace {

using LinkedGroups = std::vector<std::vector<AnnotatorId>>;

/// Items with a true class, to which a test adds accounts one by one.
struct LinkScene {
    using Answers = std::vector<ClassId>;  // By item.

    Random random;
    Evidence<double> evidence;
    Answers truth;

    LinkScene(std::size_t classes, std::size_t items, std::uint64_t seed)
        : random(seed), evidence({.classes = classes, .items = items}), truth(items) {
        std::ranges::generate(truth, [&] { return static_cast<ClassId>(portable::uniform_index(random, classes)); });
    }

    bool chance(double probability) { return portable::uniform(random) < probability; }

    /// Keeps each answer with probability `faithful`, and else names another class.
    Answers blur(Answers answers, double faithful) {
        const std::size_t classes = evidence.classes();
        for (ClassId& label : answers) {
            if (!chance(faithful)) {
                label =
                    static_cast<ClassId>((index(label) + 1 + portable::uniform_index(random, classes - 1)) % classes);
            }
        }
        return answers;
    }

    AnnotatorId add(const Answers& answers, double coverage = 1, const Answers& shown = {}) {
        const AnnotatorId account = evidence.add_annotator();
        for (std::uint32_t item = 0; item < answers.size(); ++item) {
            if (chance(coverage)) {
                evidence.add_vote(ItemId{item}, account, answers[item],
                                  {.shown = shown.empty() ? no_class : shown[item]});
            }
        }
        return account;
    }

    std::vector<AnnotatorId> add_several(int count, const Answers& answers, double faithful, double coverage = 1) {
        std::vector<AnnotatorId> accounts(static_cast<std::size_t>(count));
        std::ranges::generate(accounts, [&] { return add(blur(answers, faithful), coverage); });
        return accounts;
    }

    [[nodiscard]] LinkedGroups links(std::size_t threads = 1) const {
        return detail::pooled::find_accounts(evidence, VoteTable(evidence), detail::Workers(Parallel(threads)))
            .linked.lists();
    }
    /// Linked accounts and twins together. Either way their agreement validates nothing.
    [[nodiscard]] LinkedGroups suspects() const {
        auto [linked, twins] =
            detail::pooled::find_accounts(evidence, VoteTable(evidence), detail::Workers(Parallel(1)));
        for (const auto& [account, leader] : linked.links) {
            twins.join(account, leader);
        }
        return twins.lists();
    }
    [[nodiscard]] LinkedGroups twins() const {
        return detail::pooled::find_accounts(evidence, VoteTable(evidence), detail::Workers(Parallel(1))).twins.lists();
    }
};

}  // namespace

TEST_CASE("one person's accounts are linked, also as the plurality, with noise and on part of the items") {
    const std::size_t classes = GENERATE(2, 5, 1000);
    const int accounts = GENERATE(2, 5);
    const double faithful = GENERATE(1.0, 0.98);
    const double coverage = GENERATE(1.0, 0.6);
    CAPTURE(classes, accounts, faithful, coverage);
    LinkScene scene(classes, 1000, 1);
    scene.add_several(12, scene.truth, 0.8, 0.3);
    const auto clones = scene.add_several(accounts, scene.blur(scene.truth, 0.65), faithful, coverage);
    CHECK(scene.links() == LinkedGroups{clones});
}

TEST_CASE("exact copies of someone who is better than the crowd are suspected") {
    LinkScene scene(5, 1000, 2);
    scene.add_several(16, scene.truth, 0.6, 0.4);
    const auto clones = scene.add_several(2, scene.blur(scene.truth, 0.8), 1, 0.9);
    CHECK(scene.suspects() == LinkedGroups{clones});
}

TEST_CASE("known labels expose copies that one witness cannot") {
    LinkScene scene(5, 400, 3);
    scene.add(scene.blur(scene.truth, 0.8));
    const auto clones = scene.add_several(3, scene.blur(scene.truth, 0.7), 1);
    CHECK(scene.links().empty());
    for (std::uint32_t item = 0; item < 60; ++item) {
        scene.evidence.set_known(ItemId{item}, scene.truth[item]);
    }
    CHECK(scene.links() == LinkedGroups{clones});
}

TEST_CASE("experts are not linked, however poor the crowd") {
    const std::size_t classes = GENERATE(2, 5, 100);
    const double skill = GENERATE(1.0, 0.98);
    const int voters = GENERATE(1, 3, 8);
    CAPTURE(classes, skill, voters);
    LinkScene scene(classes, 1500, 4);
    scene.add_several(2, scene.truth, skill);
    SECTION("a crowd that is equally poor everywhere") {
        scene.add_several(voters, scene.truth, classes == 2 ? 0.6 : 0.4);
    }
    SECTION("a crowd that guesses on a third of the items") {
        for (int voter = 0; voter < voters; ++voter) {
            auto answers = scene.blur(scene.truth, 0.9);
            std::copy_n(scene.blur(scene.truth, 1 / static_cast<double>(classes)).begin(), 500, answers.begin());
            scene.add(answers);
        }
    }
    CHECK(scene.links().empty());
}

TEST_CASE("experts are not linked for seeing through items that mislead the crowd") {
    LinkScene scene(5, 1500, 5);
    scene.add_several(6, scene.blur(scene.truth, 0.85), 0.7);
    SECTION("near-perfect ones") {
        scene.add_several(2, scene.truth, 0.98);
    }
    SECTION("perfect ones, given known labels") {
        scene.add_several(2, scene.truth, 1);
        for (std::uint32_t item = 0; item < 100; ++item) {
            scene.evidence.set_known(ItemId{item}, scene.truth[item]);
        }
    }
    CHECK(scene.links().empty());
}

TEST_CASE("experts need no known labels in a crowd that is misled on up to one item in eight") {
    const std::size_t classes = GENERATE(2, 5, 100);
    const double misled = GENERATE(0.05, 0.125);
    const double crowd = GENERATE(0.7, 0.9);  // At 0.9 it agrees with itself more than with the experts.
    const double skill = GENERATE(1.0, 0.98, 0.95);
    CAPTURE(classes, misled, crowd, skill);
    LinkScene scene(classes, 2000, 12);
    scene.add_several(6, scene.blur(scene.truth, 1 - misled), crowd);
    scene.add_several(2, scene.truth, skill);
    CHECK(scene.links().empty());
}

TEST_CASE("known labels expose copies that are as accurate as experts seem") {
    LinkScene scene(5, 1000, 13);
    scene.add_several(6, scene.truth, 0.7);
    const auto clones = scene.add_several(2, scene.blur(scene.truth, 0.9), 1);
    CHECK(scene.links().empty());
    for (std::uint32_t item = 0; item < 200; ++item) {
        scene.evidence.set_known(ItemId{item}, scene.truth[item]);
    }
    CHECK(scene.links() == LinkedGroups{clones});
}

TEST_CASE("accounts that never differ are twins, and more are linked, though they are as accurate as experts") {
    const std::size_t classes = GENERATE(5, 1000);
    CAPTURE(classes);
    LinkScene scene(classes, 1500, 14);
    scene.add_several(6, scene.truth, 0.75);
    const auto answers = scene.blur(scene.truth, 0.9);
    auto accounts = scene.add_several(2, answers, 1);
    CHECK(scene.links().empty());
    CHECK(scene.twins() == LinkedGroups{accounts});
    accounts.push_back(scene.add(answers, 0.7));
    CHECK(scene.twins() == LinkedGroups{accounts});
    accounts.push_back(scene.add(answers, 0.7));
    CHECK(scene.suspects() == LinkedGroups{accounts});
    CHECK(scene.links().size() == 1);
}

TEST_CASE("copies that change a few votes do not vouch for each other") {
    LinkScene scene(5, 1500, 17);
    scene.add_several(8, scene.truth, 0.65, 0.5);
    const auto answers = scene.blur(scene.truth, 0.75);
    std::vector accounts{scene.add(answers)};
    std::ranges::copy(scene.add_several(4, answers, 0.97), std::back_inserter(accounts));
    CHECK(scene.suspects() == LinkedGroups{accounts});
}

TEST_CASE("flawless experts are neither twins nor linked if the others vote as if they were right") {
    const std::size_t classes = GENERATE(2, 5, 1000);
    const int experts = GENERATE(2, 5);
    const double crowd = GENERATE(0.0, 0.6, 0.85);
    CAPTURE(classes, experts, crowd);
    LinkScene scene(classes, 1500, 15);
    scene.add_several(4, scene.truth, std::max(crowd, 1 / static_cast<double>(classes)));
    scene.add_several(experts, scene.truth, 1);
    CHECK(scene.links().empty());
    CHECK(scene.twins().empty());
}

TEST_CASE("known labels clear flawless experts in a crowd that is often misled") {
    LinkScene scene(5, 1500, 16);
    scene.add_several(6, scene.blur(scene.truth, 0.9), 0.8);
    const auto experts = scene.add_several(2, scene.truth, 1);
    auto slipping = scene.blur(scene.truth, 0.97);
    slipping[0] = static_cast<ClassId>((index(scene.truth[0]) + 1) % 5);  // So they split on a known item.
    scene.add(slipping);
    CHECK(scene.twins() == LinkedGroups{experts});
    for (std::uint32_t item = 0; item < 40; ++item) {
        scene.evidence.set_known(ItemId{item}, scene.truth[item]);
    }
    CHECK(scene.twins().empty());
    CHECK(scene.links().empty());
}

TEST_CASE("one person's accounts are a single witness against experts") {
    LinkScene scene(5, 1000, 6);
    scene.add_several(4, scene.truth, 0.75);
    scene.add_several(2, scene.truth, 1);
    const auto clones = scene.add_several(6, scene.blur(scene.truth, 0.65), 1);
    CHECK(scene.links() == LinkedGroups{clones});
}

TEST_CASE("items that mislead everyone link nobody") {
    LinkScene scene(GENERATE(2, 10), 1000, 7);
    const auto seen = scene.blur(scene.truth, 0.75);
    scene.add_several(4, seen, 0.99);
    scene.add_several(4, seen, GENERATE(0.99, 0.8));
    CHECK(scene.links().empty());
    for (std::uint32_t item = 0; item < 500; ++item) {
        scene.evidence.set_known(ItemId{item}, scene.truth[item]);
    }
    CHECK(scene.links().empty());
}

TEST_CASE("a shared habit or suggestion links nobody") {
    LinkScene scene(6, 1500, 8);
    scene.add_several(5, scene.truth, 0.8);
    auto answers = scene.truth;
    const auto suggested = scene.blur(scene.truth, 0.6);
    SECTION("taking one class for another") {
        std::ranges::replace(answers, ClassId{2}, ClassId{3});
        scene.add_several(3, answers, GENERATE(1.0, 0.97));
    }
    SECTION("always giving one label") {
        std::ranges::fill(answers, ClassId{1});
        scene.add_several(3, answers, 1);
    }
    SECTION("copying the classifier") {
        for (std::uint32_t item = 0; item < suggested.size(); ++item) {
            scene.evidence.set_prior(ItemId{item}, {{suggested[item], 0.7}});
        }
        scene.add_several(3, suggested, 1);
    }
    SECTION("accepting what was shown") {
        for (int account = 0; account < 3; ++account) {
            scene.add(suggested, 1, suggested);
        }
    }
    CHECK(scene.links().empty());
    CHECK(scene.twins().empty());
}

TEST_CASE("links are the same in any row order and on any number of threads", "[threads]") {
    LinkScene scene(5, 600, 9);
    const auto first = scene.add_several(3, scene.blur(scene.truth, 0.6), 1, 0.8);
    scene.add_several(20, scene.truth, 0.8, 0.3);
    const auto second = scene.add_several(2, scene.blur(scene.truth, 0.5), 0.98);
    CHECK(scene.links() == LinkedGroups{first, second});

    const VoteTable votes(scene.evidence);
    scene.evidence = Evidence<double>(scene.evidence.sizes());
    for (std::uint32_t item = 600; item-- > 0;) {
        std::vector<Vote> shuffled(votes[ItemId{item}].begin(), votes[ItemId{item}].end());
        portable::shuffle(shuffled, scene.random);
        for (const Vote& vote : shuffled) {
            scene.evidence.add_vote(ItemId{item}, vote.annotator, vote.label);
        }
    }
    CHECK(scene.links(4) == LinkedGroups{first, second});
}

TEST_CASE("an item with 100,000 votes hides no link") {
    LinkScene scene(5, 300, 10);
    scene.add_several(5, scene.truth, 0.8);
    const auto clones = scene.add_several(2, scene.blur(scene.truth, 0.6), 1);
    for (int voter = 0; voter < 100'000; ++voter) {
        scene.add({scene.truth.front()});
    }
    CHECK(scene.links() == LinkedGroups{clones});
}

TEST_CASE("no votes, or one class, link nobody") {
    CHECK(LinkScene(3, 0, 11).links().empty());
    LinkScene scene(1, 50, 11);
    scene.add_several(4, scene.truth, 1);
    CHECK(scene.links().empty());
}
