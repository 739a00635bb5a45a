#pragma once

// The list of all changes, and how one is written and read.

#include <crowdsage/campaign/detail/storage/bytes.hpp>
#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <crowdsage/campaign/detail/storage/changes_v4.hpp>
#include <crowdsage/campaign/detail/storage/changes_v5.hpp>
#include <cstdint>
#include <tuple>

namespace crowdsage::detail {

template <class Scalar>
using Changes =
    std::tuple<SetOptions, SetRandom, Grow, AddExamples, SetPrior<Scalar>, SetPosterior<Scalar>, SetStanding, SetClaim,
               SetVote, StartLease, EndLease, SetAnnotator, Credit, AddQuizAnswer, StartSession, MarkAnswered, SetModel,
               SetAges, SetVoteInContext, GrowTaxonomy, SetGroupVote, SetGroupStanding, SetGroupPosterior<Scalar>,
               SetKnownGroup, SetSettleRank, SetIndivisible, SetTransfer, SetGroupClaim, SetRules, SetWholeVote,
               RemoveVote, HoldVote, HoldQuizAnswers, RemoveQuizAnswers, SetAccount, LapseLease, SetActivity,
               SetStalledStanding, SetPriority, RemoveExamples, SetHeirs, ReplaceTaxonomy, SetCalibrated, Revise,
               PatchModel, SetUpkeep, SetWaiting>;

template <class Change>
void write_change(ByteWriter& writer, const Change& change) {
    writer(Change::tag);
    Change::fields(change, writer);
}

/// Calls take(change) with the next change.
template <class Scalar, class Take>
void read_change(ByteReader& reader, const Take& take) {
    std::uint32_t tag = 0;
    reader(tag);
    const auto read_as = [&]<class Change>(Change* /*type*/) {
        if (Change::tag != tag) {
            return false;
        }
        Change change{};
        Change::fields(change, reader);
        take(change);
        return true;
    };
    const auto read_any = [&]<class... Change>(std::tuple<Change...>* /*types*/) {
        return (read_as(static_cast<Change*>(nullptr)) || ...);
    };
    if (!read_any(static_cast<Changes<Scalar>*>(nullptr))) {
        fail("the change with tag ", tag, " is unknown");
    }
}

}  // namespace crowdsage::detail
