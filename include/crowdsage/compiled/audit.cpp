// Counts.

#include <crowdsage/audit/detail/counts_definitions.hpp>

namespace crowdsage {

template std::vector<TaxonCount> count_taxa(const DistributionTable<float>&, const Evidence<float>&,
                                            std::span<const std::uint32_t>);
template std::vector<TaxonCount> count_taxa(const DistributionTable<double>&, const Evidence<double>&,
                                            std::span<const std::uint32_t>);
template std::vector<TaxonCount> count_taxa(const DistributionTable<float>&, const Evidence<float>&, const Audit&,
                                            std::span<const std::uint32_t>);
template std::vector<TaxonCount> count_taxa(const DistributionTable<double>&, const Evidence<double>&, const Audit&,
                                            std::span<const std::uint32_t>);

}  // namespace crowdsage
