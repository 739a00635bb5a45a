#pragma once

namespace crowdsage {

/// The ways to infer labels.
enum class Method {
    majority,  ///< Shares of the votes, as from infer_majority().
    vibcc,     ///< A confusion matrix for each annotator, as in infer_vibcc().
    vibcc2,    ///< The paper's method, as in infer_vibcc2().
    pooled     ///< The one whose probabilities are calibrated, as in infer_pooled().
};

}  // namespace crowdsage
