#pragma once

// Items whose labels and true classes are made up, for audits to be played on.

#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/draw.hpp>
#include <functional>
#include <vector>

namespace testing {

struct Population {
    crowdsage::Evidence<double> evidence;
    crowdsage::DistributionTable<double> blind;
    std::vector<crowdsage::ClassId> truth;
    std::vector<crowdsage::DrawnItem> drawn;

    /// The first items are the surest, and item i has the label i % classes. truth_of(i, label) is its class.
    Population(std::uint32_t items, std::uint32_t classes,
               const std::function<std::uint32_t(std::uint32_t, std::uint32_t)>& truth_of)
        : evidence({.classes = classes, .items = items}) {
        using namespace crowdsage;
        for (std::uint32_t id = 0; id < items; ++id) {
            const double place = static_cast<double>(id) / items;
            evidence.set_prior(ItemId{id}, {{ClassId{id % classes}, 0.999 - 0.3 * place * place}});
            truth.push_back(ClassId{truth_of(id, id % classes)});
        }
        blind = evidence.priors();
    }

    [[nodiscard]] crowdsage::Audit audit() const { return make_audit(blind, blind, evidence, drawn); }

    /// Draws a round, which the expert answers rightly.
    std::vector<crowdsage::DrawnItem> play(const crowdsage::AuditOptions& options, std::uint64_t seed) {
        crowdsage::Random random(seed);
        std::vector<crowdsage::DrawnItem> round = draw_audit(audit(), options, random);
        for (const crowdsage::DrawnItem& one : round) {
            evidence.set_known(one.item, truth[index(one.item)]);
            drawn.push_back(one);
        }
        return round;
    }

    [[nodiscard]] bool is_false(const crowdsage::PrecisionClaim& claim) const {
        const auto wrong = std::ranges::count_if(
            claim.items, [&](crowdsage::ItemId item) { return truth[index(item)] != blind[item].top().label; });
        return static_cast<double>(wrong) > (1 - claim.precision) * static_cast<double>(claim.items.size()) + 1e-9;
    }
};

/// Every so many labels are wrong, however sure they are.
[[nodiscard]] inline Population wrong_every(std::uint32_t step, std::uint32_t items = 2000) {
    return {items, 7,
            [step](std::uint32_t id, std::uint32_t label) { return id % step == step - 1 ? (label + 1) % 7 : label; }};
}

}  // namespace testing
