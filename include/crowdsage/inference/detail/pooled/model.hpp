#pragma once

#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/candidate_rule.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/detail/pooled/counts/recount.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/model/scorer.hpp>
#include <cstddef>
#include <memory>
#include <utility>

// What a fit leaves behind. saved/ has the layout in which it is stored.
namespace crowdsage::detail::pooled {

/// A fitted model. Its sizes may be below the caller's, whose evidence can grow.
struct Model : ScoringModel {
    Sizes sizes;
    CandidateRule rule;
    Taxonomy taxonomy;
    Accounts accounts;

    // What the counts are the sums of. An update shares the fit's items, and keeps apart those that it changes.
    SharedList<QuizRecord, 4096> quizzes;
    std::shared_ptr<const Contributions> fitted = std::make_shared<Contributions>();
    SharedList<std::shared_ptr<const OwnedContribution>, 256> updated;  ///< By item.

    /// The votes of the fit, to explain its result. They are not saved.
    std::shared_ptr<const VoteTable> votes;

    /// The number of shards in the fit. With several, the model has one shard's items and quiz answers.
    std::size_t shards = 1;

    /// What the counts hold of an item. It is empty for one that they do not have.
    [[nodiscard]] Contribution contribution(ItemId item) const {
        const auto& newer = updated[index(item)];
        return newer ? newer->view() : fitted->counted(index(item));
    }

    /// A quiz answer as it is counted: under the id that stands for all of a person's accounts.
    [[nodiscard]] QuizRecord merged(QuizRecord quiz) const noexcept {
        quiz.annotator = accounts.linked.leader(quiz.annotator);
        return quiz;
    }

    /// Makes some of the counts from `fitted` and `quizzes`. `places` are from fitted->by_annotator().
    void count(WhichCounts which, const Groups<VotePlace>& places, const Workers& workers) {
        if (which.crowd) {
            count_classes(*fitted, sizes.classes, counts.crowd, workers);
        }
        if (which.classifier) {
            count_classes(*fitted, sizes.classes, counts.classifier, workers);
        }
        counts.annotators.grow(places.groups());
        count_annotators(*fitted, places, which, counts.annotators, workers);
        for (std::size_t quiz = 0; quiz < quizzes.size(); ++quiz) {
            counts.add(merged(quizzes[quiz]), parameters.quiz_weight, 1, which);
        }
        if (workers.sharded()) {
            add_up_shards(counts, which, workers.shards);
        }
        counts.totals = {};
        for (std::size_t annotator = 0; annotator < counts.annotators.size(); ++annotator) {
            counts.totals += counts.annotators[annotator].totals;
        }
        counts.frequencies = Frequencies(counts.crowd, taxonomy);
    }

    /// Takes a patch into the counts, which must have been made.
    void put(const Patch& patch) {
        sizes = {sizes.classes, patch.items, patch.annotators};
        counts.annotators.grow(sizes.annotators);
        updated.grow(sizes.items);
        votes.reset();
        for (const auto& [id, item] : patch.changed) {
            counts.add(contribution(id), -1);
            counts.add(item.view(), 1);
            updated.edit(index(id)) = std::make_shared<OwnedContribution>(item);
        }
        for (const QuizRecord& quiz : patch.quizzes) {
            quizzes.push_back(quiz);
            counts.add(merged(quiz), parameters.quiz_weight, 1);
        }
        for (const AnnotatorId annotator : patch.forgotten) {
            const auto all = std::exchange(quizzes, {});
            for (std::size_t next = 0; next < all.size(); ++next) {
                if (all[next].annotator == annotator) {
                    counts.add(merged(all[next]), parameters.quiz_weight, -1);
                } else {
                    quizzes.push_back(all[next]);
                }
            }
        }
        counts.frequencies = Frequencies(counts.crowd, taxonomy);
    }
};

}  // namespace crowdsage::detail::pooled
