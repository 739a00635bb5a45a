#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled_state.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace crowdsage {

/// A fitted model as two plain lists, for the host to store. The first integer is the format's version, and every
/// later release reads what this one writes.
struct ModelData {
    std::vector<std::uint32_t> integers;
    std::vector<double> reals;

    friend bool operator==(const ModelData&, const ModelData&) = default;
};

namespace detail {

inline constexpr std::uint32_t model_version = 1;

/// Passes each stored number to the archive, in the order of format version 1.
template <class Archive, class Value>
void transfer(Archive& archive, Value& value) {
    using Type = std::remove_const_t<Value>;
    const auto each = [&](auto&... members) { (transfer(archive, members), ...); };
    if constexpr (std::is_floating_point_v<Type>) {
        archive.real(value);
    } else if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>) {
        archive.integer(value);
    } else if constexpr (requires { value.capacity(); }) {
        archive.length(value);
        std::ranges::for_each(value, each);
    } else if constexpr (requires { value.offsets; }) {
        each(value.offsets, value.values);
    } else if constexpr (std::is_same_v<Type, PooledParameters>) {
        each(value.annotator_strength, value.class_strength, value.skill_strength, value.crowd_error_strength,
             value.own_error_strength, value.proportion_strength, value.shift_strength, value.quiz_weight,
             value.temperature, value.classifier_floor, value.ease_odds, value.lure_odds, value.vote_correlation,
             value.classifier_correlation, value.shared_error);
    } else if constexpr (std::is_same_v<Type, Overall>) {
        each(value.trained_accuracy, value.untrained_accuracy, value.first_accuracy, value.first_floor, value.votes,
             value.errors, value.quiz_answers, value.informed_items, value.cold_answers, value.sureness_mean,
             value.sureness_scale);
    } else if constexpr (std::is_same_v<Type, CandidateRule>) {
        each(value.options.all_up_to, value.options.voted, value.options.classifier, value.options.confused,
             value.options.common, value.mistaken_for, value.common);
    } else if constexpr (std::is_same_v<Type, ClassCounts>) {
        each(value.votes, value.answers.right, value.answers.wrong, value.answers.expected, value.items.items,
             value.items.found, value.items.predicted);
    } else if constexpr (std::is_same_v<Type, ClassProbability<float>>) {
        each(value.label, value.probability);
    } else if constexpr (std::is_same_v<Type, Inattention>) {
        each(value.habit, value.copy);
    } else if constexpr (std::is_same_v<Type, QuizCell>) {
        each(value.label, value.true_class, value.weight);
    } else if constexpr (std::is_same_v<Type, ItemFacts>) {
        each(value.known, value.classifier_top);
    } else if constexpr (std::is_same_v<Type, Vote>) {
        each(value.annotator, value.label, value.weight);
    } else {
        each(value.parameters, value.overall, value.rule, value.classes, value.crowd_errors, value.inattention,
             value.quizzes, value.items, value.votes, value.beliefs);
    }
}

struct ModelWriter {
    ModelData data{{model_version}, {}};

    void real(double value) { data.reals.push_back(value); }
    template <class Integer>
    void integer(Integer value) {  // Only an option can be larger, and there the largest value means the same.
        data.integers.push_back(
            static_cast<std::uint32_t>(std::min<std::size_t>(static_cast<std::size_t>(value), max_count + 1)));
    }
    void length(const auto& list) { integer(list.size()); }
};

inline void check_model(bool intact, const char* fault) {
    if (!intact) {
        fail("the model data is damaged: ", fault);
    }
}

struct ModelReader {
    const ModelData& data;
    std::size_t integers = 1;
    std::size_t reals = 0;

    template <class Real>
    void real(Real& value) {
        check_model(reals < data.reals.size(), "its reals end too soon");
        check_model(std::abs(data.reals[reals]) <= std::numeric_limits<float>::max(), "a real is not finite");
        value = static_cast<Real>(data.reals[reals++]);
    }
    template <class Integer>
    void integer(Integer& value) {
        check_model(integers < data.integers.size(), "its integers end too soon");
        value = static_cast<Integer>(data.integers[integers++]);
    }
    void length(auto& list) {
        std::size_t size = 0;
        integer(size);
        check_model(size <= data.integers.size() - integers + data.reals.size() - reals,
                    "a list is longer than the data");
        list.resize(size);
    }
};

/// Makes sure that no lookup can leave a table and no formula can meet a negative count.
inline void check_state(const PooledState& state) {
    const std::size_t classes = state.classes.size();
    const auto check_groups = [](const auto& table, std::size_t groups, const auto& valid) {
        check_model(!table.offsets.empty() && table.groups() == groups && table.offsets.front() == 0 &&
                        std::ranges::is_sorted(table.offsets) && table.offsets.back() == table.values.size(),
                    "a table's offsets do not fit");
        check_model(std::ranges::all_of(table.values, valid), "an entry is out of range");
    };
    const auto is_class = [classes](ClassId label) { return index(label) < classes; };
    const auto is_count = [&](const auto& entry) { return is_class(entry.label) && entry.probability >= 0; };
    const auto is_share = [](double value) { return value > 0 && value < 1; };
    check_parameters(state.parameters);
    const Overall& overall = state.overall;
    check_model(is_share(overall.trained_accuracy) && is_share(overall.untrained_accuracy) &&
                    is_share(overall.first_accuracy) && is_share(overall.first_floor) &&
                    std::min({overall.votes, overall.errors, overall.quiz_answers, overall.informed_items}) >= 0,
                "the crowd's totals are out of range");
    check_model(state.rule.options.voted > 0 && state.rule.options.classifier > 0 &&
                    std::ranges::all_of(state.rule.common, is_class),
                "the rule for candidates is out of range");
    check_model(std::ranges::all_of(state.classes,
                                    [](const ClassCounts& c) {
                                        return std::min({c.votes, c.answers.right, c.answers.wrong, c.answers.expected,
                                                         c.items.items, c.items.found, c.items.predicted}) >= 0;
                                    }),
                "a class has a negative count");
    check_model(
        std::ranges::all_of(state.items,
                            [&](const ItemFacts& facts) { return facts.known == no_class || is_class(facts.known); }),
        "a known label is out of range");
    check_groups(state.rule.mistaken_for, classes <= state.rule.options.all_up_to ? 0 : classes, is_class);
    check_groups(state.crowd_errors, classes, is_count);
    check_groups(state.beliefs, state.items.size(), is_count);
    check_groups(state.quizzes, state.inattention.size(), [&](const QuizCell& cell) {
        return is_class(cell.label) && is_class(cell.true_class) && cell.weight > 0;
    });
    check_groups(state.votes, state.items.size(), [&](const Vote& vote) {
        return index(vote.annotator) < state.inattention.size() && is_class(vote.label) && vote.weight > 0 &&
               vote.weight <= 1;
    });
}

inline ModelData write_state(const PooledState& state) {
    ModelWriter writer;
    transfer(writer, state);
    return std::move(writer.data);
}

inline PooledState read_state(const ModelData& data) {
    check_model(!data.integers.empty(), "it is empty");
    check_range("the model data's version", data.integers.front(), 1, model_version);
    ModelReader reader{data};
    PooledState state;
    transfer(reader, state);
    check_model(reader.integers == data.integers.size() && reader.reals == data.reals.size(),
                "it goes on past its end");
    check_state(state);
    return state;
}

}  // namespace detail
}  // namespace crowdsage
