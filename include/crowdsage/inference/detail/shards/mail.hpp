#pragma once

#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/grouping.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Sends records of any length from shard to shard. It is for work that is done once; post.hpp serves the iteration.

namespace crowdsage::detail {

/// Communicator::route, with what arrives in one list, in the order of the shards that sent it.
template <class List>
[[nodiscard]] List route_joined(std::vector<List> outgoing, const Communicator& shards) {
    std::vector<List> parts = shards.route(std::move(outgoing));
    List all = std::move(parts.front());
    for (List& part : std::span(parts).subspan(1)) {
        all.insert(all.end(), part.begin(), part.end());
        part = List();
    }
    return all;
}

/// Records that each have a head and a list of entries.
template <class Head, class Entry>
struct Letters {
    std::vector<Head> heads;
    Groups<Entry> entries;  // By the position of their head.
};

template <class Head, class Entry>
class Mail {
public:
    /// The communicator must outlive it.
    explicit Mail(const Communicator& shards)
        : shards_(shards), heads_(shards.shards()), sizes_(shards.shards()), entries_(shards.shards()) {}

    void add(std::size_t shard, const Head& head, std::span<const Entry> entries) {
        heads_[shard].push_back(head);
        sizes_[shard].push_back(static_cast<std::uint32_t>(entries.size()));
        entries_[shard].insert(entries_[shard].end(), entries.begin(), entries.end());
    }

    /// Those for this shard, in the order of the shards that sent them and then as they were added.
    [[nodiscard]] Letters<Head, Entry> deliver() && {
        Letters<Head, Entry> letters{route_joined(std::move(heads_), shards_), {}};
        letters.entries.values = route_joined(std::move(entries_), shards_);
        check_count("entries in one table", letters.entries.values.size());
        for (const std::uint32_t size : route_joined(std::move(sizes_), shards_)) {
            letters.entries.offsets.push_back(letters.entries.offsets.back() + size);
        }
        return letters;
    }

private:
    const Communicator& shards_;
    // By shard.
    std::vector<std::vector<Head>> heads_;
    std::vector<std::vector<std::uint32_t>> sizes_;
    std::vector<Buffer<Entry>> entries_;
};

}  // namespace crowdsage::detail
