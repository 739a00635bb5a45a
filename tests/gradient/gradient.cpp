#include <crowdsage/inference/detail/pooled/gradient.hpp>
#include <crowdsage/inference/detail/pooled/lookup.hpp>
#include <crowdsage/inference/pooled.hpp>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("the gradient that fits the parameters is that of the log evidence") {
    const SimulatedCrowd<> crowd({.sizes = {40, 60, 6}, .classified = 0.7, .hesitant = 0.1, .quiz_answers = 100}, 3);
    const auto model = *infer_pooled(crowd.evidence).model;
    namespace inner = detail::pooled;
    const auto& totals = model.state({}).crowd.totals;
    const inner::FreeParameters tuned({true, true, true, true, true}, {}, 0.001);
    const auto& free = tuned.all;
    REQUIRE(free.size() == 12);
    inner::CaseGradient<double> gradient(tuned, model.parameters(), totals, 40);
    inner::CaseScorer<double> scorer(totals);
    const VoteTable votes(crowd.evidence);
    for (std::uint32_t id = 0; id < 60; ++id) {
        const auto item = model.lookup({}).gather(id, crowd.evidence.priors()[ItemId{id}], votes[ItemId{id}]);
        const auto log_evidence = [&](const inner::FreeParameter& each, double step) {
            PooledParameters moved = model.parameters();
            moved.*each.field->value *= std::exp(step);
            auto& scored = scorer.score(item, moved);
            detail::normalise(scored.weights);
            return std::log(inner::bayes_rule(scored.weights, scored.likelihood().finish()));
        };
        const auto found = gradient(item);
        for (std::size_t position = 0; position < free.size(); ++position) {
            const double slope = (log_evidence(free[position], 1e-5) - log_evidence(free[position], -1e-5)) / 2e-5;
            CAPTURE(id, free[position].field->name);
            CHECK_THAT(found[static_cast<Eigen::Index>(position)], near(slope, 0.02 + 0.02 * std::abs(slope)));
        }
    }
}
