#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/first_guess.hpp>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <vector>

// Version 1 of the saved format holds only the beliefs of an item's shares. The rest is worked out again here.

namespace crowdsage::detail::pooled {

/// The shares of an item that the model saw. They are exact if `prior` is the one that the item had then.
template <class Scalar>
[[nodiscard]] std::vector<Share<float>> rebuild_shares(const Model& model, std::size_t item,
                                                       const DistributionView<Scalar>& prior) {
    const ItemFacts& facts = model.facts[item];
    if (!facts.informed(model.votes[item])) {
        return {};
    }
    const auto then = facts.classified() ? prior : DistributionView<Scalar>(Unchecked{}, prior.classes(), {}, 1);
    std::vector<ClassId> labels;
    std::vector<ClassTally> scratch;
    model.rule.select(then, model.votes[item], {}, facts.known, labels, scratch);
    FirstGuess<Scalar> first_guess(first_floor_of(model.check.scores));
    const auto guess = first_guess(then, model.votes[item], facts.known, labels);
    std::vector<Scalar> tempered;
    calibrate_scores(then, labels, Suspicion(), model.parameters, model.check.scores, tempered);

    std::vector<Share<float>> shares(model.shares[item].begin(), model.shares[item].end());
    for (std::size_t slot = 0; slot < labels.size(); ++slot) {
        auto share = std::ranges::lower_bound(shares, labels[slot], {}, &Share<float>::label);
        if (share == shares.end() || share->label != labels[slot]) {
            share = shares.insert(share, {labels[slot], 0, 0, 0});
        }
        share->guess = static_cast<float>(guess[slot]);
        share->tempered = static_cast<float>(tempered[slot]);
    }
    return shares;
}

}  // namespace crowdsage::detail::pooled
