#pragma once

// One connection to SQLite. Only the files in store/ hold SQL, and values are always bound to a statement's question
// marks, never put into its text.

#include <SQLiteCpp/SQLiteCpp.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "game_server/common.hpp"
#include "game_server/secrets.hpp"

namespace game {

/// A query's Row is one value, or a struct with a member for each column, in order. NULL is read as 0 or as no text.
/// Each `sql` must be a literal, since statements are kept by its address.
class Database {
public:
    static constexpr int patience_ms = 5000;  // With another program that is writing.

    Database(const std::string& path, int flags) : connection(path, flags, patience_ms) {}

    /// Calls visit(row) for each row, or until it returns false.
    template <class Row>
    void each(const char* sql, const auto& visit, const auto&... values) {
        const Bound bound = bind(sql, values...);
        while (bound.statement.executeStep()) {
            if constexpr (std::is_void_v<decltype(visit(std::declval<Row>()))>) {
                visit(read<Row>(bound.statement));
            } else if (!visit(read<Row>(bound.statement))) {
                break;
            }
        }
    }

    template <class Row>
    [[nodiscard]] std::vector<Row> all(const char* sql, const auto&... values) {
        std::vector<Row> rows;
        each<Row>(
            sql, [&](Row row) { rows.push_back(std::move(row)); }, values...);
        return rows;
    }

    /// The first row, if there is one.
    template <class Row>
    [[nodiscard]] std::optional<Row> one(const char* sql, const auto&... values) {
        const Bound bound = bind(sql, values...);
        return bound.statement.executeStep() ? std::optional(read<Row>(bound.statement)) : std::nullopt;
    }

    /// Returns how many rows it changed.
    int run(const char* sql, const auto&... values) { return bind(sql, values...).statement.exec(); }

    SQLite::Database connection;

private:
    struct Bound {
        SQLite::Statement& statement;
        ~Bound() { statement.tryReset(); }
    };

    /// Becomes a value of whichever type its member has.
    struct Cell {
        SQLite::Statement* row;
        int place;

        template <class Value>
        operator Value() const {
            const SQLite::Column column = row->getColumn(place);
            if constexpr (std::is_same_v<Value, std::string>) {
                return column.getString();
            } else if constexpr (std::is_same_v<Value, Bytes>) {
                const auto* bytes = static_cast<const std::uint8_t*>(column.getBlob());
                return Bytes(bytes, bytes + column.getBytes());
            } else if constexpr (std::is_same_v<Value, double>) {
                return column.getDouble();
            } else {
                return static_cast<Value>(column.getInt64());
            }
        }
    };

    /// Gathers cells for as long as the Row has a member for another.
    template <class Row>
    static Row read(SQLite::Statement& row, auto... cells) {
        const Cell next{&row, static_cast<int>(sizeof...(cells))};
        if constexpr (!std::is_aggregate_v<Row>) {
            return next;
        } else if constexpr (requires { Row{cells..., next}; }) {
            return read<Row>(row, cells..., next);
        } else {
            return {cells...};
        }
    }

    Bound bind(const char* sql, const auto&... values) {
        SQLite::Statement& statement = prepared_.try_emplace(sql, connection, sql).first->second;
        [[maybe_unused]] int place = 0;
        (bind_one(statement, ++place, values), ...);
        return {statement};
    }

    template <class Value>
    static void bind_one(SQLite::Statement& statement, int place, const Value& value) {
        if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
            statement.bind(place, static_cast<std::int64_t>(value));
        } else if constexpr (std::is_same_v<Value, Bytes>) {
            statement.bind(place, value.data(), static_cast<int>(value.size()));
        } else {
            statement.bind(place, value);
        }
    }

    std::map<const char*, SQLite::Statement> prepared_;
};

/// A row of any table that gives ids their names.
template <class Id>
struct Named {
    Id id;
    std::string name;
};

}  // namespace game
