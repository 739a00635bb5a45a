#pragma once

#include <algorithm>
#include <cmath>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <numeric>
#include <vector>

// Simulated evidence of any size, shaped like a public platform's: a few classes and annotators are very common, most
// are rare, and most items have one vote. Ids are shuffled, so no table is in a convenient order.
namespace benchmarks {

struct Shape {
    crowdsage::Sizes sizes;
    std::size_t votes = 0;
    /// The classifier's scores for each item.
    std::size_t scores = 5;
    /// This many of the votes go to item 0, each from another annotator.
    std::size_t crowded_item = 0;
    /// Annotator 0 casts half of all votes.
    bool busy_annotator = false;
    /// The classes from the commonest on, where each ten look alike. Empty means any order.
    std::vector<std::uint32_t> class_order{};
    crowdsage::Taxonomy taxonomy{};
    /// Four votes in ten name the group this many steps above their class.
    std::size_t steps_up = 0;
    /// Every other vote was shown the classifier's best class, and one in four of those just takes it.
    bool shown = false;
};

struct Workload {
    crowdsage::Evidence<float> evidence;
    std::vector<crowdsage::ClassId> truth;
};

class WorkloadMaker {
public:
    explicit WorkloadMaker(const Shape& shape)
        : shape_(shape),
          class_ids_(shape.class_order.empty() ? shuffled(shape.sizes.classes) : shape.class_order),
          annotator_ids_(shuffled(shape.sizes.annotators)) {}

    Workload make() && {
        Workload work{crowdsage::Evidence<float>(shape_.sizes), {}};
        work.evidence.set_taxonomy(shape_.taxonomy);
        crowdsage::DistributionTable<float> priors(shape_.sizes.items, shape_.sizes.classes);
        priors.reserve(shape_.sizes.items * shape_.scores);
        for (std::size_t item = 0; item < shape_.sizes.items; ++item) {
            ranks_.push_back(static_cast<std::uint32_t>(long_tailed(shape_.sizes.classes, 10)));
            work.truth.push_back(label(ranks_.back()));
            priors.set(static_cast<crowdsage::ItemId>(item), classify(ranks_.back()));
        }
        work.evidence.set_priors(std::move(priors));
        work.evidence.reserve_votes(shape_.votes);
        const std::vector<std::uint32_t> order = shuffled(shape_.sizes.items);
        for (std::size_t vote = 0; vote < shape_.votes; ++vote) {
            std::size_t item = vote < order.size() ? order[vote] : order[below(order.size())];
            // Everyone votes once, and the rest of the votes go to the keen.
            std::size_t annotator =
                annotator_ids_[vote < annotator_ids_.size() ? vote : long_tailed(annotator_ids_.size(), 20)];
            if (shape_.busy_annotator && vote < shape_.votes / 2) {
                annotator = 0;
            }
            if (vote + shape_.crowded_item >= shape_.votes) {
                item = 0;
                annotator = (shape_.votes - vote) % annotator_ids_.size();
            }
            const std::uint64_t hash = crowdsage::Random(annotator).state()[0];
            const double accuracy = 0.97 - 0.5 * std::pow(static_cast<double>(hash % 1000) / 1000, 2);
            crowdsage::Taxon answer = label(uniform() < accuracy ? ranks_[item] : mistake(ranks_[item]));
            for (std::size_t step = 0;
                 vote % 10 < 4 && step < shape_.steps_up && shape_.taxonomy.parent(answer) != crowdsage::no_group;
                 ++step) {
                answer = shape_.taxonomy.parent(answer);
            }
            const auto id = static_cast<crowdsage::ItemId>(item);
            const auto shown =
                shape_.shown && vote % 2 == 0 ? work.evidence.priors()[id].top().label : crowdsage::no_class;
            answer = shape_.shown && vote % 8 == 0 ? shown : answer;
            work.evidence.add_vote(id, static_cast<crowdsage::AnnotatorId>(annotator), answer, {.shown = shown});
        }
        return work;
    }

private:
    double uniform() { return crowdsage::portable::uniform(random_); }
    std::size_t below(std::size_t count) { return crowdsage::portable::uniform_index(random_, count); }
    [[nodiscard]] crowdsage::ClassId label(std::size_t rank) const { return crowdsage::ClassId{class_ids_[rank]}; }

    std::vector<std::uint32_t> shuffled(std::size_t count) {
        std::vector<std::uint32_t> ids(count);
        std::iota(ids.begin(), ids.end(), 0);
        crowdsage::portable::shuffle(ids, random_);
        return ids;
    }

    /// A rank whose probability falls as 1 / (rank + head).
    std::size_t long_tailed(std::size_t count, double head) {
        const double rank = head * std::pow(1 + static_cast<double>(count) / head, uniform()) - head;
        return std::min(static_cast<std::size_t>(rank), count - 1);
    }

    /// Mostly one of the ten look-alikes of the true class, and sometimes any class.
    std::size_t mistake(std::size_t truth) {
        for (const std::size_t classes = shape_.sizes.classes;;) {
            const std::size_t rank = uniform() < 0.9 ? truth / 10 * 10 + below(10) : long_tailed(classes, 10);
            if (rank < classes && rank != truth) {
                return rank;
            }
        }
    }

    /// Scores that are a little overconfident; the truth is drawn from the listed ones or missed.
    std::vector<crowdsage::ClassProbability<float>> classify(std::size_t truth) {
        std::vector<double> weights(std::min(shape_.scores, shape_.sizes.classes - 1) + 1);  // The last is a miss.
        std::ranges::generate(weights, [&] { return std::pow(uniform(), -2.5); });
        weights.back() = 2;
        double draw = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
        std::size_t hit = 0;
        for (; hit + 1 < weights.size() && (draw -= weights[hit]) > 0; ++hit) {
        }
        std::ranges::for_each(weights, [](double& weight) { weight = std::pow(weight, 1.2); });
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        std::vector<crowdsage::ClassProbability<float>> listed;
        while (listed.size() + 1 < weights.size()) {
            const crowdsage::ClassId next = label(listed.size() == hit ? truth : mistake(truth));
            if (std::ranges::find(listed, next, &crowdsage::ClassProbability<float>::label) == listed.end()) {
                listed.push_back({next, static_cast<float>(weights[listed.size()] / sum)});
            }
        }
        return listed;
    }

    Shape shape_;
    crowdsage::Random random_{1};
    std::vector<std::uint32_t> class_ids_;  // By rank, as are the annotators'.
    std::vector<std::uint32_t> annotator_ids_;
    std::vector<std::uint32_t> ranks_;  // Of each item's true class.
};

}  // namespace benchmarks
