#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/math.hpp>
#include <crowdsage/inference/detail/first_guess.hpp>
#include <crowdsage/inference/detail/group_votes.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <crowdsage/inference/detail/variational/rounds.hpp>
#include <crowdsage/inference/progress.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// The iteration of VIBCC and VIBCC2, and their sweep over items. Equations have their numbers in the paper.

namespace crowdsage::detail {

/// Algorithm 2. Classes that are not among an item's candidates form one lump, which is scored by the prior of an
/// off-diagonal cell and fills no confusion row.
///
/// A *lone* item has one voter and nothing to check the vote against. It cannot tell a common class from a common
/// mistake, and the free energy of many such items is highest when one class explains them all. So their beliefs are 0
/// during the fit, where they count for nothing, and are scored after it by what the other items have taught.
template <class Scalar>
class VariationalFit {
public:
    template <class Options>
    VariationalFit(const Evidence<Scalar>& evidence, const RowPrior& prior, const Options& options)
        : evidence_(evidence),
          team_(Team::of(options)),
          fit_{Layout(evidence, options.candidates, team_), prior, ConfusionTensor<Scalar>(evidence.sizes())},
          class_prior_(options.class_prior),
          annotators_(evidence, fit_, std::max(row_tolerance_factor * options.tolerance, finest_row_tolerance<Scalar>),
                      team_),
          lumps_(evidence.items()) {
        start();
    }

    InferenceResult<Scalar> run(std::size_t max_iterations, double tolerance, const ProgressCallback& progress) && {
        InferenceResult<Scalar> result;
        result.shards = team_.shards.shards();
        result.free_energy = 0;
        if (fit_.layout.all_items > 0 && evidence_.classes() > 0) {
            // The free energy costs as much as an iteration, so only the last works it out.
            result.converged = false;
            for (bool stop = false, last = false; !last;) {
                last = stop || result.iterations + 1 == max_iterations;
                const RowsUpdate rows = annotators_.update(last);
                const double divergence = rows.energy.value() + update_proportions();
                const Sweep sweep = update_items();
                result.free_energy = sweep.log_evidence.value() + divergence;
                const double change =
                    sweep.change.value() / static_cast<double>(std::max<std::uint64_t>(voted_items_, 1));
                result.converged = result.converged || (change <= tolerance && rows.unsolved == 0);
                ++result.iterations;
                stop = stop || is_stopped(progress, {result.iterations, change}, team_) || result.converged;
            }
            score_lone_items();
        }
        fit_.ballots = annotators_.close();
        const Groups<ClassId>& candidates = fit_.layout.candidates;
        result.posterior = make_posterior<Scalar>(
            evidence_.classes(), candidates, team_, [&](std::size_t item, std::span<ClassProbability<Scalar>> row) {
                for (std::size_t slot = 0; slot < row.size(); ++slot) {
                    row[slot].probability = fit_.belief[candidates.offsets[item] + slot];
                }
                return lumps_[item];
            });
        apply_group_votes(evidence_, fit_.layout.table, result.posterior, [&](Spread& spread, ItemId item) {
            for (const GroupVote& vote : fit_.layout.group_votes(index(item))) {
                weigh_group_vote(spread, vote, fit_.prior.correct / fit_.prior.wrong);
            }
        });
        result.class_proportions = mean_distribution(result.posterior, team_);
        for (std::size_t item = 0; item < evidence_.items(); ++item) {
            if (is_lone(item)) {  // The confusion rows are worked out from the beliefs.
                std::fill_n(fit_.belief.data() + candidates.offsets[item], candidates[item].size(), Scalar(0));
            }
        }
        result.confusion = make_confusion(std::move(fit_), team_.sharded());
        return result;
    }

private:
    /// Rows are solved this many times less exactly than the beliefs, as a share of theta moves those far less.
    static constexpr double row_tolerance_factor = 10;
    /// A lump whose prior is below one over this adds nothing to the classes' counts, which bounds their sums.
    static constexpr std::uint64_t largest_spread = 65536;

    struct Sweep {
        Exact<> change;
        Exact<> log_evidence;

        void operator+=(const Sweep& other) {
            change += other.change;
            log_evidence += other.log_evidence;
        }
    };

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
        SharedSums<> sums(evidence_.classes(), evidence_.items(), team_);
        voted_items_ = sum_items<std::uint64_t>(
            evidence_.items(), team_, [&](std::size_t begin, std::size_t end, std::size_t worker) {
                FirstGuess<Scalar> first_guess(least_floor);
                std::uint64_t voted = 0;
                const auto counts = sums.part(worker);
                for (std::size_t item = begin; item < end; ++item) {
                    const auto id = static_cast<ItemId>(item);
                    const auto labels = layout.candidates[item];
                    Scalar* belief = fit_.belief.data() + layout.candidates.offsets[item];
                    if (is_lone(item)) {
                        std::fill_n(belief, labels.size(), Scalar(0));
                        continue;
                    }
                    std::ranges::copy(first_guess(evidence_.priors()[id], layout.votes()[item],
                                                  evidence_.known(id).value_or(no_class), labels),
                                      belief);
                    for (std::size_t slot = 0; slot < labels.size() && uses_kappa(item); ++slot) {
                        counts.add(index(labels[slot]), belief[slot]);
                    }
                    voted += layout.votes()[item].empty() ? 0 : 1;
                }
                return voted;
            });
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
        for_candidates(prior, labels, [&](std::size_t slot, double probability) {
            const std::size_t label = index(labels[slot]);
            scores[slot] = prior.listed().empty() ? log_kappa_[label] : std::log(std::max(probability, least));
            outside -= prior.listed().empty() ? kappa_[label] : probability;
        });
        const auto lumped = static_cast<double>(evidence_.classes() - labels.size());
        return lumped > 0 ? std::max(outside, prior.listed().empty() ? 0 : least * lumped) : 0;
    }

    /// Equations 10 and 11 for one item. `scores` receives the probabilities of its candidates and then of its lump,
    /// and the result is the log of their normaliser.
    double score_item(std::size_t item, double log_lump_prior, double lump_score, std::vector<double>& scores) const {
        const Layout& layout = fit_.layout;
        const auto labels = layout.candidates[item];
        const auto known = evidence_.known(static_cast<ItemId>(item));
        scores.back() = log_lump_prior;
        for (std::size_t vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
            const Scalar* const pairs = annotators_.pairs(vote);
            for (std::size_t slot = 0; slot < labels.size(); ++slot) {
                scores[slot] += pairs[slot];
            }
            scores.back() += layout.votes().values[vote].weight * lump_score;
        }
        for (std::size_t slot = 0; known && slot < scores.size(); ++slot) {
            if (slot == labels.size() || labels[slot] != *known) {
                scores[slot] = -std::numeric_limits<double>::infinity();
            }
        }
        return softmax(scores);
    }

    [[nodiscard]] double score_of_lump() const { return digamma(fit_.prior.wrong) - digamma(fit_.prior.total()); }

    /// Here kappa also counts the lone votes as they are, or a few other items would set the proportions of them all.
    void score_lone_items() {
        const Layout& layout = fit_.layout;
        SharedSums<> sums(evidence_.classes(), evidence_.items(), team_);
        for (std::size_t item = 0; item < evidence_.items(); ++item) {
            if (is_lone(item)) {
                for (const Vote& vote : layout.votes()[item]) {
                    sums.part(0).add(index(vote.label), vote.weight);
                }
            }
        }
        std::ranges::transform(sums.totals(), class_counts_, class_counts_.begin(), std::plus());
        update_proportions();
        const double lump_score = score_of_lump();
        team_.for_ranges(evidence_.items(), item_grain,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                             std::vector<double> scores;
                             for (std::size_t item = begin; item < end; ++item) {
                                 if (is_lone(item)) {
                                     scores.resize(layout.candidates[item].size() + 1);
                                     score_item(item, std::log(log_priors(item, scores)), lump_score, scores);
                                     lumps_[item] = static_cast<Scalar>(scores.back());
                                     std::transform(scores.begin(), scores.end() - 1,
                                                    fit_.belief.data() + layout.candidates.offsets[item],
                                                    [](double score) { return static_cast<Scalar>(score); });
                                 }
                             }
                         });
    }

    /// Updates q(t), and counts the classes of the items that follow kappa (equation 12).
    Sweep update_items() {
        const Layout& layout = fit_.layout;
        const std::size_t classes = evidence_.classes();
        const double lump_score = score_of_lump();
        // A lump's count goes to its classes in proportion to kappa: to all classes through the last key, less
        // what that gives the candidates.
        SharedSums<> sums(classes + 1, std::uint64_t{evidence_.items()} * largest_spread, team_);
        const auto sweep =
            sum_items<Sweep>(evidence_.items(), team_, [&](std::size_t begin, std::size_t end, std::size_t worker) {
                const auto counts = sums.part(worker);
                std::vector<double> scores;
                Sweep sum;
                for (std::size_t item = begin; item < end; ++item) {
                    if (is_lone(item)) {
                        continue;
                    }
                    const auto labels = layout.candidates[item];
                    scores.resize(labels.size() + 1);
                    const double outside = log_priors(item, scores);
                    sum.log_evidence += score_item(item, std::log(outside), lump_score, scores);
                    lumps_[item] = static_cast<Scalar>(scores.back());
                    Scalar* belief = fit_.belief.data() + layout.candidates.offsets[item];
                    double change = 0;
                    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
                        change += std::abs(static_cast<Scalar>(scores[slot]) - belief[slot]) / 2;
                        belief[slot] = static_cast<Scalar>(scores[slot]);
                    }
                    sum.change += change;
                    if (uses_kappa(item)) {
                        const double spread = outside * double{largest_spread} > 1 ? scores.back() / outside : 0;
                        counts.add(classes, spread);
                        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
                            counts.add(index(labels[slot]), scores[slot] - spread * kappa_[index(labels[slot])]);
                        }
                    }
                }
                return sum;
            });
        const std::vector<double> totals = sums.totals();
        for (std::size_t label = 0; label < classes; ++label) {
            class_counts_[label] = std::max(totals[label] + totals.back() * kappa_[label], 0.0);
        }
        return sweep;
    }

    const Evidence<Scalar>& evidence_;
    Team team_;
    DirichletRows<Scalar> fit_;
    double class_prior_;
    VariationalRounds<Scalar> annotators_;
    std::vector<Scalar> lumps_;
    std::uint64_t voted_items_ = 0;  // Lone ones aside.
    std::vector<double> class_counts_;
    std::vector<double> log_kappa_;  // E[log kappa]
    std::vector<double> kappa_;      // Its exponential.
    double kappa_total_ = 0;
};

}  // namespace crowdsage::detail
