#pragma once

// The class that a back end calls. It brings in the training, assignment and inference that it runs.

#include <algorithm>
#include <concepts>
#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/draw.hpp>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/campaign/record.hpp>
#include <crowdsage/campaign/refit.hpp>
#include <crowdsage/campaign/results.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/core/vote_entry.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

template <class Scalar>
struct CampaignState;
template <class Scalar>
class Journal;

}  // namespace detail

/// The live loop of the paper's Figs. 1 and 2, for a back end to call from its request handlers. It does no I/O; `now`
/// is the time in seconds on the caller's clock, which may step backwards.
///
/// A call that throws InvalidArgument, or whose callback throws, has changed nothing. After std::bad_alloc, restore
/// the campaign from its records.
///
/// Threads: const calls may run together, and any other call must run alone, as under a std::shared_mutex. Views and
/// references last until the next such call. RefitJob::fit() needs no lock.
template <std::floating_point Scalar = double>
class Campaign {
public:
    /// An empty campaign. Its options are its first record.
    explicit Campaign(const CampaignOptions& options = {}, HostOptions host = {});

    /// A copy shares nothing that can change.
    Campaign(const Campaign& other);
    /// A campaign that was moved from may only be assigned to or destroyed.
    Campaign(Campaign&& other) noexcept;
    /// Replaces this campaign by a copy, which shares nothing that can change.
    Campaign& operator=(const Campaign& other);
    /// Replaces this campaign by `other`, which may then only be assigned to or destroyed.
    Campaign& operator=(Campaign&& other) noexcept;
    /// Records that have not been taken are lost.
    ~Campaign();

    /// The campaign that wrote these records. Each list may be in any order and hold repeats. Of several snapshots the
    /// newest complete one is used, and log records that it includes are passed over; with none the log starts at 1.
    /// A gap, damage, a newer version or a mix of two histories is refused.
    [[nodiscard]] static Campaign restore(std::span<const Record> snapshot, std::span<const Record> log,
                                          HostOptions host = {});

    /// The records written since the last call. Store them in one transaction before replying to the request.
    [[nodiscard]] std::vector<Record> take_records() noexcept;
    /// The whole state. Once it is stored, the log up to its number can go.
    [[nodiscard]] std::vector<Record> snapshot() const;
    /// The number of the last change.
    [[nodiscard]] std::uint64_t last_record() const noexcept;

    /// The rules now in force.
    [[nodiscard]] const CampaignOptions& options() const noexcept;
    /// Values that an earlier release had fixed for parameters which the model no longer has, by name. They have no
    /// effect, and set_options() drops them.
    [[nodiscard]] std::span<const std::pair<std::string, double>> retired_parameters() const noexcept;
    /// Changes the rules and judges every item again. A new min_votes leaves validated labels as they are, and a new
    /// audit_share holds for items added later. Tasks that are out stay, unless max_votes has no room for them.
    Update set_options(const CampaignOptions& options, double now);

    /// Adds a class, with the labelled examples that its questions can show. Ids count up from 0.
    ClassId add_class(std::span<const ExampleId> examples = {});
    /// Adds examples of a class. Those that it has already change nothing.
    void add_examples(ClassId label, std::span<const ExampleId> examples);
    /// Removes examples of a class, and ends the sessions that have yet to show one. Earlier answers to them stay,
    /// and their features go.
    void remove_examples(ClassId label, std::span<const ExampleId> examples);

    /// Gives all the votes, scores, labels, examples and practice of `from` to `into`. Its id stays in use, as another
    /// name for that class in votes, quiz answers, probabilities and experts' labels.
    Update merge_classes(ClassId from, ClassId into, double now);
    /// Replaces a class by two or more others. Votes and labels for it, later ones too, come to name the lowest group
    /// that holds the parts. If the parts are not in the taxonomy, that is a new group in the class's place. They share
    /// its scores evenly. Its examples and the quiz answers on them go.
    Update split_class(ClassId label, std::span<const ClassId> parts, double now);
    /// Gives a class or a group another parent, or none. Votes and labels for a group that is left empty follow it.
    Update move_taxon(Taxon taxon, GroupId parent, double now);
    /// What a vote for a class is taken to name: the class itself, unless it was merged or split.
    [[nodiscard]] Taxon heir(ClassId label) const;

    /// Sets the taxonomy or adds to it: change a copy of taxonomy() and hand that in. It must keep every group, link
    /// and outside class that the campaign has. Every item is judged again, and the next refit learns from the tree.
    Update set_taxonomy(const Taxonomy& taxonomy, double now);
    /// It has no groups until set_taxonomy() or split_class() makes some.
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return evidence().taxonomy(); }
    /// Says whether a group is one that pictures cannot split. An item is settled once it, or a group in it, is
    /// validated.
    Update set_indivisible(GroupId group, bool indivisible, double now);
    /// The groups that set_indivisible() has marked, in rising order.
    [[nodiscard]] std::vector<GroupId> indivisible() const;

    /// Adds an annotator, whose expertise sets how hard their first quizzes are.
    AnnotatorId add_annotator(Expertise expertise = Expertise::beginner);
    /// Sets an annotator's votes and quiz answers aside, ends their tasks and takes them out of the ranking. Labels
    /// that no longer reach the threshold reopen.
    Update ban(AnnotatorId annotator, double now);
    /// Puts back all that ban() set aside, whatever room the items have.
    Update lift_ban(AnnotatorId annotator, double now);
    /// A ban for good, after which no snapshot has their votes or answers. docs/storage.md says how to clear the log.
    Update erase_annotator(AnnotatorId annotator, double now);

    /// Adds an item with the classifier's probabilities, if there are any. They may validate it at once, which the
    /// report's status shows in place of an Update.
    ItemReport<Scalar> add_item(const DistributionView<Scalar>& prior = {});
    /// Adds an item for each row, in order and as one change.
    Update add_items(const DistributionTable<Scalar>& priors);
    /// Removes an item's votes, probabilities and label, and takes back what they earned. Its id is not used again.
    Update remove_item(ItemId item, double now);
    /// Items of a higher priority, from 0 to max_priority, come first as tasks and in the experts' queue.
    void set_priority(ItemId item, std::size_t priority);

    /// Replaces an item's probabilities by others from the current classifier, which must not have been trained on it.
    Update set_prior(ItemId item, const DistributionView<Scalar>& prior, double now);
    /// Changes to another classifier, with a row for each item, and runs a full refit to calibrate it. An item that it
    /// was trained on, or has no row for, keeps the probabilities that it has, with their own classifier's calibration.
    Update replace_classifier(const DistributionTable<Scalar>& priors, std::span<const ItemId> trained_on, double now,
                              std::size_t threads = 1);

    /// The probabilities that you gave an item. Those in evidence() may have been learned from its features too.
    [[nodiscard]] DistributionView<Scalar> given_prior(ItemId item) const;

    /// Says where features come from; call it before giving any. Another source than the last drops all that there are.
    ///
    /// Each full refit then learns a classifier from the features, the examples, the experts' labels and the votes. An
    /// item with features gets its scores, mixed with any that you gave. A refit is full after any change of features.
    void use_features(const FeatureSource& source);
    /// What use_features() last said.
    [[nodiscard]] const FeatureSource& feature_source() const noexcept;
    /// Sets or replaces an item's features. An empty list removes them.
    void set_features(ItemId item, std::span<const float> features);
    /// The same for an example of a class. It teaches the classifier whether or not questions can show it.
    void set_example_features(ExampleId example, ClassId label, std::span<const float> features);
    /// An item's features; empty if it has none.
    [[nodiscard]] std::span<const float> features(ItemId item) const;
    /// An example's features; empty if it has none.
    [[nodiscard]] std::span<const float> example_features(ExampleId example) const;

    /// The session that the annotator has yet to finish, or else a new one at their level, on classes that open items
    /// need. There is none if no item wants votes, or if fewer than two classes have examples.
    /// Only the items that pass the filter count.
    std::optional<Session> next_session(AnnotatorId annotator, double now, const TaskFilter& filter = {});
    /// A short quiz for an item that the annotator was given, on the `cards` that they see with it, or else on the
    /// classes that the classifier suggests. It gives no vote away, and leaves their training session as it is.
    std::optional<Session> retrain(ItemId item, AnnotatorId annotator, std::span<const ClassId> cards = {});
    /// The classes that the annotator has learned, from quizzes and settled votes, in rising order.
    [[nodiscard]] std::vector<ClassId> mastered(AnnotatorId annotator) const;
    /// Records an answer to a question, in any order, and returns the right one. The first answer stands. A miss may
    /// add a question to the session.
    AnswerFeedback answer(AnnotatorId annotator, const QuestionId& question, ClassId label, double now) {
        return answer(annotator, question, std::span(&label, 1), now);
    }
    /// The same for someone who hesitates between several choices.
    AnswerFeedback answer(AnnotatorId annotator, const QuestionId& question, std::span<const ClassId> labels,
                          double now);
    /// Records an answer to a question that the host asked itself. Each call counts.
    void add_quiz_answer(const QuizAnswer& quiz, double now);

    /// The task that the annotator holds and that ends soonest, or else a new one, or the reason why there is none.
    /// A new task must pass the filter. The fewer items do, the more of them it is asked about.
    TaskOffer next_task(AnnotatorId annotator, double now, const TaskFilter& filter = {});
    /// Fills these annotators' free places in one batch, which weighs every item. Returns the new tasks.
    std::vector<Task> assign_tasks(std::span<const AnnotatorId> annotators, double now, std::size_t threads = 1,
                                   const Executor& executor = {});
    /// As assign_tasks(), with the items that pass a filter.
    std::vector<Task> assign_filtered_tasks(std::span<const AnnotatorId> annotators, double now,
                                            const TaskFilter& filter, std::size_t threads = 1,
                                            const Executor& executor = {});
    /// Up to `count` classes to show with a task, the likeliest first. They are the classifier's, so that no earlier
    /// vote shows through, unless it has not scored the item. Record what you showed in the vote's context.
    [[nodiscard]] std::vector<ClassId> suggestions(ItemId item, std::size_t count) const;
    /// The votes that CampaignOptions::budget still has, less the tasks that are out; nothing without a budget.
    [[nodiscard]] std::optional<std::size_t> budget_left() const noexcept;
    /// The tasks that the annotator holds, those that end soonest first.
    [[nodiscard]] std::vector<Task> tasks(AnnotatorId annotator, double now) const;
    /// Frees the annotator's place on an item, if they hold one. They are never given it again.
    void skip(ItemId item, AnnotatorId annotator);

    /// Counts a vote and rescores its item. It needs no task, so a late or imported vote counts if the item has room.
    /// A vote that is changed after feedback earns what the earlier one did; after an expert's label it is too late.
    /// An item with n voters, n above 64, is rescored by about 64 in n of its votes, and by every refit.
    ///
    /// The context has the choices that the voter had or the label that they were shown. It is part of the vote: it
    /// goes when the vote is replaced, and the same answer in another context is a different vote.
    VoteResult vote(ItemId item, AnnotatorId annotator, ClassId label, double now, const VoteContext& context = {}) {
        return vote(item, annotator, std::span(&label, 1), now, context);
    }
    /// Counts the vote of someone who hesitates between several classes.
    VoteResult vote(ItemId item, AnnotatorId annotator, std::span<const ClassId> labels, double now,
                    const VoteContext& context = {});
    /// A vote for any node of the taxonomy. One for a group takes a place like any other, and keeps no `choices`.
    VoteResult vote(ItemId item, AnnotatorId annotator, Taxon answer, double now, const VoteContext& context = {});
    /// Removes a vote, if there is one, and takes back what it earned. The item is judged as if it had never had it.
    Update withdraw_vote(ItemId item, AnnotatorId annotator, double now);
    /// Takes in a history as one change, whatever max_votes and the budget say. Of an annotator's votes on one item,
    /// one that the campaign has stands, and otherwise the latest. Those of banned annotators are set aside, and those
    /// of erased ones or on removed items are passed over. Refit afterwards.
    ImportResult import_votes(std::span<const VoteEntry> votes, double now, std::size_t threads = 1);

    /// The first `count` of the items that need an expert, by priority and then by worth. Once the budget is spent, the
    /// open items are among them.
    [[nodiscard]] std::vector<ExpertTask> expert_queue(std::size_t count) const;
    /// Settles or overturns any item. The label holds against all votes, and refits learn from it. std::nullopt
    /// withdraws it.
    Update set_expert_label(ItemId item, std::optional<ClassId> label, double now,
                            Selection selection = Selection::chosen);
    /// As set_expert_label(), for any node of the taxonomy; no taxon withdraws it. A group rules out all that lies
    /// outside it. The item stays open for the choice within it, and is settled as that group where it would need an
    /// expert again. With Selection::random, no taxon records that the expert could not tell.
    Update set_expert_taxon(ItemId item, Taxon taxon, double now, Selection selection = Selection::chosen);
    /// Sends an item that needs an expert back to the crowd, for up to max_votes further voters. Its votes stay. An
    /// item of any other status is left as it is.
    Update resume(ItemId item, double now);
    /// Up to `count` different validated items, all equally likely, for an expert to label with Selection::random.
    /// Those that were settled as a group without an expert are among them, and are right if it contains the label.
    template <RandomBits Generator>
    [[nodiscard]] std::vector<ItemId> sample_validated(std::size_t count, Generator& generator) const {
        std::vector<ItemId> sample = items(ItemStatus::validated);
        for (const ItemId id : items(ItemStatus::validated_group)) {
            sample.insert(sample.end(), evidence().known_taxon(id).empty() ? 1 : 0, id);
        }
        detail::shuffle(sample, generator);
        sample.resize(std::min(count, sample.size()));
        return sample;
    }
    /// The precision of validated labels, from the experts' labels that were given with Selection::random.
    [[nodiscard]] SpotChecks spot_checks(double confidence = 0.95) const;

    /// Draws a round of an audit, for experts to label with set_expert_taxon(). The first round freezes the items'
    /// probabilities, so play can go on. Items that are added later are not part of the audit.
    std::vector<DrawnItem> draw_audit(const AuditOptions& options);
    /// Forgets the audit, so that the next round starts a new one on today's labels. The experts' labels stay.
    void end_audit();
    /// What has been drawn, and for what precision.
    [[nodiscard]] const CampaignAudit<Scalar>& drawn_audit() const noexcept;
    /// The audit with the experts' answers so far, for claim_precision(). It takes time in proportion to the items.
    [[nodiscard]] Audit audit() const;
    /// The counts of classes and groups, as crowdsage::count_taxa() gives them. They have intervals if the audit gave
    /// every item a chance.
    [[nodiscard]] std::vector<TaxonCount> count_taxa(std::span<const std::uint32_t> strata = {}) const;

    /// The first of a refit's three steps: copies the evidence. Then call fit() on the job, and apply().
    [[nodiscard]] RefitJob<Scalar> begin_refit() const;
    /// As begin_refit(), for a fit afresh. It is needed unless the current model is such a fit of the same evidence.
    [[nodiscard]] RefitJob<Scalar> begin_full_refit() const;
    /// Updates the items from a fit, keeping all that has come in since it began. A fit that is older than the current
    /// model, or of another campaign's evidence, is refused. The current one again is passed over, as is one that a
    /// ban, an erasure or a change of classes or classifier has overtaken. Then, in any case, the open items that the
    /// crowd has nobody left for go to the experts.
    Update apply(const Refit<Scalar>& fit, double now);
    /// The same a few items at a time, so that the host can free its lock in between: call it until `steps.finished`.
    /// Any call may come between two steps. If the host stops before the last, the next refit is a full one.
    Update apply(const Refit<Scalar>& fit, double now, ApplySteps& steps);
    /// All three steps, without the copy, for a host that can wait. With no new evidence and no stopped fit to
    /// finish, it fits nothing.
    Update refit(double now, const RefitOptions& options = {});

    /// How many ids have been given out. Removed items, merged classes and erased annotators still count.
    [[nodiscard]] Sizes sizes() const noexcept;
    /// How many items have each status.
    [[nodiscard]] ItemCounts counts() const noexcept;
    /// An item as it stands now. Its leases include those that have expired since tasks were last handed out.
    [[nodiscard]] ItemReport<Scalar> item(ItemId id) const;
    /// The items of one status, in rising order.
    [[nodiscard]] std::vector<ItemId> items(ItemStatus status) const;
    /// The votes for groups that stand on an item, ordered by annotator.
    [[nodiscard]] std::vector<GroupVote> group_votes(ItemId item) const;
    /// The votes for classes that stand on an item, ordered by annotator and then class.
    [[nodiscard]] std::vector<Vote> votes(ItemId item) const;
    /// One for each of the item's votes(), or none if none has a context. Their choices are views, in rising order.
    [[nodiscard]] std::vector<VoteContext> contexts(ItemId item) const;
    /// Each item's leading classes, within 0.001 of what the last refit or its last vote gave.
    [[nodiscard]] const DistributionTable<Scalar>& posteriors() const noexcept;
    /// The votes, priors, quiz answers and experts' labels, for any inference method.
    [[nodiscard]] const Evidence<Scalar>& evidence() const noexcept;
    /// The last `pooled` refit's model.
    [[nodiscard]] const std::optional<PooledModel<Scalar>>& model() const noexcept;
    /// What quiz answers, and votes on settled items, say of each annotator.
    [[nodiscard]] const Skills<Scalar>& skills() const noexcept;

    /// One for each class, in order. Skills are read at the time `now`.
    [[nodiscard]] std::vector<ClassProgress> class_progress(double now) const;
    /// The `count` classes with the most waiting items for each example that they would have.
    [[nodiscard]] std::vector<ClassProgress> classes_needing_examples(std::size_t count, double now) const;

    /// An annotator as they stand now. Finding the rank takes time in proportion to the number of annotators.
    [[nodiscard]] AnnotatorStanding annotator(AnnotatorId id) const;
    /// The `count` active annotators with the most points; among equals the lowest id comes first.
    [[nodiscard]] std::vector<AnnotatorStanding> ranking(std::size_t count) const;

private:
    Campaign(detail::Unchecked /*tag*/, detail::CampaignState<Scalar>&& start);

    [[nodiscard]] const detail::CampaignState<Scalar>& state() const noexcept;

    std::unique_ptr<detail::Journal<Scalar>> journal_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/campaign/detail/campaign_definitions.hpp>
#endif
