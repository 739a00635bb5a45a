#pragma once

#include <algorithm>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/decision.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/learned_votes.hpp>
#include <crowdsage/inference/detail/pooled/fit/agreement.hpp>
#include <crowdsage/inference/detail/pooled/fit/known_labels.hpp>
#include <crowdsage/inference/detail/pooled/fit/tuning.hpp>
#include <crowdsage/inference/detail/pooled/links/search.hpp>
#include <crowdsage/inference/detail/pooled/model/quiz_records.hpp>
#include <crowdsage/inference/detail/pooled/workspace.hpp>
#include <crowdsage/inference/pooled_options.hpp>
#include <crowdsage/inference/result.hpp>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

// A fit scores every item and counts them all again, a few times over. Start reading at Fit::run().
namespace crowdsage::detail::pooled {

template <class Scalar>
class Fit {
public:
    /// The search for the parameters begins at `start`. Borrows the other arguments.
    Fit(const Evidence<Scalar>& evidence, const PooledParameters& start, const PooledOptions& options)
        : evidence_(evidence), options_(options), workers_(Workers::of(options)), workspaces_(workers_.threads()) {
        model_.parameters = with_fixed(Tuning::start_from(start), options.fixed);
        model_.sizes = evidence.sizes();
        model_.taxonomy = evidence.taxonomy();
        model_.shards = workers_.shards.shards();
    }

    /// Fills the result's posteriors, held-out labels and iterations, and returns the model.
    Model run(InferenceResult<Scalar>& result) && {
        read_evidence();
        iterate(result);
        calibrate();
        report(result);
        return std::move(model_);
    }

private:
    void iterate(InferenceResult<Scalar>& result) {
        const Groups<VotePlace> places = items_->by_annotator(evidence_.annotators(), workers_);
        model_.count({.classifier = false, .answers = false}, places, workers_);  // Who gives which answers.
        if (guess().is_by_chance(model_.counts) && !options_.fixed.classifier_floor) {
            model_.parameters.classifier_floor = unrelated_floor;
            guess();
        }
        model_.count({.named = false, .answers = false}, places, workers_);
        for (result.iterations = 1; result.iterations < passes; ++result.iterations) {
            // The first guess takes all voters alike, and skills for each class would fit its mistakes.
            const double change = improve(/*by_class=*/result.iterations > 1);
            model_.count({.named = false, .crowd = false}, places, workers_);
            if (is_stopped(options_.progress, {result.iterations, change}, workers_) ||
                result.iterations == options_.max_iterations) {
                result.converged = false;
                break;
            }
        }
    }

    /// What the items of one pass add up to.
    struct PassSums {
        Tuning tuning;
        double moved = 0;  // The probability that the pass has moved.
        double items = 0;
    };

    [[nodiscard]] ItemEvidence<Scalar> evidence_of(std::size_t item, std::vector<VoteContext>& contexts) const {
        return without_learned_scores(item_evidence(evidence_, *model_.votes, static_cast<ItemId>(item), contexts),
                                      model_.parameters);
    }

    void read_evidence() {
        VoteTable votes(evidence_, workers_);
        if (!options_.fixed.learned_votes) {
            model_.parameters.learned_votes = has_learned_votes(evidence_.priors(), votes, workers_) ? 1 : 0;
        }
        Layout layout(evidence_, std::move(votes), options_.candidates, evidence_.taxonomy(), workers_);
        model_.accounts = find_accounts(evidence_, layout.table, workers_);
        model_.rule = std::move(layout.rule);
        model_.votes = std::make_shared<VoteTable>(std::move(layout.table));
        model_.fitted = items_;
        model_.bare_share = bare_share(evidence_.priors(), workers_.shards);
        append_quiz_records(evidence_, 0, model_.quizzes);
        items_->labels = std::move(layout.candidates);
        items_->shares.resize(items_->labels.values.size());
        items_->facts.resize(evidence_.items());
        const auto read_item = [this, contexts = std::vector<VoteContext>()](std::size_t item, auto& records) mutable {
            const ItemEvidence<Scalar> given = evidence_of(item, contexts);
            const std::size_t first = records.size();
            append_records(given, model_.accounts.linked, options_.candidates.offered, records);
            const ClassId known = evidence_.known_taxon(static_cast<ItemId>(item)).label();
            std::ranges::fill(items_->shares_of(item), Share{});
            items_->facts[item] = facts_of(given, known, std::span(records).subspan(first));
        };
        items_->votes =
            build_groups<VoteRecord>(evidence_.items(), item_grain, workers_, read_item,
                                     model_.votes->size() + model_.votes->group_vote_table({}).values.size());
    }

    /// `next` and `later` are items that will be loaded soon, and `read` the counts that they need.
    void load(Workspace& workspace, std::size_t item, std::size_t next, std::size_t later, WhichCounts read) const {
        model_.counts.prefetch((*items_)[next], items_->votes[later], read);
        const Contribution laid_out = (*items_)[item];
        workspace.scorer.load(model_, item_of(evidence_of(item, workspace.contexts), laid_out), laid_out);
    }

    /// Adds up visit(scorer, item) over the items of all shards that are counted and wanted(item).
    template <class Sum, class Wanted, class Visit>
    Sum sum_counted(WhichCounts read, const Wanted& wanted, const Visit& visit) {
        const auto sum_range = [&](std::size_t begin, std::size_t end, std::size_t worker, ExactSum<Sum>& sum) {
            std::vector<std::size_t> list;
            for (std::size_t item = begin; item < end; ++item) {
                if (is_counted((*items_)[item]) && wanted(item)) {
                    list.push_back(item);
                }
            }
            const auto at = [&list](std::size_t place) { return list[std::min(place, list.size() - 1)]; };
            for (std::size_t place = 0; place < list.size(); ++place) {
                load(workspaces_[worker].value, list[place], at(place + lookahead), at(place + 2 * lookahead), read);
                sum += visit(workspaces_[worker].value.scorer, list[place]);
            }
        };
        return sum_items<Sum>(items_->size(), workers_, sum_range);
    }

    Agreement guess() {
        const auto all = [](std::size_t /*item*/) { return true; };
        const auto first_guess = [this](Scorer& scorer, std::size_t item) {
            scorer.guess();
            scorer.contribute(items_->facts[item].known, &Share::guess, items_->votes[item], items_->shares_of(item));
            return Agreement::of(scorer, items_->facts[item]);
        };
        return sum_counted<Agreement>({.classifier = false, .answers = false}, all, first_guess);
    }

    /// Scores the items and moves the parameters, and returns the mean probability that moved. An item that is not
    /// cross-checked adds nothing to the counts by class, so it is scored once unless the parameters are fitted on it.
    double improve(bool by_class) {
        const auto weight = [this](std::size_t item) {
            return Tuning::weight_of(evidence_.priors()[static_cast<ItemId>(item)], model_.counts.totals);
        };
        const auto wanted = [&](std::size_t item) {
            return !by_class || items_->facts[item].cross_checked || weight(item) > 0;
        };
        const auto score = [&](Scorer& scorer, std::size_t item) {
            scorer.score(by_class);
            const Contribution counted = (*items_)[item];
            const double stands_for = weight(item);
            const Tuning tuning =
                stands_for > 0 ? Tuning::of(scorer, counted, model_.parameters, stands_for, by_class) : Tuning();
            const double moved =
                scorer.contribute(counted.facts.known, &Share::belief, items_->votes[item], items_->shares_of(item));
            return PassSums{tuning, moved, 1};
        };
        const auto sums = sum_counted<PassSums>({.named = false, .answers = by_class}, wanted, score);
        model_.parameters = with_fixed(sums.tuning.applied_to(model_.parameters, model_.counts.totals), options_.fixed);
        return sums.moved / std::max(sums.items, 1.0);
    }

    /// Calls visit(workspace, item, results) for each known item that was not picked by hand, with its label hidden.
    template <class Result, class Visit>
    std::vector<Result> score_known(const Visit& visit) {
        const auto fill = [&, workspace = Workspace()](std::size_t item, std::vector<Result>& results) mutable {
            if (items_->facts[item].known != no_class && !evidence_.picked(static_cast<ItemId>(item))) {
                workspace.load(model_, static_cast<ItemId>(item), evidence_of(item, workspace.contexts));
                visit(workspace, static_cast<ItemId>(item), results);
            }
        };
        const Buffer<Result> results = build_groups<Result>(items_->size(), item_grain, workers_, fill).values;
        return {results.begin(), results.end()};
    }

    /// Fits the calibration to how the known items fare without their labels.
    void calibrate() {
        const auto score = [this](Workspace& workspace, ItemId item, auto& results) {
            Scorer& scorer = workspace.scorer;
            scorer.score();
            const std::span labels = scorer.slots.labels;
            std::size_t leader = 0;
            for (std::size_t slot = 1; slot < labels.size(); ++slot) {
                leader = scorer.belief(slot) > scorer.belief(leader) ? slot : leader;
            }
            if (const ClassId known = items_->facts[index(item)].known; evidence_.has_witness(item)) {
                results.push_back({Calibration(model_, scorer).lead(leader), known, labels[leader] == known});
            }
        };
        if (const auto held_out = workers_.shards.gather(score_known<HeldOutItem>(score)); !held_out.empty()) {
            const CalibrationFit all(held_out, model_);
            all.fit(options_.fixed, model_.parameters);
            model_.least_error = all.least_error(model_.parameters.sharpness);
        }
    }

    /// The last pass leaves the counts as they are, so the model scores any item just as this does.
    void report(InferenceResult<Scalar>& result) {
        result.held_out = score_known<HeldOutLabel>([this](Workspace& workspace, ItemId item, auto& results) {
            const auto decision = decide(distribution_of<Scalar>(workspace.scorer.slots, workspace.report(model_)));
            const bool can_validate = decision.status != LabelStatus::tied && evidence_.has_witness(item);
            results.push_back({item, can_validate ? decision.probability : 0, decision.label == evidence_.known(item)});
        });
        const auto write = [&, workspace = Workspace()](std::size_t item, std::span<ClassProbability<Scalar>> row,
                                                        auto& rests) mutable {
            if (const ClassId known = items_->facts[item].known; known != no_class) {
                std::ranges::for_each(row, [known](auto& entry) { entry.probability = entry.label == known ? 1 : 0; });
                return 0.0;
            }
            const std::size_t last = items_->size() - 1;
            load(workspace, item, std::min(item + lookahead, last), std::min(item + 2 * lookahead, last),
                 {.named = false});
            return write_row(workspace.scorer.slots, workspace.report(model_), row, rests);
        };
        result.posterior = make_posterior<Scalar>(evidence_.classes(), items_->labels,
                                                  evidence_.taxonomy().groups() > 0, workers_, write);
        result.class_proportions = mean_distribution(result.posterior, workers_);
    }

    const Evidence<Scalar>& evidence_;
    const PooledOptions& options_;
    Workers workers_;
    std::vector<Padded<Workspace>> workspaces_;
    Model model_;
    std::shared_ptr<Contributions> items_ = std::make_shared<Contributions>();  // Model::fitted, while it can change.
};

}  // namespace crowdsage::detail::pooled
