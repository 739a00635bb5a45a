#pragma once

// What every part of the server uses.

#include <chrono>
#include <crowdsage/campaign/campaign.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

#include "support/dataset.hpp"
#include "support/text/messages.hpp"

namespace game {

namespace fs = std::filesystem;
using namespace crowdsage;
using support::counted;
using support::join;
using support::Scalar;
using Json = nlohmann::json;

/// Every project's first class stands for whatever is not on its list.
inline constexpr ClassId none_of_these{0};
inline constexpr ItemId no_item{max_count};
inline constexpr AnnotatorId nobody{max_count};

/// The campaign's clock: seconds since 1970.
[[nodiscard]] inline double now() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

[[nodiscard]] constexpr bool is_settled(ItemStatus status) {
    return status == ItemStatus::validated || status == ItemStatus::validated_group || status == ItemStatus::known;
}

/// A request that is turned down, with its HTTP status and a sentence for whoever made it.
class Refusal : public std::runtime_error {
public:
    Refusal(int code, const std::string& message) : std::runtime_error(message), status(code) {}

    int status;
};

template <class... Parts>
[[noreturn]] void deny(int status, const Parts&... parts) {
    throw Refusal(status, join(parts...));
}

}  // namespace game
