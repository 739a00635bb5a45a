#pragma once

#include <crowdsage/core/evidence.hpp>

/// The first item's label, worked out in another translation unit.
crowdsage::ClassId first_label(const crowdsage::Evidence<float>& evidence);
