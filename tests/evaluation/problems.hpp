#pragma once

#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/evaluation/truth.hpp>
#include <vector>

namespace testing {

template <class Scalar>
struct Scored {
    crowdsage::DistributionTable<Scalar> table;
    std::vector<crowdsage::TrueLabel> truth;
};

/// Probabilities in sixteenths, so that listed and unlisted classes often tie. Two items in three have a true label.
template <class Scalar>
Scored<Scalar> coarse_problem(std::uint64_t seed) {
    using crowdsage::portable::uniform_index;
    crowdsage::Random random(seed);
    const std::size_t classes = 1 + uniform_index(random, 8);
    Scored<Scalar> problem{{60, classes}, {}};
    for (std::uint32_t item = 0; item < problem.table.items(); ++item) {
        std::vector<crowdsage::ClassProbability<Scalar>> listed;
        std::size_t left = 16;
        for (std::uint32_t label = 0; label < classes; ++label) {
            if (left > 0 && uniform_index(random, 2) == 0) {
                const std::size_t share = 1 + uniform_index(random, std::min<std::size_t>(left, 6));
                listed.push_back({crowdsage::ClassId{label}, static_cast<Scalar>(share) / 16});
                left -= share;
            }
        }
        problem.table.set(crowdsage::ItemId{item}, listed);
        if (item % 3 != 0) {
            problem.truth.push_back(
                {crowdsage::ItemId{item}, static_cast<crowdsage::ClassId>(uniform_index(random, classes))});
        }
    }
    return problem;
}

/// Five items over three classes. The likeliest class is right for items 0, 1 and 3.
template <class Scalar>
Scored<Scalar> worked_problem() {
    Eigen::MatrixXd rows(5, 3);
    rows << 0.95, 0.05, 0, 0.9, 0, 0.1, 0.9, 0.1, 0, 0.2, 0.65, 0.15, 0.1, 0.35, 0.55;
    using crowdsage::ClassId;
    const std::vector labels{ClassId{0}, ClassId{0}, ClassId{1}, ClassId{1}, ClassId{0}};
    return {crowdsage::DistributionTable<Scalar>(rows), crowdsage::true_labels(labels)};
}

}  // namespace testing
