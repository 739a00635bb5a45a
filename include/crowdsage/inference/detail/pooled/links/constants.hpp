#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The numbers that decide which accounts are linked. search.hpp explains the words.

namespace crowdsage::detail::pooled::links {

/// Two accounts with fewer items in common cannot be told from two that were lucky.
inline constexpr std::uint32_t least_shared = 20;
/// A subject reads at most this many votes for each of its own, small items first, so the cost is linear in the votes.
inline constexpr std::size_t reads_per_vote = 256;
/// Accounts that differ more often than this are not copies. It allows for two that each change one vote in ten.
inline constexpr double most_difference = 0.2;
/// The circle reaches this many times as far as its closest member. In a good crowd, that leaves some jurors.
inline constexpr double circle_reach = 2;
/// It also reaches this share of how often peers differ on average, or looser copies would sit on the jury.
inline constexpr double least_reach = 0.4;
/// Added to the differences of the closest member: no difference in n items means a rate below 3 / n, 19 times in 20.
inline constexpr double unseen_differences = 3;
/// A juror's agreement with the subject starts from that of all jurors, which counts as this many items.
inline constexpr double agreement_prior = 4;
/// However many classes there are, wrong votes fall among a few look-alikes.
inline constexpr double most_rivals = 4;
/// An answer to a class is a habit, and no mistake, if the subject gives it this many times as often as the right one.
inline constexpr std::ptrdiff_t habitual_odds = 2;
/// The leads, in log odds, at which jurors count as against the subject. The better it is, the more it takes.
inline constexpr std::array<double, 6> leads{0.5, 1.5, 2.5, 3.5, 4.5, 6};
/// The standard errors by which further jurors must side against the subject.
inline constexpr double least_score = 1.5;
/// The share of items on which a whole crowd may be misled. Raising it clears experts in crowds that are misled more
/// often, and hides the copies of anyone who errs less often than this.
inline constexpr double most_misled = 1.0 / 6;
/// The standard errors by which jurors must agree less with a circle than with each other to show that it is worse
/// than they are. Any other circle is linked only for exact copies, which honest people are only if they never err.
inline constexpr double clearly_worse = 3;
/// The mistakes that a copy repeats for each vote in which it differs, and the same for an exact copy. Honest people
/// who see things alike have about one, and two experts in a crowd that is often misled have up to ten.
inline constexpr double repeats_per_difference = 2.5;
inline constexpr double exact_repeats_per_difference = 25;
/// So many mistakes on known items prove a subject fallible, if they are also the next share of its known items.
inline constexpr double least_known_mistakes = 4;
inline constexpr double least_known_error = 0.05;
/// So many known items with a lower share of mistakes clear a subject, whatever the jurors say.
inline constexpr double known_to_clear = 40;
/// How often a copy repeats a mistake.
inline constexpr double copy_repeats = 0.95;
/// How often the same look-alike misleads another person. Otherwise they answer the class as the subject usually does.
inline constexpr double misled_alike = 0.5;
/// The log likelihood ratio of those two that makes a link. Chance reaches it for one pair in 400,000 of those that
/// have passed all the other tests. It takes at least 21 repeated mistakes.
inline constexpr double least_log_ratio = 13;
/// A double agrees with the subject on at least this many items where a juror dissents and nothing prompts them,
inline constexpr double least_contested = 30;
/// and on this many for each on which it differs. Two experts who each err on one item in 200 have at most half that.
inline constexpr double contested_per_difference = 200;
/// A subject with this many doubles is one person. An expert panel often has three members, who may all be flawless.
inline constexpr std::ptrdiff_t linking_doubles = 3;
/// The standard errors by which the jury must do better than guessing, and must show that a subject with doubles is
/// not simply always right.
inline constexpr double clearly_fallible = 2;

}  // namespace crowdsage::detail::pooled::links
