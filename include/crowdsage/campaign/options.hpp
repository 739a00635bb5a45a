#pragma once

// A campaign's rules, and what its host supplies.

#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/confusion/fading.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/inference/method.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <crowdsage/training/choice.hpp>
#include <crowdsage/training/progression.hpp>
#include <crowdsage/training/session.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace crowdsage {

/// A campaign's rules. They are part of its records, so a restored campaign keeps them even if the defaults change.
struct CampaignOptions {
    /// The probability that validates an item, above 0.5. Raising it gives surer labels for more votes.
    double threshold = 0.99;
    /// How far a validated item may fall before it reopens: its doubt, 1 - probability, may reach this many times what
    /// the threshold allows. At 1, an item near the threshold may open and close with every vote. A full refit goes by
    /// the threshold alone.
    double reopen_factor = 3;
    /// The share of the items validated without votes that still go to annotators, as the only check on such items.
    /// Raising it catches more of the classifier's sure mistakes and spends more votes on easy items. An item is picked
    /// when it is added, so a change holds for later items only.
    double audit_share = 0.05;
    /// The votes that an item picked by audit_share gets. More votes check it better and cost more. Also, no label is
    /// validated, or stays so, when its item has this many voters and none of them named it.
    std::size_t audit_votes = 2;
    /// The fewest voters who can validate an item that the classifier could not. Raising it spends more votes, and
    /// keeps one person from settling an item however much the model trusts them. Raising it reopens nothing.
    std::size_t min_votes = 1;
    /// The most voters on one item, counting those who hold it as a task. An item that is undecided at that many needs
    /// an expert. Raising it spares the experts and spends more votes on the hardest items.
    std::size_t max_votes = 8;
    /// The inference method of refits. Only `pooled` gives a model that scores a vote as a refit would. With the other
    /// methods, a vote is weighed by its annotator's skill until the next refit.
    Method inference = Method::pooled;

    /// How tasks are chosen. A campaign's `coverage` counts an item as covered to the extent that its label is already
    /// sure, so votes go to the doubtful ones.
    AssignmentMethod assignment = AssignmentMethod::coverage;
    /// The least chance of a right vote at which an annotator gets a task. Raising it gives better votes and asks for
    /// more training. If an item's probability is spread too thin for anyone to reach this chance, knowing its
    /// likeliest class is enough. The limit does not apply where training cannot help:
    /// - the item has no classifier probabilities, and the annotator has learned any class;
    /// - its likeliest class has no examples, or its listed classes without examples hold 1 - min_success of it;
    /// - fewer than two classes have examples.
    double min_success = 0.5;
    /// The most tasks that one annotator holds at once.
    std::size_t per_annotator = 20;
    /// The most annotators who hold one item at once. Lowering it wastes fewer votes on items that the first vote
    /// settles, and more often leaves everything leased.
    std::size_t per_item = 3;
    /// How long a task is held, in seconds. Raising it keeps abandoned items from others.
    double lease_time = 600;
    /// About how many items next_task() weighs. More find better tasks, in proportionally more time.
    std::size_t search_limit = 512;

    /// How training sessions are chosen.
    SessionChoice training = SessionChoice::useful;
    /// The shape of a training session. Quizzes shrink to the number of classes that have examples.
    SessionOptions session{};
    /// The shape of the quiz that Campaign::retrain() gives.
    RetrainingOptions retraining{};
    /// How training gets harder as an annotator answers more questions.
    ProgressionOptions progression{};

    /// The seed of all the campaign's random draws.
    std::uint64_t seed = 0;

    /// With a taxonomy, an item wants no more votes once a group of this rank or a lower one is validated: 1 settles at
    /// the genus. At 0 it takes a class. Campaign::set_indivisible() does the same for single groups.
    std::size_t settle_rank = 0;

    /// Whether a sure classifier is enough to validate a label. If false, some voter must have named the label.
    bool validate_without_votes = true;
    /// Whether annotators can learn settled items' labels. If so, a vote on such an item that was not a task is
    /// VoteContext::exposed and earns nothing. Set it to false only if you keep the labels to yourself.
    bool public_labels = true;
    /// Whether to refuse a vote on an item that was not its voter's task. If true, someone with several accounts cannot
    /// choose to vote on one item under all of them.
    bool votes_need_task = false;
    /// Whether a refit may send an item to the experts before max_votes. It does so when the item has three voters, its
    /// label leads two to one, and it would not be validated even if all its remaining places agreed. The rule needs a
    /// `pooled` refit's model, and is off where groups can settle items.
    bool give_up_early = true;
    /// Parameters of `pooled` to use as given instead of fitting them. A change holds from the next refit.
    FixedParameters fixed{};
    /// The number of votes at which no more tasks are given, or 0 for no limit. The votes that are left go to the items
    /// where they should remove most error. A vote without a task counts towards the budget, but is never refused.
    /// A vote that is withdrawn or banned frees its place.
    std::size_t budget = 0;
    /// How many quiz answers may lead to no task. After that many, every ten more earn one task whatever min_success
    /// says. Raising it keeps weak annotators in training for longer.
    std::size_t training_patience = 180;
    /// The seconds of inactivity after which an annotator counts as gone, so that items no longer wait for them.
    double idle_time = 604'800;

    friend bool operator==(const CampaignOptions&, const CampaignOptions&) = default;
};

/// Gives options the paper's policy: random quizzes, Algorithm 1, VIBCC2 and no new audits.
[[nodiscard]] inline CampaignOptions paper_policy(CampaignOptions options = {}) {
    options.training = SessionChoice::random;
    options.assignment = AssignmentMethod::greedy;
    options.inference = Method::vibcc2;
    options.audit_share = 0;
    return options;
}

/// Where a campaign's features come from. Features from two sources cannot be compared.
struct FeatureSource {
    /// Any text that changes when the features do, such as a model's name and version.
    std::string name{};
    /// The length of each vector, or 0 for no features.
    std::size_t size = 0;

    friend bool operator==(const FeatureSource&, const FeatureSource&) = default;
};

/// The options that belong to the running process. They are not in the records, so pass them again on restore.
struct HostOptions {
    /// The worth of a task for its chance of success, as in AssignmentOptions: the paper's f.
    std::function<double(double success)> utility{};
    /// How skills fade without practice. By default they never do.
    Fading fading{};
    /// Whether to write a log. Turn it off if you rely on snapshots alone or store nothing.
    bool keep_records = true;
};

/// Says whether an item may go to the annotator who is asking, as when they work on one region. Empty means all may.
using TaskFilter = std::function<bool(ItemId item)>;

/// The highest priority that an item can have. The lowest, and the default, is 0.
inline constexpr std::size_t max_priority = 100;

namespace detail {

inline void check_options(const CampaignOptions& options) {
    // Each session is held in memory.
    constexpr std::size_t most = 10'000;
    const bool decisive = options.threshold > 0.5 && options.threshold <= 1;
    if (!decisive) {
        fail("threshold is ", options.threshold, "; it must be above 0.5 and at most 1");
    }
    check_at_least("reopen_factor", options.reopen_factor, 1);
    check_probability("audit_share", options.audit_share);
    check_range("audit_votes", options.audit_votes, 1, max_count);
    check_range("min_votes", options.min_votes, 1, max_count);
    check_range("max_votes", options.max_votes, 1, max_count);
    check_range("inference", static_cast<int>(options.inference), 0, static_cast<int>(Method::pooled));
    check_range("assignment", static_cast<int>(options.assignment), 0, static_cast<int>(AssignmentMethod::random));
    check_probability("min_success", options.min_success);
    check_range("per_annotator", options.per_annotator, 1, max_count);
    check_range("per_item", options.per_item, 1, max_count);
    check_positive("lease_time", options.lease_time);
    check_range("search_limit", options.search_limit, 1, max_count);
    check_range("training", static_cast<int>(options.training), 0, static_cast<int>(SessionChoice::random));
    check_range("the number of quizzes in a session", options.session.sizes.size(), 1, most);
    for (const std::size_t size : options.session.sizes) {
        check_range("a quiz's size", size, 2, most);
    }
    check_range("the number of questions", options.session.questions, 1, most);
    check_range("the size of a retraining quiz", options.retraining.size, 2, most);
    check_range("the number of retraining questions", options.retraining.questions, 1, most);
    static_cast<void>(with_fixed({}, options.fixed));
    check_range("budget", options.budget, 0, max_count);
    check_range("training_patience", options.training_patience, 0, max_count);
    check_positive("idle_time", options.idle_time);
    static_cast<void>(success_threshold(Expertise::beginner, 0, options.progression));
}

}  // namespace detail
}  // namespace crowdsage
