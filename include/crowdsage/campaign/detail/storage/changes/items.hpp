#pragma once

// The changes to items, tasks and votes. The rules at the top of changes.hpp hold for them.

#include <crowdsage/campaign/detail/storage/values.hpp>
#include <cstdint>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
struct SetPrior {
    static constexpr std::uint32_t tag = 5;
    ItemDistribution<Scalar> row;
    static void fields(auto& self, auto& visit) { visit(self.row.item, self.row.listed, self.row.rest); }
};

/// It follows SetPrior, for Evidence::set_calibrated().
struct SetCalibrated {
    static constexpr std::uint32_t tag = 43;
    ItemId item;
    static void fields(auto& self, auto& visit) { visit(self.item); }
};

template <class Scalar>
struct SetPosterior {
    static constexpr std::uint32_t tag = 23;
    ItemDistribution<Scalar> row;
    static void fields(auto& self, auto& visit) {
        visit(self.row.item, self.row.listed, self.row.rest, self.row.group_rests);
    }
};

struct SetStanding {
    static constexpr std::uint32_t tag = 38;
    ItemId item;
    ItemStanding to;
    static void fields(auto& self, auto& visit) {
        visit(self.item, self.to.status, self.to.label, self.to.audit, self.to.group, self.to.stalled);
    }
};

/// Starts or ends an item's wait for someone who has not had it. A vote on it, or a new standing, ends it too.
struct SetWaiting {
    static constexpr std::uint32_t tag = 47;
    ItemId item;
    bool waiting;
    double since;
    static void fields(auto& self, auto& visit) { visit(self.item, self.waiting, self.since); }
};

/// An expert's group; no_group withdraws it.
struct SetKnownGroup {
    static constexpr std::uint32_t tag = 24;
    ItemId item;
    GroupId group;
    static void fields(auto& self, auto& visit) { visit(self.item, self.group); }
};

/// What was validated when the item was sampled for an expert. No taxon withdraws it.
struct SetClaim {
    static constexpr std::uint32_t tag = 49;
    ItemId item;
    ClassId label;
    GroupId group = no_group;
    static void fields(auto& self, auto& visit) { visit(self.item, self.label, self.group); }

    [[nodiscard]] static SetClaim of(ItemId item, Taxon taxon) noexcept { return {item, taxon.label(), taxon.group()}; }
};

/// The expert's label that a sampled item had, until it was withdrawn or the item was removed.
struct SetVerdict {
    static constexpr std::uint32_t tag = 51;
    ItemId item;
    ClassId label;
    GroupId group;
    static void fields(auto& self, auto& visit) { visit(self.item, self.label, self.group); }

    [[nodiscard]] static SetVerdict of(ItemId item, Taxon taxon) noexcept {
        return {item, taxon.label(), taxon.group()};
    }
};

/// How many voters an item had when it went back to the crowd.
struct SetEarlierVoters {
    static constexpr std::uint32_t tag = 52;
    ItemId item;
    std::uint32_t voters;
    static void fields(auto& self, auto& visit) { visit(self.item, self.voters); }
};

struct SetPriority {
    static constexpr std::uint32_t tag = 39;
    ItemId item;
    std::uint8_t priority;
    static void fields(auto& self, auto& visit) { visit(self.item, self.priority); }
};

struct StartLease {
    static constexpr std::uint32_t tag = 10;
    Task task;
    static void fields(auto& self, auto& visit) {
        visit(self.task.item, self.task.annotator, self.task.expires, self.task.success);
    }
};

/// Ends the lease if there is one. Either way the annotator has seen the item.
struct EndLease {
    static constexpr std::uint32_t tag = 11;
    ItemId item;
    AnnotatorId annotator;
    static void fields(auto& self, auto& visit) { visit(self.item, self.annotator); }
};

/// EndLease for a task that was never answered, and that the annotator may have again.
struct LapseLease {
    static constexpr std::uint32_t tag = 36;
    ItemId item;
    AnnotatorId annotator;
    static void fields(auto& self, auto& visit) { visit(self.item, self.annotator); }
};

/// A vote with all that is kept of it.
struct SetVote {
    static constexpr std::uint32_t tag = 30;
    ItemId item;
    AnnotatorId annotator;
    std::vector<ClassId> answer;  // Rising.
    double time;
    Told told{};
    GroupId group = no_group;  // If it names one, `answer` is the one entry no_class.
    OwnedContext context{};
    static void fields(auto& self, auto& visit) {
        visit(self.item, self.annotator, self.answer, self.time, self.told.answer, self.told.by_expert,
              self.context.choices, self.context.shown, self.group, self.told.group, self.context.exposed,
              self.told.earns);
    }
};

/// A vote that stands or is set aside. The annotator has still seen the item.
struct RemoveVote {
    static constexpr std::uint32_t tag = 31;
    ItemId item;
    AnnotatorId annotator;
    static void fields(auto& self, auto& visit) { visit(self.item, self.annotator); }
};

/// Sets a banned annotator's vote aside, in place of any that they have there for that item.
struct HoldVote {
    static constexpr std::uint32_t tag = 32;
    SetVote vote;
    static void fields(auto& self, auto& visit) { SetVote::fields(self.vote, visit); }
};

}  // namespace crowdsage::detail
