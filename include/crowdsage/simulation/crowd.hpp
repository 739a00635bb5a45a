#pragma once

// The options of a simulated crowd.

#include <crowdsage/core/error.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>

namespace crowdsage {

/// What simulated annotators are like. Each one's own talent, pace and habits are drawn around these values.
/// `confusability`, `recognition` and `learning_rate` are set so that quiz answers follow the paper's Figs. 10 to 13,
/// `caution` and `retrain` so that about as many votes follow retraining as in the paper, and `known_share` and
/// `copier_share` so that untrained votes are right 2.5% of the time. The others are guesses.
struct CrowdOptions {
    /// The number of people. The default is the paper's.
    std::size_t annotators = 1107;
    /// The mean number of visits before someone leaves for good. Most come once or twice, and a few very often.
    double visits = 3;
    /// The most tasks that anyone looks at in a visit.
    std::size_t patience = 40;
    /// The chance of playing a training session on a later visit without being told to. The first visit has one.
    double study = 0.4;

    /// How strongly a look-alike draws answers. Raising it lowers success on a class that is seen for the first time.
    double confusability = 0.5;
    /// The chance of knowing a clear picture of a fully learned class at sight, which sets where learning ends.
    double recognition = 0.97;
    /// Each example closes about this share of the gap to full memory of its class.
    double learning_rate = 0.4;
    /// The days after which 71% of a memory of one example is left. More examples last longer, and the loss is a
    /// power law.
    double memory_days = 4;
    /// The share of the classes that an expert knows beforehand. Intermediates know a quarter of that, beginners none.
    double known_share = 0.03;
    /// How strongly the classifier's mistakes on an item draw people too. At 0 the two err independently.
    double shared_error = 0.3;

    /// The pull of "I don't know" in a task, where a clear picture of a remembered class pulls with 1. Lowering it
    /// makes people name a look-alike that they know when they have not learned the true class.
    double caution = 0.5;
    /// The chance of asking for retraining, where there is any, when an item brings no class to mind.
    double retrain = 0.55;
    /// The chance that a beginner who is still at a loss skips rather than guesses. The more expert skip more.
    double skip = 0.5;
    /// The chance of ending a visit by walking away from a task, whose lease then has to expire.
    double abandon = 0.1;
    /// The share of annotators who answer at random, in quizzes and votes.
    double random_share = 0.04;
    /// The share who play quizzes in earnest and then vote for the classifier's first class.
    double copier_share = 0.02;
    /// With a taxonomy: the chance that someone who does not know a picture at sight goes for its genus, and not for a
    /// class.
    double genus = 0.5;

    /// The share who tend to accept whatever label is suggested. Above 0, the host shows everyone the classifier's
    /// first class, and records it as VoteContext::shown.
    double accepter_share = 0;
    /// The share who tend to follow earlier votes. Above 0, the host shows everyone the class that leads an item's
    /// votes, where there is one, and records that in place of the classifier's.
    double follower_share = 0;
    /// The chance that an accepter or a follower takes the shown label without a look at the picture.
    double suggestibility = 0.8;
    /// The share who keep several accounts. At each visit they train and take tasks under each, with one memory, and
    /// repeat their answer on an item that they have met. Their further accounts come on top of `annotators`.
    double multi_account_share = 0;
    /// How many accounts each person in `multi_account_share` has.
    std::size_t accounts = 3;
    /// The chance that someone casts a new vote under all their accounts at once, without being given the item.
    double stuffing = 0;
};

namespace detail {

inline void check_options(const CrowdOptions& options) {
    check_range("visits", options.visits, 1, 1e6);
    check_probability("multi_account_share", options.multi_account_share);
    check_range("accounts", options.accounts, 1, 1000);
    const std::size_t accounts = options.multi_account_share > 0 ? options.accounts : 1;
    // Nobody comes more than a hundred times as often as the mean.
    check_range("the number of annotators", options.annotators, 0,
                max_count / static_cast<std::size_t>(100 * options.visits) / accounts);
    check_range("patience", options.patience, 1, max_count);
    check_probability("study", options.study);
    check_range("confusability", options.confusability, 0, 1e6);
    check_probability("recognition", options.recognition);
    check_probability("learning_rate", options.learning_rate);
    check_positive("memory_days", options.memory_days);
    check_probability("known_share", options.known_share);
    check_range("shared_error", options.shared_error, 0, 1e6);
    check_positive("caution", options.caution);
    check_probability("retrain", options.retrain);
    check_probability("skip", options.skip);
    check_probability("abandon", options.abandon);
    check_probability("genus", options.genus);
    check_probability("random_share", options.random_share);
    check_probability("copier_share", options.copier_share);
    check_probability("random_share + copier_share", options.random_share + options.copier_share);
    check_probability("accepter_share", options.accepter_share);
    check_probability("follower_share", options.follower_share);
    check_probability("suggestibility", options.suggestibility);
    check_probability("stuffing", options.stuffing);
}

}  // namespace detail
}  // namespace crowdsage
