#pragma once

#include <algorithm>
#include <crowdsage/audit/detail/rounds.hpp>
#include <map>

namespace crowdsage::detail::audit {

/// The drawn items of the rounds that gave every item a chance.
struct Sample {
    /// For those with an expert's class, in proportion to how many items each stands for. Their mean is 1.
    std::map<ItemId, double> weights;
    /// The share of all items that the others stand for.
    double blank = 0;

    Sample() = default;
    explicit Sample(const Audit& audit) {
        double answered = 0;
        for (const Round& round : Rounds(audit).all) {
            const auto size = static_cast<double>(round.frame.items.size() + round.rest.items.size());
            std::map<ItemId, double> own;
            double all = 0;
            for (const Draw* draw : {&round.frame, &round.rest}) {
                for (const ItemId item : draw->items) {
                    const AuditItem& one = audit.items[index(item)];
                    all += one.removed ? 0 : size / draw->chance;
                    if (one.has_class && !one.removed) {
                        own[item] = size / draw->chance;
                    }
                }
            }
            // A round that nobody has started on takes nothing from the earlier ones.
            if (round.complete && !own.empty()) {
                std::ranges::for_each(own, [&](const auto& entry) { answered += entry.second; });
                weights.merge(own);
                blank += all;
            }
        }
        std::ranges::for_each(weights,
                              [&](auto& entry) { entry.second *= static_cast<double>(weights.size()) / answered; });
        blank = blank > 0 ? 1 - answered / blank : 0;
    }
};

}  // namespace crowdsage::detail::audit
