#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "campaign/scene.hpp"
#include "support/catch.hpp"

namespace testing {

using namespace crowdsage;

/// What a host would know of a campaign from its own calls and their results alone, to check the campaign against.
template <class Scalar>
class Ledger {
public:
    using Pair = std::pair<ItemId, AnnotatorId>;
    struct Cast {
        std::vector<ClassId> labels;
        GroupId group = no_group;
        detail::OwnedContext context;
    };

    std::map<Pair, Cast> votes;  // Those of banned annotators too.
    std::map<ClassId, std::vector<ClassId>> heirs;
    std::map<AnnotatorId, AccountStatus> status;
    std::map<AnnotatorId, std::uint64_t> quiz_points;
    std::set<Pair> seen;     // Voted on or skipped.
    std::set<ItemId> queue;  // The experts'.

    /// With `imports`, an item may have more than max_votes voters.
    Ledger(const Campaign<Scalar>& campaign, std::map<std::string, std::size_t>& tally, bool imports)
        : campaign_(campaign), tally_(tally), imports_(imports) {}

    void note(const ItemReport<Scalar>& added) {
        if (is_settled(added)) {
            labels_[added.item] = added.status == ItemStatus::validated ? added.label : no_class;
        }
        taxa_[added.item] = added.taxon;
    }

    void note(const std::optional<Update>& given) {
        const Update update = given.value_or(Update{});
        for (const ItemId item : update.reopened) {
            REQUIRE(labels_.erase(item) == 1);
            std::erase_if(told_, [item](const auto& entry) { return entry.first.first == item; });
            ++tally_["reopened"];
        }
        for (const Settled& settled : update.validated) {
            REQUIRE(labels_.emplace(settled.item, no_class).first->second == no_class);
            labels_[settled.item] = settled.label;
            ++tally_["validated"];
        }
        for (const TaxonNews& news : update.taxa) {
            taxa_[news.item] = news.taxon;
            if (news.taxon.is_group()) {
                ++tally_[news.settled ? "settled as a group" : "group validated"];
            }
            if (news.settled && news.taxon.is_group()) {
                labels_[news.item] = no_class;
            }
        }
        for (const Feedback& feedback : update.feedback) {
            REQUIRE(labels_.at(feedback.item) == feedback.label);
            told_[{feedback.item, feedback.annotator}] = feedback.points;
        }
        note_queue(update);
        tally_["needs an expert"] += update.needs_expert.size();
    }

    /// Forgets the votes of the pairs that pass a test, and what those earned.
    void drop_votes(const auto& test, bool set_aside = false) {
        std::erase_if(told_, [&](const auto& entry) { return test(entry.first); });
        std::erase_if(votes, [&](const auto& entry) { return !set_aside && test(entry.first); });
    }

    /// A vote as it stands after the merges and splits so far.
    Cast inherited(Cast cast) {
        cast.group = cast.labels.size() == 1 ? campaign_.heir(cast.labels[0]).group() : cast.group;
        cast.labels = cast.group == no_group ? inherited(cast.labels) : std::vector<ClassId>{};
        cast.context.choices = cast.group == no_group ? inherited(cast.context.choices) : std::vector<ClassId>{};
        cast.context.shown = cast.context.shown != no_class ? campaign_.heir(cast.context.shown).label() : no_class;
        return cast;
    }

    /// Call it after a change of classes. Votes for a group that is left empty go to `refuge`.
    void reclass(Taxon refuge) {
        for (auto& [pair, cast] : votes) {
            cast = inherited(cast);
            if (cast.group != no_group && campaign_.taxonomy().size(cast.group) == 0) {
                cast.labels.assign(refuge.is_class() ? 1 : 0, refuge.label());
                cast.group = refuge.group();
            }
        }
    }

    void check_limits(ItemId item) {
        const auto report = campaign_.item(item);
        if (report.leases > campaign_.options().per_item ||
            (report.voters + report.leases > campaign_.options().max_votes && (report.leases > 0 || !imports_))) {
            FAIL("item " << index(item) << " is over its limit");
        }
    }

    void check() {
        const VoteTable evidence(campaign_.evidence());
        std::size_t validated = 0;
        for (std::uint32_t id = 0; id < campaign_.sizes().items; ++id) {
            check_item(ItemId{id}, evidence);
            validated += campaign_.item(ItemId{id}).status == ItemStatus::validated ? 1 : 0;
        }
        REQUIRE(campaign_.counts().validated == validated);
        for (std::uint32_t id = 0; id < campaign_.sizes().annotators; ++id) {
            const AnnotatorId annotator{id};
            std::uint64_t points = quiz_points[annotator];
            for (const auto& entry : told_) {
                points += entry.first.second == annotator ? entry.second : 0;
            }
            REQUIRE(campaign_.annotator(annotator).points == points);
            REQUIRE(campaign_.annotator(annotator).status == status[annotator]);
            REQUIRE(campaign_.tasks(annotator, -1e9).size() <= campaign_.options().per_annotator);
        }
    }

private:
    static bool is_settled(const ItemReport<Scalar>& report) {
        return report.status != ItemStatus::open && report.status != ItemStatus::needs_expert &&
               report.status != ItemStatus::removed;
    }

    /// Exposure is the campaign's to mark, and has tests of its own.
    template <class Value>
    static std::vector<Value> unexposed(std::vector<Value> values) {
        for (Value& value : values) {
            value.exposed = false;
        }
        return values;
    }

    std::vector<ClassId> inherited(const std::vector<ClassId>& labels) {
        std::set<ClassId> all;
        for (const ClassId label : labels) {
            const auto own = heirs.contains(label) ? inherited(heirs[label]) : std::vector{label};
            all.insert(own.begin(), own.end());
        }
        return {all.begin(), all.end()};
    }

    void note_queue(const Update& update) {
        for (const ItemId item : update.needs_expert) {
            REQUIRE(queue.insert(item).second);
        }
        for (const ItemId item : update.resumed) {
            REQUIRE(queue.erase(item) == 1);
        }
        for (const Settled& settled : update.validated) {
            queue.erase(settled.item);
        }
        for (const TaxonNews& news : update.taxa) {
            if (news.settled) {
                queue.erase(news.item);
            }
        }
    }

    void check_item(ItemId item, const VoteTable& evidence) {
        check_limits(item);
        const auto report = campaign_.item(item);
        const bool settled = is_settled(report);
        std::vector<GroupVote> for_groups;
        std::vector<Vote> expected;
        std::vector<VoteContext> contexts;
        bool all_told = true;
        for (auto vote = votes.lower_bound({item, {}}); vote != votes.end() && vote->first.first == item; ++vote) {
            const AnnotatorId voter = vote->first.second;
            const auto& [labels, group, context] = vote->second;
            if (status[voter] != AccountStatus::active) {
                continue;
            }
            for (const ClassId label : labels) {
                expected.push_back({voter, label, 1 / static_cast<float>(labels.size())});
                contexts.push_back(context.view());
            }
            if (group != no_group) {
                for_groups.push_back({voter, group, context.shown});
            }
            all_told = all_told && told_.contains(vote->first) == (settled && !report.under_audit);
        }
        const bool no_vote_lost = std::ranges::equal(campaign_.votes(item), expected) &&
                                  std::ranges::equal(evidence[item], expected) &&
                                  unexposed(campaign_.group_votes(item)) == for_groups &&
                                  std::ranges::equal(evidence.group_votes(item), campaign_.group_votes(item));
        std::vector<VoteContext> kept = unexposed(campaign_.contexts(item));
        kept.resize(contexts.size());
        const bool no_context_lost = kept == contexts && evidence.contexts(item) == campaign_.contexts(item);
        const bool grounded = !settled || campaign_.evidence().has_evidence(item);
        const ClassId label = report.status == ItemStatus::validated_group ? no_class : report.label;
        const bool label_reported =
            (settled ? labels_.at(item) == label : !labels_.contains(item)) && taxa_[item] == report.taxon;
        const bool queued = queue.contains(item) == (report.status == ItemStatus::needs_expert);
        if (!queued || !no_vote_lost || !no_context_lost || !grounded || !all_told || !label_reported) {
            CAPTURE(queued, no_vote_lost, no_context_lost, grounded, all_told, label_reported);
            FAIL("item " << index(item) << " is not as the calls left it");
        }
    }

    const Campaign<Scalar>& campaign_;
    std::map<std::string, std::size_t>& tally_;
    bool imports_;
    std::map<Pair, std::uint64_t> told_;
    std::map<ItemId, Taxon> taxa_;
    std::map<ItemId, ClassId> labels_;  // no_class for an item that is settled as a group.
};

}  // namespace testing
