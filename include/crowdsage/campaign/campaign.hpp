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
#include <iterator>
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

/// The live loop of the paper's Figs. 1 and 2, for a back end to call from its request handlers. A campaign does no
/// I/O; `now` is the time in seconds on the caller's clock, which may step backwards.
///
/// A call that throws InvalidArgument, or whose callback throws, has changed nothing. After std::bad_alloc, restore
/// the campaign from its records.
///
/// Threads: const calls may run together, and any other call must run alone, as under a std::shared_mutex. Views and
/// references last until the next non-const call. RefitJob::fit() needs no lock.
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

    /// @name Storage and options
    /// @{

    /// The campaign that wrote these records. Each list may be in any order and hold repeats. The newest complete
    /// snapshot is used, and the log records that it includes are skipped. Without a snapshot the log must start at 1.
    /// A gap, damage, a newer version or a mix of two histories is refused.
    [[nodiscard]] static Campaign restore(std::span<const Record> snapshot, std::span<const Record> log,
                                          HostOptions host = {});
    /// The records written since the last call. Store them in one transaction before replying to the request.
    [[nodiscard]] std::vector<Record> take_records() noexcept;
    /// The whole state. Once a snapshot is stored, the log up to its number can be deleted.
    [[nodiscard]] std::vector<Record> snapshot() const;
    /// The number of the last change.
    [[nodiscard]] std::uint64_t last_record() const noexcept;

    /// The rules now in force.
    [[nodiscard]] const CampaignOptions& options() const noexcept;
    /// Changes the rules and judges every item again. A new min_votes leaves validated labels as they are, and a new
    /// audit_share holds for items added later. Tasks that are out stay, unless max_votes has no room for them.
    Update set_options(const CampaignOptions& options, double now);
    /// Values that an earlier release had fixed for parameters which the model no longer has, by name. They have no
    /// effect, and set_options() drops them.
    [[nodiscard]] std::span<const std::pair<std::string, double>> retired_parameters() const noexcept;
    /// @}

    /// @name Classes and their taxonomy
    /// @{

    /// Adds a class, with the labelled examples that its questions can show. Ids count up from 0.
    ClassId add_class(std::span<const ExampleId> examples = {});
    /// Adds examples of a class. An example that the class has already is ignored.
    void add_examples(ClassId label, std::span<const ExampleId> examples);
    /// Removes examples of a class with their features, and ends the sessions that have yet to show one. Earlier
    /// answers to those examples stay.
    void remove_examples(ClassId label, std::span<const ExampleId> examples);

    /// Gives all the votes, scores, labels, examples and practice of `from` to `into`. The id `from` stays in use, as
    /// another name for `into` in votes, quiz answers, probabilities and experts' labels. A quiz answer with only these
    /// two choices is dropped.
    Update merge_classes(ClassId from, ClassId into, double now);
    /// Replaces a class by two or more parts, which share its scores evenly. Its votes and labels, later ones too, name
    /// the lowest group that holds the parts. Parts that are not in the taxonomy get a new group in the class's place.
    /// The class's examples, and the quiz answers on them, are removed.
    Update split_class(ClassId label, std::span<const ClassId> parts, double now);
    /// Gives a class or a group another parent, or none. Votes and labels for a group that is left empty follow it.
    Update move_taxon(Taxon taxon, GroupId parent, double now);
    /// What a vote for a class is taken to name: the class itself, unless it was merged or split.
    [[nodiscard]] Taxon heir(ClassId label) const;

    /// Sets the taxonomy or adds to it: change a copy of taxonomy() and pass that. The copy must keep every group, link
    /// and outside class that the campaign has. Every item is judged again, and the next refit learns from the tree.
    Update set_taxonomy(const Taxonomy& taxonomy, double now);
    /// The taxonomy, which has no groups until set_taxonomy() or split_class() makes some.
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return evidence().taxonomy(); }
    /// Marks a group that pictures cannot split. An item is settled once that group, or one in it, is validated.
    Update set_indivisible(GroupId group, bool indivisible, double now);
    /// The groups that set_indivisible() has marked, in rising order.
    [[nodiscard]] std::vector<GroupId> indivisible() const;
    /// @}

    /// @name Annotators
    /// @{

    /// Adds an annotator, whose expertise sets how hard their first quizzes are.
    AnnotatorId add_annotator(Expertise expertise = Expertise::beginner);
    /// Sets an annotator's votes and quiz answers aside, ends their tasks and takes them out of the ranking. Labels
    /// that no longer reach the threshold reopen.
    Update ban(AnnotatorId annotator, double now);
    /// Puts back all that ban() set aside, whatever room the items have.
    Update lift_ban(AnnotatorId annotator, double now);
    /// Bans an annotator for good. No later snapshot has their votes or answers; docs/storage.md covers the log.
    /// Runs a full fit on one thread if classes or the taxonomy have changed since the last refit. Otherwise the model
    /// may list the id among its linked accounts until the next refit.
    Update erase_annotator(AnnotatorId annotator, double now);
    /// An annotator as they stand now. Finding the rank takes time in proportion to the number of annotators.
    [[nodiscard]] AnnotatorStanding annotator(AnnotatorId id) const;
    /// The `count` active annotators with the most points; among equals the lowest id comes first.
    [[nodiscard]] std::vector<AnnotatorStanding> ranking(std::size_t count) const;
    /// @}

    /// @name Items, their classifier and their features
    /// @{

    /// Adds an item with the classifier's probabilities, if there are any. Those may validate the item at once, so
    /// check the report's status: there is no Update.
    ItemReport<Scalar> add_item(const DistributionView<Scalar>& prior = {});
    /// Adds an item for each row, in order and as one change.
    Update add_items(const DistributionTable<Scalar>& priors);
    /// Removes an item's votes, probabilities and label, and takes back what they earned. Its id is not used again.
    Update remove_item(ItemId item, double now);
    /// Items of a higher priority, from 0 to max_priority, come first as tasks and in the experts' queue.
    void set_priority(ItemId item, std::size_t priority);

    /// Replaces an item's probabilities by others from the current classifier, which must not have been trained on it.
    Update set_prior(ItemId item, const DistributionView<Scalar>& prior, double now);
    /// Changes to another classifier, with a row for each item, and runs a full refit to calibrate it. An item that is
    /// in `trained_on`, or has no row, keeps its probabilities with their own classifier's calibration.
    Update replace_classifier(const DistributionTable<Scalar>& priors, std::span<const ItemId> trained_on, double now,
                              std::size_t threads = 1);
    /// The probabilities that you gave an item. The prior in evidence() may have been learned from features too.
    [[nodiscard]] DistributionView<Scalar> given_prior(ItemId item) const;

    /// Says where features come from; call it before giving any. A change of source drops all features. Each full
    /// refit then learns a classifier from the features, the examples, the experts' labels and the votes. An item with
    /// features gets that classifier's scores, mixed with any that you gave. A refit is full after any new features.
    void use_features(const FeatureSource& source);
    /// What use_features() last said.
    [[nodiscard]] const FeatureSource& feature_source() const noexcept;
    /// Sets or replaces an item's features. An empty list removes them.
    void set_features(ItemId item, std::span<const float> features);
    /// Sets, replaces or removes an example's features. They teach the classifier even if no question shows it.
    void set_example_features(ExampleId example, ClassId label, std::span<const float> features);
    /// An item's features; empty if it has none.
    [[nodiscard]] std::span<const float> features(ItemId item) const;
    /// An example's features; empty if it has none.
    [[nodiscard]] std::span<const float> example_features(ExampleId example) const;
    /// @}

    /// @name Training
    /// @{

    /// The annotator's unfinished session, or else a new one at their level, on the classes of open items that pass the
    /// filter. There is no session if no such item wants votes, or if fewer than two classes have examples.
    std::optional<Session> next_session(AnnotatorId annotator, double now, const TaskFilter& filter = {});
    /// A short quiz for an item that the annotator was given, on the `cards` that they see with it, or else on the
    /// classes that the classifier suggests. The quiz gives no vote away, and leaves their training session as it is.
    std::optional<Session> retrain(ItemId item, AnnotatorId annotator, std::span<const ClassId> cards = {});
    /// Records an answer to a question, in any order, and returns the right one. The first answer stands. A miss may
    /// add a question: a class comes up to six times, and a quiz grows to at most twice its first length.
    AnswerFeedback answer(AnnotatorId annotator, const QuestionId& question, ClassId label, double now) {
        return answer(annotator, question, std::span(&label, 1), now);
    }
    /// Records the answer of someone who hesitates between several choices.
    AnswerFeedback answer(AnnotatorId annotator, const QuestionId& question, std::span<const ClassId> labels,
                          double now);
    /// Records an answer to a question that the host asked itself. Each call counts.
    void add_quiz_answer(const QuizAnswer& quiz, double now);
    /// The classes that the annotator has learned, from quizzes and settled votes, in rising order.
    [[nodiscard]] std::vector<ClassId> mastered(AnnotatorId annotator) const;
    /// @}

    /// @name Tasks
    /// @{

    /// The annotator's task that ends soonest, or else a new one, or the reason why there is none. A new task must pass
    /// the filter. A filter that passes few items is called more often. A newcomer's first ten tasks are of classes
    /// that they have met, where there are such items. The first call after many leases have expired takes longer.
    TaskOffer next_task(AnnotatorId annotator, double now, const TaskFilter& filter = {});
    /// Fills these annotators' free places in one batch, which weighs every item. Returns the new tasks.
    std::vector<Task> assign_tasks(std::span<const AnnotatorId> annotators, double now, std::size_t threads = 1,
                                   const Executor& executor = {}) {
        return assign_filtered_tasks(annotators, now, {}, threads, executor);
    }
    /// Fills these annotators' free places in one batch, from the items that pass a filter. Returns the new tasks.
    std::vector<Task> assign_filtered_tasks(std::span<const AnnotatorId> annotators, double now,
                                            const TaskFilter& filter, std::size_t threads = 1,
                                            const Executor& executor = {});
    /// The tasks that the annotator holds, those that end soonest first.
    [[nodiscard]] std::vector<Task> tasks(AnnotatorId annotator, double now) const;
    /// Frees the annotator's place on an item, if they hold one. They are never given that item again.
    void skip(ItemId item, AnnotatorId annotator);
    /// Up to `count` classes to show with a task, the likeliest first. They are the classifier's, so that no earlier
    /// vote shows through; only an item without scores uses its votes. Record what you showed in the vote's context.
    [[nodiscard]] std::vector<ClassId> suggestions(ItemId item, std::size_t count) const;
    /// The votes that CampaignOptions::budget still has, less the tasks that are out; nothing without a budget.
    [[nodiscard]] std::optional<std::size_t> budget_left() const noexcept;
    /// @}

    /// @name Votes
    /// @{

    /// Counts a vote and rescores its item. No task is needed, so a late or imported vote counts if the item has room.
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
    /// Counts a vote for a class or a group. A vote for a group takes a place like any other, and keeps no `choices`.
    VoteResult vote(ItemId item, AnnotatorId annotator, Taxon answer, double now, const VoteContext& context = {});
    /// Removes a vote, if there is one, and takes back what it earned. The item is judged as if it had never had it.
    /// The voter is not given the item again, but may vote on it unless votes_need_task is set.
    Update withdraw_vote(ItemId item, AnnotatorId annotator, double now);
    /// Takes in a history of votes as one change, whatever max_votes and the budget say. Refit afterwards. If an
    /// annotator has several votes on one item, one that the campaign has already stands, and otherwise the latest.
    /// Banned annotators' votes are set aside. Erased annotators' votes, and votes on removed items, are skipped.
    ImportResult import_votes(std::span<const VoteEntry> votes, double now, std::size_t threads = 1);

    /// The votes that stand on an item: one for each voter, in order of annotator.
    [[nodiscard]] std::vector<CastVote> votes_on(ItemId item) const;
    /// An item's votes for classes, by annotator and then class, in the form that PooledModel::rescore() and explain()
    /// take. To read votes back, use votes_on().
    [[nodiscard]] std::vector<Vote> votes(ItemId item) const;
    /// An item's votes for groups, by annotator, in the form that PooledModel::rescore() and explain() take.
    [[nodiscard]] std::vector<GroupVote> group_votes(ItemId item) const;
    /// A context for each of an item's votes(), in the form that PooledModel::rescore() and explain() take. The list is
    /// empty if no vote has a context. The choices are views, in rising order.
    [[nodiscard]] std::vector<VoteContext> contexts(ItemId item) const;
    /// @}

    /// @name Experts and audits
    /// @{

    /// The first `count` of the items that need an expert, by priority and then by worth. Once the budget is spent, the
    /// open items are among them.
    [[nodiscard]] std::vector<ExpertTask> expert_queue(std::size_t count) const;
    /// Gives any item an expert's class or group, which holds against all votes. Refits learn from it. A class settles
    /// the item. A group rules out all that lies outside it: the item stays open for the choice within the group, and
    /// is settled as that group where it would need an expert again.
    ///
    /// std::nullopt, or no taxon, withdraws the label. With Selection::random it records that the expert cannot tell.
    Update set_expert_label(ItemId item, std::optional<Taxon> label, double now,
                            Selection selection = Selection::chosen);
    /// Gives an expert's label from a ClassId or an optional one. no_class is refused, so a slip withdraws nothing.
    template <std::convertible_to<std::optional<ClassId>> Label>
    Update set_expert_label(ItemId item, Label label, double now, Selection selection = Selection::chosen) {
        if (const std::optional<ClassId> given = label) {
            detail::check_id("label", *given, sizes().classes);
        }
        return set_expert_label(item, std::optional<Taxon>(label), now, selection);
    }
    /// Another name for set_expert_label().
    Update set_expert_taxon(ItemId item, std::optional<Taxon> taxon, double now,
                            Selection selection = Selection::chosen) {
        return set_expert_label(item, taxon, now, selection);
    }
    /// Sends an item that needs an expert back to the crowd, for up to max_votes further voters. Its votes stay. An
    /// item of any other status is left as it is.
    Update resume(ItemId item, double now);

    /// Up to `count` different validated items, all equally likely, for an expert to label with Selection::random.
    /// Items that were settled as a group without an expert are among them, and are right if it contains the label.
    template <RandomBits Generator>
    [[nodiscard]] std::vector<ItemId> sample_validated(std::size_t count, Generator& generator) const {
        std::vector<ItemId> sample = items(ItemStatus::validated);
        std::ranges::copy_if(items(ItemStatus::validated_group), std::back_inserter(sample),
                             [this](ItemId id) { return evidence().known_taxon(id).empty(); });
        detail::shuffle(sample, generator);
        sample.resize(std::min(count, sample.size()));
        return sample;
    }
    /// The precision of validated labels, from the experts' labels that were given with Selection::random.
    [[nodiscard]] SpotChecks spot_checks(double confidence = 0.95) const;

    /// Draws a round of an audit, for experts to label with set_expert_label(). The first round freezes the items'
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
    /// @}

    /// @name Refits
    /// @{

    /// Copies the evidence for a refit, which is incremental unless a full one is due. Next call fit() on the job, and
    /// pass the result to apply().
    [[nodiscard]] RefitJob<Scalar> begin_refit() const;
    /// Copies the evidence for a full refit. The job is needed unless the model is a full fit of the same evidence.
    [[nodiscard]] RefitJob<Scalar> begin_full_refit() const;
    /// Updates the items from a fit, keeping all that has come in since it began. A fit that is older than the current
    /// model, or of another campaign's evidence, is refused. A fit is skipped if it has been applied already, or if a
    /// ban, an erasure or a change of classes or classifier has overtaken it. Even then, the open items that the crowd
    /// has nobody left for go to the experts.
    Update apply(const Refit<Scalar>& fit, double now) {
        ApplySteps at_once{.items = max_count};
        return apply(fit, now, at_once);
    }
    /// Applies a fit a few items at a time, so that the host can free its lock in between: call it until
    /// `steps.finished`. Any call may come between two steps. If the host stops early, the next refit is a full one.
    Update apply(const Refit<Scalar>& fit, double now, ApplySteps& steps);
    /// Begins, fits and applies a refit without copying the evidence, for a host that can wait. Nothing is fitted if
    /// the model is up to date; with `warm` false, only a full fit of the same evidence counts as up to date.
    Update refit(double now, const RefitOptions& options = {});
    /// @}

    /// @name Results and progress
    /// @{

    /// How many ids have been given out. Removed items, merged classes and erased annotators still count.
    [[nodiscard]] Sizes sizes() const noexcept { return evidence().sizes(); }
    /// How many items have each status.
    [[nodiscard]] ItemCounts counts() const noexcept;
    /// An item as it stands now. Its leases include those that have expired since tasks were last handed out.
    [[nodiscard]] ItemReport<Scalar> item(ItemId id) const;
    /// The items of one status, in rising order.
    [[nodiscard]] std::vector<ItemId> items(ItemStatus status) const;
    /// Each item's leading classes, within 0.001 of what the last refit or its last vote gave.
    [[nodiscard]] const DistributionTable<Scalar>& posteriors() const noexcept;
    /// The votes, priors, quiz answers and experts' labels, for any inference method.
    [[nodiscard]] const Evidence<Scalar>& evidence() const noexcept;
    /// The last `pooled` refit's model.
    [[nodiscard]] const std::optional<PooledModel<Scalar>>& model() const noexcept;
    /// What quiz answers, and votes on settled items, say of each annotator.
    [[nodiscard]] const Skills<Scalar>& skills() const noexcept;
    /// The progress of each class, in order. Skills are read at the time `now`.
    [[nodiscard]] std::vector<ClassProgress> class_progress(double now) const;
    /// The `count` classes with the most waiting items for each example that they would have.
    [[nodiscard]] std::vector<ClassProgress> classes_needing_examples(std::size_t count, double now) const;
    /// @}

private:
    Campaign(detail::Unchecked /*tag*/, detail::CampaignState<Scalar>&& start);

    [[nodiscard]] const detail::CampaignState<Scalar>& state() const noexcept;

    std::unique_ptr<detail::Journal<Scalar>> journal_;
};

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/campaign/detail/campaign_definitions.hpp>
#endif
