// Names that are probably not what was meant.

#include <set>

#include "support/inputs.hpp"
#include "support/taxa/scientific_name.hpp"

namespace support {
namespace {

/// Which items, annotators and classes a file mentions, by id. The items are this shard's.
struct Usage {
    std::string file{};
    std::vector<char> items, annotators, labels;

    explicit Usage(const Dataset& data)
        : items(data.items.size()),
          annotators(data.annotators.size()),
          labels(data.classes.size() + data.groups.size()) {}

    template <class Row>
    Usage& add(const Rows<Row>& all, const Inputs& inputs, const Dataset& data, Key Row::*label = &Row::label) {
        file += join(file.empty() ? "" : " or ", all.name());
        const auto mark = [](std::vector<char>& marks, std::size_t id) {
            id < marks.size() ? void(marks[id] = 1) : void();
        };
        all.for_each([&](const Row& row) {
            mark(items, row.item);
            if constexpr (std::is_same_v<Row, AnswerRow>) {
                mark(annotators, row.annotator);
                std::ranges::for_each(inputs.members(row.*label), [&](auto id) { mark(labels, index(id)); });
            } else {
                mark(labels, inputs.meanings[row.label].id);
            }
        });
        for (std::vector<char>* marks : {&annotators, &labels}) {
            const std::vector<char> shared = data.shards.gather(*marks);
            for (std::size_t position = 0; position < shared.size(); ++position) {
                mark(*marks, shared[position] != 0 ? position % marks->size() : nowhere);
            }
        }
        return *this;
    }
};

/// "votes.csv: ", for the first of the files that has a name.
std::string file_with(std::span<const Usage> files, std::vector<char> Usage::*list, std::size_t id) {
    auto found = std::ranges::find_if(
        files, [&](const Usage& file) { return id < (file.*list).size() && (file.*list)[id] != 0; });
    found = found != files.end() ? found : std::ranges::find_if_not(files, &std::string::empty, &Usage::file);
    return found != files.end() ? found->file + ": " : "";
}

/// Says so if two files have names of a kind, and share none. One name alone may differ by chance.
void check_shared(const Usage& a, const Usage& b, std::vector<char> Usage::*list, const char* kind, const Names& names,
                  const Dataset& data, Notes& notes, const ReadOptions* stops) {
    const std::span in_a((a.*list).data(), names.size());
    const std::span in_b((b.*list).data(), names.size());
    const auto example = [&](std::span<const char> used) {
        const auto first = static_cast<std::size_t>(std::ranges::find(used, 1) - used.begin());
        return first_text(first < used.size() ? shown(names[first]) : "", data.shards);
    };
    const std::string of_a = example(in_a);
    const std::string of_b = example(in_b);
    const bool several =
        std::min(data.shards.sum(std::ranges::count(in_a, 1)), data.shards.sum(std::ranges::count(in_b, 1))) > 1;
    if (!data.shards.any(std::ranges::mismatch(in_a, in_b, [](char x, char y) { return (x & y) == 0; }).in1 !=
                         in_a.end()) &&
        !of_a.empty() && !of_b.empty()) {
        const Message fault{join(a.file, " and ", b.file, " share no ", kind,
                                 ", so the ids probably do not match: one has ", of_a, " and the other ", of_b)};
        stops != nullptr&& several ? stops->doubt("unmatched", notes, fault, {"write them alike"}) : warn(notes, fault);
    }
}

/// Calls visit(first, second) for names that are the same without case, spacing, an author or a point at their end.
void for_look_alikes(std::size_t count, const auto& name, const auto& visit) {
    tsl::robin_map<std::string, std::size_t> first(2 * count);
    for (std::size_t id = 0; id < count; ++id) {
        std::string key = fold(name(id));
        key.resize(key.size() - (has_point_zero(key) ? 2 : (key.ends_with('.') ? 1 : 0)));
        if (const std::size_t other = first.emplace(std::move(key), id).first->second; other != id) {
            visit(other, id);
        }
    }
}

/// `listed` has the labels that a list of classes, a taxonomy or a classifier vouches for.
void check_labels(const Dataset& data, std::span<const Usage> files, const std::vector<char>& listed,
                  const ReadOptions& options, Notes& notes) {
    const auto name = [&](std::size_t id) { return data.name(data.taxon(static_cast<Key>(id))); };
    // -1 and 1 are the usual names of two classes.
    const bool is_scale = data.classes.find("-2") || (data.classes.size() == 2 && data.classes.find("1"));
    std::set<std::string> genera;
    for (std::size_t id = 0; id < data.classes.size(); ++id) {
        const ScientificName parsed(name(id));
        genera.insert(parsed.words > 1 ? parsed.genus() : "");
    }
    for (std::size_t id = 0; id < data.classes.size(); ++id) {
        const std::string label = listed[id] == 0 ? name(id) : "";
        const std::size_t joint = label.find_first_of("#,;\n");
        const auto is_label = [&](const std::string& part) { return data.classes.find(trim(part)).has_value(); };
        if (!label.empty() && (is_missing_value(label) || (!is_scale && fits("-1 -1.0 -9 -99 -100 -999", label)))) {
            options.doubt("odd-names", notes,
                          {join(file_with(files, &Usage::labels, id), "the label ", shown(label),
                                " looks like \"no vote\", but would be a class")},
                          when(true, "skip it with ", option("no-vote", shown(label))));
        } else if (const ScientificName parsed(label); parsed.vague && genera.contains(parsed.bare)) {
            options.doubt("odd-names", notes,
                          {join(file_with(files, &Usage::labels, id), "the label ", shown(label),
                                " would compete with the species of its genus")},
                          when(true, "make it a group with ", option("taxonomy")));
        } else if (joint != nowhere && !parse_number(label, false) &&
                   std::ranges::all_of(split(label, label.substr(joint, 1)), is_label)) {
            options.doubt("lists", notes,
                          {join(file_with(files, &Usage::labels, id), "the label ", shown(label),
                                " looks like a list of labels, but would be one class")},
                          when(true, "split it with ",
                               option("split", label[joint] == '\n' ? "\"\\n\"" : shown(label.substr(joint, 1)))));
        }
    }
    const auto bare = [&](std::size_t id) {
        const ScientificName parsed(name(id));
        return parsed.words > 1 && !options.raw && (!parsed.unsure || data.classes.find(parsed.bare)) ? parsed.bare
                                                                                                      : name(id);
    };
    for_look_alikes(listed.size(), bare, [&](std::size_t one, std::size_t other) {
        if (listed[one] == 0 || listed[other] == 0) {
            const std::string pair =
                listed[one] != 0 ? join(name(other), "=", name(one)) : join(name(one), "=", name(other));
            options.doubt("look-alikes", notes,
                          {join(file_with(files, &Usage::labels, listed[one] != 0 ? other : one), "the label ",
                                shown(name(one)), other < data.classes.size() ? " and the label " : " and the group ",
                                shown(name(other)), " differ only in case, spacing, a point or an author")},
                          when(true, "join them with ", option("rename", shown(pair))));
        }
    });
    if (data.classes.size() == 1) {
        warn(notes, "only one class was seen, ", shown(data.classes[0]),
             ", so its probability is always 1; name the others with ", option("classes"),
             ", and note that an empty label is a skip");
    }
}

void check_ids(const Dataset& data, std::span<const Usage> files, const ReadOptions& options, Notes& notes) {
    for (const auto& [names, kind, list] :
         {std::tuple{&data.items, "item", &Usage::items}, {&data.annotators, "annotator", &Usage::annotators}}) {
        std::string fault;
        for (std::size_t i = 0; i < names->texts.size() && fault.empty(); ++i) {
            const std::string_view name = names->texts[i];
            const bool is_total = names == &data.items && (name == "Total" || name == "TOTAL" || name == "Totals" ||
                                                           name == "Grand Total" || name == "Sum");
            const bool may_be_number =
                name.size() < 24 &&
                (name[0] == '\xEF' || (is_digit(name[0]) && name.size() > 4 &&
                                       std::string_view(",eE").find(name[name.size() - 4]) != nowhere));
            if (is_total || is_missing_value(name) || (may_be_number && parse_number(name, false))) {
                fault = join(
                    file_with(files, list, names->numbers.size() + i), "the ", kind, " ", shown(name), " looks like ",
                    is_total
                        ? "a row of totals"
                        : (may_be_number ? "a number that a spreadsheet has formatted or rounded" : "a missing value"));
            }
        }
        if (fault = first_text(fault, data.shards); !fault.empty()) {
            options.doubt("odd-names", notes, {fault}, {"mend the file"});
        }
    }
    Examples alike;
    for_look_alikes(
        data.annotators.texts.size(), [&](std::size_t id) { return data.annotators.texts[id]; },
        [&](std::size_t one, std::size_t other) {
            alike.add(
                [&] { return join(shown(data.annotators.texts[one]), " and ", shown(data.annotators.texts[other])); });
        });
    if (alike.count > 0) {
        warn(notes, "the annotators ", alike.first, " differ only in case, spacing or a point, and are kept apart");
    }
}

}  // namespace

std::vector<Key> compare_files(const Inputs& inputs, const ReadOptions& options, const Dataset& data, Notes& notes) {
    std::vector<Usage> files(5, Usage(data));
    Usage &votes = files[0], &priors = files[1], &quizzes = files[2], &known = files[3], &classes = files[4];
    votes.add(inputs.votes, inputs, data);
    std::ranges::for_each(inputs.priors, [&](const Rows<PriorRow>& file) { priors.add(file, inputs, data); });
    quizzes.add(inputs.quiz_answers, inputs, data, &AnswerRow::reference);
    known.add(inputs.known, inputs, data);
    classes.add(inputs.classes, inputs, data);
    std::vector<char> listed(votes.labels.size(), 1);
    std::ranges::for_each(inputs.meanings, [&](const auto& label) {
        listed[label.id] = label.placed || priors.labels[label.id] != 0 || classes.labels[label.id] != 0 ||
                           std::ranges::all_of(files, &std::string::empty, &Usage::file);  // A header alone names it.
    });
    std::vector<Key> outside;
    for (const std::string& name : options.none) {
        if (data.groups.find(trim(name))) {
            refuse(option("none"), " is ", shown(name),
                   ", which is a group of the taxonomy; it must be a label of its own");
        }
        const auto label = data.classes.find(trim(name));
        label ? outside.push_back(*label) : warn(notes, option("none"), " is ", shown(name), ", which no input has");
    }
    std::ranges::for_each(outside, [&](Key id) { listed[id] = 1; });
    check_labels(data, files, listed, options, notes);
    check_ids(data, files, options, notes);
    const Usage& main = inputs.votes.blocks.empty() ? priors : votes;
    check_shared(votes, priors, &Usage::items, "item", data.items, data, notes, &options);
    check_shared(main, known, &Usage::items, "item", data.items, data, notes,
                 inputs.features.items.blocks.empty() ? &options : nullptr);
    check_shared(votes, quizzes, &Usage::annotators, "annotator", data.annotators, data, notes, nullptr);
    for (const Usage* other : {&priors, &quizzes, &known}) {
        check_shared(main, *other, &Usage::labels, "label", data.classes, data, notes,
                     other != &quizzes ? &options : nullptr);
    }
    Examples unheard_of;
    inputs.known.for_each([&](const AnswerRow& row) {
        if (row.chance() > 0 && row.label < data.classes.size() && listed[row.label] == 0 &&
            votes.labels[row.label] == 0) {
            unheard_of.add([&] { return join(shown(data.classes[row.label]), " in ", inputs.known.place(row)); });
        }
    });
    if (unheard_of.count > 0) {
        warn(notes, "no other file has the label of ", counted(unheard_of.count, "audited item"), ", such as ",
             unheard_of.first,
             "; if that is no new class, mend its spelling, or leave it blank where the expert could not tell");
    }
    const std::size_t named = outside.size();
    for (Key id = 0; !inputs.tree_file.empty() && !priors.file.empty() && id < data.classes.size(); ++id) {
        outside.insert(outside.end(), votes.labels[id] != 0 && listed[id] == 0 && quizzes.labels[id] == 0 ? 1 : 0, id);
    }
    if (outside.size() > named) {
        note(notes, "neither the taxonomy nor the classifier has ", counted(outside.size() - named, "voted label"),
             ", such as ", shown(data.classes[outside[named]]),
             "; each is taken to mean something outside the list, as with ", option("none"));
    }
    Examples lacking;
    for (const auto& label : inputs.meanings) {
        if (!inputs.tree_file.empty() && !label.listed && main.labels[label.id] != 0 &&
            std::ranges::count(outside, label.id) == 0) {
            lacking.add([&] { return shown(data.name(data.taxon(label.id))); });
        }
    }
    if (lacking.count > 0) {
        warn(notes, counted(lacking.count, "label"), " of ", main.file, " ", lacking.count > 1 ? "are" : "is",
             " not in the taxonomy ", inputs.tree_file, ", such as ", lacking.first,
             "; each is a class, under its genus if the taxonomy has that");
    }
    return outside;
}

}  // namespace support
