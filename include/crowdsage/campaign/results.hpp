#pragma once

// What a campaign's calls return.

#include <algorithm>
#include <array>
#include <concepts>
#include <crowdsage/audit/audit.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/training/progression.hpp>
#include <crowdsage/training/session.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace crowdsage {

/// The points for a right quiz answer. Hesitation shares them.
inline constexpr std::uint64_t points_per_answer = 10;
/// The points for a vote that turns out right. Hesitation shares them.
inline constexpr std::uint64_t points_per_vote = 50;

/// The points for a vote that is right at this rank of a taxonomy: 50 for a class, then 20, 8, 4, 2 and 1.
/// A vote is right at the higher of itself and the settled taxon, if one contains the other.
[[nodiscard]] constexpr std::uint64_t points_at_rank(std::size_t rank) noexcept {
    constexpr std::array<std::uint64_t, 6> points{points_per_vote, 20, 8, 4, 2, 1};
    return points[std::min(rank, points.size() - 1)];
}

/// Where an item stands in a campaign.
enum class ItemStatus : std::uint8_t {
    open,             ///< The item wants votes.
    validated,        ///< The item's label has reached the threshold, and has not fallen clearly below it since.
    needs_expert,     ///< The item is undecided, and the crowd cannot settle it.
    known,            ///< An expert gave the item's label.
    validated_group,  ///< A group is validated, and the campaign asks for no more than that.
    removed,          ///< The host has removed the item. Only its id is left.
};

/// An item as it stands now.
template <std::floating_point Scalar>
struct ItemReport {
    ItemId item{};                         ///< The item's id.
    ItemStatus status = ItemStatus::open;  ///< Whether the item is settled, and if not, who it waits for.
    ClassId label = no_class;              ///< The likeliest class, whatever the status.
    Scalar probability = 0;                ///< The probability of `label`.
    bool under_audit = false;  ///< Whether the item was validated without votes and still goes to annotators.
    std::size_t voters = 0;    ///< How many annotators have voted on the item.
    std::size_t leases = 0;    ///< How many annotators hold the item as a task.

    /// If the taxonomy has groups: the deepest taxon that is validated or known, if any, whatever the status.
    Taxon taxon{};
    Scalar taxon_probability = 0;  ///< The probability that the true class is at or under `taxon`; 0 without one.
    std::size_t priority = 0;      ///< What Campaign::set_priority() gave, from 0 to max_priority.

    friend bool operator==(const ItemReport&, const ItemReport&) = default;
};

/// The number of items of each status. Items under audit are also among the validated ones of either kind.
struct ItemCounts {
    std::size_t open = 0;             ///< Items that want votes.
    std::size_t validated = 0;        ///< Items whose class has reached the threshold.
    std::size_t needs_expert = 0;     ///< Items that the crowd cannot settle.
    std::size_t known = 0;            ///< Items whose class an expert gave.
    std::size_t under_audit = 0;      ///< Items that were validated without votes and still go to annotators.
    std::size_t validated_group = 0;  ///< Items that are settled as a group.
    std::size_t removed = 0;          ///< Items of which only the ids are left.

    friend bool operator==(const ItemCounts&, const ItemCounts&) = default;
};

/// What to tell a voter once their item is settled. If its label changes later, new feedback replaces this.
struct Feedback {
    AnnotatorId annotator{};   ///< The voter to tell.
    ItemId item{};             ///< The item that they voted on.
    ClassId label{};           ///< The item's label; no_class if it was settled as a group.
    std::uint64_t points = 0;  ///< What the vote earned; 0 if it named neither the label nor a group that holds it.
    GroupId group = no_group;  ///< The group that the item was settled as. Any vote under it earns its points.

    friend bool operator==(const Feedback&, const Feedback&) = default;
};

/// An item that has just been given a class. TaxonNews tells of groups too.
struct Settled {
    ItemId item{};    ///< The item.
    ClassId label{};  ///< The item's new label, from its probabilities or from an expert.

    friend bool operator==(const Settled&, const Settled&) = default;
};

/// An item whose ItemReport::taxon has changed, or has become final or ceased to be.
struct TaxonNews {
    ItemId item{};         ///< The item.
    Taxon taxon{};         ///< The item's new taxon; no taxon if the old one is withdrawn and none is left.
    bool settled = false;  ///< Whether the item's status is validated, known or validated_group.

    friend bool operator==(const TaxonNews&, const TaxonNews&) = default;
};

/// What a call did to items, in rising order of item. An item whose label is overturned is in `reopened` and in
/// `validated`, so act on them in that order.
struct Update {
    /// The items whose label no longer holds. Their voters' points for it are taken back.
    std::vector<ItemId> reopened{};
    /// The items that have a new label, from their probabilities or from an expert.
    std::vector<Settled> validated{};
    /// The items that joined the experts' queue. They leave it through `validated`, `resumed` or a settled `taxa`.
    std::vector<ItemId> needs_expert{};
    /// The items that needed an expert and are open again, after resume(), a higher max_votes or a loss of votes.
    std::vector<ItemId> resumed{};
    /// What to tell the voters on the items that were settled.
    std::vector<Feedback> feedback{};
    /// Changes of taxon, if the taxonomy has groups. Each replaces what was last reported for its item.
    std::vector<TaxonNews> taxa{};

    friend bool operator==(const Update&, const Update&) = default;
};

/// What became of a vote.
enum class VoteStatus : std::uint8_t {
    counted,   ///< The vote is the annotator's first on this item.
    replaced,  ///< The vote replaces the annotator's earlier one. After feedback, the change earns nothing.
    repeated,  ///< The annotator has this vote already, in the same context. Nothing changed.
    no_room,   ///< The annotator holds no lease, and others have taken the item's places. Nothing changed.
    too_late,  ///< The annotator has been told an expert's label, so their vote is final. Nothing changed.
    banned,    ///< The annotator is banned or erased. Nothing changed.
    removed,   ///< The item has been removed. Nothing changed.
    no_task,   ///< The item was not the annotator's task, and votes_need_task is set. Nothing changed.
};

/// What vote() returns.
struct VoteResult {
    VoteStatus status = VoteStatus::counted;  ///< Whether the vote was taken, and if not, why.
    Update update{};                          ///< What the vote did to its item.

    friend bool operator==(const VoteResult&, const VoteResult&) = default;
};

/// One annotator's vote on an item, from Campaign::votes_on().
struct CastVote {
    AnnotatorId annotator{};            ///< Who cast the vote.
    Taxon answer{};                     ///< The class or the group that the voter named; no taxon if they hesitated.
    std::vector<ClassId> hesitation{};  ///< The classes that the voter hesitated between, in rising order.
    std::vector<ClassId> choices{};     ///< The classes on offer, in rising order. Empty means all.
    ClassId shown = no_class;           ///< The label that was suggested; no_class if there was none.
    bool exposed = false;               ///< Whether the voter could know the item's label.

    friend bool operator==(const CastVote&, const CastVote&) = default;
};

/// What import_votes() returns.
struct ImportResult {
    std::size_t counted = 0;  ///< How many of the votes now stand.
    Update update{};          ///< What the import did to items.

    friend bool operator==(const ImportResult&, const ImportResult&) = default;
};

/// A lease: the item keeps a place for the annotator's vote until the time `expires`.
struct Task {
    ItemId item{};            ///< The item to vote on.
    AnnotatorId annotator{};  ///< Who holds the task.
    double expires = 0;       ///< The time, in seconds, from which others can take the place.
    double success = 0;       ///< The annotator's chance of being right, when the task was given.

    friend bool operator==(const Task&, const Task&) = default;
};

/// Why there is no task.
enum class NoTask : std::uint8_t {
    train_first,        ///< Items are waiting, but none was found that this annotator is likely enough to get right.
    everything_leased,  ///< Others hold the items that this annotator could take. Some may come free.
    nothing_open,       ///< No item wants votes.
    all_seen,           ///< The annotator has had every item that wants votes and passes the filter.
    budget,             ///< The budget is spent, or what is left is kept for items that the annotator cannot have.
    banned,             ///< The annotator is banned or erased.
};

/// What next_task() returns: a task or a reason, never both.
struct TaskOffer {
    std::optional<Task> task{};      ///< The task, if there is one.
    std::optional<NoTask> reason{};  ///< Why there is no task, if there is none.

    friend bool operator==(const TaskOffer&, const TaskOffer&) = default;
};

/// A training session in progress. Its questions hold their true classes, which must stay on the server.
struct Session {
    /// An annotator's sessions count from 1.
    std::uint64_t number = 0;
    /// The item whose probabilities the session was drawn from.
    ItemId item{};
    /// The quizzes, in the order to play them.
    std::vector<SessionQuiz> quizzes{};
    /// For each quiz, which of its questions have been answered.
    std::vector<std::vector<bool>> answered{};
    /// For each quiz, the points that each answer earned; 0 for a question that has yet to be answered.
    std::vector<std::vector<std::uint32_t>> points{};

    friend bool operator==(const Session&, const Session&) = default;
};

/// Names one question: a Session's number, and positions in its quizzes and in that quiz's questions.
struct QuestionId {
    std::uint64_t session = 0;  ///< The Session::number of the question's session.
    std::size_t quiz = 0;       ///< The quiz's position in Session::quizzes, from 0.
    std::size_t question = 0;   ///< The question's position in SessionQuiz::questions, from 0.

    friend bool operator==(const QuestionId&, const QuestionId&) = default;
};

/// What to tell someone who has answered a question.
struct AnswerFeedback {
    ClassId true_class{};      ///< The right answer.
    std::uint64_t points = 0;  ///< What the answer earned; 0 if it did not name the true class.
    bool repeated = false;     ///< The question had been answered before. `points` are those of the first answer.
    bool finished = false;     ///< The session has no more questions to answer.
    bool comes_back = false;   ///< Another question on the missed class now ends the quiz. Ask for the session again.

    friend bool operator==(const AnswerFeedback&, const AnswerFeedback&) = default;
};

/// Whether an annotator takes part.
enum class AccountStatus : std::uint8_t {
    active,  ///< The annotator can train and vote.
    banned,  ///< The annotator's votes and quiz answers are set aside.
    erased,  ///< Only the annotator's id is left.
};

/// An annotator as they stand now.
struct AnnotatorStanding {
    AnnotatorId annotator{};                       ///< The annotator's id.
    Expertise expertise = Expertise::beginner;     ///< What the annotator said of themselves when they joined.
    std::uint64_t points = 0;                      ///< What the annotator's quiz answers and votes have earned.
    std::size_t rank = 1;                          ///< One more than the number of active annotators with more points.
    std::size_t quiz_answers = 0;                  ///< The number of quiz answers, less any that are set aside.
    std::size_t votes = 0;                         ///< The number of items that the annotator has voted on.
    AccountStatus status = AccountStatus::active;  ///< Whether the annotator is active, banned or erased.

    friend bool operator==(const AnnotatorStanding&, const AnnotatorStanding&) = default;
};

/// An item in the experts' queue.
struct ExpertTask {
    /// The item to label.
    ItemId item{};
    /// What the expert's label is expected to be worth: 1 for each error that it corrects, and up to 1 more for giving
    /// a class one of its first sure pictures.
    double worth = 0;

    friend bool operator==(const ExpertTask&, const ExpertTask&) = default;
};

/// How far one class has come.
struct ClassProgress {
    /// The class.
    ClassId label{};
    /// The items for which this class is the likeliest. Items with neither votes nor scores are not counted.
    ItemCounts items{};
    /// How many of the items that are open or need an expert are expected to be of this class.
    double waiting = 0;
    /// The number of labelled examples that the class's questions can show.
    std::size_t examples = 0;
    /// The active annotators whose skill on the class reaches min_success.
    std::size_t qualified = 0;

    friend bool operator==(const ClassProgress&, const ClassProgress&) = default;
};

/// The audit that a campaign keeps. Campaign::audit() puts the experts' answers beside it.
template <std::floating_point Scalar>
struct CampaignAudit {
    /// The probabilities when the first round was drawn. Items that were added later have no row.
    DistributionTable<Scalar> blind{};
    /// The items of all rounds. There is no audit while this is empty.
    std::vector<DrawnItem> drawn{};
    /// The precision that the audit is to show, once a round has been drawn for one.
    std::optional<double> precision{};
};

/// How an item came to an expert.
enum class Selection : std::uint8_t {
    chosen,  ///< For any reason that has to do with the item, such as a complaint. It says nothing about precision.
    random,  ///< By chance alone, as from sample_validated().
};

/// How often experts agreed with validated labels that were sampled at random.
struct SpotChecks {
    /// The validated items that went to an expert with Selection::random. Each stays counted if its label is withdrawn.
    std::size_t checked = 0;
    /// The checked items whose validated class or group the expert's label confirmed.
    std::size_t right = 0;
    /// The lower end of the exact (Clopper-Pearson) interval for the precision. With few checks the interval is wide,
    /// and with none it is 0 to 1.
    double low = 0;
    /// The upper end of the interval for the precision.
    double high = 1;
    /// The checked items on which the expert could not tell, or named only a group that holds the label. The lower end
    /// of the interval counts them as wrong, and the upper end as right.
    std::size_t undecided = 0;

    friend bool operator==(const SpotChecks&, const SpotChecks&) = default;
};

}  // namespace crowdsage
