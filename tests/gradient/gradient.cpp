#include <crowdsage/inference/detail/pooled/gradient.hpp>
#include <crowdsage/inference/detail/pooled/lookup.hpp>
#include <crowdsage/inference/detail/pooled/rescorer.hpp>
#include <crowdsage/inference/pooled.hpp>

#include "core/trees.hpp"
#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

TEST_CASE("the gradient that fits the parameters is that of the log evidence") {
    // That of one vote's parameters takes the votes as independent, so it is exact only if they are.
    const bool dependent = GENERATE(false, true);
    const bool related = GENERATE(false, true);
    SimulatedCrowd<> crowd({.sizes = {40, 60, 6}, .classified = 0.7, .hesitant = 0.1, .quiz_answers = 100}, 3);
    crowd.evidence.set_taxonomy(related ? regular_tree(40, 4, 3) : Taxonomy());
    const FixedParameters fixed = dependent ? FixedParameters{} : FixedParameters{.difficulty = 0, .repeat_odds = 0};
    const auto model = *infer_pooled(crowd.evidence, {.fixed = fixed}).model;
    namespace inner = detail::pooled;
    const inner::FreeParameters tuned({true, true, true, true, true, true, true, true, true, true, related, related},
                                      fixed, 0.001);
    const auto& free = tuned.all;
    REQUIRE(free.size() == (dependent ? 18U : 16U) + (related ? 4U : 0U));
    inner::CaseGradient<double> gradient(tuned, model.parameters(), model.state({}));
    inner::CaseScorer<double> scorer(model.state({}));
    const VoteTable votes(crowd.evidence);
    for (std::uint32_t id = 0; id < 60; ++id) {
        const auto own = votes[ItemId{id}];
        const std::array choices{own[0].label, ClassId{(static_cast<std::uint32_t>(own[0].label) + 7) % 40}};
        std::vector<VoteContext> contexts(own.size());
        contexts.front().choices = std::span(choices).first(id % 2 == 0 ? 2 : 0);
        contexts.back().shown = id % 3 == 0 ? own[0].label : no_class;
        const std::array for_group{GroupVote{AnnotatorId{6}, GroupId{id % 10}}};
        const auto& item =
            inner::Rescorer<double>::gather(
                model, ItemId{id},
                ItemEvidence<double>{.prior = crowd.evidence.priors()[ItemId{id}],
                                     .votes = own,
                                     .contexts = contexts,
                                     .group_votes = std::span(for_group).first(related && dependent ? 1 : 0),
                                     .taxonomy = &model.taxonomy()})
                ->entry;
        const auto log_evidence = [&](const inner::FreeParameter& each, double step) {
            PooledParameters moved = model.parameters();
            moved.*each.field->value *= std::exp(step);
            return std::log(
                scorer.score(item, moved, inner::Purpose::beliefs).believe(no_class, inner::Dependence::whole(moved)));
        };
        const auto found = gradient(item);
        for (std::size_t position = 0; position < (dependent ? tuned.of_item : free.size()); ++position) {
            const double slope = (log_evidence(free[position], 1e-5) - log_evidence(free[position], -1e-5)) / 2e-5;
            CAPTURE(id, free[position].field->name);
            CHECK_THAT(found[static_cast<Eigen::Index>(position)], near(slope, 0.02 + 0.02 * std::abs(slope)));
        }
    }
}
