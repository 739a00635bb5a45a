#pragma once

#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/detail/pooled/contribution.hpp>
#include <crowdsage/inference/detail/pooled/statistics.hpp>
#include <crowdsage/inference/detail/tally.hpp>
#include <cstddef>
#include <span>

// The counts for a vote that was picked from a list. VoteFormula::among_choices uses them.

namespace crowdsage::detail::pooled {

/// The choices that count: a list of all classes says nothing, and one too long for the candidates is ignored.
[[nodiscard]] inline std::span<const ClassId> choices_of(const VoteContext& context, std::size_t classes,
                                                         const CandidateOptions& options) noexcept {
    const std::size_t length = context.choices.size();
    return context.choices.first(length < classes && length <= options.offered ? length : 0);
}

/// Calls add(slot, weight) with the parts of each candidate's PairCounts::list_mix_ups, on an item that contributed
/// `own`.
template <class Real, class Add>
void count_list_mix_ups(const CrowdStatistics& crowd, std::span<const ClassId> choices, std::span<const ClassId> labels,
                        const Contribution<Real>& own, const Add& add) {
    for (const ClassId choice : choices) {
        const auto alike = own.of_vote(choice, own.named(choice));
        for_weights(crowd.mix_ups.find(index(choice)), labels, [&](std::size_t slot, double all) {
            add(slot, alike.weight > 0 ? positive(all - alike.mix_ups(own.share(labels[slot]))) : all);
        });
    }
}

}  // namespace crowdsage::detail::pooled
