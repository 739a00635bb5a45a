#include "quiz/draw.hpp"

#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/vote_table.hpp>

#include "quiz/look_alikes.hpp"
#include "support/output/progress.hpp"

namespace quiz {
namespace {

using crowdsage::ItemId;
using support::counted;
using support::join;
using Table = crowdsage::DistributionTable<support::Scalar>;

/// What the crowd mixes up, from quiz answers and from votes on settled items.
crowdsage::ConfusionTensor<support::Scalar> crowd_confusion(const support::Dataset& data,
                                                            const support::Standing& standing) {
    crowdsage::ConfusionTensor<support::Scalar> confusion(data.evidence);
    const crowdsage::VoteTable votes(data.evidence);
    for (std::size_t item = 0; item < votes.items(); ++item) {
        if (support::is_settled(standing.decisions[item])) {
            for (const crowdsage::Vote& vote : votes[static_cast<ItemId>(item)]) {
                confusion.add_view({vote.annotator, standing.decisions[item].label, {&vote.label, 1}, {}, vote.weight});
            }
        }
    }
    return confusion;
}

/// As generate_quizzes(), but each draw gets its look-alikes before its difficulty is judged.
Quizzes draw(const Table& table, const std::vector<ItemId>& items,
             const crowdsage::ConfusionTensor<support::Scalar>& confusion, const crowdsage::Taxonomy& taxonomy,
             const Request& request) {
    crowdsage::QuizOptions options = request.quiz;
    crowdsage::Random random(request.seed);
    if (request.unlisted == "relatives" || (request.unlisted == "auto" && taxonomy.groups() > 0)) {
        options.taxonomy = &taxonomy;
    }
    if (options.taxonomy != nullptr || request.unlisted == "even" ||
        (request.unlisted == "auto" && table.classes() <= many_classes)) {
        return generate_quizzes(table, items, confusion, random, options);
    }
    LookAlikes look_alikes(table, options.size);
    const auto draw_some = [&](const std::vector<ItemId>& from, std::size_t count) {
        Quizzes some = generate_quizzes(table, from, confusion, random, {.size = options.size, .count = count});
        for (auto& quiz : some) {
            look_alikes.replace_unlisted(quiz.item, quiz.choices, random);
            quiz.expected_success = crowdsage::expected_success(quiz.choices, table[quiz.item], confusion);
        }
        return some;
    };
    Quizzes quizzes = draw_some(items, options.count);
    for (auto& quiz : quizzes) {
        if (quiz.expected_success < options.min_success) {
            Quizzes tried{quiz};
            while (tried.back().expected_success < options.min_success && tried.size() < options.attempts) {
                tried.push_back(draw_some({items[random() % items.size()]}, 1).front());
            }
            quiz = tried[pick_quiz(tried, options.min_success, random)];
        }
    }
    return quizzes;
}

}  // namespace

Quizzes draw_quizzes(const support::Dataset& data, const Request& request, std::size_t threads, support::Notes& notes) {
    const auto chosen = data.items.find(request.item);
    if (!request.item.empty() && !chosen) {
        support::refuse(support::option("item"), " is ", support::shown(request.item), ", which no input has");
    }
    if (data.items.size() > 0 && request.quiz.size > data.classes.size()) {
        support::refuse(support::option("size"), " is ", request.quiz.size,
                        "; a quiz cannot be larger than the number of classes, ", data.classes.size());
    }
    const support::Standing standing = find_standing(data, request.labelling, threads);
    const std::vector<ItemId> items = chosen ? std::vector{ItemId{*chosen}} : standing.open;
    const support::ProgressLine line("drawing quizzes");
    Quizzes quizzes =
        draw(standing.probabilities, items, crowd_confusion(data, standing), data.evidence.taxonomy(), request);
    notes.push_back(join(quizzes.size(), quizzes.size() == 1 ? " quiz" : " quizzes", " from ",
                         counted(items.size(), chosen ? "item" : "open item")));
    const auto hard = std::count_if(quizzes.begin(), quizzes.end(),
                                    [&](const auto& quiz) { return quiz.expected_success < request.quiz.min_success; });
    if (hard > 0) {
        notes.push_back(join("note: for ", hard, " of them no draw reached ",
                             support::option("min-success", support::join(request.quiz.min_success)),
                             ", so they are among the easiest found"));
    }
    return quizzes;
}

}  // namespace quiz
