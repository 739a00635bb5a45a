// aggregate_mpi: aggregate, with the items spread over the processes that mpirun starts.

#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

#include "aggregate/command.hpp"
#include "mpi/link.hpp"
#include "support/shards/texts.hpp"
#include "support/text/messages.hpp"

namespace {

std::size_t processes_on_this_machine() {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int size = 1;
    MPI_Comm_size(machine, &size);
    MPI_Comm_free(&machine);
    return static_cast<std::size_t>(size);
}

/// The name of each process's machine.
std::vector<std::string> machine_names(const crowdsage::Communicator& shards) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    return support::gather_texts({name.data()}, shards);
}

/// Gives every process the ending of the one with this rank.
void share(support::Ending& ending, int rank) {
    auto size = static_cast<int>(ending.message.size());
    MPI_Bcast(&ending.code, 1, MPI_INT, rank, MPI_COMM_WORLD);
    MPI_Bcast(&size, 1, MPI_INT, rank, MPI_COMM_WORLD);
    ending.message.resize(static_cast<std::size_t>(size));
    MPI_Bcast(ending.message.data(), size, MPI_CHAR, rank, MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
    const mpi::Session session(argc, argv);
    mpi::Link link(MPI_COMM_WORLD);
    const aggregate::Processes processes{link.communicator(), processes_on_this_machine()};
    if (processes.shards.shard() > 0) {  // The first speaks for all.
        support::keep_quiet();
        std::cout.setstate(std::ios::failbit);
    }
    const std::vector<std::string> machines = machine_names(processes.shards);
    const bool one_machine = std::ranges::count(machines, machines[0]) == std::ssize(machines);
    support::Ending ending = support::attempt([&] { aggregate::run_command({argv, argv + argc}, processes); });
    if (const auto failed = link.finish(ending.code != 0)) {
        share(ending, *failed);
        support::tell(support::join(support::program_name({argv, argv + argc}),
                                    one_machine ? "" : " on " + machines[*failed], ": ", ending.message));
    }
    return ending.code;
}
