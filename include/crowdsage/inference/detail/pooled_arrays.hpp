#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled_item.hpp>
#include <crowdsage/inference/detail/pooled_state.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// The working arrays of a pooled fit, and the counts that are made once. Those for the whole crowd come from each
/// item's first guess and are never updated: if they followed the posterior, a class could feed on its neighbours.
template <class Scalar>
struct PooledArrays {
    /// The header of a vote's block in `fixed`. PairCounts::same_crowd follows for each candidate.
    enum Fixed : std::uint32_t { base, habit_chance, copy_chance, sureness, checked_weight, header };
    /// The header of its block in `moving`. The vote's probability under each candidate follows.
    enum Moving : std::uint32_t { keep, noise, predicted, refuted, unlisted };

    struct Slot {
        ClassId label;
        Scalar belief;
        Scalar lure;
        ClassTerms<Scalar> terms;
    };

    const Evidence<Scalar>& evidence;
    Parallel parallel;
    Layout layout;
    PooledState state;
    Buffer<Slot> slots;
    Buffer<Scalar> tempered;                      // By slot; set for items with a classifier.
    std::vector<ClassItems<Scalar>> class_items;  // A copy from `state` that takes up less of the cache.
    Buffer<Scalar> fixed;
    Buffer<Scalar> moving;
    std::size_t voted_items = 0;
    Score<double> quiz_score;

    PooledArrays(const Evidence<Scalar>& source, const CandidateOptions& options, Parallel threads)
        : evidence(source),
          parallel(std::move(threads)),
          layout(source, options, header, parallel),
          slots(layout.candidates.values.size()),
          tempered(slots.size()),
          class_items(source.classes()) {
        state.quizzes = quiz_cells(source, parallel);
        state.inattention.resize(source.annotators());
        state.items.resize(source.items());
        state.overall.first_floor = find_first_floor();
        count_classes();
        count_quizzes();
        fixed.resize(layout.block_values);
        count_crowd_errors();
        moving.resize(layout.block_values);
        count_habits();
    }

    [[nodiscard]] std::size_t classes() const noexcept { return layout.sizes.classes; }
    [[nodiscard]] DistributionView<Scalar> prior(std::size_t item) const {
        return evidence.priors()[static_cast<ItemId>(item)];
    }
    [[nodiscard]] std::span<Slot> slots_of(std::size_t item) noexcept {
        return {slots.data() + layout.candidates.offsets[item], layout.candidates[item].size()};
    }

    /// Calls visit(slot, answers) for each candidate of an item, with its class's ClassAnswers without the item.
    /// `guessing` says that the beliefs are still the first guess.
    template <class Visit>
    void without_item(std::size_t item, bool guessing, std::vector<double>& tally, std::vector<Scalar>& guess,
                      const Visit& visit) const {
        const auto labels = layout.candidates[item];
        const auto votes = layout.votes()[item];
        tally.resize(std::max(tally.size(), labels.size() + 1));
        guess.resize(std::max(guess.size(), labels.size()));
        const double weight = tally_slots(votes, labels, tally.data());
        if (!state.items[item].checks(votes)) {
            guess.assign(labels.size(), 0);
        } else if (guessing) {
            const Slot* first = slots.data() + layout.candidates.offsets[item];
            std::transform(first, first + labels.size(), guess.begin(), [](const Slot& slot) { return slot.belief; });
        } else {
            first_guess(prior(item), state.overall.first_floor, votes, state.items[item].known, labels, tally,
                        guess.data());
        }
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            visit(slot,
                  state.classes[index(labels[slot])].answers.without(guess[slot], tally[slot], weight, state.overall));
        }
    }

    [[nodiscard]] double quiz_accuracy() const noexcept { return (quiz_score.right + 2) / (quiz_score.total() + 3); }

    void prefetch_slots(std::size_t first, std::size_t count) const noexcept {
        prefetch(slots.data() + first);
        prefetch(slots.data() + first + count / 2);
        prefetch(slots.data() + first + count - 1);
    }

private:
    struct Totals {
        double voted = 0;
        double informed = 0;
        double classified = 0;
        double sureness = 0;
        double sureness_squared = 0;

        void operator+=(const Totals& other) {
            voted += other.voted;
            informed += other.informed;
            classified += other.classified;
            sureness += other.sureness;
            sureness_squared += other.sureness_squared;
        }
    };

    /// A classifier that gives bare labels says nothing of how sure it is, and is first taken to be wrong at times.
    [[nodiscard]] double find_first_floor() const {
        Score<double> bare;
        for (std::size_t item = 0; item < layout.sizes.items; item += layout.sizes.items / 4096 + 1) {
            const auto listed = prior(item).listed();
            const auto above_zero =
                std::ranges::count_if(listed, [](const auto& entry) { return entry.probability > 0; });
            bare.add(above_zero == 1 && prior(item).rest() == 0, listed.empty() ? 0 : 1);
        }
        return bare.right > 4 * bare.wrong ? 0.2 : least_floor;
    }

    /// Makes the first guess of one item, and adds it to each class's votes, right answers and wrong answers.
    void guess_item(std::size_t item, std::vector<double>& tally, const SharedSums::Part& sums, Totals& totals) {
        const auto labels = layout.candidates[item];
        const auto votes = layout.votes()[item];
        ItemFacts& facts = state.items[item];
        facts.known = evidence.known(static_cast<ItemId>(item)).value_or(no_class);
        if (!prior(item).listed().empty()) {
            const auto top = prior(item).top();
            facts.classifier_top = top.label;
            if (!votes.empty()) {
                const double value = item_sureness_[item] = static_cast<Scalar>(Overall::sureness(top.probability));
                totals += {0, 0, 1, value, value * value};
            }
        }
        if (!facts.informed(votes)) {
            return;
        }
        totals += {votes.empty() ? 0.0 : 1.0, 1};
        Scalar* guess = tempered.data() + layout.candidates.offsets[item];
        first_guess(prior(item), state.overall.first_floor, votes, facts.known, labels, tally, guess);
        for (const Vote& vote : votes) {
            sums.add(3 * index(vote.label), vote.weight);
        }
        const double weight = total_weight(votes);
        const bool counted = facts.checks(votes);
        for_lures(prior(item), labels, [&, own = slots_of(item)](std::size_t slot, Scalar lure) {
            own[slot] = {labels[slot], guess[slot], lure, {1, 1}};
            if (counted) {
                sums.add(3 * index(labels[slot]) + 1, guess[slot] * tally[slot]);
                sums.add(3 * index(labels[slot]) + 2, guess[slot] * (weight - tally[slot]));
            }
        });
    }

    void count_classes() {
        item_sureness_.resize(layout.sizes.items);
        SharedSums sums(3 * classes(), layout.table.size(), parallel);
        const auto totals = sum_ranges<Totals>(layout.sizes.items, item_grain, parallel,
                                               [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                                   std::vector<double> tally;
                                                   const auto part = sums.part(worker);
                                                   Totals sum;
                                                   for (std::size_t item = begin; item < end; ++item) {
                                                       guess_item(item, tally, part, sum);
                                                   }
                                                   return sum;
                                               });
        Overall& overall = state.overall;
        voted_items = static_cast<std::size_t>(totals.voted);
        overall.informed_items = totals.informed;
        if (totals.classified > 0) {
            overall.sureness_mean = totals.sureness / totals.classified;
            const double variance =
                totals.sureness_squared / totals.classified - overall.sureness_mean * overall.sureness_mean;
            overall.sureness_scale = 1 / std::sqrt(std::max(variance, 0.25));
        }
        const std::vector<double> counts = sums.totals();
        Score<double> score{2, 1};
        state.classes.resize(classes());
        for (std::size_t label = 0; label < classes(); ++label) {
            state.classes[label] = {counts[3 * label], {counts[3 * label + 1], counts[3 * label + 2]}, {}};
            overall.votes += counts[3 * label];
            score += {counts[3 * label + 1], counts[3 * label + 2]};
        }
        overall.untrained_accuracy = overall.first_accuracy = score.right / score.total();
        for (ClassCounts& each : state.classes) {
            each.answers.expected = (each.answers.right + each.answers.wrong) * overall.first_accuracy;
            each.answers.other_classes = overall.other_classes(each.votes, classes());
            overall.errors += each.answers.wrong;
        }
    }

    void count_quizzes() {
        for (const QuizCell& cell : state.quizzes.values) {
            quiz_score.add(cell.label == cell.true_class, cell.weight);
        }
        state.overall.quiz_answers = quiz_score.total();
        state.overall.errors += quiz_score.wrong;
        state.overall.trained_accuracy = quiz_accuracy();
        for (const QuizCell& cell : state.quizzes.values) {
            ClassAnswers& counts = state.classes[index(cell.true_class)].answers;
            (cell.label == cell.true_class ? counts.right : counts.wrong) += cell.weight;
            counts.expected += cell.weight * state.overall.trained_accuracy;
        }
    }

    /// A vote as the sweep over answers sees it.
    struct Answer {
        std::uint32_t slot;
        std::uint32_t slots;
        std::uint32_t block;
        float weight;
        Scalar sureness;
        bool checked;
        bool classified;
        bool agrees;
    };

    /// For each answer in turn, counts the true classes behind it and gives each of its votes the counts of the
    /// other items.
    void count_crowd_errors() {
        const auto answers =
            group_by<Answer>(classes(), layout.sizes.items, parallel, [&](std::size_t item, const auto& emit) {
                const ItemFacts& facts = state.items[item];
                std::uint32_t position = layout.votes().offsets[item];
                for (const Vote& vote : layout.votes()[item]) {
                    emit(index(vote.label),
                         Answer{layout.candidates.offsets[item],
                                static_cast<std::uint32_t>(layout.candidates[item].size()), layout.blocks[position++],
                                vote.weight, item_sureness_[item], facts.checks(layout.votes()[item]),
                                facts.classified(), facts.classifier_top == vote.label});
                }
            });
        item_sureness_ = std::vector<Scalar>();
        const auto quizzes = group_by<Tally>(classes(), state.quizzes.values.size(), parallel,
                                             [&](std::size_t position, const auto& emit) {
                                                 const QuizCell& cell = state.quizzes.values[position];
                                                 emit(index(cell.label), Tally{cell.true_class, cell.weight});
                                             });
        const std::size_t grain = std::max<std::size_t>(classes() / 64, 1);
        state.crowd_errors = build_groups<ClassProbability<float>>(
            classes(), grain, parallel,
            [&, counts = std::vector<double>(), touched = std::vector<ClassId>()](std::size_t label,
                                                                                  auto& kept) mutable {
                counts.resize(classes());
                const auto add = [&](ClassId true_class, double weight) {
                    if (counts[index(true_class)] == 0 && weight > 0) {
                        touched.push_back(true_class);
                    }
                    counts[index(true_class)] += weight;
                };
                std::ranges::for_each(quizzes[label], [&](const Tally& cell) { add(cell.label, cell.probability); });
                for (const Answer& answer : answers[label]) {
                    const Answer& next = *(&answer + std::min<std::ptrdiff_t>(12, &answers.values.back() - &answer));
                    prefetch_slots(next.slot, next.slots);
                    for (const Slot& slot : std::span(slots.data() + answer.slot, answer.checked ? answer.slots : 0)) {
                        add(slot.label, answer.weight * slot.belief);
                    }
                }
                share_counts(answers[label], state.classes[label].votes, counts);
                const auto first = static_cast<std::ptrdiff_t>(kept.size());
                for (const ClassId true_class : touched) {
                    const auto count = static_cast<float>(std::exchange(counts[index(true_class)], 0));
                    if (count >= negligible && index(true_class) != label) {
                        kept.push_back({true_class, count});
                    }
                }
                touched.clear();
                std::sort(kept.begin() + first, kept.end(), by_label);
            });
    }

    void share_counts(std::span<const Answer> answers, double class_votes, const std::vector<double>& counts) {
        for (std::size_t begin = 0, end = 0; begin < answers.size(); begin = end) {
            double own = 0;  // The votes for this answer on one item; they lie together.
            for (; end < answers.size() && answers[end].slot == answers[begin].slot; ++end) {
                own += answers[end].weight;
            }
            const Answer& next = answers[std::min(end + 12, answers.size() - 1)];
            prefetch_slots(next.slot, next.slots);
            prefetch(fixed.data() + next.block);
            prefetch(fixed.data() + next.block + header + next.slots - 1);
            const double rate = state.overall.base_rate(class_votes - own, classes());
            for (const Answer& answer : answers.subspan(begin, end - begin)) {
                Scalar* block = fixed.data() + answer.block;
                block[base] = static_cast<Scalar>(rate);
                block[copy_chance] =
                    static_cast<Scalar>(answer.classified ? Inattention::copy_chance(answer.agrees, rate) : 0);
                block[sureness] = static_cast<Scalar>(answer.classified ? state.overall.ease(answer.sureness) : 0);
                block[checked_weight] = answer.checked ? answer.weight : 0;
                for (std::size_t position = 0; position < answer.slots; ++position) {
                    const Slot& slot = slots[answer.slot + position];
                    const double others = counts[index(slot.label)] - (answer.checked ? own * slot.belief : 0);
                    block[header + position] = static_cast<Scalar>(std::max(others, 0.0));
                }
            }
        }
    }

    void count_habits() {
        const bool any_known =
            std::ranges::any_of(state.items, [](const ItemFacts& facts) { return facts.known != no_class; });
        parallel.for_blocks(layout.shift_count(), [&](std::size_t shift, std::size_t /*worker*/) {
            for (std::size_t annotator = layout.shifts[shift]; annotator < layout.shifts[shift + 1]; ++annotator) {
                const std::span<const Ballot> ballots = layout.ballots[annotator];
                const double all = total_weight(ballots);
                for_label_runs(ballots, [&](std::span<const Ballot> run) {
                    Score<double> checked;
                    for (const QuizCell& cell : with_label<QuizCell>(state.quizzes[annotator], run[0].label)) {
                        checked.add(cell.label == cell.true_class, cell.weight);
                    }
                    for (const Ballot& ballot : run.first(any_known ? run.size() : 0)) {
                        const ClassId known = state.items[index(ballot.item)].known;
                        checked.add(known == ballot.label, known == no_class ? 0 : ballot.weight);
                    }
                    const double same = total_weight(run);
                    for (const Ballot& ballot : run) {
                        Scalar* block = fixed.data() + ballot.block;
                        block[habit_chance] = static_cast<Scalar>(
                            Inattention::habit_chance(same - ballot.weight, all - ballot.weight, block[base]));
                        block[copy_chance] = block[copy_chance] > 0 ? block[copy_chance] : block[habit_chance];
                        moving[ballot.block + refuted] = checked.wrong > checked.right ? 1 : 0;
                    }
                });
            }
        });
    }

    std::vector<Scalar> item_sureness_;
};

}  // namespace crowdsage::detail
