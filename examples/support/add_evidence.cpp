#include <crowdsage/inference/classifiers.hpp>

#include "support/inputs.hpp"

namespace support {
namespace {

/// `tables` has one for each file of priors. What is learned from features is one more classifier.
void set_priors(std::vector<crowdsage::DistributionTable<Scalar>> tables, const Inputs& inputs,
                const ReadOptions& options, Dataset& data) {
    std::vector<std::string> names(tables.size());
    std::ranges::transform(inputs.priors, names.begin(), &Rows<PriorRow>::name);
    if (!inputs.features.items.blocks.empty()) {
        if (auto learned = learn_scores(inputs.features.items.name(), options, data); learned.listed() > 0) {
            tables.push_back(std::move(learned));
            names.push_back(inputs.features.items.name());
        }
    }
    if (tables.size() == 1) {
        data.evidence.set_priors(std::move(tables.front()));
        inputs.others.for_each([&](const AnswerRow& row) {
            if (row.mark != 0 && row.item != no_key && !inputs.priors.empty()) {
                data.evidence.set_calibrated(crowdsage::ItemId{row.item}, true);
            }
        });
    } else if (!tables.empty()) {
        const auto fit =
            crowdsage::combine_classifiers(data.evidence, std::span<const crowdsage::DistributionTable<Scalar>>(tables),
                                           {.threads = options.threads, .communicator = data.shards});
        const auto weight = [&](const std::string& name) {
            return join(fixed(fit.weights[&name - names.data()]), " for ", name);
        };
        note(data.notes, "the classifiers' weights are ", first_few(names, ", ", weight),
             fit.fitted_items > 0 ? "; they were fitted on " + counted(fit.fitted_items, "item")
                                  : "; there is no vote or known label to fit them on");
        for (const std::size_t place : fit.learned_votes) {
            warn(data.notes, names[place], " ", learned_votes_warning);
        }
    }
}

}  // namespace

void add_evidence(const Inputs& inputs, const ReadOptions& options, Dataset& data) {
    crowdsage::Taxonomy taxonomy = data.evidence.taxonomy();
    std::vector<crowdsage::DistributionTable<Scalar>> tables;
    std::vector<Key> outside;
    std::array<Notes, 3> notes;
    data.evidence.grow({data.classes.size(), data.items.size(), data.annotators.size()});
    // Only the calling thread may talk to other shards.
    crowdsage::Parallel(data.shards.shards() > 1 ? 1 : options.threads)
        .for_blocks(notes.size(), [&](std::size_t job, std::size_t /*worker*/) {
            if (job == 0) {
                add_answers(inputs, options, data, notes[job]);
            } else if (job == 1) {
                std::ranges::transform(inputs.priors, std::back_inserter(tables), [&](const auto& priors) {
                    return tabulate(priors, inputs, options, data, notes[job]);
                });
            } else {
                outside = compare_files(inputs, options, data, notes[job]);
            }
        });
    std::ranges::for_each(notes,
                          [&](const Notes& part) { data.notes.insert(data.notes.end(), part.begin(), part.end()); });
    std::ranges::for_each(outside, [&](Key id) { taxonomy.set_outside(crowdsage::ClassId{id}); });
    data.evidence.set_taxonomy(std::move(taxonomy));
    set_priors(std::move(tables), inputs, options, data);
    data.all_items = data.shards.sum(data.items.size());
    data.quiz_answers = data.shards.sum(data.evidence.quiz_answers());
    data.classified = data.shards.any(data.evidence.priors().listed() > 0);
}

}  // namespace support
