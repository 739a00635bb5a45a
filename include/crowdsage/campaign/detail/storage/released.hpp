#pragma once

// The changes that only records of versions 1 to 5 have. Each is read into one of today's.

#include <crowdsage/campaign/detail/storage/changes.hpp>
#include <crowdsage/inference/detail/pooled/saved/fields.hpp>
#include <crowdsage/inference/detail/pooled/saved/released_item.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace crowdsage::detail {

template <>
struct Stored<Vote> {
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.label, self.weight); }
};
template <>
struct Stored<GroupVote> {
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.group, self.shown); }
};
template <>
struct Stored<pooled::QuizRecord> {
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.answer, self.truth, self.weight); }
};
template <>
struct Stored<pooled::released::VoteEcho> {
    static void fields(auto& self, auto& visit) { visit(self.echo, self.ratio, self.prompt, self.repeats); }
};
template <>
struct Stored<pooled::released::Candidate> {
    static void fields(auto& self, auto& visit) { visit(self.label, self.belief, self.guess, self.tempered); }
};
template <>
struct Stored<pooled::released::GroupOutcome> {
    static void fields(auto& self, auto& visit) { visit(self.votes, self.right, self.expected); }
};
template <>
struct Stored<pooled::released::Item> {
    static void fields(auto& self, auto& visit) {
        std::vector<std::pair<ClassId, float>> scores;
        visit(self.known, self.best, self.calibrated, self.votes, self.echoes, self.candidates, self.group_votes,
              self.outcomes, scores);
    }
};

/// Reads one of the three changes that each held a part of the options. Tag 1 sets the other parts to their defaults.
[[nodiscard]] inline SetOptions read_released_options(std::uint32_t tag, ByteReader& reader,
                                                      const CampaignOptions& now) {
    SetOptions change{tag == 1 ? CampaignOptions() : now, {}};
    if (tag == 1) {
        SetOptions::first_fields(change.options, reader);
    } else if (tag == 25) {
        reader(change.options.settle_rank);
    } else {
        SetOptions::later_fields(change.options, reader);
        std::vector<std::pair<std::size_t, double>> fixed;
        reader(fixed);
        for (const auto& [position, value] : fixed) {
            change.fixed.emplace_back(pooled::released::parameter_names.at(position), value);
        }
    }
    return change;
}

[[nodiscard]] inline PatchModel read_released_patch(ByteReader& reader) {
    std::uint64_t evidence = 0;
    pooled::Patch patch;
    std::vector<std::pair<ItemId, pooled::released::Item>> changed;
    reader(evidence, patch.items, patch.annotators, changed, patch.quizzes, patch.forgotten);
    for (const auto& [id, item] : changed) {
        patch.changed.emplace_back(id, item.convert([](ClassId /*label*/) { return 0.0; }));
    }
    return {evidence, save(patch)};
}

/// Reads a change of which only the first `count` fields were stored.
template <class Change>
[[nodiscard]] Change read_first(std::size_t count, ByteReader& reader) {
    Change change{};
    const auto visit = [&](auto&... fields) { ((count > 0 ? (--count, reader(fields)) : void()), ...); };
    Change::fields(change, visit);
    return change;
}

/// Calls take(change) with today's form of the change that has this tag. `options` are those in force.
template <class Scalar, class Take>
void read_released(std::uint32_t tag, ByteReader& reader, const CampaignOptions& options, const Take& take) {
    switch (tag) {
        case 1:
        case 25:
        case 29:
            return take(read_released_options(tag, reader, options));
        case 6:
            return take(read_first<SetPosterior<Scalar>>(3, reader));
        case 7:
        case 22:
            return take(read_first<SetStanding>(tag == 7 ? 4 : 5, reader));
        case 8:
            return take(read_first<SetClaim>(2, reader));
        case 28: {
            SetClaim claim{{}, no_class};
            reader(claim.item, claim.group);
            return take(claim);
        }
        case 9:
        case 19:
        case 21:
            return take(read_first<SetVote>(tag == 9 ? 6 : tag == 19 ? 8 : 10, reader));
        case 45:
            return take(read_released_patch(reader));
        default:
            fail("the change with tag ", tag, " is unknown");
    }
}

}  // namespace crowdsage::detail
