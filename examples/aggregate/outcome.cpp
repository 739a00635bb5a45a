#include "aggregate/outcome.hpp"

namespace aggregate {

void label_items(Outcome& outcome, bool with_taxa, std::optional<Measuring> measuring) {
    outcome.inference = support::infer_labels(outcome.data.evidence, outcome.options, outcome.parallel.threads());
    if (measuring) {
        measure_precision(outcome, *measuring);
    }
    const double threshold = outcome.options.threshold;
    outcome.decisions = decide_all(outcome.data, outcome.inference.posterior, threshold, outcome.parallel);
    if (with_taxa) {
        outcome.taxa = decide_taxa(outcome.data, outcome.inference.posterior, threshold, outcome.parallel);
    }
    outcome.votes = crowdsage::VoteTable(outcome.data.evidence, outcome.parallel);
    for (std::size_t item = 0; item < outcome.decisions.size(); ++item) {
        if (support::Decision& decision = outcome.decisions[item]; decision.status == crowdsage::LabelStatus::known) {
            const auto id = static_cast<crowdsage::ItemId>(item);
            decision.runner_up.label =
                support::rival(decision.label, outcome.votes[id], outcome.data.evidence.priors()[id]);
        }
    }
    outcome.findings = find_warnings(outcome);
}

std::array<std::size_t, 4> count_statuses(const Outcome& outcome) {
    std::array<std::size_t, 4> counts{};
    for (const support::Decision& decision : outcome.decisions) {
        ++counts[static_cast<std::size_t>(decision.status)];
    }
    std::ranges::for_each(counts, [&](std::size_t& count) { count = outcome.data.shards.sum(count); });
    return counts;
}

VoteCount count_votes(const Outcome& outcome, crowdsage::ItemId item) {
    const auto votes = outcome.votes[item];
    VoteCount count{.voters = outcome.votes.group_votes(item).size()};
    for (std::size_t i = 0; i < votes.size(); ++i) {
        count.for_label += votes[i].label == outcome.decisions[index(item)].label ? votes[i].weight : 0;
        count.voters += i == 0 || votes[i].annotator != votes[i - 1].annotator ? 1 : 0;
    }
    return count;
}

}  // namespace aggregate
