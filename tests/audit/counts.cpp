#include <crowdsage/core/taxon_probability.hpp>

#include "audit/population.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("Without an audit, a count is the sum of the items' probabilities, and has no interval") {
    Taxonomy tree(6);
    const GroupId family = tree.add_group();
    const GroupId genus = tree.add_group(family);
    for (const std::uint32_t id : {0U, 1U, 2U, 3U}) {
        tree.set_parent(ClassId{id}, id < 3 ? genus : family);
    }
    Evidence<double> evidence({.classes = 6, .items = 3});
    evidence.set_taxonomy(tree);
    evidence.set_known(ItemId{2}, ClassId{3});
    DistributionTable<double> table(3, 6);
    table.set(ItemId{0}, Distribution<double>(6, {{ClassId{4}, 0.5}}));
    table.set(ItemId{1},
              Distribution<double>(detail::Unchecked{}, 6, {{ClassId{0}, 0.4}}, 0.6, {{genus, 0.3}, {family, 0.2}}));
    table.set(ItemId{2}, Distribution<double>(6, {{ClassId{3}, 1}}));
    const std::vector<std::uint32_t> strata =
        GENERATE(std::vector<std::uint32_t>(), std::vector<std::uint32_t>{7, 2, 7});
    const std::vector<TaxonCount> counts = count_taxa(table, evidence, strata);
    CHECK(counts.size() >= (strata.empty() ? 8 : 14));
    for (const TaxonCount& count : counts) {
        double sum = 0;
        for (std::uint32_t id = 0; id < 3; ++id) {
            sum += strata.empty() || strata[id] == count.stratum
                       ? taxon_probability(table[ItemId{id}], tree, count.taxon)
                       : 0;
        }
        CHECK_THAT(count.count, near(sum, 1e-9));
        CHECK((!count.low && !count.high));
    }
}

TEST_CASE("An audit corrects a mistake that everyone shares, and its intervals hold the true counts") {
    // Half of what is labelled as class 0 is class 1, and the other labels are seldom wrong.
    const Population start(3000, 6, [](std::uint32_t id, std::uint32_t label) {
        return id % 12 == 0 ? 1 : (id % 31 == 0 ? (label + 2) % 6 : label);
    });
    std::vector<std::uint32_t> strata(GENERATE(0U, 3000U));
    std::ranges::generate(strata, [id = 0U]() mutable { return id++ % 5; });
    double held = 0;
    double intervals = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Population population = start;
        for (const DrawnItem& one : population.play({300}, seed)) {
            // In every other audit, the expert cannot name half of the items that the crowd got wrong.
            if (seed % 2 == 1 && index(one.item) % 24 == 0) {
                population.evidence.set_known(one.item, std::nullopt);
            }
        }
        for (const TaxonCount& count : count_taxa(start.blind, population.evidence, population.audit(), strata)) {
            double truth = 0;
            for (std::size_t id = 0; id < 3000; ++id) {
                truth += start.truth[id] == count.taxon && (strata.empty() || strata[id] == count.stratum) ? 1 : 0;
            }
            held += count.low <= truth && truth <= count.high ? 1 : 0;
            ++intervals;
            CHECK((count.low <= count.count && count.count <= count.high));
            CHECK((!strata.empty() || seed % 2 == 1 || count.taxon != ClassId{0} || count.high < 450));
        }
    }
    CHECK(held / intervals > 0.92);
}

TEST_CASE("Only a round that gave every item a chance gives intervals, which blanks widen and a census closes") {
    Population population = wrong_every(20, 1000);
    const auto first = [&] { return count_taxa(population.blind, population.evidence, population.audit()).front(); };
    population.play({100, 0.9}, 1);
    CHECK((!covers_all_items(population.audit()) && !first().low));
    const auto round = population.play({200}, 2);
    const TaxonCount whole = first();
    Population blank = population;
    std::ranges::for_each(std::span(round).first(40),
                          [&](const DrawnItem& one) { blank.evidence.set_known(one.item, std::nullopt); });
    const TaxonCount wider = count_taxa(blank.blind, blank.evidence, blank.audit()).front();
    CHECK(wider.high.value() - wider.low.value() > whole.high.value() - whole.low.value() + 20);
    population.play({1000}, 3);
    const auto truth = static_cast<double>(std::ranges::count(population.truth, ClassId{0}));
    CHECK(first() == TaxonCount{0, ClassId{0}, truth, truth, truth});
}
