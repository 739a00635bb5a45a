#include "support/dataset.hpp"

#include "support/inputs.hpp"
#include "support/output/progress.hpp"
#include "support/tables/reading.hpp"

namespace support {
namespace {

Inputs read_inputs(const InputFiles& files, Reading& reading, Dataset& data) {
    Inputs inputs;
    inputs.votes = read_answers(files.votes, vote_schema, reading);
    inputs.classes = read_answers({&files.classes, 1}, class_schema, reading);
    inputs.others = read_answers({&files.items, 1}, item_schema, reading);
    for (const std::string& path : files.priors) {
        inputs.priors.push_back(read_priors(path, {inputs.others, inputs.classes, inputs.votes}, reading));
    }
    inputs.quiz_answers = read_answers({&files.quiz_answers, 1}, quiz_schema, reading);
    inputs.known = read_answers({&files.known, 1}, known_schema, reading);
    inputs.links = read_taxonomy(files.taxonomy, reading);
    give_ids(reading, reading.parallel, inputs, data);
    return inputs;
}

/// The truth has names of its own, so that it adds no item and no class.
void add_truth(const std::string& path, Reading& reading, Dataset& data) {
    Inputs inputs;
    Dataset own;
    inputs.known = read_answers({&path, 1}, known_schema, reading);
    give_ids(reading, reading.parallel, inputs, own);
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
        data.truth[*item] = static_cast<crowdsage::ClassId>(label.value_or(data.classes.size()));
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
    Reading reading{Collected(options.threads), options, data.notes};
    add_evidence(read_inputs(files, reading, data), options, data, [&](Notes& notes) { check_spelling(data, notes); });
    Reading apart{Collected(options.threads), options, data.notes, reading.parallel, reading.columns};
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
