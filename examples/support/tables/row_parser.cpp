#include "support/tables/row_parser.hpp"

#include <algorithm>

#include "support/shards/texts.hpp"

namespace support {

void Tallies::add(const Tallies& later) {
    for (std::size_t event = 0; event < events.size(); ++event) {
        events[event].add(later.events[event].first, later.events[event].count);
    }
    for (const auto& [topic, seen] : later.topics) {
        topics[topic].add(seen.first, seen.count);
    }
}

void Tallies::unite(const Communicator& shards) {
    struct Topic {
        Role role;
        Occurrences seen;
    };
    std::vector<Topic> own;
    std::vector<std::string> names;
    for (const auto& [topic, seen] : topics) {
        own.push_back({topic.first, seen});
        names.push_back(topic.second);
    }
    names = gather_texts(names, shards);
    const auto all_events = shards.gather(std::vector{events});
    *this = {};
    for (const auto& part : all_events) {
        add({part, {}});
    }
    for (std::size_t next = 0; const Topic& topic : shards.gather(std::move(own))) {
        topics[{topic.role, names[next++]}].add(topic.seen.first, topic.seen.count);
    }
}

void Tallies::report(const TextFile& file, const Reading& reading) const {
    // In the order of Event.
    const std::array<std::array<std::string, 4>, 7> wording{{
        {"note", "skipped", "label", join(" (empty, NA, NaN or ", option("no-vote"), ")")},
        {"note", "left out", "rejected row", " (rejected, withdrawn or unfinished)"},
        {"note", "left out", "row", join(" of totals (", option("raw"), " keeps such rows)")},
        {"warning", "removed the spacing around", "label", ""},
        {"note", "took the classes out of", "answer",
         join(" in JSON (in a plain file, ", option("raw"), " keeps them as names)")},
        {"warning", "left out", "answer", " in JSON with no choice of classes, such as a drawing"},
        {"note", "left out", "duplicate vote",
         join("; by their times, each annotator's ", reading.options.duplicates, " counts")},
    }};
    for (std::size_t event = 0; event < wording.size(); ++event) {
        if (const auto& [kind, verb, noun, more] = wording[event]; events[event].count > 0) {
            reading.notes.push_back(join(kind, ": ", file.name(), ": ", verb, " ", counted(events[event].count, noun),
                                         more, ", first on ", file.position(events[event].first)));
        }
    }
    if (const Occurrences& joined = (*this)[Event::joined]; joined.count > 0) {
        reading.options.doubt("quotes", reading.notes,
                              {file.place(joined.first) + ": a stray quote seems to have joined rows into one cell"},
                              {"remove it"});
    }
}

Key RowParser::label(std::string_view cell) {
    std::string_view text = name(cell, "label");
    count(Event::padded, trim(cell).size() < cell.size());
    if (std::ranges::find(text, '\\') == text.end()) {
        return labels_.add(text);
    }
    // One label cannot be a list, so its "|" needs no backslash; but it may have one, to match the votes.
    scratch_.clear();
    for (std::size_t bar = 0; (bar = text.find("\\|")) != nowhere; text.remove_prefix(bar + 1)) {
        const std::size_t backslashes = bar - text.find_last_not_of('\\', bar);
        scratch_ += text.substr(0, bar + 1 - (backslashes + 1) / 2);
    }
    return labels_.add(scratch_ += text);
}

Key RowParser::list(std::string_view cell) {
    if (cell.find('|') == nowhere) {
        return label(cell);
    }
    count(Event::padded, trim(cell).size() < cell.size());
    if (cell != last_list_.first) {
        keys_.clear();
        for (std::string_view rest = name(cell, "label"); !rest.empty();) {
            if (const std::string_view part = take_label(rest, scratch_); !is_skip(part)) {
                keys_.push_back(labels_.add(part));
            }
        }
        if (keys_.empty()) {
            refuse(shown(cell), " names no label; write \\| for a | that is part of one");
        }
        std::ranges::sort(keys_);
        keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
        last_list_.first = cell;
        last_list_.second = keys_.size() == 1 ? keys_[0] : list_key + static_cast<Key>(lists_.size());
        lists_.push_back(keys_);
    }
    return last_list_.second;
}

}  // namespace support
