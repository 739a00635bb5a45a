#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/pooled_parameters.hpp>
#include <vector>

namespace testing {

/// The pooled model as docs/model.md states it, for plain votes and given parameters. Every count is summed anew over
/// the other items, where the library subtracts from totals. Each class of an item's lump has an entry of its own.
class DensePooled {
public:
    /// An item's candidates are the classes that `candidates` lists for it. Their probabilities are not read.
    DensePooled(const crowdsage::Evidence<double>& evidence, const crowdsage::PooledParameters& parameters,
                const crowdsage::DistributionTable<double>& candidates)
        : p_(parameters), classes_(static_cast<int>(evidence.classes())) {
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
        while (iterate() > 1e-11) {
        }
    }

    /// The probabilities that are reported for an item without a known label.
    [[nodiscard]] Eigen::VectorXd posterior(int i) const {
        const double exponent = 1 / (1 + p_.vote_correlation * (items_[i].votes - 1) +
                                     (items_[i].classified ? p_.classifier_correlation : 0));
        const double lift = 0.001 * (std::pow(classes_, -exponent) - 1.0 / classes_);
        const Array before = with_look_alikes(i);
        const Array odds = (items_[i].classified ? Array(before / before.sum() + lift * items_[i].candidate)
                                                 : Array(before.pow(exponent))) *
                           likelihood(i).pow(exponent);
        return (1 - p_.shared_error) * odds / odds.sum() + p_.shared_error / classes_;
    }

private:
    using Array = Eigen::ArrayXd;
    struct Item {
        bool classified;
        int known;
        int votes;
        int top;
        double ease;
        std::vector<int> candidates{};
        Array candidate{}, lump{};                    // 1 for the candidates, and each other class's share of the lump.
        Array tempered{}, lure{}, guess{}, belief{};  // The guess leaves out the lump.
    };
    struct Cast {
        int item, annotator, label;
        Array looking{}, mixed{};
        double predicted = 0;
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
        Item item{!evidence.priors()[id].listed().empty(), evidence.known(id) ? number(*evidence.known(id)) : -1,
                  number(table[id].size()), number(evidence.priors()[id].top().label),
                  -std::log(1.001 - scores.maxCoeff())};
        item.candidate = Array::Zero(classes_);
        for (const auto& entry : candidates.listed()) {
            item.candidates.push_back(number(entry.label));
            item.candidate[number(entry.label)] = 1;
        }
        item.lump = (1 - item.candidate) / std::max(classes_ - item.candidate.sum(), 1.0);
        item.tempered =
            (1 - p_.classifier_floor) * scores.pow(1 / p_.temperature) / scores.pow(1 / p_.temperature).sum() +
            p_.classifier_floor / classes_;
        item.lure = (scores + floor) / (scores + 0.01);
        item.guess = item.classified ? Array(0.999 * scores + floor) : Array::Zero(classes_);
        for (const auto& vote : table[id]) {
            casts_.push_back({number(id), number(vote.annotator), number(vote.label)});
            double& guess = item.guess[number(vote.label)];
            guess = item.classified ? guess * std::clamp(2 * (classes_ - 1), 8, 20) : guess + 1;
        }
        item.belief = item.guess = item.known >= 0 ? Array(Eigen::VectorXd::Unit(classes_, item.known))
                                                   : item.candidate * item.guess / item.guess.sum();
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
            return votes(without, [&](const Cast& v) { return k < 0 || v.annotator == k ? term(v) : 0; });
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

    /// The probability of a vote if the class is j and the annotator looks.
    [[nodiscard]] double looking(const Cast& vote, int j, double odds) const {
        const auto crowd = [&](const auto& answers) {
            return votes(vote.item, [&](const Cast& v) { return answers(v.label) * items_[v.item].guess[j]; }) +
                   quizzes([&](Quiz q) { return q.shown == j && answers(q.label) > 0; });
        };
        const auto own = [&](const auto& answers) {
            return votes(vote.item,
                         [&](const Cast& v) {
                             return one(v.annotator == vote.annotator) * answers(v.label) * items_[v.item].belief[j] *
                                    items_[v.item].candidate[j];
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
        odds *= (crowd(right) + prior_right) / (crowd(wrong) + prior_wrong) /
                ((expected + prior_right) / (all - expected + prior_wrong));
        const double mean = odds / (1 + odds);
        odds = item.ease * (own(right) + p_.skill_strength * mean) / (own(wrong) + p_.skill_strength * (1 - mean));
        if (vote.label == j) {
            return odds / (1 + odds);
        }
        const double of_crowd = (crowd(same) + p_.crowd_error_strength * base_rate(vote.label, vote.item)) /
                                (crowd(wrong) + p_.crowd_error_strength * (1 - base_rate(j, -1)));
        const double usual =
            (own(same) + p_.own_error_strength * std::min(of_crowd, 1.0)) / (own(wrong) + p_.own_error_strength);
        const double lure_odds = item.classified ? p_.lure_odds : 0;
        return (usual + lure_odds * item.lure[vote.label] / (item.lure.sum() - item.lure[j])) / (1 + lure_odds) /
               (1 + odds);
    }

    /// The same for a class in the lump, whose wrong answers are as many as an average class has, and all unrelated.
    [[nodiscard]] double looking_in_lump(const Cast& vote, double odds) const {
        const Item& item = items_[vote.item];
        const double usual =
            p_.crowd_error_strength * base_rate(vote.label, vote.item) / (p_.crowd_error_strength + errors_ / classes_);
        const double lure_odds = item.classified ? p_.lure_odds : 0;
        return (usual + lure_odds * item.lure[vote.label] / item.lure.sum()) / (1 + lure_odds) / (1 + odds * item.ease);
    }

    /// The probabilities of a vote from habit and from copying the classifier.
    [[nodiscard]] Eigen::Array2d not_looking(const Cast& vote) const {
        double same = -1;
        double all = -1;
        for (const Cast& v : casts_) {
            same += one(v.annotator == vote.annotator && v.label == vote.label);
            all += one(v.annotator == vote.annotator);
        }
        const double base = base_rate(vote.label, vote.item);
        const double habit = (same + 3 * base) / (all + 3);
        return {habit,
                items_[vote.item].classified ? 0.99 * one(items_[vote.item].top == vote.label) + 0.01 * base : habit};
    }

    [[nodiscard]] Array prior(int i) const {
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
        return (item.classified ? Array(plain * found / predicted) : plain) + (1 - plain.sum()) * item.lump;
    }

    /// The prior, in which each voted class has at least its share of the lump.
    [[nodiscard]] Array with_look_alikes(int i) const {
        Array weights = prior(i);
        const double lump = (weights * (1 - items_[i].candidate)).sum();
        for (const Cast& v : casts_) {
            if (v.item == i && items_[i].classified) {
                const double mistaken =
                    (weights * items_[i].candidate * v.looking).sum() - weights[v.label] * v.looking[v.label];
                weights[v.label] = std::max(weights[v.label], std::min(mistaken / (1 - first_accuracy_), 0.5) * lump);
            }
        }
        return weights;
    }

    [[nodiscard]] Array likelihood(int i) const {
        Array product = Array::Ones(classes_);
        for (const Cast& v : casts_) {
            product *= v.item == i ? v.mixed : Array::Ones(classes_);
        }
        return product;
    }

    double iterate() {
        crowd_trained_ = (record(-1, true, -1).first + 2 * quiz_accuracy_) / (record(-1, true, -1).second + 2);
        crowd_untrained_ = (record(-1, false, -1).first + 2) / (record(-1, false, -1).second + 3);
        for (Cast& vote : casts_) {
            const auto odds = annotator_odds(vote);
            vote.looking = Array::Constant(classes_, looking_in_lump(vote, odds.first));
            for (const int j : items_[vote.item].candidates) {
                vote.looking[j] = looking(vote, j, trained(vote.annotator, j) ? odds.second : odds.first);
            }
            Eigen::Array2d against{0.05, 0.01};
            for (const int way : {0, 1}) {
                against[way] *= std::exp(votes(vote.item, [&](const Cast& v) {
                    return v.annotator == vote.annotator && v.predicted > 0
                               ? std::log(not_looking(v)[way] / v.predicted)
                               : 0;
                }));
            }
            const double keep = std::max(1 / (1 + against.sum()), 0.005);
            vote.mixed = keep * vote.looking + (1 - keep) * (against * not_looking(vote)).sum() / against.sum();
        }
        std::vector<Item> next = items_;
        double change = 0;
        for (int i = 0; i < number(items_.size()); ++i) {
            const Array odds = prior(i) * likelihood(i);
            next[i].belief = items_[i].known < 0 ? Array(odds / odds.sum()) : items_[i].guess;
            change = std::max(change, (next[i].belief - items_[i].belief).abs().maxCoeff());
        }
        items_ = next;
        for (Cast& vote : casts_) {
            const Array without = items_[vote.item].belief / vote.mixed;
            vote.predicted = (without * vote.looking).sum() / without.sum();
        }
        return change;
    }

    crowdsage::PooledParameters p_;
    int classes_;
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
