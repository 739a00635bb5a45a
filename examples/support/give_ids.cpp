#include "support/inputs.hpp"
#include "support/shards/dealing.hpp"

namespace support {

void give_ids(Collected& names, TaxonFinder& taxa, const crowdsage::Parallel& parallel, Inputs& inputs, Dataset& data) {
    Names all;
    const Numbering items(std::move(names.items), parallel, data.items);
    Numbering annotators(std::move(names.annotators), parallel, data.annotators);
    Numbering labels(std::move(names.labels), parallel, all);
    if (data.shards.shards() > 1) {
        annotators.change_ids(unite_names(data.annotators, parallel, data.shards));
        labels.change_ids(unite_names(all, parallel, data.shards));
    }
    inputs.meanings = taxa.take(all, data);
    for (Key id = 0; id < data.classes.size() + data.groups.size(); ++id) {
        inputs.lists.push_back(std::array{crowdsage::ClassId{id}});
    }
    std::vector<Key> first_lists;  // The id of each worker's first list.
    const auto label = [&](std::size_t worker, Key key) {
        return key == no_key
                   ? no_key
                   : (is_list(key) ? first_lists[worker] + key - list_key : inputs.meanings[labels.id(worker, key)].id);
    };
    std::vector<crowdsage::ClassId> members;
    for (std::size_t worker = 0; worker < names.lists.size(); ++worker) {
        first_lists.push_back(static_cast<Key>(inputs.lists.size()));
        for (std::size_t list = 0; list < names.lists[worker].size(); ++list) {
            members.clear();
            std::ranges::transform(names.lists[worker][list], std::back_inserter(members),
                                   [&](Key key) { return crowdsage::ClassId{label(worker, key)}; });
            std::ranges::sort(members);
            inputs.lists.push_back({members.begin(), std::unique(members.begin(), members.end())});
        }
    }
    const auto renumber = [&]<class Row>(Rows<Row>& file) {
        parallel.for_blocks(file.blocks.size(), [&](std::size_t block, std::size_t /*worker*/) {
            const std::size_t worker = file.blocks[block].worker;
            for (Row& row : file.blocks[block].rows) {
                row.item = items.id(worker, row.item);
                if constexpr (std::is_same_v<Row, AnswerRow>) {
                    row.annotator = annotators.id(worker, row.annotator);
                    for (Key* const key : {&row.label, &row.choices, &row.reference, &row.denied}) {
                        *key = label(worker, *key);
                    }
                } else {
                    row.label = labels.id(worker, row.label);
                }
            }
        });
    };
    for (Rows<AnswerRow>* answers : {&inputs.votes, &inputs.classes, &inputs.quiz_answers, &inputs.known,
                                     &inputs.others, &inputs.examples, &inputs.features.items}) {
        renumber(*answers);
    }
    std::ranges::for_each(inputs.priors, renumber);
    if (!inputs.features.items.blocks.empty()) {
        set_examples_apart(inputs, data);
    }
    if (data.shards.shards() > 1) {
        deal_items(inputs, data, parallel);
    }
}

}  // namespace support
