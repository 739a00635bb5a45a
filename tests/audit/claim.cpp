#include "audit/population.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("The bound on missed labels is passed as seldom as it says, by plain simulation") {
    const auto [allowed, chance] = GENERATE(table<std::size_t, double>({{20, 0.3}, {60, 0.4}, {300, 0.05}}));
    const std::vector<std::size_t> bounds = detail::audit::most_missed(allowed, chance, 0.05);
    REQUIRE(bounds.size() > 1);
    CHECK(std::ranges::is_sorted(bounds));
    Random random(allowed);
    double passed = 0;
    for (int trial = 0; trial < 10'000; ++trial) {
        std::size_t found = 0;
        for (std::size_t missed = 0; found < bounds.size() && missed <= bounds[found];) {
            ++(portable::uniform(random) < chance ? found : missed);
        }
        passed += found < bounds.size() ? 1e-4 : 0;
    }
    CHECK((passed > 0.035 && passed < 0.056));
}

TEST_CASE("Where every threshold just misses the precision, few audits claim it, though they look after each round") {
    const Population start = wrong_every(9, 600);
    int false_claims = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        Population population = start;
        bool is_false = false;
        for (std::uint64_t round = 0; round < 3; ++round) {
            population.play({60, 0.9}, 3 * seed + round);
            is_false = is_false || population.is_false(claim_precision(population.audit(), 0.9));
        }
        false_claims += is_false ? 1 : 0;
    }
    CHECK(false_claims <= 5);
}

TEST_CASE("A round for a precision is drawn from the surest items, and the advice leads to a larger claim") {
    Population population = wrong_every(1000, 4000);
    CHECK(claim_precision(population.audit(), 0.95).items.empty());
    const auto round = population.play({100, 0.95}, 1);
    const PrecisionClaim first = claim_precision(population.audit(), 0.95);
    REQUIRE(round.size() == 100);
    CHECK(static_cast<double>(index(round.back().item)) < 100 / round[0].chance);
    CHECK((first.items.size() > 500 && first.items.size() < 2500 && first.audited == 100));
    CHECK(std::ranges::none_of(first.items, [&](ItemId item) { return population.evidence.known(item).has_value(); }));

    // A round that is drawn and not yet answered takes nothing away.
    Audit pending = population.audit();
    Random random(2);
    std::ranges::copy(draw_audit(pending, {50, 0.95}, random), std::back_inserter(pending.drawn));
    CHECK(claim_precision(pending, 0.95).items == first.items);

    REQUIRE(first.more_labels > 0);
    CHECK(population.play({0, 0.95}, 2).size() == first.more_labels);
    CHECK(claim_precision(population.audit(), 0.95).items.size() > first.items.size() * 5 / 4);
}

TEST_CASE("Blank answers, lost rows and changed evidence count against a claim") {
    Population population = wrong_every(5000);
    const auto round = population.play({150, 0.95}, 1);
    const std::size_t whole = claim_precision(population.audit(), 0.95).items.size();
    REQUIRE(whole > 400);
    Audit audit = population.audit();
    SECTION("blank") {
        for (std::size_t row = 0; row < round.size(); row += 10) {
            audit.items[index(round[row].item)].verdict = Verdict::none;
        }
        const PrecisionClaim claim = claim_precision(audit, 0.95);
        CHECK((claim.items.empty() && claim.undecided == 15));
    }
    SECTION("lost") {
        for (std::size_t row = 0; row < 15; ++row) {
            audit.items[index(audit.drawn[9 * row].item)].verdict = Verdict::none;
            audit.drawn.erase(audit.drawn.begin() + static_cast<std::ptrdiff_t>(9 * row));
        }
        const PrecisionClaim claim = claim_precision(audit, 0.95);
        CHECK((claim.items.empty() && claim.displaced == 15));
    }
    SECTION("a chance that was rounded down does not stretch the frame") {
        std::ranges::for_each(audit.drawn, [](DrawnItem& one) { one.chance = 0.1; });
        CHECK(claim_precision(audit, 0.95).items.size() <= whole);
    }
    SECTION("doubtful items have become the surest") {
        std::ranges::for_each(std::span(audit.items).last(200), [](AuditItem& item) { item.probability = 1; });
        CHECK(claim_precision(audit, 0.95).items.empty());
    }
    SECTION("a label has changed") {
        const ItemId first = claim_precision(audit, 0.95).items.front();
        audit.items[index(first)].changed = true;
        CHECK(std::ranges::count(claim_precision(audit, 0.95).items, first) == 0);
    }
}

TEST_CASE("Labels that were not drawn support a claim only if they can pass for a random sample") {
    const auto claimed = [](const auto& is_chosen) {
        Population population = wrong_every(5000);
        std::vector<ItemId> sample;
        for (std::uint32_t id = 0; id < 2000; ++id) {
            if (is_chosen(id)) {
                population.evidence.set_known(sample.emplace_back(ItemId{id}), population.truth[id]);
            }
        }
        Audit audit = population.audit();
        CHECK(claim_precision(audit, 0.95).items.empty());
        return take_as_drawn(audit, sample) ? claim_precision(audit, 0.95).items.size() : 0;
    };
    CHECK(claimed([](std::uint32_t id) { return id % 10 == 9; }) == 1800);
    CHECK(claimed([](std::uint32_t id) { return id < 200; }) == 0);
    CHECK(claimed([](std::uint32_t id) { return id % 7 == 0; }) == 0);  // All have one label.
}

TEST_CASE("Labels that are picked after an audit leave it standing") {
    Population population = wrong_every(5000);
    population.play({400, 0.95, true}, 1);
    const PrecisionClaim before = claim_precision(population.audit(), 0.95);
    for (std::uint32_t id = 1700; id < 2000; ++id) {
        population.evidence.set_known(ItemId{id}, population.truth[id]);
    }
    CHECK((!before.items.empty() && claim_precision(population.audit(), 0.95).items == before.items));
    CHECK(covers_all_items(population.audit()));
}

TEST_CASE("Each item is drawn as often as its chance says, and never twice") {
    const Population population = wrong_every(10, 60);
    const AuditOptions options = GENERATE(AuditOptions{20}, AuditOptions{20, 0.6, true});
    std::vector<double> weights(60);
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
        Random random(seed);
        for (const auto& [item, chance] : draw_audit(population.audit(), options, random)) {
            weights[index(item)] += 1e-3 / chance;
        }
    }
    CHECK((std::ranges::min(weights) > 0.75 && std::ranges::max(weights) < 1.25));

    Population emptied = population;
    for (const std::size_t left : {25U, 25U, 10U, 0U}) {
        CHECK(emptied.play({25, options.precision}, left).size() == left);
    }
    CHECK(claim_precision(emptied.audit(), 0.5).items.empty());
}

TEST_CASE("A bad audit is refused") {
    Audit audit = wrong_every(10, 300).audit();
    CHECK_THROWS_WITH(claim_precision(audit, 1), says("precision is 1"));
    audit.drawn = {{ItemId{1}, 0.5}, {ItemId{1}, 0.5}};
    CHECK_THROWS_WITH(claim_precision(audit, 0.9), says("drawn twice"));
    audit.drawn = {{ItemId{1}, 0}};
    CHECK_THROWS_WITH(claim_precision(audit, 0.9), says("chance is 0"));
    audit.drawn = {{ItemId{300}, 0.5}};
    CHECK_THROWS_WITH(claim_precision(audit, 0.9), says("item is 300"));
    CHECK(claim_precision({}, 0.9).items.empty());
}
