// The properties that libFuzzer (run.sh) and the seeded test in tests/programs both check.

#include "fuzz/reader.hpp"

#include <array>
#include <cmath>
#include <crowdsage/core/vote_table.hpp>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "programs/folder.hpp"
#include "support/dataset.hpp"
#include "support/output/csv_writer.hpp"
#include "support/text/csv_reader.hpp"

namespace fuzz {
namespace {

using Rows = std::vector<std::vector<std::string>>;

void require(bool holds, const char* property) {
    if (!holds) {
        throw std::logic_error(property);
    }
}

/// The rows of the chunks, ending with the message if one is refused.
Rows read_chunks(const support::TextFile& file, char separator, const std::vector<support::Chunk>& chunks) {
    Rows rows;
    try {
        for (const support::Chunk chunk : chunks) {
            for (support::CsvReader reader(file, separator, chunk); reader.next();) {
                rows.emplace_back(reader.cells().begin(), reader.cells().end());
            }
        }
    } catch (const support::InputError& error) {
        rows.push_back({error.what()});
    }
    return rows;
}

void check_rows(const std::string& path, char separator, std::size_t chunk_size) {
    support::Notes notes;
    const support::TextFile file(path, {}, notes);
    const Rows rows = read_chunks(file, separator, {{0, file.text().size()}});
    require(rows == read_chunks(file, separator, support::split_rows(file.text(), separator, 0, chunk_size)),
            "reading in chunks gives the rows that reading whole does");

    support::CsvWriter writer(true);
    for (const auto& row : rows) {
        for (const std::string& cell : row) {
            writer.text(cell);
        }
        writer.end_row();
    }
    const support::TextFile written("output", writer.str());
    const Rows again = read_chunks(written, ',', {{0, written.text().size()}});
    require(again == rows, "rows that are written read back the same");
}

void check_names(const support::Names& names) {
    for (std::size_t id = 0; id < names.size(); ++id) {
        require(!names[id].empty(), "no name is empty");
        require(names.find(names[id]) == id, "each name has one id");
    }
}

void check_dataset(const support::Dataset& data) {
    for (const support::Names* names : {&data.items, &data.annotators, &data.classes, &data.groups}) {
        check_names(*names);
    }
    const crowdsage::VoteTable votes(data.evidence);
    double weight = 0;
    for (std::size_t id = 0; id < data.items.size(); ++id) {
        const auto item = static_cast<crowdsage::ItemId>(id);
        double sum = 0;
        for (const auto& entry : data.evidence.priors()[item].listed()) {
            sum += entry.probability;
        }
        require(sum >= 0 && sum <= 1.001, "an item's probabilities sum to at most 1");
        for (const crowdsage::Vote& vote : votes[item]) {
            weight += vote.weight;
        }
        weight += static_cast<double>(votes.group_votes(item).size());
    }
    require(std::abs(weight - static_cast<double>(data.votes)) < 0.01, "each vote that stands has weight 1");
}

/// The readers must catch each fault themselves, with its file: the library's exception would pass through here.
template <class Check>
void unless_refused(const Check& check) {
    try {
        check();
    } catch (const support::InputError& error) {
        require(std::string_view(error.what()).find("input") != std::string_view::npos, "a refusal names the file");
    }
}

}  // namespace

void check_reader(std::string_view bytes) {
    if (bytes.size() < 2) {
        return;
    }
    const auto choice = static_cast<unsigned char>(bytes.front());
    const auto kind = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    static const testing::Folder folder;
    const std::string path = folder.write("input", bytes);
    unless_refused([&] { check_rows(path, ",;\t\n "[choice % 5], choice / 4); });

    constexpr std::array layouts{"auto", "auto", "auto", "auto", "people", "files", "numbered", "wide"};
    const support::ReadOptions options{.layout = layouts[choice % 8],
                                       .duplicates = choice % 3 == 0 ? "first" : "last",
                                       .question = choice % 17 == 0 ? "T0" : "",
                                       .percent = choice % 7 == 6,
                                       .raw = choice % 5 == 4,
                                       .no_vote = {"-1"},
                                       .no_header = choice % 11 == 0,
                                       .logits = choice % 13 == 0};
    static const std::string votes =
        folder.write("input_votes", "item,annotator,label\na,ann,Aus bus\na,bo,Aus\nb,bo,Aus cus L.\nb,ann,2\n");
    const std::array<support::InputFiles, 6> kinds{{{.votes = {path}},
                                                    {.priors = {path}},
                                                    {.quiz_answers = path},
                                                    {.known = {path}},
                                                    {.classes = path},
                                                    {.votes = {choice % 2 == 0 ? votes : ""}, .taxonomy = path}}};
    const support::InputFiles& files = kinds[(kind - '0') % kinds.size()];
    unless_refused([&] { check_dataset(support::load(files, options)); });
}

}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    fuzz::check_reader({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
