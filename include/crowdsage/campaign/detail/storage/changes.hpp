#pragma once

// The vocabulary of the log and of snapshots. A change says what was decided, never how, so applying it runs no
// inference and no policy. It is stored as its tag and then its fields.
//
// Hosts keep these for ever: never alter a tag, a list of fields or the value of a stored enum. To store something
// more, give the change a new tag, read the old one in released.hpp, and raise record_version.

#include <crowdsage/campaign/detail/storage/changes/items.hpp>
#include <crowdsage/campaign/detail/storage/changes/model.hpp>
#include <crowdsage/campaign/detail/storage/changes/people.hpp>
#include <crowdsage/campaign/detail/storage/changes/setup.hpp>
#include <tuple>

namespace crowdsage::detail {

template <class Scalar>
using Changes =
    std::tuple<SetOptions, SetRandom, Grow, AddExamples, RemoveExamples, GrowTaxonomy, ReplaceTaxonomy, SetIndivisible,
               SetTransfer, SetReplacement, SetPrior<Scalar>, SetCalibrated, SetPosterior<Scalar>, SetStanding,
               SetWaiting, SetKnownGroup, SetClaim, SetVerdict, SetEarlierVoters, SetPriority, StartLease, EndLease,
               LapseLease, SetVote, RemoveVote, SetVoteAside, SetAnnotator, SetAccount, SetActivity, Credit,
               AddQuizAnswer, SetQuizAnswersAside, RemoveQuizAnswers, StartSession, AddQuestion, MarkAnswered, SetModel,
               AddModelPiece, JoinModelPieces, PatchModel, SetRefitCounters, InvalidateFits, SetAges, UseFeatures,
               SetFeatures, SetExampleFeatures, SetLearnedPrior<Scalar>, SetLearningAge, StartAudit, SetAudited<Scalar>,
               SetAuditPrecision, AddDrawn>;

}  // namespace crowdsage::detail
