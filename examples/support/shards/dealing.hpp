#pragma once

// On several processes, each reads its part of every file, and so meets any items. These steps then give each item to
// one shard: shard 0 has the first names in their order, shard 1 the next, and so on. All are collective.

#include <vector>

#include "support/inputs.hpp"

namespace support {

/// Replaces `names` by those of all shards, and returns the new id for each old one.
[[nodiscard]] std::vector<Key> unite_names(Names& names, const crowdsage::Parallel& parallel,
                                           const Communicator& shards);

/// Gives the shard its own items and their rows. The rows have ids of `data.items`, which are the items that this shard
/// has met. It chooses `data.borders` unless there are some.
void deal_items(Inputs& inputs, Dataset& data, const crowdsage::Parallel& parallel);

}  // namespace support
