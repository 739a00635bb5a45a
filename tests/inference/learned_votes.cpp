#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/classifiers.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <map>

#include "support/catch.hpp"

using namespace crowdsage;

namespace {

/// Voters who err on half of the hard items, and two classifiers: one that knows the truth, and one that has learned
/// the votes. The last item has no vote.
struct Trained {
    Trained(std::uint64_t seed, std::uint32_t classes, std::uint32_t voters)
        : evidence({.classes = classes, .items = items + 1, .annotators = 20}),
          perfect(items + 1, classes),
          trained(perfect) {
        Random random(seed);
        for (std::uint32_t id = 0; id <= items; ++id) {
            std::map<ClassId, double> votes;
            for (std::uint32_t voter = 0; voter < voters && id < items; ++voter) {
                const bool errs = portable::uniform(random) < (id % 3 == 0 ? 0.5 : 0.08);
                const auto label = static_cast<ClassId>(
                    (id + (errs ? 1 + portable::uniform_index(random, std::min(classes - 1, 3U)) : 0)) % classes);
                evidence.add_vote(ItemId{id}, AnnotatorId{(id / 3 + voter) % 20}, label);
                votes[label] += 1 + portable::uniform(random) / 100;
            }
            votes[ClassId{id % classes}] += 0;
            const ClassId leader =
                std::ranges::max_element(votes, {}, [](const auto& each) { return each.second; })->first;
            perfect.set(ItemId{id}, std::vector<ClassProbability<double>>{{ClassId{id % classes}, 0.98}});
            trained.set(ItemId{id}, std::vector<ClassProbability<double>>{{leader, 0.98}});
        }
    }

    static constexpr std::uint32_t items = 1500;
    Evidence<double> evidence;
    DistributionTable<double> perfect, trained;
};

}  // namespace

TEST_CASE("A classifier that has learned the votes is no second witness, and a perfect one is", "[learned votes]") {
    for (const auto& [classes, voters] : {std::pair{50U, 2U}, {50U, 1U}, {50U, 3U}, {2U, 3U}, {4U, 5U}}) {
        CAPTURE(classes, voters);
        Trained made(classes + voters, classes, voters);
        const auto alone = infer_pooled(made.evidence);
        made.evidence.set_priors(made.perfect);
        CHECK_FALSE(infer_pooled(made.evidence).findings.classifier_learned_votes);

        made.evidence.set_priors(made.trained);
        const auto result = infer_pooled(made.evidence);
        CHECK(result.findings.classifier_learned_votes);
        for (std::uint32_t id = 0; id < Trained::items; ++id) {
            REQUIRE_THAT(result.posterior[ItemId{id}].top().probability,
                         testing::near(alone.posterior[ItemId{id}].top().probability, 0.05));
        }
        CHECK(result.posterior[ItemId{Trained::items}].top().probability > 0.9);
    }
}

TEST_CASE("A saved model, and a mix of classifiers, leave such scores out too", "[learned votes]") {
    Trained made(1, 50, 2);
    made.evidence.set_priors(made.trained);
    const PooledModel<double> model(infer_pooled(made.evidence).model->save());
    const std::vector<Vote> vote{{AnnotatorId{0}, ClassId{0}}};
    CHECK(model.score(made.trained[ItemId{0}], vote) == model.score(Distribution<double>(50), vote));
    CHECK_FALSE(infer_pooled(made.evidence, {.fixed = {.learned_votes = 0}}).findings.classifier_learned_votes);

    const std::vector tables{made.perfect, made.trained};
    CHECK(combine_classifiers(made.evidence, tables).learned_votes == std::vector<std::size_t>{1});
    for (std::uint32_t id = 0; id < Trained::items; ++id) {
        REQUIRE(made.evidence.priors()[ItemId{id}].listed().size() == 1);
        REQUIRE(made.evidence.priors()[ItemId{id}].top().label == ClassId{id % 50});
    }
}

TEST_CASE("A classifier that repeats lone votes is suspect, unless the voters are seen to agree as well",
          "[learned votes]") {
    Evidence<double> evidence({.classes = 10, .items = 1000, .annotators = 2});
    const auto vote_on = [&](std::uint32_t first, std::uint32_t end, std::uint32_t voters) {
        for (std::uint32_t id = first; id < end; ++id) {
            evidence.set_prior(ItemId{id}, {{ClassId{id % 10}, 0.98}});
            for (std::uint32_t voter = 0; voter < voters; ++voter) {
                evidence.add_vote(ItemId{id}, AnnotatorId{voter}, ClassId{id % 10});
            }
        }
        return infer_pooled(evidence).findings.classifier_learned_votes;
    };
    CHECK(vote_on(0, 250, 1));
    CHECK_FALSE(vote_on(250, 400, 2));
}
