#pragma once

#include <array>
#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>
#include <numbers>

// Every fixed number that affects what `pooled` returns, with its reason. The numbers that are fitted are in
// PooledParameters. Those that all methods share are in candidate_rule.hpp and first_guess.hpp, least_floor is in
// core/distribution.hpp, and links/constants.hpp has those that find linked accounts.

namespace crowdsage::detail::pooled {

// --- The crowd (statistics.hpp) ---

/// Each accuracy of the crowd starts from these answers: better than a coin, and overruled by a handful of real ones.
inline constexpr Outcomes<> assumed_answers{.right = 2, .wrong = 1};
/// The accuracy of quiz answers is worth this many votes on trained classes, so it stands in only until there are some.
inline constexpr double quiz_accuracy_strength = 2;
/// A label's base rate counts this many votes for every class, so that a label that nobody has named is possible,
inline constexpr double base_rate_pseudo_votes = 1;
/// and for each real vote this many spread evenly, since mistakes favour common classes less than right votes do.
inline constexpr double even_votes_per_vote = 1;
/// The first guess agrees with the votes by its making, so its accuracy is believed only this far from 0 and 1.
inline constexpr double first_accuracy_margin = 0.05;

// --- The classifier (classifier.hpp) ---

/// Added to the classifier's doubt before its logarithm is taken, so that 0.999 and 1 count as about equally sure.
inline constexpr double least_doubt = 0.001;
/// Sureness is divided by its standard deviation, but not by less than the root of this: a classifier that is equally
/// sure of everything must not have its rounding read as ease.
inline constexpr double least_sureness_variance = 0.25;
/// An item's ease is cut at this many standard deviations, so that no outlier makes its votes certain.
inline constexpr double largest_ease = 3;
/// A class that the classifier scores this high has half its full pull on wrong votes. People do not share the
/// classifier's certainty, so all classes well above it are about equally tempting.
inline constexpr double half_lure_probability = 0.01;
/// About this many items, evenly spaced, are looked at to tell whether the classifier gives bare labels.
inline constexpr std::size_t bare_label_sample = 4096;
/// It does if they outnumber its rows of real scores by more than this; a real one may round a few rows to 1.
inline constexpr double bare_label_odds = 4;
/// Such a classifier says nothing of how sure it is, and is first taken to be wrong about this often.
inline constexpr double bare_label_floor = 0.2;

// --- Its systematic mistakes (classifier_check.hpp) ---

/// It lacks a class only as far as the votes find that class more than this many times as often as it does,
inline constexpr double lacking_factor = 4;
/// and its best class stands for others only as far as it promises more than this many times what they confirm. Voters
/// share mistakes too, and a smaller gap is as likely to be theirs.
inline constexpr double blame_factor = 3;
/// The classifier gets the benefit of this many items in both, so that a rare class proves nothing.
inline constexpr double check_slack = 2;
/// It agrees with the verdicts beyond chance only by this many standard deviations.
inline constexpr double chance_deviations = 3;
/// Voters are fully trusted to judge it when their kappa reaches this, which is when about two in five are right.
inline constexpr double trusted_agreement = 0.15;
/// With this many items, half of their agreement is believed. A handful shows little, whatever it seems to say.
inline constexpr double half_trust_items = 30;

// --- Votes that are no fresh look (witnesses.hpp) ---

/// The odds, before any vote, that an annotator answers from habit. Crowds have a few such people in a hundred.
inline constexpr double habit_prior_odds = 0.05;
/// A habit starts as this many votes at the base rates, so that two equal votes do not make one.
inline constexpr double habit_strength = 3;
/// Nobody is written off entirely, whether for a habit
inline constexpr double least_attention = 0.005;
/// or for echoes, so a copier who dissents is still heard.
inline constexpr double largest_echo_rate = 0.995;
/// The crowd's rate of echoes is worth this many of an annotator's own votes, each of which says little of it.
inline constexpr double echo_strength = 10;
/// The steps towards an annotator's rate in one sweep. Each is small, and they cost little beside the sweep.
inline constexpr int echo_steps = 3;

// --- One vote (vote.hpp) ---

/// A wrong pick from a list follows the crowd's mix-ups among its choices, pulled towards all of them alike by this
/// many. That is more than chance would need, since those mix-ups were counted under other lists.
inline constexpr double list_strength = 15;

// --- A taxonomy (taxa/) ---

/// The crowd's record on votes for groups is worth this many of an annotator's own. Few such votes are wrong, so it
/// takes more of them than of other votes to tell people apart.
inline constexpr double group_record_strength = 20;
/// The crowd's share of votes that stop at a rank is worth this many of an annotator's own. People differ widely in it.
inline constexpr double stop_strength = 4;
/// The classes outside the list start with this many items, out of
inline constexpr double assumed_outside_items = 0.5;
/// this many, so that a few items without any do not rule them out.
inline constexpr double outside_strength = 100;
/// They never have less than this share of an item's prior. The caller has said that there are such items, and however
/// sure the classifier is, it could not have known one.
inline constexpr double least_outside_share = 0.002;

// --- Votes together (likelihood.hpp) ---

/// Votes that weigh more than this are from several voters; whole weights are not exact when votes hesitate.
inline constexpr double several_votes = 1.5;
/// An item's difficulty is normal, and is summed over at the five points of the Gauss-Hermite rule.
inline constexpr std::array difficulty_levels{-2.8569700138728056, -1.3556261799742659, 0.0, 1.3556261799742659,
                                              2.8569700138728056};
inline constexpr std::array difficulty_weights{0.0112574113277207, 0.2220759220056126, 0.5333333333333333,
                                               0.2220759220056126, 0.0112574113277207};
/// Averaging over a normal of variance v shrinks log odds by about the root of 1 + this x v (Zeger, Liang and Albert).
inline constexpr double difficulty_stretch = 0.346;
/// The beliefs allow for this share of the difficulty. With all of it, they can explain a rare class away as the hard
/// items of a common one; with none, voters who follow each other seem better than they are.
inline constexpr double believed_difficulty = 0.55;
/// The beliefs take a list of choices to have the true class at least this often. Otherwise what was not on offer would
/// count as the voters' mistakes, and the worse they seemed the less the lists would be believed.
inline constexpr double believed_offers = 0.99;

// --- What is reported (report.hpp, confusion_row.hpp) ---

/// The variance of the logistic distribution, against which that of the difficulty gives a correlation.
inline constexpr double logistic_variance = std::numbers::pi * std::numbers::pi / 3;
/// Shared mistakes that leave no trace are taken to add this share of that correlation between votes,
inline constexpr double hidden_vote_share = 0.1;
/// and this share between a vote and the classifier.
inline constexpr double hidden_classifier_share = 0.35;
/// Look-alikes give `repeat_odds` up to about this. Above it voters follow each other, in their right votes too,
inline constexpr double herd_repeat_odds = 1;
/// which leaves no trace; so this share of the excess is added to their correlation.
inline constexpr double hidden_herd_share = 0.2;
/// Where voters are the only witnesses, a mistake that most of them share looks like agreement on the truth. This much
/// correlation is added for it,
inline constexpr double traceless_correlation = 0.01;
/// and this over the number of wrong classes, since among few classes the mistakes have to agree.
inline constexpr double forced_correlation = 0.16;
/// The discount stops growing at this many votes. The difficulty makes further ones add so little that it would
/// outrun them, and more agreement would lower the probability.
inline constexpr double most_discounted_votes = 10;
/// The least `shared_error` of an item on which a twin voted. Twins are at least as likely as not to be one person, who
/// errs on one item in five.
inline constexpr double twin_error = 0.1;
/// The same where the classifier agrees with the votes only by chance, and the voters cannot show who is wrong.
inline constexpr double unconfirmed_error = 0.1;
/// Unanimous voters whom the model doubts get this many times the best rival: no tie, and far from validated.
inline constexpr double unanimity_lead = 1.01;
/// A row of confusion lists an answer that the annotator gives this often without looking, as it shows their habit.
inline constexpr double listed_habit = 0.01;

// --- The iteration (fit.hpp) ---

/// The first guess takes all voters alike, and skills for each class would fit themselves to its mistakes. So the first
/// iteration has this `class_detail`: one ability for each annotator.
inline constexpr double first_class_detail = 0;
/// The parameters are fitted again when this much probability for each item has moved. Less would hardly move them.
inline constexpr double largest_drift = 0.015;
/// Fits are at least this many iterations apart, since inattention lags the beliefs by one. Only the second follows the
/// first at once, which had nothing but the first guess to go by.
inline constexpr std::size_t tuning_interval = 2;
/// No fit is planned for later than this iteration, so that the beliefs can settle.
inline constexpr std::size_t last_tuning = 10;
/// A new temperature costs a pass over all items, so it is taken only if its logarithm moves by more than this.
inline constexpr double temperature_resolution = 0.02;
/// The same for the classifier's floor and its unlisted mass, to which results are far less sensitive. The two
/// strengths in ClassTerms ignore such small moves too, since those would only keep the beliefs from settling.
inline constexpr double strength_resolution = 0.25;
/// Beliefs that formed on little evidence can hold on against much more, so a chain of warm fits starts afresh each
/// time that the evidence has grown by this factor.
inline constexpr double largest_warm_growth = 1.25;

// --- Fitting the parameters (sample.hpp, tunables.hpp, gradient.hpp, tuning.hpp, climber.hpp) ---

/// Items with a known label get this many times the sample's budget, since calibration rests on their few mistakes.
inline constexpr double known_budget_factor = 4;
/// The standard deviation of a parameter's logarithm around its default: a factor of two is no surprise.
inline constexpr double parameter_spread = 0.7;
/// The same for the floor, the odds of an echo and the parameters of a taxonomy, whose defaults are only orders of
/// magnitude,
inline constexpr double wide_spread = 1;
/// and for the difficulty, which is on the scale of log odds already.
inline constexpr double difficulty_spread = 0.3;
/// Four strengths weigh counts that come from the beliefs. Fitted below these, they let a few items confirm each other.
inline constexpr double least_annotator_strength = 8;
inline constexpr double least_own_error_strength = 5;
inline constexpr double least_shift_strength = 4;
inline constexpr double least_skill_strength = 2;
/// Below this, a single mix-up seen on a rare class would often make that class win items on which nobody named it,
inline constexpr double least_crowd_error_strength = 10;
/// or below this where a classifier holds such classes back.
inline constexpr double least_classified_error_strength = 2;
/// It holds nothing back once it is blamed this far over all classes.
inline constexpr double useless_blame = 0.5;
/// Above this, repeated mistakes could explain all agreement, and the voters could be taken to be nearly always wrong.
inline constexpr double largest_repeat_odds = 1.5;
/// A class that is not on offer explains any pick, and what misleads the classifier also scatters the votes. So without
/// known labels `offered_odds` stays above this,
inline constexpr double least_offered_odds = 5;
/// a bound that falls to 0 as the lists have the classifier's best class this much less often than its scores promise.
inline constexpr double telling_list_misses = 0.25;
/// A lone vote cannot tell a timid classifier from a voter who leans on it. So the classifier is made surer only if
/// this share of the items has several votes,
inline constexpr double witnessed_share = 0.25;
/// or this many have known labels.
inline constexpr std::size_t witnessed_known = 100;
/// Without those the temperature stays above this, or it would explain voters who copy the classifier as well.
inline constexpr double least_voted_temperature = 0.8;
/// A class that an item has with less than this probability adds too little to the gradient to be worth its time.
inline constexpr double negligible_belief = 1e-3;
/// Derivatives are differences over this step in a parameter's logarithm. Much less would drown in a float's rounding.
inline constexpr double nudge = 0.01;
/// A step must gain this much log probability, which chance alone can give,
inline constexpr double least_gain = 1;
/// and this much for each item of the sample. A smaller gain changes no label.
inline constexpr double least_gain_per_item = 0.001;
/// Newton's gains fall fast, so after one below this many times the least the next would not be worth working out.
inline constexpr double last_gain_factor = 2;
/// The most steps of one fit. The beliefs move anyway, and the next fit goes on from there.
inline constexpr int tuning_steps = 6;
/// The most that one step moves a parameter's logarithm, as the curvature holds only nearby.
inline constexpr double largest_move = 1;
/// One overshoot raises a parameter's curvature by at most this factor, since it may be noise,
inline constexpr double largest_stiffening = 2;
/// and all of them together by this, so that the parameter can still move.
inline constexpr double largest_stiffness = 3;

// --- What known labels change (calibration.hpp) ---

/// They fit the sharpness with the usual spread, and the lead's factor with this one. It is kept nearer to 1, since a
/// low factor crowds all doubtful items together at one half.
inline constexpr double lead_spread = 0.3;
/// They fit the shared error around this, a fifth of what the usual threshold allows,
inline constexpr double usual_shared_error = 0.002;
/// with a wide spread, so that a few confident mistakes can raise it fiftyfold.
inline constexpr double shared_error_spread = 2;
/// Known labels are weighted to the class proportions of all items. This many are added to each class's count and to
/// its due, so that the chance counts of rare classes change nothing.
inline constexpr double known_mix_strength = 10;
/// Chance may leave a class that is due this many without any. They have gaps if more than as many again are missing.
inline constexpr double chance_gap = 4;
/// This fit happens once and decides what is validated, so it takes more steps and smaller gains than the others.
inline constexpr int calibration_steps = 12;
inline constexpr double least_calibration_gain = 0.01;

// --- Guards against overflow and division by 0. They matter only at the edges. ---

/// Keeps an accuracy or a base rate this far from 0 and 1, and the odds of a right answer below its inverse.
inline constexpr double least_rate = 1e-6;
/// The least mass of a lump or a divisor that is a difference of sums, which rounding could make negative.
inline constexpr double least_mass = 1e-9;
/// The least probability predicted for a vote, which bounds what one vote says of its annotator.
inline constexpr double least_prediction = 1e-12;
/// The product of this many ratios, each at most 1 / least_prediction, cannot overflow.
inline constexpr std::size_t ratios_per_product = 12;
/// The log odds of a habit are cut here, far beyond certainty, so that their exponentials stay finite.
inline constexpr double largest_log_odds = 100;
/// Added to beliefs, to keep them from becoming denormal numbers, which are slow.
inline constexpr double least_belief = 1e-20;
/// Added to a vote's probability, so that no class is ruled out for good.
inline constexpr double least_vote_probability = 1e-30;
/// The product of this many such probabilities cannot underflow a double.
inline constexpr std::size_t votes_per_product = 8;
/// The least share of one level of difficulty, which leaves room for that many more votes.
inline constexpr double least_level = 1e-40;
/// The odds of a right vote on an item of middling difficulty are cut here, so that they stay finite.
inline constexpr double largest_stretched_odds = 1e30;
/// The least likelihood of a class beside the best, which leaves room to multiply it by a prior.
inline constexpr double least_likelihood = 1e-250;
/// Stands for 0 under a logarithm or as a divisor.
inline constexpr double tiny = 1e-300;
/// The same for a probability that may have been a float.
inline constexpr double tiny_float = 1e-45;

}  // namespace crowdsage::detail::pooled
