#pragma once

#include <cmath>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/pooled/counts/containers.hpp>
#include <crowdsage/inference/detail/pooled/counts/terms.hpp>
#include <cstddef>
#include <vector>

// What is counted of each class over all annotators, and how common that makes each class and group.
namespace crowdsage::detail::pooled {

/// Totals by class, and a sparse table by two classes. A class that is newer than the counts has nothing.
template <class Total, class Cell>
struct ClassCounts {
    std::vector<Total> classes;
    SharedList<SparseMap<ClassId, Cell>, 8> rows;

    void resize(std::size_t size) {
        classes.resize(size);
        rows.grow(size);
    }
    [[nodiscard]] const Total& of(ClassId label) const noexcept {
        static constexpr Total empty{};
        return index(label) < classes.size() ? classes[index(label)] : empty;
    }
    [[nodiscard]] const auto& row(ClassId label) const noexcept { return rows[index(label)]; }
};

struct ClassTotals {
    double named = 0;    ///< The votes for the class.
    double items = 0;    ///< The items with votes that the first guess gives the class.
    Outcomes<> answers;  ///< The crowd's answers to those items, and to its quiz questions.

    void operator+=(const ClassTotals& more) noexcept {
        named += more.named;
        items += more.items;
        answers += more.answers;
    }
};

/// The crowd's counts. The rows have the wrong answers, by answer and then true class.
struct CrowdCounts : ClassCounts<ClassTotals, double> {
    /// Adds an item with the sign 1, and takes it out with -1.
    void add(const Contribution& item, double sign) {
        for (const VoteRecord& vote : item.votes) {
            if (vote.taxon.is_class()) {
                classes[index(vote.taxon.label())].named += sign * coarse(vote.weight);
            }
        }
        answers_.read(item);
        for (std::size_t slot = 0; slot < item.shares.size(); ++slot) {
            classes[index(item.labels[slot])].items += sign * fine(item.shares[slot].guess);
            for (const std::size_t answer : answers_.answers()) {
                add_answers({item.labels[slot], item.labels[answer]}, sign * answers_(slot, answer));
            }
        }
    }

    void add(const QuizRecord& quiz, double sign) {
        add_answers({quiz.truth, quiz.answer}, sign * coarse(quiz.weight));
    }

private:
    void add_answers(Mistake cell, double count) {
        classes[index(cell.truth)].answers += Outcomes<>::of(cell.answer == cell.truth, count);
        if (count != 0 && cell.answer != cell.truth) {
            rows.edit(index(cell.answer)).at(cell.truth) += count;
        }
    }

    CrowdAnswers answers_;
};

struct ClassifierTotals {
    double led = 0;         ///< The cross-checked items on which the class is the classifier's best class.
    ClassifierTally tally;  ///< Over all cross-checked items.

    void operator+=(const ClassifierTotals& more) noexcept {
        led += more.led;
        tally += more.tally;
    }
};

/// How the classifier fares. The rows are by its best class, and then any class.
struct ClassifierCounts : ClassCounts<ClassifierTotals, ClassifierTally> {
    /// Adds an item with the sign 1, and takes it out with -1.
    void add(const Contribution& item, double sign) {
        if (item.facts.cross_checked && item.facts.best != no_class) {
            classes[index(item.facts.best)].led += sign;
            for (std::size_t slot = 0; slot < item.shares.size(); ++slot) {
                rows.edit(index(item.facts.best)).at(item.labels[slot]) += classifier_term(item.shares[slot], sign);
                classes[index(item.labels[slot])].tally += classifier_term(item.shares[slot], sign);
            }
        }
    }
};

class Frequencies {
public:
    /// The sums over some classes.
    struct Sums {
        double classes = 0;
        double items = 0;
        double guesses = 0;  ///< In proportion to how often a guess names one of them.
    };

    ClassTotals all;  ///< Over all classes.

    Frequencies() = default;

    /// Guesses favour common classes, but less than right answers do. With n(l) votes for a class, N in all and C
    /// classes, a guess names it with the base rate
    ///
    ///     u(l) ~ sqrt(n(l) + C / (C + N))
    ///
    /// What is left to a class that nobody names fades as the votes come in, so unused classes change next to nothing.
    Frequencies(const CrowdCounts& crowd, const Taxonomy& taxonomy)
        : classes_(crowd.classes.size()), groups_(taxonomy.groups()) {
        for (const ClassTotals& each : crowd.classes) {
            all += each;
        }
        const double classes = static_cast<double>(classes_.size()) + 1;
        const auto guesses = [unseen = classes / (classes + all.named)](double named) {
            return std::sqrt(named + unseen);
        };
        unused_ = {1, 0, guesses(0)};
        for (std::uint32_t id = 0; id < classes_.size(); ++id) {
            classes_[id] = {1, crowd.classes[id].items, guesses(crowd.classes[id].named)};
            add(whole_, classes_[id]);
            for (GroupId group = taxonomy.parent(ClassId{id}); group != no_group; group = taxonomy.parent(group)) {
                add(groups_[index(group)], classes_[id]);
            }
        }
        for (const Sums& each : classes_) {
            squares_ += each.guesses * each.guesses;
        }
    }

    // Classes and groups may be newer than the counts, so `size` says how many classes there now are.

    [[nodiscard]] const Sums& of(ClassId label) const noexcept {
        return index(label) < classes_.size() ? classes_[index(label)] : unused_;
    }
    [[nodiscard]] Sums of(GroupId group, std::size_t size) const noexcept {
        return grown(index(group) < groups_.size() ? groups_[index(group)] : Sums{}, size);
    }
    [[nodiscard]] Sums of_all(std::size_t size) const noexcept { return grown(whole_, size); }

    /// The chance that two guesses agree.
    [[nodiscard]] double chance(std::size_t size) const noexcept {
        const double newer = positive(static_cast<double>(size) - whole_.classes);
        const double sum = of_all(size).guesses;
        return (squares_ + newer * unused_.guesses * unused_.guesses) / (sum * sum);
    }

private:
    static void add(Sums& sum, const Sums& more) noexcept {
        sum = {sum.classes + more.classes, sum.items + more.items, sum.guesses + more.guesses};
    }

    [[nodiscard]] Sums grown(const Sums& sums, std::size_t size) const noexcept {
        const auto classes = static_cast<double>(size);
        return {classes, sums.items, sums.guesses + positive(classes - sums.classes) * unused_.guesses};
    }

    std::vector<Sums> classes_;
    std::vector<Sums> groups_;
    Sums whole_;
    double squares_ = 0;  // The sum of the squares of the classes' guesses.
    Sums unused_{1, 0, 1};
};

}  // namespace crowdsage::detail::pooled
