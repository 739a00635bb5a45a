#pragma once

#include <array>
#include <cstddef>

// The numbers of `pooled` that a caller cannot set. pooled_parameters.hpp has those that they can.
namespace crowdsage::detail::pooled {

// Votes.

/// The accuracy of a crowd that nothing has checked, and how many votes that assumption is worth.
inline constexpr double assumed_accuracy = 0.75;
inline constexpr double assumed_votes = 8;
/// How many other items a known one can be worth as evidence of skill.
inline constexpr std::size_t known_weight = 5;
/// An accuracy that is this many standard deviations from the level above is pooled half as strongly.
inline constexpr double outlier_distance = 4;
/// One item can mislead all its voters. So it is worth at most this many votes to the crowd's counts, and the urn holds
/// no more for one answer.
inline constexpr double most_item_votes = 8;
/// The exponent of the first guess grows by 1 with this many more votes.
inline constexpr double sharpening_votes = 12;
/// After this many wrong prompts, an annotator's rate of repeating them is half their own.
inline constexpr double echo_strength = 10;
/// The share of a classifier's mistakes that an honest voter makes too.
inline constexpr double misled_alike = 0.3;
/// A class with this score draws half as many mistakes as one that the classifier is sure of.
inline constexpr double lure_score = 0.01;
/// The share of the mistakes among relatives that stay in the nearest group. Each wider group gets that share of the
/// rest, until less than `least_kin` is left.
inline constexpr double nearest_kin = 0.667;
inline constexpr double least_kin = 0.05;

// The prior.

/// `classifier_floor` for a classifier that gives bare labels.
inline constexpr double bare_floor = 0.2;
/// `classifier_floor` for scores that fit the votes only by chance. What is left still orders an item's classes.
inline constexpr double unrelated_floor = 0.95;
/// A classifier lacks a class that is found this many times as often as it expects, beyond shared_mistakes *
/// repeat_odds items.
inline constexpr double lacking_factor = 4;
inline constexpr double shared_mistakes = 32;
/// The prior of a class outside the list, before anyone has voted for it.
inline constexpr double least_outside_share = 0.002;

// Fitting.

/// More passes over the items are no better.
inline constexpr std::size_t passes = 3;
/// The standard deviation of the prior of a fitted parameter's logarithm, and the step at which its slope is measured.
inline constexpr double parameter_spread = 0.7;
inline constexpr double tune_step = 0.4;
/// The most that a step changes a parameter's logarithm. `temperature` and `repeat_odds` overshoot more easily upwards.
inline constexpr double longest_step = 1.6;
inline constexpr double longest_rise = 1;
/// With more votes than this, the parameters are fitted on a sample of the items that have a classifier's scores.
inline constexpr double tuning_votes = 200'000;
/// After this many votes, a fitted strength is half the crowd's own.
inline constexpr double strength_votes = 20;
/// The ranges in which `temperature` and `repeat_odds` are fitted.
inline constexpr std::array temperatures{0.25, 20.0};
inline constexpr std::array repeat_range{0.01, 0.25};
/// An update scores an annotator's items again each time that their answers have grown by this factor.
inline constexpr double rescoring_growth = 1.25;

// What is reported. Calibration::lead() and reach() have the formulas.

inline constexpr double vote_reach = 1.8;
inline constexpr double classifier_reach = 0.5;
inline constexpr double expert_accuracy = 0.86;
inline constexpr double dissent_weight = 11;
inline constexpr double many_votes = 200;
/// The standard deviation of the prior of the logarithm of `sharpness`, and the prior mean of `shared_error`.
inline constexpr double sharpness_spread = 1;
inline constexpr double usual_shared_error = 0.03;

// Linked accounts.

/// Items with more votes are not searched, since the time grows with the square.
inline constexpr std::size_t most_compared_votes = 256;
/// Accounts that agree this often are peers, and do not judge each other.
inline constexpr double peer_agreement = 0.87;
/// The share of items on which a whole jury may be misled.
inline constexpr double misled_share = 0.03;
/// Two jurors against an account count in full once further jurors side with them 1 / upheld_factor of the time.
inline constexpr double upheld_factor = 1.5;
/// A peer is a copy if it differs less than this many times as often as the account errs.
inline constexpr double copy_differences = 0.125;
/// Accounts are twins above this score, and linked above twice as much.
inline constexpr double twin_score = 2.1;
/// The least odds against the label of an item that a twin has voted on.
inline constexpr double twin_error = 0.1;

// Findings.

/// One count clearly exceeds another by this many standard errors.
inline constexpr double clear_lead = 3;
/// A classifier is useless if it gets less than this part of the way from chance to full agreement with the votes.
inline constexpr double least_agreement = 0.05;
/// The prior odds that an annotator does not look.
inline constexpr double inattention_odds = 0.05;

/// Bounds that keep a quotient, a logarithm or an exponential finite and normal, in double and in float.
inline constexpr double tiny = 1e-12;
inline constexpr float tiny_float = 1e-7F;
inline constexpr float exponent_limit = 50;

}  // namespace crowdsage::detail::pooled
