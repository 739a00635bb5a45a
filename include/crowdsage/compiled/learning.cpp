// The classifier on features.

#include <crowdsage/learning/detail/classifier_definitions.hpp>
#include <crowdsage/learning/detail/learn_definitions.hpp>

namespace crowdsage {

template class FeatureClassifier<float>;
template class FeatureClassifier<double>;

template Learned<float> learn_classifier(const Evidence<float>&, const Features&, const LabelledFeatures&,
                                         const LearnOptions&);
template Learned<double> learn_classifier(const Evidence<double>&, const Features&, const LabelledFeatures&,
                                          const LearnOptions&);

}  // namespace crowdsage
