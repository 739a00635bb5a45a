#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/detail/pooled/counts/patch.hpp>
#include <crowdsage/inference/detail/pooled/links/accounts.hpp>
#include <crowdsage/inference/model_data.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>

// How values become a ModelData, in every version. The first integer is the version. After that a whole number goes to
// the integers and a real to the reals, a list is its length and then its elements, an array is its elements, and a
// struct is the members that its fields() names, in order. Users keep these layouts for ever, so a change to one needs
// a new version.
namespace crowdsage::detail::pooled {

inline void check_data(bool intact, const char* fault) {
    if (!intact) {
        fail("the model data is damaged: ", fault);
    }
}

/// Specialised for the model's own structs, which say nothing of how they are stored.
template <class Struct>
struct Fields {
    static void fields(auto& self, auto& visit) { Struct::fields(self, visit); }
};

template <class Value>
concept Whole = std::integral<Value> || std::is_enum_v<Value>;

/// A pair or an array.
template <class Value>
concept Tuple = requires { std::tuple_size<Value>::value; };

struct Encoder {
    ModelData data;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    template <class Value>
    void put(const Value& value) {
        if constexpr (std::floating_point<Value>) {
            data.reals.push_back(value);
        } else if constexpr (Whole<Value>) {  // An option can be larger than an integer, and then means the same.
            data.integers.push_back(
                static_cast<std::uint32_t>(std::min<std::uint64_t>(static_cast<std::uint64_t>(value), UINT32_MAX)));
        } else if constexpr (Tuple<Value>) {
            std::apply(*this, value);
        } else if constexpr (std::ranges::range<Value>) {
            put(value.size());
            for (const auto& element : value) {
                put(element);
            }
        } else {
            Fields<Value>::fields(value, *this);
        }
    }
};

class Decoder {
public:
    /// Borrows the data.
    explicit Decoder(const ModelData& data) : data_(data) {}

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    template <class Value>
    Value next() {
        Value value{};
        get(value);
        return value;
    }

    /// The length of a list.
    std::size_t length() {
        const auto size = next<std::size_t>();
        check_data(size <= left(), "a list is longer than the data");
        return size;
    }

    void finish() const { check_data(left() == 0, "it goes on past its end"); }

private:
    [[nodiscard]] std::size_t left() const noexcept {
        return data_.integers.size() - integers_ + data_.reals.size() - reals_;
    }

    template <class Value>
    void get(Value& value) {
        if constexpr (std::floating_point<Value>) {
            check_data(reals_ < data_.reals.size(), "its reals end too soon");
            check_data(std::abs(data_.reals[reals_]) <= std::numeric_limits<float>::max(), "a real is not finite");
            value = static_cast<Value>(data_.reals[reals_++]);
        } else if constexpr (Whole<Value>) {
            check_data(integers_ < data_.integers.size(), "its integers end too soon");
            value = static_cast<Value>(data_.integers[integers_]);
            check_data(static_cast<std::uint64_t>(value) == data_.integers[integers_++], "an integer is out of range");
        } else if constexpr (Tuple<Value>) {
            std::apply(*this, value);
        } else if constexpr (std::ranges::range<Value>) {
            value.resize(length());
            for (auto& element : value) {
                get(element);
            }
        } else {
            Fields<Value>::fields(value, *this);
        }
    }

    const ModelData& data_;
    std::size_t integers_ = 0;  // How many of each have been read.
    std::size_t reals_ = 0;
};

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
        visit(self.annotator, self.taxon, self.suggestion, self.weight, self.prompt, bits, self.fresh.raw,
              self.right.raw, self.lucky.raw, self.misled.raw, self.honest.raw);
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
    static void fields(auto& self, auto& visit) { visit(self.belief.raw, self.guess.raw, self.score.raw); }
};
template <>
struct Fields<Contribution> {
    static void fields(auto& self, auto& visit) {
        visit(self.facts.known, self.facts.best, self.facts.weight, self.facts.cross_checked, self.votes, self.labels,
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
