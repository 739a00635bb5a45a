#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>
#include <vector>

#include "core/draws.hpp"

namespace testing {

/// What a simulated crowd is like.
struct CrowdRecipe {
    crowdsage::Sizes sizes{.classes = 4, .items = 30, .annotators = 5};
    std::size_t votes_per_item = 3;
    /// The shares of items with a classifier's scores and with a known label, and of votes that name two classes.
    double classified = 0;
    double known = 0;
    double hesitant = 0;
    std::size_t quiz_answers = 0;
    /// The classifier's scores are calibrated ones raised to this power.
    double overconfidence = 1;
    /// Annotators' accuracies are spread evenly over this range.
    double worst = 0.55;
    double best = 0.95;
    /// The share of items that everyone takes for the next class.
    double misleading = 0;
};

/// Seeded evidence with its truth. Classes come in families of five, and mistakes stay within the family.
template <class Scalar = double>
struct SimulatedCrowd {
    CrowdRecipe recipe;
    crowdsage::Random random;
    crowdsage::Evidence<Scalar> evidence;
    std::vector<crowdsage::ClassId> truth;

    SimulatedCrowd(const CrowdRecipe& wanted, std::uint64_t seed)
        : recipe(wanted), random(seed), evidence(wanted.sizes) {
        for (std::uint32_t id = 0; id < recipe.sizes.items; ++id) {
            const crowdsage::ItemId item{id};
            truth.push_back(any_class());
            if (chance(recipe.classified)) {
                classify(item);
            }
            if (chance(recipe.known)) {
                evidence.set_known(item, truth.back());
            }
            const crowdsage::ClassId seen = chance(recipe.misleading) ? relative(truth.back(), 1) : truth.back();
            for (const auto voter : some_classes(random, recipe.sizes.annotators, recipe.votes_per_item)) {
                const auto annotator = static_cast<crowdsage::AnnotatorId>(voter);
                evidence.add_vote(item, annotator, answer(annotator, seen));
            }
        }
        for (std::size_t count = 0; count < recipe.quiz_answers; ++count) {
            const auto annotator = static_cast<crowdsage::AnnotatorId>(below(recipe.sizes.annotators));
            const crowdsage::ClassId shown = any_class();
            crowdsage::QuizAnswer quiz{annotator, shown, answer(annotator, shown)};
            if (chance(0.7)) {
                quiz.choices = quiz.answer;
                for (const auto label : {shown, relative(shown, 1)}) {
                    if (std::ranges::count(quiz.choices, label) == 0) {
                        quiz.choices.push_back(label);
                    }
                }
            }
            evidence.add_quiz_answer(quiz);
        }
    }

    [[nodiscard]] double accuracy_of(crowdsage::AnnotatorId annotator) const {
        const double place = static_cast<double>(index(annotator)) / static_cast<double>(recipe.sizes.annotators);
        return recipe.best - (recipe.best - recipe.worst) * place;
    }

    /// The share of items whose likeliest class is the true one.
    [[nodiscard]] double accuracy(const crowdsage::DistributionTable<Scalar>& table) const {
        double right = 0;
        for (std::uint32_t item = 0; item < truth.size(); ++item) {
            right += table[crowdsage::ItemId{item}].top().label == truth[item] ? 1 : 0;
        }
        return right / static_cast<double>(truth.size());
    }

    crowdsage::ClassId any_class() { return static_cast<crowdsage::ClassId>(below(recipe.sizes.classes)); }

private:
    bool chance(double probability) { return crowdsage::detail::uniform(random) < probability; }
    std::size_t below(std::size_t count) { return crowdsage::detail::uniform_index(random, count); }
    [[nodiscard]] std::size_t family() const { return std::min<std::size_t>(recipe.sizes.classes, 5); }
    [[nodiscard]] crowdsage::ClassId relative(crowdsage::ClassId label, std::size_t step) const {
        return static_cast<crowdsage::ClassId>(index(label) / family() * family() + (index(label) + step) % family());
    }

    std::vector<crowdsage::ClassId> answer(crowdsage::AnnotatorId annotator, crowdsage::ClassId seen) {
        const crowdsage::ClassId first =
            chance(accuracy_of(annotator)) ? seen : relative(seen, 1 + below(family() - 1));
        return chance(recipe.hesitant) ? std::vector{first, relative(first, 1)} : std::vector{first};
    }

    /// Scores the family, and draws the truth anew from the calibrated scores.
    void classify(crowdsage::ItemId item) {
        Eigen::ArrayXd scores(family());
        std::ranges::generate(scores, [&] { return std::pow(crowdsage::detail::exponential(random), 2.5); });
        const Eigen::ArrayXd given =
            (1 - 1e-9) * scores.pow(recipe.overconfidence) / scores.pow(recipe.overconfidence).sum();
        double draw = crowdsage::detail::uniform(random) * scores.sum();
        std::vector<crowdsage::ClassProbability<Scalar>> listed;
        const crowdsage::ClassId first = truth.back();
        for (Eigen::Index step = 0; step < scores.size(); ++step) {
            listed.push_back({relative(first, static_cast<std::size_t>(step)), static_cast<Scalar>(given[step])});
            truth.back() = draw > 0 ? listed.back().label : truth.back();
            draw -= scores[step];
        }
        evidence.set_prior(item, listed);
    }
};

inline crowdsage::FixedParameters all_fixed(const crowdsage::PooledParameters& parameters) {
    crowdsage::FixedParameters fixed;
    for (const auto& field : crowdsage::parameter_fields) {
        fixed.*field.fixed = parameters.*field.value;
    }
    return fixed;
}

/// The largest difference between two matrices.
template <class A, class B>
double farthest(const A& a, const B& b) {
    return (a.template cast<double>() - b.template cast<double>()).cwiseAbs().template maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace testing
