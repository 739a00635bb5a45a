#include "support/dataset.hpp"

#include <crowdsage/inference/classifiers.hpp>

#include "support/inputs.hpp"
#include "support/output/progress.hpp"

namespace support {
namespace {

using crowdsage::ClassId;

/// The ids of all the names and lists that the readers have collected.
class Ids {
public:
    /// Puts the names in `data`. The labels that are a parent in `inputs.links` are its groups.
    Ids(Reading& reading, Inputs& inputs, Dataset& data)
        : parallel_(reading.parallel),
          items_(std::move(reading.items), parallel_, data.items),
          annotators_(std::move(reading.annotators), parallel_, data.annotators),
          labels_(std::move(reading.labels), parallel_, data.classes) {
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
        for (std::size_t worker = 0; worker < reading.lists.size(); ++worker) {
            first_lists_.push_back(static_cast<Key>(inputs.lists.size()));
            for (std::size_t list = 0; list < reading.lists[worker].size(); ++list) {
                members.clear();
                std::ranges::transform(reading.lists[worker][list], std::back_inserter(members),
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

Inputs read_inputs(const InputFiles& files, Reading& reading, Dataset& data) {
    Inputs inputs;
    inputs.votes = read_answers(files.votes, vote_schema, reading);
    inputs.classes = read_answers({&files.classes, 1}, class_schema, reading);
    const Rows<AnswerRow> items = read_answers({&files.items, 1}, item_schema, reading);
    for (const std::string& path : files.priors) {
        inputs.priors.push_back(read_priors(path, {items, inputs.classes, inputs.votes}, reading));
    }
    inputs.quiz_answers = read_answers({&files.quiz_answers, 1}, quiz_schema, reading);
    inputs.known = read_answers({&files.known, 1}, known_schema, reading);
    inputs.links = read_taxonomy(files.taxonomy, reading);
    const Ids ids(reading, inputs, data);
    for (Rows<AnswerRow>* answers : {&inputs.votes, &inputs.classes, &inputs.quiz_answers, &inputs.known}) {
        ids.renumber(*answers);
    }
    std::ranges::for_each(inputs.priors, [&](Rows<PriorRow>& priors) { ids.renumber(priors); });
    ids.renumber(inputs.links);
    return inputs;
}

void add_evidence(const Inputs& inputs, const InputFiles& files, const ReadOptions& options, Dataset& data) {
    crowdsage::Taxonomy taxonomy = build_taxonomy(inputs.links, data);
    std::vector<crowdsage::DistributionTable<Scalar>> tables;
    std::vector<Key> outside;
    std::array<Notes, 3> notes;
    crowdsage::Parallel(options.threads).for_blocks(notes.size(), [&](std::size_t job, std::size_t /*worker*/) {
        if (job == 0) {
            data.evidence.grow({data.classes.size(), data.items.size(), data.annotators.size()});
            data.evidence.set_taxonomy(taxonomy);
            add_answers(inputs, options, data, notes[job]);
        } else if (job == 1) {
            std::ranges::transform(inputs.priors, std::back_inserter(tables),
                                   [&](const auto& priors) { return tabulate(priors, options, data, notes[job]); });
        } else {
            outside = compare_files(inputs, options, data, notes[job]);
        }
    });
    std::ranges::for_each(notes,
                          [&](const Notes& part) { data.notes.insert(data.notes.end(), part.begin(), part.end()); });
    std::ranges::for_each(outside, [&](Key id) { taxonomy.set_outside(ClassId{id}); });
    data.evidence.set_taxonomy(std::move(taxonomy));
    if (tables.size() == 1) {
        data.evidence.set_priors(std::move(tables.front()));
    } else if (!tables.empty()) {
        const auto fit = crowdsage::combine_classifiers(
            data.evidence, std::span<const crowdsage::DistributionTable<Scalar>>(tables), {.threads = options.threads});
        const auto weight = [&](const std::string& path) {
            return join(fixed(fit.weights[&path - files.priors.data()]), " for ", path);
        };
        note(data.notes, "the classifiers' weights are ", first_few(files.priors, ", ", weight),
             fit.fitted_items > 0 ? "; they were fitted on " + counted(fit.fitted_items, "item")
                                  : "; there is no vote or known label to fit them on");
    }
}

/// The truth has names of its own, so that it adds no item and no class.
void add_truth(const std::string& path, Reading& reading, Dataset& data) {
    Inputs inputs;
    Dataset own;
    inputs.known = read_answers({&path, 1}, known_schema, reading);
    Ids(reading, inputs, own).renumber(inputs.known);
    data.truth.assign(data.items.size(), crowdsage::no_class);
    Occurrences absent, foreign, groups;
    const auto name = [&](std::size_t id) { return own.classes[id]; };
    for_each_label(inputs.known, own.items, name, [&](crowdsage::ItemId own_item, Key own_label) {
        const auto item = data.items.find(own.items[own_item]);
        const auto label = data.classes.find(name(own_label));
        if (!item || data.groups.find(name(own_label))) {
            return item ? groups.add(own_label) : absent.add(crowdsage::index(own_item));
        }
        foreign.add(own_label, label ? 0 : 1);
        data.truth[*item] = static_cast<ClassId>(label.value_or(data.classes.size()));
    });
    const std::string file = inputs.known.name();
    if (absent.count > 0) {
        warn(data.notes, file, ": no other file has ", counted(absent.count, "item"), " of it, such as ",
             shown(own.items[absent.first]), "; they are not scored");
    }
    if (groups.count > 0) {
        note(data.notes, file, ": the label of ", counted(groups.count, "item"), " is a group, such as ",
             shown(name(groups.first)), "; they are not scored");
    }
    if (foreign.count > 0) {
        warn(data.notes, file, ": no other file has the label of ", counted(foreign.count, "item"), ", such as ",
             shown(name(foreign.first)), "; they count as wrong");
    }
}

}  // namespace

Dataset load(const InputFiles& files, const ReadOptions& options) {
    Dataset data;
    Reading reading{options, data.notes};
    add_evidence(read_inputs(files, reading, data), files, options, data);
    Reading apart{options, data.notes, reading.parallel, reading.columns};
    if (!files.truth.empty()) {
        add_truth(files.truth, apart, data);
    }
    for (const GivenColumn& column : apart.columns) {
        if (!column.used) {  // It is probably misspelt.
            refuse("--columns: no file has the column ", shown(column.name), " that is given for ", column.role);
        }
    }
    return data;
}

Dataset load_and_tell(const InputFiles& files, const ReadOptions& options) {
    const ProgressLine line;
    line.show("reading");
    Dataset data = load(files, options);
    line.show("");
    std::ranges::for_each(data.notes, tell);
    tell(join("read ", counted(data.items.size(), "item"), ", ", counted(data.classes.size(), "class"),
              data.groups.size() > 0 ? join(" under ", counted(data.groups.size(), "group")) : "", ", ",
              counted(data.annotators.size(), "annotator"), ", ", counted(data.votes, "vote"), " and ",
              counted(data.evidence.quiz_answers(), "quiz answer")));
    return data;
}

}  // namespace support
