// What is amiss with the classifier, the voters and the labels.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "aggregate/outcome.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

using crowdsage::ItemId;
using crowdsage::LabelStatus;
using support::counted;
using support::first_few;
using support::join;
using support::note;
using support::warn;

/// Less than this is what honest voters seem to copy when a picture misleads them as it misleads the classifier.
constexpr double notable_echoes = 0.1;

std::string as_percent(double share) {
    return join(support::fixed(100 * share, 0), "%");
}

void check_classifier(const crowdsage::Findings& findings, const support::Dataset& data, support::Notes& notes) {
    const auto name = [&](crowdsage::ClassId label) { return support::shown(data.classes[label]); };
    if (findings.classifier_useless) {
        warn(notes,
             "the classifier is of no use as it stands: the voters agree with each other, but with its best "
             "class hardly more often than chance; check that its class ids and item ids are those of the votes");
    }
    if (findings.classifier_learned_votes) {
        warn(notes, "the classifier ", support::learned_votes_warning, "; if it never saw them, fix learned_votes=0");
    }
    if (!findings.lacking_classes.empty()) {
        warn(notes, "the classifier seems to lack ", counted(findings.lacking_classes.size(), "class"),
             " that the votes find far more often: ", first_few(findings.lacking_classes, ", ", name));
    }
    if (!findings.classifier_mistakes.empty()) {
        const auto describe = [&](const crowdsage::ClassifierMistake& mistake) {
            return join(name(mistake.predicted), " for ", name(mistake.voted), " (", as_percent(mistake.share), ")");
        };
        warn(notes, "the classifier seems to confuse classes; going by the votes, it says ",
             first_few(findings.classifier_mistakes, ", ", describe));
    }
}

void check_voters(const crowdsage::Findings& findings, const support::Dataset& data, support::Notes& notes) {
    if (const auto share = findings.accepted_share) {
        notes.push_back(
            join(*share >= notable_echoes ? "warning: " : "note: ", "about ", as_percent(*share),
                 " of the votes that were shown a suggestion seem just to have accepted it, and do not count as a "
                 "fresh look"));
    }
    if (const auto share = findings.copied_share; share && *share >= notable_echoes) {
        warn(notes, "about ", as_percent(*share), " of the votes seem to accept the classifier's best class as a ",
             "suggestion, and do not count as a fresh look; if voters saw a label, give it in a column shown");
    }
    const auto name = [&](crowdsage::AnnotatorId account) { return support::shown(data.annotators[account]); };
    const auto describe = [&](const auto& group) { return first_few(group, ", ", name); };
    if (!findings.twin_accounts.empty()) {
        warn(notes, "some accounts cast nearly the same votes even against the crowd: ",
             first_few(findings.twin_accounts, "; ", describe),
             ". Each group is one person or a panel of experts, so the items that they voted on stay near 0.9 or "
             "below; keep one account of each person, or give known labels for some dozens of those items");
    }
    if (!findings.linked_accounts.empty()) {
        warn(notes, "", counted(findings.linked_accounts.size(), "group"),
             " of linked accounts, whose mistakes coincide far above chance; each counts as one annotator: ",
             first_few(findings.linked_accounts, "; ", describe),
             ". If the crowd is wrong and they are right, known labels for some dozens of their items will show it");
    }
}

void check_losing_classes(const Outcome& outcome, support::Notes& notes) {
    std::vector<int> voted(outcome.data.classes.size());
    std::vector<int> won(voted.size());
    for (std::size_t item = 0; item < outcome.decisions.size() && !voted.empty(); ++item) {
        if (const crowdsage::ClassId label = outcome.decisions[item].label; label != crowdsage::no_class) {
            won[index(label)] = 1;
        }
        for (const crowdsage::Vote& vote : outcome.votes[static_cast<ItemId>(item)]) {
            voted[index(vote.label)] = 1;
        }
    }
    voted = outcome.data.shards.sum_each(std::move(voted));
    won = outcome.data.shards.sum_each(std::move(won));
    std::vector<std::size_t> losing;
    for (std::size_t label = 0; label < voted.size(); ++label) {
        if (voted[label] > 0 && won[label] == 0) {
            losing.push_back(label);
        }
    }
    if (!losing.empty()) {
        const auto name = [&](std::size_t label) { return support::shown(outcome.data.classes[label]); };
        note(notes, "", counted(losing.size(), "class"), " got votes but won no item: ", first_few(losing, ", ", name));
    }
}

void check_unvoted_labels(const Outcome& outcome, support::Notes& notes) {
    std::size_t count = 0;
    for (std::size_t item = 0; item < outcome.decisions.size(); ++item) {
        const support::Decision& decision = outcome.decisions[item];
        const auto votes = outcome.votes[static_cast<ItemId>(item)];
        const auto holds = [&](const crowdsage::GroupVote& vote) {
            return vote.allows(decision.label, outcome.data.evidence.taxonomy());
        };
        const bool voted = std::ranges::find(votes, decision.label, &crowdsage::Vote::label) != votes.end() ||
                           std::ranges::any_of(outcome.votes.group_votes(static_cast<ItemId>(item)), holds);
        count += votes.empty() || voted || decision.status == LabelStatus::known ? 0 : 1;
    }
    count = outcome.data.shards.sum(count);
    if (count > 0) {
        note(notes, "on ", counted(count, "item"), " nobody voted for the winner; ", support::option("explain"),
             " says why it won");
    }
}

/// Where less than half of the labels reach the threshold, users need to know how near the others are.
void check_reach(const Outcome& outcome, support::Notes& notes) {
    const support::Dataset& data = outcome.data;
    const auto count = [&](double least) {
        return data.shards.sum(std::ranges::count_if(outcome.decisions, [least](const support::Decision& decision) {
            return decision.status != LabelStatus::known && decision.probability >= static_cast<support::Scalar>(least);
        }));
    };
    const auto labels = count(0);
    if (!outcome.inference.model || outcome.claim || data.votes == 0 || outcome.options.threshold <= 0.95 ||
        2 * count(outcome.options.threshold) >= labels) {
        return;
    }
    const std::string reached = support::join(count(0.95), " of ", counted(static_cast<std::size_t>(labels), "label"),
                                              " reach 0.95 and ", count(0.9), " reach 0.9. ");
    if (outcome.inference.model->parameters().shared_error > 1 - outcome.options.threshold) {
        note(notes, "", reached,
             "More votes would not lift them to the threshold, since even the surest are wrong too often "
             "(shared_error); it takes an expert, or voters or a classifier that make other mistakes");
        return;
    }
    note(notes, "", reached, "What would lift them: ",
         support::when(!data.classified, "a classifier's scores (", support::option("priors"),
                       "), since voters alone can all make one mistake; "),
         support::when(outcome.hidden.empty(), "a few hundred labels from an expert, on items that ",
                       support::option("audit"), " draws; "),
         "more votes on the open items, from people who know their classes");
}

/// Files whose ids are shifted or shuffled still share names, but their labels agree only by chance.
void check_chance_agreement(const Outcome& outcome, support::Notes& notes) {
    const auto& priors = outcome.data.evidence.priors();
    std::vector<double> voted(priors.classes());
    std::vector<double> predicted(priors.classes());
    double votes = 0;
    double agreeing = 0;
    constexpr std::size_t enough_items = 500'000;
    const crowdsage::Communicator& shards = outcome.data.shards;
    const std::size_t step = outcome.data.all_items / enough_items + 1;
    for (auto id = (step - shards.sum_before(priors.items()) % step) % step; id < priors.items(); id += step) {
        const auto item = static_cast<ItemId>(id);
        const auto listed = priors[item].listed();
        if (listed.empty()) {
            continue;
        }
        const crowdsage::ClassId best =
            std::ranges::max(listed, {}, [](auto entry) { return entry.probability; }).label;
        for (const crowdsage::Vote& vote : outcome.votes[item]) {
            voted[index(vote.label)] += vote.weight;
            predicted[index(best)] += vote.weight;
            votes += vote.weight;
            agreeing += vote.label == best ? vote.weight : 0;
        }
    }
    voted = shards.sum_each(std::move(voted));
    predicted = shards.sum_each(std::move(predicted));
    votes = shards.sum(votes);
    agreeing = shards.sum(agreeing);
    // With few votes, or nearly one class, matching files would not stand out from chance either.
    if (votes < 50 || outcome.inference.findings.classifier_useless) {
        return;
    }
    const double chance = std::inner_product(voted.begin(), voted.end(), predicted.begin(), 0.0) / (votes * votes);
    if (chance < 0.9 && agreeing / votes <= chance + 2 * std::sqrt(chance * (1 - chance) / votes)) {
        warn(notes, "", support::fixed(100 * agreeing / votes, 1),
             "% of votes name the classifier's best class, and chance gives ", support::fixed(100 * chance, 1),
             "%; the ids of the two files probably do not match, or one is no better than guessing");
    }
}

}  // namespace

support::Notes find_warnings(const Outcome& outcome) {
    support::Notes notes;
    if (outcome.data.votes == 0 && outcome.data.classified && outcome.hidden.empty()) {
        warn(notes, "no vote has checked the classifier, so a validated label is only as sure as it claims to be");
    }
    check_classifier(outcome.inference.findings, outcome.data, notes);
    check_voters(outcome.inference.findings, outcome.data, notes);
    check_chance_agreement(outcome, notes);
    check_reach(outcome, notes);
    check_unvoted_labels(outcome, notes);
    check_losing_classes(outcome, notes);
    return notes;
}

}  // namespace aggregate
