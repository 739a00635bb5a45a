#pragma once

// Inference on several processes, each of which has a shard of the items.

#include <algorithm>
#include <crowdsage/core/error.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace crowdsage {

/// Lets the library on one process talk to itself on the others, through one function that the host supplies.
///
/// A shard's Evidence has its own items, numbered from 0, with all their votes. The shards' items follow each other:
/// results are those of one process that has shard 0's items, then shard 1's, and so on. Every shard has the same
/// classes, annotators and taxonomy. A quiz answer may be on any one shard.
///
/// Every call that takes a communicator is collective, as are the members below that send anything: all shards must
/// make it, with the same options, in the same order. If one of them throws, the host must end the others' wait.
class Communicator {
public:
    /// Sends `outgoing[s]` to shard s and fills `incoming[s]` from it, for all shards at once, and returns when both
    /// are done. The two ends agree on each size, which may be 0, and is 0 for the caller's own shard. The function
    /// runs on the thread that called the library, and may throw. The bytes are raw numbers, so all shards must run the
    /// same build.
    using Exchange = std::function<void(std::span<const std::span<const std::byte>> outgoing,
                                        std::span<const std::span<std::byte>> incoming)>;

    /// The only shard.
    Communicator() = default;
    /// Shard number `shard`, from 0, of at most 65,536.
    Communicator(std::size_t shard, std::size_t shards, Exchange exchange)
        : shard_(shard), shards_(shards), exchange_(std::move(exchange)) {
        detail::check_range("shards", shards, 1, std::size_t{1} << 16U);
        detail::check_range("shard", shard, 0, shards - 1);
        if (shards > 1 && !exchange_) {
            detail::fail("a communicator for ", shards, " shards needs a function that exchanges bytes");
        }
    }

    /// This shard's number.
    [[nodiscard]] std::size_t shard() const noexcept { return shard_; }
    /// The number of shards.
    [[nodiscard]] std::size_t shards() const noexcept { return shards_; }

    /// Calls the host's Exchange on arrays of plain values, and copies this shard's own part too.
    template <class Value>
    void exchange(const std::vector<std::span<const Value>>& outgoing,
                  const std::vector<std::span<Value>>& incoming) const {
        static_assert(std::is_trivially_copyable_v<Value>);
        check_one_each(outgoing.size());
        check_one_each(incoming.size());
        if (outgoing[shard_].size() != incoming[shard_].size()) {
            detail::fail("a shard sends itself ", outgoing[shard_].size(), " values, and has room for ",
                         incoming[shard_].size());
        }
        std::ranges::copy(outgoing[shard_], incoming[shard_].begin());
        if (shards_ > 1) {
            std::vector<std::span<const std::byte>> sent(shards_);
            std::vector<std::span<std::byte>> received(shards_);
            for (std::size_t other = 0; other < shards_; ++other) {
                if (other != shard_) {
                    sent[other] = std::as_bytes(outgoing[other]);
                    received[other] = std::as_writable_bytes(incoming[other]);
                }
            }
            exchange_(sent, received);
        }
    }

    /// Takes a list of any length for each shard, and returns the list that each had for this one.
    template <class List>
    [[nodiscard]] std::vector<List> route(std::vector<List> outgoing) const {
        using Value = typename List::value_type;
        check_one_each(outgoing.size());
        std::vector<List> incoming(shards_);
        std::vector<std::span<const Value>> sent(outgoing.begin(), outgoing.end());
        sent[shard_] = {};
        const std::vector<std::size_t> sizes = exchange_sizes(sent);
        for (std::size_t other = 0; other < shards_; ++other) {
            incoming[other].resize(sizes[other]);
        }
        exchange<Value>(sent, {incoming.begin(), incoming.end()});
        incoming[shard_] = std::move(outgoing[shard_]);
        return incoming;
    }

    /// All shards' lists end to end, in the order of the shards. A list is a std::vector or a std::string.
    template <class List>
    [[nodiscard]] List gather(List own) const {
        using Value = typename List::value_type;
        if (shards_ == 1) {
            return own;
        }
        const std::vector<std::span<const Value>> sent(shards_, own);
        const std::vector<std::size_t> sizes = exchange_sizes(sent);
        List all;
        all.resize(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
        std::vector<std::span<Value>> parts(shards_);
        for (std::size_t other = 0, start = 0; other < shards_; start += sizes[other++]) {
            parts[other] = std::span(all).subspan(start, sizes[other]);
        }
        exchange(sent, parts);
        return all;
    }

    /// Adds up the shards' lists, which are equally long, entry by entry with `+=`. Unless that is exact, as it is for
    /// whole numbers, the last digits depend on the number of shards.
    template <class Value>
    [[nodiscard]] std::vector<Value> sum_each(std::vector<Value> own) const {
        const auto start = [&](std::size_t part) { return own.data() + std::uint64_t{own.size()} * part / shards_; };
        std::vector<std::vector<Value>> slices(shards_);  // Each shard adds up one, so that none gets all the lists.
        for (std::size_t other = 0; other < shards_; ++other) {
            slices[other].assign(start(other), start(other + 1));
        }
        slices = route(std::move(slices));
        for (const std::vector<Value>& slice : std::span(slices).subspan(1)) {
            if (slice.size() != slices[0].size()) {
                detail::fail("the lists that the shards add up must be equally long");
            }
            for (std::size_t position = 0; position < slice.size(); ++position) {
                slices[0][position] += slice[position];
            }
        }
        return gather(std::move(slices[0]));
    }

    /// Adds up one value from each shard with `+=`, in the order of the shards.
    template <class Value>
    [[nodiscard]] Value sum(const Value& own) const {
        std::vector<Value> all = gather(std::vector<Value>{own});
        std::for_each(all.begin() + 1, all.end(), [&](const Value& value) { all[0] += value; });
        return all[0];
    }

    /// Whether `own` is true on any shard.
    [[nodiscard]] bool any(bool own) const { return sum(std::uint32_t{own ? 1U : 0U}) > 0; }

    /// The sum of a count over the shards before this one, such as the place of its first item among all.
    [[nodiscard]] std::uint64_t sum_before(std::uint64_t own) const {
        const auto counts = gather(std::vector{own});
        return std::accumulate(counts.data(), counts.data() + shard_, std::uint64_t{0});
    }

private:
    void check_one_each(std::size_t lists) const {
        detail::check_range("the number of lists for the shards", lists, shards_, shards_);
    }

    /// Tells each shard how many values it is about to get, and returns how many each will send.
    template <class Value>
    [[nodiscard]] std::vector<std::size_t> exchange_sizes(const std::vector<std::span<const Value>>& outgoing) const {
        std::vector<std::size_t> own(shards_);
        std::vector<std::size_t> theirs(shards_);
        std::vector<std::span<const std::size_t>> sent(shards_);
        std::vector<std::span<std::size_t>> received(shards_);
        for (std::size_t other = 0; other < shards_; ++other) {
            own[other] = outgoing[other].size();
            sent[other] = {&own[other], 1};
            received[other] = {&theirs[other], 1};
        }
        exchange(sent, received);
        return theirs;
    }

    std::size_t shard_ = 0;
    std::size_t shards_ = 1;
    Exchange exchange_;
};

}  // namespace crowdsage
