// What the program aggregate does, on arrays. Results hold codes, which Python turns back into the user's values.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/explanation.hpp>

#include "aggregate/columns.hpp"
#include "arrays.hpp"
#include "interpreter.hpp"
#include "module.hpp"
#include "tables.hpp"

namespace binding {
namespace {

using crowdsage::ItemId;

/// What Python gets for each type of value that aggregate/columns.hpp has.
struct PlainValue {
    const Codes& codes;

    Code operator()(ItemId item) const { return codes(item); }
    Code operator()(crowdsage::Taxon taxon) const { return codes(taxon); }
    std::int8_t operator()(crowdsage::LabelStatus status) const { return static_cast<std::int8_t>(status); }
    std::int64_t operator()(std::size_t count) const { return static_cast<std::int64_t>(count); }
    double operator()(aggregate::Weight weight) const { return weight.sum; }
    double operator()(aggregate::Amount amount) const { return amount.value.value_or(NAN); }
    template <class Real>
    Real operator()(std::optional<Real> number) const {
        return number.value_or(NAN);
    }
    std::vector<Code> operator()(const std::vector<crowdsage::ClassId>& labels) const {
        std::vector<Code> list;
        std::ranges::transform(labels, std::back_inserter(list), std::cref(codes));
        return list;
    }
    std::vector<std::tuple<Code, Code, double>> operator()(const std::vector<crowdsage::MixUp>& mix_ups) const {
        std::vector<std::tuple<Code, Code, double>> list;
        list.reserve(mix_ups.size());
        for (const auto& [true_class, answer, count] : mix_ups) {
            list.emplace_back(codes(true_class), codes(answer), count);
        }
        return list;
    }
};

auto released(const auto& work) {
    const WithoutGil others_run;
    return work();
}

/// The result of inference. A Fit never changes, so threads may share it.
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
        const bool with_taxa = arrays.contains("taxonomy");
        Tables tables(arrays, outcome_.parallel.threads());
        WithoutGil others_run;
        outcome_.options.progress = others_run.progress(progress);
        outcome_.data = tables.build(codes_);
        label_items(outcome_, with_taxa, measuring);
        outcome_.options.progress = {};
    }

    [[nodiscard]] nb::dict labels() const {
        return to_columns(outcome_.decisions.size(), [&](const auto& add) { label_columns(outcome_, add); });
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
        values["new_names"] = codes_.new_names();
        values["converged"] = outcome_.inference.converged;
        values["precision"] = outcome_.hidden.empty()
                                  ? nb::none()
                                  : nb::object(nb::make_tuple(test.precision, test.low, test.high, test.validated,
                                                              test.right, outcome_.options.threshold));
        values["measured"] = outcome_.measured;
        if (const auto& claim = outcome_.claim) {
            values["claim"] = nb::make_tuple(aggregate::describe_claim(*claim, outcome_.data.all_items),
                                             claim->precision, claim->items.size(), claim->audited, claim->wrong,
                                             claim->undecided, claim->more_labels, claim->more_items);
        }
        return values;
    }

    [[nodiscard]] nb::dict audit(std::size_t size, std::optional<double> precision, bool counts,
                                 std::uint64_t seed) const {
        const auto drawn = released([&] { return draw_round(outcome_, {size, precision, counts}, seed); });
        return to_columns(drawn.size(), [&](const auto& add) { aggregate::audit_columns(drawn, add); });
    }

    [[nodiscard]] nb::dict counts(nb::handle strata) const {
        const auto by_item = to_vector<std::uint32_t>(strata);
        support::Notes notes;
        const auto all = released([&] { return count_items(outcome_, by_item, notes); });
        nb::dict columns = to_columns(all.size(), [&](const auto& add) {
            add("stratum", [&](std::size_t row) { return std::size_t{all[row].stratum}; });
            aggregate::count_columns(all, add);
        });
        columns["notes"] = notes;
        return columns;
    }

    [[nodiscard]] nb::dict queue() const {
        const auto all = released([&] { return queue_items(outcome_); });
        return to_columns(all.size(), [&](const auto& add) { queue_columns(all, add); });
    }

    [[nodiscard]] std::string report() const {
        return released([&] { return report_page(outcome_); });
    }

    [[nodiscard]] nb::object sparse() const { return to_sparse(outcome_.inference.posterior); }

    /// Fills a matrix with a row for each of these items.
    void fill_dense(const nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig>& items,
                    const nb::ndarray<double, nb::ndim<2>, nb::c_contig>& cells) const {
        const auto& posterior = outcome_.inference.posterior;
        if (cells.shape(0) != items.size() || cells.shape(1) != posterior.classes()) {
            support::refuse("the matrix must have a row for each item and a column for each class");
        }
        const nb::gil_scoped_release unlocked;
        outcome_.parallel.for_ranges(items.size(), 256,
                                     [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                         for (std::size_t place = begin; place < end; ++place) {
                                             std::ranges::copy(posterior[static_cast<ItemId>(items(place))].to_dense(),
                                                               cells.data() + place * posterior.classes());
                                         }
                                     });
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
        const std::vector<crowdsage::AnnotatorReport> reports = released([&] {
            return report_annotators(outcome_.inference, outcome_.data.evidence,
                                     {.threads = outcome_.parallel.threads()});
        });
        return to_columns(reports.size(), [&](const auto& add) { annotator_columns(outcome_, reports, add); });
    }

    /// Rows of label, runner_up, source, annotator, vote and log_odds.
    [[nodiscard]] nb::list explanation(std::uint32_t item) const {
        const crowdsage::Explanation why = explain(outcome_.inference, outcome_.data.evidence, ItemId{item});
        nb::list rows;
        for (const auto& [source, log_odds, annotator, vote] : aggregate::effects_in(why)) {
            rows.append(nb::make_tuple(codes_(why.winner), codes_(why.runner_up), std::string(source),
                                       vote.empty() ? -1 : codes_(annotator), codes_(vote), log_odds));
        }
        return rows;
    }

private:
    /// An array, or a list of lists, for each column that describe(add) names.
    [[nodiscard]] nb::dict to_columns(std::size_t rows, const auto& describe) const {
        nb::dict columns;
        describe([&](const char* name, const auto& cell) {
            const PlainValue plain{codes_};
            std::vector<decltype(plain(cell(0)))> values(rows);
            for (std::size_t row = 0; row < rows; ++row) {
                values[row] = plain(cell(row));
            }
            if constexpr (std::is_arithmetic_v<typename decltype(values)::value_type>) {
                columns[name] = to_array(std::move(values));
            } else {
                columns[name] = values;
            }
        });
        return columns;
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
        .def("audit", &Fit::audit, nb::arg("size"), nb::arg("precision").none(), nb::arg("counts"), nb::arg("seed"))
        .def("counts", &Fit::counts)
        .def("queue", &Fit::queue)
        .def("report", &Fit::report)
        .def("sparse", &Fit::sparse)
        .def("fill_dense", &Fit::fill_dense)
        .def("confusion", &Fit::confusion)
        .def("annotators", &Fit::annotators)
        .def("explanation", &Fit::explanation);
}

}  // namespace binding
