// The report as a whole, with its warnings and terms.

#include "aggregate/report/sections.hpp"

namespace aggregate {
namespace report {
namespace {

std::string overview(const Outcome& outcome) {
    const support::Dataset& data = outcome.data;
    return html::table({"Items", "Classes", "Annotators", "Votes", "Quiz answers", "Classifier", "Method"},
                       {{number(data.all_items), number(data.classes.size()), number(data.annotators.size()),
                         number(data.votes), number(data.quiz_answers), data.classified ? "yes" : "none",
                         outcome.options.method}},
                       0) +
           html::paragraph("The terms are explained at the end.");
}

std::string warnings(const Outcome& outcome) {
    std::vector<std::string> warnings;
    std::vector<std::string> notes;
    if (!outcome.inference.converged) {
        warnings.emplace_back("The method had not settled when it stopped, so the probabilities are rough.");
    }
    for (const support::Notes* lines : {&outcome.findings, &outcome.precision, &outcome.data.notes}) {
        for (const std::string& line : *lines) {
            if (line.starts_with("warning: ") || (line.starts_with("note: ") && lines != &outcome.precision)) {
                (line[0] == 'w' ? warnings : notes).push_back(line.substr(line.find(' ') + 1));
            }
        }
    }
    return html::heading("Warnings") + (warnings.empty() ? html::paragraph("There are none.") : html::list(warnings)) +
           (notes.empty() ? "" : html::paragraph("Also worth knowing:") + html::list(notes));
}

std::string terms() {
    return html::glossary({
        {"Item, class, label",
         "An item is a thing to identify, such as a photo. A class is what it can be, such as a species. Its label, or "
         "winner, is its likeliest class, and the runner-up is the next."},
        {"Annotator, vote",
         "An annotator is a person who answers. A vote is their answer on one item; one that names several classes is "
         "shared among them."},
        {"Quiz answer", "An answer given in training, on an example whose class was known."},
        {"Classifier", "A program that scored each item's classes, given with --priors."},
        {"Method",
         "How the evidence was combined. pooled weighs each vote by its annotator's record, and allows for items that "
         "mislead everyone. vibcc and vibcc2 weigh votes by what each annotator confuses. majority counts them."},
        {"Probability",
         "The method's own estimate of the chance that a label is right. Only true labels can check it."},
        {"Threshold, validated",
         "A label is validated if its probability reaches the threshold. With --precision, an audit decides instead."},
        {"Audit",
         "Items that were drawn at random, with known chances, for an expert to label. Only that measures anything."},
        {"Open, tied", "An open label is not validated. A tied one is no likelier than its runner-up."},
        {"Known label, hidden",
         "A true label that was given with --known. To test the method, each is hidden from it in turn. The test "
         "speaks for the other items only if the known ones were picked at random."},
        {"True label", "A known label, or one that was given with --truth, which the method never sees."},
        {"Precision", "The share of validated labels that are right."},
        {"Reliability", "Whether the probabilities mean what they say: of labels at 90%, nine in ten should be right."},
        {"95% interval", "The range in which a share probably lies, given how few cases it rests on."},
        {"Checked votes, accuracy",
         "A vote is checked if another voter, the classifier or a known label could contradict it. An annotator's "
         "accuracy is the share of those that the method expects to be right."},
        {"Linked and twin accounts",
         "Accounts whose votes are too alike to be independent. Linked ones count as one annotator; twins cannot "
         "validate a label alone."},
        {"Suggestion", "A label that a voter was shown before they answered."},
        {"Group, taxon",
         "With --taxonomy, a group is a set of classes, such as a genus. An item's taxon is the deepest class or group "
         "that reaches the threshold."},
    });
}

}  // namespace

std::string share(std::size_t part, std::size_t whole) {
    return whole > 0 ? html::percent(static_cast<double>(part) / static_cast<double>(whole)) : "";
}

std::string name(const support::Names& names, std::size_t id) {
    constexpr std::size_t longest = 200;
    const std::string whole = id < names.size() ? names[id] : "";
    std::size_t end = std::min(longest, whole.size());
    while (end < whole.size() && (static_cast<unsigned char>(whole[end]) & 0xC0U) == 0x80U) {  // Within a character.
        --end;
    }
    return end < whole.size() ? whole.substr(0, end) + "..." : whole;
}

}  // namespace report

std::string report_page(const Outcome& outcome) {
    using namespace report;
    std::string body;
    for (const auto section :
         {overview, trust, warnings, reliability, counts, expert_items, confused_pairs, annotators}) {
        body += section(outcome);
    }
    return html::page("Your labels", body + terms());
}

}  // namespace aggregate
