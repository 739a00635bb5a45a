// What a fit answers afterwards: scores, explanations, reports and updates.

#include <crowdsage/inference/detail/annotator_report_definitions.hpp>
#include <crowdsage/inference/detail/pooled/explanation_definitions.hpp>
#include <crowdsage/inference/detail/pooled/fit/update_definitions.hpp>
#include <crowdsage/inference/detail/pooled/model_definitions.hpp>

namespace crowdsage {

template class PooledModel<float>;
template Explanation explain(const PooledModel<float>&, ItemId, const ItemEvidence<float>&);
template Explanation explain(const InferenceResult<float>&, const Evidence<float>&, ItemId);
template std::vector<AnnotatorReport> report_annotators(const InferenceResult<float>&, const Evidence<float>&,
                                                        const AnnotatorReportOptions&);

template class PooledModel<double>;
template Explanation explain(const PooledModel<double>&, ItemId, const ItemEvidence<double>&);
template Explanation explain(const InferenceResult<double>&, const Evidence<double>&, ItemId);
template std::vector<AnnotatorReport> report_annotators(const InferenceResult<double>&, const Evidence<double>&,
                                                        const AnnotatorReportOptions&);

namespace detail::pooled {

template std::vector<AnnotatorId> grown_accounts(const PooledModel<float>&, const Changes<float>&);
template PooledModel<float> patched(const PooledModel<float>&, std::span<const Patch>);
template Distribution<float> calibrated_prior(const PooledModel<float>&, ItemId, const DistributionView<float>&,
                                              const Taxonomy&);
template Update<float> update(const PooledModel<float>&, const Changes<float>&, const Parallel&);

template std::vector<AnnotatorId> grown_accounts(const PooledModel<double>&, const Changes<double>&);
template PooledModel<double> patched(const PooledModel<double>&, std::span<const Patch>);
template Distribution<double> calibrated_prior(const PooledModel<double>&, ItemId, const DistributionView<double>&,
                                               const Taxonomy&);
template Update<double> update(const PooledModel<double>&, const Changes<double>&, const Parallel&);

}  // namespace detail::pooled
}  // namespace crowdsage
