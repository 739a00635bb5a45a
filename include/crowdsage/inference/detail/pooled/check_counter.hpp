#pragma once

#include <crowdsage/inference/detail/class_pairs.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/classifier_check.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <vector>

// Counts what classifier_check.hpp needs.

namespace crowdsage::detail::pooled {

template <class Scalar>
[[nodiscard]] Scores find_scores(const Arrays<Scalar>& arrays) {
    const Layout& layout = arrays.layout;
    const std::uint64_t step = layout.all_items / bare_label_sample + 1;
    double bare = 0;
    double real = 0;
    for (std::uint64_t item = (step - layout.first_item % step) % step; item < arrays.items(); item += step) {
        const auto id = static_cast<ItemId>(item);
        if (const auto prior = arrays.evidence.priors()[id];
            !prior.listed().empty() && !arrays.evidence.calibrated(id)) {
            ++(ClassifierCheck::is_bare(prior) ? bare : real);
        }
    }
    bare = arrays.team.shards.sum(bare);
    real = arrays.team.shards.sum(real);
    if (bare + real == 0) {
        return Scores::unseen;
    }
    return bare > bare_label_odds * real ? Scores::bare : Scores::real;
}

template <class Scalar>
[[nodiscard]] Groups<ClassWeight<float>> count_verdicts(const Arrays<Scalar>& arrays) {
    const auto all = group_by<ClassWeight<float>>(
        arrays.classes(), arrays.items(), arrays.team, [&](std::size_t item, const auto& emit) {
            if (const ItemFacts& facts = arrays.model.facts[item]; facts.raw()) {
                Contribution<Scalar>(facts, arrays.votes(item), {}).for_verdicts([&](ClassId label, double weight) {
                    emit(index(facts.classifier_top), ClassWeight<float>{label, static_cast<float>(weight)});
                });
            }
        });
    const ClassPairs sums(arrays.classes(), arrays.items(), arrays.team, [&](std::size_t top, const auto& add) {
        for (const auto& [label, weight] : all[top]) {
            add(label, weight);
        }
    });
    return build_groups<ClassWeight<float>>(arrays.classes(), coarse_grain(arrays.classes()), arrays.team,
                                            [&](std::size_t top, auto& out) {
                                                sums.for_row(top, [&](ClassId label, double weight) {
                                                    out.push_back({label, static_cast<float>(weight)});
                                                });
                                            });
}

/// The model's facts must be filled.
template <class Scalar>
[[nodiscard]] ClassifierCheck check_classifier(const Arrays<Scalar>& arrays) {
    ClassifierCheck check;
    check.scores = find_scores(arrays);
    if (!arrays.team.shards.any(arrays.evidence.priors().listed() > 0)) {
        return check;
    }
    SharedSums<> predicted(arrays.classes(), arrays.items(), arrays.team);
    SharedSums<> promised(arrays.classes(), arrays.items(), arrays.team);
    const auto count = [&](std::size_t begin, std::size_t end, std::size_t worker) {
        const auto scores = predicted.part(worker);
        const auto best_scores = promised.part(worker);
        Exact<Agreement> sum;
        for (std::size_t item = begin; item < end; ++item) {
            const ItemFacts& facts = arrays.model.facts[item];
            if (facts.raw() && arrays.informed(item)) {
                if (arrays.votes(item).size() > 1 || facts.known != no_class) {  // Spares most items the work.
                    sum += Agreement::of(Contribution<Scalar>(facts, arrays.votes(item), {}));
                }
                for (const auto& [label, score] : arrays.prior(item).listed()) {
                    scores.add(index(label), score);
                }
                best_scores.add(index(facts.classifier_top), arrays.prior(item).top().probability);
            }
        }
        return sum;
    };
    const Agreement agreement = sum_items<Exact<Agreement>>(arrays.items(), arrays.team, count).value();
    const std::vector<double> all_scores = predicted.totals();
    const std::vector<double> all_best_scores = promised.totals();

    check.verdicts = count_verdicts(arrays);
    check.classes.resize(arrays.classes());
    double items = tiny;
    for (std::size_t top = 0; top < arrays.classes(); ++top) {
        CheckedClass& counts = check.classes[top];
        counts.predicted = all_scores[top];
        counts.promised = all_best_scores[top];
        for (const auto& [label, weight] : check.verdicts[top]) {
            check.classes[index(label)].found += weight;
            counts.led += weight;
            counts.confirmed += index(label) == top ? weight : 0;
        }
        items += counts.led;
    }
    double chance = 0;
    for (const CheckedClass& counts : check.classes) {
        chance += (counts.found / items) * (counts.found / items);
    }
    check.trust = agreement.trust(chance);
    check.summarise();
    return check;
}

}  // namespace crowdsage::detail::pooled
