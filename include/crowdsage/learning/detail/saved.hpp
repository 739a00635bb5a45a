#pragma once

#include <algorithm>
#include <crowdsage/inference/model_data.hpp>
#include <crowdsage/learning/detail/model.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

// A saved classifier. Users keep these for ever: to change the layout, raise the version and go on reading this one.
//
// Integers: the version; the numbers of features, classes, classes with a teacher and examples; those classes; their
// numbers of teachers; the examples' labels. Reals: as for_reals() visits them.
namespace crowdsage::detail::learning {

inline constexpr std::uint32_t saved_version = 1;

/// Calls visit(number) for each real number of a model.
void for_reals(auto& model, const auto& visit) {
    const auto each = [&](auto&& matrix) { std::for_each_n(matrix.data(), matrix.size(), visit); };
    auto& settings = model.settings;
    for (auto* setting : {&settings.ridge, &settings.likeness, &settings.sharpness, &settings.floor, &settings.unseen,
                          &settings.assumed_items}) {
        visit(*setting);
    }
    visit(model.whitening.noise);
    each(model.scaling.centre);
    each(model.scaling.factor);
    for (Eigen::Index column = 0, size = model.whitening.lower.cols(); column < size; ++column) {
        each(model.whitening.lower.col(column).tail(size - column));
    }
    each(model.sums.weights);
    each(model.sums.items);
    each(model.sums.vectors);
    each(model.examples);
}

[[nodiscard]] inline ModelData save(const Model& model) {
    ModelData data{{saved_version}, {}};
    const auto put = [&](auto number) { data.integers.push_back(static_cast<std::uint32_t>(number)); };
    put(model.scaling.centre.size());
    put(model.classes);
    put(model.sums.slots());
    put(model.examples.cols());
    std::ranges::for_each(model.sums.labels, put);
    std::ranges::for_each(model.sums.teachers, put);
    std::ranges::for_each(model.example_labels, put);
    for_reals(model, [&](double number) { data.reals.push_back(number); });
    return data;
}

[[nodiscard]] inline Model restore(const ModelData& data) {
    std::span<const std::uint32_t> left = data.integers;
    const auto take = [&](const char* name, std::uint64_t low, std::uint64_t high) {
        check_at_least("the number of integers left in the saved classifier", left.size(), 1);
        check_range<std::uint64_t>(name, left.front(), low, high);
        return std::exchange(left, left.subspan(1)).front();
    };
    take("the saved classifier's version", saved_version, saved_version);
    const std::uint64_t size = take("its number of features", 1, max_feature_size);
    Model model{take("its number of classes", 2, max_count), {}, {}, {}, {}};
    const std::uint64_t slots = take("its number of taught classes", 2, model.classes);
    const std::uint64_t examples = take("its number of examples", 0, max_count);
    const std::uint64_t reals = 7 + size * (size + 5) / 2 + slots * (size + 2) + examples * size;
    check_range<std::uint64_t>("its number of reals", data.reals.size(), reals, reals);
    check_range<std::uint64_t>("its number of further integers", left.size(), 2 * slots + examples,
                               2 * slots + examples);
    ClassSums& sums = model.sums;
    while (sums.labels.size() < slots) {
        const std::size_t least = sums.labels.empty() ? 0 : index(sums.labels.back()) + 1;
        sums.labels.push_back(ClassId{take("a taught class", least, model.classes - 1)});
    }
    while (sums.teachers.size() < slots) {
        sums.teachers.push_back(take("a number of teachers", 1, max_count));
    }
    for (const std::uint32_t label : left) {
        model.example_labels.push_back(ClassId{label});
    }
    const auto rows = static_cast<Eigen::Index>(size);
    model.scaling = {Eigen::ArrayXd(rows), Eigen::ArrayXd(rows)};
    model.whitening.lower.setZero(rows, rows);
    sums.weights.resize(sums.slots());
    sums.items.resize(sums.slots());
    sums.vectors.resize(rows, sums.slots());
    model.examples.resize(rows, std::ssize(left));
    const double* next = data.reals.data();
    for_reals(model, [&]<class Real>(Real& number) {
        check_range("a saved number", *next, std::numeric_limits<Real>::lowest(), std::numeric_limits<Real>::max());
        number = static_cast<Real>(*next++);
    });
    check_settings(model.settings);
    check_positive(
        "the least of its weights and scales",
        std::min({sums.weights.minCoeff(), model.whitening.lower.diagonal().minCoeff(), model.whitening.noise}));
    check_at_least("the least of its numbers of items", sums.items.minCoeff(), 0);
    return model;
}

}  // namespace crowdsage::detail::learning
