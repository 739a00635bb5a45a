#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/model.hpp>
#include <crowdsage/inference/detail/pooled/saved/fields.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Today's layout of ModelData: the numbers by name, the taxonomy, the rule for candidates, the accounts, the quiz
// answers and each item's contribution. The counts are sums of the last two, and are made again on loading.
namespace crowdsage::detail::pooled {

/// Calls visit(name, value) for each number that is stored by name. A new one needs no new version: data that lacks it
/// gets its default.
void for_named_numbers(auto& model, const auto& visit) {
    for (const ParameterField& field : parameter_fields) {
        visit(field.name, model.parameters.*field.value);
    }
    visit("bare_share", model.bare_share);
    visit("least_error", model.least_error);
}

struct StoredTaxonomy {
    std::vector<GroupId> class_parents, group_parents;
    std::vector<ClassId> outside;
    static void fields(auto& self, auto& visit) { visit(self.class_parents, self.group_parents, self.outside); }

    [[nodiscard]] static StoredTaxonomy of(const Taxonomy& taxonomy, std::size_t classes) {
        StoredTaxonomy stored{{}, {}, {taxonomy.outside().begin(), taxonomy.outside().end()}};
        for (std::uint32_t label = 0; label < classes; ++label) {
            stored.class_parents.push_back(taxonomy.parent(ClassId{label}));
        }
        for (std::uint32_t group = 0; group < taxonomy.groups(); ++group) {
            stored.group_parents.push_back(taxonomy.parent(GroupId{group}));
        }
        return stored;
    }

    [[nodiscard]] Taxonomy restore() const try {
        Taxonomy taxonomy(class_parents.size());
        const auto link = [&]<class Id>(Id /*kind*/, const std::vector<GroupId>& parents) {
            for (std::uint32_t child = 0; child < parents.size(); ++child) {
                if (parents[child] != no_group) {
                    taxonomy.set_parent(Id{child}, parents[child]);
                }
            }
        };
        std::ranges::for_each(group_parents, [&](GroupId /*parent*/) { taxonomy.add_group(); });
        link(ClassId{}, class_parents);
        link(GroupId{}, group_parents);
        std::ranges::for_each(outside, [&](ClassId label) { taxonomy.set_outside(label); });
        return taxonomy;
    } catch (const InvalidArgument& error) {
        fail("the model data is damaged: ", error.what());
    }
};

/// The members that are stored as they are.
void plain_fields(auto& model, auto& visit) {
    auto& options = model.rule.options;
    visit(options.all_up_to, options.voted, options.classifier, options.confused, options.common, options.offered,
          model.rule.mistaken_for, model.rule.common, model.rule.common_in, model.accounts.linked.links,
          model.accounts.twins.links);
}

[[nodiscard]] inline ModelData save(const Model& model) {
    std::vector<std::pair<std::string_view, double>> named;
    for_named_numbers(model, [&](std::string_view name, double value) { named.emplace_back(name, value); });
    Encoder out;
    out.data.integers.reserve(8 * model.sizes.items + 12 * model.fitted->votes.values.size() +
                              4 * model.fitted->shares.size());
    // A 0 stands for each annotator, so that damaged data cannot ask for more memory than its size accounts for.
    out(model_version, named, StoredTaxonomy::of(model.taxonomy, model.sizes.classes),
        std::vector<std::uint8_t>(model.sizes.annotators));
    plain_fields(model, out);
    out(model.quizzes.size());
    for (std::size_t quiz = 0; quiz < model.quizzes.size(); ++quiz) {
        out(model.quizzes[quiz]);
    }
    out(model.sizes.items);
    for (std::uint32_t item = 0; item < model.sizes.items; ++item) {
        out(model.contribution(ItemId{item}));
    }
    return std::move(out.data);
}

/// Makes sure that a stored item leaves no table of a model with these sizes, and fills in what is not stored.
inline void admit(OwnedContribution& item, const Sizes& sizes, const Taxonomy& taxonomy) {
    const auto is_class = [&](ClassId label) { return index(label) < sizes.classes; };
    check_data(std::ranges::all_of(item.labels, is_class) && item.shares.size() == item.labels.size() &&
                   std::ranges::adjacent_find(item.labels, std::greater_equal()) == item.labels.end() &&
                   (item.facts.known == no_class || is_class(item.facts.known)) &&
                   (item.facts.best == no_class || is_class(item.facts.best)),
               "an item's classes are out of range");
    check_data(std::ranges::is_sorted(item.votes, {}, &VoteRecord::annotator), "votes are out of order");
    const auto is_taxon = [&](Taxon taxon) {
        return taxon.is_group() ? index(taxon.group()) < taxonomy.groups() : is_class(taxon.label());
    };
    for (VoteRecord& vote : item.votes) {
        check_data(index(vote.annotator) < sizes.annotators && vote.weight > 0 && vote.weight <= 1 &&
                       vote.prompt <= Prompt::shown &&
                       (is_taxon(vote.taxon) || (vote.taxon.empty() && is_taxon(vote.denied))) &&
                       (vote.denied.empty() || is_taxon(vote.denied)),
                   "a vote is out of range");
        vote.rank = rank_of(vote.taxon, taxonomy);
    }
}

void check_quizzes(const auto& quizzes, const Sizes& sizes) {
    for (std::size_t quiz = 0; quiz < quizzes.size(); ++quiz) {
        const auto& [annotator, truth, answer, weight] = quizzes[quiz];
        check_data(index(annotator) < sizes.annotators && index(std::max(truth, answer)) < sizes.classes && weight >= 0,
                   "a quiz answer is out of range");
    }
}

/// Checks all that a restored model has besides its items.
inline void check_model(const Model& model) {
    const CandidateRule& rule = model.rule;
    check_parameters(model.parameters);
    check_probability("bare_share", model.bare_share);
    check_probability("least_error", model.least_error);
    const auto are_classes = [&](const auto& labels) {
        return std::ranges::all_of(labels, [&](ClassId label) { return index(label) < model.sizes.classes; });
    };
    check_data(rule.options.voted > 0 && rule.options.classifier > 0 && are_classes(rule.common) &&
                   are_classes(rule.mistaken_for.values) && are_classes(rule.common_in.values),
               "the rule for candidates is out of range");
    const auto fits = [&](const Link& link) {
        return link.leader <= link.account && index(link.account) < model.sizes.annotators;
    };
    for (const AccountGroups* groups : {&model.accounts.linked, &model.accounts.twins}) {
        check_data(
            std::ranges::is_sorted(groups->links, {}, &Link::account) && std::ranges::all_of(groups->links, fits),
            "a linked account is out of range");
    }
    check_quizzes(model.quizzes, model.sizes);
}

/// Reads all that follows the version.
[[nodiscard]] inline Model read_model(Decoder& in) {
    Model model;
    for (const auto& stored : in.next<std::vector<std::pair<std::string, double>>>()) {
        bool found = false;
        for_named_numbers(model, [&](std::string_view name, double& value) {
            found = found || name == stored.first;
            value = name == stored.first ? stored.second : value;
        });
        if (!found) {
            fail("the model data has the parameter ", stored.first, ", which this release lacks");
        }
    }
    model.taxonomy = in.next<StoredTaxonomy>().restore();
    model.sizes = {model.taxonomy.classes(), 0, in.next<std::vector<std::uint8_t>>().size()};
    plain_fields(model, in);
    for (std::size_t left = in.length(); left > 0; --left) {
        model.quizzes.push_back(in.next<QuizRecord>());
    }
    model.sizes.items = in.length();
    const auto items = std::make_shared<Contributions>();
    for (OwnedContribution item; items->size() < model.sizes.items; items->push_back(item.view())) {
        in(item);
        admit(item, model.sizes, model.taxonomy);
    }
    model.fitted = items;
    return model;
}

/// Restores a patch that was made for this model.
[[nodiscard]] inline Patch restore_patch(const ModelData& data, const Model& model) {
    Decoder in(data);
    check_range("the patch's version", in.next<std::uint32_t>(), model_version, model_version);
    auto patch = in.next<Patch>();
    in.finish();
    const Sizes sizes{model.sizes.classes, patch.items, patch.annotators};
    check_growth(model.sizes, sizes);
    for (auto& [id, item] : patch.changed) {
        check_id("item", id, patch.items);
        admit(item, sizes, model.taxonomy);
    }
    check_quizzes(patch.quizzes, sizes);
    return patch;
}

}  // namespace crowdsage::detail::pooled
