#pragma once

#include <algorithm>
#include <concepts>
#include <crowdsage/campaign/detail/coaching.hpp>
#include <crowdsage/campaign/detail/experts.hpp>
#include <crowdsage/campaign/detail/growing.hpp>
#include <crowdsage/campaign/detail/journal.hpp>
#include <crowdsage/campaign/detail/leasing.hpp>
#include <crowdsage/campaign/detail/refitting.hpp>
#include <crowdsage/campaign/detail/settling.hpp>
#include <crowdsage/campaign/detail/snapshot.hpp>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/campaign/record.hpp>
#include <crowdsage/campaign/refit.hpp>
#include <crowdsage/campaign/results.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// The live loop of the paper's Figs. 1 and 2, for a back end to call from its request handlers. It does no I/O; `now`
/// is the time on the caller's clock, in any unit, and may step backwards.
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
    explicit Campaign(const CampaignOptions& options = {}, HostOptions host = {})
        : journal_(detail::CampaignState<Scalar>(std::move(host))) {
        journal_.put(detail::SetOptions{options});
        journal_.put(detail::SetRandom{Random(options.seed).state()});
        journal_.commit();
    }

    /// The campaign that wrote these records. Each list may be in any order and hold repeats. Of several snapshots the
    /// newest complete one is used, and log records that it includes are passed over; with none the log starts at 1.
    /// A gap, damage, a newer version or a mix of two histories is refused.
    [[nodiscard]] static Campaign restore(std::span<const Record> snapshot, std::span<const Record> log,
                                          HostOptions host = {}) {
        return Campaign(detail::Unchecked{}, detail::restore_state<Scalar>(snapshot, log, std::move(host)));
    }

    /// The records written since the last call. Store them in one transaction before replying to the request.
    [[nodiscard]] std::vector<Record> take_records() noexcept { return journal_.take_records(); }
    /// The whole state. Once it is stored, the log up to its number can go.
    [[nodiscard]] std::vector<Record> snapshot() const { return detail::save_state(state()); }
    /// The number of the last change.
    [[nodiscard]] std::uint64_t last_record() const noexcept { return state().number; }

    [[nodiscard]] const CampaignOptions& options() const noexcept { return state().options; }
    /// Changes the rules and judges every item again. A new min_votes leaves validated labels as they are, and a new
    /// audit_share holds for items added later. Tasks that are out stay, unless max_votes has no room for them.
    Update set_options(const CampaignOptions& options, double now) {
        detail::check_options(options);
        detail::check_time("now", now);
        if (options == state().options) {
            return {};
        }
        if (options.seed != state().options.seed) {
            journal_.put(detail::SetRandom{Random(options.seed).state()});
        }
        journal_.put(detail::SetOptions{options});
        detail::Settling settling(journal_, now);
        for (std::uint32_t item = 0; item < sizes().items; ++item) {
            settling.review(ItemId{item});
        }
        return settling.commit();
    }

    /// Adds a class, with the labelled examples that its questions can show. Ids count up from 0.
    ClassId add_class(std::span<const ExampleId> examples = {}) {
        const auto label = static_cast<ClassId>(sizes().classes);
        detail::put_growth(journal_, {.classes = 1});
        add_examples(label, examples);
        return label;
    }
    /// Adds examples of a class. Those that it has already change nothing.
    void add_examples(ClassId label, std::span<const ExampleId> examples) {
        detail::put_examples(journal_, label, examples);
        journal_.commit();
    }

    /// Adds an annotator, whose expertise sets how hard their first quizzes are.
    AnnotatorId add_annotator(Expertise expertise = Expertise::beginner) {
        static_cast<void>(success_threshold(expertise, 0));  // Refuses a value that is none of the three.
        const auto annotator = static_cast<AnnotatorId>(sizes().annotators);
        detail::put_growth(journal_, {.annotators = 1});
        journal_.put(detail::SetPlayer{annotator, expertise, 0});
        journal_.commit();
        return annotator;
    }

    /// Adds an item with the classifier's probabilities, if there are any. They may validate it at once, which the
    /// report's status shows in place of an Update.
    ItemReport<Scalar> add_item(const DistributionView<Scalar>& prior = {}) {
        detail::check_prior_classes(state(), prior.classes());
        const Distribution<Scalar> copy(prior);  // The view may be of this campaign's own tables.
        detail::add_items(journal_, 1, [&](std::size_t /*position*/) { return DistributionView<Scalar>(copy); });
        return item(static_cast<ItemId>(sizes().items - 1));
    }
    /// Adds an item for each row, in order and as one change.
    Update add_items(const DistributionTable<Scalar>& priors) {
        detail::check_prior_classes(state(), priors.classes());
        if (&priors == &posteriors() || &priors == &evidence().priors()) {
            return add_items(DistributionTable<Scalar>(priors));
        }
        return detail::add_items(journal_, priors.items(),
                                 [&](std::size_t row) { return priors[static_cast<ItemId>(row)]; });
    }
    /// Replaces an item's classifier probabilities, as when the classifier has been retrained.
    Update set_prior(ItemId item, const DistributionView<Scalar>& prior, double now) {
        return detail::replace_prior(journal_, item, prior, now);
    }

    /// The session that the annotator has yet to finish, or else a new one at their level, on classes that open items
    /// need. There is none if no item wants votes, or if fewer than two classes have examples.
    std::optional<Session> next_session(AnnotatorId annotator, double now) {
        return detail::continue_training(journal_, annotator, now);
    }
    /// A short quiz on an item that the annotator was given. It leaves their training session as it is.
    std::optional<Session> retrain(ItemId item, AnnotatorId annotator) {
        return detail::retrain_for(journal_, item, annotator);
    }
    /// Records an answer to a question, in any order, and returns the right one. The first answer stands.
    AnswerFeedback answer(AnnotatorId annotator, const QuestionId& question, ClassId label, double now) {
        return answer(annotator, question, std::span(&label, 1), now);
    }
    /// The same for someone who hesitates between several choices.
    AnswerFeedback answer(AnnotatorId annotator, const QuestionId& question, std::span<const ClassId> labels,
                          double now) {
        return detail::answer_question(journal_, annotator, question, labels, now);
    }
    /// Records an answer to a question that the host asked itself. Each call counts.
    void add_quiz_answer(const QuizAnswer& quiz, double now) {
        detail::check_quiz_answer(detail::view(quiz), sizes());
        detail::check_time("now", now);
        detail::put_quiz_answer(journal_, quiz, now);
        journal_.commit();
    }

    /// The task that the annotator holds and that ends soonest, or else a new one, or the reason why there is none.
    TaskOffer next_task(AnnotatorId annotator, double now) { return detail::lease_next(journal_, annotator, now); }
    /// Fills these annotators' free places in one batch, which weighs every item. Returns the new tasks.
    std::vector<Task> assign_tasks(std::span<const AnnotatorId> annotators, double now, std::size_t threads = 1,
                                   const Executor& executor = {}) {
        return detail::lease_batch(journal_, annotators, now, threads, executor);
    }
    /// The tasks that the annotator holds, those that end soonest first.
    [[nodiscard]] std::vector<Task> tasks(AnnotatorId annotator, double now) const {
        return detail::live_tasks(state()[annotator], now);
    }
    /// Frees the annotator's place on an item, if they hold one. They are never given it again.
    void skip(ItemId item, AnnotatorId annotator) {
        const bool holds = detail::lease_of(state()[item], annotator) != nullptr;
        if (!state()[annotator].seen.contains(item) || holds) {
            journal_.put(detail::EndLease{item, annotator});
            journal_.commit();
        }
    }

    /// Counts a vote and rescores its item. It needs no task, so a late or imported vote counts if the item has room.
    /// A vote that is changed after feedback earns what the earlier one did; after an expert's label it is too late.
    /// An item with n voters, n above 64, is rescored by about 64 in n of its votes, and by every refit.
    VoteResult vote(ItemId item, AnnotatorId annotator, ClassId label, double now) {
        return vote(item, annotator, std::span(&label, 1), now);
    }
    /// The same for someone who hesitates between several classes.
    VoteResult vote(ItemId item, AnnotatorId annotator, std::span<const ClassId> labels, double now) {
        return detail::cast_vote(journal_, item, annotator, labels, now);
    }

    /// Settles or overturns any item. The label holds against all votes, and refits learn from it. std::nullopt
    /// withdraws it.
    Update set_expert_label(ItemId item, std::optional<ClassId> label, double now,
                            Selection selection = Selection::chosen) {
        return detail::set_expert_label(journal_, item, label, now, selection);
    }
    /// Up to `count` different validated items, all equally likely, for an expert to label with Selection::random.
    template <RandomBits Generator>
    [[nodiscard]] std::vector<ItemId> sample_validated(std::size_t count, Generator& generator) const {
        std::vector<ItemId> sample = items(ItemStatus::validated);
        detail::shuffle(sample, generator);
        sample.resize(std::min(count, sample.size()));
        return sample;
    }
    /// The precision of validated labels, from the experts' labels that were given with Selection::random.
    [[nodiscard]] SpotChecks spot_checks(double confidence = 0.95) const {
        return detail::count_spot_checks(state(), confidence);
    }

    /// The first of a refit's three steps: copies the evidence. Then call fit() on the job, and apply().
    [[nodiscard]] RefitJob<Scalar> begin_refit() const { return {evidence(), detail::order_refit(state())}; }
    /// Updates every item from a fit, keeping all that has come in since it began. A fit that is older than the current
    /// model, or of another campaign's evidence, is refused; the current one again changes nothing.
    Update apply(const Refit<Scalar>& fit, double now) {
        detail::check_time("now", now);
        const bool fresh =
            fit.result_ && detail::check_refit(state(), fit.method_, fit.change_, fit.result_->posterior);
        return fresh ? detail::apply_refit(journal_, fit.change_, *fit.result_, now) : Update{};
    }
    /// All three steps, without the copy, for a host that can wait. With no new evidence and no stopped fit to
    /// finish, it changes nothing.
    Update refit(double now, const RefitOptions& options = {}) {
        detail::check_time("now", now);
        return apply({detail::Unchecked{}, evidence(), detail::order_refit(state()), options}, now);
    }

    [[nodiscard]] Sizes sizes() const noexcept { return evidence().sizes(); }
    [[nodiscard]] ItemCounts counts() const noexcept {
        const auto& by_status = state().counts;
        return {by_status[0], by_status[1], by_status[2], by_status[3], state().audits};
    }
    /// Its leases include those that have expired since tasks were last handed out.
    [[nodiscard]] ItemReport<Scalar> item(ItemId id) const {
        const detail::ItemState& held = state()[id];
        const auto top = posteriors()[id].top();
        const bool audited = held.standing.audit == detail::Audit::running;
        return {id, held.standing.status, top.label, top.probability, audited, held.voters, held.leases.size()};
    }
    /// The items of one status, in rising order.
    [[nodiscard]] std::vector<ItemId> items(ItemStatus status) const {
        std::vector<ItemId> found;
        for (std::uint32_t id = 0; id < sizes().items; ++id) {
            if (state().items[id].standing.status == status) {
                found.push_back(ItemId{id});
            }
        }
        return found;
    }
    /// The votes that stand on an item, ordered by annotator and then class.
    [[nodiscard]] std::vector<Vote> votes(ItemId item) const {
        std::vector<Vote> scratch;
        const auto all = state().votes(item, scratch);
        return {all.begin(), all.end()};
    }
    /// Each item's leading classes, within 0.001 of what the last refit or its last vote gave.
    [[nodiscard]] const DistributionTable<Scalar>& posteriors() const noexcept { return state().posterior; }
    /// The votes, priors, quiz answers and experts' labels, for any inference method.
    [[nodiscard]] const Evidence<Scalar>& evidence() const noexcept { return state().evidence; }
    /// The last `pooled` refit's model.
    [[nodiscard]] const std::optional<PooledModel<Scalar>>& model() const noexcept { return state().model; }
    /// What quiz answers, and votes on settled items, say of each annotator.
    [[nodiscard]] const Skills<Scalar>& skills() const noexcept { return state().skills; }

    /// Finding the rank takes time in proportion to the number of annotators.
    [[nodiscard]] AnnotatorStanding annotator(AnnotatorId id) const {
        const detail::Player& player = state()[id];
        const auto ahead = std::ranges::count_if(
            state().players, [&](const detail::Player& other) { return other.points > player.points; });
        return detail::report_of(id, player, static_cast<std::size_t>(ahead) + 1);
    }
    /// The `count` annotators with the most points; among equals the lowest id comes first.
    [[nodiscard]] std::vector<AnnotatorStanding> ranking(std::size_t count) const {
        return detail::leaders(state().players, count);
    }

private:
    Campaign(detail::Unchecked /*tag*/, detail::CampaignState<Scalar> restored) : journal_(std::move(restored)) {}

    [[nodiscard]] const detail::CampaignState<Scalar>& state() const noexcept { return journal_.state(); }

    detail::Journal<Scalar> journal_;
};

}  // namespace crowdsage
