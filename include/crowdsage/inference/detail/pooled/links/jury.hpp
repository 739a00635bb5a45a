#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/inference/detail/pooled/links/agreement.hpp>
#include <crowdsage/inference/detail/pooled/links/circle.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// Step 2 of search.hpp: what the jury makes of each of a subject's votes.

namespace crowdsage::detail::pooled::links {

/// What the jurors make of one vote of the subject.
struct Hearing {
    PlacedVote placed{};
    ClassId label{};
    ClassId verdict{};       // The class that they favour, if no known label contradicts them; else the subject's.
    bool backed = false;     // By more of the circle than vote otherwise.
    bool prompted = false;   // It names the label that was shown, or the classifier's best.
    bool contested = false;  // By a juror whom no known label contradicts.
    bool mistake = false;
    bool habitual = false;  // It would be a mistake, were it not the usual answer to that verdict.
    double habit = 0;       // Of a mistake: the share of other items with this verdict that got this label.
    std::optional<JuryAgreement::Shares> shares{};  // If there are two jurors to compare.
    std::array<double, leads.size()> against{};     // By lead: further jurors for the rival, less the subject's.
};

class Jury {
public:
    /// Accounts with the same `person` are one juror. The arguments must outlive it.
    Jury(const Docket& docket, std::span<const AnnotatorId> person) : docket_(docket), person_(person) {}

    /// Hears every vote, and then excuses those that are the subject's habitual answer to the verdict.
    void hear_all(Circle& circle) {
        hearings_.clear();
        for (const PlacedVote placed : circle.own_votes()) {
            hearings_.push_back(hear(circle, placed));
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
                if (alike > habitual_odds * count(hearing.verdict, hearing.verdict)) {
                    hearing.mistake = false;
                    hearing.habitual = true;
                    hearing.against = {};
                }
            }
        }
    }

    /// By how many standard errors further jurors side against the circle, at the lead where they do so most.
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

    [[nodiscard]] std::span<const Hearing> hearings() const noexcept { return hearings_; }

    /// Whether the vote at this position only took the label that its voter was shown.
    [[nodiscard]] bool was_shown(std::uint32_t position) const {
        return docket_.entries.values[position].shown == docket_.entries.values[position].label;
    }

private:
    struct Testimony {
        ClassId label;
        AnnotatorId person;
        double weight;
    };

    /// Lists the item's jurors by label; one who accepted a suggestion is none. Returns whether the circle backs the
    /// subject.
    bool call_jurors(Circle& circle, PlacedVote placed) {
        testimony_.clear();
        std::ptrdiff_t backing = 0;
        circle.for_others(placed, [&](const Vote& vote, std::uint32_t position) {
            if (const Peer& peer = circle.peer_of(vote); peer.in_circle) {
                backing += vote.label == circle.label_of(placed) ? 1 : -1;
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

    Hearing hear(Circle& circle, PlacedVote placed) {
        const ClassId label = circle.label_of(placed);
        Hearing hearing{.placed = placed, .label = label, .verdict = label, .backed = call_jurors(circle, placed)};
        const SeenItem& item = docket_.heads[placed.item];
        hearing.prompted = was_shown(placed.position) || item.classifier_top == label;
        const auto jurors = static_cast<double>(testimony_.size());
        if (jurors > 1) {
            hearing.shares = JuryAgreement::Shares{};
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
                hearing.shares->with_circle += named == label ? count / jurors : 0;
                hearing.shares->mutual += count * (count - 1) / (jurors * (jurors - 1));
            }
            if (named == label) {
                own = weight;
            } else {
                rival = weight > best ? named : rival;
                next = std::max(next, std::min(best, weight));
                best = std::max(best, weight);
            }
        }
        if (rival == no_class || (item.known != no_class && item.known != rival)) {
            return hearing;
        }
        hearing.contested = true;
        hearing.verdict = best > own ? rival : label;
        if (hearing.prompted) {
            return hearing;
        }
        hearing.mistake = best > own;
        for (const Testimony& further : testimony_) {
            // Each in turn is the further juror, and the rival and its lead are those of the others.
            if (further.label == label || (further.label == rival && best - further.weight >= next)) {
                const double side = further.label == rival ? further.weight : -further.weight;
                for (std::size_t level = 0; level < leads.size() && best - own - side >= leads[level]; ++level) {
                    hearing.against[level] += side;
                }
            }
        }
        return hearing;
    }

    const Docket& docket_;
    std::span<const AnnotatorId> person_;
    std::vector<Testimony> testimony_;  // On one item.
    std::vector<Hearing> hearings_;
};

}  // namespace crowdsage::detail::pooled::links
