#pragma once

// The members of Campaign. Each reads the state, or hands the call to rules/. Includes point one way:
//     storage/ (changes, and how they become records) <- state/ (what changes do) <- rules/ (which changes a call
//     makes)

#include <algorithm>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/campaign/detail/rules/applying.hpp>
#include <crowdsage/campaign/detail/rules/auditing.hpp>
#include <crowdsage/campaign/detail/rules/banning.hpp>
#include <crowdsage/campaign/detail/rules/batching.hpp>
#include <crowdsage/campaign/detail/rules/classifying.hpp>
#include <crowdsage/campaign/detail/rules/coaching.hpp>
#include <crowdsage/campaign/detail/rules/experts.hpp>
#include <crowdsage/campaign/detail/rules/growing.hpp>
#include <crowdsage/campaign/detail/rules/importing.hpp>
#include <crowdsage/campaign/detail/rules/leasing.hpp>
#include <crowdsage/campaign/detail/rules/overview.hpp>
#include <crowdsage/campaign/detail/rules/ranking.hpp>
#include <crowdsage/campaign/detail/rules/reclassing.hpp>
#include <crowdsage/campaign/detail/rules/removing.hpp>
#include <crowdsage/campaign/detail/rules/settling.hpp>
#include <crowdsage/campaign/detail/rules/voting.hpp>
#include <crowdsage/campaign/detail/state/journal.hpp>
#include <crowdsage/campaign/detail/state/restore.hpp>
#include <crowdsage/campaign/detail/state/snapshot.hpp>
#include <memory>
#include <utility>

namespace crowdsage {

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(detail::Unchecked /*tag*/, detail::CampaignState<Scalar>&& start)
    : journal_(std::make_unique<detail::Journal<Scalar>>(std::move(start))) {}

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(const Campaign& other)
    : journal_(other.journal_ ? std::make_unique<detail::Journal<Scalar>>(*other.journal_) : nullptr) {}

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(Campaign&& other) noexcept = default;

template <std::floating_point Scalar>
Campaign<Scalar>& Campaign<Scalar>::operator=(const Campaign& other) {
    *this = Campaign(other);
    return *this;
}

template <std::floating_point Scalar>
Campaign<Scalar>& Campaign<Scalar>::operator=(Campaign&& other) noexcept = default;

template <std::floating_point Scalar>
Campaign<Scalar>::~Campaign() = default;

template <std::floating_point Scalar>
const detail::CampaignState<Scalar>& Campaign<Scalar>::state() const noexcept {
    return journal_->state();
}

template <std::floating_point Scalar>
Campaign<Scalar>::Campaign(const CampaignOptions& options, HostOptions host)
    : Campaign(detail::Unchecked{}, detail::CampaignState<Scalar>(std::move(host))) {
    journal_->put(detail::SetOptions::of(options));
    journal_->put(detail::SetRandom{Random(options.seed).state()});
    journal_->commit();
}

template <std::floating_point Scalar>
Campaign<Scalar> Campaign<Scalar>::restore(std::span<const Record> snapshot, std::span<const Record> log,
                                           HostOptions host) {
    return Campaign(detail::Unchecked{}, detail::restore_state<Scalar>(snapshot, log, std::move(host)));
}

template <std::floating_point Scalar>
std::vector<Record> Campaign<Scalar>::take_records() noexcept {
    return journal_->take_records();
}

template <std::floating_point Scalar>
std::vector<Record> Campaign<Scalar>::snapshot() const {
    return detail::save_state(state());
}

template <std::floating_point Scalar>
std::uint64_t Campaign<Scalar>::last_record() const noexcept {
    return state().number;
}

template <std::floating_point Scalar>
const CampaignOptions& Campaign<Scalar>::options() const noexcept {
    return state().options;
}

template <std::floating_point Scalar>
std::span<const std::pair<std::string, double>> Campaign<Scalar>::retired_parameters() const noexcept {
    return state().retired;
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_options(const CampaignOptions& options, double now) {
    detail::check_options(options);
    detail::check_time("now", now);
    if (options == state().options && state().retired.empty()) {
        return {};
    }
    if (options.seed != state().options.seed) {
        journal_->put(detail::SetRandom{Random(options.seed).state()});
    }
    if (options.fixed != state().options.fixed) {
        detail::put_revision(*journal_);
    }
    journal_->put(detail::SetOptions::of(options));
    detail::Settling settling(*journal_, now);
    settling.review_all();
    return settling.commit();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_taxonomy(const Taxonomy& taxonomy, double now) {
    return detail::extend_taxonomy(*journal_, taxonomy, now);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_indivisible(GroupId group, bool indivisible, double now) {
    detail::check_id("group", group, taxonomy().groups());
    detail::check_time("now", now);
    if (state().indivisible.contains(group) == indivisible) {
        return {};
    }
    journal_->put(detail::SetIndivisible{group, indivisible});
    detail::Settling settling(*journal_, now);
    settling.review_all();
    return settling.commit();
}

template <std::floating_point Scalar>
std::vector<GroupId> Campaign<Scalar>::indivisible() const {
    return {state().indivisible.begin(), state().indivisible.end()};
}

template <std::floating_point Scalar>
ClassId Campaign<Scalar>::add_class(std::span<const ExampleId> examples) {
    const auto label = static_cast<ClassId>(sizes().classes);
    detail::put_growth(*journal_, {.classes = 1});
    add_examples(label, examples);
    return label;
}

template <std::floating_point Scalar>
void Campaign<Scalar>::add_examples(ClassId label, std::span<const ExampleId> examples) {
    detail::check_current(state(), label);
    detail::put_examples(*journal_, label, examples);
    journal_->commit();
}

template <std::floating_point Scalar>
void Campaign<Scalar>::remove_examples(ClassId label, std::span<const ExampleId> examples) {
    detail::put_removed_examples(*journal_, label, examples);
    for (const ExampleId example : examples) {
        detail::put_features(*journal_, example, label, {});
    }
    journal_->commit();
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::merge_classes(ClassId from, ClassId into, double now) {
    return detail::merge_classes(*journal_, from, into, now);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::split_class(ClassId label, std::span<const ClassId> parts, double now) {
    return detail::split_class(*journal_, label, parts, now);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::move_taxon(Taxon taxon, GroupId parent, double now) {
    return detail::move_taxon(*journal_, taxon, parent, now);
}

template <std::floating_point Scalar>
Taxon Campaign<Scalar>::heir(ClassId label) const {
    detail::check_id("class", label, sizes().classes);
    return state().heirs.taxon(label);
}

template <std::floating_point Scalar>
AnnotatorId Campaign<Scalar>::add_annotator(Expertise expertise) {
    static_cast<void>(success_threshold(expertise, 0));  // Refuses a value that is none of the three.
    const auto annotator = static_cast<AnnotatorId>(sizes().annotators);
    detail::put_growth(*journal_, {.annotators = 1});
    journal_->put(detail::SetAnnotator{annotator, expertise, 0});
    journal_->commit();
    return annotator;
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::ban(AnnotatorId annotator, double now) {
    return detail::ban(*journal_, annotator, now);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::lift_ban(AnnotatorId annotator, double now) {
    return detail::lift_ban(*journal_, annotator, now);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::erase_annotator(AnnotatorId annotator, double now) {
    return detail::erase_annotator(*journal_, annotator, now);
}

template <std::floating_point Scalar>
ItemReport<Scalar> Campaign<Scalar>::add_item(const DistributionView<Scalar>& prior) {
    detail::check_prior_classes(state(), prior.classes());
    const Distribution<Scalar> copy(prior);  // The view may be of this campaign's own tables.
    detail::add_items(*journal_, 1, [&](std::size_t /*position*/) { return DistributionView<Scalar>(copy); });
    return item(static_cast<ItemId>(sizes().items - 1));
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::add_items(const DistributionTable<Scalar>& priors) {
    detail::check_prior_classes(state(), priors.classes());
    if (&priors == &posteriors() || &priors == &evidence().priors()) {
        return add_items(DistributionTable<Scalar>(priors));
    }
    return detail::add_items(*journal_, priors.items(),
                             [&](std::size_t row) { return priors[static_cast<ItemId>(row)]; });
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::remove_item(ItemId item, double now) {
    return detail::remove_item(*journal_, item, now);
}

template <std::floating_point Scalar>
void Campaign<Scalar>::set_priority(ItemId item, std::size_t priority) {
    detail::check_not_removed(state(), item);
    detail::check_range("priority", priority, 0, max_priority);
    if (state()[item].priority != priority) {
        journal_->put(detail::SetPriority{item, static_cast<std::uint8_t>(priority)});
        journal_->commit();
    }
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::replace_classifier(const DistributionTable<Scalar>& priors, std::span<const ItemId> trained_on,
                                            double now, std::size_t threads) {
    if (&priors == &posteriors() || &priors == &evidence().priors()) {
        return replace_classifier(DistributionTable<Scalar>(priors), trained_on, now, threads);
    }
    return detail::replace_classifier(*journal_, priors, trained_on, now, Parallel(threads));
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_prior(ItemId item, const DistributionView<Scalar>& prior, double now) {
    return detail::replace_prior(*journal_, item, prior, now);
}

template <std::floating_point Scalar>
DistributionView<Scalar> Campaign<Scalar>::given_prior(ItemId item) const {
    return state().given_prior(item);
}

template <std::floating_point Scalar>
void Campaign<Scalar>::use_features(const FeatureSource& source) {
    if (source != feature_source()) {
        journal_->put(detail::UseFeatures{source});
        detail::put_revision(*journal_);
        journal_->commit();
    }
}

template <std::floating_point Scalar>
const FeatureSource& Campaign<Scalar>::feature_source() const noexcept {
    return state().learning.source;
}

template <std::floating_point Scalar>
void Campaign<Scalar>::set_features(ItemId item, std::span<const float> features) {
    detail::check_not_removed(state(), item);
    detail::put_features(*journal_, item, features);
    journal_->commit();
}

template <std::floating_point Scalar>
void Campaign<Scalar>::set_example_features(ExampleId example, ClassId label, std::span<const float> features) {
    detail::check_current(state(), label);
    detail::put_features(*journal_, example, label, features);
    journal_->commit();
}

template <std::floating_point Scalar>
std::span<const float> Campaign<Scalar>::features(ItemId item) const {
    detail::check_id("item", item, state().items.size());
    return state().learning.features[index(item)];
}

template <std::floating_point Scalar>
std::span<const float> Campaign<Scalar>::example_features(ExampleId example) const {
    return state().learning.of(example);
}

template <std::floating_point Scalar>
std::optional<Session> Campaign<Scalar>::next_session(AnnotatorId annotator, double now, const TaskFilter& filter) {
    return detail::continue_training(*journal_, annotator, now, filter);
}

template <std::floating_point Scalar>
std::optional<Session> Campaign<Scalar>::retrain(ItemId item, AnnotatorId annotator, std::span<const ClassId> cards) {
    return detail::retrain_for(*journal_, item, annotator, cards);
}

template <std::floating_point Scalar>
std::vector<ClassId> Campaign<Scalar>::mastered(AnnotatorId annotator) const {
    std::vector<ClassId> labels;
    for (const Practice& practice : skills().practice(annotator)) {
        labels.insert(labels.end(), is_mastered(practice, skills()) && !state().heirs.has(practice.label) ? 1 : 0,
                      practice.label);
    }
    return labels;
}

template <std::floating_point Scalar>
AnswerFeedback Campaign<Scalar>::answer(AnnotatorId annotator, const QuestionId& question,
                                        std::span<const ClassId> labels, double now) {
    return detail::answer_question(*journal_, annotator, question, labels, now);
}

template <std::floating_point Scalar>
void Campaign<Scalar>::add_quiz_answer(const QuizAnswer& quiz, double now) {
    detail::take_quiz_answer(*journal_, quiz, now);
}

template <std::floating_point Scalar>
TaskOffer Campaign<Scalar>::next_task(AnnotatorId annotator, double now, const TaskFilter& filter) {
    return detail::lease_next(*journal_, annotator, now, filter);
}

template <std::floating_point Scalar>
std::vector<Task> Campaign<Scalar>::assign_tasks(std::span<const AnnotatorId> annotators, double now,
                                                 std::size_t threads, const Executor& executor) {
    return assign_filtered_tasks(annotators, now, {}, threads, executor);
}

template <std::floating_point Scalar>
std::vector<Task> Campaign<Scalar>::assign_filtered_tasks(std::span<const AnnotatorId> annotators, double now,
                                                          const TaskFilter& filter, std::size_t threads,
                                                          const Executor& executor) {
    return detail::lease_batch(*journal_, annotators, now, filter, threads, executor);
}

template <std::floating_point Scalar>
std::vector<ClassId> Campaign<Scalar>::suggestions(ItemId item, std::size_t count) const {
    return detail::suggestions(state(), item, count);
}

template <std::floating_point Scalar>
std::optional<std::size_t> Campaign<Scalar>::budget_left() const noexcept {
    return options().budget > 0 ? std::optional(state().budget_left()) : std::nullopt;
}

template <std::floating_point Scalar>
std::vector<Task> Campaign<Scalar>::tasks(AnnotatorId annotator, double now) const {
    return detail::live_tasks(state()[annotator], now);
}

template <std::floating_point Scalar>
void Campaign<Scalar>::skip(ItemId item, AnnotatorId annotator) {
    const bool holds = detail::lease_of(state()[item], annotator) != nullptr;
    if (state().active(annotator) && (holds || !state()[annotator].has_had(item))) {
        journal_->put(detail::EndLease{item, annotator});
        journal_->commit();
    }
}

template <std::floating_point Scalar>
VoteResult Campaign<Scalar>::vote(ItemId item, AnnotatorId annotator, std::span<const ClassId> labels, double now,
                                  const VoteContext& context) {
    return detail::cast_vote(*journal_, {item, annotator, {}, now, context, labels});
}

template <std::floating_point Scalar>
VoteResult Campaign<Scalar>::vote(ItemId item, AnnotatorId annotator, Taxon answer, double now,
                                  const VoteContext& context) {
    detail::check_names_taxon(answer);
    return detail::cast_vote(*journal_, {item, annotator, answer, now, context});
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::withdraw_vote(ItemId item, AnnotatorId annotator, double now) {
    return detail::withdraw_vote(*journal_, item, annotator, now);
}

template <std::floating_point Scalar>
ImportResult Campaign<Scalar>::import_votes(std::span<const VoteEntry> votes, double now, std::size_t threads) {
    return detail::import_votes(*journal_, votes, now, Parallel(threads));
}

template <std::floating_point Scalar>
std::vector<ExpertTask> Campaign<Scalar>::expert_queue(std::size_t count) const {
    return detail::expert_queue(state(), count);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_expert_label(ItemId item, std::optional<ClassId> label, double now, Selection selection) {
    if (label) {
        detail::check_id("label", *label, sizes().classes);
    }
    return detail::set_expert_taxon(*journal_, item, label.value_or(no_class), now, selection);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::set_expert_taxon(ItemId item, Taxon taxon, double now, Selection selection) {
    return taxon.is_class() ? set_expert_label(item, taxon.label(), now, selection)
                            : detail::set_expert_taxon(*journal_, item, taxon, now, selection);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::resume(ItemId item, double now) {
    return detail::resume(*journal_, item, now);
}

template <std::floating_point Scalar>
std::vector<DrawnItem> Campaign<Scalar>::draw_audit(const AuditOptions& options) {
    return detail::draw_round(*journal_, options);
}

template <std::floating_point Scalar>
void Campaign<Scalar>::end_audit() {
    if (!drawn_audit().drawn.empty()) {
        journal_->put(detail::StartAudit{0});
        journal_->commit();
    }
}

template <std::floating_point Scalar>
const CampaignAudit<Scalar>& Campaign<Scalar>::drawn_audit() const noexcept {
    return state().audit;
}

template <std::floating_point Scalar>
Audit Campaign<Scalar>::audit() const {
    return detail::current_audit(state());
}

template <std::floating_point Scalar>
std::vector<TaxonCount> Campaign<Scalar>::count_taxa(std::span<const std::uint32_t> strata) const {
    return detail::current_counts(state(), strata);
}

template <std::floating_point Scalar>
SpotChecks Campaign<Scalar>::spot_checks(double confidence) const {
    return detail::count_spot_checks(state(), confidence);
}

template <std::floating_point Scalar>
RefitJob<Scalar> Campaign<Scalar>::begin_refit() const {
    return {evidence(), detail::order_refit(state(), /*afresh=*/false)};
}

template <std::floating_point Scalar>
RefitJob<Scalar> Campaign<Scalar>::begin_full_refit() const {
    return {evidence(), detail::order_refit(state(), /*afresh=*/true)};
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::apply(const Refit<Scalar>& fit, double now) {
    return detail::apply_refit(*journal_, *fit.fitted_, now);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::apply(const Refit<Scalar>& fit, double now, ApplySteps& steps) {
    return detail::apply_refit_step(*journal_, *fit.fitted_, now, steps);
}

template <std::floating_point Scalar>
Update Campaign<Scalar>::refit(double now, const RefitOptions& options) {
    detail::check_time("now", now);
    const auto fit = detail::run_refit(evidence(), detail::order_refit(state(), !options.warm), options);
    return detail::apply_refit(*journal_, fit, now);
}

template <std::floating_point Scalar>
Sizes Campaign<Scalar>::sizes() const noexcept {
    return evidence().sizes();
}

template <std::floating_point Scalar>
ItemCounts Campaign<Scalar>::counts() const noexcept {
    const auto& by_status = state().counts;
    return {by_status[0], by_status[1], by_status[2], by_status[3], state().audits, by_status[4], by_status[5]};
}

template <std::floating_point Scalar>
ItemReport<Scalar> Campaign<Scalar>::item(ItemId id) const {
    const detail::ItemState& held = state()[id];
    const auto top = posteriors()[id].top();
    const bool audited = held.standing.audit == detail::VoteAudit::running;
    ItemReport<Scalar> report{id,      held.standing.status, top.label,         top.probability,
                              audited, held.voters,          held.leases.size()};
    report.priority = held.priority;
    if (taxonomy().groups() > 0 && !held.standing.taxon().empty()) {
        report.taxon = held.standing.taxon();
        report.taxon_probability = taxon_probability(posteriors()[id], taxonomy(), report.taxon);
    }
    return report;
}

template <std::floating_point Scalar>
std::vector<ItemId> Campaign<Scalar>::items(ItemStatus status) const {
    std::vector<ItemId> found;
    for (std::uint32_t id = 0; id < sizes().items; ++id) {
        if (state().items[id].standing.status == status) {
            found.push_back(ItemId{id});
        }
    }
    return found;
}

template <std::floating_point Scalar>
std::vector<Vote> Campaign<Scalar>::votes(ItemId item) const {
    std::vector<Vote> scratch;
    const auto all = state().votes(item, scratch);
    return {all.begin(), all.end()};
}

template <std::floating_point Scalar>
std::vector<GroupVote> Campaign<Scalar>::group_votes(ItemId item) const {
    return state().vote_store.group_votes(item, state()[item]);
}

template <std::floating_point Scalar>
std::vector<VoteContext> Campaign<Scalar>::contexts(ItemId item) const {
    std::vector<Vote> scratch;
    return state().contexts(item, state().votes(item, scratch));
}

template <std::floating_point Scalar>
const DistributionTable<Scalar>& Campaign<Scalar>::posteriors() const noexcept {
    return state().posterior;
}

template <std::floating_point Scalar>
const Evidence<Scalar>& Campaign<Scalar>::evidence() const noexcept {
    return state().evidence;
}

template <std::floating_point Scalar>
const std::optional<PooledModel<Scalar>>& Campaign<Scalar>::model() const noexcept {
    return state().model;
}

template <std::floating_point Scalar>
const Skills<Scalar>& Campaign<Scalar>::skills() const noexcept {
    return state().skills;
}

template <std::floating_point Scalar>
std::vector<ClassProgress> Campaign<Scalar>::class_progress(double now) const {
    return detail::class_progress(state(), now);
}

template <std::floating_point Scalar>
std::vector<ClassProgress> Campaign<Scalar>::classes_needing_examples(std::size_t count, double now) const {
    return detail::classes_needing_examples(state(), count, now);
}

template <std::floating_point Scalar>
AnnotatorStanding Campaign<Scalar>::annotator(AnnotatorId id) const {
    const detail::AnnotatorState& annotator_state = state()[id];
    const auto ahead = std::ranges::count_if(state().annotators, [&](const detail::AnnotatorState& other) {
        return other.points > annotator_state.points && other.status == AccountStatus::active;
    });
    return detail::report_of(id, annotator_state, static_cast<std::size_t>(ahead) + 1);
}

template <std::floating_point Scalar>
std::vector<AnnotatorStanding> Campaign<Scalar>::ranking(std::size_t count) const {
    return detail::leaders(state().annotators, count);
}

}  // namespace crowdsage
