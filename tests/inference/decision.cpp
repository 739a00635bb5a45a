// An item with no evidence is never validated.

#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/infer.hpp>
#include <crowdsage/inference/precision.hpp>

#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("An item has evidence if it has a vote, a prior or a known label", "[decision]") {
    Evidence<double> evidence({.classes = 2, .items = 1, .annotators = 1});
    const ItemId item = evidence.add_item();
    CHECK(!evidence.has_evidence(item));
    evidence.set_known(item, ClassId{0});
    CHECK(evidence.has_evidence(item));
    evidence.set_known(item, std::nullopt);
    evidence.set_prior(item, {{ClassId{0}, 0.5}});
    CHECK(evidence.has_evidence(item));
    evidence.set_prior(item, {});
    CHECK_THROWS(evidence.add_vote(item, AnnotatorId{0}, ClassId{2}));
    CHECK(!evidence.has_evidence(item));
    evidence.add_vote(item, AnnotatorId{0}, ClassId{1});
    CHECK(evidence.has_evidence(item));
    CHECK(!evidence.has_evidence(ItemId{0}));
    CHECK_THROWS_AS(evidence.has_evidence(ItemId{2}), InvalidArgument);
}

TEST_CASE("No method validates an item that has no evidence", "[decision]") {
    const ClassId common{0};
    const ItemId blank{0};
    const ItemId voted{1};
    const ItemId classified{2};
    const ItemId known{3};
    for (const std::size_t classes : {1U, 2U}) {
        Evidence<double> evidence({.classes = classes, .items = 1000, .annotators = 3});
        evidence.set_prior(classified, {{common, 1.0}});
        for (std::uint32_t annotator = 0; annotator < 3; ++annotator) {
            evidence.add_vote(voted, AnnotatorId{annotator}, common);
        }
        for (std::uint32_t item = 3; item < evidence.items(); ++item) {
            evidence.set_known(ItemId{item}, common);
        }
        for (const Method method : {Method::majority, Method::vibcc, Method::vibcc2, Method::pooled}) {
            CAPTURE(classes, method);
            const auto result = infer(evidence, {.method = method});
            for (const double threshold : {0.0, 0.99}) {
                CHECK(decide(result.posterior, evidence, blank, threshold).status != LabelStatus::validated);
            }
            CHECK(decide(result.posterior, evidence, voted, 0.6).status == LabelStatus::validated);
            CHECK(decide(result.posterior, evidence, classified, 0.6).status == LabelStatus::validated);
            CHECK(decide(result.posterior, evidence, known).status == LabelStatus::known);
        }
        CHECK(decide(evidence.priors(), evidence, voted).status != LabelStatus::validated);
        CHECK_THROWS_WITH(decide(DistributionTable<double>(1, classes), evidence, blank), says("must be the evidence"));
    }
}

TEST_CASE("A hidden label's item keeps its contexts, and is not validated without other evidence", "[decision]") {
    Evidence<double> evidence({.classes = 1, .items = 2, .annotators = 1});
    const VoteContext context{.shown = ClassId{0}};
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{0}, context);
    evidence.set_known(ItemId{0}, ClassId{0});
    evidence.set_known(ItemId{1}, ClassId{0});
    const auto labels = hold_out_known(evidence, [&](const Evidence<double>& hidden) {
        const VoteTable votes(hidden);
        CHECK((votes.contexts(ItemId{0}) == std::vector{context}));
        return infer(hidden, {.method = Method::majority});
    });
    REQUIRE(labels.size() == 2);
    CHECK_THAT(labels[0].probability, near(1));
    CHECK(labels[1].probability == 0);
}
