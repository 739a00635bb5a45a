#include "support/row_parser.hpp"

#include <algorithm>

namespace support {

void Tallies::add(const Tallies& later) noexcept {
    skipped.add(later.skipped.first, later.skipped.count);
    rejected.add(later.rejected.first, later.rejected.count);
    totals.add(later.totals.first, later.totals.count);
    padded.add(later.padded.first, later.padded.count);
}

void Tallies::report(const TextFile& file, Notes& notes) const {
    const auto say = [&](const Occurrences& seen, const char* kind, const char* verb, const char* noun,
                         const char* more) {
        if (seen.count > 0) {
            notes.push_back(join(kind, ": ", file.name(), ": ", verb, " ", counted(seen.count, noun), more,
                                 ", first on line ", file.line(seen.first)));
        }
    };
    say(skipped, "note", "skipped", "label", " (empty, NA or NaN)");
    say(rejected, "note", "left out", "rejected row", "");
    say(totals, "note", "left out", "row", " of totals (--raw keeps such rows)");
    say(padded, "warning", "removed the spacing around", "label", "");
}

Key RowParser::label(std::string_view cell) {
    const std::string_view text = name(cell, "label");
    tallies.padded.add(offset, trim(cell).size() < cell.size() ? 1 : 0);
    if (std::find(text.begin(), text.end(), '\\') == text.end()) {
        return labels_->add(text);
    }
    // One label cannot be a list, so its "|" needs no backslash; but it may have one, to match the votes.
    std::string whole;
    for (std::string_view rest = text;;) {
        const std::size_t bar = rest.find("\\|");
        if (bar == std::string_view::npos) {
            return labels_->add(whole += rest);
        }
        const std::size_t backslashes = bar - rest.find_last_not_of('\\', bar);
        whole += rest.substr(0, bar + 1 - (backslashes + 1) / 2);
        rest.remove_prefix(bar + 1);
    }
}

void RowParser::labels(std::string_view cell, std::vector<Key>& keys) {
    std::string_view list = name(cell, "label");
    tallies.padded.add(offset, trim(cell).size() < cell.size() ? 1 : 0);
    const auto first = static_cast<std::ptrdiff_t>(keys.size());
    while (!list.empty()) {
        if (const std::string_view part = take_label(list, scratch_); !is_skip(part)) {
            keys.push_back(labels_->add(part));
        }
    }
    if (keys.begin() + first == keys.end()) {
        refuse(shown(cell), " names no label; write \\| for a | that is part of one");
    }
    if (keys.end() - keys.begin() > first + 1) {
        std::sort(keys.begin() + first, keys.end());
        keys.erase(std::unique(keys.begin() + first, keys.end()), keys.end());
    }
}

LabelList add_list(std::string_view cell, RowParser& parser, std::vector<Key>& labels) {
    const std::size_t begin = labels.size();
    parser.labels(cell, labels);
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(labels.size() - begin)};
}

LabelList ChoicesParser::parse(std::string_view cell, RowParser& parser, std::vector<Key>& labels) {
    if (cell != last_text_) {
        last_text_ = cell;
        last_ = is_skip(trim(cell)) ? LabelList{} : add_list(cell, parser, labels);
    }
    return last_;
}

bool ChoicesParser::offers(Key label, std::span<const Key> labels) const noexcept {
    return last_.size == 0 || std::ranges::binary_search(labels.subspan(last_.begin, last_.size), label);
}

}  // namespace support
