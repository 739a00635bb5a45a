#pragma once

// Applies changes to the state and writes them to the log. The changes of one call are a commit, which has one number;
// the public comments, whose readers never see the single changes, call a whole commit a change.

#include <algorithm>
#include <crowdsage/campaign/detail/refit_steps.hpp>
#include <crowdsage/campaign/detail/state/apply.hpp>
#include <crowdsage/campaign/detail/storage/coding.hpp>
#include <crowdsage/campaign/detail/storage/framing.hpp>
#include <crowdsage/campaign/record.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// The only way in which a running campaign changes its state: each change is applied and written in one step.
/// A call checks its arguments and runs the host's callbacks first, then puts its changes, then commits.
template <class Scalar>
class Journal {
public:
    explicit Journal(CampaignState<Scalar> state) : state_(std::move(state)) {}

    [[nodiscard]] const CampaignState<Scalar>& state() const noexcept { return state_; }

    template <class Change>
    void put(const Change& change) {
        apply_change(state_, change);
        write(change);
    }

    /// Puts a change together with the model that it results in, which saves building that model again.
    void put(const SetModel& change, std::optional<PooledModel<Scalar>> model) {
        set_model(state_, std::move(model), change.evidence, change.stops);
        write(change);
    }
    void put(const PatchModel& change, const PooledModel<Scalar>& model) {
        set_model(state_, std::optional(model), change.evidence, 0);
        write(change);
    }

    /// Puts a model whose change has been encoded already. This must be the first change of a call, and the bytes must
    /// last until the commit.
    void put(const EncodedModel& change, std::optional<PooledModel<Scalar>> model) {
        const bool is_stored = has_pieces_of(change.bytes);
        set_model(state_, std::move(model), change.evidence.age, change.stops);
        if (is_stored) {
            write(JoinModelPieces{});
        } else {
            encoded_ = change.bytes;
            changed_ = true;
        }
    }

    /// Gives what was put the next number. Without changes there is no record.
    void commit() {
        // Only tasks and sessions read the index, and they have more time than a vote to move a few items in it.
        constexpr std::size_t backlog = 16;
        if (std::exchange(changed_, false)) {
            state_.update_index(backlog);
            const auto encoded = std::exchange(encoded_, {});
            ++state_.number;
            if (state_.host.keep_records) {
                state_.link =
                    append_records(records_, Source::log, state_.number, state_.link, encoded, writer_.bytes());
            }
            writer_.clear();
        }
    }

    /// The index of the items that want votes, brought up to date.
    const ItemIndex& item_index() {
        state_.update_index();
        return state_.item_index;
    }

    /// Ends the leases that have expired and returns plan(), which sees the state without them. If plan() throws, the
    /// leases are put back. This must come before any other change of a call.
    template <class Plan>
    auto after_expiry(double now, const Plan& plan) {
        const std::vector<Task> ended = state_.expiries.take_expired(now, state_.items);
        for (const Task& task : ended) {
            put(LapseLease{task.item, task.annotator});
        }
        state_.update_index();
        try {
            return plan();
        } catch (...) {
            for (const Task& task : ended) {
                apply_change(state_, StartLease{task});
            }
            writer_.clear();
            changed_ = false;
            throw;
        }
    }

    [[nodiscard]] std::vector<Record> take_records() noexcept { return std::exchange(records_, {}); }

private:
    /// Whether the stored pieces make up these bytes. They may be another fit's, if the host has applied two in turns.
    [[nodiscard]] bool has_pieces_of(RawBytes bytes) const {
        for (const std::vector<std::uint8_t>& piece : state_.model_pieces) {
            if (piece.size() > bytes.size() || !std::equal(piece.data(), piece.data() + piece.size(), bytes.data())) {
                return false;
            }
            bytes = bytes.subspan(piece.size());
        }
        return bytes.empty() && !state_.model_pieces.empty();
    }

    template <class Change>
    void write(const Change& change) {
        changed_ = true;
        if (state_.host.keep_records) {
            write_change(writer_, change);
        }
    }

    CampaignState<Scalar> state_;
    std::span<const std::uint8_t> encoded_;
    ByteWriter writer_;
    bool changed_ = false;
    std::vector<Record> records_;
};

}  // namespace crowdsage::detail
