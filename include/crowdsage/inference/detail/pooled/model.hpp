#pragma once

#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/candidate_rule.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/detail/pooled/counts/recount.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/model/scorer.hpp>
#include <cstddef>
#include <map>
#include <memory>
#include <vector>

// What a fit leaves behind. saved/ has the layout in which it is stored.
namespace crowdsage::detail::pooled {

/// Its sizes may be below the caller's.
struct Model : Knowledge {
    Sizes sizes;
    CandidateRule rule;
    Taxonomy taxonomy;
    Accounts accounts;

    // What the counts are the sums of. An update shares the fit's items, and keeps apart those that it changes.
    std::vector<QuizRecord> quizzes;
    std::shared_ptr<const Contributions> fitted = std::make_shared<Contributions>();
    std::map<ItemId, std::shared_ptr<const OwnedContribution>> updated;

    /// The votes of the fit, to explain its result. They are not saved.
    std::shared_ptr<const VoteTable> votes;

    /// How many shards it was fitted on. With several, it has one shard's items and quiz answers.
    std::size_t shards = 1;

    /// What the counts hold of an item. It is empty for one that they do not have.
    [[nodiscard]] Contribution contribution(ItemId item) const {
        if (const auto found = updated.find(item); found != updated.end()) {
            return found->second->view();
        }
        return fitted->counted(index(item));
    }

    /// Calls visit(id, contribution(id)) for each item, in order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        auto next = updated.begin();
        for (std::uint32_t id = 0; id < sizes.items; ++id) {
            const bool is_updated = next != updated.end() && next->first == ItemId{id};
            visit(ItemId{id}, is_updated ? (next++)->second->view() : fitted->counted(id));
        }
    }

    /// A quiz answer as it is counted: under the id that stands for all of a person's accounts.
    [[nodiscard]] QuizRecord merged(QuizRecord quiz) const noexcept {
        quiz.annotator = accounts.linked.leader(quiz.annotator);
        return quiz;
    }

    /// Makes some of the counts from `fitted` and `quizzes`. `places` are from fitted->by_annotator().
    void count(Parts parts, const Groups<VotePlace>& places, const Team& team) {
        std::vector<QuizRecord> answers(quizzes.size());
        std::ranges::transform(quizzes, answers.begin(), [this](const QuizRecord& quiz) { return merged(quiz); });
        recount(counts, parts, *fitted, places, answers, parameters.quiz_weight, taxonomy, sizes.classes, team);
    }

    /// Takes a patch into the counts, which must have been made.
    void put(const Patch& patch) {
        sizes = {sizes.classes, patch.items, patch.annotators};
        counts.annotators.resize(sizes.annotators);
        votes.reset();
        for (const auto& [id, item] : patch.changed) {
            counts.add(contribution(id), -1);
            counts.add(item.view(), 1);
            updated[id] = std::make_shared<OwnedContribution>(item);
        }
        for (const QuizRecord& quiz : patch.quizzes) {
            counts.add(merged(quizzes.emplace_back(quiz)), parameters.quiz_weight, 1);
        }
        for (const AnnotatorId annotator : patch.forgotten) {
            const auto theirs = std::ranges::stable_partition(
                quizzes, [&](const QuizRecord& quiz) { return quiz.annotator != annotator; });
            for (const QuizRecord& quiz : theirs) {
                counts.add(merged(quiz), parameters.quiz_weight, -1);
            }
            quizzes.erase(theirs.begin(), theirs.end());
        }
        counts.frequencies = Frequencies(counts.crowd, taxonomy);
    }
};

}  // namespace crowdsage::detail::pooled
