#include "support/output/csv_writer.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/output/progress.hpp"
#include "support/text/cells.hpp"
#include "support/text/messages.hpp"

namespace support {

CsvWriter& CsvWriter::text(std::string_view cell) {
    // Semicolons and tabs are quoted too: where a spreadsheet splits on them, what follows could start a formula.
    const bool quoted = std::any_of(cell.begin(), cell.end(), [](char c) {
        return c == ',' || c == '"' || c == ';' || c == '\t' || c == '\n' || c == '\r';
    });
    if (quoted) {
        text_ += '"';
    }
    if (!raw_ && needs_apostrophe(cell)) {
        text_ += '\'';
    }
    if (quoted) {
        for (const char c : cell) {
            text_.append(c == '"' ? 2 : 1, c);
        }
        text_ += '"';
    } else {
        text_ += cell;
    }
    text_ += ',';
    return *this;
}

CsvWriter& CsvWriter::rounded(std::optional<double> value, int decimals) {
    const std::string cell = value ? fixed(*value, decimals) : "";
    text_.append(cell, cell.starts_with('-') && cell.find_first_not_of("-0.") == std::string::npos ? 1 : 0) += ',';
    return *this;
}

void write_csv(OutputFile& file, std::string_view header, std::size_t count, bool raw,
               const crowdsage::Parallel& parallel, const std::function<void(std::size_t, CsvWriter&)>& format,
               const crowdsage::Communicator& shards) {
    constexpr std::size_t grain = 2048;
    const std::size_t blocks = 16 * parallel.threads();
    const bool writes = shards.shard() == 0;
    if (writes) {
        file.write(std::string(header) + '\n');
    }
    std::vector<std::string> kept;  // For the first shard, which takes them once it has written its own.
    // One job writes a batch while the others format the next.
    std::vector<CsvWriter> ready;
    std::vector<CsvWriter> next;
    std::optional<ProgressLine> line;
    for (std::size_t first = 0; first < count || !ready.empty(); first += blocks * grain) {
        next.resize(first < count ? std::min(blocks, (count - first + grain - 1) / grain) : 0, CsvWriter(raw));
        parallel.for_blocks(next.size() + 1, [&](std::size_t job, std::size_t /*worker*/) {
            if (job == 0) {
                std::string batch;
                for (const CsvWriter& block : ready) {
                    batch += block.str();
                }
                writes ? file.write(batch) : kept.push_back(std::move(batch));
                return;
            }
            CsvWriter block = std::move(next[job - 1]);  // Neighbours in the vector would share a cache line.
            block.clear();
            for (std::size_t at = first + (job - 1) * grain; at < std::min(count, first + job * grain); ++at) {
                format(at, block);
            }
            next[job - 1] = std::move(block);
        });
        ready.swap(next);
        if (first > 0 && first < count && writes && !file.is_direct()) {
            (line ? *line : line.emplace()).show(join("writing: ", 100 * first / count, "%"));
        }
    }
    const std::vector<std::size_t> batches = shards.gather(std::vector{kept.size()});
    for (std::size_t shard = 1; shard < batches.size(); ++shard) {
        for (std::size_t batch = 0; batch < batches[shard]; ++batch) {
            std::vector<std::string> outgoing(batches.size());
            if (shard == shards.shard()) {
                outgoing[0] = std::move(kept[batch]);
            }
            if (const auto incoming = shards.route(std::move(outgoing)); writes) {
                file.write(incoming[shard]);
            }
        }
    }
}

}  // namespace support
