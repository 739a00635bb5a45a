// A .npy file with a row for each item, and a column for each class or feature.

#include <Eigen/Core>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <unordered_set>

#include "support/shards/texts.hpp"
#include "support/tables/reading.hpp"

namespace support {
namespace {

/// Of more classes than the first, an item keeps as many as the second, so that memory is not items times classes.
constexpr std::size_t most_dense = 1000;
constexpr std::size_t leading_classes = 100;

struct Matrix {
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t bytes = 0;  // Of one number.
    bool by_column = false;
    std::string_view data;

    /// The header is its length and a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
    explicit Matrix(const TextFile& file) {
        const std::string_view all = file.text();
        const std::size_t start = std::min(all.find('{', 10), all.size());
        const std::string header(all.substr(start, std::min<std::size_t>(all.find('\n', start) - start, 1000)));
        std::array<char, 2> order{};
        char close = 0;
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths leave no room for overflow.
        std::sscanf(header.c_str(), "{'descr': '<f%1zu', 'fortran_order': %1[TF]%*[a-z], 'shape': (%9zu, %9zu%c",
                    &bytes, order.data(), &rows, &columns, &close);
        if (close != ')' || columns == 0 || (bytes != 2 && bytes != 4 && bytes != 8) ||
            std::endian::native != std::endian::little) {
            refuse(file.name(),
                   ": this NumPy file must hold floats with a row per item and a column per class or feature, ",
                   "and its header is ", shown(trim(header)));
        }
        by_column = order[0] == 'T';
        data = all.substr(std::min(all.find('\n', start), all.size() - 1) + 1);
        if (data.size() != rows * columns * bytes) {
            refuse(file.name(), ": this NumPy file has ", data.size(), " bytes of data, and its shape needs ",
                   rows * columns * bytes);
        }
    }

    [[nodiscard]] float operator()(std::size_t row, std::size_t column) const noexcept {
        const auto as = [&](auto number) {
            const std::size_t position = by_column ? column * rows + row : row * columns + column;
            std::memcpy(static_cast<void*>(&number), data.data() + position * bytes, sizeof number);
            return static_cast<float>(number);
        };
        return bytes == 4 ? as(0.0F) : (bytes == 8 ? as(0.0) : as(Eigen::half()));
    }
};

/// The different names in the rows, in the order of their first appearance.
std::vector<std::string> names_in(const Rows<AnswerRow>& all, Key AnswerRow::*member,
                                  const std::vector<NameCollector>& names, const Communicator& shards) {
    std::vector<std::string> found;
    std::unordered_set<std::string> seen;
    for (const Block<AnswerRow>& block : all.blocks) {
        for (const AnswerRow& row : block.rows) {
            if (row.*member != no_key && !is_list(row.*member) &&
                seen.insert(names[block.worker].name(row.*member)).second) {
                found.push_back(names[block.worker].name(row.*member));
            }
        }
    }
    found = gather_texts(found, shards);
    seen.clear();
    std::erase_if(found, [&](const std::string& name) { return !seen.insert(name).second; });
    return found;
}

/// The keys of the rows or of the columns. They are listed in a file, or else numbers from 0 if the votes' are. Failing
/// that, the votes' items will do if there are as many and every way to order them agrees.
std::vector<Key> name_axis(const TextFile& file, std::size_t size, bool rows, const ArrayNames& given,
                           Reading& reading) {
    std::vector<NameCollector>& collectors = rows ? reading.items : reading.labels;
    const auto member = rows ? &AnswerRow::item : &AnswerRow::label;
    const Rows<AnswerRow>& list = rows ? given.items : given.classes;
    std::vector<std::string> names =
        names_in(list.blocks.empty() ? given.votes : list, member, collectors, reading.options.shards);
    const std::string axis = counted(size, rows ? "row" : "column");
    const auto is_position = [&](const std::string& name) { return small_number(name) < size; };
    const bool from_one = std::ranges::count(names, std::to_string(size)) > 0 && std::ranges::count(names, "0") == 0;
    if (!list.blocks.empty()) {
        if (names.size() != size) {
            refuse(file.name(), ": this NumPy file has ", axis, ", and ", list.name(), " has ",
                   counted(names.size(), "different name"));
        }
    } else if (!from_one && 2 * std::ranges::count_if(names, is_position) >= std::ssize(names)) {
        names.resize(size);
        std::ranges::generate(names, [next = 0U]() mutable { return std::to_string(next++); });
    } else if (rows && names.size() == size && std::ranges::is_sorted(names) &&
               std::ranges::is_sorted(names, natural_less)) {
        warn(reading.notes, file.name(), ": took its ", axis, " for the votes' items in order, from ", shown(names[0]),
             " to ", shown(names.back()), "; confirm that with ", option("items", "FILE"));
    } else {
        refuse(file.name(), ": this NumPy file does not name its ", axis, ", and other files have names such as ",
               shown(names[0]), " rather than numbers from 0; list them in the array's order in ",
               option(rows ? "items" : "classes", "FILE"));
    }
    std::vector<Key> keys(size);
    std::ranges::transform(names, keys.begin(), [&](const std::string& name) { return collectors[0].add(name); });
    return keys;
}

}  // namespace

Rows<PriorRow> read_numpy(const File& file, const ArrayNames& names, Reading& reading) {
    const Matrix matrix(*file);
    const std::vector<Key> items = name_axis(*file, matrix.rows, /*rows=*/true, names, reading);
    const std::vector<Key> labels =
        name_axis(*file, items.empty() ? 0 : matrix.columns, /*rows=*/false, names, reading);
    const std::size_t kept = labels.size() > most_dense ? leading_classes : labels.size();
    note(reading.notes, file->name(), ": read ", counted(items.size(), "row"), " of ", counted(labels.size(), "class"),
         kept < labels.size() ? join(", and kept the leading ", kept, " of each") : "");
    const Communicator& shards = reading.options.shards;
    const std::size_t first = part_start(items.size(), shards.shard(), shards);
    const std::size_t own = part_start(items.size(), shards.shard() + 1, shards) - first;
    Rows<PriorRow> priors{std::vector(own / 64 + 1, Block<PriorRow>{file})};
    reading.parallel.for_ranges(own, 64, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t item = first + begin; item < first + end; ++item) {
            Eigen::ArrayXf scores(labels.size());
            for (Eigen::Index column = 0; column < scores.size(); ++column) {
                scores[column] = matrix(item, column) / (reading.options.percent ? 100.0F : 1.0F);
                if (std::isnan(scores[column]) || (reading.options.logits && scores[column] > 1e30F)) {
                    refuse(file->name(), ": the score in row ", item, " and column ", column, " is NaN or infinite");
                }
            }
            // The softmax must see the classes that are then cut. A row of probabilities stays as it is.
            if (reading.options.logits && (scores.minCoeff() < 0 || std::abs(scores.sum() - 1) > 0.01)) {
                scores = (scores - scores.maxCoeff()).exp();
                scores = scores.isNaN().select(1, scores);  // Only where all were minus infinity.
                scores /= scores.sum();
            }
            std::vector<PriorRow> rows(labels.size());
            for (std::size_t column = 0; column < labels.size(); ++column) {
                rows[column] = {items[item], labels[column], scores[static_cast<Eigen::Index>(column)], 0};
            }
            if (kept < rows.size()) {
                std::ranges::partial_sort(rows, rows.begin() + static_cast<std::ptrdiff_t>(kept), std::greater(),
                                          &PriorRow::score);
            }
            std::copy_if(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(kept),
                         std::back_inserter(priors.blocks[begin / 64].rows),
                         [&](const PriorRow& row) { return row.score != 0; });
        }
    });
    return priors;
}

FeatureRows read_features(const File& file, const ArrayNames& names, Reading& reading) {
    if (!file) {
        return {};
    }
    if (reading.options.shards.shards() > 1) {
        refuse(option("features"), " works in one process only; use aggregate");
    }
    if (!file->is_numpy()) {
        refuse(file->name(), ": ", option("features"), " must be a .npy file, as numpy.save writes it");
    }
    const Matrix matrix(*file);
    FeatureRows features{{{Block<AnswerRow>{file}}}};
    for (const Key item : name_axis(*file, matrix.rows, /*rows=*/true, names, reading)) {
        features.items.blocks[0].rows.push_back({item});
    }
    features.numbers = checked_features(
        file->name(),
        Eigen::MatrixXf::NullaryExpr(static_cast<Eigen::Index>(matrix.rows), static_cast<Eigen::Index>(matrix.columns),
                                     [&](Eigen::Index row, Eigen::Index column) { return matrix(row, column); }));
    return features;
}

}  // namespace support
