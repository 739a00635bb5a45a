#pragma once

// The loop of a simulation: visits, refits and scores.

#include <algorithm>
#include <crowdsage/simulation/detail/person.hpp>
#include <crowdsage/simulation/detail/visits.hpp>
#include <crowdsage/simulation/simulate.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace crowdsage {
namespace detail {

/// Plays the host and the annotators of one campaign. The truth reaches the people, as photos, and the scores.
template <class Scalar>
class Simulator {
public:
    Simulator(const World<Scalar>& world, const SimulationOptions& options)
        : world_(world),
          options_(options),
          campaign_(rules(options), {.utility = options.utility, .fading = options.fading, .keep_records = false}),
          accounts_(options.crowd.annotators) {
        for (std::size_t label = 0; label < world.classes(); ++label) {
            std::vector<ExampleId> examples;
            while (trains() && examples.size() < examples_per_class) {
                examples.push_back(ExampleId{label * examples_per_class + examples.size()});
            }
            campaign_.add_class(examples);
        }
        if (options.use_taxonomy) {
            campaign_.set_taxonomy(world.taxonomy(), now_);
        }
        campaign_.add_items(world.priors());
        for (std::size_t id = 0; id < options.crowd.annotators; ++id) {
            people_.emplace_back(options.crowd, world.classes(), options.seed, id);
        }
        result_.owners = account_owners(options.crowd, options.seed);
        for (const AnnotatorId owner : result_.owners) {
            accounts_[index(owner)].push_back(campaign_.add_annotator(people_[index(owner)].expertise()));
        }
        result_.by_examples_seen.resize(examples_tallied);
    }

    SimulationResult<Scalar> play() && {
        std::vector<Visit> visits;  // Whenever someone comes, they visit under each of their accounts in turn.
        for (const Visit& visit : plan_visits(options_.crowd, options_.days, options_.seed)) {
            for (const AnnotatorId account : accounts_[index(visit.annotator)]) {
                visits.emplace_back(visit).annotator = account;
            }
        }
        std::size_t next = 0;
        for (bool going = score(); going && stage_.round < options_.rounds; going = score()) {
            ++stage_.round;
            for (; next < visits.size() * stage_.round / options_.rounds; ++next) {
                now_ = visits[next].time;
                run_visit(visits[next], budget() * static_cast<double>(next + 1) / static_cast<double>(visits.size()));
            }
            campaign_.refit(now_, {.threads = options_.threads});
        }
        result_.evidence = campaign_.evidence();
        result_.posterior = campaign_.posteriors();
        return std::move(result_);
    }

private:
    static constexpr std::size_t examples_per_class = 14;  // The paper had 13,900 for 1,000 classes.
    static constexpr std::size_t examples_tallied = 20;    // From 0 to 19, as SimulationResult promises.

    static CampaignOptions rules(const SimulationOptions& options) {
        CampaignOptions policy = options.policy;
        if (options.scenario != Scenario::trained_assigned) {
            policy.assignment = AssignmentMethod::random;
        }
        return policy;
    }

    [[nodiscard]] bool trains() const noexcept { return options_.scenario != Scenario::untrained_random; }

    [[nodiscard]] double budget() const noexcept {
        return options_.votes_per_item * static_cast<double>(world_.items());
    }
    [[nodiscard]] bool may_vote(double allowed) const noexcept {
        return static_cast<double>(stage_.votes.total + 1) <= allowed;
    }

    [[nodiscard]] ClassId true_class(ItemId item) const { return world_.truth()[index(item)]; }
    [[nodiscard]] Person& person_of(AnnotatorId account) { return people_[index(result_.owners[index(account)])]; }

    [[nodiscard]] Photo photo(ClassId truth, std::uint64_t number) const {
        return make_photo(truth, world_.look_alikes({}), options_.crowd, stream(options_.seed, Stream::photos, number));
    }

    /// The label to show, the same for every voter. A host cannot tell who will take it, so its record must not either.
    [[nodiscard]] Suggestion suggest(ItemId item) const {
        if (options_.crowd.follower_share > 0) {
            if (const ClassId leading = leading_vote(campaign_.votes(item)); leading != no_class) {
                return {leading, /*from_votes=*/true};
            }
        }
        const auto prior = campaign_.evidence().priors()[item];
        return {options_.crowd.accepter_share > 0 && !prior.listed().empty() ? prior.top().label : no_class};
    }

    /// One visit, which may take the campaign's votes up to `allowed`.
    void run_visit(const Visit& visit, double allowed) {
        bool studied = visit.studies && study(visit.annotator);
        for (std::size_t looked = 0; looked < options_.crowd.patience && may_vote(allowed); ++looked) {
            const TaskOffer offer = campaign_.next_task(visit.annotator, now_);
            if (offer.task) {
                work(*offer.task);
            } else if (offer.reason == NoTask::train_first && !studied) {
                studied = study(visit.annotator);
            } else {
                return;
            }
        }
        result_.abandoned += visit.abandons && campaign_.next_task(visit.annotator, now_).task ? 1 : 0;
    }

    bool study(AnnotatorId annotator) {
        const auto session = campaign_.next_session(annotator, now_);
        if (session) {
            const std::vector<bool> right = take_session(annotator, *session);
            result_.by_question.resize(std::max(result_.by_question.size(), right.size()));
            for (std::size_t question = 0; question < right.size(); ++question) {
                result_.by_question[question].add(right[question]);
            }
        }
        return session.has_value();
    }

    /// Plays a session, and returns which answers were right. A session is retraining if it is for a task.
    std::vector<bool> take_session(AnnotatorId annotator, Session session, std::optional<ItemId> task = {}) {
        Person& person = person_of(annotator);
        std::vector<bool> right;
        for (std::size_t quiz = 0; quiz < session.quizzes.size(); ++quiz) {
            for (std::size_t place = 0; place < session.quizzes[quiz].questions.size(); ++place) {
                const auto& [choices, questions] = session.quizzes[quiz];
                const auto [example, truth] = questions[place];
                const ClassId answer =
                    person.answer(photo(truth, world_.items() + static_cast<std::uint64_t>(example)), choices, now_);
                right.push_back(answer == truth);
                stage_.quiz_answers.add(right.back());
                if (const std::size_t seen = person.examples_seen(truth); seen < result_.by_examples_seen.size()) {
                    result_.by_examples_seen[seen].add(right.back());
                }
                const AnswerFeedback feedback =
                    campaign_.answer(annotator, {session.number, quiz, place}, answer, now_);
                person.learn(feedback.true_class, now_);
                if (feedback.comes_back) {
                    session = *(task ? campaign_.retrain(*task, annotator) : campaign_.next_session(annotator, now_));
                }
            }
        }
        return right;
    }

    void work(const Task& task) {
        Person& person = person_of(task.annotator);
        if (const Taxon own = person.own_vote(task.item); !own.empty()) {
            repeat(task.item, task.annotator, own);
            return;
        }
        const Suggestion suggestion = suggest(task.item);
        const bool takes = person.takes(suggestion);
        const Taxon vote = takes ? suggestion.label : examine(task);
        if (vote.empty()) {
            campaign_.skip(task.item, task.annotator);
            ++result_.skipped;
            return;
        }
        cast(task.item, task.annotator, vote, suggestion);
        if (takes) {
            result_.suggested_votes.add(vote == true_class(task.item));
        }
        const std::vector<AnnotatorId>& accounts = accounts_[index(result_.owners[index(task.annotator)])];
        if (accounts.size() == 1) {
            return;
        }
        person.remember_vote(task.item, vote);
        if (options_.crowd.stuffing > 0 && person.decides(options_.crowd.stuffing)) {
            for (const AnnotatorId account : accounts) {
                if (account != task.annotator && may_vote(budget())) {
                    repeat(task.item, account, vote);
                }
            }
        }
    }

    /// The person's own answer to a task, after any retraining that they ask for. No taxon is a skip.
    Taxon examine(const Task& task) {
        Person& person = person_of(task.annotator);
        const auto prior = world_.priors()[task.item];
        Photo shown = photo(true_class(task.item), index(task.item));
        share_errors(shown, prior, options_.crowd);
        const bool copies = person.habit() == Habit::copier && !prior.listed().empty();
        Taxon label = copies ? prior.top().label : person.identify(shown, campaign_.taxonomy(), now_);
        const auto lesson = label.empty() && trains() && person.decides(options_.crowd.retrain)
                                ? campaign_.retrain(task.item, task.annotator)
                                : std::nullopt;
        if (lesson) {
            take_session(task.annotator, *lesson, task.item);
            label = person.identify(shown, campaign_.taxonomy(), now_);
        }
        if (label.empty() && person.skips()) {
            return {};
        }
        const Taxon vote = label.empty() ? person.guess() : label;
        if (lesson) {
            result_.retrained_votes.add(vote == shown.truth);
        }
        return vote;
    }

    /// Casts a vote that the person has cast under another account.
    void repeat(ItemId item, AnnotatorId account, Taxon vote) {
        if (cast(item, account, vote, suggest(item))) {
            result_.repeated_votes.add(vote == true_class(item));
        }
    }

    /// Casts a vote, and returns whether it counted. A vote without a task may find the item full.
    bool cast(ItemId item, AnnotatorId account, Taxon vote, const Suggestion& suggestion) {
        if (campaign_.vote(item, account, vote, now_, {.shown = suggestion.label}).status != VoteStatus::counted) {
            return false;
        }
        stage_.votes.add(vote == true_class(item));
        if (vote.is_group()) {
            stage_.group_votes.add(campaign_.taxonomy().contains(vote, true_class(item)));
        }
        return true;
    }

    /// Adds a stage to the result, and returns whether to go on.
    bool score() {
        stage_.labels = stage_.validated = stage_.taxa = {};
        for (std::uint32_t item = 0; item < world_.items(); ++item) {
            const auto report = campaign_.item(ItemId{item});
            stage_.labels.add(report.label == world_.truth()[item]);
            if (!report.taxon.empty()) {
                stage_.taxa.add(campaign_.taxonomy().contains(report.taxon, world_.truth()[item]));
            }
            if (report.status == ItemStatus::validated) {
                stage_.validated.add(report.label == world_.truth()[item]);
            }
        }
        result_.stages.push_back(stage_);
        return !options_.progress || options_.progress(stage_);
    }

    const World<Scalar>& world_;
    const SimulationOptions& options_;
    Campaign<Scalar> campaign_;
    std::vector<std::vector<AnnotatorId>> accounts_;  // By person.
    std::vector<Person> people_;
    double now_ = 0;
    SimulationStage stage_;
    SimulationResult<Scalar> result_;
};

}  // namespace detail

template <class Scalar>
SimulationResult<Scalar> simulate(const World<Scalar>& world, const SimulationOptions& options) {
    detail::check_range("scenario", static_cast<int>(options.scenario), 0,
                        static_cast<int>(Scenario::trained_assigned));
    detail::check_options(options.policy);
    detail::check_options(options.crowd);
    detail::check_range("votes_per_item", options.votes_per_item, 0, 1e6);
    detail::check_range("days", options.days, 0, 1e6);
    detail::check_range("rounds", options.rounds, 1, 1'000'000);
    return detail::Simulator<Scalar>(world, options).play();
}

}  // namespace crowdsage
