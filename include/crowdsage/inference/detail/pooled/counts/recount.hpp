#pragma once

#include <algorithm>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/inference/detail/pooled/counts/counts.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <crowdsage/inference/detail/shards/workers.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// The steps of Model::count(), which give just what Counts::add() would, on several threads and shards.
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
    const auto send = [&](std::uint32_t row, std::size_t shard) {
        table_of(row).for_each([&](auto key, auto value) { entries[shard].push_back({row, {key, value}}); });
    };
    const auto receive = [&] {
        for (const Entry& entry : route_joined(std::exchange(entries, decltype(entries)(shards.shards())), shards)) {
            table_of(entry.row).at(entry.cell.key) += entry.cell.value;
        }
    };
    std::vector<std::vector<std::uint32_t>> requests(shards.shards());
    for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
        if (const std::size_t owner = row % shards.shards(); owner != shards.shard()) {
            if (wanted(row)) {
                requests[owner].push_back(row);
            }
            send(row, owner);
            table_of(row).clear();
        }
    }
    receive();
    requests = shards.route(std::move(requests));
    for (std::size_t shard = 0; shard < requests.size(); ++shard) {
        std::ranges::for_each(requests[shard], [&](std::uint32_t row) { send(row, shard); });
    }
    receive();
}

/// Adds up the counts of all shards. Each gets the counts by class and everyone's totals, and the tables of those
/// annotators who voted on its items.
inline void add_up_shards(Counts& counts, WhichCounts which, const Communicator& shards) {
    const auto add_up_classes = [&](bool counted, auto& by_class) {
        if (counted) {
            by_class.classes = shards.sum_each(std::move(by_class.classes));
            add_up_rows(
                0, by_class.rows.size(), [&](std::size_t row) -> auto& { return by_class.rows.edit(row); },
                [](std::size_t /*row*/) { return true; }, shards);
        }
    };
    add_up_classes(which.crowd, counts.crowd);
    add_up_classes(which.classifier, counts.classifier);

    SharedList<AnnotatorCounts>& all = counts.annotators;
    const std::size_t step = all.size() / 16 + 1;  // In rounds, to save memory.
    for (std::size_t begin = 0; begin < all.size(); begin += step) {
        const std::size_t end = std::min(begin + step, all.size());
        const auto add_up_tables = [&](bool counted, auto AnnotatorCounts::*table) {
            if (counted) {
                add_up_rows(
                    begin, end, [&](std::size_t row) -> auto& { return all.edit(row).*table; },
                    [&](std::size_t row) { return all[row].totals.votes > 0; }, shards);
            }
        };
        add_up_tables(which.named, &AnnotatorCounts::named);
        add_up_tables(which.answers, &AnnotatorCounts::answers);
        add_up_tables(which.answers, &AnnotatorCounts::mistakes);
        std::vector<Totals> totals(end - begin);
        std::ranges::generate(totals, [&, row = begin]() mutable { return all[row++].totals; });
        totals = shards.sum_each(std::move(totals));
        for (std::size_t row = begin; row < end; ++row) {
            all.edit(row).totals = totals[row - begin];
        }
    }
}

/// Replaces the counts by class. Threads take items, and each counts into tables of its own.
template <class ByClass>
void count_classes(const Contributions& items, std::size_t classes, ByClass& counts, const Parallel& parallel) {
    const std::size_t size =
        std::clamp<std::size_t>(items.votes.values.size() / (classes + item_grain * 8), 1, parallel.threads());
    std::vector<Padded<ByClass>> parts(size);
    parallel.for_blocks(size, [&](std::size_t part, std::size_t /*worker*/) {
        ByClass& own = parts[part].value;
        own.resize(classes);
        for (std::size_t item = items.size() * part / size; item < items.size() * (part + 1) / size; ++item) {
            if constexpr (std::is_same_v<ByClass, ClassifierCounts>) {
                const Contribution soon = items[std::min(item + lookahead, items.size() - 1)];
                own.row(soon.facts.cross_checked ? soon.facts.best : no_class).prefetch(soon.labels);
            }
            if (is_counted(items[item])) {
                own.add(items[item], 1);
            }
        }
    });
    counts = std::move(parts[0].value);
    const auto add_parts = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (const Padded<ByClass>& part : std::span(parts).subspan(1)) {
            for (std::size_t label = begin; label < end; ++label) {
                counts.classes[label] += part.value.classes[label];
                counts.rows.edit(label) += part.value.rows[label];
            }
        }
    };
    parallel.for_ranges(size > 1 ? classes : 0, 64 * decltype(counts.rows)::page_size, add_parts);
}

/// Replaces the annotators' counts. Threads take whole pages of annotators, whose counts then stay in the cache.
inline void count_annotators(const Contributions& items, const Groups<VotePlace>& places, WhichCounts which,
                             SharedList<AnnotatorCounts>& annotators, const Parallel& parallel) {
    const auto count_range = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t annotator = begin; annotator < end; ++annotator) {
            AnnotatorCounts& own = annotators.edit(annotator);
            own.clear(which);
            for (std::size_t next = places.offsets[annotator]; next < places.offsets[annotator + 1]; ++next) {
                const VotePlace& soon = places.values[std::min(next + 2 * lookahead, places.values.size() - 1)];
                prefetch(&items.votes.values[soon.vote]);
                if (which.answers && soon.facts.cross_checked) {
                    prefetch(&items.labels.values[soon.first]);
                    prefetch(&items.shares[soon.first]);
                }
                const VotePlace& place = places.values[next];
                const std::span labels(items.labels.values.data() + place.first, place.labels);
                const std::span shares(items.shares.data() + place.first, place.labels);
                own.add({place.facts, {}, labels, shares}, items.votes.values[place.vote], 1, which);
            }
        }
    };
    parallel.for_ranges(annotators.size(), SharedList<AnnotatorCounts>::page_size, count_range);
}

}  // namespace crowdsage::detail::pooled
