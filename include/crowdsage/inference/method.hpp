#pragma once

namespace crowdsage {

/// The ways to infer labels.
enum class Method { majority, vibcc, vibcc2, pooled };

}  // namespace crowdsage
