#pragma once

// The items and counts of dense_pooled.hpp. Each count is a fresh sum over all items, with an array over all classes.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstdint>
#include <set>
#include <vector>

namespace testing::dense {

using Array = Eigen::ArrayXd;
using Table = Eigen::ArrayXXd;  // By true class and answer.

/// The library keeps beliefs in 16 bits, and the terms of its sparse counts in 32nds.
inline Array rounded(const Array& values, double steps) {
    return (values * steps).rint() / steps;
}

/// 1 for the classes at or under a taxon. It asks the taxonomy only for parents.
inline Array members(const crowdsage::Taxonomy& tree, crowdsage::Taxon taxon, Eigen::Index classes) {
    return Array::NullaryExpr(classes, [&](Eigen::Index j) {
        crowdsage::Taxon node = static_cast<crowdsage::ClassId>(j);
        while (node != taxon && tree.parent(node) != crowdsage::no_group) {
            node = tree.parent(node);
        }
        return node == taxon ? 1.0 : 0.0;
    });
}

struct Vote {
    std::size_t voter = 0;
    crowdsage::Taxon taxon{};
    Array named{};  ///< 1 for the classes for which it is right.
    double weight = 1;
    Array offered{};  ///< Empty if it had no choices.
    bool exposed = false;
    bool shown = false;
    crowdsage::Taxon denied{};
    Array suggested{};  ///< Empty if it had no prompt.
    double fresh = 0, right = 0, misled = 0, honest = 0;

    [[nodiscard]] Eigen::Index label() const { return static_cast<Eigen::Index>(index(taxon.label())); }
    [[nodiscard]] bool repeats() const { return suggested.size() > 0 && (suggested * named).sum() > 0; }
};

struct Item {
    Array scores, allowed, known;  ///< `known` is all 0 if the class is not known.
    Eigen::Index best = -1;
    bool calibrated = false;
    std::vector<Vote> votes;
    double telling = 0;  ///< How much it says of its voters.
    bool judged = false;
    Array belief, guess, tempered;

    Item(const crowdsage::Evidence<double>& evidence, const crowdsage::VoteTable& table, crowdsage::ItemId id)
        : calibrated(evidence.calibrated(id)) {
        const auto classes = static_cast<Eigen::Index>(evidence.classes());
        const auto under = [&](crowdsage::Taxon taxon) { return members(evidence.taxonomy(), taxon, classes); };
        scores = belief = guess = tempered = Array::Zero(classes);
        for (const auto& [label, probability] : evidence.priors()[id].listed()) {
            scores += probability * under(label);
            scores.maxCoeff(&best);
        }
        const crowdsage::Taxon given = evidence.known_taxon(id);
        known = under(given.label());
        allowed = given.is_group() ? under(given) : Array::Ones(classes);
        std::set<crowdsage::AnnotatorId> voters;
        for (std::size_t place = 0; place < table[id].size(); ++place) {
            const auto& [voter, label, weight] = table[id][place];
            const auto context = table.contexts(id).empty() ? crowdsage::VoteContext{} : table.contexts(id)[place];
            Vote vote{index(voter), label, under(label), weight, Array::Zero(context.choices.empty() ? 0 : classes)};
            for (const crowdsage::ClassId choice : context.choices) {
                vote.offered += under(choice);
            }
            vote.exposed = context.exposed;
            vote.shown = weight == 1 && context.shown != crowdsage::no_class;
            if (weight == 1 && (vote.shown || best >= 0)) {
                vote.suggested = under(vote.shown ? context.shown : static_cast<crowdsage::ClassId>(best));
            }
            votes.push_back(vote);
            voters.insert(voter);
        }
        judged = known.sum() > 0 || voters.size() > 1;
        for (const crowdsage::GroupVote& vote : table.group_votes(id)) {
            const Array group = vote.group == crowdsage::no_group ? Array::Ones(classes) : under(vote.group);
            votes.push_back({.voter = index(vote.annotator),
                             .taxon = vote.group,
                             .named = group - under(vote.denied),
                             .denied = vote.denied});
            voters.insert(vote.annotator);
        }
        const bool checked = voters.size() > 1 || best >= 0 || given.is_group();
        telling =
            known.sum() > 0 ? std::min(2 * static_cast<double>(votes.size()) - 1, 5.0) : static_cast<double>(checked);
    }
};

struct Record {
    double right = 0, all = 0;
    double group_right = 0, group_all = 0;
    std::array<double, 2> misled{}, echoed{};  ///< By whether the prompt was shown.
    Array named;
    Table answers;
};

/// What some items and all quiz answers add up to.
struct Counts {
    std::vector<Record> voters;
    Record crowd;  ///< Its `answers` follow the first guess.
    Array items, led;
    Table found, expected;  ///< By the classifier's best class and any class.

    Counts(const crowdsage::Evidence<double>& evidence, const std::vector<Item>& all, const Item* left_out,
           double quiz_weight) {
        const auto classes = static_cast<Eigen::Index>(evidence.classes());
        items = led = crowd.named = Array::Zero(classes);
        found = expected = crowd.answers = Table::Zero(classes, classes);
        voters.assign(evidence.annotators(), crowd);
        for (const Item& item : all) {
            if (&item != left_out) {
                add(item);
            }
        }
        for (std::size_t position = 0; position < evidence.quiz_answers(); ++position) {
            const auto quiz = evidence.quiz_answer(position);
            for (const crowdsage::ClassId answer : quiz.answer) {
                const double part = quiz.weight / static_cast<double>(quiz.answer.size());
                for (Record* record : {&voters[index(quiz.annotator)], &crowd}) {
                    record->all += quiz_weight * part;
                    record->right += answer == quiz.true_class ? quiz_weight * part : 0;
                    record->answers(static_cast<int>(quiz.true_class), static_cast<int>(answer)) +=
                        record == &crowd ? part : quiz_weight * part;
                }
            }
        }
    }

private:
    void add(const Item& item) {
        items += item.guess;
        if (item.judged && item.best >= 0 && !item.calibrated) {
            led[item.best] += 1;
            found.row(item.best) += item.belief.transpose();
            expected.row(item.best) += item.tempered.transpose();
        }
        Array named = Array::Zero(items.size());
        for (const Vote& vote : item.votes) {
            const double weight = vote.exposed ? 0 : vote.weight * item.telling;
            for (Record* record : {&voters[vote.voter], &crowd}) {
                (vote.taxon.is_class() ? record->all : record->group_all) += weight * vote.fresh;
                (vote.taxon.is_class() ? record->right : record->group_right) += weight * vote.fresh * vote.right;
                record->misled[vote.shown ? 1 : 0] += weight * vote.misled * (1 - vote.honest);
                record->echoed[vote.shown ? 1 : 0] += weight * vote.misled * ((vote.repeats() ? 1 : 0) - vote.honest);
                record->named += (vote.taxon.is_class() ? vote.weight : 0) * vote.named;
            }
            if (vote.taxon.is_class() && item.judged) {
                voters[vote.voter].answers.col(vote.label()) += rounded(weight * vote.fresh * item.belief, 32);
                named[vote.label()] += vote.weight * item.telling / (static_cast<double>(7 + item.votes.size()) / 8);
            }
        }
        for (Eigen::Index answer = 0; answer < named.size(); ++answer) {
            crowd.answers.col(answer) += rounded(named[answer] * item.guess, 32);
        }
    }
};

}  // namespace testing::dense
