// What `pooled` found amiss with the classifier and the voters.

#include <string>

#include "aggregate/first_few.hpp"
#include "aggregate/outcome.hpp"
#include "support/errors.hpp"

namespace aggregate {
namespace {

using support::counted;
using support::join;
using support::tell;

/// Less than this is what honest voters seem to copy when a picture misleads them as it misleads the classifier.
constexpr double notable_echoes = 0.1;

std::string as_percent(double share) {
    return join(support::fixed(100 * share, 0), "%");
}

void tell_of_classifier(const crowdsage::Findings& findings, const support::Dataset& data) {
    const auto name = [&](crowdsage::ClassId label) { return support::shown(data.classes[label]); };
    if (findings.classifier_useless) {
        tell(
            "warning: the classifier is of no use as it stands: the voters agree with each other, but with its best "
            "class hardly more often than chance; check that its class ids and item ids are those of the votes");
    }
    if (!findings.lacking_classes.empty()) {
        tell(join("warning: the classifier seems to lack ", counted(findings.lacking_classes.size(), "class"),
                  " that the votes find far more often: ", first_few(findings.lacking_classes, ", ", name)));
    }
    if (!findings.classifier_mistakes.empty()) {
        const auto describe = [&](const crowdsage::ClassifierMistake& mistake) {
            return join(name(mistake.predicted), " for ", name(mistake.voted), " (", as_percent(mistake.share), ")");
        };
        tell(join("warning: the classifier seems to confuse classes; going by the votes, it says ",
                  first_few(findings.classifier_mistakes, ", ", describe)));
    }
}

void tell_of_voters(const crowdsage::Findings& findings, const support::Dataset& data) {
    if (const auto share = findings.accepted_share) {
        tell(join(*share >= notable_echoes ? "warning: " : "note: ", "about ", as_percent(*share),
                  " of the votes that were shown a suggestion seem just to have accepted it, and do not count as a "
                  "fresh look"));
    }
    if (const auto share = findings.copied_share; share && *share >= notable_echoes) {
        tell(join("warning: about ", as_percent(*share),
                  " of the votes seem to accept the classifier's best class as a ",
                  "suggestion, and do not count as a fresh look; if voters saw a label, give it in a column shown"));
    }
    const auto name = [&](crowdsage::AnnotatorId account) { return support::shown(data.annotators[account]); };
    const auto describe = [&](const auto& group) { return first_few(group, ", ", name); };
    if (!findings.twin_accounts.empty()) {
        tell(join("warning: some accounts cast nearly the same votes even against the crowd: ",
                  first_few(findings.twin_accounts, "; ", describe),
                  ". Each group is one person or a panel of experts, so the items that they voted on stay near 0.9 or "
                  "below; keep one account of each person, or give 40 known labels among those items"));
    }
    if (!findings.linked_accounts.empty()) {
        tell(join("warning: ", counted(findings.linked_accounts.size(), "group"),
                  " of linked accounts, whose mistakes coincide far above chance; each counts as one annotator: ",
                  first_few(findings.linked_accounts, "; ", describe),
                  ". If the crowd is wrong and they are right, 40 known labels among their items will show it"));
    }
}

}  // namespace

void tell_findings(const Outcome& outcome) {
    tell_of_classifier(outcome.inference.findings, outcome.data);
    tell_of_voters(outcome.inference.findings, outcome.data);
}

}  // namespace aggregate
