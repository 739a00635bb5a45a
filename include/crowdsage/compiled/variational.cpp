// The paper's methods: majority vote, VIBCC and VIBCC2.

#include <crowdsage/inference/detail/majority_definitions.hpp>
#include <crowdsage/inference/detail/variational/definitions.hpp>

namespace crowdsage {

template InferenceResult<float> infer_majority(const Evidence<float>&, const MajorityOptions&);
template InferenceResult<float> infer_vibcc(const Evidence<float>&, const VibccOptions&);
template InferenceResult<float> infer_vibcc2(const Evidence<float>&, const VibccOptions&);

template InferenceResult<double> infer_majority(const Evidence<double>&, const MajorityOptions&);
template InferenceResult<double> infer_vibcc(const Evidence<double>&, const VibccOptions&);
template InferenceResult<double> infer_vibcc2(const Evidence<double>&, const VibccOptions&);

}  // namespace crowdsage
