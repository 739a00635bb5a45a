#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <crowdsage/inference/detail/pooled/saved/format.hpp>
#include <crowdsage/inference/detail/pooled/saved/released_item.hpp>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

// Reads versions 1 to 4 of ModelData into today's model. Each version is the one before it and then some more. Their
// sums over items are passed over, since the items are counted again.
namespace crowdsage::detail::pooled {
namespace released {

template <std::size_t Size>
using Reals = std::array<double, Size>;
/// Ids, or the bits of IEEE 754 floats.
template <std::size_t Size>
using Integers = std::array<std::uint32_t, Size>;
template <std::size_t Size>
using Weighted = Groups<std::pair<Integers<Size>, float>>;

[[nodiscard]] inline float real(std::uint32_t bits) {
    check_data(std::isfinite(std::bit_cast<float>(bits)), "a real is not finite");
    return std::bit_cast<float>(bits);
}

class Reader {
public:
    explicit Reader(Decoder& in) : in_(in) {}

    [[nodiscard]] Model read(std::uint32_t version) && {
        const std::array parts{&Reader::version_1, &Reader::version_2, &Reader::version_3, &Reader::version_4};
        std::ranges::for_each(std::span(parts).first(version), [this](auto part) { (this->*part)(); });
        double all = 1;
        std::ranges::for_each(classes_, [&all](const Reals<7>& sums) { all += std::abs(sums[4]); });
        const auto frequency = [&](ClassId label) {
            return index(label) < classes_.size() ? classes_[index(label)][4] / all : 0;
        };
        const auto converted = std::make_shared<Contributions>();
        for (const Item& each : items_) {
            OwnedContribution item = each.convert(frequency);
            admit(item, model_.sizes, model_.taxonomy);
            converted->push_back(item.view());
        }
        model_.fitted = converted;
        return std::move(model_);
    }

private:
    /// Reads the next parameters. Two that kept their names were on another scale, and get their defaults.
    void read_parameters(std::size_t count) {
        for (const std::string_view name : std::span(parameter_names).subspan(parameters_, count)) {
            const auto value = in_.next<double>();
            const ParameterField* const field = find_parameter(name);
            if (field != nullptr && name != "repeat_odds" && name != "classifier_correlation") {
                model_.parameters.*field->value = value;
            }
        }
        parameters_ += count;
    }

    /// Reads one entry for each element of the items' lists, and calls take(element, entry).
    template <class Entry, class Element>
    void read_for_each(std::vector<Element> Item::*list, const auto& take) {
        std::size_t left = in_.length();
        for (Item& item : items_) {
            for (Element& element : item.*list) {
                check_data(left-- > 0, "two lists differ in length");
                take(element, in_.next<Entry>());
            }
        }
        check_data(left == 0, "two lists differ in length");
    }

    void version_1() {
        read_parameters(15);
        model_.bare_share = in_.next<Reals<11>>()[3] > 0.01 ? 1 : 0;  // A high floor marked bare labels.
        CandidateRule& rule = model_.rule;
        in_(rule.options.all_up_to, rule.options.voted, rule.options.classifier, rule.options.confused,
            rule.options.common, rule.mistaken_for, rule.common, classes_);
        in_.next<Weighted<1>>();
        const std::size_t annotators = in_.next<std::vector<Reals<2>>>().size();
        const auto quizzes = in_.next<Weighted<2>>();
        const auto facts = in_.next<std::vector<std::pair<ClassId, ClassId>>>();
        const auto votes = in_.next<Weighted<2>>();
        const auto beliefs = in_.next<Weighted<1>>();
        model_.sizes = {classes_.size(), facts.size(), annotators};
        model_.taxonomy = Taxonomy(classes_.size());
        for (std::uint32_t annotator = 0; annotator < quizzes.groups(); ++annotator) {
            for (const auto& [ids, weight] : quizzes[annotator]) {
                model_.quizzes.push_back({AnnotatorId{annotator}, ClassId{ids[1]}, ClassId{ids[0]}, weight});
            }
        }
        items_.resize(facts.size());
        for (std::size_t id = 0; id < items_.size(); ++id) {
            Item& item = items_[id];
            std::tie(item.known, item.best) = facts[id];
            for (const auto& [ids, weight] : votes.find(id)) {
                item.votes.push_back({AnnotatorId{ids[0]}, ClassId{ids[1]}, weight});
            }
            item.echoes.resize(item.votes.size());
            for (const auto& [ids, belief] : beliefs.find(id)) {
                item.candidates.push_back({ClassId{ids[0]}, belief, belief, belief});
            }
        }
    }

    void version_2() {
        read_parameters(9);
        in_(model_.rule.options.offered);
        in_.next<std::pair<Integers<2>, double>>();
        in_.next<std::vector<Reals<5>>>();
        in_.next<Weighted<1>>();
        in_.next<std::vector<Reals<4>>>();
        in_(model_.accounts.linked.links, model_.accounts.twins.links);
        read_for_each<Integers<2>>(&Item::candidates, [](Candidate& candidate, Integers<2> bits) {
            candidate.guess = real(bits[0]);
            candidate.tempered = real(bits[1]);
        });
        read_for_each<Integers<3>>(&Item::echoes, [](VoteEcho& echo, Integers<3> bits) {
            echo = {real(bits[0]), 1, static_cast<Prompt>(bits[2] / 2), bits[2] % 2 == 1};
        });
    }

    void version_3() {
        read_parameters(4);
        model_.taxonomy = in_.next<StoredTaxonomy>().restore();
        check_data(model_.taxonomy.classes() == model_.sizes.classes, "two lists differ in length");
        in_(model_.rule.common_in);
        const auto votes = in_.next<Groups<Integers<3>>>();
        for (std::size_t id = 0; id < items_.size(); ++id) {
            for (const Integers<3>& ids : votes.find(id)) {
                items_[id].group_votes.push_back({AnnotatorId{ids[0]}, GroupId{ids[1]}});
                items_[id].outcomes.emplace_back();
            }
        }
        read_for_each<Integers<3>>(&Item::outcomes, [](GroupOutcome& outcome, Integers<3> bits) {
            outcome = {real(bits[0]), real(bits[1]), 0};
        });
    }

    void version_4() {
        for (const std::size_t id : in_.next<std::vector<std::size_t>>()) {
            check_data(id < items_.size(), "a calibrated item is out of range");
            items_[id].calibrated = true;
        }
    }

    Decoder& in_;
    Model model_;
    std::size_t parameters_ = 0;     // How many have been read.
    std::vector<Reals<7>> classes_;  // The fifth of a class's sums is its items.
    std::vector<Item> items_;
};

}  // namespace released

/// Restores a model of any version. It has no counts yet.
[[nodiscard]] inline Model restore(const ModelData& data) {
    check_data(!data.integers.empty(), "it is empty");
    Decoder in(data);
    const auto version = in.next<std::uint32_t>();
    check_range("the model data's version", version, 1, model_version);
    Model model = version == model_version ? read_model(in) : released::Reader(in).read(version);
    in.finish();
    check_model(model);
    return model;
}

}  // namespace crowdsage::detail::pooled
