#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <crowdsage/inference/detail/pooled/encoding.hpp>
#include <crowdsage/inference/detail/pooled/format_v1.hpp>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

// Version 2 of ModelData: version 1, and then the later parameters, the check of the classifier, the echoes, the linked
// and twin accounts, and the rest of each item's contribution. The structs are frozen, as those of version 1 are.

namespace crowdsage::detail::pooled::v2 {

inline constexpr std::size_t later_parameters = 9;
inline constexpr std::size_t parameter_count = v1::parameter_count + later_parameters;

/// Those that version 1 lacks, in their order.
inline constexpr std::array<double PooledParameters::*, later_parameters> parameter_order = [] {
    using P = PooledParameters;
    return std::array{&P::difficulty,        &P::repeat_odds,  &P::copy_odds, &P::accept_odds, &P::offered_odds,
                      &P::unlisted_strength, &P::class_detail, &P::sharpness, &P::lead_factor};
}();

/// The bits of an IEEE 754 float. Among the integers it takes half the room that it would among the reals.
using FloatBits = std::uint32_t;

struct Class {
    double found, predicted, led, confirmed, promised;
    static void fields(auto& self, auto& visit) {
        visit(self.found, self.predicted, self.led, self.confirmed, self.promised);
    }
};

struct Check {
    std::uint32_t scores;  // 0: unseen, 1: real, 2: bare.
    double trust;
    std::vector<Class> classes;
    v1::Table<v1::Weight> verdicts;
    static void fields(auto& self, auto& visit) { visit(self.scores, self.trust, self.classes, self.verdicts); }
};

struct Annotator {
    double classified, copied, shown, accepted;
    static void fields(auto& self, auto& visit) { visit(self.classified, self.copied, self.shown, self.accepted); }
};

struct StoredLink {
    v1::Id account, leader;
    static void fields(auto& self, auto& visit) { visit(self.account, self.leader); }
};

struct RestOfShare {
    FloatBits guess, tempered;
    static void fields(auto& self, auto& visit) { visit(self.guess, self.tempered); }
};

struct StoredWitness {
    FloatBits echo, ratio;
    std::uint32_t prompt;  // Twice 0: none, 1: the classifier or 2: shown, and 1 more if the vote repeats it.
    static void fields(auto& self, auto& visit) { visit(self.echo, self.ratio, self.prompt); }
};

struct Stored {
    v1::Stored base;
    std::array<double, later_parameters> parameters;
    std::uint32_t offered, limited;
    Check check;
    std::vector<Annotator> annotators;  // One for each of base.annotators.
    std::vector<StoredLink> links, twins;
    std::vector<RestOfShare> shares;       // One for each entry of base.beliefs.
    std::vector<StoredWitness> witnesses;  // One for each entry of base.votes.
    static void fields(auto& self, auto& visit) {
        visit(self.base);
        for (auto& parameter : self.parameters) {
            visit(parameter);
        }
        visit(self.offered, self.limited, self.check, self.annotators, self.links, self.twins, self.shares,
              self.witnesses);
    }
};

// --- Conversions ---

[[nodiscard]] inline Check store(const ClassifierCheck& from) {
    Check to{static_cast<std::uint32_t>(from.scores), from.trust, {}, {}};
    v1::convert_list(from.classes, to.classes, [](const CheckedClass& each) {
        return Class{each.found, each.predicted, each.led, each.confirmed, each.promised};
    });
    v1::convert_table(from.verdicts, to.verdicts, [](const auto& each) {
        return v1::Weight{static_cast<v1::Id>(each.label), each.weight};
    });
    return to;
}

[[nodiscard]] inline ClassifierCheck restore(const Check& from) {
    check_data(from.scores <= 2, "the kind of classifier is out of range");
    ClassifierCheck to{static_cast<Scores>(from.scores), from.trust, {}, {}};
    v1::convert_list(from.classes, to.classes, [](const Class& each) {
        return CheckedClass{each.found, each.predicted, each.led, each.confirmed, each.promised};
    });
    v1::convert_table(from.verdicts, to.verdicts, [](const v1::Weight& each) {
        return ClassWeight<float>{ClassId{each.label}, each.weight};
    });
    to.summarise();
    return to;
}

[[nodiscard]] inline std::vector<StoredLink> store(const AccountGroups& from) {
    std::vector<StoredLink> to;
    v1::convert_list(from.links, to, [](const Link& each) {
        return StoredLink{static_cast<v1::Id>(each.account), static_cast<v1::Id>(each.leader)};
    });
    return to;
}

[[nodiscard]] inline AccountGroups restore(const std::vector<StoredLink>& from) {
    AccountGroups to;
    v1::convert_list(from, to.links, [](const StoredLink& each) {
        return Link{AnnotatorId{each.account}, AnnotatorId{each.leader}};
    });
    return to;
}

[[nodiscard]] inline Stored store(const Model& model) {
    const auto bits = [](float value) { return std::bit_cast<FloatBits>(value); };
    Stored to{};
    to.base = v1::store(model);
    std::ranges::transform(parameter_order, to.parameters.begin(), [&](auto value) { return model.parameters.*value; });
    to.offered = static_cast<std::uint32_t>(std::min(model.rule.options.offered, max_count + 1));
    to.limited = model.limited ? 1 : 0;
    to.check = store(model.check);
    v1::convert_list(model.shortcuts, to.annotators, [](const Shortcuts& from) {
        return Annotator{from.copied.prompted, from.copied.echoed, from.accepted.prompted, from.accepted.echoed};
    });
    to.links = store(model.accounts.linked);
    to.twins = store(model.accounts.twins);
    v1::convert_list(model.shares.values, to.shares, [&](const Share<float>& from) {
        return RestOfShare{bits(from.guess), bits(from.tempered)};
    });
    v1::convert_list(model.witnesses, to.witnesses, [&](const Witness& from) {
        return StoredWitness{bits(from.echo), bits(from.ratio),
                             2 * static_cast<std::uint32_t>(from.prompt) + (from.repeats ? 1 : 0)};
    });
    return to;
}

[[nodiscard]] inline Model restore(const Stored& from) {
    const auto real = [](FloatBits bits) { return std::bit_cast<float>(bits); };
    Model to = v1::restore(from.base);
    check_data(from.shares.size() == to.shares.values.size() && from.witnesses.size() == to.votes.values.size() &&
                   from.annotators.size() == to.shortcuts.size(),
               "two lists differ in length");
    for (std::size_t position = 0; position < from.parameters.size(); ++position) {
        to.parameters.*parameter_order[position] = from.parameters[position];
    }
    to.rule.options.offered = from.offered;
    to.limited = from.limited != 0;
    to.check = restore(from.check);
    for (std::size_t position = 0; position < from.annotators.size(); ++position) {
        const Annotator& each = from.annotators[position];
        to.shortcuts[position].copied = {each.classified, each.copied};
        to.shortcuts[position].accepted = {each.shown, each.accepted};
    }
    to.accounts = {restore(from.links), restore(from.twins)};
    for (std::size_t position = 0; position < from.shares.size(); ++position) {
        to.shares.values[position].guess = real(from.shares[position].guess);
        to.shares.values[position].tempered = real(from.shares[position].tempered);
    }
    v1::convert_list(from.witnesses, to.witnesses, [&](const StoredWitness& each) {
        check_data(each.prompt / 2 <= 2, "a vote's prompt is out of range");
        return Witness{real(each.echo), real(each.ratio), static_cast<Prompt>(each.prompt / 2), each.prompt % 2 == 1};
    });
    return to;
}

}  // namespace crowdsage::detail::pooled::v2
