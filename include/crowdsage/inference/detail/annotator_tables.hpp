#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/pooled_state.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Each annotator's counts in a fitted model, in sorted tables.
class AnnotatorTables {
public:
    struct Cell {
        ClassId label;
        ClassId true_class;
        float votes;
        float quizzes;
    };
    struct Row {
        ClassId label;  // The true class.
        Score<float> votes;
        Score<float> quizzes;
    };
    struct Answer {
        ClassId label;
        float votes;
        Score<float> checked;
    };
    struct Record {
        AnnotatorCounts counts;
        double votes = 0;
    };

    std::vector<Record> records;  // By annotator, as are the groups.
    Groups<Cell> cells;
    Groups<Row> rows;
    Groups<Answer> answers;

    AnnotatorTables(const PooledState& state, const Parallel& parallel) : records(state.inattention.size()) {
        const auto votes =
            group_by<Cast>(records.size(), state.items.size(), parallel, [&](std::size_t item, const auto& emit) {
                for (const Vote& vote : state.votes[item]) {
                    emit(index(vote.annotator), Cast{static_cast<std::uint32_t>(item), vote.label, vote.weight,
                                                     state.items[item].checks(state.votes[item])});
                }
            });
        constexpr std::size_t grain = 256;
        cells = build_groups<Cell>(records.size(), grain, parallel, [&](std::size_t annotator, auto& out) {
            add_cells(state, votes[annotator], state.quizzes[annotator], out);
        });
        rows = build_groups<Row>(records.size(), grain, parallel,
                                 [&](std::size_t annotator, auto& out) { add_rows(cells[annotator], out); });
        answers = build_groups<Answer>(records.size(), grain, parallel, [&](std::size_t annotator, auto& out) {
            add_answers(state, votes[annotator], state.quizzes[annotator], out);
            records[annotator] = record_of(state, annotator, votes[annotator]);
        });
    }

    /// Adds what one vote on an item with these beliefs says of its annotator.
    static void add_share(std::span<const Row> own, ClassId label, double weight,
                          std::span<const ClassProbability<float>> beliefs, AnnotatorCounts& counts) {
        double outside = 1;
        for (const auto& belief : beliefs) {
            const Row* row = find_label(own, belief.label);
            (row != nullptr && row->quizzes.total() > 0 ? counts.trained : counts.untrained)
                .add(belief.label == label, weight * belief.probability);
            outside -= belief.probability;
        }
        counts.untrained.wrong += weight * std::max(outside, 0.0);
    }

private:
    struct Cast {
        std::uint32_t item;
        ClassId label;
        float weight;
        bool checked;
    };

    /// Sorts the entries from `first` on by key, and adds up those with the same key.
    template <class Entry, class Key, class Add>
    static void merge(std::vector<Entry>& entries, std::size_t first, const Key& key, const Add& add) {
        std::stable_sort(entries.begin() + static_cast<std::ptrdiff_t>(first), entries.end(),
                         [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
        std::size_t kept = first;
        for (std::size_t position = first; position < entries.size(); ++position) {
            if (kept > first && key(entries[kept - 1]) == key(entries[position])) {
                add(entries[kept - 1], entries[position]);
            } else {
                entries[kept++] = entries[position];
            }
        }
        entries.resize(kept);
    }

    static void add_cells(const PooledState& state, std::span<const Cast> votes, std::span<const QuizCell> quizzes,
                          std::vector<Cell>& out) {
        const std::size_t first = out.size();
        for (const Cast& vote : votes) {
            for (const auto& belief :
                 state.beliefs[vote.item].first(vote.checked ? state.beliefs[vote.item].size() : 0)) {
                out.push_back({vote.label, belief.label, vote.weight * belief.probability, 0});
            }
        }
        for (const QuizCell& cell : quizzes) {
            out.push_back({cell.label, cell.true_class, 0, static_cast<float>(cell.weight)});
        }
        merge(
            out, first, [](const Cell& cell) { return std::pair(cell.label, cell.true_class); },
            [](Cell& sum, const Cell& cell) {
                sum.votes += cell.votes;
                sum.quizzes += cell.quizzes;
            });
    }

    static void add_rows(std::span<const Cell> own, std::vector<Row>& out) {
        const std::size_t first = out.size();
        for (const Cell& cell : own) {
            Row& row = out.emplace_back(Row{cell.true_class, {}, {}});
            row.votes.add(cell.label == cell.true_class, cell.votes);
            row.quizzes.add(cell.label == cell.true_class, cell.quizzes);
        }
        merge(
            out, first, [](const Row& row) { return row.label; },
            [](Row& sum, const Row& row) {
                sum.votes += row.votes;
                sum.quizzes += row.quizzes;
            });
    }

    static void add_answers(const PooledState& state, std::span<const Cast> votes, std::span<const QuizCell> quizzes,
                            std::vector<Answer>& out) {
        const std::size_t first = out.size();
        for (const Cast& vote : votes) {
            const ClassId known = state.items[vote.item].known;
            out.emplace_back(Answer{vote.label, vote.weight, {}})
                .checked.add(known == vote.label, known == no_class ? 0 : vote.weight);
        }
        for (const QuizCell& cell : quizzes) {
            out.emplace_back(Answer{cell.label, 0, {}})
                .checked.add(cell.label == cell.true_class, static_cast<float>(cell.weight));
        }
        merge(
            out, first, [](const Answer& answer) { return answer.label; },
            [](Answer& sum, const Answer& answer) {
                sum.votes += answer.votes;
                sum.checked += answer.checked;
            });
    }

    [[nodiscard]] Record record_of(const PooledState& state, std::size_t annotator, std::span<const Cast> votes) const {
        Record record{{}, total_weight(votes)};
        for (const Cast& vote : votes) {
            add_share(rows[annotator], vote.label, vote.checked ? vote.weight : 0, state.beliefs[vote.item],
                      record.counts);
        }
        for (const QuizCell& cell : state.quizzes[annotator]) {
            record.counts.quizzes.add(cell.label == cell.true_class, cell.weight);
        }
        return record;
    }
};

}  // namespace crowdsage::detail
