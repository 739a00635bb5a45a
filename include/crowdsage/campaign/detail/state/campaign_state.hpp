#pragma once

// A campaign's state.

#include <algorithm>
#include <array>
#include <crowdsage/campaign/detail/state/annotator_state.hpp>
#include <crowdsage/campaign/detail/state/demand.hpp>
#include <crowdsage/campaign/detail/state/expiries.hpp>
#include <crowdsage/campaign/detail/state/item_index.hpp>
#include <crowdsage/campaign/detail/state/item_state.hpp>
#include <crowdsage/campaign/detail/state/learning_state.hpp>
#include <crowdsage/campaign/detail/state/lineage.hpp>
#include <crowdsage/campaign/detail/state/vote_store.hpp>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/detail/class_map.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/pooled_model.hpp>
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

/// All that a campaign knows. It changes only through apply_change(), whether a change is new or replayed, so the two
/// cannot drift apart. Whatever is not in a snapshot is a function of what is.
template <class Scalar>
struct CampaignState {
    CampaignOptions options;
    std::vector<NamedValue> retired;  // Fixed values of parameters that the model no longer has.
    HostOptions host;
    Random random;
    std::uint64_t number = 0;       // Of the last commit.
    std::uint64_t link = 0;         // The checksum of the last record written.
    std::uint64_t model_age = 0;    // The age of the evidence that the last refit saw.
    std::uint64_t model_stops = 0;  // As in SetModel.
    std::uint64_t revised = 0;      // As in Revise.
    Upkeep upkeep;
    Lineage lineage;
    std::optional<PooledModel<Scalar>> model;
    std::vector<std::vector<std::uint8_t>> model_pieces;  // As in AddModelPiece. Any new model or Revise drops them.
    Evidence<Scalar> evidence;
    DistributionTable<Scalar> posterior;
    Buffer<ItemState> items;
    VoteStore vote_store;
    Buffer<AnnotatorState> annotators;
    Examples examples;
    LearningState<Scalar> learning;
    CampaignAudit<Scalar> audit;
    Skills<Scalar> skills;
    std::map<ItemId, Taxon> claims;    // As in SetClaim.
    std::map<ItemId, Taxon> verdicts;  // As in SetVerdict.
    std::map<ItemId, double> waiting;  // As in SetWaiting.
    std::set<GroupId> indivisible;
    ClassMap heirs;                    // Of the classes that were merged or split. No heir has an entry itself.
    std::map<AnnotatorId, Held> held;  // Of those who are banned.

    ConfusionTensor<Scalar> crowd{Sizes{.annotators = 1}};  // Difficulty needs only the sum over annotators.
    Expiries expiries;
    std::array<std::size_t, 6> counts{};                              // By ItemStatus.
    double last_turned_away = std::numeric_limits<double>::lowest();  // No annotator was turned away later.
    std::size_t audits = 0;
    std::size_t all_votes = 0;
    ItemIndex shelves;  // Up to date only after reshelve().
    std::vector<ItemId> moved;
    std::vector<ItemId> fresh;           // The items that are younger than the model, in no order.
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

    /// These six are as in VoteStore.
    [[nodiscard]] std::span<const Vote> vote(ItemId id, AnnotatorId annotator) const {
        return vote_store.vote(id, (*this)[id], annotator);
    }
    [[nodiscard]] std::span<const Vote> votes(ItemId id, std::vector<Vote>& scratch) const {
        return vote_store.votes(id, (*this)[id], scratch);
    }
    [[nodiscard]] GroupId voted_group(ItemId id, AnnotatorId annotator) const {
        return vote_store.group(id, (*this)[id], annotator);
    }
    [[nodiscard]] const Told* told(ItemId id, AnnotatorId annotator) const {
        return vote_store.told(id, (*this)[id], annotator);
    }
    [[nodiscard]] VoteContext context(ItemId id, AnnotatorId annotator) const {
        return vote_store.context(id, (*this)[id], annotator);
    }
    [[nodiscard]] std::vector<VoteContext> contexts(ItemId id, std::span<const Vote> entries) const {
        return vote_store.contexts(id, (*this)[id], entries);
    }

    /// The probabilities that the host gave, whatever has been learned since.
    [[nodiscard]] DistributionView<Scalar> given_prior(ItemId item) const {
        return learning.has_learned(item) ? widened(learning.given[item]) : evidence.priors()[item];
    }
    [[nodiscard]] bool blind(ItemId item) const { return evidence.priors()[item].listed().empty(); }
    [[nodiscard]] bool informed(ItemId item) const {
        return (*this)[item].voters > 0 || !blind(item) || evidence.known_taxon(item).is_group();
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

    /// Whether the item is settled, and by an expert's class or group.
    [[nodiscard]] bool settled_by_expert(ItemId id) const {
        const ItemStatus status = (*this)[id].standing.status;
        return status == ItemStatus::known ||
               (status == ItemStatus::validated_group && evidence.known_taxon(id).is_group());
    }

    /// Brings the index up to date for all but `left` items. Doing so once after many changes moves each item once.
    void reshelve(std::size_t left = 0) {
        left = std::min(left, moved.size());
        shelves.update(std::span(moved).subspan(left), [this](ItemId id) {
            ItemState& item = items[index(id)];
            item.moved = false;
            if (!item.standing.wants_votes()) {
                return Shelving{};
            }
            const Demand demand = room(*this, id) > 0 ? Demand::available : Demand::leased_out;
            Shelving place = shelving_of(demand, waived(*this, id), posterior[id], item.standing.group);
            place.priority = item.priority;
            if (options.budget > 0 ? !item.standing.stalled : item.priority > 0) {
                place.rank = worth_level(*this, id);
            }
            return place;
        });
        moved.resize(left);
    }

    // The rest is for apply/. Each returns what it has marked as changed.

    ItemState& edit(ItemId id) {
        check_id("item", id, items.size());
        if (!std::exchange(items[index(id)].moved, true)) {
            moved.push_back(id);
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
            fresh.push_back(id);
        }
        item.age = number + 1;
        lineage.note(item.age, id, values...);
        return item;
    }

    template <class... Values>
    LearningState<Scalar>& edit_learning(const Values&... values) {
        learning.age = number + 1;
        lineage.note(learning.age, values...);
        return learning;
    }

    AnnotatorState& edit(AnnotatorId annotator) {
        check_id("annotator", annotator, annotators.size());
        return annotators[index(annotator)];
    }
};

}  // namespace crowdsage::detail
