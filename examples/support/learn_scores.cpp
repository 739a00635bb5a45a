// From --features and --examples to a classifier's scores.

#include <crowdsage/learning/learn.hpp>

#include "support/hidden_labels.hpp"
#include "support/inputs.hpp"

namespace support {
namespace {

constexpr std::size_t no_row = ~std::size_t{0};

/// By item, its row of the features.
std::vector<std::size_t> rows_by_item(const Rows<AnswerRow>& named, const Dataset& data) {
    std::vector<std::size_t> rows(data.items.size(), no_row);
    std::size_t next = 0;
    named.for_each([&](const AnswerRow& row) {
        if (std::exchange(rows[row.item], next++) != no_row) {
            refuse(named.name(), " has two rows for the item ", shown(data.items[row.item]));
        }
    });
    return rows;
}

void warn_of_items_without_features(const std::string& file, Dataset& data) {
    Examples lacking;
    for (std::size_t item = 0; item < data.items.size(); ++item) {
        if (data.features[item].empty()) {
            lacking.add([&] { return shown(data.items[item]); });
        }
    }
    if (lacking.count > 0) {
        warn(data.notes, file, " has no row for ", counted(lacking.count, "item"), ", such as ", lacking.first);
    }
}

}  // namespace

void set_examples_apart(Inputs& inputs, Dataset& data) {
    const std::vector<std::size_t> rows = rows_by_item(inputs.features.items, data);
    inputs.examples.for_each([&](const AnswerRow& row) {
        class_in(inputs.examples, row, row.label, "examples", data);
        if (rows[row.item] == no_row) {
            refuse(inputs.examples.place(row), ": the example ", shown(data.items[row.item]), " has no row in ",
                   inputs.features.items.name());
        }
    });
    std::vector<Key> ids(data.items.size());
    std::vector<std::size_t> example_rows;
    for_each_label(
        inputs.examples, data.items, [&](Key id) { return data.classes[id]; },
        [&](crowdsage::ItemId item, Key label) {
            ids[index(item)] = no_key;
            example_rows.push_back(rows[index(item)]);
            data.examples.labels.push_back(crowdsage::ClassId{label});
        });
    Names items;
    std::vector<std::size_t> item_rows;
    for (std::size_t item = 0; item < ids.size(); ++item) {
        if (ids[item] != no_key) {
            ids[item] = static_cast<Key>(items.size());
            items.push_back(data.items[item]);
            item_rows.push_back(rows[item]);
        }
    }
    for (const Rows<AnswerRow>* answers : {&inputs.votes, &inputs.known}) {
        answers->for_each([&](const AnswerRow& row) {
            if (ids[row.item] == no_key) {
                refuse(answers->place(row), ": ", shown(data.items[row.item]), " is an example in ",
                       inputs.examples.name(),
                       ", and examples are no items; to have it as an item, give its label as a known one only");
            }
        });
    }
    const auto renumber = [&](auto& all) {
        for (auto& block : all.blocks) {
            std::ranges::for_each(block.rows,
                                  [&](auto& row) { row.item = row.item == no_key ? no_key : ids[row.item]; });
        }
    };
    std::ranges::for_each(std::array{&inputs.votes, &inputs.known, &inputs.others}, [&](auto* all) { renumber(*all); });
    for (Rows<PriorRow>& priors : inputs.priors) {
        renumber(priors);
        for (Block<PriorRow>& block : priors.blocks) {
            std::erase_if(block.rows, [](const PriorRow& row) { return row.item == no_key; });
        }
    }
    data.items = std::move(items);
    data.examples.features = inputs.features.numbers.select(example_rows);
    data.features = inputs.features.numbers.select(item_rows);
}

crowdsage::DistributionTable<Scalar> learn_scores(const std::string& file, const ReadOptions& options, Dataset& data) {
    warn_of_items_without_features(file, data);
    // An audit's labels must have no say in the order of the items that it tests.
    std::vector<crowdsage::ItemId> drawn;
    std::ranges::transform(data.drawn, std::back_inserter(drawn), &crowdsage::DrawnItem::item);
    const HiddenLabels hidden(data.evidence, drawn);
    auto learned = learn_classifier(data.evidence, data.features, data.examples, {.threads = options.threads});
    if (learned.taught_classes < 2) {
        warn(data.notes, file,
             " is not used: it takes examples, known labels or votes of two classes to learn from it");
    } else if (!learned.classifier) {
        warn(data.notes, file,
             " is not used, since it says nothing about the labels; are its rows in the order of the items?");
    } else {
        note(data.notes, file, ": learned ", learned.taught_classes, " of ", counted(data.classes.size(), "class"),
             " from ", counted(learned.teachers, "label"),
             learned.agreement
                 ? join("; left out in turn, ", fixed(100 * *learned.agreement, 1), "% of them are predicted")
                 : "");
    }
    return std::move(learned.scores);
}

}  // namespace support
