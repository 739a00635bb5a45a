#pragma once

#include <crowdsage/campaign/detail/changes.hpp>
#include <crowdsage/campaign/detail/framing.hpp>
#include <crowdsage/campaign/detail/state.hpp>
#include <crowdsage/campaign/record.hpp>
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
        state_.apply(change);
        write(change);
    }

    /// Spares turning a model that is at hand back from its data.
    void put(const SetModel& change, std::optional<PooledModel<Scalar>> model) {
        state_.model = std::move(model);
        state_.model_age = change.evidence;
        write(change);
    }

    /// Gives what was put the next number. Without changes there is no record.
    void commit() {
        if (std::exchange(changed_, false)) {
            state_.reshelve();
            append_records(records_, Source::log, ++state_.number, writer_.bytes());
            writer_.clear();
        }
    }

    /// Ends the leases that have expired, and returns plan(), which sees the state without them. If it throws they
    /// are put back. It comes before any other change of a call.
    template <class Plan>
    auto after_expiry(double now, const Plan& plan) {
        std::vector<Task> ended;
        for (auto next = state_.expiries.begin(); next != state_.expiries.end() && std::get<0>(*next) <= now; ++next) {
            ended.push_back(*place_of(state_[std::get<1>(*next)].leases, std::get<2>(*next), &Task::annotator));
        }
        for (const Task& task : ended) {
            put(EndLease{task.item, task.annotator});
        }
        state_.reshelve();
        try {
            return plan();
        } catch (...) {
            for (const Task& task : ended) {
                state_.apply(StartLease{task});
            }
            state_.reshelve();
            writer_.clear();
            changed_ = false;
            throw;
        }
    }

    [[nodiscard]] std::vector<Record> take_records() noexcept { return std::exchange(records_, {}); }

private:
    template <class Change>
    void write(const Change& change) {
        changed_ = true;
        if (state_.host.keep_records) {
            write_change(writer_, change);
        }
    }

    CampaignState<Scalar> state_;
    ByteWriter writer_;
    bool changed_ = false;
    std::vector<Record> records_;
};

}  // namespace crowdsage::detail
