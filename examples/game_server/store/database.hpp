#pragma once

// One connection to SQLite. Values are always bound to a statement's question marks, and never put into its text.

#include <SQLiteCpp/SQLiteCpp.h>

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "game_server/common.hpp"

namespace game {

class Database {
public:
    static constexpr int patience_ms = 5000;  // With another program that is writing.

    Database(const std::string& path, int flags) : connection(path, flags, patience_ms) {}

    /// Calls visit(statement) for each row, or until it returns false. `sql` must be a literal, since statements are
    /// kept by its address.
    void each(const char* sql, const auto& visit, const auto&... values) {
        SQLite::Statement& statement = prepared_.try_emplace(sql, connection, sql).first->second;
        const Reset reset{statement};
        [[maybe_unused]] int place = 0;
        (bind(statement, ++place, values), ...);
        while (statement.executeStep()) {
            if constexpr (std::is_void_v<decltype(visit(statement))>) {
                visit(statement);
            } else if (!visit(statement)) {
                break;
            }
        }
    }

    /// Returns how many rows it changed.
    int run(const char* sql, const auto&... values) {
        each(
            sql, [](SQLite::Statement& /*row*/) {}, values...);
        return connection.getChanges();
    }

    /// An array, with an object for each row.
    [[nodiscard]] Json rows(const char* sql, const auto&... values) {
        Json all = Json::array();
        const auto add = [&](SQLite::Statement& statement) {
            Json& object = all.emplace_back();
            for (int column = 0; column < statement.getColumnCount(); ++column) {
                object[statement.getColumnName(column)] = to_json(statement.getColumn(column));
            }
        };
        each(sql, add, values...);
        return all;
    }

    /// The first row, or null.
    [[nodiscard]] Json row(const char* sql, const auto&... values) {
        Json all = rows(sql, values...);
        return all.empty() ? Json() : std::move(all[0]);
    }

    /// The first column of each row, as an array.
    [[nodiscard]] Json column(const char* sql, const auto&... values) {
        Json all = Json::array();
        each(
            sql, [&](SQLite::Statement& statement) { all.push_back(to_json(statement.getColumn(0))); }, values...);
        return all;
    }

    /// The first column of the first row, or null.
    [[nodiscard]] Json value(const char* sql, const auto&... values) {
        Json all = column(sql, values...);
        return all.empty() ? Json() : std::move(all[0]);
    }

    SQLite::Database connection;

private:
    struct Reset {
        SQLite::Statement& statement;
        ~Reset() { statement.tryReset(); }
    };

    template <class Value>
    static void bind(SQLite::Statement& statement, int place, const Value& value) {
        if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
            statement.bind(place, static_cast<std::int64_t>(value));
        } else if constexpr (std::is_same_v<Value, std::vector<std::uint8_t>>) {
            statement.bind(place, value.data(), static_cast<int>(value.size()));
        } else {
            statement.bind(place, value);
        }
    }

    static Json to_json(const SQLite::Column& cell) {
        if (cell.isNull()) {
            return nullptr;
        }
        if (cell.isText()) {
            return cell.getString();
        }
        return cell.isInteger() ? Json(cell.getInt64()) : Json(cell.getDouble());
    }

    std::map<const char*, SQLite::Statement> prepared_;
};

}  // namespace game
