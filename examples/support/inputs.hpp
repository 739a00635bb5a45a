#pragma once

// The steps from the rows of all files to a Dataset.

#include <algorithm>
#include <boost/sort/insert_sort/insert_sort.hpp>
#include <numeric>
#include <span>
#include <vector>

#include "support/dataset.hpp"
#include "support/shards/texts.hpp"
#include "support/taxa/taxon_finder.hpp"

namespace support {

struct Inputs {
    Rows<AnswerRow> votes, quiz_answers, known, classes, examples;
    /// Rows that only list names.
    Rows<AnswerRow> others;
    /// One for each classifier.
    std::vector<Rows<PriorRow>> priors;
    /// The taxonomy's name, if there is one.
    std::string tree_file;
    /// By label, in the order of the labels. That is how the rows of priors number them, so that two names of one
    /// class differ from one name twice.
    std::vector<TaxonFinder::Meaning> meanings;
    FeatureRows features;
    /// The ids in each label or list of labels, in rising order. Those of groups come after those of classes.
    FlatList<std::span<const crowdsage::ClassId>> lists;

    [[nodiscard]] std::span<const crowdsage::ClassId> members(Key id) const noexcept {
        return id == no_key ? std::span<const crowdsage::ClassId>() : lists[id];
    }
};

/// Sorts the names into `data`, and replaces the keys in all rows by ids.
/// This and the steps below are collective over `data.shards`.
void give_ids(Collected& names, TaxonFinder& taxa, const crowdsage::Parallel& parallel, Inputs& inputs, Dataset& data);
/// The last step of give_ids(). Takes the examples out of the items, and gives the data the features of both.
void set_examples_apart(Inputs& inputs, Dataset& data);
/// Runs the steps below on several threads.
void add_evidence(const Inputs& inputs, const ReadOptions& options, Dataset& data);

/// Adds the votes, quiz answers and known labels.
void add_answers(const Inputs& inputs, const ReadOptions& options, Dataset& data, Notes& notes);
/// One classifier's probabilities.
[[nodiscard]] crowdsage::DistributionTable<Scalar> tabulate(const Rows<PriorRow>& priors, const Inputs& inputs,
                                                            const ReadOptions& options, const Dataset& data,
                                                            Notes& notes);
/// Scores from the features, and a note on what was learned. The evidence has its votes and known labels.
[[nodiscard]] crowdsage::DistributionTable<Scalar> learn_scores(const std::string& file, const ReadOptions& options,
                                                                Dataset& data);
/// Refuses names that are probably not what was meant, and returns the classes outside the list.
[[nodiscard]] std::vector<Key> compare_files(const Inputs& inputs, const ReadOptions& options, const Dataset& data,
                                             Notes& notes);

/// A group is refused, since `what` can only be given for a class.
template <class Row>
crowdsage::ClassId class_in(const Rows<Row>& file, const Row& row, Key id, const char* what, const Dataset& data) {
    if (id >= data.classes.size()) {
        refuse(file.place(row), ": ", shown(data.name(data.taxon(id))), " is a group of the taxonomy, and ", what,
               " must name classes",
               when(std::is_same_v<Row, PriorRow>, "; if it is the score for an unknown member, give ",
                    option("rename", shown(join(data.name(data.taxon(id)), "=", data.name(data.taxon(id)), " sp.")))));
    }
    return crowdsage::ClassId{id};
}

/// Calls visit(item, rows) for each item that has rows, in order of item. They are pointers, sorted by the member
/// `order` and then as in the files.
template <class Row>
void for_each_item(const Rows<Row>& all, std::size_t items, Key Row::*order, const auto& visit) {
    const auto for_each_run = [&](const auto& take) {
        for (const Block<Row>& block : all.blocks) {
            for (auto begin = block.rows.begin(), end = begin; begin != block.rows.end(); begin = end) {
                end = std::find_if(begin, block.rows.end(), [&](const Row& row) { return row.item != begin->item; });
                take(std::span(begin, end));
            }
        }
    };
    std::vector<const Row*> rows;
    const auto less = [order](const Row* a, const Row* b) { return a->*order < b->*order; };
    const auto gather = [&](std::span<const Row> run) {  // An empty run ends the last item.
        if (!rows.empty() && (run.empty() || run[0].item != rows[0]->item)) {
            // Unlike stable_sort, insertion allocates nothing.
            rows.size() > 32 ? std::stable_sort(rows.begin(), rows.end(), less)
                             : boost::sort::insert_sort(rows.begin(), rows.end(), less);
            visit(crowdsage::ItemId{rows[0]->item}, std::span(rows));
            rows.clear();
        }
        std::ranges::transform(run, std::back_inserter(rows), [](const Row& row) { return &row; });
    };
    Key last = 0;
    bool sorted = true;
    all.for_each([&](const Row& row) { sorted = std::exchange(last, row.item) <= row.item && sorted; });
    if (sorted) {
        for_each_run(gather);
        return gather({});
    }
    // A counting sort. Files mostly keep an item's rows together, so only each run of them is sorted.
    std::vector<std::size_t> starts(items + 1);
    for_each_run([&](std::span<const Row> run) { ++starts[run[0].item + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::span<const Row>> runs(starts.back() + 1);
    for_each_run([&](std::span<const Row> run) { runs[starts[run[0].item]++] = run; });
    for (std::size_t run = 0; run < runs.size(); ++run) {
        __builtin_prefetch(runs[std::min(run + 16, runs.size() - 1)].data());
        gather(runs[run]);
    }
}

/// Calls visit(item, id) once for each item that has a label in a file of true labels. name(id) is for messages.
void for_each_label(const Rows<AnswerRow>& labels, const Names& items, const auto& name, const auto& visit) {
    for_each_item(labels, items.size(), &AnswerRow::item,
                  [&](crowdsage::ItemId item, std::span<const AnswerRow*> rows) {
                      const AnswerRow* first = nullptr;
                      for (const AnswerRow* row : rows) {
                          first = first == nullptr && row->label != no_key ? row : first;
                          if (row->label != no_key && row->label != first->label) {
                              refuse(labels.place(*row), ": item ", shown(items[item]), " has the label ",
                                     shown(name(row->label)), " here and ", shown(name(first->label)), " on ",
                                     labels.line(*first, *row));
                          }
                      }
                      if (first != nullptr) {
                          visit(item, first->label);
                      }
                  });
}

}  // namespace support
