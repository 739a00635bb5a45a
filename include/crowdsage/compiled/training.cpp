// Inclusion probabilities. The rest of training/ takes any generator, and is quick to compile.

#include <crowdsage/training/detail/inclusion_definitions.hpp>

namespace crowdsage {

template InclusionProbabilities<float> inclusion_probabilities(const DistributionView<float>&, std::size_t);
template InclusionProbabilities<double> inclusion_probabilities(const DistributionView<double>&, std::size_t);

}  // namespace crowdsage
