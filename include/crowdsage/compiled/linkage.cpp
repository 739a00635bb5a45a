#include <crowdsage/core/linkage.hpp>

#ifndef CROWDSAGE_COMPILED
#error "Define CROWDSAGE_COMPILED for these sources, and for every source that is linked with them."
#endif
