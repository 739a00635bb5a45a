#pragma once

#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>

// Every fixed number that affects what `pooled` returns, with its reason. The numbers that are fitted are in
// PooledParameters. Those that all methods share are in candidate_rule.hpp and first_guess.hpp, and least_floor is in
// core/distribution.hpp.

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

// --- Votes that only repeat something (witnesses.hpp) ---

/// The odds, before any vote, that an annotator answers from habit. Crowds have a few such people in a hundred.
inline constexpr double habit_prior_odds = 0.05;
/// The same for copying the classifier. It is lower, because an honest expert also agrees with a good classifier.
inline constexpr double copy_prior_odds = 0.01;
/// A habit starts as this many votes at the base rates, so that two equal votes do not make one.
inline constexpr double habit_strength = 3;
/// A copier names the classifier's best class this often. Below 1, one dissent does not clear them for good.
inline constexpr double copy_fidelity = 0.99;
/// Nobody is written off entirely, so a copier who dissents is still heard.
inline constexpr double least_attention = 0.005;

// --- What is reported (report.hpp, confusion_row.hpp) ---

/// One voted look-alike gets at most this share of the mass that the classifier left unlisted: it is one of several.
inline constexpr double largest_look_alike_share = 0.5;
/// Unanimous voters whom the model doubts get this many times the best rival: no tie, and far from validated.
inline constexpr double unanimity_lead = 1.01;
/// A row of confusion lists an answer that the annotator gives this often without looking, as it shows their habit.
inline constexpr double listed_habit = 0.01;

// --- The iteration (fit.hpp) ---

/// The parameters are fitted again when this much probability for each item has moved. Less would hardly move them.
inline constexpr double largest_drift = 0.015;
/// Fits are at least this many iterations apart, since inattention lags the beliefs by one.
inline constexpr std::size_t tuning_interval = 2;
/// No fit is planned for later than this iteration, so that the beliefs can settle.
inline constexpr std::size_t last_tuning = 10;
/// A new temperature costs a pass over all items, so it is taken only if its logarithm moves by more than this.
inline constexpr double temperature_resolution = 0.02;
/// The same for the classifier's floor and the two strengths in ClassTerms, to which results are far less sensitive.
inline constexpr double strength_resolution = 0.25;
/// Beliefs that formed on little evidence can hold on against much more, so a chain of warm fits starts afresh each
/// time that the evidence has grown by this factor.
inline constexpr double largest_warm_growth = 1.25;

// --- Fitting the parameters (sample.hpp, tunables.hpp, gradient.hpp, tuning.hpp, climber.hpp) ---

/// Items with a known label get this many times the sample's budget, since calibration rests on their few mistakes.
inline constexpr double known_budget_factor = 4;
/// The standard deviation of a parameter's logarithm around its default: a factor of two is no surprise.
inline constexpr double parameter_spread = 0.7;
/// The same for the floor, whose default is only an order of magnitude.
inline constexpr double floor_spread = 1;
/// Four strengths weigh counts that come from the beliefs. Fitted below these, they let a few items confirm each other.
inline constexpr double least_annotator_strength = 6;
inline constexpr double least_own_error_strength = 5;
inline constexpr double least_shift_strength = 4;
inline constexpr double least_skill_strength = 2;
/// Below this, a single mix-up seen on a rare class would often make that class win items on which nobody named it.
inline constexpr double least_crowd_error_strength = 3;
/// Votes that weigh more than this are from several voters; whole weights are not exact when votes hesitate.
inline constexpr double several_votes = 1.5;
/// A lone vote cannot tell a timid classifier from a voter who leans on it. So the classifier is made surer only if
/// this share of the items has several votes,
inline constexpr double witnessed_share = 0.25;
/// or this many have known labels.
inline constexpr std::size_t witnessed_known = 100;
/// A class that an item has with less than this probability adds too little to the gradient to be worth its time.
inline constexpr double negligible_belief = 1e-3;
/// Derivatives are differences over this step in a parameter's logarithm. Much less would drown in a float's rounding.
inline constexpr double nudge = 0.01;
/// A step must gain this much log probability, which chance alone can give,
inline constexpr double least_gain = 2;
/// and this much for each item of the sample. A smaller gain changes no label.
inline constexpr double least_gain_per_item = 0.001;
/// Newton's gains fall fast, so after one below this many times the least the next would not be worth working out.
inline constexpr double last_gain_factor = 4;
/// The most steps of one fit. The beliefs move anyway, and the next fit goes on from there.
inline constexpr int tuning_steps = 4;
/// The most that one step moves a parameter's logarithm, as the curvature holds only nearby.
inline constexpr double largest_move = 1;
/// One overshoot raises a parameter's curvature by at most this factor, since it may be noise,
inline constexpr double largest_stiffening = 2;
/// and all of them together by this, so that the parameter can still move.
inline constexpr double largest_stiffness = 3;

// --- The correlations (correlation.hpp, calibration.hpp) ---

/// With this many items, half of what they show is believed. A handful shows little, whatever it seems to say.
inline constexpr double half_trust_items = 30;
/// A correlation is scaled up for its hidden part as if at least this share were visible. Less would magnify noise.
inline constexpr double least_visible_share = 0.3;
/// Where voters are the only witnesses, a mistake that most of them share looks like agreement on the truth. This much
/// correlation is added for it.
inline constexpr double traceless_correlation = 0.1;
/// Known labels refit a correlation around its estimate, or around this, since a logarithm cannot start from 0.
inline constexpr double least_correlation = 0.01;
/// They fit the shared error around this, a tenth of what the usual threshold allows,
inline constexpr double usual_shared_error = 0.001;
/// with a wide spread, so that a few confident mistakes can raise it a hundredfold.
inline constexpr double shared_error_spread = 1.5;
/// This fit happens once and decides what is validated, so it takes more steps and smaller gains than the others.
inline constexpr int calibration_steps = 12;
inline constexpr double least_calibration_gain = 0.01;

// --- Guards against overflow and division by 0. They matter only at the edges. ---

/// Keeps an accuracy or a base rate this far from 0 and 1, and the odds of a right answer below its inverse.
inline constexpr double least_rate = 1e-6;
/// Added to the diagonal of a small system whose columns may be all 0.
inline constexpr double ridge = 1e-6;
/// The least mass of a lump or a divisor that is a difference of sums, which rounding could make negative.
inline constexpr double least_mass = 1e-9;
/// The least probability predicted for a vote, which bounds what one vote says of its annotator.
inline constexpr double least_prediction = 1e-12;
/// The product of this many ratios, each at most 1 / least_prediction, cannot overflow.
inline constexpr std::size_t ratios_per_product = 12;
/// The log odds of inattention are cut here, far beyond certainty, so that their exponentials stay finite.
inline constexpr double largest_log_odds = 100;
/// Added to beliefs, to keep them from becoming denormal numbers, which are slow.
inline constexpr double least_belief = 1e-20;
/// Added to a vote's probability, so that no class is ruled out for good.
inline constexpr double least_vote_probability = 1e-30;
/// The product of this many such probabilities cannot underflow a double.
inline constexpr std::size_t votes_per_product = 8;
/// The least likelihood of a class beside the best, which leaves room to multiply it by a prior.
inline constexpr double least_likelihood = 1e-250;
/// Stands for 0 under a logarithm or as a divisor.
inline constexpr double tiny = 1e-300;
/// The same for a probability that may have been a float.
inline constexpr double tiny_float = 1e-45;

}  // namespace crowdsage::detail::pooled
