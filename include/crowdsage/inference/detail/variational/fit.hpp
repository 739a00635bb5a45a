#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/math.hpp>
#include <crowdsage/inference/detail/group_votes.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <crowdsage/inference/detail/variational/annotator_sweep.hpp>
#include <crowdsage/inference/progress.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// The iteration of VIBCC and VIBCC2, and their sweep over items. Equations have their numbers in the paper.

namespace crowdsage::detail {

/// Fills `guess`, by slot, with where the iteration starts: the known label, or the vote shares, or the classifier with
/// each vote multiplying the odds of its class by a fixed factor. `weights` is scratch space.
template <class Scalar>
void guess_item(const DistributionView<Scalar>& prior, std::span<const Vote> votes, std::optional<ClassId> known,
                std::span<const ClassId> labels, std::span<Scalar> guess, std::vector<double>& weights) {
    weights.assign(labels.size() + 1, 0);
    for (const Vote& vote : votes) {
        weights[slot_of(labels, vote.label)] += vote.weight;
    }
    weights.pop_back();  // The lump's.
    const double total = total_weight(votes);
    if (known || prior.listed().empty()) {
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            guess[slot] = static_cast<Scalar>(known ? labels[slot] == *known : weights[slot] / std::max(total, 1.0));
        }
        return;
    }
    // A vote is taken to be right two times in three, and otherwise to name any other class. With very few classes the
    // guess would then only repeat the classifier. With many, wrong votes still fall among some ten look-alikes.
    const auto classes = static_cast<double>(prior.classes());
    const double odds = std::clamp(2 * (classes - 1), 8.0, 20.0);
    // Up to four whole votes are multiplied in one by one. More are measured against the most, so nothing overflows.
    const bool few = total <= 4 && total == static_cast<double>(votes.size());
    const double most = few ? 0 : std::ranges::max(weights);
    const double unvoted = few ? 1 : std::pow(odds, -most);
    constexpr double least_factor = 1e-20;  // Less counts as 0, which keeps slow denormal numbers out of the counts.
    double lump = 1;
    for_candidates(prior, labels, prior.rest_each(), [&](std::size_t slot, double probability) {
        probability = probability * (1 - least_floor) + least_floor / classes;
        lump -= probability;
        guess[slot] = static_cast<Scalar>(probability);
        if (few) {
            for (int vote = 0; vote < weights[slot]; ++vote) {
                guess[slot] *= static_cast<Scalar>(odds);
            }
        } else {
            const double factor = weights[slot] == 0 ? unvoted : std::pow(odds, weights[slot] - most);
            guess[slot] = static_cast<Scalar>(factor < least_factor ? 0 : guess[slot] * factor);
        }
    });
    const auto scale = static_cast<Scalar>(1 / std::accumulate(guess.begin(), guess.end(), std::abs(lump * unvoted)));
    for (Scalar& value : guess) {
        value *= scale;
    }
}

/// Algorithm 2. Classes that are not among an item's candidates form one lump, which is scored by the prior of an
/// off-diagonal cell and fills no confusion row.
///
/// A *lone* item has one voter and nothing to check the vote against. It cannot tell a common class from a common
/// mistake, and the free energy of many such items is highest when one class explains them all. So their beliefs are 0
/// during the fit, where they count for nothing, and are scored after it by what the other items have taught.
template <class Scalar>
class VariationalFit {
public:
    /// Borrows the evidence and the workers.
    VariationalFit(const Evidence<Scalar>& evidence, const RowPrior& prior, const CandidateOptions& candidates,
                   double class_prior, double tolerance, const Workers& workers)
        : evidence_(evidence),
          workers_(workers),
          fit_{Layout(evidence, VoteTable(evidence, workers), candidates, Taxonomy(), workers), prior,
               ConfusionTensor<Scalar>(evidence.sizes())},
          class_prior_(class_prior),
          annotators_(evidence, fit_, std::max(row_tolerance_factor * tolerance, finest_row_tolerance<Scalar>),
                      workers),
          lumps_(evidence.items()) {
        start();
    }

    InferenceResult<Scalar> run(std::size_t max_iterations, double tolerance, const ProgressCallback& progress) && {
        InferenceResult<Scalar> result;
        result.shards = workers_.shards.shards();
        result.free_energy = 0;
        if (workers_.shards.any(evidence_.items() > 0) && evidence_.classes() > 0) {
            // The free energy costs as much as an iteration, so only the last works it out.
            result.converged = false;
            for (bool stop = false, last = false; !last;) {
                last = stop || result.iterations + 1 == max_iterations;
                const RowsUpdate rows = annotators_.update(last);
                const double divergence = rows.energy.value() + update_proportions();
                const Sweep sweep = update_items(/*lone=*/false);
                result.free_energy = sweep.log_evidence + divergence;
                const double change = sweep.change / std::max(voted_items_, 1.0);
                result.converged = result.converged || (change <= tolerance && rows.unsolved == 0);
                ++result.iterations;
                stop = stop || is_stopped(progress, {result.iterations, change}, workers_) || result.converged;
            }
            score_lone_items();
        }
        fit_.ballots = annotators_.close();
        const auto write = [&](std::size_t item, std::span<ClassProbability<Scalar>> row, auto& /*group_rests*/) {
            for (std::size_t slot = 0; slot < row.size(); ++slot) {
                row[slot].probability = belief_of(item)[slot];
            }
            return lumps_[item];
        };
        result.posterior =
            make_posterior<Scalar>(evidence_.classes(), fit_.layout.candidates, /*grouped=*/false, workers_, write);
        apply_group_votes(evidence_, fit_.layout.table, result.posterior, [&](Spread& spread, ItemId item) {
            for (const GroupVote& vote : fit_.layout.table.group_votes(item)) {
                weigh_group_vote(spread, vote, fit_.prior.correct / fit_.prior.wrong);
            }
        });
        result.class_proportions = mean_distribution(result.posterior, workers_);
        for (std::size_t item = 0; item < evidence_.items(); ++item) {
            if (is_lone(item)) {  // The confusion rows are worked out from the beliefs.
                std::ranges::fill(belief_of(item), Scalar(0));
            }
        }
        result.confusion = make_confusion(std::move(fit_), workers_.sharded());
        return result;
    }

private:
    /// Rows are solved this many times less exactly than the beliefs, as a share of theta moves those far less.
    static constexpr double row_tolerance_factor = 10;
    /// A lump whose prior is below one over this adds nothing to the classes' counts, which bounds their sums.
    static constexpr std::uint64_t largest_spread = 65536;

    struct Sweep {
        double change;
        double log_evidence;
    };

    [[nodiscard]] std::span<Scalar> belief_of(std::size_t item) {
        return {fit_.belief.data() + fit_.layout.candidates.offsets[item], fit_.layout.candidates[item].size()};
    }

    [[nodiscard]] bool uses_kappa(std::size_t item) const {
        return evidence_.priors()[static_cast<ItemId>(item)].listed().empty();
    }

    [[nodiscard]] bool is_lone(std::size_t item) const {
        const auto votes = fit_.layout.votes()[item];
        return !votes.empty() && votes.front().annotator == votes.back().annotator && uses_kappa(item) &&
               !evidence_.known(static_cast<ItemId>(item));
    }

    void start() {
        const Layout& layout = fit_.layout;
        fit_.belief.resize(layout.candidates.values.size());
        SharedSums sums(evidence_.classes(), evidence_.items(), workers_);
        const auto guess_range = [&](std::size_t begin, std::size_t end, std::size_t worker, ExactSum<>& voted) {
            const auto counts = sums.part(worker);
            std::vector<double> scratch;
            for (std::size_t item = begin; item < end; ++item) {
                const auto id = static_cast<ItemId>(item);
                const auto labels = layout.candidates[item];
                if (is_lone(item)) {
                    std::ranges::fill(belief_of(item), Scalar(0));
                    continue;
                }
                guess_item(evidence_.priors()[id], layout.votes()[item], evidence_.known(id), labels, belief_of(item),
                           scratch);
                for (std::size_t slot = 0; slot < labels.size() && uses_kappa(item); ++slot) {
                    counts.add(index(labels[slot]), belief_of(item)[slot]);
                }
                voted += layout.votes()[item].empty() ? 0 : 1;
            }
        };
        voted_items_ = sum_items<double>(evidence_.items(), workers_, guess_range);
        class_counts_ = sums.totals();
    }

    /// Equations 16 and 17. Returns -KL(q(kappa) || p(kappa)).
    double update_proportions() {
        const double prior_total = class_prior_ * static_cast<double>(class_counts_.size());
        const double total = std::accumulate(class_counts_.begin(), class_counts_.end(), prior_total);
        const double whole = digamma(total);
        const double unseen = digamma(class_prior_) - whole;
        const double prior_log_gamma = log_gamma(class_prior_);
        log_kappa_.assign(class_counts_.size(), unseen);
        kappa_.assign(class_counts_.size(), std::exp(unseen));
        double energy = log_gamma(prior_total) - log_gamma(total);
        for (std::size_t label = 0; label < class_counts_.size(); ++label) {
            if (const double count = class_counts_[label]; count > 0) {
                log_kappa_[label] = digamma(class_prior_ + count) - whole;
                kappa_[label] = std::exp(log_kappa_[label]);
                energy += log_gamma(class_prior_ + count) - prior_log_gamma - count * log_kappa_[label];
            }
        }
        kappa_total_ = std::accumulate(kappa_.begin(), kappa_.end(), 0.0);
        return energy;
    }

    /// Fills each candidate's log prior, and returns the lump's prior mass.
    double log_priors(std::size_t item, std::vector<double>& scores) const {
        const auto labels = fit_.layout.candidates[item];
        const auto prior = evidence_.priors()[static_cast<ItemId>(item)];
        // A probability at or near 0 would hold against any number of votes.
        const double least = least_floor / static_cast<double>(evidence_.classes());
        double outside = prior.listed().empty() ? kappa_total_ : 1;
        for_candidates(prior, labels, prior.rest_each(), [&](std::size_t slot, double probability) {
            const std::size_t label = index(labels[slot]);
            scores[slot] = prior.listed().empty() ? log_kappa_[label] : std::log(std::max(probability, least));
            outside -= prior.listed().empty() ? kappa_[label] : probability;
        });
        const auto lumped = static_cast<double>(evidence_.classes() - labels.size());
        return lumped > 0 ? std::max(outside, prior.listed().empty() ? 0 : least * lumped) : 0;
    }

    /// Equations 10 and 11 for one item, after log_priors(), whose result is `lump_prior`. Updates the item's beliefs,
    /// and leaves the probabilities of its candidates and then of its lump in `scores`.
    Sweep score_item(std::size_t item, double lump_prior, std::vector<double>& scores) {
        const Layout& layout = fit_.layout;
        const auto labels = layout.candidates[item];
        const auto known = evidence_.known(static_cast<ItemId>(item));
        scores.back() = std::log(lump_prior);
        for (std::size_t vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
            const Scalar* const terms = annotators_.terms(vote);
            for (std::size_t slot = 0; slot < labels.size(); ++slot) {
                scores[slot] += terms[slot];
            }
            scores.back() += layout.votes().values[vote].weight * lump_score_;
        }
        for (std::size_t slot = 0; known && slot < scores.size(); ++slot) {
            if (slot == labels.size() || labels[slot] != *known) {
                scores[slot] = -std::numeric_limits<double>::infinity();
            }
        }
        const double largest = std::ranges::max(scores);
        for (double& score : scores) {
            score = std::exp(score - largest);
        }
        Sweep found{0, largest + std::log(normalise(scores))};
        const std::span<Scalar> belief = belief_of(item);
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            found.change += std::abs(static_cast<Scalar>(scores[slot]) - belief[slot]) / 2;
            belief[slot] = static_cast<Scalar>(scores[slot]);
        }
        lumps_[item] = static_cast<Scalar>(scores.back());
        return found;
    }

    /// Kappa first counts the lone votes as they are, or a few other items would set the proportions of them all.
    void score_lone_items() {
        SharedSums sums(evidence_.classes(), evidence_.items(), workers_);
        for (std::size_t item = 0; item < evidence_.items(); ++item) {
            if (is_lone(item)) {
                for (const Vote& vote : fit_.layout.votes()[item]) {
                    sums.part(0).add(index(vote.label), vote.weight);
                }
            }
        }
        std::ranges::transform(sums.totals(), class_counts_, class_counts_.begin(), std::plus());
        update_proportions();
        update_items(/*lone=*/true);
    }

    /// Updates q(t) for the lone items or the others. Counts the classes of those that follow kappa (equation 12).
    Sweep update_items(bool lone) {
        const std::size_t classes = evidence_.classes();
        lump_score_ = digamma(fit_.prior.wrong) - digamma(fit_.prior.total());
        // A lump's count goes to its classes in proportion to kappa: to all classes through the last key, less
        // what that gives the candidates.
        SharedSums sums(classes + 1, std::uint64_t{evidence_.items()} * largest_spread, workers_);
        const auto score_range = [&](std::size_t begin, std::size_t end, std::size_t worker, ExactSum<Sweep>& sum) {
            const auto counts = sums.part(worker);
            std::vector<double> scores;
            for (std::size_t item = begin; item < end; ++item) {
                if (is_lone(item) != lone) {
                    continue;
                }
                const auto labels = fit_.layout.candidates[item];
                scores.resize(labels.size() + 1);
                const double outside = log_priors(item, scores);
                sum += score_item(item, outside, scores);
                if (uses_kappa(item)) {
                    const double spread = outside * double{largest_spread} > 1 ? scores.back() / outside : 0;
                    counts.add(classes, spread);
                    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
                        counts.add(index(labels[slot]), scores[slot] - spread * kappa_[index(labels[slot])]);
                    }
                }
            }
        };
        const auto sweep = sum_items<Sweep>(evidence_.items(), workers_, score_range);
        const std::vector<double> totals = sums.totals();
        for (std::size_t label = 0; label < classes; ++label) {
            class_counts_[label] = std::max(totals[label] + totals.back() * kappa_[label], 0.0);
        }
        return sweep;
    }

    const Evidence<Scalar>& evidence_;
    const Workers& workers_;
    DirichletRows<Scalar> fit_;
    double class_prior_;
    AnnotatorSweep<Scalar> annotators_;
    std::vector<Scalar> lumps_;
    double voted_items_ = 0;  // Lone ones aside.
    double lump_score_ = 0;   // E[log pi] of a wrong answer under the prior.
    std::vector<double> class_counts_;
    std::vector<double> log_kappa_;  // E[log kappa]
    std::vector<double> kappa_;      // exp(E[log kappa])
    double kappa_total_ = 0;
};

}  // namespace crowdsage::detail
