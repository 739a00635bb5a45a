// The audit of a run: which known labels are a sample, what they show, and what to draw next.

#include <string>
#include <vector>

#include "aggregate/outcome.hpp"
#include "support/hidden_labels.hpp"
#include "support/output/progress.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

using crowdsage::ItemId;
using support::counted;
using support::join;
using support::with_commas;

std::string percent(double share) {
    return join(static_cast<float>(100 * share), "%");
}

}  // namespace

void set_up_audit(Outcome& outcome) {
    support::Dataset& data = outcome.data;
    const std::uint64_t first = data.shards.sum_before(data.evidence.items());
    std::vector<ItemId> known;
    std::vector<ItemId> unmarked;  // With ids over all shards.
    for (std::uint32_t id = 0; id < data.evidence.items(); ++id) {
        if (const ItemId item{id}; !data.evidence.known_taxon(item).empty()) {
            known.push_back(item);
            unmarked.insert(unmarked.end(), data.evidence.picked(item) ? 0 : 1, static_cast<ItemId>(first + id));
        }
    }
    if (!data.shards.any(!known.empty())) {
        return;
    }
    {
        const support::HiddenLabels hidden(data.evidence, known);
        outcome.blind = support::infer_labels(data.evidence, outcome.options, outcome.parallel.threads()).posterior;
    }
    outcome.audit = make_audit(*outcome.blind, *outcome.blind, data.evidence);
    outcome.audit.items = data.shards.gather(std::move(outcome.audit.items));
    std::vector<bool> is_drawn(outcome.audit.items.size());
    std::ranges::for_each(data.drawn, [&](const auto& drawn) { is_drawn[index(drawn.item)] = true; });
    unmarked = data.shards.gather(std::move(unmarked));
    std::erase_if(unmarked, [&](ItemId item) { return is_drawn[index(item)]; });
    if (!take_as_drawn(outcome.audit, unmarked)) {
        support::warn(outcome.precision, "the ", counted(unmarked.size(), "known label"),
                      " that were not drawn are on items that plainly differ from the others, so they measure nothing; "
                      "if they were picked by hand, say so with true in a column picked, or they can make all "
                      "probabilities too cautious");
    }
    if (!data.drawn.empty()) {
        outcome.audit.drawn = data.drawn;
    }
}

crowdsage::Audit whole_audit(const Outcome& outcome) {
    const support::Dataset& data = outcome.data;
    const auto& current = outcome.inference.posterior;
    crowdsage::Audit audit = make_audit(outcome.blind ? *outcome.blind : current, current, data.evidence,
                                        outcome.blind ? outcome.audit.drawn : data.drawn);
    audit.items = data.shards.gather(std::move(audit.items));
    return audit;
}

void validate_by_audit(Outcome& outcome, const crowdsage::Audit& audit, double precision) {
    using crowdsage::LabelStatus;
    const support::ProgressLine line("judging the audit");
    outcome.claim = claim_precision(audit, precision);
    for (support::Decision& decision : outcome.decisions) {
        decision.status = decision.status == LabelStatus::validated ? LabelStatus::open : decision.status;
    }
    const std::uint64_t first = outcome.data.shards.sum_before(outcome.decisions.size());
    for (const ItemId item : outcome.claim->items) {
        if (const std::uint64_t id = index(item) - first; id < outcome.decisions.size()) {
            support::Decision& decision = outcome.decisions[id];
            // A tie may have been broken the other way.
            const auto top = outcome.inference.posterior[static_cast<ItemId>(id)].top();
            decision.runner_up =
                decision.label == top.label ? decision.runner_up : decltype(top){decision.label, decision.probability};
            decision = {top.label, top.probability, decision.runner_up, LabelStatus::validated};
            if (outcome.taxa) {
                (*outcome.taxa)[id] = {top.label, top.probability};
            }
        }
    }
}

std::string describe_claim(const crowdsage::PrecisionClaim& claim, std::size_t items) {
    std::string found = join("a random sample of ", with_commas(claim.audited),
                             claim.items.empty() ? " items" : " other items with equally sure labels", ", and ",
                             claim.wrong, " of those labels ", claim.wrong == 1 ? "was" : "were", " wrong.");
    const auto as_wrong = [](std::size_t count) { return join(count == 1 ? "counts" : "count", " as wrong"); };
    if (claim.undecided > 0) {
        found +=
            join(" Another ", claim.undecided, " got no class from the experts, and ", as_wrong(claim.undecided), ".");
    }
    if (claim.displaced > 0) {
        found += join(" The audit does not match the evidence for ", counted(claim.displaced, "item"), ", which ",
                      as_wrong(claim.displaced), ".");
    }
    if (claim.items.empty()) {
        const auto failed = static_cast<double>(claim.wrong + claim.undecided + claim.displaced);
        found +=
            failed < (1 - claim.precision) * static_cast<double>(claim.audited) ? " That sample is too small." : "";
        return claim.audited == 0 ? join("No audit shows a precision of ", percent(claim.precision), " yet.")
                                  : join("The audit shows a precision of ", percent(claim.precision),
                                         " for no set of labels. Experts were given ", found);
    }
    return join("With ", percent(claim.confidence), " confidence, at least ", percent(claim.precision), " of the ",
                with_commas(claim.items.size()), " validated labels (of ", with_commas(items),
                " items) are right. Experts were given ", found);
}

std::string describe_next_round(const crowdsage::PrecisionClaim& claim) {
    if (claim.displaced > 0) {
        return "To mend that, give the votes as they were at the draw, and the rounds in their order, with every row "
               "and every digit of the chances.";
    }
    if (claim.undecided > claim.wrong && claim.items.empty()) {
        return "Have the experts name the items that have no class yet.";
    }
    if (claim.more_labels == 0) {
        return "A further round would probably validate few labels for the experts' work. More votes would help, or a "
               "lower precision.";
    }
    return join("If experts label about ", with_commas(claim.more_labels), " more items, about ",
                with_commas(claim.more_items), " labels will probably be validated.");
}

std::vector<crowdsage::DrawnItem> draw_round(const Outcome& outcome, const crowdsage::AuditOptions& options,
                                             std::uint64_t seed) {
    const support::ProgressLine line("drawing the audit");
    crowdsage::Audit audit = whole_audit(outcome);
    audit.drawn = outcome.data.drawn;  // Once some labels are drawn, no others are a sample.
    crowdsage::Random random(seed + (audit.drawn.size() << 32U));  // Each round has random numbers of its own.
    return draw_audit(audit, options, random);
}

std::vector<crowdsage::TaxonCount> count_items(const Outcome& outcome, std::span<const std::uint32_t> strata,
                                               support::Notes& notes) {
    const support::ProgressLine line("counting");
    const auto& evidence = outcome.data.evidence;
    if (outcome.blind && covers_all_items(outcome.audit)) {
        const auto is_blank = [&](const auto& drawn) { return !evidence.known(drawn.item); };
        const auto blank = static_cast<std::size_t>(std::ranges::count_if(outcome.audit.drawn, is_blank));
        notes.push_back(
            join("counts: corrected by ", counted(outcome.audit.drawn.size() - blank, "label"), " from experts",
                 outcome.data.drawn.empty() ? ", which must have been sampled at random" : "", ", with 95% intervals",
                 blank > 0 ? join("; those are wider for the ", blank, " drawn items that got no class") : ""));
        return count_taxa(*outcome.blind, evidence, outcome.audit, strata);
    }
    notes.push_back(join("counts: only modelled, and so without intervals; those take an ", support::option("audit"),
                         " that is drawn for counts",
                         outcome.data.drawn.empty() ? "" : ", with every row and digit, and no items added since"));
    return count_taxa(outcome.inference.posterior, evidence, strata);
}

}  // namespace aggregate
