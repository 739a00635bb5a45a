// The method pooled.

#include <crowdsage/inference/detail/pooled/fit/fit_definitions.hpp>

namespace crowdsage {

template InferenceResult<float> infer_pooled(const Evidence<float>&, const PooledOptions&);
template InferenceResult<float> infer_pooled(const Evidence<float>&, const PooledModel<float>&, const PooledOptions&);

template InferenceResult<double> infer_pooled(const Evidence<double>&, const PooledOptions&);
template InferenceResult<double> infer_pooled(const Evidence<double>&, const PooledModel<double>&,
                                              const PooledOptions&);

}  // namespace crowdsage
