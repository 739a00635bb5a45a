#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_annotator_sweep.hpp>
#include <crowdsage/inference/detail/pooled_correlation.hpp>
#include <crowdsage/inference/detail/pooled_item_sweep.hpp>
#include <crowdsage/inference/pooled_options.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Runs the pooled model's iterations and fits its parameters between them.
template <class Scalar>
class PooledFit {
public:
    /// `start` may be null.
    PooledFit(const Evidence<Scalar>& evidence, const PooledState* start, const PooledOptions& options)
        : options_(options),
          arrays_(evidence, options.candidates, Parallel(options.threads, options.executor)),
          sample_(arrays_, options.tuning_pairs),
          sweeps_(arrays_.parallel.threads()),
          warm_(start != nullptr && start->overall.informed_items > 0) {
        arrays_.state.parameters = with_fixed(warm_ ? start->parameters : PooledParameters{}, options.fixed);
        if (warm_) {
            resume(*start);
        }
    }

    InferenceResult<Scalar> run() && {
        InferenceResult<Scalar> result;
        PooledState& state = arrays_.state;
        prepare();
        sweep_items(false);
        bool tuned = false;
        for (bool stop = state.overall.informed_items == 0; !stop;) {
            sweep_annotators(result.iterations == 0);
            std::optional<PooledParameters> next;
            if (tunes_at(result.iterations, tuned)) {
                next = tune();
                tuned = !next;
            }
            tuned = tuned || result.iterations >= last_tuning;
            const double change = sweep_items(true);
            ++result.iterations;
            result.converged = tuned && !next && change <= options_.tolerance;
            stop = (options_.progress && !options_.progress({result.iterations, change})) || result.converged ||
                   result.iterations == options_.max_iterations;
            if (next && !stop) {
                adopt(*next);
            }
        }
        const auto cases = sample_.cases(arrays_);
        estimate_correlations(cases, state.overall, options_.fixed, arrays_.parallel, state.parameters);
        tune_on_known(cases, state.overall, options_.fixed, arrays_.parallel, state.parameters);

        arrays_.fixed = Buffer<Scalar>();
        arrays_.layout.ballots = {};
        result.posterior = make_posterior<Scalar>(
            arrays_.classes(), arrays_.layout.candidates, arrays_.parallel,
            [sweep = ItemSweep<Scalar>(arrays_)](std::size_t item, std::span<ClassProbability<Scalar>> row) mutable {
                return sweep.finish(item, row);
            });
        result.class_proportions = mean_distribution(result.posterior, arrays_.parallel);
        result.model = PooledModel<Scalar>(Unchecked{}, take_state());
        result.confusion = FittedConfusion<Scalar>(
            Unchecked{}, arrays_.layout.sizes,
            [model = *result.model, classes = arrays_.classes()](AnnotatorId annotator, ClassId true_class) {
                return model.tables(Unchecked{}).template confusion_row<Scalar>(annotator, true_class, classes);
            });
        return result;
    }

private:
    static constexpr std::size_t last_tuning = 9;

    /// The first guess is too rough to fit on, and fitting stops early so that the beliefs can settle.
    [[nodiscard]] bool tunes_at(std::size_t iteration, bool tuned) const noexcept {
        return warm_ ? !tuned && iteration <= last_tuning
                     : iteration <= last_tuning && (iteration == 2 || iteration % 2 == 1);
    }

    /// Starts from an earlier fit's beliefs about the items that it saw.
    void resume(const PooledState& start) {
        PooledState& state = arrays_.state;
        state.overall.untrained_accuracy = start.overall.untrained_accuracy;
        if (start.overall.quiz_answers > 0) {
            state.overall.trained_accuracy = start.overall.trained_accuracy;
        }
        std::copy_n(start.inattention.begin(), std::min(start.inattention.size(), state.inattention.size()),
                    state.inattention.begin());
        for_items(std::min(start.items.size(), state.items.size()),
                  [&](ItemSweep<Scalar>& /*sweep*/, std::size_t item, std::size_t /*worker*/) {
                      const auto votes = arrays_.layout.votes()[item];
                      if (!votes.empty() && state.items[item].known == start.items[item].known &&
                          std::ranges::equal(votes, start.votes[item])) {
                          for (auto& slot : arrays_.slots_of(item)) {
                              const auto* earlier = find_label(start.beliefs[item], slot.label);
                              slot.belief = earlier != nullptr ? earlier->probability : 0;
                          }
                      }
                      return 0.0;
                  });
    }

    /// Sums visit(sweep, item, worker) over the first `count` items.
    template <class Visit>
    double for_items(std::size_t count, const Visit& visit) {
        return sum_ranges<double>(count, item_grain, arrays_.parallel,
                                  [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                      ItemSweep<Scalar> sweep(arrays_);
                                      double sum = 0;
                                      for (std::size_t item = begin; item < end; ++item) {
                                          sum += visit(sweep, item, worker);
                                      }
                                      return sum;
                                  });
    }

    void prepare() {
        SharedSums sums(arrays_.classes(), arrays_.state.items.size(), arrays_.parallel);
        for_items(arrays_.state.items.size(), [&](ItemSweep<Scalar>& sweep, std::size_t item, std::size_t worker) {
            sweep.prepare(item, sums.part(worker));
            return 0.0;
        });
        const std::vector<double> totals = sums.totals();
        for (std::size_t label = 0; label < totals.size(); ++label) {
            arrays_.state.classes[label].predicted = totals[label];
        }
    }

    void sweep_annotators(bool first) {
        using Totals = typename AnnotatorSweep<Scalar>::Totals;
        const auto totals = sum_blocks<Totals>(arrays_.layout.shift_count(), arrays_.parallel,
                                               [&](std::size_t shift, std::size_t worker) {
                                                   return sweeps_[worker].value.run(arrays_, shift, first, &sample_);
                                               });
        Overall& overall = arrays_.state.overall;
        overall.trained_accuracy = (totals.trained.right + 2 * arrays_.quiz_accuracy()) / (totals.trained.total() + 2);
        overall.untrained_accuracy = (totals.untrained.right + 2) / (totals.untrained.total() + 3);
    }

    /// Counts each class's items, after updating the beliefs if asked to. Returns their mean change.
    double sweep_items(bool update) {
        PooledState& state = arrays_.state;
        SharedSums sums(2 * arrays_.classes(), state.items.size(), arrays_.parallel);
        const double change =
            for_items(state.items.size(), [&](ItemSweep<Scalar>& sweep, std::size_t item, std::size_t worker) {
                const auto votes = arrays_.layout.votes()[item];
                const double moved = update && !votes.empty() ? sweep.update(item) : 0;
                if (state.items[item].informed(votes)) {
                    sweep.count(item, sums.part(worker));
                }
                return moved;
            });
        const std::vector<double> totals = sums.totals();
        for (std::size_t label = 0; label < arrays_.classes(); ++label) {
            state.classes[label].found = totals[2 * label + 1];
            state.classes[label].items = totals[2 * label] + totals[2 * label + 1];
        }
        return change / static_cast<double>(std::max<std::size_t>(arrays_.voted_items, 1));
    }

    /// Better parameters, if the sample shows any.
    std::optional<PooledParameters> tune() {
        PooledParameters parameters = arrays_.state.parameters;
        const bool moved =
            tune_model(sample_.cases(arrays_), arrays_.state.overall, options_.fixed, arrays_.parallel, parameters);
        return moved ? std::optional(parameters) : std::nullopt;
    }

    /// Three of the parameters take a pass over all items to change, so they stay unless the change is worth it.
    void adopt(PooledParameters next) {
        PooledParameters& now = arrays_.state.parameters;
        const auto moves = [&](double PooledParameters::*value) {
            return std::abs(std::log(next.*value / now.*value));
        };
        const bool worth_it = moves(&PooledParameters::temperature) > 0.02 ||
                              moves(&PooledParameters::class_strength) > 0.25 ||
                              moves(&PooledParameters::crowd_error_strength) > 0.25;
        if (!worth_it) {
            next.temperature = now.temperature;
            next.class_strength = now.class_strength;
            next.crowd_error_strength = now.crowd_error_strength;
        }
        now = next;
        if (worth_it) {
            prepare();
        }
    }

    PooledState take_state() {
        arrays_.moving = Buffer<Scalar>();
        PooledState& state = arrays_.state;
        state.beliefs = build_groups<ClassProbability<float>>(
            state.items.size(), 4096, arrays_.parallel, [&](std::size_t item, auto& kept) {
                if (state.items[item].informed(arrays_.layout.votes()[item])) {
                    for (const auto& slot : arrays_.slots_of(item)) {
                        if (slot.belief >= negligible) {
                            kept.push_back({slot.label, static_cast<float>(slot.belief)});
                        }
                    }
                }
            });
        state.votes = std::move(arrays_.layout.table).groups(Unchecked{});
        state.rule = std::move(arrays_.layout.rule);
        return std::move(state);
    }

    const PooledOptions& options_;
    PooledArrays<Scalar> arrays_;
    PooledSample<Scalar> sample_;
    std::vector<Padded<AnnotatorSweep<Scalar>>> sweeps_;
    bool warm_;
};

}  // namespace crowdsage::detail
