#pragma once

// How many items each class and each group has.

#include <concepts>
#include <crowdsage/audit/audit.hpp>
#include <crowdsage/audit/detail/sample.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crowdsage {

/// The items of one class or group in one stratum.
struct TaxonCount {
    /// 0 without strata.
    std::uint32_t stratum = 0;
    /// A group counts all that lies under it.
    Taxon taxon{};
    /// The estimate, which need not be whole.
    double count = 0;
    /// The lower end of a 95% interval. There is none unless an audit gave every item a chance.
    std::optional<double> low{};
    /// The upper end of that interval.
    std::optional<double> high{};

    friend bool operator==(const TaxonCount&, const TaxonCount&) = default;
};

/// Adds up the probabilities, which are the model's own word, so the counts have no intervals. `strata` has a small
/// number for each item, such as that of its site and year, or is empty. The counts are in the order of the strata,
/// and within each the classes come before the groups. With strata, those below a twentieth of an item are left out.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<TaxonCount> count_taxa(const DistributionTable<Scalar>& posterior,
                                                 const Evidence<Scalar>& evidence,
                                                 std::span<const std::uint32_t> strata = {});

/// Whether the audit can give counts their intervals: some round gave every item a chance, and has an expert's class.
[[nodiscard]] inline bool covers_all_items(const Audit& audit) {
    return !detail::audit::Sample(audit).weights.empty();
}

/// The same counts, corrected by an audit and with intervals. `blind` is as in make_audit(). If the audit does not
/// cover all items, it only adds the probabilities up, and leaves the removed items out.
template <std::floating_point Scalar>
[[nodiscard]] std::vector<TaxonCount> count_taxa(const DistributionTable<Scalar>& blind,
                                                 const Evidence<Scalar>& evidence, const Audit& audit,
                                                 std::span<const std::uint32_t> strata = {});

}  // namespace crowdsage

#ifndef CROWDSAGE_COMPILED
#include <crowdsage/audit/detail/counts_definitions.hpp>
#endif
