#pragma once

// The best task for one annotator, in a time that does not depend on the number of items.

#include <algorithm>
#include <crowdsage/campaign/detail/rules/task_score.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/taxon_probability.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Past CampaignOptions::training_patience, every so many quiz answers earn a task.
inline constexpr std::uint32_t answers_per_owed_task = 10;

/// How many tasks someone's training has earned them, although it has qualified them for none.
[[nodiscard]] inline std::size_t owed_tasks(const CampaignOptions& options, const AnnotatorState& person) noexcept {
    const std::size_t due = person.activity.spent_answers + options.training_patience;
    return (person.quiz_answers - std::min<std::size_t>(person.quiz_answers, due)) / answers_per_owed_task;
}

struct Found {
    TaskOffer offer;
    bool owed = false;  // The task is one of their owed_tasks().
};

template <class Scalar>
class TaskSearch {
public:
    /// The filter must outlive the search.
    TaskSearch(const CampaignState<Scalar>& state, AnnotatorId annotator, double now, const TaskFilter& filter)
        : state_(state),
          annotator_(annotator),
          now_(now),
          person_(state[annotator]),
          filter_(filter),
          cutoff_(state),
          scorer_(state, annotator, now) {
        std::set<GroupId> groups;
        for (const Practice& practice : state.skills.practice(annotator)) {
            novice_ = novice_ && !is_mastered(practice, state.skills);
            // Success is a mean of skills, so an item that qualifies has some class whose skill does.
            if (const double skill = state.skills.skill(practice, now);
                skill >= least_success(state) && skill > state.skills.untrained()) {
                mastered_.push_back({practice.label, skill});
                for (GroupId group = state.taxonomy().parent(practice.label);
                     group != no_group && groups.insert(group).second; group = state.taxonomy().parent(group)) {
                    mastered_.push_back({group, 1});
                }
            }
        }
    }

    /// Tries new items that the annotator qualifies for, then their lapsed tasks, and then their owed_tasks().
    Found run(Random& random) {
        if (state_.item_index.size() == 0 || state_.budget_left() == 0) {
            return {{.reason = state_.item_index.size() == 0 ? NoTask::nothing_open : NoTask::budget}};
        }
        const Buckets& available = state_.item_index[Demand::available];
        if (search(available, random) || search_lapsed()) {
            return {{.task = best_}};
        }
        const Buckets& leased = state_.item_index[Demand::leased_out];
        if (any_to_take(available)) {
            if (search(leased, random)) {
                return {{.reason = NoTask::everything_leased}};
            }
            gated_ = owed_tasks(state_.options, person_) == 0;
            return !gated_ && search(available, random) ? Found{{.task = best_}, true}
                                                        : Found{{.reason = NoTask::train_first}};
        }
        const bool waits =
            !leased.all.visit_from({}, [this](ItemId item) { return person_.has_had(item) || !allowed(item); });
        if (waits) {
            return {{.reason = NoTask::everything_leased}};
        }
        return {{.reason = cutoff_.holds_any_back() ? NoTask::budget : NoTask::all_seen}};
    }

private:
    /// Each reading of a bucket weighs at least this many items, so that there is a choice.
    static constexpr std::size_t least_depth = 2;
    /// How many seen items read() passes before it jumps. Passing one is far cheaper than weighing one.
    static constexpr std::size_t first_patience = 16;
    /// A search that found nothing is repeated with these multiples, so that a few repeats reach any unseen item.
    static constexpr std::size_t retry_patience = 8;
    static constexpr std::size_t retry_depth = 4;
    /// Random items, which no mastered class leads to, get an eighth of search_limit.
    static constexpr std::size_t parts_per_sample = 8;
    /// Where the second reading of a bucket starts: a little above even odds, so that it runs down through them.
    static constexpr double near_even_odds = 0.6;

    [[nodiscard]] bool allowed(ItemId item) const { return cutoff_.affords(item) && (!filter_ || filter_(item)); }
    [[nodiscard]] bool may_take(ItemId item) const { return !person_.seen.contains(item) && allowed(item); }
    [[nodiscard]] bool any_to_take(const Buckets& buckets) const {
        if (!cutoff_.holds_any_back()) {
            return !buckets.all.visit_from({}, [this](ItemId item) { return !may_take(item); });
        }
        bool any = false;
        buckets.ranked.visit_from(
            {}, [&](BucketKey key) { return key < cutoff_.end() && !(any = may_take(item_in_key(key))); });
        return any;
    }

    bool search(const Buckets& buckets, Random& random) {
        if (state_.options.assignment == AssignmentMethod::random) {
            search_by_lot(buckets, random);
        } else {
            search_by_score(buckets, random);
        }
        return best_.has_value();
    }

    /// While a budget holds items back, all that it affords are ranked, so neither search samples the others.
    void search_by_lot(const Buckets& buckets, Random& random) {
        gated_ = false;
        read_ranked(buckets, 1);
        if (!best_ && !cutoff_.holds_any_back()) {
            sample(buckets.all, 1, random);
        }
    }

    void search_by_score(const Buckets& buckets, Random& random) {
        const std::size_t limit = state_.options.search_limit;
        read_ranked(buckets, limit);
        weighed_ = 0;
        const std::size_t depth = std::max<std::size_t>(limit / (2 * mastered_.size() + 1), least_depth);
        const bool complete = search_classes(buckets, depth, random);
        for (bool again = !complete; again && !best_; again = gave_up_) {
            patience_ *= retry_patience;
            search_classes(buckets, retry_depth * depth, random);
        }
        if (cutoff_.holds_any_back()) {
            return;
        }
        const std::size_t few = limit / parts_per_sample + 1;
        sample(buckets.waived, few, random);
        if (!best_ || least_success(state_) <= state_.skills.untrained()) {
            sample(buckets.all, few, random);
        }
    }

    /// Weighs the first `count` unseen items that the budget affords.
    void read_ranked(const Buckets& buckets, std::size_t count) {
        buckets.ranked.visit_from(
            {}, [&](BucketKey key) { return key < cutoff_.end() && (!pick(item_in_key(key)) || --count > 0); });
        weigh_picked();
    }

    /// Weighs the annotator's lapsed tasks, whatever their chance of success, since they qualified for those once.
    bool search_lapsed() {
        person_.lapsed.visit_from({}, [this](ItemId item) {
            if (state_.item_index.demand(item) == Demand::available && allowed(item)) {
                picked_.push_back(item);
            }
            return picked_.size() < state_.options.search_limit;
        });
        const bool gated = std::exchange(gated_, false);
        weigh_picked();
        gated_ = gated;
        return best_.has_value();
    }

    /// Reads each mastered class's bucket at two places: from the top, where success is surest, and from about even
    /// odds, where a vote decides most. Returns whether that reached every item in those buckets.
    bool search_classes(const Buckets& buckets, std::size_t depth, Random& random) {
        bool complete = true;
        gave_up_ = false;
        const std::size_t first = mastered_.empty() ? 0 : uniform_index(random, mastered_.size());
        for (std::size_t i = 0; i < mastered_.size() && !(best_ && weighed_ >= state_.options.search_limit); ++i) {
            const auto& mastered = mastered_[(first + i) % mastered_.size()];
            const auto& bucket = buckets[mastered.taxon];
            const BucketKey middle =
                bucket_key(probability_level(std::max(near_even_odds, least_success(state_) / mastered.probability)));
            complete = read(bucket, 0, middle, depth, random) && complete;
            complete = read(bucket, middle, ~BucketKey{0}, depth, random) && complete;
        }
        return complete && !gave_up_;
    }

    /// Weighs up to `depth` unseen items. A busy annotator has seen the start of each level, so after a run of seen
    /// items it jumps ahead: first to a random place on that level, and then to the next level.
    bool read(const SortedSet<BucketKey>& bucket, BucketKey from, BucketKey to, std::size_t depth, Random& random) {
        for (bool jumped = false;; jumped = !jumped) {
            std::size_t skips = 0;
            bucket.visit_from(from, [&](BucketKey key) {
                if (key >= to) {
                    return false;
                }
                from = key;
                return pick(item_in_key(key)) ? --depth > 0 : ++skips < patience_;
            });
            if (skips < patience_) {
                break;
            }
            gave_up_ = true;
            from = jumped ? next_level(from)
                          : from + 1 + uniform_index(random, state_.items.size() - index(item_in_key(from)));
        }
        weigh_picked();
        return depth > 0;
    }

    /// Weighs up to `count` unseen items, from a random one on and round to the start.
    void sample(const SortedSet<ItemId>& items, std::size_t count, Random& random) {
        if (items.empty()) {
            return;
        }
        const ItemId start = items.at_rank(uniform_index(random, items.size()));
        const auto more = [&](ItemId item) { return !pick(item) || --count > 0; };
        if (items.visit_from(start, more)) {
            items.visit_from({}, [&](ItemId item) { return item < start && more(item); });
        }
        weigh_picked();
    }

    /// Notes an item to be weighed, if the annotator may take it.
    bool pick(ItemId item) {
        if (!may_take(item)) {
            return false;
        }
        picked_.push_back(item);
        return true;
    }

    /// The items are scattered in memory, so all their loads are started before any is used.
    void weigh_picked() {
        const double usual = gated_ ? least_success(state_) : 0;
        for (const ItemId item : picked_) {
            prefetch(&state_.items[index(item)].standing);
            prefetch(&state_.items[index(item)].leases);
            prefetch(state_.posterior[item].listed().data());
        }
        for (const ItemId item : picked_) {
            if (const double success = scorer_.success(item);
                success >= usual ||
                (success >= least_success(state_, item) && !(novice_ && state_.lacks_prior(item)))) {
                if (const TaskScore score = scorer_(item, success); !best_ || score > best_score_) {
                    best_ = {item, annotator_, now_ + state_.options.lease_time, success};
                    best_score_ = score;
                }
            }
        }
        weighed_ += picked_.size();
        picked_.clear();
    }

    const CampaignState<Scalar>& state_;
    AnnotatorId annotator_;
    double now_;
    const AnnotatorState& person_;
    const TaskFilter& filter_;
    BudgetCutoff<Scalar> cutoff_;
    TaskScorer<Scalar> scorer_;
    bool novice_ = true;  // The annotator has learned no class, and so gets no item without scores.
    bool gated_ = true;   // Whether a task needs its least chance of success.
    std::vector<TaxonProbability<double>> mastered_;  // Classes with their skills, and the groups above them.
    std::vector<ItemId> picked_;
    std::size_t weighed_ = 0;
    std::size_t patience_ = first_patience;
    bool gave_up_ = false;  // The last search_classes() jumped.
    std::optional<Task> best_;
    TaskScore best_score_;
};

}  // namespace crowdsage::detail
