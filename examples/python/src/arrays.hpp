#pragma once

// NumPy arrays and SciPy matrices, both ways. What comes in is copied, and what goes out owns its memory.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <crowdsage/core/distribution_table.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "support/text/messages.hpp"

namespace binding {

namespace nb = nanobind;

template <class Value>
using Array = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Value>
[[nodiscard]] std::vector<Value> to_vector(nb::handle values) {
    const auto array = nb::cast<Array<Value>>(values);
    return {array.data(), array.data() + array.size()};
}

template <class Value>
[[nodiscard]] nb::object to_array(std::vector<Value> values) {
    auto owned = std::make_unique<std::vector<Value>>(std::move(values));
    owned->reserve(1);  // NumPy wants an address even for no values.
    const nb::capsule owner(owned.get(),
                            [](void* vector) noexcept { delete static_cast<std::vector<Value>*>(vector); });
    std::vector<Value>& kept = *owned.release();
    return nb::cast(nb::ndarray<nb::numpy, Value, nb::ndim<1>>(kept.data(), {kept.size()}, owner));
}

/// read(entry) for each entry.
[[nodiscard]] nb::object to_array(const auto& entries, const auto& read) {
    std::vector<std::remove_cvref_t<decltype(std::invoke(read, entries[0]))>> values(entries.size());
    std::ranges::transform(entries, values.begin(), [&](const auto& entry) { return std::invoke(read, entry); });
    return to_array(std::move(values));
}

/// The listed probabilities as a csr_array.
template <class Scalar>
[[nodiscard]] nb::object to_sparse(const crowdsage::DistributionTable<Scalar>& table) {
    std::vector<Scalar> probabilities;
    std::vector<std::int64_t> labels;
    std::vector<std::int64_t> starts{0};
    for (std::size_t item = 0; item < table.items(); ++item) {
        for (const auto& [label, probability] : table[static_cast<crowdsage::ItemId>(item)].listed()) {
            probabilities.push_back(probability);
            labels.push_back(static_cast<std::int64_t>(label));
        }
        starts.push_back(std::ssize(labels));
    }
    const nb::tuple parts =
        nb::make_tuple(to_array(std::move(probabilities)), to_array(std::move(labels)), to_array(std::move(starts)));
    return nb::module_::import_("scipy.sparse")
        .attr("csr_array")(parts, nb::make_tuple(table.items(), table.classes()));
}

/// From a dense or sparse matrix with a row for each item and a column for each class.
[[nodiscard]] inline crowdsage::DistributionTable<double> to_table(nb::handle matrix) {
    const nb::module_ numpy = nb::module_::import_("numpy");
    const nb::module_ scipy = nb::module_::import_("scipy.sparse");
    if (const nb::object named = nb::getattr(matrix, "columns", nb::none());
        !named.is_none() && !nb::cast<bool>(numpy.attr("array_equal")(named, numpy.attr("arange")(nb::len(named))))) {
        support::refuse("the columns of priors must be the classes 0, 1 and so on, in order");
    }
    const bool is_sparse = nb::cast<bool>(scipy.attr("issparse")(matrix));
    const nb::object cells = scipy.attr("coo_array")(is_sparse ? nb::borrow(matrix) : numpy.attr("asarray")(matrix));
    if (nb::cast<int>(cells.attr("ndim")) != 2) {
        support::refuse("priors must have a row for each item and a column for each class");
    }
    const auto rows = to_vector<std::int64_t>(cells.attr("row"));
    const auto columns = to_vector<std::int64_t>(cells.attr("col"));
    const auto values = to_vector<double>(cells.attr("data"));
    const auto items = nb::cast<Eigen::Index>(cells.attr("shape")[0]);
    const auto classes = nb::cast<Eigen::Index>(cells.attr("shape")[1]);
    std::vector<Eigen::Triplet<double, std::int64_t>> triplets;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (rows.at(i) < 0 || rows[i] >= items || columns.at(i) < 0 || columns[i] >= classes) {
            support::refuse("priors has a cell outside its shape, in row ", rows[i]);
        }
        triplets.emplace_back(rows[i], columns[i], values[i]);
    }
    if (std::max(items, classes) > static_cast<Eigen::Index>(crowdsage::max_count)) {
        support::refuse("priors has more than the limit of ", crowdsage::max_count, " rows or columns");
    }
    Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t> sparse(items, classes);
    sparse.setFromTriplets(triplets.begin(), triplets.end());
    return crowdsage::DistributionTable<double>(sparse);
}

}  // namespace binding
