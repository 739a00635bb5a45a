#pragma once

// The values that changes carry. They are stored too, so the rules in changes.hpp hold for them.

#include <algorithm>
#include <crowdsage/campaign/detail/storage/bytes.hpp>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/campaign/results.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace crowdsage::detail {

enum class VoteAudit : std::uint8_t {
    none,
    drawn,  // The item will be audited if it is validated without votes.
    running,
};

struct ItemStanding {
    ItemStatus status = ItemStatus::open;
    ClassId label = no_class;  // Only when validated or known.
    VoteAudit audit = VoteAudit::none;
    GroupId group = no_group;  // The deepest that is validated, if no class is.
    bool stalled = false;      // The crowd had nobody left for the item. It still takes votes, but comes last.

    [[nodiscard]] Taxon taxon() const noexcept { return label != no_class ? Taxon(label) : Taxon(group); }
    [[nodiscard]] bool settled() const noexcept { return label != no_class || status == ItemStatus::validated_group; }
    /// The taxon for which the item's voters have been given points, if any.
    [[nodiscard]] Taxon credited() const noexcept {
        return settled() && audit != VoteAudit::running ? taxon() : Taxon();
    }
    [[nodiscard]] bool wants_votes() const noexcept {
        return status == ItemStatus::open || audit == VoteAudit::running || (stalled && !settled());
    }

    friend bool operator==(const ItemStanding&, const ItemStanding&) = default;
};

template <class Scalar>
struct ItemDistribution {
    ItemId item{};
    std::vector<ClassProbability<Scalar>> listed{};
    Scalar rest = 1;
    std::vector<GroupRest<Scalar>> group_rests{};  // Only a posterior's are kept.

    [[nodiscard]] DistributionView<Scalar> view(std::size_t classes) const noexcept {
        return {Unchecked{}, classes, listed, rest, group_rests};
    }
};

template <class Scalar>
ItemDistribution<Scalar> item_distribution(ItemId item, const DistributionView<Scalar>& distribution) {
    return {item,
            {distribution.listed().begin(), distribution.listed().end()},
            distribution.rest(),
            {distribution.group_rests().begin(), distribution.group_rests().end()}};
}

/// Copies a classifier's probabilities, whose remaining mass is always even.
template <class Scalar>
ItemDistribution<Scalar> item_prior(ItemId item, const DistributionView<Scalar>& prior) {
    return {item, {prior.listed().begin(), prior.listed().end()}, prior.rest()};
}

/// An annotator has one session of each kind, so that retraining does not end their training.
enum class SessionKind : std::uint8_t { training, retraining };

/// What a vote can earn. One that came after its item's label was public earns less.
enum class Earns : std::uint8_t { all, points, nothing };

/// What a voter had answered when they got feedback on an item, or could know its label. Only this answer earns points
/// and skill, whatever they vote later.
struct LockedAnswer {
    std::vector<ClassId> answer{};  // Empty if nothing is locked.
    bool by_expert = false;         // The label was an expert's, so the vote can no longer change.
    GroupId group = no_group;       // If the answer names one, `answer` is the one entry no_class.
    Earns earns = Earns::all;
};

/// A Taxonomy's link. One of `label` and `group` is the child.
struct StoredLink {
    ClassId label;
    GroupId group;
    GroupId parent;
    static void fields(auto& self, auto& visit) { visit(self.label, self.group, self.parent); }
};

/// A VoteContext that owns its list.
struct OwnedContext {
    std::vector<ClassId> choices{};  // Rising.
    ClassId shown = no_class;
    bool exposed = false;

    [[nodiscard]] VoteContext view() const noexcept { return {choices, shown, exposed}; }
};

[[nodiscard]] inline OwnedContext owned(const VoteContext& context) {
    OwnedContext copy{{context.choices.begin(), context.choices.end()}, context.shown, context.exposed};
    std::sort(copy.choices.begin(), copy.choices.end());
    return copy;
}

/// Tells whether an annotator can still be waited for, and whether training is getting them anywhere.
struct Activity {
    bool any = false;  // Whether there is a `time`: roughly when they last did or asked for anything.
    double time = 0;
    std::uint32_t spent_answers = 0;  // The quiz answers that have led to tasks.
    // Whether they have been turned away for want of items. If so, roughly when that began and last happened.
    bool turned_away = false;
    double first_turned_away = 0;
    double last_turned_away = 0;

    friend bool operator==(const Activity&, const Activity&) = default;
};

/// Identifies a campaign's evidence at one moment.
struct EvidenceMark {
    std::uint64_t age = 0;   // The number of the last commit that changed the evidence.
    std::uint64_t hash = 0;  // Of all the changes to it so far.
    static void fields(auto& self, auto& visit) { visit(self.age, self.hash); }

    friend bool operator==(const EvidenceMark&, const EvidenceMark&) = default;
};

/// How much evidence there is.
struct EvidenceCounts {
    std::uint64_t items = 0;
    std::uint64_t votes = 0;
    std::uint64_t quiz_answers = 0;
    std::uint64_t known = 0;

    friend bool operator==(const EvidenceCounts&, const EvidenceCounts&) = default;
};

/// The counts that decide whether the next refit can be incremental.
struct RefitCounters {
    EvidenceCounts fitted;           // What the last full fit saw.
    std::uint64_t quiz_answers = 0;  // All that the model has seen, in that fit and since.
    std::uint64_t patched = 0;       // The items and quiz answers of the incremental refits since.
    bool partial = false;            // Some items do not have the posteriors of that fit.

    /// The counters of a campaign that has a fit's model but not yet all its posteriors. An empty `fitted` marks this
    /// state, since every finished fit saw some items.
    [[nodiscard]] RefitCounters half_applied() const noexcept {
        return {.fitted = {}, .quiz_answers = quiz_answers, .partial = true};
    }

    friend bool operator==(const RefitCounters&, const RefitCounters&) = default;
};

/// A fixed parameter.
using NamedValue = std::pair<std::string, double>;

template <class First, class Second>
struct Stored<std::pair<First, Second>> {
    static void fields(auto& self, auto& visit) { visit(self.first, self.second); }
};
template <>
struct Stored<QuizAnswer> {
    static void fields(auto& self, auto& visit) {
        visit(self.annotator, self.true_class, self.answer, self.choices, self.weight);
    }
};
template <class Scalar>
struct Stored<ClassProbability<Scalar>> {
    static void fields(auto& self, auto& visit) { visit(self.label, self.probability); }
};
template <class Scalar>
struct Stored<GroupRest<Scalar>> {
    static void fields(auto& self, auto& visit) { visit(self.group, self.probability); }
};
template <>
struct Stored<Question> {
    static void fields(auto& self, auto& visit) { visit(self.example, self.true_class); }
};
template <>
struct Stored<SessionQuiz> {
    static void fields(auto& self, auto& visit) { visit(self.choices, self.questions); }
};

template <class Enum, class... Later>
constexpr bool counts_from_zero(Enum first, Later... later) {
    int expected = 0;
    return static_cast<int>(first) == 0 && ((static_cast<int>(later) == ++expected) && ...);
}

static_assert(counts_from_zero(Method::majority, Method::vibcc, Method::vibcc2, Method::pooled) &&
                  counts_from_zero(AssignmentMethod::greedy, AssignmentMethod::coverage, AssignmentMethod::optimal,
                                   AssignmentMethod::random) &&
                  counts_from_zero(SessionChoice::useful, SessionChoice::random) &&
                  counts_from_zero(Expertise::beginner, Expertise::intermediate, Expertise::expert) &&
                  counts_from_zero(ItemStatus::open, ItemStatus::validated, ItemStatus::needs_expert, ItemStatus::known,
                                   ItemStatus::validated_group, ItemStatus::removed) &&
                  counts_from_zero(AccountStatus::active, AccountStatus::banned, AccountStatus::erased),
              "stored records hold these values; add new ones at the end");

}  // namespace crowdsage::detail
