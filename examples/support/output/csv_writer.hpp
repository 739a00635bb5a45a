#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/parallel.hpp>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/output/output_file.hpp"
#include "support/tables/names.hpp"

namespace support {

/// Builds rows of CSV in memory.
class CsvWriter {
public:
    /// Unless `raw`, text that a spreadsheet would take for a formula gets a leading apostrophe.
    explicit CsvWriter(bool raw = false) : raw_(raw) {}

    CsvWriter& text(std::string_view cell);

    /// The id's name, or an empty cell for no_class.
    template <crowdsage::Identifier Id>
    CsvWriter& name(const Names& names, Id id) {
        const std::size_t position = crowdsage::index(id);
        if (position < names.numbers.size()) {
            return number(names.numbers[position]);
        }
        return text(position < names.size() ? names.texts[position - names.numbers.size()] : "");
    }

    /// With the fewest digits that read back as the same value.
    template <class Number>
    CsvWriter& number(Number value) {
        std::array<char, 32> buffer;
        char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size() - 1, value).ptr;
        *end = ',';
        text_.append(buffer.data(), static_cast<std::size_t>(end + 1 - buffer.data()));
        return *this;
    }

    /// A sum of votes, which is whole unless someone hesitated.
    CsvWriter& weight(double sum) {
        const auto whole = static_cast<std::size_t>(sum);
        return static_cast<double>(whole) == sum ? number(whole) : number(static_cast<float>(sum));
    }

    /// With this many decimals, or an empty cell if there is no value.
    CsvWriter& rounded(std::optional<double> value, int decimals = 4);

    /// Call after at least one cell.
    void end_row() { text_.back() = '\n'; }

    [[nodiscard]] const std::string& str() const noexcept { return text_; }
    void clear() noexcept { text_.clear(); }

private:
    std::string text_;
    bool raw_;
};

/// Writes the header line and then whatever format(position, writer) adds for each position below `count`, in order.
/// It calls `format` on several threads at once, and does not commit the file. The first shard writes, and the rows of
/// the others follow its own.
void write_csv(OutputFile& file, std::string_view header, std::size_t count, bool raw,
               const crowdsage::Parallel& parallel, const std::function<void(std::size_t, CsvWriter&)>& format,
               const crowdsage::Communicator& shards = {});

}  // namespace support
