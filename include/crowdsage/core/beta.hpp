#pragma once
#include <crowdsage/core/math.hpp>
