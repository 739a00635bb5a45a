// Hosts hold models like these, so a fixture is never written again: a release that cannot open one is wrong.

#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/pooled.hpp>

#include "inference/crowds.hpp"
#include "inference/saved_evidence.hpp"
#include "inference/saved_v1.hpp"
#include "inference/saved_v2.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

void check_opens_whole(const ModelData& data, const std::vector<double>& probabilities) {
    const PooledModel<double> model(data);
    CHECK(model.save() == data);
    const Evidence<double> evidence = saved_evidence();
    const VoteTable votes(evidence);
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        const Eigen::Map<const Eigen::VectorXd> then(&probabilities[id * evidence.classes()], 6);
        CHECK(farthest(model.rescore(item, evidence.priors()[item], votes[item]).to_dense(), then) < 1e-6);
    }
    const auto warm = infer_pooled(evidence, model, saved_options);
    const auto cold = infer_pooled(evidence, saved_options);
    CHECK(warm.iterations < cold.iterations);
    CHECK(farthest(warm.posterior.to_dense(), cold.posterior.to_dense()) < 0.01);
}

}  // namespace

TEST_CASE("a model of version 1 opens whole") {
    check_opens_whole(saved_v1, saved_v1_probabilities);
}

TEST_CASE("a model of version 2 opens whole") {
    check_opens_whole(saved_v2, saved_v2_probabilities);
}
