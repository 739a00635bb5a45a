#include <crowdsage/version.hpp>
#include <string>

#include "support/catch.hpp"

TEST_CASE("the version's number says the same as its text") {
    constexpr int number = CROWDSAGE_VERSION_NUMBER;
    CHECK(std::to_string(number / 10000) + "." + std::to_string(number / 100 % 100) + "." +
              std::to_string(number % 100) ==
          CROWDSAGE_VERSION);
}
