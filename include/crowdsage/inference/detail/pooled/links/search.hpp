#pragma once

// Which accounts repeat the mistakes of one account, the subject. find.hpp joins the answers into groups.
//
// 1. The subject's *circle* is the accounts that nearly always vote as it does. All other voters are its *jury*.
// 2. A *mistake* is a vote of the subject that the jurors outweigh, and that no suggestion or habit explains.
// 3. A crowd outweighs an expert too, so the circle must be shown to be wrong together. Known labels can show it.
//    Failing that, both of these must hold:
//    - Where some jurors are against the circle, a further juror sides with them more often than with it. That
//      clears experts in a crowd that is poor, or that guesses.
//    - The circle errs on more items than can be expected to mislead a crowd. That clears experts who see through such
//      items, and with them the copies of anyone as accurate: the two cast the same votes.
// 4. A member of the circle is a copy if it repeats the mistakes far above chance, and seldom differs otherwise.
// 5. Short of that, accounts that may be one person or may be experts are *twins*. These are the members that pass 4 in
//    a circle that errs as often as 3 asks, and the *doubles*, which as good as never differ. Many doubles are copies,
//    as so many flawless people are past belief. Nobody is either if the subject may simply be right by all that the
//    jury says, or if known labels show that it is.

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/links/jury.hpp>
#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage::detail::pooled::links {

/// What a search found for one subject.
struct Suspects {
    std::vector<AnnotatorId> copies;
    std::vector<AnnotatorId> twins;
};

/// One worker's search, with its scratch space.
class Search {
public:
    /// The last two are as for Jury.
    Search(const Sizes& sizes, const Docket& docket, std::span<const AnnotatorId> person)
        : docket_(docket), classes_(sizes.classes), circle_(docket.entries, sizes), jury_(docket, person) {}

    /// For the account that cast these votes.
    [[nodiscard]] Suspects operator()(std::span<const PlacedVote> own_votes) {
        Suspects found;
        if (!circle_.draw(own_votes)) {
            return found;
        }
        jury_.hear_all(circle_);
        count_repeats();
        count_unprompted();
        const Judgement judgement = judge();
        const bool many_doubles = std::ranges::count_if(circle_.peers(), is_double) >= linking_doubles;
        for (const Peer& peer : circle_.peers()) {
            const bool doubles = judgement.fallible && is_double(peer);
            if ((doubles && many_doubles) || (judgement.repeats_needed && is_copy(peer, *judgement.repeats_needed))) {
                found.copies.push_back(peer.account);
            } else if (doubles || (judgement.errs_often && is_copy(peer, repeats_per_difference))) {
                found.twins.push_back(peer.account);
            }
        }
        return found;
    }

private:
    /// Of the circle.
    struct Judgement {
        bool fallible = false;                   // The others do not vote as if it were always right.
        bool errs_often = false;                 // More often than a crowd can be expected to be misled.
        std::optional<double> repeats_needed{};  // Set if it is wrong together: a copy's repeats for each difference.
    };

    [[nodiscard]] static bool is_copy(const Peer& peer, double repeats_needed) noexcept {
        return peer.in_circle && peer.log_ratio >= least_log_ratio && peer.repeats >= repeats_needed * peer.differing;
    }
    [[nodiscard]] static bool is_double(const Peer& peer) noexcept {
        return peer.in_circle &&
               peer.unprompted >= std::max(least_contested, contested_per_difference * peer.differing);
    }

    [[nodiscard]] Judgement judge() const {
        double known = 0;
        double wrong = 0;
        JuryAgreement agreement;
        JuryAgreement apart_from_habits;
        for (const Hearing& hearing : jury_.hearings()) {
            if (docket_.heads[hearing.placed.item].known != no_class) {
                ++known;
                wrong += hearing.mistake ? 1 : 0;
            }
            if (hearing.backed && hearing.shares) {
                agreement.add(*hearing.shares);
                if (!hearing.habitual) {
                    apart_from_habits.add(*hearing.shares);
                }
            }
        }
        const bool often_wrong = wrong >= least_known_error * known;
        if (often_wrong && wrong >= least_known_mistakes) {
            return {.fallible = true, .repeats_needed = repeats_per_difference};
        }
        const std::size_t classes = classes_;
        const bool cleared = !often_wrong && known >= known_to_clear;
        if (cleared || !agreement.beats_chance(clearly_fallible, classes)) {  // A jury that guesses can show nothing.
            return {};
        }
        const double score = jury_.score();
        Judgement judgement{.fallible = score >= clearly_fallible || apart_from_habits.errs(clearly_fallible, classes)};
        const bool errs_often = agreement.errs_more_than(most_misled, classes);
        judgement.errs_often = judgement.fallible && errs_often;
        if (errs_often && score >= least_score) {
            judgement.repeats_needed =
                agreement.worse_than_jurors(clearly_worse) ? repeats_per_difference : exact_repeats_per_difference;
        }
        return judgement;
    }

    void count_repeats() {
        for (const Hearing& hearing : jury_.hearings()) {
            if (!hearing.mistake) {
                continue;
            }
            const double chance = std::min(misled_alike + (1 - misled_alike) * hearing.habit, copy_repeats);
            const double repeated = std::log(copy_repeats / chance);
            const double avoided = std::log((1 - copy_repeats) / (1 - chance));
            circle_.for_others(hearing.placed, [&](const Vote& vote, std::uint32_t position) {
                if (!jury_.was_shown(position)) {
                    Peer& peer = circle_.peer_of(vote);
                    peer.repeats += vote.label == hearing.label ? 1 : 0;
                    peer.log_ratio += vote.label == hearing.label ? repeated : avoided;
                }
            });
        }
    }

    /// Accounts that always give one label agree without being one person, so the subject's commonest does not count.
    void count_unprompted() {
        tallies_.clear();
        for (const Hearing& hearing : jury_.hearings()) {
            tallies_.push_back({hearing.label, 1});
        }
        merge_tallies(tallies_);
        const ClassId commonest = std::ranges::min(tallies_, heavier).label;
        for (const Hearing& hearing : jury_.hearings()) {
            if (hearing.contested && !hearing.prompted && hearing.label != commonest) {
                circle_.for_others(hearing.placed, [&](const Vote& vote, std::uint32_t position) {
                    circle_.peer_of(vote).unprompted +=
                        vote.label == hearing.label && !jury_.was_shown(position) ? 1 : 0;
                });
            }
        }
    }

    const Docket& docket_;
    std::size_t classes_;
    Circle circle_;
    Jury jury_;
    std::vector<ClassTally> tallies_;
};

}  // namespace crowdsage::detail::pooled::links
