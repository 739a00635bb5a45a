#pragma once

// How many items each class and each group has.

#include <algorithm>
#include <concepts>
#include <crowdsage/audit/audit.hpp>
#include <crowdsage/audit/detail/rounds.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage {

/// The items of one class or group in one stratum.
struct TaxonCount {
    std::uint32_t stratum = 0;     ///< The stratum's number, or 0 without strata.
    Taxon taxon{};                 ///< The class, or a group with all that lies under it.
    double count = 0;              ///< The estimate, which need not be whole.
    std::optional<double> low{};   ///< The lower end of a 95% interval, if an audit gave every item a chance.
    std::optional<double> high{};  ///< The upper end of the 95% interval.

    friend bool operator==(const TaxonCount&, const TaxonCount&) = default;
};

/// Counts each taxon's items by adding up the model's probabilities, without intervals. `strata` has a small number for
/// each item, such as that of its site and year, or is empty. The counts are in the order of the strata, and within
/// each the classes come before the groups. With strata, counts below a twentieth of an item are left out.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<TaxonCount> count_taxa(const DistributionTable<Scalar>& posterior,
                                                 const Evidence<Scalar>& evidence,
                                                 std::span<const std::uint32_t> strata = {});

/// Whether the audit can give counts their intervals: some round gave every item a chance, and has an expert's class.
[[nodiscard]] inline bool covers_all_items(const Audit& audit) {
    const detail::audit::Rounds rounds(audit);
    return std::ranges::any_of(rounds.all, [&](const auto& round) { return rounds.serves_counts(round); });
}

/// Counts each taxon's items, corrected by an audit and with intervals. `blind` is as in make_audit(). If the audit
/// does not cover all items, the counts are sums of the probabilities, without the removed items.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<TaxonCount> count_taxa(const DistributionTable<Scalar>& blind,
                                                 const Evidence<Scalar>& evidence, const Audit& audit,
                                                 std::span<const std::uint32_t> strata = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/audit/detail/counts_definitions.hpp>
#endif
