#pragma once

#include <Eigen/Core>
#include <Eigen/LU>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <optional>
#include <vector>

// VIBCC and VIBCC2 with every cell stored, straight from the paper's equations.
namespace testing {

using Dense = Eigen::MatrixXd;
using Column = Eigen::VectorXd;

inline double psi(double x) {
    return boost::math::digamma(x, boost::math::policies::make_policy(boost::math::policies::promote_double<false>()));
}

/// Equations 17 and 27.
inline Column expected_logs(const Column& dirichlet) {
    return dirichlet.unaryExpr([whole = psi(dirichlet.sum())](double x) { return psi(x) - whole; });
}

inline double dirichlet_divergence(const Column& posterior, const Column& prior) {
    const auto log_beta = [](const Column& values) {
        const auto log_gamma = [](double x) { return std::log(std::tgamma(x)); };
        return values.unaryExpr(log_gamma).sum() - log_gamma(values.sum());
    };
    return log_beta(prior) - log_beta(posterior) + (posterior - prior).dot(expected_logs(posterior));
}

/// The Hessian of equation 26.
inline Dense laplace_hessian(const Column& theta, const Column& alpha) {
    Dense hessian = Dense::Constant(theta.size(), theta.size(), boost::math::trigamma(theta.sum()));
    for (Eigen::Index l = 0; l < theta.size(); ++l) {
        hessian(l, l) -= boost::math::trigamma(theta[l]) + alpha[l] / (theta[l] * theta[l]);
    }
    return hessian;
}

/// Alternates equation 31 with Newton steps up equation 26.
inline void alternate(const Column& alpha, const Column& beta, const Column& counts, Column& theta) {
    for (int round = 0; round < 5000; ++round) {
        const Column slope = expected_logs(theta + counts) - expected_logs(theta) + alpha.cwiseQuotient(theta) - beta;
        const Column step = -laplace_hessian(theta, alpha).partialPivLu().solve(slope);
        theta = (theta + step).cwiseMax(theta / 2);
        if (step.cwiseAbs().maxCoeff() < 1e-10) {
            return;
        }
    }
}

struct DenseFit {
    Dense posterior;               // Item x class.
    std::vector<Dense> confusion;  // By annotator: the parameters of q(pi), as answer x true class.
    double free_energy = 0;
};

/// Each annotator's alpha and beta, as answer x true class.
inline std::pair<std::vector<Dense>, std::vector<Dense>> dense_priors(const crowdsage::Evidence<double>& evidence,
                                                                      double correct, double wrong, double strength) {
    const auto classes = static_cast<Eigen::Index>(evidence.classes());
    Dense mean = Dense::Constant(classes, classes, wrong);
    mean.diagonal().setConstant(correct);
    std::vector<Dense> alpha(evidence.annotators(), strength * mean);
    std::vector<Dense> beta(evidence.annotators(), Dense::Constant(classes, classes, strength));
    for (std::size_t position = 0; position < evidence.quiz_answers(); ++position) {
        const auto quiz = evidence.quiz_answer(position);
        const auto j = static_cast<Eigen::Index>(quiz.true_class);
        for (Eigen::Index l = 0; l < classes; ++l) {
            const auto among = [l](auto labels) {
                return std::ranges::count(labels, static_cast<crowdsage::ClassId>(l)) > 0;
            };
            if (among(quiz.answer)) {
                alpha[index(quiz.annotator)](l, j) += quiz.weight / static_cast<double>(quiz.answer.size());
            } else if (quiz.choices.empty() || among(quiz.choices)) {
                beta[index(quiz.annotator)](l, j) += quiz.weight;
            }
        }
    }
    return {alpha, beta};
}

/// Runs Algorithm 2 from `start` until it stands still. A strength makes it VIBCC2.
inline DenseFit dense_vibcc(const crowdsage::Evidence<double>& evidence, const Dense& start, double correct,
                            double wrong, std::optional<double> strength) {
    using crowdsage::ItemId;
    const crowdsage::VoteTable votes(evidence);
    const auto classes = static_cast<Eigen::Index>(evidence.classes());
    const auto [alpha, beta] = dense_priors(evidence, correct, wrong, strength.value_or(1));
    std::vector<Dense> theta = alpha;
    DenseFit fit{start, alpha};
    for (double change = 1; change > 1e-10;) {
        Column nu = Column::Ones(classes);
        std::vector<Dense> counts(evidence.annotators(), Dense::Zero(classes, classes));
        for (std::uint32_t i = 0; i < evidence.items(); ++i) {
            if (evidence.priors()[ItemId{i}].listed().empty()) {
                nu += fit.posterior.row(i);  // Equations 12 and 16.
            }
            for (const auto& vote : votes[ItemId{i}]) {  // Equation 13.
                counts[index(vote.annotator)].row(static_cast<Eigen::Index>(vote.label)) +=
                    vote.weight * fit.posterior.row(i);
            }
        }
        fit.free_energy = -dirichlet_divergence(nu, Column::Ones(classes));
        std::vector<Dense> log_pi = counts;
        for (std::size_t k = 0; k < counts.size(); ++k) {
            for (Eigen::Index j = 0; j < classes; ++j) {
                Column row = theta[k].col(j);
                if (strength) {
                    alternate(alpha[k].col(j), beta[k].col(j), counts[k].col(j), row);
                    const auto log_prior = [a = Column(alpha[k].col(j)), b = Column(beta[k].col(j))](const Column& at) {
                        return a.dot(Column(at.array().log())) - b.dot(at);  // Of log theta.
                    };
                    fit.free_energy += log_prior(row) - log_prior(alpha[k].col(j).cwiseQuotient(beta[k].col(j)));
                }
                theta[k].col(j) = row;
                fit.confusion[k].col(j) = row + counts[k].col(j);
                log_pi[k].col(j) = expected_logs(fit.confusion[k].col(j));
                fit.free_energy -= dirichlet_divergence(fit.confusion[k].col(j), row);
            }
        }
        const Dense before = fit.posterior;
        for (std::uint32_t i = 0; i < evidence.items(); ++i) {  // Equations 10 and 11.
            const auto prior = evidence.priors()[ItemId{i}];
            Column log_rho = prior.listed().empty()
                                 ? expected_logs(nu)
                                 : Column(prior.to_dense().array().max(0.001 / static_cast<double>(classes)).log());
            for (const auto& vote : votes[ItemId{i}]) {
                log_rho += vote.weight * log_pi[index(vote.annotator)].row(static_cast<Eigen::Index>(vote.label));
            }
            Column rho = log_rho.array().exp();
            if (const auto known = evidence.known(ItemId{i})) {
                rho = rho.cwiseProduct(Column::Unit(classes, static_cast<Eigen::Index>(*known)));
            }
            fit.free_energy += std::log(rho.sum());
            fit.posterior.row(i) = rho / rho.sum();
        }
        change = (fit.posterior - before).cwiseAbs().maxCoeff();
    }
    return fit;
}

}  // namespace testing
