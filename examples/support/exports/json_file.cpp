// JSON of any shape that is known becomes CSV, so that all files are read by the same rules.

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "support/output/csv_writer.hpp"
#include "support/tables/reading.hpp"

namespace support {
namespace {

using Json = nlohmann::json;
/// The members of the outermost object, in order.
using Members = std::vector<std::pair<std::string, Json>>;

const Json& member(const Json& object, const std::string& key) {
    static const Json nothing;
    return object.contains(key) ? object[key] : nothing;
}

std::string cell_of(const Json& value) {
    return value.is_string() ? value.get<std::string>()
                             : std::string(without_point_zero(value.is_null() ? "" : value.dump()));
}

class Converter {
public:
    Converter(const TextFile& file, const Schema& schema, const Reading& reading)
        : file_(file), schema_(schema), reading_(reading) {}

    /// A task of Label Studio's full export gives a record for each annotation.
    void add_record(Json record) {
        if (!record.is_object()) {
            refuse(file_.name(), ": a record of this JSON is no object; write it with pandas' orient=\"records\"");
        } else if (!record.contains("data") || !member(record, "annotations").is_array()) {
            return records_.push_back(std::move(record));
        }
        for (const Json& annotation : record["annotations"].empty() ? Json::array({Json()}) : record["annotations"]) {
            const Json& by = member(annotation, "completed_by");
            records_.emplace_back(record["data"].is_object() ? record["data"] : Json::object())
                .update({{"id", member(record, "id")},
                         {"annotation_id", member(annotation, "id")},
                         {"annotator", by.is_object() ? member(by, by.contains("email") ? "email" : "id") : by},
                         {"created_at", member(annotation, "created_at")},
                         {"was_cancelled", member(annotation, "was_cancelled")},
                         {"annotation.result", member(annotation, "result")}});
        }
    }

    /// Takes the members of an object that has the items for its keys. They may come in several parts.
    void add_items(Members& members) {
        const bool turned = reading_.options.layout == "people" && schema_.kind == FileKind::votes;
        for (auto& [item, value] : std::exchange(members, {})) {
            if (!value.is_structured() && schema_.wide_column.empty()) {
                add_record({{schema_.required.front().name, item}, {schema_.required.back().name, value}});
            } else if (!value.is_null() && !value.is_object()) {
                refuse(file_.name(), ": ", shown(item),
                       " has no object; JSON must be a list of records, a data frame, or {item: {", schema_.wide_column,
                       ": ", schema_.required.back().name, "}}");
            } else if (table_.str().empty() && (!records_.empty() || is_record(value) || schema_.wide_column.empty())) {
                value[""] = item;
                add_record(std::move(value));
            } else {
                if (table_.str().empty()) {
                    table_.text(schema_.required[turned ? 1 : 0].name)
                        .text(schema_.required[turned ? 0 : 1].name)
                        .text(schema_.required[2].name)
                        .end_row();
                }
                value = value.empty() ? Json{{"", nullptr}} : std::move(value);
                for (const auto& [key, cell] : value.items()) {
                    table_.text(item).text(key).text(cell_of(cell)).end_row();
                }
            }
        }
    }

    /// Takes all the members of the outermost object.
    void add_object(Members& members) {
        Json all(Json::object_t(members.begin(), members.end()));
        const auto is_column = [&](const Json& value) {
            return value.is_structured() && value.size() == all.front().size();
        };
        if (member(all, "predictions").is_array() && schema_.kind == FileKind::priors) {
            add_speciesnet(all["predictions"]);
        } else if (member(all, "images").is_array() && schema_.kind == FileKind::priors) {
            std::ranges::for_each(all["images"], [&](const Json& picture) {
                add_megadetector(picture, member(all, "classification_categories"));
            });
        } else if (member(all, "data").is_array() &&
                   (all.contains("columns") || all.contains("schema"))) {  // pandas' split and table.
            for (std::size_t row = 0; const Json& cells : all["data"]) {
                Json record =
                    cells.is_object() ? cells : Json{{"", all.contains("index") ? all["index"].at(row++) : Json("")}};
                for (std::size_t column = 0; cells.is_array() && column < cells.size(); ++column) {
                    record[cell_of(all["columns"].at(column))] = cells[column];
                }
                add_record(std::move(record));
            }
        } else if (std::ranges::all_of(all, is_column) && count_roles(all.items()) > 0) {
            std::map<std::string, Json, decltype(&natural_less)> rows(natural_less);
            for (const auto& [name, column] : members) {
                for (const auto& [row, cell] : column.items()) {
                    rows.try_emplace(row, Json{{"", row}}).first->second[name] = cell;
                }
            }
            std::ranges::for_each(rows, [&](auto& row) { add_record(std::move(row.second)); });
        } else if (is_record(all) || all.contains("annotations")) {
            add_record(std::move(all));
        } else {
            check_orientation(all, std::ranges::all_of(all, is_column));
            add_items(members);
        }
    }

    std::string finish() {
        std::set<std::string> columns;
        for (const Json& record : records_) {
            std::ranges::for_each(record.get_ref<const Json::object_t&>(),
                                  [&](const auto& cell) { columns.insert(cell.first); });
        }
        if (columns.size() > 1000) {
            refuse(file_.name(), ": the records have more than the limit of 1000 different keys");
        }
        for (std::size_t row = 0; !columns.empty() && row <= records_.size(); ++row) {
            std::ranges::for_each(columns, [&](const std::string& key) {
                table_.text(row == 0 ? key : cell_of(member(records_[row - 1], key)));
            });
            table_.end_row();
        }
        return normalise(table_.str());
    }

private:
    /// How many of the keys name a column that the file needs.
    [[nodiscard]] std::size_t count_roles(const auto& entries) const {
        std::vector<std::string> keys;
        for (const auto& entry : entries) {
            keys.push_back(column_key(entry.key()));
        }
        const auto is_given = [&](const GivenColumn& column) {
            return std::ranges::count(keys, column_key(column.name)) > 0;
        };
        const auto is_named = [&](const Field& field) { return !match(field.usual, keys).columns.empty(); };
        return std::ranges::count_if(reading_.columns, is_given) + std::ranges::count_if(schema_.required, is_named);
    }

    /// Whether an object's keys are the names of columns, and not of items, annotators or classes.
    [[nodiscard]] bool is_record(const Json& object) const {
        const auto names_item = [](const auto& entry) {
            return fits("item task filename inputhash", column_key(entry.first));
        };
        return count_roles(object.items()) > 1 ||
               (object.is_object() && std::ranges::any_of(object.get_ref<const Json::object_t&>(), names_item));
    }

    /// pandas writes a table by column, which puts the items inside. Their names have digits or a medium's suffix.
    void check_orientation(const Json& all, bool is_full) const {
        const auto is_item = [&](const auto& entry) {
            const std::string key = fold(entry.key());
            return fits("*.jpg *.jpeg *.png *.wav *.mp3 *.mp4", key) ||
                   (is_full && std::ranges::any_of(key, is_digit) &&
                    !fits("annotator* worker* rater* user* coder*", key));
        };
        const auto any_item = [&](const Json& object) {
            const auto entries = object.items();
            return std::any_of(entries.begin(), entries.end(), is_item);
        };
        if (reading_.options.layout == "auto" && !all.empty() && all.front().is_structured() && any_item(all.front()) &&
            !any_item(all)) {
            refuse(file_.name(), ": the outer keys, such as ", shown(all.begin().key()),
                   ", look like a table's columns; name them with ", option("columns"),
                   " or write it with pandas' orient=\"index\"; give ",
                   when(schema_.kind == FileKind::votes, option("layout", "people"),
                        " for {annotator: {item: label}}, or "),
                   option("layout", "long"), " if they are the items");
        }
    }

    /// A class is "id;class;order;family;genus;epithet;common name". The score of one above a species is shared among
    /// those of its species that the file has, and one more for those that it lacks.
    void add_speciesnet(const Json& pictures) {
        const auto is_group = [](const std::vector<std::string>& parts) {
            return parts.size() == 7 && parts[5].empty() && (!parts[1].empty() || parts[6] == "animal");
        };
        std::map<std::string, std::set<std::string>> members;  // By the start of their lineage.
        for (const Json& picture : pictures) {
            for (const Json& label : member(member(picture, "classifications"), "classes")) {
                const std::vector<std::string> parts = split(cell_of(label), ";");
                std::string lineage;
                for (std::size_t rank = 1;
                     parts.size() == 7 && !parts[5].empty() && parts[5] != "no cv result" && rank < 6; ++rank) {
                    members[lineage].insert(cell_of(label));
                    lineage += parts[rank];
                }
            }
        }
        for (const Json& picture : pictures) {
            const Json& found = member(picture, "classifications");
            std::map<std::string, double> scores;
            for (std::size_t place = 0; const Json& label : member(found, "classes")) {
                const double score = member(found, "scores").at(place++);
                if (const std::vector<std::string> parts = split(cell_of(label), ";"); is_group(parts)) {
                    const std::set<std::string>& inside = members[join(parts[1], parts[2], parts[3], parts[4])];
                    const double share = score / static_cast<double>(inside.size() + 1);
                    std::for_each(inside.begin(), share >= least_share ? inside.end() : inside.begin(),
                                  [&](const std::string& name) { scores[name] += share; });
                } else if (parts.size() != 7 || parts[5] != "no cv result") {
                    scores[cell_of(label)] += score;
                }
            }
            for (const auto& [label, score] : scores.empty() ? std::map<std::string, double>{{"", 0}} : scores) {
                std::vector<std::string> parts = split(label, ";");
                const bool is_species = parts.size() == 7 && !parts[4].empty();
                if (is_species) {
                    parts[4][0] = static_cast<char>(std::toupper(static_cast<unsigned char>(parts[4][0])));
                }
                add_record({{"file", member(picture, "filepath")},
                            {"confidence", score},
                            {"full_name", label},
                            {"common_name", parts.back()},
                            {"scientific_name", is_species ? join(parts[4], " ", parts[5]) : parts.back()}});
            }
        }
    }

    /// A picture has the classes of its surest detection.
    void add_megadetector(const Json& picture, const Json& names) {
        if (names.empty()) {
            refuse(file_.name(),
                   ": this JSON has no classification_categories; MegaDetector's boxes alone are no scores of classes");
        }
        const Json& boxes = member(picture, "detections");
        const auto best = std::ranges::max_element(boxes, {}, [](const Json& box) {
            return std::pair(box.contains("classifications"), box.value("conf", 0.0));
        });
        for (const Json& score : best == boxes.end() ? Json() : member(*best, "classifications")) {
            add_record({{"item", member(picture, "file")},
                        {"label", names.at(cell_of(score.at(0)))},
                        {"probability", score.at(1)}});
        }
    }

    const TextFile& file_;
    const Schema& schema_;
    const Reading& reading_;
    std::vector<Json> records_;
    CsvWriter table_{/*raw=*/true};
};

/// Refuses JSON past the limits, and turns Python's NaN into a gap. Returns whether it is a single object.
bool mend(std::string& text, const TextFile& file) {
    std::size_t roots = 0;
    bool quoted = false;
    for (std::size_t at = 0, depth = 0, token = 0; at < text.size(); ++at) {
        if (const char c = text[at]; quoted || c == '"') {
            at += c == '\\' ? 1 : 0;
            quoted = quoted != (c == '"');
        } else if (c == '{' || c == '[') {
            roots += depth++ == 0 ? (c == '[' ? 2 : 1) : 0;
        } else if (c == '}' || c == ']') {
            depth -= depth > 0 ? 1 : 0;
        } else if (c == ',' || c == ':' || c == ' ' || c == '\n') {
            token = at;
        } else if (c == 'N' && text.compare(at, 3, "NaN") == 0) {
            text.replace(std::exchange(at, at + 1), 3, "\"\" ");
        }
        if (depth > max_json_depth) {
            file.refuse_at(at, "the JSON is nested deeper than the limit of ", max_json_depth, " levels");
        } else if (at - token > max_cell_bytes + 4) {
            file.refuse_at(token + 1, "a JSON value is longer than the limit of ", max_cell_bytes, " bytes");
        }
    }
    return roots == 1;
}

}  // namespace

File as_table(File file, const Schema& schema, Reading& reading) {
    const std::string_view start = file->is_frame() ? "" : trim(file->text());
    // A title such as "[Export]" is not a list.
    const bool list = start.starts_with('[') && trim(start.substr(1)).find_first_of("{[\"") == 0;
    if (!start.starts_with('{') && !list && (start.empty() || !fold(file->name()).ends_with(".json"))) {
        return file;
    }
    std::string text(file->text());
    const bool is_object = mend(text, *file);
    std::istringstream stream(std::move(text));
    Converter converter(*file, schema, reading);
    Members members;
    bool many = false;
    // An object with many members is one of items. It is converted as it comes, and never held whole.
    const auto take = [&](int depth, Json::parse_event_t event, Json& value) {
        using Step = Json::parse_event_t;
        if (depth == 1 && event == Step::key) {
            if (members.size() > 1000) {
                many = true;
                converter.add_items(members);
            }
            members.emplace_back(value, nullptr);
        } else if (depth == 1 && event != Step::object_start && event != Step::array_start) {
            members.back().second = std::move(value);
            return false;
        }
        return true;
    };
    try {
        if (is_object) {
            std::ignore = Json::parse(stream, take);
            many ? converter.add_items(members) : converter.add_object(members);
        }
        for (Json value; !is_object && !(stream >> std::ws).eof() && stream >> value;) {
            for (Json& record : value = value.is_array() ? std::move(value) : Json::array({std::move(value)})) {
                converter.add_record(std::move(record));
            }
        }
    } catch (const Json::exception& error) {
        // The parser's message starts with its own code and position, and may quote a whole long value.
        std::string_view cause = error.what();
        cause.remove_prefix(cause.find(" - ") != nowhere ? cause.find(" - ") + 3 : cause.find("] ") + 2);
        const std::streamoff read = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        file->refuse_at(std::max<std::streamoff>(read - 1, 0),
                        "this is not valid JSON: ", cause.substr(0, cause.find("; last read")).substr(0, 200));
    }
    return std::make_shared<TextFile>(file->name() + " as a table", converter.finish());
}

}  // namespace support
