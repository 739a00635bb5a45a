#pragma once

#include <algorithm>
#include <crowdsage/inference/detail/pooled/annotator_tables.hpp>
#include <crowdsage/inference/detail/shards/mail.hpp>
#include <crowdsage/inference/detail/shards/owners.hpp>
#include <crowdsage/inference/detail/shards/team.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// AnnotatorTables for one shard's model. Each annotator's are added up by their owner, from the votes on all shards,
// and a shard then gets the entries that scoring its own votes can ask for.

namespace crowdsage::detail::pooled {

class ShardTables {
public:
    /// Both must outlive it.
    ShardTables(const Model& model, const Team& team)
        : model_(model), team_(team), owners_(annotators(), model.votes, model.group_votes, team.shards, 1) {}

    [[nodiscard]] AnnotatorTables make() && {
        const AnnotatorTables owned = count_owned();
        const auto every = [](const Need& /*need*/, auto entries) { return entries; };
        const auto for_label = [](const Need& need, auto entries) { return with_label(entries, need.label); };
        AnnotatorTables tables;
        tables.summaries = send_each(owned.summaries);
        tables.group_records = send_each(owned.group_records);
        tables.rows = send(owned.rows, voters_, every);
        tables.by_parent = send(owned.by_parent, voters_, every);
        tables.cells = send(owned.cells, labels_, for_label);
        tables.uses = send(owned.uses, labels_, for_label);
        return tables;
    }

private:
    using CastVote = AnnotatorTables::CastVote;

    /// A shard has a vote by this annotator, for this label.
    struct Need {
        AnnotatorId annotator;
        ClassId label;
        std::size_t shard;
        friend auto operator<=>(const Need&, const Need&) = default;
    };
    template <class Value>
    struct Needed {
        Need need;
        Value value;
    };
    template <class Value>
    struct Keyed {
        AnnotatorId annotator;
        Value value;
    };
    template <class Value>
    using Outgoing = std::vector<std::vector<Keyed<Value>>>;

    [[nodiscard]] std::size_t annotators() const noexcept { return model_.shortcuts.size(); }

    /// Sends the values, and groups those that arrive by annotator.
    template <class Value>
    [[nodiscard]] Groups<Value> deliver(Outgoing<Value> outgoing) const {
        const auto all = route_joined(std::move(outgoing), team_.shards);
        return group_by<Value>(annotators(), all.size(), team_, [&](std::size_t position, const auto& emit) {
            emit(index(all[position].annotator), all[position].value);
        });
    }

    [[nodiscard]] AnnotatorTables count_owned() {
        const std::size_t shards = team_.shards.shards();
        const std::size_t here = team_.shards.shard();
        Mail<Needed<CastVote>, Share<float>> mail(team_.shards);
        for (std::size_t item = 0; item < model_.facts.size(); ++item) {
            AnnotatorTables::cast_votes(model_, item, [&](AnnotatorId annotator, const CastVote& cast) {
                mail.add(owners_.owner(annotator), {{annotator, cast.label, here}, cast}, model_.shares[item]);
            });
        }
        const auto letters = std::move(mail).deliver();
        AnnotatorTables::Sources sources{.shares = letters.entries.values.data()};
        sources.casts =
            group_by<CastVote>(annotators(), letters.heads.size(), team_, [&](std::size_t position, const auto& emit) {
                CastVote cast = letters.heads[position].value;
                cast.first_share = letters.entries.offsets[position];
                emit(index(letters.heads[position].need.annotator), cast);
            });
        for (const auto& head : letters.heads) {
            labels_.push_back(head.need);
        }

        Outgoing<QuizCell> cells(shards);
        for (std::uint32_t annotator = 0; annotator < annotators(); ++annotator) {
            for (const QuizCell& cell : model_.quizzes[annotator]) {
                cells[owners_.owner(AnnotatorId{annotator})].push_back({AnnotatorId{annotator}, cell});
            }
        }
        const Groups<QuizCell> quizzes = deliver(std::move(cells));
        sources.quizzes = &quizzes;
        AnnotatorTables owned(model_, std::move(sources), team_);

        std::vector<std::vector<Needed<GroupRecord<float>>>> outcomes(shards);
        for (std::size_t vote = 0; vote < model_.group_outcomes.size(); ++vote) {
            const AnnotatorId annotator = model_.group_votes.values[vote].annotator;
            outcomes[owners_.owner(annotator)].push_back({{annotator, no_class, here}, model_.group_outcomes[vote]});
        }
        for (const auto& [need, outcome] : route_joined(std::move(outcomes), team_.shards)) {
            owned.group_records[index(need.annotator)] += outcome;
            labels_.push_back(need);
        }
        set_needs();
        return owned;
    }

    void set_needs() {
        const auto tidy = [](std::vector<Need>& needs) {
            std::ranges::sort(needs);
            needs.erase(std::unique(needs.begin(), needs.end()), needs.end());
        };
        tidy(labels_);
        for (const Need& need : labels_) {
            voters_.push_back({need.annotator, no_class, need.shard});
        }
        tidy(voters_);
    }

    /// Each need gets those of its annotator's entries that wanted(need, entries) returns.
    template <class Entry, class Wanted>
    [[nodiscard]] Groups<Entry> send(const Groups<Entry>& table, const std::vector<Need>& needs,
                                     const Wanted& wanted) const {
        Outgoing<Entry> outgoing(team_.shards.shards());
        for (const Need& need : needs) {
            for (const Entry& entry : wanted(need, table.find(index(need.annotator)))) {
                outgoing[need.shard].push_back({need.annotator, entry});
            }
        }
        return deliver(std::move(outgoing));
    }

    /// The same for a table that has one value for each annotator, or is empty.
    template <class Value>
    [[nodiscard]] std::vector<Value> send_each(const std::vector<Value>& table) const {
        Outgoing<Value> outgoing(team_.shards.shards());
        for (const Need& need : std::span(voters_).first(table.empty() ? 0 : voters_.size())) {
            outgoing[need.shard].push_back({need.annotator, table[index(need.annotator)]});
        }
        std::vector<Value> values(table.size());
        for (const auto& [annotator, value] : route_joined(std::move(outgoing), team_.shards)) {
            values[index(annotator)] = value;
        }
        return values;
    }

    const Model& model_;
    const Team& team_;
    Owners owners_;
    // Of the annotators that this shard owns, in rising order.
    std::vector<Need> labels_;
    std::vector<Need> voters_;  // With no_class for the label.
};

}  // namespace crowdsage::detail::pooled
