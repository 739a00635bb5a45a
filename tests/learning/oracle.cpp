// The equations of docs/model.md, dense and in double, trained afresh without each item.

#include <Eigen/Cholesky>
#include <algorithm>
#include <crowdsage/core/vote_table.hpp>

#include "learning/problems.hpp"
#include "support/catch.hpp"

using namespace testing;

namespace {

class SlowLearner {
public:
    /// With at most 256 vectors, all of them make the space.
    SlowLearner(const Problem& problem, const LearnedSettings& settings)
        : settings_(settings), items_(static_cast<Eigen::Index>(problem.evidence.items())) {
        const Eigen::Index rows = items_ + std::ssize(problem.examples.labels);
        Eigen::MatrixXd x(rows, problem.features.size());
        teaches_.setZero(rows, static_cast<Eigen::Index>(problem.evidence.classes()));
        parts_ = voted_ = Eigen::MatrixXd::Zero(items_, Problem::voters);
        for (Eigen::Index row = 0; row < rows; ++row) {
            const auto place = static_cast<std::size_t>(row < items_ ? row : row - items_);
            const auto numbers = row < items_ ? problem.features[place] : problem.examples.features[place];
            std::ranges::copy(numbers, x.row(row).begin());
            if (row < items_) {
                read_item(problem.evidence, static_cast<ItemId>(row));
            } else {
                teaches_(row, static_cast<Eigen::Index>(problem.examples.labels[place])) = 1;
            }
        }
        x.rowwise() -= x.colwise().mean().eval();
        x.array().rowwise() /= x.array().pow(4).colwise().mean().pow(0.25).eval();
        x.array().colwise() /= (x.rowwise().squaredNorm().array() + 4).sqrt().eval();
        Eigen::MatrixXd covariance = x.transpose() * x / rows;
        covariance.diagonal().array() += settings.ridge * covariance.diagonal().mean();
        products_ = x * covariance.ldlt().solve(x.transpose());
        products_ /= products_.diagonal().mean();
        noise_ = std::sqrt(products_.squaredNorm() - products_.diagonal().squaredNorm()) / static_cast<double>(rows);
    }

    [[nodiscard]] Eigen::ArrayXd scores_without(Eigen::Index item) const {
        Eigen::MatrixXd teaches = teaches_;
        teaches.row(item).setZero();
        const double r = settings_.likeness;
        Eigen::ArrayXd odds = Eigen::ArrayXd::Zero(teaches.cols());
        for (Eigen::Index label = 0; label < odds.size(); ++label) {
            if (const double n = teaches.col(label).sum(); n > 0) {
                const Eigen::VectorXd mean = teaches.col(label) * r / (1 + (n - 1) * r);
                const double fit = (products_.col(item).dot(mean) - mean.dot(products_ * mean) / 2) / (r * noise_);
                odds[label] = (teaches.col(label).head(items_).sum() + settings_.assumed_items) *
                              std::exp(settings_.sharpness * fit);
            }
        }
        const double taught = odds.sign().sum();
        const double seen = taught < static_cast<double>(odds.size()) ? 1 - settings_.unseen : 1;
        Eigen::ArrayXd p = seen * ((1 - settings_.floor) * odds / odds.sum() + odds.sign() * settings_.floor / taught);
        p += (1 - odds.sign()) * (1 - seen) / std::max(static_cast<double>(odds.size()) - taught, 1.0);
        Eigen::Index leader = 0;
        odds.maxCoeff(&leader);
        const Eigen::VectorXd by_voter = parts_.transpose() * teaches.col(leader).head(items_);
        const double share = by_voter.cwiseProduct(voted_.row(item).transpose()).maxCoeff() / teaches.col(leader).sum();
        p = p.pow(std::max(1 - share * share / 0.36, 0.01));
        return p / p.sum();
    }

private:
    void read_item(const Evidence<double>& evidence, ItemId item) {
        auto row = teaches_.row(static_cast<Eigen::Index>(item));
        const VoteTable table(evidence);
        for (const Vote& vote : table[item]) {
            voted_(static_cast<Eigen::Index>(item), static_cast<Eigen::Index>(vote.annotator)) = 1;
        }
        if (const auto known = evidence.known(item)) {
            row[static_cast<Eigen::Index>(*known)] = 1;
            return;
        }
        Eigen::VectorXd votes = Eigen::VectorXd::Zero(row.size());
        for (const Vote& vote : table[item]) {
            votes[static_cast<Eigen::Index>(vote.label)] += vote.weight;
        }
        const double all = votes.sum();
        Eigen::Index leader = 0;
        const double most = votes.maxCoeff(&leader);
        votes[leader] = 0;
        row[leader] = (most - votes.maxCoeff()) / (all + 1);
        auto parts = parts_.row(static_cast<Eigen::Index>(item));
        for (const Vote& vote : table[item]) {
            parts[static_cast<Eigen::Index>(vote.annotator)] += static_cast<Eigen::Index>(vote.label) == leader ? 1 : 0;
        }
        parts /= std::max(parts.sum(), 1.0);
    }

    LearnedSettings settings_;
    Eigen::Index items_;
    Eigen::MatrixXd teaches_;        // Row x class: the weight.
    Eigen::MatrixXd products_;       // Row x row: z . z.
    Eigen::MatrixXd parts_, voted_;  // Item x annotator: their part in its lesson, and 1 if they have voted on it.
    double noise_ = 0;
};

/// Class 6 has one teacher, an item, and class 7 has none.
Problem mixed_problem(std::uint64_t seed) {
    Problem problem(seed, 8, 96, 12, 1.5);
    for (std::uint32_t item = 0; item < 96; ++item) {
        for (std::uint32_t voter = 0; voter < item % 5 && item % 8 < 6; ++voter) {
            const ClassId other = problem.truth((item % 8 + 1) % 6);
            const std::vector answer =
                voter == 3 ? std::vector{problem.truth(item), other}
                           : std::vector{portable::uniform(problem.random) < 0.8 ? problem.truth(item) : other};
            problem.evidence.add_vote(ItemId{item}, AnnotatorId{(voter + item / 8) % 5}, answer);
        }
    }
    problem.evidence.set_known(ItemId{1}, ClassId{1});
    problem.evidence.set_known(ItemId{6}, ClassId{6});
    problem.add_examples(0, 1);
    problem.add_examples(2, 40);
    return problem;
}

}  // namespace

TEST_CASE("Each item gets the scores of a slow classifier that was trained without it", "[learning]") {
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        const Problem problem = mixed_problem(seed);
        const Learned<double> learned = problem.learn();
        REQUIRE(learned.classifier);
        const SlowLearner slow(problem, learned.classifier->settings());
        for (std::uint32_t item = 0; item < 96; ++item) {
            CAPTURE(seed, item);
            const Eigen::ArrayXd expected = slow.scores_without(item);
            const auto row = learned.scores[ItemId{item}];
            REQUIRE(row.listed().size() >= 2);
            double listed = 0;
            for (const auto& [label, probability] : row.listed()) {
                CHECK_THAT(probability, near(expected[static_cast<Eigen::Index>(label)], 2e-5));
                listed += probability;
            }
            CHECK(row.top().probability > expected.maxCoeff() - 2e-5);
            CHECK_THAT(listed + row.rest(), near(1, 1e-6));
        }
    }
}

TEST_CASE("Under the same settings, no label of an item changes its scores", "[learning]") {
    const Problem problem = mixed_problem(4);
    const Learned<double> learned = problem.learn();
    for (const std::uint32_t id : {0U, 1U, 4U, 6U, 9U, 23U}) {
        for (const ClassId label : {ClassId{3}, ClassId{7}}) {
            Problem changed = problem;
            changed.evidence.set_known(ItemId{id}, label);
            const auto again = changed.learn({.settings = learned.classifier->settings()}).scores;
            CHECK((again[ItemId{id}].to_dense() - learned.scores[ItemId{id}].to_dense()).cwiseAbs().maxCoeff() < 2e-5);
        }
    }
}
