#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "support/tables/reading.hpp"

namespace support {

/// What can be left out of a file or tidied in it.
enum class Event { skipped, rejected, total, padded, unpacked, unreadable, superseded, joined };

/// What reading a part of a file met, by offset.
struct Tallies {
    std::array<Occurrences, 8> events;
    /// The workflows and the questions.
    std::map<std::pair<Role, std::string>, Occurrences> topics;

    [[nodiscard]] const Occurrences& operator[](Event event) const { return events[static_cast<std::size_t>(event)]; }
    /// `later` is about rows further down.
    void add(const Tallies& later);
    /// Makes them those of all shards. It is collective.
    void unite(const crowdsage::Communicator& shards);
    void report(const TextFile& file, const Reading& reading) const;
};

/// Turns one worker's cells into keys, or refuses them with their line.
class RowParser {
public:
    RowParser(const TextFile& source, Reading& reading, std::size_t number)
        : file(source),
          options(reading.options),
          worker(number),
          items_(reading.items[worker]),
          annotators_(reading.annotators[worker]),
          labels_(reading.labels[worker]),
          lists_(reading.lists[worker]) {}

    const TextFile& file;
    const ReadOptions& options;
    const std::size_t worker;
    /// Where the current row starts.
    std::size_t offset = 0;
    Tallies tallies;

    Key item(std::string_view cell) { return items_.add(name(cell, "item")); }
    Key annotator(std::string_view cell) { return annotators_.add(name(cell, "annotator")); }
    /// A cell that holds one label.
    Key label(std::string_view cell);
    /// A cell such as "a|b".
    Key list(std::string_view cell);

    /// Counts the event if it has happened, and returns whether it has.
    bool count(Event event, bool happened = true) noexcept {
        tallies.events[static_cast<std::size_t>(event)].add(offset, happened ? 1 : 0);
        return happened;
    }
    [[nodiscard]] bool is_no_vote(std::string_view cell) const noexcept {
        const auto is_it = [&](std::string_view value) {
            return without_point_zero(value) == without_point_zero(trim(cell));
        };
        return is_skip(trim(cell)) || std::ranges::any_of(options.no_vote, is_it);
    }

    [[noreturn]] void refuse(const auto&... parts) const { file.refuse_at(offset, parts...); }

private:
    [[nodiscard]] std::string_view name(std::string_view cell, const char* role) const {
        cell = trim(cell);
        if (cell.empty()) {
            refuse("the ", role, " is empty");
        }
        return cell.front() == '\'' && !options.raw && needs_apostrophe(cell) ? cell.substr(1) : cell;
    }

    NameCollector& items_;
    NameCollector& annotators_;
    NameCollector& labels_;
    FlatList<std::span<const Key>>& lists_;
    std::string scratch_;
    std::vector<Key> keys_;
    std::pair<std::string, Key> last_list_;  // Neighbouring rows often have the same choices.
};

}  // namespace support
