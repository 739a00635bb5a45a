#include <crowdsage/assignment/worth.hpp>

#include "support/catch.hpp"

using namespace crowdsage;

TEST_CASE("A budget goes to the doubtful items, and passes on what nobody can take") {
    Evidence<double> evidence({.classes = 3, .items = 4, .annotators = 2});
    for (std::uint32_t id = 0; const double probability : {0.98, 0.5, 0.6, 0.9}) {
        evidence.set_prior(ItemId{id++}, {{ClassId{0}, probability}});
    }
    const Skills<double> skills({.classes = 3, .annotators = 2});
    const auto items = [&](std::size_t budget, std::size_t per_annotator = 20) {
        const std::array open{ItemId{0}, ItemId{1}, ItemId{2}, ItemId{3}};
        std::vector<std::size_t> ids;
        for (const auto& pair : assign_budget(evidence.priors(), open, VoteTable(evidence), skills, budget,
                                              {.per_annotator = per_annotator, .min_success = 0})
                                    .assignments) {
            ids.push_back(index(pair.item));
        }
        return ids;
    };
    using Ids = std::vector<std::size_t>;
    CHECK(items(0).empty());
    CHECK(items(3) == Ids{1, 1, 2});
    CHECK(items(5) == Ids{1, 1, 2, 2, 3});
    CHECK(items(99).size() == 8);
    CHECK(items(99, 1) == Ids{1, 2});
    evidence.add_vote(ItemId{1}, AnnotatorId{0}, ClassId{0});
    evidence.add_vote(ItemId{1}, AnnotatorId{1}, ClassId{1});
    CHECK(items(3) == Ids{2, 2, 3});
    CHECK(label_worth(evidence.priors()[ItemId{1}], 2).for_expert == 0.5);
    CHECK(label_worth(evidence.priors()[ItemId{1}], 2).for_vote == 0.125);
}
