#include "support/inputs.hpp"
#include "support/shards/dealing.hpp"

namespace support {
namespace {

using crowdsage::ClassId;

/// The ids of all the names and lists that the readers have collected.
class Ids {
public:
    /// Puts the names in `data`. The labels that are a parent in `inputs.links` are its groups.
    Ids(Collected& names, const crowdsage::Parallel& parallel, Inputs& inputs, Dataset& data)
        : parallel_(parallel),
          items_(std::move(names.items), parallel_, data.items),
          annotators_(std::move(names.annotators), parallel_, data.annotators),
          labels_(std::move(names.labels), parallel_, data.classes) {
        if (data.shards.shards() > 1) {
            annotators_.change_ids(unite_names(data.annotators, parallel_, data.shards));
            labels_.change_ids(unite_names(data.classes, parallel_, data.shards));
        }
        const Names all = std::exchange(data.classes, {});
        std::vector<bool> is_group(all.size());
        for (const Block<LinkRow>& block : inputs.links.blocks) {
            for (const LinkRow& row : block.rows) {
                if (row.parent != no_key) {
                    is_group[labels_.id(block.worker, row.parent)] = true;
                }
            }
        }
        const auto classes = static_cast<Key>(std::count(is_group.begin(), is_group.end(), false));
        for (Key id = 0; id < all.size(); ++id) {
            places_.push_back(static_cast<Key>(is_group[id] ? classes + data.groups.size() : data.classes.size()));
            (is_group[id] ? data.groups : data.classes).push_back(all[id]);
            inputs.lists.push_back(std::array{ClassId{id}});
        }
        std::vector<ClassId> members;
        for (std::size_t worker = 0; worker < names.lists.size(); ++worker) {
            first_lists_.push_back(static_cast<Key>(inputs.lists.size()));
            for (std::size_t list = 0; list < names.lists[worker].size(); ++list) {
                members.clear();
                std::ranges::transform(names.lists[worker][list], std::back_inserter(members),
                                       [&](Key key) { return ClassId{label(worker, key)}; });
                std::ranges::sort(members);
                inputs.lists.push_back(members);
            }
        }
    }

    /// Replaces the keys in the rows by ids.
    template <class Row>
    void renumber(Rows<Row>& all) const {
        parallel_.for_blocks(all.blocks.size(), [&](std::size_t block, std::size_t /*worker*/) {
            const std::size_t worker = all.blocks[block].worker;
            for (Row& row : all.blocks[block].rows) {
                row.label = label(worker, row.label);
                if constexpr (std::is_same_v<Row, LinkRow>) {
                    row.parent = label(worker, row.parent);
                } else {
                    row.item = items_.id(worker, row.item);
                }
                if constexpr (std::is_same_v<Row, AnswerRow>) {
                    row.annotator = annotators_.id(worker, row.annotator);
                    row.choices = label(worker, row.choices);
                    row.reference = label(worker, row.reference);
                }
            }
        });
    }

private:
    [[nodiscard]] Key label(std::size_t worker, Key key) const noexcept {
        return key == no_key
                   ? no_key
                   : (is_list(key) ? first_lists_[worker] + key - list_key : places_[labels_.id(worker, key)]);
    }

    const crowdsage::Parallel& parallel_;
    Numbering items_, annotators_, labels_;
    std::vector<Key> places_;       // A label's id, by its place among all.
    std::vector<Key> first_lists_;  // The id of each worker's first list.
};

}  // namespace

void give_ids(Collected& names, const crowdsage::Parallel& parallel, Inputs& inputs, Dataset& data) {
    const Ids ids(names, parallel, inputs, data);
    for (Rows<AnswerRow>* answers : {&inputs.votes, &inputs.classes, &inputs.quiz_answers, &inputs.known,
                                     &inputs.others, &inputs.examples, &inputs.features.items}) {
        ids.renumber(*answers);
    }
    std::ranges::for_each(inputs.priors, [&](Rows<PriorRow>& priors) { ids.renumber(priors); });
    ids.renumber(inputs.links);
    if (!inputs.features.items.blocks.empty()) {
        set_examples_apart(inputs, data);
    }
    if (data.shards.shards() > 1) {
        deal_items(inputs, data, parallel);
    }
}

}  // namespace support
