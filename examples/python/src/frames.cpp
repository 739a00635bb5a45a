#include "frames.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "module.hpp"
#include "support/exports/packed_answer.hpp"
#include "support/tables/table.hpp"

namespace binding {
namespace {

namespace nb = nanobind;
using support::Role;

struct Frame : support::TextFile {
    using TextFile::TextFile;

    [[nodiscard]] bool is_frame() const noexcept override { return true; }
    /// Rows are counted from 0, and the header has no number.
    [[nodiscard]] std::string position(std::size_t offset) const override {
        std::size_t ends = 0;
        bool quoted = false;
        for (const char c : text().substr(0, offset)) {
            quoted = quoted != (c == '"');
            ends += c == '\n' && !quoted ? 1 : 0;
        }
        return ends == 0 ? "" : support::join("row ", ends - 1);
    }
};

const support::Schema& schema_for(const std::string& kind) {
    const std::map<std::string, const support::Schema*> schemas{{"votes", &support::vote_schema},
                                                                {"priors", &support::prior_schema},
                                                                {"quiz_answers", &support::quiz_schema},
                                                                {"known", &support::audit_schema},
                                                                {"examples", &support::known_schema}};
    return *schemas.at(kind);
}

/// What the columns hold, by a frame's first rows. A table that is not plain has no roles, and is read whole as text.
nb::dict find_layout(nb::handle sample, const std::string& kind, nb::handle settings) {
    const support::ReadOptions options = to_options(settings, 1);
    support::Notes notes;
    support::Reading reading{support::Collected(1), options, notes};
    const support::Table table(to_file(sample), schema_for(kind), reading);
    const auto has = [&](Role role) { return table.has(role); };
    nb::dict found;
    if (table.platform != nullptr || table.by_person || table[Role::item].size() > 1 || table[Role::label].size() > 1 ||
        std::ranges::any_of(std::array{Role::status, Role::submission, Role::workflow, Role::question, Role::denied},
                            has)) {
        return found;
    }
    for (const auto* fields : {&table.schema.required, &table.schema.optional}) {
        for (const support::Field& field : *fields) {
            if (has(field.role)) {
                found[std::string(field.name).c_str()] = table[field.role][0];
            }
        }
    }
    nb::list wide;
    if (kind == "priors") {
        for (const auto& [column, label, percent] : score_columns(table)) {
            wide.append(nb::make_tuple(column, label == table.names[column] ? nb::none() : nb::cast(label), percent));
        }
    }
    found["scores"] = wide;
    found["wide"] = table.wide;
    found["notes"] = notes;
    std::vector<std::size_t> used;
    for (std::size_t entry = 0; entry < reading.columns.size(); ++entry) {
        used.insert(used.end(), reading.columns[entry].used ? 1 : 0, entry);
    }
    found["used"] = used;
    return found;
}

/// The position of the one column that has a usual name for the item or the label, other than an everyday word.
std::optional<std::size_t> find_column(std::vector<std::string> names, const std::string& role) {
    std::ranges::transform(names, names.begin(), support::column_key);
    const support::Match found = support::match(support::known_schema.required[role == "item" ? 0 : 1].usual, names);
    return found.columns.empty() || found.loose ? std::nullopt : std::optional(found.columns[0]);
}

}  // namespace

support::File to_file(nb::handle table) {
    const auto text = nb::cast<nb::bytes>(table["text"]);
    return std::make_shared<Frame>(nb::cast<std::string>(table["name"]), std::string(text.c_str(), text.size()));
}

support::ReadOptions to_options(nb::handle reading, std::size_t threads) {
    const auto text = [&](const char* name) { return nb::cast<std::string>(reading[name]); };
    const auto texts = [&](const char* name) { return nb::cast<std::vector<std::string>>(reading[name]); };
    const auto flag = [&](const char* name) { return nb::cast<bool>(reading[name]); };
    return {.columns = texts("columns"),
            .layout = text("layout"),
            .duplicates = text("duplicates"),
            .workflow = text("workflow"),
            .question = text("question"),
            .percent = flag("percent"),
            .raw = flag("raw"),
            .threads = threads,
            .none = texts("none"),
            .no_vote = texts("no_vote"),
            .logits = flag("logits"),
            .rank = text("rank"),
            .split = text("split"),
            .rename = texts("rename"),
            .allow = texts("allow")};
}

void bind_layout(nb::module_& module) {
    module.def("find_layout", find_layout);
    module.def("find_column", find_column);
    module.def("is_packed", [](const std::string& cell) { return support::is_packed(cell); });
    module.def("doubt_kinds", [] { return support::doubt_kinds; });
}

}  // namespace binding
