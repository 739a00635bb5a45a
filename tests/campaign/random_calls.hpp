#pragma once

#include <cmath>
#include <map>
#include <utility>

#include "campaign/ledger.hpp"
#include "campaign/scene.hpp"
#include "support/catch.hpp"
#include "support/clusters.hpp"

namespace testing {

using namespace crowdsage;

/// Makes random calls on a campaign. Its twin gets only those that were accepted, and is often thrown away and
/// restored from stored records, so any trace of a refusal or anything that records miss makes the two differ.
template <class Scalar>
class RandomCalls {
public:
    /// If `grouped`, the calls also grow a taxonomy and name its groups. If `revising`, they also take evidence away,
    /// change classes and steer. If `learning`, they also give features.
    RandomCalls(std::uint64_t seed, bool grouped, bool revising, bool learning)
        : random_(seed),
          grouped_(grouped),
          revising_(revising),
          learning_(learning),
          campaign_(scene<Scalar>(some_options(), host())),
          twin_(campaign_) {}

    void step() {
        now_ += portable::uniform(random_) * 2 - 0.25;
        failing_ = below(40) == 0;
        const std::size_t kind = below(100);
        if (learning_ && below(8) == 0) {
            give_features();
        } else if (revising_ && below(12) == 0) {
            below(2) == 0 ? revise() : steer();
        } else if (grouped_ && below(12) == 0) {
            administer_groups();
        } else if (kind < 6) {
            grow();
        } else if (kind < 26) {
            train();
        } else if (kind < 54) {
            lease();
        } else if (kind < 94) {
            vote();
        } else {
            administer();
        }
        if (below(50) == 0) {
            check_everything();
            save_and_restore();
        }
    }

    void check_everything() {
        REQUIRE((campaign_.snapshot() == twin_.snapshot()));
        ledger_.check();
    }

    /// How often each outcome came up, to show that the run reached them.
    std::map<std::string, std::size_t> tally;

private:
    using Pair = typename Ledger<Scalar>::Pair;
    using Target = Campaign<Scalar>&;

    std::size_t below(std::size_t count) { return portable::uniform_index(random_, count); }
    /// One id in thirty is out of range. Recent items are favoured, since they are the open ones.
    template <class Id>
    Id some(std::size_t count, std::size_t recent = max_count) {
        return static_cast<Id>(count == 0 || below(30) == 0 ? count + below(2)
                                                            : count - 1 - below(std::min(count, recent)));
    }
    ItemId some_item() { return some<ItemId>(campaign_.sizes().items, below(4) == 0 ? max_count : 8); }
    AnnotatorId some_annotator() { return some<AnnotatorId>(campaign_.sizes().annotators); }
    ClassId some_class() { return some<ClassId>(campaign_.sizes().classes); }
    double some_time() { return below(50) == 0 ? NAN : now_; }
    /// Mostly one above the item's class.
    GroupId some_group(ItemId item) {
        const GroupId parent = campaign_.taxonomy().parent(truth(item));
        return parent != no_group && below(4) != 0 ? parent : some<GroupId>(campaign_.taxonomy().groups());
    }
    static ClassId truth(ItemId item) { return static_cast<ClassId>(index(item) % 4); }

    Distribution<Scalar> some_prior(ItemId item) {
        const std::size_t classes = campaign_.sizes().classes + (below(20) == 0 ? 1 : 0);
        const auto sure = static_cast<Scalar>(below(4) == 0 ? 0.9999 : portable::uniform(random_));
        using Entries = std::vector<ClassProbability<Scalar>>;
        return Distribution<Scalar>(
            classes, below(8) == 0 ? Entries{} : Entries{{truth(item), sure}, {ClassId{4}, (1 - sure) / 2}});
    }

    /// Half are empty. A few are refused, for a class that is out of range or named twice, or for lacking the answer.
    detail::OwnedContext some_context(const std::vector<ClassId>& answer) {
        detail::OwnedContext context;
        if (below(3) == 0) {
            context.choices = below(20) == 0 ? std::vector<ClassId>{} : answer;
            context.choices.push_back(some_class());
        }
        if (below(4) == 0) {
            context.shown = below(2) == 0 ? answer.front() : some_class();
        }
        return context;
    }

    CampaignOptions some_options() {
        return {.threshold = below(2) == 0 ? 0.9 : 0.99,
                .audit_share = 0.5,
                .min_votes = 1 + below(2),
                .max_votes = 2 + below(4),
                .inference = below(3) == 0 ? static_cast<Method>(below(3)) : Method::pooled,
                .assignment = static_cast<AssignmentMethod>(below(4)),
                .min_success = 0.2,
                .per_annotator = 3,
                .per_item = 2,
                .lease_time = 25,
                .search_limit = 1 + below(30),
                .training = static_cast<SessionChoice>(below(2)),
                .session = {.sizes = {2, 3}, .questions = 3},
                .retraining = {.size = 2, .questions = 2},
                .seed = below(3),
                .settle_rank = grouped_ ? below(2) : 0,
                .validate_without_votes = !revising_ || below(3) != 0,
                .public_labels = !revising_ || below(3) != 0,
                .votes_need_task = revising_ && below(6) == 0,
                .fixed = {.temperature = revising_ && below(3) == 0 ? std::optional(1.5) : std::nullopt},
                .budget = revising_ && below(3) == 0 ? 1 + below(200) : 0,
                .training_patience = revising_ ? below(20) : 180,
                .idle_time = revising_ ? 30.0 : 1e6};
    }

    TaskFilter some_filter() {
        return revising_ && below(3) == 0 ? [](ItemId item) { return index(item) % 3 != 0; } : TaskFilter();
    }

    HostOptions host() {
        return {.utility = [this](double success) { return failing_ ? -1 : success * success; },
                .fading = [this](const Practice& /*record*/,
                                 double elapsed) { return failing_ ? 2 : 1 / (1 + elapsed / 2000); }};
    }

    template <class Call>
    auto both(const Call& call) -> std::optional<decltype(call(std::declval<Target>()))> {
        decltype(both(call)) result;
        try {
            result = call(campaign_);
        } catch (const InvalidArgument&) {
            ++tally["refused"];
            return result;
        }
        const bool same_result = *result == call(twin_);
        const auto records = campaign_.take_records();
        if (!same_result || records != twin_.take_records()) {
            FAIL("the twins differ after record " << campaign_.last_record());
        }
        append(log_, records);
        return result;
    }

    void grow() {
        const auto prior = some_prior(static_cast<ItemId>(campaign_.sizes().items));
        const auto expertise = static_cast<Expertise>(below(4));
        if (const std::size_t kind = below(20); kind == 0) {
            both([](Target c) { return add_taught_class(c); });
        } else if (kind == 1) {
            both([&](Target c) { return c.add_annotator(expertise); });
        } else if (const auto added = both([&](Target c) { return c.add_item(prior); }); added) {
            ledger_.note(*added);
        }
    }

    void train() {
        const AnnotatorId annotator = some_annotator();
        Session& session = sessions_[annotator];
        const double now = some_time();
        if (session.quizzes.empty() || below(5) == 0) {
            const std::optional<ItemId> item = below(3) == 0 ? std::optional(some_item()) : std::nullopt;
            const TaskFilter filter = some_filter();
            const auto started = both(
                [&](Target c) { return item ? c.retrain(*item, annotator) : c.next_session(annotator, now, filter); });
            session = started && *started ? **started : session;
            return;
        }
        const std::size_t quiz = below(session.quizzes.size());
        const auto& questions = session.quizzes[quiz].questions;
        const QuestionId id{session.number + (below(30) == 0 ? 5 : 0), quiz, below(questions.size())};
        const ClassId label = below(8) == 0 ? some_class() : questions[id.question].true_class;
        if (const auto told = both([&](Target c) { return c.answer(annotator, id, label, now); })) {
            ledger_.quiz_points[annotator] += told->repeated ? 0 : told->points;
            ++tally[told->repeated ? "answered again" : "answered"];
        }
    }

    void lease() {
        const std::vector team{some_annotator(), some_annotator()};
        const double now = some_time();
        const TaskFilter filter = some_filter();
        std::vector<Task> fresh;
        if (const std::size_t kind = below(10); kind == 0) {
            fresh = both([&](Target c) { return c.assign_filtered_tasks(team, now, filter); }).value_or(fresh);
        } else if (kind == 1) {
            const ItemId item = some_item();
            if (both([&](Target c) { return c.skip(item, team[0]), true; }) &&
                ledger_.status[team[0]] == AccountStatus::active) {
                ledger_.seen.emplace(item, team[0]);
            }
        } else if (const auto offer = both([&](Target c) { return c.next_task(team[0], now, filter); })) {
            REQUIRE(offer->task.has_value() != offer->reason.has_value());
            if (offer->reason) {
                ++tally["reason " + std::to_string(static_cast<int>(*offer->reason))];
            } else if (std::ranges::count(leased_, *offer->task) == 0) {
                fresh.push_back(*offer->task);
            }
        }
        for (const Task& task : fresh) {
            REQUIRE((!ledger_.seen.contains({task.item, task.annotator}) &&
                     ledger_.status[task.annotator] == AccountStatus::active));
            REQUIRE((!filter || filter(task.item)));
            ledger_.check_limits(task.item);
            leased_.push_back(task);
            ++tally["leased"];
        }
    }

    void vote() {
        Pair pair{some_item(), some_annotator()};
        if (!leased_.empty() && below(4) != 0) {
            const Task& task = leased_[leased_.size() - 1 - below(std::min<std::size_t>(leased_.size(), 6))];
            pair = {task.item, task.annotator};
        }
        std::vector answer{below(6) == 0 ? some_class() : truth(pair.first)};
        if (below(8) == 0) {
            answer.push_back(some_class());
        }
        const double now = some_time();
        const bool held = index(pair.second) < campaign_.sizes().annotators &&
                          std::ranges::count(campaign_.tasks(pair.second, now_), pair.first, &Task::item) > 0;
        const detail::OwnedContext context = some_context(answer);
        const GroupId group = grouped_ && below(2) == 0 ? some_group(pair.first) : no_group;
        const auto result = both([&](Target c) {
            if (group != no_group) {
                return c.vote(pair.first, pair.second, group, now, context.view());
            }
            return context.view().empty() ? c.vote(pair.first, pair.second, answer, now)
                                          : c.vote(pair.first, pair.second, answer, now, context.view());
        });
        if (!result) {
            return;
        }
        ++tally["vote " + std::to_string(static_cast<int>(result->status))];
        if (const bool late = result->status == VoteStatus::too_late; late || result->status == VoteStatus::no_room) {
            REQUIRE((!held && ledger_.votes.contains(pair) == late));
            return;
        }
        if (result->status > VoteStatus::too_late) {
            REQUIRE((!held &&
                     (result->status != VoteStatus::banned || ledger_.status[pair.second] != AccountStatus::active)));
            return;
        }
        if (ledger_.votes.contains(pair) && !ledger_.votes[pair].context.view().empty()) {
            ++tally[context.view().empty() ? "context dropped" : "context replaced"];
        }
        ledger_.votes[pair] = ledger_.inherited({group == no_group ? answer : std::vector<ClassId>{}, group, context});
        ledger_.seen.insert(pair);
        ledger_.check_limits(pair.first);
        ledger_.note(result->update);
    }

    void administer() {
        const ItemId item = some_item();
        const double now = some_time();
        if (const std::size_t kind = below(30); kind < 12) {
            const auto label = kind == 0 ? std::nullopt : std::optional(kind < 4 ? some_class() : truth(item));
            ledger_.note(
                both([&](Target c) { return c.set_expert_label(item, label, now, static_cast<Selection>(kind % 2)); }));
        } else if (kind < 18) {
            const auto prior = some_prior(item);
            ledger_.note(both([&](Target c) { return c.set_prior(item, prior, now); }));
        } else if (kind == 18) {
            CampaignOptions options = some_options();
            options.max_votes = below(3) == 0 ? 0 : campaign_.options().max_votes;
            ledger_.note(both([&](Target c) { return c.set_options(options, now); }));
        } else if (kind < 22) {
            ledger_.note(both([&](Target c) { return c.refit(now); }));
        } else if (kind < 25 || !fit_) {
            fit_ = campaign_.begin_refit().fit();
        } else if (below(2) == 0) {
            ledger_.note(both([&](Target c) { return c.apply(*fit_, now); }));
        } else {
            const ApplySteps from = steps_.finished ? ApplySteps{.items = 1 + below(20)} : steps_;
            ledger_.note(both([&](Target c) { return c.apply(*fit_, now, steps_ = from); }));
        }
    }

    /// Makes a call that returns an Update, and tallies it if it is accepted.
    template <class Call>
    bool revised(const char* name, const Call& call) {
        const std::optional<Update> update = both(call);
        ledger_.note(update);
        tally[name] += update ? 1 : 0;
        return update.has_value();
    }

    void revise() {
        const ItemId item = some_item();
        const AnnotatorId person = some_annotator();
        const double now = some_time();
        const auto is_theirs = [person](const Pair& pair) { return pair.second == person; };
        if (const std::size_t kind = below(40); kind < 10) {
            if (revised("withdrawn", [&](Target c) { return c.withdraw_vote(item, person, now); })) {
                ledger_.drop_votes([&](const Pair& pair) { return pair == Pair{item, person}; });
            }
        } else if (kind < 14) {
            if (revised("banned", [&](Target c) { return c.ban(person, now); })) {
                ledger_.status[person] = std::max(ledger_.status[person], AccountStatus::banned);
                ledger_.drop_votes(is_theirs, /*set_aside=*/true);
            }
        } else if (kind < 26) {
            if (revised("lifted", [&](Target c) { return c.lift_ban(person, now); })) {
                ledger_.status[person] = AccountStatus::active;
            }
        } else if (kind == 26) {
            if (revised("erased", [&](Target c) { return c.erase_annotator(person, now); })) {
                ledger_.status[person] = AccountStatus::erased;
                ledger_.quiz_points[person] = 0;
                ledger_.drop_votes(is_theirs);
                both([](Target c) { return c.add_annotator(); });
            }
        } else if (kind < 30) {
            if (revised("removed", [&](Target c) { return c.remove_item(item, now); })) {
                ledger_.drop_votes([&](const Pair& pair) { return pair.first == item; });
                ledger_.queue.erase(item);
            }
        } else if (kind < 35) {
            take_history(now);
        } else {
            reclass(now);
        }
    }

    void take_history(double now) {
        std::vector<VoteEntry> history(below(4));
        for (VoteEntry& vote : history) {
            vote = {some_item(), some_annotator(), below(4) == 0 ? some_class() : oak,
                    now_ - static_cast<double>(below(9))};
            vote.answer = grouped_ && below(4) == 0 ? some_group(vote.item) : vote.answer;
        }
        if (const auto result = both([&](Target c) { return c.import_votes(history, now); })) {
            std::ranges::stable_sort(history, {}, &VoteEntry::time);
            std::ranges::reverse(history);
            for (const VoteEntry& vote : history) {
                if (ledger_.status[vote.annotator] != AccountStatus::erased &&
                    campaign_.item(vote.item).status != ItemStatus::removed) {
                    const std::vector labels(vote.answer.is_class() ? 1 : 0, vote.answer.label());
                    ledger_.votes.try_emplace({vote.item, vote.annotator},
                                              ledger_.inherited({labels, vote.answer.group(), {}}));
                }
            }
            tally["imported"] += result->counted;
            ledger_.note(result->update);
        }
    }

    void reclass(double now) {
        const ClassId label = some_class();
        const Taxonomy before = campaign_.taxonomy();
        Taxon refuge;  // Of the votes for a group that is left empty.
        if (const std::size_t kind = below(grouped_ ? 4 : 2); kind == 0) {
            const ClassId into = some_class();
            if (revised("merged", [&](Target c) { return c.merge_classes(label, into, now); })) {
                ledger_.heirs.try_emplace(label, std::vector{into});
                refuge = campaign_.taxonomy().parent(into) != no_group ? Taxon(campaign_.taxonomy().parent(into))
                                                                       : Taxon(into);
            }
        } else if (kind == 1) {
            const auto add = [](Target c) { return add_taught_class(c); };
            const std::vector parts{*both(add), below(4) == 0 ? some_class() : *both(add)};
            if (revised("split", [&](Target c) { return c.split_class(label, parts, now); })) {
                ledger_.heirs.try_emplace(label, parts);
                refuge = campaign_.heir(label);
            }
        } else {
            const Taxon taxon = below(4) == 0 ? Taxon(some<GroupId>(before.groups())) : Taxon(label);
            const GroupId parent = below(6) == 0 ? no_group : some<GroupId>(before.groups());
            revised("moved", [&](Target c) { return c.move_taxon(taxon, parent, now); });
            refuge = parent != no_group ? parent : taxon;
        }
        ledger_.reclass(refuge);
    }

    void steer() {
        const ItemId item = some_item();
        const ClassId label = some_class();
        const double now = some_time();
        if (const std::size_t kind = below(20); kind < 8) {
            const std::size_t priority = below(30) == 0 ? max_priority + 1 : below(3);
            tally["prioritised"] += both([&](Target c) { return c.set_priority(item, priority), true; }) ? 1 : 0;
        } else if (kind < 10) {
            const std::vector examples{ExampleId{100 * index(label) + below(2)}};
            both([&](Target c) { return c.remove_examples(label, examples), true; });
        } else if (kind == 10) {
            DistributionTable<Scalar> priors(below(campaign_.sizes().items + 2), campaign_.sizes().classes);
            for (std::uint32_t id = 0; id < priors.items(); ++id) {
                if (const auto prior = some_prior(ItemId{id}); prior.classes() == priors.classes()) {
                    priors.set(ItemId{id}, prior);
                }
            }
            const std::vector trained{item, some_item()};
            revised("reclassified", [&](Target c) { return c.replace_classifier(priors, trained, now); });
        } else if (kind == 11) {
            ledger_.note(both([&](Target c) { return c.apply(c.begin_full_refit().fit(), now); }));
        } else {
            both([&](Target c) {
                return std::tuple(c.suggestions(item, 3), c.expert_queue(5), c.class_progress(now),
                                  c.classes_needing_examples(3, now), c.budget_left(), c.ranking(4));
            });
        }
    }

    void give_features() {
        const ItemId item = some_item();
        const ClassId label = some_class();
        const std::size_t kind = below(100);
        std::vector<float> features = clusters_(kind < 30 ? label : truth(item));
        features.resize(below(10) == 0 ? below(2) : features.size());
        if (kind == 0 || campaign_.feature_source().size == 0) {
            const FeatureSource source{std::to_string(below(2)), below(4) == 0 ? 0U : 12U};
            both([&](Target c) { return c.use_features(source), true; });
        } else if (const ExampleId example{100 * index(label) + below(3)}; kind < 30) {
            both([&](Target c) { return c.set_example_features(example, label, features), true; });
        } else if (both([&](Target c) { return c.set_features(item, features), true; })) {
            tally["had learned scores"] += campaign_.given_prior(item) == campaign_.evidence().priors()[item] ? 0 : 1;
        }
    }

    void administer_groups() {
        const ItemId item = some_item();
        const GroupId group = some_group(item);
        const double now = some_time();
        if (const std::size_t kind = below(8); kind < 2) {
            ledger_.note(
                both([&](Target c) { return c.set_expert_taxon(item, kind == 0 ? Taxon() : Taxon(group), now); }));
        } else if (kind < 4) {
            ledger_.note(both([&](Target c) { return c.set_indivisible(group, kind == 2, now); }));
        } else {
            Taxonomy grown = below(20) == 0 ? Taxonomy() : campaign_.taxonomy();
            if (grown.groups() < 2 || (grown.groups() < 6 && below(8) == 0)) {
                grown.add_group();
            }
            const Taxon child = below(8) == 0 ? Taxon(some<GroupId>(grown.groups())) : Taxon(some_class());
            try {
                below(40) == 0 ? grown.set_outside(child.label())
                               : grown.set_parent(child, some<GroupId>(grown.groups()));
            } catch (const InvalidArgument&) {
                ++tally["link refused"];
            }
            ledger_.note(both([&](Target c) { return c.set_taxonomy(grown, now); }));
        }
    }

    void save_and_restore() {
        append(log_, campaign_.take_records());
        if (below(2) == 0) {
            snapshot_ = twin_.snapshot();
            log_.resize(below(2) == 0 ? 0 : log_.size());
        }
        twin_ = Campaign<Scalar>::restore(snapshot_, log_, host());
        ++tally["restored"];
    }

    Random random_;
    bool grouped_;
    bool revising_;
    bool learning_;
    Clusters clusters_{1, 12, 0.5};
    bool failing_ = false;
    double now_ = 0;
    Campaign<Scalar> campaign_;
    Campaign<Scalar> twin_;
    std::vector<Record> snapshot_;
    std::vector<Record> log_;
    std::optional<Refit<Scalar>> fit_;
    crowdsage::ApplySteps steps_{.finished = true};
    std::vector<Task> leased_;
    std::map<AnnotatorId, Session> sessions_;
    Ledger<Scalar> ledger_{campaign_, tally, revising_};
};

}  // namespace testing
