#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Version 1 of ModelData. Hosts keep it for ever, so the structs here are frozen: never change a member, or its place
// in fields(). When Model changes, change only the two conversions at the end.

namespace crowdsage::detail::pooled::v1 {

/// A class or an annotator. 0xffffffff stands for no class.
using Id = std::uint32_t;

/// Lists of entries, one for each key: key k has those from offsets[k] up to offsets[k + 1].
template <class Entry>
struct Table {
    std::vector<std::uint32_t> offsets;
    std::vector<Entry> entries;
    static void fields(auto& self, auto& visit) { visit(self.offsets, self.entries); }
};

struct Totals {
    double trained_accuracy, untrained_accuracy, first_accuracy, first_floor, votes, errors, quiz_answers,
        informed_items, cold_answers, sureness_mean, sureness_scale;
    static void fields(auto& self, auto& visit) {
        visit(self.trained_accuracy, self.untrained_accuracy, self.first_accuracy, self.first_floor, self.votes,
              self.errors, self.quiz_answers, self.informed_items, self.cold_answers, self.sureness_mean,
              self.sureness_scale);
    }
};

struct Rule {
    std::uint32_t all_up_to, voted, classifier, confused, most_common;
    Table<Id> mistaken_for;
    std::vector<Id> common;
    static void fields(auto& self, auto& visit) {
        visit(self.all_up_to, self.voted, self.classifier, self.confused, self.most_common, self.mistaken_for,
              self.common);
    }
};

struct Class {
    double named, right, wrong, expected, items, found, claimed;
    static void fields(auto& self, auto& visit) {
        visit(self.named, self.right, self.wrong, self.expected, self.items, self.found, self.claimed);
    }
};

struct Weight {
    Id label;
    float weight;
    static void fields(auto& self, auto& visit) { visit(self.label, self.weight); }
};

struct Annotator {
    double habit, copy;
    static void fields(auto& self, auto& visit) { visit(self.habit, self.copy); }
};

struct Quiz {
    Id label, true_class;
    double weight;
    static void fields(auto& self, auto& visit) { visit(self.label, self.true_class, self.weight); }
};

struct Item {
    Id known, classifier_top;
    static void fields(auto& self, auto& visit) { visit(self.known, self.classifier_top); }
};

struct StoredVote {
    Id annotator, label;
    float weight;
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.label, self.weight); }
};

inline constexpr std::size_t parameter_count = 15;

/// The parameters that are stored, in their order. A new one belongs to a new version.
inline constexpr std::array<double PooledParameters::*, parameter_count> parameter_order = [] {
    using P = PooledParameters;
    return std::array{&P::annotator_strength, &P::class_strength,         &P::skill_strength, &P::crowd_error_strength,
                      &P::own_error_strength, &P::proportion_strength,    &P::shift_strength, &P::quiz_weight,
                      &P::temperature,        &P::classifier_floor,       &P::ease_odds,      &P::lure_odds,
                      &P::vote_correlation,   &P::classifier_correlation, &P::shared_error};
}();

struct Stored {
    std::array<double, parameter_count> parameters;
    Totals totals;
    Rule rule;
    std::vector<Class> classes;
    Table<Weight> mix_ups;  // By label.
    std::vector<Annotator> annotators;
    Table<Quiz> quizzes;  // By annotator.
    std::vector<Item> items;
    Table<StoredVote> votes;  // By item, as are the beliefs.
    Table<Weight> beliefs;
    static void fields(auto& self, auto& visit) {
        for (auto& parameter : self.parameters) {
            visit(parameter);
        }
        visit(self.totals, self.rule, self.classes, self.mix_ups, self.annotators, self.quizzes, self.items, self.votes,
              self.beliefs);
    }
};

// --- Conversions ---

template <class To, class From, class Convert>
void convert_list(const From& from, To& to, const Convert& convert) {
    to.resize(from.size());
    std::transform(from.begin(), from.end(), to.begin(), convert);
}

template <class To, class From, class Convert>
void convert_table(const Groups<From>& from, Table<To>& to, const Convert& convert) {
    to.offsets = from.offsets;
    convert_list(from.values, to.entries, convert);
}

template <class To, class From, class Convert>
void convert_table(const Table<From>& from, Groups<To>& to, const Convert& convert) {
    to.offsets = from.offsets;
    convert_list(from.entries, to.values, convert);
}

[[nodiscard]] inline Stored store(const Model& model) {
    const auto id = [](auto value) { return static_cast<Id>(value); };
    // An option can be larger than this, and then means the same.
    const auto option = [](std::size_t value) { return static_cast<std::uint32_t>(std::min(value, max_count + 1)); };
    Stored to{};
    std::ranges::transform(parameter_order, to.parameters.begin(), [&](auto value) { return model.parameters.*value; });
    const CrowdTotals& totals = model.crowd.totals;
    to.totals = {totals.trained_accuracy,
                 totals.untrained_accuracy,
                 totals.first_accuracy,
                 first_floor_of(model.check.scores),
                 totals.votes,
                 totals.errors,
                 totals.quiz_answers,
                 totals.informed_items,
                 model.cold_answers,
                 model.ease.mean,
                 model.ease.scale};
    const CandidateOptions& options = model.rule.options;
    to.rule = {option(options.all_up_to),
               option(options.voted),
               option(options.classifier),
               option(options.confused),
               option(options.common),
               {},
               {}};
    convert_table(model.rule.mistaken_for, to.rule.mistaken_for, id);
    convert_list(model.rule.common, to.rule.common, id);
    convert_list(model.crowd.classes, to.classes, [](const ClassStatistics& from) {
        return Class{from.named,     from.answers.given.right, from.answers.given.wrong, from.answers.expected,
                     from.items.all, from.items.found,         from.items.predicted};
    });
    convert_table(model.crowd.mix_ups, to.mix_ups, [&](const auto& from) {
        return Weight{id(from.label), from.weight};
    });
    convert_list(model.shortcuts, to.annotators, [](const auto& from) { return Annotator{from.habit, 0}; });
    convert_table(model.quizzes, to.quizzes, [&](const auto& from) {
        return Quiz{id(from.label), id(from.true_class), from.weight};
    });
    convert_list(model.facts, to.items, [&](const auto& from) {
        return Item{id(from.known), id(from.classifier_top)};
    });
    convert_table(model.votes, to.votes, [&](const auto& from) {
        return StoredVote{id(from.annotator), id(from.label), from.weight};
    });
    convert_table(model.shares, to.beliefs, [&](const auto& from) { return Weight{id(from.label), from.belief}; });
    return to;
}

/// Version 1 had the log likelihood ratio of copying the classifier on every vote. That becomes a rate of echoes.
[[nodiscard]] inline Shortcuts shortcuts_of(const Annotator& from) {
    constexpr double copy_prior_odds = 0.01;
    constexpr double settled_votes = 1000;  // So many that the crowd's rate has no say.
    Shortcuts to{.habit = from.habit, .copied = {}, .accepted = {}};
    const double odds = copy_prior_odds * std::exp(std::min(from.copy, largest_log_odds));
    to.copied = {settled_votes, settled_votes * odds / (1 + odds)};
    return to;
}

[[nodiscard]] inline Model restore(const Stored& from) {
    const auto label = [](Id value) { return ClassId{value}; };
    Model to;
    to.limited = false;
    // The values at which the later parameters have no effect.
    to.parameters.difficulty = to.parameters.repeat_odds = to.parameters.copy_odds = 0;
    to.parameters.class_detail = 1;
    for (std::size_t position = 0; position < from.parameters.size(); ++position) {
        to.parameters.*parameter_order[position] = from.parameters[position];
    }
    const Totals& totals = from.totals;
    to.crowd.totals = {.trained_accuracy = totals.trained_accuracy,
                       .untrained_accuracy = totals.untrained_accuracy,
                       .first_accuracy = totals.first_accuracy,
                       .votes = totals.votes,
                       .errors = totals.errors,
                       .quiz_answers = totals.quiz_answers,
                       .informed_items = totals.informed_items};
    to.check.scores = totals.first_floor > least_floor ? Scores::bare : Scores::real;
    to.cold_answers = totals.cold_answers;
    to.ease = {.mean = totals.sureness_mean, .scale = totals.sureness_scale};
    to.rule.options = {.all_up_to = from.rule.all_up_to,
                       .voted = from.rule.voted,
                       .classifier = from.rule.classifier,
                       .confused = from.rule.confused,
                       .common = from.rule.most_common};
    convert_table(from.rule.mistaken_for, to.rule.mistaken_for, label);
    convert_list(from.rule.common, to.rule.common, label);
    convert_list(from.classes, to.crowd.classes, [](const Class& each) {
        return ClassStatistics{.named = each.named,
                               .answers = {.given = {each.right, each.wrong}, .expected = each.expected},
                               .items = {.all = each.items, .found = each.found, .predicted = each.claimed}};
    });
    convert_table(from.mix_ups, to.crowd.mix_ups, [&](const Weight& each) {
        return ClassWeight<float>{label(each.label), each.weight};
    });
    convert_list(from.annotators, to.shortcuts, shortcuts_of);
    convert_table(from.quizzes, to.quizzes, [&](const Quiz& each) {
        return QuizCell{.label = label(each.label), .true_class = label(each.true_class), .weight = each.weight};
    });
    convert_list(from.items, to.facts, [&](const Item& each) {
        return ItemFacts{.known = label(each.known), .classifier_top = label(each.classifier_top)};
    });
    convert_table(from.votes, to.votes, [&](const StoredVote& each) {
        return Vote{AnnotatorId{each.annotator}, label(each.label), each.weight};
    });
    convert_table(from.beliefs, to.shares, [&](const Weight& each) {
        return Share<float>{.label = label(each.label), .belief = each.weight, .guess = 0, .tempered = 0};
    });
    return to;
}

}  // namespace crowdsage::detail::pooled::v1
