#include "paths.hpp"

namespace testing {

std::string source_folder() {
    return CROWDSAGE_SOURCE;
}

std::string programs_folder() {
    return CROWDSAGE_PROGRAMS;
}

}  // namespace testing
