#pragma once

#include <Eigen/Core>
#include <concepts>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <functional>
#include <utility>

namespace crowdsage {

/// How each annotator answers to each true class, as inference estimates it from votes and quiz answers.
/// Rows are worked out when asked for, since all of them together would not fit in memory. Copies are cheap,
/// need neither the Evidence nor the result to live on, and are safe to read from several threads.
template <std::floating_point Scalar>
class FittedConfusion {
public:
    /// A confusion without annotators, which refuses every row.
    FittedConfusion() = default;
    /// @cond internal
    using Rows = std::function<Distribution<Scalar>(AnnotatorId, ClassId)>;
    FittedConfusion(detail::Unchecked /*tag*/, const Sizes& sizes, Rows rows) : sizes_(sizes), rows_(std::move(rows)) {}
    /// @endcond

    /// The expected distribution of the annotator's answer to an item of this class.
    [[nodiscard]] Distribution<Scalar> row(AnnotatorId annotator, ClassId true_class) const {
        detail::check_id("annotator", annotator, sizes_.annotators);
        detail::check_id("true class", true_class, sizes_.classes);
        return rows_(annotator, true_class);
    }

    /// All the annotator's rows as true class x answer, for few enough classes to hold that.
    [[nodiscard]] Eigen::MatrixX<Scalar> to_dense(AnnotatorId annotator) const {
        detail::check_id("annotator", annotator, sizes_.annotators);
        Eigen::MatrixX<Scalar> matrix(sizes_.classes, sizes_.classes);
        for (Eigen::Index true_class = 0; true_class < matrix.rows(); ++true_class) {
            matrix.row(true_class) = row(annotator, static_cast<ClassId>(true_class)).to_dense().transpose();
        }
        return matrix;
    }

private:
    Sizes sizes_;
    Rows rows_;
};

}  // namespace crowdsage
