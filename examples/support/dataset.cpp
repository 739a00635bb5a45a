#include "support/dataset.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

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
    inputs.examples = read_answers({&files.examples, 1}, known_schema, reading);
    inputs.features = read_features(
        files.features, {inputs.others, inputs.classes, files.votes.empty() ? inputs.examples : inputs.votes}, reading);
    inputs.quiz_answers = read_answers({&files.quiz_answers, 1}, quiz_schema, reading);
    inputs.known = read_answers(files.known, audit_schema, reading);
    inputs.links = read_taxonomy(files.taxonomy, reading);
    bool drawn = false;
    inputs.known.for_each([&](const AnswerRow& row) { drawn = drawn || row.chance() > 0; });
    if (data.shards.shards() > 1 && data.shards.any(drawn)) {
        refuse("an audit's chances work in one process only; use aggregate");
    }
    give_ids(reading, reading.parallel, inputs, data);
    return inputs;
}

/// The truth has names of its own, so that it adds no item and no class.
void add_truth(const std::string& path, Reading& reading, Dataset& data) {
    Inputs inputs;
    Dataset own;
    own.shards = data.shards;
    own.borders = data.borders;
    inputs.known = read_answers({&path, 1}, known_schema, reading);
    give_ids(reading, reading.parallel, inputs, own);
    data.truth.assign(data.items.size(), crowdsage::no_class);
    Examples absent, foreign, groups;
    const auto name = [&](std::size_t id) { return own.classes[id]; };
    for_each_label(inputs.known, own.items, name, [&](crowdsage::ItemId own_item, Key own_label) {
        const auto item = data.items.find(own.items[own_item]);
        const auto label = data.classes.find(name(own_label));
        const auto example = [&] { return shown(item ? name(own_label) : own.items[own_item]); };
        if (!item || data.groups.find(name(own_label))) {
            return (item ? groups : absent).add(example);
        }
        if (!label) {
            foreign.add(example);
        }
        data.truth[*item] = static_cast<crowdsage::ClassId>(label.value_or(data.classes.size()));
    });
    const std::string file = inputs.known.name();
    if (absent.join(data.shards)) {
        warn(data.notes, file, ": no other file has ", counted(absent.count, "item"), " of it, such as ", absent.first,
             "; they are not scored");
    }
    if (groups.join(data.shards)) {
        note(data.notes, file, ": the label of ", counted(groups.count, "item"), " is a group, such as ", groups.first,
             "; they are not scored");
    }
    if (foreign.join(data.shards)) {
        warn(data.notes, file, ": no other file has the label of ", counted(foreign.count, "item"), ", such as ",
             foreign.first, "; they count as wrong");
    }
}

}  // namespace

Dataset load(const InputFiles& files, const ReadOptions& options) {
    Dataset data;
    data.shards = options.shards;
    Reading reading{Collected(options.threads), options, data.notes};
    add_evidence(read_inputs(files, reading, data), options, data, [&](Notes& notes) { check_spelling(data, notes); });
#ifdef __GLIBC__
    ::malloc_trim(0);  // The rows took hundreds of megabytes in small pieces, which inference has no use for.
#endif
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
    tell(join("read ", counted(data.all_items, "item"), ", ", counted(data.classes.size(), "class"),
              data.groups.size() > 0 ? join(" under ", counted(data.groups.size(), "group")) : "", ", ",
              counted(data.annotators.size(), "annotator"), ", ", counted(data.votes, "vote"), " and ",
              counted(data.quiz_answers, "quiz answer")));
    return data;
}

}  // namespace support
