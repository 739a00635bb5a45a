#include <cmath>
#include <crowdsage/core/distribution_table.hpp>

#include "core/draws.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using testing::says;

TEMPLATE_TEST_CASE("A table that is rewritten and grown reads like a list of rows", "[table]", float, double) {
    Random random(2);
    DistributionTable<TestType> table(3, 4);
    std::vector<std::vector<ClassProbability<TestType>>> rows(3);
    for (int step = 1; step <= 1500; ++step) {
        if (step % 300 == 0) {
            table.grow(table.items() + 1, table.classes() + 2);
            rows.emplace_back();
        }
        const std::size_t item = portable::uniform_index(random, rows.size());
        if (step % 5 == 0) {  // The source is a view into the table itself.
            const std::size_t source = portable::uniform_index(random, rows.size());
            table.set(static_cast<ItemId>(item), table[static_cast<ItemId>(source)]);
            rows[item] = rows[source];
        } else {
            rows[item] = testing::some_entries<TestType>(random, table.classes());
            table.set(static_cast<ItemId>(item), rows[item]);
        }
        std::size_t listed = 0;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            REQUIRE(testing::spelled_out(table[ItemId{row}]) == testing::spelled_out(rows[row], table.classes()));
            listed += rows[row].size();
        }
        REQUIRE(table.listed() == listed);
    }
}

TEMPLATE_TEST_CASE("Every kind of Eigen input gives the same table", "[table]", float, double) {
    using Table = DistributionTable<TestType>;
    Eigen::MatrixXd dense(3, 4);
    dense << 0.5, 0, 0.25, 0, 0, 0, 0, 0, 0.125, 0.125, 0.25, 0.5;
    const Table expected(dense);
    CHECK(expected.listed() == 6);
    CHECK(testing::spelled_out(expected[ItemId{0}]) == std::vector<TestType>{0.5, 0.125, 0.25, 0.125});
    CHECK(expected[ItemId{1}].listed().empty());

    const Eigen::Matrix<float, 3, 4, Eigen::RowMajor> fixed = dense.cast<float>();
    CHECK(Table(fixed) == expected);
    CHECK(Table(Eigen::Map<const Eigen::MatrixXf>(fixed.data(), 4, 3).transpose()) == expected);
    CHECK(Table((dense + dense).array() / 2) == expected);
    CHECK(Table(dense * Eigen::MatrixXd::Identity(4, 4)) == expected);
    CHECK(Table(dense.replicate(2, 1).bottomRows(3)) == expected);

    Eigen::SparseMatrix<double> sparse = dense.sparseView();
    CHECK(Table(sparse) == expected);
    CHECK(Table(0.5 * (sparse + sparse)) == expected);
    sparse.insert(1, 1) = 0;  // A stored zero, in a matrix that is no longer compressed.
    CHECK(Table(sparse) == expected);

    CHECK(Table(expected.to_sparse()) == expected);
    CHECK(Table(expected.to_dense()).to_dense() == expected.to_dense());
    CHECK(expected.to_dense().rowwise().sum().isOnes());
    CHECK(Table(Eigen::MatrixXd()).to_sparse().size() == 0);
}

TEST_CASE("A row that was set before there were classes is uniform once there are some", "[table]") {
    DistributionTable<double> table(Eigen::MatrixXd(2, 0));
    table.grow(2, 4);
    CHECK(table[ItemId{1}][ClassId{3}] == 0.25);
    CHECK(table == DistributionTable<double>(2, 4));
}

TEST_CASE("A refused change leaves a table as it was", "[table]") {
    using Row = std::vector<ClassProbability<double>>;
    DistributionTable<double> table(2, 3);
    table.set(ItemId{1}, Row{{ClassId{2}, 0.5}});
    const auto before = table;
    CHECK_THROWS_WITH(table.set(ItemId{1}, Row{{ClassId{0}, NAN}}), says("item 1: the probability of class 0 is nan"));
    CHECK_THROWS_WITH(table.set(ItemId{2}, Row{}), says("item is 2"));
    CHECK_THROWS_WITH(table.set(ItemId{1}, Distribution<double>(4)), says("number of classes is 4"));
    CHECK_THROWS_WITH(table.grow(5, 2), says("the number of classes is 2"));
    CHECK_THROWS_WITH(table.grow(max_count + 1, 9), says("the number of items"));
    CHECK_THROWS_WITH(table.reserve(max_count + 1), says("listed probabilities"));
    CHECK(table == before);
    CHECK_THROWS_WITH(DistributionTable<double>(-Eigen::Matrix2d::Identity()), says("item 0: "));
    CHECK_THROWS_WITH(DistributionTable<double>(1, max_count).to_sparse(), says("size of the sparse matrix"));
}
