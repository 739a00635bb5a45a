#include "aggregate/outcome.hpp"

#include <map>

namespace aggregate {
namespace {

/// The runner-up of a known label: the other class with the most votes, and of those the classifier's best. It is
/// no_class if neither names another.
crowdsage::ClassId rival(crowdsage::ClassId known, std::span<const crowdsage::Vote> votes,
                         const crowdsage::DistributionView<support::Scalar>& prior) {
    std::map<crowdsage::ClassId, std::pair<double, support::Scalar>> backing;
    for (const crowdsage::Vote& vote : votes) {
        backing[vote.label].first += vote.weight;
    }
    for (const auto& [label, probability] : prior.listed()) {
        backing[label].second = probability;
    }
    backing[known] = {};
    const auto best = *std::ranges::max_element(backing, {}, [](const auto& entry) { return entry.second; });
    return best.second > backing[known] ? best.first : crowdsage::no_class;
}

/// Votes for groups can leave one class by elimination, but the list may lack its relatives. So nothing is validated
/// deeper than a vote, a score or a known label names it.
void stop_at_named_taxa(Outcome& outcome) {
    const crowdsage::Evidence<support::Scalar>& evidence = outcome.data.evidence;
    const crowdsage::Taxonomy& tree = evidence.taxonomy();
    outcome.parallel.for_ranges(
        outcome.decisions.size(), 4096, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t id = begin; id < end; ++id) {
                const auto item = static_cast<crowdsage::ItemId>(id);
                const auto is_named = [&](crowdsage::Taxon taxon) {
                    const auto holds = [&](crowdsage::Taxon inner) { return tree.contains(taxon, inner); };
                    return outcome.votes.group_votes(item).empty() || holds(evidence.known_taxon(item)) ||
                           std::ranges::any_of(outcome.votes[item], holds, &crowdsage::Vote::label) ||
                           std::ranges::any_of(outcome.votes.group_votes(item), holds, &crowdsage::GroupVote::group) ||
                           std::ranges::any_of(evidence.priors()[item].listed(),
                                               [&](const auto& entry) { return holds(entry.label); });
                };
                if (support::Decision& decision = outcome.decisions[id];
                    decision.status == crowdsage::LabelStatus::validated && !is_named(decision.label)) {
                    decision.status = crowdsage::LabelStatus::open;
                }
                while (outcome.taxa && !(*outcome.taxa)[id].taxon.empty() && !is_named((*outcome.taxa)[id].taxon)) {
                    const crowdsage::Taxon above = tree.parent((*outcome.taxa)[id].taxon);
                    (*outcome.taxa)[id] = {above, above.empty() ? 0
                                                                : static_cast<support::Scalar>(taxon_probability(
                                                                      outcome.inference.posterior[item], tree, above))};
                }
            }
        });
}

}  // namespace

void label_items(Outcome& outcome, bool with_taxa, const Measuring& measuring) {
    set_up_audit(outcome);
    outcome.inference = support::infer_labels(outcome.data.evidence, outcome.options, outcome.parallel.threads());
    const double threshold = outcome.options.threshold;
    outcome.decisions = decide_all(outcome.data, outcome.inference.posterior, threshold, outcome.parallel);
    if (with_taxa) {
        outcome.taxa = decide_taxa(outcome.data, outcome.inference.posterior, threshold, outcome.parallel);
    }
    complete_decisions(outcome);
    stop_at_named_taxa(outcome);
    if (measuring.precision) {
        validate_by_audit(outcome, whole_audit(outcome), *measuring.precision);
    }
    measure_precision(outcome, measuring);
    outcome.findings = find_warnings(outcome);
}

void complete_decisions(Outcome& outcome) {
    const crowdsage::Evidence<support::Scalar>& evidence = outcome.data.evidence;
    outcome.votes = crowdsage::VoteTable(evidence, outcome.parallel);
    for (std::uint32_t id = 0; id < outcome.decisions.size(); ++id) {
        const crowdsage::ItemId item{id};
        support::Decision& decision = outcome.decisions[id];
        if (decision.status == crowdsage::LabelStatus::known) {
            decision.runner_up.label = rival(decision.label, outcome.votes[item], evidence.priors()[item]);
        } else if (!evidence.has_evidence(item)) {
            decision = {};
        }
    }
}

std::array<std::size_t, 4> count_statuses(const Outcome& outcome) {
    std::array<std::size_t, 4> counts{};
    for (const support::Decision& decision : outcome.decisions) {
        ++counts[static_cast<std::size_t>(decision.status)];
    }
    std::ranges::for_each(counts, [&](std::size_t& count) { count = outcome.data.shards.sum(count); });
    return counts;
}

std::vector<Queued> queue_items(const Outcome& outcome) {
    std::vector<Queued> queue;
    for (std::uint32_t id = 0; id < outcome.decisions.size(); ++id) {
        if (const crowdsage::ItemId item{id};
            !support::is_settled(outcome.decisions[id]) && (outcome.removed.empty() || !outcome.removed[id])) {
            queue.push_back({item, label_worth(outcome.inference.posterior[item], count_votes(outcome, item).voters)});
        }
    }
    std::ranges::stable_sort(queue, std::greater(), [](const Queued& each) { return each.worth.for_expert; });
    return queue;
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
