#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/counts/across_shards.hpp>
#include <crowdsage/inference/detail/pooled/counts/contributions.hpp>
#include <crowdsage/inference/detail/pooled/counts/counts.hpp>
#include <crowdsage/inference/detail/shards/team.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

// Counts all items at once. It gives just what Counts::add() would, on several threads and shards.
namespace crowdsage::detail::pooled {

/// Threads take items, and each counts into tables of its own.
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
                const Contribution soon = items.ahead(item);
                own.row(soon.facts.judged ? soon.facts.best : no_class).prefetch(soon.labels);
            }
            if (is_counted(items[item])) {
                own.add(items[item], 1);
            }
        }
    });
    counts = std::move(parts[0].value);
    parallel.for_ranges(size > 1 ? classes : 0, 64 * decltype(counts.rows)::page_size,
                        [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                            for (const Padded<ByClass>& part : std::span(parts).subspan(1)) {
                                for (std::size_t label = begin; label < end; ++label) {
                                    counts.classes[label] += part.value.classes[label];
                                    counts.rows.edit(label) += part.value.rows[label];
                                }
                            }
                        });
}

/// Threads take whole pages of annotators, whose counts then stay in the cache.
inline void count_annotators(const Contributions& items, const Groups<VotePlace>& places, Parts parts,
                             SharedList<AnnotatorCounts>& annotators, const Parallel& parallel) {
    parallel.for_ranges(
        annotators.size(), SharedList<AnnotatorCounts>::page_size,
        [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t annotator = begin; annotator < end; ++annotator) {
                AnnotatorCounts& own = annotators.edit(annotator);
                own.clear(parts);
                for (std::size_t next = places.offsets[annotator]; next < places.offsets[annotator + 1]; ++next) {
                    const VotePlace& soon = places.values[std::min(next + 2 * lookahead, places.values.size() - 1)];
                    prefetch(&items.votes.values[soon.vote]);
                    if (parts.answers && soon.facts.judged) {
                        prefetch(&items.labels.values[soon.first]);
                        prefetch(&items.shares[soon.first]);
                    }
                    const VotePlace& place = places.values[next];
                    own.add({place.facts,
                             {},
                             {items.labels.values.data() + place.first, place.labels},
                             {items.shares.data() + place.first, place.labels}},
                            items.votes.values[place.vote], 1, parts);
                }
            }
        });
}

/// Replaces some of the counts. `places` are those of the items' votes. A quiz answer is worth `quiz_weight` votes.
inline void recount(Counts& counts, Parts parts, const Contributions& items, const Groups<VotePlace>& places,
                    std::span<const QuizRecord> quizzes, double quiz_weight, const Taxonomy& taxonomy,
                    std::size_t classes, const Team& team) {
    if (parts.crowd) {
        count_classes(items, classes, counts.crowd, team);
    }
    if (parts.classifier) {
        count_classes(items, classes, counts.classifier, team);
    }
    counts.annotators.grow(places.groups());
    count_annotators(items, places, parts, counts.annotators, team);
    for (const QuizRecord& quiz : quizzes) {
        counts.add(quiz, quiz_weight, 1, parts);
    }
    if (team.sharded()) {
        add_up_shards(counts, parts, team.shards);
    }
    counts.totals = {};
    for (std::size_t annotator = 0; annotator < counts.annotators.size(); ++annotator) {
        counts.totals += counts.annotators[annotator].totals;
    }
    counts.frequencies = Frequencies(counts.crowd, taxonomy);
}

}  // namespace crowdsage::detail::pooled
