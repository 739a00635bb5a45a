#include <map>

#include "support/inputs.hpp"

namespace support {
namespace {

using crowdsage::ClassId;

constexpr std::size_t max_remaining = 64;

/// Refuses a label that is not among the row's choices.
void check_offered(const Rows<AnswerRow>& file, const AnswerRow& row, Key id, const char* what, const Inputs& inputs,
                   const Dataset& data) {
    const auto choices = inputs.members(row.choices);
    for (const ClassId part : inputs.members(choices.empty() ? no_key : id)) {
        if (!std::ranges::binary_search(choices, part)) {
            const auto name = [&](ClassId label) { return data.name(data.taxon(static_cast<Key>(label))); };
            refuse(file.place(row), ": the ", what, " ", shown(name(part)), " was not among the choices ",
                   shown(first_few(choices, "|", name)),
                   "; if that column does not list the classes on offer, joined by |, leave it out with ",
                   option("columns", "ignore=NAME"));
        }
    }
}

/// Adds one vote. One that names a group counts for the taxon that holds all that it names, and groups are left out of
/// its context. Returns false if there is no such taxon.
bool add_vote(const AnswerRow& row, std::span<const ClassId> answer, const Inputs& inputs, Dataset& data) {
    const crowdsage::ItemId item{row.item};
    const crowdsage::AnnotatorId annotator{row.annotator};
    const auto first_group = static_cast<ClassId>(data.classes.size());
    const ClassId suggested = ClassId{row.reference} < first_group ? ClassId{row.reference} : crowdsage::no_class;
    if (!answer.empty() && answer.back() < first_group) {
        const auto choices = inputs.members(row.choices);
        data.evidence.add_vote(
            item, annotator, answer,
            {{choices.begin(), std::ranges::lower_bound(choices, first_group)}, suggested, row.mark != 0});
        return true;
    }
    const crowdsage::Taxonomy& tree = data.evidence.taxonomy();
    crowdsage::Taxon named = answer.empty() ? crowdsage::Taxon() : data.taxon(static_cast<Key>(answer.front()));
    for (const ClassId part : answer) {
        named = tree.common_ancestor(named, data.taxon(static_cast<Key>(part)));
    }
    // As on iNaturalist, a vote for a group denies the whole branch that leads from it to the denied taxon.
    crowdsage::Taxon denied = row.denied == no_key ? crowdsage::Taxon() : data.taxon(row.denied);
    while (!answer.empty() && !denied.empty() && tree.parent(denied) != named.group()) {
        denied = tree.parent(denied);
    }
    if (!named.empty() || answer.empty()) {
        data.evidence.add_group_vote(item, {annotator, named.group(), suggested, row.mark != 0, denied});
    }
    return !named.empty() || answer.empty();
}

void add_votes(const Inputs& inputs, const std::string& duplicates, Dataset& data, Notes& notes) {
    const Rows<AnswerRow>& votes = inputs.votes;
    const bool keep_last = duplicates == "last";
    std::size_t repeats = 0;
    Examples unrelated;
    std::vector<ClassId> united;
    // Of one annotator's rows on one item, the first or last stands, with the other parts of its submission.
    const auto add_annotators_vote = [&](std::span<const AnswerRow*> rows) {
        const AnswerRow* chosen = keep_last ? rows.front() : rows.back();
        for (std::size_t i = 0; i < rows.size(); ++i) {  // To deny one label does not withdraw a vote for another.
            const AnswerRow* const next = rows[keep_last ? i : rows.size() - 1 - i];
            check_offered(votes, *next, next->label, "label", inputs, data);
            chosen = next->label == no_key && chosen->label != no_key && chosen->label != next->denied ? chosen : next;
        }
        AnswerRow standing = *chosen;
        std::span<const ClassId> answer = inputs.members(standing.label);
        // One vote denies one taxon. To have denied several classes is to hesitate among the rest, if those are few.
        const auto only_denies = [&](const AnswerRow* row) {
            return row->label == no_key && row->denied < data.classes.size();
        };
        const bool eliminates = rows.size() > 1 && data.classes.size() <= max_remaining + rows.size() &&
                                std::ranges::all_of(rows, only_denies);
        united.clear();
        for (Key id = 0; eliminates && id < data.classes.size(); ++id) {
            united.insert(united.end(), std::ranges::count(rows, id, &AnswerRow::denied) == 0 ? 1 : 0, ClassId{id});
        }
        answer = united.empty() ? answer : united;
        for (const AnswerRow* row : united.empty() ? rows : rows.first(0)) {
            if (row != chosen && row->submission != 0 && row->submission == standing.submission) {
                std::vector<ClassId> more;
                std::ranges::set_union(answer, inputs.members(row->label), std::back_inserter(more));
                answer = united = std::move(more);
                const bool same = std::ranges::equal(inputs.members(row->choices), inputs.members(standing.choices));
                standing.choices = same ? standing.choices : no_key;
            } else if (row != chosen && duplicates == "error") {
                refuse(votes.place(*row), ": annotator ", shown(data.annotators[row->annotator]),
                       " has already voted on item ", shown(data.items[row->item]), ", on ", votes.line(*chosen, *row),
                       "; keep one of the votes with ", option("duplicates", "last"), " or first");
            } else if (row != chosen) {
                ++repeats;
            }
        }
        if (add_vote(standing, answer, inputs, data)) {
            ++data.votes;
        } else {
            unrelated.add([&] { return votes.place(*chosen); });
        }
    };
    data.evidence.reserve_votes(votes.size());
    for_each_item(votes, data.items.size(), &AnswerRow::annotator,
                  [&](crowdsage::ItemId /*item*/, std::span<const AnswerRow*> rows) {
                      for (auto begin = rows.begin(), end = begin; begin != rows.end(); begin = end) {
                          end = std::find_if(begin, rows.end(), [&](const AnswerRow* row) {
                              return row->annotator != (*begin)->annotator;
                          });
                          add_annotators_vote({begin, end});
                      }
                  });
    data.votes = data.shards.sum(data.votes);
    repeats = data.shards.sum(repeats);
    if (unrelated.join(data.shards)) {
        note(notes, "left out ", counted(unrelated.count, "vote"),
             " for several groups that no group holds, such as in ", unrelated.first);
    }
    if (repeats > 0) {
        note(notes, "left out ", counted(repeats, "duplicate vote"), "; each annotator's ", duplicates,
             " vote on an item counts (", option("duplicates"), ")");
    }
}

/// A row that was drawn stays so, whatever other rows say of its item.
void add_draws(const Rows<AnswerRow>& known, Dataset& data) {
    std::map<Key, const AnswerRow*> drawn;
    known.for_each([&](const AnswerRow& row) {
        if (row.mark != 0 || row.chance() == 0) {
            return;
        }
        if (const auto [first, is_new] = drawn.emplace(row.item, &row); is_new) {
            data.drawn.push_back({crowdsage::ItemId{row.item}, row.chance()});
        } else if (first->second->chance() != row.chance()) {
            refuse(known.place(row), ": item ", shown(data.items[row.item]), " has another chance on ",
                   known.line(*first->second, row), ", so these are two audits; give the earlier rounds as ",
                   option("known"), " when you draw the next");
        }
    });
    known.for_each([&](const AnswerRow& row) {
        if (row.mark != 0 && !drawn.contains(row.item)) {
            data.evidence.set_picked(crowdsage::ItemId{row.item}, true);
        }
    });
}

}  // namespace

void add_answers(const Inputs& inputs, const ReadOptions& options, Dataset& data, Notes& notes) {
    add_votes(inputs, options.duplicates, data, notes);
    inputs.quiz_answers.for_each([&](const AnswerRow& row) {
        check_offered(inputs.quiz_answers, row, row.reference, "truth", inputs, data);
        check_offered(inputs.quiz_answers, row, row.label, "answer", inputs, data);
        const auto checked = [&](Key id) {
            if (id != no_key) {
                class_in(inputs.quiz_answers, row, static_cast<Key>(inputs.members(id).back()), "a quiz", data);
            }
            return inputs.members(id);
        };
        data.evidence.add_quiz_answer_view({crowdsage::AnnotatorId{row.annotator}, checked(row.reference)[0],
                                            checked(row.label), checked(row.choices)});
    });
    for_each_label(
        inputs.known, data.items, [&](Key id) { return data.name(data.taxon(id)); },
        [&](crowdsage::ItemId item, Key id) { data.evidence.set_known_taxon(item, data.taxon(id)); });
    add_draws(inputs.known, data);
}

}  // namespace support
