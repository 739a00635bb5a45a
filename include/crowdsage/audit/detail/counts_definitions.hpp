#pragma once

// The definitions for audit/counts.hpp.

#include <algorithm>
#include <cmath>
#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/detail/correction.hpp>
#include <crowdsage/core/detail/spread.hpp>
#include <map>
#include <numeric>
#include <vector>

namespace crowdsage {
namespace detail::audit {

[[nodiscard]] inline double sum_of(const std::map<ItemId, double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0,
                           [](double sum, const auto& one) { return sum + one.second; });
}

/// The drawn items of the rounds that gave every item a chance.
struct Sample {
    std::map<ItemId, double>
        weights;  ///< With an expert's class: how many items each stands for, scaled to a mean of 1.
    std::map<ItemId, double> blanks;  ///< Without one: the share of all items that each stands for.

    Sample() = default;
    explicit Sample(const Rounds& rounds) {
        for (const Round& round : rounds.all) {
            if (!rounds.serves_counts(round)) {
                continue;
            }
            const auto size = static_cast<double>(round.frame.items.size() + round.rest.items.size());
            for (const Draw* draw : {&round.frame, &round.rest}) {
                for (const ItemId item : draw->items) {
                    if (const AuditItem& one = rounds.audit.items[index(item)]; !one.removed) {
                        (one.has_class ? weights : blanks)[item] = size / draw->chance;
                    }
                }
            }
        }
        const double answered = sum_of(weights);
        const double all = sum_of(blanks) + answered;
        std::ranges::for_each(weights,
                              [&](auto& one) { one.second *= static_cast<double>(weights.size()) / answered; });
        std::ranges::for_each(blanks, [&](auto& one) { one.second /= all; });
    }
};

/// Adds items up into cells, one stratum at a time. All arguments are borrowed.
template <class Scalar>
class CellCounter {
public:
    /// The cells of one rank.
    struct Level {
        std::vector<std::size_t> rows;  // In `counts`.
        std::vector<Cell> cells;
        std::vector<Trial> trials;
    };
    std::vector<TaxonCount> counts;
    std::map<std::size_t, Level> levels;
    double open_items = 0;

    CellCounter(const DistributionTable<Scalar>& table, const Evidence<Scalar>& evidence, const Sample& sample,
                std::span<const AuditItem> audited, std::span<const std::uint32_t> strata)
        : table_(table), evidence_(evidence), tree_(evidence.taxonomy()), sample_(sample) {
        check_range("the number of rows of probabilities", table.items(), evidence.items(), evidence.items());
        check_range("the number of columns of probabilities", table.classes(), evidence.classes(), evidence.classes());
        if (!strata.empty()) {
            check_range("the number of items' strata", strata.size(), evidence.items(), evidence.items());
        }
        std::map<std::uint32_t, std::vector<ItemId>> members;
        for (std::uint32_t id = 0; id < evidence.items(); ++id) {
            if (id >= audited.size() || !audited[id].removed) {
                members[strata.empty() ? 0 : strata[id]].push_back(ItemId{id});
            }
        }
        for (const auto& [stratum, items] : members) {
            cells_.assign(evidence.classes() + tree_.groups() + 1, {});
            const double before = open_items;
            std::ranges::for_each(items, [this](ItemId item) { add(item); });
            close(stratum, open_items - before, strata.empty() ? 0 : 0.05);
        }
    }

private:
    /// No taxon has the last cell, which stands for all classes.
    [[nodiscard]] Cell& cell(Taxon taxon) {
        return taxon.empty()
                   ? cells_.back()
                   : cells_[taxon.is_class() ? index(taxon.label()) : table_.classes() + index(taxon.group())];
    }

    void for_lineage(ClassId label, const auto& visit) {
        for (Taxon taxon = label; !taxon.empty(); taxon = tree_.parent(taxon)) {
            visit(taxon);
        }
    }

    void add(ItemId item) {
        const ClassId truth = evidence_.known(item).value_or(no_class);
        for_lineage(truth, [this](Taxon taxon) { ++cell(taxon).known; });
        const auto drawn = sample_.weights.find(item);
        if (truth != no_class && drawn == sample_.weights.end()) {
            return;
        }
        open_items += truth == no_class ? 1 : 0;
        const auto part = truth == no_class ? &Cell::open : &Cell::sample;
        const auto row = table_[item];
        const ClassId label = row.listed().empty() ? no_class : row.top().label;
        lineage_.clear();
        for_lineage(label, [this](Taxon taxon) { lineage_.push_back(taxon); });
        spread_.read(row, tree_, lineage_);
        spread_.add_up(totals_);
        spread_out(part);
        if (const auto blank = sample_.blanks.find(item); blank != sample_.blanks.end()) {
            for_lineage(label, [&](Taxon taxon) { cell(taxon).blank_inside += blank->second; });
            for_lineage(row.runner_up().label, [&](Taxon taxon) {
                cell(taxon).blank_beside += tree_.contains(taxon, label) ? 0 : blank->second;
            });
        }
        for (const Taxon taxon : lineage_) {
            const double probability = totals_[spread_.slot(taxon)];
            ++(cell(taxon).*part).labelled;
            (cell(taxon).*part).inside += probability;
            if (truth != no_class) {
                const bool wrong = !tree_.contains(taxon, truth);
                cell(taxon).extra += wrong ? 1 : 0;
                levels[tree_.rank(taxon)].trials.push_back({std::max(1 - probability, 0.0), drawn->second, wrong});
            }
        }
        for_lineage(truth,
                    [&](Taxon taxon) { cell(taxon).missing += std::ranges::count(lineage_, taxon) == 0 ? 1 : 0; });
    }

    /// Until close(), Mass::all is what each class under a cell gets, beyond what the cells above give it.
    void spread_out(Mass Cell::*part) {
        const Lumps& lumps = spread_.lumps;
        const auto each = [&](std::size_t slot) {
            return slot <= lumps.last() && lumps.size(slot) > 0 ? spread_.weights[slot] / lumps.size(slot) : 0;
        };
        for (std::size_t slot = 0; slot <= lumps.last(); ++slot) {
            const Taxon taxon = slot < lumps.first() ? Taxon(spread_.labels[slot]) : Taxon(lumps.group(slot));
            (cell(taxon).*part).all += each(slot) - each(lumps.above(slot));
        }
    }

    void close(std::uint32_t stratum, double room, double least) {
        for (const auto part : {&Cell::open, &Cell::sample}) {
            std::vector<double> totals(table_.classes(), (cells_.back().*part).all);
            for (std::uint32_t id = 0; id < totals.size(); ++id) {
                for_lineage(ClassId{id}, [&](Taxon taxon) { totals[id] += (cell(taxon).*part).all; });
            }
            std::ranges::for_each(cells_, [&](Cell& each) { (each.*part).all = 0; });
            for (std::uint32_t id = 0; id < totals.size(); ++id) {
                for_lineage(ClassId{id}, [&](Taxon taxon) { (cell(taxon).*part).all += std::max(totals[id], 0.0); });
            }
        }
        for (std::size_t at = 0; at + 1 < cells_.size(); ++at) {
            const Cell& each = cells_[at];
            const Taxon taxon = at < table_.classes() ? Taxon(static_cast<ClassId>(at))
                                                      : Taxon(static_cast<GroupId>(at - table_.classes()));
            if (tree_.size(taxon) > 0 && each.known + each.open.all + each.open.labelled + each.extra >= least) {
                Level& level = levels[tree_.rank(taxon)];
                level.rows.push_back(counts.size());
                level.cells.emplace_back(each).room = room;
                counts.push_back({stratum, taxon, each.known + each.open.all});
            }
        }
    }

    const DistributionTable<Scalar>& table_;
    const Evidence<Scalar>& evidence_;
    const Taxonomy& tree_;
    const Sample& sample_;
    std::vector<Cell> cells_;  // By class, and then by group.
    std::vector<Taxon> lineage_;
    Spread spread_;
    std::vector<double> totals_;
};

}  // namespace detail::audit

template <std::floating_point Scalar>
std::vector<TaxonCount> count_taxa(const DistributionTable<Scalar>& posterior, const Evidence<Scalar>& evidence,
                                   std::span<const std::uint32_t> strata) {
    return detail::audit::CellCounter<Scalar>(posterior, evidence, {}, {}, strata).counts;
}

template <std::floating_point Scalar>
std::vector<TaxonCount> count_taxa(const DistributionTable<Scalar>& blind, const Evidence<Scalar>& evidence,
                                   const Audit& audit, std::span<const std::uint32_t> strata) {
    using namespace detail::audit;
    const Sample sample{Rounds(audit)};
    CellCounter<Scalar> counter(blind, evidence, sample, audit.items, strata);
    if (sample.weights.empty()) {
        return std::move(counter.counts);
    }
    const double sampled = static_cast<double>(sample.weights.size()) / std::max(counter.open_items, 1.0);
    const double blank = sum_of(sample.blanks);
    for (const auto& [rank, level] : counter.levels) {
        const std::vector<Forecast> open = correct(level.cells, level.trials, sampled);
        for (std::size_t at = 0; at < open.size(); ++at) {
            // The items that experts could not name may all be mislabelled, in this taxon's favour or against it.
            const Cell& cell = level.cells[at];
            const double less = std::max(cell.blank_inside * counter.open_items, blank * open[at].low);
            const double more = std::max(cell.blank_beside * counter.open_items, blank * open[at].high);
            TaxonCount& count = counter.counts[level.rows[at]];
            count.count = cell.known + open[at].mean;
            count.low = cell.known + std::floor(std::max(open[at].low - less, 0.0) + 1e-6);
            count.high = cell.known + std::ceil(std::min(open[at].high + more, cell.room) - 1e-6);
            count.count = std::min(count.count, *count.high);
            count.low = std::min(*count.low, std::floor(count.count));
        }
    }
    return std::move(counter.counts);
}

}  // namespace crowdsage
