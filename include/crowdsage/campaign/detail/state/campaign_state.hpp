#pragma once

// A campaign's state.

#include <algorithm>
#include <crowdsage/campaign/detail/state/annotator_state.hpp>
#include <crowdsage/campaign/detail/state/demand.hpp>
#include <crowdsage/campaign/detail/state/evidence_history.hpp>
#include <crowdsage/campaign/detail/state/item_index.hpp>
#include <crowdsage/campaign/detail/state/vote_store.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/detail/class_map.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/pooled_model.hpp>
#include <crowdsage/learning/features.hpp>
#include <crowdsage/training/examples.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// What a campaign keeps in order to learn a classifier.
template <class Scalar>
struct LearningState {
    struct Example {
        ClassId label;    // The class may have been merged or split since.
        std::size_t row;  // In example_features.
    };

    FeatureSource source;
    Features features;  // By item.
    Features example_features;
    std::map<ExampleId, Example> examples;
    std::vector<bool> learned;        // By item, as far as it goes: whether its prior is a SetLearnedPrior.
    DistributionTable<Scalar> given;  // The host's priors for those items.
    std::uint64_t age = 0;            // The number of the commit that last changed what only a full fit takes in.

    [[nodiscard]] bool has_learned(ItemId item) const noexcept {
        return index(item) < learned.size() && learned[index(item)];
    }
    [[nodiscard]] std::span<const float> of(ExampleId example) const {
        const auto found = examples.find(example);
        return found != examples.end() ? example_features[found->second.row] : std::span<const float>();
    }

    /// Checks a feature vector. An empty one is always accepted.
    void check(std::uint64_t id, std::span<const float> numbers) const {
        if (!numbers.empty()) {
            if (source.size == 0) {
                fail("the campaign has no source of features; call use_features() first");
            }
            check_range("the length of a feature vector", numbers.size(), source.size, source.size);
            features.check(static_cast<std::size_t>(id), numbers);
        }
    }
};

/// All that a campaign knows. Only apply_change() alters it, for new and replayed changes alike, so a restored campaign
/// cannot differ from the live one. Whatever a snapshot leaves out is a function of what it has.
template <class Scalar>
struct CampaignState {
    CampaignOptions options;
    std::vector<NamedValue> retired;  // Fixed values of parameters that the model no longer has.
    HostOptions host;
    Random random;
    std::uint64_t number = 0;          // Of the last commit.
    std::uint64_t link = 0;            // The checksum of the last record written.
    std::uint64_t model_age = 0;       // The age of the evidence that the last refit saw.
    std::uint64_t model_stops = 0;     // How many fits of that evidence in a row were stopped early.
    std::uint64_t invalidated_at = 0;  // Fits of older evidence than this are void.
    RefitCounters counters;
    EvidenceHistory history;
    std::optional<PooledModel<Scalar>> model;
    std::vector<std::vector<std::uint8_t>> model_pieces;  // The stored pieces of a model that is applied in steps.
    Evidence<Scalar> evidence;
    DistributionTable<Scalar> posterior;
    Buffer<ItemState> items;
    VoteStore vote_store;
    Buffer<AnnotatorState> annotators;
    Examples examples;
    LearningState<Scalar> learning;
    CampaignAudit<Scalar> audit;
    Skills<Scalar> skills;
    std::map<ItemId, Taxon> claims;    // What each spot-checked item had been validated as.
    std::map<ItemId, Taxon> verdicts;  // The expert's label of a spot-checked item, once the item has lost it.
    std::map<ItemId, double> waiting;  // Since when an item has waited for someone who has not had it.
    std::set<GroupId> indivisible;
    ClassMap class_map;  // What replaces each merged or split class. No replacement has an entry itself.
    std::map<AnnotatorId, SetAside> set_aside;  // For each banned annotator.

    ConfusionTensor<Scalar> crowd{Sizes{.annotators = 1}};  // Difficulty needs only the sum over annotators.
    Expiries expiries;
    ItemCounts counts;
    double last_turned_away = std::numeric_limits<double>::lowest();  // No annotator was turned away later.
    std::size_t all_votes = 0;
    ItemIndex item_index;                // Up to date only after update_index().
    std::vector<ItemId> unindexed;       // The items that have changed since then.
    std::vector<ItemId> changed_items;   // The items whose evidence is newer than the model, in no order.
    PooledModel<Scalar> unfitted;        // Scores until the first refit.
    std::vector<pooled::Patch> patches;  // Only while restoring: those that the model has yet to take, all at once.

    explicit CampaignState(HostOptions given) : host(std::move(given)), skills(Sizes{}, {.fading = host.fading}) {}

    [[nodiscard]] const ItemState& operator[](ItemId item) const {
        check_id("item", item, items.size());
        return items[index(item)];
    }
    [[nodiscard]] const AnnotatorState& operator[](AnnotatorId annotator) const {
        check_id("annotator", annotator, annotators.size());
        return annotators[index(annotator)];
    }

    [[nodiscard]] ItemVotes votes(ItemId item) const { return vote_store.of(item, (*this)[item]); }

    /// Refuses a class that was merged or split, for the calls that cannot take its replacement.
    void check_current(ClassId label) const {
        check_id("class", label, evidence.classes());
        if (class_map.has(label)) {
            fail("class ", label, " has been merged or split; ", name_of(class_map.taxon(label)), " has its place");
        }
    }
    void check_not_removed(ItemId item) const {
        if (removed(item)) {
            fail("item ", item, " has been removed");
        }
    }

    /// The probabilities that the host gave, whatever has been learned since.
    [[nodiscard]] DistributionView<Scalar> given_prior(ItemId item) const {
        return learning.has_learned(item) ? widened(learning.given[item]) : evidence.priors()[item];
    }
    [[nodiscard]] bool lacks_prior(ItemId item) const { return evidence.priors()[item].listed().empty(); }
    [[nodiscard]] bool has_evidence(ItemId item) const {
        return (*this)[item].voters > 0 || !lacks_prior(item) || evidence.known_taxon(item).is_group();
    }
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return evidence.taxonomy(); }
    [[nodiscard]] bool removed(ItemId item) const { return (*this)[item].standing.status == ItemStatus::removed; }
    [[nodiscard]] bool active(AnnotatorId annotator) const {
        return (*this)[annotator].status == AccountStatus::active;
    }
    /// The tasks that may still be given; max_count without a budget.
    [[nodiscard]] std::size_t budget_left() const noexcept {
        return options.budget > 0 ? options.budget - std::min(options.budget, all_votes + expiries.size()) : max_count;
    }
    /// A fit's row over today's classes, which may be more.
    [[nodiscard]] DistributionView<Scalar> widened(const DistributionView<Scalar>& row) const noexcept {
        return {Unchecked{}, evidence.classes(), row.listed(), row.rest(), row.group_rests()};
    }

    /// Whether an expert's class or group has settled the item.
    [[nodiscard]] bool settled_by_expert(ItemId id) const {
        const ItemStatus status = (*this)[id].standing.status;
        return status == ItemStatus::known ||
               (status == ItemStatus::validated_group && evidence.known_taxon(id).is_group());
    }

    /// Brings the index up to date for all but `left` items. Doing so once after many changes moves each item once.
    void update_index(std::size_t left = 0) {
        left = std::min(left, unindexed.size());
        item_index.update(std::span(unindexed).subspan(left), [this](ItemId id) {
            ItemState& item = items[index(id)];
            item.unindexed = false;
            if (!item.standing.wants_votes()) {
                return IndexEntry{};
            }
            const Demand demand = room(*this, id) > 0 ? Demand::available : Demand::leased_out;
            IndexEntry place = index_entry(demand, waived(*this, id), posterior[id], item.standing.group);
            place.priority = item.priority;
            if (options.budget > 0 ? !item.standing.stalled : item.priority > 0) {
                place.rank = worth_level(*this, id);
            }
            return place;
        });
        unindexed.resize(left);
    }

    // The edit functions are for apply/. Each returns the part that it has marked as changed.

    ItemState& edit(ItemId id) {
        check_id("item", id, items.size());
        if (!std::exchange(items[index(id)].unindexed, true)) {
            unindexed.push_back(id);
        }
        return items[index(id)];
    }

    void edit_all() {
        for (std::uint32_t item = 0; item < items.size(); ++item) {
            edit(ItemId{item});
        }
    }

    template <class... Values>
    ItemState& edit_evidence(ItemId id, const Values&... values) {
        ItemState& item = edit(id);
        if (item.age <= model_age && number >= model_age) {
            changed_items.push_back(id);
        }
        item.age = number + 1;
        history.note(item.age, id, values...);
        return item;
    }

    template <class... Values>
    LearningState<Scalar>& edit_learning(const Values&... values) {
        learning.age = number + 1;
        history.note(learning.age, values...);
        return learning;
    }

    AnnotatorState& edit(AnnotatorId annotator) {
        check_id("annotator", annotator, annotators.size());
        return annotators[index(annotator)];
    }
};

}  // namespace crowdsage::detail
