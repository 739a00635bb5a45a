#include <crowdsage/inference/classifiers.hpp>
#include <vector>

#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

using ScoreTable = DistributionTable<double>;

/// Items with a true class and one vote that is right 4 times in 5.
struct ClassifierScene {
    Random random{1};
    Evidence<double> evidence;
    std::vector<ClassId> truth;

    ClassifierScene(std::size_t classes, std::size_t items, bool voted = true) : evidence({classes, items, 1}) {
        for (std::uint32_t item = 0; item < items; ++item) {
            truth.push_back(any_class());
            if (voted) {
                evidence.add_vote(ItemId{item}, AnnotatorId{0}, guess(item, 0.8));
            }
        }
    }

    ClassId any_class() { return static_cast<ClassId>(portable::uniform_index(random, evidence.classes())); }
    ClassId guess(std::uint32_t item, double skill) {
        return portable::uniform(random) < skill ? truth[item] : any_class();
    }

    /// It gives its one guess the probability `score`, has the first `items` items and lacks the first `lacked`
    /// classes.
    ScoreTable classifier(double skill, double score, std::size_t items = max_count, std::size_t lacked = 0) {
        ScoreTable table(std::min(items, truth.size()), evidence.classes());
        for (std::uint32_t item = 0; item < table.items(); ++item) {
            ClassId label = guess(item, skill);
            while (index(label) < lacked) {
                label = any_class();
            }
            table.set(ItemId{item}, Distribution<double>(evidence.classes(), {{label, score}}));
        }
        return table;
    }

    [[nodiscard]] double accuracy(const ScoreTable& table) const {
        double right = 0;
        for (std::uint32_t item = 0; item < truth.size(); ++item) {
            right += table[ItemId{item}].top().label == truth[item] ? 1 : 0;
        }
        return right / static_cast<double>(truth.size());
    }
};

}  // namespace

TEST_CASE("a classifier that is given once or twice stays as it is") {
    ClassifierScene scene(30, 200);
    const std::vector tables(GENERATE(1U, 2U), scene.classifier(0.7, 0.7, 150, 3));
    const auto result = combine_classifiers(scene.evidence, tables);
    CHECK(result.fitted_items == 150);
    CHECK_THAT(result.weights[0], near(1 / static_cast<double>(tables.size())));
    CHECK(farthest(scene.evidence.priors().to_dense().topRows(150), tables[0].to_dense()) < 1e-12);
    CHECK(scene.evidence.priors()[ItemId{150}].listed().empty());
}

TEST_CASE("without votes or known labels, classifiers weigh the same") {
    ClassifierScene scene(4, 100, /*voted=*/false);
    const std::vector tables{scene.classifier(0.9, 0.9), scene.classifier(0.2, 0.6)};
    scene.evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{0}, {.shown = ClassId{0}});
    const auto result = combine_classifiers(scene.evidence, tables);
    CHECK(result.weights == std::vector{0.5, 0.5});
    CHECK(result.fitted_items == 0);
    CHECK(farthest(scene.evidence.priors().to_dense(), (tables[0].to_dense() + tables[1].to_dense()) / 2) < 1e-12);
}

TEST_CASE("a useless classifier gets no weight, also on items that only it has") {
    const std::size_t classes = GENERATE(3, 10'000);
    const double score = GENERATE_COPY(1.0, 1 / static_cast<double>(classes));
    const bool voted = GENERATE(true, false);
    CAPTURE(classes, score, voted);
    ClassifierScene scene(classes, 2000, voted);
    for (std::uint32_t item = 0; item < 2000 && !voted; ++item) {
        scene.evidence.set_known(ItemId{item}, scene.truth[item]);
    }
    const std::vector tables{scene.classifier(0.8, 0.8, 1900), scene.classifier(0, score)};
    CHECK(combine_classifiers(scene.evidence, tables).weights[1] < 0.03);
    CHECK(scene.evidence.priors().listed() <= tables[0].listed() + tables[1].listed());
    double kept = 0;
    for (std::uint32_t item = 0; item < 1900; ++item) {
        kept += scene.evidence.priors()[ItemId{item}].top().label == tables[0][ItemId{item}].top().label ? 1 : 0;
    }
    CHECK(kept == 1900);
    CHECK(scene.evidence.priors()[ItemId{1999}].top().probability < 1 / static_cast<double>(classes) + 0.1);
}

TEST_CASE("a classifier that always names one class gets no credit for what it leaves to the others") {
    ClassifierScene scene(12, 2000);
    const std::vector tables{scene.classifier(0.8, 0.8), scene.classifier(0, 1, max_count, 11)};
    CHECK(combine_classifiers(scene.evidence, tables).weights[1] < 0.1);
    CHECK(scene.accuracy(scene.evidence.priors()) == scene.accuracy(tables[0]));
}

TEST_CASE("a classifier that lacks classes leaves them to the others") {
    ClassifierScene scene(12, 2000);
    const std::vector tables{scene.classifier(0.95, 0.95, max_count, 3), scene.classifier(0.75, 0.75)};
    combine_classifiers(scene.evidence, tables);
    CHECK(scene.accuracy(scene.evidence.priors()) >
          std::max(scene.accuracy(tables[0]), scene.accuracy(tables[1])) + 0.05);
}

TEST_CASE("the classifiers' weights and mixture agree with dense EM") {
    constexpr Eigen::Index classes = 6;
    constexpr Eigen::Index items = 150;
    ClassifierScene scene(classes, items, /*voted=*/false);
    const std::vector tables{scene.classifier(0.8, 0.9, max_count, 2), scene.classifier(0.6, 0.5)};
    Eigen::MatrixXd chosen = Eigen::MatrixXd::Zero(items, classes);
    for (std::uint32_t item = 0; item < items; ++item) {
        const ClassId label = scene.guess(item, 0.8);
        scene.evidence.add_vote(ItemId{item}, AnnotatorId{0}, label);
        chosen(item, static_cast<Eigen::Index>(label)) = 1;
    }
    const Eigen::MatrixXd first = tables[0].to_dense();
    const Eigen::MatrixXd second = tables[1].to_dense();
    Eigen::MatrixXd lacked = tables[1].to_sparse();
    lacked.rightCols(classes - 2).setZero();
    const Eigen::MatrixXd completed = lacked + (1 - lacked.rowwise().sum().array()).matrix().asDiagonal() * first;
    const Eigen::MatrixXd even = Eigen::MatrixXd::Constant(items, classes, 1.0 / classes);
    const Eigen::MatrixXd usual = (chosen.colwise().sum().replicate(items, 1) - chosen + even) / items;
    const std::vector<Eigen::MatrixXd> parts{first, completed, second, second, 1.05 * even, 1.05 * usual};
    Eigen::MatrixXd likelihood(items, 6);
    for (Eigen::Index part = 0; part < 6; ++part) {
        likelihood.col(part) = parts[static_cast<std::size_t>(part)].cwiseProduct(chosen).rowwise().sum();
    }
    Eigen::VectorXd weights = Eigen::VectorXd::Ones(6);
    for (int round = 0; round < 2000; ++round) {
        const Eigen::MatrixXd joint = likelihood * weights.asDiagonal();
        weights = (joint.array().colwise() / joint.rowwise().sum().array()).colwise().sum() + 0.5;
    }
    weights /= weights.head(4).sum();

    const auto result = combine_classifiers(scene.evidence, tables);
    CHECK_THAT(result.weights[0], near(weights[0] + weights[1] * (1 - lacked.sum() / items), 1e-6));
    CHECK(farthest(scene.evidence.priors().to_dense(),
                   weights[0] * first + weights[1] * completed + (weights[2] + weights[3]) * second) < 1e-6);
}

TEST_CASE("combined classifiers sum to 1 and are the same on any number of threads", "[threads]") {
    ClassifierScene scene(40, 1500);
    const std::vector tables{scene.classifier(0.8, 0.8, 900, 10), scene.classifier(0.5, 1),
                             scene.classifier(0.1, 0.3, 1200)};
    auto other = scene.evidence;
    CHECK(combine_classifiers(scene.evidence, tables).weights ==
          combine_classifiers(other, tables, {.threads = 3}).weights);
    CHECK(scene.evidence.priors() == other.priors());
    CHECK(farthest(other.priors().to_dense().rowwise().sum(), Eigen::VectorXd::Ones(1500)) < 1e-12);
}

TEST_CASE("combining classifiers refuses none, and tables larger than the evidence") {
    Evidence<double> evidence({.classes = 2, .items = 3});
    CHECK_THROWS_WITH(combine_classifiers(evidence, {}), says("number of classifiers is 0"));
    CHECK_THROWS_WITH(combine_classifiers(evidence, std::vector{ScoreTable(4, 2)}), says("rows of probabilities is 4"));
    CHECK_THROWS_WITH(combine_classifiers(evidence, std::vector{ScoreTable(3, 5)}),
                      says("columns of probabilities is 5"));
    Evidence<double> empty;
    CHECK(combine_classifiers(empty, std::vector{ScoreTable()}).weights == std::vector{1.0});
}
