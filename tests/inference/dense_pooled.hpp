#pragma once

// A slow and direct version of the equations in docs/model.md. It shares no code and no constant with the library.

#include <algorithm>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <map>

#include "inference/dense_counts.hpp"

namespace testing::dense {

template <class Part, class Whole, class Above, class Strength>
auto pool(const Part& part, const Whole& whole, const Above& above, const Strength& strength) {
    if constexpr (std::is_same_v<decltype(part + whole + above), double>) {
        return (part + strength * above) / (whole + strength);
    } else {
        return Array((part + strength * above) / (whole + strength));
    }
}
template <class Real>
Real pool_accuracy(const Real& right, const Real& all, const Real& above, double strength) {
    using std::pow;
    const Real z_squared = pow(right - all * above, 2) / (all * (1 + all / strength) / 4 + 1e-12);
    return pool(right, all, above, Real(strength / (1 + pow(z_squared / 16, 2))));
}
inline double odds(double probability) {
    return probability / (1 - probability);
}
template <class Odds>
Odds chance(const Odds& value) {
    return value / (1 + value);
}

/// It takes the parameters as they are given, and finds no linked accounts.
class Pooled {
public:
    Pooled(const crowdsage::Evidence<double>& evidence, const crowdsage::PooledParameters& parameters)
        : evidence_(evidence), p_(parameters), classes_(static_cast<Eigen::Index>(evidence.classes())) {
        const crowdsage::VoteTable table(evidence);
        double bare = 1;
        double scored = 1;
        for (std::uint32_t id = 0; id < evidence.items(); ++id) {
            const Item& item = items_.emplace_back(evidence, table, crowdsage::ItemId{id});
            bare += item.scores.maxCoeff() == 1 ? 1 : 0;
            scored += item.best >= 0 ? 1 : 0;
        }
        bare_share_ = bare / scored;
        for (int pass = 0; pass < 3; ++pass) {
            std::vector<Item> next = items_;
            for (std::size_t id = 0; id < items_.size(); ++id) {
                if (!items_[id].votes.empty() || items_[id].known.sum() > 0) {
                    improve(items_[id], pass, next[id]);
                }
            }
            items_ = next;
        }
    }

    /// "Votes together".
    [[nodiscard]] Array belief(std::size_t id) const { return belief(items_[id], counts(&items_[id]), true); }

    /// "What is reported", where there are no groups.
    [[nodiscard]] Array reported(std::size_t id) const {
        Array all = belief(id);
        Eigen::Index leader = 0;
        const double z = std::log(odds(all.maxCoeff(&leader)));
        if (z <= 0) {
            return all;
        }
        double against = 0;
        for (const Vote& vote : items_[id].votes) {
            against += vote.weight * (1 - vote.named[leader]);
        }
        const Record crowd = counts(nullptr).crowd;
        const double skill =
            std::max(odds(std::max(pool(crowd.right, crowd.all, 0.75, 8), on_votes())) / odds(0.86), 1.0);
        const double witness = items_[id].best >= 0 ? 1 + 0.5 / std::sqrt(p_.repeat_odds + 0.01) : 1;
        const double reach = 1.8 * std::pow(base_rates().square().sum(), -0.125) * skill * skill * witness;
        const Array before = prior(items_[id], counts(&items_[id]));
        const double b = items_[id].best >= 0 ? std::clamp(std::log(odds(before[leader] / before.sum())), 0.0, z) : 0;
        const double y = b + reach * std::log(1 + (z - b) / reach);
        const double lead =
            y * y / (y + 11 * std::pow(p_.repeat_odds, 0.75) * against / (1 + voters(items_[id]) / 200));
        const double wrong = chance(p_.shared_error + (1 - p_.shared_error) * std::exp(-p_.sharpness * lead));
        all[leader] = 0;
        all *= wrong / all.sum();
        all[leader] = 1 - wrong;
        return all;
    }

private:
    [[nodiscard]] Counts counts(const Item* left_out) const { return {evidence_, items_, left_out, p_.quiz_weight}; }

    [[nodiscard]] static double voters(const Item& item) {
        double sum = 0;
        for (const Vote& vote : item.votes) {
            sum += vote.weight;
        }
        return sum;
    }

    /// The crowd's accuracy without the quizzes.
    [[nodiscard]] double on_votes() const {
        const Record crowd = Counts(evidence_, items_, nullptr, 0).crowd;
        return pool(crowd.right, crowd.all, 0.75, 8);
    }

    [[nodiscard]] Array base_rates() const {
        const Array named = counts(nullptr).crowd.named;
        const double size = static_cast<double>(classes_) + 1;
        const Array guesses = (named + size / (size + named.sum())).sqrt();
        return guesses / guesses.sum();
    }

    /// "With a taxonomy".
    [[nodiscard]] Array closeness(crowdsage::Taxon taxon, double kin_odds) const {
        const crowdsage::Taxonomy& tree = evidence_.taxonomy();
        Array sum = Array::Zero(classes_);
        double left = 1;
        double size = members(tree, taxon, classes_).sum();
        for (auto group = tree.parent(taxon); group != crowdsage::no_group && left > 0.05; group = tree.parent(group)) {
            if (const Array circle = members(tree, group, classes_); circle.sum() > size) {
                sum += 0.667 * left * circle / (circle * base_rates()).sum();
                left *= 0.333;
                size = circle.sum();
            }
        }
        return 1 - chance(kin_odds) * (1 - left) + chance(kin_odds) * sum;
    }

    /// "The prior", first step.
    [[nodiscard]] Array tempered(const Item& item) const {
        if (item.best < 0) {
            return item.scores;
        }
        const auto best = static_cast<crowdsage::ClassId>(item.best);
        const Array spread = base_rates() * closeness(best, item.calibrated ? 0 : p_.unlisted_kin_odds);
        const Array unlisted = (item.scores > 0).select(0, spread);
        const double power = item.calibrated ? 1 : 1 / std::max(p_.temperature, item.votes.empty() ? 1.0 : 0.0);
        Array scores = item.scores.pow(power);
        if (const double rest = 1 - item.scores.sum(); rest > 1e-6 && unlisted.sum() > 0) {
            scores += std::pow(rest, power) * unlisted / unlisted.sum();
        }
        const double bare = item.scores.maxCoeff() == 1 ? 0.2 * bare_share_ : 0;
        const double floor = item.calibrated ? 1e-12 : 1 - (1 - p_.classifier_floor) * (1 - bare);
        return (1 - floor) * scores / scores.sum() + floor * spread;
    }

    /// "The prior", the other steps.
    [[nodiscard]] Array prior(const Item& item, const Counts& others) const {
        Array prior = item.best >= 0 ? tempered(item) : others.items + 1;
        if (item.best >= 0 && !item.calibrated) {
            const Array found = others.found.row(item.best);
            const Array expected = others.expected.row(item.best);
            const Array unlisted = (item.scores == 0).cast<double>();
            const double mass = (prior * unlisted).sum() + 1e-300;
            const double elsewhere = std::max(others.led[item.best] - (found * (1 - unlisted)).sum(), 0.0);
            prior = (unlisted > 0).select(mass * pool(found, elsewhere, prior / mass, p_.crowd_error_strength), prior);
            const Array excess = found - 4 * expected - 32 * p_.repeat_odds;
            prior = prior * pool(found.min(expected), expected, 1.0, p_.shift_strength) +
                    pool(excess.max(0), others.led[item.best], 0.0, p_.shift_strength);
        }
        return prior * item.allowed;
    }

    /// "One vote": the probability that a fresh look gives it, for each true class.
    [[nodiscard]] Array look(const Item& item, const Vote& vote, const Counts& others, bool by_class) const {
        const Record crowd = counts(nullptr).crowd;
        const Record& own = others.voters[vote.voter];
        const double detail = by_class ? 1 : 0;
        const double average = pool(crowd.right, crowd.all, 0.75, 8);
        const double ability = pool_accuracy(own.right, own.all, average, p_.annotator_strength);
        const double usual = pool(crowd.answers.matrix().trace(), crowd.answers.sum(), 0.75, 8);
        const auto hits = [&](const Table& answers) { return Array(detail * answers.matrix().diagonal()); };
        const auto all = [&](const Table& answers) { return Array(detail * answers.rowwise().sum()); };
        const Table& answers = others.crowd.answers;
        const Array on_class =
            pool_accuracy<Array>(hits(answers), all(answers), Array::Constant(classes_, usual), p_.class_strength);
        const Array expected = chance(Array(odds(ability) * on_class / (1 - on_class) / odds(usual)));
        Array right = pool_accuracy(hits(own.answers), all(own.answers), expected, p_.skill_strength);
        if (vote.taxon.is_group() && vote.denied.empty()) {
            const double factor = odds(pool(crowd.group_right, crowd.group_all, average, 8)) / odds(average);
            const double above = chance(odds(ability) * factor);
            const double on_groups = pool_accuracy(own.group_right, own.group_all, above, p_.annotator_strength);
            right = chance(Array(right / (1 - right) * odds(on_groups) / odds(ability)));
        }

        const Array rates = base_rates();
        const auto pooled_with = [&](const Table& table, const Array& above, double strength) {
            return !vote.taxon.is_class()
                       ? above
                       : pool(detail * table.col(vote.label()), all(table) - hits(table), above, strength);
        };
        Array error = ((rates * vote.named).sum() * closeness(vote.taxon, p_.kin_odds) / (1 - rates)).min(1);
        if (!vote.denied.empty()) {  // Within the group, a mistake is to deny the truth.
            error = (vote.named + members(evidence_.taxonomy(), vote.denied, classes_) > 0).select(1, error);
        }
        error = pooled_with(answers, error, p_.crowd_error_strength);
        Array miss = 1 - right;
        if (vote.offered.size() > 0) {
            const Array wrong = (vote.offered.sum() - vote.offered).max(1);
            const Array share = (wrong / static_cast<double>(classes_ - 1)).min(1);
            error = error.min(share) + (1 - share) / wrong;
            miss = (vote.offered > 0).select(miss, 1 / (1 + p_.offered_odds));
        } else if (item.best >= 0) {
            Array pull = tempered(item) / (tempered(item) + 0.01);
            pull /= pull.sum();
            error = (error + p_.lure_odds * (pull * vote.named).sum() / (1 - pull)) / (1 + p_.lure_odds);
        }
        return (vote.named > 0).select(right, miss * pooled_with(own.answers, error, p_.own_error_strength));
    }

    [[nodiscard]] double echo_rate(const Vote& vote, const Record& own) const {
        const double misled = own.misled[vote.shown ? 1 : 0];
        const double echoed = std::max(own.echoed[vote.shown ? 1 : 0], 0.0);
        return vote.suggested.size() > 0 ? pool(echoed, misled, chance(vote.shown ? p_.accept_odds : p_.copy_odds), 10)
                                         : 0;
    }

    [[nodiscard]] Array belief(const Item& item, const Counts& others, bool by_class) const {
        std::vector<Array> alone;
        for (const Vote& vote : item.votes) {
            const double rate = echo_rate(vote, others.voters[vote.voter]);
            alone.emplace_back((vote.repeats() ? rate : 0) + (1 - rate) * look(item, vote, others, by_class));
        }
        Array joint = prior(item, others);
        const double power = item.best >= 0 ? 1 / (1 + p_.classifier_correlation) : 1;
        for (Eigen::Index j = 0; j < classes_; ++j) {
            std::multimap<std::pair<double, double>, std::size_t> strongest_first;
            for (std::size_t n = 0; n < alone.size(); ++n) {
                strongest_first.emplace(
                    std::pair(-item.votes[n].weight, (1 - 2 * item.votes[n].named[j]) * alone[n][j]), n);
            }
            std::map<std::pair<crowdsage::Taxon, crowdsage::Taxon>, double> urn;
            for (const auto& [strength, n] : strongest_first) {
                const Vote& vote = item.votes[n];
                joint[j] *=
                    std::pow(alone[n][j] + p_.repeat_odds / (1 / urn[{vote.taxon, vote.denied}] + 1.0 / 8) + 1e-7,
                             power * vote.weight);
                urn[{vote.taxon, vote.denied}] += vote.weight;
            }
        }
        return joint / joint.sum();
    }

    /// "The first guess".
    [[nodiscard]] Array first_guess(const Item& item, const Counts& others) const {
        const Array named = counts(nullptr).crowd.named;
        Array tally = tempered(item);
        for (const Vote& vote : item.votes) {
            if (const Array& own = others.voters[vote.voter].named; vote.taxon.is_class()) {
                const double usual = named[vote.label()] / named.sum();
                const double habit = pool(own[vote.label()], own.sum(), usual, p_.annotator_strength);
                const double heard = vote.shown && vote.repeats() ? 0.5 : 1;
                tally[vote.label()] += vote.weight * heard * std::min((1 - habit + 1e-6) / (1 - usual + 1e-6), 1.0);
            }
        }
        tally = tally.pow(2 + std::max(voters(item) - 1, 0.0) / 12);
        return tally / (tally.sum() + 1e-24);
    }

    /// "Fitting". Pass 0 makes the first guess.
    void improve(const Item& item, int pass, Item& next) const {
        const Counts others = counts(&item);
        const Array scored = pass == 0 ? first_guess(item, others) : belief(item, others, pass > 1);
        const Array now = item.known.sum() > 0 ? item.known : scored;
        next.belief = rounded(now, 65535);
        next.guess = pass == 0 ? next.belief : item.guess;
        next.tempered = rounded(tempered(item), 65535);
        for (Vote& vote : next.votes) {
            const double rate = echo_rate(vote, others.voters[vote.voter]);
            const Array looks = pass == 0 ? 0.125 + 0.625 * vote.named : look(item, vote, others, pass > 1);
            const Array alone = (vote.repeats() ? rate : 0) + (1 - rate) * looks;
            const Array fresh = now * (1 - rate) * looks / alone;
            vote.fresh = fresh.sum();
            vote.right = (fresh * vote.named).sum() / (fresh.sum() + 1e-12);
            if (vote.suggested.size() > 0) {
                const Record crowd = counts(nullptr).crowd;
                const double accuracy = pool(crowd.right, crowd.all, 0.75, 8);
                const double mistaken = (1 - accuracy) * odds(base_rates().square().sum()) + (vote.shown ? 0 : 0.3);
                vote.misled = 1 - (vote.suggested * now / alone).sum() / (now / alone).sum();
                vote.honest = (1 - vote.misled) * accuracy + vote.misled * std::min(mistaken, accuracy);
            }
        }
    }

    const crowdsage::Evidence<double>& evidence_;
    crowdsage::PooledParameters p_;
    Eigen::Index classes_;
    std::vector<Item> items_;
    double bare_share_ = 1;
};

}  // namespace testing::dense
