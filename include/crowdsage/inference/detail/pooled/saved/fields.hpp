#pragma once

#include <algorithm>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/candidates.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/detail/pooled/saved/encoding.hpp>
#include <cstdint>

// The stored members of the model's structs. Users keep these layouts for ever, so a change to one needs a new version.
namespace crowdsage::detail::pooled {

/// The version of ModelData that this release writes.
inline constexpr std::uint32_t model_version = 5;

template <>
struct Fields<Taxon> {
    static void fields(const Taxon& self, Encoder& visit) {
        visit(self.is_group(), self.is_group() ? index(self.group()) : index(self.label()));
    }
    static void fields(Taxon& self, Decoder& visit) {
        self = visit.next<bool>() ? Taxon(visit.next<GroupId>()) : Taxon(visit.next<ClassId>());
    }
};
template <>
struct Fields<VoteRecord> {
    /// Few votes deny anything, so a bit beside `exposed` says whether the denied taxon follows.
    static void fields(auto& self, auto& visit) {
        unsigned bits = (self.exposed ? 1U : 0U) | (self.denied.empty() ? 0U : 2U);
        visit(self.annotator, self.taxon, self.suggestion, self.weight, self.prompt, bits, self.fresh.parts,
              self.right.parts, self.lucky.parts, self.misled.parts, self.honest.parts);
        if constexpr (requires { self.exposed = true; }) {
            self.exposed = (bits & 1U) != 0;
            self.denied = {};
        }
        if ((bits & 2U) != 0) {
            visit(self.denied);
        }
    }
};
template <>
struct Fields<Share> {
    static void fields(auto& self, auto& visit) { visit(self.belief.parts, self.guess.parts, self.score.parts); }
};
template <>
struct Fields<Contribution> {
    static void fields(auto& self, auto& visit) {
        visit(self.facts.known, self.facts.best, self.facts.weight, self.facts.judged, self.votes, self.labels,
              self.shares);
    }
};
template <>
struct Fields<OwnedContribution> : Fields<Contribution> {};
template <>
struct Fields<QuizRecord> {
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.truth, self.answer, self.weight); }
};
template <>
struct Fields<Link> {
    static void fields(auto& self, auto& visit) { visit(self.account, self.leader); }
};
template <class Value>
struct Fields<Groups<Value>> {
    static void fields(auto& self, auto& visit) {
        visit(self.offsets, self.values);
        check_data(!self.offsets.empty() && self.offsets.front() == 0 && std::ranges::is_sorted(self.offsets) &&
                       self.offsets.back() == self.values.size(),
                   "a table's offsets do not fit");
    }
};
template <>
struct Fields<Patch> {
    static void fields(auto& self, auto& visit) {
        visit(self.items, self.annotators, self.changed, self.quizzes, self.forgotten);
    }
};

static_assert(static_cast<int>(Prompt::classifier) == 1 && static_cast<int>(Prompt::shown) == 2,
              "saved models hold these values");

/// A patch as plain numbers, for a campaign's log.
[[nodiscard]] inline ModelData save(const Patch& patch) {
    Encoder out;
    out(model_version, patch);
    return std::move(out.data);
}

}  // namespace crowdsage::detail::pooled
