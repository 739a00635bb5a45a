#pragma once

#include <algorithm>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/inference/detail/layout.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <crowdsage/inference/detail/variational/gamma_row.hpp>
#include <crowdsage/inference/fitted_confusion.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// Confusion rows with Dirichlet priors: their cells, and what a result keeps of them.

namespace crowdsage::detail {

/// A vote with all that it takes to find its item's candidates, for work out of item order.
struct Ballot {
    AnnotatorId annotator;
    ClassId label;
    float weight;
    std::uint32_t vote;        // Its position in the VoteTable.
    std::uint32_t first_slot;  // Where its item's candidates start.
    std::uint32_t slots;       // Its item's number of candidates.
    std::uint32_t first_term;  // Where its terms of the item's scores start: see AnnotatorSweep.
};

/// The votes for classes by annotator, ordered by label and item.
[[nodiscard]] inline Groups<Ballot> ballots_by_annotator(const Layout& layout, const Parallel& parallel) {
    const auto emit_item = [&](std::size_t item, const auto& emit) {
        const auto slots = static_cast<std::uint32_t>(layout.candidates[item].size());
        for (auto vote = layout.votes().offsets[item]; vote < layout.votes().offsets[item + 1]; ++vote) {
            const auto& [annotator, label, weight] = layout.votes().values[vote];
            emit(index(label), Ballot{annotator, label, weight, vote, layout.candidates.offsets[item], slots, 0});
        }
    };
    const Buffer<Ballot> sorted =
        group_by<Ballot>(layout.sizes.classes, layout.sizes.items, parallel, emit_item).values;
    return group_by<Ballot>(layout.sizes.annotators, sorted.size(), parallel,
                            [&](std::size_t at, const auto& emit) { emit(index(sorted[at].annotator), sorted[at]); });
}

/// The prior of a confusion row. With a `strength` its Dirichlet parameters have Gamma priors (VIBCC2);
/// without one they are fixed (VIBCC).
struct RowPrior {
    std::size_t classes = 0;
    double correct = 1;
    double wrong = 1;
    std::optional<double> strength;

    [[nodiscard]] double total() const noexcept { return correct + wrong * (static_cast<double>(classes) - 1); }

    /// Appends a row's cells: one for each of the rising `answers`, then those that only quizzes set apart, then one
    /// for all the others if any are left. `others` receives the classes of the second kind.
    template <class Scalar>
    void append_row(ClassId true_class, std::span<const ClassId> answers, const ConfusionRow<Scalar>& quizzes,
                    std::vector<GammaCell<Scalar>>& cells, std::vector<ClassId>& others) const {
        std::size_t wrong_left = classes - 1;
        bool correct_left = true;
        const auto append = [&](double mean, double accepts, double rejects) {
            const double alpha = mean * strength.value_or(1) + accepts;
            const double beta = strength ? *strength + rejects : 1;
            cells.push_back({static_cast<Scalar>(alpha), static_cast<Scalar>(beta), static_cast<Scalar>(alpha / beta)});
        };
        const auto append_cell = [&](const ConfusionCell<Scalar>& cell) {
            append(cell.label == true_class ? correct : wrong, cell.accepts, cell.rejects);
            correct_left = correct_left && cell.label != true_class;
            wrong_left -= cell.label != true_class ? 1 : 0;
        };
        for (const ClassId answer : answers) {
            append_cell(quizzes[answer]);
        }
        others.clear();
        for (const auto& cell : quizzes.cells) {
            if ((strength || cell.accepts > 0) && slot_of(answers, cell.label) == answers.size()) {
                append_cell(cell);
                others.push_back(cell.label);
            }
        }
        if (correct_left || wrong_left > 0) {
            append((correct_left ? correct : 0) + wrong * static_cast<double>(wrong_left), 0, quizzes.default_rejects);
        }
    }
};

/// What a finished fit keeps, to work out an annotator's row when asked.
template <class Scalar>
struct DirichletRows {
    Layout layout;
    RowPrior prior;
    ConfusionTensor<Scalar> quizzes;
    Buffer<Scalar> belief{};   // By slot.
    Buffer<Ballot> ballots{};  // By annotator.

    /// The mean of q(pi) (equations 30 and 31).
    [[nodiscard]] Distribution<Scalar> row(AnnotatorId annotator, ClassId true_class) const {
        std::vector<ClassTally> tallies{{true_class, 0}};
        for (const Ballot& ballot : std::ranges::equal_range(ballots, annotator, {}, &Ballot::annotator)) {
            const std::span candidates(layout.candidates.values.data() + ballot.first_slot, ballot.slots);
            if (const std::size_t slot = slot_of(candidates, true_class); slot < ballot.slots) {
                tallies.push_back({ballot.label, ballot.weight * belief[ballot.first_slot + slot]});
            }
        }
        merge_tallies(tallies);
        std::vector<ClassId> labels;
        std::vector<double> counts;
        for (const ClassTally& tally : tallies) {
            labels.push_back(tally.label);
            counts.push_back(tally.weight);
        }
        std::vector<GammaCell<Scalar>> cells;
        std::vector<ClassId> others;
        prior.append_row<Scalar>(true_class, labels, quizzes.row(annotator, true_class), cells, others);
        labels.insert(labels.end(), others.begin(), others.end());
        counts.resize(cells.size());
        if (prior.strength) {
            std::vector<double> unused(cells.size());
            solve_gamma_row<Scalar>(cells, counts.data(), finest_row_tolerance<Scalar>, rounds_from_prior,
                                    unused.data());
        }
        std::ranges::transform(counts, cells, counts.begin(), std::plus(), {}, &GammaCell<Scalar>::theta);
        const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
        std::vector<ClassProbability<Scalar>> listed;
        listed.reserve(labels.size());
        for (std::size_t cell = 0; cell < labels.size(); ++cell) {
            listed.push_back({labels[cell], static_cast<Scalar>(counts[cell] / total)});
        }
        std::sort(listed.begin(), listed.end(), by_label);
        const double rest = cells.size() > labels.size() ? counts.back() / total : 0;
        return {Unchecked{}, prior.classes, std::move(listed), static_cast<Scalar>(rest)};
    }
};

template <class Scalar>
FittedConfusion<Scalar> make_confusion(DirichletRows<Scalar> rows, bool sharded) {
    const Sizes sizes = rows.layout.sizes;
    rows.layout.table = {};
    return {Unchecked{}, sizes,
            [sharded, kept = sharded ? nullptr : std::make_shared<const DirichletRows<Scalar>>(std::move(rows))](
                AnnotatorId annotator, ClassId true_class) {
                check_whole(sharded, "a row of confusion");
                return kept->row(annotator, true_class);
            }};
}

}  // namespace crowdsage::detail
