#pragma once

// The probabilities of many items, in one flat array.

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <concepts>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

/// Where a row's entries are.
struct RowRange {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
};

/// Rows of any length in one flat array, each of which can be replaced. Row is a RowRange or an Extent.
template <class Entry, class Row = RowRange>
struct RowStore {
    std::vector<Row> rows;
    Buffer<Entry> entries;
    std::size_t unused = 0;  // Entries that no row has any longer.

    [[nodiscard]] std::size_t used() const noexcept { return entries.size() - unused; }

    /// Empty past the last row.
    [[nodiscard]] std::span<const Entry> operator[](std::size_t key) const noexcept {
        return key < rows.size() ? std::span(entries.data() + rows[key].begin, rows[key].size)
                                 : std::span<const Entry>();
    }

    /// The new entries must not lie in this store.
    void replace(std::size_t key, std::span<const Entry> given) {
        Row& row = rows[key];
        if (given.size() > row.size) {
            if (unused > used() + rows.size()) {
                compact();
            }
            check_count("listed probabilities", entries.size() + given.size());
            const auto begin = static_cast<std::uint32_t>(entries.size());
            entries.insert(entries.end(), given.begin(), given.end());
            unused += row.size;
            row.begin = begin;
        } else {
            std::copy(given.begin(), given.end(), entries.begin() + row.begin);
            unused += row.size - given.size();
        }
        row.size = static_cast<std::uint32_t>(given.size());
    }

private:
    void compact() {
        Buffer<Entry> packed;
        packed.reserve(used());
        for (Row& row : rows) {
            const auto first = entries.begin() + row.begin;
            row.begin = static_cast<std::uint32_t>(packed.size());
            packed.insert(packed.end(), first, first + row.size);
        }
        entries.swap(packed);
        unused = 0;
    }
};

/// A RowRange of listed probabilities, with the row's remaining mass.
template <class Scalar>
struct Extent {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
    Scalar rest = 1;
};

}  // namespace detail

/// One distribution per item: a classifier's output, or the posteriors that inference returns.
/// An item whose row was never set lists no classes and reads as uniform.
template <std::floating_point Scalar>
class DistributionTable {
    using Extent = detail::Extent<Scalar>;

public:
    /// A listed class with its probability.
    using Entry = ClassProbability<Scalar>;

    /// A table of no items and no classes.
    DistributionTable() = default;
    /// A table of these sizes in which no row is set.
    DistributionTable(std::size_t items, std::size_t classes) { grow(items, classes); }

    /// From an items x classes matrix or expression, dense or sparse. Zeros are left unlisted.
    template <class Derived>
    explicit DistributionTable(const Eigen::EigenBase<Derived>& matrix)
        : DistributionTable(static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.cols())) {
        if constexpr (std::derived_from<Derived, Eigen::SparseMatrixBase<Derived>>) {
            using Rows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, std::int64_t>;
            const Rows rows = matrix.derived().template cast<Scalar>();
            fill([&](Eigen::Index row, const auto& take) {
                for (typename Rows::InnerIterator cell(rows, row); cell; ++cell) {
                    take(cell.col(), cell.value());
                }
            });
        } else {
            const auto& dense = matrix.derived().eval();
            fill([&](Eigen::Index row, const auto& take) {
                for (Eigen::Index column = 0; column < dense.cols(); ++column) {
                    take(column, static_cast<Scalar>(dense(row, column)));
                }
            });
        }
    }

    /// @cond internal
    DistributionTable(detail::Unchecked /*tag*/, std::size_t classes, std::vector<Extent> rows,
                      detail::Buffer<Entry> entries, detail::RowStore<GroupRest<Scalar>> group_rests = {})
        : listed_{std::move(rows), std::move(entries)}, group_rests_(std::move(group_rests)), classes_(classes) {}
    /// @endcond

    /// The number of rows, set or not.
    [[nodiscard]] std::size_t items() const noexcept { return listed_.rows.size(); }
    /// The number of classes, which all rows share.
    [[nodiscard]] std::size_t classes() const noexcept { return classes_; }
    /// The number of listed probabilities over all items.
    [[nodiscard]] std::size_t listed() const noexcept { return listed_.used(); }

    /// One item's row. The view is valid until the table changes.
    [[nodiscard]] DistributionView<Scalar> operator[](ItemId item) const {
        detail::check_id("item", item, items());
        return {detail::Unchecked{}, classes_, listed_[index(item)], listed_.rows[index(item)].rest,
                group_rests_[index(item)]};
    }

    /// Whether no row owes anything to its own item's votes, as with learn_classifier()'s scores. If so, inference does
    /// not look for signs that the classifier has learned the votes. The flag starts false, and `==` ignores it.
    [[nodiscard]] bool held_out() const noexcept { return held_out_; }
    /// Sets held_out().
    void set_held_out(bool held_out) noexcept { held_out_ = held_out; }

    /// Raises the sizes. New classes share each row's remaining mass.
    void grow(std::size_t items, std::size_t classes) {
        detail::check_growth({.classes = classes_, .items = this->items()}, {.classes = classes, .items = items});
        listed_.rows.resize(items);
        classes_ = classes;
    }

    /// Makes room for this many listed probabilities in all.
    void reserve(std::size_t listed) {
        detail::check_count("listed probabilities", listed);
        listed_.entries.reserve(listed);
    }

    /// Sets or replaces a row, under the rules of Distribution's constructor.
    void set(ItemId item, std::span<const Entry> listed) {
        detail::check_id("item", item, items());
        pending_.assign(listed.begin(), listed.end());
        Scalar rest = 1;
        try {
            rest = detail::check_and_sort(std::span(pending_), classes_);
        } catch (const InvalidArgument& error) {
            detail::fail("item ", item, ": ", error.what());
        }
        store(item, rest, {});
    }

    /// Sets or replaces a row with an exact copy of a distribution over no more classes than the table has.
    void set(ItemId item, const DistributionView<Scalar>& distribution) {
        detail::check_id("item", item, items());
        detail::check_range("the distribution's number of classes", distribution.classes(), 1, classes_);
        pending_.assign(distribution.listed().begin(), distribution.listed().end());
        store(item, distribution.rest(), {distribution.group_rests().begin(), distribution.group_rests().end()});
    }

    /// The listed probabilities as items x classes. What a row lacks of 1 is its remaining mass.
    [[nodiscard]] Eigen::SparseMatrix<Scalar, Eigen::RowMajor> to_sparse() const {
        detail::check_range("the size of the sparse matrix", std::max({listed(), items(), classes_}), 0,
                            std::numeric_limits<int>::max());
        Eigen::SparseMatrix<Scalar, Eigen::RowMajor> matrix(static_cast<Eigen::Index>(items()),
                                                            static_cast<Eigen::Index>(classes_));
        matrix.reserve(static_cast<Eigen::Index>(listed()));
        for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
            matrix.startVec(row);
            for (const Entry& entry : (*this)[static_cast<ItemId>(row)].listed()) {
                matrix.insertBack(row, static_cast<Eigen::Index>(entry.label)) = entry.probability;
            }
        }
        matrix.finalize();
        return matrix;
    }

    /// All probabilities as items x classes, for problems small enough to hold that.
    [[nodiscard]] Eigen::MatrixX<Scalar> to_dense() const {
        Eigen::MatrixX<Scalar> matrix(items(), classes_);
        for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
            matrix.row(row) = (*this)[static_cast<ItemId>(row)].to_dense().transpose();
        }
        return matrix;
    }

    /// Equal when the sizes and all rows are exactly the same.
    friend bool operator==(const DistributionTable& a, const DistributionTable& b) {
        bool same = a.items() == b.items() && a.classes_ == b.classes_;
        for (std::size_t item = 0; same && item < a.items(); ++item) {
            same = a[static_cast<ItemId>(item)] == b[static_cast<ItemId>(item)];
        }
        return same;
    }

private:
    template <class ReadRow>
    void fill(const ReadRow& read_row) {
        std::vector<Entry> listed;
        for (std::size_t item = 0; item < items(); ++item) {
            listed.clear();
            read_row(static_cast<Eigen::Index>(item), [&](Eigen::Index column, Scalar probability) {
                if (probability != 0) {
                    listed.push_back({static_cast<ClassId>(column), probability});
                }
            });
            set(static_cast<ItemId>(item), listed);
        }
    }

    void store(ItemId item, Scalar rest, const std::vector<GroupRest<Scalar>>& group_rests) {
        listed_.replace(index(item), pending_);
        listed_.rows[index(item)].rest = rest;
        if (!group_rests.empty() || !group_rests_[index(item)].empty()) {
            group_rests_.rows.resize(items());
            group_rests_.replace(index(item), group_rests);
        }
    }

    detail::RowStore<Entry, Extent> listed_;
    detail::RowStore<GroupRest<Scalar>> group_rests_;  // Without rows until one has an entry.
    std::vector<Entry> pending_;                       // A row is checked here before it touches the table.
    std::size_t classes_ = 0;
    bool held_out_ = false;
};

}  // namespace crowdsage
