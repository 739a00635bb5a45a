// How many labels can be trusted and why, and which items need an expert.

#include <array>
#include <cmath>
#include <numeric>

#include "aggregate/report/sections.hpp"
#include "support/shards/texts.hpp"

namespace aggregate::report {
namespace {

using crowdsage::ItemId;
using crowdsage::LabelStatus;
using html::paragraph;

/// The classifier's best class, or no_class.
crowdsage::ClassId predicted(const Outcome& outcome, ItemId item) {
    const auto prior = outcome.data.evidence.priors()[item];
    return prior.listed().empty() ? crowdsage::no_class : prior.top().label;
}

/// The items that have the same kind of evidence for their label.
struct Kind {
    std::size_t items = 0;
    std::size_t validated = 0;
    std::size_t voters = 0;
    double probability = 0;

    void operator+=(const Kind& more) {
        *this = {items + more.items, validated + more.validated, voters + more.voters, probability + more.probability};
    }
};

constexpr std::array<const char*, 6> vote_kinds{
    "Three or more, all for it", "Two, both for it", "One, for it", "Some for it", "None for it", "No votes"};
constexpr std::array<const char*, 3> classifier_kinds{"Agrees", "Disagrees", "None"};

std::string evidence_table(const Outcome& outcome) {
    std::array<std::array<Kind, classifier_kinds.size()>, vote_kinds.size()> kinds{};
    for (std::size_t id = 0; id < outcome.decisions.size(); ++id) {
        const support::Decision& decision = outcome.decisions[id];
        if (decision.status == LabelStatus::known) {
            continue;
        }
        const auto [voters, for_label] = count_votes(outcome, static_cast<ItemId>(id));
        const crowdsage::ClassId best = predicted(outcome, static_cast<ItemId>(id));
        const bool unanimous = for_label == static_cast<double>(voters);
        const std::size_t votes =
            for_label == 0 ? (voters == 0 ? 5 : 4) : (unanimous ? 3 - std::min<std::size_t>(voters, 3) : 3);
        kinds[votes][best == crowdsage::no_class ? 2 : (best == decision.label ? 0 : 1)] +=
            {1, decision.status == LabelStatus::validated ? 1U : 0U, voters, decision.probability};
    }
    std::vector<html::Row> rows;
    for (std::size_t votes = 0; votes < vote_kinds.size(); ++votes) {
        for (std::size_t classifier = 0; classifier < classifier_kinds.size(); ++classifier) {
            if (const Kind kind = outcome.data.shards.sum(kinds[votes][classifier]); kind.items > 0) {
                const auto items = static_cast<double>(kind.items);
                rows.push_back({vote_kinds[votes], classifier_kinds[classifier], number(kind.items),
                                support::fixed(static_cast<double>(kind.voters) / items, 1),
                                html::percent(kind.probability / items), number(kind.validated)});
            }
        }
    }
    const char* const cause =
        outcome.options.method == "majority"
            ? "A label's probability is about its share of the votes, or without votes the classifier's."
            : "A label's probability rises with the votes for it, with those voters' records and with any classifier's "
              "support.";
    return (rows.empty() ? "" : paragraph(cause, " This is what the labels that are not known rest on:")) +
           html::table({"Votes", "Classifier", "Items", "Mean votes", "Mean probability", "Validated"}, rows, 2);
}

/// What true labels, or else the method alone, say of the validated ones. It expects `doubt` of those to be wrong.
std::string verdict(const Outcome& outcome, std::size_t validated, double doubt) {
    if (const auto& claim = outcome.claim) {
        return paragraph(outcome.measured ? "This is measured. " : "", describe_claim(*claim, outcome.data.all_items),
                         " ", describe_next_round(*claim));
    }
    std::string measured;
    const auto measure = [&](const std::vector<crowdsage::HeldOutLabel>& labels, std::string_view which) {
        const auto test =
            crowdsage::estimate_precision(labels, static_cast<support::Scalar>(outcome.options.threshold));
        if (test.precision) {
            measured += paragraph("This is measured. Of the ", number(test.validated), which, ", ", number(test.right),
                                  " were right: a precision of ", share(test.right, test.validated), " (95% interval ",
                                  html::percent(test.low), " to ", html::percent(test.high), ").");
        }
    };
    measure(outcome.hidden, " known labels that reached the threshold while hidden");
    measure(scored_by_truth(outcome), " items in --truth that reached the threshold");
    if (!measured.empty() || validated == 0) {
        return measured;
    }
    return paragraph(
        "This is only modelled. The method expects about ", support::fixed(doubt, doubt < 10 ? 1 : 0),
        " of the validated labels to be wrong. ",
        "Too few true labels, or none, have tested that, and voters who share a mistake can make it too sure.");
}

}  // namespace

std::string trust(const Outcome& outcome) {
    double doubt = 0;
    for (const support::Decision& decision : outcome.decisions) {
        doubt += decision.status == LabelStatus::validated ? 1 - decision.probability : 0;
    }
    doubt = outcome.data.shards.sum(doubt);
    const auto [validated, open, tied, known] = count_statuses(outcome);
    const std::size_t items = outcome.data.all_items;
    std::string section = support::join(
        html::heading("How many labels can be trusted"), "<p><strong>", number(validated), " of ", number(items),
        " labels", items > 0 ? " (" + share(validated, items) + ")" : "", " are validated</strong> ",
        outcome.claim ? "by the audit" : "at the threshold " + html::percent(outcome.options.threshold),
        ". Of the rest, ", number(known), " are known, ", number(open), " open and ", number(tied), " tied.</p>\n",
        verdict(outcome, validated, doubt));
    if (outcome.taxa) {
        const auto groups =
            std::ranges::count_if(*outcome.taxa, [](const auto& named) { return named.taxon.is_group(); });
        section += paragraph("For ", number(outcome.data.shards.sum(groups)),
                             " items whose class is in doubt, the taxon is a group.");
    }
    return section + evidence_table(outcome);
}

std::string expert_items(const Outcome& outcome) {
    constexpr std::size_t most = 20;
    std::vector<Queued> queue = queue_items(outcome);
    const support::Dataset& data = outcome.data;
    std::erase_if(queue, [&](const Queued& each) { return !data.evidence.has_evidence(each.item); });
    const std::size_t unsettled = data.shards.sum(queue.size());
    queue.resize(std::min(queue.size(), most));
    std::vector<double> merits;
    std::vector<std::string> cells;
    for (const auto& [item, worth] : queue) {
        const support::Decision& decision = outcome.decisions[index(item)];
        const auto [voters, for_label] = count_votes(outcome, item);
        // Of the classes that the item does not list, none is likelier than another.
        const auto listed = outcome.inference.posterior[item].listed();
        const bool is_named =
            std::ranges::any_of(listed, [&](const auto& entry) { return entry.label == decision.runner_up.label; });
        merits.push_back(worth.for_expert);
        cells.insert(cells.end(),
                     {name(data.items, index(item)), name(data.classes, index(decision.label)),
                      is_named ? name(data.classes, index(decision.runner_up.label)) : "",
                      name(data.classes, index(predicted(outcome, item))), html::percent(decision.probability),
                      voters == 0 ? "no votes" : support::join(std::round(10 * for_label) / 10, " of ", voters)});
    }
    html::Row header{"Item", "Label", "Runner-up", "Classifier's best", "Probability", "Votes for the label"};
    // The first of all shards are among each one's first.
    merits = data.shards.gather(std::move(merits));
    cells = support::gather_texts(cells, data.shards);
    std::vector<std::size_t> order(merits.size());
    std::iota(order.begin(), order.end(), 0);
    keep_best(order, most, [&](std::size_t place) { return merits[place]; });
    std::vector<html::Row> rows;
    rows.reserve(order.size());
    for (const std::size_t place : order) {
        rows.emplace_back(cells.data() + place * header.size(), cells.data() + (place + 1) * header.size());
    }
    if (!data.classified) {
        header.erase(header.begin() + 3);
        std::ranges::for_each(rows, [](html::Row& row) { row.erase(row.begin() + 3); });
    }
    return html::heading("What an expert should see first") +
           (rows.empty()
                ? paragraph("No item with any evidence is open.")
                : paragraph("The first ", rows.size(), " of ", number(unsettled),
                            " open or tied items, those most likely to be wrong first. --queue lists them all. Give "
                            "the expert's answers back with --known, and a column picked that is true.")) +
           html::table(header, rows, header.size() - 2);
}

}  // namespace aggregate::report
