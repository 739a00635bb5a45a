// Batch assignment.

#include <crowdsage/assignment/detail/assign_definitions.hpp>

namespace crowdsage {

template AssignmentResult<float> assign<float>(std::span<const OpenItem<float>>, std::span<const AvailableAnnotator>,
                                               const Skills<float>&, const AssignmentOptions&);
template AssignmentResult<double> assign<double>(std::span<const OpenItem<double>>, std::span<const AvailableAnnotator>,
                                                 const Skills<double>&, const AssignmentOptions&);
template AssignmentResult<float> assign<float>(const DistributionTable<float>&, std::span<const ItemId>,
                                               const VoteTable&, const Skills<float>&, const AssignmentOptions&);
template AssignmentResult<double> assign<double>(const DistributionTable<double>&, std::span<const ItemId>,
                                                 const VoteTable&, const Skills<double>&, const AssignmentOptions&);

}  // namespace crowdsage
