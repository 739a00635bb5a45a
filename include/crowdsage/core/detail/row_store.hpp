#pragma once
#include <crowdsage/core/distribution_table.hpp>
