#include "tables.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <charconv>

#include "arrays.hpp"
#include "frames.hpp"

namespace binding {
namespace {

using support::AnswerRow;
using support::Key;
using support::no_key;

/// An argument of the call. Its offsets are the positions of its rows.
struct Argument : support::Source {
    using Source::Source;
    [[nodiscard]] std::string position(std::size_t offset) const override { return support::join("row ", offset); }
};

/// The keys of an array of whole numbers, or of a list of strings.
std::vector<Key> collect(nb::handle names, support::NameCollector& collector) {
    std::vector<Key> keys;
    if (nb::isinstance<nb::list>(names)) {
        for (const nb::handle name : names) {
            std::string_view text;
            if (!nb::try_cast(name, text)) {
                support::refuse("the id ", nb::repr(name).c_str(), " is not valid Unicode");
            }
            keys.push_back(collector.add(text));
        }
        return keys;
    }
    std::array<char, 24> digits{};
    for (const std::int64_t number : to_vector<std::int64_t>(names)) {
        keys.push_back(
            collector.add({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr}));
    }
    return keys;
}

/// Reads a table's columns into the members of its rows.
template <class Row>
class Columns {
public:
    Columns(nb::handle table, support::Rows<Row>& all) : table_(table) {
        const auto positions = nb::cast<Array<Code>>(table["row"]);
        all.blocks.push_back({std::make_shared<Argument>(nb::cast<std::string>(table["name"]))});
        rows = &all.blocks.back().rows;
        rows->resize(positions.size());
        read<Code>("row", &Row::at, [](Code position) { return static_cast<std::uint32_t>(position); });
    }

    /// A column that the table lacks leaves the member as it is.
    template <class Value, class Member>
    void read(const char* column, Member Row::*member, const auto& convert) const {
        if (nb::cast<nb::dict>(table_).contains(column)) {
            const auto values = nb::cast<Array<Value>>(table_[column]);
            if (values.size() != rows->size()) {
                support::refuse("the column ", column, " is not as long as the others");
            }
            for (std::size_t row = 0; row < values.size(); ++row) {
                (*rows)[row].*member = convert(values.data()[row]);
            }
        }
    }

    std::vector<Row>* rows;

private:
    nb::handle table_;
};

}  // namespace

Tables::Tables(const nb::dict& arrays, std::size_t threads)
    : options_(to_options(arrays["reading"], threads)), notes_(nb::cast<support::Notes>(arrays["notes"])) {
    const std::vector<Key> items = collect(arrays["items"], names_.items[0]);
    const std::vector<Key> annotators = collect(arrays["annotators"], names_.annotators[0]);
    const std::vector<Key> labels = collect(arrays["labels"], names_.labels[0]);
    const auto item = [&](Code code) { return items.at(code); };
    const auto annotator = [&](Code code) { return annotators.at(code); };
    const auto label = [&](Code code) { return labels.at(code); };
    const auto label_or_none = [&](Code code) { return code == -1 ? no_key : label(code); };

    // The codes -2, -3 and so on are lists of labels.
    std::vector<Key> lists;
    const std::vector<Code> members = to_vector<Code>(arrays["list_members"]);
    std::vector<Key> keys;
    for (std::size_t next = 0; const Code size : to_vector<Code>(arrays["list_sizes"])) {
        for (keys.clear(); std::ssize(keys) < std::max<Code>(size, 1);) {
            keys.push_back(label(members.at(next++)));
        }
        std::ranges::sort(keys);
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
        lists.push_back(support::list_key + static_cast<Key>(lists.size()));
        names_.lists[0].push_back(keys);
    }
    const auto list = [&](Code code) { return code < -1 ? lists.at(-2 - code) : label(code); };

    for (const auto& [name, answers] : {std::pair{"votes", &inputs_.votes},
                                        {"quiz_answers", &inputs_.quiz_answers},
                                        {"known", &inputs_.known},
                                        {"examples", &inputs_.examples},
                                        {"features", &inputs_.features.items},
                                        {"classes", &inputs_.classes}}) {
        if (arrays.contains(name) && nb::cast<nb::dict>(arrays[name]).contains("text")) {
            files_[name] = to_file(arrays[name]);
        } else if (arrays.contains(name)) {
            const nb::object table = arrays[name];
            const Columns columns(table, *answers);
            columns.read<Code>("item", &AnswerRow::item, item);
            columns.read<Code>("annotator", &AnswerRow::annotator, annotator);
            const auto list_or_none = [&](Code code) { return code == -1 ? no_key : list(code); };
            columns.read<Code>("label", &AnswerRow::label, list_or_none);
            columns.read<Code>("choices", &AnswerRow::choices, list_or_none);
            columns.read<Code>("reference", &AnswerRow::reference, label_or_none);
            if (nb::cast<nb::dict>(table).contains("exposed")) {
                for (const Code row : to_vector<Code>(table["exposed"])) {
                    columns.rows->at(row).mark = 1;
                }
            }
            if (nb::cast<nb::dict>(table).contains("chance")) {
                for (std::size_t row = 0; const float chance : to_vector<float>(table["chance"])) {
                    columns.rows->at(row++).set_chance(chance);
                }
            }
        }
    }
    for (const nb::handle table : nb::cast<nb::list>(arrays["priors"])) {
        inputs_.priors.emplace_back();
        if (prior_files_.emplace_back(nb::cast<nb::dict>(table).contains("text") ? to_file(table) : nullptr)) {
            continue;
        }
        const Columns columns(table, inputs_.priors.back());
        columns.read<Code>("item", &support::PriorRow::item, item);
        columns.read<Code>("label", &support::PriorRow::label, label);
        columns.read<float>("probability", &support::PriorRow::score, std::identity());
    }
    if (arrays.contains("features")) {
        const auto numbers = nb::cast<nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>>(
            arrays["features"]["numbers"]);
        const Eigen::Map<const Eigen::MatrixXf> by_column(numbers.data(), static_cast<Eigen::Index>(numbers.shape(1)),
                                                          static_cast<Eigen::Index>(numbers.shape(0)));
        inputs_.features.numbers = support::checked_features("features", by_column.transpose());
    }
    if (arrays.contains("taxonomy")) {
        files_["taxonomy"] = to_file(arrays["taxonomy"]);
        inputs_.tree_file = "taxonomy";
        names_.has_taxonomy = true;
    }
    for (const std::size_t entry : nb::cast<std::vector<std::size_t>>(arrays["used_columns"])) {
        names_.columns.at(entry).used = true;
    }

    // give_ids() fills the rows below with the id of each item and annotator.
    std::ranges::transform(labels, std::back_inserter(labels_), [&](Key key) { return names_.labels[0].name(key); });
    items_ = items.size();
    annotators_ = annotators.size();
    std::vector<AnswerRow>& rows = inputs_.others.blocks.emplace_back().rows;
    rows.resize(std::max(items_, annotators_));
    for (const auto& [member, all] : {std::pair{&AnswerRow::item, &items}, {&AnswerRow::annotator, &annotators}}) {
        for (std::size_t code = 0; code < all->size(); ++code) {
            rows[code].*member = (*all)[code];
        }
    }
}

support::Dataset Tables::build(Codes& codes) {
    support::Inputs inputs = std::move(inputs_);
    for (const auto& [name, answers, schema] : {std::tuple{"votes", &inputs.votes, &support::vote_schema},
                                                {"quiz_answers", &inputs.quiz_answers, &support::quiz_schema},
                                                {"known", &inputs.known, &support::audit_schema},
                                                {"examples", &inputs.examples, &support::known_schema}}) {
        if (files_.contains(name)) {
            *answers = read_answers({files_[name]}, *schema, names_);
        }
    }
    for (std::size_t place = 0; place < prior_files_.size(); ++place) {
        if (prior_files_[place]) {
            inputs.priors[place] = read_priors(prior_files_[place], names_);
        }
    }
    support::TaxonFinder taxa(read_checklist(files_["taxonomy"], names_), options_);
    names_.check_columns();
    support::Dataset data;
    data.notes = notes_;
    give_ids(names_, taxa, names_.parallel, inputs, data);

    // id_of(code) may be no_key.
    const auto first_codes = [](std::size_t ids, std::size_t given, const auto& id_of, const auto& name,
                                std::vector<std::string>& added) {
        std::vector<Code> first(ids, -1);
        for (std::size_t code = given; code-- > 0;) {
            if (const Key id = id_of(code); id != no_key) {
                first[id] = static_cast<Code>(code);
            }
        }
        for (Key id = 0; id < ids; ++id) {
            if (first[id] < 0) {
                first[id] = static_cast<Code>(given + added.size());
                added.push_back(name(id));
            }
        }
        return first;
    };
    const std::vector<AnswerRow>& rows = inputs.others.blocks[0].rows;
    codes.classes = data.classes.size();
    codes.items = first_codes(
        data.items.size(), items_, [&](std::size_t code) { return rows[code].item; },
        [&](Key id) { return data.items[id]; }, codes.new_items);
    codes.annotators = first_codes(
        data.annotators.size(), annotators_, [&](std::size_t code) { return rows[code].annotator; },
        [&](Key id) { return data.annotators[id]; }, codes.new_annotators);
    const auto label_id = [&](std::size_t code) {
        const auto group = data.groups.find(labels_[code]);
        return data.classes.find(labels_[code]).value_or(group ? *group + static_cast<Key>(codes.classes) : no_key);
    };
    codes.labels = first_codes(
        codes.classes + data.groups.size(), labels_.size(), label_id, [&](Key id) { return data.name(data.taxon(id)); },
        codes.new_labels);
    add_evidence(inputs, options_, data);
    return data;
}

nb::dict Codes::new_names() const {
    nb::dict names;
    names["items"] = new_items;
    names["annotators"] = new_annotators;
    names["labels"] = new_labels;
    return names;
}

}  // namespace binding
