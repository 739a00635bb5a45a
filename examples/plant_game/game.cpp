#include "plant_game/game.hpp"

#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/inference/infer.hpp>
#include <crowdsage/simulation/simulate.hpp>
#include <utility>

namespace plant_game {

Played play(const World& world, const crowdsage::SimulationOptions& options) {
    return simulate(world, options);
}

Outcome judge(const World& world, Played played, std::size_t threads) {
    using crowdsage::Method;
    const auto truth = true_labels(world.truth());
    Outcome outcome{std::move(played), {}, {accuracy(world.priors(), truth)}};
    outcome.accuracies.push_back(outcome.played.stages.back().votes.accuracy());
    for (const Method method : {Method::majority, Method::vibcc, Method::vibcc2, Method::pooled}) {
        outcome.posteriors.push_back(infer(outcome.played.evidence, {.method = method, .threads = threads}).posterior);
        outcome.accuracies.push_back(accuracy(outcome.posteriors.back(), truth));
    }
    return outcome;
}

}  // namespace plant_game
