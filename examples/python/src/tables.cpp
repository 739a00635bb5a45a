#include "tables.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <charconv>

#include "arrays.hpp"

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

/// The parser of files checks this as it reads.
void check_choices(const support::Rows<AnswerRow>& answers, bool is_quiz, const support::Inputs& inputs,
                   const support::Dataset& data) {
    answers.for_each([&](const AnswerRow& row) {
        for (const Key id : {row.label, is_quiz ? row.reference : no_key}) {
            for (const crowdsage::ClassId part : inputs.members(row.choices == no_key ? no_key : id)) {
                if (!std::ranges::binary_search(inputs.members(row.choices), part)) {
                    support::refuse(answers.place(row), ": ",
                                    support::shown(data.name(data.taxon(static_cast<Key>(part)))),
                                    " is not among those in the column choices");
                }
            }
        }
    });
}

}  // namespace

Tables::Tables(const nb::dict& arrays, std::size_t threads)
    : options_{.duplicates = nb::cast<std::string>(arrays["duplicates"]),
               .threads = threads,
               .none = nb::cast<std::vector<std::string>>(arrays["none"]),
               .logits = nb::cast<bool>(arrays["logits"])} {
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
        if (arrays.contains(name)) {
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
        const Columns columns(table, inputs_.priors.emplace_back());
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
        const nb::object table = arrays["taxonomy"];
        const Columns columns(table, inputs_.links);
        columns.read<Code>("label", &support::LinkRow::label, label);
        columns.read<Code>("parent", &support::LinkRow::parent, label_or_none);
        columns.read<Code>("gap", &support::LinkRow::gap, [](Code gap) { return static_cast<std::uint32_t>(gap); });
    }

    // These rows come back with each value's id.
    std::vector<AnswerRow>& rows = inputs_.others.blocks.emplace_back().rows;
    rows.resize(std::max({items.size(), annotators.size(), labels.size()}));
    for (const auto& [member, all] :
         {std::pair{&AnswerRow::item, &items}, {&AnswerRow::annotator, &annotators}, {&AnswerRow::label, &labels}}) {
        for (std::size_t code = 0; code < all->size(); ++code) {
            rows[code].*member = (*all)[code];
        }
    }
}

support::Dataset Tables::build(Codes& codes) {
    support::Dataset data;
    support::Inputs inputs = std::move(inputs_);
    give_ids(names_, crowdsage::Parallel(options_.threads), inputs, data);
    const auto first_codes = [&](Key AnswerRow::*member, std::size_t ids) {
        const std::vector<AnswerRow>& rows = inputs.others.blocks[0].rows;
        std::vector<Code> first(ids);
        for (std::size_t code = rows.size(); code-- > 0;) {
            if (rows[code].*member != no_key) {
                first[rows[code].*member] = static_cast<Code>(code);
            }
        }
        return first;
    };
    codes = {first_codes(&AnswerRow::item, data.items.size()),
             first_codes(&AnswerRow::annotator, data.annotators.size()),
             first_codes(&AnswerRow::label, data.classes.size() + data.groups.size()), data.classes.size()};
    check_choices(inputs.votes, /*is_quiz=*/false, inputs, data);
    check_choices(inputs.quiz_answers, /*is_quiz=*/true, inputs, data);
    add_evidence(inputs, options_, data, [](support::Notes& /*notes*/) {});
    return data;
}

}  // namespace binding
