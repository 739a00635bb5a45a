#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/annotator_tables.hpp>
#include <crowdsage/inference/detail/pooled_case.hpp>
#include <crowdsage/inference/detail/pooled_state.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Looks up in a fitted model all that it takes to score one item.
class PooledTables {
public:
    /// The state must outlive the tables.
    PooledTables(const PooledState& state, const Parallel& parallel) : state_(state), annotators_(state, parallel) {}

    /// Starts loading what gather() will read of this item and this voter.
    void anticipate(std::size_t item, AnnotatorId voter) const noexcept {
        const auto load_start = [](std::span<const std::byte> bytes) {
            for (std::size_t at = 0; at < std::min<std::size_t>(bytes.size(), 768); at += 64) {
                prefetch(&bytes[at]);
            }
        };
        const auto load = [&](std::size_t key, const auto&... tables) {
            (load_start(std::as_bytes(tables.find(key))), ...);
        };
        load(item, state_.votes, state_.beliefs);
        load(index(voter), annotators_.cells, annotators_.rows, annotators_.answers);
        prefetch(state_.items.data() + std::min(item, state_.items.size()));
        prefetch(annotators_.records.data() + std::min<std::size_t>(index(voter), annotators_.records.size()));
        prefetch(state_.inattention.data() + std::min<std::size_t>(index(voter), annotators_.records.size()));
    }

    /// Gathers the counts for an item. If the fit saw it as `fitted`, what it added to them is taken out.
    template <class Scalar>
    [[nodiscard]] Case<Scalar> gather(std::size_t fitted, const DistributionView<Scalar>& prior,
                                      std::span<const Vote> votes) const {
        Case<Scalar> item;
        item.prior = prior;
        std::vector<Tally> scratch;
        state_.rule.select(prior, votes, no_class, item.labels, scratch);
        item.set_lures();
        item.ease = item.classified() ? state_.overall.ease(Overall::sureness(prior.top().probability)) : 0;
        const Past past = recall(fitted, prior);
        item.other_items = state_.overall.informed_items - (past.facts.informed(past.votes) ? 1 : 0);

        std::vector<double> tempered(item.labels.size());
        if (past.facts.classified() && past.facts.informed(past.votes) && item.classified()) {
            temper(prior, item.labels, state_.parameters, tempered.data());
        }
        item.answers.reserve(item.labels.size());
        item.items.reserve(item.labels.size());
        for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
            const ClassId label = item.labels[slot];
            item.answers.push_back(
                class_answers(label, prior.classes())
                    .without(past.of(past.guess, label), past.of(past.tally, label), past.weight, state_.overall));
            item.items.push_back(class_counts(label).items.without(
                past.belief(label), slot_of(past.labels, label) < past.labels.size() ? tempered[slot] : 0,
                past.facts.classified()));
        }
        item.votes.reserve(votes.size());
        item.pairs.reserve(votes.size() * item.labels.size());
        for (const Vote& vote : votes) {
            add_vote(vote, past, item);
        }
        return item;
    }

    /// Whether quizzes and known labels show this answer of this annotator to be wrong more often than right.
    [[nodiscard]] bool refuted(const Vote& vote) const noexcept {
        const Answer* answer = find_label(annotators_.answers.find(index(vote.annotator)), vote.label);
        return answer != nullptr && answer->checked.wrong > answer->checked.right;
    }

    /// The annotator's expected answer to an average item of this class.
    template <class Scalar>
    [[nodiscard]] Distribution<Scalar> confusion_row(AnnotatorId annotator, ClassId true_class,
                                                     std::size_t classes) const {
        Case<Scalar> item;
        item.prior = DistributionView<Scalar>(Unchecked{}, classes, {}, 1);
        item.labels = {true_class};
        item.set_lures();
        item.answers = {class_answers(true_class, classes)};
        for (std::size_t answer = 0; answer < classes; ++answer) {
            add_vote({annotator, static_cast<ClassId>(answer)}, Past{}, item);
        }
        std::vector<ClassProbability<Scalar>> listed;
        double rest = 0;
        double sum = 0;
        CaseScorer<Scalar>(state_.overall)
            .for_votes(item, state_.parameters, [&](const VoteCounts& vote, const auto& probability) {
                const double value = vote.keep * probability(0, vote.label == true_class) + vote.noise;
                const PairCounts<Scalar>& pair = item.pairs[index(vote.label)];
                sum += value;
                if (classes <= state_.rule.options.all_up_to || vote.label == true_class ||
                    pair.same_crowd + pair.same_votes > 0 || vote.noise > 0.01) {
                    listed.push_back({vote.label, static_cast<Scalar>(value)});
                } else {
                    rest += value;
                }
            });
        std::ranges::for_each(listed,
                              [sum](auto& entry) { entry.probability = static_cast<Scalar>(entry.probability / sum); });
        return {Unchecked{}, classes, std::move(listed), static_cast<Scalar>(rest / sum)};
    }

private:
    using Row = AnnotatorTables::Row;
    using Cell = AnnotatorTables::Cell;
    using Answer = AnnotatorTables::Answer;
    using Record = AnnotatorTables::Record;

    /// What an item added to the counts.
    struct Past {
        ItemFacts facts;
        std::span<const Vote> votes;
        std::span<const ClassProbability<float>> beliefs;
        std::vector<ClassId> labels;
        std::vector<double> tally;  // By candidate, as is the first guess.
        std::vector<double> guess;
        double weight = 0;

        [[nodiscard]] double of(const std::vector<double>& values, ClassId label) const noexcept {
            const std::size_t slot = slot_of(labels, label);
            return slot < values.size() ? values[slot] : 0;
        }
        [[nodiscard]] float belief(ClassId label) const noexcept {
            const auto* entry = find_label(beliefs, label);
            return entry != nullptr ? entry->probability : 0;
        }
    };

    [[nodiscard]] ClassCounts class_counts(ClassId label) const noexcept {
        return index(label) < state_.classes.size() ? state_.classes[index(label)] : ClassCounts{};
    }

    [[nodiscard]] ClassAnswers class_answers(ClassId label, std::size_t classes) const noexcept {
        ClassCounts counts = class_counts(label);
        counts.answers.other_classes = state_.overall.other_classes(counts.votes, classes);
        return counts.answers;
    }

    template <class Scalar>
    [[nodiscard]] Past recall(std::size_t item, const DistributionView<Scalar>& prior) const {
        if (item >= state_.items.size() || !state_.items[item].informed(state_.votes[item])) {
            return {};
        }
        Past past{
            state_.items[item], state_.votes[item], state_.beliefs[item], {}, {}, {}, total_weight(state_.votes[item])};
        const auto then =
            past.facts.classified() ? prior : DistributionView<Scalar>(Unchecked{}, prior.classes(), {}, 1);
        std::vector<Tally> scratch;
        state_.rule.select(then, past.votes, past.facts.known, past.labels, scratch);
        std::vector<Scalar> guess(past.labels.size());
        first_guess(then, state_.overall.first_floor, past.votes, past.facts.known, past.labels, past.tally,
                    guess.data());
        if (past.facts.checks(past.votes)) {
            past.guess.assign(guess.begin(), guess.end());
        }
        return past;
    }

    template <class Scalar>
    void add_vote(const Vote& vote, const Past& past, Case<Scalar>& item) const {
        const std::size_t annotator = index(vote.annotator);
        const auto rows = annotators_.rows.find(annotator);
        const Record record = annotator < annotators_.records.size() ? annotators_.records[annotator] : Record{};
        const Answer* answer = find_label(annotators_.answers.find(annotator), vote.label);
        const float counted = past.facts.checks(past.votes) ? 1 : 0;

        const auto earlier = std::ranges::equal_range(past.votes, vote.annotator, {}, &Vote::annotator);
        const auto earlier_for = [&](ClassId label) {
            const auto found = std::ranges::find(earlier, label, &Vote::label);
            return found != earlier.end() ? found->weight : 0;
        };
        const auto earlier_weight = static_cast<float>(total_weight(earlier));
        AnnotatorCounts own;
        for (const Vote& old : earlier) {
            AnnotatorTables::add_share(rows, old.label, counted * old.weight, past.beliefs, own);
        }
        const double item_votes = past.of(past.tally, vote.label);
        const double base = state_.overall.base_rate(class_counts(vote.label).votes - item_votes, item.prior.classes());
        const double habit = Inattention::habit_chance(
            (answer != nullptr ? answer->votes : 0) - earlier_for(vote.label), record.votes - earlier_weight, base);
        const double copy =
            item.classified() ? Inattention::copy_chance(item.prior.top().label == vote.label, base) : habit;
        const auto odds = (annotator < annotators_.records.size() ? state_.inattention[annotator] : Inattention{})
                              .odds(1 - earlier_weight / std::max(record.votes, 1.0));
        item.votes.push_back(
            {{record.counts.trained - own.trained, record.counts.untrained - own.untrained, record.counts.quizzes},
             vote.label,
             vote.weight,
             base,
             odds.keep(),
             odds.noise(habit, copy)});

        const auto cells = with_label(annotators_.cells.find(annotator), vote.label);
        const auto crowd = state_.crowd_errors.find(index(vote.label));
        for (const ClassId label : item.labels) {
            PairCounts<Scalar> pair;
            if (const Row* row = find_label(rows, label)) {
                const float belief = counted * past.belief(label);
                const Score<float> others = row->votes - Score<float>{belief * earlier_for(label),
                                                                      belief * (earlier_weight - earlier_for(label))};
                pair.votes = {others.right, others.wrong};
                pair.quizzes = {row->quizzes.right, row->quizzes.wrong};
                const auto cell = std::ranges::lower_bound(cells, label, {}, &Cell::true_class);
                if (cell != cells.end() && cell->true_class == label) {
                    pair.same_votes = std::max(cell->votes - belief * earlier_for(vote.label), 0.0F);
                    pair.same_quizzes = cell->quizzes;
                }
            }
            if (const auto* errors = find_label(crowd, label)) {
                pair.same_crowd =
                    static_cast<Scalar>(std::max(errors->probability - item_votes * past.of(past.guess, label), 0.0));
            }
            item.pairs.push_back(pair);
        }
    }

    const PooledState& state_;
    AnnotatorTables annotators_;
};

}  // namespace crowdsage::detail
