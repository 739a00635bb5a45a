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
/// The points for a vote that its item's label bears out. Hesitation shares them.
inline constexpr std::uint64_t points_per_vote = 50;

/// The points for a vote that is borne out at this rank of a taxonomy: 50 for a class, then 20, 8, 4, 2 and 1.
[[nodiscard]] constexpr std::uint64_t points_at_rank(std::size_t rank) noexcept {
    constexpr std::array<std::uint64_t, 6> points{points_per_vote, 20, 8, 4, 2, 1};
    return points[std::min(rank, points.size() - 1)];
}

/// Where an item stands in a campaign.
enum class ItemStatus : std::uint8_t {
    open,             ///< It wants votes.
    validated,        ///< Its label has reached the threshold, and has not fallen clearly below it since.
    needs_expert,     ///< It is undecided, and the crowd cannot settle it.
    known,            ///< An expert gave its label.
    validated_group,  ///< A group is validated, and the campaign asks for no more than that.
    removed,          ///< The host has removed it. Only its id is left.
};

/// An item as it stands now.
template <std::floating_point Scalar>
struct ItemReport {
    /// The item's id.
    ItemId item{};
    /// Whether it is settled, and if not, who it waits for.
    ItemStatus status = ItemStatus::open;
    /// Its likeliest class, whatever the status.
    ClassId label = no_class;
    /// The probability of `label`.
    Scalar probability = 0;
    /// It was validated without votes and is going to annotators all the same.
    bool under_audit = false;
    /// How many annotators have voted on it.
    std::size_t voters = 0;
    /// How many annotators hold it as a task.
    std::size_t leases = 0;
    /// If the taxonomy has groups: the deepest taxon that is validated or known, if any, whatever the status.
    Taxon taxon{};
    /// The probability that the true class is at or under `taxon`; 0 without one.
    Scalar taxon_probability = 0;
    /// From 0 to max_priority, as Campaign::set_priority() gave it.
    std::size_t priority = 0;

    friend bool operator==(const ItemReport&, const ItemReport&) = default;
};

/// The number of items of each status. Those under audit are also among the validated ones of either kind.
struct ItemCounts {
    std::size_t open = 0;             ///< They want votes.
    std::size_t validated = 0;        ///< Their class has reached the threshold.
    std::size_t needs_expert = 0;     ///< The crowd cannot settle them.
    std::size_t known = 0;            ///< An expert gave their class.
    std::size_t under_audit = 0;      ///< They were validated without votes and go to annotators all the same.
    std::size_t validated_group = 0;  ///< They are settled as a group.
    std::size_t removed = 0;          ///< Only their ids are left.

    friend bool operator==(const ItemCounts&, const ItemCounts&) = default;
};

/// What a voter is owed once their item is settled. If its label changes later they get another, which replaces this.
struct Feedback {
    /// The voter to tell.
    AnnotatorId annotator{};
    /// The item that they voted on.
    ItemId item{};
    /// The label that the item was given; no_class if it was settled as a group.
    ClassId label{};
    /// What their vote earned; 0 if it named neither the label nor a group that holds it.
    std::uint64_t points = 0;
    /// The group that the item was settled as, if it was. A vote for anything under it earns that group's points.
    GroupId group = no_group;

    friend bool operator==(const Feedback&, const Feedback&) = default;
};

/// An item that has just been given a class. TaxonNews tells of groups too.
struct Settled {
    ItemId item{};    ///< The item.
    ClassId label{};  ///< Its new label, from its probabilities or from an expert.

    friend bool operator==(const Settled&, const Settled&) = default;
};

/// An item whose ItemReport::taxon has changed, or has become final or ceased to be.
struct TaxonNews {
    /// The item that the news is of.
    ItemId item{};
    /// No taxon if the one that it had is withdrawn and none is left.
    Taxon taxon{};
    /// Whether its status is validated, known or validated_group.
    bool settled = false;

    friend bool operator==(const TaxonNews&, const TaxonNews&) = default;
};

/// What a call did to items, in rising order of item. An item whose label is overturned is in `reopened` and in
/// `validated`, so act on them in that order.
struct Update {
    /// The label that these had no longer holds, and their voters' points for it are taken back.
    std::vector<ItemId> reopened{};
    /// These have a new label, from their probabilities or from an expert.
    std::vector<Settled> validated{};
    /// These have joined the experts' queue. They leave it through `validated`, `resumed` or a settled one of `taxa`.
    std::vector<ItemId> needs_expert{};
    /// These needed an expert and are open again, after resume(), a higher max_votes or a loss of votes.
    std::vector<ItemId> resumed{};
    /// What to tell the voters on the items that were settled.
    std::vector<Feedback> feedback{};
    /// If the taxonomy has groups: each replaces what was last reported for its item.
    std::vector<TaxonNews> taxa{};

    friend bool operator==(const Update&, const Update&) = default;
};

/// What became of a vote.
enum class VoteStatus : std::uint8_t {
    counted,   ///< It is the annotator's first on this item.
    replaced,  ///< It takes the place of their earlier one. After feedback, the change earns nothing.
    repeated,  ///< It is the vote that they have already, in the same context, and nothing changed.
    no_room,   ///< They hold no lease, and others have taken the item's places. Nothing changed.
    too_late,  ///< It would change a vote after an expert's label was fed back to them. Nothing changed.
    banned,    ///< The annotator is banned or erased. Nothing changed.
    removed,   ///< The item has been removed. Nothing changed.
    no_task,   ///< The item was not their task, and votes_need_task is set. Nothing changed.
};

/// What vote() returns.
struct VoteResult {
    /// Whether the vote was taken, and if not, why.
    VoteStatus status = VoteStatus::counted;
    /// What the vote did to its item.
    Update update{};

    friend bool operator==(const VoteResult&, const VoteResult&) = default;
};

/// What import_votes() returns.
struct ImportResult {
    /// How many of the votes now stand.
    std::size_t counted = 0;
    /// What the import did to items.
    Update update{};

    friend bool operator==(const ImportResult&, const ImportResult&) = default;
};

/// A lease: the item keeps a place for the annotator's vote until the time `expires`.
struct Task {
    /// The item to vote on.
    ItemId item{};
    /// Who holds it.
    AnnotatorId annotator{};
    /// In seconds. From then on, others can take the place.
    double expires = 0;
    /// Their chance of being right, when it was given.
    double success = 0;

    friend bool operator==(const Task&, const Task&) = default;
};

/// Why there is no task.
enum class NoTask : std::uint8_t {
    train_first,        ///< Items are waiting, but none was found that this annotator is likely enough to get right.
    everything_leased,  ///< Others hold the items that they could take. Some may come free.
    nothing_open,       ///< No item wants votes.
    all_seen,           ///< They have already had every item that wants votes and passes their filter.
    budget,             ///< The budget is spent, or what is left is kept for items that they cannot have.
    banned,             ///< They are banned or erased.
};

/// What next_task() returns: a task or a reason, never both.
struct TaskOffer {
    /// The task, if there is one.
    std::optional<Task> task{};
    /// Why there is none, if there is none.
    std::optional<NoTask> reason{};

    friend bool operator==(const TaskOffer&, const TaskOffer&) = default;
};

/// A training session in progress. Its questions hold their true classes, which must stay on the server.
struct Session {
    /// An annotator's sessions count from 1.
    std::uint64_t number = 0;
    /// The item whose probabilities it was drawn from.
    ItemId item{};
    /// In the order to play them.
    std::vector<SessionQuiz> quizzes{};
    /// For each quiz, which of its questions have been answered.
    std::vector<std::vector<bool>> answered{};
    /// For each quiz, the points that each answer earned; 0 for a question that has yet to be answered.
    std::vector<std::vector<std::uint32_t>> points{};

    friend bool operator==(const Session&, const Session&) = default;
};

/// Names one question: a Session's number, and positions in its quizzes and in that quiz's questions.
struct QuestionId {
    std::uint64_t session = 0;  ///< The Session::number of its session.
    std::size_t quiz = 0;       ///< Its quiz's position in Session::quizzes, from 0.
    std::size_t question = 0;   ///< Its position in SessionQuiz::questions, from 0.

    friend bool operator==(const QuestionId&, const QuestionId&) = default;
};

/// What to tell someone who has answered a question.
struct AnswerFeedback {
    /// The right answer.
    ClassId true_class{};
    /// What the answer earned; 0 if it did not name the true class.
    std::uint64_t points = 0;
    /// The question had been answered before. That answer stands, and these are its points.
    bool repeated = false;
    /// The session has no more questions to answer.
    bool finished = false;
    /// The class was missed, so another question on it now ends the quiz. Ask for the session again to get it.
    bool comes_back = false;

    friend bool operator==(const AnswerFeedback&, const AnswerFeedback&) = default;
};

/// Whether an annotator takes part.
enum class AccountStatus : std::uint8_t {
    active,  ///< They can train and vote.
    banned,  ///< Their votes and quiz answers are set aside.
    erased,  ///< Only their id is left.
};

/// An annotator as they stand now.
struct AnnotatorStanding {
    /// The annotator's id.
    AnnotatorId annotator{};
    /// What they said of themselves when they joined.
    Expertise expertise = Expertise::beginner;
    /// What their quiz answers and votes have earned.
    std::uint64_t points = 0;
    /// One more than the number of active annotators with more points.
    std::size_t rank = 1;
    /// The number of their quiz answers, less any that are set aside.
    std::size_t quiz_answers = 0;
    /// The number of items that they have voted on.
    std::size_t votes = 0;
    /// Whether they are active, banned or erased.
    AccountStatus status = AccountStatus::active;

    friend bool operator==(const AnnotatorStanding&, const AnnotatorStanding&) = default;
};

/// An item in the experts' queue.
struct ExpertTask {
    /// The item to label.
    ItemId item{};
    /// What its label is expected to be worth: 1 for each error that it corrects, and up to 1 more for giving a class
    /// one of its first sure pictures.
    double worth = 0;

    friend bool operator==(const ExpertTask&, const ExpertTask&) = default;
};

/// How far one class has come.
struct ClassProgress {
    /// The class.
    ClassId label{};
    /// The items whose likeliest class it is. One with neither votes nor classifier probabilities has none.
    ItemCounts items{};
    /// How many of the items that are open or need an expert are expected to be of this class.
    double waiting = 0;
    /// The number of labelled examples that its questions can show.
    std::size_t examples = 0;
    /// The active annotators whose skill on it reaches min_success.
    std::size_t qualified = 0;

    friend bool operator==(const ClassProgress&, const ClassProgress&) = default;
};

/// The audit that a campaign keeps. Campaign::audit() puts the experts' answers beside it.
template <std::floating_point Scalar>
struct CampaignAudit {
    /// The probabilities when its first round was drawn. Items that were added later have no row.
    DistributionTable<Scalar> blind{};
    /// The items of all its rounds. There is no audit while this is empty.
    std::vector<DrawnItem> drawn{};
    /// The precision that it is to show, once a round has been drawn for one.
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
    /// The checked items whose validated class or group the expert's label bore out.
    std::size_t right = 0;
    /// The lower end of the exact (Clopper-Pearson) interval for the precision. With few checks the interval is wide,
    /// and with none it is 0 to 1.
    double low = 0;
    /// The upper end of that interval.
    double high = 1;
    /// The checked items on which the expert could not tell, or named only a group that holds the label. The lower end
    /// of the interval counts them as wrong, and the upper end as right.
    std::size_t undecided = 0;

    friend bool operator==(const SpotChecks&, const SpotChecks&) = default;
};

}  // namespace crowdsage
