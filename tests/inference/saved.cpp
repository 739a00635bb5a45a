// Hosts hold models like these, so a fixture is never written again: a release that cannot open one is wrong.

#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <fstream>

#include "core/trees.hpp"
#include "inference/crowds.hpp"
#include "inference/released_evidence.hpp"
#include "inference/saved_evidence.hpp"
#include "inference/saved_v1.hpp"
#include "inference/saved_v2.hpp"
#include "inference/saved_v3.hpp"
#include "inference/saved_v4.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// What a model gives each item of the evidence that it was fitted to.
Eigen::MatrixXd rescored(const PooledModel<double>& model, const Evidence<double>& evidence) {
    const VoteTable votes(evidence);
    Eigen::MatrixXd all(evidence.items(), evidence.classes());
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        const ItemId item{id};
        const auto scored =
            model.rescore(item, {evidence.priors()[item], votes[item], votes.contexts(item), votes.group_votes(item),
                                 evidence.known_taxon(item).group(), nullptr, evidence.calibrated(item)});
        all.row(id) = dense_in(scored, evidence.taxonomy());
    }
    return all;
}

/// Opens a model, checks that it is saved in today's version without loss and can start a fit, and scores its items.
Eigen::MatrixXd opened(const ModelData& data, const Evidence<double>& evidence, const PooledOptions& options) {
    const PooledModel<double> model(data);
    CHECK(model.taxonomy().groups() == evidence.taxonomy().groups());
    const ModelData converted = model.save();
    CHECK(converted.integers[0] == 5);
    CHECK(PooledModel<double>(converted).save() == converted);
    CHECK(rescored(PooledModel<double>(converted), evidence) == rescored(model, evidence));
    CHECK(farthest(infer_pooled(evidence, model, options).posterior.to_dense(),
                   infer_pooled(evidence, options).posterior.to_dense()) < 0.05);
    return rescored(model, evidence);
}

/// A file of tests/frozen/ has three lists, each after its length.
struct FrozenModel {
    ModelData data;
    std::vector<Eigen::Index> labels;  ///< What the release that wrote it gave each item.

    explicit FrozenModel(std::uint32_t version) {
        std::ifstream file(source_folder() + "/tests/frozen/model_" + std::to_string(version) + ".txt");
        const auto read = [&file](auto& list) {
            std::size_t size = 0;
            file >> size;
            list.resize(size);
            std::ranges::for_each(list, [&file](auto& value) { file >> value; });
        };
        read(data.integers);
        read(data.reals);
        read(labels);
        REQUIRE(file);
    }
};

}  // namespace

TEST_CASE("small models of versions 1 to 4 open, and keep the labels that they were sure of") {
    Evidence<double> calibrated = saved_evidence();
    for (std::uint32_t id = 0; id < calibrated.items(); id += 2) {
        calibrated.set_calibrated(ItemId{id}, !calibrated.priors()[ItemId{id}].listed().empty());
    }
    for (const auto& [data, evidence, probabilities] :
         {std::tuple(saved_v1, saved_evidence(), saved_v1_probabilities),
          std::tuple(saved_v2, saved_evidence(), saved_v2_probabilities),
          std::tuple(saved_v3, saved_evidence_with_groups(), saved_v3_probabilities),
          std::tuple(saved_v4, calibrated, saved_v4_probabilities)}) {
        const Eigen::MatrixXd now = opened(data, evidence, saved_options);
        const Eigen::MatrixXd then = Eigen::Map<const Eigen::MatrixXd>(probabilities.data(), 6, 9).transpose();
        CAPTURE(data.integers[0], now, then);
        CHECK((then.array() > 0.75).count() >= 3);
        CHECK((then.array() > 0.75 && now.array() < 0.5).count() == 0);
    }
}

TEST_CASE("models of versions 2 to 5 with every feature open whole") {
    const std::uint32_t version = GENERATE(2U, 3U, 4U, 5U);
    CAPTURE(version);
    const FrozenModel frozen(version);
    REQUIRE(frozen.data.integers[0] == version);
    const Evidence<double> evidence = released_evidence(version);
    const Eigen::MatrixXd now = opened(frozen.data, evidence, {});
    int changed = 0;
    for (Eigen::Index item = 0; item < 128; ++item) {
        changed += now(item, frozen.labels.at(item)) < now.row(item).maxCoeff() ? 1 : 0;
    }
    CHECK(changed <= 2);

    // It has counted all that a new fit to the same evidence counts.
    const PooledModel<double> model(frozen.data);
    const PooledModel<double> fitted = *infer_pooled(evidence, {.fixed = all_fixed(model.parameters())}).model;
    CHECK((now - rescored(fitted, evidence)).cwiseAbs().sum() / 128 < 0.01);
    CHECK(model.taxonomy() == fitted.taxonomy());
    CHECK(model.findings().linked_accounts ==
          std::vector<std::vector<AnnotatorId>>{{AnnotatorId{5}, AnnotatorId{6}, AnnotatorId{7}}});
    for (std::uint32_t id = 0; id < 8; ++id) {
        const AnnotatorId annotator{id};
        CHECK(model.stop_share(annotator) == fitted.stop_share(annotator));
        CHECK_THAT(model.echo_share(annotator).value_or(0), near(fitted.echo_share(annotator).value_or(0), 0.2));
    }
}

TEST_CASE("a model that lacks a parameter gets its default, and one that has an unknown parameter is refused") {
    ModelData data = infer_pooled(saved_evidence(), {.fixed = {.annotator_strength = 3}}).model->save();
    const std::string name = "annotator_strength";  // It is the first.
    REQUIRE(std::ranges::equal(std::span(data.integers).subspan(3, name.size()), name));
    ModelData renamed = data;
    renamed.integers[3] = 'u';
    CHECK_THROWS_WITH(PooledModel<double>(renamed), says("the parameter unnotator_strength, which this release lacks"));

    --data.integers[1];
    data.integers.erase(data.integers.begin() + 2, data.integers.begin() + 3 + std::ssize(name));
    data.reals.erase(data.reals.begin());
    CHECK(PooledModel<double>(data).parameters().annotator_strength == PooledParameters().annotator_strength);
}

TEST_CASE("a damaged model of an old version is refused or harmless") {
    const Evidence<double> evidence = saved_evidence_with_groups();
    const VoteTable votes(evidence);
    for (std::size_t position = 1; position < saved_v3.integers.size(); ++position) {
        ModelData damaged = saved_v3;
        damaged.integers[position] += position % 2 == 0 ? 1 : 1U << 30U;
        try {
            const auto scored = PooledModel<double>(damaged).rescore(
                ItemId{0}, {evidence.priors()[ItemId{0}], votes[ItemId{0}], {}, votes.group_votes(ItemId{0})});
            CHECK_THAT(scored.to_dense().sum(), near(1, 1e-6));
        } catch (const InvalidArgument& error) {
            CHECK(std::string(error.what()).size() > 20);
        }
    }
}
