#pragma once

#include <Eigen/Core>
#include <boost/math/special_functions/digamma.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstddef>

namespace benchmarks {

struct DenseResult {
    Eigen::ArrayXXf posterior;  // Class x item.
    std::size_t iterations = 0;
};

/// VIBCC as it is usually written: a full confusion matrix for each annotator and a full posterior for each item, on
/// one thread. It has the library's default pseudo-counts and tolerance, and every item must have a classifier.
inline DenseResult dense_vibcc(const crowdsage::Evidence<float>& evidence) {
    const crowdsage::VoteTable votes(evidence);
    const auto classes = static_cast<Eigen::Index>(evidence.classes());
    // In double, as the library calls it. Boost's default of long double would slow this baseline unfairly.
    using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const auto digamma = [](double value) { return static_cast<float>(boost::math::digamma(value, InDouble())); };
    const auto for_votes = [&](Eigen::Index item, const auto& visit) {
        for (const crowdsage::Vote& vote : votes[static_cast<crowdsage::ItemId>(item)]) {
            visit(static_cast<Eigen::Index>(vote.annotator) * classes + static_cast<Eigen::Index>(vote.label));
        }
    };
    const Eigen::ArrayXXf log_priors = evidence.priors().to_dense().transpose().array().log();
    DenseResult result{log_priors.exp()};
    Eigen::ArrayXXf cells(classes, classes * static_cast<Eigen::Index>(evidence.annotators()));  // True class x answer.
    for (double change = 1; change > 1e-4 && result.iterations < 200; ++result.iterations) {
        cells.setOnes();
        for (Eigen::Index item = 0; item < log_priors.cols(); ++item) {
            for_votes(item, [&](Eigen::Index answer) { cells.col(answer) += result.posterior.col(item); });
        }
        for (Eigen::Index first = 0; first < cells.cols(); first += classes) {
            auto matrix = cells.middleCols(first, classes);
            matrix.matrix().diagonal().array() += std::max(4.0F, static_cast<float>(classes - 1) / 4) - 1;
            const Eigen::ArrayXf whole = matrix.rowwise().sum().unaryExpr(digamma);
            matrix = matrix.unaryExpr(digamma).colwise() - whole;
        }
        change = 0;
        Eigen::ArrayXf scores;
        for (Eigen::Index item = 0; item < log_priors.cols(); ++item) {
            scores = log_priors.col(item);
            for_votes(item, [&](Eigen::Index answer) { scores += cells.col(answer); });
            scores = (scores - scores.maxCoeff()).max(-60).exp();
            scores /= scores.sum();
            change += (scores - result.posterior.col(item)).abs().sum() / 2 / static_cast<double>(log_priors.cols());
            result.posterior.col(item) = scores;
        }
    }
    return result;
}

}  // namespace benchmarks
