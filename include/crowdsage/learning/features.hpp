#pragma once

// What a pretrained network, or any other method, makes of pictures, sounds or texts: a vector of numbers for each.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace crowdsage {

/// The most numbers in a feature vector. Learning takes memory in proportion to the square of their count.
inline constexpr std::size_t max_feature_size = 8192;

/// Feature vectors of one length, by row. A row may have none. Copies share the numbers, which never change.
class Features {
public:
    /// No rows.
    Features() = default;

    /// Copies a matrix with a row for each item or example.
    template <class Derived>
    explicit Features(const Eigen::DenseBase<Derived>& matrix) {
        using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
        const auto all = std::make_shared<const Rows>(matrix.derived().template cast<float>());
        for (Eigen::Index row = 0; row < all->rows(); ++row) {
            const std::span numbers(all->row(row).data(), static_cast<std::size_t>(all->cols()));
            check(rows_.size(), numbers);
            size_ = numbers.size();
            rows_.emplace_back(all, numbers.data());
        }
    }

    /// One more than the last row that was ever set.
    [[nodiscard]] std::size_t rows() const noexcept { return rows_.size(); }
    /// The length of each vector; 0 until the first is set.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// A row's vector, which is empty if it has none. The row may lie past the last.
    [[nodiscard]] std::span<const float> operator[](std::size_t row) const noexcept {
        return row < rows() && rows_[row] ? std::span(rows_[row].get(), size_) : std::span<const float>();
    }

    /// Sets or replaces a row's vector. An empty one removes it.
    void set(std::size_t row, std::span<const float> numbers) {
        detail::check_range("the row of features", row, 0, max_count - 1);
        std::shared_ptr<const float> kept;
        if (!numbers.empty()) {
            check(row, numbers);
            const auto copy = std::make_shared<const std::vector<float>>(numbers.begin(), numbers.end());
            kept = {copy, copy->data()};
            size_ = numbers.size();
        }
        rows_.resize(std::max(rows(), row + 1));
        rows_[row] = std::move(kept);
    }

    /// A table of the wanted rows, in their order. Rows that have no vector, or lie past the last, stay empty.
    [[nodiscard]] Features select(std::span<const std::size_t> wanted) const {
        Features chosen;
        chosen.size_ = size_;
        for (const std::size_t row : wanted) {
            chosen.rows_.push_back(row < rows() ? rows_[row] : nullptr);
        }
        return chosen;
    }

    /// Throws unless the numbers can be a vector of this table. `row` is for the message.
    void check(std::size_t row, std::span<const float> numbers) const {
        detail::check_range("the length of a feature vector", numbers.size(), std::max<std::size_t>(size_, 1),
                            size_ > 0 ? size_ : max_feature_size);
        if (const auto odd = std::ranges::find_if(numbers, [](float number) { return !std::isfinite(number); });
            odd != numbers.end()) {
            detail::fail("feature ", odd - numbers.begin(), " of row ", row, " is ", *odd, "; it must be finite");
        }
    }

private:
    std::vector<std::shared_ptr<const float>> rows_;
    std::size_t size_ = 0;
};

/// Examples that teach a classifier. They need not be a sample of the items.
struct LabelledFeatures {
    /// A row for each example. One without a vector is passed over.
    Features features{};
    /// The class of each row.
    std::vector<ClassId> labels{};
};

}  // namespace crowdsage
