#pragma once

// Rebuilds a state from a snapshot and the log after it.

#include <algorithm>
#include <crowdsage/campaign/detail/state/apply.hpp>
#include <crowdsage/campaign/detail/storage/coding.hpp>
#include <crowdsage/campaign/detail/storage/framing.hpp>
#include <crowdsage/campaign/record.hpp>
#include <crowdsage/inference/detail/pooled/fit/update.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Applies the parts of one number from the front of `sorted`.
template <class Scalar>
void replay(CampaignState<Scalar>& state, std::span<const Record* const>& sorted, std::uint64_t number) {
    const bool earlier_model = !sorted.empty() && sorted.front()->version < 6;
    const std::vector<std::uint8_t> bytes = join_parts(sorted, number, state.link);
    try {
        for (ByteReader reader(bytes); !reader.left().empty();) {
            read_change<Scalar>(reader, state.options, [&](const auto& change) { apply_change(state, change); });
        }
    } catch (const std::logic_error& error) {
        fail("record ", number, " does not fit the records before it: ", error.what());
    }
    state.number = number;
    if (earlier_model && state.model) {  // The posteriors are an earlier model's, so the next refit is a full one.
        state.counters = state.counters.half_applied();
    }
}

/// The parts of the newest snapshot that has all of them, if any has.
[[nodiscard]] inline std::span<const Record* const> newest_complete(std::span<const Record* const> sorted) {
    while (!sorted.empty()) {
        const Record& last = *sorted.back();
        const auto parts = sorted.last(std::ranges::count(sorted, last.number, &Record::number));
        if (parts.size() == std::size_t{last.part} + 1 && (last.data[0] & more_parts_flag) == 0) {
            return parts;
        }
        sorted = sorted.first(sorted.size() - parts.size());
    }
    return {};
}

template <class Scalar>
CampaignState<Scalar> restore_state(std::span<const Record> snapshot, std::span<const Record> log, HostOptions host) {
    if (snapshot.empty() && log.empty()) {
        fail("there are no records; a campaign needs a snapshot, or its log from record 1");
    }
    CampaignState<Scalar> state(std::move(host));
    const std::vector<const Record*> parts = in_order(snapshot, Source::snapshot, 0);
    if (auto left = newest_complete(parts); !left.empty()) {
        const std::uint64_t link = state.link = stored_link(*left.front());
        replay(state, left, left.front()->number);
        state.link = link;
    }
    const std::vector<const Record*> commits = in_order(log, Source::log, state.number);
    for (std::span<const Record* const> left(commits); !left.empty();) {
        replay(state, left, state.number + 1);
    }
    // A snapshot that was cut short shows how far the campaign had come, and a log has to reach that far.
    if (!parts.empty() && state.number < parts.back()->number && (state.host.keep_records || state.number == 0)) {
        const std::uint64_t number = parts.back()->number;
        auto left = std::span(parts).last(std::ranges::count(parts, number, &Record::number));
        state.link = stored_link(*left.front());
        join_parts(left, number, state.link);  // Names the missing part.
        fail("the snapshot numbered ", number, " has parts after its last");
    }
    state.update_index();
    if (state.model) {
        state.model->prepare();
    }
    if (const auto patches = std::exchange(state.patches, {}); !patches.empty()) {
        state.model = pooled::patched(*state.model, patches);
    }
    return state;
}

}  // namespace crowdsage::detail
