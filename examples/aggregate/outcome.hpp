#pragma once

#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <vector>

#include "support/dataset.hpp"
#include "support/labelling.hpp"

namespace aggregate {

/// What a run has read and found.
struct Outcome {
    support::LabellingOptions options;
    crowdsage::Parallel parallel;
    support::Dataset data;
    support::Inference inference{};
    std::vector<support::Decision> decisions{};
    crowdsage::VoteTable votes{};
};

/// Says on standard error how the run went and where the items stand.
void tell_summary(const Outcome& outcome);

/// Scores the labels against the truth, beside majority vote and the classifier.
void tell_scores(const Outcome& outcome);

}  // namespace aggregate
