#pragma once

// The mixture behind combine_classifiers, and the fit of its weights.
//
// Classifier k gives two *parts*: its scores p_k as they are (part 2k), and those scores *completed* by the others
// (part 2k + 1). With m(j) the mean score that the others list for a class j which k never lists, and else 0, that is
// (1 - sum m) p_k(j) + m(j). Both have a weight, since a classifier may be unable to name a class, or be right not to.
// Two last parts, all classes alike and the labels' frequencies, take the wrong votes in the fit and are then dropped.

#include <Eigen/Core>
#include <algorithm>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/slots.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

template <class Scalar>
class ClassifierMixture {
    using Entry = ClassProbability<Scalar>;

public:
    /// Borrows `tables`, `biased` and `votes`. The tables at the positions `biased` have no row for an item with votes.
    ClassifierMixture(std::span<const DistributionTable<Scalar>> tables, std::span<const std::size_t> biased,
                      const VoteTable& votes, const Sizes& sizes, const Communicator& shards)
        : tables_(tables),
          biased_(biased),
          votes_(votes),
          sizes_(sizes),
          lists_(tables.size()),
          weights_(Eigen::VectorXd::Ones(parts() + noise_parts)),
          ceded_(Eigen::VectorXd::Zero(std::ssize(tables))) {
        for (std::size_t k = 0; k < tables_.size(); ++k) {
            lists_[k].resize(sizes_.classes);
            for (std::size_t item = 0; item < sizes_.items; ++item) {
                for (const Entry& entry : row(k, item).listed()) {
                    if (entry.probability > 0) {
                        lists_[k][index(entry.label)] = 1;
                    }
                }
            }
            lists_[k] = shards.sum_each(std::move(lists_[k]));
        }
    }

    /// Maximises the likelihood of the items' labels, and returns the number of items that it used.
    std::size_t fit(const Evidence<Scalar>& evidence, const Workers& workers) {
        const Sample sample = draw_sample(evidence, workers.shards);
        std::vector<double> frequency(sizes_.classes);
        const double total = total_weight(sample.labels);
        for (const ClassTally& tally : sample.labels) {
            frequency[index(tally.label)] += tally.weight;
        }
        const Eigen::Index items = std::ssize(sample.ceded) / ceded_.size();
        for (Eigen::Index item = 0; item < items; ++item) {
            ceded_ += Eigen::Map<const Eigen::VectorXd>(sample.ceded.data() + item * ceded_.size(), ceded_.size()) /
                      static_cast<double>(items);
        }
        // Label x part: the part's probability of the label, and 1 where it has a row for the label's item.
        Eigen::MatrixXd likelihood(std::ssize(sample.labels), weights_.size());
        Eigen::MatrixXd present = Eigen::MatrixXd::Ones(likelihood.rows(), likelihood.cols());
        Eigen::ArrayXd counts(likelihood.rows());
        const double even = 1 / static_cast<double>(sizes_.classes);
        Eigen::Index at = 0;
        for (const ClassTally& tally : sample.labels) {
            const Eigen::Map<const Eigen::RowVectorXd> values(sample.parts.data() + 2 * parts() * at, 2 * parts());
            likelihood.row(at).head(parts()) = values.head(parts());
            // Without the label itself, or each label among very many classes would seem a frequent one.
            const double usual = (frequency[index(tally.label)] - tally.weight + even) / (total - tally.weight + 1);
            likelihood.row(at).tail(noise_parts) << noise_advantage * even, noise_advantage * usual;
            present.row(at).head(parts()) = values.tail(parts());
            counts[at++] = tally.weight;
        }
        // A label's probability is (likelihood w) / (present w). Each round is a minorise-maximise step, which is EM's
        // if no row is missing; the Gamma prior on each weight also fixes their scale.
        for (int round = 0; round < rounds && at > 0; ++round) {
            const Eigen::VectorXd explained = counts / (likelihood * weights_).array();
            const Eigen::VectorXd offered = counts / (present * weights_).array();
            weights_ = (weights_.array() * (likelihood.transpose() * explained).array() + prior_labels) /
                       ((present.transpose() * offered).array() + prior_labels);
        }
        return static_cast<std::size_t>(items);
    }

    /// Each classifier's share of the mixture. What a completed part leaves to the others counts as theirs.
    [[nodiscard]] std::vector<double> shares() const {
        Eigen::RowVectorXd each = by_classifier();
        for (Eigen::Index k = 0; k < each.size() && each.size() > 1; ++k) {
            const double left = weights_[2 * k + 1] * ceded_[k];
            const double own = each[k] - left;
            each.array() += left / static_cast<double>(each.size() - 1);
            each[k] = own;
        }
        each /= each.sum();
        return {each.begin(), each.end()};
    }

    /// The mixture for every item. A row lists the classes that any classifier lists.
    [[nodiscard]] DistributionTable<Scalar> table(const Parallel& parallel) const {
        const auto trust = [noise = weights_.tail(noise_parts).sum()](double weight) {
            return weight / (weight + noise);
        };
        const double full_trust = trust(by_classifier().maxCoeff());
        std::vector<Extent<Scalar>> rows(sizes_.items);
        const auto mix_item = [&, item = ItemParts()](std::size_t id, auto& listed) mutable {
            read(id, item);
            if (item.labels.empty()) {
                return;
            }
            // An item that only poor classifiers have scored keeps their weakness: the rest goes to all classes.
            const double weight = item.present.dot(weights_.head(parts()));
            const double kept = std::min(trust(weight) / full_trust, 1.0);
            const auto mixed = [&](std::size_t slot) {
                return kept * item.scores.row(static_cast<Eigen::Index>(slot)).dot(weights_.head(parts())) / weight +
                       (1 - kept) / static_cast<double>(sizes_.classes);
            };
            for (std::size_t slot = 0; slot < item.labels.size(); ++slot) {
                listed.push_back({item.labels[slot], static_cast<Scalar>(mixed(slot))});
            }
            const auto unlisted = static_cast<double>(sizes_.classes - item.labels.size());
            rows[id].rest = static_cast<Scalar>(unlisted * mixed(item.labels.size()));
        };
        auto entries = build_groups<Entry>(sizes_.items, item_grain, parallel, mix_item);
        for (std::size_t id = 0; id < rows.size(); ++id) {
            rows[id].begin = entries.offsets[id];
            rows[id].size = entries.offsets[id + 1] - entries.offsets[id];
        }
        return {Unchecked{}, sizes_.classes, std::move(rows), std::move(entries.values)};
    }

private:
    static constexpr Eigen::Index noise_parts = 2;
    /// The noise predicts a label this many times better than it should, so that it wins all the weight from a
    /// classifier that knows no more than it does.
    static constexpr double noise_advantage = 1.05;
    /// A useless classifier loses a twentieth of its weight in each round, and so all but 1e-6 in this many.
    static constexpr int rounds = 300;
    /// Each part starts as if it had explained this many labels, so a few labels leave the weights nearly equal.
    static constexpr double prior_labels = 0.5;
    /// An item's votes count as one label together. A known label, which is never wrong, counts as this many.
    static constexpr double known_weight = 4;
    /// The most known items, and the most voted ones, in the fit. So many settle a weight to about 0.01.
    static constexpr std::size_t most_items = 20'000;

    /// All parts' probabilities for one item.
    struct ItemParts {
        std::vector<ClassId> labels;  // The classes that any classifier lists, in rising order.
        Eigen::MatrixXd scores;       // Label x part, and a last row for each other class. An absent part has zeros.
        Eigen::RowVectorXd present;   // By part: 1 or 0.
        Eigen::VectorXd listed;       // By label: the sum of the classifiers' listed scores.
        Eigen::VectorXd ceded;        // By classifier: sum m.

        [[nodiscard]] Eigen::Index slot(ClassId label) const {
            return static_cast<Eigen::Index>(slot_of(labels, label));
        }
    };

    [[nodiscard]] Eigen::Index parts() const { return 2 * std::ssize(tables_); }
    [[nodiscard]] Eigen::RowVectorXd by_classifier() const {
        return Eigen::Map<const Eigen::Matrix2Xd>(weights_.data(), 2, std::ssize(tables_)).colwise().sum();
    }

    /// A row as it would be if its table were grown to the evidence's sizes.
    [[nodiscard]] DistributionView<Scalar> row(std::size_t k, std::size_t item) const {
        if (item >= tables_[k].items() ||
            (std::ranges::count(biased_, k) > 0 && !votes_[static_cast<ItemId>(item)].empty())) {
            return {};
        }
        const auto own = tables_[k][static_cast<ItemId>(item)];
        return {Unchecked{}, sizes_.classes, own.listed(), own.rest()};
    }

    void read(std::size_t id, ItemParts& item) const {
        item.labels.clear();
        double others = -1;
        for (std::size_t k = 0; k < tables_.size(); ++k) {
            for (const Entry& entry : row(k, id).listed()) {
                item.labels.push_back(entry.label);
            }
            others += row(k, id).listed().empty() ? 0 : 1;
        }
        std::ranges::sort(item.labels);
        item.labels.erase(std::ranges::unique(item.labels).begin(), item.labels.end());
        item.scores.setZero(std::ssize(item.labels) + 1, parts());
        item.present.setZero(parts());
        item.ceded.setZero(std::ssize(tables_));
        item.listed.setZero(item.scores.rows());
        for (std::size_t k = 0; k < tables_.size(); ++k) {
            if (const auto scores = row(k, id); !scores.listed().empty()) {
                const auto part = static_cast<Eigen::Index>(2 * k);
                item.present.segment(part, 2).setOnes();
                item.scores.col(part).setConstant(scores.rest_each());
                for (const Entry& entry : scores.listed()) {
                    const Eigen::Index slot = item.slot(entry.label);
                    item.scores(slot, part) = entry.probability;
                    item.listed[slot] += entry.probability;
                }
            }
        }
        for (std::size_t k = 0; k < tables_.size(); ++k) {
            if (const auto part = static_cast<Eigen::Index>(2 * k); item.present[part] > 0) {
                auto completed = item.scores.col(part + 1);
                for (Eigen::Index slot = 0; slot < std::ssize(item.labels) && others > 0; ++slot) {
                    const bool lacked = lists_[k][index(item.labels[static_cast<std::size_t>(slot)])] == 0;
                    completed[slot] = lacked ? item.listed[slot] / others : 0;
                }
                item.ceded[part / 2] = std::min(completed.sum(), 1.0);
                completed += (1 - item.ceded[part / 2]) * item.scores.col(part);
            }
        }
    }

    /// What the weights are fitted on. Every shard has all of it.
    struct Sample {
        std::vector<ClassTally> labels;
        std::vector<double> parts;  // By label: each part's probability of it, and then ItemParts::present.
        std::vector<double> ceded;  // By item: ItemParts::ceded.

        void add(const ItemParts& item, std::span<const ClassTally> tallies) {
            for (const ClassTally& tally : tallies) {
                labels.push_back(tally);
                const Eigen::RowVectorXd scores = item.scores.row(item.slot(tally.label));
                parts.insert(parts.end(), scores.begin(), scores.end());
                parts.insert(parts.end(), item.present.begin(), item.present.end());
            }
            ceded.insert(ceded.end(), item.ceded.begin(), item.ceded.end());
        }
        void gather(Sample own, const Communicator& shards) {
            std::ranges::copy(shards.gather(std::move(own.labels)), std::back_inserter(labels));
            std::ranges::copy(shards.gather(std::move(own.parts)), std::back_inserter(parts));
            std::ranges::copy(shards.gather(std::move(own.ceded)), std::back_inserter(ceded));
        }
    };

    /// This shard's part of at most most_items, evenly spaced among those of all shards.
    static std::vector<std::size_t> thinned(const std::vector<std::size_t>& items, const Communicator& shards) {
        const std::uint64_t first = shards.sum_before(items.size());
        const std::uint64_t all = shards.sum(std::uint64_t{items.size()});
        const std::uint64_t taken = std::min<std::uint64_t>(all, most_items);
        std::vector<std::size_t> kept;
        for (std::uint64_t number = 0; number < taken; ++number) {
            if (const std::uint64_t place = number * all / taken; place >= first && place - first < items.size()) {
                kept.push_back(items[static_cast<std::size_t>(place - first)]);
            }
        }
        return kept;
    }

    /// A voter who was shown a label is left out, whether they took it or not: either way the vote is no fair test of
    /// the classifier that suggested it.
    [[nodiscard]] Sample draw_sample(const Evidence<Scalar>& evidence, const Communicator& shards) const {
        const Groups<Vote>& votes = votes_.groups({});
        std::vector<Vote> unprompted;
        const auto find_unprompted = [&](std::size_t item) {
            unprompted.clear();
            for (std::size_t position = votes.offsets[item]; position < votes.offsets[item + 1]; ++position) {
                if (votes_.context_table({})[position].shown == no_class) {
                    unprompted.push_back(votes.values[position]);
                }
            }
            return !unprompted.empty();
        };
        std::vector<std::size_t> known;
        std::vector<std::size_t> voted;
        for (std::size_t item = 0; item < sizes_.items; ++item) {
            bool scored = false;
            for (std::size_t k = 0; k < tables_.size(); ++k) {
                scored = scored || !row(k, item).listed().empty();
            }
            if (scored && evidence.known(static_cast<ItemId>(item))) {
                known.push_back(item);
            } else if (scored && find_unprompted(item)) {
                voted.push_back(item);
            }
        }
        Sample sample;
        ItemParts parts_of_item;
        std::vector<ClassTally> tallies;
        for (const auto* items : {&known, &voted}) {
            Sample own;
            for (const std::size_t item : thinned(*items, shards)) {
                if (const auto label = evidence.known(static_cast<ItemId>(item))) {
                    tallies.assign(1, {*label, known_weight});
                } else {
                    find_unprompted(item);
                    tally_votes(unprompted, tallies);
                    std::ranges::for_each(tallies,
                                          [total = total_weight(tallies)](auto& tally) { tally.weight /= total; });
                }
                read(item, parts_of_item);
                own.add(parts_of_item, tallies);
            }
            sample.gather(std::move(own), shards);
        }
        return sample;
    }

    std::span<const DistributionTable<Scalar>> tables_;
    std::span<const std::size_t> biased_;
    const VoteTable& votes_;
    Sizes sizes_;
    std::vector<std::vector<std::uint32_t>> lists_;  // By classifier and class: the shards on which it gives a score.
    Eigen::VectorXd weights_;                        // By part.
    Eigen::VectorXd ceded_;                          // By classifier: the mean of sum m over the sample.
};

}  // namespace crowdsage::detail
