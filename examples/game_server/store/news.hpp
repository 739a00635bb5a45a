#pragma once

// What has become of each vote, and the points of each account. credit.hpp decides both.

#include <array>
#include <optional>
#include <vector>

#include "game_server/common.hpp"
#include "game_server/store/database.hpp"

namespace game {

/// The database holds these numbers.
enum class Fate {
    waiting,
    agreed,    // Other players say the same.
    disputed,  // Other players say something else.
    expert,    // The picture is in the experts' queue.
    validated,
    removed,
};
inline constexpr std::array fate_names{"waiting", "agreed", "disputed", "expert", "validated", "removed"};

/// A row of the table news, whose columns schema.cpp explains.
struct News {
    std::int64_t id = 0;
    ItemId item{};
    AnnotatorId player{};
    double time = 0;
    bool is_group = false;
    std::uint32_t taxon = 0;
    std::uint64_t points = 0;
    bool withdrawn = false;
    Fate fate = Fate::waiting;
    double voted = 0;
    std::uint64_t advance = 0;
    std::uint64_t credit = 0;
    std::uint64_t lost = 0;
    bool unread = false;
    bool is_final = false;

    [[nodiscard]] std::uint64_t earned() const { return points + credit; }
    [[nodiscard]] bool has_label() const { return fate == Fate::validated || withdrawn; }
    /// A slip can be taken back for five minutes even if it was agreed or validated. One that was found wrong stays,
    /// or it would leave its voter's record.
    [[nodiscard]] bool can_undo() const { return !is_final || (earned() > 0 && now() - voted < 300); }

    friend bool operator==(const News&, const News&) = default;
};

[[nodiscard]] inline std::optional<News> find_news(Database& db, ItemId item, AnnotatorId player) {
    return db.one<News>("SELECT * FROM news WHERE item = ? AND account = ?", item, player);
}

[[nodiscard]] inline std::vector<News> news_on(Database& db, ItemId item) {
    return db.all<News>("SELECT * FROM news WHERE item = ?", item);
}

inline void add_points(Database& db, AnnotatorId player, std::int64_t points) {
    db.run("UPDATE accounts SET points = points + ?1 WHERE id = ?2 AND ?1 != 0", points, player);
}

/// Makes the entry the player's newest, and changes their points by as much as it has gained or lost.
inline void put_news(Database& db, const News& news) {
    const News old = find_news(db, news.item, news.player).value_or(News());
    const auto gain = static_cast<std::int64_t>(news.earned()) - static_cast<std::int64_t>(old.earned());
    const std::int64_t lost = static_cast<std::int64_t>(old.unread ? old.lost : 0) - gain;
    db.run("REPLACE INTO news VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", news.item, news.player, now(),
           news.is_group, news.taxon, news.points, news.withdrawn, news.fate, news.voted, news.advance, news.credit,
           news.unread && lost > 0 ? lost : 0, news.unread, news.is_final);
    add_points(db, news.player, gain);
}

inline void delete_news(Database& db, const News& news) {
    db.run("DELETE FROM news WHERE id = ?", news.id);
    add_points(db, news.player, -static_cast<std::int64_t>(news.earned()));
}

/// Which of a player's entries to list.
struct NewsFilter {
    std::uint64_t before = max_count;  // An id.
    double since = 0;                  // The time of the vote.
    std::optional<Fate> fate{};
    bool unread = false;
};

/// The newest first.
[[nodiscard]] inline std::vector<News> latest_news(Database& db, AnnotatorId player, const NewsFilter& filter,
                                                   std::size_t most) {
    return db.all<News>(
        "SELECT * FROM news INDEXED BY news_by_account WHERE account = ? AND id < ? AND voted >= ? "
        "AND (? OR fate = ?) AND unread >= ? ORDER BY id DESC LIMIT ?",
        player, filter.before, filter.since, !filter.fate, filter.fate.value_or(Fate()), filter.unread, most);
}

/// The entries before an id whose items have had a label, the newest first.
[[nodiscard]] inline std::vector<News> labelled_news(Database& db, AnnotatorId player, std::uint64_t before,
                                                     std::size_t most) {
    static_assert(static_cast<int>(Fate::validated) == 4);  // The index is used only if the query has its very words.
    return db.all<News>(
        "SELECT * FROM news WHERE account = ? AND id < ? AND (fate = 4 OR withdrawn) ORDER BY id DESC LIMIT ?", player,
        before, most);
}

/// The vote that the player cast last, if that was at the time `since` or later.
[[nodiscard]] inline std::optional<News> last_vote(Database& db, AnnotatorId player, double since) {
    return db.one<News>("SELECT * FROM news WHERE account = ? AND voted >= ? ORDER BY voted DESC", player, since);
}

struct Tally {
    std::size_t votes;
    std::uint64_t points;
};

[[nodiscard]] inline Tally tally_since(Database& db, AnnotatorId player, double since) {
    return *db.one<Tally>("SELECT count(*), sum(points + credit) FROM news WHERE account = ? AND voted >= ?", player,
                          since);
}

/// Whether the player cast at least `count` votes between two times.
[[nodiscard]] inline bool has_cast(Database& db, AnnotatorId player, std::size_t count, double from, double to) {
    return db
        .one<int>("SELECT 1 FROM news WHERE account = ? AND voted >= ? AND voted < ? LIMIT 1 OFFSET ?", player, from,
                  to, count - 1)
        .has_value();
}

[[nodiscard]] inline std::size_t count_news(Database& db, AnnotatorId player, Fate fate) {
    return *db.one<std::size_t>("SELECT count(*) FROM news WHERE account = ? AND fate = ?", player, fate);
}

/// The settled pictures that the player got right.
[[nodiscard]] inline std::size_t count_helped(Database& db, AnnotatorId player) {
    return *db.one<std::size_t>("SELECT count(*) FROM news WHERE account = ? AND fate = ? AND points > 0", player,
                                Fate::validated);
}

struct UnreadNews {
    std::size_t entries;
    std::size_t labelled;
    std::uint64_t lost;
};

[[nodiscard]] inline UnreadNews count_unread(Database& db, AnnotatorId player) {
    return *db.one<UnreadNews>(
        "SELECT count(*), sum(fate = ? OR withdrawn), sum(lost) FROM news INDEXED BY unread_news "
        "WHERE account = ? AND unread",
        Fate::validated, player);
}

inline void mark_read(Database& db, AnnotatorId player, std::uint64_t first, std::uint64_t last) {
    db.run("UPDATE news SET unread = 0 WHERE account = ? AND unread AND id BETWEEN ? AND ?", player, first, last);
}

struct Score {
    AnnotatorId player;
    std::uint64_t points;
    std::size_t rank;  // One more than the number of accounts that have more points and are not banned.
};

[[nodiscard]] inline Score score_of(Database& db, AnnotatorId player) {
    return *db.one<Score>(
        "SELECT id, points, 1 + (SELECT count(*) FROM accounts WHERE NOT banned AND points > own.points) "
        "FROM accounts AS own WHERE id = ?",
        player);
}

[[nodiscard]] inline std::vector<Score> best_scores(Database& db, std::size_t most) {
    auto scores =
        db.all<Score>("SELECT id, points, 1 FROM accounts WHERE NOT banned ORDER BY points DESC, id LIMIT ?", most);
    for (std::size_t place = 1; place < scores.size(); ++place) {
        scores[place].rank = scores[place].points == scores[place - 1].points ? scores[place - 1].rank : place + 1;
    }
    return scores;
}

[[nodiscard]] inline std::size_t count_votes(Database& db, AnnotatorId player) {
    return *db.one<std::size_t>("SELECT count(*) FROM news WHERE account = ? AND fate < ?", player, Fate::removed);
}

}  // namespace game
