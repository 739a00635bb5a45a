#pragma once

// An audit: experts label a sample that was drawn with known chances. docs/model.md has the method.

#include <concepts>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/evidence.hpp>
#include <cstdint>
#include <utility>
#include <vector>

namespace crowdsage {

/// What an expert's answer says of a label.
enum class Verdict : std::uint8_t {
    none,       ///< No expert has answered.
    right,      ///< The expert named the same class.
    wrong,      ///< The expert named another class, or a group that lacks it.
    undecided,  ///< The expert named only a group that holds it.
};

/// An item as it stood before the experts saw it.
struct AuditItem {
    /// The item's likeliest class, or no_class if it had no evidence.
    ClassId label = no_class;
    /// The label's probability, which only orders the items and need not be calibrated.
    float probability = 0;
    /// What an expert has said of the label since.
    Verdict verdict = Verdict::none;
    /// The expert named a class, and not only a group.
    bool has_class = false;
    /// The item now has another label, so no claim covers it.
    bool changed = false;
    /// The item has been removed.
    bool removed = false;
};

/// An item that was drawn for an expert.
struct DrawnItem {
    ItemId item{};      ///< The item to label.
    double chance = 0;  ///< The item's chance in its round. Keep all digits, since they tell the rounds apart.

    friend bool operator==(const DrawnItem&, const DrawnItem&) = default;
};

/// The labels that are audited, and the draws so far.
struct Audit {
    /// The audited labels, by item.
    std::vector<AuditItem> items{};
    /// All that draw_audit() has given, round after round, whether or not an expert has answered. An expert's label on
    /// any other item counts as picked by hand, and supports no claim.
    std::vector<DrawnItem> drawn{};
};

/// Sets an audit up. `blind` are the probabilities from inference that saw none of the drawn items' expert labels.
/// `current` are those that you will publish, and `evidence` has the experts' labels.
template <std::floating_point Scalar>
[[nodiscard]] Audit make_audit(const DistributionTable<Scalar>& blind, const DistributionTable<Scalar>& current,
                               const Evidence<Scalar>& evidence, std::vector<DrawnItem> drawn = {}) {
    detail::check_range("the number of blind rows", blind.items(), 0, evidence.items());
    detail::check_range("the number of current rows", current.items(), evidence.items(), evidence.items());
    Audit audit{std::vector<AuditItem>(blind.items()), std::move(drawn)};
    for (std::uint32_t id = 0; id < blind.items(); ++id) {
        const ItemId item{id};
        AuditItem& one = audit.items[id];
        if (const auto row = blind[item]; !row.listed().empty() && evidence.has_witness(item)) {
            one = {row.top().label, static_cast<float>(row.top().probability)};
        }
        one.changed = one.label != current[item].top().label;
        if (const Taxon known = evidence.known_taxon(item); !known.empty()) {
            const bool fits = one.label != no_class && evidence.taxonomy().contains(known, one.label);
            one.has_class = known.is_class();
            one.verdict = fits ? (known.is_class() ? Verdict::right : Verdict::undecided) : Verdict::wrong;
        }
    }
    return audit;
}

}  // namespace crowdsage
