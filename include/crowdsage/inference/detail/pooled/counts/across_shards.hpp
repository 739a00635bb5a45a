#pragma once

#include <algorithm>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/inference/detail/pooled/counts/counts.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// Adds up the counts of all shards. Each gets the counts by class and everyone's totals, and the tables of those
// annotators who voted on its items.
namespace crowdsage::detail::pooled {

/// Adds up the sparse tables table_of(row), for the rows from `begin` up to `end`. One shard adds up a row, so that
/// none holds all shards' parts, and sends the sum to each shard on which wanted(row) holds.
template <class TableOf, class Wanted>
void add_up_rows(std::size_t begin, std::size_t end, const TableOf& table_of, const Wanted& wanted,
                 const Communicator& shards) {
    struct Entry {
        std::uint32_t row;
        typename std::remove_cvref_t<decltype(table_of(0))>::Entry cell;
    };
    std::vector<std::vector<Entry>> entries(shards.shards());
    const auto post = [&](std::uint32_t row, std::size_t shard) {
        table_of(row).for_each([&](auto key, auto value) { entries[shard].push_back({row, {key, value}}); });
    };
    const auto deliver = [&] {
        for (const Entry& entry : route_joined(std::exchange(entries, decltype(entries)(shards.shards())), shards)) {
            table_of(entry.row).at(entry.cell.key) += entry.cell.value;
        }
    };
    std::vector<std::vector<std::uint32_t>> requests(shards.shards());
    for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
        if (const std::size_t owner = row % shards.shards(); owner != shards.shard()) {
            requests[owner].insert(requests[owner].end(), wanted(row) ? 1 : 0, row);
            post(row, owner);
            table_of(row).clear();
        }
    }
    deliver();
    requests = shards.route(std::move(requests));
    for (std::size_t shard = 0; shard < requests.size(); ++shard) {
        std::ranges::for_each(requests[shard], [&](std::uint32_t row) { post(row, shard); });
    }
    deliver();
}

inline void add_up_shards(Counts& counts, Parts parts, const Communicator& shards) {
    const auto add_up_classes = [&](bool counted, auto& by_class) {
        if (counted) {
            by_class.classes = shards.sum_each(std::move(by_class.classes));
            add_up_rows(
                0, by_class.rows.size(), [&](std::size_t row) -> auto& { return by_class.rows.edit(row); },
                [](std::size_t /*row*/) { return true; }, shards);
        }
    };
    add_up_classes(parts.crowd, counts.crowd);
    add_up_classes(parts.classifier, counts.classifier);

    SharedList<AnnotatorCounts>& all = counts.annotators;
    for (std::size_t begin = 0, step = all.size() / 16 + 1; begin < all.size();
         begin += step) {  // In rounds, to save memory.
        const std::size_t end = std::min(begin + step, all.size());
        const auto add_up_tables = [&](bool counted, auto AnnotatorCounts::*table) {
            if (counted) {
                add_up_rows(
                    begin, end, [&](std::size_t row) -> auto& { return all.edit(row).*table; },
                    [&](std::size_t row) { return all[row].totals.votes > 0; }, shards);
            }
        };
        add_up_tables(parts.named, &AnnotatorCounts::named);
        add_up_tables(parts.answers, &AnnotatorCounts::answers);
        add_up_tables(parts.answers, &AnnotatorCounts::mistakes);
        std::vector<Totals> totals(end - begin);
        std::ranges::generate(totals, [&, row = begin]() mutable { return all[row++].totals; });
        totals = shards.sum_each(std::move(totals));
        for (std::size_t row = begin; row < end; ++row) {
            all.edit(row).totals = totals[row - begin];
        }
    }
}

}  // namespace crowdsage::detail::pooled
