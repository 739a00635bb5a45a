// What the program aggregate does, on arrays. Results hold codes, which Python turns back into the user's values.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/explanation.hpp>

#include "aggregate/outcome.hpp"
#include "arrays.hpp"
#include "interpreter.hpp"
#include "module.hpp"
#include "tables.hpp"

namespace binding {
namespace {

using crowdsage::ItemId;
using support::Decision;

/// It never changes once made, so any threads may share it.
class Fit {
public:
    Fit(const nb::dict& arrays, const nb::dict& settings, nb::handle progress)
        : outcome_{.options = {.method = nb::cast<std::string>(settings["method"]),
                               .threshold = nb::cast<double>(settings["threshold"]),
                               .fix = nb::cast<std::vector<std::string>>(settings["fix"]),
                               .max_iterations = nb::cast<std::optional<std::size_t>>(settings["max_iterations"])},
                   .parallel = crowdsage::Parallel(nb::cast<std::size_t>(settings["threads"])),
                   .data = {}} {
        check(outcome_.options);
        const aggregate::Measuring measuring{nb::cast<std::size_t>(settings["folds"]),
                                             nb::cast<std::optional<double>>(settings["precision"])};
        const bool with_known = arrays.contains("known");
        const bool with_taxa = arrays.contains("taxonomy");
        Tables tables(arrays, outcome_.parallel.threads());
        WithoutGil released;
        outcome_.options.progress = released.progress(progress);
        outcome_.data = tables.build(codes_);
        label_items(outcome_, with_taxa, with_known ? std::optional(measuring) : std::nullopt);
        outcome_.options.progress = {};
    }

    [[nodiscard]] nb::dict labels() const {
        const std::vector<Decision>& decisions = outcome_.decisions;
        const auto counts = to_counts();
        nb::dict columns;
        columns["item"] = to_array(codes_.items);
        columns["label"] = to_array(decisions, [&](const Decision& decision) { return codes_(decision.label); });
        columns["probability"] = to_array(decisions, &Decision::probability);
        columns["status"] =
            to_array(decisions, [](const Decision& decision) { return static_cast<std::int8_t>(decision.status); });
        columns["votes_for"] = to_array(counts, &aggregate::VoteCount::for_label);
        columns["votes_total"] =
            to_array(counts, [](const auto& count) { return static_cast<std::int64_t>(count.voters); });
        columns["runner_up"] =
            to_array(decisions, [&](const Decision& decision) { return codes_(decision.runner_up.label); });
        columns["runner_up_probability"] =
            to_array(decisions, [](const Decision& decision) { return decision.runner_up.probability; });
        if (outcome_.taxa) {
            columns["taxon"] = to_array(*outcome_.taxa, [&](const auto& named) { return codes_(named.taxon); });
            columns["taxon_probability"] = to_array(
                *outcome_.taxa, [](const auto& named) { return named.taxon.empty() ? NAN : named.probability; });
        }
        return columns;
    }

    [[nodiscard]] nb::dict summary() const {
        const auto test =
            crowdsage::estimate_precision(outcome_.hidden, static_cast<support::Scalar>(outcome_.options.threshold));
        const auto& proportions = outcome_.inference.class_proportions;
        support::Notes notes = outcome_.data.notes;
        notes.insert(notes.end(), outcome_.precision.begin(), outcome_.precision.end());
        notes.insert(notes.end(), outcome_.findings.begin(), outcome_.findings.end());
        nb::dict values;
        values["classes"] = to_array(
            std::vector(codes_.labels.begin(), codes_.labels.begin() + static_cast<std::ptrdiff_t>(codes_.classes)));
        values["annotators"] = to_array(codes_.annotators);
        values["proportions"] = to_array(std::vector(proportions.begin(), proportions.end()));
        values["notes"] = notes;
        values["converged"] = outcome_.inference.converged;
        values["precision"] = outcome_.hidden.empty()
                                  ? nb::none()
                                  : nb::object(nb::make_tuple(test.precision, test.low, test.high, test.validated,
                                                              test.right, outcome_.options.threshold));
        return values;
    }

    [[nodiscard]] nb::object sparse() const { return to_sparse(outcome_.inference.posterior); }

    /// Items x classes, flat.
    [[nodiscard]] nb::object dense() const {
        const auto& posterior = outcome_.inference.posterior;
        std::vector<double> cells;
        cells.reserve(posterior.items() * posterior.classes());
        for (std::size_t item = 0; item < posterior.items(); ++item) {
            const auto row = posterior[static_cast<ItemId>(item)].to_dense();
            cells.insert(cells.end(), row.begin(), row.end());
        }
        return to_array(std::move(cells));
    }

    /// Annotators x answers x true classes, flat.
    [[nodiscard]] nb::object confusion() const {
        std::vector<double> cells;
        cells.reserve(codes_.annotators.size() * codes_.classes * codes_.classes);
        for (std::size_t id = 0; id < codes_.annotators.size(); ++id) {
            const auto matrix = outcome_.inference.confusion.to_dense(static_cast<crowdsage::AnnotatorId>(id));
            cells.insert(cells.end(), matrix.data(), matrix.data() + matrix.size());
        }
        return to_array(std::move(cells));
    }

    [[nodiscard]] nb::dict annotators() const {
        using Report = crowdsage::AnnotatorReport;
        const std::vector<Report> reports = [&] {
            const WithoutGil released;
            return report_annotators(outcome_.inference, outcome_.data.evidence,
                                     {.threads = outcome_.parallel.threads()});
        }();
        nb::dict columns;
        const auto add = [&]<class Value>(const char* name, Value Report::*member) {
            columns[name] = to_array(reports, [&](const Report& report) {
                if constexpr (std::is_integral_v<Value>) {
                    return static_cast<std::int64_t>(report.*member);
                } else {
                    return std::optional<double>(report.*member).value_or(NAN);
                }
            });
        };
        add("votes", &Report::votes);
        add("checked_votes", &Report::checked_votes);
        add("accuracy", &Report::accuracy);
        add("accuracy_low", &Report::accuracy_low);
        add("accuracy_high", &Report::accuracy_high);
        add("quiz_answers", &Report::quiz_answers);
        add("quiz_right", &Report::quiz_right);
        add("inattention", &Report::inattention);
        std::vector<std::vector<Code>> mastered(reports.size());
        std::vector<std::vector<std::tuple<Code, Code, double>>> confusions(reports.size());
        for (std::size_t id = 0; id < reports.size(); ++id) {
            std::ranges::transform(reports[id].mastered, std::back_inserter(mastered[id]), std::cref(codes_));
            for (const auto& [true_class, answer, count] : reports[id].confusions) {
                confusions[id].emplace_back(codes_(true_class), codes_(answer), count);
            }
        }
        columns["classes_mastered"] = to_array(mastered, [](const auto& labels) { return std::ssize(labels); });
        columns["mastered"] = mastered;
        columns["confusions"] = confusions;
        if (outcome_.inference.findings.accepted_share) {
            add("echo_share", &Report::echo_share);
        }
        if (outcome_.taxa) {
            add("group_votes", &Report::group_votes);
            add("group_accuracy", &Report::group_accuracy);
        }
        return columns;
    }

    /// Rows of label, runner_up, source, annotator, vote and log_odds.
    [[nodiscard]] nb::list explanation(std::uint32_t item) const {
        const crowdsage::Explanation why = explain(outcome_.inference, outcome_.data.evidence, ItemId{item});
        nb::list rows;
        const auto add = [&](const char* source, double log_odds, Code annotator = -1, Code vote = -1) {
            rows.append(nb::make_tuple(codes_(why.winner), codes_(why.runner_up), source, annotator, vote, log_odds));
        };
        add(why.classified ? "classifier" : "proportions", why.prior);
        for (const auto& [vote, log_odds] : why.votes) {
            add("vote", log_odds, codes_(vote.annotator), codes_(vote.label));
        }
        for (const auto& [vote, log_odds] : why.group_votes) {
            add("vote", log_odds, codes_(vote.annotator), codes_(vote.group));
        }
        add("adjustment", why.adjustment);
        add("total", why.log_odds);
        return rows;
    }

private:
    [[nodiscard]] std::vector<aggregate::VoteCount> to_counts() const {
        std::vector<aggregate::VoteCount> counts(outcome_.decisions.size());
        for (std::size_t item = 0; item < counts.size(); ++item) {
            counts[item] = count_votes(outcome_, static_cast<ItemId>(item));
        }
        return counts;
    }

    aggregate::Outcome outcome_;
    Codes codes_;
};

}  // namespace

void bind_fit(nb::module_& module) {
    nb::class_<Fit>(module, "Fit", "The inside of Aggregator.")
        .def(nb::init<const nb::dict&, const nb::dict&, nb::handle>(), nb::arg("arrays"), nb::arg("settings"),
             nb::arg("progress").none())
        .def("labels", &Fit::labels)
        .def("summary", &Fit::summary)
        .def("sparse", &Fit::sparse)
        .def("dense", &Fit::dense)
        .def("confusion", &Fit::confusion)
        .def("annotators", &Fit::annotators)
        .def("explanation", &Fit::explanation);
}

}  // namespace binding
