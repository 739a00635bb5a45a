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
          warm_(start != nullptr && start->overall.informed_items > 0 &&
                answers() <= 1.25 * start->overall.cold_answers) {
        // Beliefs that formed on little evidence can hold on against much more, so a chain of warm fits starts afresh
        // each time that the evidence has grown by a quarter.
        arrays_.state.overall.cold_answers = warm_ ? start->overall.cold_answers : answers();
        arrays_.state.parameters = with_fixed(
            warm_ ? start->parameters : PooledParameters{.classifier_floor = arrays_.state.overall.first_floor},
            options.fixed);
        if (warm_) {
            resume(*start);
        }
    }

    InferenceResult<Scalar> run() && {
        InferenceResult<Scalar> result;
        PooledState& state = arrays_.state;
        set_tempered();
        sweep_items(false);
        double drift = 1;  // How far the beliefs have moved since the sample was recorded.
        std::size_t next_tuning = 0;
        const auto tuning_due = [&] { return drift > largest_drift && next_tuning <= last_tuning; };
        for (bool stop = state.overall.informed_items == 0; !stop;) {
            if (tuning_due() && result.iterations >= next_tuning) {
                record_sample(result.iterations == 0);
                tune();
                drift = 0;
                next_tuning = result.iterations + 2;
            }
            set_terms(result.iterations == 0 && !warm_);
            sweep_annotators(result.iterations == 0);
            const double change = sweep_items(true);
            drift += change;
            ++result.iterations;
            // Inattention is judged by what an earlier iteration predicted, so one is never enough.
            result.converged = change <= options_.tolerance && result.iterations > 1 && !tuning_due();
            stop = (options_.progress && !options_.progress({result.iterations, change})) || result.converged ||
                   result.iterations == options_.max_iterations;
        }
        if (drift > largest_drift && result.iterations > 0) {
            record_sample(false);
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
    /// The parameters are fitted again when this much probability per item has moved, at most every other iteration,
    /// and only once from the ninth on, so that the beliefs can settle.
    static constexpr double largest_drift = 0.015;
    static constexpr std::size_t last_tuning = 10;

    [[nodiscard]] double answers() const noexcept {
        return arrays_.state.overall.votes + arrays_.state.overall.quiz_answers;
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

    /// Calls visit(sweep, item, worker) for each item that has votes or a known label.
    template <class Visit>
    void for_informed(const Visit& visit) {
        for_items(arrays_.state.items.size(), [&](ItemSweep<Scalar>& sweep, std::size_t item, std::size_t worker) {
            if (arrays_.state.items[item].informed(arrays_.layout.votes()[item])) {
                visit(sweep, item, worker);
            }
            return 0.0;
        });
    }

    void set_tempered() {
        SharedSums sums(arrays_.classes(), arrays_.state.items.size(), arrays_.parallel);
        for_informed([&](ItemSweep<Scalar>& sweep, std::size_t item, std::size_t worker) {
            sweep.set_tempered(item, sums.part(worker));
        });
        const std::vector<double> totals = sums.totals();
        for (std::size_t label = 0; label < totals.size(); ++label) {
            arrays_.state.classes[label].items.predicted = totals[label];
            arrays_.class_items[label].predicted = static_cast<Scalar>(totals[label]);
        }
    }

    void set_terms(bool guessing) {
        if (!std::exchange(terms_set_, true)) {
            for_informed([&](ItemSweep<Scalar>& sweep, std::size_t item, std::size_t /*worker*/) {
                sweep.set_terms(item, guessing);
            });
        }
    }

    /// Calls visit(sweep, shift) for each shift of annotators, and updates the crowd's accuracies.
    template <class Visit>
    void for_shifts(const Visit& visit) {
        const auto totals = sum_blocks<VoteScores>(
            arrays_.layout.shift_count(), arrays_.parallel,
            [&](std::size_t shift, std::size_t worker) { return visit(sweeps_[worker].value, shift); });
        Overall& overall = arrays_.state.overall;
        overall.trained_accuracy = (totals.trained.right + 2 * arrays_.quiz_accuracy()) / (totals.trained.total() + 2);
        overall.untrained_accuracy = (totals.untrained.right + 2) / (totals.untrained.total() + 3);
    }

    void sweep_annotators(bool first) {
        for_shifts(
            [&](AnnotatorSweep<Scalar>& sweep, std::size_t shift) { return sweep.score(arrays_, shift, first); });
    }

    void record_sample(bool first) {
        for_shifts([&](AnnotatorSweep<Scalar>& sweep, std::size_t shift) {
            return sweep.record(arrays_, shift, first, sample_);
        });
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
            ClassItems<double>& counts = state.classes[label].items;
            counts.found = totals[2 * label + 1];
            counts.items = totals[2 * label] + counts.found;
            arrays_.class_items[label].found = static_cast<Scalar>(counts.found);
            arrays_.class_items[label].items = static_cast<Scalar>(counts.items);
        }
        return change / static_cast<double>(std::max<std::size_t>(arrays_.voted_items, 1));
    }

    /// Four of the parameters take a pass over all items to change, so they stay unless the change is worth it.
    void tune() {
        using P = PooledParameters;
        P& now = arrays_.state.parameters;
        const P before = now;
        tune_model(sample_.cases(arrays_), arrays_.state.overall, options_.fixed, arrays_.parallel, climber_, now);
        const auto moved = [&](double P::*value) { return std::abs(std::log(now.*value / before.*value)); };
        if (moved(&P::temperature) > 0.02 || moved(&P::classifier_floor) > 0.25) {
            set_tempered();
        } else {
            now.temperature = before.temperature;
            now.classifier_floor = before.classifier_floor;
        }
        if (!terms_set_ || std::max(moved(&P::class_strength), moved(&P::crowd_error_strength)) > 0.25) {
            terms_set_ = false;
        } else {
            now.class_strength = before.class_strength;
            now.crowd_error_strength = before.crowd_error_strength;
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
    Climber climber_;
    bool warm_;
    bool terms_set_ = false;
};

}  // namespace crowdsage::detail
