#include "support/dataset.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "support/inputs.hpp"
#include "support/output/progress.hpp"

namespace support {
namespace {

std::vector<File> open_all(std::span<const std::string> paths, const Reading& reading) {
    std::vector<File> files;
    std::ranges::transform(paths, std::back_inserter(files),
                           [&](const std::string& path) { return reading.open(path); });
    return files;
}

Inputs read_inputs(const InputFiles& files, Reading& reading) {
    const auto read = [&](const std::string& path, const Schema& schema) {
        return read_answers({reading.open(path)}, schema, reading);
    };
    Inputs inputs;
    inputs.votes = read_answers(open_all(files.votes, reading),
                                reading.options.layout == "files" ? own_vote_schema : vote_schema, reading);
    inputs.classes = read(files.classes, class_schema);
    inputs.others = read(files.items, item_schema);
    for (const File& file : open_all(files.priors, reading)) {
        Rows<PriorRow> rows = file->is_numpy()
                                  ? read_numpy(file, {inputs.others, inputs.classes, inputs.votes}, reading)
                                  : read_priors(file, reading);
        if (rows.by_segment && !inputs.priors.empty() &&
            inputs.priors.back().by_segment) {  // A file for each recording.
            std::ranges::move(rows.blocks, std::back_inserter(inputs.priors.back().blocks));
        } else {
            inputs.priors.push_back(std::move(rows));
        }
    }
    inputs.examples = read(files.examples, known_schema);
    inputs.features =
        read_features(reading.open(files.features),
                      {inputs.others, inputs.classes, files.votes.empty() ? inputs.examples : inputs.votes}, reading);
    inputs.quiz_answers = read(files.quiz_answers, quiz_schema);
    inputs.known = read_answers(open_all(files.known, reading), audit_schema, reading);
    inputs.tree_file = files.taxonomy;
    bool drawn = false;
    inputs.known.for_each([&](const AnswerRow& row) { drawn = drawn || row.chance() > 0; });
    if (reading.options.shards.shards() > 1 && reading.options.shards.any(drawn)) {
        refuse("an audit's chances work in one process only; use aggregate");
    }
    return inputs;
}

/// The truth has names of its own, so that it adds no item and no class.
void add_truth(const std::string& path, TaxonFinder& taxa, Reading& reading, Dataset& data) {
    Inputs inputs;
    Dataset own;
    own.shards = data.shards;
    own.borders = data.borders;
    inputs.known = read_answers({reading.open(path)}, known_schema, reading);
    const ReadOptions as_written{.raw = true};
    TaxonFinder own_taxa({}, as_written);
    give_ids(reading, own_taxa, reading.parallel, inputs, own);
    std::vector<Key> ids(own.classes.size());
    for (std::size_t label = 0; label < ids.size(); ++label) {
        ids[label] = data.classes.find(own.classes[label]).value_or(taxa.find(own.classes[label]));
    }
    data.truth.assign(data.items.size(), crowdsage::no_class);
    Examples absent, foreign, groups;
    const auto name = [&](std::size_t id) { return own.classes[id]; };
    for_each_label(inputs.known, own.items, name, [&](crowdsage::ItemId own_item, Key own_label) {
        const auto item = data.items.find(own.items[own_item]);
        const Key label = ids[own_label];
        const auto example = [&] { return shown(item ? name(own_label) : own.items[own_item]); };
        if (!item || (label != no_key && label >= data.classes.size())) {
            return (item ? groups : absent).add(example);
        }
        if (label == no_key) {
            foreign.add(example);
        }
        data.truth[*item] = static_cast<crowdsage::ClassId>(std::min<std::size_t>(label, data.classes.size()));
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
    reading.has_taxonomy = !files.taxonomy.empty();
    Inputs inputs = read_inputs(files, reading);
    TaxonFinder taxa(read_checklist(reading.open(files.taxonomy), reading), options);
    give_ids(reading, taxa, reading.parallel, inputs, data);
    add_evidence(std::exchange(inputs, {}), options, data);
#ifdef __GLIBC__
    ::malloc_trim(0);  // The rows took hundreds of megabytes in small pieces, which inference has no use for.
#endif
    Reading apart{Collected(options.threads), options, data.notes, reading.parallel, reading.columns};
    if (!files.truth.empty()) {
        add_truth(files.truth, taxa, apart, data);
    }
    apart.check_columns();
    return data;
}

Dataset load_and_tell(const InputFiles& files, const ReadOptions& options) {
    Dataset data = [&] {
        const ProgressLine line(files.features.empty() ? "reading" : "reading, and learning from the features");
        return load(files, options);
    }();
    std::ranges::for_each(data.notes, tell);
    tell(join("read ", counted(data.all_items, "item"), ", ", counted(data.classes.size(), "class"),
              data.groups.size() > 0 ? join(" under ", counted(data.groups.size(), "group")) : "", ", ",
              counted(data.annotators.size(), "annotator"), ", ", counted(data.votes, "vote"), " and ",
              counted(data.quiz_answers, "quiz answer")));
    return data;
}

}  // namespace support
