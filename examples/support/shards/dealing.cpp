#include "support/shards/dealing.hpp"

#include <tuple>

namespace support {
namespace {

/// A run of ids.
struct IdRange {
    std::size_t begin;
    std::size_t end;
};

/// Sends each shard a range of the names, and returns what each has sent here.
std::vector<Names> send_names(const Names& names, const std::vector<IdRange>& ranges, const Communicator& shards) {
    std::vector<std::vector<Key>> numbers(ranges.size());
    std::vector<std::string> bytes(ranges.size());
    std::vector<std::vector<std::uint32_t>> sizes(ranges.size());
    const std::size_t first_text = names.numbers.size();
    for (std::size_t shard = 0; shard < ranges.size(); ++shard) {
        const auto [begin, end] = ranges[shard];
        numbers[shard].assign(names.numbers.data() + std::min(begin, first_text),
                              names.numbers.data() + std::min(end, first_text));
        for (std::size_t id = std::max(begin, first_text); id < end; ++id) {
            bytes[shard] += names.texts[id - first_text];
            sizes[shard].push_back(static_cast<std::uint32_t>(names.texts[id - first_text].size()));
        }
    }
    numbers = shards.route(std::move(numbers));
    bytes = shards.route(std::move(bytes));
    sizes = shards.route(std::move(sizes));
    std::vector<Names> parts(ranges.size());
    for (std::size_t shard = 0; shard < parts.size(); ++shard) {
        parts[shard].numbers = std::move(numbers[shard]);
        for (std::size_t start = 0; const std::size_t size : sizes[shard]) {
            parts[shard].texts.push_back(std::string_view(bytes[shard]).substr(start, size));
            start += size;
        }
    }
    return parts;
}

/// Replaces `all` by the names of all parts, and returns the ids that each part's have there.
std::vector<std::vector<Key>> merge_names(std::vector<Names> parts, const crowdsage::Parallel& parallel, Names& all) {
    std::vector<NameCollector> collectors(parts.size());
    std::vector<std::vector<Key>> ids(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
        ids[part] = collectors[part].start_with(std::move(parts[part]));
    }
    all = {};
    const Numbering numbering(std::move(collectors), parallel, all);
    for (std::size_t part = 0; part < parts.size(); ++part) {
        std::ranges::for_each(ids[part], [&](Key& key) { key = numbering.id(part, key); });
    }
    return ids;
}

/// The first name of each shard but the first, from a sample of all shards' names.
std::vector<std::string> choose_borders(const Names& items, const crowdsage::Parallel& parallel,
                                        const Communicator& shards) {
    constexpr std::size_t names_per_shard = 256;
    const std::size_t step = shards.sum(items.size()) / (names_per_shard * shards.shards()) + 1;
    Names sample;
    for (std::size_t id = 0; id < items.size(); id += step) {
        sample.push_back(items[id]);
    }
    std::ignore = unite_names(sample, parallel, shards);
    std::vector<std::string> borders;
    for (std::size_t shard = 1; shard < shards.shards(); ++shard) {
        borders.push_back(sample.size() > 0 ? sample[part_start(sample.size(), shard, shards)] : "0");
    }
    return borders;
}

/// Moves rows to the shards of their items.
class RowDealer {
public:
    /// By an item's id among those that this shard has met: `ranges` has each shard's, and `ids` its id there.
    RowDealer(const std::vector<IdRange>& ranges, const std::vector<Key>& ids, Inputs& inputs, const Dataset& data)
        : ranges_(ranges),
          ids_(ids),
          inputs_(inputs),
          shards_(data.shards),
          first_list_(static_cast<Key>(data.classes.size() + data.groups.size())) {}

    /// The rows keep the order that they have in the files.
    template <class Row>
    void deal(Rows<Row>& all) {
        std::vector<std::shared_ptr<const Source>> files;  // Every shard has a block of each.
        std::vector<std::vector<Head>> heads(shards_.shards());
        std::vector<std::vector<Row>> rows(shards_.shards());
        std::vector<std::vector<crowdsage::ClassId>> members(shards_.shards());
        for (Block<Row>& block : all.blocks) {
            files.insert(files.end(), files.empty() || files.back() != block.file ? 1 : 0, block.file);
            std::size_t kept = 0;
            for (Row row : block.rows) {
                const std::size_t shard = shard_of(row.item);
                row.item = ids_[row.item];
                if (shard == shards_.shard()) {
                    block.rows[kept++] = row;
                    continue;
                }
                if (heads[shard].empty() || heads[shard].back().file != files.size() - 1 ||
                    heads[shard].back().offset != block.offset) {
                    heads[shard].push_back({files.size() - 1, block.offset, 0});
                }
                ++heads[shard].back().rows;
                for_lists(row, [&](Key& list) { pack(list, members[shard]); });
                rows[shard].push_back(row);
            }
            block.rows.resize(kept);
            block.rows.shrink_to_fit();
        }
        heads = shards_.route(std::move(heads));
        rows = shards_.route(std::move(rows));
        members = shards_.route(std::move(members));
        for (std::size_t shard = 0; shard < shards_.shards(); ++shard) {
            std::span<const crowdsage::ClassId> unread = members[shard];
            for (Row& row : rows[shard]) {
                for_lists(row, [&](Key& list) { unpack(list, unread); });
            }
            for (const Row* next = rows[shard].data(); const Head& head : heads[shard]) {
                all.blocks.push_back({files[head.file], head.offset, 0, {next, next + head.rows}});
                next += head.rows;
            }
            rows[shard] = std::vector<Row>();
        }
        std::ranges::stable_sort(all.blocks, {}, [&](const Block<Row>& block) {
            return std::pair(std::ranges::find(files, block.file), block.offset);
        });
    }

private:
    /// Of a block that is sent.
    struct Head {
        std::size_t file;
        std::size_t offset;
        std::size_t rows;
    };

    [[nodiscard]] std::size_t shard_of(Key item) const noexcept {
        std::size_t shard = shards_.shard();  // Files mostly have their items in order, so that few rows move.
        if (item < ranges_[shard].begin || item >= ranges_[shard].end) {
            shard =
                static_cast<std::size_t>(std::ranges::upper_bound(ranges_, item, {}, &IdRange::end) - ranges_.begin());
        }
        return shard;
    }

    template <class Row>
    void for_lists(Row& row, const auto& visit) const {
        if constexpr (std::is_same_v<Row, AnswerRow>) {
            for (Key* const list : {&row.label, &row.choices}) {
                if (*list != no_key && *list >= first_list_) {
                    visit(*list);
                }
            }
        }
    }

    /// The ids of lists are each shard's own. So a list travels as its members, with its length in place of its id.
    void pack(Key& list, std::vector<crowdsage::ClassId>& members) const {
        const auto own = inputs_.members(list);
        members.insert(members.end(), own.begin(), own.end());
        list = first_list_ + static_cast<Key>(own.size());
    }
    void unpack(Key& list, std::span<const crowdsage::ClassId>& unread) {
        const std::size_t length = std::exchange(list, static_cast<Key>(inputs_.lists.size())) - first_list_;
        inputs_.lists.push_back(unread.first(length));
        unread = unread.subspan(length);
    }

    const std::vector<IdRange>& ranges_;
    const std::vector<Key>& ids_;
    Inputs& inputs_;
    const Communicator& shards_;
    Key first_list_;
};

}  // namespace

std::vector<Key> unite_names(Names& names, const crowdsage::Parallel& parallel, const Communicator& shards) {
    std::vector<Names> parts = send_names(names, std::vector(shards.shards(), IdRange{0, names.size()}), shards);
    return std::move(merge_names(std::move(parts), parallel, names)[shards.shard()]);
}

void deal_items(Inputs& inputs, Dataset& data, const crowdsage::Parallel& parallel) {
    if (data.borders.empty()) {
        data.borders = choose_borders(data.items, parallel, data.shards);
    }
    std::vector<IdRange> ranges{{0, data.items.size()}};
    for (const std::string& border : data.borders) {
        ranges.back().end = data.items.count_before(border);
        ranges.push_back({ranges.back().end, data.items.size()});
    }
    std::vector<Names> parts = send_names(data.items, ranges, data.shards);
    std::vector<Key> ids;
    for (const std::vector<Key>& part : data.shards.route(merge_names(std::move(parts), parallel, data.items))) {
        ids.insert(ids.end(), part.begin(), part.end());
    }
    RowDealer dealer(ranges, ids, inputs, data);
    dealer.deal(inputs.votes);
    dealer.deal(inputs.known);
    std::ranges::for_each(inputs.priors, [&](Rows<PriorRow>& priors) { dealer.deal(priors); });
    for (Block<AnswerRow>& block : inputs.others.blocks) {
        std::erase_if(block.rows, [](const AnswerRow& row) { return row.mark == 0; });
    }
    dealer.deal(inputs.others);
}

}  // namespace support
