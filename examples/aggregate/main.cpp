// aggregate: votes, and whatever else is known, in; a label with its probability for each item out.

#include "aggregate/command.hpp"
#include "support/text/messages.hpp"

int main(int argc, char** argv) {
    return support::run_program("aggregate", [&] { aggregate::run_command("aggregate", {argv, argv + argc}); });
}
