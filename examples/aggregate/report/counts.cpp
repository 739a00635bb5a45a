// The commonest classes, with their counts, if there is an audit.

#include "aggregate/report/sections.hpp"

namespace aggregate::report {

std::string counts(const Outcome& outcome) {
    constexpr std::size_t most = 20;
    if (outcome.data.drawn.empty()) {
        return "";
    }
    support::Notes notes;
    std::vector<crowdsage::TaxonCount> all = count_items(outcome, {}, notes);
    std::erase_if(all, [](const crowdsage::TaxonCount& each) { return each.taxon.is_group(); });
    keep_best(all, most, &crowdsage::TaxonCount::count);
    const auto whole = [](double count) { return number(static_cast<std::size_t>(std::llround(count))); };
    std::vector<html::Row> rows;
    rows.reserve(all.size());
    for (const auto& [stratum, taxon, count, low, high] : all) {
        rows.push_back({name(outcome.data.classes, index(taxon.label())), whole(count),
                        low && high ? support::join(whole(*low), " to ", whole(*high)) : "not measured"});
    }
    return html::heading("The commonest classes") +
           html::paragraph("These counts are", notes.front().substr(notes.front().find(' ')),
                           ". --counts lists them all.") +
           html::table({"Class", "Items", "95% interval"}, rows);
}

}  // namespace aggregate::report
