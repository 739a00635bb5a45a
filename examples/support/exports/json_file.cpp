#include "support/exports/json_file.hpp"

#include <istream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/output/csv_writer.hpp"
#include "support/shards/texts.hpp"
#include "support/tables/row_parser.hpp"

namespace support {
namespace {

using Json = nlohmann::json;

constexpr std::string_view shape = "; JSON votes must be {item: {annotator: label}}, or a list of records";

/// Feeds a file to the parser, and knows how far that has come.
struct JsonSource : std::streambuf {
    explicit JsonSource(const TextFile& text) : file(text) {
        char* const begin = const_cast<char*>(file.text().data());  // It is only read.
        setg(begin, begin, begin + file.text().size());
    }
    [[nodiscard]] std::size_t offset() const noexcept { return std::max<std::ptrdiff_t>(gptr() - eback() - 1, 0); }

    /// The parser's message starts with its own code and position, and may quote a whole long value.
    [[noreturn]] void refuse(const Json::exception& error) const {
        std::string_view cause = error.what();
        cause.remove_prefix(cause.find(" - ") != nowhere ? cause.find(" - ") + 3 : cause.find("] ") + 2);
        file.refuse_at(offset(), "this is not valid JSON: ", cause.substr(0, cause.find("; last read")).substr(0, 200));
    }

    const TextFile& file;
    std::istream stream{this};
};

/// The parser's events, for {item: {annotator: label}}.
struct NestedVotes {
    JsonSource& source;
    RowParser& parser;
    std::function<void(AnswerRow)> add;
    int depth = 0;
    Key item = 0;
    std::string annotator{};
    std::string answer{};

    bool null() { return depth == 1 || value(""); }
    bool boolean(bool truth) { return value(truth ? "true" : "false"); }
    bool number_integer(std::int64_t number) { return value(std::to_string(number)); }
    bool number_unsigned(std::uint64_t number) { return value(std::to_string(number)); }
    bool number_float(double, std::string_view text) { return value(without_point_zero(text)); }
    bool string(const std::string& text) { return value(normalise(text)); }
    static bool binary(const Json::binary_t& /*bytes*/) { return false; }
    bool start_object(std::size_t /*size*/) {
        return expect(++depth <= 2, "an object is nested where a label should be");
    }
    bool start_array(std::size_t /*size*/) { return expect(++depth == 3, "a list is not expected here"); }
    bool end_object() { return --depth >= 0; }
    bool end_array() { return --depth >= 0 && value(""); }
    bool parse_error(std::size_t, const std::string&, const Json::exception& error) { source.refuse(error); }

    bool key(const std::string& name) {
        parser.offset = source.offset();
        annotator = normalise(name);
        item = depth == 1 ? parser.item(annotator) : item;
        return true;
    }

    bool value(std::string_view text) {
        expect(depth > 1, "a value stands where an item's votes should be");
        answer += parser.is_no_vote(text) ? "" : join(answer.empty() ? "" : "|", text);
        if (depth == 2 && !parser.count(Event::skipped, answer.empty())) {
            add({item, parser.annotator(annotator), parser.list(std::exchange(answer, ""))});
        }
        return true;
    }

    bool expect(bool holds, std::string_view fault) const {
        return holds || (source.file.refuse_at(source.offset(), fault, shape), false);
    }
};

/// A task of Label Studio's full export gives a record for each annotation.
void add_records(const Json& record, std::vector<Json>& records) {
    if (!record.contains("annotations") || !record.contains("data") || !record["annotations"].is_array()) {
        return records.push_back(record);
    }
    const auto member = [](const Json& object, const char* key) { return object.contains(key) ? object[key] : Json(); };
    for (const Json& annotation : record["annotations"].empty() ? Json::array({Json()}) : record["annotations"]) {
        const Json by = member(annotation, "completed_by");
        Json& row = records.emplace_back(record["data"].is_object() ? record["data"] : Json::object());
        row.update({{"id", member(record, "id")},
                    {"annotation_id", member(annotation, "id")},
                    {"annotator", by.is_object() ? member(by, by.contains("email") ? "email" : "id") : by},
                    {"was_cancelled", member(annotation, "was_cancelled")},
                    {"annotation.result", member(annotation, "result")}});
    }
}

/// The records are in one list, or one after another.
std::string records_as_csv(const TextFile& file) {
    std::vector<Json> records;
    JsonSource source(file);
    try {
        for (Json value; !(source.stream >> std::ws).eof() && source.stream >> value;) {
            for (const Json& record : value.is_array() ? std::move(value) : Json::array({std::move(value)})) {
                record.is_object() ? add_records(record, records)
                                   : file.refuse_at(source.offset(), "a record is no object", shape);
            }
        }
    } catch (const Json::exception& error) {
        source.refuse(error);
    }
    std::set<std::string> columns;
    for (const Json& record : records) {
        for (const auto& member : record.items()) {
            columns.insert(member.key());
        }
    }
    if (columns.size() > 1000) {
        refuse(file.name(), ": the records have more than the limit of 1000 different keys");
    }
    if (columns.empty()) {
        return {};
    }
    CsvWriter table(/*raw=*/true);
    std::ranges::for_each(columns, [&](const std::string& column) { table.text(column); });
    for (Json& record : records) {
        table.end_row();
        for (const std::string& column : columns) {
            const Json value = std::move(record[column]);
            table.text(value.is_string() ? value.get<std::string>() : (value.is_null() ? "" : value.dump()));
        }
    }
    table.end_row();
    return normalise(table.str());
}

}  // namespace

bool is_json(const TextFile& file) {
    const std::string_view text = trim(file.text());
    // A title such as "[Export]" is not a list.
    const bool list = text.starts_with('[') && trim(text.substr(1)).find_first_of("{[\"") == 0;
    return text.starts_with('{') || list || (!text.empty() && fold(file.name()).ends_with(".json"));
}

std::shared_ptr<const TextFile> prepare_json(std::shared_ptr<const TextFile> file) {
    const std::string_view text = is_json(*file) ? file->text() : "";
    std::string mended;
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
        } else if (c == 'N' && text.substr(at, 3) == "NaN") {  // As Python writes a gap.
            (mended.empty() ? mended = text : mended).replace(at, 3, "\"\" ");
        }
        if (depth > max_json_depth) {
            file->refuse_at(at, "the JSON is nested deeper than the limit of ", max_json_depth, " levels");
        } else if (at - token > max_cell_bytes + 4) {
            file->refuse_at(token + 1, "a JSON value is longer than the limit of ", max_cell_bytes, " bytes");
        }
    }
    file = mended.empty() ? file : std::make_shared<TextFile>(file->name(), std::move(mended));
    return roots > 1 ? std::make_shared<TextFile>(file->name() + " as a table", records_as_csv(*file)) : file;
}

void read_nested_votes(const std::shared_ptr<const TextFile>& file, Reading& reading, Rows<AnswerRow>& votes) {
    RowParser parser(*file, reading, 0);
    JsonSource source(*file);
    const Communicator& shards = reading.options.shards;  // JSON has no lines to cut at, so each parses all of it.
    const auto border = [&](std::size_t shard) { return part_start(file->text().size(), shard, shards); };
    votes.blocks.push_back({file, border(shards.shard())});
    NestedVotes events{source, parser, [&](AnswerRow row) {
                           if (parser.offset < border(shards.shard()) || parser.offset >= border(shards.shard() + 1)) {
                               return;
                           }
                           if (parser.offset - votes.blocks.back().offset > max_cell_bytes) {
                               votes.blocks.push_back({file, parser.offset});
                           }
                           row.at = static_cast<std::uint32_t>(parser.offset - votes.blocks.back().offset);
                           votes.blocks.back().rows.push_back(row);
                       }};
    Json::sax_parse(source.stream, &events);
    parser.tallies.report(*file, reading.notes);
}

}  // namespace support
