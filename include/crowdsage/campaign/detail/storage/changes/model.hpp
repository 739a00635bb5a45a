#pragma once

// The changes to the model, and to the record of what it has seen. The rules at the top of changes.hpp hold for them.

#include <crowdsage/campaign/detail/storage/bytes.hpp>
#include <crowdsage/campaign/detail/storage/values.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <cstdint>
#include <vector>

namespace crowdsage::detail {

struct SetModel {
    static constexpr std::uint32_t tag = 17;
    std::uint64_t evidence;  // The number of the last commit to the evidence that it saw.
    std::uint64_t stops;  // How many fits of that evidence in a row were stopped early; 0 once one has run to its end.
    bool pooled;
    ModelData data;
    static void fields(auto& self, auto& visit) {
        visit(self.evidence, self.stops, self.pooled, self.data.integers, self.data.reals);
    }
};

/// A part of the bytes of a SetModel that is too large for one step of a refit. It ends the parts so far at `place`.
struct AddModelPiece {
    static constexpr std::uint32_t tag = 53;
    std::uint64_t place;
    RawBytes bytes;
    static void fields(auto& self, auto& visit) { visit(self.place, self.bytes); }
};

/// The SetModel that the pieces make up.
struct JoinModelPieces {
    static constexpr std::uint32_t tag = 54;
    static void fields(auto& /*self*/, auto& /*visit*/) {}
};

/// SetModel for an incremental refit.
struct PatchModel {
    static constexpr std::uint32_t tag = 50;
    std::uint64_t evidence;
    ModelData patch;
    static void fields(auto& self, auto& visit) { visit(self.evidence, self.patch.integers, self.patch.reals); }
};

struct SetUpkeep {
    static constexpr std::uint32_t tag = 46;
    Upkeep to;
    static void fields(auto& self, auto& visit) {
        auto& fitted = self.to.fitted;
        visit(fitted.items, fitted.votes, fitted.quiz_answers, fitted.known, self.to.quiz_answers, self.to.patched,
              self.to.partial);
    }
};

/// The evidence has changed in a way that voids all fits of an earlier state, and that takes a fit afresh.
struct Revise {
    static constexpr std::uint32_t tag = 44;
    std::uint64_t age;
    bool erasing;  // The Lineage starts again.
    static void fields(auto& self, auto& visit) { visit(self.age, self.erasing); }
};

/// Snapshots only: the evidence's Lineage, and the number of the commit that last touched each item's.
struct SetAges {
    static constexpr std::uint32_t tag = 18;
    std::vector<EvidenceMark> evidence;
    std::vector<std::uint64_t> items;
    static void fields(auto& self, auto& visit) { visit(self.evidence, self.items); }
};

}  // namespace crowdsage::detail
