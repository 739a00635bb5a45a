#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/inference/detail/pooled/counts/class_counts.hpp>
#include <crowdsage/inference/detail/pooled/counts/containers.hpp>
#include <crowdsage/inference/detail/pooled/counts/terms.hpp>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>

// The counts of each annotator, and of a whole model. All are sums of the items' contributions and the quiz answers.
namespace crowdsage::detail::pooled {

/// Which counts are wanted, besides everyone's totals. A fit makes each only when it has changed and will be read.
struct WhichCounts {
    bool named = true;
    bool crowd = true;
    bool classifier = true;
    bool answers = true;
};

/// How often votes could repeat their prompt more than a fresh look would, and how often they did. Each counts as far
/// as its prompt is wrong, since to repeat a right one shows next to nothing.
struct Echoes {
    double prompted = 0;
    double echoed = 0;

    void operator+=(const Echoes& more) noexcept { *this = {prompted + more.prompted, echoed + more.echoed}; }

    [[nodiscard]] std::optional<double> share() const noexcept {
        return prompted > 0 ? std::optional(positive(echoed) / (prompted + 1)) : std::nullopt;
    }
};

/// The sums over all classes, for one annotator or for the whole crowd.
struct Totals {
    double votes = 0;    ///< All votes, checked or not.
    double named = 0;    ///< The votes for classes.
    Outcomes<> classes;  ///< Checked votes for classes.
    Outcomes<> quizzes;
    Outcomes<> groups;  ///< Checked votes for groups.
    double lucky = 0;   ///< How many of `classes` would be right on random items.
    Echoes copied;      ///< Echoes of the classifier's best class.
    Echoes accepted;    ///< Echoes of a label that was shown.
    /// Votes for groups of rank 1, of rank 2, and so on. The last is for all higher ranks too.
    std::array<double, 4> stops{};

    /// The answers that show ability.
    [[nodiscard]] Outcomes<> answers() const noexcept {
        return {classes.right + quizzes.right, classes.wrong + quizzes.wrong};
    }

    /// Adds a vote with the sign 1, and takes it out with -1.
    void add(const ItemFacts& item, const VoteRecord& vote, double sign) noexcept {
        votes += sign * fine(vote.weight);
        const double weight = skill_weight(item, vote);
        const Outcomes<> outcome = vote_outcome(item, vote);
        (vote.taxon.is_class() ? classes : groups) += {sign * outcome.right, sign * outcome.wrong};
        if (vote.taxon.is_class()) {
            named += sign * coarse(vote.weight);
            lucky += sign * fine(outcome.total() * vote.lucky);
        } else {
            stops[std::clamp<std::size_t>(vote.rank, 1, stops.size()) - 1] += sign * fine(vote.weight);
        }
        if (vote.prompt != Prompt::none) {
            (vote.prompt == Prompt::shown ? accepted : copied) +=
                {sign * fine(weight * vote.misled * (1 - vote.honest)),
                 sign * fine(weight * vote.misled * ((vote.repeats() ? 1 : 0) - vote.honest))};
        }
    }

    /// Adds or takes out a quiz answer, which is worth so many votes.
    void add(const QuizRecord& quiz, double worth, double sign) noexcept {
        quizzes += Outcomes<>::of(quiz.answer == quiz.truth, sign * fine(worth * quiz.weight));
    }

    void operator+=(const Totals& more) noexcept {
        votes += more.votes;
        named += more.named;
        classes += more.classes;
        quizzes += more.quizzes;
        groups += more.groups;
        lucky += more.lucky;
        copied += more.copied;
        accepted += more.accepted;
        std::ranges::transform(stops, more.stops, stops.begin(), std::plus());
    }
};

struct AnnotatorCounts {
    Totals totals;
    SparseMap<ClassId, float> named;              ///< The votes for each class.
    SparseMap<ClassId, Outcomes<float>> answers;  ///< By true class, on cross-checked items and quizzes.
    SparseMap<Mistake, float> mistakes;           ///< The wrong ones among `answers`.

    /// Adds one of an item's votes with the sign 1, and takes it out with -1.
    void add(const Contribution& item, const VoteRecord& vote, double sign, WhichCounts which) {
        totals.add(item.facts, vote, sign);
        if (which.named && vote.taxon.is_class()) {
            named.at(vote.taxon.label()) += static_cast<float>(sign * coarse(vote.weight));
        }
        for (std::size_t slot = 0; which.answers && item.facts.cross_checked && slot < item.shares.size(); ++slot) {
            add_answers({item.labels[slot], vote.taxon.label()},
                        sign * own_answers(item.facts, vote, item.shares[slot]));
        }
    }

    /// Adds or takes out a quiz answer, which is worth so many votes.
    void add(const QuizRecord& quiz, double worth, double sign, WhichCounts which) {
        totals.add(quiz, worth, sign);
        add_answers({quiz.truth, quiz.answer}, which.answers ? sign * coarse(worth * quiz.weight) : 0);
    }

    void clear(WhichCounts which) noexcept {
        totals = {};
        if (which.named) {
            named.clear();
        }
        if (which.answers) {
            answers.clear();
            mistakes.clear();
        }
    }

    void prefetch() const noexcept {
        for (const void* part : std::array<const void*, 4>{&totals, &totals.lucky, &totals.stops.back(), &mistakes}) {
            detail::prefetch(part);
        }
    }

private:
    void add_answers(Mistake cell, double count) {
        if (count == 0) {
            return;
        }
        answers.at(cell.truth) += Outcomes<float>::of(cell.answer == cell.truth, static_cast<float>(count));
        if (cell.answer != cell.truth) {
            mistakes.at(cell) += static_cast<float>(count);
        }
    }
};

struct Counts {
    CrowdCounts crowd;
    ClassifierCounts classifier;
    SharedList<AnnotatorCounts> annotators;
    Totals totals;            ///< The sum over all annotators.
    Frequencies frequencies;  ///< Follows from `crowd`, and must be made again when that changes.

    /// An annotator's counts, which are empty for someone whom the model has not met.
    [[nodiscard]] const AnnotatorCounts& of(AnnotatorId id) const noexcept { return annotators[index(id)]; }

    /// Adds an item with the sign 1, and takes it out with -1.
    void add(const Contribution& item, double sign) {
        crowd.add(item, sign);
        classifier.add(item, sign);
        for (const VoteRecord& vote : item.votes) {
            annotators.edit(index(vote.annotator)).add(item, vote, sign, {});
            totals.add(item.facts, vote, sign);
        }
    }

    /// Adds or takes out a quiz answer, which is worth so many votes to its annotator.
    void add(const QuizRecord& quiz, double worth, double sign, WhichCounts which = {}) {
        if (which.crowd) {
            crowd.add(quiz, sign);
        }
        annotators.edit(index(quiz.annotator)).add(quiz, worth, sign, which);
        totals.add(quiz, worth, sign);
    }

    /// Asks for the memory that scoring an item will read. Its tables are found through the annotators, so those are
    /// asked for earlier.
    void prefetch(const Contribution& soon, std::span<const VoteRecord> later, WhichCounts read) const noexcept {
        for (const VoteRecord& vote : later) {
            of(vote.annotator).prefetch();
        }
        for (const VoteRecord& vote : soon.votes) {
            const ClassId answer = vote.taxon.label();
            of(vote.annotator).named.prefetch({&answer, read.named ? 1U : 0U});
            if (read.answers) {
                of(vote.annotator).answers.prefetch(soon.labels);
                of(vote.annotator).mistakes.prefetch(soon.labels, answer);
                crowd.row(answer).prefetch(soon.labels);
            }
        }
        classifier.row(read.classifier ? soon.facts.best : no_class).prefetch(soon.labels);
    }
};

}  // namespace crowdsage::detail::pooled
