#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/audit/detail/rounds.hpp>
#include <map>

namespace crowdsage::detail::audit {

/// The drawn items of the rounds that gave every item a chance.
struct Sample {
    /// For those with an expert's class, in proportion to how many items each stands for. Their mean is 1.
    std::map<ItemId, double> weights;
    /// For the others, the share of all items that each stands for.
    std::map<ItemId, double> blanks;

    Sample() = default;
    explicit Sample(const Audit& audit) {
        double answered = 0;
        double all = 0;
        for (const Round& round : Rounds(audit).all) {
            const auto size = static_cast<double>(round.frame.items.size() + round.rest.items.size());
            std::array<std::map<ItemId, double>, 2> own;  // Without a class, and with one.
            for (const Draw* draw : {&round.frame, &round.rest}) {
                for (const ItemId item : draw->items) {
                    if (const AuditItem& one = audit.items[index(item)]; !one.removed) {
                        own[one.has_class ? 1 : 0][item] = size / draw->chance;
                    }
                }
            }
            // A round that nobody has started on takes nothing from the earlier ones.
            if (round.complete && !own[1].empty()) {
                blanks.merge(own[0]);
                weights.merge(own[1]);
            }
        }
        std::ranges::for_each(weights, [&](const auto& entry) { answered += entry.second; });
        std::ranges::for_each(blanks, [&](const auto& entry) { all += entry.second; });
        all += answered;
        std::ranges::for_each(weights,
                              [&](auto& entry) { entry.second *= static_cast<double>(weights.size()) / answered; });
        std::ranges::for_each(blanks, [&](auto& entry) { entry.second /= all; });
    }
};

}  // namespace crowdsage::detail::audit
