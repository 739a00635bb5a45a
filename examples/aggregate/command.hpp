#pragma once

#include <crowdsage/core/communicator.hpp>
#include <cstddef>
#include <span>

namespace aggregate {

/// The processes that run the command together.
struct Processes {
    crowdsage::Communicator shards{};
    /// How many of them are on this machine.
    std::size_t here = 1;
};

/// Parses the command line and does all that it asks for, or throws.
void run_command(std::span<char*> words, const Processes& processes = {});

}  // namespace aggregate
