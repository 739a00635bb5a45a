#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/inference/detail/pooled/counts/other_items.hpp>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/slots.hpp>
#include <crowdsage/inference/detail/pooled/model/tail.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <cstddef>

// An item's probabilities before its votes: "The prior" in docs/model.md.
namespace crowdsage::detail::pooled {

/// Whether a classifier gives an item a label with no sign of doubt.
template <class Scalar>
[[nodiscard]] bool is_bare(const DistributionView<Scalar>& scores) noexcept {
    return scores.listed().size() == 1 && scores.listed()[0].probability >= 1;
}

/// The classifier's best class; no_class if there is none, or several tie.
template <class Scalar>
[[nodiscard]] ClassId best_class(const DistributionView<Scalar>& scores) noexcept {
    ClassProbability<Scalar> best{no_class, 0};
    Scalar second = 0;
    for (const auto& [label, probability] : scores.listed()) {
        second = std::max(second, std::min(probability, best.probability));
        best.label = probability > best.probability ? label : best.label;
        best.probability = std::max(best.probability, probability);
    }
    return best.probability > second ? best.label : no_class;
}

/// Works out one item's prior: call read() and temper(), then the other read() and finish(). Reusing the object saves
/// its allocations.
class Prior {
public:
    bool classified = false;
    BySlot tempered;  ///< The classifier's scores after temper(), or 0.
    BySlot values;    ///< The prior after finish().

    /// Reads all that the item itself says. Borrows the slots.
    template <class Scalar>
    void read(const Item<Scalar>& item, ClassId best, const Slots& slots, const PooledParameters& parameters,
              double bare_share) {
        slots_ = &slots;
        classified = !item.scores.listed().empty();
        calibrated_ = item.calibrated;
        best_ = item.calibrated ? no_class : best;
        voted_ = !item.votes.empty();
        known_group_ = item.known_group;
        bare_floor_ = is_bare(item.scores) ? bare_floor * bare_share : 0;
        logs_.fill(slots.blocks());
        double rest = 1;
        std::size_t scored = 0;
        for_candidates(item.scores, slots.labels, Scalar(0), [&](std::size_t slot, double score) {
            logs_(slot) = score > 0 ? std::max(narrow(score), 1e-30F) : 0;
            rest -= score;
            scored += score > 0 ? 1 : 0;
        });
        has_tail_ = scored < item.scores.listed().size() && tail_.read(item.scores, slots.labels, rest);
        slots.find_closeness(best, item.calibrated ? 0 : parameters.unlisted_kin_odds, spread_);
        unscored_.resize(slots.blocks());
        const float unlisted = sum_slots(slots.blocks(), [&](std::size_t i) {
            unscored_[i] = (1 - 1e31F * logs_[i]).max(0);
            spread_[i] *= slots.base_rate[i];
            return Block(unscored_[i] * spread_[i]);
        });
        const bool has_rest = classified && unlisted > 0 && (rest > 1e-6 || has_tail_);
        const float log_rest = rest > 1e-6 && !has_tail_ ? std::log(narrow(rest)) : log_of_zero;
        rest_ = has_rest ? 1 / unlisted : 0;
        for (std::size_t i = 0; i < slots.blocks() && classified; ++i) {
            logs_[i] = (logs_[i] + unscored_[i]).log() + unscored_[i] * log_rest;
        }
        offered_.clear();
        for (const VoteRecord& vote : item.votes) {
            for (const ClassId label : choices_of(vote, item.contexts)) {
                offered_.resize(slots.blocks());
                offered_(slots.slot_of(label)) = slots.is_class(slots.slot_of(label)) ? 1 : 0;
            }
        }
    }

    /// s(j) ~ (1 - floor) p(j)^(1 / T) + floor spread(j). The mass that the classifier leaves unlisted is tempered as
    /// one class, and then spread over those that it does not list. A temperature below 1 only shows that voters
    /// side with the classifier, so it makes no item surer that has no votes.
    void temper(const PooledParameters& parameters) {
        tempered.fill(slots_->blocks());
        if (!classified) {
            return;
        }
        const float power = calibrated_ ? 1 : narrow(1 / std::max(parameters.temperature, voted_ ? 0.0 : 1.0));
        const float tail = has_tail_ ? tail_.tempered(power) : 0;
        const float sum = sum_slots(tempered.size(), [&](std::size_t i) {
            return tempered[i] = (raised(logs_[i], power) + tail * unscored_[i]) *
                                 (1 - unscored_[i] + unscored_[i] * rest_ * spread_[i]);
        });
        const float floor = narrow(calibrated_ ? tiny : 1 - (1 - parameters.classifier_floor) * (1 - bare_floor_));
        for (std::size_t i = 0; i < tempered.size(); ++i) {
            tempered[i] = (1 - floor) / (sum + 1e-30F) * tempered[i] + floor * spread_[i];
        }
    }

    /// Reads what the other items say. Call it before finish().
    void read(const OtherItems& others) {
        alike_ = best_ != no_class ? narrow(others.same_best(best_, found_, expected_)) : 0;
        if (!classified || !slots_->lumps.taxonomy().outside().empty()) {
            slots_->sum_by_slot(&Frequencies::Sums::items, 1, items_);
            others.items(items_);
        }
    }

    /// Makes the prior from the tempered scores, or without a classifier from the class proportions.
    void finish(const PooledParameters& parameters) {
        values.resize(slots_->blocks());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = classified ? tempered[i] : items_[i] + slots_->sizes[i];
        }
        if (alike_ > 0) {
            correct(parameters);
        }
        if (classified && !calibrated_) {
            make_room_outside();
        }
        if (!offered_.empty()) {
            favour_offered(narrow(probability_of(parameters.offered_odds)));
        }
        if (known_group_ != no_group) {
            const std::size_t known = slots_->slot_of(known_group_);
            for (std::size_t slot = 0; slot < slots_->size(); ++slot) {
                values(slot) =
                    slots_->lumps.covers(known, slot) ? values(slot) + narrow(tiny) * slots_->sizes(slot) : 0;
            }
        }
        values.normalise();
    }

private:
    [[nodiscard]] float lumps_mass() const noexcept {
        float sum = 0;
        for (std::size_t slot = slots_->lumps.first(); slot < slots_->size(); ++slot) {
            sum += values(slot);
        }
        return sum;
    }

    /// Corrects the scores by the n other items with the same best class: f were of class j, where e were expected.
    /// First the mass M of the classes without a score moves towards those that were found, F in all. Then a class
    /// that is named too often is lowered, and one that is missed is raised:
    ///
    ///     s(j) = M pool(f, F, s(j) / M)    if j has no score
    ///     prior(j) ~ s(j) pool(min(f, e), e, 1)
    ///                + pool(max(f - lacking_factor e - shared_mistakes repeat_odds, 0), n, 0)
    ///
    /// Votes go to the doubtful items and share mistakes, so only a gross excess is carried over to the sure ones.
    void correct(const PooledParameters& parameters) {
        const std::size_t blocks = values.size();
        const float mass = sum_slots(blocks, [&](std::size_t i) { return unscored_[i] * values[i]; });
        const float in_lumps = positive(alike_ - sum_slots(blocks, [&](std::size_t i) { return found_[i]; }));
        const float unscored = in_lumps + sum_slots(blocks, [&](std::size_t i) { return unscored_[i] * found_[i]; });
        const float moved = narrow(parameters.crowd_error_strength);
        const float lump_factor = 1 + in_lumps * mass / (moved * lumps_mass() + 1e-30F);
        for (std::size_t slot = slots_->lumps.first(); slot < slots_->size(); ++slot) {
            values(slot) *= lump_factor;  // The lumps share what was found in them.
        }
        const float strength = narrow(parameters.shift_strength);
        for (std::size_t i = 0; i < blocks; ++i) {
            const Block shifted = (mass * found_[i] + moved * values[i]) / (unscored + moved);
            const Block explained =
                narrow(lacking_factor) * expected_[i] + narrow(shared_mistakes * parameters.repeat_odds);
            values[i] = (unscored_[i] * shifted + (1 - unscored_[i]) * values[i]) *
                            pool<Block>(found_[i].min(expected_[i]), expected_[i], Block::Ones(), strength) +
                        (found_[i] - explained).max(0) / (alike_ + strength);
        }
    }

    /// No classifier is expected to name a class outside the list, so that also gets its share of the votes.
    void make_room_outside() {
        for (const ClassId label : slots_->lumps.taxonomy().outside()) {
            if (const std::size_t slot = slots_->slot_of(label); slots_->is_class(slot)) {
                const float all = sum_slots(items_.size(), [this](std::size_t i) { return items_[i]; });
                values(slot) += narrow(least_outside_share) + items_(slot) / (all + 1);
            }
        }
    }

    /// A list of choices was drawn up to hold the true class. So a share of the lumps' mass moves to those choices
    /// that the classifier does not list.
    void favour_offered(float share) {
        const float takers =
            sum_slots(values.size(), [&](std::size_t i) { return offered_[i] * unscored_[i] * values[i]; });
        const float moved = takers > 0 ? share * lumps_mass() : 0;
        for (std::size_t i = 0; i < values.size() && takers > 0; ++i) {
            values[i] += moved * (offered_[i] * unscored_[i] * values[i] / takers);
        }
        for (std::size_t slot = slots_->lumps.first(); slot < slots_->size() && takers > 0; ++slot) {
            values(slot) *= 1 - share;
        }
    }

    const Slots* slots_ = nullptr;
    bool calibrated_ = false;
    bool voted_ = false;
    bool has_tail_ = false;
    Tail tail_;
    ClassId best_ = no_class;
    GroupId known_group_ = no_group;
    double bare_floor_ = 0;
    BySlot unscored_;  // 1 where the classifier gives no score.
    BySlot logs_;      // The logarithm of the score, or where there is none, of the mass that the scores leave.
    BySlot spread_;    // Where the truth lies if the classifier has missed it.
    float rest_ = 0;   // Scales spread_ to 1 where there is no score; 0 if the scores leave nothing.
    BySlot offered_;   // 1 for the choices. Empty if no vote had any.
    BySlot items_;     // The other items that are of each slot.
    float alike_ = 0;  // The other items with the same best class, and what they turned out to be.
    BySlot found_, expected_;
};

}  // namespace crowdsage::detail::pooled
