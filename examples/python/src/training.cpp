// What the programs quiz and assign do, on arrays.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "assign/match.hpp"
#include "interpreter.hpp"
#include "module.hpp"
#include "quiz/draw.hpp"
#include "tables.hpp"

namespace binding {
namespace {

/// Builds the data and returns work(data, request, threads, notes), without the GIL.
auto run(const nb::dict& arrays, const nb::dict& settings, auto request, const auto& work, Codes& codes,
         nb::dict& columns) {
    const auto threads = nb::cast<std::size_t>(settings["threads"]);
    request.labelling.threshold = nb::cast<double>(settings["threshold"]);
    const nb::object progress = settings["progress"];
    Tables tables(arrays, threads);
    support::Notes notes;
    auto result = [&] {
        WithoutGil released;
        request.labelling.progress = released.progress(progress);
        const support::Dataset data = tables.build(codes);
        notes = data.notes;
        return work(data, request, threads, notes);
    }();
    columns["notes"] = notes;
    columns["new_names"] = codes.new_names();
    return result;
}

nb::dict draw_quizzes(const nb::dict& arrays, const nb::dict& settings) {
    const quiz::Request request{.quiz = {.size = nb::cast<std::size_t>(settings["size"]),
                                         .count = nb::cast<std::size_t>(settings["count"]),
                                         .min_success = nb::cast<double>(settings["min_success"])},
                                .item = nb::cast<std::string>(settings["item"]),
                                .unlisted = nb::cast<std::string>(settings["unlisted"]),
                                .seed = nb::cast<std::uint64_t>(settings["seed"])};
    Codes codes;
    nb::dict columns;
    const quiz::Quizzes quizzes = run(arrays, settings, request, quiz::draw_quizzes, codes, columns);
    std::vector<Code> choices;
    for (const auto& quiz : quizzes) {
        std::ranges::transform(quiz.choices, std::back_inserter(choices), std::cref(codes));
    }
    columns["item"] = to_array(quizzes, [&](const auto& quiz) { return codes(quiz.item); });
    columns["choices"] = to_array(std::move(choices));
    columns["expected_success"] = to_array(quizzes, [](const auto& quiz) { return quiz.expected_success; });
    return columns;
}

nb::dict match_items(const nb::dict& arrays, const nb::dict& settings) {
    const assign::Request request{.assignment = {.per_annotator = nb::cast<std::size_t>(settings["per_annotator"]),
                                                 .per_item = nb::cast<std::size_t>(settings["per_item"]),
                                                 .seed = nb::cast<std::uint64_t>(settings["seed"])},
                                  .method = nb::cast<std::optional<std::string>>(settings["method"]),
                                  .budget = nb::cast<std::optional<std::size_t>>(settings["budget"]),
                                  .min_success = nb::cast<std::optional<double>>(settings["min_success"])};
    Codes codes;
    nb::dict columns;
    const auto pairs = run(arrays, settings, request, assign::match, codes, columns).assignments;
    columns["item"] = to_array(pairs, [&](const auto& pair) { return codes(pair.item); });
    columns["annotator"] = to_array(pairs, [&](const auto& pair) { return codes(pair.annotator); });
    columns["success"] = to_array(pairs, [](const auto& pair) { return pair.success; });
    return columns;
}

}  // namespace

void bind_training(nb::module_& module) {
    module.def("draw_quizzes", draw_quizzes, "The inside of quizzes().");
    module.def("match_items", match_items, "The inside of assign().");
}

}  // namespace binding
