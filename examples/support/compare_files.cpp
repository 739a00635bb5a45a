// Warnings of names that are probably not what was meant.

#include "support/inputs.hpp"

namespace support {
namespace {

/// Which items, annotators and classes a file mentions, by id. A list is empty if the file has none. The items are
/// this shard's.
struct Usage {
    std::string file{};
    std::vector<char> items{}, annotators{}, labels{};

    template <class Row>
    Usage& add(const Rows<Row>& all, const Inputs& inputs, const Dataset& data, Key Row::*label = &Row::label) {
        file += join(file.empty() ? "" : " or ", all.name());
        const auto mark = [](std::vector<char>& marks, std::size_t id, std::size_t size) {
            if (id < size) {
                marks.resize(size);
                marks[id] = 1;
            }
        };
        all.for_each([&, classes = data.classes.size(), size = data.items.size()](const Row& row) {
            if constexpr (std::is_same_v<Row, AnswerRow>) {
                mark(annotators, row.annotator, data.annotators.size());
                std::ranges::for_each(inputs.members(row.*label), [&](auto id) { mark(labels, index(id), classes); });
            } else {
                mark(labels, row.label, classes);
            }
            if constexpr (requires { row.item; }) {
                mark(items, row.item, size);
            }
        });
        unite(annotators, data.shards);
        unite(labels, data.shards);
        return *this;
    }

private:
    static void unite(std::vector<char>& marks, const Communicator& shards) {
        const auto sizes = shards.gather(std::vector{marks.size()});
        const std::vector<char> all = shards.gather(marks);
        marks.resize(std::ranges::max(sizes));
        for (std::size_t position = 0; position < all.size(); ++position) {
            marks[position % marks.size()] = static_cast<char>(marks[position % marks.size()] | all[position]);
        }
    }
};

void warn_if_apart(const Usage& a, const Usage& b, std::vector<char> Usage::*list, const char* kind, const Names& names,
                   const Communicator& shards, Notes& notes) {
    const auto example = [&](const std::vector<char>& used) {
        return first_text(used.empty() ? "" : shown(names[std::ranges::find(used, 1) - used.begin()]), shards);
    };
    const std::string of_a = example(a.*list);
    const std::string of_b = example(b.*list);
    const auto [in_a, in_b] = std::ranges::mismatch(a.*list, b.*list, [](char x, char y) { return (x & y) == 0; });
    if (!shards.any(in_a != (a.*list).end() && in_b != (b.*list).end()) && !of_a.empty() && !of_b.empty()) {
        warn(notes, a.file, " and ", b.file, " share no ", kind, ", so the ids probably do not match: one has ", of_a,
             " and the other ", of_b);
    }
}

void warn_of_odd_names(const Dataset& data, Notes& notes) {
    const auto warn_of_each = [&](const Names& names, const char* kind, std::initializer_list<const char*> odd,
                                  std::string_view fault) {
        for (const char* const name : odd) {
            if (data.shards.any(names.find(name).has_value())) {
                warn(notes, "the ", kind, " ", shown(name), " looks like ", fault,
                     &names == &data.classes ? join("; --no-vote ", shown(name), " skips it") : "");
            }
        }
    };
    warn_of_each(data.items, "item", {"Total", "TOTAL", "Totals", "Grand Total", "Sum"},
                 "a row of totals; if so, remove it");
    for (const auto& [names, kind] :
         {std::pair{&data.items, "item"}, {&data.annotators, "annotator"}, {&data.classes, "label"}}) {
        warn_of_each(*names, kind,
                     {"NA", "NaN", "nan", "inf", "N/A", "n/a", "NULL", "null", "-", "?", "#N/A", "#DIV/0!", "#NAME?",
                      "#REF!", "#VALUE!"},
                     "a missing value, but is read as a name");
    }
    // -1 and 1 are the usual names of two classes.
    if (!data.classes.find("-2") && (data.classes.size() != 2 || !data.classes.find("1") || !data.classes.find("-1"))) {
        warn_of_each(data.classes, "label", {"-1", "-1.0", "-9", "-99", "-100", "-999"},
                     "\"no vote\", but is read as a class");
    }
    if (data.classes.size() == 1) {
        warn(notes, "only one class was seen, ", shown(data.classes[0]),
             ", so its probability is always 1; name the others with --classes, ",
             "and note that an empty label is a skip");
    }
}

}  // namespace

std::vector<Key> compare_files(const Inputs& inputs, const ReadOptions& options, const Dataset& data, Notes& notes) {
    Usage votes, priors, quizzes, known, classes, tree;
    votes.add(inputs.votes, inputs, data);
    std::ranges::for_each(inputs.priors, [&](const Rows<PriorRow>& file) { priors.add(file, inputs, data); });
    quizzes.add(inputs.quiz_answers, inputs, data, &AnswerRow::reference);
    classes.add(inputs.classes, inputs, data);
    const Usage& main = votes.labels.empty() ? priors : votes;
    warn_if_apart(votes, priors, &Usage::items, "item", data.items, data.shards, notes);
    warn_if_apart(votes, quizzes, &Usage::annotators, "annotator", data.annotators, data.shards, notes);
    warn_if_apart(main, known.add(inputs.known, inputs, data), &Usage::items, "item", data.items, data.shards, notes);
    for (const Usage* other : {&priors, &quizzes, &known, &tree.add(inputs.links, inputs, data)}) {
        warn_if_apart(main, *other, &Usage::labels, "label", data.classes, data.shards, notes);
    }
    warn_of_odd_names(data, notes);
    Examples unheard_of;
    inputs.known.for_each([&](const AnswerRow& row) {
        const auto has_it = [&](const Usage* file) { return !file->labels.empty() && file->labels[row.label] != 0; };
        if (row.chance() > 0 && row.label < data.classes.size() &&
            std::ranges::none_of(std::array{&votes, &priors, &classes, &tree}, has_it)) {
            unheard_of.add([&] { return join(shown(data.classes[row.label]), " in ", inputs.known.place(row)); });
        }
    });
    if (unheard_of.count > 0) {
        warn(notes, "no other file has the label of ", counted(unheard_of.count, "audited item"), ", such as ",
             unheard_of.first,
             "; if that is no new class, mend its spelling, or leave it blank where the expert could not tell");
    }

    std::vector<Key> outside;
    for (const std::string& name : options.none) {
        if (data.groups.find(trim(name))) {
            refuse("--none is ", shown(name), ", which is a group of the taxonomy; it must be a label of its own");
        }
        const auto label = data.classes.find(trim(name));
        label ? outside.push_back(*label) : warn(notes, "--none is ", shown(name), ", which no file has");
    }
    const std::size_t named = outside.size();
    for (Key id = 0; !tree.labels.empty() && !priors.labels.empty() && id < votes.labels.size(); ++id) {
        const auto has_it = [id](const Usage* file) { return !file->labels.empty() && file->labels[id] != 0; };
        if (has_it(&votes) && std::ranges::none_of(std::array{&tree, &priors, &classes, &quizzes}, has_it) &&
            std::ranges::count(std::span(outside).first(named), id) == 0) {
            outside.push_back(id);
        }
    }
    if (outside.size() > named) {
        note(notes, "neither the taxonomy nor the classifier has ", counted(outside.size() - named, "voted label"),
             ", such as ", shown(data.classes[outside[named]]),
             "; each is taken to mean something outside the list, as with --none");
    }
    return outside;
}

}  // namespace support
