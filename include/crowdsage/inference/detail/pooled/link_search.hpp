#pragma once

// Which accounts repeat the mistakes of one account, the subject. links.hpp joins the answers into groups.
//
// 1. The subject's *circle* is the accounts that nearly always vote as it does. All other voters are its *witnesses*.
// 2. A *mistake* is a vote of the subject that the witnesses outweigh, and that no suggestion or habit explains.
// 3. A crowd outweighs an expert too, so the circle must be shown to be wrong together. Known labels can show it.
//    Failing that, both of these must hold:
//    - Where some witnesses are against the circle, a further witness sides with them more often than with it. That
//      clears experts in a crowd that is poor, or that guesses.
//    - The circle errs on more items than can be expected to mislead a crowd. That clears experts who see through such
//      items, and with them the copies of anyone as accurate: the two cast the same votes.
// 4. A member of the circle is a copy if it repeats the mistakes far above chance, and seldom differs otherwise.

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/pooled/link_agreement.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace crowdsage::detail::pooled::links {

/// Two accounts with fewer items in common cannot be told from two that were lucky.
inline constexpr std::uint32_t least_shared = 20;
/// A subject reads at most this many votes for each of its own, small items first, so the cost is linear in the votes.
inline constexpr std::size_t reads_per_vote = 256;
/// Accounts that differ more often than this are not copies. It allows for two that each change one vote in ten.
inline constexpr double most_difference = 0.2;
/// The circle reaches this many times as far as its closest member. In a good crowd, that leaves some witnesses.
inline constexpr double circle_reach = 2;
/// Added to the differences of the closest member: no difference in n items means a rate below 3 / n, 19 times in 20.
inline constexpr double unseen_differences = 3;
/// A witness's agreement with the subject starts from that of all witnesses, which counts as this many items.
inline constexpr double agreement_prior = 4;
/// However many classes there are, wrong votes fall among a few look-alikes.
inline constexpr double most_rivals = 4;
/// An answer to a class is a habit, and no mistake, if the subject gives it this many times as often as the right one.
inline constexpr std::ptrdiff_t habit_ratio = 2;
/// The leads, in log odds, at which witnesses count as against the subject. The better it is, the more it takes.
inline constexpr std::array<double, 6> leads{0.5, 1.5, 2.5, 3.5, 4.5, 6};
/// The standard errors by which further witnesses must side against the subject.
inline constexpr double least_score = 1.5;
/// The share of items on which a whole crowd may be misled. Raising it clears experts in crowds that are misled more
/// often, and hides the copies of anyone who errs less often than this.
inline constexpr double most_misled = 1.0 / 6;
/// The standard errors by which witnesses must agree less with a circle than with each other to show that it is worse
/// than they are. Any other circle is linked only for exact copies, which honest people are only if they never err.
inline constexpr double clearly_worse = 3;
/// The mistakes that a copy repeats for each vote in which it differs, and the same for an exact copy. Honest people
/// who see things alike have about one, and two experts in a crowd that is often misled have up to ten.
inline constexpr double repeats_per_difference = 2.5;
inline constexpr double exact_repeats_per_difference = 25;
/// So many mistakes on known items prove a subject fallible, if they are also the next share of its known items.
inline constexpr double least_known_mistakes = 4;
inline constexpr double least_known_error = 0.05;
/// So many known items with a lower share of mistakes clear a subject, whatever the witnesses say.
inline constexpr double known_to_clear = 40;
/// How often a copy repeats a mistake.
inline constexpr double copy_repeats = 0.95;
/// How often the same look-alike misleads another person. Otherwise they answer the class as the subject usually does.
inline constexpr double misled_alike = 0.5;
/// The log likelihood ratio of those two that makes a link. Chance reaches it for one pair in 400,000 of those that
/// have passed all the other tests. It takes at least 21 repeated mistakes.
inline constexpr double least_log_ratio = 13;

/// An account's vote for one class.
struct Cast {
    std::uint32_t item;
    std::uint32_t position;  // Among all votes, of which the item has those from `begin` to before `end`.
    std::uint32_t begin;
    std::uint32_t end;

    [[nodiscard]] std::uint32_t votes() const noexcept { return end - begin; }
};

/// One worker's search, with its scratch space.
template <class Scalar>
class Search {
public:
    /// Accounts with the same `person` are one witness.
    Search(const Evidence<Scalar>& evidence, const VoteTable& votes, std::span<const AnnotatorId> person)
        : evidence_(evidence),
          votes_(votes.groups({})),
          contexts_(votes.context_table({})),
          person_(person),
          place_(evidence.annotators()) {}

    /// Appends the copies of the account that cast these votes.
    void find_copies(std::span<const Cast> casts, std::vector<AnnotatorId>& copies) {
        choose_items(casts);
        meet_peers();
        if (draw_circle()) {
            hear_witnesses();
            if (const auto needed = repeats_needed()) {
                count_repeats();
                for (const Peer& peer : peers_) {
                    if (peer.in_circle && peer.log_ratio >= least_log_ratio &&
                        peer.repeats >= *needed * peer.differing) {
                        copies.push_back(peer.account);
                    }
                }
            }
        }
        for (const Peer& peer : peers_) {
            place_[index(peer.account)] = 0;
        }
    }

private:
    /// Another account on the subject's items.
    struct Peer {
        AnnotatorId account{};
        std::uint32_t shared = 0;
        std::uint32_t differing = 0;
        std::uint32_t contested = 0;  // Agreements with the subject on items where someone dissents.
        std::uint32_t repeats = 0;    // Of the subject's mistakes.
        bool in_circle = false;
        double weight = 0;     // As a witness, in log odds.
        double log_ratio = 0;  // Of being a copy.
    };
    struct Testimony {
        ClassId label;
        AnnotatorId person;
        double weight;
    };
    /// What the witnesses make of one vote of the subject.
    struct Hearing {
        Cast cast{};
        ClassId label{};
        ClassId verdict{};    // The class that they favour, if no known label contradicts them; else the subject's.
        bool backed = false;  // By more of the circle than vote otherwise.
        bool mistake = false;
        double habit = 0;  // Of a mistake: the share of other items with this verdict that got this label.
        std::optional<Agreement::Shares> shares{};   // If there are two witnesses to compare.
        std::array<double, leads.size()> against{};  // By lead: further witnesses for the rival, less the subject's.
    };

    [[nodiscard]] ClassId label_of(Cast cast) const { return votes_.values[cast.position].label; }
    [[nodiscard]] bool was_shown(std::uint32_t position) const {
        return contexts_[position].shown == votes_.values[position].label;
    }
    [[nodiscard]] Peer& peer_of(const Vote& vote) { return peers_[place_[index(vote.annotator)] - 1]; }

    /// Calls visit(vote, position) for the other votes on the item, except hesitant ones.
    template <class Visit>
    void for_others(Cast cast, const Visit& visit) const {
        for (std::uint32_t position = cast.begin; position < cast.end; ++position) {
            if (position != cast.position && votes_.values[position].weight == 1) {
                visit(votes_.values[position], position);
            }
        }
    }

    void choose_items(std::span<const Cast> casts) {
        casts_.assign(casts.begin(), casts.end());
        std::uint64_t reads = 0;
        for (const Cast cast : casts_) {
            reads += cast.votes();
        }
        if (const std::uint64_t budget = std::uint64_t{reads_per_vote} * casts.size(); reads > budget) {
            std::ranges::sort(casts_, {}, [](Cast cast) { return std::pair(cast.votes(), cast.item); });
            for (; reads > budget; casts_.pop_back()) {
                reads -= casts_.back().votes();
            }
        }
    }

    void meet_peers() {
        peers_.clear();
        for (const Cast cast : casts_) {
            const ClassId label = label_of(cast);
            bool dissent = false;
            for_others(cast, [&](const Vote& vote, std::uint32_t /*position*/) { dissent |= vote.label != label; });
            for_others(cast, [&](const Vote& vote, std::uint32_t /*position*/) {
                if (place_[index(vote.annotator)] == 0) {
                    peers_.push_back({.account = vote.annotator});
                    place_[index(vote.annotator)] = static_cast<std::uint32_t>(peers_.size());
                }
                Peer& peer = peer_of(vote);
                ++peer.shared;
                peer.differing += vote.label != label ? 1 : 0;
                peer.contested += vote.label == label && dissent ? 1 : 0;
            });
        }
    }

    /// Marks the circle and weighs the witnesses. Returns whether any member could prove to be a copy.
    bool draw_circle() {
        double reach = most_difference;
        for (const Peer& peer : peers_) {
            reach = std::min(reach, circle_reach * (peer.differing + unseen_differences) / peer.shared);
        }
        double agreeing = 1;  // Laplace's rule keeps the share inside (0, 1).
        double shared = 2;
        for (Peer& peer : peers_) {
            peer.in_circle = peer.shared >= least_shared && peer.differing <= reach * peer.shared;
            agreeing += peer.in_circle ? 0 : peer.shared - peer.differing;
            shared += peer.in_circle ? 0 : peer.shared;
        }
        const double least_repeats = least_log_ratio / std::log(copy_repeats / misled_alike);
        if (std::ranges::none_of(peers_, [&](const Peer& peer) {
                return peer.in_circle &&
                       peer.contested >= std::max(least_repeats, repeats_per_difference * peer.differing);
            })) {
            return false;
        }
        const double usual = agreeing / shared;
        const double rivals = std::min(static_cast<double>(evidence_.classes()) - 1, most_rivals);
        for (Peer& peer : peers_) {
            // Were the subject always right, this would be the witness's accuracy. A subject that is no better than
            // chance says nothing of it, so every witness keeps the weight of the least lead.
            const double odds = (peer.shared - peer.differing + agreement_prior * usual) /
                                (peer.differing + agreement_prior * (1 - usual));
            peer.weight = std::max(std::log(odds * rivals), leads.front());
        }
        return true;
    }

    /// Lists the item's witnesses by label; one who accepted a suggestion is none. Returns whether the circle backs the
    /// subject.
    bool call_witnesses(Cast cast) {
        testimony_.clear();
        std::ptrdiff_t backing = 0;
        for_others(cast, [&](const Vote& vote, std::uint32_t position) {
            if (const Peer& peer = peer_of(vote); peer.in_circle) {
                backing += vote.label == label_of(cast) ? 1 : -1;
            } else if (!was_shown(position)) {
                testimony_.push_back({vote.label, person_[index(vote.annotator)], peer.weight});
            }
        });
        const auto key = [](const Testimony& each) { return std::pair(each.label, each.person); };
        std::ranges::sort(testimony_, {},
                          [](const Testimony& each) { return std::tie(each.label, each.person, each.weight); });
        testimony_.erase(std::ranges::unique(testimony_, {}, key).begin(), testimony_.end());
        return backing > 0;
    }

    Hearing hear(Cast cast) {
        const ClassId label = label_of(cast);
        Hearing hearing{.cast = cast, .label = label, .verdict = label, .backed = call_witnesses(cast)};
        const auto witnesses = static_cast<double>(testimony_.size());
        if (witnesses > 1) {
            hearing.shares = Agreement::Shares{};
        }
        ClassId rival = no_class;
        double own = 0;  // The weights for the subject's label, for the heaviest other one, and for the next.
        double best = 0;
        double next = 0;
        for (auto each = testimony_.begin(); each != testimony_.end();) {
            const ClassId named = each->label;
            double weight = 0;
            double count = 0;
            for (; each != testimony_.end() && each->label == named; ++each) {
                weight += each->weight;
                ++count;
            }
            if (hearing.shares) {
                hearing.shares->with_circle += named == label ? count / witnesses : 0;
                hearing.shares->mutual += count * (count - 1) / (witnesses * (witnesses - 1));
            }
            if (named == label) {
                own = weight;
            } else {
                rival = weight > best ? named : rival;
                next = std::max(next, std::min(best, weight));
                best = std::max(best, weight);
            }
        }
        const auto item = static_cast<ItemId>(cast.item);
        if (rival == no_class || evidence_.known(item).value_or(rival) != rival) {
            return hearing;
        }
        hearing.verdict = best > own ? rival : label;
        const auto prior = evidence_.priors()[item];
        if (was_shown(cast.position) || (!prior.listed().empty() && prior.top().label == label)) {
            return hearing;
        }
        hearing.mistake = best > own;
        for (const Testimony& further : testimony_) {
            // Each in turn is the further witness, and the rival and its lead are those of the others.
            if (further.label == label || (further.label == rival && best - further.weight >= next)) {
                const double side = further.label == rival ? further.weight : -further.weight;
                for (std::size_t level = 0; level < leads.size() && best - own - side >= leads[level]; ++level) {
                    hearing.against[level] += side;
                }
            }
        }
        return hearing;
    }

    /// Hears every vote, and then excuses those that are the subject's habitual answer to the verdict.
    void hear_witnesses() {
        hearings_.clear();
        for (const Cast cast : casts_) {
            hearings_.push_back(hear(cast));
        }
        const auto key = [](const Hearing& hearing) { return std::pair(hearing.verdict, hearing.label); };
        std::ranges::stable_sort(hearings_, {}, key);
        const auto count = [&](ClassId verdict, ClassId label) {
            return std::ranges::ssize(std::ranges::equal_range(hearings_, std::pair(verdict, label), {}, key));
        };
        for (Hearing& hearing : hearings_) {
            if (hearing.mistake) {
                const std::ptrdiff_t alike = count(hearing.verdict, hearing.label) - 1;
                const auto all = std::ranges::equal_range(hearings_, hearing.verdict, {}, &Hearing::verdict).size();
                hearing.habit = static_cast<double>(alike) / static_cast<double>(all);
                if (alike > habit_ratio * count(hearing.verdict, hearing.verdict)) {
                    hearing.mistake = false;
                    hearing.against = {};
                }
            }
        }
    }

    /// By how many standard errors further witnesses side against the circle, at the lead where they do so most.
    [[nodiscard]] double score() const {
        double highest = 0;
        for (std::size_t level = 0; level < leads.size(); ++level) {
            double sum = 0;
            double squares = 0;
            for (const Hearing& hearing : hearings_) {
                const double against = hearing.backed ? hearing.against[level] : 0;
                sum += against;
                squares += against * against;
            }
            highest = sum > 0 ? std::max(highest, sum / std::sqrt(squares)) : highest;
        }
        return highest;
    }

    /// The mistakes that a copy must repeat for each difference, or nothing if the circle may simply be right.
    [[nodiscard]] std::optional<double> repeats_needed() const {
        double known = 0;
        double wrong = 0;
        Agreement agreement;
        for (const Hearing& hearing : hearings_) {
            if (hearing.backed && evidence_.known(static_cast<ItemId>(hearing.cast.item))) {
                ++known;
                wrong += hearing.mistake ? 1 : 0;
            }
            if (hearing.backed && hearing.shares) {
                agreement.add(*hearing.shares);
            }
        }
        const bool often_wrong = wrong >= least_known_error * known;
        if (often_wrong && wrong >= least_known_mistakes) {
            return repeats_per_difference;
        }
        const bool cleared = !often_wrong && known >= known_to_clear;
        if (cleared || !agreement.errs_more_than(most_misled, evidence_.classes()) || score() < least_score) {
            return std::nullopt;
        }
        return agreement.worse_than_witnesses(clearly_worse) ? repeats_per_difference : exact_repeats_per_difference;
    }

    void count_repeats() {
        for (const Hearing& hearing : hearings_) {
            if (!hearing.mistake) {
                continue;
            }
            const double chance = std::min(misled_alike + (1 - misled_alike) * hearing.habit, copy_repeats);
            const double repeated = std::log(copy_repeats / chance);
            const double avoided = std::log((1 - copy_repeats) / (1 - chance));
            for_others(hearing.cast, [&](const Vote& vote, std::uint32_t position) {
                if (!was_shown(position)) {
                    Peer& peer = peer_of(vote);
                    peer.repeats += vote.label == hearing.label ? 1 : 0;
                    peer.log_ratio += vote.label == hearing.label ? repeated : avoided;
                }
            });
        }
    }

    const Evidence<Scalar>& evidence_;
    const Groups<Vote>& votes_;
    const ContextTable& contexts_;
    std::span<const AnnotatorId> person_;
    std::vector<std::uint32_t> place_;  // By account: 1 + its position in peers_, or 0.
    std::vector<Cast> casts_;           // The subject's votes that are read.
    std::vector<Peer> peers_;
    std::vector<Testimony> testimony_;  // On one item.
    std::vector<Hearing> hearings_;
};

}  // namespace crowdsage::detail::pooled::links
