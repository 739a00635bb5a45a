#include "support/read_json.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string>

#include "support/row_parser.hpp"
#include "support/unicode.hpp"

namespace support {
namespace {

constexpr std::string_view shape = "; JSON votes must be {item: {annotator: label}}";

/// Feeds the parser and keeps RowParser::offset at the last character read, since the parser does not tell.
struct Cursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    std::string_view text;
    std::size_t at;
    std::size_t* offset;

    char operator*() const noexcept {
        *offset = text[at] > ' ' || text[at] < 0 ? at : *offset;
        return text[at];
    }
    Cursor& operator++() noexcept {
        ++at;
        return *this;
    }
    bool operator==(const Cursor& other) const noexcept { return at == other.at; }
};

/// Refuses long strings and deep nesting before the parser holds them in memory.
void check_limits(const TextFile& file) {
    const std::string_view text = file.text();
    std::size_t depth = 0;
    std::size_t token = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (quoted || c == '"') {
            at += c == '\\' ? 1 : 0;
            quoted = quoted != (c == '"');
        } else if (c == '{' || c == '[') {
            ++depth;
        } else if (c == '}' || c == ']') {
            depth -= depth > 0 ? 1 : 0;
        } else if (c == ',' || c == ':' || c == ' ' || c == '\n') {
            token = at;
        }
        if (depth > max_json_depth) {
            file.refuse_at(at, "the JSON is nested deeper than the limit of ", max_json_depth, " levels");
        }
        if (at - token > max_cell_bytes + 4) {
            file.refuse_at(token + 1, "a JSON value is longer than the limit of ", max_cell_bytes, " bytes");
        }
    }
}

class VoteHandler final : public nlohmann::json_sax<nlohmann::json> {
public:
    explicit VoteHandler(RowParser& parser) : parser_(&parser) {}

    std::vector<Block<VoteRow>> blocks;

    bool null() override { return depth_ == 1 || value(""); }
    bool boolean(bool truth) override { return value(truth ? "true" : "false"); }
    bool number_integer(number_integer_t number) override { return value(std::to_string(number)); }
    bool number_unsigned(number_unsigned_t number) override { return value(std::to_string(number)); }
    bool number_float(number_float_t /*number*/, const string_t& text) override {
        return value(std::string_view(text).substr(0, text.size() - (has_point_zero(text) ? 2 : 0)));
    }
    bool string(string_t& text) override { return value(tidy(text)); }
    bool binary(binary_t& /*bytes*/) override { return false; }

    bool start_object(std::size_t /*size*/) override {
        if (++depth_ > 2) {
            parser_->refuse("an object is nested where a label should be", shape);
        }
        return true;
    }
    bool key(string_t& name) override {
        if (depth_ == 1) {
            item_ = parser_->item(tidy(name));
        } else {
            annotator_ = tidy(name);
        }
        return true;
    }
    bool end_object() override {
        --depth_;
        return true;
    }
    bool start_array(std::size_t /*size*/) override {
        if (++depth_ != 3) {
            parser_->refuse("a list is not expected here", shape);
        }
        return true;
    }
    bool end_array() override {
        --depth_;
        return finish_vote();
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        // The parser's message starts with its own code and position, and may quote a whole long value.
        std::string_view cause = error.what();
        cause.remove_prefix(std::min(cause.find(" - ") + 3, cause.size()));
        parser_->refuse("this is not valid JSON: ", cause.substr(0, cause.find("; last read")).substr(0, 200));
    }

private:
    /// Escapes can spell characters that the file's text was cleared of.
    static const std::string& tidy(std::string& text) {
        if (std::any_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; })) {
            text = normalise(text);
        }
        return text;
    }

    bool value(std::string_view text) {
        if (depth_ < 2) {
            parser_->refuse(shown(text), " stands where an item's votes should be", shape);
        }
        if (!is_skip(trim(text))) {
            parser_->labels(text, answer_);
        }
        return depth_ > 2 || finish_vote();
    }

    bool finish_vote() {
        if (answer_.empty()) {
            return parser_->skips("");
        }
        if (blocks.empty() || blocks.back().rows.size() >= 1U << 16U) {
            blocks.emplace_back().offset = parser_->offset;
        }
        std::sort(answer_.begin(), answer_.end());
        answer_.erase(std::unique(answer_.begin(), answer_.end()), answer_.end());
        const Key annotator = parser_->annotator(annotator_);
        for (const Key label : answer_) {
            blocks.back().rows.push_back({item_, annotator, label, parser_->at(blocks.back().offset)});
        }
        answer_.clear();
        return true;
    }

    RowParser* parser_;
    int depth_ = 0;
    Key item_ = 0;
    std::string annotator_;
    std::vector<Key> answer_;
};

}  // namespace

std::vector<Block<VoteRow>> read_json_votes(const TextFile& file, Collectors& names, Reading& reading) {
    check_limits(file);
    RowParser parser(file, reading.options, names, 0);
    VoteHandler handler(parser);
    const std::string_view text = file.text();
    nlohmann::json::sax_parse(Cursor{text, 0, &parser.offset}, Cursor{text, text.size(), &parser.offset}, &handler);
    parser.tallies.report(file, reading.notes);
    return std::move(handler.blocks);
}

}  // namespace support
