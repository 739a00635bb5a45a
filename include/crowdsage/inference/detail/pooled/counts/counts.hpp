#pragma once

#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/inference/detail/pooled/counts/annotator_counts.hpp>
#include <crowdsage/inference/detail/pooled/counts/crowd_counts.hpp>
#include <crowdsage/inference/detail/pooled/counts/frequencies.hpp>
#include <vector>

// All the counts of a model. They are sums of the items' contributions and of the quiz answers, and nothing else.
namespace crowdsage::detail::pooled {

struct Counts {
    CrowdCounts crowd;
    ClassifierCounts classifier;
    SharedList<AnnotatorCounts> annotators;
    Totals totals;            ///< Of all annotators.
    Frequencies frequencies;  ///< Follows from `crowd`, and must be made again when that changes.

    /// Someone whom the model has not met has no counts.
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

    /// The same for a quiz answer, which is worth so many votes to its annotator.
    void add(const QuizRecord& quiz, double worth, double sign, Parts parts = {}) {
        if (parts.crowd) {
            crowd.add(quiz, sign);
        }
        annotators.edit(index(quiz.annotator)).add(quiz, worth, sign, parts);
        totals.add(quiz, worth, sign);
    }

    /// Asks for the memory that scoring an item will read. Its tables are found through the annotators, so those are
    /// asked for earlier.
    void prefetch(const Contribution& soon, std::span<const VoteRecord> later, Parts read) const noexcept {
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
