#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <map>
#include <numbers>
#include <tuple>
#include <utility>
#include <vector>

#include "inference/dense_classifier.hpp"

namespace testing {

/// The pooled model as docs/model.md states it, for plain votes and given parameters. Every count is summed anew over
/// the other items, where the library subtracts from totals. Each class of an item's lump has an entry of its own.
class DensePooled {
public:
    /// An item's candidates are the classes that `candidates` lists for it. Their probabilities are not read.
    DensePooled(const crowdsage::Evidence<double>& evidence, const crowdsage::PooledParameters& parameters,
                const crowdsage::DistributionTable<double>& candidates)
        : p_(parameters), classes_(static_cast<int>(evidence.classes())), classifier_(evidence) {
        const crowdsage::VoteTable table(evidence);
        for (std::uint32_t id = 0; id < evidence.items(); ++id) {
            add_item(evidence, crowdsage::ItemId{id}, table, candidates[crowdsage::ItemId{id}]);
        }
        for (std::size_t position = 0; position < evidence.quiz_answers(); ++position) {
            const auto quiz = evidence.quiz_answer(position);
            quizzes_.push_back({number(quiz.annotator), number(quiz.true_class), number(quiz.answer[0])});
        }
        quiz_accuracy_ =
            (quizzes([](Quiz q) { return q.shown == q.label; }) + 2) / (quizzes([](Quiz) { return true; }) + 3);
        first_accuracy_ = (votes(-1, [&](const Cast& v) { return items_[v.item].guess[v.label]; }) + 2) /
                          (votes(-1, [&](const Cast& v) { return items_[v.item].guess.sum(); }) + 3);
        errors_ = votes(-1, [&](const Cast& v) { return items_[v.item].guess.sum() - items_[v.item].guess[v.label]; }) +
                  quizzes([](Quiz q) { return q.shown != q.label; });
        set_ease();
        while (iterate() > 1e-9) {
        }
    }

    /// The probabilities that are reported for an item without a known label.
    [[nodiscard]] Eigen::VectorXd posterior(int i) const {
        const Item& item = items_[i];
        const double exponent = 1 / (1 + p_.vote_correlation * (std::min(item.votes, 10) - 1));
        const Array before = prior(i);
        const Array of_votes = together(i, p_.difficulty).all.rowwise().sum();
        const bool picked =
            std::ranges::any_of(casts_, [i](const Cast& v) { return v.item == i && v.offered.sum() > 0; });
        const double visible = 1 / (1 + std::pow(std::numbers::pi / p_.difficulty, 2) / 3);
        Array odds = (before.pow(1 / (1 + (item.classified || picked ? 0 : visible))) *
                      of_votes.pow(1 / (1 + (item.classified ? p_.classifier_correlation : 0))))
                         .pow(exponent);
        if (const int named = unanimous(i); named >= 0) {
            const double own = std::exchange(odds[named], 0);
            odds[named] = std::max(own, 1.01 * odds.maxCoeff());
        }
        odds /= odds.sum();
        int leader = 0;
        const double best = odds.maxCoeff(&leader);
        const double limit = item.best_score;
        const double share = before[leader] / before.sum();
        const double cut = share > limit ? limit / (1 - limit) * (1 - share) / share : 1;
        if (best > 0.5) {
            odds[leader] = 0;
            odds[leader] = odds.sum() * (1 + (std::pow(best / odds.sum(), p_.sharpness) - 1) * p_.lead_factor * cut);
        }
        return (1 - p_.shared_error) * odds / odds.sum() + p_.shared_error / classes_;
    }

private:
    using Array = Eigen::ArrayXd;
    struct Item {
        bool classified;
        int known;
        int votes;
        int top;
        double best_score;
        double ease;
        std::vector<int> candidates{};
        Array candidate{}, lump{};                    // 1 for the candidates, and each other class's share of the lump.
        Array tempered{}, lure{}, guess{}, belief{};  // The guess leaves out the lump.
    };
    struct Cast {
        int item, annotator, label;
        int shown;      // -1 if nothing was.
        Array offered;  // 1 for each of its choices; all 0 without a list.
        Array odds{}, error{};
        double looks = 1, shortcut = 0, predicted = 0, echo = 0, ratio = 1;
    };
    /// By class and level of difficulty.
    struct Together {
        Eigen::ArrayXXd all;
        std::vector<Eigen::ArrayXXd> looking, mixed;  // By vote of the item.
    };
    struct Quiz {
        int annotator, shown, label;
    };

    static int number(auto id) { return static_cast<int>(id); }
    static double one(bool yes) { return yes ? 1 : 0; }

    double quizzes(const auto& test) const { return static_cast<double>(std::ranges::count_if(quizzes_, test)); }

    /// Sums over the votes that something can contradict, leaving out an item.
    double votes(int without, const auto& term) const {
        double sum = 0;
        for (const Cast& v : casts_) {
            const Item& item = items_[v.item];
            sum += v.item != without && (item.classified || item.known >= 0 || item.votes > 1) ? term(v) : 0;
        }
        return sum;
    }

    [[nodiscard]] double base_rate(int label, int without) const {
        const auto named = static_cast<double>(
            std::ranges::count_if(casts_, [&](const Cast& v) { return v.label == label && v.item != without; }));
        const auto all = static_cast<double>(casts_.size());
        return (named + 1 + all / classes_) / (2 * all + classes_);
    }

    void add_item(const crowdsage::Evidence<double>& evidence, crowdsage::ItemId id, const crowdsage::VoteTable& table,
                  const crowdsage::DistributionView<double>& candidates) {
        const Array scores = evidence.priors()[id].to_dense();
        const double floor = 0.001 / classes_;
        Item item{!evidence.priors()[id].listed().empty(),
                  evidence.known(id) ? number(*evidence.known(id)) : -1,
                  number(table[id].size()),
                  number(evidence.priors()[id].top().label),
                  evidence.priors()[id].listed().empty() ? 1 : scores.maxCoeff(),
                  -std::log(1.001 - scores.maxCoeff())};
        item.candidate = Array::Zero(classes_);
        for (const auto& entry : candidates.listed()) {
            item.candidates.push_back(number(entry.label));
            item.candidate[number(entry.label)] = 1;
        }
        item.lump = (1 - item.candidate) / std::max(classes_ - item.candidate.sum(), 1.0);
        item.lure = (scores + floor) / (scores + 0.01);
        const int i = number(id);
        item.tempered = item.classified ? classifier_.calibrated(i, item.candidate, p_) : Array::Zero(classes_);
        item.guess = item.classified ? classifier_.first(i, item.candidate) : Array::Zero(classes_);
        const double lump = 1 - (item.candidate * item.guess).sum();
        const auto contexts = table.contexts(id);
        for (const auto& vote : table[id]) {
            const auto context = contexts.empty() ? crowdsage::VoteContext{} : contexts[&vote - table[id].data()];
            casts_.push_back({i, number(vote.annotator), number(vote.label),
                              context.shown == crowdsage::no_class ? -1 : number(context.shown),
                              Array::Zero(classes_)});
            for (const auto choice : context.choices) {
                casts_.back().offered[number(choice)] = one(number(context.choices.size()) < classes_);
            }
            item.guess[number(vote.label)] *= std::clamp(2 * (classes_ - 1), 8, 20);
        }
        item.guess *= item.candidate;
        item.belief = item.guess = item.known >= 0 || !item.classified ? classifier_.verdict(i)
                                                                       : Array(item.guess / (item.guess.sum() + lump));
        items_.push_back(item);
    }

    void set_ease() {
        std::vector<double> all;
        std::ranges::for_each(items_,
                              [&](const Item& item) { all.insert(all.end(), item.classified ? 1 : 0, item.ease); });
        const Eigen::Map<Array> sureness(all.data(), number(all.size()));
        for (Item& item : items_) {
            const double deviation =
                item.classified ? std::sqrt(std::max((sureness - sureness.mean()).square().mean(), 0.25)) : 0;
            item.ease = item.classified
                            ? std::pow(p_.ease_odds, std::clamp((item.ease - sureness.mean()) / deviation, -3.0, 3.0))
                            : 1;
        }
    }

    [[nodiscard]] bool trained(int k, int j) const {
        return quizzes([&](Quiz q) { return q.annotator == k && q.shown == j; }) > 0;
    }

    /// The right votes and all votes of annotator k, or of everyone, on classes that their voter has or has not trained
    /// on. The lump is untrained.
    [[nodiscard]] std::pair<double, double> record(int k, bool on_trained, int without) const {
        const auto right = [&](const Cast& v) {
            return one(trained(v.annotator, v.label) == on_trained) * items_[v.item].belief[v.label];
        };
        const auto all = [&](const Cast& v) {
            double share = 0;
            for (const int j : items_[v.item].candidates) {
                share += one(trained(v.annotator, j)) * items_[v.item].belief[j];
            }
            return on_trained ? share : 1 - share;
        };
        const auto sum = [&](const auto& term) {
            return votes(without,
                         [&](const Cast& v) { return k < 0 || v.annotator == k ? (1 - v.echo) * term(v) : 0; });
        };
        return {sum(right), sum(all)};
    }

    /// An annotator's odds of a right answer on untrained and on trained classes.
    [[nodiscard]] std::pair<double, double> annotator_odds(const Cast& vote) const {
        const auto odds = [&](std::pair<double, double> score, double mean) {
            return (score.first + p_.annotator_strength * mean) /
                   (score.second - score.first + p_.annotator_strength * (1 - mean));
        };
        auto score = record(vote.annotator, true, vote.item);
        score.first +=
            p_.quiz_weight * quizzes([&](Quiz q) { return q.annotator == vote.annotator && q.shown == q.label; });
        score.second += p_.quiz_weight * quizzes([&](Quiz q) { return q.annotator == vote.annotator; });
        const double on_trained = odds(score, crowd_trained_);
        const double mean =
            crowd_untrained_ / (1 - crowd_untrained_) * on_trained * (1 - crowd_trained_) / crowd_trained_;
        return {odds(record(vote.annotator, false, vote.item), mean / (1 + mean)), on_trained};
    }

    /// The odds of a right answer and the share of wrong ones that name the vote's label, if the class is j.
    [[nodiscard]] std::pair<double, double> look(const Cast& vote, int j, double general) const {
        const auto crowd = [&](const auto& answers) {
            return votes(vote.item, [&](const Cast& v) { return answers(v.label) * items_[v.item].guess[j]; }) +
                   quizzes([&](Quiz q) { return q.shown == j && answers(q.label) > 0; });
        };
        const auto own = [&](const auto& answers) {
            return votes(vote.item,
                         [&](const Cast& v) {
                             return one(v.annotator == vote.annotator) * (1 - v.echo) * answers(v.label) *
                                    items_[v.item].belief[j] * items_[v.item].candidate[j];
                         }) +
                   p_.quiz_weight * quizzes([&](Quiz q) {
                       return q.annotator == vote.annotator && q.shown == j && answers(q.label) > 0;
                   });
        };
        const auto right = [j](int label) { return one(label == j); };
        const auto wrong = [j](int label) { return one(label != j); };
        const auto same = [&](int label) { return one(label == vote.label); };
        const Item& item = items_[vote.item];

        const double asked = quizzes([j](Quiz q) { return q.shown == j; });
        const double all = crowd(right) + crowd(wrong);
        const double expected = (all - asked) * first_accuracy_ + asked * quiz_accuracy_;
        const double prior_right = p_.class_strength * first_accuracy_;
        const double prior_wrong = p_.class_strength - prior_right;
        double odds = general * (crowd(right) + prior_right) / (crowd(wrong) + prior_wrong) /
                      ((expected + prior_right) / (all - expected + prior_wrong));
        const double mean = odds / (1 + odds);
        odds = (own(right) + p_.skill_strength * mean) / (own(wrong) + p_.skill_strength * (1 - mean));
        const double of_crowd = (crowd(same) + p_.crowd_error_strength * base_rate(vote.label, vote.item)) /
                                (crowd(wrong) + p_.crowd_error_strength * (1 - base_rate(j, -1)));
        const double usual = std::min(of_crowd, 1.0);
        const double personal = (own(same) + p_.own_error_strength * usual) / (own(wrong) + p_.own_error_strength);
        const double lure_odds = item.classified ? p_.lure_odds : 0;
        return {item.ease * general * std::pow(odds / general, p_.class_detail),
                (usual * std::pow(personal / usual, p_.class_detail * p_.class_detail) +
                 lure_odds * item.lure[vote.label] / (item.lure.sum() - item.lure[j])) /
                    (1 + lure_odds)};
    }

    /// That share for a class in the lump, whose wrong answers are as many as an average class has, and all unrelated.
    [[nodiscard]] double error_in_lump(const Cast& vote) const {
        const Item& item = items_[vote.item];
        const double usual =
            p_.crowd_error_strength * base_rate(vote.label, vote.item) / (p_.crowd_error_strength + errors_ / classes_);
        const double lure_odds = item.classified ? p_.lure_odds : 0;
        return (usual + lure_odds * item.lure[vote.label] / item.lure.sum()) / (1 + lure_odds);
    }

    /// By true class: the share of the wrong picks from a vote's list that name its label.
    [[nodiscard]] Array share_of_list(const Cast& vote, const Array& wrong_choices) const {
        Array share = 1 / wrong_choices;
        for (const int j : items_[vote.item].candidates) {
            const auto mix_ups = [&](const auto& named) {
                return votes(vote.item,
                             [&](const Cast& v) {
                                 return one(v.label != j && named(v.label)) * items_[v.item].guess[j];
                             }) +
                       quizzes([&](Quiz q) { return q.shown == j && q.label != j && named(q.label); });
            };
            share[j] = (mix_ups([&](int label) { return label == vote.label; }) + 15 * share[j]) /
                       (mix_ups([&](int label) { return vote.offered[label] > 0; }) + 15);
        }
        return share;
    }

    [[nodiscard]] double by_habit(const Cast& vote) const {
        double same = -1;
        double all = -1;
        for (const Cast& v : casts_) {
            same += one(v.annotator == vote.annotator && v.label == vote.label);
            all += one(v.annotator == vote.annotator);
        }
        return vote.offered.sum() > 0 ? 1 / vote.offered.sum()
                                      : (same + 3 * base_rate(vote.label, vote.item)) / (all + 3);
    }

    [[nodiscard]] bool prompted(const Cast& vote) const { return vote.shown >= 0 || items_[vote.item].classified; }
    [[nodiscard]] double repeats(const Cast& vote) const {
        return one(prompted(vote) && vote.label == (vote.shown >= 0 ? vote.shown : items_[vote.item].top));
    }

    /// rho for a vote's annotator and kind of prompt.
    [[nodiscard]] double echo_rate(const Cast& vote, int without) const {
        const auto alike = [&](const Cast& v) {
            return one(v.annotator == vote.annotator && prompted(v) && (v.shown >= 0) == (vote.shown >= 0));
        };
        const double odds = vote.shown >= 0 ? p_.accept_odds : p_.copy_odds;
        const double echoes = votes(without, [&](const Cast& v) { return alike(v) * v.echo; });
        return one(prompted(vote)) * 0.995 * (echoes + 10 * odds / (1 + odds)) / (votes(without, alike) + 10);
    }

    [[nodiscard]] Array prior(int i, double least_offers = 0) const {
        Array items = Array::Constant(classes_, p_.proportion_strength);
        Array found = Array::Constant(classes_, p_.shift_strength);
        Array predicted = found;
        for (const Item& other : items_) {
            const Array counted = one(&other != &items_[i]) * other.candidate;
            items += counted * other.belief;
            found += counted * one(other.classified) * other.belief;
            predicted += counted * one(other.classified) * other.tempered;
        }
        const Item& item = items_[i];
        const Array plain =
            item.candidate * (item.classified
                                  ? item.tempered
                                  : Array(items / (number(items_.size()) - 1 + p_.proportion_strength * classes_)));
        Array weights = plain * (classifier_.listed(i) > 0)
                                    .select(found / predicted, (found / predicted).min(1).max(one(!item.classified))) +
                        (1 - plain.sum()) * item.lump;
        Array offered = Array::Zero(classes_);
        for (const Cast& v : casts_) {
            offered = offered.max(one(v.item == i) * v.offered);
        }
        if (offered.sum() == 0) {
            return weights;
        }
        const Array moved = (1 - offered) * weights * std::max(p_.offered_odds / (1 + p_.offered_odds), least_offers);
        return weights - moved + offered * moved.sum() / offered.sum();
    }

    /// The label of voters who agree and whom neither a classifier nor their quiz answers contradict, or -1.
    [[nodiscard]] int unanimous(int i) const {
        const int label = std::ranges::find(casts_, i, &Cast::item)->label;
        const auto spoils = [&](const Cast& v) {
            const auto said = [&](Quiz q) {
                return q.annotator == v.annotator && q.label == label && items_[i].candidate[q.shown] > 0;
            };
            return v.item == i && (v.label != label ||
                                   quizzes(said) > 2 * quizzes([&](Quiz q) { return said(q) && q.shown == label; }));
        };
        return items_[i].classified || std::ranges::any_of(casts_, spoils) ? -1 : label;
    }

    /// The probability of an item's votes together with each level of difficulty.
    [[nodiscard]] Together together(int i, double difficulty) const {
        const double inner = std::sqrt(5 - std::sqrt(10.0));
        const double outer = std::sqrt(5 + std::sqrt(10.0));
        const Eigen::Array<double, 1, 5> levels{-outer, -inner, 0, inner, outer};
        const auto weights = (4.8 / (levels.pow(4) - 6 * levels.square() + 3).square()).eval();
        const double spread = items_[i].votes > 1 ? difficulty : 0;
        Together result{weights.replicate(classes_, 1), {}, {}};
        std::map<int, Array> earlier;  // Wrong votes, by label and true class.
        Array all_earlier = Array::Zero(classes_);
        for (const Cast& v : casts_) {
            if (v.item != i) {
                continue;
            }
            const Eigen::ArrayXXd odds =
                v.odds.pow(std::sqrt(1 + 0.346 * spread * spread)).matrix() * (spread * levels).exp().matrix();
            Array& same = earlier.try_emplace(v.label, Array::Zero(classes_)).first->second;
            const Array error = (v.error + p_.repeat_odds * same) / (1 + p_.repeat_odds * all_earlier);
            Eigen::ArrayXXd looking = (1 / (1 + odds)).colwise() * error;
            looking.row(v.label) = odds.row(v.label) / (1 + odds.row(v.label));
            result.looking.push_back(looking);
            result.mixed.emplace_back(v.looks * looking + v.shortcut);
            result.all *= result.mixed.back();
            Array fresh = v.looks * v.error / (1 + v.odds);
            fresh /= fresh + v.shortcut;
            fresh[v.label] = 0;
            same += fresh;
            all_earlier += fresh;
        }
        return result;
    }

    void score(Cast& vote) const {
        const auto odds = annotator_odds(vote);
        vote.odds = Array::Constant(classes_, odds.first * items_[vote.item].ease);
        vote.error = Array::Constant(classes_, error_in_lump(vote));
        for (const int j : items_[vote.item].candidates) {
            std::tie(vote.odds[j], vote.error[j]) =
                look(vote, j, trained(vote.annotator, j) ? odds.second : odds.first);
        }
        if (vote.offered.sum() > 0) {
            const Array wrong_choices = vote.offered.sum() - vote.offered;
            const Array covered = wrong_choices / (classes_ - 1);
            vote.odds *= vote.offered;
            vote.error = vote.error.min(covered) + (1 - covered) * share_of_list(vote, wrong_choices);
        }
        const double habit = 0.05 * std::exp(votes(vote.item, [&](const Cast& v) {
                                 return one(v.annotator == vote.annotator) * std::log(v.ratio);
                             }));
        const double keep = std::max(1 / (1 + habit), 0.005);
        const double rate = echo_rate(vote, vote.item);
        vote.looks = (1 - rate) * keep;
        vote.shortcut = (1 - rate) * (1 - keep) * by_habit(vote) + rate * repeats(vote);
    }

    /// Predicts the item's votes, and returns its new beliefs.
    Array believe(int i) {
        const Together votes = together(i, 0.55 * p_.difficulty);
        const Eigen::ArrayXXd joint = votes.all.colwise() * (items_[i].known < 0 ? prior(i, 0.99) : items_[i].guess);
        std::size_t position = 0;
        for (Cast& vote : casts_) {
            if (vote.item == i) {
                vote.predicted = (joint / votes.mixed[position] * votes.looking[position]).sum() /
                                 (joint / votes.mixed[position]).sum();
                ++position;
            }
        }
        return joint.rowwise().sum() / joint.sum();
    }

    double iterate() {
        crowd_trained_ = (record(-1, true, -1).first + 2 * quiz_accuracy_) / (record(-1, true, -1).second + 2);
        crowd_untrained_ = (record(-1, false, -1).first + 2) / (record(-1, false, -1).second + 3);
        std::ranges::for_each(casts_, [this](Cast& vote) { score(vote); });
        std::vector<Item> next = items_;
        double change = 0;
        for (int i = 0; i < number(items_.size()); ++i) {
            next[i].belief = believe(i);
            change = std::max(change, (next[i].belief - items_[i].belief).abs().maxCoeff());
        }
        items_ = next;
        for (Cast& vote : casts_) {
            const double rate = echo_rate(vote, -1);
            const double echo = rate * repeats(vote);
            const double looking = echo + (1 - rate) * vote.predicted;
            change = std::max(change, std::abs(vote.echo - echo / looking));
            vote.echo = echo / looking;
            vote.ratio = (echo + (1 - rate) * by_habit(vote)) / looking;
        }
        return change;
    }

    crowdsage::PooledParameters p_;
    int classes_;
    DenseClassifier classifier_;
    std::vector<Item> items_;
    std::vector<Cast> casts_;
    std::vector<Quiz> quizzes_;
    double quiz_accuracy_ = 0;
    double first_accuracy_ = 0;
    double errors_ = 0;
    double crowd_trained_ = 0;
    double crowd_untrained_ = 0;
};

}  // namespace testing
