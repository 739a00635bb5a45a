#pragma once

// The changes to a campaign's options, sizes and classes. The rules at the top of changes.hpp hold for them.

#include <crowdsage/campaign/detail/storage/values.hpp>
#include <crowdsage/campaign/options.hpp>
#include <crowdsage/core/detail/class_map.hpp>
#include <crowdsage/core/random.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Fixed parameters are stored by name, so a new one needs no new change.
struct SetOptions {
    static constexpr std::uint32_t tag = 48;
    CampaignOptions options;  // options.fixed is not read.
    std::vector<NamedValue> fixed;
    static void fields(auto& self, auto& visit) {
        first_fields(self.options, visit);
        visit(self.options.settle_rank);
        later_fields(self.options, visit);
        visit(self.fixed);
    }

    static void first_fields(auto& o, auto& visit) {
        visit(o.threshold, o.reopen_factor, o.audit_share, o.audit_votes, o.min_votes, o.max_votes, o.inference,
              o.assignment, o.min_success, o.per_annotator, o.per_item, o.lease_time, o.search_limit, o.training,
              o.session.sizes, o.session.questions, o.retraining.size, o.retraining.questions, o.progression.beginner,
              o.progression.intermediate, o.progression.expert, o.progression.floor, o.progression.half_life, o.seed);
    }
    static void later_fields(auto& o, auto& visit) {
        visit(o.validate_without_votes, o.public_labels, o.votes_need_task, o.give_up_early, o.budget,
              o.training_patience, o.idle_time);
    }

    /// `retired` are fixed values of parameters that the model no longer has.
    [[nodiscard]] static SetOptions of(const CampaignOptions& options, std::vector<NamedValue> retired = {}) {
        SetOptions change{options, std::move(retired)};
        for (const ParameterField& field : parameter_fields) {
            if (const auto value = options.fixed.*field.fixed) {
                change.fixed.emplace_back(field.name, *value);
            }
        }
        return change;
    }
};

struct SetRandom {
    static constexpr std::uint32_t tag = 2;
    Random::State state;
    static void fields(auto& self, auto& visit) { visit(self.state[0], self.state[1], self.state[2], self.state[3]); }
};

struct Grow {
    static constexpr std::uint32_t tag = 3;
    Sizes to;
    static void fields(auto& self, auto& visit) { visit(self.to.classes, self.to.items, self.to.annotators); }
};

struct AddExamples {
    static constexpr std::uint32_t tag = 4;
    ClassId label;
    std::vector<ExampleId> examples;
    static void fields(auto& self, auto& visit) { visit(self.label, self.examples); }
};

struct RemoveExamples {
    static constexpr std::uint32_t tag = 40;
    ClassId label;
    std::vector<ExampleId> examples;
    static void fields(auto& self, auto& visit) { visit(self.label, self.examples); }
};

/// Raises the number of groups, and adds links and outside classes.
struct GrowTaxonomy {
    static constexpr std::uint32_t tag = 20;
    std::size_t groups;
    std::vector<StoredLink> links;
    std::vector<ClassId> outside;
    static void fields(auto& self, auto& visit) { visit(self.groups, self.links, self.outside); }

    /// What `to` has that `from` lacks.
    [[nodiscard]] static GrowTaxonomy between(const Taxonomy& from, const Taxonomy& to) {
        GrowTaxonomy growth{to.groups(), {}, {}};
        for_links(to, [&](Taxon child, GroupId parent) {
            if ((child.is_group() && index(child.group()) >= from.groups()) || from.parent(child) == no_group) {
                growth.links.push_back({child.label(), child.group(), parent});
            }
        });
        for (const ClassId label : to.outside()) {
            if (!from.is_outside(label)) {
                growth.outside.push_back(label);
            }
        }
        return growth;
    }
};

/// The whole tree, as its growth from nothing.
struct ReplaceTaxonomy {
    static constexpr std::uint32_t tag = 42;
    GrowTaxonomy tree;
    static void fields(auto& self, auto& visit) { visit(self.tree); }
};

struct SetIndivisible {
    static constexpr std::uint32_t tag = 26;
    GroupId group;
    bool indivisible;
    static void fields(auto& self, auto& visit) { visit(self.group, self.indivisible); }
};

struct SetTransfer {
    static constexpr std::uint32_t tag = 27;
    double share;
    static void fields(auto& self, auto& visit) { visit(self.share); }
};

/// What stands for a class that was merged or split.
struct SetReplacement {
    static constexpr std::uint32_t tag = 41;
    ClassId label;
    Replacement replacement;
    static void fields(auto& self, auto& visit) { visit(self.label, self.replacement.classes, self.replacement.group); }
};

}  // namespace crowdsage::detail
