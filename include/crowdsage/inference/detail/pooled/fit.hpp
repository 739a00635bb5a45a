#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/inference/detail/pooled/annotator_rounds.hpp>
#include <crowdsage/inference/detail/pooled/calibration.hpp>
#include <crowdsage/inference/detail/pooled/first_counts.hpp>
#include <crowdsage/inference/detail/pooled/given.hpp>
#include <crowdsage/inference/detail/pooled/item_sweep.hpp>
#include <crowdsage/inference/detail/pooled/make_ballots.hpp>
#include <crowdsage/inference/detail/pooled/sample.hpp>
#include <crowdsage/inference/detail/pooled/taxa/given.hpp>
#include <crowdsage/inference/detail/pooled/tuning.hpp>
#include <crowdsage/inference/detail/posterior.hpp>
#include <crowdsage/inference/pooled_options.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// The iteration: the two sweeps in turn, with the parameters fitted between them. Start reading at Fit::run().

namespace crowdsage::detail::pooled {

template <class Scalar>
class Fit {
public:
    /// `start` is an earlier fit, or null.
    Fit(const Evidence<Scalar>& evidence, const Model* start, const PooledOptions& options)
        : options_(options), arrays_(evidence, options.candidates, Team::of(options)), model_(arrays_.model) {
        FirstCounts<Scalar>(arrays_).run();
        model_.cold_answers = model_.crowd.totals.votes + model_.crowd.totals.quiz_answers;
        model_.parameters.classifier_floor = first_floor_of(model_.check.scores);
        if (start != nullptr && start->crowd.totals.informed_items > 0 &&
            model_.cold_answers <= largest_warm_growth * start->cold_answers) {
            resume(*start);
        }
        model_.parameters = with_fixed(model_.parameters, options.fixed);
    }

    /// Fills all of the result but its confusion and its model, and returns the model.
    Model run(InferenceResult<Scalar>& result) && {
        Sample<Scalar> sample(arrays_, options_.tuning_pairs);
        model_.limited = sample.known() < witnessed_known;
        post_ballots(sample);
        std::optional<AnnotatorRounds<Scalar>> annotators(arrays_);
        set_tempered();
        double drift = 1;  // How far the beliefs have moved since the sample was filled.
        std::size_t next_tuning = 0;
        const auto tuning_due = [&] { return drift > largest_drift && next_tuning <= last_tuning; };
        for (bool stop = model_.crowd.totals.informed_items == 0 && arrays_.voted_items == 0; !stop;) {
            const bool first = result.iterations == 0;
            set_class_detail(/*afresh=*/first && !resumed_);
            if (tuning_due() && result.iterations >= next_tuning) {
                set_accuracies(annotators->fill(sample, /*predicted=*/!first));
                retune(sample, first);
                drift = 0;
                next_tuning = result.iterations + (first ? 1 : tuning_interval);
            }
            arrays_.terms = {{model_.parameters, model_.crowd.totals, arrays_.classes()},
                             EaseFactor<Scalar>(model_.parameters)};
            set_accuracies(annotators->count(/*predicted=*/!first));
            const double change = sweep_items();
            drift += change;
            ++result.iterations;
            // Witnesses are judged by what an earlier iteration predicted, so one is never enough.
            result.converged = change <= options_.tolerance && !first && !tuning_due();
            stop = is_stopped(options_.progress, {result.iterations, change}, arrays_.team) || result.converged ||
                   result.iterations == options_.max_iterations;
        }
        set_class_detail(/*afresh=*/false);
        if (drift > largest_drift && result.iterations > 0 && sample.known() > 0) {
            set_accuracies(annotators->fill(sample, /*predicted=*/true));
        }
        calibrate(sample.cases(), options_.fixed, arrays_.team, model_);
        annotators->keep_witnesses();
        annotators.reset();
        set_posterior(result);
        return take_model();
    }

private:
    /// Starts from an earlier fit's values, and from its beliefs about the items that have not changed.
    void resume(const Model& start) {
        resumed_ = true;
        model_.parameters = start.parameters;
        model_.cold_answers = start.cold_answers;
        model_.crowd.totals.untrained_accuracy = start.crowd.totals.untrained_accuracy;
        if (start.crowd.totals.quiz_answers > 0) {
            model_.crowd.totals.trained_accuracy = start.crowd.totals.trained_accuracy;
        }
        arrays_.for_active([&](std::size_t item) {
            if (item < start.facts.size() && !start.votes[item].empty() &&
                model_.facts[item].known == start.facts[item].known &&
                std::ranges::equal(arrays_.votes(item), start.votes[item])) {
                for (Share<Scalar>& share : arrays_.shares_of(item)) {
                    const auto* earlier = find_label(start.shares[item], share.label);
                    share.belief = earlier != nullptr ? earlier->belief : 0;
                }
                for (std::size_t vote = 0; vote < start.votes[item].size() && !start.original; ++vote) {
                    const Witness& earlier = start.witnesses[start.votes.offsets[item] + vote];
                    Witness& witness = model_.witnesses[arrays_.layout.votes().offsets[item] + vote];
                    if (earlier.prompt == witness.prompt && earlier.repeats == witness.repeats) {
                        witness = earlier;
                    }
                }
            }
        });
    }

    /// It is never fitted, nor taken from an earlier fit.
    void set_class_detail(bool afresh) {
        model_.parameters.class_detail =
            options_.fixed.class_detail.value_or(afresh ? first_class_detail : PooledParameters().class_detail);
    }

    /// Hands each vote what no iteration changes, and its ballot to its annotator's owner.
    void post_ballots(const Sample<Scalar>& sample) {
        place_runs(arrays_);
        auto ballots = make_ballots(arrays_, sample);
        MixUpCounter<Scalar>(arrays_, ballots).run();
        arrays_.format = {.quizzed = model_.crowd.totals.quiz_answers > 0, .related = arrays_.related()};
        arrays_.post = {std::move(ballots.values), arrays_.format.shape(), arrays_.evidence.annotators(),
                        arrays_.owners, arrays_.team};
        give_choices(arrays_);
        give_taxa(arrays_);
        arrays_.blocks.resize(arrays_.post.block_values() + lane_count);
        std::fill_n(arrays_.blocks.data() + arrays_.post.block_values(), lane_count, Scalar(0));
    }

    /// Calls change(sweep, item, moved) for each active item, and counts each class's items anew from their
    /// contributions. Returns what the calls added to `moved`.
    template <class Change>
    double change_shares(const Change& change) {
        SharedSums<ClassItems<>> sums(arrays_.classes(), arrays_.items(), arrays_.team);
        const auto change_range = [&](std::size_t begin, std::size_t end, std::size_t worker) {
            ItemSweep<Scalar> sweep(arrays_, Purpose::beliefs);
            const auto part = sums.part(worker);
            Exact<> moved;
            for (std::size_t item = begin; item < end; ++item) {
                if (arrays_.active(item)) {
                    change(sweep, item, moved);
                }
                if (arrays_.informed(item)) {
                    for (const Share<Scalar>& share : arrays_.shares_of(item)) {
                        part.add(index(share.label), convert<double>(share.items(model_.facts[item])));
                    }
                }
            }
            return moved;
        };
        const double all_moved = sum_items<Exact<>>(arrays_.items(), arrays_.team, change_range).value();
        const std::vector<ClassItems<>> totals = sums.totals();
        for (std::size_t label = 0; label < totals.size(); ++label) {
            model_.crowd.classes[label].items = totals[label];
            arrays_.class_counts[label].items = convert<Scalar>(totals[label]);
        }
        model_.count_groups(arrays_.team.shards);
        return all_moved;
    }

    /// Updates the beliefs, and returns how much probability moved for each voted item.
    double sweep_items() {
        const double all_moved = change_shares([&](ItemSweep<Scalar>& sweep, std::size_t item, Exact<>& moved) {
            if (arrays_.voted(item)) {
                moved += sweep.update(item);
            }
        });
        return all_moved / static_cast<double>(std::max<std::uint64_t>(arrays_.voted_items, 1));
    }

    void set_accuracies(const VoteOutcomes& votes) {
        CrowdTotals& totals = model_.crowd.totals;
        totals.trained_accuracy = (votes.trained.right + quiz_accuracy_strength * arrays_.quiz_accuracy) /
                                  (votes.trained.total() + quiz_accuracy_strength);
        totals.untrained_accuracy = accuracy_of(votes.untrained);
    }

    /// Works out what depends on the parameters of calibrate_scores().
    void set_tempered() {
        change_shares([](ItemSweep<Scalar>& sweep, std::size_t item, Exact<>& /*moved*/) { sweep.set_tempered(item); });
    }

    /// Fits the parameters. Four of them take a pass over all items to change, and small moves of two more only keep
    /// the beliefs from settling, so those stay unless the move is worth it.
    void retune(Sample<Scalar>& sample, bool first) {
        using P = PooledParameters;
        const P before = model_.parameters;
        tune(sample.cases(), options_.fixed, arrays_.team, model_);
        P& now = model_.parameters;
        const auto moved = [&](double P::*value) {
            return now.*value == before.*value ? 0 : std::abs(std::log(now.*value / before.*value));
        };
        if (moved(&P::temperature) > temperature_resolution ||
            std::max({moved(&P::classifier_floor), moved(&P::unlisted_strength), moved(&P::unlisted_kin_odds)}) >
                strength_resolution) {
            set_tempered();
        } else {
            now.temperature = before.temperature;
            now.classifier_floor = before.classifier_floor;
            now.unlisted_strength = before.unlisted_strength;
            now.unlisted_kin_odds = before.unlisted_kin_odds;
        }
        if (!first && std::max(moved(&P::class_strength), moved(&P::crowd_error_strength)) <= strength_resolution) {
            now.class_strength = before.class_strength;
            now.crowd_error_strength = before.crowd_error_strength;
        }
    }

    // The last steps free what is no longer needed first, so that they do not raise the peak of memory.

    void set_posterior(InferenceResult<Scalar>& result) {
        arrays_.post.close();
        result.posterior =
            make_posterior<Scalar>(arrays_.classes(), arrays_.layout.candidates, arrays_.related(), arrays_.team,
                                   [sweep = ItemSweep<Scalar>(arrays_, Purpose::report)](
                                       std::size_t item, std::span<ClassProbability<Scalar>> row, auto& rests) mutable {
                                       return sweep.finish(item, row, rests);
                                   });
        result.class_proportions = mean_distribution(result.posterior, arrays_.team);
    }

    /// The informed items' shares. Taking the whole array over, where it can be, saves a twentieth of the time.
    Groups<Share<float>> take_shares() {
        if constexpr (std::same_as<Scalar, float>) {
            if (model_.crowd.totals.informed_items == static_cast<double>(arrays_.layout.all_items)) {
                return {std::move(arrays_.layout.candidates.offsets), std::move(arrays_.shares)};
            }
        }
        return build_groups<Share<float>>(arrays_.items(), item_grain, arrays_.team, [&](std::size_t item, auto& kept) {
            if (arrays_.informed(item)) {
                for (const Share<Scalar>& share : arrays_.shares_of(item)) {
                    kept.push_back(convert<float>(share));
                }
            }
        });
    }

    Model take_model() {
        arrays_.blocks = Buffer<Scalar>();
        arrays_.given = {};
        arrays_.groups = {};
        model_.shares = take_shares();
        model_.group_votes = arrays_.layout.table.group_vote_table({});
        model_.contexts = arrays_.layout.table.context_table({});
        model_.votes = std::move(arrays_.layout.table).groups(Unchecked{});
        model_.rule = std::move(arrays_.layout.rule);
        model_.count_stops();
        return std::move(model_);
    }

    const PooledOptions& options_;
    Arrays<Scalar> arrays_;
    Model& model_;  // In the arrays.
    bool resumed_ = false;
};

}  // namespace crowdsage::detail::pooled
