#include "labels.hpp"

#include <crowdsage/inference/majority.hpp>

crowdsage::ClassId first_label(const crowdsage::Evidence<float>& evidence) {
    return crowdsage::infer_majority(evidence, {.threads = 2}).posterior[crowdsage::ItemId{0}].top().label;
}
