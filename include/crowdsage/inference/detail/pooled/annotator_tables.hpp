#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/ballots.hpp>
#include <crowdsage/inference/detail/pooled/annotator_counter.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

// Every annotator's statistics in a fitted model, in sorted tables. They are added up from the model's contributions
// as the sweep over annotators adds them up from its own.

namespace crowdsage::detail::pooled {

class AnnotatorTables {
public:
    struct Summary {
        AnnotatorTotals totals;
        double votes = 0;  // Checked or not.
    };
    struct RowEntry {
        ClassId label;  // The true class.
        Row<float> counts;
    };
    struct ParentEntry {
        GroupId parent;
        Row<> counts;  // As in AnnotatorCounter::by_parent.
    };
    struct CellEntry {
        ClassId label;
        ClassId true_class;
        Cell<float> counts;
    };
    struct UseEntry {
        ClassId label;
        double votes;  // Checked or not.
    };

    // By annotator. Entries are ordered by their classes.
    std::vector<Summary> summaries;
    Groups<RowEntry> rows;
    Groups<CellEntry> cells;
    Groups<UseEntry> uses;
    // With a taxonomy.
    Groups<ParentEntry> by_parent;
    std::vector<GroupRecord<>> group_records;

    /// Another model's tables, which still hold for all but the annotators who have changed.
    struct Earlier {
        const AnnotatorTables* tables;
        const std::vector<bool>* changed;

        [[nodiscard]] bool holds_for(std::size_t annotator) const noexcept {
            return tables != nullptr && annotator < tables->summaries.size() && !(*changed)[annotator];
        }
        /// Appends the annotator's entries of one table, if those hold.
        template <class Entry>
        bool copy(Groups<Entry> AnnotatorTables::*table, std::size_t annotator, std::vector<Entry>& out) const {
            if (holds_for(annotator)) {
                out.insert(out.end(), (tables->*table)[annotator].begin(), (tables->*table)[annotator].end());
            }
            return holds_for(annotator);
        }
    };

    /// A vote, as its annotator cast it.
    struct CastVote {
        ClassId label;
        float weight;
        float counted;              // VoteContribution::weight.
        std::uint32_t first_share;  // Its item's, in Sources::shares.
        std::uint32_t shares;
        std::uint32_t named;
    };

    /// Calls visit(annotator, cast) for each of an item's votes for classes.
    template <class Visit>
    static void cast_votes(const Model& model, std::size_t item, const Visit& visit) {
        const Contribution<float> whole(model.facts[item], model.votes[item], model.shares[item]);
        for (const Vote& vote : whole.votes()) {
            const auto own = whole.of_vote(vote.label, model.fresh_weight(vote));
            visit(vote.annotator,
                  CastVote{vote.label, vote.weight, static_cast<float>(own.weight), model.shares.offsets[item],
                           static_cast<std::uint32_t>(own.shares.size()), static_cast<std::uint32_t>(own.named)});
        }
    }

    /// What the tables are added up from. The first two are by annotator.
    struct Sources {
        Groups<CastVote> casts{};
        const Groups<QuizCell>* quizzes = nullptr;
        const Share<float>* shares = nullptr;  // What the casts point into.
    };

    AnnotatorTables() = default;

    AnnotatorTables(const Model& model, const Parallel& parallel, const Earlier& earlier = {})
        : AnnotatorTables(model,
                          {casts_by_annotator(model, earlier, parallel), &model.quizzes, model.shares.values.data()},
                          parallel, earlier) {
        for (std::size_t vote = 0; vote < model.group_outcomes.size(); ++vote) {
            group_records[index(model.group_votes.values[vote].annotator)] += model.group_outcomes[vote];
        }
    }

    /// It leaves the records of votes for groups at 0.
    AnnotatorTables(const Model& model, Sources sources, const Parallel& parallel, const Earlier& earlier = {})
        : summaries(model.shortcuts.size()) {
        const std::size_t annotators = summaries.size();
        const Groups<CastVote>& casts = sources.casts;
        const Groups<QuizCell>& quizzes = *sources.quizzes;
        sort_casts(sources.casts, parallel);
        const std::size_t grain = coarse_grain(annotators);
        const std::size_t classes = model.crowd.classes.size();
        rows = build_groups<RowEntry>(annotators, grain, parallel,
                                      [&, counter = AnnotatorCounter()](std::size_t annotator, auto& out) mutable {
                                          if (earlier.copy(&AnnotatorTables::rows, annotator, out)) {
                                              summaries[annotator] = earlier.tables->summaries[annotator];
                                              return;
                                          }
                                          counter.start(quizzes[annotator], classes);
                                          for (const CastVote& cast : casts[annotator]) {
                                              counter += contribution(cast, sources);
                                          }
                                          summaries[annotator] = {counter.totals, total_weight(casts[annotator])};
                                          for (const ClassId true_class : counter.rows.sorted_classes()) {
                                              out.push_back({true_class, convert<float>(counter.rows[true_class])});
                                          }
                                      });
        uses = build_groups<UseEntry>(annotators, grain, parallel, [&](std::size_t annotator, auto& out) {
            if (!earlier.copy(&AnnotatorTables::uses, annotator, out)) {
                add_uses(casts[annotator], quizzes[annotator], out);
            }
        });
        cells = build_groups<CellEntry>(
            annotators, grain, parallel, [&, counter = AnnotatorCounter()](std::size_t annotator, auto& out) mutable {
                if (earlier.copy(&AnnotatorTables::cells, annotator, out)) {
                    return;
                }
                counter.start(quizzes[annotator], classes);
                for (const UseEntry& use : uses[annotator]) {
                    counter.start_label(use.label);
                    for (const CastVote& cast : with_label(casts[annotator], use.label)) {
                        counter.add_to_cells(contribution(cast, sources));
                    }
                    for (const ClassId true_class : counter.cells.sorted_classes()) {
                        out.push_back({use.label, true_class, convert<float>(counter.cells[true_class])});
                    }
                }
            });
        if (model.taxonomy.groups() > 0) {
            count_taxa(model, parallel);
        }
    }

private:
    void count_taxa(const Model& model, const Parallel& parallel) {
        by_parent = build_groups<ParentEntry>(
            rows.groups(), coarse_grain(rows.groups()), parallel,
            [&, sums = ClassTable<Row<>, GroupId>()](std::size_t annotator, auto& out) mutable {
                sums.reset(model.taxonomy.groups());
                for (const RowEntry& row : rows[annotator]) {
                    if (const GroupId parent = model.taxonomy.parent(row.label); parent != no_group) {
                        sums.use(parent).votes += convert<double>(row.counts.votes);
                        sums.use(parent).quizzes += convert<double>(row.counts.quizzes);
                    }
                }
                for (const GroupId parent : sums.sorted_classes()) {
                    out.push_back({parent, sums[parent]});
                }
            });
        group_records.resize(summaries.size());
    }

    static Groups<CastVote> casts_by_annotator(const Model& model, const Earlier& earlier, const Parallel& parallel) {
        const auto is_wanted = [&](AnnotatorId annotator) { return !earlier.holds_for(index(annotator)); };
        return group_by<CastVote>(model.shortcuts.size(), model.facts.size(), parallel,
                                  [&](std::size_t item, const auto& emit) {
                                      if (std::ranges::any_of(model.votes[item], is_wanted, &Vote::annotator)) {
                                          cast_votes(model, item, [&](AnnotatorId annotator, const CastVote& cast) {
                                              if (is_wanted(annotator)) {
                                                  emit(index(annotator), cast);
                                              }
                                          });
                                      }
                                  });
    }

    /// Orders each annotator's by label and item.
    static void sort_casts(Groups<CastVote>& casts, const Parallel& parallel) {
        parallel.for_ranges(casts.groups(), coarse_grain(casts.groups()),
                            [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                for (std::size_t annotator = begin; annotator < end; ++annotator) {
                                    std::sort(casts[annotator].begin(), casts[annotator].end(),
                                              [](const CastVote& a, const CastVote& b) {
                                                  return std::tie(a.label, a.first_share) <
                                                         std::tie(b.label, b.first_share);
                                              });
                                }
                            });
    }

    /// It also asks for the shares of the votes that come soon.
    static VoteContribution<float> contribution(const CastVote& cast, const Sources& sources) {
        const Share<float>* shares = sources.shares;
        look_ahead(cast, sources.casts.values, [&](const CastVote& later) {
            prefetch(shares + later.first_share);
            prefetch(shares + later.first_share + later.shares);
        });
        return {cast.label, cast.counted, {shares + cast.first_share, cast.shares}, cast.named};
    }

    /// Appends an entry for each label that the annotator has named in a vote or a quiz.
    static void add_uses(std::span<const CastVote> casts, std::span<const QuizCell> quizzes,
                         std::vector<UseEntry>& out) {
        while (!casts.empty() || !quizzes.empty()) {
            const ClassId label =
                std::min(casts.empty() ? no_class : casts[0].label, quizzes.empty() ? no_class : quizzes[0].label);
            double votes = 0;
            quizzes = quizzes.subspan(with_label(quizzes, label).size());
            for (; !casts.empty() && casts[0].label == label; casts = casts.subspan(1)) {
                votes += casts[0].weight;
            }
            out.push_back({label, votes});
        }
    }
};

}  // namespace crowdsage::detail::pooled
