#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/pooled/constants.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The classifier's systematic mistakes, as the votes alone show them. An item's "verdict" is what its votes say, or its
// known label. The counts are made once, before the first guess, so that the crowd is not blamed for those mistakes.

namespace crowdsage::detail::pooled {

/// What the rows of a classifier look like.
enum class Scores : std::uint8_t { unseen, real, bare };

/// Of the informed items with a classifier, for one class.
struct CheckedClass {
    double found = 0;      // Their verdicts for it,
    double predicted = 0;  // and the classifier's scores for it.
    double led = 0;        // Those that have it as their best class,
    double confirmed = 0;  // their verdicts for it,
    double promised = 0;   // and the scores for it.
};

/// What the check says of one item, without that item's own verdict.
struct Suspicion {
    /// Of one candidate.
    struct Candidate {
        double verdicts = 0;  // On the other items with the same best class.
        double lacking = 0;   // D: how far the classifier lacks it.
        bool listed = false;
        double kin = 0;  // K(it | the best class), if `related`.
    };
    /// A candidate that lies outside the list, with its share of the prior.
    struct Outside {
        std::size_t slot;
        double share;
    };
    std::vector<Candidate> candidates;  // By slot; empty if nothing would come of them.
    double led = 0;                     // The number of those items.
    double blame = 0;                   // lambda: how far the classifier's best class stands for others.
    bool bare = false;                  // The item has a bare label, which is all that the classifier gives.
    bool calibrated = false;            // Its scores are taken as they are, and nothing else here is read.
    // taxa/kin.hpp sets these.
    bool related = false;
    std::vector<Outside> outside;

    void clear() noexcept {
        candidates.clear();
        outside.clear();
        led = blame = 0;
        bare = calibrated = related = false;
    }
};

struct ClassifierCheck {
    Scores scores = Scores::unseen;
    double trust = 0;  // From 0 to 1: how far the voters agree enough to judge it.
    std::vector<CheckedClass> classes;
    /// By best class: the verdicts on its items, ordered by label.
    Groups<ClassWeight<float>> verdicts;

    // summarise() sets these.
    double items = 0;          // Those that it was checked on.
    double least_blame = 0;    // lambda over all classes together, for those with too few items to show their own.
    bool any_lacking = false;  // Whether D is above 0 for any class.
    double agreement = 0;      // Of its best class with the verdicts, as Cohen's kappa.
    bool unconfirmed = false;  // It is no better than chance, where its scores promise clearly more.

    /// D, if the votes find the class `own` times less.
    [[nodiscard]] double lacking(ClassId label, double own = 0) const noexcept {
        const CheckedClass& counts = classes[index(label)];
        return trust * shortfall(lacking_factor * (counts.predicted + check_slack), counts.found - own);
    }
    /// lambda, if they confirm it `own` times less.
    [[nodiscard]] double blame(ClassId top, double own = 0) const noexcept {
        const CheckedClass& counts = classes[index(top)];
        return std::max(blame(positive(counts.confirmed - own), counts.promised), least_blame);
    }

    /// Call it once the classes and the trust are set.
    void summarise() noexcept {
        double confirmed = 0;
        double promised = 0;
        double pairs = 0;
        items = 0;
        for (std::size_t label = 0; label < classes.size(); ++label) {
            confirmed += classes[label].confirmed;
            promised += classes[label].promised;
            items += classes[label].led;
            pairs += classes[label].led * classes[label].found;
            any_lacking = any_lacking || lacking(static_cast<ClassId>(label)) > 0;
        }
        least_blame = blame(confirmed, promised);
        const double by_chance = pairs / std::max(items, 1.0);
        agreement = (confirmed - by_chance) / std::max(items - by_chance, least_mass);
        const double noise = chance_deviations * std::sqrt(by_chance + 1);
        unconfirmed = confirmed < by_chance + noise && promised > by_chance + 2 * noise;
    }

    /// Fills `out` for an item with a classifier, which contributed `own`. `steering` says whether steer_unlisted()
    /// will read it too, or only correct_mistakes().
    template <class Scalar, class Real>
    void suspect(const DistributionView<Scalar>& prior, ClassId top, std::span<const ClassId> labels,
                 const Contribution<Real>& own, bool steering, Suspicion& out) const {
        out.clear();
        out.bare = takes_as_bare(prior);
        if (index(top) >= classes.size()) {
            return;
        }
        const bool same_top = own.facts().raw() && own.facts().classifier_top == top;
        out.led = positive(classes[index(top)].led - (same_top ? own.informed() : 0));
        out.blame = blame(top, same_top ? own.verdict(top) : 0);
        const auto is_lacking = [&](ClassId label) {
            return any_lacking && index(label) < classes.size() && lacking(label) > 0;
        };
        const bool steers =
            steering && !std::ranges::includes(prior.listed(), labels, {}, &ClassProbability<Scalar>::label);
        if (out.blame == 0 && !steers && std::ranges::none_of(labels, is_lacking)) {
            return;  // Most items, which are spared the searches below.
        }
        ListedScores<Scalar> listed(prior);
        for_weights(verdicts[index(top)], labels, [&](std::size_t slot, double all) {
            const ClassId label = labels[slot];
            const double verdict = own.facts().raw() ? own.verdict(label) : 0;
            out.candidates.push_back({positive(all - (same_top ? verdict : 0)),
                                      is_lacking(label) ? lacking(label, verdict) : 0, listed.take(label)});
        });
    }

    /// Suspicion::bare.
    template <class Scalar>
    [[nodiscard]] bool takes_as_bare(const DistributionView<Scalar>& prior) const noexcept {
        return scores != Scores::real && is_bare(prior);
    }

    /// Whether a row names one class and rules out all others.
    template <class Scalar>
    [[nodiscard]] static bool is_bare(const DistributionView<Scalar>& prior) noexcept {
        return prior.rest() == 0 &&
               std::ranges::count_if(prior.listed(), [](const auto& entry) { return entry.probability > 0; }) == 1;
    }

private:
    [[nodiscard]] double blame(double confirmed, double promised) const noexcept {
        return trust * shortfall(blame_factor * (confirmed + check_slack), promised);
    }

    /// The share of `whole` that `part` leaves.
    [[nodiscard]] static double shortfall(double part, double whole) noexcept {
        return part < whole ? 1 - part / whole : 0;
    }
};

/// How often two witnesses of an item agree, over the items that have several. A known label is one of them.
struct Agreement {
    double items = 0;
    double agreeing = 0;

    template <class Real>
    [[nodiscard]] static Agreement of(const Contribution<Real>& item) noexcept {
        const ClassId known = item.facts().known;
        double all = known != no_class ? 1 : 0;
        double alike = known != no_class ? 2 * item.named(known) : 0;
        double selves = all;  // The pairs of a witness with itself.
        for (const Vote& vote : item.votes()) {
            all += vote.weight;
            selves += vote.weight * vote.weight;
            alike += vote.weight * (item.named(vote.label) - vote.weight);
        }
        return all > several_votes ? Agreement{1, alike / (all * all - selves)} : Agreement{};
    }

    /// ClassifierCheck::trust, from Cohen's kappa. Lone votes and a crowd that guesses cannot say who is wrong.
    [[nodiscard]] double trust(double chance) const noexcept {
        const double kappa = (agreeing - chance * items) / ((1 - chance) * items + half_trust_items);
        return std::clamp(kappa / trusted_agreement, 0.0, 1.0);
    }
};

}  // namespace crowdsage::detail::pooled
