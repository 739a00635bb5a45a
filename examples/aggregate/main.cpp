// aggregate: votes, and whatever else is known, in; a label with its probability for each item out.

#include "aggregate/command.hpp"
#include "support/text/messages.hpp"

int main(int argc, char** argv) {
    const std::span words(argv, argv + argc);
    return support::run_program(support::program_name(words), [&] { aggregate::run_command(words); });
}
