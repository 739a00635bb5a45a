#pragma once

// Text between the shards of a run on several processes. Everything here is collective.

#include <crowdsage/core/communicator.hpp>
#include <string>
#include <vector>

namespace support {

using crowdsage::Communicator;

/// All shards' texts, in the order of the shards.
[[nodiscard]] inline std::vector<std::string> gather_texts(const std::vector<std::string>& own,
                                                           const Communicator& shards) {
    std::string bytes;
    std::vector<std::size_t> sizes;
    for (const std::string& text : own) {
        bytes += text;
        sizes.push_back(text.size());
    }
    bytes = shards.gather(std::move(bytes));
    std::vector<std::string> all;
    for (std::size_t start = 0; const std::size_t size : shards.gather(std::move(sizes))) {
        all.push_back(bytes.substr(start, size));
        start += size;
    }
    return all;
}

/// The text of the first shard that has one.
[[nodiscard]] inline std::string first_text(const std::string& own, const Communicator& shards) {
    for (std::string& text : gather_texts({own}, shards)) {
        if (!text.empty()) {
            return std::move(text);
        }
    }
    return {};
}

/// Counts something, and keeps an example of it for a message.
struct Examples {
    std::size_t count = 0;
    std::string first;

    /// describe() gives the example.
    void add(const auto& describe) {
        if (count++ == 0) {
            first = describe();
        }
    }
    /// Makes it those of all shards, and returns whether there are any.
    bool join(const Communicator& shards) {
        count = shards.sum(count);
        first = first_text(first, shards);
        return count > 0;
    }
};

/// Where a shard's even part of so many things starts.
[[nodiscard]] inline std::size_t part_start(std::size_t count, std::size_t shard, const Communicator& shards) noexcept {
    return static_cast<std::size_t>(std::uint64_t{count} * shard / shards.shards());
}

}  // namespace support
