#pragma once

// A crowdsage::Communicator over MPI. It needs nothing else of the examples, so a host can copy it.

#include <mpi.h>

#include <algorithm>
#include <crowdsage/core/communicator.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

namespace mpi {

/// What the others get from their next exchange when a process has failed.
class OtherFailed : public std::runtime_error {
public:
    OtherFailed() : std::runtime_error("another process has failed") {}
};

/// Each exchange starts with a vote on whether all are well. A process that has failed joins that vote from finish(),
/// so nobody waits for it in vain. Errors of MPI itself end the job, as they do by default.
class Link {
public:
    /// MPI must be running while it lasts.
    explicit Link(MPI_Comm processes) {
        MPI_Comm_dup(processes, &own_);  // So that the host's messages cannot be taken for the library's.
        MPI_Comm_rank(own_, &rank_);
        MPI_Comm_size(own_, &size_);
    }
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() { MPI_Comm_free(&own_); }

    /// A communicator for the library, which must not outlive the link.
    [[nodiscard]] crowdsage::Communicator communicator() {
        return {static_cast<std::size_t>(rank_), static_cast<std::size_t>(size_),
                [this](auto outgoing, auto incoming) { exchange(outgoing, incoming); }};
    }

    /// Every process calls it once, when its work has ended for any reason. Returns the rank of the first that failed
    /// by itself, if any did.
    [[nodiscard]] std::optional<int> finish(bool failed) {
        if (!first_failed_) {
            vote(failed);
        }
        return first_failed_;
    }

private:
    void vote(bool failed) {
        int first = failed ? rank_ : size_;
        MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, own_);
        first_failed_ = first < size_ ? std::optional(first) : std::nullopt;
    }

    void exchange(std::span<const std::span<const std::byte>> outgoing,
                  std::span<const std::span<std::byte>> incoming) {
        if (finish(/*failed=*/false)) {
            throw OtherFailed();
        }
        requests_.clear();
        for (int other = 0; other < size_; ++other) {
            start(MPI_Irecv, incoming[other], other);
            start(MPI_Isend, outgoing[other], other);
        }
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    }

    /// MPI counts in int, so a long message goes in pieces. Those arrive in order.
    void start(const auto& transfer, auto bytes, int other) {
        constexpr std::size_t longest = std::size_t{1} << 30U;
        for (std::size_t done = 0; done < bytes.size(); done += longest) {
            transfer(bytes.data() + done, static_cast<int>(std::min(longest, bytes.size() - done)), MPI_BYTE, other, 0,
                     own_, &requests_.emplace_back());
        }
    }

    MPI_Comm own_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
    std::optional<int> first_failed_;
    std::vector<MPI_Request> requests_;
};

/// Runs MPI while it lasts. Only the thread that made it may call MPI.
class Session {
public:
    Session(int& argc, char**& argv) {
        int provided = 0;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { MPI_Finalize(); }
};

}  // namespace mpi
